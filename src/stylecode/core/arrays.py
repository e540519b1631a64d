"""Arrays between numpy and Arrow, and a few operations on them.

Arrow's own conversions (`to_numpy`, `pa.array`, a Python scalar as an argument) import pandas,
which takes longer than scoring 100,000 encounters. These go through the buffers instead.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.signedinteger[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Texts: TypeAlias = pa.Array
_T = TypeVar("_T")
_U = TypeVar("_U")

# Long arrays are worked through in blocks that fit the processor's cache. Fresh memory for a
# whole temporary array costs more than the arithmetic on it.
BLOCK = 1 << 16
_STRETCH = 256


def ints(array: pa.Array) -> Ints:
    return cast(Ints, np.from_dlpack(array))


def mask(array: pa.Array) -> Mask:
    return np.from_dlpack(array.cast(pa.uint8())).view(np.bool_)


def arrow(array: Ints) -> pa.Array:
    buffer = pa.py_buffer(np.ascontiguousarray(array))
    return pa.Array.from_buffers(pa.from_numpy_dtype(array.dtype), len(array), [None, buffer])


def texts(values: Sequence[str]) -> Texts:
    joined = "".join(values)
    encoded = values if joined.isascii() else [value.encode(errors="replace") for value in values]
    offsets = np.zeros(len(values) + 1, np.int32)
    np.cumsum(np.fromiter(map(len, encoded), np.int32, len(values)), out=offsets[1:])
    data = pa.py_buffer(joined.encode(errors="replace"))
    return pa.StringArray.from_buffers(len(values), pa.py_buffer(offsets), data)


def text(value: str) -> pa.Scalar:
    return texts([value])[0]


def take(values: Texts, index: Ints) -> Texts:
    return values.take(arrow(index))


def matching(values: Texts, pattern: str) -> Mask:
    return mask(pc.match_substring_regex(values, pattern))


def positions(values: Texts, among: Texts) -> Ints:
    """Where each value stands in `among`, whose values are distinct, or -1."""
    if values.equals(among):
        return np.arange(len(values), dtype=np.int32)
    absent = arrow(np.array([-1], np.int32))[0]
    return ints(pc.index_in(values, among).fill_null(absent))


def order(values: Texts) -> Ints:
    return ints(pc.sort_indices(values)).astype(np.int64)


def first_few(values: Texts, chosen: Mask, limit: int = 3) -> list[str]:
    """The chosen values that sort first, so that examples do not depend on row order."""
    subset = take(values, np.flatnonzero(chosen))
    return sorted(subset.take(pc.bottom_k_unstable(subset, limit)).to_pylist() if subset else [])


def spans(starts: Ints, lengths: Ints) -> Ints:
    """The ranges start..start+length, one after another."""
    before = (np.cumsum(lengths) - lengths).astype(starts.dtype)
    index: Ints = np.repeat(starts - before, lengths)
    index += np.arange(len(index), dtype=index.dtype)
    return index


def sort(keys: Ints) -> Ints:
    """Sort in place. Most keys are out of order only within their encounter, and for those it is
    faster to sort short stretches and merge them, as the stable sort does.
    """
    stretches = keys[: len(keys) // _STRETCH * _STRETCH].reshape(-1, _STRETCH)
    if np.count_nonzero(np.diff(stretches[:, 0]) < 0) > len(stretches) / 4:
        keys.sort()
    else:
        stretches.sort()
        keys.sort(kind="stable")
    return keys


def distinct(ordered: Ints) -> Ints:
    """A sorted array without its repeats. It takes over the memory of `ordered`."""
    end = min(1, len(ordered))
    for start in range(1, len(ordered), BLOCK):
        block = ordered[start - 1 : start + BLOCK]
        new = block[1:][block[1:] != block[:-1]]
        ordered[end : end + len(new)] = new
        end += len(new)
    return ordered[:end]


def in_parallel(work: Callable[[_T], _U], items: Sequence[_T]) -> list[_U]:
    """Arrow and numpy release the interpreter, so threads use every core."""
    if len(items) < 2:
        return list(map(work, items))
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        return list(pool.map(work, items))
