"""How good one coder is, and how that stands beside a second human team.

The headline is sample F1, the mean over encounters. Micro pools the counts. Macro is the plain mean
over codes, and gets no interval: its percentile interval is biased enough to miss its own estimate.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

import numpy as np
import pyarrow as pa

from stylecode.analysis.ceiling import ceiling_of
from stylecode.core import arrays, codesets
from stylecode.core.arrays import Ints, Mask
from stylecode.core.codesets import CodeSets
from stylecode.core.interval import Interval
from stylecode.core.result import Note, Result, Row, flat
from stylecode.core.study import Study
from stylecode.errors import InputError, counted
from stylecode.measures import statistics
from stylecode.measures.counts import Counts, Scores, Tally, by_encounter, tallies
from stylecode.measures.statistics import Ratio, mean

if TYPE_CHECKING:
    import pandas as pd

MacroOver = Literal["either", "gold"]


@dataclass(frozen=True)
class Second:
    """The human scale. From a known Jaccard alone, `encounters` and `f1` are None."""

    encounters: int | None
    jaccard: float
    ceiling: float
    f1: float | None
    system_f1: float | None
    gap: float | None  # how far the system is under `f1`, or without that under the ceiling
    system_encounters: int | None = None  # other than `encounters` only under a code list
    interval: Interval = field(default_factory=Interval)  # of `f1`
    system_interval: Interval = field(default_factory=Interval)
    gap_interval: Interval = field(default_factory=Interval)


@dataclass(frozen=True)
class Shared:
    """The score without the encounters that the predictions lack."""

    encounters: int
    f1: float | None


@dataclass(frozen=True)
class Sizes:
    gold: float
    pred: float


@dataclass(frozen=True)
class Group:
    name: str
    encounters: int
    f1: float
    interval: Interval
    micro_f1: float | None


@dataclass(frozen=True, eq=False)
class Detail:
    gold: CodeSets
    pred: CodeSets
    scored: Mask
    by_encounter: Tally
    by_code: Tally

    def encounters(self) -> pa.Table:
        gold, pred = self.gold, self.pred
        chosen = arrays.order(gold.ids)
        wrong = {"missed": (gold - pred).joined(), "extra": (pred - gold).joined()}
        table = pa.table({"encounter_id": gold.ids, **_columns(self.by_encounter), **wrong})
        return table.take(arrays.arrow(chosen[self.scored[chosen]]))

    def codes(self) -> pa.Table:
        table = pa.table({"code": arrays.texts(self.gold.codes), **_columns(self.by_code)})
        return table.take(arrays.arrow(np.flatnonzero(self.by_code.both)))


@dataclass(frozen=True, kw_only=True)
class Score(Result):
    name: str
    encounters: int
    sample: Scores
    interval: Interval  # of sample F1
    micro: Scores
    macro: Scores
    counts: Counts
    exact_match: float
    codes_per_encounter: Sizes
    shared: Shared | None
    second: Second | None
    by: str | None = None
    groups: tuple[Group, ...] = ()
    detail: Detail = field(repr=False, compare=False)

    def rows(self) -> list[Row]:
        if not self.groups:
            return super().rows()
        total = Group("total", self.encounters, self.sample.f1 or 0, self.interval, self.micro.f1)
        rows = [flat(group) | {"is_total": False} for group in self.groups]
        (whole,) = super().rows()
        return [*rows, whole | flat(total) | {"is_total": True}]

    def per_encounter(self) -> pd.DataFrame:
        """Each encounter's counts, scores, and missed and extra codes, by id."""
        return self.detail.encounters().to_pandas()

    def per_code(self) -> pd.DataFrame:
        """The counts and scores of each code on either side."""
        return self.detail.codes().to_pandas()


def _columns(tally: Tally) -> dict[str, pa.Array]:
    counts = {"tp": tally.tp, "fp": tally.pred - tally.tp, "fn": tally.gold - tally.tp}
    scores = {key: getattr(tally, key) for key in ("precision", "recall", "f1", "jaccard")}
    return {key: arrays.arrow(values) for key, values in (counts | scores).items()}


def score(study: Study, name: str | None = None, *, macro_over: MacroOver = "either") -> Score:
    """The score of the system of that name, or else of the first."""
    gold, pred = study.gold, study.systems[name or next(iter(study.systems))]
    everywhere, by_code = tallies(gold, pred)
    scored, notes = scorable(gold, pred)
    tally, answered = everywhere[scored], pred.seen[scored]
    counts = tally.counts()
    return Score(
        name=pred.name,
        encounters=len(tally),
        sample=tally.means(),
        interval=statistics.interval(Ratio.mean(tally.f1), None),
        micro=counts.scores(),
        macro=by_code[(by_code.gold if macro_over == "gold" else by_code.both) > 0].means(),
        counts=counts,
        exact_match=mean(tally.tp == tally.union),
        codes_per_encounter=Sizes(mean(tally.gold), mean(tally.pred)),
        shared=shared_score(tally, answered),
        second=None,
        detail=Detail(gold, pred, scored, everywhere, by_code),
        notes=notes,
    ).signed(macro_over=macro_over, **statistics.SETTINGS)


def shared_score(tally: Tally, answered: Mask) -> Shared | None:
    return None if answered.all() else Shared(int(answered.sum()), tally[answered].means().f1)


def scorable(*codings: CodeSets) -> tuple[Mask, tuple[Note, ...]]:
    """All encounters but those that a code list emptied on every side, and a note on those."""
    emptied = codesets.emptied(*codings)
    if emptied.all():
        raise InputError("No encounter has a code on the --codes list. Check the list.")
    count = int(emptied.sum())
    message = f"{counted(count, 'encounter')} with no code on the code list left out."
    return ~emptied, (Note("emptied", count, message),) if count else ()


def double_coded(gold: CodeSets, second: CodeSets) -> Mask:
    """The encounters that both teams coded."""
    both: Mask = gold.seen & second.seen
    if not (both & ~codesets.emptied(gold, second)).any():
        raise InputError(f"{gold.name} and {second.name} have no encounter left in common.")
    return both


def human_scale(result: Score, second: CodeSets | None, jaccard: float | None) -> Second | None:
    if second is not None:
        return _beside_team(result, second)
    if jaccard is None:
        return None
    ceiling, f1 = ceiling_of(jaccard), result.sample.f1
    gap = None if f1 is None else ceiling - f1
    return Second(None, jaccard, ceiling, None, f1, gap, system_interval=result.interval)


def _beside_team(result: Score, second: CodeSets) -> Second:
    """The system and the second team against gold, on the encounters that both teams coded."""
    detail = result.detail
    both = double_coded(detail.gold, second)
    ours, theirs = detail.scored & both, ~codesets.emptied(detail.gold, second) & both
    everywhere = by_encounter(detail.gold, second)
    team, system = everywhere[theirs], detail.by_encounter[ours]
    jaccard, f1, system_f1 = mean(team.jaccard), mean(team.f1), system.means().f1
    gap_interval = Interval()
    if system_f1 is not None:
        lead = Ratio.mean(everywhere.f1, theirs) - Ratio.mean(detail.by_encounter.f1, ours)
        gap_interval = statistics.interval(lead, None)
    return Second(
        encounters=len(team),
        jaccard=jaccard,
        ceiling=ceiling_of(jaccard),
        f1=f1,
        system_f1=system_f1,
        gap=None if system_f1 is None else f1 - system_f1,
        system_encounters=len(system),
        interval=statistics.interval(Ratio.mean(team.f1), None),
        system_interval=statistics.interval(Ratio.mean(system.f1), None),
        gap_interval=gap_interval,
    )


def by_group(result: Score, names: list[str], group: Ints) -> tuple[Group, ...]:
    """The score within each group. Weighted by their encounters, they give the total."""
    scored = np.flatnonzero(result.detail.scored)
    scored = scored[np.argsort(group[scored], kind="stable")]
    ends = np.cumsum(np.bincount(group[scored], minlength=len(names)))
    groups = []
    for name, members in zip(names, np.split(scored, ends[:-1]), strict=True):
        if len(tally := result.detail.by_encounter[members]):
            interval, micro = (
                statistics.interval(Ratio.mean(tally.f1), None),
                tally.counts().scores(),
            )
            groups.append(Group(name or "(blank)", len(tally), mean(tally.f1), interval, micro.f1))
    return tuple(sorted(groups, key=lambda each: each.name))
