"""Rankings to sets. Cut-offs apply to systems only, after the code list and the level."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stylecode.core.arrays import Floats, Mask
from stylecode.core.codesets import CodeSets
from stylecode.core.ranking import Candidates, Ranking
from stylecode.core.result import Note
from stylecode.core.scale import number
from stylecode.errors import InputError, counted
from stylecode.read.request import Coding, Request


@dataclass(frozen=True)
class Cuts:
    sets: list[CodeSets]
    rankings: dict[str, Ranking]
    uncut: frozenset[str]
    threshold: str | None  # for the signature: the thresholds, on the scores' own scales


def cut_all(
    sets: Sequence[CodeSets],
    codings: Sequence[Coding],
    requests: Sequence[Request],
    notes: list[Note],
    allow_uncut: bool,
) -> Cuts:
    rankings: dict[str, Ranking] = {}
    kept, uncut, thresholds = list(sets), set(), []
    for i, (own, coding, request) in enumerate(zip(sets, codings, requests, strict=True)):
        typed, top_k, name = request.value("threshold"), request.value("top_k"), coding.input.name
        if own.score is None:
            if request.is_system and (typed or top_k):
                notes.append(
                    Note("unranked", 1, f"{name}: it has no scores, so all its codes count.")
                )
            continue
        rankings[own.name] = Candidates(own, None)
        keep, sign = np.ones(len(own.keys), np.bool_), -1 if coding.lowest_is_best else 1
        if typed is not None:
            threshold = _on_scale(typed, sign * own.score)
            keep &= own.score >= sign * threshold
            thresholds.append(f"{threshold:g}")
        if top_k is not None:
            keep &= _best(own, own.score, int(top_k))
        if typed is None and top_k is None:
            if not allow_uncut:
                raise InputError(
                    f"{name}: it has a score beside each code, so it is a ranking, not a set. "
                    "Choose the codes with --threshold SCORE or --top-k N, or keep all with "
                    "--score-column none."
                )
            uncut.add(own.name)
        kept[i] = own.where(keep)
        if dropped := int((~keep).sum()):
            message = f"{name}: {counted(dropped, 'candidate')} under the cut-off left out."
            notes.append(Note("below_cutoff", dropped, message))
    if not rankings and {"threshold", "top_k"} & set(requests[0].settings.given()):
        raise InputError(
            "--threshold and --top-k need a score beside each code, and no input has one. "
            "Choose that column with --score-column, or drop the option."
        )
    return Cuts(kept, rankings, frozenset(uncut), ",".join(dict.fromkeys(thresholds)) or None)


def _on_scale(typed: str, scores: Floats) -> float:
    """A threshold on the scores' own scale: 50 is 0.5 for fractions, and 50% is 50 for points."""
    value, is_percent = number(typed), "%" in typed
    are_fractions = scores.min(initial=0) >= 0 and scores.max(initial=0) <= 1
    return round(value / 100, 15) if are_fractions and (is_percent or value > 1) else value


def _best(candidates: CodeSets, scores: Floats, k: int) -> Mask:
    """Each encounter's k best. A tie goes to the code that sorts first."""
    encounter = candidates.encounter
    best = np.zeros(len(scores), np.bool_)
    rank = np.arange(len(scores)) - np.searchsorted(encounter, encounter)
    best[np.lexsort((-scores, encounter))[rank < k]] = True
    return best
