"""The rubric, and a profile: a site's level on each of its dimensions."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Literal

import yaml
from pydantic import Field

from stylecode import config
from stylecode.config import Model
from stylecode.core.result import Input, Result, Row, flat
from stylecode.errors import InputError

Scores = Mapping[str, float | None]
Compliance = Literal["allowed", "needs_review", "unchecked"]


class Dimension(Model):
    name: str
    name_from: Literal["paper", "reconstruction"] = "reconstruction"
    codes: Literal["icd", "cpt"]
    question: str
    levels: list[str] = Field(min_length=5, max_length=5)
    # By level, the official coding rule that it breaks. None if the levels were never checked.
    breaks_rules: dict[Annotated[int, Field(ge=1, le=5)], str] | None = None


class Rubric(Model):
    name: str
    dimensions: dict[str, Dimension] = Field(min_length=1)

    def applying(self, icd: bool, cpt: bool) -> dict[str, Dimension]:
        return {k: d for k, d in self.dimensions.items() if (cpt if d.codes == "cpt" else icd)}


class _Stored(Model):
    version: Literal["1"] = "1"
    name: str | None = None
    rubric: str | None = None
    model: str | None = None
    encounters: int | None = None
    failures: int = 0
    scores: dict[str, Annotated[float, Field(ge=1, le=5)]] = Field(min_length=1)


@dataclass(frozen=True)
class Setting:
    key: str
    name: str
    question: str
    score: float | None
    level: int | None  # the nearest
    rule: str  # that level's description
    compliance: Compliance | None = None
    breaks: str | None = None  # the official coding rule that the level goes against


@dataclass(frozen=True, kw_only=True)
class Profile(Result):
    name: str
    rubric: str
    dimensions: tuple[Setting, ...]
    model: str | None = None  # the one that labelled the encounters
    encounters: int | None = None
    failures: int = 0

    def rows(self) -> list[Row]:
        return list(map(flat, self.dimensions))

    def block(self) -> str:
        """The profile as a coder's prompt has it."""
        lines = [
            f"{each.name}: {each.score:.3g} of 5. {each.question} {each.rule}"
            for each in self.dimensions
            if each.score is not None
        ]
        return "\n".join(["<coding_style>", *lines, "</coding_style>"])

    def to_yaml(self) -> str:
        about = {
            key: getattr(self, key) for key in ("name", "rubric", "model", "encounters", "failures")
        }
        scores = {each.key: each.score for each in self.dimensions}
        stored = {"version": 1, **{k: v for k, v in about.items() if v}, "scores": scores}
        return yaml.safe_dump(stored, sort_keys=False, allow_unicode=True)


def load_rubric(path: str | os.PathLike[str] | None, beside: Path = Path()) -> Rubric:
    return config.read(config.find(path, beside) if path else config.bundled("rubric"), Rubric)


def profile_of(name: str, rubric: Rubric, scores: Scores) -> Profile:
    settings = (_setting(key, each, scores.get(key)) for key, each in rubric.dimensions.items())
    return Profile(name=name, rubric=rubric.name, dimensions=tuple(settings))


def _setting(key: str, dimension: Dimension, score: float | None) -> Setting:
    if score is None:
        return Setting(key, dimension.name, dimension.question, None, None, "")
    level = int(score + 0.5)
    rule = dimension.levels[level - 1]
    if dimension.breaks_rules is None:
        breaks = _bundled_marks().get((dimension.question, rule))
    else:
        breaks = dimension.breaks_rules.get(level, "")
    compliance: Compliance = (
        "unchecked" if breaks is None else "needs_review" if breaks else "allowed"
    )
    about = key, dimension.name, dimension.question
    return Setting(*about, score, level, rule, compliance, breaks or None)


@cache
def _bundled_marks() -> dict[tuple[str, str], str]:
    """By question and level: the rule that it breaks, or "". A copy without marks gets these."""
    return {
        (dimension.question, rule): (dimension.breaks_rules or {}).get(level, "")
        for dimension in load_rubric(None).dimensions.values()
        for level, rule in enumerate(dimension.levels, 1)
    }


def load_profile(path: Path, rubric: Rubric) -> Profile:
    stored = config.read(path, _Stored)
    if stored.rubric not in (None, rubric.name):
        raise InputError(f"{path}: its rubric is {stored.rubric!r}. Give that one with --rubric.")
    if strange := stored.scores.keys() - rubric.dimensions.keys():
        known = ", ".join(rubric.dimensions)
        raise InputError(f"{path}: scores.{min(strange)}: no such key. The rubric has: {known}.")
    return Profile(
        name=stored.name or path.stem,
        rubric=rubric.name,
        dimensions=profile_of("", rubric, stored.scores).dimensions,
        model=stored.model,
        encounters=stored.encounters,
        failures=stored.failures,
        inputs=(Input("profile", str(path), "", (), 0),),
    )
