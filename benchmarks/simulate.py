"""How often stylecode's intervals hold the truth and its tests cry wolf, on seeded synthetic data.

python simulate.py [TRIALS] prints the tables of docs/statistics.md. The tests run the same cases
with fewer trials. Each case makes one study from a random generator, and says yes or no.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from stylecode.analysis.agree import agree
from stylecode.analysis.describe import describe
from stylecode.core import arrays, codesets
from stylecode.core.codes import Systems
from stylecode.core.icd10cm import bundled
from stylecode.core.result import Result
from stylecode.core.settings import Settings
from stylecode.core.study import Clusters, Study
from stylecode.measures import groups, humans, statistics, systematic
from stylecode.measures.counts import Tally
from stylecode.measures.statistics import SIGNIFICANCE, Ratio

Rng = np.random.Generator
Case = Callable[[Rng], bool]
SIZES = (10, 30, 100)
# The chance that an encounter is coded badly, which gives a sample F1 of about 0.57 and 0.98.
SLIPS = {"0.57": 0.718, "0.98": 0.033}
VOCABULARY = 300
CODES = sorted(f"{'EIJMRZ'[i % 6]}{i // 6 + 10}.9" for i in range(VOCABULARY))


def rate(case: Case, trials: int) -> float:
    rng = np.random.default_rng(0)
    return sum(bool(case(rng)) for _ in range(trials)) / trials


def patients(rng: Rng, n: int, visits: str) -> np.ndarray:
    """Each encounter's patient. With "uneven" visits, a tenth of patients have half of them."""
    if visits == "uneven":
        return np.repeat(np.arange(n), rng.choice([1, 2, 12], n, p=[0.6, 0.3, 0.1]))[:n]
    return np.arange(n) // int(visits)


def chances(rng: Rng, patient: np.ndarray, *width: int) -> np.ndarray:
    """Uniform numbers, in which four visits of five repeat those of their patient."""
    own, shared = rng.random((2, len(patient), *width), np.float32)
    repeats = rng.random(len(patient)) < 0.8
    own[repeats] = shared[patient[repeats]]
    return own


@dataclass(frozen=True)
class Setting:
    """Where scores are simulated as counts: one to six codes an encounter."""

    n: int
    f1: str
    visits: str = "1"

    def draw(self, rng: Rng, *slips: float) -> tuple[list[Tally], np.ndarray | None]:
        """A system for each multiple of the chance to slip, and the clusters."""
        patient = patients(rng, self.n, self.visits)
        gold, systems = 1 + (6 * chances(rng, patient) ** 2).astype(int), []
        for multiple in slips:
            slip, found, extra = chances(rng, patient, 3).T
            is_bad = slip < SLIPS[self.f1] * multiple
            tp = np.where(is_bad, (found * (gold + 1) * 0.9).astype(int), gold)
            systems.append(Tally(tp, gold, tp + is_bad * (3 * extra).astype(int)))
        return systems, None if self.visits == "1" else patient


def sample(tally: Tally) -> Ratio:
    return Ratio.mean(tally.f1)


def micro(tally: Tally) -> Ratio:
    return Ratio(2 * tally.tp, tally.both)


FIGURES: dict[str, Callable[[Tally, Tally], Ratio]] = {
    "Sample F1": lambda a, _: sample(a),
    "Micro F1": lambda a, _: micro(a),
    "Difference in sample F1": lambda a, b: sample(a) - sample(b),
    "Difference in micro F1": lambda a, b: micro(a) - micro(b),
    "Codes per encounter": lambda a, _: Ratio(a.pred, a.gold > 0, (0, np.inf)),
}


@cache
def truth(figure: str, f1: str) -> float:
    """The figure on a million encounters."""
    systems, _ = Setting(1_000_000, f1).draw(np.random.default_rng(1), 1, 1.3)
    ratio = FIGURES[figure](*systems)
    return ratio.top.sum() / ratio.bottom.sum()


def covers(figure: str, setting: Setting, rng: Rng) -> bool:
    systems, clusters = setting.draw(rng, 1, 1.3)
    found = statistics.interval(FIGURES[figure](*systems), clusters)
    return found.low <= truth(figure, setting.f1) <= found.high


def pair_differs(average: Callable[[Tally], Ratio], setting: Setting, rng: Rng) -> bool:
    (a, b), clusters = setting.draw(rng, 1, 1)
    return statistics.paired_p_value(average(a) - average(b), clusters) < SIGNIFICANCE


def _placed(rng: Rng, n: int, clusters: np.ndarray | None, across: bool, p: list) -> np.ndarray:
    """A place for each encounter, which is its patient's unless patients go across places."""
    places = rng.choice(len(p), n, p=p)
    return places if across or clusters is None else places[clusters]


def groups_differ(across: bool, setting: Setting, rng: Rng) -> bool:
    (system,), clusters = setting.draw(rng, 1)
    site = _placed(rng, setting.n, clusters, across, [0.55, 0.25, 0.1, 0.05, 0.05])
    p_value = groups.differ(sample(system), site, clusters)
    return p_value is not None and p_value < SIGNIFICANCE


def has_trend(across: bool, setting: Setting, rng: Rng) -> bool:
    (system,), clusters = setting.draw(rng, 1)
    month = _placed(rng, setting.n, clusters, across, [0.4, 0.3, 0.15, 0.05, 0.05, 0.05])
    found = groups.trend(sample(system), month.astype(float), clusters)
    return found is not None and found[1] < SIGNIFICANCE


@dataclass(frozen=True)
class Coder:
    """A coder of Zipf-distributed codes, about 2.5 an encounter, who slips at random."""

    omits: float = 0.15  # of the true codes
    strays: float = 0.1  # for each encounter, spread evenly over all codes
    avoids: float = 0  # the share of the vocabulary that it seldom uses: its style

    def codes(self, rng: Rng, true: np.ndarray, patient: np.ndarray) -> np.ndarray:
        omit, stray = (chances(rng, patient, VOCABULARY) for _ in range(2))
        omits = np.where(rng.random(VOCABULARY) < self.avoids, 0.8, self.omits)
        return (true & (omit >= omits)) | (stray < self.strays / VOCABULARY)


def study(
    rng: Rng, n: int, visits: str, coders: list[Coder], systems: int = 0, turns: int = 0
) -> Study:
    """The last coders are systems. With `turns`, that many coders see each patient."""
    patient, ids = patients(rng, n, visits), arrays.texts(list(map(str, range(n))))
    weights = 1 / (2 + np.random.default_rng(0).permutation(VOCABULARY))
    true = chances(rng, patient, VOCABULARY) < 2.5 * weights / weights.sum()
    sees = rng.random((len(coders), n)).argsort(0)[:, patient] < (turns or len(coders))
    codings = []
    for i, (coder, seen) in enumerate(zip(coders, sees, strict=True)):
        keys = codesets.pack(
            ids, CODES, *np.nonzero(coder.codes(rng, true, patient) & seen[:, None])
        )
        coding = codesets.CodeSets(f"c{i}", ids, CODES, Systems(), keys, seen, seen & False)
        codings.append((coding.name, coding))
    people = len(coders) - systems
    return Study(
        dict(codings[:people]),
        dict(codings[people:]),
        Settings(),
        Result(),
        cluster=Clusters.of("patient", patient),
    )


def is_systematic(coders: list[Coder], n: int, visits: str, rng: Rng) -> bool:
    made = study(rng, n, visits, coders)
    disputes = systematic.Disputes.between(*made.humans.values())
    return systematic.p_value(disputes, made.clusters) < SIGNIFICANCE


def stands_out(turns: int, n: int, visits: str, rng: Rng) -> bool:
    found = agree(study(rng, n, visits, [Coder()] * 4, turns=turns))
    return any(coder.stands_out for coder in found.by_coder)


def habits_differ(turns: int, n: int, visits: str, rng: Rng) -> bool:
    found = describe(study(rng, n, visits, [Coder()] * 6, turns=turns), bundled())
    return any(each.significant for each in found.differences)


_AT_PARITY = [Coder(), Coder(), Coder(omits=0.24)]


@cache
def _true_gap() -> float:
    rng = np.random.default_rng(1)
    studies = (study(rng, 10_000, "1", _AT_PARITY, systems=1) for _ in range(20))
    return np.mean([humans.beside(each, "c2").gap.value for each in studies])


def passes_parity(n: int, visits: str, rng: Rng) -> bool:
    """For a system whose true gap to two human coders, about 5 points, is exactly the margin."""
    made = study(rng, n, visits, _AT_PARITY, systems=1)
    gap = statistics.interval(humans.beside(made, "c2").gap, made.clusters)
    return humans.verdict(gap, _true_gap()) == "level"


# Each takes a Setting.
SCORE_ALARMS = {
    "Two systems, sample F1": partial(pair_differs, sample),
    "Two systems, micro F1": partial(pair_differs, micro),
    "Five groups, patients within them": partial(groups_differ, False),
    "Five groups, patients across them": partial(groups_differ, True),
    "Trend, patients within months": partial(has_trend, False),
    "Trend, patients across months": partial(has_trend, True),
}
# Each takes the number of encounters, and the visits of a patient.
CODER_ALARMS = {
    "Systematic: two alike coders": partial(is_systematic, [Coder(), Coder()]),
    "Systematic: one omits 30% at random": partial(is_systematic, [Coder(0.05, 0), Coder(0.3, 0)]),
    "Systematic: it also adds 0.5 strays an encounter": partial(
        is_systematic, [Coder(0.05, 0.05), Coder(0.3, 0.5)]
    ),
    "Stands out: four alike coders": partial(stands_out, 0),
    "Stands out: the same, two to an encounter": partial(stands_out, 2),
    "`describe`: six alike coders": partial(habits_differ, 0),
    "`describe`: the same, one to an encounter": partial(habits_differ, 1),
    "`--parity` passes a system at the margin": passes_parity,
}
STYLE = partial(is_systematic, [Coder(), Coder(avoids=0.2)])
VISITS = ("1", "5", "uneven")


def pooled_rate(case: Callable[..., bool], n: int, trials: int) -> float:
    """Over all patterns of visits, with that many trials of each."""
    return np.mean([rate(partial(case, n, visits), trials) for visits in VISITS])


def is_slow(name: str) -> bool:
    return name.startswith(("Stands out", "`describe`"))


def tables(trials: int) -> Iterator[str]:
    def head(title: str, sizes: tuple[int, ...]) -> str:
        columns = [title, *(f"{n} encounters" for n in sizes)]
        return f"\n| {' | '.join(columns)} |\n|{' --- |' * len(columns)}"

    def row(name: str, cells: list[list[Case]], trials: int) -> str:
        rates = [[100 * rate(case, trials) for case in cell] for cell in cells]
        return f"| {name} | {' | '.join(f'{min(r):.1f} to {max(r):.1f}' for r in rates)} |"

    def in_settings(case: Callable[..., bool]) -> list[list[Case]]:
        return [[partial(case, Setting(n, f1, v)) for f1 in SLIPS for v in VISITS] for n in SIZES]

    yield head("Intervals that hold the truth, %", SIZES)
    for figure in FIGURES:
        yield row(figure, in_settings(partial(covers, figure)), trials)
    yield head("False alarms, %", SIZES)
    for name, case in SCORE_ALARMS.items():
        yield row(name, in_settings(case), trials // 2)
    yield head("Alarms, %", sizes := (30, 100, 300))
    for name, case in (
        CODER_ALARMS | {"True style: one avoids a fifth of all codes": STYLE}
    ).items():
        rates = (pooled_rate(case, n, trials // (20 if is_slow(name) else 4)) for n in sizes)
        yield f"| {name} | {' | '.join(f'{100 * each:.1f}' for each in rates)} |"


if __name__ == "__main__":
    for line in tables(int(sys.argv[1]) if len(sys.argv) > 1 else 2_000):
        print(line, flush=True)
