"""The claim figures, as parts of the views of `score` and `compare`."""

from collections.abc import Iterator, Mapping

from stylecode.core.interval import Interval
from stylecode.core.scale import percent
from stylecode.measures.claims import Claims
from stylecode.render.document import Block, grid, span


def warnings(name: str, claims: Claims) -> list[str]:
    """What belongs in the headline, whatever the F1."""
    levels = claims.visit_levels
    if levels is None or levels.leans != "over":
        return []
    return [
        f"{name} leans to higher visit levels than gold: higher in {levels.over:,} of "
        f"{levels.encounters:,} visits, and lower in {levels.under:,} ({_p(levels.p_value)})."
    ]


def blocks(claims_by_name: Mapping[str, Claims]) -> Iterator[Block]:
    """One table, with a column for each system. Nothing, if no system has a figure."""
    columns = [dict(_rows(claims)) for claims in claims_by_name.values()]
    labels = sorted({label for column in columns for label in column}, key=_ORDER.index)
    if labels:
        rows = [[label, *(column.get(label, "-") for column in columns)] for label in labels]
        yield grid(["Claims (95% interval)", *claims_by_name], rows)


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


def _p(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.3f}"
