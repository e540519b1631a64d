"""What the auditors decided about each code of each encounter."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from stylecode.core import codesets
from stylecode.core.arrays import Ints, Mask
from stylecode.core.codesets import CodeSets


@dataclass(frozen=True, eq=False)
class Audit:
    judged: CodeSets  # the codes with a verdict; `judged.seen` marks the audited encounters
    auditors: tuple[str, ...]
    # Beside each key of `judged`:
    ayes: Ints
    noes: Ints
    rulings: Ints  # a final verdict: 1, -1 or 0

    def select(self, chosen: Mask) -> Audit:
        kept = np.repeat(chosen, self.judged.sizes)
        (judged,) = codesets.select(chosen, self.judged)
        return Audit(judged, self.auditors, self.ayes[kept], self.noes[kept], self.rulings[kept])
