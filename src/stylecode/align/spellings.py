"""What one file's spellings say of themselves: where the dot belongs, and which system each is of.

Both stay open where the file does not show them. What is open matches anything.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
import pyarrow as pa

from stylecode.core import arrays
from stylecode.core.arrays import Ints, Mask, Texts
from stylecode.core.codes import (
    DIGITS,
    EITHER_VERSION,
    ICD10_ONLY,
    LACKING_DOT,
    LIKE_SERVICES,
    SHORT_DIGITS,
    Shape,
    System,
    shape,
)

# Beside the number of characters before the dot:
OPEN = 0
NO_DOT = 127

_DIAGNOSES = frozenset({Shape.ICD10_DOTTED, Shape.ICD9_DOTTED, Shape.V_WHOLE})


@dataclass(frozen=True, eq=False)
class Spellings:
    """Distinct spellings. The arrays have one entry for each."""

    texts: Texts
    bare: Texts  # without the dot
    shape: Ints
    is_dotted: Mask
    dot: Ints  # how many characters stand before the dot, or would; else OPEN or NO_DOT
    system: Ints  # as stated, where the shape allows that
    likely: Ints  # the system that the rest of the file suggests, if any. It keeps nothing apart.

    def __len__(self) -> int:
        return len(self.texts)

    @classmethod
    def of(cls, texts: Texts, stated: Ints) -> Spellings:
        found = arrays.by_outline(texts, _shape_and_dot)
        shapes, written = found.reshape(-1, 2).T.copy()
        is_dotted = (written != OPEN) & (written != NO_DOT)
        bare = arrays.without(texts, ".", is_dotted)
        system, likely = _believed(shapes, stated)
        dot = np.where(written, written, _dots()[system, shapes]) if system.any() else written
        spellings = cls(texts, bare, shapes, is_dotted, dot, system, likely)
        spellings._take_at_their_word()
        return spellings

    def _take_at_their_word(self) -> None:
        """In a file that dots its codes, 311 is no 31.1, and G0439 is HCPCS."""
        is_open = self.dot == OPEN
        lacks_dot = among(self.shape, LACKING_DOT) & (self.dot != NO_DOT)
        has_dot = among(self.shape, _DIAGNOSES) & self.is_dotted
        lead = np.count_nonzero(has_dot) - np.count_nonzero(lacks_dot)
        like_services = is_open & among(self.shape, LIKE_SERVICES) & (self.system == 0)
        if lead < 0 and (self.shape == Shape.ICD10_UNDOTTED).any():
            self.likely[like_services & (self.shape == Shape.HCPCS)] = System.ICD10
        if lead <= 0:
            return
        self.dot[is_open & (self.shape == Shape.THREE_DIGITS)] = NO_DOT
        slips = lacks_dot | (is_open & (self.shape == Shape.FOUR_DIGITS))
        if not slips.any():
            self.dot[like_services] = NO_DOT
        if like_services.any() and not self._spells_both_ways(slips):
            self.likely[like_services] = System.OTHER

    def _spells_both_ways(self, slips: Mask) -> bool:
        """Whether the file has a diagnosis both with its dot and without, as if it did not care."""
        if not slips.any():
            return False
        dotted = arrays.take(self.bare, np.flatnonzero(self.is_dotted))
        return arrays.overlap(dotted, arrays.take(self.bare, np.flatnonzero(slips)))


def joined(parts: Sequence[Spellings]) -> Spellings:
    if len(parts) == 1:
        return parts[0]
    columns = zip(*(vars(part).values() for part in parts), strict=True)
    texts, bare, *rest = columns
    return Spellings(pa.concat_arrays(texts), pa.concat_arrays(bare), *map(np.concatenate, rest))


def among(shapes: Ints, chosen: Collection[Shape]) -> Mask:
    table = np.zeros(len(Shape), np.bool_)
    table[list(chosen)] = True
    return table.take(shapes)


@lru_cache(1 << 14)
def _shape_and_dot(spelling: str) -> tuple[int, int]:
    at = spelling.find(".")
    if at == 0 or at >= NO_DOT or spelling.count(".") > 1:  # 1.2.3 has no dot to leave out
        return Shape.LABEL.value, NO_DOT
    return shape(spelling).value, max(at, OPEN)


def _believed(shapes: Ints, stated: Ints) -> tuple[Ints, Ints]:
    """The systems that are sure, and those that are likely.

    A statement counts where the shape allows it: I10 under `icd9_code` is still no ICD-9.
    """
    if not stated.any():
        return stated, stated.copy()
    allowed = np.where(
        stated == System.ICD9,
        among(shapes, {*EITHER_VERSION, *DIGITS, Shape.ICD9_DOTTED}),
        among(shapes, {*EITHER_VERSION, *ICD10_ONLY, Shape.HCPCS}) | (stated == System.OTHER),
    )
    # A table of ICD-9 procedures has the same version column as one of diagnoses. So 3893 under a 9
    # is a diagnosis only if the file has sure diagnoses, or marks its procedures otherwise.
    maybe_procedure = (stated == System.ICD9) & among(shapes, SHORT_DIGITS)
    sure = allowed if (allowed & ~maybe_procedure).any() else allowed & ~maybe_procedure
    return stated * sure, stated * allowed


@cache
def _dots() -> Ints:
    """Where the dot belongs in a spelling that lacks it, by System and Shape."""
    dots = np.full((len(System), len(Shape)), OPEN, np.int8)
    dots[System.ICD10] = dots[System.ICD9] = 3
    dots[System.ICD9, [Shape.THREE_DIGITS, Shape.E_SHORT]] = NO_DOT
    dots[System.ICD9, Shape.E_LONG] = 4
    dots[System.OTHER] = NO_DOT
    dots[System.OTHER, list(SHORT_DIGITS)] = 2
    dots[:, [Shape.LABEL, Shape.ICD10_CATEGORY, Shape.ICD10_UNDOTTED, Shape.V_WHOLE]] = OPEN
    return dots
