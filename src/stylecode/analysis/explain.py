"""Where the lost points went.

Per encounter, 1 - F1 = (fp + fn) / (|gold| + |pred|). So each unmatched code costs a known share,
and the causes add up exactly to 1 - sample F1. A code takes the first cause that fits:

1. Contested: a second coder sides with the system. They have the extra code too; or they also omit
   the missed code, and put in its place no code of its category that gold and the system both lack.
2. Near miss: an extra and a missed code in one category, paired one to one.
3. Extra or missed, by kind.

These causes describe. Only an audit calls something an error.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from stylecode.analysis.agree import TOP
from stylecode.analysis.score import Shared, double_coded, scorable, shared_score
from stylecode.core import arrays, codesets, icd10cm
from stylecode.core.arrays import Floats, Ints, Mask
from stylecode.core.codes import KINDS, System
from stylecode.core.codesets import CodeSets
from stylecode.core.result import Result, Row, flat
from stylecode.errors import InputError, quoted
from stylecode.measures.counts import by_encounter
from stylecode.measures.statistics import mean

CAUSES = (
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


@dataclass(frozen=True)
class Validity:
    """Predicted codes, counted each time they occur."""

    edition: str
    checked: int
    not_in_table: int
    not_billable: int
    not_in_table_examples: tuple[str, ...]
    not_billable_examples: tuple[str, ...]


@dataclass(frozen=True)
class Line:
    """One code of a single encounter, and who gave it."""

    code: str
    description: str
    gold: bool
    pred: bool
    second: bool | None
    cause: str | None


@dataclass(frozen=True, kw_only=True)
class Explanation(Result):
    name: str
    encounters: int
    f1: float
    loss: float
    shared: Shared | None
    causes: dict[str, float]
    codes: dict[str, int]  # how many unmatched codes each cause has
    has_second: bool
    items: tuple[Item, ...]  # the costliest of each cause
    validity: Validity | None  # None unless gold is ICD-10 and codes are compared whole
    encounter: str | None = None
    lines: tuple[Line, ...] = ()

    def rows(self) -> list[Row]:
        if self.encounter is not None:
            return [{"encounter_id": self.encounter} | flat(line) for line in self.lines]
        return [{"cause": c, "loss": self.causes[c], "codes": self.codes[c]} for c in CAUSES]


@dataclass(frozen=True)
class _Charge:
    """The unmatched codes of one cause. In a near miss, entry i of each side makes a pair."""

    cause: str
    missed: CodeSets | None
    extra: CodeSets | None

    @property
    def sides(self) -> list[CodeSets]:
        return [side for side in (self.missed, self.extra) if side is not None]


def explain(
    gold: CodeSets,
    pred: CodeSets,
    second: CodeSets | None = None,
    encounter: str | None = None,
    check_codes: bool = True,
) -> Explanation:
    keep, notes = scorable(gold, pred)
    if second is not None:
        keep &= double_coded(gold, second)
    if encounter is not None:
        keep &= arrays.positions(gold.ids, arrays.texts([encounter.strip()])) == 0
    if not keep.any():
        where = "gold" if second is None else "both human codings"
        which = "" if encounter is None else f" with the id {quoted(encounter)}"
        raise InputError(f"No encounter{which} is scored. It has to be in {where}.")
    gold, pred, *others = codesets.select(keep, gold, pred, *([second] if second else []))
    second = others[0] if others else None

    tally = by_encounter(gold, pred)
    charges = list(_charges(gold, pred, second))
    causes, counts, items = dict.fromkeys(CAUSES, 0.0), dict.fromkeys(CAUSES, 0), []
    for charge in charges:
        causes[charge.cause], costliest = _priced(charge, tally.both)
        counts[charge.cause] = sum(len(side.keys) for side in charge.sides)
        items += costliest
    result = Explanation(
        name=pred.name,
        encounters=len(gold),
        f1=mean(tally.f1),
        loss=1 - mean(tally.f1),
        shared=shared_score(tally, pred.seen),
        causes=causes,
        codes=counts,
        has_second=second is not None,
        items=tuple(items),
        validity=_validity(gold, pred) if check_codes else None,
        notes=notes,
    )
    if encounter is None:
        return result
    lines = tuple(_lines(gold, pred, second, charges))
    return replace(result, encounter=encounter, lines=lines).signed(encounter=encounter)


def _charges(gold: CodeSets, pred: CodeSets, second: CodeSets | None) -> Iterator[_Charge]:
    codes, systems = gold.codes, gold.systems
    labels = [systems.category(code) or f" {code}" for code in codes]
    category = np.unique(np.array(labels, str), return_inverse=True)[1].astype(np.int32)
    kind = np.array([KINDS.index(systems.kind(code)) for code in codes], np.int8)

    def family(coding: CodeSets) -> Ints:
        return codesets.pack(coding.ids, codes, coding.encounter, category[coding.code])

    extra, missed = pred - gold, gold - pred
    if second is not None:
        shared = extra.within(second)
        yield _Charge("contested_extra", None, extra.where(shared))
        replacements = second.having(arrays.sort(family(second - gold - pred)))
        omitted = ~missed.within(second) & ~missed.having(family(missed)).within(replacements)
        yield _Charge("contested_missed", missed.where(omitted), None)
        extra, missed = extra.where(~shared), missed.where(~omitted)

    at_missed, at_extra = _paired(family(missed), family(extra))
    pairs = missed.having(missed.keys[at_missed]), extra.having(extra.keys[at_extra])
    yield _Charge("near_miss", *pairs)
    extra = extra.having(np.delete(extra.keys, at_extra))
    missed = missed.having(np.delete(missed.keys, at_missed))
    extra_kind, missed_kind = kind[extra.code], kind[missed.code]
    for i, name in enumerate(KINDS):
        yield _Charge(f"extra_{name}", None, extra.where(extra_kind == i))
        yield _Charge(f"missed_{name}", missed.where(missed_kind == i), None)


def _paired(left: Ints, right: Ints) -> tuple[Ints, Ints]:
    """Positions that pair equal values one to one: the nth of each side with each other."""
    by_left, by_right = np.argsort(left, kind="stable"), np.argsort(right, kind="stable")
    left, right = left[by_left], right[by_right]
    partner = np.searchsorted(right, left) + np.arange(len(left)) - np.searchsorted(left, left)
    found: Mask = np.pad(right, (0, 1), constant_values=-1).take(partner, mode="clip") == left
    return by_left[found], by_right[partner[found]]


def _priced(charge: _Charge, sizes: Ints) -> tuple[float, list[Item]]:
    """What a cause cost, and its costliest items. Row order cannot move the sums."""
    first, *paired = charge.sides
    codes, span = first.codes, int(sizes.max()) + 1
    item = first.code.astype(np.int64)
    for side in paired:
        item = item * len(codes) + side.code
    priced, repeats = np.unique(item * span + sizes[first.encounter], return_counts=True)
    items, owner = np.unique(priced // span, return_inverse=True)
    shares: Floats = repeats * len(charge.sides) / (priced % span) / len(sizes)
    costs, counts = np.bincount(owner, shares), np.bincount(owner, repeats)
    costliest = []
    for i in np.argsort(-costs, kind="stable")[:TOP]:
        at = divmod(int(items[i]), len(codes)) if paired else (items[i], items[i])
        gold = None if charge.missed is None else codes[at[0]]
        pred = None if charge.extra is None else codes[at[1]]
        said = (icd10cm.description(code, first.systems) if code else "" for code in (gold, pred))
        costliest.append(Item(charge.cause, gold, pred, int(counts[i]), float(costs[i]), *said))
    return float(shares.sum()), costliest


def _validity(gold: CodeSets, pred: CodeSets) -> Validity | None:
    systems = {gold.systems.of(gold.codes[i]) for i in np.flatnonzero(gold.frequencies).tolist()}
    if System.ICD10 not in systems:
        return None
    # Where gold is ICD-10 alone, a label of any other shape is a code that is not in the table.
    given = {
        pred.codes[i]: int(pred.frequencies[i])
        for i in np.argsort(-pred.frequencies, kind="stable").tolist()
        if pred.frequencies[i]
        and (len(systems) == 1 or pred.systems.of(pred.codes[i]) is System.ICD10)
    }
    unknown = [code for code in given if not icd10cm.exists(code)]
    headings = [code for code in given if icd10cm.exists(code) and not icd10cm.is_billable(code)]
    return Validity(
        icd10cm.edition(),
        sum(given.values()),
        sum(map(given.__getitem__, unknown)),
        sum(map(given.__getitem__, headings)),
        tuple(unknown[:5]),
        tuple(headings[:5]),
    )


def _lines(
    gold: CodeSets, pred: CodeSets, second: CodeSets | None, charges: list[_Charge]
) -> Iterator[Line]:
    cause = {gold.codes[i]: c.cause for c in charges for side in c.sides for i in side.code}
    ours, theirs, others = gold.of(0), pred.of(0), second.of(0) if second else []
    for code in sorted({*ours, *theirs, *others}):
        yield Line(
            code,
            icd10cm.description(code, gold.systems),
            code in ours,
            code in theirs,
            code in others if second else None,
            cause.get(code),
        )
