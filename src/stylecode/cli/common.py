"""What all commands share: formats, output files, progress, gates and exit codes."""

import functools
import math
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click

from stylecode import outputs
from stylecode.cli.progress import shown_progress
from stylecode.core import scale
from stylecode.core.result import Note, Result
from stylecode.core.scale import percent
from stylecode.errors import InputError
from stylecode.render.formats import FORMATS, formatted, printable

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
    files: dict[str, str | bytes] = field(default_factory=dict)  # further outputs, by path


def at_least(what: str, value: float | None, typed: str | None) -> list[Gate]:
    """The gate of --fail-under."""
    if typed is None:
        return []
    limit = scale.fraction(typed, "--fail-under")
    passed = value is not None and value >= limit - scale.EPSILON
    return [_gate(passed, what, value, f"must be at least {100 * limit:g}")]


def at_most(what: str, value: float | None, points: float | None) -> list[Gate]:
    """The gate of an option that takes POINTS."""
    if points is None:
        return []
    if not math.isfinite(points) or abs(points) > 100:
        raise InputError(f"POINTS are out of 100, so {points:g} is no limit.")
    passed = value is not None and value <= points / 100 + scale.EPSILON
    return [_gate(passed, what, value, f"must be at most {points:g} points")]


def _gate(passed: bool, what: str, value: float | None, rule: str) -> Gate:
    figure = percent(value) if passed or value is None else f"{100 * value:z.3f}"
    return Gate(passed, f"Gate {'passed' if passed else 'failed'}: {what} is {figure}, and {rule}.")


def command(
    more_formats: Mapping[str, Callable[[Any], str]] = {},
    default: str = "text",
    own_output: bool = False,
    **settings: Any,
) -> Callable[[Function], click.Command]:
    """Make a command of a function that returns a Result or an Outcome.

    With `own_output`, the function has a use of its own for -o, and its result goes to stdout.
    """
    formats = [*FORMATS, *more_formats]

    def decorate(function: Function) -> click.Command:
        @functools.wraps(function)
        def run(format: str | None, **arguments: Any) -> None:
            target = None if own_output else arguments.pop("target")
            target = None if target == "-" else target
            suffix = Path(target or "").suffix.lower()
            implied = _SUFFIXES.get(suffix, suffix[1:])
            format = format or (implied if implied in formats else default)
            try:
                if target and suffix in (".xlsx", ".xls", ".pdf", ".docx", ".parquet"):
                    raise InputError(f"{target}: the formats are {', '.join(formats)}.")
                _check_outputs(list(_paths(READ)))
                with shown_progress():
                    found = function(**{k: v for k, v in arguments.items() if _is_given(v)})
                outcome = found if isinstance(found, Outcome) else Outcome(found)
                _check_outputs([each.name for each in outcome.result.inputs])
                notes = (Note("gate", int(not g.passed), g.message) for g in outcome.gates)
                result = outcome.result.noting(*notes)
                text = more_formats.get(format, functools.partial(formatted, format=format))(result)
                for path, content in (outcome.files | ({target: text} if target else {})).items():
                    outputs.write(path, content)
            except InputError as error:
                click.echo(f"Error: {printable(error.message)}", err=True)
                sys.exit(2)
            if not target:
                click.echo(text.encode(errors="replace"), nl=False)
            for gate in (gate for gate in outcome.gates if not gate.passed):
                click.echo(printable(gate.message), err=True)
            sys.exit(0 if all(gate.passed for gate in outcome.gates) else 1)

        made: click.Command = click.command(**settings)(run)
        about = f"By default {default}" + (
            "." if own_output else ", or what the name after -o implies."
        )
        made.params.append(click.Option(["--format"], type=click.Choice(formats), help=about))
        if not own_output:
            about = "Write the result to this file."
            made.params.append(click.Option(["-o", "--output", "target"], type=WRITTEN, help=about))
        return made

    return decorate


def _is_given(value: object) -> bool:
    return value is not None and value is not False and value != () and value != {}


def _paths(kind: click.Path) -> Iterator[str]:
    context = click.get_current_context()
    for parameter in context.command.params:
        if parameter.type is kind:
            value = context.params.get(parameter.name or "")
            paths = value if isinstance(value, tuple) else [value]
            yield from (path for path in paths if path is not None)


def _check_outputs(used: list[str]) -> None:
    for path in (path for path in _paths(WRITTEN) if path != "-"):
        outputs.refuse_inputs(path, used)
        used = [*used, path]
