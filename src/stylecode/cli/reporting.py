"""The command that writes the report."""

from typing import Any

import click

import stylecode
from stylecode.cli import options
from stylecode.cli.common import READ, command
from stylecode.core.result import Result


def _html(result: Any) -> str:
    from stylecode.render.page import html

    return html(result)


@command({"html": _html}, "html", short_help="All of it, as one page for a reader.")
@click.argument("gold", type=READ)
@click.argument("preds", metavar="PRED...", nargs=-1, required=True, type=READ)
@options.human_scale
@options.audit
@options.names
@options.settings()
def report(gold: str, preds: tuple[str, ...], **arguments: Any) -> Result:
    """Write one HTML page that makes no network request and holds no note text.

    \b
    stylecode report team_a.csv x.csv y.csv --second team_b.csv -o report.html
    """
    return stylecode.report(gold, *preds, **arguments)


COMMANDS = (report,)
