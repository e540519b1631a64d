"""A ranking, with a score beside each candidate code, to a set."""

import numpy as np
import pyarrow.compute as pc

from stylecode.core import arrays
from stylecode.core.arrays import Floats, Ints
from stylecode.core.column import Column
from stylecode.core.scale import number
from stylecode.read.header import Frame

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
