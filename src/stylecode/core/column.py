"""A column of text, held as its distinct values and an index into them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stylecode.core import arrays
from stylecode.core.arrays import Ints, Mask, Texts


@dataclass(frozen=True)
class Column:
    """Row i holds `values[index[i]]`, so that work on text is done once per distinct value."""

    values: Texts
    index: Ints

    @classmethod
    def of(cls, cells: Texts) -> Column:
        values, index = encoded([cells])
        return cls(values, index[0] if index else np.zeros(0, np.int32))

    @classmethod
    def stacked(cls, parts: Sequence[Column]) -> Column:
        """Columns one under another."""
        if len(parts) == 1:
            return parts[0]
        merged = cls.of(pa.concat_arrays([part.values for part in parts]))
        ends = np.cumsum([len(part.values) for part in parts])
        places = np.split(merged.index, ends[:-1])
        index = [place.take(part.index) for place, part in zip(places, parts, strict=True)]
        return cls(merged.values, np.concatenate(index))

    def recoded(self, values: Texts) -> Column:
        """With these values for the old ones. Those that are now equal merge."""
        merged = Column.of(values)
        return Column(merged.values, merged.index.take(self.index))

    def where(self, rows: Mask | Ints | slice) -> Column:
        if isinstance(rows, slice) or rows.dtype == np.bool_:
            return Column(self.values, self.index[rows])
        return Column(self.values, self.index.take(rows))  # faster than indexing

    def compact(self) -> Column:
        """Without the values that no row holds."""
        used = np.zeros(len(self.values), np.bool_)
        used[self.index] = True
        place = np.cumsum(used, dtype=np.int32) - 1
        return Column(arrays.take(self.values, np.flatnonzero(used)), place.take(self.index))

    def first_row(self, chosen: Mask) -> int:
        """The first row that holds one of the chosen values."""
        return int(chosen[self.index].argmax())

    def stripped(self) -> Column:
        return self.recoded(pc.utf8_trim_whitespace(self.values))

    def expanded(self) -> Texts:
        return arrays.take(self.values, self.index)

    def equals(self, other: Column) -> bool:
        """Whether each row holds the same text."""
        return bool((arrays.positions(self.values, other.values)[self.index] == other.index).all())

    def __getitem__(self, row: int) -> str:
        return str(self.values[self.index[row]].as_py())


def encoded(chunks: Sequence[Texts]) -> tuple[Texts, list[Ints]]:
    """The distinct values, and an index into them for each chunk that is not empty."""
    chunked = pa.chunked_array([chunk for chunk in chunks if len(chunk)], pa.string())
    parts = chunked.dictionary_encode(null_encoding="encode").chunks
    values = parts[-1].dictionary if parts else arrays.texts([])
    return values, [arrays.ints(chunk.indices) for chunk in parts]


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
            lengths = arrays.ints(runs.run_ends).copy()
            lengths[1:] -= lengths[:-1]
            self._lengths.append(lengths)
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
        column = Column(values, index)
        return column.recoded(values.fill_null(arrays.text(""))) if values.null_count else column
