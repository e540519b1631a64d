"""A table of test sets to pool: the name, the encounters and the score of each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from stylecode.core import scale
from stylecode.core.result import Note
from stylecode.core.settings import Source
from stylecode.errors import quoted
from stylecode.read import cells, files, header, names, rows
from stylecode.read.names import Role
from stylecode.read.table import Grid, Table

_ROLES = Role.SET_NAME, Role.SET_SIZE, Role.SET_SCORE
_SUMMARY = "totals?|pooled|overall|all|combined|average|avg|mean"


@dataclass(frozen=True)
class Entry:
    name: str
    encounters: int
    score: float | None
    signature: str | None = None
    counts: tuple[int, int, int] | None = None  # tp, fp, fn
    missing: int = 0  # encounters without a prediction


def read_table(source: Source, role: str) -> tuple[list[Entry], list[Note]]:
    found = files.one_sheet(source, role, _merit)
    table = found if isinstance(found, Table) else _with_header(found)
    at = _positions(table)
    rows.refuse_overflow(table)
    labels, sizes, scores = (
        [c.strip() for c in table[p].as_cells().expanded().to_pylist()] for p in at
    )
    summaries = _summaries(labels, sizes)
    notes = [
        Note("rows_skipped", 1, f"{table.name}: the row {quoted(labels[row])} is left out.")
        for row in sorted(summaries)
    ]
    last = max((row for row, size in enumerate(sizes) if size), default=-1)
    data = [  # a line of words after the last size is a footer
        row
        for row, label in enumerate(labels)
        if row not in summaries
        and (
            sizes[row] or scores[row] or (label[:1].isalnum() and (" " not in label or row < last))
        )
    ]
    if not data:
        raise table.error("it has a header and no rows. Give it one for each test set.")
    counts = [_size(table, row, sizes[row]) for row in data]
    typed = {row: scores[row] for row in data if not cells.is_empty(scores[row])}
    divisor = _divisor(table, typed)
    read_as = "percentages: 0.7 would be 0.7%" if divisor == 100 else "fractions: 0.7 is 70%"
    notes.append(Note("scale", len(typed), f"{table.name}: all scores read as {read_as}."))
    return [
        Entry(
            labels[row] or table.places([row])[0],
            count,
            scale.number(typed[row]) / divisor if row in typed else None,
        )
        for row, count in zip(data, counts, strict=True)
    ], notes


def _merit(row: Sequence[str]) -> int:
    return sum(any(names.has_role(cell, role) for cell in row) for role in _ROLES)


def _with_header(grid: Grid) -> Table:
    """The header is the best named of the rows above the first that has a number of encounters."""
    are_data = [len(row) > 2 and any(cell.strip().isdigit() for cell in row) for row in grid.head]
    above = grid.head[: are_data.index(True) if True in are_data else None]
    merits = [_merit(row) if sum(map(bool, row)) > 2 else -1 for row in above]
    best = max(merits, default=-1)
    return header.at_row(grid, merits.index(best) if best > 0 else None, is_sure=best > 1)


def _positions(table: Table) -> list[int]:
    """The columns of names, sizes and scores. One of them may have an unfamiliar name."""
    table.load(range(len(table.header)))
    filled = [p for p in range(len(table.header)) if table[p].filled.any() and p != table.overflow]
    if not any(table.header) and len(filled) == 3:
        return filled
    found = [table.named(partial(names.has_role, wanted=role)) for role in _ROLES]
    rest = [p for p in filled if not any(p in each for each in found)]
    rest = [p for p in rest if table.header[p]] or rest
    found = [each or (rest if len(rest) == 1 else []) for each in found]
    if any(len(each) != 1 for each in found) or len({each[0] for each in found}) < 3:
        raise table.doubt("it is no table of scores", "Give it one each of name, encounters, score")
    if re.search("m[ai]cro", table.header[found[2][0]].lower()):
        raise table.doubt(
            "only sample scores pool by encounters", "Pool results of `score` instead"
        )
    return [each[0] for each in found]


def _summaries(labels: list[str], sizes: list[str]) -> set[int]:
    """Rows that sum up the others. "All Saints" is a site, unless its size is the others' sum."""
    counts = [int(re.sub(r"\.0$|\D", "", size)[:18] or 0) for size in sizes]
    maybe = {i for i, name in enumerate(labels) if re.search(rf"(?i)\b({_SUMMARY})\b|^$", name)}
    sure = {
        i for i in maybe if names.says(labels[i], f"(?:grand |weighted )?(?:{_SUMMARY})(?: sets)?")
    }
    total = sum(count for i, count in enumerate(counts) if i not in sure)
    is_sum = [0 < total == 2 * count and len(labels) > 2 for count in counts]
    return sure | {i for i in maybe if is_sum[i] or (labels[i] and not counts[i])}


def _size(table: Table, row: int, typed: str) -> int:
    if not re.fullmatch(r"[1-9]\d{0,17}(\.0)?|[1-9]\d{0,2}([,\s']\d{3}){1,5}", typed):
        raise table.error(f"{quoted(typed)} is no number of encounters, such as 300.", row)
    return int(re.sub(r"\.0$|\D", "", typed))


def _divisor(table: Table, typed: dict[int, str]) -> int:
    """100 if the scores are percentages, and 1 if they are fractions. They may not be both."""
    for row, score in typed.items():
        if not 0 <= scale.number(score) <= 100:
            raise table.error(f"{quoted(score)} is no score from 0 to 1, or to 100.", row)
    if not any("%" in score or scale.number(score) > 1 for score in typed.values()):
        return 1
    for row, score in typed.items():
        if "%" not in score and 0 < scale.number(score) <= 1:
            raise table.error(
                f"{score} stands among percentages, and may be a fraction. Write all on one "
                f"scale or, if it is a percentage, write {score}%.",
                row,
            )
    return 100
