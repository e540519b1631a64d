"""A fragment of HTML, which takes its style from the notebook that shows it."""

from collections.abc import Iterable, Sequence
from html import escape

from stylecode.render.document import Block, Grid, Heading, Strong, Verbatim
from stylecode.render.writers.text import as_text, printable

_NO_MATHS = "tex2jax_ignore mathjax_ignore"  # or a notebook typesets what is between dollar signs


def write(blocks: Iterable[Block], footer: Sequence[str]) -> str:
    last = f"<p><small>{'<br>'.join(map(_escaped, footer))}</small></p>"
    return "\n".join([f'<div class="{_NO_MATHS}">', *map(_block, blocks), last, "</div>"])


def _block(block: Block) -> str:
    if isinstance(block, Grid):
        header = _row("th", block.header, block.align)
        rows = "\n".join(_row("td", row, block.align) for row in block.first_rows)
        table = f"<table>\n<thead>{header}</thead>\n<tbody>{rows}</tbody>\n</table>"
        hidden = len(block.rows) - len(block.first_rows)
        more = f'And {hidden:,} more. For all, print stylecode.formatted(result, "markdown").'
        return table + (_block(more) if hidden else "")
    if isinstance(block, Verbatim):
        return f"<pre>{escape(as_text(block))}</pre>"
    tag = "h4" if isinstance(block, Heading) else "p"
    return f"<{tag}>{_escaped(block)}</{tag}>"


def _row(tag: str, cells: Sequence[str], align: str) -> str:
    sides = ("left" if side == "l" else "right" for side in align)
    shown = (
        f'<{tag} style="text-align: {side}">{_escaped(cell)}</{tag}>'
        for cell, side in zip(cells, sides, strict=True)
    )
    return f"<tr>{''.join(shown)}</tr>"


def _escaped(text: str) -> str:
    safe = escape(printable(text))
    return f"<strong>{safe}</strong>" if isinstance(text, Strong) else safe
