"""A system's score on the scale of human agreement."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from stylecode.analysis.ceiling import ceiling_of
from stylecode.core.arrays import Ints
from stylecode.core.interval import Interval
from stylecode.core.result import Input, Note
from stylecode.core.study import Study
from stylecode.errors import InputError
from stylecode.measures import planning, statistics
from stylecode.measures.humans import Beside, Verdict, verdict
from stylecode.measures.match import Match, encounter_means
from stylecode.measures.measure import MEASURES, SAMPLE_F1, Measure
from stylecode.measures.statistics import Ratio


@dataclass(frozen=True)
class Second:
    """The other human teams against gold. From a known Jaccard, `encounters` and `f1` are None."""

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
class Humans:
    """Whether the system is as good as a human coder, where both face the same references."""

    coders: int
    encounters: int
    f1: float | None
    system_f1: float | None
    gap: float | None  # how far the system is under the humans
    interval: Interval  # of the gap
    verdict: Verdict
    margin: float  # the system is level if the gap's whole interval is under this
    f1_interval: Interval
    system_interval: Interval
    to_settle: planning.Settling | None  # where the verdict is undecided


def sides(measure: Measure, system: Match, teams: Sequence[Match]) -> Beside | None:
    """The teams' mean and the system, by one measure, on the encounters that a team coded too."""
    own, theirs = measure.of(system), [measure.of(team) for team in teams]
    ratios = [each for each in theirs if isinstance(each, Ratio)]
    if not teams or len(ratios) < len(teams) or not isinstance(own, Ratio):
        return None
    covered = np.any([team.counted if team.among is None else team.among for team in teams], axis=0)
    return Beside(encounter_means(ratios), own.on(covered))


def from_teams(system: Match, teams: Sequence[Match], clusters: Ints | None) -> Second | None:
    if not (f1 := sides(SAMPLE_F1, system, teams)):
        return None
    for team in (team for team in teams if not team.counted.any()):
        raise InputError(f"{team.gold.name} and {team.pred.name} have no encounter left in common.")
    agreement = sides(MEASURES["sample_jaccard"], system, teams)
    jaccard = (agreement and agreement.humans.value) or 0.0
    return Second(
        encounters=int(f1.humans.bottom.sum()),
        jaccard=jaccard,
        ceiling=ceiling_of(jaccard),
        f1=f1.humans.value,
        system_f1=f1.system.value,
        gap=f1.gap.value,
        system_encounters=int(f1.system.bottom.sum()),
        interval=statistics.interval(f1.humans, clusters),
        system_interval=statistics.interval(f1.system, clusters),
        gap_interval=statistics.interval(f1.gap, clusters),
    )


def from_jaccard(jaccard: float, f1: float | None, interval: Interval) -> Second:
    ceiling = ceiling_of(jaccard)
    if f1 is None or interval.low is None or interval.high is None:
        return Second(None, jaccard, ceiling, None, None, None)
    gap = Interval(ceiling - interval.high, ceiling - interval.low)
    return Second(None, jaccard, ceiling, None, f1, ceiling - f1, None, Interval(), interval, gap)


def judged(both: Beside, coders: int, margin: float, clusters: Ints | None) -> Humans:
    gap, encounters = statistics.estimate(both.gap, clusters), int(both.humans.bottom.sum())
    found = verdict(gap.interval, margin)
    return Humans(
        coders=coders,
        encounters=encounters,
        f1=both.humans.value,
        system_f1=both.system.value,
        gap=gap.value,
        interval=gap.interval,
        verdict=found,
        margin=margin,
        f1_interval=statistics.interval(both.humans, clusters),
        system_interval=statistics.interval(both.system, clusters),
        to_settle=planning.to_settle(gap, encounters, (0, margin))
        if found == "undecided"
        else None,
    )


def is_a_human(study: Study, system: str) -> Note | None:
    """A system that is one of the humans would be scored against itself, and gets no verdict."""
    own = study.systems[system]
    inputs = [each for each in study.basis.inputs if each.role == "pred"]
    source = inputs[list(study.systems).index(system)]
    for human, read in zip(study.humans.values(), _human_inputs(study), strict=True):
        if read.name == source.name and np.array_equal(human.keys, own.keys):
            message = f"{system} is one of the human codings, so it is not set beside them."
            return Note("system_is_human", 1, message)
    return None


def _human_inputs(study: Study) -> list[Input]:
    return [each for each in study.basis.inputs if each.role in ("gold", "second")]
