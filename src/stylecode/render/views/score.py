from collections.abc import Iterator
from dataclasses import astuple

from stylecode.analysis.score import Score, Second, Shared
from stylecode.core.scale import percent
from stylecode.errors import counted
from stylecode.render.document import Block, grid, share, span, under_or_over, with_interval
from stylecode.render.views.ceiling import BOUNDS

NO_SCALE = "This score has no human scale. Add --second FILE (another team's codes) or --jaccard J."


def headline(result: Score) -> str:
    text = (
        f"{result.name} scores F1 {percent(result.sample.f1)} on "
        f"{counted(result.encounters, 'encounter')}{with_interval(result.interval)}."
    )
    return f"{text} {without_missing(result.shared)}".strip()


def without_missing(shared: Shared | None) -> str:
    if shared is None:
        return ""
    return (
        f"On the {shared.encounters:,} that it has predictions for, it scores {percent(shared.f1)}."
    )


def distance(second: Second) -> str:
    if second.gap is None:
        return "It has no score on the encounters that both teams coded."
    if second.encounters is None:
        return (
            f"It is {under_or_over(second.gap, 'the ceiling')} of {percent(second.ceiling)}, which "
            f"follows from a mean Jaccard of {share(second.jaccard)} between human coders."
        )
    low, high = second.gap_interval.low, second.gap_interval.high
    chance = low is not None and high is not None and low < 0 < high
    return (
        f"On the {second.encounters:,} that two teams coded, it is "
        f"{under_or_over(second.gap, 'the second team')}"
        + (", which is within chance." if chance else ".")
    )


def view(result: Score) -> Iterator[Block]:
    second = result.second
    yield headline(result)
    yield distance(second) if second else NO_SCALE
    if second and second.encounters is not None:
        yield grid(
            ["Against gold", "F1", "95% interval"],
            [
                [result.name, percent(second.system_f1), span(second.system_interval)],
                ["Second team", percent(second.f1), span(second.interval)],
                ["Second team's lead", percent(second.gap), span(second.gap_interval)],
                [f"Ceiling, at Jaccard {percent(second.jaccard)}", percent(second.ceiling), ""],
            ],
        )
    if second and second.system_encounters not in (None, second.encounters):
        yield f"The code list leaves the system {second.system_encounters:,} of those encounters."
    if second:
        yield BOUNDS
    averages = {
        "Per encounter (sample)": result.sample,
        "All codes pooled (micro)": result.micro,
        "Per code (macro)": result.macro,
    }
    yield grid(
        [f"On all {result.encounters:,}", "Precision", "Recall", "F1", "Jaccard"],
        ([name, *map(percent, astuple(scores))] for name, scores in averages.items()),
    )
    counts, sizes = result.counts, result.codes_per_encounter
    yield (
        f"{counted(counts.tp, 'code')} matched, {counts.fp:,} extra, {counts.fn:,} missed. "
        f"{share(result.exact_match)} of encounters match exactly. "
        f"Codes per encounter: {sizes.gold:.1f} in gold, {sizes.pred:.1f} predicted."
    )
    if result.groups:
        rows = [(g.name, g.encounters, percent(g.f1), span(g.interval)) for g in result.groups]
        whole = (
            "Weighted total",
            result.encounters,
            percent(result.sample.f1),
            span(result.interval),
        )
        yield grid([str(result.by), "Encounters", "F1", "95% interval"], [*rows, whole])
