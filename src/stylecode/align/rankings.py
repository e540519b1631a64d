"""Rankings to sets. Cut-offs apply to systems only, after the code list and the level."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from stylecode.align.aligned import Part
from stylecode.core.result import Note
from stylecode.core.scale import number
from stylecode.core.settings import CUTOFFS
from stylecode.errors import InputError, counted
from stylecode.read.request import Coding, Request


def spared(request: Request) -> Request:
    """A human coding's request, with only the cut-offs that were given for it by name."""
    settings = request.settings
    named: dict[str, Any] = {
        name: {key: values for key, values in settings.by_input(name).items() if key}
        for name in CUTOFFS
    }
    return replace(request, settings=replace(settings, **named))


def cut_all(
    parts: Sequence[Part], tuned: Mapping[str, float], allow_uncut: bool, notes: list[Note]
) -> tuple[list[Part], frozenset[str]]:
    """The parts with the codes that pass their cut-offs, and the names of rankings without one."""
    done, uncut = list(parts), set()
    for i, part in enumerate(parts):
        if part.ranking is None:
            continue
        typed, top_k = map(part.request.value, CUTOFFS)
        threshold = tuned.get(part.sets.name) if typed is None else _on_scale(typed, part.coding)
        if threshold is None and top_k is None:
            if not (allow_uncut and part.request.is_system):
                raise _no_cutoff(part)
            uncut.add(part.sets.name)
            continue
        least = -threshold if threshold and part.coding.lowest_is_best else threshold
        kept = part.ranking.cut(least, None if top_k is None else int(top_k))
        notes += _left_out(part.shown, part.ranking.size, len(kept.keys))
        done[i] = replace(part, sets=kept, ranking=replace(part.ranking, threshold=threshold))
    return done, frozenset(uncut)


def _left_out(name: str, candidates: int, kept: int) -> list[Note]:
    fact = f"{counted(candidates - kept, 'candidate')} under the cut-off left out"
    fact = fact if kept else "no score passes the cut-off, so it has no codes"
    return [Note("below_cutoff", candidates - kept, f"{name}: {fact}.")] * (kept < candidates)


def _no_cutoff(part: Part) -> InputError:
    name, request = part.shown, part.request
    if request.settings.ranked and part.request.is_system:
        return InputError(f"{name}: --ranked makes it a ranking, not a set. Add --top-k N.")
    own = request.prefix if request.role == "second" else ""
    keep_all = f", or keep all with --score-column {request.prefix}none"
    return InputError(
        f"{name}: it has a score beside each code, so it is a ranking, not a set. Choose the codes "
        f"with --threshold {own}SCORE or --top-k {own}N"
        f"{keep_all if part.coding.matrix is None else ''}."
    )


def unused_cutoffs(parts: Sequence[Part], is_tuned: bool) -> list[Note]:
    """Tell of each cut-off that has no ranking to cut."""
    settings, notes = parts[0].request.settings, []
    if (is_tuned or {*CUTOFFS} & {*settings.given()}) and not any(part.ranking for part in parts):
        raise InputError(
            f"{'--tune needs' if is_tuned else '--threshold and --top-k need'} a score beside each "
            "code of a system, and no input has one. "
            "Choose that column with --score-column, or drop the option."
        )
    named = {key for name in CUTOFFS for key in settings.by_input(name)}
    for part in (part for part in parts if part.ranking is None):
        request = part.request
        is_meant = part.request.is_system and (is_tuned or "" in named)
        if is_meant or named & {request.role, str(request.position)}:
            message = f"{part.shown}: it has no scores, so all its codes count."
            notes.append(Note("unranked", 1, message))
    return notes


def signed_cutoffs(parts: Sequence[Part]) -> dict[str, str | None]:
    """The cut-offs that the rankings got, however they were typed."""
    thresholds = {part.request.position: part.ranking.threshold for part in parts if part.ranking}
    typed = {part.request.position: part.request.value("top_k") for part in parts if part.ranking}
    depths = {at: None if k is None else float(k) for at, k in typed.items()}
    return {"threshold": _signed(thresholds), "top_k": _signed(depths)}


def _signed(by_position: Mapping[int, float | None]) -> str | None:
    """In full, and by their inputs' positions unless all have the same."""
    texts = {at: shown(value) for at, value in by_position.items() if value is not None}
    if len(set(by_position.values())) == 1:
        return next(iter(texts.values()), None)
    return ",".join(f"{at}={text}" for at, text in texts.items()) or None


def shown(threshold: float) -> str:
    return repr(threshold + 0.0).removesuffix(".0")


def extent(coding: Coding) -> tuple[float, float]:
    """The least and the greatest of an input's scores."""
    parts = [part for part in (*(coding.matrix or ()), coding.score) if part is not None]
    least = min((float(part.min()) for part in parts if part.size), default=0)
    return least, max((float(part.max()) for part in parts if part.size), default=0)


def _on_scale(typed: str, coding: Coding) -> float:
    """A threshold on the scale of the input's scores.

    50% is 0.5, unless the scores are points out of 100. A bare 50 is 0.5 for probabilities.
    """
    value, is_percent = number(typed), "%" in typed
    if not is_percent and not 1 < value <= 100:
        return value
    least, most = extent(coding)
    if is_percent and -math.inf < least < -1:
        raise InputError(
            f"{coding.input.name}: its scores go below -1, as logits do, so {typed} is not on "
            "their scale. For a probability of 50%, give --threshold 0."
        )
    if is_percent:
        is_share = not (least >= 0 and 2 <= most <= 100)
    else:  # rounding can leave a probability just over 1; ranks that are all 1 are none
        is_share = least >= 0 and most < 1.001 and not (coding.lowest_is_best and least == 1)
    return round(value / 100, 15) if is_share else value
