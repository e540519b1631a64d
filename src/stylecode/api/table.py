"""`table`."""

from stylecode.outputs import Target
from stylecode.tables import table as tables
from stylecode.tables.table import Table


def table(config: Target) -> Table:
    """Build a results table, whose cells are measured from files, reported or derived.

    Args:
        config: The path of a YAML config, or a bundled name: "table4", "table6" or "example".
    """
    return tables.table(config)
