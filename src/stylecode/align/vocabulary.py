"""Which spellings, across all inputs, are one code."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from stylecode.core import arrays
from stylecode.core.arrays import Ints
from stylecode.core.codes import Speller, System, Systems, dotted, is_two_faced, undotted
from stylecode.core.column import Column
from stylecode.core.result import Note
from stylecode.errors import InputError, counted, quoted, some
from stylecode.read.request import Coding


@dataclass(frozen=True)
class Vocabulary:
    codes: list[str]
    places: list[Ints]  # for each coding, where its spellings stand in `codes`
    systems: Systems
    speller: Speller
    notes: list[Note]


def pin_versions(codings: Sequence[Coding], places: Sequence[Ints], size: int) -> list[Coding]:
    """Dot the codes that ICD-9 and ICD-10 spell alike, by gold's version for their encounter."""
    gold = codings[0]
    if gold.stated is None or not (gold.stated == System.ICD9).any():
        return list(codings)
    is_icd9 = np.zeros(size + 1, np.bool_)
    is_icd9[places[0][gold.ids.index[gold.stated == System.ICD9]]] = True
    pinned = []
    for coding, place in zip(codings, places, strict=True):
        nine = is_icd9[place][coding.ids.index]
        if coding.stated is not None:
            nine = np.where(coding.stated == System.UNKNOWN, nine, coding.stated == System.ICD9)
        spellings = coding.codes.values.to_pylist()
        both = arrays.texts(
            [
                dotted(spelling, system) if is_two_faced(spelling) else spelling
                for system in (System.ICD10, System.ICD9)
                for spelling in spellings
            ]
        )
        codes = Column(both, coding.codes.index + len(spellings) * nine).recoded(both)
        pinned.append(replace(coding, codes=codes.compact()))
    return pinned


def resolve(codings: Sequence[Coding], against_gold: bool, whole_codes: bool) -> Vocabulary:
    """Resolve spellings against gold, or between coders against them all."""
    spellings = [coding.codes.values.to_pylist() for coding in codings]
    deciding = 1 if against_gold else len(codings)
    gold = set().union(*spellings[:deciding])
    speller = Speller(gold)
    resolved, notes = [], []
    for i, (coding, own) in enumerate(zip(codings, spellings, strict=True)):
        changes, ambiguous = speller.respell(gold if i == 0 and against_gold else own)
        resolved.append([changes.get(spelling, spelling) for spelling in own])
        notes += _notes(coding.input.name, changes, ambiguous)
    known = set().union(*resolved[:deciding])
    codes = known.union(*resolved[deciding:])
    # Outside gold, two files may still spell one code apart. Joining those moves no score of whole
    # codes, but it could move a category.
    outside = codes - known
    alike = Speller(outside).respell(outside)[0] if whole_codes else {}
    ordered = sorted(codes - alike.keys())
    place = {code: i for i, code in enumerate(ordered)}
    place |= {code: place[other] for code, other in alike.items()}
    places: list[Ints] = [
        np.fromiter(map(place.__getitem__, own), np.int32, len(own)) for own in resolved
    ]

    stated: dict[str, System] = {}
    for i, (coding, at) in reversed(list(enumerate(zip(codings, places, strict=True)))):
        for code, system in _stated(coding, at, ordered).items():
            if i < deciding or (whole_codes and code not in known):
                stated[code] = system
        notes += _lost_zeros(codings[0], coding, resolved[0], resolved[i]) if i else []
    return Vocabulary(ordered, places, Systems(list(known), stated), speller, notes)


def _stated(coding: Coding, place: Ints, codes: Sequence[str]) -> dict[str, System]:
    if coding.stated is None:
        return {}
    by_code = np.zeros(len(codes), np.int8)
    np.maximum.at(by_code, place[coding.codes.index], coding.stated)
    return {codes[i]: System(int(by_code[i])) for i in np.flatnonzero(by_code).tolist()}


def _notes(name: str, changes: dict[str, str], ambiguous: list[str]) -> list[Note]:
    notes = []
    if changes:
        first = min(changes)
        message = (
            f"{name}: {counted(len(changes), 'spelling')} matched with or without the dot "
            f"({quoted(first)} is {quoted(changes[first])})."
        )
        notes.append(Note("respelt", len(changes), message))
    if ambiguous:
        message = (
            f"{name}: without the dot, {counted(len(ambiguous), 'spelling')} could be either of "
            f"two codes ({some(ambiguous, len(ambiguous))}). They were not merged; write the dots."
        )
        notes.append(Note("ambiguous_spelling", len(ambiguous), message))
    return notes


def _lost_zeros(gold: Coding, other: Coding, ours: list[str], theirs: list[str]) -> list[Note]:
    """Codes that differ from gold's by zeros that a number would lose."""

    def as_number(code: str) -> str:
        return (code.rstrip("0").rstrip(".") if "." in code else code).lstrip("0")

    a, b = ({c for c in codes if c < ":" and undotted(c).isdigit()} for codes in (ours, theirs))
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
