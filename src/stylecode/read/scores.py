"""A table of test sets to pool: the name, the encounters and the score of each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from stylecode.core import scale
from stylecode.core.result import Note
from stylecode.errors import quoted
from stylecode.read import cells, names
from stylecode.read.header import Frame, find_header
from stylecode.read.table import Table

_ROLES = {
    "name": "name|(?:test|data)?set(?:name)?|site|shard|split|corpus",
    "encounters": "n|size|count|(?:n|num|numberof|test)?"
    "(?:encounters?|notes|documents|charts|cases|visits)(?:count)?",
    "score": "(?:sample|mean)?(?:score|f1|f1score|jaccard)|value|mean",
}


@dataclass(frozen=True)
class Entry:
    name: str
    encounters: int
    score: float | None
    signature: str | None = None
    counts: tuple[int, int, int] | None = None  # tp, fp, fn
    missing: int = 0  # encounters without a prediction


def _merit(row: Sequence[str]) -> int:
    return sum(any(names.is_one_of(words, cell) for cell in row) for words in _ROLES.values())


def _positions(frame: Frame) -> list[int]:
    if not any(frame.header) and len(frame.header) == 3:
        return [0, 1, 2]
    found = [frame.named(partial(names.is_one_of, words)) for words in _ROLES.values()]
    rest = [
        p
        for p in range(len(frame.header))
        if frame.sample(p) and not any(p in each for each in found)
    ]
    rest = [p for p in rest if frame.header[p]] or rest
    found = [each or (rest if len(rest) == 1 else []) for each in found]
    if any(len(each) != 1 for each in found) or len({each[0] for each in found}) < 3:
        raise frame.doubt("it is no table of scores", "Give it one each of name, encounters, score")
    if re.search("m[ai]cro", frame.header[found[2][0]].lower()):
        raise frame.doubt(
            "only sample scores pool by encounters", "Pool results of `score` instead"
        )
    return [each[0] for each in found]


def _summaries(labels: list[str], sizes: list[str]) -> set[int]:
    """Rows that sum up the others. "All Saints" is a site, unless its size is the others' sum."""
    words = "totals?|pooled|overall|all|combined|average|avg|mean"
    counts = [int(re.sub(r"\.0$|\D", "", size)[:18] or 0) for size in sizes]
    maybe = {i for i, name in enumerate(labels) if re.search(rf"(?i)\b({words})\b|^\s*$", name)}
    sure = {
        i for i in maybe if names.is_one_of(f"(?:grand|weighted)?(?:{words})(?:sets)?", labels[i])
    }
    total = sum(count for i, count in enumerate(counts) if i not in sure)
    is_sum = [0 < total == 2 * count and len(labels) > 2 for count in counts]
    return sure | {i for i in maybe if is_sum[i] or (labels[i].strip() and not counts[i])}


def read_table(table: Table) -> tuple[list[Entry], list[Note]]:
    frame = find_header(table, _merit)
    read = [column.expanded().to_pylist() for column in frame.read_exactly(_positions(frame))]
    rows, notes, summaries = [], [], _summaries(*read[:2])
    for row, (name, size, score) in enumerate(zip(*read, strict=True)):
        name, size, score = name.strip(), size.strip(), score.strip()
        if row in summaries:
            notes.append(Note("rows_skipped", 1, f"{table.name}: the row {name!r} is left out."))
        elif size or score:
            if not re.fullmatch(r"[1-9]\d*(\.0)?|[1-9]\d{0,2}([,\s']\d{3})+", size):
                raise frame.error(f"{quoted(size)} is no number of encounters, such as 300.", row)
            if not cells.is_empty(score) and not 0 <= scale.number(score) <= 100:
                raise frame.error(f"{quoted(score)} is no score from 0 to 1, or to 100.", row)
            size = re.sub(r"\.0$|\D", "", size)
            rows.append((row, name, int(size), "" if cells.is_empty(score) else score))
        elif re.match(r"\w", name) and (" " not in name or any(read[1][row:])):
            raise frame.error(f"{quoted(name)} has no number of encounters. Add it.", row)
    if not rows:
        raise table.error("it has a header and no rows. Give it one for each test set.")

    typed = [(row, score) for row, _, _, score in rows if score]
    in_percent = any("%" in score or scale.number(score) > 1 for _, score in typed)
    for row, score in typed:
        if any("%" in s for _, s in typed) and "%" not in score and 0 < scale.number(score) <= 1:
            raise frame.error(f"{score} stands among percentages. Write all on one scale.", row)
    read_as = "percentages: 0.7 would be 0.7%" if in_percent else "fractions: 0.7 is 70%"
    notes.append(Note("scale", len(typed), f"{table.name}: all scores read as {read_as}."))
    divisor = 100 if in_percent else 1
    return [
        Entry(
            name or table.place(frame.start + row), size, scale.number(s) / divisor if s else None
        )
        for row, name, size, s in rows
    ], notes
