from collections.abc import Iterator

from stylecode.core.scale import percent
from stylecode.render.document import Block, Heading, grid
from stylecode.tables.table import Cell, Table

_LEGEND = {
    "r": "reported by the source",
    "d": "derived here from reported figures",
    "m": "measured here from files",
    "dm": "derived from measured figures",
    "dmr": "derived from a mix of measured and reported figures",
    "?": "unknown",
}


def _mark(cell: Cell) -> str:
    if cell.origin == "derived":
        return {"measured": "dm", "both": "dmr"}.get(cell.basis or "", "d")
    return "?" if cell.origin == "unknown" else cell.origin[0]


def _value(cell: Cell, value: float | None) -> str:
    return percent(value, "+" if cell.kind == "gain" else "")


def _cell(cell: Cell | None, width: int) -> str:
    """`width` is that of the longest mark, so that the figures line up."""
    if cell is None:
        return ""
    if cell.value is None:
        return "?".ljust(width + 2)
    figure = ">=" * cell.partial + _value(cell, cell.value)
    if cell.sd is not None:
        figure += f" ± {percent(cell.sd)}"
    return f"{figure} {_mark(cell) + '*' * cell.incomplete:{width}}"


def _with_reported(cell: Cell | None, width: int) -> str:
    """A derived cell nearby may rest on the reported figure, so that stays in sight."""
    if cell and cell.origin == "measured" and cell.reported is not None:
        return f"({_value(cell, cell.reported)} r) {_cell(cell, width)}"
    return _cell(cell, width)


def _about(result: Table, marks: set[str]) -> str:
    legend = [f"{mark}: {text}" for mark, text in _LEGEND.items() if mark in marks]
    legend += [">=: a spread over the known cells only"] * any(c.partial for c in result.cells)
    if runs := sorted({cell.runs for cell in result.cells if cell.runs and cell.runs > 1}):
        legend.append(
            f"±: the standard deviation of {' or '.join(map(str, runs))} runs, beside their mean"
        )
    if any(cell.incomplete for cell in result.cells):
        legend.append("*: it rests on predictions that lack some encounters")
    label = result.metric_label
    about = [f"{label[0].upper()}{label[1:]}. {'; '.join(legend)}."]
    stated = result.sets if any(c.basis != "measured" for c in result.cells if c.basis) else {}
    for title, sets in (("Encounters", stated), ("Encounters measured", result.measured_sets)):
        if sizes := ", ".join(f"{name} {size:,}" for name, size in sets.items() if size):
            about.append(f"{title}: {sizes}.")
    about += [f"'{name}' pools {', '.join(sets)}." for name, sets in result.scopes.items()]
    return " ".join(about)


def view(result: Table) -> Iterator[Block]:
    if result.title:
        yield Heading(result.title)
    cells = {(cell.row, cell.column): cell for cell in result.cells}
    columns, marks = result.column_names, set(map(_mark, result.cells))
    marks |= {"r" for cell in result.cells if cell.origin == "measured" and cell.reported}
    width = max(map(len, marks)) + any(cell.incomplete for cell in result.cells)
    yield grid(
        ["", *columns],
        (
            [row, *(_with_reported(cells.get((row, column)), width) for column in columns)]
            for row in result.row_names
        ),
    )
    yield _about(result, marks)
    if beside := [cell for cell in result.cells if cell.reported is not None]:
        yield grid(
            ["Beside the reported", "", "Here", "Reported", "Difference", "Agrees"],
            (
                [
                    cell.row,
                    cell.column,
                    _cell(cell, width),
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
