"""Inputs to codings, by four rules.

1. Every row is read, or left out and counted (rows.py, header.py).
2. Every column has a role, or is listed as not read (names.py, ids.py, columns.py, layout.py).
3. A column without a role stops the run if it could change the answer (doubts.py).
4. Every cell is a list of codes, or it is prose and a stop (cells.py).
"""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from stylecode.core import arrays
from stylecode.core.arrays import Ints, Mask
from stylecode.core.codes import System
from stylecode.core.column import Column
from stylecode.core.settings import flag
from stylecode.errors import InputError
from stylecode.read import (
    claims,
    coders,
    columns,
    content,
    doubts,
    entries,
    files,
    groups,
    ids,
    matrices,
    names,
    principal,
    ranking,
    rows,
)
from stylecode.read.entries import Entries
from stylecode.read.layout import OPTIONAL, Layout, open_input
from stylecode.read.names import Role
from stylecode.read.request import Coding, Request

_SMALL = 1 << 17  # bytes; threads cost more than they save on files below this


def read_all(requests: Sequence[Request]) -> list[list[Coding]]:
    """For each request, the codings in its input."""
    is_light = all(map(_is_light, requests))
    found = list(map(_read, requests)) if is_light else arrays.in_parallel(_read, requests)
    matched = set().union(*(own for _, own in found))
    for setting in OPTIONAL if requests else ():
        for value in requests[0].settings.by_input(setting).get("", ()):
            if (setting, value) not in matched:
                name = value.partition(":")[0] if setting == "where" else value
                raise InputError(
                    f"{flag(setting)}: no input has a column {name!r}. Check the name."
                )
    return [codings for codings, _ in found]


def _is_light(request: Request) -> bool:
    source = request.source
    if files.is_path(source):
        return os.path.isfile(source) and os.path.getsize(source) < _SMALL  # noqa: PTH113, PTH202
    return isinstance(source, dict | list | Coding)  # Python objects hold the interpreter


def _read(request: Request) -> tuple[list[Coding], set[tuple[str, str]]]:
    if isinstance(request.source, Coding):
        return [request.source], set()
    layout = Layout(open_input(request), request)
    table = layout.table
    rows.select(layout)
    if len(table.header) - (table.overflow is not None) < 2:
        raise table.error(
            "it has one column. Give it an id and codes: in text, apart by comma, semicolon, tab "
            "or bar."
        )
    ids.choose(layout, request.values("id_column"))
    codings = _from_matrix(layout, at) if (at := matrices.choose(layout)) else _from_lists(layout)
    return [replace(codings[0], notes=tuple(layout.notes)), *codings[1:]], layout.matched


def _from_lists(layout: Layout) -> list[Coding]:
    by_owner = columns.choose(layout)
    encounters = rows.encounters(layout, layout.codes)
    if layout.request.is_system:
        encounters = rows.without_failures(layout, encounters)
    found = entries.read(layout)
    coder_at = coders.choose(layout, encounters) if len(by_owner) == 1 else None
    who = None if coder_at is None else coders.named(layout, coder_at)
    units = _units(encounters, who)
    coding, dropped = _with_companions(layout, found, encounters, units)

    doubts.check_codes(layout, found)
    _check(layout, found, encounters, units, coding)
    doubts.check_retries(layout, found, units)
    coding = _about_encounters(layout, coding, encounters)
    each = [] if who is None else coders.by_rows(layout, who, found, encounters)
    if len(by_owner) > 1:
        each = coders.by_columns(layout, by_owner, found, encounters)
    if len(each) > 1:
        return _of_each(layout, coding, ~dropped, each)
    return [_where(coding, ~dropped) if dropped.any() else coding]


def _from_matrix(layout: Layout, at: list[int]) -> list[Coding]:
    encounters = rows.encounters(layout, [])
    found = matrices.read(layout, at, encounters)
    described = layout.described(layout.request.role, 0)
    if isinstance(found, matrices.Matrix):
        codes = Column(found.codes.expanded(), found.codes.index[:0])  # a matrix has no entries
        blocks = [_in_order(block, encounters) for block in found.blocks]
        coding = Coding(described, encounters.where(slice(0)), codes, matrix=blocks)
        return [_about_encounters(layout, coding, encounters, len(at))]
    coder_at = coders.choose(layout, encounters)
    who = None if coder_at is None else coders.named(layout, coder_at)
    coding = Coding(described, encounters.where(found.rows), found.codes)
    _check(layout, found, encounters, _units(encounters, who), coding)
    coding = _about_encounters(layout, coding, encounters, len(at))
    each = [] if who is None else coders.by_rows(layout, who, found, encounters)
    return _of_each(layout, coding, True, each) if len(each) > 1 else [coding]


def _in_order(block: arrays.Floats, encounters: Column) -> arrays.Floats:
    """With a row for each of the distinct ids, in their order."""
    return block if (np.diff(encounters.index) > 0).all() else block[np.argsort(encounters.index)]


def _units(encounters: Column, who: Column | None) -> Column:
    """The rows that must be one coding of one encounter."""
    if who is None:
        return encounters
    number, first = groups.pairs(encounters.index, who.index)
    return Column(arrays.take(encounters.values, encounters.index[first]), number)


def _with_companions(
    layout: Layout, found: Entries, encounters: Column, units: Column
) -> tuple[Coding, Mask]:
    """The entries with all that stands beside them, and which of them do not count."""
    stated = claims.systems(layout, found)
    codes = claims.with_modifiers(layout, found)
    counts, voided = claims.units(layout, found, codes, units, stated)
    scores = ranking.read(layout, found, units)
    is_ranking = scores.score is not None
    position = None if is_ranking else principal.positions(layout, found, units, stated)
    dropped = np.zeros(len(codes.index), np.bool_)
    for mask in (voided, scores.unassigned, entries.fillers(layout, codes)):
        dropped |= False if mask is None else mask
    coding = Coding(
        layout.described(layout.request.role, 0),
        encounters.where(found.rows),
        codes,
        stated,
        scores.score,
        position,
        counts,
        lowest_is_best=scores.lowest_is_best,
        numeric=any(layout.table[position].numeric for position in layout.codes),
        side_by_side=_side_by_side(layout, found),
    )
    return coding, dropped


def _side_by_side(layout: Layout, found: Entries) -> str:
    table, slots = layout.table, columns.slots(layout, layout.codes)
    by_kind: dict[bool, list[int]] = {}
    for position, slot, size in zip(layout.codes, slots, found.sizes, strict=True):
        if size:
            by_kind.setdefault(bool(slot.kind), []).append(position)
    if len(by_kind) < 2 or layout.request.values("code_column"):
        return ""
    return (
        f"{table.name}: it has diagnoses ({table.shown(by_kind[False][0])}) and procedures "
        f"({table.shown(by_kind[True][0])}), and another input has not both. "
        f"{columns.way_out(layout)}."
    )


def _check(
    layout: Layout, found: Entries, encounters: Column, units: Column, coding: Coding
) -> None:
    # Diagnoses stand again on each line of a claim, so only its procedures tell codings apart.
    is_procedure = None if coding.stated is None else coding.stated == System.OTHER
    compared = is_procedure if is_procedure is not None and is_procedure.any() else None
    doubts.check_ids(layout, encounters, found)
    doubts.check_sites(layout, encounters)
    doubts.check_codings(layout, found, units, compared)
    doubts.check_statuses(layout, units, any(note.kind == "voided_codes" for note in layout.notes))
    doubts.note_admitting(layout)


def _about_encounters(layout: Layout, coding: Coding, encounters: Column, width: int = 0) -> Coding:
    """With the attributes, the patient, and the account of the columns. `width` is a matrix's."""
    table, request = layout.table, layout.request
    wanted = {
        name: table.find([name], "--cluster" if name == request.settings.cluster else "--by")[0]
        for name in request.attributes
    }
    for name, at in wanted.items():  # output knows by an attribute's name whether to hide it
        header = table.header[at]
        is_private = names.role(header) is Role.PATIENT or names.says(header, names.BIRTH)
        is_named = name == request.settings.cluster or names.squashed(name) == names.squashed(
            header
        )
        if is_private and not is_named:
            raise table.error(f"{name!r} is {table.shown(at)}, which names patients. Use its name.")
    patients = [p for p, role in layout.roles.items() if role is Role.PATIENT and [p] != layout.ids]
    patient = None
    if patients and request.position == 1:
        at = min(patients, key=lambda p: (names.id_rank(table.header[p]), table.header[p]))
        patient = next((name for name, p in wanted.items() if p == at), table.label(at))
        wanted[patient] = at
    attributes = {name: _attribute(layout, p, encounters) for name, p in wanted.items()}
    described = layout.described(request.role, len(encounters.values))
    if width:
        described = replace(described, code_columns=(f"{width:,} columns named for codes",))
    are_people = content.matching(encounters.values, content.PERSON).any()
    places = _places(layout, encounters) if are_people or ids.name_patients(layout) else None
    return replace(coding, input=described, attributes=attributes, patient=patient, places=places)


def _attribute(layout: Layout, position: int, encounters: Column) -> Column:
    column = layout.table[layout.claim([position])[0]].as_cells()
    is_patient = layout.roles.get(position) is Role.PATIENT
    column = ids.tidy(layout, column) if is_patient else column.stripped()
    said = ~arrays.mask(pc.equal(column.values, arrays.text("")))[column.index]
    value, row = groups.one_each(column.index, encounters.index, len(encounters.values), said)
    if row is not None and not is_patient:
        shown = layout.table.shown(position)
        raise layout.table.error(f"its encounter has a second {shown}. Give each one value.", row)
    return Column(column.values, value)


def _places(layout: Layout, encounters: Column) -> Callable[[Ints], list[str]]:
    first = np.zeros(len(encounters.values), np.int64)
    first[encounters.index[::-1]] = np.arange(len(encounters.index))[::-1]
    table = layout.table.unloaded()
    return lambda at: table.places(first[at])


def _where(coding: Coding, keep: Mask) -> Coding:
    beside = {
        name: values[keep]
        for name in ("stated", "score", "position", "units")
        if (values := getattr(coding, name)) is not None
    }
    return replace(
        coding, ids=coding.ids.where(keep), codes=coding.codes.where(keep).compact(), **beside
    )


def _of_each(
    layout: Layout, whole: Coding, counts: Mask | bool, found: list[coders.Coder]
) -> list[Coding]:
    """Each coder's part, on the encounters that they saw."""

    def part(coder: coders.Coder) -> Coding:
        own, seen, places = _where(whole, coder.entries & counts), coder.seen, whole.places
        labels = tuple(map(layout.table.label, coder.columns)) or whole.input.code_columns
        return replace(
            own,
            input=replace(whole.input, role=coder.name, code_columns=labels, encounters=len(seen)),
            ids=Column(arrays.take(own.ids.values, seen), np.searchsorted(seen, own.ids.index)),
            attributes={name: column.where(seen) for name, column in own.attributes.items()},
            places=places and (lambda at: places(seen[at])),
        )

    return list(map(part, found))
