"""A 95% interval. Apart from `statistics`, so that results without arrays need no numpy."""

from dataclasses import dataclass

Z = 1.959963984540054  # the normal quantile of 97.5%


@dataclass(frozen=True)
class Interval:
    """Both ends are None where the figure is undefined, or was given and not measured."""

    low: float | None = None
    high: float | None = None
