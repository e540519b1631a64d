"""Commands that can call a model."""

from typing import Any

import click

import stylecode
from stylecode.cli import options
from stylecode.cli.common import READ, Gate, Outcome, command
from stylecode.errors import counted
from stylecode.render.formats import printable


def _parameters(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, Any]:
    if not given:
        return {}
    from stylecode.experiment.endpoint import typed

    pairs = [each.partition("=") for each in given]
    if not all(name.strip() and value for name, _, value in pairs):
        raise click.BadParameter("give NAME=VALUE, such as temperature=0.")
    return {name.strip(): typed(value) for name, _, value in pairs}


_model = options.together(
    click.option(
        "--endpoint", metavar="URL", help="An OpenAI-compatible API. Notes are sent there."
    ),
    click.option("--model", metavar="NAME", help="The model. Its key is in STYLECODE_API_KEY."),
    click.option(
        "--parameter",
        "parameters",
        metavar="NAME=VALUE",
        multiple=True,
        callback=_parameters,
        help="Sent with each request, such as temperature=0. VALUE is read as YAML.",
    ),
    click.option("--concurrency", type=int, metavar="N", help="Calls at once. By default 8."),
    click.option("--limit", type=click.IntRange(1), metavar="N", help="Take the first N notes."),
    click.option(
        "--code-table",
        type=READ,
        metavar="FILE",
        help="CDC's order file, or any table of codes and descriptions.",
    ),
)


def _block(profile: Any) -> str:
    """A prompt has every level as it is, so a warning goes beside it."""
    if names := [each.name for each in profile.dimensions if each.compliance == "needs_review"]:
        warning = f"Not for billing: the official coding rules forbid its {', '.join(names)}."
        click.echo(printable(warning), err=True)
    return f"{profile.block()}\n"


def _answered(failures: int, remedy: str = "") -> list[Gate]:
    message = f"{counted(failures, 'failure')}. Run the same command again to retry only those."
    message += remedy
    return [Gate(False, message)] if failures else []


@command(
    {"yaml": lambda profile: profile.to_yaml(), "block": _block},
    short_help="What is this site's style, by the rubric?",
)
@click.argument("file", type=READ)
@click.option("--notes", type=READ, help="The notes: a table, or a folder of .txt files.")
@click.option("--note-column", metavar="NAME", help="The column with their text.")
@_model
@click.option("--rubric", type=READ, help="A rubric in place of the bundled one.")
@click.option("--replies", metavar="FOLDER", help="For replies. By default stylecode-replies.")
@options.settings("level", "cluster")
def profile(**arguments: Any) -> Outcome:
    """Have a model profile the codes in FILE. Without --notes, FILE is a profile to print.

    A profile prints as a one-page guideline, or with --format block as a prompt has it.

    \b
    stylecode profile codes.csv --notes notes.csv --endpoint URL --model NAME -o site.yaml
    stylecode profile site.yaml --format block
    """
    result = stylecode.profile(**arguments)
    return Outcome(result, _answered(result.failures if "notes" in arguments else 0))


@command(short_help="Run the style experiment.")
@click.argument("config", type=READ)
@_model
@click.option("--folder", metavar="FOLDER", help="The run's folder, in place of the config's.")
@click.option("--dry-run", is_flag=True, help="Count the calls and show a prompt. Send nothing.")
def run(**arguments: Any) -> Outcome:
    """Run test sets x methods x conditions. CONFIG is a YAML file, or the bundled experiment.

    \b
    stylecode run experiment --endpoint http://localhost:8000/v1 --model NAME --limit 5
    """
    result = stylecode.run(**arguments)
    remedy = " If a note always fails, `exclude` it in the config, as failures.jsonl names it."
    return Outcome(result, _answered(len(result.failures), remedy))


COMMANDS = (profile, run)
