"""Systems against each human team in turn: a lead that depends on whose codes are gold is style."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stylecode.analysis import leads
from stylecode.analysis.headline import Judge, over_runs
from stylecode.analysis.leads import Pair
from stylecode.measures.match import encounter_means
from stylecode.measures.measure import SAMPLE_F1, Figure, value_of
from stylecode.measures.statistics import Ratio


@dataclass(frozen=True)
class ByTeam:
    name: str
    gold_f1: float | None
    gold_rank: int
    second_f1: float | None  # the mean over the other teams
    second_rank: int


@dataclass(frozen=True)
class Teams:
    """The systems against gold and against the other human teams, where those coded too."""

    encounters: int | None
    f1: float | None  # the other teams' own, against gold
    systems: tuple[ByTeam, ...]
    # True if every lead is significant against every human coding, False if one reverses, and
    # otherwise None.
    order_holds: bool | None


def against_other_golds(judge: Judge, order: Sequence[str], pairs: list[Pair]) -> list[Pair]:
    """Test each lead again with each other human coding as gold. An audit has settled that."""
    if judge.is_audited:
        return pairs

    def tested(team: str) -> list[Pair]:
        figures = over_runs(judge.study, lambda run: judge.measure.of(judge.against(run, team)))
        return leads.tested({name: figures[name] for name in order}, judge.study.clusters)

    others = {team.name: tested(team.name) for team in judge.study.seconds}
    return [
        leads.with_other_golds(pair, {team: own[i] for team, own in others.items()})
        for i, pair in enumerate(pairs)
    ]


def by_team(judge: Judge, order: Sequence[str], pairs: Sequence[Pair], f1: float | None) -> Teams:
    study = judge.study
    covered = np.any([team.seen for team in study.seconds], axis=0) & study.gold.seen

    def scores(humans: Sequence[str | None]) -> list[float | None]:
        def of_run(run: str) -> Figure:
            found = [SAMPLE_F1.of(judge.against(run, human)) for human in humans]
            ratios = [each for each in found if isinstance(each, Ratio)]
            return encounter_means(ratios).on(covered) if ratios else None

        figures = over_runs(study, of_run)
        return [value_of(figures[name]) for name in order]

    gold, others = scores([None]), scores([team.name for team in study.seconds])
    systems = tuple(map(ByTeam, order, gold, leads.ranks(gold), others, leads.ranks(others)))
    holds: bool | None = all(pair.may_be_style is False for pair in pairs) or None
    if any(pair.difference and leads.reverses(pair.against) for pair in pairs):
        holds = False
    return Teams(int(covered.sum()), f1, systems, holds)
