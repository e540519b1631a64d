"""A file, a folder or a Python object to a table. Content decides, not the file's name."""

import io
import mmap
import os
import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from stylecode.core.settings import Source
from stylecode.errors import InputError, quoted
from stylecode.read import delimited, frames, header, names, records
from stylecode.read.cells import TOO_LONG
from stylecode.read.delimited import Bytes
from stylecode.read.header import Merit
from stylecode.read.table import Grid, Table

_SPREADSHEETS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PARQUET, _FEATHER = b"PAR1", b"ARRO"
BINARY = (*_SPREADSHEETS, _PARQUET, _FEATHER)
_LARGE = 1 << 20  # bytes; a larger file is mapped, and not copied
# A gzip file is refused once it has unpacked to this many bytes, and to this many times its size.
_MAX_UNPACKED, _MAX_RATIO = 1 << 27, 100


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


def open_table(
    source: Source,
    role: str,
    merit: Merit = names.header_merit,
    *,
    sheet: str | None = None,
    header_row: str | None = None,
    prefix: str = "",
) -> Table:
    """The one table in a source. `prefix` is what stands before a value in this input's options."""
    return as_table(one_sheet(source, role, merit, sheet, prefix), merit, header_row, prefix)


def one_sheet(
    source: Source,
    role: str,
    merit: Merit = names.header_merit,
    sheet: str | None = None,
    prefix: str = "",
) -> Table | Grid:
    """The chosen sheet, or else the only one that has codes or a header."""
    found = open_sheets(source, role, sheet)
    listed = ", ".join(map(quoted, found))
    if len(found) > 1:
        found = {
            title: grid
            for title, grid in found.items()
            if isinstance(grid, Grid)
            and any(header.holds_code(r) or merit(r) > 1 for r in grid.head)
        }
    if len(found) != 1:
        raise InputError(
            f"{name_of(source, role)}: it has several sheets: {listed}. "
            f"Choose one with --sheet {prefix}NAME."
        )
    return next(iter(found.values()))


def as_table(found: Table | Grid, merit: Merit, header_row: str | None, prefix: str) -> Table:
    if isinstance(found, Grid):
        return header.with_header(found, merit, header_row, prefix)
    found.prefix = prefix
    return found


def open_sheets(source: Source, role: str, sheet: str | None = None) -> dict[str, Table | Grid]:
    """Each sheet that has data, or the chosen one, by name. Other containers have one, ""."""
    name = name_of(source, role)
    try:
        found = {title: each for title, each in _open(name, source).items() if _has_data(each)}
    except RecursionError:
        raise InputError(f"{name}: {records.TOO_DEEP}") from None
    except (pa.ArrowException, OSError):
        raise InputError(f"{name}: the file is damaged. Export it again.") from None
    if not found:
        raise InputError(f"{name}: it is empty. Give it one row for each encounter or code.")
    if sheet is None or "" in found:
        return found
    chosen = {
        t: each for t, each in found.items() if t.strip().casefold() == sheet.strip().casefold()
    }
    if not chosen:
        listed = ", ".join(map(quoted, found))
        raise InputError(f"{name}: no sheet {sheet!r} with data. Its sheets: {listed}.")
    return chosen


def _has_data(found: Table | Grid) -> bool:
    if isinstance(found, Table):
        return bool(found.header)
    return any(cell.strip() for row in found.head for cell in row)


def _open(name: str, source: Source) -> Mapping[str, Table | Grid]:
    if isinstance(source, Loaded):
        return _from_bytes(name, source.data)
    if is_path(source):
        is_folder = source != "-" and os.path.isdir(source)  # noqa: PTH112 (it never raises)
        return {"": _from_folder(name)} if is_folder else _from_bytes(name, load(source))
    if hasattr(source, "iloc"):
        return {"": frames.from_pandas(name, source)}
    if keys := getattr(getattr(source, "dtype", None), "names", None):  # a numpy record array
        return {"": records.from_object(name, {key: source[key].tolist() for key in keys})}
    if hasattr(source, "__arrow_c_stream__"):
        return {"": frames.from_arrow(name, pa.table(source))}
    if isinstance(source, Iterable) and not isinstance(source, bytes | io.IOBase):
        return {"": records.from_object(name, source)}
    kind = type(source).__name__
    raise InputError(f"{name}: give a path, a mapping of id to codes or a DataFrame, not {kind}.")


def _from_bytes(name: str, data: Bytes) -> Mapping[str, Table | Grid]:
    if data[:4] in _SPREADSHEETS:
        from stylecode.read import workbooks

        return workbooks.sheets(name, bytes(data))
    if data[:4] == _PARQUET:
        return {"": frames.from_parquet(name, data)}
    if data[:6] == _FEATHER + b"W1":
        return {"": frames.from_feather(name, data)}
    data = to_utf8(name, data)
    if re.match(rb"(?i)\s*<(!doctype|html|table|\?xml)", data[:100]):
        raise InputError(f"{name}: it is HTML or XML. Open it, and save it as xlsx or CSV.")
    if records.is_json(name, data[:4096]):
        flat = frames.from_flat_json_lines(name, data) if len(data) > delimited.SMALL else None
        return {"": flat or records.from_json(name, str(data, "utf-8"))}
    return {"": delimited.from_text(name, data)}


def _from_folder(name: str) -> Table:
    """One JSON file for each encounter. Its name is the id, unless the files say otherwise."""
    paths = sorted(
        p for p in Path(name).iterdir() if re.search(r"(?i)^[^.].*\.json(\.gz)?$", p.name)
    )
    if not paths:
        raise InputError(f"{name}: it is a directory without .json files. Give a file.")
    pairs = []
    for path in paths:
        documents, _ = records.parse_json(str(path), read_text(path))
        if len(documents) != 1:
            raise InputError(f"{path}: it should hold one JSON value, for one encounter.")
        pairs.append((Path(path.name.removesuffix(".gz")).stem, documents[0]))
    # A file's name may be a patient's, so its place among the names stands for it.
    table = records.from_pairs(name, pairs, lambda i: f"file {i + 1} in order of name")
    if any(names.id_rank(key) in (0, 1) for key in table.header[1:]):
        table.key = None
    return table


def load(source: Source) -> Bytes:
    """A file's bytes, unzipped."""
    name = name_of(source, "")
    try:
        if source == "-":
            data: Bytes = sys.stdin.buffer.read()
        else:
            with Path(source).open("rb") as file:
                is_large = os.fstat(file.fileno()).st_size > _LARGE
                data = (
                    mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
                    if is_large
                    else file.read()
                )
    except OSError as error:
        raise InputError(f"{name}: cannot be read: {str(error.strerror).lower()}.") from None
    except (AttributeError, ValueError):  # sys.stdin is None, or a path holds a null
        cause = "it is closed" if source == "-" else "no such file"
        raise InputError(f"{name}: cannot be read: {cause}.") from None
    return _unzipped(name, data) if data[:2] == b"\x1f\x8b" else data


def _unzipped(name: str, packed: Bytes) -> Bytes:
    data, limit = bytearray(), max(_MAX_UNPACKED, _MAX_RATIO * len(packed))
    try:
        stream = pa.input_stream(pa.py_buffer(packed), compression="gzip")
        while len(data) <= limit and (part := stream.read(_LARGE)):
            data += part
            is_one_cell = len(part) == _LARGE and not any(mark in part for mark in b",;|\t\r\n")
            if is_one_cell and data[:4] not in BINARY:
                raise InputError(f"{name}: {TOO_LONG}")
    except OSError:
        raise InputError(
            f"{name}: cannot be read: the gzip data is damaged or cut short."
        ) from None
    if len(data) > limit:
        raise InputError(
            f"{name}: it unpacks to over {_MAX_RATIO} times its size, the limit. Unpack it first."
        )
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
