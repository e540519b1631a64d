"""What a run found."""

from dataclasses import dataclass

from stylecode.align.load import against_gold
from stylecode.core.interval import Interval
from stylecode.core.result import Result, Row, flat
from stylecode.core.settings import Source
from stylecode.measures import statistics
from stylecode.measures.counts import by_encounter
from stylecode.measures.statistics import Ratio


@dataclass(frozen=True)
class Measured:
    set: str
    method: str
    condition: str
    uses_answers: bool
    encounters: int
    failures: int
    f1: float | None  # None until every encounter has an answer
    path: str | None


@dataclass(frozen=True)
class Recovery:
    """The share of the matched style's gain that a count alone recovers."""

    set: str
    method: str
    matched_gain: float
    count_gain: float
    share: float | None
    interval: Interval  # none if the matched gain may be 0, since the share then has no bounds


@dataclass(frozen=True)
class Failure:
    set: str
    step: str
    encounter_id: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class Run(Result):
    output: str
    dry_run: bool = False
    calls: int  # in a dry run, the most that it would take
    reused: int = 0
    prompt: str | None = None
    arms: tuple[Measured, ...] = ()
    count_only: tuple[Recovery, ...] = ()
    failures: tuple[Failure, ...] = ()

    def rows(self) -> list[Row]:
        return list(map(flat, self.arms)) or super().rows()


def recovery(name: str, method: str, gold: Source, *preds: Source) -> Recovery:
    """`preds` are those without style, with the matched style, and with a count only."""
    study = against_gold(gold, preds)
    truth, systems = study.gold, study.systems.values()
    plain, matched, count = (by_encounter(truth, system).f1 for system in systems)
    gain, reach = (
        statistics.mean(matched - plain),
        statistics.interval(Ratio.mean(matched) - Ratio.mean(plain), None),
    )
    share = (
        statistics.estimate(Ratio(count - plain, matched - plain), None)
        if abs(gain) > 1e-12
        else None
    )
    is_clear = reach.low is not None and reach.high is not None and reach.low * reach.high > 0
    interval = share.interval if share and is_clear else Interval()
    count_gain = statistics.mean(count - plain)
    return Recovery(name, method, gain, count_gain, share.value if share else None, interval)
