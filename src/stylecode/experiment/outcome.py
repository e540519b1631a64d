"""What a run found."""

from dataclasses import dataclass

from stylecode.analysis import statistics
from stylecode.analysis.counts import by_encounter
from stylecode.analysis.interval import Interval
from stylecode.inputs.load import load
from stylecode.options import Source
from stylecode.result import Result, Row, flat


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
    truth, *systems = load([("gold", gold), *(("pred", pred) for pred in preds)], {}).sets
    plain, matched, count = (by_encounter(truth, system).f1 for system in systems)
    gain, reach = statistics.mean(matched - plain), statistics.interval(matched - plain)
    share = statistics.ratio(count - plain, matched - plain) if abs(gain) > 1e-12 else None
    is_clear = reach.low is not None and reach.high is not None and reach.low * reach.high > 0
    interval = share.interval if share and is_clear else Interval()
    count_gain = statistics.mean(count - plain)
    return Recovery(name, method, gain, count_gain, share.value if share else None, interval)
