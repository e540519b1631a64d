"""Cells to encounter ids. An id is text: only what surrounds it is removed."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from stylecode import arrays
from stylecode.arrays import Mask
from stylecode.errors import counted, quoted
from stylecode.inputs import cells, names
from stylecode.inputs.columns import Frame
from stylecode.inputs.table import Column
from stylecode.result import Note

_PADDING = " \t\r\n\u00a0\u202f\u200b\u200e\u200f\ufeff'\""
_NOT_DATA = r"(?:.* )?(?:sub|grand )?totals?(?:[: ].*)?|#\s.*|\(?\d+ rows?\b.*|[-=+:\x1a]+"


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
    header = re.escape(frame.header[positions[0]]).replace("\\ ", " ")
    if _all_plain(ids, header):
        return ids, None, notes

    ids = _tidy(ids, frame, notes)
    blank = cells.empty(ids.values)[ids.index]
    skip = arrays.matching(ids.values, f"(?i)^(?:{_NOT_DATA}|{header})$")[ids.index] & ~blank
    skip |= _footer(ids, content)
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


def _all_plain(ids: Column, header: str) -> bool:
    if arrays.mask(pc.ascii_is_decimal(ids.values)).all():
        return True
    plain = arrays.matching(ids.values, r"^[\w-]*[0-9][\w-]*$")
    return bool(plain.all()) and not re.search("[0-9]", header)


def _tidy(ids: Column, frame: Frame, notes: list[Note]) -> Column:
    values = pc.utf8_trim(pc.replace_substring_regex(ids.values, '^="', ""), _PADDING)
    mangled = arrays.matching(values, r"(?i)^[0-9](?:[.,][0-9]+)?e\+[0-9]+$")
    if mangled.any():
        row = ids.first_row(mangled)
        raise frame.error(
            f"the id {quoted(ids[row])} is what a spreadsheet made of a long number, and its "
            "digits are lost. Format the column as text and export it again.",
            row,
        )
    floats = arrays.matching(values, r"^[0-9]+\.0+$")
    if floats.any() and not (arrays.matching(values, r"^[0-9]+\.[0-9]+$") & ~floats).any():
        values = pc.replace_substring_regex(values, r"^([0-9]+)\.0+$", r"\1")
        count = int(floats.sum())
        message = f"{frame.table.name}: {counted(count, 'id')} such as 1.0 read without the .0."
        notes.append(Note("float_ids", count, message))
    return ids if values.equals(ids.values) else ids.recoded(values)


def _footer(ids: Column, content: Sequence[Column]) -> Mask:
    """The last rows, if they hold words where every id above is one word, and no code."""
    footer = np.zeros(len(ids.index), np.bool_)
    wordy = arrays.matching(ids.values, r"\s|:$")[ids.index]
    plain = np.flatnonzero(~wordy & ~cells.empty(ids.values)[ids.index])
    if len(plain) and not wordy[: plain[-1]].any():
        for row in np.flatnonzero(wordy)[:20].tolist():
            footer[row] = not any(names.looks_like_codes(column[row]) for column in content)
    return footer
