"""Style from codes alone: how many codes a coding gives, and of which kinds.

A difference is beyond chance by a permutation test that swaps the two codings within the encounters
they share, and shuffles the others between them. Holm's correction covers the measures of a pair.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from stylecode import icd10cm
from stylecode.analysis import statistics
from stylecode.analysis.comparison import SIGNIFICANCE
from stylecode.analysis.interval import Interval
from stylecode.analysis.statistics import total
from stylecode.arrays import Ints, Mask
from stylecode.codes import System
from stylecode.codesets import CodeSets
from stylecode.result import Result, Row, flat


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
    codes, systems = codings[0].codes, codings[0].systems

    def flags(test: Callable[[str], bool], among: Mask | None = None) -> Mask:
        return np.array(
            [(among is None or among[i]) and test(c) for i, c in enumerate(codes)], bool
        )

    diagnosis = flags(lambda code: systems.of(code) is not System.OTHER)
    icd10 = flags(lambda code: systems.of(code) is System.ICD10)
    kinds = np.array([systems.kind(code) for code in codes], str)
    shares = {
        **{kind: (kinds == kind, diagnosis) for kind in ("symptom", "status", "external_cause")},
        "unspecified": (
            flags(lambda c: "unspecified" in icd10cm.description(c).lower(), icd10),
            icd10,
        ),
        "non_billable": (flags(lambda code: not icd10cm.is_billable(code), icd10), icd10),
    }
    sums = []
    for coding in codings:
        own = {"codes_per_encounter": (coding.sizes, coding.seen.astype(np.int64))}
        code = coding.code
        for name, (counts, among) in shares.items():
            whole = coding if among.all() else coding.where(among[code])
            own[name] = coding.where(counts[code]).sizes, whole.sizes
        sums.append(own)

    habits = []
    for coding, own in zip(codings, sums, strict=True):
        measures = {}
        for name, (part, of) in own.items():
            found = statistics.ratio(part[coding.seen], of[coding.seen])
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
    edition = icd10cm.edition() if icd10.any() else None
    return Description(
        codings=tuple(habits), differences=tuple(differences), edition=edition
    ).signed(edition=edition, **statistics.SETTINGS)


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
