"""The measures of a ranking: where in it the gold codes stand.

P@k is hits / k, and R@k is hits / |gold|. R-precision is precision at k = |gold|. Average precision
sums the precision at each hit, over |gold|. Each is a mean over the encounters with gold codes.

AUC is the chance that a gold code's score beats another score, a tie counting half. It comes from
the sum of the gold scores' ranks, as Mann and Whitney's U does.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stylecode.core import codesets
from stylecode.core.arrays import Floats, Ints, Mask
from stylecode.core.codesets import CodeSets
from stylecode.core.matrix import Matrix
from stylecode.core.ranking import Ranking
from stylecode.core.result import Note
from stylecode.errors import counted as count_of
from stylecode.measures.statistics import Ratio, mean

AT = (5, 8, 15)


@dataclass(frozen=True)
class RankingScores:
    map: float | None
    r_precision: float | None
    precision_at: Mapping[str, float | None]
    recall_at: Mapping[str, float | None]
    auc_micro: float | None
    auc_macro: float | None
    without_gold: int  # encounters, which only AUC covers
    outside_matrix: int | None  # gold codes that have no column, each time that gold has them
    auc_codes: int | None  # the codes that macro AUC covers


def ranks(gold: CodeSets, ranking: Ranking, counted: Mask) -> Ranks:
    """The measures of a ranking on the counted encounters. Each is computed on first use."""
    return Ranks(codesets.select(counted, gold)[0], ranking.select(counted), counted)


@dataclass(frozen=True, eq=False)
class Ranks:
    gold: CodeSets  # this and the ranking hold the counted encounters only
    ranking: Ranking
    counted: Mask

    @cached_property
    def average_precision(self) -> Ratio:
        encounter, rank = self._hits
        hits_so_far = np.arange(1, len(rank) + 1) - np.searchsorted(encounter, encounter)
        return self._mean(hits_so_far / rank, self.gold.sizes)

    @cached_property
    def r_precision(self) -> Ratio:
        encounter, rank = self._hits
        return self._mean(rank <= self.gold.sizes[encounter], self.gold.sizes)

    def precision_at(self, k: int) -> Ratio:
        return self._mean(self._hits[1] <= k, k)

    def recall_at(self, k: int) -> Ratio:
        return self._mean(self._hits[1] <= k, self.gold.sizes)

    @cached_property
    def auc_micro(self) -> float | None:
        """Over all cells of the matrix."""
        if not isinstance(self.ranking, Matrix):
            return None
        scores, cells = np.sort(self._scores[self._in_matrix]), len(self.ranking.codes)
        cells *= len(self.gold)
        if not 0 < len(scores) < cells:
            return None
        wins = self.ranking.total(lambda ordered: _half_wins(ordered, scores))
        return _auc(wins, scores, cells, cells - self.ranking.size)

    @cached_property
    def auc_macro(self) -> float | None:
        """The mean over the codes that some encounters have, and some do not."""
        return mean(self._auc_by_code) if len(self._auc_by_code) else None

    def summary(self, at: Sequence[int] = AT) -> RankingScores:
        is_matrix = isinstance(self.ranking, Matrix)
        return RankingScores(
            map=self.average_precision.value,
            r_precision=self.r_precision.value,
            precision_at={str(k): self.precision_at(k).value for k in at},
            recall_at={str(k): self.recall_at(k).value for k in at},
            auc_micro=self.auc_micro,
            auc_macro=self.auc_macro,
            without_gold=self._without_gold,
            outside_matrix=self._outside_matrix if is_matrix else None,
            auc_codes=len(self._auc_by_code) if is_matrix else None,
        )

    @property
    def notes(self) -> tuple[Note, ...]:
        name, notes = self.ranking.sets.name, []
        if count := self._without_gold:
            message = (
                f"{count_of(count, 'encounter')} without gold codes left out of MAP, R-precision, "
                "P@k and R@k."
            )
            notes.append(Note("without_gold", count, message))
        if count := self._outside_matrix:
            message = (
                f"{name}: no column for {count_of(count, 'gold code')}: left out of AUC, and "
                "missed in every other figure."
            )
            notes.append(Note("outside_matrix", count, message))
        return tuple(notes)

    @cached_property
    def _found(self) -> tuple[Ints, Floats]:
        return self.ranking.look_up(self.gold)

    @cached_property
    def _hits(self) -> tuple[Ints, Ints]:
        """The encounter and the rank of each gold code that is listed, sorted by both."""
        rank = self._found[0]
        keys = np.sort((self.gold.encounter.astype(np.int64) << 32 | rank)[rank > 0])
        return keys >> 32, keys & 0xFFFFFFFF

    def _mean(self, parts: Floats | Mask, whole: Ints | int) -> Ratio:
        """The mean over encounters of the sum of their hits' parts, over a whole."""
        values, has_gold = np.zeros(len(self.counted)), self.counted.copy()
        sums = np.bincount(self._hits[0], parts, len(self.gold))
        values[self.counted] = sums / np.maximum(whole, 1)
        has_gold[self.counted] = self.gold.sizes > 0
        return Ratio(values, has_gold)

    @property
    def _without_gold(self) -> int:
        return int(np.count_nonzero(self.gold.sizes == 0))

    @cached_property
    def _in_matrix(self) -> Mask:
        assert isinstance(self.ranking, Matrix)
        return self.ranking.column_of[self.gold.code] >= 0

    @property
    def _outside_matrix(self) -> int:
        return int(np.count_nonzero(~self._in_matrix)) if isinstance(self.ranking, Matrix) else 0

    @cached_property
    def _scores(self) -> Floats:
        """Of gold's keys. In an encounter that the system skipped, all scores are the lowest."""
        return np.where(np.isnan(self._found[1]), -np.inf, self._found[1])

    @cached_property
    def _auc_by_code(self) -> Floats:
        matrix, cells = self.ranking, len(self.gold)
        if not isinstance(matrix, Matrix):
            return np.zeros(0)
        scores = self._scores[np.argsort(self.gold.code)]
        sizes = self.gold.frequencies[matrix.codes]
        ends = np.cumsum(self.gold.frequencies)[matrix.codes]

        def aucs(columns: Ints, ordered: Floats) -> list[float]:
            spans = zip((ends - sizes)[columns].tolist(), ends[columns].tolist(), strict=True)
            return [
                _auc(_half_wins(column, own), own, cells, cells - len(column))
                for column, own in zip(ordered, (scores[a:b] for a, b in spans), strict=True)
            ]

        has_both = np.flatnonzero((sizes > 0) & (sizes < cells))
        return np.array([auc for group in matrix.sorted_columns(has_both, aucs) for auc in group])


def _half_wins(ordered: Floats, scores: Floats) -> Ints:
    """For each of these scores, 2 for every sorted score that it beats, and 1 for every tie."""
    scores = scores.astype(ordered.dtype)
    lower = ordered.searchsorted(scores)
    half_wins = 2 * lower
    if len(ordered):
        tied = np.flatnonzero(ordered.take(lower, mode="clip") == scores)
        half_wins[tied] += ordered.searchsorted(scores[tied], "right") - lower[tied]
    return half_wins


def _auc(half_wins: Ints, scores: Floats, cells: int, skipped: int) -> float:
    """From the gold scores' wins against all scores, themselves included, but the skipped cells."""
    count, wins = len(scores), int(half_wins.sum()) / 2
    if skipped:
        wins += skipped * (count - int(np.count_nonzero(scores == -np.inf)) / 2)
    return (wins - count**2 / 2) / (count * (cells - count))
