"""Plain LaTeX, which needs no package."""

import re
from collections.abc import Iterable, Sequence

from stylecode.render.document import Block, Grid, Heading, Strong, Verbatim
from stylecode.render.writers.text import aligned, as_text, printable, tiers, wrapped

_LATEX = str.maketrans(
    {
        **{char: f"\\{char}" for char in "&%$#_{}"},
        **{char: f"{{{char}}}" for char in "[]*"},  # these would be arguments of a preceding \\
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
    }
)
_NOT_IN_LATEX = re.compile(
    r"[^\x00-\u017e\u2013\u2014\u2018\u2019\u201c\u201d]|[«»ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų]"
)


def write(blocks: Sequence[Block], notes: Sequence[str], basis: Sequence[str]) -> str:
    """A paper takes the notes, and its source keeps the files and the signature, as comments.

    If a table is marked as the one for a paper, everything else is a comment too.
    """
    chosen = next((each for each in blocks if isinstance(each, Grid) and each.for_paper), None)
    if chosen is None:
        parts = [*map(_block, blocks), _small_lines(notes), _comments(basis)]
    else:
        prose = (_comments(as_text(each).splitlines()) for each in blocks if each is not chosen)
        parts = [_tabular(chosen), "\n%\n".join([*prose, _comments([*notes, *basis])])]
    return "\n\n".join(filter(None, parts)) + "\n"


def _block(block: Block) -> str:
    if isinstance(block, Grid):
        table = rf"\nobreak\smallskip{_tabular(block)}\smallskip"
        hidden = len(block.rows) - len(block.first_rows)
        return f"{table}\n{_small_lines([f'And {hidden:,} more.'])}" if hidden else table
    if isinstance(block, Verbatim):
        return _small_lines(block.splitlines())
    text = _escaped(block)
    if isinstance(block, Heading):
        return rf"\medskip\noindent\parbox{{\linewidth}}{{\bfseries {text}}}\par\nobreak"
    return wrapped(text)


def _comments(lines: Iterable[str]) -> str:
    return "\n".join(f"% {printable(line)}" for line in lines)


def _small_lines(lines: Iterable[str]) -> str:
    body = "\\\\\n".join(_escaped(line) for line in lines if line.strip())
    return rf"{{\footnotesize\raggedright {body}\par}}" if body else ""


def _cell(cell: str) -> str:
    return rf"\textbf{{{_escaped(cell)}}}" if isinstance(cell, Strong) else _escaped(cell)


def _escaped(text: str) -> str:
    """Letters that pdfLaTeX's default fonts lack are shown by number."""
    text = re.sub(r"(?<![\w-])-(?=\d)", "$-$", printable(text).translate(_LATEX))
    text = re.sub(r"(?<!\S)\\textgreater\{\}=(?=[\d:])", r"$\\geq$", text)
    text = re.sub(r"(?<![^\s(])'(?=\S)", "`", text)
    return _NOT_IN_LATEX.sub(_by_number, text)


def _by_number(match: re.Match[str]) -> str:
    return f"(U+{ord(match[0]):04X})"


def _tabular(block: Grid) -> str:
    """A table that fits the 345 points of a default article.

    To that end the type shrinks, then deviations go under their means, and then a column wraps.
    """
    header = tiers(block.header)
    rows = [*header, *(block.rows if block.for_paper else block.first_rows)]
    room = 345 - 5 * len(block.header)
    if 3.95 * sum(_widths(rows)) > room:
        rows = [line for row in rows for line in _stacked(row)]
    widths = _widths(rows)
    size = "footnotesize" if 4.3 * sum(widths) < room else "scriptsize"
    cells = aligned([list(map(_cell, row)) for row in rows], block.align)
    if 3.95 * sum(widths) > room:
        at = max(range(len(widths)), key=lambda i: widths[i] * (block.align[i] == "l"))
        points = max(room - 4.2 * (sum(widths) - widths[at]), 45)
        for row in cells:
            row[at] = rf"\parbox[t]{{{points:.0f}pt}}{{\raggedright {row[at].strip()}\strut}}"
    lines = [" & ".join(row) + r" \\" for row in cells]
    lines.insert(len(header), r"\hline")
    begin = rf"\noindent\begin{{tabular}}{{@{{}}{block.align}@{{}}}}"
    start = rf"{{\{size}\tabcolsep=2.5pt{begin}"
    return "\n".join([start, r"\hline", *lines, r"\hline", r"\end{tabular}\par}"])


def _widths(rows: Sequence[Sequence[str]]) -> list[int]:
    return [max(map(len, column)) for column in zip(*rows, strict=True)]


def _stacked(row: Sequence[str]) -> list[Sequence[str]]:
    """A row with cells such as "74.6 ± 2.9" as two: the means, and their deviations."""
    found = [re.fullmatch(r"([-+]?[\d.]+) ± ([\d.]+)(.*)", cell) for cell in row]
    if not any(found):
        return [row]
    means = [type(cell)(at[1] + at[3]) if at else cell for cell, at in zip(row, found, strict=True)]
    return [means, [f"±{at[2]}" if at else "" for at in found]]
