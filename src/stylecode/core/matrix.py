"""A ranking that has a score for every encounter and every one of its codes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, TypeVar

import numpy as np

from stylecode.core import arrays, codesets
from stylecode.core.arrays import Floats, Ints, Mask
from stylecode.core.codesets import CodeSets
from stylecode.core.ranking import Block, Ranking, in_groups, tie_order

_T = TypeVar("_T")
_STRIP = 64  # rows that are transposed at a time, so that they stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Matrix(Ranking):
    """The scores stay as the input has them, and only a block at a time is copied and aligned.

    Several columns may stand for one code, as at the level of categories. The best of them counts.
    """

    stored: Sequence[Floats]  # blocks of columns, side by side
    row_of: Ints  # for each encounter, or -1 if the system skipped it
    code_of: Ints  # for each stored column, or -1 if it does not count
    lowest_is_best: bool = False

    def select(self, chosen: Mask) -> Self:
        if chosen.all():
            return self
        return replace(self, sets=codesets.select(chosen, self.sets)[0], row_of=self.row_of[chosen])

    @property
    def size(self) -> int:
        return len(self._encounters) * len(self.codes)

    @cached_property
    def codes(self) -> Ints:
        """The codes that have a column, in the order that breaks ties."""
        order = tie_order(self.sets.codes)
        return order[np.isin(order, self.code_of)].astype(np.int32)

    @cached_property
    def column_of(self) -> Ints:
        """For each of the study's codes, where it stands in `codes`, or -1."""
        places = np.full(len(self.sets.codes), -1, np.int32)
        places[self.codes] = np.arange(len(self.codes))
        return places

    def sorted_columns(self, columns: Ints, work: Callable[[Ints, Floats], _T]) -> list[_T]:
        """Do some work on groups of these columns, and their scores: a sorted row for each."""

        def on(group: Ints) -> _T:
            scores = _by_rows(self._read(self._encounters, group).T)
            scores.sort()
            return work(group, scores)

        return arrays.in_parallel(on, in_groups(columns, len(self._encounters)))

    def _blocks(self, work: Callable[[Block], _T]) -> list[_T]:
        columns = np.arange(len(self.codes))

        def on(encounters: Ints) -> _T:
            scores = _by_rows(self._read(encounters, columns))
            return work(Block(encounters, scores, np.broadcast_to(self.codes, scores.shape)))

        groups = in_groups(self._encounters, len(self.code_of)) if self.size else []
        return arrays.in_parallel(on, groups)

    def _tiles(self, work: Callable[[Block], _T]) -> list[_T]:
        encounters, columns = self._encounters, np.arange(len(self.codes))

        def on(part: tuple[Ints, Ints]) -> _T:
            scores = self._read(*part)
            return work(Block(part[0], scores, np.broadcast_to(self.codes[part[1]], scores.shape)))

        if self._whole is None:
            parts = [(encounters, group) for group in in_groups(columns, len(encounters))]
        else:
            parts = [(group, columns) for group in in_groups(encounters, len(self.code_of))]
        return arrays.in_parallel(on, parts if self.size else [])

    def _sorted_parts(self, work: Callable[[Floats], _T]) -> list[_T]:
        def on(tile: Block) -> _T:
            scores = tile.scores.ravel("K")
            scores.sort()
            return work(scores)

        return self._tiles(on)

    def _columns(self, gold: CodeSets) -> Ints:
        return self.column_of[gold.code]

    def _types(self) -> set[np.dtype[np.floating]]:
        kinds = {each.dtype for each in self.stored}
        return {kind if kind.kind == "f" else np.dtype(np.float64) for kind in kinds}

    @cached_property
    def _encounters(self) -> Ints:
        """Those that have a row, in the order of their rows."""
        return np.argsort(self.row_of)[np.count_nonzero(self.row_of < 0) :]

    @cached_property
    def _sources(self) -> tuple[Ints, Ints, Ints]:
        """The stored columns, code after code; where each code's start; and how many it has."""
        counted = np.flatnonzero(self.code_of >= 0)
        columns = self.column_of[self.code_of[counted]]
        sizes = np.bincount(columns)
        return counted[np.argsort(columns, kind="stable")], np.cumsum(sizes) - sizes, sizes

    @cached_property
    def _whole(self) -> Floats | None:
        """The one array that holds the scores row after row, unless they are stored by column."""
        first = self.stored[0]
        is_by_row = abs(first.strides[1]) <= abs(first.strides[0])
        return first if is_by_row and len(self.stored) == 1 else None

    @cached_property
    def _type(self) -> np.dtype[np.floating]:
        return np.result_type(np.float32, *self._types())

    def _read(self, encounters: Ints, columns: Ints) -> Floats:
        """A copy of these scores, with a row for each encounter, laid out as the input is."""
        sources, starts, sizes = self._sources
        sizes = sizes[columns]
        sources, rows = sources[arrays.spans(starts[columns], sizes)], self.row_of[encounters]
        is_stretch = len(rows) and rows[-1] - rows[0] == len(rows) - 1
        stretch = slice(int(rows[0]), int(rows[-1]) + 1) if is_stretch else None
        if self._whole is None:
            scores = self._by_columns(stretch or rows, len(rows), sources).T
        elif stretch and self._whole.flags.c_contiguous:
            scores = self._whole[stretch].take(sources, axis=1)
        else:
            scores = self._whole[np.ix_(rows, sources)]
        scores = scores.astype(self._type, copy=False)
        if self.lowest_is_best:
            np.negative(scores, out=scores)
        if len(sources) > len(columns):
            scores = np.maximum.reduceat(scores, np.cumsum(sizes) - sizes, axis=1)
        return scores

    def _by_columns(self, rows: Ints | slice, height: int, sources: Ints) -> Floats:
        """These stored columns, each as a row."""
        copy, start = np.empty((len(sources), height), self._type), 0
        for block in self.stored:
            own = np.flatnonzero((sources >= start) & (sources < start + block.shape[1]))
            at = sources[own] - start
            copy[own] = block.T[at, rows] if isinstance(rows, slice) else block.T[np.ix_(at, rows)]
            start += block.shape[1]
        return copy


def _by_rows(scores: Floats) -> Floats:
    """The same scores, laid out in memory row after row."""
    if scores.flags.c_contiguous:
        return scores
    copy = np.empty(scores.shape, scores.dtype)
    for start in range(0, scores.shape[1], _STRIP):
        copy[:, start : start + _STRIP] = scores[:, start : start + _STRIP]
    return copy
