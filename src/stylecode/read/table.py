"""A table of text, which is what every container is read as."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from mmap import mmap

import numpy as np
import pyarrow.compute as pc

from stylecode.core import arrays
from stylecode.core.arrays import Ints, Texts
from stylecode.core.column import Column, encoded
from stylecode.errors import InputError

Bytes = bytes | mmap
HEAD_ROWS = 200
MAX_CELL = 1_000_000  # characters; the whole of ICD-10-CM in one cell is 650,000
TOO_LONG = f"a cell has more than {MAX_CELL:,} characters, the limit. Check the file's quotes."


class ColumnBuilder:
    """Collects a column chunk by chunk, never holding much of its text.

    An id that fills many rows running is looked up once for the run.
    """

    def __init__(self) -> None:
        self._values = arrays.texts([])
        self._waiting: list[Texts] = []
        self._count = 0
        self._index: list[Ints] = [np.zeros(0, np.int32)]
        self._lengths: list[Ints] = []
        self._has_runs: bool | None = None

    def add(self, chunk: Texts) -> None:
        if self._has_runs is None:
            sample = chunk[:1000]
            self._has_runs = len(pc.run_end_encode(sample).values) < len(sample) * 0.6
        if self._has_runs:
            runs = pc.run_end_encode(chunk)
            self._lengths.append(np.diff(arrays.ints(runs.run_ends), prepend=np.int32(0)))
            chunk = runs.values
        self._waiting.append(chunk)
        self._count += len(chunk)
        if not self._has_runs and self._count > max(1 << 18, 32 * len(self._values)):
            self._encode()

    def _encode(self) -> None:
        """The values so far go first, so that they keep their numbers."""
        known = len(self._values)
        self._values, index = encoded([self._values, *self._waiting])
        self._index += index[bool(known) :]
        self._waiting, self._count = [], 0

    def finish(self) -> Column:
        self._encode()
        index = np.concatenate(self._index)
        self._index.clear()
        if self._lengths:
            index = np.repeat(index, np.concatenate(self._lengths))
        values = self._values
        return Column(values.fill_null(arrays.text("")) if values.null_count else values, index)


def build(batches: Iterable[Sequence[Texts]], width: int) -> list[Column]:
    builders = [ColumnBuilder() for _ in range(width)]
    for batch in batches:
        for builder, chunk in zip(builders, batch, strict=True):
            builder.add(chunk)
    return [builder.finish() for builder in builders]


class Table(ABC):
    """Rows of text, counted from 0, with any titles and header among them."""

    name: str
    head: list[list[str]]  # the first rows
    named = False  # the first row is known to be the header

    @abstractmethod
    def read(self, positions: Sequence[int], start: int, width: int) -> list[Column]:
        """The columns at `positions` from row `start` on, then any that lie past `width`."""

    @abstractmethod
    def place(self, row: int) -> str:
        """Where a user finds the row: "line 7"."""

    def is_numeric(self, position: int) -> bool:
        """Whether the column stores numbers, which have lost any outer zeros."""
        return False

    def error(self, problem: str, row: int | None = None) -> InputError:
        place = "" if row is None else f", {self.place(row)}"
        return InputError(f"{self.name}{place}: {problem}")


@dataclass
class Grid(Table):
    """A table whose container keeps its columns apart."""

    name: str
    head: list[list[str]]
    column: Callable[[int], tuple[Iterable[Texts], bool]]  # its chunks, and whether it is numeric
    locate: Callable[[int], str]
    named: bool = True

    def __post_init__(self) -> None:
        self._numeric: dict[int, bool] = {}

    def read(self, positions: Sequence[int], start: int, width: int) -> list[Column]:
        columns = []
        for position in positions:
            chunks, self._numeric[position] = self.column(position)
            (column,) = build(([chunk] for chunk in chunks), 1)
            if start > self.named:
                column = Column(column.values, column.index[start - self.named :]).compact()
            columns.append(column)
        return columns

    def place(self, row: int) -> str:
        return self.locate(row)

    def is_numeric(self, position: int) -> bool:
        return self._numeric[position]
