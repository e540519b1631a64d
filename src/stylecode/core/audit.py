"""What the auditors decided about each code of each encounter."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property, reduce
from operator import or_

import numpy as np

from stylecode.core import codesets
from stylecode.core.arrays import Ints, Mask
from stylecode.core.codesets import CodeSets
from stylecode.core.column import Column

# The column that marks a sheet of disputed encounters, and why such a sheet gives fewer figures.
DISPUTED_COLUMN = "disputed_only"
DISPUTED_ONLY = (
    "The audit sheet lists only encounters with a disagreement, so it is no fair sample of all "
    "encounters."
)


class Verdict(IntEnum):
    UNJUDGED = 0
    WRONG = 1  # giving it is an error
    YES = 2  # defensible, and not graded
    OPTIONAL = 3  # right with it or without
    EITHER = 4  # one of a choice of codes, of which one is required
    REQUIRED = 5  # leaving it out is an error


@dataclass(frozen=True, eq=False)
class Audit:
    listed: CodeSets  # the codes on the sheets; `listed.seen` marks the audited encounters
    auditors: tuple[str, ...]
    disputed_only: bool  # the sheets leave out the encounters on which the codings agree
    # Beside each key of `listed`:
    verdicts: Ints  # a Verdict, after the vote
    choices: Ints  # for a code of a choice, the first code of that choice; else -1
    ayes: Ints  # the auditors who accept the code, at any grade
    noes: Ints  # those who call it wrong
    ruled: Mask  # a final verdict decided, whatever the votes
    comments: Column

    @property
    def seen(self) -> Mask:
        """The audited encounters."""
        return self.listed.seen

    @property
    def is_graded(self) -> bool:
        """Whether any verdict says more than yes or no."""
        return bool((self.verdicts > Verdict.YES).any())

    def marked(self, verdict: Verdict, coding: CodeSets | None = None) -> CodeSets:
        """The codes with a verdict: all of them, or those that a coding has."""
        found = self.listed.having(self.listed.keys.compress(self.verdicts == verdict))
        return found if coding is None else found.where(found.within(coding))

    def verdicts_on(self, coding: CodeSets) -> Ints:
        """The Verdict on each key of a coding."""
        return np.pad(self.verdicts, (0, 1))[self.listed.find(coding.keys)]

    def choices_of(self, coding: CodeSets) -> CodeSets:
        """Beside each key of a coding whose codes all belong to choices, that choice's key."""
        first = self.choices[self.listed.find(coding.keys)]
        return coding.having(codesets.pack(coding.ids, coding.codes, coding.encounter, first))

    def filled_by(self, coding: CodeSets) -> CodeSets:
        """The choices of which a coding has a code, each under its first code."""
        return self.choices_of(self.marked(Verdict.EITHER, coding)).in_order()

    @cached_property
    def needed(self) -> CodeSets:
        """What no coding may lack: each required code, and each choice under its first code."""
        is_first = self.choices == self.listed.code
        return self.listed.where((self.verdicts == Verdict.REQUIRED) | is_first)

    def lacked_by(self, *codings: CodeSets) -> CodeSets:
        """The part of `needed` that all these codings left out."""
        lacked = self.needed
        for coding in codings:
            lacked = lacked - coding - self.filled_by(coding)
        return lacked

    def select(self, chosen: Mask) -> Audit:
        kept = np.repeat(chosen, self.listed.sizes)
        (listed,) = codesets.select(chosen, self.listed)
        return replace(
            self,
            listed=listed,
            verdicts=self.verdicts[kept],
            choices=self.choices[kept],
            ayes=self.ayes[kept],
            noes=self.noes[kept],
            ruled=self.ruled[kept],
            comments=self.comments.where(kept),
        )


def union(codings: Iterable[CodeSets]) -> CodeSets:
    """The codes that any of the codings gave: what an audit of them judges."""
    return reduce(or_, codings)


def disputed(humans: Collection[CodeSets], systems: Collection[CodeSets]) -> Mask:
    """The encounters in which one coding lacks a code that another gave.

    A human coding counts where it covers the encounter, and a system everywhere.
    """
    sizes = union([*humans, *systems]).sizes
    short = [coding.seen & (coding.sizes < sizes) for coding in humans]
    found: Mask = np.any([*short, *(coding.sizes < sizes for coding in systems)], axis=0)
    return found
