"""Markdown, as GitHub shows it."""

import re
import textwrap
from collections.abc import Iterable, Sequence

from stylecode.render.document import Block, Grid, Heading, Strong, Verbatim
from stylecode.render.writers.text import aligned, as_text, printable


def write(blocks: Iterable[Block], footer: Sequence[str]) -> str:
    last = "\n".join(f"- {_line(line)}" for line in footer)
    return "\n\n".join([*map(_block, blocks), last]) + "\n"


def _block(block: Block) -> str:
    if isinstance(block, Grid):
        cells = [list(map(_cell, row)) for row in (block.header, *block.rows)]
        header, *rows = aligned(cells, block.align)
        rule = [":--" if side == "l" else "--:" for side in block.align]
        return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
    if isinstance(block, Verbatim):
        return textwrap.indent(as_text(block), "    ")
    return ("### " if isinstance(block, Heading) else "") + _line(block)


def _cell(cell: str) -> str:
    text = _escaped(cell)
    return f"**{text.strip()}**" if isinstance(cell, Strong) and text.strip() else text


def _escaped(text: str) -> str:
    marks = r"[\\`*\[\]<>|~&$#]|(?<![^\W_])_|_(?![^\W_])|:(?=//|\w+:)|(?<=www)\.|@"
    return re.sub(marks, r"\\\g<0>", printable(text))


def _line(text: str) -> str:
    text = _escaped(text).lstrip()
    return re.sub(r"^(\d*)([-+=]|(?<=\d)[.)](?= ))", r"\1\\\2", text)
