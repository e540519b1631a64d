"""Codes in running text, such as a model's reply.

Much looks like a code and is none: ages, years, doses, vitamins and vertebrae. So each candidate is
judged by its shape and by the words on either side of it.
"""

import re
from collections.abc import Iterator

from stylecode.core.codes import (
    ANY_CODE,
    ICD10_ONLY,
    MODIFIER,
    SERVICE,
    SHORT_DIGITS,
    Shape,
    shape,
)

_REASONING = r"think|thinking|thought|reasoning|analysis|scratchpad"
OPENS_REASONING = rf"(?i)<(?:\w{{1,9}}:)?(?:{_REASONING})>|\[THINK\]|<\|channel\|>analysis"
_CLOSES_REASONING = rf"(?i)</(?:\w{{1,9}}:)?(?:{_REASONING})>|\[/THINK\]|<\|channel\|>final"
_OPENS_ANSWER = r"(?i)<answer>|\bfinal (?:answer|codes?)\**:"

# Vitamins, vertebrae, tumour stages, dosing intervals, dextrose and insulin strengths.
LOOKALIKE = r"(?:B12|Q10|T1[0-2](?:L1)?|[TNM][0-4][AB]|Q[0-9]{2}H(?:RS?)?|D[0-9]{2}W|U[1-5]00)"
UNIT = (
    r"(?:[ -]?(?:[MKU]?G|MCG|M?L|DL|CC|[CM]M|I?U|MEQ|MMOL|MMHG|BPM|LBS?|OZ|SQ|F|K?CAL|Y/?O|MINS?"
    r"|(?:UNIT|GRAM|POUND|DEGREE|MINUTE|HOUR|DAY|WEEK|MONTH|YEAR|CELL|DOLLAR|STEP)S?|COPIES|PER)\b"
    r"| ?[%\u00b0\u00b5\u03bc]|/[A-Z]{2,3}\b)"
)
YEAR = r"(?:19[0-9]{2}|20[0-9]{2})"
_THEN = (  # what may stand between a word and the value that it introduces
    r"(?: (?:OF|IS|WAS|ARE|AT|TO|BE|WOULD|SHOULD|NO|NUMBER|COUNT|CODE)\b){0,3}"
    r"[\s:=#.*`'\"(\[]{0,6}$"
)
_AFTER_A_NAME = rf"\b(?:MRN|ID|ACCOUNT|ZIP|ROOM|BED|VITAMIN|VIT){_THEN}"
_AFTER_A_MEASURE = (
    rf"\b(?:WEIGHT|WEIGHS|HEIGHT|GLUCOSE|SODIUM|PLATELETS?|WBC|LOAD|LEVELS?|DOSE|BMI){_THEN}"
    r"|[$\u20ac\u00a3<>] ?$"
)
_AFTER_A_CUE = (
    rf"\b(?:CODES?|CODED AS|ICD-?9(?:-CM)?|CPT|DX|DIAGNOS[IE]S|PROCEDURES?|ANSWER){_THEN}"
)
_STARTS_A_LINE = r"(?:^|\n) {0,8}(?:[-*\u2022]|[0-9]{1,2}[.)])? ?\**$"
_BETWEEN_CODES = r"(?: ?\([^()]{0,80}\))?[\s,;/&*`'\"]{1,8}(?:AND [*`'\"]{0,2})?"

# A modifier may stand apart from its code. Before a word, only the common ones are believed, so
# that the CT of "74177 CT abdomen" stays a description.
_END = r"(?![\w%]|\.[0-9]|-[0-9]{3})"
_COMMON = rf"(?:2[2-7]|3[23]|47|5[0-9]|6[236]|7[3-9]|8[0-2]|9[0-9]|LT|RT){_END}(?!(?i:{UNIT}))"
_APART = rf"(?:{_COMMON}|(?!OR|TO|NA){MODIFIER}{_END}(?! ?(?!AND\b)[A-Za-z]{{2}}))"
_SAID = r"(?i:,? \(?(?:with )?mod(?:ifiers?)?[ :-]{0,3})"
_ONE_MODIFIER = rf"(?:-|{_SAID}){MODIFIER}{_END}|(?: ?[-:/] ?| ){_APART}| ?\({_COMMON}\)"
_MODIFIED = rf"(?<![\w.])({SERVICE})((?:{_ONE_MODIFIER})(?:{_ONE_MODIFIER}|, ?{_APART}){{0,7}})"


def join_modifiers(text: str) -> str:
    """With "99213 25", "99213:25" and "99213 with modifier 25" as "99213-25"."""

    def joined(found: re.Match[str]) -> str:
        modifiers = re.findall(MODIFIER, re.sub(_SAID, " ", found[2]))
        return "-".join([found[1], *modifiers])

    return re.sub(_MODIFIED, joined, text)


def answer(reply: str) -> str:
    """A reply without its reasoning. Reasoning that never ends leaves no answer."""
    reply = re.split(_CLOSES_REASONING, reply)[-1]
    reply = re.split(OPENS_REASONING, reply, maxsplit=1)[0]
    return re.split("(?i)</answer>", re.split(_OPENS_ANSWER, reply)[-1], maxsplit=1)[0]


def codes_in(text: str) -> list[str]:
    """The codes that a text mentions, in order."""
    found = list(_mentions(join_modifiers(re.sub(r"\.(?=[A-Z][a-z])", ". ", text))))
    if any(shape(code) in ICD10_ONLY for code in found):  # then 250.5 and 486 are numbers
        return [code for code in found if shape(code) not in {*SHORT_DIGITS, Shape.ICD9_DOTTED}]
    return found


def _mentions(text: str) -> Iterator[str]:
    last_end = None
    for found in re.finditer(
        rf"(?ai)(?<![\w.])(?=\w?\w?[0-9]|[GH]Z|X|D.Y){ANY_CODE}(?!\w|\.[0-9])", text
    ):
        start, end = found.span()
        before, after = text[max(start - 40, 0) : start].upper(), text[end : end + 12].upper()
        in_a_list = last_end is not None and bool(
            re.fullmatch(_BETWEEN_CODES, text[last_end:start].upper())
        )
        if _is_code(found[0], before, after, in_a_list):
            yield found[0].upper()
            last_end = end


def _is_code(written: str, before: str, after: str, in_a_list: bool) -> bool:
    code = written.upper()
    is_number = not re.search("[A-Z]", code)
    in_a_range = re.match("-[A-Z]?[0-9]", after) or re.search("[0-9]-$", before)
    if re.search(_AFTER_A_NAME, before) or (in_a_range and (is_number or "." not in code)):
        return False
    if (is_number or code[0] == "X") and re.match(UNIT, after):
        return False
    if re.search(_AFTER_A_CUE, before) or (in_a_list and not re.fullmatch(LOOKALIKE, code)):
        return True
    if is_number:
        return _is_code_by_itself(code, before, after)
    return not re.fullmatch(LOOKALIKE, code) and (written == code or "." in code)


def _is_code_by_itself(number: str, before: str, after: str) -> bool:
    """Whether a number is a code, though no word says so."""
    is_fever = re.fullmatch(r"10[0-6]\.[0-9]", number)
    if is_fever or re.fullmatch(YEAR, number) or re.search(_AFTER_A_MEASURE, before):
        return False
    if shape(number) in (Shape.ICD9_DOTTED, Shape.FIVE_DIGITS, Shape.CPT):
        return True
    in_brackets = before.endswith(("(", "[")) and after.startswith((")", "]", ","))
    return in_brackets or bool(
        re.search(_STARTS_A_LINE, before) and re.match(r"\**(?: ?[-:(]|\n|$)", after)
    )
