"""A user's table of codes: CDC's order file or codes file, or any codes beside descriptions."""

import csv
import io
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path

from stylecode.core.icd10cm import CodeTable, bundled, key_of
from stylecode.core.settings import Source
from stylecode.errors import InputError
from stylecode.read import files

_Rows = Sequence[Sequence[object]]
_CODE = r"(?=[A-Z]{0,2}[0-9])[0-9A-Z]{2,7}(?:\.[0-9A-Z]{1,4})?"
_is_code = re.compile(_CODE).fullmatch
# Fixed columns: a line number, the code, 1 if it is billable, a short and a long description.
_ORDER_LINE = re.compile(r"^[0-9]{5} ([0-9A-Z ]{7}) ([01]) .{60} (.+)", re.M)
_SPACED_LINE = re.compile(rf"^({_CODE}) +([^\s,;|].*)", re.M)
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
    rows = _from_file(name) if files.is_path(source) else _from_object(source)
    columns = [list(map(_text, column)) for column in zip_longest(*rows)]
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


def _keys(columns: list[list[str]]) -> list[str]:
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


def _stated_billable(columns: list[list[str]], coded: list[int]) -> dict[int, bool]:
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


def _text(cell: object) -> str:
    if isinstance(cell, float):  # a spreadsheet's number, or a frame's missing value
        return "" if cell != cell else f"{cell:g}"
    return "" if cell is None else " ".join(str(cell).split())


def _from_object(source: Source) -> _Rows:
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        source = source.reset_index().to_dict("records")
    elif hasattr(source, "__arrow_c_stream__") and not hasattr(source, "items"):
        import pyarrow as pa

        source = pa.table(source).to_pylist()
    if hasattr(source, "items"):
        return list(source.items())
    records = list(source) if isinstance(source, Iterable) else []
    if records and all(isinstance(record, Mapping) for record in records):
        return [list(records[0]), *([each.get(key) for key in records[0]] for each in records)]
    return [record for record in records if isinstance(record, list | tuple)]


def _from_file(name: str) -> _Rows:
    import pyarrow as pa
    from python_calamine import CalamineError, load_workbook

    try:
        with pa.input_stream(name) as file:  # which unpacks a .gz
            data = file.read()
        if data[:4] in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
            book = load_workbook(io.BytesIO(data))
            sheets = (book.get_sheet_by_name(s, load_merged_cells=False) for s in book.sheet_names)
            return max((sheet.to_python() for sheet in sheets), key=len)
        if data[:4] == b"PAR1":
            from pyarrow import parquet

            return _from_object(parquet.ParquetFile(pa.BufferReader(data)).read())
        return _from_text(data)
    except OSError as error:
        cause = "no such file" if isinstance(error, FileNotFoundError) else "it cannot be read"
        raise InputError(f"{name}: {cause}.") from None
    except (CalamineError, csv.Error, ValueError):
        return []


def _from_text(data: bytes) -> _Rows:
    from charset_normalizer import from_bytes

    text = str(from_bytes(data, 1, 1, 100, ["utf_8", "utf_16", "cp1252"]).best())
    lines = [line for line in text.splitlines() if line.strip()]
    if text.lstrip()[:1] in ("[", "{"):
        is_lines = len(lines) > 1 and lines[0].rstrip().endswith("}") and lines[0][0] == "{"
        return _from_object(list(map(json.loads, lines)) if is_lines else json.loads(text))
    if len(found := _ORDER_LINE.findall(text)) > len(lines) / 2:
        return [("code", "billable", "description"), *found]
    if len(found := _SPACED_LINE.findall(text)) > len(lines) / 2:
        return found
    delimiter = max("\t|;,", key=lambda mark: sum(mark in line for line in lines))
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True))
