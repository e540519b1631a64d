"""A figure broken down by columns of gold, such as site or month, and whether the groups differ."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from stylecode.analysis.headline import Judge, covered
from stylecode.core import arrays, periods
from stylecode.core.arrays import Ints
from stylecode.core.column import Column
from stylecode.core.interval import Interval
from stylecode.core.study import Study
from stylecode.errors import InputError
from stylecode.measures import groups
from stylecode.measures.measure import MEASURES, Figure, joined
from stylecode.measures.statistics import Ratio, holm, holm_where_tested, is_significant, totals


@dataclass(frozen=True)
class Group:
    name: str
    encounters: int
    value: float | None  # of the headline measure
    interval: Interval
    f1: float | None
    micro_f1: float | None


@dataclass(frozen=True)
class Trend:
    period: str  # "month", "quarter" or "year"
    slope: float  # the change in the headline measure from one period to the next
    p_value: float
    significant: bool


@dataclass(frozen=True)
class GroupTest:
    """Whether the groups differ by more than chance would give."""

    p_value: float | None
    significant: bool
    trend: Trend | None


@dataclass(frozen=True, eq=False)
class Grouping:
    """Each combination of the columns' values that some encounter has, in the order to show."""

    names: list[str]
    index: Ints  # per encounter
    calendar: periods.Calendar | None  # where the groups are periods

    @classmethod
    def of(cls, study: Study, by: Sequence[str]) -> "Grouping":
        combined, labels, calendar = np.zeros(len(study), np.int64), [], None
        for name in by:
            column = study.attributes[name].compact()
            values = _unnamed(study, column) if name in study.private else column.values.to_pylist()
            calendar = periods.calendar(name, values)
            order = np.argsort(calendar.positions if calendar else np.array(values, str))
            labels.append((column, values))
            combined = combined * len(values) + np.argsort(order)[column.index]
            _, first, combined = np.unique(combined, return_index=True, return_inverse=True)
        names = [
            " / ".join(values[column.index[i]] or "(blank)" for column, values in labels)
            for i in first.tolist()
        ]
        return cls(names, combined, periods.calendar(by[0], names) if len(by) == 1 else None)


def _unnamed(study: Study, column: Column) -> list[str]:
    """Where values identify patients, each is called after the first of its encounters."""
    by_id = arrays.order(study.ids)
    first = by_id[np.unique(column.index[by_id], return_index=True)[1]]
    return [f"patient of {label}" for label in study.labels(first)]


def breakdown(
    judge: Judge, grouping: Grouping, runs: Sequence[str]
) -> tuple[tuple[Group, ...], GroupTest]:
    """A system's headline figure within each group, and whether the groups differ."""
    figures = list(map(judge.figure, runs))
    figure, clusters = joined(figures), judge.study.clusters
    if not isinstance(figure, Ratio):
        raise InputError(f"--by cannot break down {judge.label}, which is no sum over encounters.")
    index, count = grouping.index, len(grouping.names)

    def values(other: Figure) -> list[float | None]:
        if not isinstance(other, Ratio):
            return [None] * count
        sums = (totals(side, index, count).tolist() for side in (other.top, other.bottom))
        return [top / bottom if bottom else None for top, bottom in zip(*sums, strict=True)]

    matches = [judge.match(run) for run in runs]
    counted = np.any(list(map(covered, figures, matches)), axis=0)
    sizes = np.bincount(index[counted], minlength=count).tolist()
    estimates = groups.by_group(figure, index, count, clusters)
    columns = (
        values(joined([MEASURES[name].of(match) for match in matches]))
        for name in ("sample_f1", "micro_f1")
    )
    found = tuple(
        Group(name, size, estimate.value, estimate.interval, f1, micro_f1)
        for name, size, estimate, f1, micro_f1 in zip(
            grouping.names, sizes, estimates, *columns, strict=True
        )
        if size
    )
    p = groups.differ(figure, index, clusters)
    return found, GroupTest(p, is_significant(p), _trend(grouping, figure, clusters))


def _trend(grouping: Grouping, figure: Ratio, clusters: Ints | None) -> Trend | None:
    calendar = grouping.calendar
    found = calendar and groups.trend(
        figure, np.array(calendar.positions, float)[grouping.index], clusters
    )
    return Trend(calendar.period, *found, is_significant(found[1])) if calendar and found else None


def corrected(tests: Sequence[GroupTest]) -> list[GroupTest]:
    """Holm's correction, over the same test on several systems."""
    differ = holm_where_tested([test.p_value for test in tests])
    trends = holm([test.trend.p_value if test.trend else 1 for test in tests])
    return [
        GroupTest(
            p,
            is_significant(p),
            test.trend and replace(test.trend, p_value=q, significant=is_significant(q)),
        )
        for test, p, q in zip(tests, differ, trends, strict=True)
    ]
