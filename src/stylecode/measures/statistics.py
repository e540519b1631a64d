"""Estimates, intervals and tests. They know only per-encounter statistics, never the measure.

Every figure with an interval is a ratio of two sums over encounters, a mean being a sum over a
count. The unit is the encounter, or its cluster. Values are sorted before they are added or drawn,
and draws are seeded, so the order of a file's rows never matters.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stylecode.core.arrays import Floats, Ints, Mask
from stylecode.core.interval import Interval

SEED = 0
DRAWS = 9_999
SIGNIFICANCE = 0.05
SETTINGS = {"draws": DRAWS, "seed": SEED}
# From this many units on, a test's normal limit is closer to the truth than 9,999 draws are.
NORMAL_FROM = 2_000
Z = 1.959963984540054
_CELLS = 1 << 18  # values drawn at a time

Numbers = Floats | Ints | Mask


def total(values: Numbers) -> float:
    return float((np.sort(values) if values.dtype.kind == "f" else values).sum())


def mean(values: Numbers) -> float:
    return total(values) / len(values)


@dataclass(frozen=True, eq=False)
class Ratio:
    """The figure sum(top) / sum(bottom), with one entry of each for every encounter of a study.

    An encounter that does not count has 0 in both. `scale` is the range that the figure can take.
    """

    top: Numbers
    bottom: Numbers
    scale: tuple[float, float] = (0, 1)

    @classmethod
    def mean(cls, values: Numbers, counted: Mask | None = None) -> Ratio:
        """The mean of values from 0 to 1, over the counted encounters or else over all."""
        if counted is None:
            return cls(values, np.ones(len(values), np.bool_))
        return cls(values if counted.all() else values * counted, counted)

    @cached_property
    def value(self) -> float | None:
        return total(self.top) / whole if (whole := total(self.bottom)) else None

    def on(self, chosen: Mask) -> Ratio:
        """The same figure on the chosen encounters only."""
        return Ratio(self.top * chosen, self.bottom * chosen, self.scale)

    def __sub__(self, other: Ratio) -> Ratio:
        """The paired difference of two figures, as a mean of its own.

        Each encounter stands in with the difference, plus its pull on each figure to first order.
        So the two may be ratios of different sums, or cover somewhat different encounters.
        """
        scale = self.scale[0] - other.scale[1], self.scale[1] - other.scale[0]
        if self.value is None or other.value is None:
            return Ratio(self.top * 0, self.bottom * 0, scale)
        if self.bottom.dtype == np.bool_ and np.array_equal(self.bottom, other.bottom):
            return Ratio(self.top * 1.0 - other.top, self.bottom, scale)
        counted = (self.bottom != 0) | (other.bottom != 0)
        pull = (self._pulls() - other._pulls()) * np.count_nonzero(counted)
        return Ratio((self.value - other.value + pull) * counted, counted, scale)

    def _pulls(self) -> Floats:
        pulls: Floats = (self.top - (self.value or 0) * self.bottom) / total(self.bottom)
        return pulls

    def units(self, clusters: Ints | None) -> tuple[Numbers, Numbers]:
        """Top and bottom for each unit that counts: an encounter, or a cluster of them."""
        top, bottom = self.top, self.bottom
        if clusters is not None:
            top, bottom = np.bincount(clusters, top), np.bincount(clusters, bottom)
        counted = (bottom != 0) | (top != 0)
        return (top, bottom) if counted.all() else (top[counted], bottom[counted])


@dataclass(frozen=True)
class Estimate:
    value: float | None
    interval: Interval
    error: float | None = None  # the standard error behind the interval


def estimate(ratio: Ratio, clusters: Ints | None) -> Estimate:
    """A figure and its 95% interval.

    It is the normal interval, after adding one made-up unit of average size at each end of the
    scale. That keeps it honest on few units and near the ends, and never of zero width.
    """
    if ratio.value is None:
        return Estimate(None, Interval())
    top, bottom = ratio.units(clusters)
    size, count, (least, most) = mean(bottom), len(top) + 2, ratio.scale
    centre = (total(top) + size * (least + most)) / (size * count)
    squares = total((top - centre * bottom) ** 2)
    squares += size**2 * ((least - centre) ** 2 + (most - centre) ** 2)
    error = (squares * count / (count - 1)) ** 0.5 / abs(size * count)
    low, high = max(centre - Z * error, least), min(centre + Z * error, most)
    return Estimate(ratio.value, Interval(min(low, ratio.value), max(high, ratio.value)), error)


def interval(ratio: Ratio, clusters: Ints | None) -> Interval:
    return estimate(ratio, clusters).interval


def paired_p_value(difference: Ratio, clusters: Ints | None) -> float:
    """Whether a paired difference is beyond chance, by flipping the sign of each unit's part."""
    parts = difference.units(clusters)[0].astype(float)
    return p_value(total(parts), flipped_sums(parts))


def _batches(width: int, draws: int) -> list[int]:
    size = max(1, _CELLS // max(width, 1))
    return [min(size, draws - start) for start in range(0, draws, size)]


def flipped_sums(differences: Floats) -> Floats:
    """Sums of the differences under random signs."""
    sizes = np.sort(np.abs(differences[differences != 0]))
    rng = np.random.default_rng(SEED)
    squares = float((sizes**2).sum())
    if squares**2 > NORMAL_FROM * (sizes**4).sum():  # that many differences carry weight
        return rng.normal(0, squares**0.5, DRAWS)
    width = -(-len(sizes) // 8)
    sums = []
    for batch in _batches(len(sizes), DRAWS):
        bits = rng.integers(256, size=(batch, width), dtype=np.uint8)
        sums.append(np.unpackbits(bits, axis=1, count=len(sizes)) @ (2 * sizes) - sizes.sum())
    return np.concatenate(sums)


def shuffled_sums(values: Floats, chosen: int) -> Floats:
    """Sums of `chosen` values drawn without replacement, less what such a sum is on average."""
    if chosen in (0, len(values)):
        return np.zeros(DRAWS)
    levels, counts = np.unique(values - mean(values), return_counts=True)
    rng = np.random.default_rng(SEED + 1)
    n = len(values)
    if min(chosen, n - chosen) >= NORMAL_FROM:
        return rng.normal(0, (counts @ levels**2 * chosen * (n - chosen) / n / n) ** 0.5, DRAWS)
    sums: Floats = rng.multivariate_hypergeometric(counts, chosen, DRAWS) @ levels
    return sums


def p_value(observed: float, null: Floats) -> float:
    """Two-sided, (c + 1) / (B + 1). Ties count, so no difference at all gives 1."""
    return (int((np.abs(null) >= abs(observed) - 1e-9).sum()) + 1) / (len(null) + 1)


def holm(p_values: Sequence[float]) -> list[float]:
    corrected, highest = [1.0] * len(p_values), 0.0
    for rank, i in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - rank) * p_values[i])
        corrected[i] = min(1.0, highest)
    return corrected
