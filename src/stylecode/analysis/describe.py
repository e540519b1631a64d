"""Style from codes alone: how many codes a coding gives, and of which kinds.

A difference is beyond chance by a permutation test that swaps the two codings within the encounters
they share, and shuffles the others between them. Holm's correction covers the measures of a pair.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from stylecode.core import icd10cm
from stylecode.core.arrays import Ints, Mask
from stylecode.core.codes import KINDS, System
from stylecode.core.codesets import CodeSets
from stylecode.core.interval import Interval
from stylecode.core.result import Result, Row, flat
from stylecode.measures import statistics
from stylecode.measures.statistics import SIGNIFICANCE, Ratio, total


@dataclass(frozen=True)
class Measure:
    """`count` out of `of`: codes per encounter, or a share of the codes that it applies to."""

    value: float | None
    interval: Interval
    count: int
    of: int


@dataclass(frozen=True)
class Habits:
    name: str
    encounters: int
    measures: dict[str, Measure]


@dataclass(frozen=True)
class Difference:
    a: str
    b: str
    measure: str
    difference: float
    p_value: float
    significant: bool


@dataclass(frozen=True, kw_only=True)
class Description(Result):
    codings: tuple[Habits, ...]
    differences: tuple[Difference, ...]
    edition: str | None

    def rows(self) -> list[Row]:
        def others(name: str, measure: str) -> str:
            pairs = [d for d in self.differences if d.significant and d.measure == measure]
            return "; ".join(d.b if d.a == name else d.a for d in pairs if name in (d.a, d.b))

        return [
            {
                "name": each.name,
                "measure": key,
                **flat(value),
                "differs_from": others(each.name, key),
            }
            for each in self.codings
            for key, value in each.measures.items()
        ]


def describe(codings: Sequence[CodeSets]) -> Description:
    sums = list(map(_sums, codings))
    habits = []
    for coding, own in zip(codings, sums, strict=True):
        measures = {}
        for name, (part, of) in own.items():
            found = statistics.estimate(Ratio(part[coding.seen], of[coding.seen]), None)
            measures[name] = Measure(found.value, found.interval, int(part.sum()), int(of.sum()))
        habits.append(Habits(coding.name, int(coding.seen.sum()), measures))

    differences = []
    for a, b in combinations(range(len(codings)), 2):
        gaps = {
            name: x - y
            for name in sums[a]
            if (x := habits[a].measures[name].value) is not None
            and (y := habits[b].measures[name].value) is not None
        }
        raw = [_test(sums[a][n], sums[b][n], codings[a].seen, codings[b].seen) for n in gaps]
        differences += [
            Difference(habits[a].name, habits[b].name, name, gap, p, p < SIGNIFICANCE)
            for (name, gap), p in zip(gaps.items(), statistics.holm(raw), strict=True)
        ]
    edition = icd10cm.edition() if any(h.measures["unspecified"].of for h in habits) else None
    return Description(
        codings=tuple(habits), differences=tuple(differences), edition=edition
    ).signed(edition=edition, **statistics.SETTINGS)


def _sums(coding: CodeSets) -> dict[str, tuple[Ints, Ints]]:
    """Per encounter: each measure's count, and what it is out of. A coding is its own gold here."""
    used = np.flatnonzero(coding.frequencies)
    codes = [coding.codes[i] for i in used.tolist()]
    systems, entries = replace(coding.systems, gold=codes), coding.code

    def count(flags: Mask | list[bool]) -> Ints:
        chosen = np.zeros(len(coding.codes), np.bool_)
        chosen[used] = flags
        return coding.sizes if np.all(flags) else coding.where(chosen[entries]).sizes

    system, kinds = np.array(list(map(systems.of, codes))), list(map(systems.kind, codes))
    diagnoses, icd10 = count(system != System.OTHER), system == System.ICD10
    vague = np.array(
        ["unspecified" in icd10cm.description(c, systems).lower() for c in codes], bool
    )
    billable = np.array(list(map(icd10cm.is_billable, codes)), bool)
    return {
        "codes_per_encounter": (coding.sizes, coding.seen.astype(np.int64)),
        **{kind: (count([each == kind for each in kinds]), diagnoses) for kind in KINDS[:3]},
        "unspecified": (count(vague), count(icd10)),
        "non_billable": (count(icd10 & ~billable), count(icd10)),
    }


def _test(a: tuple[Ints, Ints], b: tuple[Ints, Ints], in_a: Mask, in_b: Mask) -> float:
    """The statistic is how far a's count is from what the pooled rate would give it."""
    rate = (total(a[0]) + total(b[0])) / (total(a[1]) + total(b[1]))
    ours, theirs = a[0] - rate * a[1], b[0] - rate * b[1]
    swapped = (ours - theirs)[in_a & in_b] / 2
    ours, theirs = ours[in_a & ~in_b], theirs[in_b & ~in_a]
    unshared = np.concatenate([ours, theirs])
    expected = len(ours) * statistics.mean(unshared) if len(unshared) else 0
    null = statistics.flipped_sums(swapped) + statistics.shuffled_sums(unshared, len(ours))
    return statistics.p_value(total(swapped) + total(ours) - expected, null)
