"""What an audit makes of codings: whose fault each difference is, and the audited score."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import Literal

import numpy as np

from stylecode.core.arrays import Floats, Ints, Mask
from stylecode.core.audit import Audit, Verdict
from stylecode.core.codesets import CodeSets
from stylecode.core.study import Study
from stylecode.measures.counts import Tally


class Part(IntEnum):
    """What it means that one of two codings has a code, and the other lacks it."""

    HOLDERS_ERROR = 0  # the code is wrong
    OTHERS_ERROR = 1  # it is required, or is of a choice that the other left unfilled
    STYLE = 2  # it is optional, or is of a choice that both filled
    UNSETTLED = 3  # it has a plain yes, or no verdict


_PART_OF = {
    Verdict.WRONG: Part.HOLDERS_ERROR,
    Verdict.REQUIRED: Part.OTHERS_ERROR,
    Verdict.EITHER: Part.OTHERS_ERROR,  # until the other is seen to have filled the choice
    Verdict.OPTIONAL: Part.STYLE,
}
_PARTS = np.array([_PART_OF.get(verdict, Part.UNSETTLED) for verdict in Verdict], np.int8)


@dataclass(frozen=True, eq=False)
class Attribution:
    """Two codings' differences, on the audited encounters that count for both."""

    audit: Audit
    a: CodeSets
    b: CodeSets
    counted: Mask  # per encounter
    shared: CodeSets
    unshared: CodeSets
    # Beside each key of `unshared`:
    in_a: Mask
    verdicts: Ints
    parts: Ints

    @cached_property
    def tally(self) -> Tally:
        return Tally(self.shared.sizes, self.a.sizes, self.b.sizes)

    @property
    def errors_of_a(self) -> Mask:
        is_as: Mask = self.parts == np.where(self.in_a, Part.HOLDERS_ERROR, Part.OTHERS_ERROR)
        return is_as

    @property
    def errors_of_b(self) -> Mask:
        is_bs: Mask = self.parts == np.where(self.in_a, Part.OTHERS_ERROR, Part.HOLDERS_ERROR)
        return is_bs

    def cost(self, chosen: Mask, of: Literal["jaccard", "f1"]) -> Floats:
        """What the chosen unshared codes take from each encounter's Jaccard or F1.

        Each costs 1 / |A or B| of Jaccard, and 1 / (|A| + |B|) of F1.
        """
        whole = self.tally.union if of == "jaccard" else self.tally.both
        costs: Floats = self.unshared.where(chosen).sizes / np.maximum(whole, 1)
        return costs

    def both_wrong(self) -> CodeSets:
        """The wrong codes that both gave."""
        return self.audit.marked(Verdict.WRONG, self.shared)

    def both_missed(self) -> CodeSets:
        """The required codes, and the choices, that both left out."""
        return on(self.counted, self.audit.lacked_by(self.a, self.b))


@dataclass(frozen=True, eq=False)
class Audited:
    """The set measures of `given` against `targets`, on `targets.seen`, are the audited score.

    On both sides a choice stands under its first code, whichever of its codes was given.
    """

    targets: CodeSets  # each required code, each plain yes that gold has, and each choice
    given: CodeSets  # the coding, less the codes that neither gain nor cost
    unjudged: int  # its codes without a verdict, which count against it


def audit_of(study: Study) -> Audit:
    if study.audit is None:
        raise ValueError("The study has no audit.")
    return study.audit


def on(encounters: Mask, coding: CodeSets) -> CodeSets:
    """The coding, still aligned, with no codes outside these encounters."""
    return coding if encounters.all() else coding.where(np.repeat(encounters, coding.sizes))


def _codings(study: Study, *names: str) -> tuple[Mask, list[CodeSets]]:
    """Codings on the audited encounters. A system answers for all, and a human for those seen."""
    humans = [study.humans[name].seen for name in names if name in study.humans]
    counted: Mask = np.all([audit_of(study).seen, *humans], axis=0)
    return counted, [on(counted, {**study.humans, **study.systems}[name]) for name in names]


def attribute(study: Study, a: str, b: str) -> Attribution:
    """Give each code that only one of the two named codings has to its Part."""
    audit = audit_of(study)
    counted, (first, second) = _codings(study, a, b)
    shared, unshared, in_first = _compared(first, second)
    verdicts = audit.verdicts_on(unshared)
    parts = _PARTS[verdicts]
    in_choice = np.flatnonzero(verdicts == Verdict.EITHER)
    choices = audit.choices_of(unshared.having(unshared.keys[in_choice]))
    parts[in_choice[choices.within(audit.filled_by(first) & audit.filled_by(second))]] = Part.STYLE
    return Attribution(audit, first, second, counted, shared, unshared, in_first, verdicts, parts)


def _compared(first: CodeSets, second: CodeSets) -> tuple[CodeSets, CodeSets, Mask]:
    """The shared codes, the others, and beside those whether the first coding has them.

    One merge of both codings' keys gives all three, with a last bit that tells whose a key is.
    """
    kind = first.keys.dtype
    tagged = np.concatenate([first.keys, second.keys]).view(f"u{kind.itemsize}") << 1
    tagged[len(first.keys) :] |= 1
    tagged.sort(kind="stable")
    keys = (tagged >> 1).view(kind)
    repeats = np.zeros(len(keys) + 1, np.bool_)
    repeats[1:-1] = keys[1:] == keys[:-1]
    alone = np.flatnonzero(~(repeats[1:] | repeats[:-1]))
    shared = first.having(keys.compress(repeats[:-1]))
    return shared, first.having(keys[alone]), tagged[alone] & 1 == 0


def audited(study: Study, name: str) -> Audited:
    """A system, or a human coding, against what the auditor would accept."""
    audit, gold = audit_of(study), study.gold
    counted, (coding,) = _codings(study, name)
    targets = on(counted, audit.needed | audit.marked(Verdict.YES, gold))
    verdicts = audit.verdicts_on(coding)
    false = coding.where(verdicts <= Verdict.WRONG)
    return Audited(
        targets=replace(
            targets, name=gold.name, seen=counted, emptied=gold.emptied | audit.listed.emptied
        ),
        given=false | (coding & targets) | audit.filled_by(coding),
        unjudged=int(np.count_nonzero(verdicts == Verdict.UNJUDGED)),
    )
