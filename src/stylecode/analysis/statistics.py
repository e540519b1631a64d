"""Means, intervals and tests. The encounter is the unit, and its place in a file never matters.

Every figure with an interval is a ratio of two sums over encounters, a mean being a sum over a
count. Values are sorted before they are added or drawn, and draws are seeded.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stylecode.analysis.interval import Interval
from stylecode.arrays import Floats, Ints, Mask

SEED = 0
DRAWS = 9_999
# From here on, the normal limit is closer to the true bootstrap than 9,999 draws are.
NORMAL_FROM = 2_000
_Z = 1.959963984540054
_CELLS = 1 << 18  # values drawn at a time

Numbers = Floats | Ints | Mask
SETTINGS = {"draws": DRAWS, "seed": SEED}


def total(values: Numbers) -> float:
    return float((np.sort(values) if values.dtype.kind == "f" else values).sum())


def mean(values: Numbers) -> float:
    return total(values) / len(values)


def spread(values: Floats, counted: Mask) -> Floats:
    """Stand-ins for all the values, with the mean and sampling error of the counted ones.

    Two means over somewhat different encounters can then be paired.
    """
    if counted.all():
        return values
    centre = mean(values[counted])
    return np.where(counted, centre + (values - centre) / counted.mean(), centre)


@dataclass(frozen=True)
class Estimate:
    value: float | None
    interval: Interval


def ratio(top: Numbers, bottom: Numbers) -> Estimate:
    """sum(top) / sum(bottom), and its 95% interval."""
    if not bottom.any():
        return Estimate(None, Interval())
    return Estimate(total(top) / total(bottom), interval(top, bottom))


def interval(top: Numbers, bottom: Numbers | None = None) -> Interval:
    """The 95% percentile bootstrap interval of a mean, or of sum(top) / sum(bottom)."""
    n = len(top)
    if n < 2:
        return Interval()
    if n >= NORMAL_FROM and (bottom is None or np.count_nonzero(bottom) >= NORMAL_FROM):
        scale = n if bottom is None else total(bottom)
        centre = total(top) / scale
        residual = top - centre * (1 if bottom is None else bottom)
        margin = _Z * total(residual**2) ** 0.5 / abs(scale)
        low, high = centre - margin, centre + margin
        if top.min() >= 0 and (bottom is None or bottom.min() >= 0):
            is_share = bool((top <= (1 if bottom is None else bottom)).all())
            low, high = max(low, 0.0), min(high, 1.0) if is_share else high
        return Interval(low, high)
    rng = np.random.default_rng(SEED)
    if bottom is None:
        ordered = np.sort(top).astype(float)
        draws = [ordered[rng.integers(n, size=(b, n))].mean(1) for b in _batches(n, DRAWS)]
        estimates = np.concatenate(draws)
    else:
        pairs, counts = np.unique(top + 1j * bottom, return_counts=True)
        sums = np.concatenate(
            [rng.multinomial(n, counts / n, b) @ pairs for b in _batches(len(pairs), DRAWS)]
        )
        sums = sums[sums.imag != 0]
        estimates = sums.real / sums.imag
    estimates.sort()
    tail = round(0.025 * (len(estimates) + 1))
    return Interval(float(estimates[tail - 1]), float(estimates[-tail]))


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
