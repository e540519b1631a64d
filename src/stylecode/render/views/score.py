from collections.abc import Iterator, Sequence
from dataclasses import astuple

from stylecode.analysis.human_scale import Humans, Second
from stylecode.analysis.score import Score
from stylecode.core.scale import percent
from stylecode.errors import counted
from stylecode.measures.frequency import Band
from stylecode.measures.measure import AUDITED
from stylecode.measures.rankings import RankingScores
from stylecode.measures.sets import SetScores
from stylecode.render.document import Block, grid, share, span, with_interval
from stylecode.render.views import claims, wording

NO_SCALE = "This score has no human scale. Add --second FILE (another team's codes) or --jaccard J."
NO_SETS = "For F1, choose each encounter's codes with --threshold SCORE, --top-k N or --tune."
_GROUPS_SHOWN = 40


def view(result: Score) -> Iterator[Block]:
    yield from _lead(result)
    if humans := (result.audited or result).humans:
        yield _beside_humans(result, humans)
    if result.second:
        yield _against_gold(result.second)
    elif result.counts and not (result.ranking or result.audited):
        yield NO_SCALE
    if result.ranking:
        yield _ranking(result.ranking)
    if audited := result.audited:
        yield from _sets(audited, f"Against the audit, on {audited.encounters:,}")
    yield from (
        _sets(result, f"Against gold, on {result.encounters:,}") if result.counts else [NO_SETS]
    )
    yield from claims.blocks({result.name: result})
    if result.by_frequency:
        yield by_frequency(result.by_frequency)
    if result.groups_differ:
        yield from _groups(result)
        yield wording.groups_differ(str(result.by), result.groups_differ)
    yield from wording.units(result.clusters)


def _lead(result: Score) -> Iterator[str]:
    """The verdict leads, unless an audit or another measure was asked for."""
    humans = (result.audited or result).humans
    lines = [wording.beside_humans(result.name, humans)] if humans else []
    lines.insert(len(lines) if result.metric.name == "sample_f1" else 0, headline(result))
    if any(note.kind == "disputed_only" for note in result.notes):
        lines.append("The audit covers only disputed encounters, so there is no audited score.")
    lines.insert(1, " ".join(claims.warnings(result.name, result)))
    return filter(None, lines)


def headline(result: Score) -> str:
    metric = result.metric
    audited = result.audited if metric.name.startswith(AUDITED) else None
    text = (
        f"{result.name} scores {metric.label} {percent(metric.value)} on "
        f"{counted(metric.encounters, 'encounter')}{with_interval(metric.interval)}."
    )
    if metric.value is not None and metric.interval.low is None:
        text += " That measure has no honest interval."
    if audited and audited.unjudged:
        text += f" {unjudged(audited.unjudged)}"
    return f"{text} {wording.without_missing((audited or result).shared, metric.name)}".strip()


def unjudged(count: int) -> str:
    return f"The audit has no verdict on {count:,} of its codes, which count as wrong."


def _beside_humans(result: Score, humans: Humans) -> Block:
    audited = result.audited is not None
    which = "were audited" if audited else "two or more humans coded"
    header = f"On the {humans.encounters:,} that {which}"
    theirs = "Other human teams" if audited else "Human coders, against each other"
    ours = result.name if audited else f"{result.name}, against each of them"
    return grid(
        [header, "Audited F1" if audited else "F1", "95% interval"],
        [
            [theirs, percent(humans.f1), span(humans.f1_interval)],
            [ours, percent(humans.system_f1), span(humans.system_interval)],
            [
                "Gap",
                percent(wording.difference(humans.f1, humans.system_f1)),
                span(humans.interval),
            ],
        ],
    )


def _against_gold(second: Second) -> str:
    ceiling = (
        f"A mean Jaccard of {share(second.jaccard)} caps a second coder's F1 at "
        f"{percent(second.ceiling)}"
    )
    if second.encounters is None:
        gap = wording.difference(second.ceiling, second.system_f1) or 0
        distance = f"{percent(abs(gap))} points {'under' if gap >= 0 else 'over'}"
        return f"{ceiling}. The system is {distance} that ceiling, which does not bind a model."
    text = (
        f"Against gold alone, on {counted(second.encounters, 'encounter')}, the other humans score "
        f"F1 {percent(second.f1)} and the system {percent(second.system_f1)}. {ceiling}."
    )
    if second.system_encounters != second.encounters:
        text += f" The code list leaves the system {second.system_encounters:,} of them."
    return text


def _sets(scores: SetScores, title: str) -> Iterator[Block]:
    if (counts := scores.counts) is None:
        return
    averages = {
        "Per encounter (sample)": scores.sample,
        "All codes pooled (micro)": scores.micro,
        "Per code (macro)": scores.macro,
    }
    yield grid(
        [title, "Precision", "Recall", "F1", "Jaccard"],
        ([name, *map(percent, astuple(each))] for name, each in averages.items()),
    )
    yield (
        f"{counted(counts.tp, 'code')} matched, {counts.fp:,} extra, {counts.fn:,} missed. "
        f"{share(scores.exact_match)} of encounters match exactly."
    )


def _ranking(ranking: RankingScores) -> Block:
    figures = {
        "Micro AUC": ranking.auc_micro,
        "Macro AUC": ranking.auc_macro,
        "MAP": ranking.map,
        "R-precision": ranking.r_precision,
        **{f"P@{k}": value for k, value in ranking.precision_at.items()},
        **{f"R@{k}": value for k, value in ranking.recall_at.items()},
    }
    known = {name: percent(value) for name, value in figures.items() if value is not None}
    return grid(["", *known], [["Ranking", *known.values()]])


def by_frequency(bands: Sequence[Band], title: str = "Seen in training") -> Block:
    return grid(
        [title, "Codes", "In gold", "Micro F1", "Macro F1"],
        ([b.name, b.codes, b.gold, percent(b.micro.f1), percent(b.macro.f1)] for b in bands),
    )


def _groups(result: Score) -> Iterator[Block]:
    metric = result.metric
    rows = [(g.name, g.encounters, percent(g.value), span(g.interval)) for g in result.groups]
    whole = ("Weighted total", metric.encounters, percent(metric.value), span(metric.interval))
    header = [
        str(result.by),
        "Encounters",
        metric.label[0].upper() + metric.label[1:],
        "95% interval",
    ]
    yield grid(header, [*rows, whole], limit=_GROUPS_SHOWN)
