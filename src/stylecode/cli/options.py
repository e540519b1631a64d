"""Options that several commands take."""

import re
from collections.abc import Callable
from typing import get_args

import click

from stylecode.cli.common import READ, Function
from stylecode.codes import Level


def _per_input(
    _: click.Context, __: click.Parameter, typed: tuple[str, ...]
) -> dict[str, list[str]]:
    """ "pred=NAME" is for one input, and a bare NAME for all."""
    choices: dict[str, list[str]] = {}
    for each in typed:
        match = re.fullmatch(r"(\w+)=(.+)", each)
        key, name = match.groups() if match else ("", each)
        choices.setdefault(key.lower(), []).append(name)
    return choices


def together(*options: Callable[[Function], Function]) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


def _choice(name: str, about: str) -> Callable[[Function], Function]:
    return click.option(
        name, metavar="[INPUT=]NAME", multiple=True, callback=_per_input, help=about
    )


level = click.option(
    "--level",
    type=click.Choice(get_args(Level)),
    help="Compare whole codes (the default), 3-character categories, or chapters.",
)
reading = together(
    _choice(
        "--id-column",
        "The id column. INPUT is gold, pred, second, a, b, or a file's position: 1, 2, ...",
    ),
    _choice("--code-column", "The code column. Repeat it, or give a pattern such as 'DX*'."),
    _choice("--score-column", "The column with a score beside each code, or 'none'."),
    _choice("--sheet", "The sheet of a workbook."),
    click.option("--threshold", metavar="SCORE", help="From a ranking, keep at least this score."),
    click.option("--top-k", type=int, metavar="N", help="From a ranking, keep the best N."),
)
inputs = together(
    click.option("--codes", type=READ, help="Count only the codes on this list."),
    click.option("--encounters", type=READ, help="Use exactly the encounters on this list."),
    click.option("--strict", is_flag=True, help="Fail unless all files have the same encounters."),
    click.option("--shared", is_flag=True, help="Keep only the encounters that every file has."),
    reading,
)
second = click.option("--second", type=READ, help="A second human team's codes.")
human_scale = together(
    second, click.option("--jaccard", metavar="J", help="A known agreement between human coders.")
)
names = click.option(
    "--name", "names", metavar="NAME", multiple=True, help="Each system's name, in their order."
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
