"""How far human coders agree, whether they differ systematically, and whether one stands out.

An encounter counts if two or more coders saw it, and its figure is the mean over its pairs of
coders. An encounter that a coder did not see is missing, not empty.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from stylecode import progress
from stylecode.analysis.ceiling import Ceiling, bounds, ceiling_interval, ceiling_of, gap_closed
from stylecode.core import codesets
from stylecode.core.arrays import Floats, Ints
from stylecode.core.codesets import CodeSets
from stylecode.core.interval import Interval
from stylecode.core.result import Note, Result
from stylecode.core.scale import EPSILON
from stylecode.core.study import Clusters, Study
from stylecode.measures import groups, statistics, systematic
from stylecode.measures.alpha import Distance, alpha, similarity
from stylecode.measures.counts import Tally, by_encounter
from stylecode.measures.sets import scorable
from stylecode.measures.statistics import Ratio, is_significant, mean, total, totals

TOP = 10
_FEW = 3


@dataclass(frozen=True)
class Leaning:
    """A code, and the encounters where only `a` gave it, only `b`, or both."""

    code: str
    only_a: int
    only_b: int
    both: int


@dataclass(frozen=True)
class Systematic:
    statistic: float
    p_value: float | None  # after Holm's correction for all pairs; None with no shared encounter
    significant: bool = False
    codes: tuple[Leaning, ...] = ()  # of those disputed more than once, the most one-sided


@dataclass(frozen=True)
class Pair:
    a: str
    b: str
    encounters: int
    jaccard: float | None
    f1: float | None
    interval: Interval  # of `jaccard`
    systematic: Systematic


@dataclass(frozen=True)
class Coder:
    """One of three or more coders, beside the rest."""

    name: str
    encounters: int
    jaccard: float | None  # with the others who coded the same encounters
    interval: Interval
    others_jaccard: float | None  # of the others with each other
    same_encounters: bool  # the test is on encounters that two others coded too
    p_value: float | None  # that it agrees less than the others do, after Holm's correction
    stands_out: bool
    gives_more: tuple[str, ...]
    gives_less: tuple[str, ...]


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
    clusters: Clusters | None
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
    by_coder: tuple[Coder, ...]  # with three or more
    most_disputed: tuple[Disputed, ...]


@dataclass(frozen=True, eq=False)
class _Compared:
    """Two coders on the encounters that they share."""

    coders: tuple[CodeSets, CodeSets]
    shared: Ints
    tally: Tally
    disputes: systematic.Disputes

    @classmethod
    def of(cls, a: CodeSets, b: CodeSets) -> "_Compared":
        shared = a.seen & b.seen & ~codesets.emptied(a, b)
        ours, theirs = codesets.select(shared, a, b)
        disputes = systematic.Disputes.between(ours, theirs)
        tally = Tally(disputes.both.sizes, ours.sizes, theirs.sizes)
        return cls((a, b), np.flatnonzero(shared), tally, disputes)


def top(counts: Ints | Floats, limit: int = TOP) -> list[int]:
    """Where the greatest counts are. Ties go to the first, and zeros never show."""
    return [i for i in np.argsort(-counts, kind="stable")[:limit].tolist() if counts[i]]


def agree(study: Study, distance: Distance = "masi") -> Agreement:
    keep, notes = scorable(*study.humans.values())
    study = study.select(keep)
    codings, clusters = list(study.humans.values()), study.clusters
    compared = [_Compared.of(a, b) for a, b in combinations(codings, 2)]
    pairs, jaccard, f1, apart, common, union = sums = np.zeros((6, len(study)))
    for each in compared:
        tally = each.tally
        scores = tally.jaccard, tally.f1, 1 - similarity(tally, distance)
        sums[:, each.shared] += np.array([np.ones(len(tally)), *scores, tally.tp, tally.union])
    coders = np.sum([coding.seen for coding in codings], axis=0)
    found = alpha(codings, total(2 * apart / (coders - 1)) / int(coders.sum()), distance)
    if found.sampled_pairs:
        message = (
            f"Alpha's chance term is sampled from {found.sampled_pairs:,} pairs of code sets. "
            "Its error is below the printed digit."
        )
        notes += (Note("alpha_sampled", found.sampled_pairs, message),)
    identical, disjoint = common == union, (common == 0) & (union > 0)
    ratios = {
        "jaccard": Ratio.mean(jaccard / pairs),
        "pooled_jaccard": Ratio(common, union),
        "f1": Ratio.mean(f1 / pairs),
        "identical_share": Ratio.mean(identical),
        "disjoint_share": Ratio.mean(disjoint),
    }
    intervals = {name: statistics.interval(ratio, clusters) for name, ratio in ratios.items()}
    pooled, mean_jaccard = ratios["pooled_jaccard"].value, mean(ratios["jaccard"].top)
    only_a, only_b, agreed = np.sum([each.disputes.counts for each in compared], axis=0)
    return Agreement(
        coders=tuple(study.humans),
        encounters=len(study),
        clusters=study.cluster,
        jaccard=mean_jaccard,
        pooled_jaccard=1.0 if pooled is None else pooled,
        f1=mean(ratios["f1"].top),
        ceiling=ceiling_of(mean_jaccard),
        identical=int(identical.sum()),
        disjoint=int(disjoint.sum()),
        identical_share=mean(identical),
        disjoint_share=mean(disjoint),
        intervals=intervals | {"ceiling": ceiling_interval(intervals["jaccard"])},
        alpha=found.value,
        distance=distance,
        alpha_sampled=bool(found.sampled_pairs),
        pairs=_pairs(compared, clusters),
        by_coder=_coders(study, compared, Ratio(jaccard, pairs)) if len(codings) > 2 else (),
        most_disputed=tuple(
            Disputed(study.gold.codes[i], int(only_a[i] + only_b[i]), int(agreed[i]))
            for i in top(only_a + only_b)
        ),
        notes=notes,
    ).signed(distance=distance, **statistics.SETTINGS)


def _pairs(compared: Sequence[_Compared], clusters: Ints | None) -> tuple[Pair, ...]:
    pairs = []
    for done, each in enumerate(compared):
        progress.step("Testing pairs of coders", done, len(compared))
        pairs.append(_pair(each, None if clusters is None else clusters[each.shared]))
    corrected = statistics.holm_where_tested([pair.systematic.p_value for pair in pairs])
    return tuple(
        replace(pair, systematic=replace(pair.systematic, p_value=p, significant=is_significant(p)))
        for pair, p in zip(pairs, corrected, strict=True)
    )


def _pair(pair: _Compared, clusters: Ints | None) -> Pair:
    (a, b), disputes, count = pair.coders, pair.disputes, len(pair.shared)
    if not count:
        return Pair(a.name, b.name, 0, None, None, Interval(), Systematic(0.0, None))
    repeated = disputes.counts[0] + disputes.counts[1] > 1
    codes = tuple(
        Leaning(a.codes[i], *disputes.counts[:, i].tolist())
        for i in top(disputes.by_code * repeated)
    )
    test = Systematic(total(disputes.by_code), systematic.p_value(disputes, clusters), codes=codes)
    jaccard = statistics.estimate(Ratio.mean(pair.tally.jaccard), clusters)
    return Pair(a.name, b.name, count, jaccard.value, mean(pair.tally.f1), jaccard.interval, test)


def _coders(study: Study, compared: Sequence[_Compared], all_pairs: Ratio) -> tuple[Coder, ...]:
    """`all_pairs` has each encounter's summed Jaccard over its number of pairs."""
    coders = [
        _coder(coding, [each for each in compared if coding in each.coders], all_pairs, study)
        for coding in study.humans.values()
    ]
    corrected = statistics.holm_where_tested([coder.p_value for coder in coders])
    return tuple(
        replace(coder, p_value=p, stands_out=is_significant(p))
        for coder, p in zip(coders, corrected, strict=True)
    )


def _coder(coding: CodeSets, pairs: Sequence[_Compared], all_pairs: Ratio, study: Study) -> Coder:
    summed, partners = np.zeros((2, len(study)))
    for pair in pairs:
        summed[pair.shared] += pair.tally.jaccard
        partners[pair.shared] += 1
    other_pairs = all_pairs.bottom - partners
    own = Ratio.mean(summed / np.maximum(partners, 1), partners > 0)
    others = Ratio.mean((all_pairs.top - summed) / np.maximum(other_pairs, 1), other_pairs > 0)
    encounters, beside = int(np.count_nonzero(partners)), (partners > 0) & (other_pairs > 0)
    paired = 2 * int(beside.sum()) >= max(encounters, 1)
    others = others.on(beside if paired else partners == 0)
    if paired:
        gap = own.on(beside) - others
        p_value: float | None = statistics.paired_p_value(gap, study.clusters)
    else:  # coders take turns, so the others' agreement is known only from other encounters
        gap, either = own - others, Ratio.mean(own.top + others.top)
        p_value = groups.differ(either, np.sign(partners).astype(int), study.clusters)
    if p_value is not None:  # one-sided: where one coder strays, all the others seem to excel
        p_value = p_value / 2 if (gap.value or 0) < -EPSILON else 1.0
    excess = _excess(coding, pairs, partners)
    more, less = (
        tuple(coding.codes[i] for i in top(side * (side >= 2), _FEW)) for side in (excess, -excess)
    )
    found = statistics.estimate(own, study.clusters)
    return Coder(
        name=coding.name,
        encounters=encounters,
        jaccard=found.value,
        interval=found.interval,
        others_jaccard=others.value,
        same_encounters=paired,
        p_value=p_value,
        stands_out=False,
        gives_more=more,
        gives_less=less,
    )


def _excess(coding: CodeSets, pairs: Sequence[_Compared], partners: Floats) -> Floats:
    """In how many more encounters the coder gave each code than its partners did on average."""
    excess = np.zeros(len(coding.codes))
    for pair in pairs:
        for giver, only in zip(
            pair.coders, (pair.disputes.only_a, pair.disputes.only_b), strict=True
        ):
            weights = (1 if giver is coding else -1) / partners[pair.shared[only.encounter]]
            excess += totals(weights, only.code, len(excess))
    return excess.round(9)


def measured_ceiling(study: Study, f1: float | None, baseline: float | None) -> Ceiling:
    keep, notes = scorable(*study.humans.values())
    tally = by_encounter(*study.humans.values())
    jaccard, measured = Ratio.mean(tally.jaccard, keep), Ratio.mean(tally.f1, keep)
    return replace(
        bounds(jaccard.value or 0.0, f1, baseline),
        encounters=int(keep.sum()),
        clusters=study.cluster,
        interval=ceiling_interval(statistics.interval(jaccard, study.clusters)),
        measured_f1=measured.value,
        measured_interval=statistics.interval(measured, study.clusters),
        measured_gap_closed=gap_closed(f1, baseline, measured.value),
        notes=notes,
    ).signed(**statistics.SETTINGS)
