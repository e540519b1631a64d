"""How many encounters an answer takes, by the normal approximation.

With s the standard deviation per encounter, an interval of half-width w takes (1.96 s / w)²
encounters, and detecting a gap d at 80% power takes (2.8016 s / d)².
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from stylecode.core.interval import Z
from stylecode.core.scale import EPSILON

if TYPE_CHECKING:
    from stylecode.measures.statistics import Estimate

Z_POWER = Z + 0.8416212335729143  # the second term is the normal quantile of 80%


@dataclass(frozen=True)
class Settling:
    """`encounters` in all would detect a gap of `detect`, a fraction, at 80% power."""

    encounters: int
    detect: float


def encounters_for(spread: float, within: float | None = None, detect: float | None = None) -> int:
    """For an interval of ± `within`, or else to detect a gap of `detect`. All are fractions."""
    if within is not None:
        return math.ceil((Z * spread / within) ** 2)
    if detect is None:
        raise ValueError("Give within or detect.")
    return math.ceil((Z_POWER * spread / detect) ** 2)


def spread_of(estimate: Estimate, encounters: int) -> float | None:
    """The standard deviation per encounter, from the standard error so that clusters count."""
    return None if estimate.error is None else estimate.error * math.sqrt(encounters)


def to_settle(estimate: Estimate, encounters: int, bounds: Sequence[float]) -> Settling | None:
    """What it takes for the interval to clear one of the bounds, if the estimate is the truth.

    The gap to detect is the distance to the farthest bound, cut to two digits so that it can be
    typed into `plan --detect`. Few units or a correction for many pairs can leave even a wide gap
    undecided, so it is at most the gap that twice the encounters would detect. None if the
    estimate lies on its only bound, where no number of encounters is enough.
    """
    spread = spread_of(estimate, encounters)
    if estimate.value is None or spread is None:
        return None
    farthest = max(abs(estimate.value - bound) for bound in bounds)
    gap = min(farthest, Z_POWER * spread / math.sqrt(2 * encounters), 1)
    if gap < EPSILON:
        return None
    shift = 10 ** (1 - math.floor(math.log10(gap)))
    detect = math.floor(gap * shift + 1e-9) / shift
    return Settling(encounters_for(spread, detect=detect), detect)
