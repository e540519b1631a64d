from collections.abc import Iterator, Sequence

from stylecode.analysis.split import Auditors, Decision, Habit, Mistake, SharedErrors, Split
from stylecode.core.scale import percent
from stylecode.errors import counted
from stylecode.render.document import Block, Grid, grid, share, span, with_interval
from stylecode.render.views.wording import units

PARTS = {
    "error": "Error: a wrong code given, or a required one left out",
    "style": "Style: right either way",
    "unsettled": "Unsettled: style or an omission",
}
UNGRADED = (
    "A plain yes does not say whether leaving the code out was an error. Grade those verdicts as "
    "required, optional or either to settle it."
)
_ROWS = 10


def headline(result: Split) -> str:
    parts = result.parts
    if parts is None or parts.error is None:
        return "There is no disagreement to split."
    kind = "disputed encounter" if result.disputed_only else "audited encounter"
    text = (
        f"Of the coders' disagreement on {counted(result.encounters or 0, kind)}, "
        f"{'at least ' * bool(parts.unsettled)}{share(parts.error)} is error"
        f"{with_interval(result.intervals['error'])}"
    )
    if result.graded:
        text += f" and {share(parts.style)} is style"
    if parts.unsettled:
        text += f". The audit leaves {share(parts.unsettled)} unsettled"
    return f"{text}."


def view(result: Split) -> Iterator[Block]:
    if result.parts is None:
        yield from _from_two_figures(result)
        return
    yield headline(result)
    if result.parts.error is not None:
        yield grid(
            ["Part of the disagreement", "%", "95% interval"],
            (
                [label, percent(getattr(result.parts, key)), span(result.intervals[key])]
                for key, label in PARTS.items()
                if key == "error" or (result.graded if key == "style" else result.parts.unsettled)
            ),
        )
    yield from details(result)


def details(result: Split) -> Iterator[Block]:
    """All that follows the split itself."""
    if result.parts and result.parts.unsettled:
        yield UNGRADED
    yield _coders(result)
    if result.both and (also := shared_errors(result.both, result.graded)):
        who = "Both coders" if len(result.teams) == 2 else "Counted for each pair, both coders"
        yield f"{who} {also}. That costs no agreement, so it is not in the split."
    yield from _by_the_paper(result)
    if result.auditors:
        yield from _auditors(result, result.auditors)
    if result.decisions:
        yield f"For a guideline, {counted(len(result.decisions), 'open decision')}:"
        yield decisions(result.decisions)
    elif result.upheld_disagreements and not result.graded:
        yield "Disputed codes with a plain yes, in encounters with no wrong code:"
        rows = ([c.code, c.only_a, c.only_b, c.description] for c in result.upheld_disagreements)
        names = (f"Only {team.name}" for team in result.teams)
        yield grid(["Code", *names, ""], rows, "lrrl", limit=_ROWS)
    for team in result.teams:
        if own := [each for each in result.mistakes if each.coder == team.name]:
            yield f"For training, the errors of {team.name}:"
            yield mistakes(own, max(_ROWS // len(result.teams), 3))
    yield from units(result.clusters)


def shared_errors(both: SharedErrors, graded: bool) -> str:
    """Such as "gave 1 wrong code, and left out 2 required codes"."""
    said = [f"gave {counted(both.wrong, 'wrong code')}"] * bool(both.wrong)
    said += [f"left out {counted(both.missed, 'required code')}"] * bool(both.missed and graded)
    return ", and ".join(said)


def decisions(chosen: Sequence[Decision]) -> Grid:
    def name(decision: Decision) -> str:
        if decision.kind == "choice":
            return decision.name
        codes = ", ".join(decision.codes)
        return f"{decision.name if len(decision.codes) > 3 else codes}: optional"

    def who(decision: Decision) -> str:
        habits = "; ".join(_habit(decision, habit) for habit in decision.habits)
        return f"{decision.description}: {habits}" if decision.description else habits

    rows = ([name(each), each.encounters, who(each)] for each in chosen)
    return grid(["Decision", "Times", "Who does what"], rows, "lrl", limit=_ROWS)


def _habit(decision: Decision, habit: Habit) -> str:
    if decision.kind == "optional":
        return f"{habit.coder} {habit.encounters - habit.gave_none:,} of {habit.encounters:,}"
    counts = habit.gave | ({"none": habit.gave_none} if habit.gave_none else {})
    return f"{habit.coder} " + ", ".join(f"{code} ({count:,})" for code, count in counts.items())


def mistakes(chosen: Sequence[Mistake], limit: int = _ROWS) -> Grid:
    rows = [
        (m.wrong or "-", m.right or "-", f"{m.count:,}", m.right_description or m.wrong_description)
        for m in chosen
    ]
    return Grid(["Wrong code given", "Right code left out", "Times", ""], rows, "llrl", limit)


def _coders(result: Split) -> Grid:
    width = 4 if result.graded else 3
    rows = ((t.name, t.codes, t.rejected, t.missed)[:width] for t in result.teams)
    return grid(["Coder", "Codes", "Wrong", "Required, but left out"][:width], rows)


def _by_the_paper(result: Split) -> Iterator[Block]:
    if result.error_share is None:
        return
    after = "" if result.jaccard_after is None else f" to {percent(result.jaccard_after)}"
    yield (
        f"The paper's formula, which only removes wrong codes, gives {share(result.error_share)} "
        f"error (mean Jaccard {percent(result.jaccard_before)}{after})."
    )


def _from_two_figures(result: Split) -> Iterator[Block]:
    if result.error_share is not None:
        yield (
            f"The audit closes {share(result.error_share)} of the disagreement (error) and leaves "
            f"{share(result.style_share)} (style, miscodes and omissions)."
        )
    yield result.caution
    yield grid(
        ["", "Before the audit", "After"],
        [
            ["Mean Jaccard", percent(result.jaccard_before), percent(result.jaccard_after)],
            ["F1 ceiling", percent(result.ceiling_before), percent(result.ceiling_after)],
        ],
    )


def _auditors(result: Split, auditors: Auditors) -> Iterator[Block]:
    alpha = "undefined" if auditors.alpha is None else f"{auditors.alpha:z.3f}"
    agreement = (
        f"On whether a code is wrong, they agree {share(auditors.agreement)} of the time, over "
        f"{counted(auditors.codes, 'code')} (Krippendorff's alpha {alpha})."
        if auditors.codes
        else "No code was judged by two of them."
    )
    yield (
        f"{len(auditors.names)} auditors: the majority decides, and a tie keeps the code "
        f"({counted(auditors.ties, 'tie')}). {agreement}"
    )
    readings = (
        ("One auditor rejects it", auditors.strictest.disputed),
        ("Most do", result.disputed),
        ("All do", auditors.most_lenient.disputed),
    )
    yield grid(
        ["If a code is wrong when", "Disputed codes that are wrong", "%"],
        ([name, each.rejected, percent(each.rejected_share)] for name, each in readings if each),
    )
