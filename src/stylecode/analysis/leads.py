"""Whether one system's lead over another is real, and whether it depends on whose codes are gold.

Each pair gets a paired sign-flip test, and Holm's correction covers all the pairs.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from stylecode import progress
from stylecode.core.arrays import Floats, Ints
from stylecode.core.interval import Interval
from stylecode.core.scale import EPSILON
from stylecode.measures import planning, statistics
from stylecode.measures.measure import Figure, value_of
from stylecode.measures.statistics import SIGNIFICANCE, Ratio


@dataclass(frozen=True)
class Against:
    """A pair's lead with another human coding as gold, on the encounters that it has."""

    name: str
    difference: float | None
    interval: Interval
    p_value: float | None
    significant: bool


@dataclass(frozen=True)
class Pair:
    """`a` is ranked above `b`. Wins and losses are a's."""

    a: str
    b: str
    difference: float | None
    interval: Interval
    p_value: float | None = None  # after Holm's correction; None for a measure without a test
    uncorrected_p_value: float | None = None
    wins: int | None = None
    ties: int | None = None
    losses: int | None = None
    significant: bool = False
    may_be_style: bool | None = None
    verdict: str = ""
    against: tuple[Against, ...] = ()
    to_settle: planning.Settling | None = None  # where there is no clear difference


def tested(figures: Mapping[str, Figure], clusters: Ints | None) -> list[Pair]:
    """Each system against each that comes after it."""
    names, pairs = list(combinations(figures, 2)), []
    for done, (a, b) in enumerate(names):
        progress.step("Testing pairs", done, len(names))
        pairs.append(_pair(a, b, figures[a], figures[b], clusters))
    corrected = statistics.holm([1 if pair.p_value is None else pair.p_value for pair in pairs])
    return [_decided(pair, p) for pair, p in zip(pairs, corrected, strict=True)]


def _pair(a: str, b: str, ours: Figure, theirs: Figure, clusters: Ints | None) -> Pair:
    high, low = value_of(ours), value_of(theirs)
    if high is None or low is None:
        return Pair(a, b, None, Interval())
    if not (isinstance(ours, Ratio) and isinstance(theirs, Ratio)):
        return Pair(a, b, high - low, Interval())
    lead, either = ours - theirs, (ours.bottom != 0) | (theirs.bottom != 0)
    estimate, p = statistics.estimate(lead, clusters), statistics.paired_p_value(lead, clusters)
    each = (_own_values(ours) - _own_values(theirs))[either]
    wins, losses = int((each > EPSILON).sum()), int((each < -EPSILON).sum())
    settling = planning.to_settle(estimate, len(each), (0,))
    ties = len(each) - wins - losses
    return Pair(a, b, high - low, estimate.interval, p, p, wins, ties, losses, to_settle=settling)


def _own_values(ratio: Ratio) -> Floats:
    """The figure within each encounter. Where nothing is at stake, nothing is lost."""
    values: Floats = np.divide(
        ratio.top, ratio.bottom, out=np.ones(len(ratio.top)), where=ratio.bottom != 0
    )
    return values


def _decided(pair: Pair, corrected: float) -> Pair:
    if pair.p_value is None:
        return replace(pair, verdict="no test")
    if corrected >= SIGNIFICANCE:
        return replace(pair, p_value=corrected, verdict="no clear difference")
    better = pair.a if (pair.difference or 0) > 0 else pair.b
    verdict = f"{better} is better"
    return replace(pair, p_value=corrected, significant=True, verdict=verdict, to_settle=None)


def holds_zero(interval: Interval) -> bool:
    """A significant lead's interval can: it also allows for rare encounters unlike those seen."""
    return (
        interval.low is not None
        and interval.high is not None
        and interval.low <= 0 <= interval.high
    )


def with_known_ceiling(pair: Pair, ceiling: float) -> Pair:
    """Without a second coding, any lead under 1 - ceiling may be a matter of style."""
    is_small = pair.significant and (pair.difference or 0) < 1 - ceiling
    return replace(
        pair, may_be_style=is_small, verdict=pair.verdict + ", but it may be style" * is_small
    )


def with_other_golds(pair: Pair, others: Mapping[str, Pair]) -> Pair:
    """A lead is more than style only if it is significant against every human coding."""
    against = tuple(
        Against(name, other.difference, other.interval, other.p_value, other.significant)
        for name, other in others.items()
    )
    if pair.p_value is None:
        return replace(pair, against=against)
    holds = all(each.significant and (each.difference or 0) > 0 for each in against)
    verdict = pair.verdict
    if pair.significant and reverses(against):
        verdict = "the lead reverses with the choice of gold"
    elif pair.significant and not holds:
        verdict = f"{pair.a} leads against gold, but it may be style"
    return replace(
        pair, against=against, may_be_style=not (pair.significant and holds), verdict=verdict
    )


def reverses(against: Sequence[Against]) -> bool:
    return any((each.difference or 0) < -EPSILON for each in against)


def ranks(values: Sequence[float | None]) -> list[int]:
    """From 1 for the highest. Equal values share a rank, and undefined ones come last."""
    known = [-1 if value is None else value for value in values]
    return [1 + sum(other > value + EPSILON for other in known) for value in known]
