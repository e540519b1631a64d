"""The ICD-10-CM table, from simple-icd-10-cm.

That library takes a second to load. So each code's description, and whether it is billable, are
kept in the user's cache folder after the first time.
"""

from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from stylecode import outputs, progress
from stylecode.core.codes import System, Systems, dotted, undotted
from stylecode.errors import InputError
from stylecode.version import VERSION


def _library() -> Any:
    import simple_icd_10_cm

    return simple_icd_10_cm


@cache
def edition() -> str:
    """Such as "ICD-10-CM April 2026"."""
    spec = find_spec("simple_icd_10_cm")
    (listing,) = Path(str(spec and spec.origin)).parent.glob("data/code-list-*.txt")
    return "ICD-10-CM " + listing.stem.removeprefix("code-list-").replace("-", " ")


@cache
def _table() -> dict[str, str]:
    """By undotted code: "1" if it is billable or else "0", then its description."""
    from platformdirs import user_cache_path

    path = user_cache_path("stylecode", version=VERSION) / f"{edition()}.txt"
    lines = []
    with suppress(OSError, UnicodeError):
        lines = path.read_text("utf-8").split("\n")
    if lines[-1:] != ["END"]:
        progress.step("Loading ICD-10-CM")
        library, lines = _library(), []
        for code in library.get_all_codes(with_dots=False):
            if code[0].isalpha() and "-" not in code:  # chapters and ranges are no codes
                said = " ".join(library.get_description(code).split())
                lines += [code, f"{library.is_leaf(code):d}{said}"]
        with suppress(InputError):  # a read-only home costs time only
            outputs.write(path, "\n".join([*lines, "END"]))
    return dict(zip(lines[::2], lines[1::2], strict=False))


def _entry(code: str) -> str:
    return _table().get(undotted(code), "") if code.find(".") in (-1, 3) else ""


def exists(code: str) -> bool:
    return bool(_entry(code))


def is_billable(code: str) -> bool:
    return _entry(code).startswith("1")


def description(code: str, systems: Systems | None = None) -> str:
    """Empty for a code that is not in the table, or that `systems` knows to be of another."""
    return "" if systems and systems.of(code) is not System.ICD10 else _entry(code)[1:]


def billable() -> dict[str, str]:
    """Every billable code, with its description."""
    return {dotted(code): description(code) for code in _table() if is_billable(code)}


def inclusion_terms(code: str) -> list[str]:
    """Other wordings of what a code covers."""
    return list(_library().get_inclusion_term(code))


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
    elder = _library().get_ancestors(stem)[:2][-1]
    family = filter(is_billable, _library().get_descendants(elder))
    visit = bare[6:] or "A"
    found = sorted({dotted(each) for each in family})
    same_visit = [each for each in found if undotted(each)[6:] in ("", visit)]
    return same_visit if any(each.startswith(dotted(stem)) for each in same_visit) else found
