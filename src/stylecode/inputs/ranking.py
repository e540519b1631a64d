"""A ranking, with a score beside each candidate code, to a set."""

import numpy as np
import pyarrow.compute as pc

from stylecode import arrays
from stylecode.arrays import Floats, Ints, Mask
from stylecode.inputs.columns import Frame
from stylecode.inputs.table import Column
from stylecode.scale import number

_TRUTH = {"true": 1.0, "false": 0.0}


def read_scores(frame: Frame, column: Column, lengths: Ints, rows: Ints) -> Floats | None:
    """One score for each code, given how many codes each row has.

    None if one score stands beside a whole list: that is a confidence in the encounter.
    """
    listed = pc.replace_substring_regex(column.values, r"[;|\[\]()]|, |(\.[0-9]+),", r"\1 ")
    words = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(listed))
    distinct = Column.of(words.flatten())
    values = np.array(
        [
            _TRUTH.get(word.lower(), number(word) / (100 if "%" in word else 1))
            for word in distinct.values.to_pylist()
        ]
    )
    ends = arrays.ints(words.offsets)
    counts = np.diff(ends)[column.index]
    if (counts == 1).all() and (lengths > 1).any():
        return None
    wrong = (counts != lengths) & (lengths > 0)
    if not wrong.any():
        scores: Floats = values[distinct.index[arrays.spans(ends[column.index], lengths)]]
        wrong[np.repeat(np.arange(len(lengths)), lengths)[np.isnan(scores)]] = True
    if wrong.any():
        problem = "a code has no number for its score. Give each code one, or remove the scores."
        raise frame.error(problem, int(rows[wrong.argmax()]))
    return scores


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
