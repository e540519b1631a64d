"""Delimited text as a grid. Arrow parses rectangular files, and `csv` ragged or small ones."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from mmap import mmap
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from stylecode.core import arrays
from stylecode.core.arrays import Floats, Ints
from stylecode.core.column import Column, ColumnBuilder
from stylecode.errors import InputError
from stylecode.read import content, names
from stylecode.read.cells import MAX_CELL, TOO_LONG
from stylecode.read.table import HEAD_ROWS, Field, Grid

Bytes = bytes | bytearray | mmap
SMALL = 1 << 12  # bytes; below this, starting Arrow's parser takes longer than parsing
_MAX_LINE = 16 * MAX_CELL
csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))


def from_text(name: str, data: Bytes) -> Grid:
    """`data` is UTF-8."""
    text = _Text(name, data)
    return Grid(name, [row for _, row in text.head], text.read, text.line_of, "line")


class _Text:
    def __init__(self, name: str, data: Bytes) -> None:
        self._name, self._data = name, data
        self._delimiter = self._choose_delimiter()
        self._breaks_in_cells = False
        self._is_tidy = data.find(b'"', 0) < 0 or self._check_quotes()
        self.head = list(islice(self._rows(), HEAD_ROWS + 1))

    def line_of(self, row: int) -> int:
        return self.head[row][0] if row < len(self.head) else int(self._first_lines[row])

    @cached_property
    def _first_lines(self) -> Ints:
        return np.fromiter((line for line, _ in self._rows()), np.int64)

    def read(self, start: int, width: int, at: Sequence[int], numbers: set[int]) -> list[Field]:
        is_regular = self._is_tidy and start < len(self.head) and len(self.head[start][1]) <= width
        attempts = [numbers, set()] if numbers else [numbers]
        for typed in attempts if is_regular and len(self._data) > SMALL else ():
            try:
                return self._read_regular(start, at, typed)
            except pa.ArrowInvalid:  # a ragged row, or text among the numbers
                continue
        return _fields(self._ragged_batches(start, width, at), at, set())

    def _read_regular(self, start: int, at: Sequence[int], numbers: set[int]) -> list[Field]:
        there = [position for position in at if position < len(self.head[start][1])] or [0]
        read = _fields(self._regular_batches(start, there, numbers), there, numbers)
        blank = Column(arrays.texts([""]), np.broadcast_to(np.int32(0), read[0].height))
        found = dict(zip(there, read, strict=True))
        return [found.get(position) or Field.of(blank) for position in at]

    def _regular_batches(
        self, start: int, at: Sequence[int], numbers: set[int]
    ) -> Iterator[list[pa.Array]]:
        line, first = self.head[start]
        offset = sum(len(text.encode()) for text in islice(self._lines(), line - 1))
        reader = pyarrow.csv.open_csv(
            pa.BufferReader(pa.py_buffer(self._data)[offset:]),
            pyarrow.csv.ReadOptions(
                column_names=list(map(str, range(len(first)))),
                # A row that is longer than a block fails here, for `csv` to measure.
                block_size=max(MAX_CELL // 2, 4096 * len(at)),
                use_threads=False,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self._delimiter, newlines_in_values=self._breaks_in_cells
            ),
            pyarrow.csv.ConvertOptions(
                column_types={str(p): pa.float64() if p in numbers else pa.string() for p in at},
                include_columns=list(map(str, at)),
                check_utf8=False,
            ),
        )
        return (batch.columns for batch in reader)

    def _ragged_batches(
        self, start: int, width: int, at: Sequence[int]
    ) -> Iterator[list[pa.Array]]:
        rows = islice(filter(None, self._parsed(self._stream())), start, None)
        try:
            while batch := list(islice(rows, 2000)):
                is_full = set(map(len, batch)) == {width}
                yield [arrays.texts(_cells(batch, p, width, is_full)) for p in at]
        except csv.Error:
            deque(self._rows(), 0)  # which raises, with the line

    def _stream(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(pa.BufferReader(self._data), "utf-8", newline="")

    def _parsed(self, lines: Iterable[str]) -> Any:
        return csv.reader(lines, delimiter=self._delimiter, skipinitialspace=True)

    def _lines(self) -> Iterator[str]:
        text = self._stream()
        while line := text.readline(_MAX_LINE):
            if len(line) == _MAX_LINE:
                raise csv.Error
            yield line

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row that is not an empty line, with the line that it starts on."""
        reader = self._parsed(self._lines())
        line = 1
        try:
            for row in reader:
                if row:
                    yield line, row
                line = reader.line_num + 1
        except csv.Error:
            raise InputError(f"{self._name}, line {line}: {TOO_LONG}") from None

    def _choose_delimiter(self) -> str:
        """The one that lays bare a header, or else splits the most rows, or else comes first."""
        start = str(self._data[: 1 << 17], "utf-8", "ignore")

        def merit(delimiter: str) -> tuple[int, int, int]:
            reader = csv.reader(io.StringIO(start, newline=""), delimiter=delimiter)
            rows = [row for row in islice(reader, HEAD_ROWS) if len(row) > 1]
            worded = (row for row in rows if not any(map(content.starts_with_code, row[:2])))
            known = max(map(names.header_merit, worded), default=0)
            return known, len(rows), -sum(len(row[0]) for row in rows)

        present = [mark for mark in ",\t;|" if mark in start] or [","]
        return max(present, key=merit) if len(present) > 1 else present[0]

    def _check_quotes(self) -> bool:
        """Refuse quotes that take later rows for one cell. Say whether Arrow can read them."""
        mark = re.escape(self._delimiter)
        end = rf"{mark}\r\n"
        inside, on_one_line = '(?:[^"]|"")*', r'(?:[^"\r\n]|"")*'
        unquoted = rf' *(?:[^" {end}][^{end}]*)?'

        def is_made_of(cell: str) -> bool:
            return self._matches(rf"\A(?:{cell})(?:[{end}](?:{cell}))*\z")

        if is_made_of(f'"{on_one_line}"|{unquoted}'):
            return True
        self._breaks_in_cells = True
        # One pass settles most files: in their cells of several lines, no code follows a mark.
        after = rf'(?:[^"{end} 0-9A-Za-z]|[A-Za-z][^"{end}0-9])'
        if is_made_of(rf'"{on_one_line}"|"(?:[^"{end}]|""|[{end}][{end} ]*{after})*"|{unquoted}'):
            return True
        cell = rf' *"{inside}" *| *"{on_one_line}"[^"{end}][^{end}]*|{unquoted}'
        is_tidy = is_made_of(f'"{inside}"|{unquoted}')
        if not is_tidy and not is_made_of(cell):
            self._refuse_open_quote(rf"(?:(?:{cell})(?:[{end}]|\Z))*+".replace('"")*', '"")*+'))
        code = rf'(?:[^\r\n"]*{mark} *[A-Za-z]?[0-9][\w.]+ *[{end};|"]|[A-Z][0-9][\w.]+{mark})'
        if self._matches(rf'\A(?:(?:{cell})[{end}])* *"{inside}[\r\n]{code}'):
            self._refuse_swallowed_rows()
        return is_tidy

    def _matches(self, pattern: str) -> bool:
        bounds = pa.py_buffer(np.array([0, len(self._data)], np.int64))
        buffers = [None, bounds, pa.py_buffer(self._data)]
        return bool(
            arrays.matching(pa.Array.from_buffers(pa.large_binary(), 1, buffers), pattern)[0]
        )

    def _refuse_open_quote(self, good_cells: str) -> None:
        good = re.match(good_cells.encode(), self._data)
        if good and good.end() < len(self._data):
            line = len((bytes(self._data[: good.end()]) + b".").splitlines())
            raise InputError(
                f"{self._name}, line {line}: a quote opens here and is never closed. Close it or "
                'remove it; a quote inside a quoted cell is written twice ("").'
            )

    def _refuse_swallowed_rows(self) -> None:
        for line, row in self._rows():
            for position, cell in enumerate(row):
                inner = (text.split(self._delimiter) for text in cell.splitlines()[1:])
                if any(_is_row_like(cells, row, position) for cells in inner):
                    raise InputError(
                        f"{self._name}, line {line}: a quote opens here, and takes later rows for "
                        'part of one cell. Remove it; a quote inside a cell is written twice ("").'
                    )


def _cells(rows: list[list[str]], position: int, width: int, is_full: bool) -> list[str]:
    if position == width:
        return [""] * len(rows) if is_full else [";".join(row[width:]) for row in rows]
    return [row[position] if is_full or position < len(row) else "" for row in rows]


def _is_row_like(cells: list[str], host: list[str], position: int) -> bool:
    """Whether a line inside the host row's cell has a code, and starts as the host does."""
    if len(cells) < max(2, position):
        return False
    codes = [
        bool(content.codes_in(c)) and not re.search(r"\s\w{3}|^\s*$", c.strip()) for c in cells
    ]
    if content.starts_with_lettered_code(host[0]) and content.starts_with_lettered_code(cells[0]):
        return position > 0
    starts_alike = (
        content.shape(cells[0]) == content.shape(host[0]) if position else len(cells) >= len(host)
    )
    return starts_alike and any(codes[1:])


def _fields(batches: Iterable[list[pa.Array]], at: Sequence[int], numbers: set[int]) -> list[Field]:
    texts = {position: ColumnBuilder() for position in at if position not in numbers}
    parts: dict[int, list[Floats]] = {p: [np.zeros(0)] for p in at if p in numbers}
    for batch in batches:
        for position, chunk in zip(at, batch, strict=True):
            if position in numbers:
                parts[position].append(content.floats(chunk))
            else:
                texts[position].add(chunk)
    return [
        Field.of(np.concatenate(parts.pop(p)) if p in numbers else texts.pop(p).finish())
        for p in at
    ]
