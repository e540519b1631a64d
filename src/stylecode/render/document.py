"""A result as a reader sees it: paragraphs and tables of plain text, which each format escapes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from stylecode.core.interval import Interval
from stylecode.core.scale import percent


class Heading(str):
    pass


class Verbatim(str):
    """Text whose lines are kept as they are."""


@dataclass(frozen=True)
class Grid:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str  # "l" or "r" for each column


Block = str | Grid


def grid(header: Sequence[str], rows: Iterable[Sequence[object]], align: str = "l") -> Grid:
    """Columns past those in `align` are set right. Whole numbers get their commas."""
    cells = [[f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row] for row in rows]
    return Grid(header, cells, align.ljust(len(header), "r"))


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
