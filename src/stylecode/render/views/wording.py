"""Sentences that several views share. None says more than its figures support."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from stylecode.core.interval import Interval
from stylecode.core.scale import percent

if TYPE_CHECKING:  # a view imports no analysis but its own
    from stylecode.analysis.groups import GroupTest
    from stylecode.analysis.human_scale import Humans
    from stylecode.core.study import Clusters
    from stylecode.measures.planning import Settling
    from stylecode.measures.sets import Shared


def points(value: float, interval: Interval, of: str = "") -> str:
    """ "20 points (13 to 28)", with a decimal where a whole number could hide the verdict."""
    ends = [end for end in (interval.low, interval.high) if end is not None]
    digits = 0 if all(abs(each) >= 0.1 for each in (value, *ends)) else 1
    size, *span = (f"{100 * each:z.{digits}f}" for each in (value, *ends))
    return f"{size} points{of}" + (f" ({' to '.join(span)})" if span else "")


def difference(high: float | None, low: float | None) -> float | None:
    """The difference of two figures as printed, so that a reader's subtraction gives it."""
    if high is None or low is None:
        return None
    return (float(percent(high)) - float(percent(low))) / 100


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def beside_humans(name: str, humans: Humans) -> str:
    gap, interval = difference(humans.f1, humans.system_f1), humans.interval
    if gap is None or interval.low is None or interval.high is None:
        return f"{name} has no score on the encounters that the humans share."
    if humans.verdict == "behind":
        return f"{name} is behind human coders by {points(gap, interval)}."
    reach = f"from {_side(interval.low)} to {_side(interval.high)}"
    if humans.verdict == "level":
        return (
            f"{name} is level with human coders, or better, within a margin of "
            f"{100 * humans.margin:g} points: it stands anywhere {reach}."
        )
    return (
        f"These data cannot tell whether {name} is level with human coders: it stands anywhere "
        f"{reach}. {would_settle(humans.to_settle)}"
    ).strip()


def _side(gap: float) -> str:
    return f"{percent(abs(gap))} points {'behind' if gap > 0 else 'ahead'}"


def would_settle(settling: Settling | None) -> str:
    if settling is None:
        return ""
    return (
        f"About {settling.encounters:,} encounters in all would show a gap of "
        f"{100 * settling.detect:.3g} points."
    )


def without_missing(shared: Shared | None, metric: str = "sample_f1") -> str:
    """The figure is sample F1, which has to be said beside any other headline."""
    if shared is None:
        return ""
    if shared.f1 is None:
        return f"It has predictions for only {shared.encounters:,}."
    f1 = "sample F1 " * (not metric.endswith("sample_f1")) + percent(shared.f1)
    return f"On the {shared.encounters:,} that it has predictions for, it scores {f1}."


def groups_differ(by: str, test: GroupTest) -> str:
    if test.p_value is None:
        return f"There is only one group by {by}."
    found = "differ by more than chance" if test.significant else "show no clear difference"
    text = f"The groups by {by} {found} ({p_value(test.p_value)})."
    if (trend := test.trend) is None:
        return text
    if not trend.significant:
        return f"{text} There is no clear trend ({p_value(trend.p_value)})."
    change = f"{'rises' if trend.slope > 0 else 'falls'} by {100 * abs(trend.slope):.2g} points"
    return f"{text} The score {change} a {trend.period} ({p_value(trend.p_value)})."


def units(clusters: Clusters | None) -> Iterator[str]:
    if clusters is not None:
        yield (
            f"Encounters with the same {clusters.column} count as one in intervals and tests "
            f"({clusters.count:,} in all)."
        )
