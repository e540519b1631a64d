from collections.abc import Iterator

from stylecode.render.document import Block, Heading, grid
from stylecode.scale import percent
from stylecode.tables.engine import Cell, Table

_LEGEND = {
    "reported": "r: reported by the source",
    "derived": "d: derived here from other cells",
    "measured": "m: measured here from files",
    "unknown": "?: unknown",
}


def _value(cell: Cell, value: float | None) -> str:
    return percent(value, "+" if cell.kind == "gain" else "")


def _cell(cell: Cell | None) -> str:
    if cell is None:
        return ""
    if cell.value is None:
        return "?  "
    return f"{'>=' * cell.partial}{_value(cell, cell.value)} {cell.origin[0]}"


def view(result: Table) -> Iterator[Block]:
    if result.title:
        yield Heading(result.title)
    cells = {(cell.row, cell.column): cell for cell in result.cells}
    columns = result.column_names
    yield grid(
        ["", *columns],
        (
            [row, *(_cell(cells.get((row, column))) for column in columns)]
            for row in result.row_names
        ),
    )
    origins = {cell.origin for cell in result.cells}
    legend = [text for origin, text in _LEGEND.items() if origin in origins]
    legend += [">=: a spread over the known cells only"] * any(c.partial for c in result.cells)
    sizes = ", ".join(f"{name} {size:,}" for name, size in result.sets.items() if size)
    about = [f"Sample F1. {'; '.join(legend)}.", *[f"Encounters: {sizes}."] * bool(sizes)]
    about += [f"'{name}' pools {', '.join(sets)}." for name, sets in result.scopes.items()]
    yield " ".join(about)
    if beside := [cell for cell in result.cells if cell.reported is not None]:
        yield grid(
            ["Beside the reported", "", "Here", "Reported", "Difference", "Agrees"],
            (
                [
                    cell.row,
                    cell.column,
                    _cell(cell),
                    _value(cell, cell.reported),
                    percent(cell.difference, "+"),
                    "to rounding" if cell.within_rounding else "no",
                ]
                for cell in beside
            ),
            "ll",
        )
    if result.caption:
        yield result.caption
