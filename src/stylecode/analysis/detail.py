"""A score in full: a row for each encounter, or for each code."""

import numpy as np
import pyarrow as pa

from stylecode.core import arrays
from stylecode.errors import InputError
from stylecode.measures.counts import SCORES, Tally
from stylecode.measures.match import Match


def by_encounter(match: Match) -> pa.Table:
    gold, pred = match.gold, match.pred
    wrong = {"missed": (gold - pred).joined(), "extra": (pred - gold).joined()}
    table = pa.table({"encounter_id": gold.ids, **_columns(match, match.by_encounter), **wrong})
    by_id = arrays.order(gold.ids)
    return table.take(arrays.arrow(by_id[match.counted[by_id]]))


def by_code(match: Match) -> pa.Table:
    table = pa.table({"code": arrays.texts(match.gold.codes), **_columns(match, match.by_code)})
    return table.take(arrays.arrow(np.flatnonzero(match.by_code.both)))


def _columns(match: Match, tally: Tally) -> dict[str, pa.Array]:
    if not match.has_sets:
        raise InputError("The detail is of sets of codes. Add --threshold SCORE or --top-k N.")
    counts = {"tp": tally.tp, "fp": tally.pred - tally.tp, "fn": tally.gold - tally.tp}
    scores = {key: getattr(tally, key) for key in SCORES}
    return {key: arrays.arrow(values) for key, values in (counts | scores).items()}
