"""What a code is: its spelling, system, category, chapter and kind.

Codes here are already upper case and trimmed. Levels and kinds apply to ICD diagnosis codes only;
any other label is compared whole.
"""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import Literal

Level = Literal["code", "category", "chapter"]
Kind = Literal["symptom", "status", "external_cause", "other"]
KINDS: tuple[Kind, ...] = ("symptom", "status", "external_cause", "other")

# Every code pattern. They serve both Python's re and Arrow's RE2, and each is one group.
ICD10 = r"(?:(?:[A-Z][0-9][0-9AB]|QA[0-9])(?:\.?[0-9A-Z]{1,4})?)"  # ICD-9's V codes fit it too
ICD9_DOTTED = r"(?:[0-9]{3}\.[0-9]{1,2}|E[0-9]{3}\.[0-9])"
ICD9_PROCEDURE = r"(?:[0-9]{2}\.[0-9]{1,2})"
CPT = r"(?:[0-9]{4}[0-9AFMTU])"
HCPCS = r"(?:[A-V][0-9]{4})"
SERVICE = f"(?:{CPT}|{HCPCS})"  # the codes that take modifiers
MODIFIER = r"(?:[0-9A-Z]{2})"
# ICD-10-PCS has seven characters, and no I or O. Each section's form is spelt out far enough that
# no seven-letter word fits. Here _ stands for any of its characters, and @ for a letter.
_PCS_LETTERED = (
    "(?:[BCDF]_[0-9]_{4}|F[01]_{5}|D_Y__ZZ|[GH]Z___ZZ|X_{5}[0-9AB]"
    "|[0-9](?:@_{5}|_@_{4}|__@___|___@__|_{4}@_|_{5}@))"
).translate({ord("_"): "[0-9A-HJ-NP-Z]", ord("@"): "[A-HJ-NP-Z]"})
PCS = f"(?:{_PCS_LETTERED}|[0-9]{{7}})"
ANY_CODE = (
    f"(?:{ICD9_DOTTED}|{SERVICE}(?:-{MODIFIER})+|{PCS}|{ICD10}|{CPT}|{ICD9_PROCEDURE}|[0-9]{{3,4}})"
)
# The codes that no number could be taken for.
LETTERED = (
    rf"(?:E[0-9]{{3}}\.[0-9]|{_PCS_LETTERED}|{ICD10}|[0-9]{{4}}[FTU]|{CPT}(?:-[A-Z][0-9A-Z])+)"
)

# The families of evaluation and management (E/M) codes, each from its lowest level to its highest.
# Preventive visits go by age, and have no levels.
VISIT_FAMILIES = (
    (99201, 99205),
    (99211, 99215),
    (99221, 99223),
    (99231, 99233),
    (99234, 99236),
    (99241, 99245),
    (99251, 99255),
    (99281, 99285),
    (99304, 99306),
    (99307, 99310),
    (99341, 99345),
    (99347, 99350),
)
_FAMILY_OF_VISIT = {
    str(code): f"{low}-{high}" for low, high in VISIT_FAMILIES for code in range(low, high + 1)
}

# The first category of each chapter. A chapter is named by its range.
_ICD10_CHAPTERS = (
    "A00-B99 C00-D49 D50-D89 E00-E89 F01-F99 G00-G99 H00-H59 H60-H95 I00-I99 J00-J99 K00-K95 "
    "L00-L99 M00-M99 N00-N99 O00-O9A P00-P96 Q00-QA0 R00-R99 S00-T88 U00-U85 V00-Y99 Z00-Z99"
)
_ICD9_CHAPTERS = (
    "001-139 140-239 240-279 280-289 290-319 320-389 390-459 460-519 520-579 580-629 630-679 "
    "680-709 710-739 740-759 760-779 780-799 800-999 E000-E999 V01-V91"
)
_KIND_OF_CHAPTER: dict[str, Kind] = {
    "R00-R99": "symptom",
    "780-799": "symptom",
    "Z00-Z99": "status",
    "V01-V91": "status",
    "V00-Y99": "external_cause",
    "E000-E999": "external_cause",
}


class System(IntEnum):
    UNKNOWN = 0
    ICD10 = 1
    ICD9 = 2
    OTHER = 3


_CHAPTERS = {System.ICD10: _ICD10_CHAPTERS.split(), System.ICD9: _ICD9_CHAPTERS.split()}
_is_icd10 = re.compile(ICD10).fullmatch
_is_icd9_dotted = re.compile(ICD9_DOTTED).fullmatch
_is_short_v = re.compile(r"V[0-9]{2}(?:\.?[0-9]{1,2})?").fullmatch
_is_icd9_e = re.compile(r"E[089][0-9]{2,3}").fullmatch
_is_digits = re.compile(r"(?!99[0-4][0-9]{2})[0-9]{3,5}").fullmatch  # 990xx-994xx is CPT alone
is_cpt = re.compile(r"[0-9]{4}[0-9FTU](?:-..)*").fullmatch
_is_hcpcs = re.compile(r"[A-V][0-9]{4}").fullmatch
_is_pcs = re.compile(r"[BDFG][0-9A-Z]{6}|X[0-9][A-Z][0-9A-Z]{4}|[0-9A-Z]{6}Z").fullmatch
_has_modifiers = re.compile(f"{SERVICE}(?:-{MODIFIER})+").fullmatch
is_two_faced = re.compile(r"E[089][0-9]{3}").fullmatch  # E8342: ICD-10 E83.42, or ICD-9 E834.2


def undotted(code: str) -> str:
    return code.replace(".", "")


def dotted(code: str, system: System = System.ICD10) -> str:
    bare = undotted(code)
    at = 4 if system is System.ICD9 and bare.startswith("E") else 3
    return f"{bare[:at]}.{bare[at:]}".removesuffix(".")


def without_modifiers(code: str) -> str:
    return code[:5] if _has_modifiers(code) else code


def family(code: str) -> str:
    """What the levels of one kind of visit share, and one procedure under different modifiers.

    Any other code is a family of its own.
    """
    base = without_modifiers(code)
    return _FAMILY_OF_VISIT.get(base, base)


def _dotted_forms(spellings: Iterable[str]) -> dict[str, list[str]]:
    forms: dict[str, list[str]] = {}
    for spelling in spellings:
        if "." in spelling:
            forms.setdefault(spelling.replace(".", ""), []).append(spelling)
    return forms


class Speller:
    """Decides which spellings are one code, against gold alone.

    The dot is ignored unless that would merge two dotted codes, such as 401.9 and 40.19.
    """

    def __init__(self, gold: Collection[str]) -> None:
        self._gold = gold
        self._forms = _dotted_forms(gold)

    def respell(self, spellings: Collection[str]) -> tuple[dict[str, str], list[str]]:
        """One file's spellings that stand for another, and those that could stand for several."""
        own = self._forms if spellings is self._gold else _dotted_forms(spellings)
        changes, ambiguous = {}, []
        for spelling in spellings:
            if "." not in spelling:
                forms = self._forms.get(spelling)
                if forms is None and spelling not in self._gold:
                    forms = own.get(spelling)
                if forms and len(forms) == 1:
                    changes[spelling] = forms[0]
                elif forms:
                    ambiguous.append(spelling)
        for bare, forms in own.items():
            if bare in self._gold and bare not in self._forms:
                if len(forms) > 1:
                    ambiguous += forms
                    forms = [form for form in forms if form == dotted(bare)]
                changes |= dict.fromkeys(forms, bare)
        return changes, sorted(ambiguous)


@dataclass(frozen=True)
class Systems:
    """Tells each code's system: from a version column if there is one, else from its shape.

    Some shapes are shared. V58.61 may be ICD-9 or ICD-10, 25000 ICD-9 or CPT, and J1100 ICD-10 or
    HCPCS. The rest of gold decides those.
    """

    gold: Sequence[str] = ()
    stated: Mapping[str, System] = field(default_factory=dict)

    def of(self, code: str) -> System:
        stated = self.stated.get(code)
        if stated is System.OTHER or self._gold_systems == {System.OTHER}:
            return System.OTHER
        if _is_icd9_dotted(code):
            return System.ICD9
        if _is_digits(code):
            is_icd9 = stated is System.ICD9 or self._digits_are_icd9
            return System.ICD9 if is_icd9 else System.OTHER
        if _is_short_v(code) or _is_icd9_e(code):
            likely = self._has_icd9 and (code[0] == "V" or not self._has_icd10)
            return stated or (System.ICD9 if likely else System.ICD10)
        if not _is_icd10(code) or _is_pcs(code):
            return System.OTHER
        if stated is None and _is_hcpcs(code) and self._has_hcpcs:
            return System.OTHER
        return System.ICD10

    def category(self, code: str) -> str | None:
        system = self.of(code)
        return None if system is System.OTHER else dotted(code, system).partition(".")[0]

    def chapter(self, code: str) -> str | None:
        chapters = _CHAPTERS.get(self.of(code))
        return chapters[max(bisect_right(chapters, code[:3] + "~") - 1, 0)] if chapters else None

    def kind(self, code: str) -> Kind:
        return _KIND_OF_CHAPTER.get(self.chapter(code) or code, "other")

    def at(self, level: Level, code: str) -> str:
        """What the code is compared as."""
        if level == "code":
            return code
        return (self.category(code) if level == "category" else self.chapter(code)) or code

    @cached_property
    def _gold_systems(self) -> set[System | None]:
        return {self.stated.get(code) for code in self.gold}

    @cached_property
    def _has_icd9(self) -> bool:
        """No CPT code is as short as 4019."""
        is_short = re.compile("[0-9]{3,4}").fullmatch
        return System.ICD9 in self._gold_systems or any(
            _is_icd9_dotted(code) or (is_short(code) and not self._has_icd10) for code in self.gold
        )

    @cached_property
    def _has_icd10(self) -> bool:
        shared = _is_short_v, _is_icd9_e, _is_icd9_dotted
        return any(_is_icd10(code) and not any(test(code) for test in shared) for code in self.gold)

    @cached_property
    def _has_cpt(self) -> bool:
        return any(is_cpt(c) and self.stated.get(c) is not System.ICD9 for c in self.gold)

    @cached_property
    def _digits_are_icd9(self) -> bool:
        """Bare digits may also be CPT codes or ICD-9 procedures, which have no V or E codes."""
        if System.ICD9 in self._gold_systems or any(map(_is_icd9_dotted, self.gold)):
            return not self._has_cpt
        is_lettered = (_is_short_v(code) or _is_icd9_e(code) for code in self.gold)
        has_visits = any(is_cpt(code) and not _is_digits(code) for code in self.gold)
        return self._has_icd9 and any(is_lettered) and not has_visits

    @cached_property
    def _has_hcpcs(self) -> bool:
        """Gold has CPT codes, and no sign that it writes diagnoses without their dot."""
        bare = (c for c in self.gold if len(c) > 3 and "." not in c and not _is_hcpcs(c))
        return self._has_cpt and not any(_is_icd10(c) and not _is_pcs(c) for c in bare)
