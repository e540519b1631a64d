"""What a column holds. Each judgement is of all its distinct values, so no sample decides."""

import re
from collections.abc import Collection
from functools import cache
from typing import cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stylecode.core import arrays
from stylecode.core.arrays import Floats, Mask, Texts
from stylecode.core.codes import ANY_CODE, ICD9_DOTTED, ICD10, LETTERED, System, undotted
from stylecode.core.column import Column
from stylecode.read import cells

_FEW = 200  # Arrow compiles a pattern at each call, which costs more than Python takes for so many
_YES = r"1(?:[.,]0+)?|true|t|yes|y|x"
_NO = r"0(?:[.,]0+)?|false|f|no|n"
_NUMBER = r"[-+]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?|inf(?:inity)?)"
_DOTTED = r"[A-Z][0-9][0-9A-Z]\.[0-9A-Z]{1,4}"
_VISIT = r"99[2-4][0-9]{2}"

STATUS = (
    "accepted|rejected|approved|denied|declined|dismissed|deleted|removed|dropped|void(?:ed)?"
    "|cancell?ed|(?:in)?active|(?:in)?valid|(?:in)?correct|wrong|negated|absent|ruled[ _-]?out"
    "|refuted|hypothetical|excluded?|discard(?:ed)?|accept|reject|ignore|entered-in-error"
    "|delete|remove|fail(?:ed)?|disagreed?|(?:un|not )supported|draft|✗|✘|❌"
)
FAILED = "error|errored|failed|failure|time[d _]*out|exception"
PRINCIPAL = "p|pdx|(?:principal|principle|primary|main)(?:[ _]d\\w+)?"
NOT_PRINCIPAL = "[soa]|sdx|(?:secondary|other|additional|admit\\w*)(?:[ _]d\\w+)?"
CODER = (
    r"(?:.*[^a-z])?(?:coder|annotator|rater|gold|truth|reference|human|team|vendor|model|llm|ai"
    r"|pred(?:icted|iction)?|gpt|openai|anthropic|claude|llama|gemini"
    r"|(?:run|seed|prompt|v)[ _-]?[0-9]+)"
    r"(?:[^a-z].*)?"
)
VERDICT = f"{STATUS}|{_YES}|{_NO}|ok|kept|keep|pass(?:ed)?|agreed?|supported"
BARE_CODES = rf"\W*{ANY_CODE}(?:\W+{ANY_CODE})*\W*"
DESCRIBED = rf"\W*{ANY_CODE}\W+[a-z]{{2}}.*|[a-z]{{2}}.*"
_CAPITALISED = r"[^\x00-@\[-\x7f][^\s0-9]+"
PERSON = (  # "Ann Lee", "Ann B. de Lee" or "lee, ann", also as a part of a path
    rf"(?:^|[./])(?:{_CAPITALISED}(?: [A-Za-z][a-z.]{{0,2}})* {_CAPITALISED}"
    r"|[^\s0-9,]+, ?[^\s0-9,])"
)
NOT_SEEN = r"|n/?a|nan|null|\."
DATE = r"[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]{1,4}(?:[ T].*)?"


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


def matching(values: Texts, pattern: str) -> Mask:
    if len(values) > _FEW or values.nbytes > 100 * _FEW:
        return arrays.matching(values, pattern)
    search = _compiled(pattern).search
    return np.array([search(value) is not None for value in values.to_pylist()], np.bool_)


def are(values: Texts, words: str) -> Mask:
    """Which values are one of these words, whatever their case and padding."""
    return matching(values, rf"(?i)^\s*(?:{words})\s*$")


def empty(values: Texts) -> Mask:
    if len(values) > _FEW:
        return cells.empty(values)
    return np.array(list(map(cells.is_empty, values.to_pylist())), np.bool_)


def filled(values: Texts) -> Texts:
    return arrays.take(values, np.flatnonzero(~empty(values)))


def all_are(values: Texts, words: str) -> bool:
    """Whether there are values, and each is one of these words."""
    said = filled(values)
    return len(said) > 0 and bool(are(said, words).all())


def most(chosen: Mask) -> bool:
    return len(chosen) > 0 and 2 * int(chosen.sum()) >= len(chosen)


def are_yes(values: Texts) -> Mask:
    return are(values, _YES)


def is_yes_or_no(values: Texts) -> bool:
    return len(values) < 30 and all_are(values, f"{_YES}|{_NO}")


def is_prose(values: Texts) -> bool:
    return most(matching(filled(values), r"(\S+\s+){5}"))


def numbers(items: Column | Floats) -> Floats:
    """Numbers as people write them: "0,9", "90%", "yes". Anything else is NaN."""
    if not isinstance(items, Column):
        return items
    try:
        return floats(items.values)[items.index]
    except pa.ArrowInvalid:
        pass
    plain = pc.replace_substring(pc.utf8_trim(items.values, " \t\u00a0%'"), ",", ".")
    is_number = are(plain, _NUMBER)
    found = np.full(len(plain), np.nan)
    valid = pc.ascii_trim_whitespace(arrays.take(plain, np.flatnonzero(is_number)))
    found[is_number] = np.from_dlpack(valid.cast(pa.float64()))
    found[matching(items.values, "%")] /= 100
    found[are(plain, _YES) & ~is_number], found[are(plain, _NO)] = 1, 0
    return found[items.index]


def system(value: str) -> System:
    """What a version column says. CMS claims write ICD-10 as 0."""
    value = re.sub("[^a-z0-9]", "", value.lower().removesuffix(".0"))
    if re.search("cpt|hcpcs|proc|pcs|^px$", value):
        return System.OTHER
    if re.fullmatch("(?:.*icd)?0?9(?:cm|dx|diag.*)?", value):
        return System.ICD9
    is_ten = re.fullmatch("(?:.*icd)?1?0(?:cm|dx|diag.*)?", value)
    return System.ICD10 if is_ten else System.UNKNOWN


def names_systems(values: Texts) -> bool:
    """Whether the values are words for code systems, such as "ICD-10", "CPT" or "diagnosis"."""
    words = ".*(?:icd|cpt|hcpcs|snomed).*|pcs|cm|[dp]x|diag\\w*|proc\\w*|https?:.*"
    return len(values) < 30 and all_are(values, words)


def coded(values: Texts) -> Mask:
    """Which values start with a code, which may be a bare number, or have a lettered one inside."""
    starts = matching(values, rf"(?i)^\W*{ANY_CODE}\.?(?:$|[^\w.-]|-[A-Z]{{3}})")
    if starts.all():
        return starts
    return starts | cells.start_with_code(values) | cells.hold_code(values)


def starts_with_code(cell: str) -> bool:
    return bool(_compiled(rf"(?i)[\s\[('\"]*{ANY_CODE}\.?(?:$|[\s;,|:/\])'\"])").match(cell))


def starts_with_lettered_code(cell: str) -> bool:
    """Whether a cell starts with a code that no whole number could be taken for."""
    pattern = rf"(?i)[\s\[('\"]*(?:{LETTERED}|{ICD9_DOTTED})\.?(?:$|[\s;,|:/\])'\"])"
    return bool(_compiled(pattern).match(cell))


def codes_in(text: str, numbers_too: bool = True) -> set[str]:
    """Whatever has the shape of a code, anywhere in a text, without its dot."""
    pattern = rf"(?<![\w.]){ANY_CODE if numbers_too else LETTERED}(?!\w|\.\w)"
    return set(map(undotted, _compiled(pattern).findall(text.upper())))


def holds_codes(values: Texts, known: Collection[str] = (), hinted: bool = False) -> bool:
    """Whether a column holds codes, though its name does not say so.

    Many things look like codes: 470 is a DRG, 125.50 a charge and P001 a provider. So beyond the
    shapes that nothing else has, they must resemble the `known` codes of the file. With `hinted`,
    the name suggests codes, and the same kind of code will do.
    """
    said = filled(values)
    if not len(said):
        return False
    if matching(said, rf"(?i)^\W*{_DOTTED}(?:\W+{ICD10})*\W*$").any():
        return True
    if most(matching(said, rf"(?i)\b{_DOTTED}\b|^\W*{_VISIT}\b")):
        return True
    if _resemble(said, known):
        return True
    if not most(cells.start_with_code(said)):
        return False
    if most(cells.start_with_code(said, lettered=True)):
        return hinted or not _is_serial(said, known)
    are_lists = most(matching(said, rf"^\W*{ANY_CODE}['\"]?[;|,] ?['\"]?{ANY_CODE}\b"))
    if (hinted or are_lists) and any(code[0].isdigit() for code in known):
        return True
    are_dotted = most(matching(said, rf"^\W*{ICD9_DOTTED}(?:$|[^\w.])"))
    has_icd9 = any(map(_compiled(ICD9_DOTTED).fullmatch, known))
    return are_dotted and has_icd9


def are_cpt(values: Texts, known: Collection[str]) -> bool:
    """Five digits each, like the known codes. Charges and counts differ in length or are round,
    and serial numbers lie close together.
    """
    is_cpt = np.array([bool(re.match(r"[0-9]{5}(?:-|$)", code)) for code in known])
    if not (most(is_cpt) and all_are(values, "[0-9]{5}")):
        return False
    found = np.array(filled(values).to_pylist(), np.int32)
    return bool(np.ptp(found) > 10_000) and not (found % 50 == 0).all()


def are_surely_codes(values: Texts, known: Collection[str]) -> bool:
    said = filled(values)
    is_lettered = most(cells.start_with_code(said, lettered=True))
    return most(have_dotted_code(said)) or (is_lettered and _resemble(said, known))


def _resemble(values: Texts, known: Collection[str]) -> bool:
    """Whether most of the values start with one of the known codes."""
    firsts = pc.replace_substring_regex(values, r"^\W*([\w.]+)(?s:.*)", r"\1")
    bare = pc.replace_substring(pc.ascii_upper(firsts), ".", "")
    return most(arrays.positions(bare, arrays.texts(list(set(map(undotted, known))))) >= 0)


def _is_serial(values: Texts, known: Collection[str]) -> bool:
    """Whether the values are like P001, P002: one letter, and a number of fixed length."""
    if not matching(values, "^[A-Za-z][0-9][0-9A-Za-z]*$").all():
        return False
    initials = pc.unique(pc.utf8_slice_codeunits(values, 0, 1))
    if len(initials) > 1 or len(pc.unique(pc.binary_length(values))) > 1:
        return False
    is_padded = bool(matching(values, "^.0").any())
    lacks_dot = len(values[0].as_py()) > 3 and any("." in code for code in known)
    return is_padded or lacks_dot or len(values) > 2


def floats(array: pa.Array) -> Floats:
    """Arrow's numbers as numpy's, with NaN for a null. float32 stays as it is."""
    if array.type != pa.float32():
        array = array.cast(pa.float64(), safe=False)
    if array.null_count:
        array = array.fill_null(arrays.text("nan").cast(array.type))
    return cast(Floats, np.from_dlpack(array))


def shape(cell: str) -> str:
    """ "Case 17" as "a 0", which other ids of its kind share."""
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", cell.strip()))


def are_scores(values: Texts) -> bool:
    """Whether the values could be a matrix's: yes and no, or numbers that are not codes."""
    said = filled(values)
    is_score = are(said, f"{_YES}|{_NO}|{_NUMBER}%?|-?[0-9],[0-9]+")
    return most(is_score) and not most(matching(said, "^[0-9]{3}"))


def have_dotted_code(values: Texts) -> Mask:
    """Which values start with a code such as E11.9, whose shape nothing else has."""
    return matching(values, rf"(?i)^\W*{_DOTTED}\b")


def blanked(values: Texts, chosen: Mask) -> Texts:
    """With "" in place of the chosen values."""
    return pc.if_else(arrays.arrow(chosen.view(np.int8)).cast(pa.bool_()), arrays.text(""), values)
