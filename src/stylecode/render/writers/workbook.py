"""Workbooks, in which numbers are numbers, and text is text and never a formula."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import xlsxwriter

from stylecode import progress
from stylecode.errors import InputError
from stylecode.outputs.audits import RESULT_SHEETS
from stylecode.render.document import Block, Grid, Heading, Strong
from stylecode.render.writers.text import as_text, printable

MAX_ROWS = 1_048_576
_FIGURE = re.compile(r"(?P<sign>[+-]?)(?:0|[1-9]\d{0,2}(?:,\d{3})*)(?P<decimals>\.\d+)?(?P<of>%?)")


def write(
    blocks: Sequence[Block], footer: Sequence[str], rows: Sequence[Sequence[object]]
) -> bytes:
    """A sheet with the view as a reader sees it, and one with the unrounded rows."""
    data = io.BytesIO()
    with _workbook(data) as book:
        view, table = (_Sheet(book, name) for name in RESULT_SHEETS)
        view.document(blocks, footer)
        table.table(list(map(str, rows[0])), rows[1:], len(rows) - 1)
    return data.getvalue()


def write_table(header: Sequence[str], rows: Iterable[Sequence[object]], count: int) -> bytes:
    """One sheet, with a header and `count` rows."""
    data = io.BytesIO()
    with _workbook(data) as book:
        _Sheet(book, RESULT_SHEETS[1]).table(header, rows, count)
    return data.getvalue()


@contextmanager
def _workbook(data: io.BytesIO) -> Iterator[Any]:
    book = xlsxwriter.Workbook(data, {"constant_memory": True, "nan_inf_to_errors": True})
    yield book
    try:
        book.close()
    except xlsxwriter.exceptions.FileCreateError as error:  # it wraps a full disk, say
        raise error.args[0] from None


def _check_height(rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"{rows:,} rows are more than a sheet's {MAX_ROWS:,}. Write to .csv.")


class _Sheet:
    """A sheet that is filled from the top."""

    def __init__(self, book: Any, name: str) -> None:
        self._book, self._sheet, self._row = book, book.add_worksheet(name), 0
        self._styles: dict[tuple[tuple[str, object], ...], Any] = {}

    def table(self, header: Sequence[str], rows: Iterable[Sequence[object]], count: int) -> None:
        _check_height(count + 1)
        for column, name in enumerate(header):
            self._sheet.set_column(column, column, min(max(len(name) + 4, 12), 40))
            self._put(column, name, self._style(bold=True, bottom=1))
        for row in rows:
            self._row += 1
            if self._row % 10_000 == 0:
                progress.step("Writing the sheet", self._row, count)
            for column, value in enumerate(row):
                self._put(column, value)
        self._sheet.freeze_panes(1, 0)
        self._sheet.autofilter(0, 0, count, len(header) - 1)

    def document(self, blocks: Sequence[Block], footer: Sequence[str]) -> None:
        self._sheet.hide_gridlines(2)
        widths: dict[int, int] = {}
        for block in blocks:
            if isinstance(block, Grid):
                self._grid(block)
                for column, cells in enumerate(zip(block.header, *block.rows, strict=True)):
                    widths[column] = max(widths.get(column, 8), *map(len, cells))
            else:
                self._lines(as_text(block).splitlines(), isinstance(block, Heading))
            self._row += 1
        self._lines(line for each in footer for line in as_text(each).splitlines())
        _check_height(self._row)
        for column, width in widths.items():
            self._sheet.set_column(column, column, min(width + 2, 60))

    def _lines(self, lines: Iterable[str], bold: bool = False) -> None:
        for line in lines:
            self._put(0, line, self._style(bold=bold))
            self._row += 1

    def _grid(self, grid: Grid) -> None:
        sides = ["left" if side == "l" else "right" for side in grid.align]
        for column, name in enumerate(grid.header):
            self._put(column, name, self._style(bold=True, bottom=1, align=sides[column]))
        for row in grid.rows:
            self._row += 1
            for column, (cell, side) in enumerate(zip(row, sides, strict=True)):
                # Names and codes are set left, and stay text even if they look like numbers.
                value, shown_as = _as_figure(cell) if side == "right" else (cell, "@")
                style = self._style(bold=isinstance(cell, Strong), align=side, num_format=shown_as)
                self._put(column, value, style)
        self._row += 1

    def _put(self, column: int, value: object, style: Any = None) -> None:
        if isinstance(value, bool):
            self._sheet.write_boolean(self._row, column, value, style)
        elif isinstance(value, int | float):
            self._sheet.write_number(self._row, column, value, style)
        elif text := "" if value is None else printable(str(value), lines=True):
            if text.startswith("<r>"):  # XlsxWriter would take it for markup, but not in pieces
                self._sheet.write_rich_string(self._row, column, text[0], text[1], text[2:])
            else:
                self._sheet.write_string(self._row, column, text, style)

    def _style(self, **properties: object) -> Any:
        key = tuple(properties.items())
        if key not in self._styles:
            self._styles[key] = self._book.add_format(properties)
        return self._styles[key]


def _as_figure(cell: str) -> tuple[str | float, str]:
    """A printed figure as a number, with the number format that shows it as it was printed."""
    figure = _FIGURE.fullmatch(cell.strip())
    if figure is None:
        return cell, "@"
    digits = "#,##0" + re.sub(r"\d", "0", figure["decimals"] or "") + figure["of"]
    value = float(figure[0].replace(",", "").rstrip("%")) / (100 if figure["of"] else 1)
    return value, f"+{digits};-{digits}" if figure["sign"] == "+" else digits
