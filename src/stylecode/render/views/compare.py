from collections.abc import Iterator

from stylecode.analysis.compare import Comparison
from stylecode.core.scale import percent
from stylecode.errors import counted
from stylecode.render.document import Block, grid, span
from stylecode.render.views.score import without_missing


def headline(result: Comparison) -> str:
    own = [pair for pair in result.pairs if pair.a == result.systems[0].name]
    best = own[0]
    if not all(pair.significant for pair in own):
        level = " or ".join(pair.b for pair in own if not pair.significant)
        return f"At the top, there is no clear difference between {best.a} and {level}."
    text = f"{best.a} is ahead of {best.b} by {percent(best.difference)} points, beyond chance"
    return text + (", though a gap so small may be style." if best.may_be_style else ".")


def view(result: Comparison) -> Iterator[Block]:
    yield headline(result)
    yield grid(
        ["Rank", f"On {counted(result.encounters, 'encounter')}", "F1", "95% interval", "Micro F1"],
        (
            [s.rank, s.name, percent(s.f1), span(s.interval), percent(s.micro_f1)]
            for s in result.systems
        ),
        "rl",
    )
    for each in result.systems:
        if each.shared:
            yield f"{each.name} lacks predictions. {without_missing(each.shared)}"
    yield from pairs(result)


def pairs(result: Comparison) -> Iterator[Block]:
    yield grid(
        ["Pair", "Lead", "95% interval", "p (Holm)", "Won/tied/lost", "Verdict"],
        (
            [
                f"{pair.a} over {pair.b}",
                percent(pair.difference, "+"),
                span(pair.interval),
                f"{pair.p_value:.4f}",
                f"{pair.wins:,}/{pair.ties:,}/{pair.losses:,}",
                pair.verdict,
            ]
            for pair in result.pairs
        ),
        "lrrrrl",
    )
    if result.style_margin is None:
        yield "Add --second FILE or --jaccard J to see which gaps may be style alone."
    else:
        yield (
            f"Human agreement puts the ceiling at {percent(result.ceiling)}. A gap under "
            f"{percent(result.style_margin)} points, even if significant, may only reflect whose "
            "style a system resembles."
        )
    if teams := result.second:
        yield (
            f"On the {counted(teams.encounters, 'encounter')} that both teams coded, the order "
            f"{'holds' if teams.order_holds else 'does not hold'} against the second team, "
            f"which itself scores {percent(teams.f1)}."
        )
        yield grid(
            ["", "F1 against gold", "Rank", "F1 against second team", "Rank"],
            (
                [s.name, percent(s.gold_f1), s.gold_rank, percent(s.second_f1), s.second_rank]
                for s in teams.systems
            ),
        )
