from collections.abc import Iterator, Sequence

from stylecode.analysis.split import Auditors, Disputed, Frequent, Split
from stylecode.core.scale import percent
from stylecode.errors import counted
from stylecode.render.document import Block, Grid, grid, share, span, with_interval

PARTS = {
    "error_share": "Error: goes away with the rejected codes",
    "residual_share": "Mixed: remains in encounters that had an error",
    "upheld_share": "Style: in encounters where every code was upheld",
}


def headline(result: Split, disputed: Disputed) -> str:
    if result.error_share is None:
        return "There is no disagreement to split."
    return (
        f"The audit rejected {disputed.rejected:,} of {counted(disputed.codes, 'disputed code')}, "
        f"or {share(disputed.rejected_share)}{with_interval(result.intervals['rejected_share'])}, "
        f"and upheld {disputed.upheld:,}. Of the teams' disagreement on "
        f"{counted(result.encounters or 0, 'encounter')}, {share(result.upheld_share)} is in those "
        "where every code was upheld: that is the best evidence of style."
    )


def view(result: Split) -> Iterator[Block]:
    if result.disputed is None:
        yield from _from_two_figures(result)
        return
    yield headline(result, result.disputed)
    if result.error_share is not None:
        yield grid(
            ["Part of the disagreement", "%", "95% interval"],
            ([t, percent(getattr(result, k)), span(result.intervals[k])] for k, t in PARTS.items()),
        )
    yield from details(result)


def details(result: Split) -> Iterator[Block]:
    mixed = " That is in the mixed part, which must not be read as style."
    yield result.caution + (
        mixed if (result.error_share or 0) >= 0 and result.residual_share else ""
    )
    yield _before_and_after(result)
    yield grid(["Team", "Codes", "Rejected"], ((t.name, t.codes, t.rejected) for t in result.teams))
    if result.auditors:
        yield from _auditors(result, result.auditors)
    if result.errors:
        yield "For training, the most frequent errors:"
        yield _frequent(result, result.errors, ["only_a", "only_b", "both"])
    if result.upheld_disagreements:
        yield "For a guideline, the most frequent upheld disagreements in encounters with no error:"
        yield _frequent(result, result.upheld_disagreements, ["only_a", "only_b"])


def _from_two_figures(result: Split) -> Iterator[Block]:
    if result.error_share is not None:
        yield (
            f"The audit closes {share(result.error_share)} of the disagreement (error) and leaves "
            f"{share(result.style_share)} (style, and miscodes)."
        )
    yield result.caution
    yield _before_and_after(result)


def _before_and_after(result: Split) -> Grid:
    return grid(
        ["", "Before the audit", "After"],
        [
            ["Mean Jaccard", percent(result.jaccard_before), percent(result.jaccard_after)],
            ["F1 ceiling", percent(result.ceiling_before), percent(result.ceiling_after)],
        ],
    )


def _auditors(result: Split, auditors: Auditors) -> Iterator[Block]:
    alpha = "undefined" if auditors.alpha is None else f"{auditors.alpha:z.3f}"
    agreement = (
        f"They agree on {share(auditors.agreement)} of verdicts, over "
        f"{counted(auditors.codes, 'code')} (Krippendorff's alpha {alpha})."
        if auditors.codes
        else "No code was judged by two of them."
    )
    yield (
        f"{len(auditors.names)} auditors: the majority decides, and a tie keeps the code "
        f"({counted(auditors.ties, 'tie')}). {agreement}"
    )
    readings = (
        ("Strictest", auditors.strictest),
        ("Majority", result),
        ("Most lenient", auditors.most_lenient),
    )
    yield grid(
        ["Reading", "Jaccard after", "Error %", "Mixed %", "Style %", "Disputed codes rejected"],
        (
            [
                name,
                percent(each.jaccard_after),
                *(percent(getattr(each, key)) for key in PARTS),
                each.disputed.rejected if each.disputed else "",
            ]
            for name, each in readings
        ),
    )


def _frequent(result: Split, codes: Sequence[Frequent], keys: list[str]) -> Grid:
    names = [*(team.name for team in result.teams), "Both"][: len(keys)]
    rows = ([c.code, *(getattr(c, key) for key in keys), c.description] for c in codes)
    return grid(["Code", *names, ""], rows, "l" + "r" * len(keys) + "l")
