"""A result as a reader sees it: paragraphs and tables of plain text, which each format escapes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from stylecode.core.interval import Interval
from stylecode.core.scale import percent


class Heading(str):
    pass


class Verbatim(str):
    """Text whose lines are kept as they are."""


class Strong(str):
    """A cell in bold, in the formats that have it."""


@dataclass(frozen=True)
class Grid:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str  # "l" or "r" for each column
    limit: int | None = None  # the rows that a screen shows; Markdown and workbooks give all
    for_paper: bool = False  # LaTeX output is this table alone, with the rest in comments

    @property
    def first_rows(self) -> Sequence[Sequence[str]]:
        return self.rows[: self.limit]

    @property
    def more(self) -> str:
        """What to say under `first_rows`, if they are not all."""
        hidden = len(self.rows) - len(self.first_rows)
        told = f"... and {hidden:,} more. For all, add --format markdown or -o FILE.xlsx."
        return told if hidden else ""


Block = str | Grid


def grid(
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    align: str = "l",
    *,
    limit: int | None = None,
    for_paper: bool = False,
) -> Grid:
    """Columns past those in `align` are set right. Whole numbers get their commas."""
    cells = [list(map(_cell, row)) for row in rows]
    return Grid(header, cells, align.ljust(len(header), "r"), limit, for_paper)


def _cell(value: object) -> str:
    if isinstance(value, str):
        return value
    return f"{value:,}" if isinstance(value, int) else str(value)


def span(interval: Interval) -> str:
    return "" if interval.low is None else f"{percent(interval.low)} to {percent(interval.high)}"


def with_interval(interval: Interval) -> str:
    return "" if interval.low is None else f" (95% interval {span(interval)})"


def share(value: float | None) -> str:
    return "undefined" if value is None else f"{percent(value)}%"


def under_or_over(gap: float, what: str) -> str:
    """How far a score is from `what`, given how far it is under it."""
    if percent(gap) == "0.0":
        return f"level with {what}"
    return f"{percent(abs(gap))} points {'under' if gap > 0 else 'over'} {what}"
