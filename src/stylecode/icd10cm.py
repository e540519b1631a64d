"""The ICD-10-CM table. It takes a second to load, so it is loaded on first use."""

from functools import cache
from importlib.resources import files
from typing import Any

from stylecode import progress
from stylecode.codes import System, Systems, dotted, undotted


@cache
def _table() -> Any:
    progress.step("Loading ICD-10-CM")
    import simple_icd_10_cm

    return simple_icd_10_cm


def edition() -> str:
    """Such as "ICD-10-CM April 2026"."""
    names = (file.name for file in (files(_table().__package__) / "data").iterdir())
    listing = next(name for name in names if name.startswith("code-list-"))
    return "ICD-10-CM " + listing.removeprefix("code-list-").removesuffix(".txt").replace("-", " ")


def exists(code: str) -> bool:
    """Whether it is a category or a code. The table's chapters and ranges are neither."""
    return code[:1].isalpha() and "-" not in code and bool(_table().is_valid_item(code))


def is_billable(code: str) -> bool:
    return exists(code) and bool(_table().is_leaf(code))


def description(code: str, systems: Systems | None = None) -> str:
    """Empty for a code that is not in the table, or that `systems` knows to be of another."""
    if (systems and systems.of(code) is not System.ICD10) or not exists(code):
        return ""
    return str(_table().get_description(code))


@cache
def billable() -> dict[str, str]:
    """Every billable code, with its description."""
    codes = filter(is_billable, _table().get_all_codes())
    return {dotted(code): description(code) for code in codes}


def inclusion_terms(code: str) -> list[str]:
    """Other wordings of what a code covers."""
    return list(_table().get_inclusion_term(code))


@cache
def relatives(code: str) -> list[str]:
    """The billable codes that share a grandparent with this one: itself, siblings and cousins.

    A code that is not in the table stands for its longest beginning that is. A seventh character
    says which visit this is, not which condition, so it is no step in the family tree.
    """
    bare = undotted(code)
    stem = next((bare[:n] for n in range(min(len(bare), 6), 2, -1) if exists(bare[:n])), None)
    if stem is None:
        return []
    elder = _table().get_ancestors(stem)[:2][-1]
    family = filter(is_billable, _table().get_descendants(elder))
    visit = bare[6:] or "A"
    found = sorted({dotted(each) for each in family})
    same_visit = [each for each in found if undotted(each)[6:] in ("", visit)]
    return same_visit if any(each.startswith(dotted(stem)) for each in same_visit) else found
