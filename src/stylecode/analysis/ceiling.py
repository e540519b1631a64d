"""What F1 a given agreement allows.

Per encounter F1 = 2J / (1 + J), which is concave. So two coders with a mean Jaccard of J have a
mean F1 between J, the floor, and 2J / (1 + J), the ceiling. That bounds the second coder's sample
F1. It bounds neither micro F1 nor a model, which can beat the second coder by fitting gold's style.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from stylecode.core.interval import Interval
from stylecode.core.result import Result
from stylecode.core.scale import EPSILON

if TYPE_CHECKING:
    from stylecode.core.study import Clusters


@dataclass(frozen=True, kw_only=True)
class Ceiling(Result):
    jaccard: float
    floor: float
    ceiling: float
    f1: float | None = None
    baseline: float | None = None
    gap: float | None = None  # from f1 up to the ceiling
    gap_closed: float | None = None
    # From two codings:
    encounters: int | None = None
    clusters: Clusters | None = None
    interval: Interval = field(default_factory=Interval)  # of the ceiling
    measured_f1: float | None = None
    measured_interval: Interval = field(default_factory=Interval)
    measured_gap_closed: float | None = None


def ceiling_of(jaccard: float) -> float:
    return 2 * jaccard / (1 + jaccard)


def ceiling_interval(jaccard: Interval) -> Interval:
    if jaccard.low is None or jaccard.high is None:
        return jaccard
    return Interval(ceiling_of(jaccard.low), ceiling_of(jaccard.high))


def gap_closed(f1: float | None, baseline: float | None, goal: float | None) -> float | None:
    """It may pass 1, and is never clamped. A baseline at the goal or over leaves no gap."""
    if f1 is None or baseline is None or goal is None or goal - baseline < EPSILON:
        return None
    return (f1 - baseline) / (goal - baseline)


def bounds(jaccard: float, f1: float | None, baseline: float | None) -> Ceiling:
    ceiling = ceiling_of(jaccard)
    return Ceiling(
        jaccard=jaccard,
        floor=jaccard,
        ceiling=ceiling,
        f1=f1,
        baseline=baseline,
        gap=None if f1 is None else ceiling - f1,
        gap_closed=gap_closed(f1, baseline, ceiling),
    )
