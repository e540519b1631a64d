"""Whether two coders differ the same way again and again, which is what style means.

With a and b the number of encounters where only one, or only the other, gave a code, the statistic
T is the sum over codes of (a - b)² / (a + b). Two other explanations must both fail:

- Chance: the coders are alike. Swapping them within encounters, or clusters, tests that.
- Carelessness: a coder leaves out codes, or adds strays, whichever codes they are. Shuffling who
  gave each disputed code, among codes that are about as often agreed, tests that.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stylecode.core.arrays import BLOCK, Floats, Ints
from stylecode.core.codesets import CodeSets
from stylecode.measures.statistics import SEED, drawn_p_value, total, totals

# A wide gap between two shares counts in full, and a narrower one past this many times its
# variance. Both are set by simulation, for few false alarms at a small loss of power.
_WIDE_GAP, _DOUBT = 1 / 3, 6
# A single code can rule out carelessness too, but is held to a tenth of the level.
_SINGLE_CODE_PENALTY = 10


@dataclass(frozen=True, eq=False)
class Disputes:
    """The codes that only one coder gave, only the other, and both."""

    only_a: CodeSets
    only_b: CodeSets
    both: CodeSets

    @classmethod
    def between(cls, a: CodeSets, b: CodeSets) -> "Disputes":
        agreed = a.within(b)
        return cls(a.having(a.keys[~agreed]), b - a, a.having(a.keys[agreed]))

    @cached_property
    def counts(self) -> Ints:
        """The encounters of each code, in a row for each of the three."""
        return np.array([each.frequencies for each in (self.only_a, self.only_b, self.both)])

    @cached_property
    def by_code(self) -> Floats:
        """Each code's part of T."""
        a, b, _ = self.counts
        return _terms(a, a + b)


def p_value(disputes: Disputes, clusters: Ints | None) -> float:
    """The larger of the p-values for chance and for carelessness."""
    lean = disputes.counts[0] - disputes.counts[1]
    if not lean.any():
        return 1.0
    if lean[lean != 0][0] < 0:  # so that the coders' order does not change the draws
        disputes = Disputes(disputes.only_b, disputes.only_a, disputes.both)
    a, b, both = disputes.counts if clusters is None else _once_a_cluster(disputes, clusters)
    codes = int(np.count_nonzero(a + b + both))
    single = min(_single_code(own, both, codes) for own in (a, b))
    careless = min(_shuffled(a, a + b, both), 2 * _SINGLE_CODE_PENALTY * single)
    return max(careless, _swapped(disputes, clusters))


def _terms(a: Ints, disputed: Ints) -> Floats:
    terms: Floats = (2.0 * a - disputed) ** 2 / np.maximum(disputed, 1)
    return terms


def _swapped(disputes: Disputes, clusters: Ints | None) -> float:
    disputed = disputes.counts[0] + disputes.counts[1]
    sides = disputes.only_a, disputes.only_b
    code = np.concatenate([side.code for side in sides])
    unit = np.concatenate([side.encounter for side in sides])
    unit = unit if clusters is None else clusters[unit]
    is_b = np.arange(len(code)) >= len(sides[0].keys)
    repeated = disputed[code] > 1  # any other code adds 1 to T, whoever gave it
    if not repeated.any():
        return 1.0
    code, unit, is_b = code[repeated], unit[repeated], is_b[repeated]

    # Units are numbered by what they hold, so that the order of rows does not change the draws.
    rng = np.random.default_rng(SEED)
    held = np.zeros(int(unit.max()) + 1, np.int64)
    np.add.at(held, unit, rng.integers(2**62, size=2 * len(disputed))[2 * code + is_b])
    used = np.flatnonzero(held)
    held[used[np.argsort(held[used])]] = np.arange(len(used))
    keys = np.sort(code.astype(np.int64) << 32 | 2 * held[unit] + is_b)
    rows, sizes = keys & 0xFFFFFFFF, disputed[disputed > 1]
    starts = np.cumsum(sizes) - sizes

    def draw(count: int) -> Floats:
        """Eight draws at a time: a random byte for each unit, with a bit for each draw."""
        found = []
        for _ in range(0, count, 8 * (width := min(-(-count // 8), -(-BLOCK // len(rows))))):
            swaps = rng.integers(256, size=(width, len(used)), dtype=np.uint8)
            to_a = np.stack([swaps, ~swaps], -1).reshape(width, -1).take(rows, 1)
            for bit in range(8):
                a = np.add.reduceat(to_a >> bit & 1, starts, 1, np.int32)
                found.append(_terms(a, sizes).sum(1))
        return np.concatenate(found)[:count]

    return drawn_p_value(total(disputes.by_code[disputed > 1]), draw, -(-len(rows) // 8))


def _shuffled(a: Ints, disputed: Ints, both: Ints) -> float:
    """Shuffle within strata: codes with the same floor(log2(1 + encounters where both gave it))."""
    stratum = np.log2(1 + both).astype(int)
    rng, observed, strata = np.random.default_rng(SEED + 1), 0.0, []
    for level in np.unique(stratum[disputed > 1]).tolist():
        own, above = stratum == level, stratum > level
        sizes, given = disputed[own & (disputed > 1)], int(a[own].sum())
        observed += total(_terms(a, disputed)[own & (disputed > 1)])
        shares = [(int(a[each].sum()), int(disputed[each].sum())) for each in (own, above)]
        observed -= 4 * _variance_from_strays(*shares) * total(sizes - 1)
        # Codes that were disputed once only take up their share of the shuffle, as one lot.
        strata.append((np.append(sizes, shares[0][1] - sizes.sum()), given))
    if not strata:
        return 1.0

    def draw(count: int) -> Floats:
        null = np.zeros(count)
        for sizes, given in strata:
            method = "count" if sizes.mean() < 20 else "marginals"  # whichever is faster
            drawn = rng.multivariate_hypergeometric(sizes, given, count, method=method)  # type: ignore[arg-type]
            null += _terms(drawn[:, :-1], sizes[:-1]).sum(1)
        return null

    return drawn_p_value(observed, draw, 4 * sum(len(sizes) for sizes, _ in strata))


def _variance_from_strays(own: tuple[int, int], above: tuple[int, int]) -> float:
    """How far stray codes may make one coder's share of the disputes vary within a stratum.

    Omissions fall on common codes and strays on rare ones, and a stratum mixes the two. The sign of
    that is a share unlike the one in the strata above. Each share is given as (part, whole).
    """
    if not above[1]:
        return 0.0
    pooled = (own[0] + above[0]) / (own[1] + above[1])
    chance = pooled * (1 - pooled) * (1 / own[1] + 1 / above[1])
    gap = abs(own[0] / own[1] - above[0] / above[1])
    return gap**2 if gap > _WIDE_GAP else max(gap**2 - _DOUBT * chance, 0.0)


def _single_code(only: Ints, both: Ints, codes: int) -> float:
    """Whether a coder is alone with some code more often than its other codes allow.

    Shuffling cannot see that when the other coder is never alone with a code. The expected count
    is the larger of those from omissions and from strays. The p-value is Chernoff's bound on the
    Poisson tail, times the number of codes.
    """
    given, others = only + both, only.sum() - only + 1
    omitted = given * others / (given.sum() - given + 2)
    expected = np.maximum(omitted, others / max(codes - 1, 1))
    excess = np.maximum(only, expected)
    return codes * float(np.exp((excess - expected - excess * np.log(excess / expected)).min()))


def _once_a_cluster(disputes: Disputes, clusters: Ints) -> Ints:
    """The counts, when a cluster has one vote on a code, however many encounters repeat it."""
    sides, width = (disputes.only_a, disputes.only_b, disputes.both), disputes.counts.shape[1]
    keys = np.concatenate(
        [
            (clusters[side.encounter].astype(np.int64) << 32) + (side.code << 2 | i)
            for i, side in enumerate(sides)
        ]
    )
    keys.sort()
    repeats = np.diff(np.flatnonzero(np.diff(keys >> 2, prepend=-1, append=-1)))
    votes = totals(np.repeat(1 / repeats, repeats), keys & 0xFFFFFFFF, 4 * width)
    counts: Ints = np.rint(votes).astype(np.int64).reshape(width, 4).T[:3]
    return counts
