from collections.abc import Iterator

from stylecode.analysis.describe import Description, Measure
from stylecode.core.scale import percent
from stylecode.render.document import Block, grid, span

_LABELS = {
    "codes_per_encounter": "Codes per encounter",
    "symptom": "Symptom (R) %",
    "status": "Status and history (Z) %",
    "external_cause": "External cause (V to Y) %",
    "unspecified": "Unspecified %",
    "non_billable": "Not billable %",
}


def _cell(key: str, measure: Measure) -> str:
    low, high = measure.interval.low, measure.interval.high
    if key == "codes_per_encounter":
        return f"{measure.value:.2f}" + ("" if low is None else f" ({low:.2f} to {high:.2f})")
    return percent(measure.value) + ("" if low is None else f" ({span(measure.interval)})")


def view(result: Description) -> Iterator[Block]:
    clear = [each for each in result.differences if each.significant]
    marked = {each.measure for each in clear}
    if len(result.codings) > 1:
        names = [label.removesuffix(" %") for key, label in _LABELS.items() if key in marked]
        yield f"Beyond chance (*), the codings differ in: {'; '.join(names) or 'nothing'}."
    rows = (
        [label, *(_cell(key, c.measures[key]) for c in result.codings), "*" * (key in marked)]
        for key, label in _LABELS.items()
    )
    sizes = ["Encounters", *(each.encounters for each in result.codings), ""]
    yield grid(["With 95% intervals", *(each.name for each in result.codings), ""], [sizes, *rows])
    measures = {each.name: each.measures for each in result.codings}
    for each in clear:
        a, b = measures[each.a][each.measure], measures[each.b][each.measure]
        of = "in" if each.measure == "codes_per_encounter" else "of"
        yield (
            f"* {_LABELS[each.measure].removesuffix(' %')}: {a.count:,} {of} {a.of:,} for "
            f"{each.a}, against {b.count:,} {of} {b.of:,} for {each.b} (p = {each.p_value:.4f})."
        )
    table = f" The last two go by {result.edition}." if result.edition else ""
    yield f"Shares are of ICD diagnosis codes.{table}"
