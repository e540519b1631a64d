"""Delimited text as a table. Arrow parses rectangular files, and `csv` ragged ones."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from stylecode.core import arrays
from stylecode.core.arrays import Texts
from stylecode.core.column import Column
from stylecode.errors import InputError
from stylecode.read import names
from stylecode.read.table import HEAD_ROWS, MAX_CELL, TOO_LONG, Bytes, Table, build

csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))


class Delimited(Table):
    def __init__(self, name: str, data: Bytes) -> None:
        """`data` is UTF-8."""
        self.name = name
        self._data = data
        self._quoted = data.find(b'"', 0) >= 0
        self._delimiter = self._choose_delimiter()
        if self._quoted:
            self._check_quotes()
        numbered = list(islice(self._rows(), HEAD_ROWS))
        self.head = [row for _, row in numbered]
        self._lines = [line for line, _ in numbered]

    def place(self, row: int) -> str:
        line, _ = next(islice(self._rows(), row, None))
        return f"line {line}"

    def read(self, positions: Sequence[int], start: int, width: int) -> list[Column]:
        if start >= len(self.head):
            return build([], len(positions))
        try:
            return self._read_rectangle(positions, start, width)
        except pa.ArrowInvalid:
            return build(self._ragged_batches(positions, start, width), len(positions) + 1)

    def _read_rectangle(self, positions: Sequence[int], start: int, width: int) -> list[Column]:
        found = len(self.head[start])
        wanted = [str(position) for position in (*positions, *range(width, found))]
        if self._quoted and re.search(rf'{re.escape(self._delimiter)} "[^"]'.encode(), self._data):
            raise pa.ArrowInvalid("Arrow takes a quote after a space for text")
        offset = sum(len(line.encode()) for line in islice(self._text(), self._lines[start] - 1))
        reader = pyarrow.csv.open_csv(
            pa.BufferReader(pa.py_buffer(self._data)[offset:]),
            pyarrow.csv.ReadOptions(
                column_names=[str(position) for position in range(found)],
                block_size=MAX_CELL // 2,  # a longer row may fail here, for `csv` to measure
                use_threads=False,
            ),
            pyarrow.csv.ParseOptions(delimiter=self._delimiter, newlines_in_values=self._quoted),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(wanted, pa.string()),
                include_columns=wanted,
                include_missing_columns=True,
                check_utf8=False,
            ),
        )
        return build((batch.columns for batch in reader), len(wanted))

    def _ragged_batches(
        self, positions: Sequence[int], start: int, width: int
    ) -> Iterator[list[Texts]]:
        rows = (row for _, row in islice(self._rows(), start, None))
        while batch := list(islice(rows, 2000)):
            columns = [[row[p] if p < len(row) else "" for row in batch] for p in positions]
            columns.append([";".join(row[width:]) for row in batch])
            yield [arrays.texts(column) for column in columns]

    def _text(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(pa.BufferReader(self._data), "utf-8", newline="")

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row that is not an empty line, with the line that it starts on."""
        reader = csv.reader(self._text(), delimiter=self._delimiter, skipinitialspace=True)
        line = 1
        try:
            for row in reader:
                if row:
                    yield line, row
                line = reader.line_num + 1
        except csv.Error:
            raise InputError(f"{self.name}, line {line}: {TOO_LONG}") from None

    def _choose_delimiter(self) -> str:
        """The one that lays bare a header, or else splits the most rows, or else comes first."""
        sample = self._text().read(1 << 16)

        def merit(delimiter: str) -> tuple[int, int, int]:
            reader = csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter)
            rows = [row for row in islice(reader, 40) if len(row) > 1]
            known = max(map(names.header_merit, rows), default=0)
            return known, len(rows), -sum(len(row[0]) for row in rows)

        return max(",\t;|", key=merit)

    def _check_quotes(self) -> None:
        """Refuse a quote that is never closed: any parser would take later rows for one cell."""
        end = rf"{re.escape(self._delimiter)}\r\n"
        closed = r'"[^"]*(?:""[^"]*)*" *'
        closed_early = rf'"[^"\r\n]*(?:""[^"\r\n]*)*"[^"{end}][^{end}]*'
        cell = rf' *(?:{closed}|{closed_early}|[^" {end}][^{end}]*|)'
        bounds = pa.py_buffer(np.array([0, len(self._data)], np.int64))
        whole = pa.Array.from_buffers(
            pa.large_binary(), 1, [None, bounds, pa.py_buffer(self._data)]
        )
        if len(self._data) < 2**31 and arrays.matching(whole, rf"\A{cell}(?:[{end}]{cell})*\z")[0]:
            return
        good = re.match(rf"(?:{cell}(?:[{end}]|\Z))*+".encode(), self._data)
        if good and good.end() < len(self._data):
            line = len((self._data[: good.end()] + b".").splitlines())
            raise InputError(
                f"{self.name}, line {line}: a quote opens here and is never closed. Close it or "
                'remove it; a quote inside a quoted cell is written twice ("").'
            )
