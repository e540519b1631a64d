from collections.abc import Iterator, Sequence

from stylecode.analysis.shares import Auditors, Disputed, Frequent, Split
from stylecode.errors import counted
from stylecode.render.document import Block, Grid, grid, share, span, with_interval
from stylecode.scale import percent

PARTS = {
    "error_share": "Error: closed by removing rejected codes",
    "residual_share": "Left in encounters with an error (holds miscodes)",
    "upheld_share": "Style: in encounters where every code was upheld",
}
MISCODES = (
    "Removing a wrong code does not add the right one, so a miscode leaves its disagreement behind"
)


def headline(result: Split, disputed: Disputed) -> str:
    if result.error_share is None:
        return "The teams agree on every code, so there is no disagreement to split."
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
    if result.error_share is not None:
        yield f"{MISCODES}. So the first part is a low estimate, and the second is not style."
    yield from _before_and_after(result)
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
    if result.error_share is None:
        yield "At perfect agreement there is no disagreement to split: both shares are undefined."
    else:
        yield (
            f"The audit closes {share(result.error_share)} of the disagreement, and leaves "
            f"{share(result.style_share)}. The first is a low estimate of error, and the second a "
            "high estimate of style."
        )
        yield f"{MISCODES}, and counts here as style. With A B --audit FILE, it does not."
    yield from _before_and_after(result)


def _before_and_after(result: Split) -> Iterator[Block]:
    if result.error_share is not None and result.error_share < 0:
        yield "The error share is negative: the audit mostly rejected codes that the teams share."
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
        ["Reading", "Jaccard after", "Error %", "Left %", "Style %", "Disputed codes rejected"],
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
