"""Human codings side by side: `agree` and `describe`."""

from collections.abc import Sequence
from string import ascii_lowercase
from typing import Unpack, get_args

from stylecode import progress
from stylecode.analysis import agreement, habits
from stylecode.analysis.agreement import Agreement
from stylecode.analysis.alpha import Distance
from stylecode.analysis.habits import Description
from stylecode.errors import InputError
from stylecode.inputs.load import load
from stylecode.options import Options, Source


def agree(*codings: Source, distance: Distance = "masi", **options: Unpack[Options]) -> Agreement:
    """How far two or more codings agree, or the coders in one table with a coder column."""
    if distance not in get_args(Distance):
        raise InputError("distance must be 'masi' or 'jaccard'.")
    loaded = load(_lettered(codings), options, "overlap", by_coder=len(codings) == 1)
    progress.step("Comparing the coders")
    return agreement.agree(loaded.sets, distance).based_on(loaded.basis)


def describe(*codings: Source, **options: Unpack[Options]) -> Description:
    """Each coding's habits, on its own encounters, and which differences are beyond chance."""
    if options.get("level", "code") != "code":
        raise InputError("Habits are those of whole codes. Drop the level.")
    loaded = load(_lettered(codings), options, "own")
    progress.step("Describing the codings")
    return habits.describe(loaded.sets).based_on(loaded.basis)


def _lettered(codings: Sequence[Source]) -> list[tuple[str, Source]]:
    if not codings:
        raise InputError("Give at least one coding.")
    return [(ascii_lowercase[i : i + 1] or str(i + 1), each) for i, each in enumerate(codings)]
