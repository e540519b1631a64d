"""Commands for tables, claims and data."""

from typing import Any

import click

import stylecode
from stylecode.cli.common import READ, Gate, Outcome, command
from stylecode.core.result import Result
from stylecode.errors import counted


@command(short_help="A paper's table, from a config.")
@click.argument("config", type=READ)
def table(config: str) -> Result:
    """Build the table in CONFIG: a YAML file, or the bundled table4, table6 or example.

    \b
    stylecode table table4 --format latex
    """
    return stylecode.table(config)


@command(short_help="Do the claims hold?")
@click.argument("config", type=READ)
def verify(config: str) -> Outcome:
    """Recompute the claims in CONFIG, a YAML file or the bundled claims. Exit 1 if one fails.

    \b
    stylecode verify claims
    """
    result = stylecode.verify(config)
    failed = Gate(False, f"{counted(result.failures, 'claim')} failed.")
    return Outcome(result, [failed] if result.failures else [])


@command(short_help="Get the public data.")
@click.argument("dataset", type=click.Choice(["aci"]))
@click.argument("folder", required=False)
@click.option("--mirror", metavar="URL", help="A server that has all the files under this address.")
def fetch(**arguments: Any) -> Result:
    """Download the ACI notes and both teams' codes into FOLDER, by default aci.

    The codes are licensed for non-commercial use only.

    \b
    stylecode fetch aci
    """
    return stylecode.fetch(**arguments)


@command(short_help="Write out the bundled example and configs.")
@click.argument("folder", required=False)
def init(**arguments: Any) -> Result:
    """Write the synthetic example and the configs into FOLDER, by default this one.

    \b
    stylecode init
    """
    return stylecode.init(**arguments)


COMMANDS = (table, verify, fetch, init)
