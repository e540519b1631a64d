"""Cells to codes, and what can be asked of a whole column of cells.

Cells of nothing but codes are split in bulk. Only the others go through the grammar in `notation`.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stylecode.core import arrays
from stylecode.core.arrays import Ints, Mask, Texts
from stylecode.core.codes import ANY_CODE, LETTERED, MODIFIER, SERVICE, Shape, shape, spelling
from stylecode.core.column import Column
from stylecode.read import notation
from stylecode.read.notation import CellError as CellError
from stylecode.read.notation import is_empty as is_empty
from stylecode.read.prose import LOOKALIKE

MAX_CELL = 1_000_000  # characters; the whole of ICD-10-CM in one cell is 650,000
TOO_LONG = f"a cell has more than {MAX_CELL:,} characters, the limit. Check the file's quotes."

_PUNCTUATION = b";,|[](){}'\""
_TO_WORDS = bytes.maketrans(
    _PUNCTUATION + b"abcdefghijklmnopqrstuvwxyz",
    b" " * len(_PUNCTUATION) + b"ABCDEFGHIJKLMNOPQRSTUVWXYZ",
)


def empty(cells: Texts) -> Mask:
    return arrays.matching(cells, notation.EMPTY)


def start_with_code(cells: Texts, lettered: bool = False) -> Mask:
    """Whether each cell starts with a code, give or take brackets, a bullet or a word such as
    "code". With `lettered`, it must be a code that no number could be taken for.
    """
    before = r"(?:[^\w.]|\w+[(_]|NP\.|```\w*|(?:ICD\S*)?CODES?\b|ICD[\w-]*:|[0-9]{1,2}[.)]\s)*"
    code = LETTERED if lettered else ANY_CODE
    return _having(cells, rf"(?i)^{before}{code}\.?(?:$|[^\w.])")


def hold_code(cells: Texts) -> Mask:
    """Whether each cell has, anywhere in it, a code that no number could be taken for."""
    return _having(cells, rf"(?i)(?:^|[^\w.-]){LETTERED}\.?(?:$|[^\w.])")


def _having(cells: Texts, code: str) -> Mask:
    """Which cells match, but not by a vitamin or a vertebra among words."""
    found = arrays.matching(cells, code).copy()
    lookalike = rf"(?i)\b{LOOKALIKE}(?:-\w+)? [a-z]{{2}}|[a-z]{{2}} {LOOKALIKE}(?:$|[^\w.]|\.\B)"
    if found.any() and (doubted := found & arrays.matching(cells, lookalike)).any():
        rest = pc.replace_substring_regex(
            arrays.take(cells, np.flatnonzero(doubted)), lookalike, " word "
        )
        found[doubted] = arrays.matching(rest, code)
    return found


def with_modifiers(code: str, modifiers: Iterable[str]) -> str:
    """The code with these modifiers and its own, as a sorted set: "20610-59-RT".

    Each of `modifiers` is a cell, which may be empty or hold several. A code that takes no
    modifiers, such as E11.9, stays as it is.
    """
    if not re.fullmatch(f"{SERVICE}(?:-{MODIFIER})*", code):
        return code
    cells = [cell.upper().removesuffix(".0") for cell in modifiers if not is_empty(cell)]
    return spelling("-".join([code, *re.findall(MODIFIER, " ".join(cells))]))


@dataclass(frozen=True)
class Lists:
    """The codes of each cell: `lengths[i]` of `codes` belong to cell i, in order."""

    codes: Column
    lengths: Ints
    described: int  # cells in which a description followed a code
    without_codes: Mask  # per cell: it is prose, and --extract found no code in it

    def of(self, column: Column) -> tuple[Column, Ints | slice]:
        """The codes of a column of these cells, and the row that each stands in."""
        if (self.lengths == 1).all():
            if np.array_equal(self.codes.index, np.arange(len(self.lengths))):
                return Column(self.codes.values, column.index), slice(None)
            return self.codes.where(column.index), slice(None)
        rows = np.flatnonzero((self.lengths > 0).take(column.index)).astype(np.int32)
        cells = column.index.take(rows)
        starts = (np.cumsum(self.lengths) - self.lengths).astype(np.int32).take(cells)
        if self.lengths.max(initial=0) <= 1:
            return self.codes.where(starts), rows
        lengths = self.lengths[cells]
        return self.codes.where(arrays.spans(starts, lengths)), np.repeat(rows, lengths)


def split(cells: Texts, extract: bool = False) -> Lists:
    """The codes of each cell. Prose is a CellError, unless codes are to be extracted from it."""
    for long in np.flatnonzero(arrays.sizes(cells) > MAX_CELL).tolist():
        if pc.utf8_length(cells[long]).as_py() > MAX_CELL:
            raise CellError(TOO_LONG, long)
    words = pc.ascii_split_whitespace(arrays.translated(cells, _TO_WORDS))
    codes, lengths = Column.of(words.flatten()), np.diff(arrays.ints(words.offsets))
    kind = arrays.by_outline(codes.values, _kind)
    if (kind == _CODE).all():
        return Lists(codes, lengths, 0, np.zeros(len(cells), np.bool_))

    owner = np.repeat(np.arange(len(cells), dtype=np.int32), lengths)
    is_plain = np.ones(len(cells), np.bool_)
    is_plain[owner[(kind == _OTHER)[codes.index]]] = False
    others = np.flatnonzero(~is_plain)
    parsed = _Parsed(cells, others, extract)
    kept = (kind != _NOTHING)[codes.index] & is_plain[owner]
    if kept.any() or any(shape(token) for tokens in parsed.tokens for token in tokens):
        parsed.refuse_words()

    respelt = np.flatnonzero(kind == _TO_RESPELL)
    texts = [
        spelling(word.rstrip(notation.MARKS))
        for word in arrays.take(codes.values, respelt).to_pylist()
    ]
    texts += [token for tokens in parsed.tokens for token in tokens]
    place = np.arange(len(codes.values) + len(texts), dtype=np.int32)
    place[respelt] = place[len(codes.values) : len(codes.values) + len(respelt)]
    index = np.concatenate([place[codes.index[kept]], place[len(codes.values) + len(respelt) :]])
    owner = np.concatenate(
        [owner[kept], np.repeat(others, np.fromiter(map(len, parsed.tokens), np.int32))]
    )
    values = pa.concat_arrays([codes.values, arrays.texts(texts)])
    codes = Column(values, index[np.argsort(owner, kind="stable")]).recoded(values).compact()
    lengths = np.bincount(owner, minlength=len(cells))
    return Lists(codes, lengths, parsed.described, parsed.without_codes)


# What a word between list punctuation is.
_CODE, _TO_RESPELL, _NOTHING, _OTHER = range(4)


@lru_cache(1 << 12)
def _kind(word: str) -> int:
    if word in ("", "NP.STR_"):
        return _NOTHING
    code = word.rstrip(notation.MARKS)
    if shape(code) is Shape.LABEL:
        return _OTHER
    return _TO_RESPELL if code != word or code.count("-") > 1 or spelling(code) != code else _CODE


class _Parsed:
    """The chosen cells, each read by itself."""

    def __init__(self, cells: Texts, chosen: Ints, extract: bool) -> None:
        self.chosen: list[int] = chosen.tolist()
        self.tokens: list[list[str]] = []
        self.described = 0
        self.without_codes = np.zeros(len(cells), np.bool_)
        for cell, text in zip(self.chosen, arrays.take(cells, chosen).to_pylist(), strict=True):
            try:
                if extract:
                    tokens, described, self.without_codes[cell] = notation.extract(text)
                else:
                    tokens, described = notation.parse(text)
            except CellError as error:
                raise CellError(str(error), cell) from None
            self.tokens.append(list(map(spelling, tokens)))
            self.described += described

    def refuse_words(self) -> None:
        """Several words are a list of labels only in a column that has no codes."""
        for cell, tokens in zip(self.chosen, self.tokens, strict=True):
            if notation.is_loose_talk(tokens):
                raise CellError(notation.PROSE, cell)
