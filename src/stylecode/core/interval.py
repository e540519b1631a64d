"""A 95% interval. Apart from `statistics`, so that results without arrays need no numpy."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Interval:
    """Both ends are None where there is too little to resample."""

    low: float | None = None
    high: float | None = None
