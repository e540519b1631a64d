"""What a reader of the report can look up: each code's counts, and each encounter's codes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from stylecode.analysis.causes import charges
from stylecode.core import arrays
from stylecode.core.arrays import Floats, Ints, Mask
from stylecode.core.audit import Audit, Verdict, union
from stylecode.core.icd10cm import CodeTable
from stylecode.core.study import Study
from stylecode.measures.match import Match

WORST = 10  # encounters of each system
DESCRIBED = 1_000  # codes, so that the page stays small
MOST_ENCOUNTERS, MOST_LINES = 500, 5_000  # whichever is reached first


class Code(NamedTuple):
    code: str
    description: str
    gold: int  # the encounters in which gold has it
    missed: list[int]  # by each system
    extra: list[int]


@dataclass(frozen=True)
class Worst:
    encounter_id: str  # or its line, where ids name patients
    f1: float
    missed: tuple[str, ...]
    extra: tuple[str, ...]


@dataclass(frozen=True)
class Line:
    """One code of an encounter."""

    code: str
    description: str
    given_by: tuple[str, ...]  # human codings and systems
    causes: dict[str, str]  # by system, for those that differ from gold
    verdict: str | None
    comment: str | None


@dataclass(frozen=True)
class Opened:
    """One encounter, with everyone's codes."""

    encounter_id: str  # or its line, where ids name patients
    f1: dict[str, float]  # of each system against gold
    absent: tuple[str, ...]  # the human codings and systems that lack the encounter
    lines: tuple[Line, ...]

    @property
    def causes(self) -> list[tuple[str, str]]:
        """Each system with each cause of its loss here."""
        return sorted({each for line in self.lines for each in line.causes.items()})


def codes(matches: Sequence[Match], table: CodeTable) -> list[Code]:
    """Each code of gold or of a system, those with the most differences first."""
    gold, tallies = matches[0].gold, [match.by_code for match in matches]
    missed = np.array([tally.gold - tally.tp for tally in tallies])
    extra = np.array([tally.pred - tally.tp for tally in tallies])
    differences = (missed + extra).sum(axis=0)
    order = np.argsort(-differences, kind="stable")
    order = order[(differences + gold.frequencies)[order] > 0]
    names = [gold.codes[i] for i in order.tolist()]
    said = [table.description(name, gold.systems) for name in names[:DESCRIBED]]
    said += [""] * (len(names) - len(said))
    counts = gold.frequencies[order].tolist(), missed.T[order].tolist(), extra.T[order].tolist()
    return list(map(Code, names, said, *counts))


def worst(study: Study, match: Match) -> tuple[Worst, ...]:
    f1 = match.by_encounter.f1
    chosen = _lowest(study, f1, match.by_encounter.both, match.counted & (f1 < 1))[:WORST]
    found = []
    for i, label in zip(chosen.tolist(), study.labels(chosen), strict=True):
        ours, theirs = set(match.gold.of(i)), set(match.pred.of(i))
        missed, extra = tuple(sorted(ours - theirs)), tuple(sorted(theirs - ours))
        found.append(Worst(label, float(f1[i]), missed, extra))
    return tuple(found)


def encounters(study: Study, matches: Sequence[Match], table: CodeTable) -> tuple[Opened, ...]:
    """As many as a page holds, from the lowest mean score of the systems up."""
    scores = {match.pred.name: match.by_encounter.f1 for match in matches}
    sizes = union([*study.humans.values(), *study.systems.values()]).sizes
    counted = np.any([match.counted for match in matches], axis=0)
    order = _lowest(study, np.mean(list(scores.values()), axis=0), sizes, counted)[:MOST_ENCOUNTERS]
    order = order[: max(1, int(np.searchsorted(np.cumsum(sizes[order]), MOST_LINES, "right")))]
    kept = study.select(np.bincount(order, minlength=len(study)) > 0)
    everyone = {**kept.humans, **{name: kept.systems[name] for name in scores}}
    causes = {name: _causes(kept, name) for name in scores}
    verdicts = _verdicts(kept.audit) if kept.audit else {}

    def opened(label: str, i: int, at: int) -> Opened:
        given = {name: set(coding.of(at)) for name, coding in everyone.items()}
        judged = verdicts.get(at, {})
        lines = (
            Line(
                code,
                table.description(code, kept.gold.systems),
                tuple(name for name, own in given.items() if code in own),
                {name: own[at, code] for name, own in causes.items() if (at, code) in own},
                *judged.get(code, (None, None)),
            )
            for code in sorted(set(judged).union(*given.values()))
        )
        absent = tuple(name for name, coding in everyone.items() if not coding.seen[at])
        f1 = {name: float(own[i]) for name, own in scores.items()}
        return Opened(label, f1, absent, tuple(lines))

    places = np.argsort(np.argsort(order)).tolist()
    return tuple(map(opened, study.labels(order), order.tolist(), places))


def _lowest(study: Study, scores: Floats, sizes: Ints, among: Mask) -> Ints:
    """From the lowest score up. Among equals, those with the most codes, and then by id."""
    chosen = np.flatnonzero(among)
    chosen = chosen[arrays.order(arrays.take(study.ids, chosen))]
    ordered: Ints = chosen[np.lexsort((-sizes[chosen], scores[chosen]))]
    return ordered


def _causes(study: Study, name: str) -> dict[tuple[int, str], str]:
    """The cause of each unmatched code, by its encounter and its code."""
    found, _ = charges(study.gold, study.systems[name], study.seconds)
    return {
        (at, side.codes[code]): charge.cause
        for charge in found
        for side in charge.sides
        for at, code in zip(side.encounter.tolist(), side.code.tolist(), strict=True)
    }


def _verdicts(audit: Audit) -> Mapping[int, Mapping[str, tuple[str | None, str | None]]]:
    """Each code's verdict and comment, by its encounter."""
    listed, found = audit.listed, dict[int, dict[str, tuple[str | None, str | None]]]()
    for i, (at, code) in enumerate(zip(listed.encounter.tolist(), listed.code, strict=True)):
        word = Verdict(audit.verdicts[i]).name.lower() if audit.verdicts[i] else None
        found.setdefault(at, {})[listed.codes[code]] = word, audit.comments[i] or None
    return found
