"""Which of several systems is better, on the same encounters.

Each pair gets a paired sign-flip test, and Holm's correction covers all the pairs.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from stylecode import progress
from stylecode.analysis.ceiling import ceiling_of
from stylecode.analysis.score import Shared, double_coded, scorable, shared_score
from stylecode.core import codesets
from stylecode.core.arrays import Floats, Mask
from stylecode.core.codesets import CodeSets
from stylecode.core.interval import Interval
from stylecode.core.result import Note, Result, Row, flat
from stylecode.core.scale import EPSILON
from stylecode.measures import statistics
from stylecode.measures.counts import Tally, by_encounter
from stylecode.measures.statistics import Ratio, mean

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Ranked:
    name: str
    rank: int
    f1: float
    interval: Interval
    micro_f1: float | None
    shared: Shared | None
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
    significant: bool = False
    may_be_style: bool | None = None  # significant, but smaller than 1 - ceiling
    verdict: str = ""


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
        about = {system.name: flat(system) for system in self.systems}
        for each in self.second.systems if self.second else ():
            about[each.name] |= flat(each)
        (whole,) = super().rows()
        return [
            flat(pair) | flat(about[pair.a], "a.") | flat(about[pair.b], "b.") | whole
            for pair in self.pairs
        ]


def _ranks(scores: Sequence[float]) -> list[int]:
    return [1 + sum(other > score + EPSILON for other in scores) for score in scores]


def compare(
    gold: CodeSets,
    systems: Sequence[CodeSets],
    second: CodeSets | None = None,
    jaccard: float | None = None,
) -> Comparison:
    """Each system's F1 is the one that `score` gives it, whatever the other systems hold."""
    keep, notes = scorable(gold, *systems)
    tallies = [by_encounter(gold, system) for system in systems]
    counted = [scorable(gold, system)[0] for system in systems]
    scores = [mean(tally.f1[own]) for tally, own in zip(tallies, counted, strict=True)]
    ranks = _ranks(scores)
    order = sorted(range(len(systems)), key=ranks.__getitem__)
    teams = None
    if second is not None:
        jaccard, teams = _by_team(
            gold, second, [systems[i] for i in order], [tallies[i] for i in order]
        )
    ceiling = None if jaccard is None else ceiling_of(jaccard)
    margin = None if ceiling is None else 1 - ceiling

    matches, pairs = list(combinations(order, 2)), []
    for done, (a, b) in enumerate(matches):
        progress.step("Testing pairs", done, len(matches))
        sides = [(systems[i].name, tallies[i].f1, counted[i]) for i in (a, b)]
        pairs.append(_tested(scores[a] - scores[b], *sides))
    corrected = statistics.holm([pair.p_value for pair in pairs])
    if len(pairs) / (statistics.DRAWS + 1) >= SIGNIFICANCE:
        message = "With so many systems, no pair can pass Holm's correction. Compare fewer."
        notes += (Note("too_many_pairs", len(pairs), message),)
    if uneven := int(np.any([keep & ~own for own in counted], axis=0).sum()):
        message = f"The code list leaves {uneven:,} of the encounters out of only some scores."
        notes += (Note("partly_emptied", uneven, message),)

    def ranked(i: int) -> Ranked:
        tally = tallies[i][counted[i]]
        return Ranked(
            name=systems[i].name,
            rank=ranks[i],
            f1=scores[i],
            interval=statistics.interval(Ratio.mean(tally.f1), None),
            micro_f1=tally.counts().scores().f1,
            shared=shared_score(tally, systems[i].seen[counted[i]]),
            drop=scores[0] - scores[i],
        )

    return Comparison(
        encounters=int(keep.sum()),
        systems=tuple(map(ranked, order)),
        pairs=tuple(_judged(pair, p, margin) for pair, p in zip(pairs, corrected, strict=True)),
        first=systems[0].name,
        max_drop=scores[0] - min(scores[1:]),
        jaccard=jaccard,
        ceiling=ceiling,
        style_margin=margin,
        second=teams,
        notes=notes,
    ).signed(**statistics.SETTINGS)


def _tested(difference: float, a: tuple[str, Floats, Mask], b: tuple[str, Floats, Mask]) -> Pair:
    """Each side is a name, its F1 on each encounter, and which of those count."""
    either = a[2] | b[2]
    gaps, leads = Ratio.mean(*a[1:]) - Ratio.mean(*b[1:]), (a[1] - b[1])[either]
    p = statistics.paired_p_value(gaps, None)
    wins, ties, losses = (int(each.sum()) for each in (leads > 0, leads == 0, leads < 0))
    return Pair(a[0], b[0], difference, statistics.interval(gaps, None), p, p, wins, ties, losses)


def _judged(pair: Pair, corrected: float, margin: float | None) -> Pair:
    significant = corrected < SIGNIFICANCE
    may_be_style = None if margin is None else significant and pair.difference < margin
    verdict = f"{pair.a} is better" if significant else "no clear difference"
    verdict += ", but it may be style" if may_be_style else ""
    return replace(
        pair, p_value=corrected, significant=significant, may_be_style=may_be_style, verdict=verdict
    )


def _by_team(
    gold: CodeSets, second: CodeSets, systems: Sequence[CodeSets], against_gold: Sequence[Tally]
) -> tuple[float, Teams]:
    """The teams' mean Jaccard, and the systems against each team."""
    both = double_coded(gold, second)

    def scores(team: CodeSets, tallies: Iterable[Tally]) -> list[float]:
        return [
            tally[both & ~codesets.emptied(team, system)].means().f1 or 0
            for system, tally in zip(systems, tallies, strict=True)
        ]

    ours = scores(gold, against_gold)
    theirs = scores(second, (by_encounter(second, system) for system in systems))
    names = [system.name for system in systems]
    by_team = tuple(map(ByTeam, names, ours, _ranks(ours), theirs, _ranks(theirs)))
    holds = all(
        (x.gold_rank - y.gold_rank) * (x.second_rank - y.second_rank) >= 0
        for x, y in combinations(by_team, 2)
    )
    team = by_encounter(gold, second)[both & ~codesets.emptied(gold, second)]
    return mean(team.jaccard), Teams(len(team), mean(team.f1), by_team, holds)
