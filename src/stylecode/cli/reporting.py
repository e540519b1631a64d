"""The command that writes the report."""

from typing import Any

import click

import stylecode
from stylecode.cli import options
from stylecode.cli.common import READ, command
from stylecode.core.result import Result


def _html(result: Any) -> str:
    from stylecode.render.report import html

    return html(result)


@command({"html": _html}, "html", short_help="All of it, as one page to decide from.")
@click.argument("gold", type=READ)
@click.argument("preds", metavar="PRED...", nargs=-1, required=True, type=READ)
@click.option(
    "--name", "names", metavar="NAME", multiple=True, help="Each system's name, in their order."
)
@options.human_scale
@click.option(
    "--parity",
    type=float,
    metavar="POINTS",
    help="A gap to human coders under this margin counts as level. By default 5.",
)
@options.audit
@click.option(
    "--metric", metavar="NAME", help="The score that leads, such as micro_f1 or principal."
)
@options.by
@click.option(
    "--with-encounters",
    is_flag=True,
    help="Add the encounters, each with its id and everyone's codes.",
)
@options.code_table
@options.settings()
def report(gold: str, preds: tuple[str, ...], **arguments: Any) -> Result:
    """Write one HTML page to mail or print. By default it names no encounter and no folder.

    \b
    stylecode report team_a.csv x.csv y.csv --second team_b.csv -o report.html
    """
    return stylecode.report(gold, *preds, **arguments)


COMMANDS = (report,)
