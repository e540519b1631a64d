"""What a table or claims config may hold, and how one includes another."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Discriminator, Field, PositiveInt, Tag

from stylecode import config
from stylecode.config import File, Files, Model, Options
from stylecode.errors import InputError

SAMPLE_F1 = "sample_f1"  # what every reported figure is


def _number(pattern: str, what: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text) or abs(float(text.rstrip("% "))) > 100:
            raise ValueError(f"should be {what}")
        return text

    return AfterValidator(check)


Printed = Annotated[str, _number(r"\d*\.?\d+ ?%?", "a score, such as 0.73, 73 or 73%")]
Points = Annotated[str, _number(r"[+-]?\d*\.?\d+", "points out of 100, such as -13.5")]


class TestSet(Model):
    encounters: PositiveInt | None = None
    gold: File | None = None
    options: Options | None = None


class Selector(Model):
    """Part or all of a cell's address. A table's cell takes its row's keys and its column's."""

    method: str | None = None
    condition: str | None = None
    set: str | None = None  # a test set or a scope
    gain_over: str | None = None  # a condition or a method
    spread: list[str] | None = None  # methods


class Line(Selector):
    name: str | None = None


Expression = Annotated[
    Annotated[str, Tag("<name>")] | Annotated["Operation", Tag("<operation>")],
    Discriminator(lambda value: "<name>" if isinstance(value, str) else "<operation>"),
]


class Operation(Model):
    """One of these keys."""

    cell: Selector | None = None
    encounters: str | None = None
    ceiling: Expression | None = None
    error_share: tuple[Expression, Expression] | None = None  # before, after
    style_share: tuple[Expression, Expression] | None = None
    gap_closed: tuple[Expression, Expression, Expression] | None = None  # F1, baseline, ceiling
    difference: tuple[Expression, Expression] | None = None
    abs: Expression | None = None
    sum: list[Expression] | None = None
    min: list[Expression] | None = None
    max: list[Expression] | None = None


class Discrepancy(Model):
    by: Annotated[str, Field(pattern=r"^[+-]?\d*\.?\d+$")]  # computed less expected
    remark: str = ""


class Claim(Model):
    """Either a `cell` to recompute, or an `expected` and a `computed` figure."""

    name: str
    cell: Selector | None = None
    expected: Expression | None = None
    computed: Expression | None = None
    known_discrepancy: Discrepancy | None = None


class Config(Model):
    version: Literal["1"] = "1"
    include: str | list[str] = []
    title: str = ""
    caption: str = ""
    metric: str = SAMPLE_F1  # of the measured cells
    measured_only: bool = False  # reported figures stand beside cells, and fill none
    sets: dict[str, TestSet] = {}
    scopes: dict[str, list[str]] = {}
    # By method, then condition, then set or scope:
    reported: dict[str, dict[str, dict[str, Printed]]] = {}
    predictions: dict[str, dict[str, dict[str, Files]]] = {}  # a file for each run
    # The same, under what the gain is over:
    reported_gains: dict[str, dict[str, dict[str, dict[str, Points]]]] = {}
    reported_spreads: dict[str, dict[str, Points]] = {}
    figures: dict[str, Printed] = {}
    counts: dict[str, int] = {}
    rows: list[Line] = []
    columns: list[Line] = []
    claims: list[Claim] = []


def load(name: str | os.PathLike[str]) -> tuple[Config, list[Path]]:
    """A config merged over those that it includes, and all their paths, its own first."""
    paths: list[Path] = []

    def read(path: Path) -> Any:
        if any(path.samefile(other) for other in paths):
            return {}
        paths.append(path)
        own = config.read(path, Config)
        merged: dict[str, Any] = {}
        for included in [own.include] if isinstance(own.include, str) else own.include:
            try:
                found = config.find(included, path.parent)
            except InputError as error:
                raise InputError(f"{path}: include: {error.message}") from None
            merged = _merged(merged, read(found))
        return _merged(merged, own.model_dump(exclude_unset=True, exclude={"include"}))

    return Config.model_validate(read(config.find(name))), paths


def _merged(under: Any, over: Any, key: str = "") -> Any:
    """Rows, columns and claims are added after the included ones. Other values replace theirs."""
    if isinstance(under, dict) and isinstance(over, dict):
        return under | {k: _merged(under.get(k), value, k) for k, value in over.items()}
    return (
        under + over if key in ("rows", "columns", "claims") and isinstance(under, list) else over
    )
