"""Plain text for a terminal, and the layout that Markdown and LaTeX share with it."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from stylecode.render.document import Block, Grid, Verbatim

WIDTH = 100
_NARROWEST = 20  # of a column that wraps
_CONTROLS = r"\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
_IN_A_LINE, _IN_LINES = re.compile(rf"[\t\n{_CONTROLS}]"), re.compile(f"[{_CONTROLS}]")


def printable(text: str, *, lines: bool = False) -> str:
    """Control characters spelt out, so that no input can move a cursor or start a line.

    With `lines`, line breaks and tabs stay.
    """
    return (_IN_LINES if lines else _IN_A_LINE).sub(lambda match: ascii(match[0])[1:-1], text)


def write(blocks: Iterable[Block], footer: Sequence[str]) -> str:
    last = "\n".join(wrapped(printable(line), "  ") for line in footer)
    return "\n\n".join([*map(as_text, blocks), last]) + "\n"


def as_text(block: Block) -> str:
    if isinstance(block, Grid):
        return _table(block)
    if isinstance(block, Verbatim):
        return "\n".join(map(printable, block.splitlines()))
    return wrapped(printable(block))


def _table(grid: Grid) -> str:
    """Columns of text wrap, the widest first, until the table fits."""
    rows = [list(map(printable, row)) for row in (*tiers(grid.header), *grid.first_rows)]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    texts = [i for i, side in enumerate(grid.align) if side == "l"]
    for _ in range(sum(widths) + 2 * len(widths) - WIDTH if texts else 0):
        widest = max(texts, key=widths.__getitem__)
        widths[widest] -= widths[widest] > _NARROWEST

    def folded(cell: str, width: int) -> list[str]:
        if _width(cell) <= width:
            return [cell]
        return textwrap.wrap(cell, width, break_long_words=False, break_on_hyphens=False)

    lines = [line for row in rows for line in zip_longest(*map(folded, row, widths), fillvalue="")]
    table = ["  ".join(["", *cells]).rstrip() for cells in aligned(lines, grid.align)]
    return "\n".join(filter(None, [*table, grid.more and f"  {grid.more}"]))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    wide = sum(unicodedata.east_asian_width(char) in "WF" for char in text)
    return len(text) + wide - sum(unicodedata.combining(char) > 0 for char in text)


def aligned(rows: Sequence[Sequence[str]], align: str) -> list[list[str]]:
    """Each cell padded to the width of its column."""
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]

    def padded(cell: str, width: int, side: str) -> str:
        space = " " * (width - _width(cell))
        return cell + space if side == "l" else space + cell

    return [list(map(padded, row, widths, align)) for row in rows]


def tiers(header: Sequence[str]) -> list[Sequence[str]]:
    """A header such as "Outpatient: gain" takes two lines."""
    if not any(": " in name for name in header):
        return [header]
    return list(zip(*(name.rpartition(": ")[::2] for name in header), strict=True))


def wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text, WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
