"""Where gold states several code systems, it lends them to the files that state none."""

from dataclasses import replace

import numpy as np

from stylecode.align.spellings import among
from stylecode.core import arrays
from stylecode.core.arrays import Ints
from stylecode.core.codes import (
    EITHER_VERSION,
    System,
    shape,
)
from stylecode.read.request import Coding


class Lender:
    """Gold's stated systems, for the spellings of other files that could be of several."""

    def __init__(self, gold: Coding, stated: Ints, place: Ints, size: int) -> None:
        self.gold, self.stated, self.place = gold, stated, place
        self.is_stated = np.zeros((len(System), len(gold.codes.values) + 1), np.bool_)
        self.is_stated[stated, gold.codes.index] = True
        self.version = np.zeros(size + 1, np.int8)  # of each encounter
        for system in (System.ICD10, System.ICD9):
            self.version[place[gold.ids.index[stated == system]]] = system

    def lend(self, coding: Coding, place: Ints) -> Coding:
        at = arrays.positions(coding.codes.values, self.gold.codes.values)
        of_either = among(arrays.by_outline(coding.codes.values, shape), EITHER_VERSION)
        in_doubt = of_either | (self.is_stated[1:].sum(axis=0) > 1)[at]
        stated = np.zeros(len(coding.codes.index), np.int8)
        if coding.stated is not None:
            stated[:] = coding.stated
        entries = np.flatnonzero(in_doubt[coding.codes.index] & (stated == 0))
        if not len(entries):
            return coding
        spelling, encounter = coding.codes.index[entries], place[coding.ids.index[entries]]
        goes_by_version = of_either & ~self.is_stated[System.OTHER, at]
        same = self._of_same_entry(encounter, at[spelling])
        stated[entries] = np.where(same, same, self.version[encounter] * goes_by_version[spelling])
        return replace(coding, stated=stated)

    def _of_same_entry(self, encounter: Ints, spelling: Ints) -> Ints:
        """What gold states for these of its spellings in these encounters, or 0."""
        gold, width = self.gold, np.int64(self.is_stated.shape[1])
        wanted = np.zeros(width, np.bool_)
        wanted[spelling] = True
        rows = np.flatnonzero(wanted[gold.codes.index])
        keys = self.place[gold.ids.index[rows]] * width + gold.codes.index[rows]
        packed = np.append(np.sort(keys * 4 + self.stated[rows]), -1)  # the system is in two bits
        asked = encounter * width + spelling % width
        found = packed[np.searchsorted(packed[:-1], asked * 4)]
        same: Ints = np.where(found >> 2 == asked, found & 3, 0)
        return same
