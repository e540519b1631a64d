"""Options that several commands take."""

from collections.abc import Callable
from typing import Any

import click

from stylecode.api.shared import OPTIONS_HELP
from stylecode.cli.common import READ, Function
from stylecode.core.settings import OPTIONS, Option, flag, parse_by_input


def together(*options: Callable[[Function], Function]) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


def _shared(name: str, option: Option) -> Callable[[Function], Function]:
    """The command line's form of a setting."""
    if option.per_input:
        kind: dict[str, Any] = {
            "multiple": True,
            "callback": lambda _context, _option, typed: parse_by_input(typed),
            "metavar": f"[INPUT=]{option.takes}",
        }
    elif "|" in option.takes:
        kind = {"type": click.Choice(option.takes.split("|"))}
    elif option.takes:
        kind = {"type": READ if option.takes == "FILE" else str, "metavar": option.takes}
    else:
        kind = {"is_flag": True}
    return click.option(flag(name), help=option.help, **kind)


def settings(*without: str) -> Callable[[Function], Function]:
    """The shared options, less the named ones."""
    return together(
        *(_shared(name, option) for name, option in OPTIONS.items() if name not in without),
        click.option("--options", type=READ, metavar="FILE", help=OPTIONS_HELP),
    )


second = click.option(
    "--second",
    type=READ,
    multiple=True,
    help="Another human team's codes. Repeat it for more teams.",
)
human_scale = together(
    second, click.option("--jaccard", metavar="J", help="A known agreement between human coders.")
)
parity = click.option(
    "--parity",
    type=float,
    metavar="POINTS",
    help="With --second: exit 1 unless the gap to human coders is surely under this margin.",
)
by = click.option(
    "--by",
    metavar="COLUMN",
    multiple=True,
    help="Break the score down by columns of gold: site,coder. DATE:month gives a trend.",
)
beyond_chance = click.option(
    "--beyond-chance",
    is_flag=True,
    help="A gate fails only if the figure's whole 95% interval is past its bound.",
)
code_table = click.option(
    "--code-table",
    type=READ,
    help="CDC's order file, or any table of codes and descriptions, in place of the bundled one.",
)
names = click.option(
    "--name",
    "names",
    metavar="NAME",
    multiple=True,
    help="Each file's name, in their order. Files of one name are runs of one system.",
)
audit = together(
    click.option(
        "--audit", type=READ, multiple=True, help="A filled worksheet, or one per auditor."
    ),
    click.option("--sampled", is_flag=True, help="The audit covers only some of the encounters."),
)


def fail_under(what: str) -> Callable[[Function], Function]:
    about = f"Exit 1 if {what} is under this: 0.73, 73 or 73%."
    return click.option("--fail-under", metavar="SCORE", help=about)
