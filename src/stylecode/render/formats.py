"""A result in the format that was asked for, with its notes, its sources and its signature."""

import csv
import io
import json
import re
from collections.abc import Iterator

from stylecode.core.result import Result, Row
from stylecode.errors import InputError
from stylecode.render.views import view
from stylecode.render.writers import latex, markdown, text
from stylecode.render.writers.text import printable

__all__ = ["FORMATS", "FORMULA", "as_workbook", "footer", "formatted", "printable", "sources"]

FORMATS = ("text", "json", "csv", "markdown", "latex")
FORMULA = r"^ *[-=+@\t\r]"  # in CSV, an apostrophe goes before what a spreadsheet would run
# The kinds of note about tidying that changes no figure. Only JSON and CSV have them.
QUIET = frozenset({"repeated_codes", "respelt", "descriptions", "float_ids"})


def formatted(result: Result, format: str = "text") -> str:
    """Any result as the command line would print it.

    Args:
        result: What one of the other functions returned.
        format: "text", "json", "csv", "markdown" or "latex".
    """
    if format not in FORMATS:
        raise InputError(f"format must be one of {', '.join(FORMATS)}.")
    if format == "json":
        return json.dumps(result.to_dict(), indent=2, allow_nan=False) + "\n"
    if format == "csv":
        return _csv(result)
    if format == "latex":
        return latex.write(view(result), _told(result), _basis(result))
    write = text.write if format == "text" else markdown.write
    return write(view(result), footer(result))


def as_workbook(result: Result) -> bytes:
    from stylecode.render.writers import workbook

    rows = [row | {"signature": result.signature} for row in result.rows() or [{}]]
    return workbook.write(view(result), footer(result), _with_header(rows))


def sources(result: Result) -> Iterator[str]:
    for each in result.inputs:
        if each.code_columns:
            codes = each.code_columns
            codes = codes if len(codes) < 7 else (*codes[:3], "...", codes[-1])
            yield f"{each.role}: {each.name} (id: {each.id_column}; codes: {', '.join(codes)})"


def footer(result: Result) -> list[str]:
    """The lines under a view: the notes, the files that were read, and the signature."""
    return [*_told(result), *_basis(result)]


def _with_header(rows: list[Row]) -> list[list[object]]:
    """Records as lists under a header, which has every key that any of them has."""
    header = list(dict.fromkeys(key for row in rows for key in row))
    return [[*header], *([row.get(key) for key in header] for row in rows)]


def _told(result: Result) -> list[str]:
    return [note.message for note in result.notes if note.kind not in QUIET]


def _basis(result: Result) -> list[str]:
    read = list(dict.fromkeys(sources(result)))
    read = read if len(read) < 13 else [f"{len(read)} files were read; JSON lists their columns."]
    return [*read, result.signature]


def _csv(result: Result) -> str:
    basis = {
        "inputs": " ".join(sources(result)),
        "notes": " ".join(note.message for note in result.notes),
        "signature": result.signature,
    }
    lines = io.StringIO()
    csv.writer(lines, lineterminator="\n").writerows(
        [f"'{cell}" if isinstance(cell, str) and re.match(FORMULA, cell) else cell for cell in row]
        for row in _with_header([row | basis for row in result.rows()] or [basis])
    )
    return printable(lines.getvalue(), lines=True)
