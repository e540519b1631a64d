"""What the functions that judge systems share: from their arguments to a study and its judge."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, get_args

from stylecode.align.load import against_gold
from stylecode.analysis.headline import Judge
from stylecode.analysis.score import AT, Asked
from stylecode.api.shared import known_jaccard, several
from stylecode.core.scale import Typed, number
from stylecode.core.settings import Settings, Source
from stylecode.errors import InputError
from stylecode.measures import measure
from stylecode.measures.humans import MARGIN
from stylecode.measures.match import MacroOver


def prepared(
    gold: Source, preds: Sequence[Source], settings: Settings, arguments: Mapping[str, Any]
) -> tuple[Judge, Asked]:
    """`arguments` are the calling function's, by name. They are checked before any reading."""
    given = {name: value for name, value in arguments.items() if value is not None}
    metric, macro_over = given.get("metric"), given.get("macro_over", "either")
    if macro_over not in get_args(MacroOver):
        raise InputError("--macro-over must be 'either' or 'gold'.")
    if metric is not None:
        metric = str(metric)
        measure.find(metric)
    asked = Asked(
        jaccard=known_jaccard(given.get("jaccard"), given.get("second")),
        margin=_margin(given.get("parity"), given.get("second")),
        at=_depths(given.get("at", AT)),
        by=_parts(given.get("by", ())),
    )
    names = given.get("names", ())
    names = [names] if isinstance(names, str) else list(names)
    study = against_gold(
        gold,
        preds,
        several(given.get("second")),
        settings,
        names=names * len(preds) if len(names) == 1 else names,
        by=asked.by,
        uncut=True,
        runs=True,
        labels=given.get("labels"),
        tune=given.get("tune"),
        train=given.get("train"),
    )
    if sheets := several(given.get("audit")):
        from stylecode.align.audit import with_audit

        study = with_audit(study, sheets, sampled=True)
    return Judge(study, metric, macro_over), asked


def _margin(typed: Typed | None, second: Source) -> float:
    if typed is None:
        return MARGIN
    if not several(second):
        raise InputError("--parity is a verdict beside human coders. Add --second FILE.")
    if not 0 <= (points := number(typed)) <= 100:
        raise InputError(f"--parity takes points from 0 to 100, not {typed}.")
    return points / 100


def _parts(given: object) -> list[str]:
    """One value or several, each of which may be a list with commas."""
    values = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    parts = (part.strip() for value in values for part in str(value).split(","))
    return list(dict.fromkeys(filter(None, parts)))


def _depths(given: object) -> list[int]:
    parts = _parts(given)
    if not all(re.fullmatch("[1-9][0-9]{0,5}", part) for part in parts):
        raise InputError("--at takes whole numbers from 1, such as 5,8,15.")
    return sorted(map(int, parts))
