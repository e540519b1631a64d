"""Find a table's header, under any titles, and address its columns by name."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from stylecode.core.arrays import Ints
from stylecode.core.column import Column
from stylecode.errors import InputError, quoted
from stylecode.read import cells, names
from stylecode.read.table import HEAD_ROWS, Table


@dataclass(frozen=True)
class Frame:
    """A table with its header found. A column without a name has the name ""."""

    table: Table
    header: list[str]
    start: int  # the first row of data
    has_header: bool
    flag: str = ""  # what stands before a name in this input's options, such as "pred="
    _samples: dict[int, list[str]] = field(default_factory=dict, init=False)

    def sample(self, position: int) -> list[str]:
        """The first cells of a column, less the empty ones."""
        if position not in self._samples:
            column = (row[position] for row in self.table.head[self.start :] if position < len(row))
            self._samples[position] = [cell for cell in column if not cells.is_empty(cell)]
        return self._samples[position]

    def look_further(self, positions: Sequence[int]) -> None:
        """Sample from the whole table those of these columns that start empty."""
        late = [p for p in positions if len(self.table.head) >= HEAD_ROWS and not self.sample(p)]
        for position, column in zip(late, self.read(late) if late else (), strict=False):
            values = column.values[:HEAD_ROWS].to_pylist()
            self._samples[position] = [cell for cell in values if not cells.is_empty(cell)]

    def label(self, position: int) -> str:
        return self.header[position] or f"column {position + 1}"

    def named(self, test: Callable[[str], bool]) -> list[int]:
        return [position for position, name in enumerate(self.header) if name and test(name)]

    def find(self, wanted: str) -> list[int]:
        """The columns that a user's name, pattern or number stands for."""
        found = self.named(lambda name: name == wanted) or self.named(
            lambda name: names.squashed(name) == names.squashed(wanted) != ""
        )
        if "*" in wanted:
            found = self.named(lambda name: fnmatchcase(name.lower(), wanted.lower()))
        if not found and wanted.isdecimal() and 0 < int(wanted) <= len(self.header):
            found = [int(wanted) - 1]
        if not found and "," in wanted:
            found = self.find_all([part.strip() for part in wanted.split(",")])
        if not found:
            raise self.doubt(f"it has no column {wanted!r}", "Give a name or a number")
        return found

    def find_all(self, wanted: Sequence[str]) -> list[int]:
        return [position for name in wanted for position in self.find(name)]

    def read(self, positions: Sequence[int]) -> list[Column]:
        """These columns, then any cells that lie past the header."""
        once = list(dict.fromkeys(positions))
        columns = self.table.read(once, self.start, len(self.header))
        return [columns[once.index(position)] for position in positions] + columns[len(once) :]

    def read_exactly(self, positions: Sequence[int]) -> list[Column]:
        columns = self.read(positions)
        for extra in columns[len(positions) :]:
            if (filled := ~cells.empty(extra.values)).any():
                raise self.too_wide(extra.first_row(filled))
        return columns[: len(positions)]

    def split(self, column: Column, rows: Ints | range) -> cells.Lists:
        """The codes in a column's cells. `rows` says which row each stands in, for an error."""
        try:
            return cells.split(column.values)
        except cells.CellError as error:
            first = int((column.index == error.cell).argmax())
            raise self.error(str(error), int(rows[first % len(rows)])) from None

    def error(self, problem: str, row: int) -> InputError:
        return self.table.error(problem, self.start + row)

    def too_wide(self, row: int) -> InputError:
        return self.error(
            "the row has more cells than the header. Put quotes around a cell that holds the "
            "delimiter, or name every column.",
            row,
        )

    def doubt(self, problem: str, way_out: str) -> InputError:
        listed = [
            quoted(name) if name else str(position + 1)
            for position, name in enumerate(self.header[:40])
        ]
        more = ", ..." if len(self.header) > 40 else ""
        return self.table.error(f"{problem}. Its columns: {', '.join(listed)}{more}. {way_out}.")


def find_header(
    table: Table, merit: Callable[[Sequence[str]], int] = names.header_merit, flag: str = ""
) -> Frame:
    """The header is the first row of the greatest merit. Titles may stand above it."""
    head = table.head
    merits = [1] if table.named else [_merit(row, merit) for row in head[:50]]
    if max(merits) == 0:
        return _without_known_header(table, flag)
    at = merits.index(max(merits))
    header = ["" if re.fullmatch(r"Unnamed: \d+", cell) else cell.strip() for cell in head[at]]
    if _has_row_names(header, head[at + 1 :]):
        header = ["", *header]
    return Frame(table, header, at + 1, True, flag)


def _merit(row: Sequence[str], merit: Callable[[Sequence[str]], int]) -> int:
    value = merit(row) if len(row) > 1 else 0
    lone = sum(bool(cell.strip()) for cell in row) < 2 and bool(row[0].strip() if row else "")
    coded = [names.looks_like_codes(cell) for cell in row[1:]]
    is_data = any(coded) and not (len(coded) > 1 and names.id_rank(row[0]) is not None)
    return 0 if value == 1 and (lone or is_data) else value


def _has_row_names(header: list[str], body: list[list[str]]) -> bool:
    """R writes row numbers with no name above them, so the codes stand one column to the right."""
    at = next((position for position, name in enumerate(header) if names.is_code(name)), None)
    if at is None or not all(len(r) == len(header) + 1 and r[0].isdigit() for r in body):
        return False
    lettered = [any(names.has_lettered_code(row[p]) for row in body) for p in (at, at + 1)]
    coded = [any(names.looks_like_codes(row[p]) for row in body) for p in (at, at + 1)]
    return [False, True] in (lettered, coded)


def _without_known_header(table: Table, flag: str) -> Frame:
    numbered_ids = all(re.search(r"\d", row[0]) for row in table.head[-3:] if any(row[1:]))

    def is_title(row: list[str]) -> bool:
        filled = [cell.strip() for cell in row if cell.strip()]
        wordy = not filled or " " in filled[0] or filled[0].startswith(("#", "sep="))
        return len(filled) < 2 and (wordy or (numbered_ids and filled[0].isalpha()))

    def shape(row: list[str]) -> str:
        return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", row[0].strip()))

    start = next((i for i, row in enumerate(table.head) if not is_title(row)), 0)
    first, *others = table.head[start:]
    numbered = len(first) > 1 and [c for c in first if c] == list(
        map(str, range(len(first) - (not first[0])))
    )
    like_an_id = "0" in shape(first) and any(shape(row) == shape(first) for row in others)
    words = [cell for cell in first[1:] if not cells.is_empty(cell)]
    is_wordy = words and not like_an_id and not any(map(names.looks_like_codes, words))
    if others and (numbered or is_wordy):
        # It may as well be a row of data with note text, so its cells are never shown.
        return Frame(table, [""] * len(first), start + 1, True, flag)
    return Frame(table, [""] * max(map(len, (first, *others))), start, False, flag)
