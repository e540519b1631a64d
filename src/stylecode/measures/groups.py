"""A figure by group: each group's interval, whether the groups differ, and the trend over them.

Both tests weigh a sum of residuals from the overall figure against the largest of several
estimates of its variance. The units' own residuals allow for a group that varies more than the
rest. Those of all units allow for a small group that happens to hold no error.
"""

from collections.abc import Callable

import numpy as np

from stylecode.core.arrays import Floats, Ints
from stylecode.measures.statistics import (
    NORMAL_FROM,
    SEED,
    Estimate,
    Ratio,
    Units,
    drawn_p_value,
    estimates,
    normal_p_value,
    total,
    totals,
)

_MANY_GROUPS = 50
_NOISE = 1e-20  # a sum of squares under this is rounding error


def by_group(ratio: Ratio, group: Ints, count: int, clusters: Ints | None) -> list[Estimate]:
    """The figure in each of `count` groups. `group` is each encounter's, from 0."""
    return estimates(Units.of(ratio, clusters, group, count), ratio.scale)


def differ(ratio: Ratio, group: Ints, clusters: Ints | None) -> float | None:
    """The p-value that the groups differ, or None if fewer than two of them have the figure.

    The statistic is Cochran's Q, and the units are shuffled between the groups. With many units
    it is chi-square instead.
    """
    units = Units.of(ratio, clusters, group, int(group.max(initial=0)) + 1)
    assert units.group is not None
    counts = np.bincount(units.group)
    if ratio.value is None or np.count_nonzero(counts) < 2:
        return None
    residuals, sizes = units.top - ratio.value * units.bottom, units.bottom.astype(float)
    columns = np.array([residuals, residuals**2, sizes, sizes**2])
    if total(columns[1]) < _NOISE:
        return 1.0
    sums = np.array([units.add(column)[counts > 0] for column in columns])
    counts = counts[counts > 0]
    order = np.lexsort([*sums, counts])  # so that the groups' numbering changes nothing
    counts, freedom = counts[order], len(counts) - 1
    observed = float(_cochran_q(sums[:, order], counts))
    if len(sizes) < NORMAL_FROM:
        return drawn_p_value(observed, _shuffler(columns, counts), 4 * len(sizes))
    if freedom == 1:
        return normal_p_value(max(observed, 0) ** 0.5, 1)
    from scipy.special import chdtrc

    if freedom >= _MANY_GROUPS:  # in small groups Q falls short of chi-square, and that adds up
        shuffled = _shuffler(columns, counts)
        observed += freedom - float(np.mean([shuffled(1) for _ in range(20)]))
    return float(chdtrc(freedom, max(observed, 0)))


def _cochran_q(sums: Floats, counts: Ints) -> Floats:
    """From each group's sums of residuals, their squares, sizes and their squares."""
    residual, squares, size, size_squares = sums
    share = np.maximum(counts / counts.sum(), size_squares / size_squares.sum(-1, keepdims=True))
    weight = 1 / np.maximum(squares, share * squares.sum(-1, keepdims=True))
    common = (weight * residual * size).sum(-1) ** 2 / (weight * size**2).sum(-1)
    q: Floats = (weight * residual**2).sum(-1) - common
    return q


def _shuffler(columns: Floats, counts: Ints) -> Callable[[int], Floats]:
    """What draws Q for units that are dealt at random into groups of these counts."""
    columns = columns[:, np.lexsort(columns[::2])]
    rng, starts = np.random.default_rng(SEED), np.cumsum(counts) - counts

    def draw(count: int) -> Floats:
        orders = rng.permuted(np.tile(np.arange(columns.shape[1]), (count, 1)), axis=1)
        return _cochran_q(np.add.reduceat(columns.take(orders, 1), starts, -1), counts)

    return draw


def trend(ratio: Ratio, position: Floats, clusters: Ints | None) -> tuple[float, float] | None:
    """The least-squares slope for each step of `position`, and its p-value by a score test.

    An encounter whose position is NaN is left out. None if fewer than two positions remain.
    """
    ratio = ratio.on(~np.isnan(position))
    counted = ratio.bottom != 0
    if ratio.value is None or np.ptp(position[counted]) == 0:
        return None
    position, sizes = np.where(counted, position, 0), ratio.bottom.astype(float)
    position = position - total(position * sizes) / total(sizes)
    residuals = ratio.top - ratio.value * sizes
    score, spread = total(position * residuals), total(position**2 * sizes)
    if total(residuals**2) < _NOISE:
        return 0.0, 1.0
    columns = [position * residuals, position * sizes, residuals, sizes]
    if clusters is not None:
        columns = [totals(column, clusters) for column in columns]
    own, leverage, squares, size_squares = (total(column**2) for column in columns)
    pooled = max(leverage * squares / size_squares, spread * total(residuals**2) / total(sizes))
    return score / spread, normal_p_value(score, max(own, pooled))
