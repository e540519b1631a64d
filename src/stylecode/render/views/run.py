import shlex
from collections import Counter
from collections.abc import Iterator

from stylecode.core.scale import percent
from stylecode.errors import counted
from stylecode.experiment.outcome import Run
from stylecode.render.document import Block, Verbatim, grid, share, span


def view(result: Run) -> Iterator[Block]:
    if result.dry_run:
        yield (
            f"This run takes at most {counted(result.calls, 'call')}, less any whose replies are "
            f"stored in {result.output}. Nothing was sent. One of its prompts:"
        )
        yield Verbatim(result.prompt)
        return
    yield (
        f"Made {counted(result.calls, 'call')} and reused {result.reused:,}. "
        f"{result.output} now has table4.yaml, table6.yaml and table.yaml. To print one:"
    )
    yield Verbatim(shlex.join(["stylecode", "table", f"{result.output}/table4.yaml"]))
    sets = list(dict.fromkeys(arm.set for arm in result.arms))
    rows: dict[tuple[str, str], list[str]] = {}
    for arm in result.arms:
        condition = arm.condition + " (uses the answers)" * arm.uses_answers
        cell = f"{arm.failures:,} unanswered" if arm.failures else percent(arm.f1)
        rows.setdefault((arm.method, condition), []).append(cell)
    yield grid(["Sample F1", "", *sets], ([*key, *cells] for key, cells in rows.items()), "ll")
    if result.count_only:
        yield grid(
            ["Count-only control", "", "Matched gain", "Count gain", "Recovered", "95% interval"],
            (
                [
                    each.method,
                    each.set,
                    percent(each.matched_gain, "+"),
                    percent(each.count_gain, "+"),
                    share(each.share),
                    span(each.interval) or "none: no clear matched gain",
                ]
                for each in result.count_only
            ),
            "ll",
        )
    if result.failures:
        reasons = Counter(failure.reason for failure in result.failures)
        yield grid(
            [f"Failures, listed in {result.output}/failures.jsonl", ""], reasons.most_common()
        )
