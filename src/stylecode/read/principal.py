"""Which code is an encounter's principal, where the input states it. Row order never does."""

import numpy as np

from stylecode.core.arrays import Ints
from stylecode.core.codesets import UNPLACED
from stylecode.core.column import Column
from stylecode.read import columns, content, names
from stylecode.read.claims import are_procedures
from stylecode.read.entries import Entries
from stylecode.read.layout import Layout
from stylecode.read.names import Role, Slot


def positions(layout: Layout, entries: Entries, ids: Column, stated: Ints | None) -> Ints | None:
    """Each code's place, where columns, a flag or a sequence state it. 1 is the principal."""
    place, is_counted = _by_columns(layout, entries), False
    if place is None:
        place = _by_flag(layout, entries)
    if place is None:
        place, is_counted = _by_sequence(layout, entries, ids), True
    if place is None:
        return None
    encounter = ids.index[entries.rows]
    if entries.has_lists:
        place[~entries.starts_a_cell] = UNPLACED
    is_procedure = are_procedures(entries, stated)
    if is_procedure.any() and not is_procedure.all():
        place[is_procedure] = UNPLACED
        if is_counted:  # the numbers may run on from the procedures
            lowest = np.full(len(ids.values), UNPLACED, np.int32)
            np.minimum.at(lowest, encounter, place)
            place[(place == lowest[encounter]) & (place != UNPLACED)] = 1
    if len(ids.values) < len(ids.index):  # two lines that each have their own first code state none
        first = np.flatnonzero(place == 1)
        code, at = np.zeros(len(ids.values), np.int32), encounter[first]
        code[at] = entries.codes.index[first]
        place[first[np.isin(at, at[code[at] != entries.codes.index[first]])]] = UNPLACED
    return place


def _by_columns(layout: Layout, entries: Entries) -> Ints | None:
    slots = columns.slots(layout, layout.codes)
    own = [slot for slot in slots if not slot.kind] or slots
    has_first = any(slot.place == "first" and not slot.number for slot in own)
    numbers = [slot.number for slot in own if slot.number is not None and not slot.place]
    if not has_first and (not numbers or min(numbers) > 1):
        return None
    shift = 1 - min(numbers, default=1) + has_first
    has_diagnoses = not own[0].kind

    def place(slot: Slot) -> int:
        if slot.kind and has_diagnoses:
            return UNPLACED
        if slot.place or slot.number is None:
            return 1 if slot.place == "first" else UNPLACED
        return min(slot.number + shift, UNPLACED)

    return np.repeat(np.array(list(map(place, slots)), np.int32), entries.sizes)


def _by_flag(layout: Layout, entries: Entries) -> Ints | None:
    """A column such as "is_primary" of yes and no, or "dx_type" of principal and secondary."""
    roles = Role.PRINCIPAL, Role.VERSION, Role.CODES, Role.UNKNOWN, Role.STATUS
    for position in layout.free(*roles):
        column = layout.table[position].items
        is_list = layout.table[position].rows is not None
        if is_list or not isinstance(column, Column) or len(column.values) > 30:
            continue
        values = column.values
        is_typed = layout.says(position, f"{names.SAYS_CODES}|{names.FIRST}|.*(?:type|role)")
        if layout.says(position, names.FIRST) and content.is_yes_or_no(values):
            is_first = content.are_yes(values)
        elif is_typed and content.all_are(values, f"{content.PRINCIPAL}|{content.NOT_PRINCIPAL}"):
            is_first = content.are(values, content.PRINCIPAL)
        else:
            continue
        layout.claim([position])
        return np.where(is_first, 1, UNPLACED).astype(np.int32)[column.index][entries.rows]
    return None


def _by_sequence(layout: Layout, entries: Entries, ids: Column) -> Ints | None:
    """The numbers must start anew with most encounters, as a row's number or an offset does not."""
    for position in layout.free(Role.SEQUENCE, Role.RANK):
        column = layout.table[position]
        items = column.items if column.rows is None else column.as_cells()
        numbers = content.numbers(items)[entries.rows]
        numbers = numbers + (numbers == 0).any()
        starting = np.bincount(ids.index[entries.rows][numbers == 1], minlength=len(ids.values))
        if 2 * np.count_nonzero(starting) >= len(ids.values):
            layout.claim([position])
            is_place = (numbers >= 1) & (numbers < UNPLACED)
            return np.where(is_place, numbers, UNPLACED).astype(np.int32)
    return None
