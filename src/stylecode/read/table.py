"""The typed table that every container is read as. Its columns are loaded when first asked for."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

import numpy as np

from stylecode.core import arrays
from stylecode.core.arrays import Floats, Ints, Mask
from stylecode.core.column import Column
from stylecode.errors import InputError
from stylecode.read import content, names
from stylecode.read.names import Role

BLOCK_WIDTH = 256  # columns of a matrix that are copied at a time


def as_text(value: Any) -> str:
    """A single value as a cell would show it. A whole number has no ".0"."""
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return "" if value != value else f"{value:z.15g}"
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None else str(value)


@dataclass(frozen=True)
class Field:
    """One column: an item for each row, or with `rows` a list of items for each."""

    items: Column | Floats
    height: int
    rows: Ints | None = None  # the row of each item, in ascending order
    null: Mask | None = None  # the rows that hold a null, and not an empty list or text
    numeric: bool = False  # some items were stored as numbers, and have lost any outer zeros
    # Where lists of objects have become rows: the rows that this column says something of, and
    # those among them that state it, and do not have it from the record around them.
    covers: Mask | None = None
    states: Mask | None = None
    in_objects: bool = False  # it is a field of listed objects, so a null stands for their list
    unordered: bool = False  # its lists are Python's sets

    @classmethod
    def of(cls, items: Column | Floats, numeric: bool = False) -> Field:
        if isinstance(items, Column):
            return cls(items, len(items.index), numeric=numeric)
        return cls(items, len(items), numeric=True)

    @cached_property
    def text(self) -> Column:
        if isinstance(self.items, Column):
            return self.items
        values, index = np.unique(self.items, return_inverse=True)
        return Column.of(arrays.texts([as_text(float(str(v))) for v in values])).where(index)

    @cached_property
    def filled(self) -> Mask:
        """Which distinct texts say something, unlike "" or "N/A"."""
        return ~content.empty(self.text.values)

    def per_item(self, by_row: Any) -> Any:
        return by_row if self.rows is None else by_row[self.rows]

    def rows_with(self, chosen: Mask) -> Mask:
        """The rows that hold one of the chosen distinct texts."""
        if self.rows is None:
            return chosen[self.text.index]
        found = np.zeros(self.height, np.bool_)
        found[self.rows[chosen[self.text.index]]] = True
        return found

    def where(self, keep: Mask) -> Field:
        kept = self.per_item(keep)
        items = self.items
        items = items.where(kept).compact() if isinstance(items, Column) else items[kept]
        rows = None if self.rows is None else (np.cumsum(keep) - 1)[self.rows[kept]]
        masks = (None if m is None else m[keep] for m in (self.null, self.covers, self.states))
        null, covers, states = masks
        return replace(
            self,
            items=items,
            height=int(keep.sum()),
            rows=rows,
            null=null,
            covers=covers,
            states=states,
        )

    def as_cells(self) -> Column:
        """One text for each row. A list's items are joined."""
        if self.rows is None:
            return self.text
        cells: list[list[str]] = [[] for _ in range(self.height)]
        for row, item in zip(self.rows.tolist(), self.text.expanded().to_pylist(), strict=True):
            cells[row].append(item)
        return Column.of(arrays.texts([";".join(cell) for cell in cells]))


@dataclass
class Table:
    """Columns by position. One without a name is named "". Rows count from under the header."""

    name: str
    header: list[str]
    read: Callable[[Sequence[int]], list[Field]]
    locate: Callable[[int], str]  # where a user finds a row: "line 7"
    # A container's own way to read columns of numbers as 2-D blocks, if it has a faster one.
    blocks: Callable[[Sequence[int]], Iterator[Floats]] | None = None
    key: int | None = None  # the column that holds a mapping's keys, which are the ids
    record: Ints | None = None  # where lists of objects have become rows: the record of each row
    is_text: bool = False  # a text file or a sheet, which alone may have titles and footers
    titles: int = 0  # rows above the header
    overflow: int | None = None  # the column that holds any cells past the header
    is_sure: bool = True  # the header is no row of data, so messages may show it
    has_keys: bool = False  # the header is keys of objects, which may be patients' names
    has_index: bool = False  # pandas wrote it, with an index and with numbers for names
    # The first values under a name. They can show that a column of text need not be loaded.
    glance: Callable[[str], Sequence[Any]] = lambda _: ()
    prefix: str = ""  # what stands before a value in this input's options, such as "pred="
    _fields: dict[int, Field] = field(default_factory=dict, init=False)
    _kept: Mask | None = field(default=None, init=False)

    def load(self, positions: Sequence[int]) -> None:
        """Read these columns in one pass."""
        if new := [p for p in dict.fromkeys(positions) if p not in self._fields]:
            for position, column in zip(new, self.read(new), strict=True):
                self._fields[position] = column if self._kept is None else column.where(self._kept)

    def __getitem__(self, position: int) -> Field:
        self.load([position])
        return self._fields[position]

    def __setitem__(self, position: int, column: Field) -> None:
        self._fields[position] = column

    @property
    def height(self) -> int:
        return self[next(iter(self._fields), 0)].height

    def keep(self, rows: Mask) -> None:
        """Leave out all other rows from now on."""
        if rows.all():
            return
        self._fields = {position: column.where(rows) for position, column in self._fields.items()}
        self.record = None if self.record is None else self.record[rows]
        if self._kept is None:
            self._kept = rows.copy()
        else:
            self._kept[np.flatnonzero(self._kept)] = rows

    def numbers(self, positions: Sequence[int]) -> Iterator[Floats]:
        """These columns as blocks, side by side. An empty cell is NaN."""
        if self.blocks is not None:
            for block in self.blocks(positions):
                yield block if self._kept is None else block[self._kept]
            return
        self.load(positions)
        for start in range(0, len(positions), BLOCK_WIDTH):
            part = positions[start : start + BLOCK_WIDTH]
            yield np.stack([self._take_numbers(position) for position in part]).T

    def _take_numbers(self, position: int) -> Floats:
        column = self._fields.pop(position)
        found = content.numbers(column.items if column.rows is None else column.as_cells())
        if (
            not column.numeric
            and (wrong := np.isnan(found) & column.rows_with(column.filled)).any()
        ):
            problem = f"{self.shown(position)} has no number. Give every code a score, or 0 or 1."
            raise self.error(problem, int(wrong.argmax()))
        return found

    def stacked(self, positions: Sequence[int]) -> Column:
        """The items of these columns, one column under another."""
        return Column.stacked([self[position].text for position in positions])

    def named(self, test: Callable[[str], bool]) -> list[int]:
        return [position for position, name in enumerate(self.header) if name and test(name)]

    def look_up(self, wanted: str) -> list[int]:
        """The columns that a user's name, pattern, number or list of those stands for."""
        plain = names.squashed(wanted)
        if "*" in wanted and "," not in wanted and wanted not in self.header:
            pattern = wanted.lower().replace("[", "[[]")
            labels = (name or str(p + 1) for p, name in enumerate(self.header))
            return [p for p, label in enumerate(labels) if fnmatchcase(label.lower(), pattern)]
        found = self.named(lambda name: name == wanted)
        if not found and plain and "*" not in wanted:
            found = self.named(lambda name: names.squashed(name) == plain)
        number = wanted.removeprefix("column ")
        if not found and number.isdecimal() and 0 < int(number) <= len(self.header):
            found = [int(number) - 1]
        if not found and "," in wanted:
            parts = [self.look_up(part.strip()) for part in wanted.split(",")]
            found = [p for part in parts for p in part] if all(parts) else []
        return found

    def find(self, wanted: Sequence[str], option: str) -> list[int]:
        """The columns for each of an option's values. All must be there."""
        found: list[int] = []
        for name in wanted:
            if not (own := self.look_up(name)):
                raise self.doubt(f"it has no column {name!r}", f"Give {option} a name or a number")
            found += own
        return list(dict.fromkeys(found))

    def _is_shown(self, position: int) -> bool:
        """Whether a column's name is surely a name, and not a patient's number or note text."""
        name = self.header[position]
        if self.is_sure and not (self.has_keys and re.search(content.PERSON, name)):
            return bool(names.words(name) or 0 < len(name) < 30) and not re.search(r"\d{6}", name)
        is_known = names.role(name) in (Role.ID, Role.PATIENT, Role.CODES)
        is_known &= not (self.has_keys and "." in name and re.search(content.PERSON, name))
        return is_known and len(name.split()) < 3 and not re.search(r"\d{3}", name)

    def label(self, position: int) -> str:
        return self.header[position] if self._is_shown(position) else f"column {position + 1}"

    def shown(self, position: int) -> str:
        """A column as a message names it."""
        return repr(self.header[position]) if self._is_shown(position) else self.label(position)

    def either(self, positions: Sequence[int]) -> str:
        shown = list(map(self.shown, positions[:5]))
        return " or ".join(shown if len(shown) < 5 else [*shown[:3], "others"])

    def option(self, flag: str, positions: Sequence[int], value: str = "") -> str:
        """An option for these columns of this input, as it can be typed."""

        def typed(position: int) -> str:
            name = self.header[position]
            is_plain = self._is_shown(position) and not re.search("[',=:*\n]", name)
            return name if is_plain and self.header.count(name) == 1 else str(position + 1)

        whole = self.prefix + ",".join(map(typed, positions)) + value
        is_bare = re.fullmatch(r"\w+=\w+(:[A-Z]+)?", whole)
        return f"{flag} {whole}" if is_bare else f"{flag} '{whole}'"

    def places(self, rows: Sequence[int] | Ints) -> list[str]:
        at = rows if self._kept is None else np.flatnonzero(self._kept)[rows]
        return [self.locate(int(row)) for row in at]

    def error(self, problem: str, row: int | None = None) -> InputError:
        place = "" if row is None else f", {self.places([row])[0]}"
        return InputError(f"{self.name}{place}: {problem}")

    def doubt(self, problem: str, way_out: str) -> InputError:
        """An error that lists the columns."""
        real = [p for p in range(len(self.header)) if p != self.overflow]
        listed = ", ".join(self.shown(p).removeprefix("column ") for p in real[:40])
        return self.error(
            f"{problem}. Its columns: {listed}{', ...' * (len(real) > 40)}. {way_out}."
        )

    def unloaded(self) -> Table:
        """The same rows, to be located, with none of their content held in memory."""
        copy = replace(self, read=lambda _: [], blocks=None)
        copy._kept = self._kept
        return copy


@dataclass(frozen=True)
class Grid:
    """Rows that may start with titles and a header, or with neither: a text file or a sheet."""

    name: str
    head: list[list[str]]  # the first rows, in which the header is looked for
    # From a row on: the columns at these positions, of which the second set may be read as numbers.
    # Given the header's width as a position, it reads whatever lies past the header.
    read: Callable[[int, int, Sequence[int], set[int]], list[Field]]
    number: Callable[[int], int]  # a row's number as a user counts
    unit: str  # "line", "row" or "record"
    is_text: bool = True


HEAD_ROWS = 50
