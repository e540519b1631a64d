"""A grid to a table: find its header, under any titles. A row that holds a code is neither."""

import re
from collections.abc import Callable, Sequence

from stylecode.core import arrays
from stylecode.errors import InputError
from stylecode.read import cells, content, names
from stylecode.read.names import Role
from stylecode.read.table import HEAD_ROWS, Field, Grid, Table

Merit = Callable[[Sequence[str]], int]  # how many of the roles that are needed a row names
_MAX_RAGGED = 100  # of rows without a header, the cells past this many are read as one list


def with_header(grid: Grid, merit: Merit, stated: str | None = None, prefix: str = "") -> Table:
    """`stated` is what the user gave for --header."""
    at, is_sure = _found(grid, merit, prefix) if stated is None else (_stated(grid, stated), True)
    return at_row(grid, at, is_sure, prefix)


def at_row(grid: Grid, at: int | None, is_sure: bool = False, prefix: str = "") -> Table:
    """The table whose header is this row, or which has none."""
    has_index = at is not None and grid.head[at][:3] in (["", "0", "1"], ["Unnamed: 0", "0", "1"])
    if at is None:
        widths = set(map(len, grid.head))
        header = [""] * (min(max(widths), _MAX_RAGGED) if len(widths) > 1 else max(widths))
    else:
        header = ["" if re.fullmatch(r"Unnamed: \d+", c) else c.strip() for c in grid.head[at]]
        header = [""] * len(header) if _numbers_its_columns(header) else header
        header = ["", *header] if _has_row_names(header, grid.head[at + 1 :]) else header
    start, width = 0 if at is None else at + 1, len(header)

    matrix = names.matrix_codes(header)

    def read(positions: Sequence[int]) -> list[Field]:
        scored = (p for p in positions if p < width and p not in matrix)
        numbers = {p for p in scored if names.role(header[p]) in (Role.SCORE, Role.RANK)}
        numbers |= matrix.keys() & positions if len(matrix) > names.SURE_MATRIX else set()
        return grid.read(start, width, positions, numbers)

    return Table(
        grid.name,
        [*header, ""],
        read,
        _locator(grid.unit, grid.number, start),
        is_text=grid.is_text,
        titles=sum(any(map(str.strip, row)) for row in grid.head[: at or 0]),
        overflow=width,
        is_sure=is_sure,
        has_index=has_index,
        glance=lambda name: [
            cell for row in grid.head[start:] for cell in row[header.index(name) :][:1]
        ],
        prefix=prefix,
    )


def _locator(unit: str, number: Callable[[int], int], start: int) -> Callable[[int], str]:
    return lambda row: f"{unit} {number(start + row)}"


def _stated(grid: Grid, typed: str) -> int | None:
    if typed.lower() == "none":
        return None
    numbers = [str(grid.number(row)) for row in range(len(grid.head[:HEAD_ROWS]))]
    if typed not in numbers:
        raise InputError(
            f"{grid.name}: --header takes 'none', or the number of a {grid.unit} that is not empty "
            f"among the first {HEAD_ROWS}, and not {typed!r}."
        )
    return numbers.index(typed)


def _found(grid: Grid, merit: Merit, prefix: str) -> tuple[int | None, bool]:
    """The header's row, if there is one, and whether it is surely no row of data."""
    head = grid.head[: HEAD_ROWS if grid.is_text else 1]
    data = next((i for i, row in enumerate(head) if holds_code(row)), len(head))
    merits = [merit(row) if _filled(row) > 1 else 0 for row in head[:data]]
    if max(merits, default=0) > 1:
        return merits.index(max(merits)), True
    for at, row in enumerate(head[: data + 1]):
        if _heads_a_matrix(row, grid.head[at + 1 :]):
            return at, True
    for at in (i for i in range(data + 1, len(head)) if not holds_code(head[i])):
        if merit(head[at]) > 1:
            raise InputError(
                f"{grid.name}, {grid.unit} {grid.number(data)}: the row holds a code, and stands "
                f"above the header. Put the header first or, if only titles stand above it, add "
                f"--header {prefix}{grid.number(at)}."
            )
    if named := [i for i, own in enumerate(merits) if own and not _is_like_data(i, grid)]:
        found: int | None = named[-1] if data < len(head) else named[0]
    else:
        found = _unfamiliar(grid, data, prefix)
    row = [] if found is None else grid.head[found][:300]
    familiar = sum(names.role(cell) in (Role.CODES, Role.CODER) for cell in row)
    return found, familiar > 1 or (bool(named) and names.id_rank(row[0]) is not None)


def _unfamiliar(grid: Grid, data: int, prefix: str) -> int | None:
    """The last row of words above the first code, if it is unlike the rows below it."""
    if all(any(map(_may_be_code, row[1:300])) for row in grid.head[:HEAD_ROWS]):
        return None
    worded = [
        i
        for i, row in enumerate(grid.head[:data])
        if _numbers_its_columns(row) or (_filled(row[1:]) and not _is_like_data(i, grid))
    ]
    if not worded or any(map(holds_code, grid.head[data : data + 1])):
        return worded[-1] if worded else None
    if not _is_like_data(len(grid.head) - 1, grid):
        number = grid.number(worded[0])
        raise InputError(
            f"{grid.name}: nothing shows whether {grid.unit} {number} names the columns. Call them "
            f"'id' and 'codes', or add --header {prefix}{number} or --header {prefix}none."
        )
    return worded[0]


def _may_be_code(cell: str) -> bool:
    return content.starts_with_code(cell) or (cell.isdigit() and len(cell) > 5)  # as SNOMED's are


def _filled(row: Sequence[str]) -> int:
    return sum(not cells.is_empty(cell.strip()) for cell in row[:300])


def _is_like_data(at: int, grid: Grid) -> bool:
    """Whether a row starts with a numbered id, as another row does."""
    firsts = [content.shape(row[0]) for row in grid.head if row]
    own = content.shape(grid.head[at][0])
    return "0" in own and firsts.count(own) > 1 and names.role(grid.head[at][0]) is not Role.CODES


def holds_code(row: Sequence[str]) -> bool:
    """A bare number is a code only beside an id: "Year,2026" is a title."""
    if _filled(row) < 2:
        return False
    if any(map(content.starts_with_lettered_code, row[:300])):
        return True
    has_id = bool(re.search(r"\d", row[0])) and len(row[0].split()) < 4
    has_code = any(map(content.starts_with_code, row[1:300]))
    return has_id and has_code and not _numbers_its_columns(row)


def _heads_a_matrix(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Codes for names: after the name of an id, or else over nothing but scores."""
    at = names.matrix_codes([cell.strip() for cell in row[:300]])
    if not at or names.id_rank(row[0]) is not None:
        return bool(at)
    under = list({other[p] for other in below for p in at if p < len(other)})
    return "" not in under and content.are_scores(arrays.texts(under))


def _numbers_its_columns(row: Sequence[str]) -> bool:
    """pandas names columns 0, 1, 2 if nobody has named them."""
    named = row[not row[0] :] if row else row
    return len(row) > 1 and list(named) == list(map(str, range(len(named))))


def _has_row_names(header: list[str], body: list[list[str]]) -> bool:
    """R writes row numbers with no name above them, so the codes stand one column to the right."""
    if not body or not all(len(row) == len(header) + 1 and row[0].isdigit() for row in body):
        return False
    at = next((p for p, name in enumerate(header) if names.role(name) is Role.CODES), 0)
    return any(
        [any(test(row[p].removeprefix("c")) for row in body) for p in (at, at + 1)] == [False, True]
        for test in (content.starts_with_lettered_code, content.starts_with_code)
    )
