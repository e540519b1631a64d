"""The one core type: encounters and their code sets, as arrays.

A coding is a sorted array of distinct keys, `encounter << bits | code`. Codings that share their
ids and codes are aligned, and set operations between them are operations on sorted integers.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stylecode.core import arrays
from stylecode.core.arrays import BLOCK, Floats, Ints, Mask, Texts
from stylecode.core.codes import Systems

UNPLACED = np.iinfo(np.int32).max


def _bits(codes: Sequence[str]) -> int:
    return len(codes).bit_length()


def key_type(ids: Texts, codes: Sequence[str]) -> type[np.int32] | type[np.int64]:
    """The narrowest that holds every key."""
    return np.int32 if (len(ids) + 1) << _bits(codes) < 2**31 else np.int64


def pack(ids: Texts, codes: Sequence[str], encounter: Ints, code: Ints) -> Ints:
    """Keys for rows of (encounter, code). Where either is -1, the key is negative."""
    keys: Ints = np.left_shift(encounter, _bits(codes), dtype=key_type(ids, codes))
    keys |= code
    return keys


def _merged(first: Ints, second: Ints) -> Ints:
    both = np.concatenate([first, second])
    both.sort(kind="stable")  # merges two sorted runs in one pass
    return both


@dataclass(frozen=True, eq=False)
class CodeSets:
    name: str
    ids: Texts
    codes: Sequence[str]  # sorted
    systems: Systems
    keys: Ints
    seen: Mask  # per encounter: the coding covers it, with codes or without
    emptied: Mask  # per encounter: a code list took all its codes
    # Beside each key, where the input has them:
    score: Floats | None = None  # the higher, the more likely the code
    principal: Mask | None = None  # the code is stated to be its encounter's first
    units: Floats | None = None  # NaN where the input does not say

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def encounter(self) -> Ints:
        return self.keys >> _bits(self.codes)

    @property
    def code(self) -> Ints:
        return self.keys & ((1 << _bits(self.codes)) - 1)

    @cached_property
    def sizes(self) -> Ints:
        """The number of codes in each encounter."""
        return self._tallies[0]

    @cached_property
    def frequencies(self) -> Ints:
        """The number of encounters with each code."""
        return self._tallies[1]

    @cached_property
    def _tallies(self) -> tuple[Ints, Ints]:
        sizes, frequencies = np.zeros(len(self), np.int64), np.zeros(len(self.codes), np.int64)
        step = max(BLOCK, 4 * len(self.codes))
        for start in range(0, len(self.keys), step):
            block = self.having(self.keys[start : start + step])
            encounter = block.encounter
            counts = np.bincount(encounter - encounter[0])
            sizes[encounter[0] : encounter[-1] + 1] += counts
            frequencies += np.bincount(block.code, minlength=len(self.codes))
        return sizes, frequencies

    def having(self, keys: Ints) -> CodeSets:
        """These keys in place of its own, and nothing beside them."""
        return replace(self, keys=keys, score=None, principal=None, units=None)

    def in_order(self) -> CodeSets:
        """From keys in any order: sorted, each once, and none negative. It takes their memory.

        A repeated code has the best of its scores and the sum of its units.
        """
        # Few entries are principal or have units, so those are looked up again after the sort.
        firsts = None if self.principal is None else self.keys[self.principal & (self.keys >= 0)]
        if self.units is not None:
            stated = ~np.isnan(self.units) & (self.keys >= 0)
            lines, amounts = self.keys[stated], self.units[stated]
        ordered = self._sorted()
        size = len(ordered.keys)
        if firsts is not None:
            principal = np.zeros(size, np.bool_)
            principal[ordered.find(np.sort(firsts))] = True
            ordered = replace(ordered, principal=principal)
        if self.units is not None:
            units, at = np.full(size, np.nan), ordered.find(lines)
            units[at] = 0
            np.add.at(units, at, amounts)
            ordered = replace(ordered, units=units)
        return ordered

    def _sorted(self) -> CodeSets:
        """With any scores, and nothing else beside the keys."""
        if self.score is None:
            keys = arrays.sort(self.keys)
            return self.having(arrays.distinct(keys[np.searchsorted(keys, keys.dtype.type(0)) :]))
        keys, order = arrays.sorted_with_order(self.keys)
        first = np.searchsorted(keys, keys.dtype.type(0))
        keys, order = keys[first:], order[first:]
        is_repeat = np.append(False, keys[1:] == keys[:-1])[: len(keys)]
        repeats, score = np.flatnonzero(is_repeat), self.score.take(order[~is_repeat])
        np.fmax.at(score, repeats - np.arange(1, len(repeats) + 1), self.score[order[repeats]])
        return replace(self.having(keys[~is_repeat]), score=score)

    def where(self, chosen: Mask) -> CodeSets:
        """Only the chosen keys."""

        def kept(values: Any) -> Any:
            return None if values is None else values.compress(chosen)

        keys, score, principal, units = map(
            kept, (self.keys, self.score, self.principal, self.units)
        )
        return replace(self, keys=keys, score=score, principal=principal, units=units)

    def __and__(self, other: CodeSets) -> CodeSets:
        mine = np.split(self.keys, range(BLOCK, len(self.keys), BLOCK))
        theirs = np.split(other.keys, np.searchsorted(other.keys, self.keys[BLOCK::BLOCK]))

        def common(block: int) -> Ints:
            both = _merged(mine[block], theirs[block])
            return both[1:].compress(both[1:] == both[:-1])

        return self.having(np.concatenate(arrays.in_parallel(common, range(len(mine)))))

    def __or__(self, other: CodeSets) -> CodeSets:
        return self.having(arrays.distinct(_merged(self.keys, other.keys)))

    def __sub__(self, other: CodeSets) -> CodeSets:
        return self.where(~self.within(other))

    def within(self, other: CodeSets) -> Mask:
        """For each key, whether `other` has it too."""
        return other.find(self.keys) >= 0

    def find(self, keys: Ints) -> Ints:
        """Where each of these keys stands, or -1."""
        found = np.full(len(keys), -1, self.keys.dtype)

        def look_up(start: int) -> None:
            block = keys[start : start + BLOCK]
            low, high = np.searchsorted(self.keys, np.array([block.min(), block.max()], keys.dtype))
            if len(near := self.keys[low : high + 1]):
                at = arrays.search(near, block)
                hit = near.take(at, mode="clip") == block
                found[start : start + BLOCK] = np.where(hit, at + low, -1)

        arrays.in_parallel(look_up, range(0, len(keys), BLOCK))
        return found

    def relabelled(self, labels: Sequence[str]) -> CodeSets:
        """With `labels[i]` for code i. Codes that share a label merge."""
        codes = sorted(set(labels))
        place = {label: i for i, label in enumerate(codes)}
        new = np.array([place[label] for label in labels], np.int32)
        keys = pack(self.ids, codes, self.encounter, new[self.code])
        return replace(self, codes=codes, keys=keys).in_order()

    def limited(self, allowed: Mask) -> CodeSets:
        """With the allowed codes only."""
        kept = self.where(allowed[self.code])
        return replace(kept, emptied=(self.sizes > 0) & (kept.sizes == 0))

    def of(self, encounter: int) -> list[str]:
        """The codes of one encounter."""
        bounds = np.array([encounter, encounter + 1], self.keys.dtype) << _bits(self.codes)
        start, stop = np.searchsorted(self.keys, bounds)
        return [self.codes[code] for code in self.having(self.keys[start:stop]).code]

    def joined(self) -> Texts:
        """Each encounter's codes as one text."""
        ends = arrays.arrow(np.cumsum(np.pad(self.sizes, (1, 0)), dtype=np.int32))
        codes = arrays.take(arrays.texts(self.codes), self.code)
        return pc.binary_join(pa.ListArray.from_arrays(ends, codes), arrays.text(";"))

    def to_dict(self) -> dict[str, list[str]]:
        """The codes of each encounter that the coding covers."""
        ids = self.ids.to_pylist()
        return {ids[i]: self.of(i) for i in np.flatnonzero(self.seen).tolist()}


def select(chosen: Mask, *codings: CodeSets) -> list[CodeSets]:
    """Aligned codings on the chosen encounters only."""
    if chosen.all():
        return list(codings)
    ids = arrays.take(codings[0].ids, np.flatnonzero(chosen))
    selected = []
    for coding in codings:
        kept = coding.where(np.repeat(chosen, coding.sizes))
        encounter = np.repeat(np.arange(len(ids), dtype=np.int32), coding.sizes[chosen])
        keys = pack(ids, coding.codes, encounter, kept.code)
        seen, emptied = coding.seen[chosen], coding.emptied[chosen]
        selected.append(replace(kept, ids=ids, keys=keys, seen=seen, emptied=emptied))
    return selected


def emptied(*codings: CodeSets) -> Mask:
    """Encounters that a code list left empty on every side. They are left out, not scored 1."""
    hit: Mask = np.any([coding.emptied for coding in codings], axis=0)
    if hit.any():
        hit &= np.all([coding.sizes == 0 for coding in codings], axis=0)
    return hit
