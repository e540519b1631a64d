from collections.abc import Iterator, Mapping, Sequence

from stylecode.analysis.compare import PAPER_MEASURES, Comparison, OverRuns, Ranked, Standing
from stylecode.analysis.leads import Pair, holds_zero, reverses
from stylecode.core.scale import percent
from stylecode.errors import counted
from stylecode.measures.measure import AUDITED
from stylecode.render.document import Block, Strong, grid, span
from stylecode.render.views import claims, wording
from stylecode.render.views.score import by_frequency, unjudged

_PAIRS_SHOWN = 6  # all those of four systems


def view(result: Comparison) -> Iterator[Block]:
    yield headline(result)
    for each in result.systems:
        yield from claims.warnings(each.name, each)
    yield _standings(result)
    yield from _caveats(result)
    if result.pairs:
        yield from _pairs(result)
    yield from _style(result)
    yield from _beside_humans(result.systems)
    if result.systems[0].scores[0].audited:
        yield "The next figures are against gold, errors and all, and not against the audit."
    yield _for_paper(result.systems)
    yield from claims.blocks({each.name: each for each in result.systems})
    for each in (each for each in result.systems if each.by_frequency):
        yield by_frequency(each.by_frequency, f"{each.name}, by training frequency")
    if result.by:
        yield from _groups(result, result.by)
    yield from wording.units(result.clusters)


def headline(result: Comparison) -> str:
    best = result.systems[0]
    if not result.pairs:
        figure = _over_runs(best.value, best.sd)
        return f"{best.name} scores {result.label} {figure} over {best.runs} runs."
    of = "" if result.metric == "sample_f1" else f" in {result.label}"
    said = [_top(result.systems, result.pairs, of)]
    lacking = [each.name for each in result.systems if _unjudged(each)]
    if lacking and result.metric.startswith(AUDITED):
        said.append(
            f"The audit has no verdict on some codes of {', '.join(lacking)}, so the order may "
            "change once they are judged."
        )
    if common := result.shared:
        said.append(
            "The systems answered different encounters, and an unanswered one counts as empty."
        )
        on_common = _top(common.systems, common.pairs, of)
        said.append(
            f"On the {common.encounters:,} that all answered: {on_common}"
            if common.encounters
            else "No encounter was answered by all."
        )
    return " ".join(said)


def _unjudged(system: Ranked) -> int:
    return sum(run.audited.unjudged for run in system.scores if run.audited)


def _top(systems: Sequence[Ranked | Standing], pairs: Sequence[Pair], of: str) -> str:
    """What the data support about the system that ranks first."""
    best, next_best = systems[:2]
    own = [pair for pair in pairs if pair.a == best.name]
    lead, p = wording.difference(best.value, next_best.value), own[0].p_value
    if lead is None:
        return f"{best.name} and {next_best.name} cannot be compared: a score is undefined."
    if p is None:
        return (
            f"{best.name} is {percent(lead)} points{of} above {next_best.name}. "
            "That measure has no test."
        )
    if close := [pair for pair in own if not pair.significant]:
        return _no_clear_lead(close, {each.name: each.value for each in systems}, of)
    if holds_zero(own[0].interval):
        text = (
            f"{best.name} is probably ahead of {next_best.name}, by "
            f"{wording.points(lead, own[0].interval, of)}. The test finds that lead "
            f"({wording.p_value(p)}), but the interval is more cautious, and still holds zero"
        )
    else:
        text = (
            f"{best.name} is ahead of {next_best.name} by {percent(lead)} points{of}, beyond chance"
        )
    return text + _against_other_golds(own)


def _no_clear_lead(close: Sequence[Pair], values: Mapping[str, float | None], of: str) -> str:
    """The figures are those of the first of these pairs."""
    pair = close[0]
    lead = wording.difference(values[pair.a], values[pair.b]) or 0
    text = (
        f"There is no clear difference between {pair.a} and {' or '.join(p.b for p in close)}: "
        f"the lead over {pair.b} is {wording.points(lead, pair.interval, of)}."
    )
    if pair.interval.low is not None and not holds_zero(pair.interval):
        is_corrected = pair.p_value != pair.uncorrected_p_value
        why = ", once it allows for all the pairs" * is_corrected
        text += f" The test does not rule out chance{why} ({wording.p_value(pair.p_value or 0)})."
    return f"{text} {wording.would_settle(pair.to_settle)}".strip()


def _against_other_golds(pairs: Sequence[Pair]) -> str:
    """The end of the sentence on a leader's significant leads."""
    for pair in pairs:
        for each in (each for each in pair.against if reverses([each])):
            doubt = "" if each.significant else ", which could be chance"
            size = percent(-(each.difference or 0))
            return f". But with {each.name} as gold, {pair.b} is ahead by {size} points{doubt}."
    return ", though the lead may be style." if any(pair.may_be_style for pair in pairs) else "."


def _over_runs(mean: float | None, sd: float | None) -> str:
    return percent(mean) + ("" if sd is None else f" ± {percent(sd)}")


def _standings(result: Comparison) -> Block:
    label = result.label[0].upper() + result.label[1:]
    header = ["Rank", f"On {counted(result.encounters, 'encounter')}", label, "95% interval"]
    rows = [[s.rank, s.name, _over_runs(s.value, s.sd), span(s.interval)] for s in result.systems]
    if result.metric.startswith(AUDITED):
        header.append("F1 against gold")
        rows = [[*row, percent(each.f1)] for row, each in zip(rows, result.systems, strict=True)]
    if common := result.shared:
        values = {each.name: percent(each.value) for each in common.systems}
        header += ["Answered", f"On {common.encounters:,} in common"]
        rows = [
            [*row, f"{percent(each.answered)}%", values[each.name]]
            for row, each in zip(rows, result.systems, strict=True)
        ]
    return grid(header, rows, "rl")


def _caveats(result: Comparison) -> Iterator[str]:
    for each in result.systems:
        scores = each.audited if result.metric.startswith(AUDITED) else each
        if scores and scores.shared:
            rest = wording.without_missing(scores.shared, result.metric)
            yield f"{each.name} lacks predictions. {rest}"
        if count := _unjudged(each):
            yield f"{each.name}: {unjudged(count)}"
    if any(each.runs > 1 for each in result.systems):
        yield (
            "± is the standard deviation over runs. Intervals and tests are of these runs' mean on "
            "other encounters, and do not allow for training again."
        )


def _pairs(result: Comparison) -> Iterator[Block]:
    values = {each.name: each.value for each in result.systems}
    yield grid(
        ["Pair", "Lead", "95% interval", "p (Holm)", "Won/tied/lost", "Verdict"],
        (
            [
                f"{pair.a} over {pair.b}",
                percent(wording.difference(values[pair.a], values[pair.b]), "+"),
                span(pair.interval),
                _p(pair.p_value),
                "" if pair.wins is None else f"{pair.wins:,}/{pair.ties:,}/{pair.losses:,}",
                _verdict(pair),
            ]
            for pair in result.pairs
        ),
        "lrrrrl",
        limit=_PAIRS_SHOWN,
    )


def _verdict(pair: Pair) -> str:
    """The pair's verdict without its names, which the row has."""
    if not pair.significant:
        return pair.verdict
    if reverses(pair.against):
        return "depends on the gold"
    if pair.may_be_style:
        return "may be style"
    return "probably better" if holds_zero(pair.interval) else "better"


def _p(p: float | None) -> str:
    return "" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def _style(result: Comparison) -> Iterator[Block]:
    rows = [
        [
            f"{pair.a} over {pair.b}",
            each.name,
            percent(each.difference, "+"),
            span(each.interval),
            _p(each.p_value),
        ]
        for pair in result.pairs
        for each in pair.against
    ]
    if rows:
        header = ["Pair", "With this as gold", "Lead", "95% interval", "p (Holm)"]
        yield grid(header, rows, "ll", limit=_PAIRS_SHOWN)
    elif result.style_margin is not None:
        yield (
            f"Human agreement puts the ceiling at {percent(result.ceiling)}. A gap under "
            f"{percent(result.style_margin)} points, even if significant, may only reflect whose "
            "style a system resembles."
        )
    elif result.metric == "sample_f1" and result.pairs:
        yield "Add --second FILE or --jaccard J to see which leads may be style alone."


def _beside_humans(systems: Sequence[Ranked]) -> Iterator[Block]:
    """A sentence for each of two systems, and a table for more."""
    found = {s.name: humans for s in systems if (humans := (s.audited or s).humans)}
    if len(found) <= 2:
        yield from map(wording.beside_humans, found, found.values())
        return
    rows = (
        [
            name,
            percent(wording.difference(humans.f1, humans.system_f1)),
            span(humans.interval),
            humans.verdict
            + (
                f": takes about {humans.to_settle.encounters:,} encounters"
                if humans.to_settle
                else ""
            ),
        ]
        for name, humans in found.items()
    )
    margin = next(iter(found.values())).margin
    header = ["Beside human coders", "Points behind", "95% interval"]
    yield grid([*header, f"Verdict, with a margin of {100 * margin:g}"], rows, "lrrl")


def _for_paper(systems: Sequence[Ranked]) -> Block:
    """The figures that papers report, as far as the systems have them. The best are bold."""
    columns: dict[str, list[OverRuns]] = {}
    if any(each.f1 is not None for each in systems):
        columns["Sample: F1"] = [each.figures["sample_f1"] for each in systems]
    for measure in PAPER_MEASURES:
        figures = [each.figures[measure.name] for each in systems]
        if any(figure.mean is not None for figure in figures):
            columns[(measure.label[0].upper() + measure.label[1:]).replace(" ", ": ")] = figures
    cells = [[each.name for each in systems], *map(_with_best_in_bold, columns.values())]
    return grid(["System", *columns], zip(*cells, strict=True), for_paper=True)


def _with_best_in_bold(figures: Sequence[OverRuns]) -> list[str]:
    best = percent(max(figure.mean or 0 for figure in figures))
    cells = ["" if each.mean is None else _over_runs(each.mean, each.sd) for each in figures]
    return [Strong(c) if c.split(" ")[0] == best and len(cells) > 1 else c for c in cells]


def _groups(result: Comparison, by: str) -> Iterator[Block]:
    values = [
        {group.name: percent(group.value) for group in each.groups} for each in result.systems
    ]
    sizes = {group.name: group.encounters for each in result.systems for group in each.groups}
    yield grid(
        [by, "Encounters", *(each.name for each in result.systems)],
        ([name, size, *(own.get(name, "") for own in values)] for name, size in sizes.items()),
        limit=40,
    )
    for each in result.systems:
        if each.groups_differ:
            yield f"{each.name}: {wording.groups_differ(by, each.groups_differ)}"
