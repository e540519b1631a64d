"""A system's scores for candidate codes, before any cut-off.

Gold codes are few and scores are many. So the scores alone are sorted, a block at a time, and the
gold codes' scores are looked up in each block. That takes no argsort and no copy of all the scores.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from threading import Lock
from typing import Literal, Self, TypeVar

import numpy as np

from stylecode.core import arrays, codesets
from stylecode.core.arrays import Floats, Ints, Mask
from stylecode.core.codes import undotted
from stylecode.core.codesets import CodeSets

CELLS = 1 << 21  # scores in a block
_T = TypeVar("_T")


def tie_order(codes: Sequence[str]) -> Ints:
    """The codes' numbers in the order that breaks ties: by spelling, with dots set aside."""
    return arrays.order(arrays.texts([undotted(code) for code in codes]))


@dataclass(frozen=True, eq=False)
class Block:
    """The candidates of some encounters: a row for each, in the order that breaks ties."""

    encounters: Ints
    scores: Floats
    codes: Ints  # beside each score; -1 where a short row is filled up, with minus infinity

    def ranks(self, rows: Ints, columns: Ints) -> Ints:
        """The rank of each of these cells in its row, from 1."""
        own, width = self.scores[rows, columns], self.scores.shape[1]
        ordered = np.sort(self.scores).ravel()
        # A binary search in all rows at once, for the last place that holds the cell's score.
        first = rows.astype(np.int64) * width
        place, end = first, first + width - 1
        for power in reversed(range(width.bit_length())):
            further = np.minimum(place + (1 << power), end)
            place = np.where(ordered[further] <= own, further, place)
        ranks: Ints = end - place + 1
        for i in np.flatnonzero((place > first) & (ordered[place - 1] == own)).tolist():
            ranks[i] += np.count_nonzero(self.scores[rows[i], : columns[i]] == own[i])
        return ranks

    def best(self, k: int) -> Mask:
        """The k best cells of each row."""
        if k >= self.scores.shape[1]:
            return np.ones(self.scores.shape, np.bool_)
        last = np.partition(self.scores, -k)[:, [-k]]
        best: Mask = self.scores >= last
        surplus = np.count_nonzero(best, axis=1) - k
        for row in np.flatnonzero(surplus).tolist():
            best[row, np.flatnonzero(self.scores[row] == last[row])[-surplus[row] :]] = False
        return best


@dataclass(frozen=True, eq=False)
class Ranking(ABC):
    """The higher a score, the more likely the code. A tie goes to the code that sorts first."""

    # The system's encounters and codes. Its keys are the candidates, unless this is a matrix.
    sets: CodeSets
    threshold: float | None  # the one that made the system's sets, typed or tuned

    @abstractmethod
    def select(self, chosen: Mask) -> Self:
        """The same ranking on the chosen encounters only."""

    @property
    @abstractmethod
    def size(self) -> int:
        """The number of scores."""

    @abstractmethod
    def _blocks(self, work: Callable[[Block], _T]) -> list[_T]:
        """Do some work on each block of the encounters that have candidates."""

    def _tiles(self, work: Callable[[Block], _T]) -> list[_T]:
        """As `_blocks`, for work that needs no whole rows."""
        return self._blocks(work)

    @abstractmethod
    def _sorted_parts(self, work: Callable[[Floats], _T]) -> list[_T]:
        """Do some work on all the scores, a sorted part at a time."""

    @abstractmethod
    def _columns(self, gold: CodeSets) -> Ints:
        """Where each of gold's keys stands in its row of a block, or -1."""

    @abstractmethod
    def _types(self) -> set[np.dtype[np.floating]]:
        """The types in which the input stores its scores."""

    def look_up(self, gold: CodeSets) -> tuple[Ints, Floats]:
        """The rank and the score of each of gold's keys: 0 and NaN for one that is not listed."""
        columns, starts = self._columns(gold), np.cumsum(gold.sizes) - gold.sizes
        ranks, scores = np.zeros(len(columns), np.int64), np.full(len(columns), np.nan)

        def fill(block: Block) -> None:
            sizes = gold.sizes[block.encounters]
            keys = arrays.spans(starts[block.encounters], sizes)
            listed = columns[keys] >= 0
            rows, keys = np.repeat(np.arange(len(sizes)), sizes)[listed], keys[listed]
            scores[keys] = block.scores[rows, columns[keys]]
            ranks[keys] = block.ranks(rows, columns[keys])

        self._blocks(fill)
        return ranks, scores

    def total(self, count: Callable[[Floats], Ints]) -> Ints:
        """The sum of some counts, which are taken in one sorted part of the scores at a time."""
        sums, lock = count(np.zeros(0, np.float32)), Lock()

        def add(ordered: Floats) -> None:
            counts = count(ordered)
            with lock:
                sums[...] += counts

        self._sorted_parts(add)
        return sums

    def as_typed(self, score: float) -> float:
        """One of its scores with the fewest digits that tell it from every other."""
        return float(str(np.result_type(*self._types()).type(score)))

    def cut(self, threshold: float | None, top_k: int | None) -> CodeSets:
        """The codes that pass both cut-offs."""
        # As a float32, 0.7 is 0.69999999. The threshold is rounded likewise, so that it is kept.
        with np.errstate(over="ignore"):
            least = -np.inf if threshold is None else threshold
            least = min(float(kind.type(least)) for kind in self._types())

        def keys(block: Block) -> Ints:
            keep = block.scores >= least
            if top_k is not None:
                keep &= block.best(top_k)
            layout: Literal["C", "F"] = "C" if keep.flags.c_contiguous else "F"
            rows, columns = np.unravel_index(np.flatnonzero(keep.ravel(layout)), keep.shape, layout)
            found = block.encounters[rows], block.codes[rows, columns]
            return codesets.pack(self.sets.ids, self.sets.codes, *found)

        kept = self._tiles(keys) if top_k is None else self._blocks(keys)
        return self.sets.having(np.concatenate([self.sets.keys[:0], *kept])).in_order()


@dataclass(frozen=True, eq=False)
class Candidates(Ranking):
    """Scores for some codes of each encounter. A code that is not listed is never retrieved."""

    def select(self, chosen: Mask) -> Self:
        return self if chosen.all() else replace(self, sets=codesets.select(chosen, self.sets)[0])

    @property
    def size(self) -> int:
        return len(self.sets.keys)

    def cut(self, threshold: float | None, top_k: int | None) -> CodeSets:
        """They keep what stands beside them, such as their units."""
        kept = np.zeros(self.size, np.bool_)
        kept[self.sets.find(super().cut(threshold, top_k).keys)] = True
        return self.sets.where(kept)

    @property
    def _scores(self) -> Floats:
        assert self.sets.score is not None
        return self.sets.score

    @cached_property
    def _tie_places(self) -> Ints:
        return np.argsort(tie_order(self.sets.codes)).astype(np.int32)

    @cached_property
    def _by_ties(self) -> CodeSets:
        """The candidates, with their codes renumbered in the order that breaks ties."""
        in_order = (np.diff(self._tie_places) > 0).all()
        return self.sets if in_order else self._renumbered(self.sets).in_order()

    def _renumbered(self, sets: CodeSets) -> CodeSets:
        keys = codesets.pack(sets.ids, sets.codes, sets.encounter, self._tie_places[sets.code])
        return replace(sets, keys=keys)

    @cached_property
    def _starts(self) -> Ints:
        starts: Ints = np.cumsum(self.sets.sizes) - self.sets.sizes
        return starts

    def _blocks(self, work: Callable[[Block], _T]) -> list[_T]:
        sets, sizes, starts = self._by_ties, self.sets.sizes, self._starts
        codes = np.append(np.argsort(self._tie_places), -1).astype(np.int32)

        def on(encounters: Ints) -> _T:
            assert sets.score is not None
            columns = np.arange(sizes[encounters].max())
            filler = columns >= sizes[encounters, None]
            entries = starts[encounters, None] + columns
            scores = sets.score.take(entries, mode="clip")
            places = sets.having(sets.keys.take(entries, mode="clip")).code
            scores[filler], places[filler] = -np.inf, -1
            return work(Block(encounters, scores, codes[places]))

        # Encounters of about one size share a block, so that at most half of it is filler.
        doublings = np.frexp(sizes)[1]
        groups = [
            group
            for power in np.unique(doublings[sizes > 0]).tolist()
            for group in in_groups(np.flatnonzero(doublings == power), 8 << power)
        ]
        return arrays.in_parallel(on, groups)

    def _sorted_parts(self, work: Callable[[Floats], _T]) -> list[_T]:
        parts = np.split(self._scores, range(CELLS, self.size, CELLS))
        return arrays.in_parallel(lambda part: work(np.sort(part)), parts)

    def _columns(self, gold: CodeSets) -> Ints:
        found = self._by_ties.find(self._renumbered(gold).keys)
        return np.where(found < 0, -1, found - self._starts[gold.encounter])

    def _types(self) -> set[np.dtype[np.floating]]:
        return {self._scores.dtype}


def in_groups(items: Ints, cells_each: int) -> list[Ints]:
    """Rows or columns, in groups that fill a block."""
    step = max(1, CELLS // max(cells_each, 1))
    return [items[start : start + step] for start in range(0, len(items), step)]
