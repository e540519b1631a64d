"""The command line: parse, call one function, render."""

import gc
import os

import click

from stylecode.cli import agreeing, auditing, experimenting, reporting, reproducing, scoring
from stylecode.version import VERSION

COMMANDS = {
    command.name or "": command
    for family in (scoring, reporting, agreeing, auditing, reproducing, experimenting)
    for command in family.COMMANDS
}


class _InOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_InOrder,
    commands=COMMANDS,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(VERSION, prog_name="stylecode")
def main() -> None:
    """Score clinical coders on the scale of human agreement, and split error from style.

    Exit 0 on success, 1 when a gate or a claim fails, and 2 on bad input.
    """


def run() -> None:
    # A command is short and makes little garbage. Sweeping for it, and starting threads for linear
    # algebra, would take a fifth of a small run.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(1_000_000)
    try:
        main(prog_name="stylecode")
    finally:
        gc.freeze()
