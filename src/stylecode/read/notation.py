"""One cell to its codes. A cell follows this grammar, or else it is prose.

    cell   = object | line, line, ...     lines end at a line break, a bar, or a pair of quotes
    line   = entry, entry, ...            entries end at a comma or a semicolon
    entry  = code code ...                E11.9 I10    E11.9/I10    E11.9 and I10
           | code description             I10 - Hypertension, essential
           | description code             Hypertension (I10)    Hypertension: I10
           | token                        anything short without a space: a wrong answer
    object = JSON, or Python's printing of it, with the codes in fields that are named for them

A description may run over commas and semicolons. It names no other code, and is no sentence.

Every pattern here takes time in proportion to the cell's length: a repeat that may fail is bounded
or possessive.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from stylecode.core.codes import (
    ANY_CODE,
    CPT,
    ICD9_DOTTED,
    LETTERED,
    SERVICE,
    Shape,
    shape,
)
from stylecode.errors import quoted
from stylecode.read import prose
from stylecode.read.prose import LOOKALIKE, UNIT, YEAR


class CellError(Exception):
    """A cell that cannot be read. `cell` is its position."""

    def __init__(self, problem: str, cell: int = 0) -> None:
        super().__init__(problem)
        self.cell = cell


class NoList(CellError):
    """A cell that is no list of codes, but in which --extract may find some."""


PROSE = (
    "the cell holds text that is not a list of codes. Keep codes apart from other text, or find "
    "the codes in it with --extract."
)
_RANKED = (
    "the cell has a score beside a code, so this is a ranking. Give each code and its score a "
    "column, then choose with --threshold or --top-k. If it is a code, restore its leading zero."
)

_MISSING = (
    r"n/?a|na_\w+|n\.a\.?|#n/a|na[nt]|null|nil|\\n|blank|not applicable"
    r"|(?:none|no codes?|no diagnos[ie]s)(?: (?:found|assigned|apply|applicable))?"
)
_EDGE = r"[\s;,|.?~<>\[\](){}'\"-]*"
EMPTY = f"(?i)^{_EDGE}(?:(?:{_MISSING}|\u2013|\u2014){_EDGE})?$"
MARKS = "*!+\u2020\u2021"  # of national editions: the dagger and asterisk, and their stand-ins

_TYPOGRAPHY = {
    **dict.fromkeys(map(ord, "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\u00ad")),
    **dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2013\u2014\u2212"), "-"),
    **dict.fromkeys(map(ord, "\u2018\u2019\u201c\u201d"), "'"),
    ord("\u3001"): ",",
    ord("\u2022"): "\n",
}
# What stands around codes, and says nothing.
_WRAPPERS = "|".join(
    [
        # Python, numpy, pandas, R and Spark
        r"NP\.STR_\(|\b(?:\w{0,12}ARRAY|(?:FROZEN)?SET|LIST|C)\(|CHARACTER\(0\)|\bU(?=')",
        r",? ?DTYPE=[^)]*|^<\w{1,40}ARRAY>|\nLENGTH: [0-9]{1,9}, DTYPE: .*",
        # Spreadsheets
        r"^=\"|(?<=-[0-9]{2}) 00:00:00",
        # Language models
        r"```[A-Z]{0,9}(?=\s|\[|$)|</?(?:ANSWER|CODES?|S)>|<\|\w{1,20}\|>|\bETC\b\.?|\\(?=\")",
        r"^\W{0,9}(?:(?:ICD\S{0,9} )?CODES?|(?:FINAL )?ANSWER):",
        # The name of the system, and the marks of a claim
        r"\b(?:ICD-?(?:9|10)(?:-?(?:CM|PCS))?|CPT|HCPCS)(?::|/{1,2}| (?=[A-Z]?[0-9]{2}))",
        r"\((?:PRIMARY|PRINCIPAL|SECONDARY|(?:POA\W{0,3})?[YNUW]|POA)\)",
    ]
)
_ENDS_A_LINE = r"[|\r\n]|<BR ?/?>|\\N(?=.)|_X000D_|['\"] ?,? ?['\"]"
_ENDS_AN_ENTRY = rf"[,;](?![^()]{{0,120}}+\))|(?<=\)) (?:AND )?(?={LETTERED} ?\()"
_BULLET = r"^(?:-|[0-9]{1,2}[.)])(?: |(?=[A-Z][0-9]{2}))"
_BETWEEN_CODES = r"[ ,;/&+^~:=#'\"\[\](){}]+"

_SCORE = r"[01]?\.[0-9]{1,20}(?:E-[0-9]{1,2})?"
_PERCENT = r"[0-9.]{1,6} ?%"
_SLIP = (
    r"[A-Z]{0,2}[0-9]{2}[\w.?]{0,9}(?:-[\w.]{0,8})?"  # close enough to a code to stand in a list
)
_WRONG_CODE = r"[A-Z][0-9]{2}\S*|[0-9]{3}\.\S*"  # and close enough to be nothing else
_TOKEN = r"(?:UNKNOWN|INVALID) CODE|[^\s<>@\u2e80-\U0010ffff]{1,40}|<\w{1,9}>"
_MANGLED = r"[0-9.]+E[+-][0-9]+|#[A-Z/0]+[!?]|#+|[0-9]{4}(?:-[0-9]{2}){2}|[0-9]+-[A-Z]{3}"

_CODE_FIRST = (
    rf"\(?(?!(?:{LOOKALIKE}|{YEAR}) [A-Z]|[0-9.]{{1,7}}{UNIT})({ANY_CODE})[.!+]?"
    r"(?:[ :=(^)\]]|-(?=[A-Z]{3}))(.*)"
)
_CODE_LAST = rf"(?:[:=]| -) ?({LETTERED}|{ICD9_DOTTED}|{CPT}(?:-..)*)\.?$"
_GOES_ON_AS_A_SENTENCE = r"\W*+(?:IS|ARE|WAS|WERE|HAS|DOES|CAN|CANNOT|MAY|MIGHT|SHOULD|WOULD)\b"
_OPENS_A_SENTENCE = (
    r"(?:THE|THIS|THERE|HERE|I|WE|HE|SHE|IT|BASED)\b|(?:PATIENT|PT) (?:HAS|IS|WAS)\b"
)


def is_empty(cell: str) -> bool:
    return len(cell) < 100 and bool(re.match(EMPTY, cell))


def is_word(token: str) -> bool:
    return shape(token) is Shape.LABEL and not re.search("[0-9]", token)


def is_loose_talk(tokens: list[str]) -> bool:
    """Whether a word stands beside another token that is nothing like a code: "Smith, 54"."""
    odd = {t for t in tokens if shape(t) is Shape.LABEL and not re.fullmatch(_WRONG_CODE, t)}
    return len(odd) > 1 and any(map(is_word, odd))


def parse(cell: str) -> tuple[list[str], bool]:
    """The codes and odd tokens in a cell, and whether descriptions were set aside."""
    text = _plain(cell)
    if re.search(prose.OPENS_REASONING, text):
        raise NoList(PROSE)
    if re.match(r"[\s\[(]*+\{\s*+['\"][\w. ]{1,40}['\"] ?:", text):
        return _from_object(text), False
    tokens: list[str] = []
    described = False
    unmarked = re.sub(" {2,}", " ", re.sub("[*`\u2020\u2021]", " ", text))
    for line in re.split(_ENDS_A_LINE, prose.join_modifiers(unmarked)):
        entries = [_entry(each) for each in re.split(_ENDS_AN_ENTRY, line)]
        tokens += _tokens(entries)
        described |= any(entry.form in (_Form.CODE_FIRST, _Form.CODE_LAST) for entry in entries)
    # Damage is looked for only now, since prose is full of commas, dots and dates.
    _refuse_ambiguity(text)
    return list(map(_checked, tokens)), described


def extract(cell: str) -> tuple[list[str], bool, bool]:
    """As `parse`, from a model's reply. The last says that the reply held no code."""
    reply = prose.answer(cell)
    try:
        tokens, described = parse(reply)
    except NoList:
        text = _typed(reply)
        fields = [value for key, value in _fields(text.upper()) if _is_for_codes(key)]
        codes = prose.codes_in("\n".join(f"code {value}" for value in fields) or text)
        return codes, False, not codes
    codes = [token for token in tokens if not is_word(token)]
    return codes, described, not codes and (bool(tokens) or not reply.strip())


def _typed(cell: str) -> str:
    """As a plain keyboard would have typed it."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).translate(_TYPOGRAPHY)
    return re.sub(r"[^\S\r\n]+", " ", cell)


def _plain(cell: str) -> str:
    return re.sub(_WRAPPERS, " ", _typed(cell).upper())


class _Form(Enum):
    CODES = auto()
    CODE_FIRST = auto()
    CODE_LAST = auto()
    WORDS = auto()  # an odd token, a piece of a description, or prose


@dataclass(frozen=True)
class _Entry:
    form: _Form
    text: str
    codes: list[str]


def _entry(text: str) -> _Entry:
    text = re.sub(_BULLET, "", text.strip(" []{}'\"")).strip(" []{}'\"")
    if shape(text) is not Shape.LABEL:
        return _Entry(_Form.CODES, text, [text])
    if is_empty(text) and "..." not in text:
        return _Entry(_Form.CODES, text, [])
    if (codes := _bare_codes(text)) is not None:
        return _Entry(_Form.CODES, text, codes)
    if (first := re.fullmatch(_CODE_FIRST, text)) and _describes(first[2], first[1]):
        if re.match(_GOES_ON_AS_A_SENTENCE, first[2]):
            raise NoList(PROSE)
        return _Entry(_Form.CODE_FIRST, text, [first[1]])
    words, codes = _last_codes(text)
    if codes and _describes(words, codes[0]) and not re.match(_OPENS_A_SENTENCE, words):
        return _Entry(_Form.CODE_LAST, text, codes)
    return _Entry(_Form.WORDS, text, [])


def _bare_codes(text: str) -> list[str] | None:
    """The codes of a text that has nothing else. A slip of the keys is a code here."""
    words = [word for word in re.split(_BETWEEN_CODES, text) if word not in ("", "AND", "NAN")]
    like_a_code = rf"{ANY_CODE}[.!]?|{_SLIP}|{_SCORE}|{_PERCENT}|\.\.\."
    has_code = any(shape(word.rstrip(".!")) is not Shape.LABEL for word in words)
    return words if has_code and all(re.fullmatch(like_a_code, w) for w in words) else None


def _last_codes(text: str) -> tuple[str, list[str]]:
    """The words of "Diabetes (E11.9)" or "Diabetes: E11.9", and the codes."""
    if last := re.search(_CODE_LAST, text[-40:]):
        return text[: -len(last[0])], [last[1]]
    at = max(text.rfind("("), text.rfind("["))
    inside = text[at:].rstrip(".")
    is_number = re.search(rf"\b(?:[0-9]{{7}}|{LOOKALIKE}|{YEAR})(?![\w.])", inside)
    return text[:at], [] if at < 1 or is_number else _bare_codes(inside) or []


def _describes(words: str, code: str) -> bool:
    """Whether the words can be the code's description. They may name a vitamin or a dose."""
    if re.search(rf"(?:[(:=]| -) ?(?:{_SCORE}|{_PERCENT})\)?$", words[-40:]):
        raise NoList(_RANKED)
    if code[0].isdigit():  # then a bare number may be the next code
        numbers = rf"(?<![\w.,-])(?=[0-9]){ANY_CODE}(?![\w.,-]|{UNIT}| TO | OR (?:LESS|MORE))"
        if re.search(numbers, words):
            return False
    return bool(re.search(r"\b[^\W\d]{2}", words)) and "{" not in words and not _names_a_code(words)


def _names_a_code(words: str) -> bool:
    return bool(re.search("[0-9]|ZZ", words) and prose.codes_in(words))


def _tokens(entries: list[_Entry]) -> Iterator[str]:
    """The codes of one line, and the words that belong to no description."""
    loose: list[str] = []
    in_description = False
    for entry in entries:
        if in_description and _continues(entry):
            continue
        in_description = entry.form is _Form.CODE_FIRST
        if entry.form is _Form.WORDS:
            loose.append(entry.text)
            continue
        if entry.form is _Form.CODE_LAST:
            loose = [words for words in loose if not _is_descriptive(words)]
        yield from map(_odd_token, loose)
        yield from entry.codes
        loose = []
    yield from map(_odd_token, loose)


def _continues(entry: _Entry) -> bool:
    """Whether an entry that follows a description is the rest of it."""
    if entry.form is _Form.WORDS:
        return _is_descriptive(entry.text)
    return bool(re.fullmatch(LOOKALIKE, entry.text))


def _is_descriptive(words: str) -> bool:
    is_an_answer = rf"{_WRONG_CODE}|{_SCORE}|\.\.\."
    return not re.fullmatch(is_an_answer, words) and not _names_a_code(words)


def _odd_token(words: str) -> str:
    token = words.strip("() '\"")
    if not re.fullmatch(_TOKEN, token):
        raise NoList(PROSE)
    return token


def _refuse_ambiguity(text: str) -> None:
    if found := re.search(r"(?<![\w.,-])(?:[0-9]{3}|[A-Z][0-9]{2}),[0-9]{1,2}(?![\w.,])", text):
        raise CellError(f"{found[0]!r} may be a code with a decimal comma. Write it with a dot.")
    if found := re.search(rf"\b{SERVICE}(?:-..)?(?: X| ?\u00d7) ?[0-9](?![\w.])", text):
        raise CellError(f"{found[0]!r} may be units. Give them a column, or hyphenate a modifier.")


def _checked(token: str) -> str:
    if shape(token) is not Shape.LABEL:
        return token
    if "..." in token:
        raise CellError("the list was cut short with '...'. Export it again in full.")
    if re.fullmatch(_MANGLED, token):
        raise CellError(
            f"{quoted(token)} is what a spreadsheet made of a code, and the code is lost. "
            "Format the column as text and export it again."
        )
    token = re.sub(r"^([0-9]|[0-9]{4,5})\.0$", r"\1", token)  # it was once a float
    if re.fullmatch(f"(?:.*[:=])?(?:{_SCORE}|{_PERCENT})", token):
        raise NoList(_RANKED)
    return token.rstrip(".!") or token


def _fields(text: str) -> list[tuple[str, str]]:
    """Each name in an object, with its value if that is a text, a number or a flat list."""
    value = r"\[[^\[\]{]*+\]|'[^']*+'|\"[^\"]*+\"|[0-9][0-9.]*+"
    return re.findall(rf"['\"]([\w. ]{{1,40}})['\"] ?:\s*+({value})", text)


def _is_for_codes(key: str) -> bool:
    codes = "CODE|ICD|DX|DIAG|CPT|HCPCS|PROCEDURE|LABEL|PRED|ANSWER|PRINCIPAL|PRIMARY|SECONDARY"
    about = r"DESC|NAME|TEXT|TITLE|SYSTEM|TYPE|VERSION|COUNT|ID$|REASON|EXCLUD|REJECT|RULED|CODER"
    return bool(re.search(codes, key)) and not re.search(about, key)


def _from_object(text: str) -> list[str]:
    fields = _fields(text)
    for key, value in fields:
        if re.search("SCORE|CONFIDENCE|PROB(?!LEM)", key) or re.match(r"[01]\.", value):
            raise NoList(_RANKED)
    is_whole = text.rstrip(" \r\n)]").endswith("}")
    if not is_whole or not any(_is_for_codes(key) for key, _ in fields):
        raise NoList(PROSE)
    codes: list[str] = []
    for key, value in fields:
        if "MODIFIER" in key and codes and re.match(SERVICE, codes[-1]):
            codes[-1] += "".join(f"-{each}" for each in re.findall(r"\b\w\w\b", value))
        elif _is_for_codes(key) and (re.match(rf"\W*+{ANY_CODE}", value) or "CODE" in key):
            codes += parse(value.replace("{", " "))[0]
        elif re.match(rf"\W*+(?!{LOOKALIKE}){LETTERED}\b", value):
            raise NoList(PROSE)  # codes under another name, which may or may not be the answer
    if not codes and any(_is_for_codes(key) and not is_empty(value) for key, value in fields):
        raise NoList(PROSE)
    return codes
