"""The one table of roles: what this field calls its columns, whatever their case or spacing.

Patterns are matched against a name's words, so "ICD10Code" and "icd-10 code" are "icd 10 code". A
space in a pattern may be missing from the name.
"""

import re
import unicodedata
from collections.abc import Sequence
from enum import Enum, auto
from functools import cache, lru_cache
from typing import NamedTuple

from stylecode.core.codes import ANY_CODE


class Role(Enum):
    ID = auto()  # names the encounter; `id_rank` says how surely
    PATIENT = auto()
    CODES = auto()
    REPLY = auto()  # a model's own words
    VERSION = auto()  # which system a code is of
    SEQUENCE = auto()
    PRINCIPAL = auto()  # a flag beside the principal code
    MODIFIER = auto()
    UNITS = auto()
    SCORE = auto()
    RANK = auto()  # a score of which the lowest is the best
    CHOICE = auto()  # a yes or no that says whether the code beside it is assigned
    STATUS = auto()
    FAILURE = auto()  # why a system gave no answer
    CODER = auto()
    RUN = auto()  # a setting of a system, such as its seed or prompt
    VISIT_DATE = auto()
    KEY = auto()  # the id of something that is not known
    DETAIL = auto()  # changes nothing, so it is never loaded: text, dates, amounts, offsets
    CONTEXT = auto()  # a provider, site or the like, unless its content is plainly something else
    GROUPER = auto()  # a flag or a class that groupers use, as POA and HCC are, unless it has codes
    UNKNOWN = auto()
    # Only audit sheets, tables of notes and tables of scores ask for these.
    VERDICT = auto()
    FINAL = auto()
    AUDITOR = auto()
    COMMENT = auto()
    NOTE = auto()
    SET_NAME = auto()
    SET_SIZE = auto()
    SET_SCORE = auto()


def _has(words: str) -> str:
    return rf".*\b(?:{words})\b.*"


def _ends(words: str) -> str:
    return rf".*\b(?:{words})(?: \d+)*"


def _only(words: str) -> str:
    """Made of these words and numbers, starting with a word."""
    return rf"(?:{words})(?: (?:{words}|\d+\b))*"


_NUMBER = "(?:ids?|[ug]uid|identifier|no|nr|num|number|nbr|key|ref|reference)"
_PATIENT = "(?:subject|patient|pat|pt|bene|beneficiary|desynpuf|member|person|mrn|medical record)"
# From the surest name for an encounter to the least sure.
_IDS = (
    f".*(?:encounter|encntr|hadm|admi?ss?i?o?n|hospitali[sz]ation|visit|visit occurrence) {_NUMBER}"
    f"|(?:(?:pat |patient )?(?:encounter|enc|hadm)|.*csn(?: \\d+)?)(?: {_NUMBER})?",
    f".*(?:claim|clm|account|acct|stay|spell|episode|case|discharge|appointment|appt) {_NUMBER}"
    "|epikey|key (?:nis|nrd|ed)"
    "|clinical case|har|fin|(?:patient|pat|pt|hospital|hsp) (?:account|acct|visit|control no)",
    f".*(?:note|document|doc|(?<!medical.)(?<!medical)record|report|chart|file|article|sample"
    f"|example|custom) {_NUMBER}",
    f"ids?|uid|identifier|(?:visit|claim|case|account|acct|item|unit)(?: {_NUMBER})?|text id",
    "key|document|doc|chart|record|file|file name",
    rf"(?:.*\b)?{_PATIENT} {_NUMBER}|{_PATIENT}|.*\bmrn|mbi|ssn|nhs {_NUMBER}",
    f"(?:{_PATIENT}|full|last) (?:full |last )?name|surname",
    "name",  # which may as well be the name of a diagnosis
)
PATIENT_RANK = 5

_PERSON = "coder|annotator|rater|abstractor|coded by|completed by"
_AUDITOR = "auditor|reviewer|rater|annotator"
_DIAGNOSIS = "icd|cie|cim|dx|diagnos[ie]s|diagnostic|diag|dgns|condition source value"
_PROCEDURE = "cpt|hcpcs|procedures?|proc(?!ess)|prcdr|pcs|px|product or service"
_GENERIC = "codeable concept|codes?|coding|codigos?|cds?|labels?|list|set|cm|source value"
_GOLD = "gold|true|truth|ground|reference|expected|targets?|actual"
_PREDICTED = "predictions?|predicted|preds?|parsed|extracted|suggested"
_WHOSE = f"{_GOLD}|{_PREDICTED}|assigned|final|billed"
_FIRST = "princip(?:al|le)|princ?|prncpa?l|primary|prim|main|first|fst|1 st|p(?= d[xi])"
_LATER = (
    "secondary|second|sec|third|tertiary|other|oth|additional|addl|comorbidit(?:y|ies)"
    r"|\d+ (?:nd|rd|th)|[so](?= d[xi])"
)
_ABOUT = f"(?:{_DIAGNOSIS}|{_PROCEDURE}|{_GENERIC}|{_WHOSE}|model|llm|ai|y)"
_SCORE = (
    "scores?|(?:log )?prob(?:s|a|ability|abilities)?|conf|confidences?|logits?|likelihood"
    "|similarity|sigmoid|relevance|[py] hat"
)
_EVENT = "service|svc|visit|admit|adm|admission|disch|discharge|enc(?:ounter)?|appt|appointment"
_VERDICT = "verdict|defensible|decision|judge?ment|upheld|audit result"
_DIGITS = {"one": "1", "two": "2", "three": "3", "four": "4", "five": "5", "six": "6"}
_FINAL = "final|consensus|adjudicat(?:ed|or|ion)"
# What a name ends in when it tells of a code, and does not hold one.
_ATTRIBUTE = (
    r"desc\w*|titles?|texts?|terms?|display|dates?|dt|dttm|\w*time|timestamp|year|month|day"
    r"|\w+ed (?:at|on)"
    r"|counts?|cnt|total|len|length|pointers?|ptr|qualifier|suffix|reasons?|rsn|rationales?"
    r"|reasoning|evidence|explanations?|justification|comments?|notes?|remarks?|start|end|begin"
    r"|offsets?|spans?|url|amount|amt|weight|tokens?|ms|latency"
)
_GROUPING = "names?|chapter|category|group|block|path"
_MEASURE_OR_TEXT = (
    "lines?|row|index|idx|page|sentence|snippet|quote|mention|summary|dialogue|transcript|input"
    "|thinking|charges?|chrg|costs?|price|paid|allowed|fee|rate|discount|coinsurance|copay|balance"
    "|adjustments?|payments?|pmt|age|los"
)
_CONTEXT = (
    f"{_ATTRIBUTE}|{_GROUPING}|{_MEASURE_OR_TEXT}|section|context|gp|sex|gender|race|dob|birth"
    "|provider|prov|physician|doctor|attending|surgeon|npi|specialty|payer|payor|insurance|plan"
    "|facility|hospital|site|clinic|department|dept|ward|room|bed|location|address|city|country"
    "|pos|place|disposition|currency|language|ndc|usage"
)
VOID = _has("void(?:ed)?|deleted?|cancell?ed|reversed")

# The first row that fits a name gives its role.
_ROLES = (
    (Role.CODES, "(?:icd (?:9 |10 )?)?codes?"),  # first, to spare most files the other patterns
    (Role.ID, "|".join(_IDS[:PATIENT_RANK])),
    (Role.PATIENT, "|".join(_IDS[PATIENT_RANK:-1])),
    (
        Role.CODER,
        rf"(?:\w+\b )?(?:{_PERSON}|{_AUDITOR}|user|team|vendor)"
        rf"(?: (?:{_NUMBER}|name|initials|email|\b[a-z]|\d+))?",
    ),
    (
        Role.RUN,
        rf"(?:\w+\b )?(?:model|llm|system|engine|run|attempt|retry|seed|prompt|template|variant"
        "|temperature|trial|repeat|repetition|replicate|epoch|checkpoint|experiment|config|arm"
        rf"|round|pass|fold|iteration)(?: (?:{_NUMBER}|name|version|idx|index))?"
        "|prompt text",
    ),
    (
        Role.REPLY,
        _ends(
            "(?:responses?|completions?|generations?|generated|outputs?|answers?|reply|raw|out"
            "|message content)(?: (?:text|raw|json|content))?"
            "|(?:model|llm|prediction|choices|parts) text"
        ),
    ),
    (Role.FAILURE, "(?:error|exception|failure|failed)(?: (?:message|msg|type|reason|code))?"),
    (
        Role.DETAIL,
        _has(
            r"admitting|admtn?g|(?:admit|adm|admission) (?:icd|dx|diag)\w*|reason for|rsn visit"
            "|(?:excluded|rejected) codes|rev(?! cntr unit)|revenue|zip|postal|post code|billable"
            r"|raw [dp]x|cpt number|poa(?: (?:ind|flag|yn|sw|\d+))*$|(?:dx|diagnosis|code) name$"
            f"|condition status|category coding|(?:{_EVENT}|chart|note|charge|claim|bill|patient"
            "|resource) type"
        ),
    ),
    (
        Role.GROUPER,
        _has(
            r"poa|present (?:on|at) adm\w*|chronic|hac|m?cc|hcc|raf|rvu|risk|severity|drg|apc"
            "|diagnosis group|comorbidity (?:yn|flag|ind)|ed yn|is secondary"
        ),
    ),
    (Role.VERSION, _has("version|vrsn|ver|vocabulary|system") + "|" + _ends("type|code set|kind")),
    (
        Role.VISIT_DATE,
        rf"dos|admission|(?:(?:{_EVENT}|chart|contact|(?:\w+ )?from) )?(?:(?:date|dt|time) )+"
        f"(?:of (?:{_EVENT})|seen)?",
    ),
    (Role.UNITS, _ends("(?:units|qty|quantity)(?: (?:billed|value))?|(?:unit|srvc) (?:cnt|count)")),
    (Role.STATUS, VOID),
    (Role.CONTEXT, _ends(f"{_GROUPING}|(?:has|in|by) (?:{_ATTRIBUTE}|summary)")),
    (Role.DETAIL, _ends(_ATTRIBUTE)),
    (Role.MODIFIER, _has("mods?|modifiers?|mdfr")),
    (
        Role.PRINCIPAL,
        f"is (?:{_FIRST})(?: {_ABOUT})?|(?:{_ABOUT} )?(?:{_FIRST}) (?:{_ABOUT} )?"
        "(?:flag|yn|ind|indicator)",
    ),
    (Role.SCORE, "p|" + _has(_SCORE)),
    (
        Role.RANK,
        "(?:(?:pred|predicted|model|codes?|predictions?) )?rank(?:s|ing)?|" + _ends("distances?"),
    ),
    (
        Role.SEQUENCE,
        f"(?:{_ABOUT} )*(?:seq|sequence|position|priority|order|rank)(?: {_NUMBER})?"
        f"|(?:{_DIAGNOSIS}) (?:no|num|number|nbr)",
    ),
    (Role.CHOICE, "(?:is )?(?:selected|keep|kept|accepted|included?)|y"),
    (
        Role.STATUS,
        _has(
            f"status|{_VERDICT}|assertion|negat(?:ed|ion)|polarity|certainty|action|outcome"
            "|ruled out|(?:in)?active|rejected|approved|votes?|experiencer"
        ),
    ),
    (Role.UNKNOWN, _has(_PREDICTED) + r"\bid"),
    (Role.DETAIL, _has(f"{_CONTEXT}|{_DIAGNOSIS}|{_PROCEDURE}|concept|codes?") + r"\b(?:id|key)"),
    (Role.KEY, _ends("ids?|[ug]uid|key")),
    (Role.UNKNOWN, _has("is|has|flag|ind|indicator|yn|n|num|source(?! value)")),
    (
        Role.CODES,
        _has(f"{_DIAGNOSIS}|{_PROCEDURE}")
        + "|"
        + _only(f"{_ABOUT}|{_FIRST}|{_LATER}")
        + f"|e m(?: (?:code|level))?|.*(?:{_PERSON}).*(?:codes?|labels?)",
    ),
    (Role.DETAIL, _ends(f"(?:{_MEASURE_OR_TEXT})(?: {_NUMBER})?")),
    (Role.CONTEXT, _has(_CONTEXT)),
    (Role.UNKNOWN, ".*"),
    (Role.VERDICT, rf".*(?:{_VERDICT}).*|(?:{_AUDITOR})\b.+|(?:{_AUDITOR})[a-z]|audit|{_FINAL}"),
    (Role.FINAL, f".*(?:{_FINAL}).*"),
    (Role.AUDITOR, f"(?:{_AUDITOR}|audited by|reviewed by)(?: (?:id|name|initials))?"),
    (Role.COMMENT, _has("comments?|remarks?|reasons?|rationale|feedback") + "|(?:auditor )?notes"),
    (
        Role.NOTE,
        "(?:(?:clinical|medical record|discharge) )?(?:notes?|(?:note )?text|body|summary)",
    ),
    (Role.SET_NAME, "name|(?:test |data )?set(?: name)?|site|shard|split|corpus"),
    (
        Role.SET_SIZE,
        "n|size|count|(?:(?:n|num|no|number|test) (?:of )?)?"
        "(?:encounters?|notes|documents|charts|cases|visits)(?: count)?",
    ),
    (Role.SET_SCORE, "(?:(?:sample|mean) )?(?:score|f 1(?: score)?|jaccard)|value|mean"),
)

# Further questions about a name, for `says`.
GOLD = _has(f"{_GOLD}|labels?")
PREDICTED = _has(f"{_PREDICTED}|model|llm|ai|y hat")
SAYS_CODES = f".*(?:{_DIAGNOSIS}|{_PROCEDURE}|{_GENERIC}).*|e m.*"  # and not "Other" or "Billed"
FIRST = _has(_FIRST) + "|pdx"
DIAGNOSES = f".*(?:{_DIAGNOSIS}).*"
ICD9 = "(?!.*10).*icd 9.*"
PERSON = _has(_PERSON)
BIRTH = _has("dob|birth (?:date|dt)|date of birth")
SITE = f"(?:study |source )?(?:hospital|hosp|facility|site)(?: (?:{_NUMBER}|name|code))?"
REMARK = _ends("comments?|remarks?|notes?|summary|text|billable(?: (?:flag|yn|ind))?")
DESCRIPTION = _ends(r"desc\w*|names?|titles?")
NUMBER = (  # a count, or a serial number
    _ends(f"{_NUMBER}|visits|encounters|claims|patients|days|hours|minutes|words|char(?:acter)?s")
    + r"|(?:n|num|no|number|count|total)\b.*|"
    + _ends("freq(?:uency)?|volume|size|support")
)
LETTERED_SLOT = f"(?:(?:{_DIAGNOSIS}|code|9|10) )+[a-l]"  # as in box 21 of the CMS-1500 form
RUN_DATE = _ends(
    r"(?:run|experiment|model|inference|predict(?:ed|ion)|generat(?:ed|ion)|eval\w*)"
    " (?:date|dt|dttm|(?:date )?time|timestamp|ts|at|on)"
)
MAY_BE_RUN = (  # "approach_name", and not the name of a provider, a note or what is coded
    rf"(?!.*\b(?:{_CONTEXT}|{_DIAGNOSIS}|{_PROCEDURE}|{_GENERIC}|{_EVENT}|doc\w*|concept|problem"
    r"|drug|med\w*|test|order|item|product)\b.).*\b(?:name|group|path)"
)
ADMITTING = f"(?:admitting|admtn?g|admit|adm|admission)(?: (?:{_DIAGNOSIS}|{_GENERIC}|\\d+))+"
PART = _has(f"(?:note|document|doc) {_NUMBER}|section|chunk")
SAYS_VERDICT = f".*(?:{_VERDICT}|{_FINAL}).*"
PROMPT = ".*prompt"  # which may be long text, and is loaded only if it matters
PLAIN_SCORE = "p|" + _only(f"{_SCORE}|{_ABOUT}|match|rank|level")  # and not "sofa_score"
MAY_BE_CODES = _has(
    rf"{_GENERIC}|{_WHOSE}|{_PERSON}|outputs?|llm|model|comorbid\w*|complications?|conditions?|problems?"
    "|causes?"
)
WHOLE_SET = r".*[^i]s|.*\b(?:list|set)"  # "codes", and not "code" or "diagnosis"
NO_VERDICT = (  # Under these an entry is no verdict, or a yes means the opposite of one.
    r".*(?:comment|note|reason|rationale|remark|feedback|date|time|name|initial|confiden|needs"
    r"|reject|error|wrong|disagree|in(?:valid|correct|defensible)|auditors|checked|verified"
    r"|reviewed|entered|done|complete|changed).*|no[tn]\b.*"
)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern.replace(" ", " ?"))


@lru_cache(1 << 14)
def words(name: str) -> str:
    """ "Visit #" as "visit no". A name of over 100 characters is text, and has no words."""
    plain = unicodedata.normalize("NFKD", name[:101]).encode("ascii", "ignore").decode()
    plain = plain.replace("#", " no ").replace("(s)", "")
    found = map(str.lower, re.findall(r"[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+|[0-9]+", plain))
    return " ".join(_DIGITS.get(word, word) for word in found) if len(name) <= 100 else ""


def squashed(name: str) -> str:
    return words(name).replace(" ", "")


def says(name: str, pattern: str) -> bool:
    return bool(_compiled(pattern).fullmatch(words(name)))


def _own_name(name: str) -> str:
    """Of a nested field's path, the end that says what it is: "code", or "encounter.reference"."""
    *parents, last = re.split(r"\.(?=[A-Za-z_]{2})", name)
    vague = "(?:coding |value )?(?:code|value)|id|reference|name|content(?: text)?|text"
    while parents and says(last, vague):
        last = f"{parents.pop()}.{last}"
    return last


@lru_cache(1 << 14)
def role(name: str) -> Role:
    if re.search(r"\b(usage|options)\.", name):  # counts of tokens, or what an annotator could pick
        return Role.DETAIL
    own = _own_name(name)
    found = next(role for role, pattern in _ROLES if says(own, pattern))
    is_nested_code = own.lower().endswith(".code") and not says(own, _has("category|type|class"))
    about_an_item = says(own, _has("evidence|spans?|mentions?|notes?|lines?"))
    if is_nested_code and (found is Role.UNKNOWN or (found is Role.CONTEXT and about_an_item)):
        return Role.CODES
    return found


def has_role(name: str, wanted: Role) -> bool:
    """Whether the name fits a role, even if it fits another before it."""
    return any(says(name, pattern) for role, pattern in _ROLES if role is wanted)


@lru_cache(1 << 14)
def id_rank(name: str) -> int | None:
    """How surely a column names the encounter: 0 is the surest, and None not at all."""
    own = _own_name(name)
    return next((rank for rank, pattern in enumerate(_IDS) if says(own, pattern)), None)


def header_merit(row: Sequence[str]) -> int:
    """2 for a row that names an id and a code column, 1 for either, and 0 for neither."""
    cells = [cell for cell in row[:300] if not re.search("[,;|\t]|^[A-Z]?[0-9.]*$", cell)]
    has_id = any(id_rank(cell) is not None for cell in cells)
    return has_id + any(role(cell) is Role.CODES for cell in cells)


class Slot(NamedTuple):
    """Where a code column stands in a coding. DX1, DX2 and CPT share an owner, and differ else."""

    owner: str  # what is left of the name, such as "gold" or "coder1"
    kind: str  # "" for diagnoses, or which procedures
    place: str  # "first", another word such as "secondary", or ""
    number: int | None


_PARTS = (
    rf"((?:(?:{_FIRST}|{_LATER}) )?(?:{_PERSON}|team|vendor|model|run)(?: \d+)?)"
    rf"|\b(e m\b(?: level)?|{_PROCEDURE})|({_FIRST})|({_LATER}|\be\b|\bline\b)"
    rf"|(?:{_DIAGNOSIS}|{_GENERIC}|\bno\b|\bitem\b)|(\d+)|(\w)"
)


def slot(name: str, icd_is_numbered: bool = False) -> Slot:
    """With `icd_is_numbered`, the table has ICD1 and ICD2, so ICD9 is the ninth of them."""
    text = words(name) if icd_is_numbered else re.sub(r"icd (9|10)\b", "icd", words(name))
    owner = kind = place = number = ""
    after_owner = False
    for whose, procedure, first, later, digits, other in _compiled(_PARTS).findall(text):
        owner += whose + other + (digits if after_owner else "")
        kind = procedure if procedure[:1] in ("e", "h") or procedure == "pcs" else kind
        kind = kind or ("procedure" if procedure else "")
        place += "first" if first else later
        number += "" if after_owner else digits
        after_owner = bool(other)
    return Slot(owner, kind, place, int(number) if number else None)


def first_number(name: str) -> int | None:
    found = re.search(r"\d+(?! (?:st|nd|rd|th))\b", re.sub(r"icd (9|10)\b", "", words(name)))
    return int(found[0]) if found else None


SURE_MATRIX = 20  # more columns than this that are named for codes need no look at their content


def matrix_codes(header: Sequence[str]) -> dict[int, tuple[str, str]]:
    """The columns that are named for a code, if several are: each one's prefix, and its code.

    A prefix is a word such as "prob_". Neither dx_1 to dx_120 nor hcc_v24 is named for a code.
    """
    if sum(bool(re.search("[0-9]", name)) for name in header[:300]) < 2:
        return {}
    split = _compiled(rf"(?i)((?:[a-z]+[_:.\s])*)({ANY_CODE})").fullmatch
    found = {p: (m[1], m[2]) for p, name in enumerate(header) if (m := split(name))}
    present = set(header)
    counted = {prefix for prefix, _ in found.values() if {f"{prefix}1", f"{prefix}2"} <= present}
    found = {p: f for p, f in found.items() if f[0] not in counted and role(f[0]) != Role.GROUPER}
    return found if len(found) > 1 else {}
