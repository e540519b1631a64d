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
_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)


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


def overlap(first: Texts, second: Texts) -> bool:
    """Whether they have a value in common."""
    return bool(mask(pc.is_in(first, second)).any())


def _bytes(values: Texts) -> tuple[Ints, NDArray[np.uint8]]:
    """Where each text starts, with the end of the last, and the bytes of them all."""
    _, offsets, data = values.buffers()
    if not len(values) or not data:
        return np.zeros(len(values) + 1, np.int32), np.zeros(0, np.uint8)
    ends = np.frombuffer(offsets, np.int32, len(values) + 1, 4 * values.offset)
    return ends - ends[0], np.frombuffer(data, np.uint8)[ends[0] : ends[-1]]


def _from_bytes(offsets: Ints, data: NDArray[np.uint8] | bytes) -> Texts:
    buffers = pa.py_buffer(offsets.astype(np.int32, copy=False)), pa.py_buffer(data)
    return pa.StringArray.from_buffers(len(offsets) - 1, *buffers)


def sizes(values: Texts) -> Ints:
    """In bytes."""
    return np.diff(_bytes(values)[0])


def translated(values: Texts, table: bytes) -> Texts:
    """With ASCII characters replaced by a table from `bytes.maketrans`."""
    offsets, data = _bytes(values)
    return _from_bytes(offsets, data.tobytes().translate(table))


def without(values: Texts, character: str, chosen: Mask) -> Texts:
    """With an ASCII character taken out of the chosen values, each of which has it once."""
    offsets, data = _bytes(values)
    found = data == ord(character)
    if np.count_nonzero(found) > np.count_nonzero(chosen):
        found &= np.repeat(chosen, np.diff(offsets))
    offsets[1:] -= np.cumsum(chosen, dtype=np.int32)
    return _from_bytes(offsets, data[~found])


def by_outline(
    values: Texts, answer: Callable[[str], int | tuple[int, ...]], kept: int = 2
) -> Ints:
    """Small numbers for each text, from its outline: the text with a 0 for each digit after its
    first `kept` bytes, or after three if it starts with a digit. Even 100,000 codes have only about
    a thousand outlines, so Python can judge each.
    """
    offsets, data = _bytes(values)
    zeroed = np.frombuffer(bytearray(data.tobytes().translate(_TO_ZERO)), np.uint8)
    starts = offsets[:-1][offsets[:-1] < offsets[1:]]
    third = starts if kept > 2 else starts[zeroed[starts] == ord("0")]
    for at in (starts, starts + 1, third + 2):  # past a short text's end is the next one's start
        zeroed.put(at, data.take(at, mode="clip"), mode="clip")
    encoded = _from_bytes(offsets, zeroed).dictionary_encode()
    answers = np.array(list(map(answer, encoded.dictionary.to_pylist())), np.int8)
    return answers.take(ints(encoded.indices), axis=0)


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


def sorted_with_order(keys: Ints) -> tuple[Ints, Ints]:
    """The keys in order, and where each stood. Equal keys keep their order.

    Sorting each key with its position in its low bits is several times faster than an argsort.
    """
    bits = len(keys).bit_length()
    if int(np.abs(keys).max(initial=0)).bit_length() + bits > 62:
        order = np.argsort(keys, kind="stable")
        return keys[order], order
    both = np.left_shift(keys, bits, dtype=np.int64)
    both |= np.arange(len(keys), dtype=np.int32 if bits < 32 else np.int64)
    sort(both)
    in_order = np.right_shift(both, bits, out=np.empty_like(keys), casting="unsafe")
    both &= (1 << bits) - 1
    return in_order, both


def search(ordered: Ints, keys: Ints) -> Ints:
    """As `np.searchsorted`. Where the keys are in order too, merging is over twice as fast."""
    is_dense = len(keys) > _STRETCH and len(ordered) < 4 * len(keys)
    if not is_dense or min(keys[0], ordered[0]) < 0 or (keys[1:] < keys[:-1]).any():
        return np.searchsorted(ordered, keys)
    merged = np.concatenate([keys, ordered])
    merged = merged.view(f"u{merged.itemsize}") << 1  # the lowest bit marks those of `ordered`
    merged[len(keys) :] |= 1
    merged.sort(kind="stable")
    return np.flatnonzero(merged & 1 == 0) - np.arange(len(keys))


def distinct(ordered: Ints) -> Ints:
    """A sorted array without its repeats. It takes over the memory of `ordered`."""
    end = min(1, len(ordered))
    for start in range(1, len(ordered), BLOCK):
        block = ordered[start - 1 : start + BLOCK]
        new = block[1:][block[1:] != block[:-1]]
        ordered[end : end + len(new)] = new
        end += len(new)
    return ordered[:end]


def in_parallel(work: Callable[[_T], _U], items: Sequence[_T], size: int = BLOCK) -> list[_U]:
    """Arrow and numpy release the interpreter, so threads use every core.

    `size` is the number of values to work through. On few, threads cost more than they save.
    """
    if len(items) < 2 or size < BLOCK:
        return list(map(work, items))
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        return list(pool.map(work, items))
