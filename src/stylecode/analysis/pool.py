"""One figure over several test sets.

A figure that is a ratio of sums pools exactly: each set weighs what its figure is out of, which for
a sample score is its encounters. Macro scores and AUC do not pool.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from stylecode.core.interval import Interval, Z
from stylecode.core.result import Result, Row, flat


@dataclass(frozen=True)
class Part:
    name: str
    encounters: int
    score: float | None
    weight: float = field(repr=False)  # what the score is out of
    units: int = field(repr=False)  # its independent units: encounters, or clusters of them
    standard_error: float | None = field(repr=False)  # None where it was not stored


@dataclass(frozen=True, kw_only=True)
class Pool(Result):
    metric: str
    label: str
    encounters: int
    mean: float | None  # None if a set has no score
    interval: Interval
    sets: tuple[Part, ...]
    overlapping: tuple[tuple[str, str], ...]  # the pairs of sets that share encounters
    micro_f1: float | None = None

    def rows(self) -> list[Row]:
        name = " + ".join(part.name for part in self.sets)
        whole = {"name": name, "encounters": self.encounters, "score": self.mean, "is_total": True}
        parts = [flat(part) | {"is_total": False} for part in self.sets]
        return [*parts, whole | flat(self.interval, "interval.")]


def weighted_mean(sizes: Sequence[float], scores: Sequence[float | None]) -> float | None:
    known = [size * score for size, score in zip(sizes, scores, strict=True) if score is not None]
    whole = math.fsum(sizes)
    return math.fsum(known) / whole if len(known) == len(scores) and whole else None


def pooled_interval(parts: Sequence[Part], overlapping: Sequence[tuple[str, str]]) -> Interval:
    """The normal interval, from each set's standard error.

    The errors of sets that share encounters may move together, so they add up in full. The centre
    is drawn in by one made-up unit at each end of the scale, as it is for a single set.
    """
    mean = weighted_mean([part.weight for part in parts], [part.score for part in parts])
    if mean is None:
        return Interval()
    families = {part.name: {part.name} for part in parts}
    for a, b in overlapping:
        families |= dict.fromkeys(joined := families[a] | families[b], joined)
    by_family: dict[str, list[Part]] = {}
    for part in parts:
        by_family.setdefault(min(families[part.name]), []).append(part)
    errors = [sum(part.weight * _error(part) for part in each) for each in by_family.values()]
    units = sum(max(part.units for part in each) for each in by_family.values())
    reach = Z * math.hypot(*errors) / sum(part.weight for part in parts) * units / (units + 2)
    centre = (mean * units + 1) / (units + 2)
    return Interval(min(max(centre - reach, 0), mean), max(min(centre + reach, 1), mean))


def _error(part: Part) -> float:
    """A set's standard error, less the narrowing that its own two made-up units brought.

    Where none was stored, it is the largest that its score allows: that of all-or-nothing units.
    """
    error, units = part.standard_error, part.units
    if error is None:
        centre = ((part.score or 0) * units + 1) / (units + 2)
        error = math.sqrt(centre * (1 - centre) / (units + 1))
    return error * (units + 2) / units
