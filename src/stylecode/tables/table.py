"""A config's rows and columns to cells."""

import os
from dataclasses import dataclass, replace
from typing import Literal

from stylecode.core.result import Note, Result, Row, flat
from stylecode.tables import schema
from stylecode.tables.cells import Figures
from stylecode.tables.figure import Basis, Origin
from stylecode.tables.schema import Line, Selector


@dataclass(frozen=True)
class Cell:
    row: str
    column: str
    value: float | None
    origin: Origin
    basis: Basis | None  # the kind of figures that it rests on
    kind: Literal["f1", "score", "gain", "spread"]  # a score is of any metric but sample F1
    reported: float | None  # beside a measured or derived value
    difference: float | None = None  # value - reported
    within_rounding: bool | None = None
    encounters: int | None = None
    covers: tuple[str, ...] = ()  # the sets of a pool, or the methods of a spread
    partial: bool = False  # a spread over the known cells only
    incomplete: bool = False  # it rests on predictions that lack some of gold's encounters
    runs: int | None = None  # of a measured cell, whose value is their mean
    sd: float | None = None  # the sample standard deviation of two or more runs


@dataclass(frozen=True, kw_only=True)
class Table(Result):
    title: str
    caption: str
    metric: str
    metric_label: str
    row_names: tuple[str, ...]
    column_names: tuple[str, ...]
    sets: dict[str, int | None]  # their stated sizes
    measured_sets: dict[str, int | None]
    scopes: dict[str, tuple[str, ...]]
    cells: tuple[Cell, ...]

    def rows(self) -> list[Row]:
        return [flat(cell) | {"covers": "; ".join(cell.covers)} for cell in self.cells]


def table(config: str | os.PathLike[str]) -> Table:
    """Build the table that a YAML config describes: a path, or a bundled name such as "table4"."""
    loaded, paths = schema.load(config)
    figures = Figures(loaded, paths)
    rows = _lines(figures, "rows", loaded.rows)
    every_set = [Line(set=name) for name in (*loaded.sets, *loaded.scopes)]
    columns = _lines(figures, "columns", loaded.columns or every_set)
    cells = [
        _cell(figures, row, column, Selector(**across, **down))
        for row, across in rows.items()
        for column, down in columns.items()
        if not across.keys() & down.keys()  # a gain of a gain, say, is no cell
    ]
    if not cells:
        raise figures.error("columns", "they set the same keys as the rows, so no cell is left.")
    used = {line.get("set") for line in (*rows.values(), *columns.values())}
    scopes = {name: tuple(sets) for name, sets in loaded.scopes.items() if name in used}
    used = used.union(*scopes.values())
    unused = [] if loaded.measured_only else figures.unused()
    message = f"No cell uses the predictions of: {', '.join(unused)}."
    return Table(
        title=loaded.title,
        caption=loaded.caption,
        metric=figures.metric,
        metric_label=figures.label,
        row_names=tuple(rows),
        column_names=tuple(columns),
        sets={name: each.encounters for name, each in loaded.sets.items() if name in used},
        measured_sets=figures.measured_sizes(),
        scopes=scopes,
        cells=tuple(cells),
        notes=(Note("unused_predictions", len(unused), message),) if unused else (),
    ).based_on(figures.account())


def _cell(figures: Figures, row: str, column: str, selector: Selector) -> Cell:
    figure, reported = figures.at(f"rows[{row!r}], in column {column!r}", selector)
    plain: Literal["f1", "score"] = "f1" if figures.metric == schema.SAMPLE_F1 else "score"
    unknown = Cell(
        row=row,
        column=column,
        value=None,
        origin="unknown",
        basis=None,
        kind="spread" if selector.spread else "gain" if selector.gain_over else plain,
        reported=reported.value if reported else None,
    )
    if figure is None:
        return unknown
    return replace(
        unknown,
        value=figure.amount.value,
        origin=figure.origin,
        basis=figure.basis,
        difference=figure.amount.value - reported.value if reported else None,
        within_rounding=figure.amount.meets(reported) if reported else None,
        encounters=figure.encounters,
        covers=figure.covers,
        partial=len(selector.spread or ()) > len(figure.covers) > 0,
        incomplete=figure.incomplete,
        runs=figure.runs,
        sd=figure.sd,
    )


def _lines(figures: Figures, key: str, lines: list[Line]) -> dict[str, Row]:
    """Each row's or column's part of an address, by its name."""
    if not lines:
        raise figures.error(key, "a table needs at least one.")
    named: dict[str, Row] = {}
    for line in lines:
        parts = [line.set, line.method, line.condition, line.gain_over and "gain"]
        name = line.name or ", ".join(filter(None, parts)) or "spread"
        figures.check(f"{key}[{name!r}]", line)
        if name in named:
            raise figures.error(key, f"two are called {name!r}. Give each its own name.")
        named[name] = line.model_dump(exclude_none=True, exclude={"name"})
    return named
