from collections.abc import Iterator, Sequence

from stylecode.analysis.causes import Item
from stylecode.analysis.explain import AuditedLoss, CutShort, Explanation, Line, Validity
from stylecode.core.scale import percent
from stylecode.errors import counted
from stylecode.render.document import Block, Grid, grid, span
from stylecode.render.views.split import UNGRADED, shared_errors
from stylecode.render.views.wording import units, without_missing

KIND_NAMES = {
    "symptom": "symptom codes",
    "status": "status and history codes",
    "external_cause": "external-cause codes",
    "other": "other codes",
}
LABELS = {
    "unanswered": "Unanswered: the encounter is not in the system's file",
    "contested_extra": "Extra, but another team has it too",
    "contested_missed": "Missed, but another team omits it too",
    "near_miss": "Near miss: wrong detail, level or modifier",
    **{
        f"{side}_{kind}": f"{side.title()}: {t}"
        for side in ("extra", "missed")
        for kind, t in KIND_NAMES.items()
    },
}
PARTS = {
    "system_error": "The system's errors",
    "gold_error": "Gold's errors",
    "style": "Style: right either way",
    "unsettled": "Unsettled",
}
_ITEMS = 5
CAUTION = "These causes describe the difference from gold. Only an audit calls something an error."


def causes(result: Explanation) -> list[str]:
    """Those that cost anything, the costliest first."""
    return sorted(filter(result.codes.get, result.causes), key=lambda c: -result.causes[c])


def headline(result: Explanation) -> str:
    audit = result.audit
    is_audited = audit is not None and audit.encounters == result.encounters
    kind = "" if not is_audited else "disputed " if audit and audit.disputed_only else "audited "
    where = counted(result.encounters, f"{kind}encounter")
    where = f"the {where} that two teams coded" if result.has_second else where
    where = where if result.encounter is None else f"encounter {result.encounter}"
    lost = percent(result.loss)
    text = f"{result.name} scores F1 {percent(result.f1)} on {where}, and loses {lost} points."
    said = [
        text,
        whose_fault(audit) if audit and result.loss else "",
        without_missing(result.shared),
    ]
    return " ".join(filter(None, said))


def whose_fault(audit: AuditedLoss) -> str:
    said = [f"{percent(audit.system_error)} are its own errors"]
    said += [f"{percent(audit.gold_error)} are gold's"]
    said += [f"{percent(audit.style)} are style"] * audit.graded
    said += [f"{percent(audit.unsettled)} are unsettled"] * bool(audit.codes["unsettled"])
    return f"By the audit, {', '.join(said[:-1])} and {said[-1]}."


def audit_details(audit: AuditedLoss) -> Iterator[str]:
    if audit.codes["unsettled"] > audit.unjudged:
        yield UNGRADED
    if audit.unjudged:
        yield (
            f"The audit has no verdict on {counted(audit.unjudged, 'unmatched code')}. To have "
            "them judged, make the worksheet with --system."
        )
    if audit.both and (also := shared_errors(audit.both, audit.graded)):
        yield f"Gold and the system both {also}. That costs no points against gold."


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


def cut_short(found: CutShort) -> str:
    first = found.items[0]
    return (
        f"Among the near misses, {counted(found.codes, 'code')} cut short, such as {first.pred} "
        f"for {first.gold}, cost {percent(found.loss)} points."
    )


def validity(found: Validity) -> str:
    def listed(examples: Sequence[str]) -> str:
        return f" (such as {', '.join(examples)})" if examples else ""

    return (
        f"Of {counted(found.checked, 'predicted code')}, {found.not_in_table:,} not in "
        f"{found.title}{listed(found.not_in_table_examples)}, and {found.not_billable:,} in it "
        f"but not billable{listed(found.not_billable_examples)}."
    )


def view(result: Explanation) -> Iterator[Block]:
    yield headline(result)
    if result.encounter is not None:
        yield side_by_side(result.lines)
    elif audit := result.audit:
        if result.loss:
            yield _by_fault(audit)
        yield from audit_details(audit)
    rows = [(LABELS[c], result.codes[c], percent(result.causes[c])) for c in causes(result)]
    if rows:
        whole = ("Total", sum(result.codes.values()), percent(result.loss))
        yield grid(["Cause", "Codes", "Points"], [*rows, whole])
        yield from [] if result.audit else [CAUTION]
    if result.cut_short.codes:
        yield cut_short(result.cut_short)
    for cause in causes(result) if result.encounter is None else ():
        count = result.item_counts[cause]
        which = f" The {_ITEMS} costliest of {count:,}:" if count > _ITEMS else ""
        yield f"{LABELS[cause]} ({percent(result.causes[cause])} points).{which}"
        yield items("", [item for item in result.items if item.cause == cause][:_ITEMS])
    if result.validity:
        yield validity(result.validity)
    yield from units(result.clusters)


def _by_fault(audit: AuditedLoss) -> Grid:
    rows = (
        (label, audit.codes[part], percent(getattr(audit, part)), span(audit.intervals[part]))
        for part, label in PARTS.items()
        if part.endswith("error") or audit.codes[part]
    )
    return grid(["By the audit", "Codes", "Points", "95% interval"], rows)


def side_by_side(lines: Sequence[Line]) -> Grid:
    """One encounter's codes. A comment follows its code's description, in quotes."""

    def given(line: Line) -> list[bool]:
        return [line.gold, line.pred, *line.seconds.values()]

    def said(line: Line) -> dict[str, str | None]:
        return {
            "Others": None if any(given(line)) else line.code,
            "Cause": line.cause and line.cause.replace("_", " "),
            "Verdict": line.verdict,
            "By the audit": line.part and line.part.replace("_", " "),
            "": " ".join(filter(None, [line.description, line.comment and f'"{line.comment}"'])),
        }

    if not lines:
        return grid(["Gold", "Pred"], [["-", "-"]], "ll")
    cells = list(map(said, lines))
    filled = [name for name in cells[0] if any(row[name] for row in cells)]
    header = ["Gold", "Pred", *lines[0].seconds, *filled]
    rows = (
        [*(line.code if has else "-" for has in given(line)), *(row[name] or "" for name in filled)]
        for line, row in zip(lines, cells, strict=True)
    )
    return grid(header, rows, "l" * len(header))
