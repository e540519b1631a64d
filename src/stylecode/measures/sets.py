"""The set scores of one match: precision, recall, F1 and Jaccard, averaged three ways.

Sample is the mean over encounters, micro pools the counts, and macro is the plain mean over codes.
"""

from dataclasses import dataclass

from stylecode.core import codesets
from stylecode.core.arrays import Mask
from stylecode.core.codesets import CodeSets
from stylecode.core.result import Note
from stylecode.errors import InputError, counted
from stylecode.measures.counts import Counts, Scores, Tally
from stylecode.measures.match import Match
from stylecode.measures.statistics import mean

UNDEFINED = Scores(None, None, None, None)


@dataclass(frozen=True)
class Sizes:
    gold: float | None
    pred: float | None


@dataclass(frozen=True)
class Shared:
    """The score without the encounters that the predictions lack."""

    encounters: int
    f1: float | None


@dataclass(frozen=True, kw_only=True)
class SetScores:
    encounters: int
    sample: Scores = UNDEFINED
    micro: Scores = UNDEFINED
    macro: Scores = UNDEFINED
    counts: Counts | None = None
    exact_match: float | None = None
    codes_per_encounter: Sizes = Sizes(None, None)
    shared: Shared | None = None


def set_scores(match: Match) -> SetScores:
    tally, answered = match.by_encounter[match.counted], match.pred.seen[match.counted]
    if not (match.has_sets and len(tally)):
        shared = None if answered.all() else Shared(int(answered.sum()), None)
        return SetScores(encounters=len(tally), shared=shared)
    return SetScores(
        encounters=len(tally),
        sample=tally.means(),
        micro=tally.counts().scores(),
        macro=match.macro_codes.means(),
        counts=tally.counts(),
        exact_match=mean(tally.tp == tally.union),
        codes_per_encounter=Sizes(mean(tally.gold), mean(tally.pred)),
        shared=shared_score(tally, answered),
    )


def shared_score(tally: Tally, answered: Mask) -> Shared | None:
    return None if answered.all() else Shared(int(answered.sum()), tally[answered].means().f1)


def scorable(*codings: CodeSets) -> tuple[Mask, tuple[Note, ...]]:
    """All encounters but those that a code list emptied on every side, and a note on those."""
    emptied = codesets.emptied(*codings)
    if emptied.all():
        raise InputError("No encounter has a code on the --codes list. Check the list.")
    count = int(emptied.sum())
    message = f"{counted(count, 'encounter')} with no code on the code list left out."
    return ~emptied, (Note("emptied", count, message),) if count else ()
