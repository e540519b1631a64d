"""How far human coders agree.

An encounter counts if two or more coders saw it, and its figure is the mean over its pairs of
coders. An encounter that a coder did not see is missing, not empty.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from stylecode.analysis.ceiling import (
    Ceiling,
    bounds,
    ceiling_interval,
    ceiling_of,
    gap_closed,
)
from stylecode.analysis.score import scorable
from stylecode.core import codesets
from stylecode.core.arrays import Ints
from stylecode.core.codesets import CodeSets
from stylecode.core.interval import Interval
from stylecode.core.result import Note, Result
from stylecode.errors import InputError
from stylecode.measures import statistics
from stylecode.measures.alpha import Distance, alpha, similarity
from stylecode.measures.counts import by_encounter, tallies
from stylecode.measures.statistics import Ratio, mean, total

TOP = 10


@dataclass(frozen=True)
class Pair:
    a: str
    b: str
    encounters: int
    jaccard: float | None
    f1: float | None


@dataclass(frozen=True)
class Disputed:
    """Over pairs of coders: how often one gave the code and the other did not, or both gave it."""

    code: str
    disputed: int
    agreed: int


@dataclass(frozen=True, kw_only=True)
class Agreement(Result):
    coders: tuple[str, ...]
    encounters: int
    jaccard: float
    pooled_jaccard: float
    f1: float
    ceiling: float
    identical: int
    disjoint: int
    identical_share: float
    disjoint_share: float
    intervals: dict[str, Interval]  # by the name of the figure
    alpha: float | None
    distance: Distance
    alpha_sampled: bool
    pairs: tuple[Pair, ...]
    most_disputed: tuple[Disputed, ...]


def top(counts: Ints, limit: int = TOP) -> list[int]:
    """Where the greatest counts are. Ties go to the first, and zeros never show."""
    return [i for i in np.argsort(-counts, kind="stable")[:limit].tolist() if counts[i]]


def agree(codings: Sequence[CodeSets], distance: Distance = "masi") -> Agreement:
    keep, notes = scorable(*codings)
    codings = codesets.select(keep, *codings)
    n, codes = len(codings[0]), codings[0].codes
    jaccard, f1, apart = np.zeros((3, n))
    common, union, compared = np.zeros((3, n), np.int64)
    agreed, disputed = np.zeros((2, len(codes)), np.int64)
    pairs = []
    for a, b in combinations(codings, 2):
        both = a.seen & b.seen & ~codesets.emptied(a, b)
        compared += both
        tally, by_code = tallies(*codesets.select(both, a, b))
        jaccard[both] += tally.jaccard
        f1[both] += tally.f1
        apart[both] += 1 - similarity(tally, distance)
        common[both] += tally.tp
        union[both] += tally.union
        agreed += by_code.tp
        disputed += by_code.union - by_code.tp
        means = tally.means()
        pairs.append(Pair(a.name, b.name, len(tally), means.jaccard, means.f1))
    coders = np.sum([coding.seen for coding in codings], axis=0)
    if coders.min() < 2:
        raise InputError("Agreement takes two or more coders.")
    jaccard, f1 = jaccard / compared, f1 / compared
    identical, disjoint = common == union, (common == 0) & (union > 0)
    found = alpha(codings, total(2 * apart / (coders - 1)) / int(coders.sum()), distance)
    if found.sampled_pairs:
        message = (
            f"Alpha's chance term is sampled from {found.sampled_pairs:,} pairs of code sets. "
            "Its error is below the printed digit."
        )
        notes += (Note("alpha_sampled", found.sampled_pairs, message),)
    pooled, interval = (
        statistics.estimate(Ratio(common, union), None),
        statistics.interval(Ratio.mean(jaccard), None),
    )
    return Agreement(
        coders=tuple(coding.name for coding in codings),
        encounters=n,
        jaccard=mean(jaccard),
        pooled_jaccard=1.0 if pooled.value is None else pooled.value,
        f1=mean(f1),
        ceiling=ceiling_of(mean(jaccard)),
        identical=int(identical.sum()),
        disjoint=int(disjoint.sum()),
        identical_share=mean(identical),
        disjoint_share=mean(disjoint),
        intervals={
            "jaccard": interval,
            "pooled_jaccard": pooled.interval,
            "f1": statistics.interval(Ratio.mean(f1), None),
            "ceiling": ceiling_interval(interval),
            "identical_share": statistics.interval(Ratio.mean(identical), None),
            "disjoint_share": statistics.interval(Ratio.mean(disjoint), None),
        },
        alpha=found.value,
        distance=distance,
        alpha_sampled=bool(found.sampled_pairs),
        pairs=tuple(pairs),
        most_disputed=tuple(
            Disputed(codes[i], int(disputed[i]), int(agreed[i])) for i in top(disputed)
        ),
        notes=notes,
    ).signed(distance=distance, **statistics.SETTINGS)


def measured_ceiling(a: CodeSets, b: CodeSets, f1: float | None, baseline: float | None) -> Ceiling:
    keep, notes = scorable(a, b)
    tally = by_encounter(a, b)[keep]
    return replace(
        bounds(mean(tally.jaccard), f1, baseline),
        encounters=len(tally),
        interval=ceiling_interval(statistics.interval(Ratio.mean(tally.jaccard), None)),
        measured_f1=mean(tally.f1),
        measured_gap_closed=gap_closed(f1, baseline, mean(tally.f1)),
        notes=notes,
    ).signed(**statistics.SETTINGS)
