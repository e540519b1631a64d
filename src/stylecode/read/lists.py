"""Plain lists: of encounters for `--encounters`, and of codes for `--codes`."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import product

from stylecode.core import arrays
from stylecode.core.arrays import Texts
from stylecode.core.codes import ICD10
from stylecode.core.column import Column
from stylecode.core.settings import Source
from stylecode.errors import InputError, quoted
from stylecode.read import columns, files, names
from stylecode.read.header import Frame
from stylecode.read.ids import read_ids


def _frame(source: Source, role: str, is_name: Callable[[str], bool]) -> Frame:
    if isinstance(source, dict):
        source = next(iter(source.values())) if len(source) == 1 and is_name(*source) else source
    elif hasattr(source, "to_pylist") and not hasattr(source, "columns"):
        source = source.to_pylist()
    elif not hasattr(source, "columns") and hasattr(source, "dtype"):
        source = list(source)
    table = files.open_table(list(source) if isinstance(source, dict) else source, role)
    for at, row in enumerate(table.head[:50]):
        is_header = any(map(is_name, row)) and not any(map(names.looks_like_codes, row))
        if table.named or is_header or row in (["0"], ["", "0"], ["", "x"]):  # from pandas, or R
            return Frame(table, [cell.strip() for cell in row], at + 1, True)
    return Frame(table, [""] * max(map(len, table.head)), 0, False)


def read_encounters(source: Source) -> Texts:
    """The ids in a list, or in the id column of any table."""
    frame = _frame(source, "encounters", lambda cell: names.id_rank(str(cell)) is not None)
    head, named = frame.table.head[frame.start :], [name for name in frame.header if name]
    widths = {len(row) for row in head}
    if len(named) > 1 or (
        not frame.has_header and len(head) > 1 and widths != {1} and len(widths) == 1
    ):
        at = columns.id_columns(frame) if named else [0]
        return read_ids(frame, at, frame.read(at)[:1], [])[0].values
    # One id on each line, or several on one. A first line may be a title or an unfamiliar header.
    firsts = [row[0] for row in head[:10]]
    is_id = [bool(re.fullmatch(r"\S*\d\S*", cell.strip())) for cell in firsts]
    if len(head) > 2 and all(is_id[1:]) and not is_id[0] and not frame.has_header:
        frame = replace(frame, start=frame.start + 1)
    at = frame.named(bool) if frame.has_header else list(range(len(frame.header)))
    found = {cell for column in frame.read(at) for cell in column.values.to_pylist()}
    separators = r"[;\[\]\s]+" if len(head) == 1 else r"[;\[\]]+"
    listed = Column.of(arrays.texts(sorted(p for c in found for p in re.split(separators, c))))
    ids = read_ids(frame, at, [listed], [])[0].values
    if not len(ids):
        raise frame.table.error("it lists no encounter. Give one id on each line.")
    return ids


def read_code_list(source: Source) -> list[str]:
    """The codes in a list, or in the code column of any table. Descriptions may follow them."""
    frame = _frame(source, "codes", lambda cell: names.is_code(str(cell)))
    everywhere = list(range(len(frame.header)))
    at = frame.named(names.is_code) or everywhere
    for among, test in product((at, everywhere), (names.has_lettered_code, names.looks_like_codes)):
        if coded := [p for p in among if any(map(test, frame.sample(p)[:100]))]:
            break
    is_one_line = len(frame.table.head) - frame.start == 1 and len(frame.header) > 2
    found: set[str] = set()
    for column in frame.read(at if is_one_line else coded or at[:1]):
        values = column.values.to_pylist()
        if coded:  # titles and comments are passed over
            values = [v if " " not in v or names.looks_like_codes(v) else "" for v in values]
        if pattern := next((v for v in values if re.search(r"\w\.?[*%]\s*$", v)), None):
            raise frame.table.error(f"{quoted(pattern)} is a pattern. List each code in full.")
        column = Column(arrays.texts(values), column.index)
        found.update(frame.split(column, range(len(column.index))).codes.values.to_pylist())
    if not found:
        raise frame.table.error("it lists no code. Give one code on each line.")
    return sorted(found)


def refuse_ranges(listed: list[str]) -> None:
    """A range such as C00-C75 may only be a heading, over codes that are listed too."""
    ranges = list(filter(re.compile(f"{ICD10}-{ICD10}").fullmatch, listed))
    for low, high in (each.split("-") for each in ranges):
        if not any(low <= code <= f"{high}~" and "-" not in code for code in listed):
            raise InputError(f"The code list has the range {low}-{high}. List each code in full.")
