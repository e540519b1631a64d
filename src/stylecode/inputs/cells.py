"""Step three: cells to codes.

A cell is empty, a code, or a list of codes in any usual notation. Cells of nothing but codes are
split in bulk. Only the others are looked at one by one.
"""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stylecode import arrays
from stylecode.arrays import Ints, Mask, Texts
from stylecode.codes import ANY_CODE, CPT, ICD10
from stylecode.errors import quoted
from stylecode.inputs.table import MAX_CELL, TOO_LONG, Column

MISSING = r"n/?a|n\.a\.?|#n/a|<na>|nan|null|\(null\)|none|nil|\\n|no codes?|\(blank\)"
_EMPTY = rf"(?i)^[\s;,|.?\[\](){{}}'\"–—-]*(?:{MISSING})?[\s;,|.\[\](){{}}'\"]*$"  # noqa: RUF001
_is_empty = re.compile(_EMPTY).match
_PUNCTUATION = ";,|[](){}'\""
_TO_WORDS = bytes.maketrans(
    _PUNCTUATION.encode() + b"abcdefghijklmnopqrstuvwxyz",
    b" " * len(_PUNCTUATION) + b"ABCDEFGHIJKLMNOPQRSTUVWXYZ",
)
_WRAPPERS = (
    r"NP\.STR_\(|\b(?:ARRAY|SET|FROZENSET|LIST|C)\(|CHARACTER\(0\)|,? ?DTYPE=[^)]*|^=\"|```\w*"
)
_RANKED = (
    "the cell has a score beside a code, so this is a ranking. Give each code and its score a "
    "column, then choose with --threshold or --top-k. If it is a code, restore its leading zero."
)
_WORDS = "the cell holds text that is not a list of codes. Keep codes apart from other text."


class CellError(Exception):
    """A cell that cannot be read. `cell` is its position."""

    def __init__(self, problem: str, cell: int = 0) -> None:
        super().__init__(problem)
        self.cell = cell


def is_empty(cell: str) -> bool:
    return not cell or (len(cell) < 100 and bool(_is_empty(cell)))


def empty(cells: Texts) -> Mask:
    return arrays.matching(cells, _EMPTY)


@dataclass(frozen=True)
class Lists:
    """The codes of each cell: `lengths[i]` of `codes` belong to cell i, in order."""

    codes: Column
    lengths: Ints
    described: int  # cells in which a description followed a code

    def of(self, column: Column) -> tuple[Column, Ints | slice]:
        """The codes of a column of these cells, and the row that each stands in."""
        if (self.lengths == 1).all():
            if (
                len(self.codes.values) == len(self.lengths)
                and (np.diff(self.codes.index) == 1).all()
            ):
                return Column(self.codes.values, column.index), slice(None)
            return self.codes.where(column.index), slice(None)
        rows = np.flatnonzero((self.lengths > 0)[column.index]).astype(np.int32)
        cells = column.index[rows]
        starts = (np.cumsum(self.lengths) - self.lengths).astype(np.int32)[cells]
        if self.lengths.max(initial=0) <= 1:
            return self.codes.where(starts), rows
        lengths = self.lengths[cells]
        return self.codes.where(arrays.spans(starts, lengths)), np.repeat(rows, lengths)


def split(cells: Texts) -> Lists:
    too_long = arrays.ints(pc.binary_length(cells)) > MAX_CELL
    if too_long.any():
        raise CellError(TOO_LONG, int(too_long.argmax()))
    words = pc.ascii_split_whitespace(_translated(cells))
    codes = Column.of(words.flatten())
    is_code = arrays.matching(codes.values, f"^{ANY_CODE}$")
    ends = arrays.ints(words.offsets)
    if is_code.all():
        return Lists(codes, np.diff(ends), 0)

    owner = np.repeat(np.arange(len(cells), dtype=np.int32), np.diff(ends))
    keep = is_code[codes.index]
    is_odd = ~is_code & ~arrays.matching(codes.values, r"^(NP\.STR_)?$")
    odd = arrays.distinct(owner[is_odd[codes.index]]) if is_odd.any() else owner[:0]
    parsed, described = [], 0
    for cell, content in zip(odd.tolist(), arrays.take(cells, odd).to_pylist(), strict=True):
        try:
            found, had_words = parse(content)
        except CellError as error:
            raise CellError(str(error), cell) from None
        parsed.append(found)
        described += had_words
    if parsed:
        keep &= ~np.isin(owner, odd)
    owner, codes = owner[keep], codes.where(keep)
    if extra := [code for found in parsed for code in found]:
        owner = np.concatenate([owner, np.repeat(odd, [len(found) for found in parsed])])
        by_cell = np.argsort(owner, kind="stable")
        index = np.concatenate([codes.index, len(codes.values) + np.arange(len(extra))])
        values = pa.concat_arrays([codes.values, arrays.texts(extra)])
        codes = Column(values, index[by_cell]).recoded(values)
    return Lists(codes.compact(), np.bincount(owner, minlength=len(cells)), described)


def _translated(cells: Texts) -> Texts:
    """In upper case, with spaces for list punctuation."""
    _, offsets, data = cells.buffers()
    data = pa.py_buffer(data.to_pybytes().translate(_TO_WORDS) if data else b"")
    return pa.StringArray.from_buffers(len(cells), offsets, data, offset=cells.offset)


_is_code = re.compile(ANY_CODE).fullmatch
_TYPOGRAPHY = {
    **dict.fromkeys(map(ord, "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\u00ad*`")),
    **dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2013\u2014\u2212"), "-"),
    **dict.fromkeys(map(ord, "\u2018\u2019\u201c\u201d"), "'"),
    **dict.fromkeys(map(ord, "\u00a0\u202f\u3000\t"), " "),
    **dict.fromkeys(map(ord, "\uff0c\u3001"), ","),
}


def parse(cell: str) -> tuple[list[str], bool]:
    """The codes in a cell that holds more than codes, and whether descriptions were set aside."""
    text = re.sub(_WRAPPERS, " ", cell.upper().translate(_TYPOGRAPHY)).replace("_X000D_", "")
    if re.search(r"[{,]\s*['\"]\w+['\"]\s*:", text):
        return _from_objects(text), False
    if re.fullmatch(r"\s*(?:[0-9]{3}|[A-Z][0-9]{2}),[0-9]{1,2}\s*", text):
        raise CellError(
            f"{quoted(cell)} may be one code with a decimal comma. Write it with a dot."
        )
    text = re.sub(
        rf"\b({CPT})((?: ?- ?| )[0-9A-Z]{{2}}(?![\w.]))+(?! *[A-Z]{{2}})", _modified, text
    )
    codes, described, labelled = [], False, False
    for item in re.split(r"[;|\r\n]|['\"]\s*,?\s*['\"]", text):
        item = re.sub(r"^\s*(?:[-\u2022]|[0-9]{1,2}[.)])\s+|\bICD-?(?:9|10)-?(?:CM)?:", "", item)
        if code := _described(item):
            codes.append(code)
            described = True
            continue
        for part in item.split(","):
            found = _codes_or_label(part)
            codes += found
            labelled |= not all(map(_is_code, found))
    if described and labelled:
        raise CellError(_WORDS)
    return codes, described


def _modified(match: re.Match[str]) -> str:
    """A modifier is part of its CPT code, however it is attached."""
    return "-".join(re.findall(r"\w+", match[0]))


def _from_objects(text: str) -> list[str]:
    if re.search(r"['\"]\w*(?:SCORE|CONFIDENCE|PROB)\w*['\"]\s*:|['\"]\s*:\s*[01]\.", text):
        raise CellError(_RANKED)
    key = r"['\"](?:\w*CODES?|ICD\w*)['\"]\s*:\s*"
    values = re.findall(key + r"(\[[^\]{]*\]|'[^']*'|\"[^\"]*\")", text)
    if not values:
        raise CellError(_WORDS)
    return [code for value in values for code in parse(value)[0]]


def _described(item: str) -> str | None:
    """The code in "E11.9 - Type 2 diabetes" or "Type 2 diabetes (E11.9)"."""
    item = item.strip(" []{}'\"")
    if match := re.fullmatch(rf"({ANY_CODE})(?:\s*[:=(]|\s|-(?=[A-Z]{{3}}))(.*)", item):
        code, words = match.groups()
    elif match := re.fullmatch(rf"(.*)\(({ICD10})\)\.?", item):
        words, code = match.groups()
    else:
        return None
    if re.fullmatch(r"[\s:=(-]*(?:[01]?\.[0-9]+|[0-9.]+ ?%)[\s)]*", words):
        raise CellError(_RANKED)
    if not re.search("[A-Z]{3}", words) or all(map(is_empty, words.split(","))):
        return None
    others = filter(_is_code, (word.strip(".") for word in re.findall(r"[\w.]+", words)))
    if any(not re.fullmatch("B12|T1[0-2]", word) for word in others):  # a vitamin, or a vertebra
        raise CellError(_WORDS)
    return code


def _codes_or_label(part: str) -> list[str]:
    """Codes apart by spaces or slashes. Anything else that is short is one label."""
    part = part.strip(f" {_PUNCTUATION}")
    if "..." in part or "\u2026" in part:
        raise CellError("the list was cut short with '...'. Export it again in full.")
    if is_empty(part):
        return []
    if re.fullmatch(r"[0-9.]+E[+-][0-9]+|#[A-Z/0]+[!?]|#+|[0-9]{4}-[0-9]{2}-[0-9]{2}.{0,9}", part):
        raise CellError(
            f"{quoted(part)} is what a spreadsheet made of a code, and the code is lost. "
            "Format the column as text and export it again."
        )
    if re.fullmatch(r"(?:.*[:=] ?)?[01]?\.[0-9]+", part):
        raise CellError(_RANKED)
    words = [w.rstrip(".") for w in re.split(r"[\s/&+'\"\[\]()]+", part) if w not in ("", "AND")]
    words = [re.sub(r"^([0-9]{4,5})\.0$", r"\1", word) for word in words]  # once a float
    if all(map(_is_code, words)):
        return words
    if len(words) > 1 and any(re.fullmatch(ICD10, word) for word in words):
        raise CellError(_WORDS)
    if len(words) > 5 or len(part) > 60:
        raise CellError(_WORDS)
    return [" ".join(re.sub(r"^([0-9]+)\.0$", r"\1", part).rstrip(".").split())]
