"""What a claim says beside each code: its system, its modifiers and its units."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from stylecode.core import arrays
from stylecode.core.arrays import Floats, Ints, Mask
from stylecode.core.codes import CPT, HCPCS, ICD9_PROCEDURE, PCS, System
from stylecode.core.column import Column
from stylecode.errors import counted
from stylecode.read import cells, columns, content, groups, names
from stylecode.read.entries import Entries
from stylecode.read.layout import Layout
from stylecode.read.names import Role


def companions(layout: Layout, found: Sequence[int], owners: Sequence[int]) -> dict[int, list[int]]:
    """For each of the owners, the columns among `found` that are about it.

    DX2 has DX_VERSION_2. A lone code column has them all, as CPT has MOD1 and MOD2.
    """
    if len(owners) == 1:
        return {owners[0]: list(found)}
    by_number: dict[int | None, list[int]] = {}
    for position in found:
        by_number.setdefault(names.first_number(layout.table.header[position]), []).append(position)
    numbers = (slot.number for slot in columns.slots(layout, owners))
    return {
        p: by_number.get(n) or by_number.get(None, []) for p, n in zip(owners, numbers, strict=True)
    }


def _at_entries(
    layout: Layout,
    entries: Entries,
    own: dict[int, list[int]],
    read: Callable[[Column], Any],
    absent: float,
) -> Any:
    """For each entry, what `read` makes of the first companion of its column."""

    def value(i: int, rows: Ints | slice) -> Any:
        found = own.get(layout.codes[i])
        return read(layout.table[found[0]].as_cells())[rows] if found else absent

    return entries.by_column(value)


def systems(layout: Layout, entries: Entries) -> Ints | None:
    """Each entry's system, by its column's name or else by a version column."""
    slots = columns.slots(layout, layout.codes)
    free = layout.free(Role.VERSION, Role.RUN, Role.UNKNOWN)
    versions = layout.claim([p for p in free if _is_version(layout, p)])
    is_numbered = any(layout.says(p, r"icd 1\b.*") for p in layout.codes)  # ICD9 follows ICD8
    by_name = [System.OTHER if slot.kind else System.UNKNOWN for slot in slots]
    for i, position in enumerate(layout.codes):
        if not by_name[i] and not is_numbered and layout.says(position, names.ICD9):
            by_name[i] = System.ICD9
    if not versions and not any(by_name):
        return None

    def by_value(column: Column) -> Ints:
        return np.fromiter(map(content.system, column.values.to_pylist()), np.int8)[column.index]

    diagnoses = [p for p, slot in zip(layout.codes, slots, strict=True) if not slot.kind]
    own = companions(layout, versions, diagnoses)
    own = {
        p: [v for v in found or versions[:1] if shares_rows(layout, v, p)]
        for p, found in own.items()
    }
    stated: Ints = _at_entries(layout, entries, own, by_value, 0).astype(np.int8)
    stated = np.where(stated == 0, np.repeat(np.array(by_name, np.int8), entries.sizes), stated)
    if diagnoses and len(diagnoses) < len(by_name):
        # Beside a column of procedures, a diagnosis's first character tells its system.
        values = entries.codes.values
        by_shape = (
            content.matching(values, "^[A-DF-UW-Z][0-9]") * System.ICD10
            + content.matching(values, "^[0-9]{3}") * System.ICD9
        )
        stated = np.where(stated == 0, by_shape.astype(np.int8)[entries.codes.index], stated)
    return stated


def shares_rows(layout: Layout, position: int, code: int) -> bool:
    """Whether a column belongs to the objects that hold the codes, or to those around them."""
    covers, states = layout.table[position].covers, layout.table[code].states
    return covers is None or states is None or bool(covers[states].any())


def _is_version(layout: Layout, position: int) -> bool:
    is_named = layout.roles[position] is Role.VERSION
    if not is_named and (layout.says(position, names.PROMPT) or layout.table[position].numeric):
        return False
    values = layout.table[position].text.values
    is_named = is_named and layout.says(position, f"version|{names.SAYS_CODES}")
    return content.names_systems(values) or (
        is_named and content.all_are(values, r"(?:0?9|1?0)(?:\.0)?")
    )


def are_procedures(entries: Entries, stated: Ints | None) -> Mask:
    """By the stated system, or else by shape. 25000 is a procedure unless the file has ICD-9."""
    values = entries.codes.values
    has_icd9 = content.matching(values, r"^[0-9]{3}[0-9]?$").any()
    has_undotted = content.matching(values, "^[A-Z][0-9]{3}$").any()
    has_dots = content.have_dotted_code(values).any() or not has_undotted
    shapes = [PCS, ICD9_PROCEDURE, *([] if has_icd9 else [CPT]), *([HCPCS] if has_dots else [])]
    by_shape = content.matching(values, f"^(?:{'|'.join(shapes)})(?:-..)*$")[entries.codes.index]
    return by_shape if stated is None else np.where(stated == 0, by_shape, stated == System.OTHER)


def _procedure_columns(layout: Layout) -> list[int]:
    """The code columns that may have modifiers and units, which ICD's procedures have not."""
    slots = columns.slots(layout, layout.codes)
    named = [p for p, slot in zip(layout.codes, slots, strict=True) if slot.kind]
    named = [p for p in named if not layout.says(p, ".*(?:icd|pcs(?<!hcpcs)).*")] or named
    return named or [p for p in layout.codes if not layout.says(p, names.DIAGNOSES)]


def with_modifiers(layout: Layout, entries: Entries) -> Column:
    """The codes, each procedure with the modifiers in the columns beside it."""
    table, owners = layout.table, _procedure_columns(layout) if layout.free(Role.MODIFIER) else []
    found = [p for p in layout.free(Role.MODIFIER) if owners and table[p].filled.any()]
    if not found:
        return entries.codes
    own = companions(layout, found, owners)
    for position in found:
        if sum(position in each for each in own.values()) != 1:
            way = "number it as its code's column is"
            raise layout.stop(position, "could belong to several columns of codes", None, way)
    layout.claim(found)
    codes, typed = entries.codes, Column.stacked([table[p].as_cells() for p in found]).values
    said, is_filled = typed.to_pylist(), np.append(~cells.empty(typed), False)

    def number(column: Column) -> Ints:
        return arrays.positions(column.values, typed)[column.index]

    for turn in range(max(map(len, own.values()))):
        index = _at_entries(layout, entries, {p: own[p][turn:] for p in own}, number, -1)
        at = np.flatnonzero(is_filled.take(index))
        pair, first = groups.pairs(codes.index[at], index[at])
        joined = [cells.with_modifiers(codes[i], [said[index[i]]]) for i in at[first]]
        values, numbers = pa.concat_arrays([codes.values, arrays.texts(joined)]), codes.index.copy()
        numbers[at] = len(codes.values) + pair
        codes = Column(values, numbers).recoded(values).compact()
    return codes


def units(
    layout: Layout, entries: Entries, codes: Column, ids: Column, stated: Ints | None
) -> tuple[Floats | None, Mask | None]:
    """Each procedure's units, and the entries that a negative quantity has taken back."""
    table, named = layout.table, layout.free(Role.UNITS)
    found = [p for p in named if not np.isnan(content.numbers(table[p].as_cells())).all()]
    if not found:
        return None, None
    own = companions(layout, found, _procedure_columns(layout) or layout.codes)
    if len(found) == 1:  # a line that is taken back takes its diagnoses with it
        own = dict.fromkeys(layout.codes, found)
    layout.claim([each[0] for each in own.values() if each])
    counts = _at_entries(layout, entries, own, content.numbers, np.nan)
    voided = None
    if (counts < 0).any():
        line, first = groups.pairs(ids.index[entries.rows], codes.index)
        net = np.bincount(line, np.nan_to_num(counts, nan=1))
        voided = ((net <= 0) & (np.bincount(line, counts < 0) > 0))[line]
        count = int(voided[first].sum())
        told = f"{counted(count, 'code')} taken back by a negative quantity."
        layout.note("voided_codes", count, told)
    is_procedure = are_procedures(entries, stated)
    return np.where(is_procedure, counts, np.nan) if is_procedure.any() else None, voided
