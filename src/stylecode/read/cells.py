"""Step three: cells to codes.

A cell is empty, a code, or a list of codes in any usual notation. Cells of nothing but codes are
split in bulk. Only the others are looked at one by one.
"""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stylecode.core import arrays
from stylecode.core.arrays import Ints, Mask, Texts
from stylecode.core.codes import ANY_CODE, ICD9_DOTTED, ICD10, LETTERED, MODIFIER, SERVICE
from stylecode.core.column import Column
from stylecode.errors import quoted

MAX_CELL = 1_000_000  # characters; the whole of ICD-10-CM in one cell is 650,000
TOO_LONG = f"a cell has more than {MAX_CELL:,} characters, the limit. Check the file's quotes."

_MISSING = (
    r"n/?a|na_\w+|n\.a\.?|#n/a|na[nt]|null|nil|\\n|blank|not applicable"
    r"|(?:none|no codes?|no diagnos[ie]s)(?: (?:found|assigned|apply|applicable))?"
)
_EDGE = r"[\s;,|.?~<>\[\](){}'\"-]*"
_EMPTY = f"(?i)^{_EDGE}(?:{_MISSING}|\u2013|\u2014)?{_EDGE}$"
_is_empty = re.compile(_EMPTY).match
_PUNCTUATION = ";,|[](){}'\""
_TO_WORDS = bytes.maketrans(
    _PUNCTUATION.encode() + b"abcdefghijklmnopqrstuvwxyz",
    b" " * len(_PUNCTUATION) + b"ABCDEFGHIJKLMNOPQRSTUVWXYZ",
)
# What Python, numpy, R, Spark, spreadsheets and language models put around codes.
_WRAPPERS = (
    r"NP\.STR_\(|\b(?:\w*ARRAY|\w*SET|LIST|C)\(|CHARACTER\(0\)|,? ?DTYPE=[^)]*|\bU(?=')|\\(?=\")"
    r"|^=\"|```\w*|</?(?:ANSWER|CODES?|S)>|<\|\w+\|>|\bETC\b\.?"
    r"|^\W*(?:ICD\S* )?CODES?:|\bICD-?(?:9|10)-?(?:CM)?:|^\W*(?:FINAL )?ANSWER:"
    r"|^<\w+ARRAY>|\nLENGTH: [0-9]+, DTYPE: .*"
    r"|\((?:PRIMARY|PRINCIPAL|SECONDARY|(?:POA\W*)?[YNUW]|POA)\)"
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


def are_lists(cells: Texts) -> Mask:
    """Whether each cell holds codes and nothing else. A number such as 4019 counts as a code."""
    words = _translated(cells)
    word = rf"{ANY_CODE}(?:[\s:]{MODIFIER})*[.*!\x{{2020}}]?"
    between = r"(?:[\s/&+#^~]|AND\b|NP\.STR_)"
    return arrays.matching(words, rf"^(?:{between}|C |ARRAY )*{word}(?:{between}+{word})*\s*$")


def start_with_code(cells: Texts, lettered: bool = False) -> Mask:
    """Whether each cell starts with a code, give or take brackets, a bullet or a word such as
    "code". With `lettered`, it must be a code that no number could be taken for.
    """
    before = r"(?:[^\w.]|\w+[(_]|NP\.|```\w*|(?:ICD\S*)?CODES?\b|ICD[\w-]*:|[0-9]{1,2}[.)]\s)*"
    code = LETTERED if lettered else ANY_CODE
    return arrays.matching(cells, rf"(?i)^{before}{code}\.?(?:$|[^\w.])")


def hold_code(cells: Texts) -> Mask:
    """Whether each cell has, anywhere in it, a code that no number could be taken for."""
    return arrays.matching(cells, rf"(?i)(?:^|[^\w.-]){LETTERED}\.?(?:$|[^\w.])")


def with_modifiers(code: str, modifiers: Iterable[str]) -> str:
    """The code with these modifiers and its own, as a sorted set: "20610-59-RT".

    Each of `modifiers` is a cell, which may be empty or hold several. A code that takes no
    modifiers, such as E11.9, stays as it is.
    """
    if not re.fullmatch(f"{SERVICE}(?:-{MODIFIER})*", code):
        return code
    cells = [cell.upper().removesuffix(".0") for cell in modifiers if not is_empty(cell)]
    found = re.findall(MODIFIER, " ".join([code[5:], *cells]))
    return "-".join([code[:5], *sorted(set(found))])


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


def split(cells: Texts, extract: bool = False) -> Lists:
    too_long = arrays.ints(pc.binary_length(cells)) > MAX_CELL
    if too_long.any():
        raise CellError(TOO_LONG, int(too_long.argmax()))
    words = pc.ascii_split_whitespace(_translated(cells))
    codes = Column.of(words.flatten())
    is_code = arrays.matching(codes.values, f"^{ANY_CODE}$")
    ends = arrays.ints(words.offsets)
    without_codes = np.zeros(len(cells), np.bool_)
    if is_code.all():
        return Lists(codes, np.diff(ends), 0, without_codes)

    owner = np.repeat(np.arange(len(cells), dtype=np.int32), np.diff(ends))
    keep = is_code[codes.index]
    is_odd = ~is_code & ~arrays.matching(codes.values, r"^(NP\.STR_)?$")
    odd = arrays.distinct(owner[is_odd[codes.index]]) if is_odd.any() else owner[:0]
    parsed, described = [], 0
    for cell, content in zip(odd.tolist(), arrays.take(cells, odd).to_pylist(), strict=True):
        try:
            found, had_words = parse(content)
        except CellError as error:
            if not extract:
                raise CellError(str(error), cell) from None
            found, had_words = re.findall(rf"\b{LETTERED}\b", content), False
            without_codes[cell] = not found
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
    return Lists(
        codes.compact(), np.bincount(owner, minlength=len(cells)), described, without_codes
    )


def _translated(cells: Texts) -> Texts:
    """In upper case, with spaces for list punctuation."""
    _, offsets, data = cells.buffers()
    data = pa.py_buffer(data.to_pybytes().translate(_TO_WORDS) if data else b"")
    return pa.StringArray.from_buffers(len(cells), offsets, data, offset=cells.offset)


_is_code = re.compile(ANY_CODE).fullmatch
_TYPOGRAPHY = {
    **dict.fromkeys(map(ord, "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\u00ad")),
    **dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2013\u2014\u2212"), "-"),
    **dict.fromkeys(map(ord, "\u2018\u2019\u201c\u201d"), "'"),
    0x0009: " ",
    0x3001: ",",
    0x2022: ";",
}
_ITEMS = (
    r"[;|\r\n]|<BR ?/?>|\\N(?=.)|_X000D_|['\"]\s*,?\s*['\"]"
    # A comma may be part of a description, but not beside a code's own:
    r"|(?<=\)),(?= *[A-Z][0-9]{2})|(?<=[0-9]\)),"
    r"|,(?= *(?!B12|T1[0-2] )[A-Z][0-9]{2}[\w.]*[ :-]+[A-Z]{3})"
)
_MODIFIED = rf"\b{SERVICE}(?:(?: ?- ?| )[0-9A-Z]{{2}}(?![\w.]))+(?! *[A-Z]{{2}})"
_MANGLED = r"[0-9.]+E[+-][0-9]+|#[A-Z/0]+[!?]|#+|[0-9]{4}(?:-[0-9]{2}){2}[ 0-9:]*|[0-9]+-[A-Z]{3}"


def parse(cell: str) -> tuple[list[str], bool]:
    """The codes in a cell that holds more than codes, and whether descriptions were set aside."""
    text = unicodedata.normalize("NFKC", cell).upper().translate(_TYPOGRAPHY)
    text = re.sub("[*`\u2020]", "", re.sub(_WRAPPERS, " ", text))
    if re.search(r"[{,]\s*['\"][\w.]+['\"]\s*:", text):
        return _from_objects(text), False
    if found := re.search(r"(?<![\w.,])(?:[0-9]{3}|[A-Z][0-9]{2}),[0-9]{1,2}(?![\w.,])", text):
        raise CellError(f"{found[0]!r} may be a code with a decimal comma. Write it with a dot.")
    if found := re.search(rf"\b{SERVICE} [X\u00d7] ?[0-9](?![\w.])", text):
        raise CellError(f"{found[0]!r} may be units. Remove them, or hyphenate a modifier.")
    text = re.sub(_MODIFIED, lambda match: "-".join(re.findall(r"\w+", match[0])), text)
    codes, described, sentences = [], False, False
    for item in re.split(_ITEMS, text):
        item = re.sub(r"^\s*(?:-|[0-9]{1,2}[.)])(?:\s+|(?=[A-Z][0-9]{2}))", "", item)
        if code := _described(item):
            codes.append(code)
            described = True
            continue
        found_here = [code for part in item.split(",") for code in _codes_or_label(part)]
        phrases = any(" " in code for code in found_here)
        sentences |= phrases and (len(found_here) > 1 or item.strip().endswith((":", ".", "!")))
        codes += found_here
    shapes = {bool(_is_code(code)) for code in codes}
    if (described and False in shapes) or (sentences and True in shapes):
        raise CellError(_WORDS)
    return codes, described


def _from_objects(text: str) -> list[str]:
    """JSON, or Python's printing of it. Each field that holds a code must be named for codes."""
    if re.search(r"['\"]\w*(?:SCORE|CONFIDENCE|PROB)\w*['\"]\s*:|['\"]\s*:\s*[01]\.", text):
        raise CellError(_RANKED)
    fields = re.findall(r"['\"](\w+)['\"]\s*:\s*(\[[^\]{]*\]|'[^']*'|\"[^\"]*\")", text)
    chosen = [value for key, value in fields if re.search("CODE|ICD|DX|CPT|PRIMARY|SECONDARY", key)]
    coded = [value for value in chosen if re.match(rf"\W*{ANY_CODE}", value)]
    if not chosen or len(coded) < sum(bool(re.match(rf"\W*{LETTERED}", v)) for _, v in fields):
        raise CellError(_WORDS)
    return [code for value in coded or chosen for code in parse(value)[0]]


def _described(item: str) -> str | None:
    """The code in "E11.9 - Type 2 diabetes" or "Type 2 diabetes (E11.9)"."""
    item = item.strip(" []{}'\"")
    if match := re.fullmatch(rf"({ANY_CODE})(?:\s*[:=(]|\s|-(?=[A-Z]{{3}}))(.*)", item):
        code, words = match.groups()
    elif match := re.fullmatch(rf"(.*)(?:\(({ANY_CODE})\)\.?|\[({ANY_CODE}))", item):
        words, code = match[1], match[2] or match[3]
    else:
        return None
    if re.search(r"(?:^|\()[\s:=-]*(?:[01]?\.[0-9]+|[0-9.]+ ?%)[\s)]*$", words):
        raise CellError(_RANKED)
    if not re.search(r"\b(?!AND\b)[A-Z]{3}", words) or all(map(is_empty, words.split(","))):
        return None
    # A description may name a vitamin, a vertebra or a weight, but no code of the same kind.
    rival = ICD10 if code[0].isalpha() else ANY_CODE
    if re.search(rf"(?<![\w.])(?!B12\b|T1[0-2]\b)(?:{rival})(?!\w)", words):
        raise CellError(_WORDS)
    return code


def _codes_or_label(part: str) -> list[str]:
    """Codes apart by spaces or marks, valid or not. Anything else that is short is one label."""
    part = part.strip(f" {_PUNCTUATION}")
    if "..." in part:
        raise CellError("the list was cut short with '...'. Export it again in full.")
    if is_empty(part):
        return []
    if re.fullmatch(_MANGLED, part):
        raise CellError(
            f"{quoted(part)} is what a spreadsheet made of a code, and the code is lost. "
            "Format the column as text and export it again."
        )
    part = re.sub(r"^([0-9]|[0-9]{4,5})\.0$", r"\1", part).rstrip(".")  # once a float
    if re.fullmatch(r"(?:.*[:= ])?[01]?\.[0-9]+", part):
        raise CellError(_RANKED)
    words = [
        w.rstrip(".") for w in re.split(r"[\s/&+^~:#'\"\[\]()]+", part) if w not in ("", "AND")
    ]
    if words and all(
        _is_code(w) or (len(words) > 1 and re.match("[A-Z][0-9]{2}", w)) for w in words
    ):
        return words
    is_mixed = len(words) > 1 and any(re.fullmatch(f"{ICD10}|{ICD9_DOTTED}", w) for w in words)
    if is_mixed or len(words) > 5 or len(part) > 60:
        raise CellError(_WORDS)
    return [" ".join(part.split())]
