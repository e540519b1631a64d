"""Style from codes alone: how many codes a coding gives, and of which kinds.

A difference is a habit only if it shows on encounters that both codings cover, by a test that swaps
the two within them. Elsewhere it may be case mix. Holm's correction covers every test of a run.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import combinations

import numpy as np

from stylecode.core.arrays import Ints, Mask
from stylecode.core.codes import KINDS, System
from stylecode.core.codesets import CodeSets
from stylecode.core.icd10cm import CodeTable
from stylecode.core.interval import Interval
from stylecode.core.result import Result, Row, flat
from stylecode.core.study import Clusters, Study
from stylecode.measures import groups, statistics
from stylecode.measures.statistics import Ratio, is_significant

PER_ENCOUNTER = "codes_per_encounter"


@dataclass(frozen=True)
class Measure:
    """`count` out of `of`: codes per encounter, or a share of the codes that it applies to."""

    value: float | None
    interval: Interval
    count: int
    of: int


@dataclass(frozen=True)
class Habits:
    name: str
    encounters: int
    measures: dict[str, Measure]
    not_in_edition: int  # of the codes that are not billable, those that the code table lacks


@dataclass(frozen=True)
class Difference:
    a: str
    b: str
    measure: str
    difference: float  # a less b, each on its own encounters
    p_value: float  # the smaller of that on all encounters and that on the shared ones
    significant: bool
    shared: int  # the encounters that both coded
    shared_difference: float | None
    shared_p_value: float | None
    habit: bool  # significant on the shared encounters, so not down to case mix


@dataclass(frozen=True, kw_only=True)
class Description(Result):
    codings: tuple[Habits, ...]
    differences: tuple[Difference, ...]
    clusters: Clusters | None
    edition: str | None
    edition_title: str | None = field(repr=False)

    def rows(self) -> list[Row]:
        def others(name: str, measure: str, finding: str) -> str:
            pairs = [d for d in self.differences if getattr(d, finding) and d.measure == measure]
            return "; ".join(d.b if d.a == name else d.a for d in pairs if name in (d.a, d.b))

        return [
            {
                "name": each.name,
                "measure": key,
                **flat(value),
                "differs_from": others(each.name, key, "significant"),
                "differs_in_habit_from": others(each.name, key, "habit"),
            }
            for each in self.codings
            for key, value in each.measures.items()
        ]


def describe(study: Study, table: CodeTable) -> Description:
    @cache
    def look_up(code: str) -> tuple[bool, bool, bool]:
        is_vague = "unspecified" in table.description(code).lower()
        return is_vague, not table.is_billable(code), not table.exists(code)

    habits, ratios = [], {}
    for name, coding in study.humans.items():
        ratios[name], unknown = _ratios(coding, look_up, table)
        measures = {key: _measure(each, study.clusters) for key, each in ratios[name].items()}
        habits.append(Habits(name, int(coding.seen.sum()), measures, unknown))
    used = any(each.measures["non_billable"].of for each in habits)
    return Description(
        codings=tuple(habits),
        differences=_differences(study, ratios),
        clusters=study.cluster,
        edition=table.edition if used else None,
        edition_title=table.title if used else None,
    ).signed(
        edition=table.edition if used else None, code_table=table.signature, **statistics.SETTINGS
    )


def _measure(ratio: Ratio, clusters: Ints | None) -> Measure:
    found = statistics.estimate(ratio, clusters)
    return Measure(found.value, found.interval, int(ratio.top.sum()), int(ratio.bottom.sum()))


def _ratios(
    coding: CodeSets, look_up: Callable[[str], tuple[bool, bool, bool]], table: CodeTable
) -> tuple[dict[str, Ratio], int]:
    """Each measure, and how many codes the table lacks. A coding is its own gold here."""
    used = np.flatnonzero(coding.frequencies)
    codes = [coding.codes[i] for i in used.tolist()]
    systems, entries = replace(coding.systems, gold=codes), coding.code

    def count(flags: Mask) -> Ints:
        chosen = np.zeros(len(coding.codes), np.bool_)
        chosen[used] = flags
        return coding.sizes if flags.all() else coding.where(chosen[entries]).sizes

    system, kinds = systems.of_each(codes), systems.kinds(codes)
    covered = system == (System.ICD10 if table.is_icd10 else System.ICD9)
    facts = np.zeros((len(codes), 3), np.bool_)
    for i in np.flatnonzero(covered).tolist():
        facts[i] = look_up(codes[i])
    vague, not_billable, unknown = facts.T
    diagnoses, in_scope = count(np.isin(system, (System.ICD9, System.ICD10))), count(covered)
    ratios: dict[str, Ratio] = {
        PER_ENCOUNTER: Ratio(coding.sizes, coding.seen, (0, math.inf)),
        **{str(kind): Ratio(count(kinds == i), diagnoses) for i, kind in enumerate(KINDS[:3])},
        "unspecified": Ratio(count(vague), in_scope),
        "non_billable": Ratio(count(not_billable), in_scope),
    }
    return ratios, int(coding.frequencies[used[unknown]].sum())


def _differences(study: Study, ratios: dict[str, dict[str, Ratio]]) -> tuple[Difference, ...]:
    compared = [
        (a, b, key)
        for a, b in combinations(study.humans.values(), 2)
        for key, ours in ratios[a.name].items()
        if ours.value is not None and ratios[b.name][key].value is not None
    ]
    gaps, p_values = [], []
    for a, b, key in compared:
        ours, theirs, shared = ratios[a.name][key], ratios[b.name][key], a.seen & b.seen
        gap = ours.on(shared) - theirs.on(shared)
        gaps.append(gap.value)
        p_values += [
            None if gap.value is None else statistics.paired_p_value(gap, study.clusters),
            None if (a.seen == b.seen).all() else _overall_test(ours, theirs, study.clusters),
        ]
    corrected = statistics.holm_where_tested(p_values)
    differences = []
    for i, (a, b, key) in enumerate(compared):
        on_shared, overall = corrected[2 * i : 2 * i + 2]
        p_value = min((p for p in (on_shared, overall) if p is not None), default=1.0)
        difference = Difference(
            a=a.name,
            b=b.name,
            measure=key,
            difference=(ratios[a.name][key].value or 0) - (ratios[b.name][key].value or 0),
            p_value=p_value,
            significant=is_significant(p_value),
            shared=int((a.seen & b.seen).sum()),
            shared_difference=gaps[i],
            shared_p_value=on_shared,
            habit=is_significant(on_shared),
        )
        differences.append(difference)
    return tuple(differences)


def _overall_test(a: Ratio, b: Ratio, clusters: Ints | None) -> float | None:
    """The two codings as two groups of encounters."""
    stacked = Ratio(*np.hstack([np.array([each.top, each.bottom], float) for each in (a, b)]))
    group = np.repeat([0, 1], len(a.top))
    return groups.differ(stacked, group, None if clusters is None else np.tile(clusters, 2))
