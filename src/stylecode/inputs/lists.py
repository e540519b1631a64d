"""Plain lists: of encounters for `--encounters`, and of codes for `--codes`."""

import re
from collections.abc import Callable
from dataclasses import replace

from stylecode import arrays
from stylecode.arrays import Texts
from stylecode.inputs import cells, columns, files, names
from stylecode.inputs.columns import Frame
from stylecode.inputs.ids import read_ids
from stylecode.options import Source


def _frame(source: Source, role: str, is_name: Callable[[str], bool]) -> Frame:
    if isinstance(source, dict):
        source = list(source)
    elif getattr(source, "ndim", None) == 1:
        source = source.tolist()
    table = files.open_table(source, role)
    named = next((i for i, row in enumerate(table.head[:50]) if any(map(is_name, row))), None)
    if table.named or named is not None:
        at = named or 0
        return Frame(table, [cell.strip() for cell in table.head[at]], at + 1, True)
    return Frame(table, [""] * max(map(len, table.head)), 0, False)


def read_encounters(source: Source) -> Texts:
    """The ids in a list, or in the id column of any table."""
    frame = _frame(source, "encounters", lambda cell: names.id_rank(cell) is not None)
    if not frame.has_header and len(frame.table.head) == 1:  # all on one line
        return arrays.texts(sorted({cell.strip() for cell in frame.table.head[0]} - {""}))
    digits = [bool(re.search(r"\d", row[0])) for row in frame.table.head]
    if not frame.has_header and len(digits) > 2 and not digits[0] and all(digits[1:]):
        frame = replace(frame, start=1)  # a header with an unfamiliar name
    at = columns.id_columns(frame) if frame.has_header and len(frame.header) > 1 else [0]
    ids, _, _ = read_ids(frame, at, frame.read(at)[:1], [])
    if not len(ids.values):
        raise frame.table.error("it lists no encounter. Give one id on each line.")
    return ids.values


def read_code_list(source: Source) -> list[str]:
    """The codes in a list, or in the code column of any table. Descriptions may follow them."""
    frame = _frame(source, "codes", names.is_code)
    named = frame.named(names.is_code)
    at = [p for p in named if any(map(names.looks_like_codes, frame.sample(p)))] or named
    if not frame.has_header:
        lines = [[c for c in row if not cells.is_empty(c)] for row in frame.table.head]
        only_codes = all(map(names.looks_like_codes, (cell for row in lines for cell in row)))
        at = list(range(len(frame.header))) if only_codes else [0]
    found: set[str] = set()
    for column in frame.read(at or [0])[: len(at) or 1]:
        found.update(frame.split(column, range(len(column.index))).codes.values.to_pylist())
    if not found:
        raise frame.table.error("it lists no code. Give one code on each line.")
    return sorted(found)
