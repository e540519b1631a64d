"""Where the lost points went: by cause (see `causes`) and, with an audit, by whose fault."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from stylecode.analysis.causes import CAUSES, Item, Priced, charges
from stylecode.analysis.split import SharedErrors
from stylecode.core import arrays, icd10cm
from stylecode.core.arrays import Floats, Ints, Mask
from stylecode.core.audit import Audit, Verdict
from stylecode.core.codes import without_modifiers
from stylecode.core.codesets import CodeSets
from stylecode.core.icd10cm import CodeTable
from stylecode.core.interval import Interval
from stylecode.core.result import Result, Row, flat
from stylecode.core.study import Clusters, Study
from stylecode.errors import InputError, quoted
from stylecode.measures import statistics
from stylecode.measures.audit import Attribution, Part, attribute
from stylecode.measures.counts import by_encounter
from stylecode.measures.sets import Shared, scorable, shared_score
from stylecode.measures.statistics import Ratio, mean

_ITEMS = 10  # of each cause
_EXAMPLES = 5


@dataclass(frozen=True)
class Validity:
    """Predicted codes against a table of codes, counted each time they occur."""

    edition: str
    title: str  # the edition in a sentence
    checked: int
    not_in_table: int
    not_billable: int
    not_in_table_examples: tuple[str, ...]
    not_billable_examples: tuple[str, ...]


@dataclass(frozen=True)
class CutShort:
    """The near misses in which the system gave only the beginning of gold's code."""

    codes: int  # the system's
    loss: float
    items: tuple[Item, ...]  # the costliest


@dataclass(frozen=True)
class AuditedLoss:
    """The loss by whose fault it is. The four parts add up to it."""

    encounters: int  # on the audit sheet
    system_error: float
    gold_error: float
    style: float
    unsettled: float  # a plain yes, or no verdict
    codes: dict[str, int]  # how many unmatched codes each part has
    intervals: dict[str, Interval]
    unjudged: int  # unmatched codes without a verdict
    both: SharedErrors | None  # None if the sheet lists disputed encounters only
    graded: bool
    disputed_only: bool


@dataclass(frozen=True)
class Line:
    """One code of a single encounter, who gave it, and what the auditor said."""

    code: str
    description: str
    gold: bool
    pred: bool
    second: bool | None  # any other human gave it
    cause: str | None
    seconds: dict[str, bool]  # by name, for those who coded the encounter
    verdict: str | None = None
    part: str | None = None  # a part of AuditedLoss, or "both_error"
    comment: str | None = None


@dataclass(frozen=True, eq=False)
class Detail:
    """All that an explanation was made from. Arrays are beside the encounters of `study`."""

    study: Study  # on the explained encounters only
    priced: Mapping[str, Priced]  # by cause
    sizes: Ints  # the codes of gold and of the system together
    table: CodeTable

    def items(self, cause: str) -> list[Item]:
        """Every item of a cause, the costliest first."""
        return self.priced[cause].items(self.table)

    def by_encounter(self) -> dict[str, Floats]:
        """What each cause takes from each encounter's F1."""
        return {cause: each.charge.by_encounter(self.sizes) for cause, each in self.priced.items()}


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
    items: tuple[Item, ...]  # the ten costliest of each cause
    item_counts: dict[str, int]  # how many items each cause has in all
    cut_short: CutShort
    validity: Validity | None  # None unless the table has gold's codes, and they are compared whole
    audit: AuditedLoss | None = None
    clusters: Clusters | None = None  # behind the intervals of `audit`
    encounter: str | None = None  # its id, or its line where ids name patients
    lines: tuple[Line, ...] = ()
    detail: Detail = field(repr=False, compare=False)

    def rows(self) -> list[Row]:
        if self.encounter is not None:
            return [{"encounter_id": self.encounter} | flat(line) for line in self.lines]
        return [{"cause": c, "loss": self.causes[c], "codes": self.codes[c]} for c in CAUSES]


def explain(
    study: Study,
    name: str | None = None,
    *,
    encounter: str | None = None,
    table: CodeTable | None = None,
) -> Explanation:
    """The loss of the system of that name, or else of the first.

    Other human codings limit it to the encounters that one of them coded, and an audit to those on
    its sheet. `encounter` is an id: the result then has that encounter alone, with its `lines`.
    """
    name, table = name or next(iter(study.systems)), table or icd10cm.bundled()
    scored, notes = scorable(study.gold, study.systems[name])
    study = study.select(_explained(study, name, scored, encounter))
    gold, pred, tally = (
        study.gold,
        study.systems[name],
        by_encounter(study.gold, study.systems[name]),
    )
    found, cut = charges(gold, pred, study.seconds)
    priced = {charge.cause: charge.priced(tally.both) for charge in found}
    cut_short = cut.priced(tally.both)
    is_audited = study.audit is not None and study.audit.seen.any()
    pair = attribute(study, gold.name, name) if is_audited else None
    result = Explanation(
        name=name,
        encounters=len(study),
        f1=mean(tally.f1),
        loss=1 - mean(tally.f1),
        shared=shared_score(tally, pred.seen),
        causes={cause: each.loss for cause, each in priced.items()},
        codes={cause: each.charge.codes for cause, each in priced.items()},
        has_second=bool(study.seconds),
        items=tuple(item for each in priced.values() for item in each.items(table, _ITEMS)),
        item_counts={cause: len(each.distinct) for cause, each in priced.items()},
        cut_short=CutShort(cut.codes // 2, cut_short.loss, tuple(cut_short.items(table, _ITEMS))),
        validity=_validity(gold, pred, table) if study.settings.level == "code" else None,
        audit=None if pair is None else _audited_loss(pair, study.clusters),
        clusters=None if pair is None else study.cluster,
        detail=Detail(study, priced, tally.both, table),
        notes=notes,
    )
    if encounter is None:
        return result
    (label,) = study.labels(np.zeros(1, np.int64))
    lines = tuple(_lines(result.detail, pred, pair))
    return replace(result, encounter=label, lines=lines).signed(encounter=label)


def _explained(study: Study, name: str, scored: Mask, encounter: str | None) -> Mask:
    gold, keep, where = study.gold, scored, "gold"
    if study.seconds:
        keep = keep & gold.seen & np.any([second.seen for second in study.seconds], axis=0)
        where = "gold and in another human coding"
    if encounter is not None:
        keep = keep & (arrays.positions(gold.ids, arrays.texts([encounter.strip()])) == 0)
    elif study.audit is not None:
        # An encounter without a loss needs no verdict. If all others have theirs, all count.
        lost = by_encounter(gold, study.systems[name]).f1 < 1
        if (keep & lost & ~study.audit.seen).any():
            keep, where = keep & study.audit.seen, f"{where}, and on the audit sheet"
    if not keep.any():
        with_id = " with that id" if study.places else f" with the id {quoted(encounter or '')}"
        which = "" if encounter is None else with_id
        raise InputError(f"No encounter{which} is scored. It has to be in {where}.")
    return keep


def _faults(pair: Attribution) -> dict[str, Mask]:
    """The unshared codes of gold and a system, by the name of their part."""
    return {
        "system_error": pair.errors_of_b,
        "gold_error": pair.errors_of_a,
        "style": pair.parts == Part.STYLE,
        "unsettled": pair.parts == Part.UNSETTLED,
    }


def _audited_loss(pair: Attribution, clusters: Ints | None) -> AuditedLoss:
    faults, audit = _faults(pair), pair.audit
    costs = {part: Ratio.mean(pair.cost(chosen, "f1")) for part, chosen in faults.items()}
    both = SharedErrors(len(pair.both_wrong().keys), len(pair.both_missed().keys))
    return AuditedLoss(
        encounters=int(pair.counted.sum()),
        **{part: cost.value or 0.0 for part, cost in costs.items()},
        codes={part: int(chosen.sum()) for part, chosen in faults.items()},
        intervals={part: statistics.interval(cost, clusters) for part, cost in costs.items()},
        unjudged=int((pair.verdicts == Verdict.UNJUDGED).sum()),
        both=None if audit.disputed_only and len(audit.seen) > 1 else both,
        graded=audit.is_graded,
        disputed_only=audit.disputed_only,
    )


def _validity(gold: CodeSets, pred: CodeSets, table: CodeTable) -> Validity | None:
    """Only codes of the systems that the table covers are checked, as gold's codes show those."""
    codes, systems = gold.codes, gold.systems.of_each(gold.codes)

    def has_any(chosen: Mask) -> bool:
        at = np.flatnonzero(chosen * gold.frequencies).tolist()
        return any(table.description(without_modifiers(codes[i]), gold.systems) for i in at)

    used = set(systems[gold.frequencies > 0].tolist())
    covered = [system for system in used if has_any(systems == system)]
    if not covered:
        return None
    # Where the table covers all of gold, a label of any other shape is a code that is not in it.
    counts = pred.frequencies * (len(covered) == len(used) or np.isin(systems, covered))
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    given = dict(zip((codes[i] for i in order.tolist()), counts[order].tolist(), strict=True))
    unknown: list[str] = []
    headings: list[str] = []
    for code in given:
        if not table.exists(bare := without_modifiers(code)):
            unknown.append(code)
        elif not table.is_billable(bare):
            headings.append(code)
    return Validity(
        table.edition,
        table.title,
        sum(given.values()),
        sum(map(given.__getitem__, unknown)),
        sum(map(given.__getitem__, headings)),
        tuple(unknown[:_EXAMPLES]),
        tuple(headings[:_EXAMPLES]),
    )


def _lines(detail: Detail, pred: CodeSets, pair: Attribution | None) -> Iterator[Line]:
    """The codes of a study's only encounter, and others that the auditor accepts or comments on."""
    gold = detail.study.gold
    cause = {
        gold.codes[i]: name
        for name, each in detail.priced.items()
        for side in each.charge.sides
        for i in side.code
    }
    ours, theirs = gold.of(0), pred.of(0)
    others = {second.name: second.of(0) for second in detail.study.seconds if second.seen[0]}
    verdicts = {} if pair is None else _verdicts(pair.audit)
    parts = {} if pair is None else _parts(pair)
    listed = (code for code, said in verdicts.items() if said != ("wrong", None))
    for code in sorted({*ours, *theirs, *listed}.union(*others.values())):
        seconds = {name: code in own for name, own in others.items()}
        verdict, comment = verdicts.get(code, (None, None))
        yield Line(
            code=code,
            description=detail.table.description(code, gold.systems),
            gold=code in ours,
            pred=code in theirs,
            second=any(seconds.values()) if seconds else None,
            cause=cause.get(code),
            seconds=seconds,
            verdict=verdict,
            part=parts.get(code),
            comment=comment,
        )


def _verdicts(audit: Audit) -> dict[str, tuple[str | None, str | None]]:
    """Each code's verdict as on the sheet, and the comments on it."""
    numbers = {first: n for n, first in enumerate(np.unique(audit.choices[audit.choices >= 0]), 1)}
    found = {}
    for i, code in enumerate(audit.listed.of(0)):
        word = Verdict(audit.verdicts[i]).name.lower() if audit.verdicts[i] else None
        if (number := numbers.get(audit.choices[i], 1)) > 1:
            word = f"either {number}"
        found[code] = word, audit.comments[i] or None
    return found


def _parts(pair: Attribution) -> dict[str, str]:
    chosen = {part: pair.unshared.where(own) for part, own in _faults(pair).items()}
    either, missed = pair.audit.marked(Verdict.EITHER), pair.both_missed()
    unfilled = either.where(pair.audit.choices_of(either).within(missed))
    chosen["both_error"] = pair.both_wrong() | missed | unfilled
    return {code: part for part, coding in chosen.items() for code in coding.of(0)}
