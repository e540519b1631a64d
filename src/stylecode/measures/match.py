"""One coding beside the reference that it is judged by. Every measure is taken from this."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from stylecode.core import codesets
from stylecode.core.arrays import Mask
from stylecode.core.codesets import CodeSets
from stylecode.core.ranking import Ranking
from stylecode.measures.counts import Tally, tallies
from stylecode.measures.rankings import Ranks, ranks
from stylecode.measures.statistics import Numbers, Ratio

MacroOver = Literal["either", "gold"]


@dataclass(frozen=True, eq=False)
class Match:
    gold: CodeSets
    pred: CodeSets
    among: Mask | None = None  # the encounters to judge, if not all
    ranking: Ranking | None = None
    has_sets: bool = True  # a ranking without a cut-off has none
    macro_over: MacroOver = "either"

    @cached_property
    def counted(self) -> Mask:
        """The encounters to judge, less those that a code list emptied on both sides."""
        kept = ~codesets.emptied(self.gold, self.pred)
        return kept if self.among is None else kept & self.among

    @cached_property
    def _tallies(self) -> tuple[Tally, Tally]:
        return tallies(self.gold, self.pred)

    @property
    def by_encounter(self) -> Tally:
        """For every encounter of the study, counted or not."""
        return self._tallies[0]

    @cached_property
    def by_code(self) -> Tally:
        """Over the counted encounters."""
        if self.among is None:
            return self._tallies[1]
        return tallies(*codesets.select(self.among, self.gold, self.pred))[1]

    @property
    def macro_covers(self) -> Mask:
        """Which codes a macro average covers."""
        return (self.by_code.gold if self.macro_over == "gold" else self.by_code.both) > 0

    @cached_property
    def macro_codes(self) -> Tally:
        return self.by_code[self.macro_covers]

    @cached_property
    def ranks(self) -> Ranks:
        if self.ranking is None:
            raise TypeError(f"{self.pred.name} has no ranking")
        # A code list and a cut-off may leave an encounter empty, but AUC knows no cut-off.
        among = np.ones(len(self.gold), np.bool_) if self.among is None else self.among
        return ranks(self.gold, self.ranking, among)

    def mean(self, values: Numbers) -> Ratio:
        """The mean over the counted encounters."""
        return Ratio.mean(values, self.counted)


def encounter_means(ratios: Sequence[Ratio]) -> Ratio:
    """Several figures as one, in which an encounter has its mean over those that count it."""
    if len(ratios) == 1:
        return ratios[0]
    counts = np.sum([ratio.bottom != 0 for ratio in ratios], axis=0)
    top = np.sum([ratio.top for ratio in ratios], axis=0) / np.maximum(counts, 1)
    if all(ratio.bottom.dtype == np.bool_ for ratio in ratios):
        return Ratio(top, counts > 0)
    return Ratio(top, np.sum([ratio.bottom for ratio in ratios], axis=0) / np.maximum(counts, 1))


def mean_of_runs(runs: Sequence[Ratio]) -> Ratio:
    """The mean of several figures, as one: each encounter has its mean pull on them.

    For sample scores that is the encounter's mean score. For micro scores it holds to first order.
    """
    counted = np.any([run.bottom != 0 for run in runs], axis=0)
    if len(runs) == 1 or any(run.value is None for run in runs):
        return min(runs, key=lambda run: run.value is not None)
    values, size = [run.value or 0 for run in runs], np.count_nonzero(counted)
    parts = [
        value * counted + (run.top - value * run.bottom) * size / run.bottom.sum()
        for run, value in zip(runs, values, strict=True)
    ]
    return Ratio(np.mean(parts, axis=0), counted)
