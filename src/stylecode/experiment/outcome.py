"""What a run found."""

import math
from dataclasses import dataclass

from stylecode.core.arrays import Floats, Ints
from stylecode.core.interval import Interval, Z
from stylecode.core.result import Result, Row, flat
from stylecode.measures import statistics
from stylecode.measures.statistics import Ratio


@dataclass(frozen=True)
class Measured:
    set: str
    method: str
    condition: str
    uses_answers: bool
    encounters: int
    failures: int
    f1: float | None  # None until every encounter has an answer
    path: str | None


@dataclass(frozen=True)
class Recovery:
    """The share of the matched style's gain that a count alone recovers."""

    set: str
    method: str
    matched_gain: float
    count_gain: float
    share: float | None
    interval: Interval  # none if the matched gain may be 0, since the share then has no bounds


@dataclass(frozen=True)
class Failure:
    set: str
    step: str
    encounter_id: str  # or, where ids name patients, its place: "test line 7"
    reason: str


@dataclass(frozen=True, kw_only=True)
class Run(Result):
    output: str
    dry_run: bool = False
    calls: int  # in a dry run, the most that it would take
    reused: int = 0
    prompt: str | None = None
    arms: tuple[Measured, ...] = ()
    count_only: tuple[Recovery, ...] = ()
    failures: tuple[Failure, ...] = ()

    def rows(self) -> list[Row]:
        return list(map(flat, self.arms)) or super().rows()


def recovery(
    name: str, method: str, plain: Floats, matched: Floats, count: Floats, clusters: Ints | None
) -> Recovery:
    """From each encounter's F1 without style, with the matched style, and with a count only.

    The interval is Fieller's: every share s at which the count's gain, less s times the matched
    gain, is within chance of 0. Those shares lie between the roots of a quadratic.
    """

    def variance(first: Floats, second: Floats) -> float:
        difference = Ratio.mean(first) - Ratio.mean(second)
        return (statistics.estimate(difference, clusters).error or 0) ** 2

    gain, count_gain = statistics.mean(matched - plain), statistics.mean(count - plain)
    of_gain, of_count = variance(matched, plain), variance(count, plain)
    covariance = (of_gain + of_count - variance(matched, count)) / 2
    a = gain**2 - Z**2 * of_gain
    b = gain * count_gain - Z**2 * covariance
    c = count_gain**2 - Z**2 * of_count
    interval = Interval()
    if a > 0:
        reach = math.sqrt(max(b * b - a * c, 0))
        interval = Interval((b - reach) / a, (b + reach) / a)
    share = count_gain / gain if abs(gain) > 1e-12 else None
    return Recovery(name, method, gain, count_gain, share, interval)
