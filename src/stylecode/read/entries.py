"""The code columns to entries: one for each code in each row."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from stylecode.core.arrays import Ints, Mask, Texts
from stylecode.core.codes import ANY_CODE, ICD10
from stylecode.core.column import Column
from stylecode.errors import counted, quoted
from stylecode.read import cells, content
from stylecode.read.layout import Layout
from stylecode.read.table import Field


@dataclass(frozen=True)
class Entries:
    """The codes of the first column in order of row, then those of the second, and so on."""

    codes: Column
    rows: Ints | slice  # the row of each; a slice if each row has exactly one
    sizes: list[int]  # how many entries each column has

    @cached_property
    def spellings(self) -> list[str]:
        return list(self.codes.values.to_pylist())

    @cached_property
    def row_numbers(self) -> Ints:
        return np.arange(len(self.codes.index)) if isinstance(self.rows, slice) else self.rows

    @cached_property
    def starts_a_cell(self) -> Mask:
        first: Mask = np.diff(self.row_numbers, prepend=-1) != 0
        starts = np.cumsum(self.sizes)
        first[starts[starts < len(first)]] = True
        return first

    @property
    def has_lists(self) -> bool:
        return not isinstance(self.rows, slice) and not self.starts_a_cell.all()

    def by_column(self, value: Callable[[int, Ints | slice], Any]) -> Any:
        """For each entry, what a function gives for its column's number and that column's rows."""
        if isinstance(self.rows, slice):
            return np.broadcast_to(value(0, self.rows), len(self.codes.index)).copy()
        parts = np.split(self.rows, np.cumsum(self.sizes)[:-1])
        return np.concatenate([np.broadcast_to(value(i, r), len(r)) for i, r in enumerate(parts)])


def read(layout: Layout) -> Entries:
    table = layout.table
    columns = [_stated(table[position]) for position in layout.codes]
    items = Column.stacked([column.text for column in columns])
    if len(columns) == 1 and columns[0].rows is None:
        rows: Ints | None = None
    else:
        own = (np.arange(c.height, dtype=np.int32) if c.rows is None else c.rows for c in columns)
        rows = np.concatenate(list(own))

    def row_of(chosen: Mask) -> int:
        holds = chosen[items.index]
        return int(holds.argmax() if rows is None else rows[holds].min())

    _refuse_numbers(layout, columns, items)
    try:
        lists = cells.split(items.values, layout.request.settings.extract)
    except cells.CellError as error:
        raise table.error(str(error), row_of(np.arange(len(items.values)) == error.cell)) from None
    layout.note("descriptions", lists.described, "descriptions beside codes were set aside.")
    if lists.without_codes.any():
        count = int(lists.without_codes[items.index].sum())
        told = f"--extract found no code in {counted(count, 'cell')}."
        layout.note("replies_without_codes", count, told)
    codes, at = lists.of(items)
    ends = np.cumsum([len(column.text.index) for column in columns])
    ends = ends if isinstance(at, slice) else np.searchsorted(at, ends.astype(at.dtype))
    return Entries(codes, at if rows is None else rows[at], np.diff(ends, prepend=0).tolist())


def _stated(column: Field) -> Field:
    """A record's code stands in the rows of its nested objects too, and counts once."""
    if column.states is None or column.rows is not None:
        return column
    rows = np.flatnonzero(column.states).astype(np.int32)
    return Field(column.text.where(rows), column.height, rows, numeric=column.numeric)


def _refuse_numbers(layout: Layout, columns: list[Field], items: Column) -> None:
    if _are_zeros_and_ones(items.values):
        raise layout.table.error(
            "0 and 1 are not codes. Give the codes themselves, or a column for each code, with the "
            "code as its name."
        )
    for column in (column for column in columns if column.numeric):
        decimal = content.matching(column.text.values, r"^[0-9]+\.[0-9]*[1-9]$")
        if decimal.any():
            first = column.text.first_row(decimal)
            raise layout.table.error(
                f"{quoted(column.text[first])} is stored as a number, which loses zeros: 038.90 "
                "becomes 38.9. Store the codes as text.",
                first if column.rows is None else int(column.rows[first]),
            )


def _are_zeros_and_ones(values: Texts) -> bool:
    flags = r"(?i)^\W*(?:(?:[01](?:\.0?)?|true|false)(?:\W+|$))*$"
    if not content.matching(values[:1], flags).all():  # spares most files a pass
        return False
    has_one = content.matching(values, "(?i)1|true").any()
    return bool(has_one and content.matching(values, flags).all())


def fillers(layout: Layout, codes: Column) -> Mask | None:
    """Among real codes, 0 and -9 fill empty slots. Any other odd entry counts, and is told."""
    odd = ~content.matching(codes.values, f"^{ICD10}$")  # the usual case, and a quicker pattern
    if odd.any():
        odd = ~content.matching(codes.values, f"^{ANY_CODE}(?:-{ANY_CODE})?$")
    if not odd.any() or not content.matching(codes.values, r"^([A-Z][0-9]{2}|[0-9]{3}\.)").any():
        return None
    is_filler = content.matching(codes.values, "^(0+|-[0-9]+)$")
    found: Mask = is_filler[codes.index]
    count = int(found.sum())
    layout.note("fillers", count, f"{counted(count, 'filler')} such as 0 or -9 read as no code.")
    count = int((odd & ~is_filler)[codes.index].sum())
    told = f"{counted(count, 'code')} of no usual shape, compared as written."
    layout.note("odd_codes", count, told)
    return found
