"""Spellings to numbered codes: gold's first, then each other file's against gold alone.

Spellings that differ only by the dot form a group, and are one code unless their dots or their
stated systems conflict. That is settled in bulk. The few groups with a conflict are settled one by
one, in `conflicts`.
"""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from stylecode.align import conflicts
from stylecode.align.conflicts import Code
from stylecode.align.spellings import Spellings, among
from stylecode.core import arrays
from stylecode.core.arrays import Ints, Mask, Texts
from stylecode.core.codes import (
    ICD10_ONLY,
    Shape,
    System,
    shape,
    usual_systems,
)


@dataclass(frozen=True, eq=False)
class _Groups:
    """What some spellings, taken together, say of each group."""

    dot: Ints
    system: Ints
    conflict: Mask

    @classmethod
    def none(cls, count: int) -> "_Groups":
        return cls(np.zeros(count, np.int8), np.zeros(count, np.int8), np.zeros(count, np.bool_))

    def plus(self, spellings: Spellings, group: Ints) -> "_Groups":
        both = _Groups(self.dot.copy(), self.system.copy(), self.conflict.copy())
        for said, own in ((both.dot, spellings.dot), (both.system, spellings.system)):
            known = np.flatnonzero(own)
            at, own = group[known], own[known]
            before = said[at]
            said[at] = np.where(before, before, own)
            both.conflict[at[said[at] != own]] = True
        return both


@dataclass(frozen=True, eq=False)
class Matched:
    """The codes that some spellings add, and the code of each spelling. Codes are numbered on."""

    names: Texts
    systems: Ints
    is_stated: Mask  # the shape of the name may not tell the system
    code: Ints
    respelt: Mask  # for each spelling: it joined one that differs from it by the dot
    doubts: conflicts.Doubts


class Matcher:
    """Numbers gold's codes, then those that each other file adds."""

    def __init__(self, gold: Spellings, group: Ints, groups: int) -> None:
        self.usual = np.zeros(len(Shape), np.int8)  # the system that each Shape is taken for
        self._count = 0
        self._said = _Groups.none(groups)
        self._code = np.full(groups, -1, np.int32)  # of each group that is one code in gold
        self._is_dotted = np.zeros(groups, np.bool_)
        self._conflicting: dict[int, list[Code]] = {}
        self._gold, self._group = gold, group
        self._writes_dots: bool | None = None

        matched = self.match(gold, group)
        shapes, shown = arrays.by_outline(matched.names, shape), matched.systems
        self.usual = np.array(usual_systems(shapes, shown), np.int8)
        systems = np.where(shown, shown, self.usual[shapes])
        needs_saying = (shown != 0) & ~(_is_icd(shown) & among(shapes, ICD10_ONLY))
        self.gold = replace(matched, systems=systems, is_stated=needs_saying)
        for code in (code for codes in self._conflicting.values() for code in codes):
            code.taken_for = int(systems[code.number])
        self._said = self._said.plus(gold, group)
        self._code[group] = self.gold.code
        self._is_dotted[group[gold.is_dotted]] = True
        could_be_dotted = _is_icd(self.gold.systems) & (arrays.sizes(self.gold.names) > 3)
        self._writes_dots = bool(gold.is_dotted.any() or not could_be_dotted.any())

    def match(self, own: Spellings, group: Ints) -> Matched:
        said = self._said.plus(own, group)
        code, conflict = self._code[group], said.conflict[group]
        new = np.flatnonzero((code < 0) & ~conflict)

        # A new code is named after one of its spellings, the dotted one if there is one.
        leader = np.full(len(said.dot), -1, np.int32)
        for better in (new, new[own.likely[new] > 0], new[own.is_dotted[new]]):
            leader[group[better]] = better
        leaders = leader[leader >= 0]
        code[new] = (self._count + np.cumsum(leader >= 0, dtype=np.int32) - 1)[group[new]]
        is_dotted = self._is_dotted.copy()
        is_dotted[group[leaders]] = own.is_dotted[leaders]
        respelt = (own.is_dotted != is_dotted[group]) & ~conflict
        stated, likely = said.system[group[leaders]], own.likely[leaders]
        usual = self.usual[own.shape[leaders]]
        systems = np.where(stated, stated, np.where(likely, likely, usual))
        names = self._names(own, leaders, systems)
        self._count += len(leaders)

        added, doubts = self._settle(own, group, np.flatnonzero(conflict), code, respelt)
        if added:
            names = pa.concat_arrays([names, arrays.texts([each.name for each in added])])
            systems = np.append(systems, [each.taken_for for each in added])
        is_stated = np.ones(len(names), np.bool_)
        if self._writes_dots is not None:
            is_stated = systems != self.usual[arrays.by_outline(names, shape)]
        return Matched(names, systems.astype(np.int8), is_stated, code, respelt, doubts)

    def _names(self, own: Spellings, chosen: Ints, systems: Ints) -> Texts:
        """A diagnosis that gold lacks is written as gold writes its own, whichever file gave it."""
        names = arrays.take(own.texts, chosen)
        if self._writes_dots is None:
            return names
        restyled = _is_icd(systems) & (own.is_dotted[chosen] != self._writes_dots)
        if not restyled.any():
            return names
        if not self._writes_dots:
            return arrays.without(names, ".", restyled)
        is_e_code = (systems == System.ICD9) & among(own.shape[chosen], _E_CODES)
        at = 3 + is_e_code
        return arrays.inserted(names, ".", at, restyled & (arrays.sizes(names) > at))

    def _settle(
        self, own: Spellings, group: Ints, chosen: Ints, code: Ints, respelt: Mask
    ) -> tuple[list[Code], conflicts.Doubts]:
        """Fill in `code` and `respelt` for the chosen spellings, whose groups have a conflict."""
        added: list[Code] = []
        doubts = conflicts.Doubts()
        is_gold = self._writes_dots is None
        if len(chosen) and not is_gold:
            self._recall(group[chosen])
        for key, members in conflicts.grouped(own, group, chosen, self.usual).items():
            known = self._conflicting.get(key, [])
            new = conflicts.settle(members, known, doubts)
            for each in new:
                each.number, self._count = self._count, self._count + 1
            for each in known + new:
                for member in each.members:
                    code[member.at] = each.number
                    respelt[member.at] = member.text not in each.spellings[:1]
                each.members = []
            if is_gold:
                self._conflicting[key] = new
            added += new
        return added, doubts

    def _recall(self, groups: Ints) -> None:
        """Spell out gold's one code in each of these groups, to be weighed against others."""
        wanted = np.zeros(len(self._code), np.bool_)
        wanted[groups] = True
        wanted[list(self._conflicting)] = False
        chosen = np.flatnonzero(wanted[self._group])
        for key, own in conflicts.grouped(self._gold, self._group, chosen, self.usual).items():
            (one,) = conflicts.settle(own, [], conflicts.Doubts())
            one.number, one.members = int(self._code[key]), []
            self._conflicting[key] = [one]


_E_CODES = frozenset({Shape.E_SHORT, Shape.E_LONG})


def _is_icd(systems: Ints) -> Mask:
    is_icd: Mask = (systems == System.ICD10) | (systems == System.ICD9)
    return is_icd
