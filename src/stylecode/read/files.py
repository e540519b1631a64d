"""Step one: a file, or a Python object, to a table of text. Content decides, not the file name."""

import io
import mmap
import os
import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from stylecode.core.settings import Source
from stylecode.errors import InputError, quoted
from stylecode.read import frames, names, records
from stylecode.read.delimited import Delimited
from stylecode.read.table import Bytes, Table

_SPREADSHEETS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PARQUET, _FEATHER = b"PAR1", b"ARRO"
BINARY = (*_SPREADSHEETS, _PARQUET, _FEATHER)


class Loaded(NamedTuple):
    """A file that has been read already. Standard input cannot be read twice."""

    name: str
    data: Bytes


def is_path(source: Source) -> bool:
    return isinstance(source, str | os.PathLike)


def name_of(source: Source, role: str) -> str:
    if not is_path(source):
        return source.name if isinstance(source, Loaded) else role
    return "standard input" if source == "-" else os.fspath(source)


def open_table(source: Source, role: str, sheet: str | None = None, flag: str = "") -> Table:
    """The one table in a source. `flag` is what stands before a name in this input's options."""
    tables = open_tables(source, role)
    listed = ", ".join(map(quoted, tables))
    if sheet is not None and "" not in tables:
        by_name = {key.strip().casefold(): table for key, table in tables.items()}
        if sheet.strip().casefold() not in by_name:
            raise InputError(
                f"{name_of(source, role)}: no sheet {sheet!r} with data. Its sheets: {listed}."
            )
        return by_name[sheet.strip().casefold()]
    found = list(tables.values())
    if len(found) > 1:
        found = [table for table in found if any(map(names.suggests_data, table.head))]
    if len(found) != 1:
        raise InputError(
            f"{name_of(source, role)}: it has several sheets: {listed}. "
            f"Choose one with --sheet {flag}NAME."
        )
    return found[0]


def open_tables(source: Source, role: str) -> dict[str, Table]:
    """Each sheet that has data, by name. Any other container has one table, named ""."""
    name = name_of(source, role)
    source = Loaded(name, load(source)) if is_path(source) else source
    try:
        tables = _from_file(*source) if isinstance(source, Loaded) else {"": _from(name, source)}
    except RecursionError:
        raise InputError(f"{name}: {records.TOO_DEEP}") from None
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{name}: the file is damaged ({error}). Export it again.") from None
    tables = {k: t for k, t in tables.items() if any(c.strip() for row in t.head for c in row)}
    if not tables:
        raise InputError(f"{name}: it is empty. Give it one row for each encounter or code.")
    return tables


def load(source: Source) -> Bytes:
    """A file's bytes, unzipped."""
    name = name_of(source, "")
    try:
        if source == "-":
            data: Bytes = sys.stdin.buffer.read()
        else:
            with Path(source).open("rb") as file:
                large = os.fstat(file.fileno()).st_size > 1 << 20
                data = (
                    mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if large else file.read()
                )
        if data[:2] == b"\x1f\x8b":
            data = pa.input_stream(pa.py_buffer(data), compression="gzip").read()
    except OSError as error:
        cause = error.strerror or "the gzip data is damaged or cut short"
        raise InputError(f"{name}: cannot be read: {cause.lower()}.") from None
    return data


def to_utf8(name: str, data: Bytes) -> Bytes:
    if np.frombuffer(data, np.uint8).max(initial=0) > 127:  # ASCII is UTF-8 as it stands
        from charset_normalizer import from_bytes

        # Lists of codes are not prose, so how messy the decoded text looks must not count.
        allowed = ["utf_8", "utf_16", "cp1252"]
        match = from_bytes(bytes(data), 1, 1, 100, allowed, preemptive_behaviour=False).best()
        data = str(match).encode() if match else b"\0"
    if data.find(b"\0", 0, 4096) >= 0:
        raise InputError(
            f"{name}: not text in UTF-8, Windows-1252, or UTF-16 with a byte-order mark. "
            "Save it as UTF-8 CSV, or as xlsx, Parquet or JSON."
        )
    return data


def read_text(source: Source) -> str:
    return str(to_utf8(name_of(source, ""), load(source)), "utf-8")


def _from_file(name: str, data: Bytes) -> Mapping[str, Table]:
    if data[:4] in _SPREADSHEETS:
        return _sheets(name, data)
    if data[:4] == _PARQUET:
        return {"": frames.from_parquet(name, pa.py_buffer(data))}
    if data[:6] == _FEATHER + b"W1":
        return {"": frames.from_feather(name, pa.py_buffer(data))}
    data = to_utf8(name, data)
    if re.match(rb"(?i)\s*<(!doctype|html|table|\?xml)", data[:100]):
        raise InputError(f"{name}: it is HTML or XML. Open it, and save it as xlsx or CSV.")
    if records.is_json(name, data[:4096]):
        flat = frames.from_flat_json_lines(name, data)
        return {"": flat or records.from_json(name, str(data, "utf-8"))}
    return {"": Delimited(name, data)}


def _sheets(name: str, data: Bytes) -> dict[str, Table]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return {
            sheet: records.from_rows(
                f"{name} (sheet {quoted(sheet)})" if len(book.sheet_names) > 1 else name,
                _rows(book, sheet),
                lambda row: f"row {row + 1}",
            )
            for sheet in book.sheet_names
        }
    except CalamineError:
        raise InputError(
            f"{name}: not a workbook that can be opened. If it is a zip archive, unpack it; "
            "if it has a password or is damaged, save it again as plain xlsx or CSV."
        ) from None


def _rows(book: Any, name: str) -> list[list[Any]]:
    """A cell that is merged down several rows stands in each, where the format tells of it."""
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for (top, left), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _from(name: str, data: Source) -> Table:
    if hasattr(data, "iloc"):
        return frames.from_pandas(name, data)
    if getattr(getattr(data, "dtype", None), "names", None):  # a numpy record array
        return records.from_object(name, {key: data[key].tolist() for key in data.dtype.names})
    if hasattr(data, "__arrow_c_stream__"):
        return frames.from_arrow(name, pa.table(data))
    if isinstance(data, Iterable) and not isinstance(data, bytes | io.IOBase):
        return records.from_object(name, data)
    raise InputError(
        f"{name}: give a path, a mapping of id to codes or a DataFrame, not {type(data).__name__}."
    )
