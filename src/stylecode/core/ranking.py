"""A system's scores for candidate codes, before any cut-off."""

from __future__ import annotations

from dataclasses import dataclass

from stylecode.core import codesets
from stylecode.core.arrays import Mask
from stylecode.core.codesets import CodeSets


@dataclass(frozen=True, eq=False)
class Ranking:
    candidates: CodeSets  # each with its score

    def select(self, chosen: Mask) -> Ranking:
        return Ranking(*codesets.select(chosen, self.candidates))
