"""Everything that the report shows, gathered from the other analyses."""

from dataclasses import dataclass

import numpy as np

from stylecode.analysis import compare as comparison
from stylecode.analysis import explain as loss
from stylecode.analysis import score as scoring
from stylecode.analysis.agree import TOP
from stylecode.analysis.compare import Comparison
from stylecode.analysis.explain import Explanation
from stylecode.analysis.headline import Judge
from stylecode.analysis.score import Score
from stylecode.analysis.split import Split
from stylecode.core import arrays
from stylecode.core.result import Result, Row
from stylecode.core.study import Study

BANDS = ("0", "under 25", "25 to 50", "50 to 75", "75 to 100", "100")


@dataclass(frozen=True)
class Band:
    f1: str  # a range includes its lower end
    encounters: int
    share: float


@dataclass(frozen=True)
class Encounter:
    encounter_id: str
    f1: float
    missed: tuple[str, ...]
    extra: tuple[str, ...]


@dataclass(frozen=True)
class Findings:
    """What is known of one system."""

    score: Score
    explanation: Explanation
    distribution: tuple[Band, ...]
    worst: tuple[Encounter, ...]


@dataclass(frozen=True, kw_only=True)
class Report(Result):
    systems: tuple[Findings, ...]  # best first
    comparison: Comparison | None
    split: Split | None = None

    def rows(self) -> list[Row]:
        return [row for system in self.systems for row in system.score.rows()]


def gather(
    study: Study,
    jaccard: float | None,
) -> Report:
    found, judge, asked = [], Judge(study), scoring.Asked(jaccard=jaccard)
    for name in study.systems:
        score = scoring.scored(judge, name, asked)
        found.append(
            Findings(score, loss.explain(study, name), _distribution(score), _worst(score))
        )
    found.sort(key=lambda each: -(each.score.sample.f1 or 0))
    compared = comparison.compare(judge, asked) if len(found) > 1 else None
    notes = tuple(dict.fromkeys(note for each in found for note in each.score.notes))
    signature = found[0].score.signature
    return Report(systems=tuple(found), comparison=compared, notes=notes, signature=signature)


def _distribution(score: Score) -> tuple[Band, ...]:
    f1 = score.match.by_encounter[score.match.counted].f1
    counts = np.bincount((f1 > 0) + (4 * f1).astype(int), minlength=len(BANDS)).tolist()
    return tuple(Band(band, n, n / len(f1)) for band, n in zip(BANDS, counts, strict=True))


def _worst(score: Score) -> tuple[Encounter, ...]:
    """The lowest scores; among equals, those with the most codes, and then by id."""
    gold, pred, tally = score.match.gold, score.match.pred, score.match.by_encounter
    cutoff = np.sort(tally.f1)[:TOP][-1]
    low = np.flatnonzero((tally.f1 <= cutoff) & (tally.f1 < 1))
    low = low[arrays.order(arrays.take(gold.ids, low))]
    worst = []
    for i in low[np.lexsort((-tally.both[low], tally.f1[low]))][:TOP].tolist():
        ours, theirs = set(gold.of(i)), set(pred.of(i))
        missed, extra = tuple(sorted(ours - theirs)), tuple(sorted(theirs - ours))
        worst.append(Encounter(gold.ids[i].as_py(), float(tally.f1[i]), missed, extra))
    return tuple(worst)
