"""The command line: parse, call one function, render."""

import gc
import os
from typing import Any

import click

from stylecode.cli import agreeing, auditing, experimenting, reporting, reproducing, scoring
from stylecode.cli.faults import as_a_process, in_one_line
from stylecode.version import VERSION

COMMANDS = {
    command.name or "": command
    for family in (scoring, reporting, agreeing, auditing, reproducing, experimenting)
    for command in family.COMMANDS
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with in_one_line():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with in_one_line():
            return super().invoke(ctx)


@click.group(
    cls=_Commands,
    commands=COMMANDS,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(VERSION, prog_name="stylecode")
def main() -> None:
    """Score clinical coders on the scale of human agreement, and split error from style.

    Exit 0 on success, 1 when a gate, a claim or a model call fails, and 2 on any other fault.
    """


def run() -> None:
    # A command is short and makes little garbage. Sweeping for it, and starting threads for linear
    # algebra, would take a fifth of a small run.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Arrow's own allocator reserves a gigabyte at once, which a limit on memory may not allow.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    gc.set_threshold(1_000_000)
    with as_a_process():
        main(prog_name="stylecode")
