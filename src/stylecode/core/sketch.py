"""A sketch of a set of ids, to tell whether two stored results share encounters.

It is a one-permutation MinHash. Each id's hash falls into one of 128 buckets, and a bucket keeps
one byte of its least hash. Two sets agree in a bucket about as often as they overlap, and otherwise
once in 255 times. Trying every short id could find some of them, so patients' ids get no sketch.
"""

import math

import numpy as np

from stylecode.core.arrays import Texts

_BUCKETS = 128
_ODD = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio, which spreads bits evenly
_EMPTY = np.iinfo(np.uint64).max
_BY_CHANCE = 0.001


def sketch(ids: Texts) -> str:
    hashes, least = _hashes(ids), np.full(_BUCKETS, _EMPTY, np.uint64)
    np.minimum.at(least, (hashes & np.uint64(_BUCKETS - 1)).view(np.int64), hashes)
    kept = np.where(least == _EMPTY, 0, 1 + (least >> np.uint64(8)) % np.uint64(255))
    return kept.astype(np.uint8).tobytes().hex()


def overlap(a: str, b: str) -> bool:
    """Whether two sketches agree in more buckets than sets without a common id would."""
    filled = [x == y for x, y in zip(bytes.fromhex(a), bytes.fromhex(b), strict=True) if x and y]
    size, p = len(filled), 1 / 255
    chances = (
        math.comb(size, k) * p**k * (1 - p) ** (size - k) for k in range(sum(filled), size + 1)
    )
    return a == b or sum(chances) < _BY_CHANCE


def _hashes(ids: Texts) -> np.typing.NDArray[np.uint64]:
    """Each text's bytes are mixed in eight at a time."""
    _, offsets, data = ids.buffers()
    ends = np.frombuffer(offsets, np.int32)[ids.offset : ids.offset + len(ids) + 1]
    padded = np.pad(np.frombuffer(data, np.uint8)[: ends[-1]], (0, 8))
    words = np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))
    lengths = np.diff(ends)
    masks = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
    hashes = lengths.astype(np.uint64)
    for start in range(0, lengths.max(initial=0), 8):
        longer = slice(None) if lengths.min() > start else np.flatnonzero(lengths > start)
        word = words[ends[:-1][longer] + start] & masks[np.minimum(lengths[longer] - start, 8)]
        mixed = hashes[longer] ^ word
        for _ in range(2):
            mixed *= _ODD
            mixed ^= mixed >> np.uint64(32)
        hashes[longer] = mixed
    return hashes
