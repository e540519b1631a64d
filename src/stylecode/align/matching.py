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
    shapes: Ints
    systems: Ints
    is_stated: Mask  # the shape of the name may not tell the system
    code: Ints
    respelt: Mask  # for each spelling: it joined one that differs from it by the dot
    doubts: conflicts.Doubts


class Matcher:
    """Numbers gold's codes, then those that each other file adds."""

    def __init__(self, gold: Spellings, group: Ints, groups: int) -> None:
        self._count = 0
        self._usual = np.zeros(len(Shape), np.int8)  # the system that each Shape is taken for
        # For each group: what gold says of it, and its code if gold has just one.
        self._said = _Groups.none(groups)
        self._code = np.full(groups, -1, np.int32)
        self._is_dotted = np.zeros(groups, np.bool_)
        self._conflicting: dict[int, list[Code]] = {}
        self._numbered = np.full((len(System), groups), -1, np.int32)  # diagnoses, of any file
        self._gold, self._group = gold, group

        matched = self.match(gold, group)
        shapes, shown = matched.shapes, matched.systems
        self._usual = np.array(usual_systems(shapes, shown), np.int8)
        systems = np.where(shown, shown, self._usual.take(shapes))
        is_stated = (shown != 0) & ~((shown == System.ICD10) & among(shapes, ICD10_ONLY))
        self.gold = replace(matched, systems=systems, is_stated=is_stated)
        self._said = self._said.plus(gold, group)
        self._code[group] = matched.code
        self._is_dotted[group[gold.is_dotted]] = True

    def match(self, own: Spellings, group: Ints) -> Matched:
        said = self._said.plus(own, group)
        code, conflict = self._code[group], said.conflict[group]
        new = np.flatnonzero((code < 0) & ~conflict)

        # One spelling speaks for each group that gold lacks: the dotted one, if there is one.
        leader = np.full(len(said.dot), -1, np.int32)
        for better in (new, new[own.likely[new] > 0], new[own.is_dotted[new]]):
            leader[group[better]] = better
        groups = np.flatnonzero(leader >= 0)
        leaders = leader[groups]
        is_dotted = self._is_dotted.copy()
        is_dotted[groups] = own.is_dotted[leaders]
        respelt = (own.is_dotted != is_dotted[group]) & ~conflict
        shown = np.where(said.system[groups], said.system[groups], own.likely[leaders])
        systems = np.where(shown, shown, self._usual.take(own.shape[leaders]))
        leader[groups], is_first = self._numbers(groups, systems)
        code[new] = leader[group[new]]

        leaders, systems = leaders[is_first], systems[is_first]
        names, shapes = arrays.take(own.texts, leaders), own.shape[leaders]
        doubts = conflicts.Doubts()
        if added := self._settle(own, group, np.flatnonzero(conflict), code, respelt, doubts):
            names = pa.concat_arrays([names, arrays.texts([each.name for each in added])])
            shapes = np.append(shapes, np.array([shape(each.name) for each in added], np.int8))
            systems = np.append(systems, np.array([each.taken_for for each in added], np.int8))
        is_stated = systems != self._usual.take(shapes)
        return Matched(names, shapes, systems, is_stated, code, respelt, doubts)

    def _numbers(self, groups: Ints, systems: Ints) -> tuple[Ints, Mask]:
        """A number for each code, and whether it is new. A diagnosis that an earlier file gave
        keeps its number however it is dotted, since its system says where the dot belongs.
        """
        numbers = self._numbered[systems, groups]
        is_first = numbers < 0
        numbers[is_first] = self._count + np.arange(np.count_nonzero(is_first))
        self._count += int(np.count_nonzero(is_first))
        is_icd = (systems == System.ICD10) | (systems == System.ICD9)
        self._numbered[systems[is_icd], groups[is_icd]] = numbers[is_icd]
        return numbers, is_first

    def _settle(
        self,
        own: Spellings,
        group: Ints,
        chosen: Ints,
        code: Ints,
        respelt: Mask,
        doubts: conflicts.Doubts,
    ) -> list[Code]:
        """Fill in `code` and `respelt` for the chosen spellings, whose groups have a conflict."""
        added: list[Code] = []
        if len(chosen) and own is not self._gold:
            self._recall(group[chosen])
        for key, members in conflicts.grouped(own, group, chosen, self._usual).items():
            known = self._conflicting.get(key, [])
            new = conflicts.settle(members, known, doubts)
            for each in new:
                each.number, self._count = self._count, self._count + 1
            for each in known + new:
                for member in each.members:
                    code[member.at] = each.number
                    respelt[member.at] = member.text not in each.spellings[:1]
                each.members = []
            if own is self._gold:
                self._conflicting[key] = new
            added += new
        return added

    def _recall(self, groups: Ints) -> None:
        """Spell out gold's one code in each of these groups, to be weighed against others."""
        wanted = np.zeros(len(self._code), np.bool_)
        wanted[groups] = True
        wanted[list(self._conflicting)] = False
        chosen = np.flatnonzero(wanted[self._group])
        for key, own in conflicts.grouped(self._gold, self._group, chosen, self._usual).items():
            (one,) = conflicts.settle(own, [], conflicts.Doubts())
            one.number, one.members = int(self._code[key]), []
            self._conflicting[key] = [one]
