"""Commands that judge a system."""

from typing import Any

import click

import stylecode
from stylecode.cli import options
from stylecode.cli.common import READ, WRITTEN, Outcome, at_least, at_most, command
from stylecode.errors import InputError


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
@options.settings()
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
@options.settings()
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


COMMANDS = (score, compare)
