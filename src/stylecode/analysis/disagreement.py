"""The disagreement between audited coders, split into error, style and what is unsettled.

An encounter's disagreement is 1 - Jaccard. Among more than two coders, each figure of an encounter
is the mean over its pairs of coders.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from stylecode.analysis import guideline
from stylecode.analysis.ceiling import ceiling_of
from stylecode.analysis.split import (
    Auditors,
    Disputed,
    Frequent,
    Mistake,
    Parts,
    Reading,
    SharedErrors,
    Split,
    Team,
    error_share,
    two_way,
)
from stylecode.core import codesets
from stylecode.core.arrays import Floats, Ints, Mask
from stylecode.core.audit import Audit, Verdict
from stylecode.core.codesets import CodeSets
from stylecode.core.icd10cm import CodeTable
from stylecode.core.scale import EPSILON
from stylecode.core.study import Study
from stylecode.errors import InputError
from stylecode.measures import statistics
from stylecode.measures.audit import Attribution, Part, attribute, audit_of, on
from stylecode.measures.counts import Tally, by_encounter
from stylecode.measures.sets import scorable
from stylecode.measures.statistics import Numbers, Ratio, mean, total

_PARTS = {
    "error": (Part.HOLDERS_ERROR, Part.OTHERS_ERROR),
    "style": (Part.STYLE,),
    "unsettled": (Part.UNSETTLED,),
}


@dataclass(frozen=True, eq=False)
class _Sums:
    """Figures for each encounter, added up over its pairs of coders."""

    pairs: Ints
    sums: dict[str, Floats]

    def add(self, counted: Mask, **figures: Numbers) -> None:
        for name, values in figures.items():
            self.sums[name] = self.sums.get(name, 0.0) + values * counted

    def mean(self, name: str) -> Floats:
        means: Floats = self.sums[name] / self.pairs
        return means


def can_split(study: Study) -> bool:
    """Whether two humans coded an audited encounter, and all the humans' codes have a verdict."""
    audit, humans = study.audit, study.humans.values()
    if audit is None or not (audit.seen & (_pairs_of(study) > 0)).any():
        return False
    return all(audit.verdicts_on(on(audit.seen, coding)).all() for coding in humans)


def split(study: Study, table: CodeTable) -> Split:
    """Split the disagreement of the study's human codings, on the audited encounters."""
    keep, notes = scorable(*study.humans.values())
    whole = study.select(keep & (_pairs_of(study) > 0))
    if not audit_of(whole).seen.any():
        raise InputError("No audited encounter was coded twice. Check the audit sheet's ids.")
    study = whole.select(audit_of(whole).seen)
    audit = audit_of(study)
    rejections = _rejections(audit)
    sums, both = _Sums(_pairs_of(study), {}), np.zeros(2, np.int64)
    for a, b, counted in _pairs(study):
        pair = attribute(study, a.name, b.name)
        sums.add(counted, **_figures(pair, rejections))
        both += len(pair.both_wrong().keys), len(pair.both_missed().keys)

    reading, apart = _reading(sums, "vote", audit), 1 - sums.mean("before")
    ratios = _ratios(sums, apart)
    describe = guideline.describer(study, table)
    by_coder = guideline.mistakes(study, describe).values()
    mistakes = tuple(each for own in by_coder for each in own.listed)
    result = replace(
        two_way(mean(sums.mean("before")), mean(sums.mean("vote after"))),
        encounters=len(study),
        parts=Parts(*(ratios[name].value for name in _PARTS)),
        graded=audit.is_graded,
        both=SharedErrors(*both.tolist()),
        upheld_share=reading.upheld_share,
        residual_share=reading.residual_share,
        intervals={name: statistics.interval(r, study.clusters) for name, r in ratios.items()},
        clusters=study.cluster,
        disputed=reading.disputed,
        teams=tuple(_team(coding, mistakes, audit.is_graded) for coding in study.humans.values()),
        auditors=_auditors(audit, sums) if len(audit.auditors) > 1 else None,
        decisions=guideline.decisions(study, describe),
        mistakes=mistakes,
        notes=notes,
    )
    if len(study.humans) == 2:
        upheld = on(sums.sums["vote upheld"] > 0, pair.unshared)
        result = replace(
            result,
            errors=_frequent(rejections["vote"], pair, describe),
            upheld_disagreements=_frequent(upheld, pair, describe),
        )
    return _from_disputed_only(result, whole) if audit.disputed_only else result


def _pairs(study: Study) -> list[tuple[CodeSets, CodeSets, Mask]]:
    """Each two coders who share an encounter, and the encounters that count for them."""
    return [
        (a, b, counted)
        for a, b in combinations(study.humans.values(), 2)
        if (counted := a.seen & b.seen & ~codesets.emptied(a, b)).any()
    ]


def _pairs_of(study: Study) -> Ints:
    """How many pairs of coders each encounter has."""
    pairs = np.zeros(len(study), np.int32)
    for *_, counted in _pairs(study):
        pairs += counted
    return pairs


def _rejections(audit: Audit) -> dict[str, CodeSets]:
    """The rejected codes, under each way to count the votes."""
    wrong = audit.verdicts == Verdict.WRONG
    ways = {"vote": wrong}
    if len(audit.auditors) > 1:
        ways["strictest"] = wrong | (audit.noes > 0)
        ways["most_lenient"] = wrong & (audit.ayes == 0)
    return {
        name: audit.listed.having(audit.listed.keys.compress(rejected))
        for name, rejected in ways.items()
    }


def _figures(pair: Attribution, rejections: dict[str, CodeSets]) -> dict[str, Numbers]:
    whole = pair.tally
    figures: dict[str, Numbers] = {"before": whole.jaccard, "disputed": pair.unshared.sizes}
    for name, parts in _PARTS.items():
        figures[name] = pair.cost((pair.parts >= parts[0]) & (pair.parts <= parts[-1]), "jaccard")
    for name, rejected in rejections.items():
        sides = pair.shared, pair.a, pair.b
        lost = Tally(*(rejected.where(rejected.within(side)).sizes for side in sides))
        after = Tally(whole.tp - lost.tp, whole.gold - lost.gold, whole.pred - lost.pred)
        figures[f"{name} after"] = after.jaccard
        figures[f"{name} upheld"] = (1 - whole.jaccard) * (lost.both == 0)
        figures[f"{name} rejected"] = lost.union - lost.tp
    return figures


def _ratios(sums: _Sums, apart: Floats) -> dict[str, Ratio]:
    gain, upheld = sums.mean("vote after") - sums.mean("before"), sums.mean("vote upheld")
    costs = {name: sums.mean(name) for name in _PARTS}
    whole = np.sum(list(costs.values()), axis=0)  # `apart`, but so that a sole part is exactly 1
    # Rejecting a shared code lowers the Jaccard, which takes the paper's shares past 0 and 1.
    slack = np.inf if (gain < -EPSILON).any() else 0
    return {
        **{name: Ratio(cost, whole) for name, cost in costs.items()},
        "error_share": Ratio(gain, apart, (0 - slack, 1)),
        "upheld_share": Ratio(upheld, apart),
        "residual_share": Ratio(apart - gain - upheld, apart, (0, 1 + slack)),
        "rejected_share": Ratio(sums.sums["vote rejected"], sums.sums["disputed"]),
    }


def _reading(sums: _Sums, way: str, audit: Audit) -> Reading:
    before, after = sums.mean("before"), mean(sums.mean(f"{way} after"))
    error, shown = error_share(mean(before), after), None if audit.disputed_only else after
    disputed, lost = (int(sums.sums[name].sum()) for name in ("disputed", f"{way} rejected"))
    counts = Disputed(disputed, lost, disputed - lost, lost / disputed if disputed else None)
    if error is None:
        return Reading(shown, None, None, None, counts)
    upheld = total(sums.mean(f"{way} upheld")) / total(1 - before)
    rest = 1 - error - upheld
    return Reading(shown, error, upheld, rest if rest > EPSILON else 0.0, counts)


def _from_disputed_only(result: Split, whole: Study) -> Split:
    """The shares hold. The agreement before the audit needs no verdicts, so it is that of all."""
    sums = _Sums(_pairs_of(whole), {})
    for a, b, counted in _pairs(whole):
        sums.add(counted, before=by_encounter(a, b).jaccard)
    before = mean(sums.mean("before"))
    return replace(
        result,
        disputed_only=True,
        both=None,
        jaccard_before=before,
        ceiling_before=ceiling_of(before),
        jaccard_after=None,
        ceiling_after=None,
    )


def _team(coding: CodeSets, mistakes: Sequence[Mistake], graded: bool) -> Team:
    own = [each for each in mistakes if each.coder == coding.name]
    rejected = sum(each.count for each in own if each.wrong)
    missed = sum(each.count for each in own if each.right)
    return Team(coding.name, len(coding.keys), rejected, missed if graded else None)


def _frequent(
    chosen: CodeSets, pair: Attribution, describe: guideline.Describe
) -> tuple[Frequent, ...]:
    in_a, in_b = chosen.within(pair.a), chosen.within(pair.b)
    sides: Sequence[Mask] = in_a & ~in_b, in_b & ~in_a, in_a & in_b
    counts = np.array([chosen.where(side).frequencies for side in sides])
    totals = counts.sum(axis=0)
    order = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]
    codes = [chosen.codes[i] for i in order.tolist()]
    return tuple(
        Frequent(code, describe(code), sum(own), *own)
        for code, own in zip(codes, counts.T[order].tolist(), strict=True)
    )


def _auditors(audit: Audit, sums: _Sums) -> Auditors:
    """Their agreement is on whether a code is wrong."""
    several = audit.ayes + audit.noes > 1
    yes, no = audit.ayes[several].astype(np.int64), audit.noes[several].astype(np.int64)
    votes = yes + no
    pairs, n = total(votes * (votes - 1) // 2), total(votes)
    chance = total(yes) * total(no)
    return Auditors(
        names=audit.auditors,
        codes=int(several.sum()),
        agreement=1 - total(yes * no) / pairs if pairs else None,
        alpha=1 - (n - 1) * total(yes * no / (votes - 1)) / chance if chance else None,
        ties=int(((yes == no) & ~audit.ruled[several]).sum()),
        strictest=_reading(sums, "strictest", audit),
        most_lenient=_reading(sums, "most_lenient", audit),
    )
