"""The audit worksheet, as xlsx or CSV. Its text survives a spreadsheet, and none of it can run."""

import codecs
import io

import pyarrow as pa

from stylecode import progress
from stylecode.core import arrays
from stylecode.core.arrays import Mask, Texts
from stylecode.render.bulk import as_csv

MAX_SHEET_ROWS = 1_048_575
VERDICTS = {
    "required": "The note calls for this code. Leaving it out is an error.",
    "optional": "The chart is coded right with this code or without it.",
    "either": "One of this encounter's codes marked 'either' is required, and any of them will do.",
    "either 2": "A second such choice in the same encounter. For a third, type 'either 3'.",
    "wrong": "The note or the guidelines do not support this code. Giving it is an error.",
}
_STEPS = (
    "With the chart at hand, give every code on the sheet 'audit' a verdict. The sheet does not "
    "show who gave a code.",
    *(f"{word}: {meaning}" for word, meaning in VERDICTS.items()),
    "If a required code is missing, add a row at the end with the encounter's id and that code, "
    "and mark it 'required'. An added row that is left blank counts as required too.",
    "Comments are optional. They are shown beside the code later, so leave out names of patients.",
)
_WIDTHS = {"encounter_id": 20, "code": 12, "description": 70, "verdict": 12, "comment": 40}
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
        for position, name in enumerate(columns):  # as text, in rows that the auditor adds too
            sheet.set_column(position, position, _WIDTHS.get(name, 18), text)
        bold = book.add_format({"bold": True, "bottom": 1})
        for position, name in enumerate(columns):
            sheet.write_string(0, position, name, bold)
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
        sheet.autofilter(0, 0, height, len(columns) - 1)
        at, hint = list(columns).index("verdict"), "See the sheet 'instructions'."
        choices = {"validate": "list", "source": list(VERDICTS), "show_error": False}
        sheet.data_validation(1, at, MAX_SHEET_ROWS, at, choices | {"input_message": hint})

        instructions = book.add_worksheet("instructions")
        instructions.set_column(0, 0, 110, book.add_format({"text_wrap": True, "valign": "top"}))
        instructions.write_string(0, 0, "How to fill in the sheet", bold)
        instructions.write_column(1, 0, _STEPS)
    return data.getvalue()
