"""Estimates, intervals and tests. They know only per-encounter statistics, never the measure.

Every figure with an interval is a ratio of two sums over encounters, a mean being a sum over a
count. The unit is the encounter, or its cluster. Sums do not depend on the order of their terms,
so the order of a file's rows never matters.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stylecode.core.arrays import BLOCK, Floats, Ints, Mask
from stylecode.core.interval import Interval, Z

SEED = 0
DRAWS = 9_999
SIGNIFICANCE = 0.05
SETTINGS = {"interval": "adjusted-wald", "seed": SEED}
NORMAL_FROM = 2_000  # from this many units on, a test takes its normal limit
_ROUNDS = (99, 499, 1_999, DRAWS)  # the draws after which a test may stop
_BUDGET = 2_000_000  # numbers drawn, past which it does
_AT_A_TIME = 1 << 20
_FEW = 500  # up to this many values, Python's exact sum is the faster one

Numbers = Floats | Ints | Mask


def _exact_parts(values: Floats) -> Iterator[tuple[slice, Floats]]:
    """Each block of values as two parts, a coarse and a fine one, that add up without rounding.

    Adding and taking away a large power of two rounds values to a grid, so coarse that every sum
    of them is exact (error-free extraction). The remainders are then rounded to a finer grid.
    """
    largest = max(values.max(initial=0), -values.min(initial=0))
    bits = len(values).bit_length() + 1
    coarse = 2.0 ** (math.frexp(largest)[1] + bits)
    fine = coarse * 2.0 ** (bits - 53)
    for start in range(0, len(values), BLOCK):
        block = slice(start, start + BLOCK)
        parts = np.empty((2, len(values[block])))
        np.add(values[block], coarse, out=parts[0], dtype=float)
        parts[0] -= coarse
        np.subtract(values[block], parts[0], out=parts[1])
        parts[1] += fine
        parts[1] -= fine
        yield block, parts


def total(values: Numbers) -> float:
    """The sum, to the last digit the same in any order."""
    if values.dtype.kind != "f":
        return float(np.count_nonzero(values) if values.dtype == np.bool_ else values.sum())
    if len(values) <= _FEW:
        return math.fsum(values.tolist())
    return float(np.sum([parts.sum(1) for _, parts in _exact_parts(np.asarray(values))], 0).sum())


def totals(values: Numbers, group: Ints, count: int = 0) -> Floats:
    """The sum in each group, the same in any order. There are at least `count` groups."""
    if values.dtype.kind != "f" or not len(values):
        return np.bincount(group, values, count).astype(float, copy=False)
    sums = np.zeros((2, max(count, int(group.max()) + 1)))
    for block, parts in _exact_parts(np.asarray(values)):
        for summed, part in zip(sums, parts, strict=True):
            np.add.at(summed, group[block], part)
    summed_parts: Floats = sums[0] + sums[1]
    return summed_parts


def mean(values: Numbers) -> float:
    return total(values) / len(values)


@dataclass(frozen=True, eq=False)
class Ratio:
    """The figure sum(top) / sum(bottom), with one entry of each for every encounter of a study.

    An encounter that does not count has 0 in both. `scale` is the range that the figure can take:
    for a count such as codes per encounter, (0, math.inf).
    """

    top: Numbers
    bottom: Numbers
    scale: tuple[float, float] = (0, 1)
    # Of a difference of ratios: what changes sign when the two are swapped within an encounter.
    contrast: Floats | None = None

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
        pooled = (total(self.top) + total(other.top)) / (total(self.bottom) + total(other.bottom))
        contrast = (self.top - pooled * self.bottom) - (other.top - pooled * other.bottom)
        parts = (self.value - other.value + pull) * counted
        # A mean over runs is out of encounters, so it cannot be swapped with a share of codes.
        are_alike = (self.bottom.dtype == np.bool_) == (other.bottom.dtype == np.bool_)
        return Ratio(parts, counted, scale, contrast if are_alike else parts)

    def _pulls(self) -> Floats:
        pulls: Floats = (self.top - (self.value or 0) * self.bottom) / total(self.bottom)
        return pulls


@dataclass(frozen=True, eq=False)
class Units:
    """A ratio's top and bottom for each unit that counts: an encounter, or a cluster of them.

    With groups, a cluster that spans several of them is one unit in each.
    """

    top: Numbers
    bottom: Numbers
    group: Ints | None = None
    groups: int = 1

    @classmethod
    def of(
        cls, ratio: Ratio, clusters: Ints | None, group: Ints | None = None, groups: int = 1
    ) -> Units:
        top, bottom = ratio.top, ratio.bottom
        if clusters is not None:
            if group is not None:
                keys = clusters.astype(np.int64) * groups + group
                cells, clusters = np.unique(keys, return_inverse=True)
                group = cells % groups
            top, bottom = totals(top, clusters), totals(bottom, clusters)
        if not bottom.all():
            counted = (bottom != 0) | (top != 0)
            top, bottom = top[counted], bottom[counted]
            group = None if group is None else group[counted]
        return cls(top, bottom, group, groups)

    def add(self, values: Numbers) -> Floats:
        """From a value for each unit, the sum in each group."""
        if self.group is None:
            return np.array([total(values)])
        return totals(values, self.group, self.groups)

    def each(self, by_group: Floats) -> Floats:
        """From a value for each group, that of each unit."""
        return by_group if self.group is None else by_group[self.group]


@dataclass(frozen=True)
class Estimate:
    value: float | None
    interval: Interval
    error: float | None = None  # the standard error behind the interval


@dataclass(frozen=True, eq=False)
class _Padded:
    """Units, and in each group one made-up unit of average size at each end of the scale."""

    value: Floats  # for each group, without them; NaN if it is undefined
    centre: Floats  # with them
    terms: Floats  # each unit's part of the centre's variance
    made_up: Floats  # and those of each group's made-up units, in two rows

    @classmethod
    def of(cls, units: Units, scale: tuple[float, float]) -> _Padded:
        top, bottom = units.add(units.top), units.add(units.bottom)
        is_defined = bottom != 0
        bottom[~is_defined] = 1
        # Weighted by size, since a few large units leave more doubt than their residuals show.
        size = units.add(units.bottom * units.bottom) / bottom
        ends, whole = np.array(_ends(units, scale))[:, None], bottom + 2 * size
        centre = (top + size * ends.sum()) / whole
        sizes = units.bottom
        if sizes.dtype == np.bool_ and sizes.all():  # a plain mean, which needs no array of them
            sizes = sizes[:1]
        terms = units.top - units.each(centre) * sizes
        terms *= terms
        # A unit pulls the centre towards itself, so its residual is scaled up by its leverage.
        terms /= units.each(whole) * (units.each(whole) - sizes)
        made_up = (size * (ends - centre)) ** 2 / (whole * (whole - size))
        return cls(np.where(is_defined, top / bottom, np.nan), centre, terms, made_up)


def estimates(units: Units, scale: tuple[float, float]) -> list[Estimate]:
    """Each group's figure and its 95% interval.

    It is the normal interval, after adding one made-up unit of average size at each end of the
    scale. That keeps it honest on few units and near the ends, and never of zero width.
    """
    padded = _Padded.of(units, scale)
    error = np.sqrt(units.add(padded.terms) + padded.made_up.sum(0))
    low = np.minimum(np.maximum(padded.centre - Z * error, scale[0]), padded.value)
    high = np.maximum(np.minimum(padded.centre + Z * error, scale[1]), padded.value)
    return [
        Estimate(None, Interval()) if math.isnan(value) else Estimate(value, Interval(*ends), own)
        for value, own, *ends in np.array([padded.value, error, low, high]).T.tolist()
    ]


def variance_error(ratio: Ratio, clusters: Ints | None) -> float:
    """The standard error of the logarithm of an estimate's variance, by Bonett's formula."""
    padded = _Padded.of(Units.of(ratio, clusters), ratio.scale)
    terms = np.append(padded.terms, padded.made_up)
    count = len(terms)
    kurtosis = count * total(terms**2) / total(terms) ** 2
    return math.sqrt((kurtosis - (count - 3) / count) / (count - 1))


def _ends(units: Units, scale: tuple[float, float]) -> tuple[float, float]:
    """Where the made-up units stand. On an open scale, that is over twice as far as any unit."""
    if math.isfinite(scale[1] - scale[0]):
        return scale
    figures = units.top / np.where(units.bottom, units.bottom, 1)
    least = scale[0] if math.isfinite(scale[0]) else 2 * float(figures.min(initial=0)) - 1
    most = scale[1] if math.isfinite(scale[1]) else 2 * float(figures.max(initial=0)) + 1
    return least, most


def estimate(ratio: Ratio, clusters: Ints | None) -> Estimate:
    found = estimates(Units.of(ratio, clusters), ratio.scale)[0]
    return Estimate(ratio.value, found.interval, found.error)


def interval(ratio: Ratio, clusters: Ints | None) -> Interval:
    return estimate(ratio, clusters).interval


def paired_p_value(difference: Ratio, clusters: Ints | None) -> float:
    """Whether a paired difference is beyond chance, by flipping the sign of each unit's part.

    Two-sided, and ties count, so no difference at all gives 1. Every way of flipping is counted,
    none is drawn, so the p-value can be as small as a correction for many pairs needs.

    Flips ask whether the two sides are alike. Two equal shares can be out of very different numbers
    of codes, so a difference of shares must also pass the normal test that its interval rests on.
    """
    if difference.contrast is None:
        return _flipped_p_value(difference.top.astype(float), clusters)
    found = estimate(difference, clusters)
    clearance = max(found.interval.low or 0, -(found.interval.high or 0))  # of the interval from 0
    by_interval = normal_p_value(max(Z + clearance / (found.error or 1), 0), 1)
    return max(_flipped_p_value(difference.contrast, clusters), by_interval)


def _flipped_p_value(parts: Floats, clusters: Ints | None) -> float:
    parts = parts if clusters is None else totals(parts, clusters)
    parts = parts[np.abs(parts) > 1e-12]
    if not len(parts):
        return 1.0
    if len(parts) >= NORMAL_FROM:
        return normal_p_value(total(parts), total(parts**2))
    # Sizes become whole numbers that add up to about 100,000. The largest becomes a multiple of
    # 840, or else 60, so that the simple fractions that scores are made of keep their ties.
    sizes = np.abs(parts) / np.abs(parts).max()
    steps = np.rint(sizes * (100_000 / total(sizes) // 840 * 840 or 60)).astype(np.int64)
    smaller_side = min(steps[parts > 0].sum(), steps[parts < 0].sum())
    chances = np.zeros(smaller_side + 1)  # of each sum, when every size joins it or not
    chances[0], reach = 1, 1
    for step in np.sort(steps[steps > 0]).tolist():
        reach = min(reach + step, len(chances))
        chances[step:reach] += chances[: max(reach - step, 0)]
        chances[:reach] /= 2
    return min(1.0, 2 * float(chances.sum()))


def normal_p_value(observed: float, variance: float) -> float:
    """Two-sided, for a statistic that is normal about 0."""
    return math.erfc(abs(observed) / math.sqrt(2 * variance)) if variance > 0 else 1.0


def drawn_p_value(observed: float, draw: Callable[[int], Floats], cost: int) -> float:
    """How often a statistic of the chi-square kind is as large under the null: (c + 1) / (B + 1).

    `draw` gives that many values under the null, and works on `cost` numbers for each. Drawing
    stops once the answer is precise or dear. If no draw is as large, the tail is that of a
    chi-square with one degree of freedom, the heaviest of its kind, fitted to the draws.
    """
    null, batch, as_large = np.zeros(0), max(1, _AT_A_TIME // cost), 0
    for count in _ROUNDS:
        more = [draw(min(batch, count - done)) for done in range(len(null), count, batch)]
        null = np.concatenate([null, *more])
        as_large = int((null >= observed - 1e-9 * max(1, abs(observed))).sum())
        is_close = count == _ROUNDS[0] and 0 < as_large <= 10  # too close to the level to stop
        if as_large >= 100 or (count * cost > _BUDGET and not is_close):
            break
    counted = (as_large + 1) / (len(null) + 1)
    if as_large or null.std() < 1e-9:
        return counted
    chi_square = 1 + math.sqrt(2) * (observed - null.mean()) / null.std()
    return min(counted, normal_p_value(math.sqrt(chi_square), 1))


def holm(p_values: Sequence[float]) -> list[float]:
    corrected, highest = [1.0] * len(p_values), 0.0
    for rank, i in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - rank) * p_values[i])
        corrected[i] = min(1.0, highest)
    return corrected


def holm_where_tested(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's correction, where None stands for a test that could not be made."""
    corrected = iter(holm([p for p in p_values if p is not None]))
    return [None if p is None else next(corrected) for p in p_values]


def is_significant(p_value: float | None) -> bool:
    return p_value is not None and p_value < SIGNIFICANCE
