"""What all commands share: formats, output files, progress, gates and exit codes."""

import functools
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click

from stylecode import outputs
from stylecode.cli.progress import shown_progress
from stylecode.core.result import Note, Result
from stylecode.core.settings import OPTIONS, flag
from stylecode.errors import InputError
from stylecode.render.formats import FORMATS, as_workbook, formatted, printable

Function = Callable[..., Any]
_SUFFIXES = {".md": "markdown", ".tex": "latex", ".htm": "html", ".yml": "yaml", ".txt": "text"}


# Two instances, to tell which parameters name which files: no file may be both.
READ, WRITTEN = click.Path(readable=False), click.Path(readable=False)


@dataclass(frozen=True)
class Gate:
    passed: bool
    message: str


@dataclass(frozen=True)
class Outcome:
    result: Result
    gates: list[Gate] = field(default_factory=list)
    # Further outputs by path: text, bytes, or an Arrow table to write as the path's name implies.
    files: dict[str, Any] = field(default_factory=dict)


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """An option that takes one value refuses a second, where click would keep the last."""
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if isinstance(option, click.Option) and not (option.multiple or option.is_flag):
                _refuse_several(option.opts[-1], times)
        rest = super().parse_args(ctx, args)
        for name, setting in OPTIONS.items():
            if setting.per_input and not setting.repeats:  # one value for each input
                for values in (ctx.params.get(name) or {}).values():
                    _refuse_several(flag(name), len(values))
        return rest


def _refuse_several(option: str, times: int) -> None:
    if times > 1:
        raise InputError(f"{option} takes one value, and is given {times}.")


def command(
    more_formats: Mapping[str, Callable[[Any], str]] = {},
    default: str = "text",
    own_output: bool = False,
    **settings: Any,
) -> Callable[[Function], click.Command]:
    """Make a command of a function that returns a Result or an Outcome.

    With `own_output`, the function has a use of its own for -o, and its result goes to stdout.
    """
    writers: dict[str, Callable[[Any], str]] = {
        name: functools.partial(formatted, format=name) for name in FORMATS
    }
    writers |= more_formats
    formats = list(writers)

    def decorate(function: Function) -> click.Command:
        @functools.wraps(function)
        def run(format: str | None, **arguments: Any) -> None:
            target = None if own_output else arguments.pop("target")
            target = None if target == "-" else target
            format = _format(format, target, formats) or default
            _check_streams(needs_output=target is None)
            outcome = _work(function, arguments)
            _deliver(outcome, as_workbook if format == "xlsx" else writers[format], target)

        made: click.Command = click.command(cls=_Command, **settings)(run)
        about = f"By default {default}" + (
            "." if own_output else ", or what the name after -o implies."
        )
        made.params.append(click.Option(["--format"], type=click.Choice(formats), help=about))
        if not own_output:
            about = "Write the result to this file. A name that ends in .xlsx gets a workbook."
            made.params.append(click.Option(["-o", "--output", "target"], type=WRITTEN, help=about))
        return made

    return decorate


def _format(chosen: str | None, target: str | None, formats: list[str]) -> str | None:
    """The format that was chosen, or else the one that the output's name implies."""
    if target and outputs.is_workbook(target):
        if chosen:
            raise InputError(f"{target}: that is a workbook's name. Drop --format, or rename it.")
        return "xlsx"
    suffix = Path(target or "").suffix.lower()
    implied = _SUFFIXES.get(suffix, suffix[1:])
    if implied == "html" and not chosen and implied not in formats:
        raise InputError(f"{target}: only `stylecode report` writes a page. Name it .md or .txt.")
    return chosen or (implied if implied in formats else None)


def _check_streams(needs_output: bool) -> None:
    if sys.stdin is None and "-" in _paths(READ):
        raise InputError("Standard input is closed. Name a file in place of '-'.")
    if sys.stdout is None and needs_output:
        raise InputError("Standard output is closed, so the result has nowhere to go.")


def _work(function: Function, arguments: Mapping[str, Any]) -> Outcome:
    targets = (path for path in _paths(WRITTEN) if path != "-")
    with outputs.reserving(targets, _paths(READ)), shown_progress():
        found = function(**{name: value for name, value in arguments.items() if _is_given(value)})
        outcome = found if isinstance(found, Outcome) else Outcome(found)
        outputs.protect(each.name for each in outcome.result.inputs)
    return outcome


def _deliver(outcome: Outcome, render: Callable[[Any], str | bytes], target: str | None) -> None:
    """Write the result whichever way the gates went, and exit."""
    notes = (Note("gate", int(not gate.passed), gate.message) for gate in outcome.gates)
    with shown_progress():
        content = render(outcome.result.noting(*notes))
        wanted = outcome.files | ({target: content} if target else {})
        files = {path: _as_bytes(each, path) for path, each in wanted.items()}
    for path, data in files.items():
        outputs.write(path, data)
    if target is None:
        with outputs.writing("Standard output"):
            unwritten = memoryview(_as_bytes(content, "/dev/stdout"))
            while unwritten:  # an unbuffered stream may take only a part
                unwritten = unwritten[sys.stdout.buffer.write(unwritten) :]
            sys.stdout.buffer.flush()
    failed = [gate for gate in outcome.gates if not gate.passed]
    for gate in failed:
        click.echo(printable(gate.message), err=True)
    sys.exit(1 if failed else 0)


def _as_bytes(content: Any, path: str) -> bytes:
    """Whatever its format, no text that may reach a terminal holds a control character."""
    if not isinstance(content, str | bytes):
        from stylecode.render import bulk

        content = (bulk.as_workbook if outputs.is_workbook(path) else bulk.as_csv)(content)
    if isinstance(content, bytes):
        if outputs.is_workbook(path) or not outputs.is_stream(path):
            return content
        content = content.decode()
    return printable(content, lines=True).encode()


def _is_given(value: object) -> bool:
    return value is not None and value is not False and value != () and value != {}


def _paths(kind: click.Path) -> Iterator[str]:
    context = click.get_current_context()
    for parameter in context.command.params:
        if parameter.type is kind:
            yield from _flattened(context.params.get(parameter.name or ""))


def _flattened(value: Any) -> list[str]:
    """An option may be repeated, and may take several values each time."""
    if isinstance(value, tuple):
        return [path for each in value for path in _flattened(each)]
    return [] if value is None else [value]
