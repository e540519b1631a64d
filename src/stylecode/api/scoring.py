"""`score`, and what every function that has a gold shares."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack, get_args

from stylecode import progress
from stylecode.analysis import scoring
from stylecode.analysis.scoring import MacroOver, Score
from stylecode.codesets import CodeSets
from stylecode.errors import InputError
from stylecode.inputs.load import Loaded, load
from stylecode.options import Options, Source
from stylecode.scale import Typed, fraction


def score(
    gold: Source,
    pred: Source,
    *,
    second: Source = None,
    jaccard: Typed | None = None,
    macro_over: MacroOver = "either",
    by: str | None = None,
    **options: Unpack[Options],
) -> Score:
    """Score `pred` against `gold`.

    A `second` human coding, or a known `jaccard`, puts the score on a human scale. `by` names a
    column of gold to break the score down by.
    """
    if macro_over not in get_args(MacroOver):
        raise InputError("macro_over must be 'either' or 'gold'.")
    agreement = known_jaccard(jaccard, second)
    loaded = load(roles(gold, [pred], second), options, by=by)
    truth, (system,), team = cast(loaded, second)
    progress.step("Scoring")
    result = scoring.score(truth, system, macro_over)
    result = replace(result, second=scoring.human_scale(result, team, agreement))
    if loaded.groups is not None:
        groups = scoring.by_group(result, loaded.groups.values.to_pylist(), loaded.groups.index)
        result = replace(result, by=by, groups=groups)
    return result.signed(jaccard=agreement).based_on(loaded.basis)


def known_jaccard(jaccard: Typed | None, second: Source) -> float | None:
    if jaccard is not None and second is not None:
        raise InputError("Give --second or --jaccard, not both: a second coding sets the Jaccard.")
    return None if jaccard is None else fraction(jaccard, "The Jaccard")


def roles(gold: Source, preds: Sequence[Source], second: Source) -> list[tuple[str, Source]]:
    teams = [] if second is None else [("second", second)]
    return [("gold", gold), *(("pred", pred) for pred in preds), *teams]


def cast(
    loaded: Loaded, second: Source, names: Sequence[str] | None = None
) -> tuple[CodeSets, list[CodeSets], CodeSets | None]:
    """Gold, the systems and the second team, in the order of `roles`."""
    gold, *systems = loaded.sets
    team = None if second is None else systems.pop()
    if names:
        if len(set(names)) != len(names) or len(names) != len(systems):
            raise InputError(f"Give {len(systems)} different names, one for each system.")
        systems = [replace(each, name=name) for each, name in zip(systems, names, strict=True)]
    return gold, systems, team
