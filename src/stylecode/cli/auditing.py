"""Commands that tell error from style."""

from typing import Any

import click

import stylecode
from stylecode.cli import options
from stylecode.cli.common import READ, WRITTEN, command
from stylecode.core.result import Result


@command(own_output=True, short_help="What should the auditors look at?")
@click.argument("codings", metavar="A [B...]", nargs=-1, required=True, type=READ)
@click.option("-o", "--output", type=WRITTEN, required=True, help="A new .xlsx or .csv file.")
@click.option(
    "--system",
    type=READ,
    multiple=True,
    help="A system's codes. Cut-offs apply to it, and encounters of A that it skipped are listed.",
)
@click.option(
    "--keep", metavar="COLUMN", multiple=True, help="Copy this column of A, to find the chart by."
)
@click.option("--disputed", is_flag=True, help="List only the encounters with a disagreement.")
@click.option("--sample", type=int, metavar="N", help="Take N encounters at random.")
@click.option("--seed", type=int, metavar="N", help="The seed of that draw. By default 0.")
@click.option(
    "--evenly-by",
    metavar="COLUMN",
    help="Draw equal numbers for each value of this column of A, such as a site or a coder.",
)
@options.code_table
@options.settings("level")
def worksheet(codings: tuple[str, ...], **arguments: Any) -> Result:
    """List each code of two or more codings for auditors to judge, without saying whose it is.

    One file will do if a column names the coder.

    \b
    stylecode worksheet team_a.csv team_b.csv --system vendor.csv -o audit.xlsx
    """
    return stylecode.worksheet(*codings, **arguments)


@command(short_help="Error or style?")
@click.argument("codings", metavar="[A B...]", nargs=-1, type=READ)
@options.audit
@click.option("--before", metavar="J", help="The mean Jaccard before an audit.")
@click.option("--after", metavar="J", help="The mean Jaccard without the rejected codes.")
@options.code_table
@options.settings("level")
def split(codings: tuple[str, ...] = (), **arguments: Any) -> Result:
    """Split the disagreement of coders into error and style, and list what to settle and teach.

    One file will do if a column names the coder.

    \b
    stylecode split team_a.csv team_b.csv --audit audit.xlsx
    stylecode split --before 0.73 --after 0.77
    """
    return stylecode.split(*codings, **arguments)


@command(short_help="Where did the points go?")
@click.argument("gold", type=READ)
@click.argument("pred", type=READ)
@options.second
@click.option("--audit", type=READ, multiple=True, help="A filled worksheet, or one per auditor.")
@click.option("--encounter", metavar="ID", help="Show this encounter's codes side by side.")
@options.code_table
@options.settings()
def explain(**arguments: Any) -> Result:
    """Itemise 100 minus F1 into causes that add up and, with an audit, say whose fault it is.

    \b
    stylecode explain team_a.csv model.jsonl --second team_b.csv --audit audit.xlsx
    """
    return stylecode.explain(**arguments)


COMMANDS = (explain, worksheet, split)
