"""Whether a system is as good as a human coder.

On each encounter that two or more humans coded, the humans' figure is their mean pairwise F1, and
the system's is its mean F1 against each of them. So both face the same references, and fitting one
team's style buys less.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Literal

import numpy as np

from stylecode.core.arrays import Mask
from stylecode.core.codesets import CodeSets
from stylecode.core.interval import Interval
from stylecode.core.scale import EPSILON
from stylecode.core.study import Study
from stylecode.measures.match import Match, encounter_means
from stylecode.measures.statistics import Ratio

MARGIN = 0.05
Verdict = Literal["level", "behind", "undecided"]


@dataclass(frozen=True, eq=False)
class Beside:
    humans: Ratio
    system: Ratio

    @cached_property
    def gap(self) -> Ratio:
        """How far the system is under the humans."""
        return self.humans - self.system


def beside(study: Study, system: str, known: Sequence[Match] = ()) -> Beside:
    """`known` are matches of this study that have been counted already."""
    counted = {(match.gold, match.pred): match for match in known}

    def f1(a: CodeSets, b: CodeSets, among: Mask) -> Ratio:
        match = Match(a, b, among)
        return match.mean(counted.get((a, b), match).by_encounter.f1)

    humans, coding = list(study.humans.values()), study.systems[system]
    several = np.sum([human.seen for human in humans], axis=0) > 1
    pairs = [f1(a, b, a.seen & b.seen) for a, b in combinations(humans, 2)]
    against = [f1(human, coding, human.seen & several) for human in humans]
    return Beside(encounter_means(pairs), encounter_means(against))


def verdict(gap: Interval, margin: float = MARGIN) -> Verdict:
    """Level if the gap's whole interval is under the margin, else behind if it is above zero."""
    if gap.high is not None and gap.high < margin - EPSILON:
        return "level"
    return "behind" if gap.low is not None and gap.low > EPSILON else "undecided"
