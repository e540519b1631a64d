"""Which code stands in the place of which: missed and extra codes, paired within an encounter."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from stylecode.core import codesets
from stylecode.core.arrays import Ints, Mask
from stylecode.core.codes import family
from stylecode.core.codesets import CodeSets


def grouped(labels: Callable[[list[str]], Iterable[object]], *codings: CodeSets) -> Ints:
    """For each code that the codings use, the first of those codes that has the same label.

    `labels` gives one for each code of a list.
    """
    codes = codings[0].codes
    used = np.flatnonzero(np.any([coding.frequencies for coding in codings], axis=0)).tolist()
    first: dict[object, int] = {}
    groups = np.arange(len(codes), dtype=np.int32)
    groups[used] = [
        first.setdefault(label, i)
        for i, label in zip(used, labels([codes[i] for i in used]), strict=True)
    ]
    return groups


def kin(*codings: CodeSets) -> Ints:
    """Groups of close codes: a category, a visit's levels, or a procedure and its modifiers."""

    def labels(codes: list[str]) -> list[object]:
        categories = zip(codes, codings[0].systems.categories(codes), strict=True)
        return [category or (family(code),) for code, category in categories]

    return grouped(labels, *codings)


def regrouped(coding: CodeSets, groups: Ints) -> Ints:
    """Beside each key, that of its group in the same encounter. A group of -1 gives none."""
    return codesets.pack(coding.ids, coding.codes, coding.encounter, groups[coding.code])


@dataclass(frozen=True, eq=False)
class Pairing:
    """The codes that are still unpaired, and the keys of the pairs so far."""

    missed: CodeSets
    extra: CodeSets
    paired_missed: Ints
    paired_extra: Ints

    @classmethod
    def of(cls, missed: CodeSets, extra: CodeSets) -> Pairing:
        return cls(missed, extra, missed.keys[:0], extra.keys[:0])

    @property
    def pairs(self) -> tuple[CodeSets, CodeSets]:
        """The missed and the extra side. Their keys are in the order of the pairs, not sorted."""
        return self.missed.having(self.paired_missed), self.extra.having(self.paired_extra)

    def by_group(self, groups: Ints) -> Pairing:
        return self.by(regrouped(self.missed, groups), regrouped(self.extra, groups))

    def by(self, left: Ints, right: Ints) -> Pairing:
        """Also pair the codes whose labels are equal and not negative, the nth with the nth."""
        by_left, by_right = _in_order(left), _in_order(right)
        left, right = left[by_left], right[by_right]
        partner = np.searchsorted(right, left) + np.arange(len(left)) - np.searchsorted(left, left)
        found: Mask = np.pad(right, (0, 1), constant_values=-1).take(partner, mode="clip") == left
        at_missed, at_extra = by_left[found], by_right[partner[found]]
        if not len(at_missed):
            return self
        return Pairing(
            self.missed.having(np.delete(self.missed.keys, at_missed)),
            self.extra.having(np.delete(self.extra.keys, at_extra)),
            np.append(self.paired_missed, self.missed.keys[at_missed]),
            np.append(self.paired_extra, self.extra.keys[at_extra]),
        )


def _in_order(labels: Ints) -> Ints:
    labelled = np.flatnonzero(labels >= 0)
    return labelled[np.argsort(labels[labelled], kind="stable")]
