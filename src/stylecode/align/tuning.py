"""The threshold that is best for micro F1 on a development set."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.compute as pc

from stylecode.align.aligned import Aligned, Part, align
from stylecode.align.rankings import extent, shown
from stylecode.core import arrays
from stylecode.core.arrays import Texts
from stylecode.core.codesets import CodeSets
from stylecode.core.ranking import Ranking
from stylecode.core.result import Input, Note
from stylecode.core.scale import percent
from stylecode.core.settings import CUTOFFS, Settings, Source
from stylecode.errors import InputError, counted
from stylecode.read.arrays import Numbering
from stylecode.read.request import Request

# A development set's gold and predictions, or one such pair for each system.
Tune = Sequence[Source] | None
_CORNER = 500  # rows and columns


def pairs(tune: Tune, systems: int, settings: Settings) -> list[tuple[Source, Source]]:
    """The development sets: none, one for all systems, or one for each."""

    def is_pair(item: Any) -> bool:
        are_paths = isinstance(item, list) and all(map(_is_file, item))
        return (isinstance(item, tuple) or are_paths) and len(item) == 2

    if tune is None:
        return []
    found = list(tune) if isinstance(tune, list | tuple) and all(map(is_pair, tune)) else [tune]
    if not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in found):
        raise InputError("--tune takes two inputs: a development set's gold, and its predictions.")
    if len(found) not in (0, 1, systems):
        raise InputError(
            f"--tune has {len(found)} development sets for {counted(systems, 'system')}. Give one "
            "for all, or one for each in their order."
        )
    if found and {*CUTOFFS} & {*settings.given()}:
        raise InputError("--tune finds the cut-off. Drop it, or drop --threshold and --top-k.")
    return [(gold, pred) for gold, pred in found]


def thresholds(
    development: Sequence[tuple[Source, Source]],
    requests: Sequence[Request],
    test: Aligned,
    numbering: Numbering,
    allowed: list[str] | None,
    notes: list[Note],
) -> tuple[dict[str, float], list[Input]]:
    """Each ranking's threshold by its name, and what was read. `requests` are the test set's."""
    systems = [part for part in test.parts if part.request.is_system]
    tuned: dict[str, float] = {}
    inputs: list[Input] = []
    for i, sources in enumerate(development):
        served = [p for p in (systems if len(development) == 1 else [systems[i]]) if p.ranking]
        if not served:
            continue
        # The two are read as the test set's are, but a list of test encounters is not for them.
        like = requests[0], served[0].request
        asked = [replace(each, source=source) for each, source in zip(like, sources, strict=True)]
        is_reused = any(_is_same(sources[1], each.source) for each in requests if each.is_system)
        try:
            dev = align(numbering.of(asked), "gold", None, allowed)
        except InputError as error:
            raise InputError(f"In the development set: {error.message}") from None
        gold, pred = dev.parts
        inputs += [replace(p.coding.input, role=f"dev_{p.request.role}") for p in dev.parts]
        _refuse_test_set(gold.sets, test.parts[0].sets, is_reused)
        threshold, f1 = _best(gold, pred, served)
        tuned |= dict.fromkeys((part.sets.name for part in served), threshold)
        message = (
            f"{', '.join(part.sets.name for part in served)}: the threshold {shown(threshold)} is "
            f"the best on {counted(len(gold.sets), 'development encounter')}, where micro F1 is "
            f"{percent(f1)}."
        )
        notes.append(Note("tuned", len(gold.sets), message))
        notes += [
            Note("dev_missing", note.count, f"In the development set, {note.message}")
            for note in dev.notes
            if note.kind == "missing"
        ]
    return tuned, list(dict.fromkeys(inputs))


def _best(gold: Part, pred: Part, served: Sequence[Part]) -> tuple[float, float]:
    is_reversed = pred.coding.lowest_is_best
    if pred.ranking is None or any(part.coding.lowest_is_best != is_reversed for part in served):
        raise InputError(
            f"--tune: {pred.coding.input.name} needs a score beside each code, of the kind that "
            f"{served[0].coding.input.name} has."
        )
    ours = _scale(pred)
    for part in served:
        if ours and (theirs := _scale(part)) and ours != theirs:
            raise InputError(
                f"--tune: the development set's scores look like {ours}, and those of {part.shown} "
                f"like {theirs}, so one threshold cannot serve both. Put them on one scale."
            )
    threshold, f1 = best_threshold(gold.sets, pred.ranking)
    return -threshold if is_reversed else threshold, f1


def _scale(part: Part) -> str | None:
    """What its scores look like, where that is plain. A corner of a matrix is enough to tell."""
    coding = part.coding
    if coding.lowest_is_best:
        return None
    if coding.matrix is not None:
        coding = replace(coding, matrix=[coding.matrix[0][:_CORNER, :_CORNER]])
    least, most = extent(coding)
    if least < -1 and least != -np.inf:
        return "logits"
    return "probabilities" if 0 <= least < most <= 1 else None


def _is_file(source: Source) -> bool:
    return isinstance(source, str | os.PathLike) and Path(source).is_file()


def _is_same(a: Source, b: Source) -> bool:
    return a is b or (_is_file(a) and _is_file(b) and Path(a).samefile(b))


def best_threshold(gold: CodeSets, ranking: Ranking) -> tuple[float, float]:
    """The threshold with the highest micro F1, and that F1. Of equals, it is the highest.

    A lower threshold gains nothing until it reaches a gold code's score, so only those are tried.
    """
    ranks, scores = ranking.look_up(gold)
    tried, hits = np.unique(scores[ranks > 0], return_counts=True)
    if not len(tried):
        raise InputError(
            "--tune: no gold code of the development set has a score. Check that its two inputs "
            "belong together."
        )
    kept = ranking.size - ranking.total(lambda part: part.searchsorted(tried.astype(part.dtype)))
    f1 = 2 * np.cumsum(hits[::-1]) / (len(gold.keys) + kept[::-1])
    return ranking.as_typed(tried[::-1][f1.argmax()]), float(f1.max())


def copied(a: CodeSets, b: CodeSets) -> int:
    """The number of encounters that two sets share, by id and codes.

    Two sets may use the same ids, so it is 0 unless most shared ids have equal codes. Where both
    count their rows, all must have, or one must hold the other's rows in another order.
    """
    at = arrays.positions(a.ids, b.ids)
    if not len(both := np.flatnonzero((at >= 0) & (a.sizes > 0))):
        return 0
    ours, theirs = _spelt(a), _spelt(b)
    is_equal = arrays.mask(pc.equal(arrays.take(ours, both), arrays.take(theirs, at[both])))
    if _counts_rows(a.ids) and _counts_rows(b.ids):
        return len(both) if is_equal.all() or ours.sort().equals(theirs.sort()) else 0
    return int(is_equal.sum()) if is_equal.mean() > 0.5 else 0


def _counts_rows(ids: Texts) -> bool:
    numbers = arrays.arrow(np.arange(len(ids) + 1)).cast(ids.type)
    return bool((arrays.positions(ids, numbers) >= 0).all())


def _refuse_test_set(dev: CodeSets, test: CodeSets, is_reused: bool) -> None:
    """`is_reused` says that the predictions are those of the test set."""
    same_ids = int(np.count_nonzero(arrays.positions(dev.ids, test.ids) >= 0))
    if shared := same_ids if is_reused else copied(dev, test):
        raise InputError(
            f"--tune: the development set shares {counted(shared, 'encounter')} with the test set, "
            "and a threshold tuned on those flatters the score. Tune on other encounters."
        )


def _spelt(sets: CodeSets) -> Texts:
    return pc.replace_substring(sets.joined(), ".", "")
