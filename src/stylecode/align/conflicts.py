"""Spellings that differ only by the dot, and yet are not all one code: 401.9, 40.19 and 4019."""

from __future__ import annotations

from dataclasses import dataclass, field

from stylecode.align.spellings import NO_DOT, OPEN, Spellings
from stylecode.core import arrays
from stylecode.core.arrays import Ints, Texts
from stylecode.core.codes import System
from stylecode.core.result import Note
from stylecode.errors import counted, some


@dataclass(frozen=True)
class Member:
    """One of `Spellings`."""

    text: str
    dot: int
    system: int
    taken_for: int  # its system, or else the one that it is likely to be of
    at: int


@dataclass
class Code:
    spellings: list[str]  # the dotted one first
    dot: int
    system: int
    taken_for: int
    members: list[Member]  # of the file at hand
    number: int = -1
    name: str = ""

    def fits(self, member: Member) -> bool:
        same_dot = member.text in self.spellings or _agree(self.dot, member.dot)
        return same_dot and _agree(self.system, member.system)


def _agree(first: int, second: int) -> bool:
    return not first or not second or first == second


@dataclass
class Doubts:
    """The spellings that were kept apart from a code that they might have meant."""

    ambiguous: set[str] = field(default_factory=set)
    as_written: set[str] = field(default_factory=set)

    def notes(self, name: str, own: Texts) -> list[Note]:
        if not self.ambiguous and not self.as_written:
            return []
        notes, spellings = [], set(own.to_pylist())
        if found := sorted(self.ambiguous & spellings):
            message = (
                f"{name}: without the dot, {counted(len(found), 'spelling')} could be either of "
                f"two codes ({some(found, len(found))}). They were not merged; write the dots."
            )
            notes.append(Note("ambiguous_spelling", len(found), message))
        if found := sorted(self.as_written & spellings):
            message = (
                f"{name} dots its codes, so {counted(len(found), 'spelling')} without a dot "
                f"({some(found, len(found))}) did not match the same characters with one."
            )
            notes.append(Note("taken_as_written", len(found), message))
        return notes


def grouped(own: Spellings, group: Ints, chosen: Ints, usual: Ints) -> dict[int, list[Member]]:
    """The chosen spellings, by their group. `usual` has the usual system of each Shape."""
    groups: dict[int, list[Member]] = {}
    texts = arrays.take(own.texts, chosen).to_pylist() if len(chosen) else []
    for at, text in zip(chosen.tolist(), texts, strict=True):
        taken_for = int(own.likely[at] or usual[own.shape[at]])
        member = Member(text, int(own.dot[at]), int(own.system[at]), taken_for, at)
        groups.setdefault(int(group[at]), []).append(member)
    return groups


def settle(members: list[Member], gold: list[Code], doubts: Doubts) -> list[Code]:
    """Add each spelling to the one code of gold that it fits. Return new codes for the others."""
    # Those that say most of themselves go first, so that the vaguer ones have codes to choose from.
    members = sorted(members, key=lambda m: (m.dot == OPEN, not m.system, m.text, m.system))
    new: list[Code] = []
    for member in _left_over(members, gold, doubts):
        if (code := _only_fit(member, new, doubts)) is None:
            new.append(code := Code([], member.dot, member.system, member.taken_for, []))
        code.spellings = sorted({*code.spellings, member.text})
        code.members.append(member)
    for code in new:
        code.name = _name(code, [other for other in gold + new if other is not code])
        is_as_written = code.dot == NO_DOT and not code.system
        if is_as_written and any(other.dot != NO_DOT for other in gold):
            doubts.as_written.update(code.spellings)
    return new


def _left_over(members: list[Member], gold: list[Code], doubts: Doubts) -> list[Member]:
    """Fill gold's codes. Two spellings that are told apart never join the same one."""
    chosen = [(member, _only_fit(member, gold, doubts)) for member in members]
    for code in gold:
        claims = [member for member, choice in chosen if choice is code]
        claims.sort(key=lambda member: _distance(member, code))
        for member in claims:
            if all(_alike(member, other) for other in code.members):
                code.members.append(member)
            else:
                doubts.ambiguous.add(member.text)
    return [member for member, code in chosen if code is None or member not in code.members]


def _distance(member: Member, code: Code) -> tuple[bool, bool, bool]:
    """A spelling is closest to a code if it is the same, then of its system, then a diagnosis."""
    is_other = member.taken_for == System.OTHER
    return member.text not in code.spellings, member.taken_for != code.taken_for, is_other


def _alike(first: Member, second: Member) -> bool:
    same_dot = first.text == second.text or _agree(first.dot, second.dot)
    return same_dot and _agree(first.system, second.system)


def _only_fit(member: Member, codes: list[Code], doubts: Doubts) -> Code | None:
    fitting = [code for code in codes if code.fits(member)]
    if same := [code for code in fitting if member.text in code.spellings]:
        return min(same, key=lambda code: _distance(member, code))
    if len(fitting) > 1:
        doubts.ambiguous.add(member.text)
    return fitting[0] if len(fitting) == 1 else None


def _name(code: Code, others: list[Code]) -> str:
    """Its own spelling. If another code has that too, it gets its dot."""
    text = code.spellings[0]
    if "." in text or code.dot in (OPEN, NO_DOT) or all(text not in o.spellings for o in others):
        return text
    return f"{text[: code.dot]}.{text[code.dot :]}"
