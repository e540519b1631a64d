"""The figures of a whole claim: code systems, the principal code, modifiers, units and visit level.

Each appears only when both codings hold what it needs. A line is one procedure code of one
encounter. An encounter that the system left unanswered never raises a figure that systems are
ranked or gated by: there it counts as wrong.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from stylecode.core import arrays
from stylecode.core.arrays import Ints, Mask
from stylecode.core.codes import (
    CHAPTERS,
    System,
    family,
    modifiers_of,
    visit_level,
    without_modifiers,
)
from stylecode.core.codesets import CodeSets
from stylecode.core.interval import Interval
from stylecode.measures import statistics
from stylecode.measures.counts import Counts, Scores, Tally, by_encounter
from stylecode.measures.statistics import Ratio


@dataclass(frozen=True)
class CodeSystem:
    """The scores of diagnoses, or of procedures, on the encounters where either side has one."""

    name: Literal["diagnoses", "procedures"]
    encounters: int
    sample: Scores
    interval: Interval  # of sample F1
    micro: Scores
    counts: Counts


@dataclass(frozen=True)
class Principal:
    encounters: int  # those in which gold states a principal code
    accuracy: float | None  # the share in which the system states the same
    interval: Interval


@dataclass(frozen=True)
class Modifiers:
    lines: int  # those that match but for modifiers
    accuracy: float | None  # the share with equal modifiers
    interval: Interval
    dropped: int  # gold's modifiers that these lines lack
    added: int  # and theirs that gold lacks; LT for RT is one of each


@dataclass(frozen=True)
class Units:
    lines: int  # the matched ones on which a side states units; a blank beside them is 1
    accuracy: float | None  # the share with equal units
    interval: Interval
    over: int
    under: int
    unanswered: int  # gold's lines with units, in encounters that the system lacks


@dataclass(frozen=True)
class VisitLevels:
    encounters: int  # those in which each side has one E/M code, and both are of one family
    over: int
    equal: int
    under: int
    p_value: float  # of the sign test on the direction
    leans: Literal["over", "under"] | None  # the direction, if it is beyond chance
    in_gold: int  # the encounters in which gold has one E/M code
    accuracy: float | None  # `equal` as a share of `in_gold`
    interval: Interval


@dataclass(frozen=True)
class Claims:
    code_systems: tuple[CodeSystem, ...] = ()
    principal: Principal | None = None
    modifiers: Modifiers | None = None
    units: Units | None = None
    visit_levels: VisitLevels | None = None


def claims(gold: CodeSets, pred: CodeSets, counted: Mask, clusters: Ints | None) -> Claims:
    """Every figure that the two codings allow, on the counted encounters."""
    pair = _Pair(gold, pred, counted, clusters)
    if not pair.both_have_procedures:
        return Claims(principal=pair.principal())
    return Claims(
        pair.code_systems(), pair.principal(), pair.modifiers(), pair.units(), pair.visit_levels()
    )


def principal(gold: CodeSets, pred: CodeSets) -> Ratio | None:
    """Among the encounters where gold states a principal code, the share with the same one."""
    return _Pair(gold, pred).same_principal()


def units(gold: CodeSets, pred: CodeSets) -> Ratio | None:
    """The share of equal units, among matched lines and gold's lines that were left unanswered."""
    pair = _Pair(gold, pred)
    if not pair.both_have_procedures or (found := pair.unit_lines()) is None:
        return None
    return Ratio(found.equal, found.compared + found.unmatched)


def visit_level_accuracy(gold: CodeSets, pred: CodeSets) -> Ratio | None:
    """Among the encounters where gold has one E/M code, the share where the system's is equal."""
    pair = _Pair(gold, pred)
    if not pair.both_have_procedures or (found := pair.visits()) is None:
        return None
    return Ratio(found.equal, found.compared + found.unmatched)


@dataclass(frozen=True, eq=False)
class _Directions:
    """For each encounter, how many of the system's amounts are over gold's, equal, or under."""

    over: Ints
    equal: Ints
    under: Ints
    unmatched: Ints  # gold's amounts that have none to be compared with

    @property
    def compared(self) -> Ints:
        return self.over + self.equal + self.under


@dataclass(frozen=True, eq=False)
class _Pair:
    gold: CodeSets
    pred: CodeSets
    counted: Mask | None = None
    clusters: Ints | None = None

    def _only(self, coding: CodeSets, chosen: Mask) -> CodeSets:
        """The chosen keys, less those of encounters that do not count."""
        if self.counted is not None and not self.counted.all():
            chosen = chosen & self.counted[coding.encounter]
        return coding.where(chosen)

    def _count(self, encounter: Ints) -> Ints:
        return np.bincount(encounter, minlength=len(self.gold))

    def _share(self, ratio: Ratio) -> tuple[float | None, Interval]:
        return ratio.value, statistics.interval(ratio, self.clusters)

    @cached_property
    def _is_procedure(self) -> Mask:
        if not self.gold.systems.may_have_procedures:
            return np.zeros(len(self.gold.codes), np.bool_)
        return self.gold.systems.procedures(self.gold.codes)

    @cached_property
    def _procedures(self) -> dict[int, str]:
        return {i: self.gold.codes[i] for i in np.flatnonzero(self._is_procedure).tolist()}

    @cached_property
    def _lines(self) -> list[CodeSets]:
        """The procedures of gold and of the system."""
        return [self._only(c, self._is_procedure.take(c.code)) for c in (self.gold, self.pred)]

    @cached_property
    def both_have_procedures(self) -> bool:
        return bool(self._procedures) and all(len(lines.keys) for lines in self._lines)

    def code_systems(self) -> tuple[CodeSystem, ...]:
        """A code of no known system counts among the diagnoses, so the counts add up."""
        codes, in_gold = self.gold.codes, self.gold.frequencies > 0
        is_diagnosis = self.gold.systems.of_each(codes) != System.OTHER
        for i in np.flatnonzero(~is_diagnosis & ~self._is_procedure).tolist():
            is_diagnosis[i] = codes[i] in CHAPTERS
            if in_gold[i] and len(codes[i]) == 5 and codes[i].isdigit():  # ICD-9, or CPT?
                return ()
        if not all(c.frequencies[is_diagnosis].any() for c in (self.gold, self.pred)):
            return ()
        whole, part = by_encounter(self.gold, self.pred), by_encounter(*self._lines)
        rest = Tally(whole.tp - part.tp, whole.gold - part.gold, whole.pred - part.pred)
        return self._code_system("diagnoses", rest), self._code_system("procedures", part)

    def _code_system(self, name: Literal["diagnoses", "procedures"], tally: Tally) -> CodeSystem:
        scored = tally.both > 0 if self.counted is None else (tally.both > 0) & self.counted
        own = tally[scored]
        interval = statistics.interval(Ratio.mean(tally.f1, scored), self.clusters)
        counts = own.counts()
        return CodeSystem(name, len(own), own.means(), interval, counts.scores(), counts)

    def same_principal(self) -> Ratio | None:
        """The first diagnosis, or the first procedure where gold places no diagnosis."""
        if self.gold.principal is None or self.pred.principal is None:
            return None
        firsts = [
            self._only(self.gold, self.gold.principal),
            self._only(self.pred, self.pred.principal),
        ]
        if self._procedures and not self._is_procedure[firsts[0].code].all():
            firsts = [first.where(~self._is_procedure[first.code]) for first in firsts]
        if not all(len(first.keys) for first in firsts):
            return None
        tally = by_encounter(*firsts)
        return Ratio.mean(tally.tp == tally.union, tally.gold > 0)

    def principal(self) -> Principal | None:
        if (ratio := self.same_principal()) is None:
            return None
        return Principal(int(ratio.bottom.sum()), *self._share(ratio))

    def modifiers(self) -> Modifiers | None:
        gold, pred = self._lines
        marks = {i: modifiers_of(code) for i, code in self._procedures.items()}
        if not (gold.frequencies + pred.frequencies)[[i for i in marks if marks[i]]].any():
            return None
        common = gold & pred
        encounter, wanted, given = self._remodified(gold - common, pred - common, marks)
        swaps = Counter(zip(wanted.tolist(), given.tolist(), strict=True))
        dropped = sum(len(marks[a] - marks[b]) * count for (a, b), count in swaps.items())
        added = sum(len(marks[b] - marks[a]) * count for (a, b), count in swaps.items())
        lines = common.sizes + self._count(encounter)
        return Modifiers(int(lines.sum()), *self._share(Ratio(common.sizes, lines)), dropped, added)

    def _remodified(self, missed: CodeSets, extra: CodeSets, marks: dict[int, set[str]]) -> Ints:
        """Pair missed and extra codes of one procedure. The rows: encounter, missed, and extra."""
        base, numbers = np.zeros(len(missed.codes), np.int64), dict[str, int]()
        for i, code in self._procedures.items():
            base[i] = numbers.setdefault(without_modifiers(code), len(numbers))

        def by_procedure(side: CodeSets) -> tuple[Ints, Ints]:
            keys, order = arrays.sorted_with_order(
                side.encounter * np.int64(len(numbers)) + base[side.code]
            )
            return keys, side.code[order]

        (keys, ours), (others, theirs) = by_procedure(missed), by_procedure(extra)
        shared = arrays.distinct(keys.copy())
        ends = [np.searchsorted(k, shared + step) for k in (keys, others) for step in (0, 1)]
        groups = np.array([shared // len(numbers), *ends])
        pairings = (ends[1] - ends[0]) * (ends[3] - ends[2])
        encounter, first, _, partner, _ = groups[:, pairings == 1]
        several = [
            (own, *pair)
            for own, a, b, c, d in groups[:, pairings > 1].T.tolist()
            for pair in _closest(ours[a:b].tolist(), theirs[c:d].tolist(), marks)
        ]
        single = np.array([encounter, ours[first], theirs[partner]])
        return np.concatenate([single, np.array(several, np.int64).reshape(-1, 3).T], axis=1)

    def unit_lines(self) -> _Directions | None:
        gold, pred = self._lines
        if gold.units is None or pred.units is None:
            return None
        if np.isnan(gold.units).all() or np.isnan(pred.units).all():
            return None
        at, encounter, in_gold = pred.find(gold.keys), gold.encounter, ~np.isnan(gold.units)
        theirs = pred.units[at]
        compared = (at >= 0) & (in_gold | ~np.isnan(theirs))
        excess = np.nan_to_num(theirs, nan=1) - np.nan_to_num(gold.units, nan=1)
        excess = excess.round(6)  # fractions that were added up
        over, equal, under = (
            self._count(encounter[compared & s]) for s in (excess > 0, excess == 0, excess < 0)
        )
        unanswered = self._count(encounter[in_gold]) * ~pred.seen
        return _Directions(over, equal, under, unanswered)

    def units(self) -> Units | None:
        if (found := self.unit_lines()) is None:
            return None
        lines = found.compared
        counts = (int(each.sum()) for each in (found.over, found.under, found.unmatched))
        return Units(int(lines.sum()), *self._share(Ratio(found.equal, lines)), *counts)

    def visits(self) -> _Directions | None:
        level, lowest = np.zeros((2, len(self.gold.codes)), np.int32)
        for i, code in self._procedures.items():
            if number := visit_level(code):
                level[i], lowest[i] = number, int(family(code)[:5])
        sides = [lines.where(level.take(lines.code) > 0) for lines in self._lines]
        if not all(len(side.keys) for side in sides):
            return None
        gold, pred = np.zeros((2, len(self.gold)), np.int32)  # each encounter's code, if it has one
        for own, side in zip((gold, pred), sides, strict=True):
            own[side.encounter] = side.code
        in_gold = sides[0].sizes == 1
        compared = in_gold & (sides[1].sizes == 1) & (lowest[gold] == lowest[pred])
        excess = level[pred] - level[gold]
        flags = (compared & (excess > 0), compared & (excess == 0), compared & (excess < 0))
        return _Directions(*(flag.astype(np.int8) for flag in (*flags, in_gold & ~compared)))

    def visit_levels(self) -> VisitLevels | None:
        if (found := self.visits()) is None:
            return None
        compared, in_gold = found.compared, found.compared + found.unmatched
        over, equal, under = (int(each.sum()) for each in (found.over, found.equal, found.under))
        # Flipping signs is the sign test. With clusters, a patient's visits flip together.
        direction = Ratio(found.over - found.under, compared, (-1, 1))
        p_value = statistics.paired_p_value(direction, self.clusters)
        leans: Literal["over", "under"] = "over" if over > under else "under"
        return VisitLevels(
            over + equal + under,
            over,
            equal,
            under,
            p_value,
            leans if p_value < statistics.SIGNIFICANCE else None,
            int(in_gold.sum()),
            *self._share(Ratio(found.equal, in_gold)),
        )


def _closest(
    ours: list[int], theirs: list[int], marks: dict[int, set[str]]
) -> Iterator[tuple[int, int]]:
    """Pair codes one to one, those with the most alike modifiers first."""

    def nearest(own: int) -> tuple[int, int]:
        return min((len(marks[own] ^ marks[other]), i) for i, other in enumerate(theirs))

    for own in sorted(ours, key=nearest):
        if theirs:
            yield own, theirs.pop(nearest(own)[1])
