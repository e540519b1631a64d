"""The sheets of a workbook as grids."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported

from stylecode.errors import InputError, quoted
from stylecode.read import records
from stylecode.read.table import Field, Grid

_MAX_AREA = 1_000_000  # cells of a sheet that is all but empty; each takes memory
_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)([0-9]+)"')
# A formula with no value after it, or with the 0 that XlsxWriter leaves in its place.
_FORMULA = re.compile(
    rb'<c r="([A-Z]+)([0-9]+)"(?![^>]*t="str")[^>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v>(0?)</v>)?</c>'
)
Place = tuple[int, int]  # a row and a column, from 0


def sheets(name: str, data: bytes) -> dict[str, Grid]:
    try:
        uncalculated = dict(_scan_xlsx(name, data))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return {
            sheet: _grid(
                f"{name} (sheet {quoted(sheet)})" if len(book.sheet_names) > 1 else name,
                _rows(book, sheet),
                uncalculated.get(sheet, []),
            )
            for sheet in book.sheet_names
        }
    except (CalamineError, BadZipFile, KeyError, SyntaxError):
        raise InputError(
            f"{name}: not a workbook that can be opened. If it is a zip archive, unpack it; "
            "if it has a password or is damaged, save it again as plain xlsx or CSV."
        ) from None


def _grid(name: str, rows: list[list[Any]], uncalculated: Sequence[Place]) -> Grid:
    grid = replace(records.from_rows(name, rows), unit="row", is_text=True)

    def read(start: int, width: int, at: Sequence[int], numbers: set[int]) -> list[Field]:
        for row, column in uncalculated:
            if row >= start and column in at:
                raise InputError(
                    f"{name}, row {row + 1}: column {column + 1} has a formula that was never "
                    "calculated, and so no value. Open the workbook in a spreadsheet and save it."
                )
        return grid.read(start, width, at, numbers)

    return replace(grid, read=read)


def _rows(book: Any, title: str) -> list[list[Any]]:
    """A cell that is merged down several rows stands in each, where the format tells of it."""
    try:
        sheet = book.get_sheet_by_name(title, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet, merged = book.get_sheet_by_name(title, load_merged_cells=False), []
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for (top, left), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _scan_xlsx(name: str, data: bytes) -> Iterator[tuple[str, list[Place]]]:
    """Each sheet's formulas without a value, which calamine reads as empty cells.

    calamine also fills the whole rectangle up to the last cell, so a stray far one is refused.
    """
    from xml.etree.ElementTree import fromstring

    if data[:2] != b"PK" or "xl/workbook.xml" not in (book := ZipFile(io.BytesIO(data))).namelist():
        return
    index = book.read("xl/workbook.xml")
    links = fromstring(book.read("xl/_rels/workbook.xml.rels"))
    paths = {link.get("Id"): link.get("Target", "").removeprefix("/xl/") for link in links}
    for sheet in fromstring(index).iterfind(".//{*}sheet"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        xml = book.read(f"xl/{paths[link]}")
        _refuse_far_cell(name, xml)
        formulas = _FORMULA.findall(xml) if b"<f" in xml else []
        stale = (f for f in formulas if not f[2] or b'fullCalcOnLoad="1"' in index)
        yield sheet.get("name", ""), [(int(row) - 1, _column(col) - 1) for col, row, _ in stale]


def _refuse_far_cell(name: str, xml: bytes) -> None:
    # A cell that is only formatted closes at once, and calamine passes over it.
    found: Iterable[tuple[bytes, bytes]] = re.findall(_CELL.pattern + rb"[^>/]*>", xml)
    height = max((int(row) for _, row in found), default=0)
    width = max(map(_column, {column for column, _ in found}), default=0)
    if height * width > max(_MAX_AREA, len(xml)):
        raise InputError(
            f"{name}: a sheet is nearly empty, yet reaches row {height:,} and column {width:,}, "
            f"past the limit of {_MAX_AREA:,} cells. Delete the stray cell, or save it as CSV."
        )


@cache
def _column(letters: bytes) -> int:
    """A is 1, and AA is 27."""
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
