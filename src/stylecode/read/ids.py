"""Which columns name the encounter, and their cells as ids. An id is text, and is never printed."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from stylecode.core import arrays
from stylecode.core.arrays import Texts
from stylecode.core.column import Column
from stylecode.errors import counted
from stylecode.read import content, names
from stylecode.read.layout import Layout
from stylecode.read.names import Role

_PADDING = " \t\r\n\u00a0\u202f\u200b\u200e\u200f\ufeff'\""
_ROUND = r"^[1-9]e\+(0[5-9]|1[0-4])$"


def choose(layout: Layout, wanted: Sequence[str]) -> None:
    """Claim the id: the user's, a mapping's keys, or the column with the surest name."""
    table = layout.table
    if wanted:
        found = table.find(wanted, "--id-column")
    elif table.key is not None:
        found = [table.key]
    else:
        found = _by_name(layout) or [_unfamiliar(layout)]
    layout.ids = layout.claim(found)
    for position in layout.free(Role.UNKNOWN) if any(table.header) or table.has_index else ():
        is_outside = position < found[0] or not table.is_text
        if is_outside and not table.header[position] and _are_plain(table[position].text.values):
            layout.roles[position] = Role.DETAIL  # the row numbers of pandas or R


def way_out(layout: Layout) -> str:
    return f"Choose the encounter's id with --id-column {layout.table.prefix}NAME"


def _by_name(layout: Layout) -> list[int]:
    table = layout.table
    ranks = {p: names.id_rank(table.header[p]) for p in layout.roles}
    for rank in sorted({rank for rank in ranks.values() if rank is not None}):
        found = [p for p in ranks if ranks[p] == rank]
        if len(found) > 1 or rank > 0:  # a "document" may be the note itself
            found = [p for p in found if _may_be_id(table[p].text.values)]
        if found:
            first = table[found[0]].as_cells() if len(found) > 1 else None
            if first and any(not first.equals(table[p].as_cells()) for p in found[1:]):
                raise table.doubt(f"{table.either(found)} could be the id", way_out(layout))
            return found[:1]
    return []


def _may_be_id(values: Texts) -> bool:
    return _are_plain(values) or not (content.empty(values).all() or content.is_prose(values))


def _unfamiliar(layout: Layout) -> int:
    """Without a header, the first column. Else the only one that could be the id."""
    table = layout.table
    found = [p for p in layout.free(Role.KEY, Role.UNKNOWN) if p != table.overflow]
    found = [p for p in found if _may_be_id(table[p].text.values)]
    if not any(table.header):
        found = _without_header(layout, found)
    found = [p for p in found if not content.most(content.have_dotted_code(table[p].text.values))]
    found = [p for p in found if not content.all_are(table[p].text.values, r"\d+\.\d*[1-9]")]
    found = found or table.named(lambda name: names.says(name, "idx|index"))
    found = [p for p in found if layout.roles[p] is Role.KEY] or found
    found = [p for p in found if table.header[p]] or found  # over pandas' index
    if len(found) > 1:
        found = [p for p in found if not content.holds_codes(table[p].text.values)] or found
    if len(found) == 1 or (found and len(layout.roles) - (table.overflow is not None) == 2):
        return found[0]
    raise table.doubt(
        "no column is clearly the id",
        f"{way_out(layout)}, and the codes with --code-column {table.prefix}NAME",
    )


def _without_header(layout: Layout, found: list[int]) -> list[int]:
    """The first column, unless it may be pandas' row numbers, and the second the id."""
    table = layout.table
    if found[:2] != [0, 1] or len(table.header) < 4 or not table[1].filled.all():
        return found[:1]
    index, second = content.numbers(table[0].text), table[1].text.values
    counts_rows = np.array_equal(np.sort(index), np.arange(len(index)))
    if not (counts_rows or (table.has_index and np.isfinite(index).all())):
        return [0]
    if not content.most(content.coded(second)):
        if counts_rows and table.has_index:
            return [1]
    elif content.holds_codes(second) or not (counts_rows and table.has_index):
        return [0]
    raise table.doubt(f"{table.either([0, 1])} could be the id", way_out(layout))


def name_patients(layout: Layout) -> bool:
    ranks = (names.id_rank(layout.table.header[position]) for position in layout.ids)
    return any(rank is not None and rank >= names.PATIENT_RANK for rank in ranks)


def read(layout: Layout) -> tuple[Column, bool]:
    """Each row's id, or "" if it has none, and whether all are plain, as 1001 and D2N1 are."""
    parts = [layout.table[position].as_cells() for position in layout.ids]
    if len(parts) == 1 and _are_plain(parts[0].values):
        return parts[0], True
    parts = [tidy(layout, part) for part in parts]
    if len(parts) == 1:
        return parts[0], False
    joined = pc.binary_join_element_wise(*(part.expanded() for part in parts), arrays.text("/"))
    ids = Column.of(joined)
    return ids.recoded(pc.replace_substring_regex(ids.values, "^/.*|.*/$|.*//.*", "")), False


def _are_plain(values: Texts) -> bool:
    if arrays.mask(pc.ascii_is_decimal(values)).all():
        return True
    return bool(content.matching(values, r"^[\w-]*[0-9][\w-]*$").all())


def tidy(layout: Layout, ids: Column) -> Column:
    """Without what stands around an id, and what became of it as a float."""
    table = layout.table
    values = pc.utf8_trim(pc.replace_substring_regex(ids.values, '^="', ""), _PADDING)
    if content.matching(values, _ROUND).any():  # R writes 100000 as 1e+05, when that is exact
        typed = values.to_pylist()
        values = arrays.texts([f"{float(v):.0f}" if re.match(_ROUND, v) else v for v in typed])
    if (lost := content.matching(values, r"(?i)^[0-9](?:[.,][0-9]+)?e\+[0-9]+$")).any():
        raise table.error(
            "the id is what a spreadsheet made of a long number, such as 1.2E+11, and its digits "
            "are lost. Format the column as text and export it again.",
            ids.first_row(lost),
        )
    if (broken := content.matching(values, r"^#[A-Z/0]+[!?]$")).any():
        row = ids.first_row(broken)
        raise table.error(f"the id is {ids[row]!r}. Mend its formula.", row)
    floats = content.matching(values, r"^[0-9]+\.0+$")
    if floats.any() and not (content.matching(values, r"^[0-9]+\.[0-9]+$") & ~floats).any():
        values = pc.replace_substring_regex(values, r"^([0-9]+)\.0+$", r"\1")
        count = int(floats.sum())
        layout.note("float_ids", count, f"{counted(count, 'id')} such as 1.0 read without the .0.")
    if table.is_text and (blank := content.empty(values)).any():
        values = content.blanked(values, blank)
    return ids if values.equals(ids.values) else ids.recoded(values)
