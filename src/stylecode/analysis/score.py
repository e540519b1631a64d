"""How good one coder is: against gold, beside human coders, and by what an auditor would accept."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from stylecode.analysis import detail, human_scale
from stylecode.analysis.headline import Judge, Metric, covered, estimate_of, interval_of
from stylecode.analysis.human_scale import Humans, Second
from stylecode.core.interval import Interval
from stylecode.core.result import Note, Result, Row, flat
from stylecode.core.sketch import sketch
from stylecode.core.study import Clusters, Study
from stylecode.errors import InputError, counted
from stylecode.measures import humans, statistics
from stylecode.measures.claims import Claims, claims
from stylecode.measures.frequency import Band, by_frequency
from stylecode.measures.match import MacroOver, Match
from stylecode.measures.measure import SAMPLE_F1
from stylecode.measures.rankings import RankingScores
from stylecode.measures.sets import SetScores, scorable, set_scores
from stylecode.measures.statistics import Ratio

if TYPE_CHECKING:
    import pandas as pd

    from stylecode.analysis.groups import Group, GroupTest

AT = (5, 8, 15)


@dataclass(frozen=True, kw_only=True)
class Audited(SetScores):
    """The score against what the auditor would accept, on the audited encounters."""

    interval: Interval
    unjudged: int  # the system's codes without a verdict, which count against it
    humans: Humans | None  # the other human teams, judged the same way


@dataclass(frozen=True, kw_only=True)
class Score(Result, Claims, SetScores):
    name: str
    metric: Metric
    interval: Interval  # of the headline's measure, against gold
    answered: float  # the share of gold's encounters that the predictions have
    second: Second | None = None
    humans: Humans | None = None
    audited: Audited | None = None
    ranking: RankingScores | None = None
    by_frequency: tuple[Band, ...] = ()
    by: str | None = None
    groups: tuple[Group, ...] = ()
    groups_differ: GroupTest | None = None
    clusters: Clusters | None = None
    match: Match = field(repr=False, compare=False)
    ids_name_patients: bool = field(repr=False)

    @property
    def sketch(self) -> str:
        """Lets `pool` tell whether two stored results share encounters."""
        return "" if self.ids_name_patients else sketch(self.match.gold.ids)

    def to_dict(self) -> Row:
        return super().to_dict() | {"sketch": self.sketch}

    def rows(self) -> list[Row]:
        (whole,) = super().rows()
        del whole["sketch"]
        if not self.groups:
            return [whole]
        metric, scores = self.metric, self.audited or self
        total = replace(
            self.groups[0],
            name="total",
            encounters=metric.encounters,
            value=metric.value,
            interval=metric.interval,
            f1=scores.sample.f1,
            micro_f1=scores.micro.f1,
        )
        rows = [flat(group) | {"is_total": False} for group in self.groups]
        return [*rows, whole | flat(total) | {"is_total": True}]

    def per_encounter(self) -> pd.DataFrame:
        """Each encounter's counts, scores, and missed and extra codes against gold, by id."""
        return detail.by_encounter(self.match).to_pandas()

    def per_code(self) -> pd.DataFrame:
        """The counts and scores against gold of each code on either side."""
        return detail.by_code(self.match).to_pandas()


@dataclass(frozen=True, kw_only=True)
class Asked:
    """What is asked of each system, beyond its headline."""

    jaccard: float | None = None  # a known agreement between human coders
    margin: float = humans.MARGIN
    at: Sequence[int] = AT
    by: Sequence[str] = ()


def score(study: Study, metric: str | None = None, macro_over: MacroOver = "either") -> Score:
    """The plain score of a study's first system."""
    return scored(Judge(study, metric, macro_over), next(iter(study.systems)), Asked())


def scored(judge: Judge, name: str, asked: Asked) -> Score:
    study, match = judge.study, judge.against(name)
    _, notes = scorable(match.gold, match.pred)
    metric, sets = _metric(judge, name), set_scores(match)
    interval = (
        interval_of(judge.measure.of(match), study.clusters)
        if judge.is_audited
        else metric.interval
    )
    result = Score(
        **vars(sets),
        **vars(
            claims(match.gold, match.pred, match.counted, study.clusters)
            if match.has_sets
            else Claims()
        ),
        name=name,
        metric=metric,
        interval=interval,
        answered=statistics.mean(match.pred.seen[match.counted]),
        audited=_audited(judge, name, asked.margin) if judge.has_audit else None,
        clusters=study.cluster,
        ids_name_patients=study.places is not None,
        match=match,
        notes=(*notes, *_unjudged_teams(judge)),
    )
    if match.ranking is not None:
        result = replace(result, ranking=match.ranks.summary(asked.at)).noting(*match.ranks.notes)
    if match.has_sets:
        result = _beside_humans(result, judge, asked)
    if study.training is not None:
        if not match.has_sets:
            raise InputError(
                "--train breaks down sets of codes. Add --threshold, --top-k or --tune."
            )
        result = replace(
            result, by_frequency=by_frequency(match.by_code, study.training, match.macro_covers)
        )
    if asked.by:
        from stylecode.analysis.groups import Grouping, breakdown

        groups, test = breakdown(judge, Grouping.of(study, asked.by), [name])
        result = replace(result, by=", ".join(asked.by), groups=groups, groups_differ=test)
    return result.signed(**signature(judge, asked))


def signature(judge: Judge, asked: Asked) -> dict[str, object]:
    return {
        "metric": None if judge.name == SAMPLE_F1.name else judge.name,
        "macro_over": judge.macro_over,
        "jaccard": asked.jaccard,
        "parity": None if asked.margin == humans.MARGIN else f"{100 * asked.margin:g}",
        **statistics.SETTINGS,
    }


def _metric(judge: Judge, name: str) -> Metric:
    match, figure, clusters = judge.match(name), judge.figure(name), judge.study.clusters
    found = estimate_of(figure, clusters)
    out_of = statistics.total(figure.bottom) if isinstance(figure, Ratio) else None
    metric = Metric(
        judge.name,
        judge.label,
        found.value,
        found.interval,
        int(covered(figure, match).sum()),
        out_of,
        found.error,
    )
    teams = [judge.against(team.name) for team in judge.study.seconds]
    teams = judge.audited_teams() if judge.is_audited else teams
    if both := human_scale.sides(judge.measure, match, teams):
        return replace(metric, gap=both.gap.value, gap_interval=interval_of(both.gap, clusters))
    return metric


def _beside_humans(result: Score, judge: Judge, asked: Asked) -> Score:
    study, match = judge.study, result.match
    if asked.jaccard is not None:
        interval = interval_of(SAMPLE_F1.of(match), study.clusters)
        return replace(
            result, second=human_scale.from_jaccard(asked.jaccard, result.sample.f1, interval)
        )
    if not study.seconds:
        return result
    teams = [judge.against(team.name) for team in study.seconds]
    result = replace(result, second=human_scale.from_teams(match, teams, study.clusters))
    if note := human_scale.is_a_human(study, result.name):
        return result.noting(note)
    others = [judge.against(result.name, team.name) for team in study.seconds]
    both = humans.beside(study, result.name, [match, *teams, *others])
    return replace(
        result, humans=human_scale.judged(both, len(study.humans), asked.margin, study.clusters)
    )


def _audited(judge: Judge, name: str, margin: float) -> Audited:
    study, (match, unjudged) = judge.study, judge.against_audit(name)
    teams = judge.audited_teams()
    both, beside = human_scale.sides(SAMPLE_F1, match, teams), None
    if both and both.gap.value is not None and not human_scale.is_a_human(study, name):
        beside = human_scale.judged(both, len(teams), margin, study.clusters)
    measure = judge.measure if judge.is_audited else SAMPLE_F1
    interval = interval_of(measure.of(match), study.clusters)
    return Audited(**vars(set_scores(match)), interval=interval, unjudged=unjudged, humans=beside)


def _unjudged_teams(judge: Judge) -> Iterator[Note]:
    for team in judge.study.seconds if judge.has_audit else ():
        if count := judge.against_audit(team.name)[1]:
            message = (
                f"The audit has no verdict on {counted(count, 'code')} of {team.name}, so that "
                "team is left out of the audited figures. To use it, put it on the worksheet."
            )
            yield Note("unjudged_team", count, message)
