"""What a code is: its spelling, system, category, chapter and kind.

Codes here are already upper case and trimmed. Levels and kinds apply to ICD diagnosis codes only;
any other label is compared whole.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, auto
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:  # commands that read no coding start without numpy
    from stylecode.core.arrays import Ints, Mask

Level = Literal["code", "category", "chapter"]
Kind = Literal["symptom", "status", "external_cause", "other"]
KINDS: tuple[Kind, ...] = ("symptom", "status", "external_cause", "other")

# Every code pattern. They serve both Python's re and Arrow's RE2, and each is one group.
ICD10 = r"(?:(?:[A-Z][0-9][0-9AB]|QA[0-9])(?:\.?[0-9A-Z]{1,4})?)"  # ICD-9's V codes fit it too
ICD9_DOTTED = r"(?:[0-9]{3}\.[0-9]{1,2}|E[0-9]{3}\.[0-9])"
ICD9_PROCEDURE = r"(?:[0-9]{2}\.[0-9]{1,2})"
CPT = r"(?:[0-9]{4}[0-9AFMTU])"
HCPCS = r"(?:[A-EGHJ-MP-V][0-9]{4})"  # with the dental D codes
SERVICE = f"(?:{CPT}|{HCPCS})"  # the codes that take modifiers
MODIFIER = r"(?:[0-9A-Z]{2})"
# ICD-10-PCS has seven characters, and no I or O. Each section's form is spelt out far enough that
# no seven-letter word fits. Here _ stands for any of its characters, and @ for a letter.
_PCS_LETTERED = (
    "(?:[BCDF]_[0-9]_{4}|F[01]_{5}|D_Y__ZZ|[GH]Z___ZZ|X(?:2@|@_)___[0-9AB]"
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
    OTHER = 3  # no ICD diagnosis: CPT, HCPCS, or an ICD procedure


class Shape(IntEnum):
    """What a spelling shows by itself. Where it fits several systems, they are in the comment."""

    LABEL = 0  # no code of any system
    PROCEDURE = auto()  # 0DTJ4ZZ, 38.93
    CPT = auto()  # 99213, 0001U, J3301-JZ
    ICD9_DOTTED = auto()  # 401.9
    ICD10_CATEGORY = auto()  # I10
    ICD10_DOTTED = auto()  # E11.9
    ICD10_UNDOTTED = auto()  # E119
    HCPCS = auto()  # J1100: HCPCS, or J11.00
    THREE_DIGITS = auto()  # 311: a whole ICD-9 diagnosis, or the procedure 31.1
    FOUR_DIGITS = auto()  # 4019: 401.9, or the procedure 40.19
    FIVE_DIGITS = auto()  # 25000: CPT, or 250.00
    V_WHOLE = auto()  # V43 and V58.61: ICD-9 or ICD-10
    V_SHORT = auto()  # V586: ICD-9 or ICD-10
    V_LONG = auto()  # V5861: ICD-9, ICD-10 or HCPCS
    E_SHORT = auto()  # E849: a whole ICD-9 code, or E84.9
    E_LONG = auto()  # E8342: E834.2, E83.42 or HCPCS


# The first that fits is the shape. Shapes are found in bulk by `arrays.by_outline`, so a pattern
# may tell digits apart only in the first two places, or the first three of a number.
_SHAPES = {
    Shape.PROCEDURE: f"{PCS}|{ICD9_PROCEDURE}",
    Shape.CPT: f"99[0-4][0-9]{{2}}|[0-9]{{4}}[AFMTU]|{SERVICE}(?:-{MODIFIER})+",
    Shape.ICD9_DOTTED: ICD9_DOTTED,
    Shape.THREE_DIGITS: "[0-9]{3}",
    Shape.FOUR_DIGITS: "[0-9]{4}",
    Shape.FIVE_DIGITS: "[0-9]{5}",
    Shape.V_WHOLE: r"V[0-9]{2}(?:\.[0-9]{1,2})?",
    Shape.V_SHORT: "V[0-9]{3}",
    Shape.V_LONG: "V[0-9]{4}",
    Shape.E_SHORT: "E[089][0-9]{2}",
    Shape.E_LONG: "E[089][0-9]{3}",
    Shape.HCPCS: HCPCS,
    Shape.ICD10_CATEGORY: f"(?=...$){ICD10}",
    Shape.ICD10_DOTTED: rf"(?=...\.){ICD10}",
    Shape.ICD10_UNDOTTED: ICD10,
}
ICD10_ONLY = {Shape.ICD10_CATEGORY, Shape.ICD10_DOTTED, Shape.ICD10_UNDOTTED}
EITHER_VERSION = {Shape.V_WHOLE, Shape.V_SHORT, Shape.V_LONG, Shape.E_SHORT, Shape.E_LONG}
SHORT_DIGITS = {Shape.THREE_DIGITS, Shape.FOUR_DIGITS}
DIGITS = {*SHORT_DIGITS, Shape.FIVE_DIGITS}
LIKE_HCPCS = {Shape.HCPCS, Shape.V_LONG, Shape.E_LONG}
LIKE_SERVICES = {*LIKE_HCPCS, Shape.FIVE_DIGITS}
LACKING_DOT = {Shape.ICD10_UNDOTTED, Shape.V_SHORT, Shape.E_SHORT}  # and can only be diagnoses

_CHAPTERS = {System.ICD10: _ICD10_CHAPTERS.split(), System.ICD9: _ICD9_CHAPTERS.split()}
CHAPTERS = frozenset(_CHAPTERS[System.ICD10] + _CHAPTERS[System.ICD9])
# What follows a spelling in the name of a code, where the inputs use it for two codes.
TAGS = {System.ICD10: " (ICD-10)", System.ICD9: " (ICD-9)", System.OTHER: " (procedure)"}
is_cpt = re.compile(f"{CPT}(?:-{MODIFIER})*").fullmatch
_has_modifiers = re.compile(f"{SERVICE}(?:-{MODIFIER})+").fullmatch


@lru_cache(1)
def _shape_pattern() -> re.Pattern[str]:
    return re.compile("|".join(f"(?P<{key.name}>{pattern})" for key, pattern in _SHAPES.items()))


@lru_cache(1 << 14)
def shape(code: str) -> Shape:
    found = _shape_pattern().fullmatch(code)
    return Shape[found.lastgroup or ""] if found else Shape.LABEL


def undotted(code: str) -> str:
    return code.replace(".", "")


def dotted(code: str, system: System = System.ICD10) -> str:
    bare = undotted(code)
    at = 4 if system is System.ICD9 and bare.startswith("E") else 3
    return f"{bare[:at]}.{bare[at:]}".removesuffix(".")


def spelling(code: str) -> str:
    """With its modifiers as a sorted set, and without the X that pads I10 to I10X in England."""
    if "-" in code and _has_modifiers(code):
        return "-".join([code[:5], *sorted(modifiers_of(code))])
    return code[:3] if code[3:] in ("X", ".X") and shape(code) in ICD10_ONLY else code


def untagged(code: str) -> str:
    """A code's spelling, less any of TAGS."""
    return code.partition(" (")[0]


def without_modifiers(code: str) -> str:
    return code[:5] if "-" in code and _has_modifiers(code) else code


def modifiers_of(code: str) -> set[str]:
    return set(code[6:].split("-")) if _has_modifiers(code) else set()


def family(code: str) -> str:
    """What the levels of one kind of visit share, and one procedure under different modifiers.

    Any other code is a family of its own.
    """
    base = without_modifiers(code)
    return _FAMILY_OF_VISIT.get(base, base)


def visit_level(code: str) -> int:
    """The number of an E/M code, which rises with the level within its family. Else 0."""
    base = without_modifiers(code)
    return int(base) if base in _FAMILY_OF_VISIT else 0


class Speller:
    """Looks spellings up, with or without their dot, among codes that are already told apart."""

    def __init__(self, codes: Collection[str]) -> None:
        self._codes = codes

    def respell(self, spellings: Collection[str]) -> tuple[dict[str, str], list[str]]:
        """The spellings that stand for a code spelt otherwise, and those that could be several."""
        codes, changes, ambiguous = set(self._codes), {}, []
        dotted_forms: dict[str, list[str]] = {}
        for code in codes:
            if "." in code:
                dotted_forms.setdefault(undotted(code), []).append(code)
        for spelling in set(spellings) - codes:
            bare = undotted(spelling)
            forms = dotted_forms.get(bare, [])
            if bare == spelling and len(forms) > 1:
                ambiguous.append(spelling)
            elif bare == spelling and forms:
                changes[spelling] = forms[0]
            elif bare in codes and not forms:
                changes[spelling] = bare
        return changes, sorted(ambiguous)


@dataclass(frozen=True)
class Systems:
    """Tells each code's system: as its file showed, or else by its shape and the rest of gold.

    The methods that take many codes give the same as those for one, and are much faster.
    """

    gold: Sequence[str] = ()
    stated: Mapping[str, System] = field(default_factory=dict)  # as their files showed
    may_have_procedures: bool = True  # False if gold is known to have none

    def of(self, code: str) -> System:
        return self._known(code) or System.OTHER

    def category(self, code: str) -> str | None:
        return _category(code, self.of(code))

    def chapter(self, code: str) -> str | None:
        return _chapter(code, self.of(code))

    def kind(self, code: str) -> Kind:
        return _kind(code, self.of(code))

    def of_each(self, codes: Sequence[str]) -> Ints:
        """Each code's System."""
        return self._each(codes, lambda _, system: system or System.OTHER)

    def kinds(self, codes: Sequence[str]) -> Ints:
        """Where each code's kind stands in KINDS."""
        kinds = self._each(codes, lambda code, system: KINDS.index(_kind(code, system)))
        for chapter in _KIND_OF_CHAPTER.keys() & codes:  # at that level, they stand for codes
            kinds[codes.index(chapter)] = KINDS.index(self.kind(chapter))
        return kinds

    def procedures(self, codes: Sequence[str]) -> Mask:
        """Which codes are known to be procedures. An invalid code is not."""
        known: Mask = self._each(codes, lambda _, system: system) == System.OTHER
        return known

    def categories(self, codes: Sequence[str]) -> list[str | None]:
        return list(map(_category, codes, self.of_each(codes).tolist()))

    def labels(self, level: Level, codes: Sequence[str]) -> list[str]:
        """What each code is compared as."""
        if level == "code":
            return list(codes)
        if level == "category":
            groups = self.categories(codes)
        else:
            names = [None, *sorted(CHAPTERS)]
            places = self._each(codes, lambda code, system: names.index(_chapter(code, system)))
            groups = [names[place] for place in places.tolist()]
        return [group or code for group, code in zip(groups, codes, strict=True)]

    @cached_property
    def _usual(self) -> list[System]:
        import numpy as np

        shapes = _by_outline(self.gold, shape)
        stated = np.zeros_like(shapes)
        if self.stated:
            stated[:] = [self.stated.get(code, 0) for code in self.gold]
        return usual_systems(shapes, stated)

    def _known(self, code: str) -> System:
        return self.stated.get(code) or self._usual[shape(code)]

    def _each(self, codes: Sequence[str], answer: Callable[[str, System], int]) -> Ints:
        """For each code, an answer that depends on its first three characters and its system."""
        answers = _by_outline(codes, lambda outline: answer(outline, self._usual[shape(outline)]))
        for i, code in enumerate(codes if self.stated else ()):
            if code in self.stated:
                answers[i] = answer(code, self.stated[code])
        return answers


def usual_systems(shapes: Ints, stated: Ints) -> list[System]:
    """The system that each Shape is taken for, given the shapes and systems of gold's codes.

    UNKNOWN is compared whole, as OTHER is, but is not known to be a procedure.
    """
    import numpy as np

    counts = np.bincount(stated * len(Shape) + shapes, minlength=len(System) * len(Shape))
    unstated, icd10, icd9, other = counts.reshape(len(System), -1).tolist()

    def count(*chosen: Shape) -> int:
        """Of gold's codes that may be diagnoses."""
        return int(sum(unstated[each] + icd10[each] + icd9[each] for each in chosen))

    has_icd10 = any(icd10) or count(*ICD10_ONLY, Shape.HCPCS)
    shows_icd9 = any(icd9) or count(Shape.ICD9_DOTTED)
    has_icd9 = shows_icd9 or (count(*SHORT_DIGITS) and not has_icd10)
    # Bare digits may also be procedures, but those have no V or E codes beside them.
    digits_are_icd9 = shows_icd9 or (has_icd9 and count(*EITHER_VERSION))
    is_undotted = count(*LACKING_DOT) > count(Shape.ICD10_DOTTED, Shape.ICD9_DOTTED)
    has_services = (
        count(Shape.CPT)
        or any(other[each] for each in (Shape.CPT, *LIKE_SERVICES))
        or (unstated[Shape.FIVE_DIGITS] and not has_icd9)
    )
    v = System.ICD9 if has_icd9 else System.ICD10
    e = System.ICD9 if has_icd9 and not has_icd10 else System.ICD10
    taken = {
        Shape.LABEL: System.UNKNOWN,
        Shape.ICD9_DOTTED: System.ICD9,
        **dict.fromkeys([Shape.PROCEDURE, Shape.CPT], System.OTHER),
        **dict.fromkeys([*ICD10_ONLY, Shape.HCPCS], System.ICD10),
        **dict.fromkeys(DIGITS, System.ICD9 if digits_are_icd9 else System.UNKNOWN),
        **dict.fromkeys([Shape.V_WHOLE, Shape.V_SHORT, Shape.V_LONG], v),
        **dict.fromkeys([Shape.E_SHORT, Shape.E_LONG], e),
    }
    if has_services and not is_undotted:
        taken |= dict.fromkeys([Shape.HCPCS] if has_icd9 else LIKE_HCPCS, System.OTHER)
    if has_services or not has_icd9:
        taken[Shape.FIVE_DIGITS] = System.UNKNOWN if has_icd9 else System.OTHER
    return [taken[each] for each in Shape]


def _by_outline(codes: Sequence[str], answer: Callable[[str], int]) -> Ints:
    from stylecode.core import arrays

    return arrays.by_outline(arrays.texts(codes), answer, kept=3)


def _chapter(code: str, system: System) -> str | None:
    chapters = _CHAPTERS.get(system)
    return chapters[max(bisect_right(chapters, code[:3] + "~") - 1, 0)] if chapters else None


def _kind(code: str, system: System) -> Kind:
    return _KIND_OF_CHAPTER.get(_chapter(code, system) or code, "other")


def _category(code: str, system: int) -> str | None:
    if system == System.OTHER:
        return None
    return code[:4] if code[0] == "E" and system == System.ICD9 else code[:3]
