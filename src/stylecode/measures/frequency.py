"""Scores by how often a code was seen in training."""

from dataclasses import dataclass

import numpy as np

from stylecode.core.arrays import Ints, Mask
from stylecode.measures.counts import Scores, Tally

# Each band, and the least number of training encounters that puts a code in it.
BANDS = {"unseen": 0, "1-5": 1, "6-50": 6, "51-500": 51, "over 500": 501}


@dataclass(frozen=True)
class Band:
    name: str
    codes: int  # that gold or the system gave
    gold: int  # how often gold gave them
    micro: Scores
    macro: Scores


def by_frequency(
    by_code: Tally, training: Ints, macro_over: Mask | None = None
) -> tuple[Band, ...]:
    """The bands that hold a code of either side. `macro_over` narrows the codes of macro scores."""
    band_of = np.searchsorted(list(BANDS.values()), training, "right") - 1
    bands = []
    for band, name in enumerate(BANDS):
        chosen = (band_of == band) & (by_code.both > 0)
        if len(own := by_code[chosen]):
            macro = own if macro_over is None else by_code[chosen & macro_over]
            micro = own.counts().scores()
            bands.append(Band(name, len(own), int(own.gold.sum()), micro, macro.means()))
    return tuple(bands)
