"""What this field calls its columns, whatever their case or spacing."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from stylecode.core.codes import ANY_CODE, System

_NUMBER = "(?:ids?|[ug]uid|identifier|no|nr|num|number|nbr|key|ref)"
_PATIENT = f"(?:subject|patient|pat|pt|bene|member|person|mrn|medicalrecord){_NUMBER}?"
# The most likely name for an encounter comes first.
_IDS = (
    f".*(?:encounter|encntr|hadm|admi?ss?i?o?n|hospitali[sz]ation|visit|visitoccurrence){_NUMBER}"
    f"|(?:(?:pat|patient)?(?:encounter|enc|hadm)|.*csn){_NUMBER}?",
    f".*(?:claim|clm|account|acct|stay|episode|case|discharge|appointment){_NUMBER}|clinicalcase|har|fin",
    f".*(?:note|document|doc|record|report|chart|file|article|sample|example){_NUMBER}",
    f"id|ids|uid|identifier|(?:visit|claim|case|account|acct|item|unit|custom){_NUMBER}?|textid",
    "key|document|doc|chart|record|file|filename",
)
PATIENT_RANK = len(_IDS)

PERSON = "coder|annotator|rater|abstractor|codedby"
_DIAGNOSIS = "icd|cie|cim|dx|diagnos[ie]s|diagnostic|diag|dgns"
_PROCEDURE = "cpt|hcpcs|procedures?|proc(?!ess)|prcdr|pcs"
_GENERIC = "code(?![rd])s?|codigos?|cds?|labels?"
_WHOSE = (
    "predictions?|predicted|preds?|gold|targets?|true|truth|ground|reference|expected|actual"
    "|assigned|final|billed|output|answer"
)
_SLOT = (
    "princip(?:al|le)|princ?|prncpa?l|primary|prim|main|first|fst|secondary|second|sec|third|other"
    "|tertiary|oth|additional|addl|comorbidit(?:y|ies)|ecode|[pso](?=dx|diag)|[0-9]+(?:st|nd|rd|th)"
)
_KNOWN = f"{_DIAGNOSIS}|{_PROCEDURE}|{_GENERIC}|list|set|cm"
_ABOUT_CODES = (
    r"desc\w*|title|names?|text|term|ver|vrsn|version|type|system|poa|ind|indicator|flag|status"
    r"|date|dt|time|seq|sequence|rank|order|position|pos|priority|line|pointer|count|cnt|n|total"
    r"|modifiers?|mod|qualifier|reason|rsn|rationale|reasoning|evidence|explanation|notes?"
    r"|comments?|start|end|adm|admit|admitting|admission|admtg|source|is|has"
    r"|chapter|category|group|id|key|excluded|rejected|error"
)
_ABOUT_SUFFIX = "desc|description|version|type|name|text|title|date|count"
_SCORE = (
    "scores?|(?:log)?prob(?:s|a|ability|abilities)?|conf|confidences?|logits?|likelihood|similarity"
    "|certainty|sigmoid|relevance|[py]hat"
)


@lru_cache(4096)
def squashed(name: str) -> str:
    """ "Visit #" as "visitno"."""
    return re.sub("[^a-z0-9]", "", unicodedata.normalize("NFKD", name).lower().replace("#", "no"))


def _words(name: str) -> str:
    return " ".join(re.findall(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+", name)).lower()


def _has_word(words: str, name: str) -> bool:
    return bool(re.search(rf"\b(?:{words})\b", _words(name)))


def is_one_of(words: str, name: str) -> bool:
    return len(name) < 100 and bool(re.fullmatch(words, squashed(name)))


@lru_cache(4096)
def id_rank(name: str) -> int | None:
    """How likely a column is to name the encounter: 0 is the most likely, and None not at all."""
    if is_one_of(_PATIENT, name):
        return PATIENT_RANK
    return next((rank for rank, words in enumerate(_IDS) if is_one_of(words, name)), None)


def may_be_code(name: str) -> bool:
    """Whether nothing in the name says that the column holds something else."""
    if id_rank(name) is not None or is_score(name) or is_coder(name):
        return False
    return not (_has_word(_ABOUT_CODES, name) or is_one_of(f".*(?:{_ABOUT_SUFFIX})[0-9]*", name))


@lru_cache(4096)
def is_code(name: str) -> bool:
    """Whether the name says clinical codes. "zip_code" and "vendor_a_codes" do not."""
    if len(name) > 80 or not may_be_code(name):
        return False
    plain = f"(?:{_KNOWN}|{_WHOSE}|{_SLOT}|[0-9])"
    return _has_word(f"{_DIAGNOSIS}|{_PROCEDURE}", name) or (
        is_one_of(f"{plain}+", name.rpartition(".")[2] if name[-1:].isalpha() else name)
        and says_code(name)
    )


def says_code(name: str) -> bool:
    return bool(re.search(f"{_DIAGNOSIS}|{_PROCEDURE}|{_GENERIC}|{_WHOSE}", squashed(name)))


def is_score(name: str) -> bool:
    """Whether the name says how likely a code is. "sofa_score" is about the patient."""
    qualifier = f"(?:{_KNOWN}|{_WHOSE}|model|llm|ai|match|rank|level|y|[0-9])*"
    return is_one_of(f"p|{qualifier}(?:{_SCORE})+{qualifier}", name.rpartition(".")[2])


def may_be_score(name: str) -> bool:
    return _has_word(_SCORE, name) or is_ascending(name) == "distance"


def is_ascending(name: str) -> str:
    """The word that says that the best candidate has the lowest number, if there is one."""
    found = re.search(r"\b(rank|ranking|position|order|seq|priority|distance)\b", _words(name))
    return found[0] if found and not _has_word(_SCORE, name) else ""


def is_gold(name: str) -> bool:
    return _has_word("gold|true|truth|reference|expected|targets?|actual|labels?", name)


def is_reply(name: str) -> bool:
    """Whether the name says a model's own words, from which codes may have been parsed."""
    return _has_word("response|completion|generation|output|answer", name)


def is_answer(name: str) -> bool:
    is_predicted = _has_word("predictions?|predicted|preds?", name)
    return (is_predicted or is_reply(name)) and may_be_code(name)


def is_choice(name: str) -> bool:
    """Whether a 0 or a 1 under this name would say if the code beside it applies."""
    return is_one_of(f"(?:y|is)?(?:{_WHOSE}|label|selected|keep|accepted|included?)", name)


def is_amount(name: str) -> bool:
    return _has_word(r"\w*weight|wt|hcc|raf|rvu|risk|charges?|costs?|\w*amount|amt|rate", name)


def is_slot(name: str) -> bool:
    return is_one_of(f"(?:{_SLOT})[0-9]*", name.rpartition(".")[2])


def may_tell_visits_apart(name: str) -> bool:
    event = "service|visit|admit|adm|admission|disch|discharge|encounter|enc|appt|appointment|chart"
    is_date = is_one_of(f"dos|admission|(?:{event})?(?:date|dt|time)+(?:of(?:{event}))?", name)
    return is_date or (
        _has_word("id|uuid|guid", name) and not is_coder(name) and not says_code(name)
    )


def is_coder(name: str) -> bool:
    return is_one_of(
        f"(?:{PERSON}|user|team|vendor|model|run|attempt)(?:{_NUMBER}|name|initials)?", name
    )


def says_whose(value: str) -> bool:
    """Whether a source is a coder, such as "gold", and not a record, such as "claim"."""
    words = f"{PERSON}|gold|truth|reference|human|team|vendor|model|llm|ai|pred(?:icted|iction)?"
    return _has_word(words, value)


def is_failure(name: str) -> bool:
    """Whether the column says why a system gave no answer."""
    return is_one_of("(?:error|exception|failure|failed)(?:message|msg|type|reason|code)?", name)


def is_version(name: str) -> bool:
    about = f"(?:{_DIAGNOSIS}|{_GENERIC}|coding)+(?:version|vrsn|ver|type|system|set)"
    return is_one_of(f"{about}(?:cd|code|ind)?0?1?|version|vocabulary(?:id)?", name)


def is_wrapper(name: str) -> bool:
    return is_one_of(f"data|results|records|encounters|{_WHOSE}|{_GENERIC}", name)


def system_of_value(value: str) -> System:
    """What a version column says. CMS claims write ICD-10 as 0."""
    value = squashed(value.removesuffix(".0"))
    if re.search(_PROCEDURE, value):
        return System.OTHER
    if re.fullmatch("(?:icd)?0?9(?:cm|dx|diag.*)?", value):
        return System.ICD9
    return System.ICD10 if re.fullmatch("(?:icd)?1?0(?:cm|dx|diag.*)?", value) else System.UNKNOWN


def system_of_name(name: str) -> System:
    name = squashed(name)
    if re.search(_PROCEDURE, name):
        return System.UNKNOWN if re.search("dx|diag|icd.*cpt|cpt.*icd", name) else System.OTHER
    return System.ICD9 if "icd9" in name and "10" not in name else System.UNKNOWN


def family_and_slot(name: str, header: Sequence[str]) -> tuple[str, str]:
    """Columns of one family, each in its own slot, are one coding: DX1, DX2, PRINCIPAL_DX."""
    rest = squashed(re.sub(r"(?i)(?<![a-z])e(?![a-z])", "ecode", name))
    rest = re.sub("(?:no|num|nbr)(?=[0-9])", "", rest)
    if _has_word(f"{PERSON}|team", name):  # "Secondary Coder Dx" is no secondary diagnosis
        rest = re.sub(f"(?:{_SLOT})(?={PERSON}|team)", lambda match: match[0].upper(), rest)
    if "icd1" not in map(squashed, header):
        rest = re.sub("icd(?:9|10)", "icd", rest)
    family = slot = ""
    after_known = True
    for known, place, number, other in re.findall(f"({_KNOWN})|({_SLOT})|([0-9]+)|(.)", rest):
        slot += place or (number if after_known else "")
        family += other or ("" if after_known else number)
        family += "procedure" if re.fullmatch(_PROCEDURE, known) and not family else ""
        after_known = not other
    return family, slot


_holds_code = re.compile(rf"(?<![^\s;,|\[({{'\"]){ANY_CODE}\.?(?![^\s;,|/:\])}}'\"-])").search


def looks_like_codes(cell: str) -> bool:
    """Whether a cell starts with a code, give or take a bracket or a bullet."""
    found = _holds_code(cell[:60].upper())
    if not found or not found.start():
        return bool(found)
    return not re.search("[A-Za-z]{3}", re.sub(r"\w+[(_]|code", "", cell[: found.start()]))


def has_lettered_code(cell: str) -> bool:
    """Whether a cell starts with a code that could not be a mere number."""
    return looks_like_codes(cell) and bool(re.search(r"\b[A-Z][0-9]{2}", cell[:60].upper()))


def header_merit(row: Sequence[str]) -> int:
    """2 for a row that names an id and a code column, 1 for either, and 0 for neither."""
    cells = [cell for cell in row[:2000] if 0 < len(cell) < 80 and not re.search("[,;|\t]", cell)]
    has_id = any(id_rank(cell) is not None for cell in cells)
    return has_id + any(map(is_code, cells))


def suggests_data(row: Sequence[str]) -> bool:
    """Whether a row is a coding's header, or an id followed by codes."""
    numbered = len(row) > 1 and row[0].isdigit() and looks_like_codes(row[1])
    return header_merit(row) == 2 or numbered or any(map(has_lettered_code, row[1:]))
