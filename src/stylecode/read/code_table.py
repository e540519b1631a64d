"""A user's table of codes: CDC's order file or codes file, or any codes beside descriptions."""

import re
from pathlib import Path

from stylecode.core.icd10cm import CodeTable, bundled, key_of
from stylecode.core.settings import Source
from stylecode.errors import InputError
from stylecode.read import files, names
from stylecode.read.delimited import Bytes
from stylecode.read.table import Grid, Table

_Columns = list[list[str]]  # each with any titles and header at its top
_CODE = r"(?=[A-Z]{0,2}[0-9])[0-9A-Z]{2,7}(?:\.[0-9A-Z]{1,4})?"
_is_code = re.compile(_CODE).fullmatch
# Fixed columns: a line number, the code, 1 if it is billable, a short and a long description.
_ORDER_LINE = re.compile(r"^[0-9]{5} ([0-9A-Z ]{7}) ([01]) .{60} (.+)", re.M)
_SPACED_LINE = re.compile(rf"^({_CODE}) +([^\s,;|].*)", re.M)
_LAYOUTS = (_ORDER_LINE, ("code", "billable", "")), (_SPACED_LINE, ("code", ""))
_FLAGS = dict.fromkeys(["1", "y", "yes", "true"], True) | dict.fromkeys(
    ["0", "n", "no", "false"], False
)


def read_code_table(source: Source) -> CodeTable:
    """The table in a file, a mapping of code to description or a DataFrame. None is the bundled.

    A code is billable if a column says so or, without one, if no other code extends it.
    """
    if source is None or isinstance(source, CodeTable):
        return source or bundled()
    name = files.name_of(source, "the code table")
    columns = [[" ".join(cell.split()) for cell in column] for column in _columns(source, name)]
    keys = _keys(columns)
    coded = [row for row, key in enumerate(keys) if key]
    words = [sum(len(c[row]) for row in coded if not _is_code(c[row].upper())) for c in columns]
    if not coded or max(words) < 3 * len(coded):
        raise InputError(
            f"{name}: it is no table of codes and descriptions. Give CDC's order file "
            "(icd10cm-order-YEAR.txt, unzipped), or a column of codes beside one of descriptions."
        )
    descriptions = columns[words.index(max(words))]  # the long ones, if there are short ones too
    billable = _stated_billable(columns, coded) or _leaves(keys)
    entries = {keys[row]: (billable[row], descriptions[row]) for row in coded}
    return CodeTable(Path(name).name, entries)


def _keys(columns: _Columns) -> list[str]:
    """Each row's code, or "" for a title, a header or a range.

    The codes are the column with the most distinct ones. Row numbers may pass for codes, so a code
    counts double if it has a letter or a dot, and so does a column that is named for codes.
    """

    def merit(column: list[str]) -> int:
        codes = set(filter(_is_code, map(str.upper, column)))
        is_named = any(re.search("(?i)code|icd|cpt", c) and len(c) < 20 for c in column[:5])
        return sum(2 - code.isdigit() for code in codes) * (1 + is_named)

    cells = map(str.upper, max(columns, key=merit, default=[]))
    return [key_of(cell) if _is_code(cell) else "" for cell in cells]


def _stated_billable(columns: _Columns, coded: list[int]) -> dict[int, bool]:
    for column in columns:
        heading = " ".join(column[: coded[0]]).lower()
        is_flag = all(column[row].lower() in _FLAGS for row in coded)
        if is_flag and re.search("billable|valid|leaf", heading):
            is_negated = bool(re.search(r"(non|not|un|in)[ _-]?(billable|valid|leaf)", heading))
            return {row: _FLAGS[column[row].lower()] != is_negated for row in coded}
    return {}


def _leaves(keys: list[str]) -> dict[int, bool]:
    beginnings = {key[:n] for key in keys for n in range(2, len(key))}
    return {row: key not in beginnings for row, key in enumerate(keys)}


def _columns(source: Source, name: str) -> _Columns:
    """Of a workbook, the sheet with the most rows."""
    if files.is_path(source):
        source = files.Loaded(name, files.load(source))
        if source.data[:4] not in files.BINARY and (spaced := _in_fixed_columns(*source)):
            return spaced
    sheets = map(_cells, files.open_sheets(source, name).values())
    return max(sheets, key=lambda columns: len(columns[0]))


def _cells(sheet: Table | Grid) -> _Columns:
    table = files.as_table(sheet, names.header_merit, "none", "")
    table.load(range(len(table.header)))
    return [
        [heading, *table[position].as_cells().expanded().to_pylist()]
        for position, heading in enumerate(table.header)
    ]


def _in_fixed_columns(name: str, data: Bytes) -> _Columns:
    """CDC's files have no delimiter, and commas in their descriptions."""
    text = str(files.to_utf8(name, data), "utf-8")
    lines = sum(bool(line.strip()) for line in text.splitlines())
    for pattern, header in _LAYOUTS:
        if len(rows := pattern.findall(text)) > lines / 2:
            return list(map(list, zip(header, *rows, strict=True)))
    return []
