"""Which measure leads, and what each system is judged by: gold, or what the auditor accepts."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

from stylecode.core.arrays import Ints, Mask
from stylecode.core.audit import DISPUTED_ONLY
from stylecode.core.interval import Interval
from stylecode.core.study import Study
from stylecode.errors import InputError
from stylecode.measures import measure as measures
from stylecode.measures import statistics
from stylecode.measures.match import MacroOver, Match
from stylecode.measures.measure import AUDITED, Figure, Measure, joined
from stylecode.measures.statistics import Estimate, Ratio


@dataclass(frozen=True)
class Metric:
    """The headline figure. The gates apply to it."""

    name: str  # as --metric takes it
    label: str
    value: float | None
    interval: Interval  # both ends are None for a measure that has no honest interval
    encounters: int
    # What `pool` needs. Both are None for a measure that is no ratio of sums over encounters.
    out_of: float | None
    standard_error: float | None
    # With other human teams: how far the system is under their mean, where they coded too.
    gap: float | None = None
    gap_interval: Interval = field(default_factory=Interval)


class Judge:
    """Sets each coding of a study beside its references, and keeps what it has counted."""

    def __init__(
        self, study: Study, metric: str | None = None, macro_over: MacroOver = "either"
    ) -> None:
        self.study, self.macro_over = study, macro_over
        default = "map" if study.uncut else "sample_f1"
        self.measure, asks_for_audit = measures.find(metric or default)
        if asks_for_audit and study.audit is None:
            raise InputError(f"--metric {metric} is a score against an audit. Add --audit FILE.")
        self.has_audit = study.audit is not None and not study.audit.disputed_only
        if asks_for_audit and not self.has_audit:
            raise InputError(f"{DISPUTED_ONLY} It gives no {metric}.")
        self.is_audited = self.has_audit and self.measure.needs == "sets"
        self.name = AUDITED * self.is_audited + self.measure.name
        self.label = "audited " * self.is_audited + self.measure.label
        self.figure = cache(self._figure)
        self._matches, self.against_audit = cache(self._against), cache(self._against_audit)

    def against(self, name: str, human: str | None = None) -> Match:
        """Beside gold or another human coding, on the encounters that the humans concerned saw."""
        return self._matches(name, human)

    def _against(self, name: str, human: str | None) -> Match:
        study = self.study
        reference = study.gold if human is None else study.humans[human]
        if name in study.humans:
            team = study.humans[name]
            return Match(reference, team, reference.seen & team.seen, macro_over=self.macro_over)
        among = None if human is None else reference.seen & study.gold.seen
        ranking, has_sets = study.rankings.get(name), name not in study.uncut
        return Match(reference, study.systems[name], among, ranking, has_sets, self.macro_over)

    def _against_audit(self, name: str) -> tuple[Match, int]:
        """Beside what the auditor would accept, and how many of its codes have no verdict."""
        from stylecode.measures.audit import audited

        found = audited(self.study, name)
        among = found.targets.seen
        has_sets = name not in self.study.uncut
        return Match(
            found.targets, found.given, among, None, has_sets, self.macro_over
        ), found.unjudged

    def audited_teams(self) -> list[Match]:
        """The other human teams whose codes all have a verdict.

        Unjudged codes count as wrong, so a team with some would set the bar too low.
        """
        teams = (self.against_audit(team.name) for team in self.study.seconds)
        return [match for match, unjudged in teams if not unjudged]

    def match(self, name: str) -> Match:
        """What the headline is taken from."""
        return self.against_audit(name)[0] if self.is_audited else self.against(name)

    def _figure(self, name: str) -> Figure:
        """The headline figure of a system, which must have what the measure needs."""
        figure = self.measure.of(self.match(name))
        if figure is None and (way_out := _way_out(self.measure, self.match(name))):
            raise InputError(f"{name} has no {self.measure.label}: {way_out}.")
        return figure


def covered(figure: Figure, match: Match) -> Mask:
    """The encounters that a figure is over. A mean may skip some, as those with no principal."""
    if isinstance(figure, Ratio) and figure.bottom.dtype == bool:
        return figure.bottom.astype(bool, copy=False)
    return match.counted


def interval_of(figure: Figure, clusters: Ints | None) -> Interval:
    return estimate_of(figure, clusters).interval


def estimate_of(figure: Figure, clusters: Ints | None) -> Estimate:
    if isinstance(figure, Ratio):
        return statistics.estimate(figure, clusters)
    return Estimate(figure, Interval())


def over_runs(study: Study, figure_of: Callable[[str], Figure]) -> dict[str, Figure]:
    """Each system's figure, from that of each of its runs."""
    return {name: joined(list(map(figure_of, runs))) for name, runs in study.runs.items()}


def _way_out(measure: Measure, match: Match) -> str | None:
    if measure.needs == "ranking" and match.ranking is None:
        return (
            "that needs a score beside each code. If its codes are listed best first, add --ranked"
        )
    if measure.needs != "ranking" and not match.has_sets:
        return "it is a ranking. Choose its codes with --threshold SCORE, --top-k N or --tune"
    if measure.needs == "claims":
        return "gold and the system must both state what that needs. Choose another --metric"
    return None
