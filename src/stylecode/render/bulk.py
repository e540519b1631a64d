"""Long tables: the detail of a score, and worksheets."""

import io
from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from stylecode.core import arrays
from stylecode.core.arrays import Mask, Texts
from stylecode.render.formats import FORMULA


def is_formula(cells: Texts) -> Mask:
    return arrays.matching(cells, FORMULA)


def as_csv(
    table: pa.Table, is_at_risk: Callable[[Texts], Mask] = is_formula, start: bytes = b""
) -> bytes:
    """An apostrophe goes before text that a spreadsheet would run or change."""

    def guarded(cells: pa.Array) -> pa.Array:
        if pa.types.is_dictionary(cells.type):
            return pa.DictionaryArray.from_arrays(cells.indices, guarded(cells.dictionary))
        if not pa.types.is_string(cells.type):
            return cells
        marks = arrays.take(arrays.texts(["", "'"]), is_at_risk(cells).astype("int8"))
        return pc.binary_join_element_wise(marks, cells, arrays.text(""))

    columns = [guarded(column.combine_chunks()) for column in table.columns]
    sink = io.BytesIO()
    sink.write(start + ",".join(table.column_names).encode() + b"\n")
    options = pyarrow.csv.WriteOptions(include_header=False)
    pyarrow.csv.write_csv(pa.table(columns, table.column_names), sink, options)
    return sink.getvalue()


def as_workbook(table: pa.Table) -> bytes:
    from stylecode.render.writers import workbook

    batches = table.to_batches(10_000)
    rows = (row for b in batches for row in zip(*(c.to_pylist() for c in b.columns), strict=True))
    return workbook.write_table(table.column_names, rows, len(table))
