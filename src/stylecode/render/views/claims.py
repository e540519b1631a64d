"""The claim figures, as parts of the views of `score` and `compare`."""

from collections.abc import Iterator, Mapping

from stylecode.core.interval import Interval
from stylecode.core.scale import percent
from stylecode.measures.claims import Claims
from stylecode.render.document import Block, grid, span
from stylecode.render.views.wording import p_value

_SIDE_BY_SIDE = 3  # the systems that fit in a table


def warnings(name: str, claims: Claims) -> list[str]:
    """What belongs in the headline, whatever the F1."""
    levels = claims.visit_levels
    if levels is None or levels.leans != "over":
        return []
    return [
        f"{name} leans to higher visit levels than gold: higher in {levels.over:,} of "
        f"{levels.encounters:,} visits, and lower in {levels.under:,} "
        f"({p_value(levels.p_value)})."
    ]


def blocks(claims_by_name: Mapping[str, Claims]) -> Iterator[Block]:
    """Tables with a column for each system. Nothing, if no system has a figure."""
    found = list(claims_by_name.items())
    for start in range(0, len(found), _SIDE_BY_SIDE):
        columns = {name: dict(_rows(own)) for name, own in found[start : start + _SIDE_BY_SIDE]}
        labels = [label for label in _ORDER if any(label in own for own in columns.values())]
        if labels:
            rows = ([label, *(own.get(label, "-") for own in columns.values())] for label in labels)
            yield grid(["Claims (95% interval)", *columns], rows)


_ORDER = (
    "F1 of diagnoses",
    "F1 of procedures",
    "Same principal code, %",
    "Same modifiers, %",
    "Modifiers dropped / added",
    "Same units, %",
    "Lines with more units / fewer",
    "Lines with units, unanswered",
    "Same visit level, %",
    "Visits higher / equal / lower",
    "Visits with no level to compare",
)


def _rows(claims: Claims) -> Iterator[tuple[str, str]]:
    for part in claims.code_systems:
        yield f"F1 of {part.name}", _estimate(part.sample.f1, part.interval)
    if first := claims.principal:
        yield "Same principal code, %", _estimate(first.accuracy, first.interval)
    if modifiers := claims.modifiers:
        yield "Same modifiers, %", _estimate(modifiers.accuracy, modifiers.interval)
        yield "Modifiers dropped / added", f"{modifiers.dropped:,} / {modifiers.added:,}"
    if units := claims.units:
        yield "Same units, %", _estimate(units.accuracy, units.interval)
        yield "Lines with more units / fewer", f"{units.over:,} / {units.under:,}"
        if units.unanswered:
            yield "Lines with units, unanswered", f"{units.unanswered:,}"
    if levels := claims.visit_levels:
        yield "Same visit level, %", _estimate(levels.accuracy, levels.interval)
        yield (
            "Visits higher / equal / lower",
            f"{levels.over:,} / {levels.equal:,} / {levels.under:,}",
        )
        if others := levels.in_gold - levels.encounters:
            yield "Visits with no level to compare", f"{others:,}"


def _estimate(value: float | None, interval: Interval) -> str:
    return "-" if value is None else f"{percent(value)} ({span(interval)})"
