"""Commands that judge a system."""

from typing import Any

import click

import stylecode
from stylecode.cli import options
from stylecode.cli.common import READ, WRITTEN, Outcome, at_least, at_most, command
from stylecode.errors import InputError
from stylecode.result import Result


@command(short_help="How good is this coder?")
@click.argument("gold", type=READ)
@click.argument("pred", type=READ)
@options.human_scale
@options.fail_under("sample F1")
@click.option(
    "--max-gap",
    type=float,
    metavar="POINTS",
    help="Exit 1 if it is further under the second team, or with --jaccard under the ceiling.",
)
@click.option("--by", metavar="COLUMN", help="Break the score down by this column of gold.")
@click.option(
    "--macro-over",
    type=click.Choice(["either", "gold"]),
    help="Average over the codes on either side (the default), or in gold alone.",
)
@click.option("--per-encounter", type=WRITTEN, help="Write each encounter's scores here, as CSV.")
@click.option("--per-code", type=WRITTEN, help="Write each code's scores here, as CSV.")
@options.level
@options.inputs
def score(
    fail_under: str | None = None,
    max_gap: float | None = None,
    per_encounter: str | None = None,
    per_code: str | None = None,
    **arguments: Any,
) -> Outcome:
    """Score the codes in PRED against those in GOLD.

    \b
    stylecode score team_a.csv model.jsonl --second team_b.csv --max-gap 10
    """
    if max_gap is not None and not {"second", "jaccard"} & arguments.keys():
        raise InputError("--max-gap is a distance from human coders. Add --second or --jaccard.")
    if "-" in (per_encounter, per_code):
        raise InputError("Standard output is for the result. Name a file for the detail.")
    result = stylecode.score(**arguments)
    gates = at_least("sample F1", result.sample.f1, fail_under)
    if second := result.second:
        what = f"the gap to the {'ceiling' if second.f1 is None else 'second team'}"
        gates += at_most(what, second.gap, max_gap)
    from stylecode.render.bulk import as_csv

    details = ((per_encounter, result.detail.encounters), (per_code, result.detail.codes))
    return Outcome(result, gates, {path: as_csv(table()) for path, table in details if path})


@command(
    short_help="What F1 does this agreement allow?",
    context_settings={"ignore_unknown_options": True},
)
@click.argument("given", metavar="J | A B", nargs=-1, required=True, type=READ)
@click.option("--f1", metavar="SCORE", help="A system's F1, to set against the ceiling.")
@click.option("--baseline", metavar="SCORE", help="The F1 that it improves on.")
@options.fail_under("the ceiling")
@options.level
@options.inputs
def ceiling(given: tuple[str, ...], fail_under: str | None = None, **arguments: Any) -> Outcome:
    """The floor and the ceiling of F1, for a mean Jaccard J or for codings A and B.

    The ceiling bounds a second coder's sample F1. It does not bound micro F1, nor a model.

    \b
    stylecode ceiling 0.73 --f1 69.6 --baseline 47.7
    """
    for option in (each for each in given if each.startswith("--")):  # but -0.2 is a bad Jaccard
        raise click.NoSuchOption(option)
    if len(given) > 2:
        raise InputError("Give a Jaccard or two codings. For more coders, use `stylecode agree`.")
    result = stylecode.ceiling(*given, **arguments)
    return Outcome(result, at_least("the ceiling", result.ceiling, fail_under))


@command(short_help="Which system wins?")
@click.argument("gold", type=READ)
@click.argument("preds", metavar="PRED PRED...", nargs=-1, required=True, type=READ)
@options.human_scale
@click.option(
    "--max-drop",
    type=float,
    metavar="POINTS",
    help="Exit 1 if a system is further under the first, significant or not.",
)
@options.names
@options.level
@options.inputs
def compare(
    gold: str, preds: tuple[str, ...], max_drop: float | None = None, **arguments: Any
) -> Outcome:
    """Rank systems on the same encounters, and test each pair.

    \b
    stylecode compare gold.csv last_week.jsonl today.jsonl --max-drop 1
    """
    result = stylecode.compare(gold, *preds, **arguments)
    last = [system.name for system in result.systems if system.name != result.first][-1]
    what = f"the drop from {result.first} to {last}"
    return Outcome(result, at_most(what, result.max_drop, max_drop))


@command(short_help="Where did the points go?")
@click.argument("gold", type=READ)
@click.argument("pred", type=READ)
@options.second
@click.option("--encounter", metavar="ID", help="Show this encounter's codes side by side.")
@options.level
@options.inputs
def explain(**arguments: Any) -> Result:
    """Itemise 100 minus F1 into causes that add up.

    \b
    stylecode explain team_a.csv model.jsonl --second team_b.csv
    """
    return stylecode.explain(**arguments)


def _html(result: Any) -> str:
    from stylecode.render.page import html

    return html(result)


@command({"html": _html}, "html", short_help="All of it, as one page for a reader.")
@click.argument("gold", type=READ)
@click.argument("preds", metavar="PRED...", nargs=-1, required=True, type=READ)
@options.human_scale
@options.audit
@options.names
@options.level
@options.inputs
def report(gold: str, preds: tuple[str, ...], **arguments: Any) -> Result:
    """Write one HTML page that makes no network request and holds no note text.

    \b
    stylecode report team_a.csv x.csv y.csv --second team_b.csv -o report.html
    """
    return stylecode.report(gold, *preds, **arguments)


COMMANDS = (score, ceiling, compare, explain, report)
