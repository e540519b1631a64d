"""The measures that can be a headline, each declared once.

A measure takes a Match to per-encounter statistics, a Ratio, from which its value, its interval and
its tests all follow. A few are no ratio of sums over encounters. Those give a bare value, and have
neither interval nor test: resampling encounters changes which codes a macro average covers.
"""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from stylecode.errors import InputError, quoted
from stylecode.measures import claims
from stylecode.measures.counts import SCORES
from stylecode.measures.match import Match, mean_of_runs
from stylecode.measures.statistics import Ratio

Figure = Ratio | float | None
AUDITED = "audited_"


@dataclass(frozen=True)
class Measure:
    name: str
    label: str
    needs: Literal["sets", "ranking", "claims"]
    take: Callable[[Match], Figure]

    def of(self, match: Match) -> Figure:
        """None where the match lacks what this measure needs."""
        has_it = match.ranking is not None if self.needs == "ranking" else match.has_sets
        return self.take(match) if has_it else None


def value_of(figure: Figure) -> float | None:
    return figure.value if isinstance(figure, Ratio) else figure


def joined(runs: Sequence[Figure]) -> Figure:
    """A system's figure from those of its runs: their mean."""
    ratios = [run for run in runs if isinstance(run, Ratio)]
    if len(ratios) == len(runs):
        return mean_of_runs(ratios)
    values = [value for run in runs if (value := value_of(run)) is not None]
    return math.fsum(values) / len(runs) if len(values) == len(runs) else None


def _averages(score: str, label: str) -> Iterator[Measure]:
    """One of precision, recall, F1 and Jaccard, averaged in each of the three ways."""

    def sample(match: Match) -> Figure:
        return match.mean(getattr(match.by_encounter, score))

    def micro(match: Match) -> Figure:
        pooled = Ratio(*match.by_encounter.fraction(score)).on(match.counted)
        value: float | None = getattr(match.by_encounter[match.counted].counts().scores(), score)
        return value if pooled.value is None else pooled

    def macro(match: Match) -> Figure:
        value: float | None = getattr(match.macro_codes.means(), score)
        return value

    yield Measure(f"sample_{score}", label, "sets", sample)
    yield Measure(f"micro_{score}", f"micro {label}", "sets", micro)
    yield Measure(f"macro_{score}", f"macro {label}", "sets", macro)


def _on_claims(take: Callable[..., Ratio | None]) -> Callable[[Match], Figure]:
    return lambda match: (ratio := take(match.gold, match.pred)) and ratio.on(match.counted)


def _exact_match(match: Match) -> Figure:
    return match.mean(np.equal(match.by_encounter.tp, match.by_encounter.union))


_ALL = (
    *(measure for score, label in SCORES.items() for measure in _averages(score, label)),
    Measure("exact_match", "exact match", "sets", _exact_match),
    Measure("map", "MAP", "ranking", lambda match: match.ranks.average_precision),
    Measure("r_precision", "R-precision", "ranking", lambda match: match.ranks.r_precision),
    Measure("auc_micro", "micro AUC", "ranking", lambda match: match.ranks.auc_micro),
    Measure("auc_macro", "macro AUC", "ranking", lambda match: match.ranks.auc_macro),
    Measure("principal", "principal accuracy", "claims", _on_claims(claims.principal)),
    Measure("units", "units accuracy", "claims", _on_claims(claims.units)),
    Measure(
        "visit_level", "visit-level accuracy", "claims", _on_claims(claims.visit_level_accuracy)
    ),
    Measure("answered", "share answered", "claims", lambda match: match.mean(match.pred.seen)),
)
MEASURES = {measure.name: measure for measure in _ALL}
SAMPLE_F1 = MEASURES["sample_f1"]
_ALIASES = {
    **{score: f"sample_{score}" for score in SCORES},
    "micro_auc": "auc_micro",
    "macro_auc": "auc_macro",
    "visit_levels": "visit_level",
}


def find(typed: str) -> tuple[Measure, bool]:
    """The measure of this name, or of this JSON key, and whether its audited form is asked for."""
    name = re.sub(r"[-. ]", "_", typed.strip().lower())
    is_audited = name.startswith(AUDITED)
    name = re.sub(rf"^(?:{AUDITED}|ranking_)|_accuracy$", "", name)
    if at := re.fullmatch(r"(p|precision|r|recall)(?:@|_at_)([1-9][0-9]{0,5})", name):
        measure: Measure | None = (
            precision_at(int(at[2])) if at[1][0] == "p" else recall_at(int(at[2]))
        )
    else:
        measure = MEASURES.get(_ALIASES.get(name, name))
    if measure is None or (is_audited and measure.needs != "sets"):
        others = ", ".join(name for name in MEASURES if name.partition("_")[2] not in SCORES)
        raise InputError(
            f"--metric: there is no measure {quoted(typed)}. There are sample_, micro_ and macro_ "
            f"before {', '.join(SCORES)}; and {others}, r_precision, p@K, r@K."
        )
    return measure, is_audited


def precision_at(k: int) -> Measure:
    return Measure(f"p@{k}", f"P@{k}", "ranking", lambda match: match.ranks.precision_at(k))


def recall_at(k: int) -> Measure:
    return Measure(f"r@{k}", f"R@{k}", "ranking", lambda match: match.ranks.recall_at(k))
