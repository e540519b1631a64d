from collections.abc import Iterator, Sequence

from stylecode.analysis.explain import Explanation, Item, Validity
from stylecode.core.scale import percent
from stylecode.errors import counted
from stylecode.render.document import Block, Grid, grid
from stylecode.render.views.score import without_missing

_KINDS = {
    "symptom": "symptom codes",
    "status": "status and history codes",
    "external_cause": "external-cause codes",
    "other": "other codes",
}
LABELS = {
    "contested_extra": "Extra, but the second team has it too",
    "contested_missed": "Missed, but the second team omits it too",
    "near_miss": "Near miss: right category, wrong code",
    **{
        f"{side}_{kind}": f"{side.title()}: {t}"
        for side in ("extra", "missed")
        for kind, t in _KINDS.items()
    },
}
CAUTION = "These causes describe the difference from gold. Only an audit calls something an error."


def causes(result: Explanation) -> list[str]:
    """Those that cost anything, the costliest first."""
    return sorted(filter(result.codes.get, result.causes), key=lambda c: -result.causes[c])


def headline(result: Explanation) -> str:
    where = counted(result.encounters, "encounter")
    where = f"the {where} that both teams coded" if result.has_second else where
    where = where if result.encounter is None else f"encounter {result.encounter}"
    lost = percent(result.loss)
    text = f"{result.name} scores F1 {percent(result.f1)} on {where}, and loses {lost} points."
    return f"{text} {without_missing(result.shared)}".strip()


def items(title: str, chosen: Sequence[Item], mixed: bool = False) -> Grid:
    rows: list[list[object]] = []
    for item in chosen:
        sides = [
            ("gold", item.gold, item.gold_description),
            ("pred", item.pred, item.pred_description),
        ]
        cost: list[object] = [item.count, f"{100 * item.loss:.2f}"]
        for side, code, description in sides:
            if code is not None:
                alone = "missed" if side == "gold" else "extra"
                word = alone if item.cause != "near_miss" else "gold" if cost[0] else "  given"
                contested = " (contested)" * (mixed and item.cause.startswith("contested"))
                rows.append([f"{word} {code}{contested}", *cost, description])
                cost = ["", ""]
    return grid([title, "Times", "Points", ""], rows, "lrrl")


def validity(found: Validity) -> str:
    def listed(examples: Sequence[str]) -> str:
        return f" (such as {', '.join(examples)})" if examples else ""

    return (
        f"Of {counted(found.checked, 'predicted code')}, {found.not_in_table:,} not in "
        f"{found.edition}{listed(found.not_in_table_examples)}, and {found.not_billable:,} in it "
        f"but not billable{listed(found.not_billable_examples)}."
    )


def view(result: Explanation) -> Iterator[Block]:
    yield headline(result)
    if result.encounter is not None:
        yield _side_by_side(result)
    rows = [(LABELS[c], result.codes[c], percent(result.causes[c])) for c in causes(result)]
    if rows:
        whole = ("Total", sum(result.codes.values()), percent(result.loss))
        yield grid(["Cause", "Codes", "Points"], [*rows, whole])
        yield CAUTION
    for cause in causes(result) if result.encounter is None else ():
        yield f"{LABELS[cause]} ({percent(result.causes[cause])} points). The costliest:"
        yield items("", [item for item in result.items if item.cause == cause][:5])
    if result.validity:
        yield validity(result.validity)


def _side_by_side(result: Explanation) -> Grid:
    sides = ["gold", "pred", "second"] if result.has_second else ["gold", "pred"]
    rows = (
        [
            *(line.code if getattr(line, side) else "-" for side in sides),
            (line.cause or "").replace("_", " "),
            line.description,
        ]
        for line in result.lines
    )
    return grid([*map(str.title, sides), "Cause", ""], rows, "l" * (len(sides) + 2))
