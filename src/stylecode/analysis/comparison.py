"""Which of several systems is better, on the same encounters.

Each pair gets a paired sign-flip test, and Holm's correction covers all the pairs.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from stylecode import progress
from stylecode.analysis import statistics
from stylecode.analysis.ceiling import ceiling_of
from stylecode.analysis.counts import by_encounter
from stylecode.analysis.interval import Interval
from stylecode.analysis.scoring import double_coded, scorable
from stylecode.analysis.statistics import mean, total
from stylecode.codesets import CodeSets
from stylecode.result import Result, Row, flat
from stylecode.scale import EPSILON

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Ranked:
    name: str
    rank: int
    f1: float
    interval: Interval
    micro_f1: float | None
    drop: float  # under the first system given


@dataclass(frozen=True)
class Pair:
    """`a` is ranked above `b`. Wins and losses are a's."""

    a: str
    b: str
    difference: float
    interval: Interval
    p_value: float  # after Holm's correction
    uncorrected_p_value: float
    wins: int
    ties: int
    losses: int
    significant: bool
    may_be_style: bool | None  # significant, but smaller than 1 - ceiling
    verdict: str


@dataclass(frozen=True)
class ByTeam:
    name: str
    gold_f1: float
    gold_rank: int
    second_f1: float
    second_rank: int


@dataclass(frozen=True)
class Teams:
    """The systems against each human team, on the encounters that both coded."""

    encounters: int
    f1: float  # the second team's own
    systems: tuple[ByTeam, ...]
    order_holds: bool


@dataclass(frozen=True, kw_only=True)
class Comparison(Result):
    encounters: int
    systems: tuple[Ranked, ...]  # best first
    pairs: tuple[Pair, ...]
    first: str
    max_drop: float  # the greatest drop of any other system
    jaccard: float | None
    ceiling: float | None
    style_margin: float | None  # 1 - ceiling
    second: Teams | None

    def rows(self) -> list[Row]:
        f1 = {system.name: system.f1 for system in self.systems}
        return [flat(pair) | {"a_f1": f1[pair.a], "b_f1": f1[pair.b]} for pair in self.pairs]


def _ranks(scores: Sequence[float]) -> list[int]:
    return [1 + sum(other > score + EPSILON for other in scores) for score in scores]


def compare(
    gold: CodeSets,
    systems: Sequence[CodeSets],
    second: CodeSets | None = None,
    jaccard: float | None = None,
) -> Comparison:
    keep, notes = scorable(gold, *systems)
    everywhere = [by_encounter(gold, system) for system in systems]
    tallies = [tally[keep] for tally in everywhere]
    scores = [mean(tally.f1) for tally in tallies]
    ranks = _ranks(scores)
    order = sorted(range(len(systems)), key=ranks.__getitem__)

    teams = None
    if second is not None:
        both = double_coded(gold, second)
        team = by_encounter(gold, second)[both]
        jaccard = mean(team.jaccard)
        ours = [mean(tally[both].f1) for tally in everywhere]
        theirs = [mean(by_encounter(second, system)[both].f1) for system in systems]
        our_ranks, their_ranks = _ranks(ours), _ranks(theirs)
        by_team = tuple(
            ByTeam(systems[i].name, ours[i], our_ranks[i], theirs[i], their_ranks[i]) for i in order
        )
        holds = all(
            (x.gold_rank - y.gold_rank) * (x.second_rank - y.second_rank) >= 0
            for x, y in combinations(by_team, 2)
        )
        teams = Teams(len(team), mean(team.f1), by_team, holds)
    ceiling = None if jaccard is None else ceiling_of(jaccard)
    margin = None if ceiling is None else 1 - ceiling

    matches, raw, pairs = list(combinations(order, 2)), [], []
    for done, (a, b) in enumerate(matches):
        progress.step("Testing pairs", done, len(matches))
        gaps = tallies[a].f1 - tallies[b].f1
        raw.append(statistics.p_value(total(gaps), statistics.flipped_sums(gaps)))
    for (a, b), p, corrected in zip(matches, raw, statistics.holm(raw), strict=True):
        gaps, difference = tallies[a].f1 - tallies[b].f1, scores[a] - scores[b]
        significant = corrected < SIGNIFICANCE
        may_be_style = None if margin is None else significant and difference < margin
        verdict = f"{systems[a].name} is better" if significant else "no clear difference"
        pairs.append(
            Pair(
                a=systems[a].name,
                b=systems[b].name,
                difference=difference,
                interval=statistics.interval(gaps),
                p_value=corrected,
                uncorrected_p_value=p,
                wins=int((gaps > 0).sum()),
                ties=int((gaps == 0).sum()),
                losses=int((gaps < 0).sum()),
                significant=significant,
                may_be_style=may_be_style,
                verdict=verdict + (", but it may be style" if may_be_style else ""),
            )
        )
    ranked = (
        Ranked(
            systems[i].name,
            ranks[i],
            scores[i],
            statistics.interval(tallies[i].f1),
            tallies[i].counts().scores().f1,
            scores[0] - scores[i],
        )
        for i in order
    )
    return Comparison(
        encounters=int(keep.sum()),
        systems=tuple(ranked),
        pairs=tuple(pairs),
        first=systems[0].name,
        max_drop=scores[0] - min(scores[1:]),
        jaccard=jaccard,
        ceiling=ceiling,
        style_margin=margin,
        second=teams,
        notes=notes,
    ).signed(**statistics.SETTINGS)
