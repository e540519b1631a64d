"""The cause of each unmatched code.

Per encounter, 1 - F1 = (fp + fn) / (|gold| + |pred|). So each unmatched code costs a known share,
and the causes add up exactly to 1 - sample F1. A code takes the first cause that fits:

1. Unanswered: the system's file lacks the encounter.
2. Contested: another human sides with the system. They have the extra code too; or they also omit
   the missed code, and put in its place no close code that gold and the system both lack.
3. Near miss: an extra and a missed code that are close, paired one to one. Close codes share a
   category, or differ only in the level of a visit or in modifiers.
4. Extra or missed, by kind.

These causes describe. Only an audit calls something an error.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from stylecode.core import arrays
from stylecode.core.arrays import Floats, Ints
from stylecode.core.codes import KINDS, System, undotted
from stylecode.core.codesets import CodeSets
from stylecode.core.icd10cm import CodeTable
from stylecode.measures.pairing import Pairing, kin, regrouped

CAUSES = (
    "unanswered",
    "contested_extra",
    "contested_missed",
    "near_miss",
    *(f"{side}_{kind}" for side in ("extra", "missed") for kind in KINDS),
)


@dataclass(frozen=True)
class Item:
    """A code, or a near-miss pair, and what it cost."""

    cause: str
    gold: str | None
    pred: str | None
    count: int
    loss: float
    gold_description: str
    pred_description: str


@dataclass(frozen=True, eq=False)
class Charge:
    """The unmatched codes of one cause. In a near miss, entry i of each side makes a pair."""

    cause: str
    missed: CodeSets | None
    extra: CodeSets | None

    @property
    def sides(self) -> list[CodeSets]:
        return [side for side in (self.missed, self.extra) if side is not None]

    @property
    def codes(self) -> int:
        return sum(len(side.keys) for side in self.sides)

    def by_encounter(self, sizes: Ints) -> Floats:
        """What it takes from each encounter's F1. `sizes` count the codes of both sides."""
        counts = np.bincount(self.sides[0].encounter, minlength=len(sizes)) * len(self.sides)
        costs: Floats = counts / np.maximum(sizes, 1)
        return costs

    def priced(self, sizes: Ints) -> Priced:
        """What each distinct code or pair cost. Row order cannot move the sums."""
        first, *paired = self.sides
        span, item = int(sizes.max()) + 1, first.code.astype(np.int64)
        for side in paired:
            item = item * len(first.codes) + side.code
        priced, repeats = np.unique(item * span + sizes[first.encounter], return_counts=True)
        items, owner = np.unique(priced // span, return_inverse=True)
        shares: Floats = repeats * len(self.sides) / (priced % span) / len(sizes)
        return Priced(self, items, np.bincount(owner, repeats), np.bincount(owner, shares))


@dataclass(frozen=True, eq=False)
class Priced:
    charge: Charge
    distinct: Ints  # a code, or a pair of codes as one number
    counts: Ints | Floats
    costs: Ints | Floats

    @property
    def loss(self) -> float:
        return float(self.costs.sum())

    def items(self, table: CodeTable, limit: int | None = None) -> list[Item]:
        """The costliest first."""
        charge, found = self.charge, []
        codes, systems = charge.sides[0].codes, charge.sides[0].systems
        for i in np.argsort(-self.costs, kind="stable")[:limit].tolist():
            number = int(self.distinct[i])
            at = divmod(number, len(codes)) if len(charge.sides) > 1 else (number, number)
            gold = None if charge.missed is None else codes[at[0]]
            pred = None if charge.extra is None else codes[at[1]]
            said = (table.description(code, systems) if code else "" for code in (gold, pred))
            cost = int(self.counts[i]), float(self.costs[i])
            found.append(Item(charge.cause, gold, pred, *cost, *said))
        return found


def charges(
    gold: CodeSets, pred: CodeSets, seconds: Sequence[CodeSets]
) -> tuple[list[Charge], Charge]:
    """A charge for each cause, and the part of the near misses that are codes cut short."""
    extra, missed = pred - gold, gold - pred
    unanswered = ~pred.seen[missed.encounter]
    found = [Charge("unanswered", missed.where(unanswered), None)]
    missed = missed.where(~unanswered)
    elsewhere = [second - gold - pred for second in seconds]
    close = kin(missed, extra, *elsewhere)

    shared, omitted = np.zeros(len(extra.keys), np.bool_), np.zeros(len(missed.keys), np.bool_)
    for second, own in zip(seconds, elsewhere, strict=True):
        shared |= extra.within(second)
        replacements = second.having(arrays.sort(regrouped(own, close)))
        replaced = missed.having(regrouped(missed, close)).within(replacements)
        omitted |= second.seen[missed.encounter] & ~missed.within(second) & ~replaced
    found.append(Charge("contested_extra", None, extra.where(shared)))
    found.append(Charge("contested_missed", missed.where(omitted), None))

    cut_short = _cut_short(Pairing.of(missed.where(~omitted), extra.where(~shared)), close)
    pairing = cut_short.by_group(close)
    found += [Charge("near_miss", *pairing.pairs), *_by_kind(pairing.missed, pairing.extra)]
    return found, Charge("near_miss", *cut_short.pairs)


def _cut_short(pairing: Pairing, close: Ints) -> Pairing:
    """Pair each diagnosis with a missed one that it is the beginning of, the nearest first."""
    codes, systems = pairing.missed.codes, pairing.missed.systems
    is_diagnosis = systems.of_each(codes) != System.OTHER
    wanted, extra = (
        {i: undotted(codes[i]) for i in np.flatnonzero(side.frequencies * is_diagnosis).tolist()}
        for side in (pairing.missed, pairing.extra)
    )
    given = {bare: i for i, bare in extra.items()}
    for lost in range(1, 5):  # a diagnosis has from 3 to 7 characters
        shorter = np.full(len(codes), -1, np.int32)
        shorter[list(wanted)] = [given.get(bare[:-lost], -1) for bare in wanted.values()]
        shorter[close[shorter] != close] = -1
        if shorter.max(initial=-1) >= 0:
            pairing = pairing.by(regrouped(pairing.missed, shorter), pairing.extra.keys)
    return pairing


def _by_kind(missed: CodeSets, extra: CodeSets) -> Iterator[Charge]:
    kind = missed.systems.kinds(missed.codes)
    extra_kind, missed_kind = kind[extra.code], kind[missed.code]
    for i, name in enumerate(KINDS):
        yield Charge(f"extra_{name}", None, extra.where(extra_kind == i))
    for i, name in enumerate(KINDS):
        yield Charge(f"missed_{name}", missed.where(missed_kind == i), None)
