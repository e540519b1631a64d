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

    def recoded(self, values: Texts) -> Column:
        """With these values for the old ones. Those that are now equal merge."""
        merged = Column.of(values)
        return Column(merged.values, merged.index[self.index])

    def where(self, rows: Mask | Ints | slice) -> Column:
        return Column(self.values, self.index[rows])

    def compact(self) -> Column:
        """Without the values that no row holds."""
        used = np.zeros(len(self.values), np.bool_)
        used[self.index] = True
        place = np.cumsum(used, dtype=np.int32) - 1
        return Column(arrays.take(self.values, np.flatnonzero(used)), place[self.index])

    def first_row(self, chosen: Mask) -> int:
        """The first row that holds one of the chosen values."""
        return int(chosen[self.index].argmax())

    def stripped(self) -> Column:
        return self.recoded(pc.utf8_trim_whitespace(self.values))

    def expanded(self) -> Texts:
        return arrays.take(self.values, self.index)

    def __getitem__(self, row: int) -> str:
        return str(self.values[self.index[row]].as_py())


def encoded(chunks: Sequence[Texts]) -> tuple[Texts, list[Ints]]:
    """The distinct values, and an index into them for each chunk that is not empty."""
    chunked = pa.chunked_array([chunk for chunk in chunks if len(chunk)], pa.string())
    parts = chunked.dictionary_encode(null_encoding="encode").chunks
    values = parts[-1].dictionary if parts else arrays.texts([])
    return values, [arrays.ints(chunk.indices) for chunk in parts]
