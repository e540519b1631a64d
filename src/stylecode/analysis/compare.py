"""Which of several systems is better, on the same encounters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from stylecode import progress
from stylecode.analysis import leads
from stylecode.analysis.groups import Group, Grouping, GroupTest, breakdown, corrected
from stylecode.analysis.headline import Judge, interval_of, over_runs
from stylecode.analysis.human_scale import Humans
from stylecode.analysis.leads import Pair
from stylecode.analysis.score import Asked, Audited, Score, scored, signature
from stylecode.analysis.teams import Teams, against_other_golds, by_team
from stylecode.core.interval import Interval
from stylecode.core.result import Note, Result, Row, flat
from stylecode.core.study import Clusters
from stylecode.measures.claims import Claims
from stylecode.measures.frequency import Band
from stylecode.measures.match import Match
from stylecode.measures.measure import MEASURES, SAMPLE_F1, Figure, precision_at, value_of
from stylecode.measures.rankings import RankingScores
from stylecode.measures.sets import Shared, scorable
from stylecode.measures.statistics import Ratio

# What papers on ICD coding report, in their order.
PAPER_MEASURES = (
    *(MEASURES[name] for name in ("auc_micro", "auc_macro", "micro_f1", "macro_f1", "exact_match")),
    *map(precision_at, (8, 15)),
    *(MEASURES[name] for name in ("r_precision", "map")),
)


@dataclass(frozen=True)
class OverRuns:
    mean: float | None
    sd: float | None  # the sample standard deviation; None for one run


@dataclass(frozen=True, kw_only=True)
class Ranked(Claims):
    """One system. With several runs its figures are their means, and its detail is left out."""

    name: str
    rank: int
    value: float | None  # of the headline measure
    interval: Interval
    sd: float | None
    runs: int
    f1: float | None  # against gold
    micro_f1: float | None
    figures: dict[str, OverRuns]  # those that papers report
    answered: float
    drop: float | None  # under the first system given
    drop_interval: Interval
    shared: Shared | None = None
    humans: Humans | None = None
    audited: Audited | None = None
    ranking: RankingScores | None = None
    by_frequency: tuple[Band, ...] = ()
    groups: tuple[Group, ...] = ()
    groups_differ: GroupTest | None = None
    scores: tuple[Score, ...] = field(repr=False, compare=False)  # of each run


@dataclass(frozen=True)
class Standing:
    name: str
    rank: int
    value: float | None
    interval: Interval


@dataclass(frozen=True)
class Common:
    """The comparison on the encounters that every system answered."""

    encounters: int
    systems: tuple[Standing, ...]  # best first
    pairs: tuple[Pair, ...]


@dataclass(frozen=True, kw_only=True)
class Comparison(Result):
    metric: str
    label: str
    encounters: int
    systems: tuple[Ranked, ...]  # best first
    pairs: tuple[Pair, ...]
    first: str
    max_drop: float | None  # the greatest drop of any other system
    shared: Common | None  # where the systems answered different encounters
    jaccard: float | None
    ceiling: float | None
    style_margin: float | None  # 1 - ceiling, for a known Jaccard
    second: Teams | None
    by: str | None
    clusters: Clusters | None

    def rows(self) -> list[Row]:
        about = {system.name: flat(system) for system in self.systems}
        for each in self.second.systems if self.second else ():
            about[each.name] |= flat(each)
        (whole,) = super().rows()
        return [
            flat(pair) | flat(about[pair.a], "a.") | flat(about[pair.b], "b.") | whole
            for pair in self.pairs
        ] or [each | whole for each in about.values()]


def compare(judge: Judge, asked: Asked) -> Comparison:
    """Each system's figures are those that `score` gives it, whatever the other systems hold."""
    study, clusters = judge.study, judge.study.clusters
    given = over_runs(study, judge.figure)
    figures = _best_first(given)
    first = next(iter(given))
    systems: list[Ranked] = []
    for standing in _standings(figures, judge):
        progress.step("Scoring", len(systems), len(figures))
        systems.append(_ranked(judge, asked, standing, figures[standing.name], given[first]))
    if asked.by:
        systems = _with_groups(judge, asked.by, systems)
    pairs, teams, second = leads.tested(figures, clusters), None, systems[0].scores[0].second
    if study.seconds:
        pairs = against_other_golds(judge, list(figures), pairs)
        teams = by_team(judge, list(figures), pairs, second.f1 if second else None)
    is_bounded = asked.jaccard is not None and judge.name == SAMPLE_F1.name
    if second and is_bounded:
        pairs = [leads.with_known_ceiling(pair, second.ceiling) for pair in pairs]
    drops = [each.drop for each in systems if each.name != first]
    return Comparison(
        metric=judge.name,
        label=judge.label,
        encounters=max(run.metric.encounters for each in systems for run in each.scores),
        systems=tuple(systems),
        pairs=tuple(pairs),
        first=first,
        max_drop=None if None in drops else max((drop or 0 for drop in drops), default=None),
        shared=_common(judge),
        jaccard=second.jaccard if second else None,
        ceiling=second.ceiling if second else None,
        style_margin=1 - second.ceiling if second and is_bounded else None,
        second=teams,
        by=", ".join(asked.by) or None,
        clusters=study.cluster,
        notes=_notes(judge, systems),
    ).signed(**signature(judge, asked))


def _summary(values: Sequence[float | None]) -> OverRuns:
    known = [value for value in values if value is not None]
    if len(known) < len(values):
        return OverRuns(None, None)
    return OverRuns(float(np.mean(known)), float(np.std(known, ddof=1)) if len(known) > 1 else None)


def _best_first(figures: Mapping[str, Figure]) -> dict[str, Figure]:
    rank = dict(zip(figures, leads.ranks(list(map(value_of, figures.values()))), strict=True))
    return {name: figures[name] for name in sorted(figures, key=rank.__getitem__)}


def _standings(figures: Mapping[str, Figure], judge: Judge) -> tuple[Standing, ...]:
    values = list(map(value_of, figures.values()))
    intervals = (interval_of(figure, judge.study.clusters) for figure in figures.values())
    return tuple(map(Standing, figures, leads.ranks(values), values, intervals))


def _ranked(
    judge: Judge, asked: Asked, standing: Standing, figure: Figure, first: Figure
) -> Ranked:
    runs = [scored(judge, run, replace(asked, by=())) for run in judge.study.runs[standing.name]]
    figures = {
        measure.name: _summary([value_of(measure.of(run.match)) for run in runs])
        for measure in (SAMPLE_F1, *PAPER_MEASURES)
    }
    start = value_of(first)
    details = ("shared", "humans", "audited", "ranking", "by_frequency", *vars(Claims()))
    return Ranked(
        **vars(standing),
        **{name: getattr(runs[0], name) for name in details if len(runs) == 1},
        sd=_summary([run.metric.value for run in runs]).sd,
        runs=len(runs),
        f1=_summary([run.sample.f1 for run in runs]).mean,
        micro_f1=figures["micro_f1"].mean,
        figures=figures,
        answered=float(np.mean([run.answered for run in runs])),
        drop=None if start is None or standing.value is None else start - standing.value,
        drop_interval=interval_of(
            first - figure if isinstance(first, Ratio) and isinstance(figure, Ratio) else None,
            judge.study.clusters,
        ),
        scores=tuple(runs),
    )


def _with_groups(judge: Judge, by: Sequence[str], systems: Sequence[Ranked]) -> list[Ranked]:
    grouping = Grouping.of(judge.study, by)
    found = [breakdown(judge, grouping, judge.study.runs[each.name]) for each in systems]
    tests = corrected([test for _, test in found])
    return [
        replace(system, groups=groups, groups_differ=test)
        for system, (groups, _), test in zip(systems, found, tests, strict=True)
    ]


def _common(judge: Judge) -> Common | None:
    study = judge.study
    seen = [system.seen for system in study.systems.values()]
    answered = np.all(seen, axis=0)
    if np.array_equal(answered, np.any(seen, axis=0)):
        return None

    def narrowed(name: str) -> Match:
        match = judge.match(name)
        return replace(match, among=match.counted & answered)

    matches = {name: narrowed(name) for name in study.systems}
    figures = _best_first(over_runs(study, lambda name: judge.measure.of(matches[name])))
    size = int(np.any([match.counted for match in matches.values()], axis=0).sum())
    return Common(size, _standings(figures, judge), tuple(leads.tested(figures, study.clusters)))


def _notes(judge: Judge, systems: Sequence[Ranked]) -> tuple[Note, ...]:
    study = judge.study
    keep, notes = scorable(study.gold, *study.systems.values())
    runs = [run for each in systems for run in each.scores]
    notes += tuple(dict.fromkeys(n for run in runs for n in run.notes if n.kind != "emptied"))
    if uneven := int(np.any([keep & ~run.match.counted for run in runs], axis=0).sum()):
        message = f"The code list leaves {uneven:,} of the encounters out of only some scores."
        notes += (Note("partly_emptied", uneven, message),)
    return notes
