"""Commands about human agreement, and about how much data a verdict takes."""

from typing import Any

import click

import stylecode
from stylecode.cli import options
from stylecode.cli.common import READ, Outcome, at_least, command
from stylecode.core.result import Result
from stylecode.errors import InputError


@command(short_help="Do my coders agree?")
@click.argument("codings", metavar="A [B C...]", nargs=-1, required=True, type=READ)
@click.option(
    "--distance",
    type=click.Choice(["masi", "jaccard"]),
    help="The distance in Krippendorff's alpha. By default masi.",
)
@options.fail_under("the mean Jaccard")
@options.settings()
def agree(codings: tuple[str, ...], fail_under: str | None = None, **arguments: Any) -> Outcome:
    """Agreement between two or more files, or within one file that has a coder column.

    \b
    stylecode agree team_a.csv team_b.csv --fail-under 70
    """
    result = stylecode.agree(*codings, **arguments)
    return Outcome(result, at_least("the mean Jaccard", result.jaccard, fail_under))


@command(short_help="How do these codings differ in habit?")
@click.argument("codings", metavar="FILE...", nargs=-1, required=True, type=READ)
@options.settings("level")
def describe(codings: tuple[str, ...], **arguments: Any) -> Result:
    """Each coding's codes per encounter and its kinds of code, side by side.

    \b
    stylecode describe team_a.csv team_b.csv model.jsonl
    """
    return stylecode.describe(*codings, **arguments)


@command(
    short_help="What F1 does this agreement allow?",
    context_settings={"ignore_unknown_options": True},
)
@click.argument("given", metavar="J | A B", nargs=-1, required=True, type=READ)
@click.option("--f1", metavar="SCORE", help="A system's F1, to set against the ceiling.")
@click.option("--baseline", metavar="SCORE", help="The F1 that it improves on.")
@options.fail_under("the ceiling")
@options.settings()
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


@command(short_help="One figure over several test sets?")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=READ)
def pool(files: tuple[str, ...]) -> Result:
    """Pool JSON results of `score`, or a table of name, encounters and score.

    \b
    stylecode pool north.json south.json
    """
    return stylecode.pool(*files)


COMMANDS = (agree, describe, ceiling, pool)
