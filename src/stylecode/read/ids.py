"""Cells to encounter ids. An id is text: only what surrounds it is removed."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from stylecode.core import arrays
from stylecode.core.arrays import Mask, Texts
from stylecode.core.codes import ANY_CODE, ICD10
from stylecode.core.column import Column
from stylecode.core.result import Note
from stylecode.errors import counted, quoted
from stylecode.read import cells, names
from stylecode.read.header import Frame

_PADDING = " \t\r\n\u00a0\u202f\u200b\u200e\u200f\ufeff'\""
_ROUND = r"^[1-9]e\+(0[5-9]|1[0-4])$"
_REMARK = (
    r"(?:.* )?(?:sub|grand )?totals?(?:[: ].*)?|(?:row )?count|\(?\d+ rows?\b.*"
    r"|[-=+:`\x1a]+(?:csv)?|eof|end|trailer|confidential|_?meta(?:data)?|model|(?:big)?int|n?varchar.*|string"
)


def read_ids(
    frame: Frame, positions: Sequence[int], parts: Sequence[Column], content: Sequence[Column]
) -> tuple[Column, Mask | None, list[Note]]:
    """The ids, which rows are data (None for all), and notes. A row with `content` needs an id."""
    ids = parts[0]
    notes: list[Note] = []
    if len(parts) > 1:
        pieces = [_tidy(part, frame, notes).expanded() for part in parts]
        joined = pc.binary_join_element_wise(*pieces, arrays.text("/"))
        ids = Column.of(pc.replace_substring_regex(joined, "^/.*|.*/$", ""))
    if _all_plain(ids) and not re.search("[0-9]", frame.header[positions[0]]):
        return ids, None, notes

    ids = _tidy(ids, frame, notes)
    blank = cells.empty(ids.values)[ids.index]
    skip = _remarks(frame, frame.header[positions[0]], ids, content) & ~blank
    for column in content if blank.any() else ():
        orphan = blank & ~cells.empty(column.values)[column.index] & ~skip
        if orphan.any():
            raise frame.error(
                "the row has no id. If the id stands only on an encounter's first row, fill it "
                "down; otherwise add the id or remove the row.",
                int(orphan.argmax()),
            )
    if skipped := int((skip & ~blank).sum()):
        message = f"{frame.table.name}: {counted(skipped, 'row')} of totals, headers or remarks"
        notes.append(Note("rows_skipped", skipped, f"{message} left out."))
    keep = ~(skip | blank)
    return (ids, None, notes) if keep.all() else (ids.where(keep).compact(), keep, notes)


def _all_plain(ids: Column) -> bool:
    if arrays.mask(pc.ascii_is_decimal(ids.values)).all():
        return True
    return bool(arrays.matching(ids.values, r"^[\w-]*[0-9][\w-]*$").all())


def _tidy(ids: Column, frame: Frame, notes: list[Note]) -> Column:
    values = pc.utf8_trim(pc.replace_substring_regex(ids.values, '^="', ""), _PADDING)
    values = _in_full(values)
    mangled = arrays.matching(values, r"(?i)^[0-9](?:[.,][0-9]+)?e\+[0-9]+$")
    if mangled.any():
        row = ids.first_row(mangled)
        raise frame.error(
            f"the id {quoted(ids[row])} is what a spreadsheet made of a long number, and its "
            "digits are lost. Format the column as text and export it again.",
            row,
        )
    if (broken := arrays.matching(values, r"^#[A-Z/0]+[!?]$")).any():
        row = ids.first_row(broken)
        raise frame.error(f"the id is {quoted(ids[row])}. Mend its formula.", row)
    floats = arrays.matching(values, r"^[0-9]+\.0+$")
    if floats.any() and not (arrays.matching(values, r"^[0-9]+\.[0-9]+$") & ~floats).any():
        values = pc.replace_substring_regex(values, r"^([0-9]+)\.0+$", r"\1")
        count = int(floats.sum())
        message = f"{frame.table.name}: {counted(count, 'id')} such as 1.0 read without the .0."
        notes.append(Note("float_ids", count, message))
    return ids if values.equals(ids.values) else ids.recoded(values)


def _in_full(values: Texts) -> Texts:
    """R writes 100000 as 1e+05, and only when that is exact."""
    if not arrays.matching(values, _ROUND).any():
        return values
    return arrays.texts(
        [f"{float(v):.0f}" if re.match(_ROUND, v) else v for v in values.to_pylist()]
    )


def _remarks(frame: Frame, header: str, ids: Column, content: Sequence[Column]) -> Mask:
    """Rows of totals, footers, comments and further headers."""

    def having(pattern: str) -> Mask:
        found = np.zeros(len(ids.index), np.bool_)
        for column in content:
            found |= arrays.matching(column.values, rf"(?i)^\W*{pattern}")[column.index]
        return found

    values, coded, lettered = ids.values, having(ANY_CODE + r"\b"), having("[A-Z][0-9]{2}")
    wordy = arrays.matching(values, r"\s|:$")[ids.index]
    wordy &= coded.any() and not (wordy & coded).any()  # unless such ids are this file's habit
    if coded.any() and not (~arrays.matching(values, "[0-9]")[ids.index] & having(r"\w")).any():
        wordy |= arrays.matching(values, r"^\pL{4,}$")[ids.index]  # a heading among numbered ids
    joined = arrays.matching(values, rf"(?i)^\S+[\s;,|]{ICD10}(?:[\s;,|]|$)")[ids.index] & ~coded
    if coded.any() and joined.any():
        problem = "its id and codes are apart by another mark than in the other rows. Use the same."
        raise frame.error(problem, int(joined.argmax()))
    headers = np.zeros(len(values), np.bool_)
    for i in np.unique(ids.index[~coded & having("[A-Z]{2}")])[:1000].tolist():
        headers[i] = (value := values[i].as_py()) == header or names.id_rank(value) is not None
        if value not in (header, "") and value in frame.header:
            problem = "a second header has the columns in another order. Give all rows one order."
            raise frame.error(problem, int((ids.index == i).argmax()))
    listed = arrays.matching(values, f"(?i)^(?:{_REMARK})$")[ids.index]
    remarks: Mask = wordy | (headers[ids.index] & ~coded) | (listed & ~lettered)
    remarks |= arrays.matching(values, r"^#\s*\D\D")[ids.index] & ~lettered
    return remarks
