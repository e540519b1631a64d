"""Krippendorff's alpha for sets: 1 - observed distance / distance expected by chance.

The Jaccard distance is 1 - J. MASI is 1 - J * M, where M is 1 for equal sets, 2/3 if one holds the
other and 1/3 if they merely overlap. The expected term runs over all pairs of sets, so past
`EXACT_UP_TO` distinct sets it is sampled.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from stylecode import progress
from stylecode.core import arrays, codesets
from stylecode.core.arrays import Floats, Ints
from stylecode.core.codesets import CodeSets
from stylecode.measures.counts import Tally, by_encounter
from stylecode.measures.statistics import SEED

Distance = Literal["masi", "jaccard"]
EXACT_UP_TO = 20_000
MAX_ERROR = 5e-5  # the standard error of a sampled alpha: a twentieth of the printed digit
_TILE = 256
_PAIRS = 50_000


@dataclass(frozen=True)
class Alpha:
    value: float | None  # None when every set is the same
    sampled_pairs: int = 0


@dataclass(frozen=True)
class _Pool:
    """The distinct sets: set i is `codes[starts[i]:][:sizes[i]]`, and occurs `counts[i]` times."""

    codes: Ints
    starts: Ints
    sizes: Ints
    counts: Ints


def similarity(tally: Tally, distance: Distance) -> Floats:
    if distance == "jaccard":
        return tally.jaccard
    thirds = 1 + (tally.tp == tally.gold).astype(int) + (tally.tp == tally.pred)
    weighted: Floats = tally.jaccard * thirds / 3
    return weighted


def alpha(codings: Sequence[CodeSets], observed: float, distance: Distance) -> Alpha:
    """`observed` is the mean distance from a set to the other sets of its encounter."""
    pool = _pool(codings)
    if len(pool.counts) < 2:
        return Alpha(None)
    n = int(pool.counts.sum())
    if len(pool.counts) <= EXACT_UP_TO:
        return Alpha(1 - observed * n * (n - 1) / (n * n - _all_pairs(pool, distance)))
    # Pairs of equal sets are counted exactly, since they are what makes a sample vary.
    unequal = 1 - float((pool.counts.astype(float) ** 2).sum()) / n / n
    rng, everyone = np.random.default_rng(SEED), np.repeat(np.arange(len(pool.counts)), pool.counts)
    drawn, sums, squares = 0, 0.0, 0.0
    while True:
        a, b = (everyone[drawn] for drawn in rng.integers(n, size=(2, _PAIRS)))
        left, right = (_as_coding(pool, side[a != b], codings[0]) for side in (a, b))
        distances = 1 - similarity(by_encounter(left, right), distance)
        drawn += len(distances)
        sums, squares = sums + float(distances.sum()), squares + float((distances**2).sum())
        if drawn < _PAIRS // 2:
            continue
        ratio = observed * (n - 1) / (n * unequal * sums / drawn)
        if ratio * max(squares / sums**2 - 1 / drawn, 0) ** 0.5 < MAX_ERROR:
            return Alpha(1 - ratio, drawn)


def _pool(codings: Sequence[CodeSets]) -> _Pool:
    """Sets are told apart by the sum of a random 64-bit number for each code."""
    tags = np.random.default_rng(SEED).integers(2**64, size=len(codings[0].codes), dtype=np.uint64)
    codes = np.concatenate([coding.code for coding in codings])
    sizes = np.concatenate([coding.sizes[coding.seen] for coding in codings])
    ends = np.cumsum(sizes)
    running = np.zeros(len(codes) + 1, np.uint64)
    np.cumsum(tags[codes], out=running[1:])
    sums = running[ends] - running[ends - sizes]
    _, first, counts = np.unique(sums, return_index=True, return_counts=True)
    return _Pool(codes, (ends - sizes)[first], sizes[first], counts)


def _as_coding(pool: _Pool, sets: Ints, like: CodeSets) -> CodeSets:
    ids = arrays.arrow(sets).cast("string")
    encounter = np.repeat(np.arange(len(sets), dtype=np.int32), pool.sizes[sets])
    code = pool.codes[arrays.spans(pool.starts[sets], pool.sizes[sets])]
    return replace(like, ids=ids, keys=codesets.pack(ids, like.codes, encounter, code))


def _all_pairs(pool: _Pool, distance: Distance) -> float:
    """The summed similarity of all ordered pairs of sets, each set with itself included.

    Between sets of two given sizes, similarity depends on the overlap alone. Overlaps with a tile
    of sets are sums of rows of that tile's code-by-set matrix.
    """
    tiles = []
    for size in np.unique(pool.sizes).tolist():
        members = np.flatnonzero(pool.sizes == size)
        for tile in np.array_split(members, -(-len(members) // _TILE)):
            codes = pool.codes[pool.starts[tile] + np.arange(size)[:, None]]
            tiles.append((size, codes, pool.counts[tile].astype(float)))
    dtype = np.min_scalar_type(int(pool.sizes.max()))
    has = np.zeros((int(pool.codes.max(initial=0)) + 1, _TILE), dtype)
    summed = 0.0
    for i, (size, codes, counts) in enumerate(tiles):
        progress.step("Krippendorff's alpha", i, len(tiles))
        has[codes, np.arange(len(counts))] = 1
        for j, (other_size, other_codes, other_counts) in enumerate(tiles[: i + 1]):
            overlap = has[other_codes].sum(axis=0, dtype=dtype)[:, : len(counts)]
            possible = np.arange(other_size + 1)
            sides = (np.full_like(possible, side) for side in (size, other_size))
            similar = similarity(Tally(possible, *sides), distance).take(overlap)
            summed += (1 if i == j else 2) * float(other_counts @ similar @ counts)
        has[codes, np.arange(len(counts))] = 0
    return summed
