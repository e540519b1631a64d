"""The five formats. In each, users' text stays text."""

import csv
import io
import json
import re
import textwrap
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence

from stylecode.core.result import Result
from stylecode.errors import InputError
from stylecode.render.document import Block, Grid, Heading, Verbatim
from stylecode.render.views import view

FORMATS = ("text", "json", "csv", "markdown", "latex")
WIDTH = 100
FORMULA = r"^ *[-=+@\t\r]"  # in CSV, an apostrophe goes before what a spreadsheet would run
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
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
    }
)
_NOT_IN_LATEX = re.compile(
    r"[^\x00-\u017e\u2013\u2014\u2018\u2019\u201c\u201d]|[«»ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų]"
)


def formatted(result: Result, format: str = "text") -> str:
    """Any result as text, json, csv, markdown or latex."""
    if format == "json":
        return json.dumps(result.to_dict(), indent=2, allow_nan=False) + "\n"
    if format == "csv":
        basis = {
            "inputs": " ".join(sources(result)),
            "notes": " ".join(note.message for note in result.notes),
            "signature": result.signature,
        }
        rows = [row | basis for row in result.rows()] or [basis]
        header = list(dict.fromkeys(key for row in rows for key in row))
        return _csv([header, *([row.get(key) for key in header] for row in rows)])
    if format not in FORMATS:
        raise InputError(f"format must be one of {', '.join(FORMATS)}.")
    if format == "latex":  # a paper takes the notes, and its source keeps the rest
        lines, told = footer(result), len(result.notes)
        comments = "\n".join(f"% {printable(line)}" for line in lines[told:])
        parts = [*map(_latex, [*view(result), lines[:told]]), comments]
        return "\n\n".join(filter(None, parts)) + "\n"
    return "\n\n".join(map(_WRITERS[format], [*view(result), footer(result)])) + "\n"


def sources(result: Result) -> Iterator[str]:
    for each in result.inputs:
        if each.code_columns:
            codes = each.code_columns
            codes = codes if len(codes) < 7 else (*codes[:3], "...", codes[-1])
            yield f"{each.role}: {each.name} (id: {each.id_column}; codes: {', '.join(codes)})"


def footer(result: Result) -> list[str]:
    read = list(dict.fromkeys(sources(result)))
    read = read if len(read) < 13 else [f"{len(read)} files were read; JSON lists their columns."]
    return [*(note.message for note in result.notes), *read, result.signature]


def printable(text: str) -> str:
    """Control characters spelt out, so that no input can move a cursor or start a line."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def _csv(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [f"'{cell}" if isinstance(cell, str) and re.match(FORMULA, cell) else cell for cell in row]
        for row in rows
    )
    return text.getvalue()


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    wide = sum(unicodedata.east_asian_width(char) in "WF" for char in text)
    return len(text) + wide - sum(unicodedata.combining(char) > 0 for char in text)


def _aligned(
    rows: Iterable[Sequence[str]], align: str, escape: Callable[[str], str]
) -> list[list[str]]:
    rows = [[escape(printable(cell)) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]

    def padded(cell: str, width: int, side: str) -> str:
        space = " " * (width - _width(cell))
        return cell + space if side == "l" else space + cell

    return [list(map(padded, row, widths, align)) for row in rows]


def _tiers(header: Sequence[str]) -> list[Sequence[str]]:
    """A header such as "Outpatient: gain" takes two lines."""
    if not any(": " in name for name in header):
        return [header]
    return list(zip(*(name.rpartition(": ")[::2] for name in header), strict=True))


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text, WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )


def _text(block: Block | list[str]) -> str:
    if isinstance(block, Grid):
        lines = []
        for *cells, last in _aligned([*_tiers(block.header), *block.rows], block.align, str):
            start = "  ".join(["", *cells, ""])
            room = max(WIDTH - _width(start), 30)
            parts = textwrap.wrap(last, room) if cells and block.align[-1] == "l" else [last]
            lines.append((start + f"\n{' ' * _width(start)}".join(parts)).rstrip())
        return "\n".join(filter(None, lines))
    if isinstance(block, list):
        return "\n".join(_wrapped(printable(line), "  ") for line in block)
    if isinstance(block, Verbatim):
        return "\n".join(map(printable, block.splitlines()))
    return _wrapped(printable(block))


def _markdown_text(text: str) -> str:
    marks = r"[\\`*\[\]<>|~&$#]|(?<![^\W_])_|_(?![^\W_])|:(?=//|\w+:)|(?<=www)\.|@"
    return re.sub(marks, r"\\\g<0>", text)


def _markdown_line(text: str) -> str:
    text = _markdown_text(printable(text)).lstrip()
    return re.sub(r"^(\d*)([-+=]|(?<=\d)[.)](?= ))", r"\1\\\2", text)


def _markdown(block: Block | list[str]) -> str:
    if isinstance(block, Grid):
        header, *rows = _aligned([block.header, *block.rows], block.align, _markdown_text)
        rule = [":--" if side == "l" else "--:" for side in block.align]
        return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
    if isinstance(block, list):
        return "\n".join(f"- {_markdown_line(line)}" for line in block)
    if isinstance(block, Verbatim):
        return textwrap.indent(_text(block), "    ")
    return ("### " if isinstance(block, Heading) else "") + _markdown_line(block)


def _latex_text(text: str) -> str:
    """Letters that pdfLaTeX's default fonts lack are shown by number."""
    text = re.sub(r"(?<![\w-])-(?=\d)", "$-$", text.translate(_LATEX))
    text = re.sub(r"(?<!\S)\\textgreater\{\}=(?=[\d:])", r"$\\geq$", text)
    text = re.sub(r"(?<![^\s(])'(?=\S)", "`", text)
    return _NOT_IN_LATEX.sub(_by_number, text)


def _by_number(match: re.Match[str]) -> str:
    return f"(U+{ord(match[0]):04X})"


def _tabular(block: Grid) -> str:
    """To fit the 345 points of a default article, the type shrinks, and then a column wraps."""
    tiers = _tiers(block.header)
    rows = [*tiers, *block.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    room = 345 - 5 * len(widths)
    size = "footnotesize" if 4.3 * sum(widths) < room else "scriptsize"
    cells = _aligned(rows, block.align, _latex_text)
    if 3.95 * sum(widths) > room:
        at = max(range(len(widths)), key=lambda i: widths[i] * (block.align[i] == "l"))
        points = max(room - 4.2 * (sum(widths) - widths[at]), 45)
        for row in cells:
            row[at] = rf"\parbox[t]{{{points:.0f}pt}}{{\raggedright {row[at].strip()}\strut}}"
    lines = [" & ".join(row) + r" \\" for row in cells]
    lines.insert(len(tiers), r"\hline")
    begin = rf"\noindent\begin{{tabular}}{{@{{}}{block.align}@{{}}}}"
    start = rf"\nobreak\smallskip{{\{size}\tabcolsep=2.5pt{begin}"
    return "\n".join([start, r"\hline", *lines, r"\hline", r"\end{tabular}\par}\smallskip"])


def _latex(block: Block | list[str]) -> str:
    """Plain LaTeX, which needs no package."""
    if isinstance(block, Grid):
        return _tabular(block)
    if isinstance(block, list | Verbatim):
        lines = block.splitlines() if isinstance(block, str) else block
        body = "\\\\\n".join(_latex_text(printable(line)) for line in lines if line.strip())
        return rf"{{\footnotesize\raggedright {body}\par}}" if body else ""
    text = _latex_text(printable(block))
    if isinstance(block, Heading):
        return rf"\medskip\noindent\parbox{{\linewidth}}{{\bfseries {text}}}\par\nobreak"
    return _wrapped(text)


_WRITERS = {"text": _text, "markdown": _markdown}
