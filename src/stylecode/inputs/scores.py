"""Scores to pool: results of `score`, or a table of name, encounters and score."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from stylecode import scale
from stylecode.errors import InputError, quoted
from stylecode.inputs import cells, files, names, records
from stylecode.inputs.header import Frame, find_header
from stylecode.inputs.table import Table
from stylecode.options import Source
from stylecode.result import Note, Result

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


def read_entries(source: Source, role: str) -> tuple[list[Entry], list[Note]]:
    name = files.name_of(source, role)
    if isinstance(source, Result):
        source = source.to_dict()
    if isinstance(source, Mapping) and "signature" in source:
        return _from_result(name, source)
    if not files.is_path(source):
        return _from_table(files.open_table(source, role))
    data = files.load(source)
    if data[:4] not in files.BINARY:
        data = files.to_utf8(name, data)
        if records.is_json(name, data[:4096]) and data.find(b'"signature"', 0) >= 0:
            try:
                return _from_result(name, json.loads(bytes(data)))
            except (json.JSONDecodeError, RecursionError):
                raise InputError(f"{name}: not one valid JSON result. Write it again.") from None
    return _from_table(files.open_table(files.Loaded(name, data), role))


def _from_result(name: str, result: Any) -> tuple[list[Entry], list[Note]]:
    try:
        tp, fp, fn = (int(result["counts"][key]) for key in ("tp", "fp", "fn"))
        size, score = int(result["encounters"]), float(result["sample"]["f1"])
        if size < 1 or not 0 <= score <= 1:
            raise ValueError
        label = str(Path(name).with_suffix(""))
        told = (note for note in result.get("notes", ()) if note["kind"] != "gate")
        notes = [Note(note["kind"], note["count"], f"{label}: {note['message']}") for note in told]
        missing = size - int(result["shared"]["encounters"]) if result.get("shared") else 0
        return [Entry(label, size, score, str(result["signature"]), (tp, fp, fn), missing)], notes
    except (KeyError, TypeError, ValueError):
        raise InputError(
            f"{name}: not a result of `stylecode score --format json`. Pool only those."
        ) from None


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


def _from_table(table: Table) -> tuple[list[Entry], list[Note]]:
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
