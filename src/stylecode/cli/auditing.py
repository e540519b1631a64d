"""Commands that tell error from style."""

from typing import Any

import click

import stylecode
from stylecode.cli import options
from stylecode.cli.common import READ, WRITTEN, command
from stylecode.core.result import Result


@command(own_output=True, short_help="What should the auditors look at?")
@click.argument("a", type=READ)
@click.argument("b", type=READ)
@click.option("-o", "--output", type=WRITTEN, required=True, help="A new .xlsx or .csv file.")
@click.option("--sample", type=int, metavar="N", help="Take N encounters at random.")
@options.settings("level")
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
@options.settings("level")
def split(**arguments: Any) -> Result:
    """Split the disagreement of teams A and B into error and style.

    \b
    stylecode split team_a.csv team_b.csv --audit audit.xlsx
    stylecode split --before 0.73 --after 0.77
    """
    return stylecode.split(**arguments)


@command(short_help="Where did the points go?")
@click.argument("gold", type=READ)
@click.argument("pred", type=READ)
@options.second
@click.option("--encounter", metavar="ID", help="Show this encounter's codes side by side.")
@options.settings()
def explain(**arguments: Any) -> Result:
    """Itemise 100 minus F1 into causes that add up.

    \b
    stylecode explain team_a.csv model.jsonl --second team_b.csv
    """
    return stylecode.explain(**arguments)


COMMANDS = (explain, worksheet, split)
