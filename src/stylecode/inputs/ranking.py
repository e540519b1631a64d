"""A ranking, with a score beside each candidate code, to a set."""

import numpy as np
import pyarrow.compute as pc

from stylecode import arrays
from stylecode.arrays import Floats, Ints, Mask
from stylecode.inputs.header import Frame
from stylecode.inputs.table import Column
from stylecode.scale import Typed, number

_TRUTH = {"true": 1.0, "yes": 1.0, "y": 1.0, "false": 0.0, "no": 0.0, "n": 0.0}


def read_scores(
    frame: Frame, column: Column, lengths: Ints, rows: Ints, lists: bool
) -> Floats | None:
    """One score for each code, given how many codes each row has. None if this is no ranking.

    With `lists`, each encounter has one row, so a single score is a confidence in the encounter.
    """
    listed = pc.replace_substring_regex(
        column.values, r"^\s*(?:(-?\d),(\d+)|(\d+),(\d+ ?%))\s*$", r"\1\3.\2\4"
    )
    listed = pc.replace_substring_regex(listed, r"np\.float\d+|tensor|array|[;|,\[\]()]", " ")
    words = pc.ascii_split_whitespace(
        pc.ascii_trim_whitespace(pc.replace_substring(listed, " %", "%"))
    )
    distinct = Column.of(words.flatten())
    values = np.array(
        [
            _TRUTH.get(word.lower(), number(word) / (100 if "%" in word else 1))
            for word in distinct.values.to_pylist()
        ]
    )
    ends = arrays.ints(words.offsets)
    counts, starts = np.diff(ends)[column.index], ends[column.index]
    if np.isnan(values).all() or (lists and (counts == 1).all() and (lengths > 1).any()):
        return None
    wrong = (counts != lengths) & (counts != 1) & (lengths > 0)
    if not wrong.any():
        is_shared = np.repeat(counts == 1, lengths)
        at = arrays.spans(starts, lengths)
        at[is_shared] = np.repeat(starts, lengths)[is_shared]
        scores: Floats = values[distinct.index[at]]
        wrong[np.repeat(np.arange(len(lengths)), lengths)[np.isnan(scores)]] = True
    if wrong.any():
        problem = "a code has no number for its score. Give each one, or add --score-column none."
        raise frame.error(problem, int(rows[wrong.argmax()]))
    return scores


def cutoff(typed: Typed, scores: Floats) -> float:
    """A threshold on the scores' own scale: 50 is 0.5 for fractions, and 50% is 50 for points."""
    value, is_percent = number(typed), "%" in str(typed)
    are_fractions = scores.min(initial=0) >= 0 and scores.max(initial=0) <= 1
    return round(value / 100, 15) if are_fractions and (is_percent or value > 1) else value


def choose(
    encounter: Ints, codes: Column, scores: Floats, threshold: float | None, top_k: int | None
) -> Mask:
    """Candidates at or above the threshold, and among the best k. A tie goes to the first code."""
    keep = np.ones(len(scores), np.bool_) if threshold is None else scores >= threshold
    if top_k is not None:
        bare = codes.recoded(pc.replace_substring(codes.values, ".", ""))
        alphabetical = np.argsort(arrays.order(bare.values))[bare.index]
        ranked = np.lexsort((alphabetical, -scores, encounter))
        pairs = encounter[ranked].astype(np.int64) * len(bare.values) + bare.index[ranked]
        ranked = ranked[np.sort(np.unique(pairs, return_index=True)[1])]  # a code ranks once
        owner = encounter[ranked]
        best = np.zeros(len(scores), np.bool_)
        best[ranked[np.arange(len(ranked)) - np.searchsorted(owner, owner) < top_k]] = True
        keep &= best
    return keep
