"""Commands that judge a system."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

import stylecode
from stylecode.cli import options
from stylecode.cli.common import READ, WRITTEN, Gate, Outcome, command
from stylecode.cli.gates import at_least, at_most, gate
from stylecode.core.interval import Interval
from stylecode.core.result import Note
from stylecode.errors import InputError

if TYPE_CHECKING:
    from stylecode.analysis.human_scale import Humans
    from stylecode.analysis.score import Score

_judging = options.together(
    options.human_scale,
    options.parity,
    click.option(
        "--audit",
        type=READ,
        multiple=True,
        help="A filled worksheet. The audited score then leads, and the gates apply to it.",
    ),
    click.option(
        "--metric",
        metavar="NAME",
        help="The headline, such as micro_f1, map, p@8 or principal. By default sample_f1.",
    ),
    options.by,
    click.option(
        "--macro-over",
        type=click.Choice(["either", "gold"]),
        help="Average over the codes on either side (the default), or in gold alone.",
    ),
    click.option(
        "--at", metavar="K,...", multiple=True, help="A ranking's depths. By default 5,8,15."
    ),
    click.option(
        "--tune",
        type=READ,
        nargs=2,
        multiple=True,
        metavar="DEV_GOLD DEV_PRED",
        help="Use the threshold with the best micro F1 on this set. Each system may have its own.",
    ),
    click.option(
        "--train", type=READ, help="Break the scores down by each code's frequency in this file."
    ),
    options.beyond_chance,
)


@command(short_help="Is this coder as good as a human?")
@click.argument("gold", type=READ)
@click.argument("pred", type=READ)
@_judging
@options.fail_under("the headline")
@click.option(
    "--max-gap",
    type=float,
    metavar="POINTS",
    help="Exit 1 if the system is more than this under the other teams, or under the ceiling.",
)
@click.option("--per-encounter", type=WRITTEN, help="Write each encounter's scores to this file.")
@click.option("--per-code", type=WRITTEN, help="Write each code's scores to this file.")
@options.settings()
def score(
    fail_under: str | None = None,
    max_gap: float | None = None,
    beyond_chance: bool = False,
    per_encounter: str | None = None,
    per_code: str | None = None,
    **arguments: Any,
) -> Outcome:
    """Score the codes in PRED against those in GOLD.

    \b
    stylecode score team_a.csv model.jsonl --second team_b.csv --parity 5
    """
    if max_gap is not None and not {"second", "jaccard"} & arguments.keys():
        raise InputError("--max-gap is a distance from human coders. Add --second or --jaccard.")
    if "-" in (per_encounter, per_code):
        raise InputError("Standard output is for the result. Name a file for the detail.")
    result = stylecode.score(**arguments)
    metric = result.metric
    if fail_under is not None or max_gap is not None or "parity" in arguments:
        _require_gateable(metric.name, result.notes, arguments)
    what = "sample F1" if metric.name == "sample_f1" else metric.label
    gates = at_least(what, metric.value, fail_under, metric.interval, beyond_chance)
    if max_gap is not None:
        what, gap, interval = _gap(result, "jaccard" in arguments)
        gates += at_most(what, gap, max_gap, interval, beyond_chance)
    if "parity" in arguments:
        gates.append(_parity(result.name, (result.audited or result).humans))

    from stylecode.analysis import detail

    details = ((per_encounter, detail.by_encounter), (per_code, detail.by_code))
    return Outcome(result, gates, {path: table(result.match) for path, table in details if path})


@command(short_help="Which system wins?")
@click.argument("gold", type=READ)
@click.argument("preds", metavar="PRED PRED...", nargs=-1, required=True, type=READ)
@options.names
@_judging
@click.option(
    "--max-drop",
    type=float,
    metavar="POINTS",
    help="Exit 1 if a system is more than this under the first one given.",
)
@options.settings()
def compare(
    gold: str,
    preds: tuple[str, ...],
    max_drop: float | None = None,
    beyond_chance: bool = False,
    **arguments: Any,
) -> Outcome:
    """Rank systems on the same encounters, and test each lead.

    \b
    stylecode compare gold.csv last_week.jsonl today.jsonl --max-drop 1
    """
    result, gates = stylecode.compare(gold, *preds, **arguments), []
    if max_drop is not None or "parity" in arguments:
        _require_gateable(result.metric, result.notes, arguments)
    if max_drop is not None:
        if len(result.systems) < 2:
            raise InputError("--max-drop takes two systems, and these are runs of one.")
        for each in (each for each in result.systems if each.name != result.first):
            what = f"the drop from {result.first} to {each.name}"
            gates += at_most(what, each.drop, max_drop, each.drop_interval, beyond_chance)
    if "parity" in arguments:
        gates += [_parity(each.name, (each.audited or each).humans) for each in result.systems]
    return Outcome(result, gates)


def _require_gateable(metric: str, notes: Sequence[Note], arguments: dict[str, Any]) -> None:
    """A gate never tests another figure than the one that was meant, for want of that one."""
    if metric == "map" and "metric" not in arguments:
        raise InputError(
            "A gate tests F1, and a ranking has none. Choose its codes with --threshold SCORE or "
            "--top-k N, or gate on the ranking with --metric map."
        )
    for note in (note for note in notes if note.kind == "disputed_only"):
        raise InputError(f"{note.message} To gate on the score against gold, drop --audit.")


def _gap(result: Score, is_to_ceiling: bool) -> tuple[str, float | None, Interval]:
    metric, second = result.metric, result.second
    if is_to_ceiling:
        if metric.name != "sample_f1" or second is None:
            raise InputError(f"The ceiling does not bound {metric.label}. Drop --max-gap.")
        return "the gap to the ceiling", second.gap, second.gap_interval
    measure = "" if metric.name == "sample_f1" else f" in {metric.label}"
    return f"the gap to the second team{measure}", metric.gap, metric.gap_interval


def _parity(name: str, humans: Humans | None) -> Gate:
    what = f"the gap from human coders to {name}"
    if humans is None:
        return gate(False, what, None, Interval(), "must be known")
    rule = f"its whole interval must be under {100 * humans.margin:g} points"
    return gate(humans.verdict == "level", what, humans.gap, humans.interval, rule)


COMMANDS = (score, compare)
