"""Which spellings, across all inputs, are one code.

A code is its system and its spelling. Each file is matched against gold alone, so that one system's
file never changes another's score.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pyarrow as pa

from stylecode.align.matching import Matched, Matcher
from stylecode.align.spellings import Spellings, joined
from stylecode.align.versions import Lender
from stylecode.core import arrays
from stylecode.core.arrays import Ints, Mask, Texts
from stylecode.core.codes import (
    TAGS,
    Speller,
    System,
    Systems,
    shape,
    undotted,
)
from stylecode.core.column import Column
from stylecode.core.result import Note
from stylecode.errors import InputError, counted, quoted
from stylecode.read.request import Coding


@dataclass(frozen=True)
class Vocabulary:
    codes: list[str]
    places: list[Ints]  # for each coding, where its spellings stand in `codes`
    systems: Systems
    speller: Speller  # of gold's codes
    notes: list[Note]


def pin_versions(codings: Sequence[Coding], places: Sequence[Ints], size: int) -> list[Coding]:
    """Give each spelling one stated system, by listing it once for each that it has.

    Where gold states several systems, an entry that states none takes gold's for its encounter.
    """
    gold = codings[0]
    if gold.stated is not None and np.count_nonzero(np.bincount(gold.stated)[1:]) > 1:
        lender = Lender(gold, gold.stated, places[0], size)
        codings = [lender.lend(*each) for each in zip(codings, places, strict=True)]
    return list(map(_one_system_each, codings))


def _one_system_each(coding: Coding) -> Coding:
    if coding.stated is None or coding.matrix is not None:
        return coding
    pairs = coding.codes.index * len(System) + coding.stated
    used = np.zeros(len(coding.codes.values) * len(System), np.bool_)
    used[pairs] = True
    values = arrays.take(coding.codes.values, np.flatnonzero(used) // len(System))
    return replace(coding, codes=Column(values, (np.cumsum(used, dtype=np.int32) - 1)[pairs]))


def _spellings(coding: Coding) -> Spellings:
    stated = np.zeros(len(coding.codes.values), np.int8)
    if coding.stated is not None:
        stated[coding.codes.index] = coding.stated
    return Spellings.of(coding.codes.values, stated)


def resolve(codings: Sequence[Coding], against_gold: bool) -> Vocabulary:
    """Resolve spellings against gold, or between coders against them all."""
    own = list(map(_spellings, codings))
    deciding = 1 if against_gold else len(codings)
    parts = [joined(own[:deciding]), *own[deciding:]]
    groups = Column.of(pa.concat_arrays([part.bare for part in parts]))
    group = np.split(groups.index, np.cumsum(list(map(len, parts)))[:-1])
    matcher = Matcher(parts[0], group[0], len(groups.values))
    matched = [matcher.gold, *map(matcher.match, parts[1:], group[1:])]

    names, systems, place, is_stated = _sorted(matched)
    codes = names.to_pylist()
    ends = np.cumsum(list(map(len, own)))[:-1]
    places = np.split(place[np.concatenate([each.code for each in matched])], ends)
    respelt = np.split(np.concatenate([each.respelt for each in matched]), ends)
    doubts = [matched[0].doubts] * deciding + [each.doubts for each in matched[1:]]
    _require_both_kinds(codings, places, names, systems)

    notes = []
    numbers = bisect_left(codes, ":")  # they sort first
    numeric = [[codes[i] for i in at[at < numbers].tolist()] for at in places]
    for i, coding in enumerate(codings):
        notes += _respelt(coding, respelt[i], places[i], codes)
        notes += doubts[i].notes(coding.input.name, coding.codes.values)
        notes += _lost_zeros(codings[0], coding, numeric[0], numeric[i]) if i else []

    in_gold = np.zeros(len(codes), np.bool_)
    in_gold[place[: len(matcher.gold.names)]] = True
    gold = list(compress(codes, in_gold.tolist()))
    stated = {codes[i]: System(systems[i]) for i in place[is_stated].tolist()}
    known = Systems(gold, stated, bool((systems[in_gold] == System.OTHER).any()))
    return Vocabulary(codes, places, known, Speller(gold), notes)


def _sorted(matched: Sequence[Matched]) -> tuple[Texts, Ints, Ints, Mask]:
    """The distinct codes in order, and their systems. Then, for each numbered code, where it stands
    among them and whether its system has to be stated.

    Codes of several files are one if name and system are the same. If only the name is, the later
    code has its system added to the name.
    """
    names = Column.of(pa.concat_arrays([each.names for each in matched]))
    systems = np.concatenate([each.systems for each in matched]).astype(np.int8)
    first = np.zeros(len(names.values), np.int8)
    first[names.index[::-1]] = systems[::-1]
    clashes = first[names.index] != systems
    is_stated = clashes | np.concatenate([each.is_stated for each in matched])
    if len(clashing := np.flatnonzero(clashes)):
        tagged = [names[i] + TAGS.get(systems[i], " (other)") for i in clashing.tolist()]
        values = pa.concat_arrays([names.values, arrays.texts(tagged)])
        index = names.index.copy()
        index[clashing] = len(names.values) + np.arange(len(clashing))
        names = Column(values, index).recoded(values)
        first = np.zeros(len(names.values), np.int8)
        first[names.index] = systems
    order = arrays.order(names.values)
    place = np.empty(len(order), np.int32)
    place[order] = np.arange(len(order))
    return arrays.take(names.values, order), first[order], place[names.index], is_stated


def _require_both_kinds(
    codings: Sequence[Coding], places: Sequence[Ints], codes: Texts, systems: Ints
) -> None:
    """Diagnoses beside procedures are read together only if the other inputs hold both too."""
    for asking in (coding for coding in codings if coding.side_by_side):
        is_procedure, is_code = systems == System.OTHER, arrays.by_outline(codes, shape) > 0
        for coding, place in zip(codings, places, strict=True):
            kinds = is_procedure[place], (is_code & ~is_procedure)[place]
            if coding is not asking and not all(kind.any() for kind in kinds):
                raise InputError(asking.side_by_side)


def _respelt(coding: Coding, respelt: Mask, place: Ints, codes: Sequence[str]) -> list[Note]:
    if not len(chosen := np.flatnonzero(respelt)):
        return []
    first = int(chosen[place[chosen].argmin()])
    message = (
        f"{coding.input.name}: {counted(len(chosen), 'spelling')} matched with or without the dot "
        f"({quoted(coding.codes.values[first].as_py())} is {quoted(codes[place[first]])})."
    )
    return [Note("respelt", len(chosen), message)]


def _lost_zeros(gold: Coding, other: Coding, ours: list[str], theirs: list[str]) -> list[Note]:
    """Codes that differ from gold's by zeros that a number would lose."""

    def as_number(code: str) -> str:
        return (code.rstrip("0").rstrip(".") if "." in code else code).lstrip("0")

    a, b = ({c for c in codes if undotted(c).isdigit()} for codes in (ours, theirs))
    by_number = {as_number(code): code for code in sorted(a - b)}
    close = sorted(code for code in b - a if as_number(code) in by_number)
    if not close:
        return []
    pair = f"{quoted(close[0])} against {quoted(by_number[as_number(close[0])])}"
    if gold.numeric or other.numeric:
        name = (other if other.numeric else gold).input.name
        raise InputError(
            f"{name}: its codes are stored as numbers and seem to have lost zeros ({pair}). "
            "Store them as text."
        )
    message = (
        f"{other.input.name}: {counted(len(close), 'code')} would match but for outer zeros "
        f"({pair}). They count as different; a spreadsheet may have dropped the zeros."
    )
    return [Note("lookalike_codes", len(close), message)]
