"""The audit worksheet, as xlsx or CSV. Its text survives a spreadsheet, and none of it can run."""

import codecs
import io

import pyarrow as pa

from stylecode import progress
from stylecode.core import arrays
from stylecode.core.arrays import Mask, Texts
from stylecode.render.bulk import as_csv

MAX_SHEET_ROWS = 1_048_575
_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
# What a spreadsheet would take for a number, a date or a truth value.
_CONVERTED = rf"(?i)^[^\pL]|^(?:{_MONTH})[a-z]*\W*\d|^(?:true|false)$"


def as_text(table: pa.Table) -> bytes:
    return as_csv(table, _would_change, codecs.BOM_UTF8)


def _would_change(cells: Texts) -> Mask:
    """Such as 0389 and 3E03305, but not 1001. `split` takes their apostrophe off again."""
    return arrays.matching(cells, _CONVERTED) & ~arrays.matching(cells, r"^[1-9]\d{0,10}$")


def as_xlsx(table: pa.Table) -> bytes:
    import xlsxwriter

    columns = {name: table[name].cast(pa.string()).to_pylist() for name in table.column_names}
    data, height = io.BytesIO(), len(table)
    with xlsxwriter.Workbook(data, {"constant_memory": True}) as book:
        sheet, text = book.add_worksheet("audit"), book.add_format({"num_format": "@"})
        for position, width in enumerate((20, 12, 80, 12)):
            sheet.set_column(position, position, width, text)
        sheet.write_row(0, 0, list(columns), book.add_format({"bold": True, "bottom": 1}))
        for row, cells in enumerate(zip(*columns.values(), strict=True), 1):
            if row % 10_000 == 0:
                progress.step("Writing the sheet", row, height)
            for position, cell in enumerate(cells):
                if cell:
                    sheet.write_string(row, position, cell, text)
        sheet.freeze_panes(1, 0)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.repeat_rows(0)
        sheet.autofilter(0, 0, height, 3)
        hint = "yes if the note supports this code, even if you would not assign it; no if not"
        choices = {"validate": "list", "source": ["yes", "no"], "show_error": False}
        sheet.data_validation(1, 3, max(height, 1), 3, choices | {"input_message": hint})
        sheet.insert_textbox(1, 5, f"Under 'verdict', write {hint}.", {"width": 260, "height": 90})
    return data.getvalue()
