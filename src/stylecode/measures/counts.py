"""The scoring kernel: two aligned codings to counts, and counts to scores.

F1 = 2tp / (2tp + fp + fn) and Jaccard = tp / (tp + fp + fn). Two empty sets score 1, and any other
0/0 is 0.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stylecode.core.arrays import Floats, Ints, Mask
from stylecode.core.codesets import CodeSets
from stylecode.measures.statistics import mean

SCORES = {"precision": "precision", "recall": "recall", "f1": "F1", "jaccard": "Jaccard"}


@dataclass(frozen=True)
class Scores:
    precision: float | None
    recall: float | None
    f1: float | None
    jaccard: float | None


@dataclass(frozen=True)
class Counts:
    tp: int
    fp: int
    fn: int

    def tally(self) -> Tally:
        return Tally(*np.array([[self.tp], [self.tp + self.fn], [self.tp + self.fp]]))

    def scores(self) -> Scores:
        return self.tally().means()


@dataclass(frozen=True, eq=False)
class Tally:
    """For each encounter, or each code: how many both sides have, gold has, and pred has."""

    tp: Ints
    gold: Ints
    pred: Ints

    def __getitem__(self, chosen: Mask | Ints) -> Tally:
        if chosen.dtype == np.bool_ and chosen.all():
            return self
        return Tally(self.tp[chosen], self.gold[chosen], self.pred[chosen])

    def __len__(self) -> int:
        return len(self.tp)

    @cached_property
    def both(self) -> Ints:
        return self.gold + self.pred

    @property
    def union(self) -> Ints:
        return self.both - self.tp

    @property
    def precision(self) -> Floats:
        return self._share("precision")

    @property
    def recall(self) -> Floats:
        return self._share("recall")

    @cached_property
    def f1(self) -> Floats:
        return self._share("f1")

    @cached_property
    def jaccard(self) -> Floats:
        return self._share("jaccard")

    def fraction(self, score: str) -> tuple[Ints, Ints]:
        """The top and the bottom of one of the four scores."""
        if score == "f1":
            return 2 * self.tp, self.both
        return self.tp, {"precision": self.pred, "recall": self.gold}.get(score, self.union)

    def _share(self, score: str) -> Floats:
        part, whole = self.fraction(score)
        shares: Floats = part / np.maximum(whole, 1)
        shares[self.both == 0] = 1
        return shares

    def means(self) -> Scores:
        if not len(self):
            return Scores(None, None, None, None)
        return Scores(*map(mean, (self.precision, self.recall, self.f1, self.jaccard)))

    def counts(self) -> Counts:
        tp = int(self.tp.sum())
        return Counts(tp, int(self.pred.sum()) - tp, int(self.gold.sum()) - tp)


def tallies(gold: CodeSets, pred: CodeSets) -> tuple[Tally, Tally]:
    """By encounter, and by code."""
    common = gold & pred
    return (
        Tally(common.sizes, gold.sizes, pred.sizes),
        Tally(common.frequencies, gold.frequencies, pred.frequencies),
    )


def by_encounter(gold: CodeSets, pred: CodeSets) -> Tally:
    return tallies(gold, pred)[0]
