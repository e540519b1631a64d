"""Commands that look at human codings."""

from typing import Any

import click

import stylecode
from stylecode.cli import options
from stylecode.cli.common import READ, WRITTEN, Outcome, at_least, command
from stylecode.result import Result


@command(short_help="Do my coders agree?")
@click.argument("codings", metavar="A [B C...]", nargs=-1, required=True, type=READ)
@click.option(
    "--distance",
    type=click.Choice(["masi", "jaccard"]),
    help="The distance in Krippendorff's alpha. By default masi.",
)
@options.fail_under("the mean Jaccard")
@options.level
@options.inputs
def agree(codings: tuple[str, ...], fail_under: str | None = None, **arguments: Any) -> Outcome:
    """Agreement between two or more files, or within one file that has a coder column.

    \b
    stylecode agree team_a.csv team_b.csv --fail-under 70
    """
    result = stylecode.agree(*codings, **arguments)
    return Outcome(result, at_least("the mean Jaccard", result.jaccard, fail_under))


@command(short_help="How do these codings differ in habit?")
@click.argument("codings", metavar="FILE...", nargs=-1, required=True, type=READ)
@options.inputs
def describe(codings: tuple[str, ...], **arguments: Any) -> Result:
    """Each coding's codes per encounter and its kinds of code, side by side.

    \b
    stylecode describe team_a.csv team_b.csv model.jsonl
    """
    return stylecode.describe(*codings, **arguments)


@command(own_output=True, short_help="What should the auditors look at?")
@click.argument("a", type=READ)
@click.argument("b", type=READ)
@click.option("-o", "--output", type=WRITTEN, required=True, help="A new .xlsx or .csv file.")
@click.option("--sample", type=int, metavar="N", help="Take N encounters at random.")
@options.inputs
def worksheet(**arguments: Any) -> Result:
    """List each code of teams A and B for auditors to judge, without saying whose it is.

    \b
    stylecode worksheet team_a.csv team_b.csv -o audit.xlsx
    """
    return stylecode.worksheet(**arguments)


@command(short_help="Error or style?")
@click.argument("a", type=READ, required=False)
@click.argument("b", type=READ, required=False)
@options.audit
@click.option("--before", metavar="J", help="The mean Jaccard before an audit.")
@click.option("--after", metavar="J", help="The mean Jaccard without the rejected codes.")
@options.inputs
def split(**arguments: Any) -> Result:
    """Split the disagreement of teams A and B into error and style.

    \b
    stylecode split team_a.csv team_b.csv --audit audit.xlsx
    stylecode split --before 0.73 --after 0.77
    """
    return stylecode.split(**arguments)


COMMANDS = (agree, describe, worksheet, split)
