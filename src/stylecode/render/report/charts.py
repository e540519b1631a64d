"""Where marks stand in a chart. The templates draw them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from stylecode.core.interval import Interval


@dataclass(frozen=True)
class Axis:
    """From `low` to `high` points, in round steps."""

    low: int
    high: int
    step: int

    @property
    def ticks(self) -> range:
        return range(self.low, self.high + 1, self.step)

    def at(self, fraction: float, downward: bool = False) -> str:
        """A figure's place along the axis, as CSS and SVG take it."""
        place = min(max((100 * fraction - self.low) / (self.high - self.low), 0), 1)
        return f"{100 * (1 - place if downward else place):.4g}%"


def axis(intervals: Iterable[Interval], values: Iterable[float | None]) -> Axis:
    """The shortest axis of at most five steps that holds them all."""
    ends = [end for each in intervals for end in (each.low, each.high)]
    points = [100 * each for each in (*ends, *values) if each is not None] or [0, 100]
    for step in (1, 2, 5, 10, 20, 25, 50, 100):
        first, last = math.floor(min(points) / step), math.ceil(max(points) / step)
        if last - first <= 5:
            break
    return Axis(min(first, last - 1) * step, last * step, step)
