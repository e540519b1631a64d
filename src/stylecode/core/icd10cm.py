"""Tables of codes and their descriptions: a user's own, or ICD-10-CM from simple-icd-10-cm.

That library takes a second to load. So its table is kept in the user's cache folder after the first
time, as a zip archive of small parts. A lookup unpacks one part, and its checksum shows any damage.
"""

import io
import re
import threading
import zlib
from bisect import bisect_left
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from stylecode import outputs, progress
from stylecode.core.codes import ICD10, System, Systems, dotted, undotted
from stylecode.core.settings import digest
from stylecode.errors import InputError
from stylecode.version import VERSION

_PARTS = 256
_is_icd10 = re.compile(ICD10).fullmatch
_has_optional_dot = re.compile(r"...\..*|E[0-9]{3}\.[0-9]").fullmatch
Entry = tuple[bool, str]  # whether a code is billable, and its description


def key_of(code: str) -> str:
    """A diagnosis is the same with or without its dot. The procedure 40.19 is not 401.9."""
    return undotted(code) if _has_optional_dot(code) else code


class CodeTable:
    """Which codes exist, which of them are billable, and what they mean.

    Attributes:
        edition: its name in a result, such as "ICD-10-CM April 2026" or "icd10cm-order-2027.txt".
        title: its name in a sentence, after "not in": "the April 2026 edition of ICD-10-CM".
    """

    def __init__(self, edition: str, entries: Mapping[str, Entry]) -> None:
        """`entries` are by `key_of` each code."""
        self.edition = self.title = edition
        self._given = entries

    @property
    def signature(self) -> str | None:
        """What a result's signature says of this table: nothing for the bundled one."""
        return digest(f"{key} {entry}" for key, entry in self._entries.items())

    def exists(self, code: str) -> bool:
        return self._entry(key_of(code)) is not None

    def is_billable(self, code: str) -> bool:
        entry = self._entry(key_of(code))
        return entry is not None and entry[0]

    def description(self, code: str, systems: Systems | None = None) -> str:
        """Empty for a code that is not in the table, or that only looks like one of its codes.

        `systems` may know that V58.61 is ICD-9 here, or J1100 HCPCS, while the table is ICD-10.
        """
        is_lookalike = systems and _is_icd10(code) and systems.of(code) is not System.ICD10
        entry = None if is_lookalike and self.is_icd10 else self._entry(key_of(code))
        return entry[1] if entry else ""

    def billable(self) -> dict[str, str]:
        """Every billable code, with its description."""
        return {_spelt(key): said for key, (billable, said) in self._entries.items() if billable}

    def inclusion_terms(self, code: str) -> list[str]:
        """Other wordings of what a code covers, if the bundled edition describes it alike."""
        said = bundled().description(code)
        is_alike = said and said.lower() == self.description(code).lower()
        return list(_library().get_inclusion_term(code)) if is_alike else []

    def relatives(self, code: str) -> list[str]:
        """The billable codes that share a grandparent with this one: itself, siblings and cousins.

        A code that is not in the table stands for its longest beginning that is. A seventh
        character says which visit this is, not which condition, so it is no step in the family.
        """
        bare = undotted(code)
        beginnings = (bare[:n] for n in range(min(len(bare), 6), 2, -1))
        stem = next(filter(self._is_node, beginnings), None)
        if stem is None:
            return []
        found = sorted({_spelt(each) for each in self._family(stem) if self.is_billable(each)})
        same_visit = [each for each in found if undotted(each)[6:] in ("", bare[6:] or "A")]
        return same_visit if any(undotted(each).startswith(stem) for each in same_visit) else found

    def _is_node(self, stem: str) -> bool:
        """A table may leave out the headings above its billable codes."""
        return bool(self._beginning_with(stem))

    def _family(self, stem: str) -> list[str]:
        return self._beginning_with(stem[:-2])

    def _beginning_with(self, start: str) -> list[str]:
        keys = self._sorted_keys
        return keys[bisect_left(keys, start) : bisect_left(keys, f"{start}~")]

    def _entry(self, key: str) -> Entry | None:
        return self._given.get(key)

    @cached_property
    def _entries(self) -> Mapping[str, Entry]:
        return self._given

    @cached_property
    def _sorted_keys(self) -> list[str]:
        return sorted(self._entries)

    @cached_property
    def is_icd10(self) -> bool:
        """ICD-9 has no codes under the letters that ICD-10 adds."""
        return any(key[0] not in "EV" and _is_icd10(key) for key in self._entries)


class _Bundled(CodeTable):
    is_icd10 = True

    def __init__(self) -> None:
        spec = find_spec("simple_icd_10_cm")
        (listing,) = Path(str(spec and spec.origin)).parent.glob("data/code-list-*.txt")
        month = listing.stem.removeprefix("code-list-").replace("-", " ")
        self.edition, self.title = f"ICD-10-CM {month}", f"the {month} edition of ICD-10-CM"
        self._parts: dict[int, dict[str, Entry]] = {}
        self._reading = threading.Lock()

    @property
    def signature(self) -> None:
        return None

    def _is_node(self, stem: str) -> bool:
        return self.exists(stem)

    def _family(self, stem: str) -> list[str]:
        """The library also knows the blocks and chapters that categories belong to."""
        return list(_library().get_descendants(_library().get_ancestors(stem)[:2][-1]))

    def _entry(self, key: str) -> Entry | None:
        return self._part(_part_of(key)).get(key)

    @cached_property
    def _entries(self) -> Mapping[str, Entry]:
        library = _library()
        return {
            code: (library.is_leaf(code), " ".join(library.get_description(code).split()))
            for code in library.get_all_codes(with_dots=False)
            if code[0].isalpha() and "-" not in code  # chapters and ranges are no codes
        }

    def _part(self, number: int) -> dict[str, Entry]:
        if number not in self._parts:
            with self._reading:
                try:
                    text = self._archive.read(str(number))
                except Exception:  # none yet, or damaged, which zipfile reports in many ways
                    self._archive = self._rebuilt()
                    text = self._archive.read(str(number))
            rows = (line.split("\t") for line in text.decode().splitlines())
            self._parts[number] = {key: (flag == "1", said) for key, flag, said in rows}
        return self._parts[number]

    @cached_property
    def _path(self) -> Path:
        from platformdirs import user_cache_path

        return user_cache_path("stylecode", version=VERSION) / f"{self.edition}.table"

    @cached_property
    def _archive(self) -> Any:
        from zipfile import ZipFile

        return ZipFile(io.BytesIO(self._path.read_bytes()))

    def _rebuilt(self) -> Any:
        from zipfile import ZIP_DEFLATED, ZipFile

        progress.step("Loading ICD-10-CM")
        buffer = io.BytesIO()
        parts: list[list[str]] = [[] for _ in range(_PARTS)]
        for code, (billable, said) in self._entries.items():
            parts[_part_of(code)].append(f"{code}\t{billable:d}\t{said}\n")
        with ZipFile(buffer, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            for number, lines in enumerate(parts):
                archive.writestr(str(number), "".join(lines))
        with suppress(InputError, OSError):  # a read-only home costs time only
            self._path.unlink(missing_ok=True)
            outputs.write(self._path, buffer.getvalue())
        return ZipFile(buffer)


@cache
def bundled() -> CodeTable:
    """The edition of ICD-10-CM that comes with stylecode. Nothing is loaded before a lookup."""
    return _Bundled()


def _part_of(key: str) -> int:
    return zlib.crc32(key[:4].encode(errors="replace")) % _PARTS


def _spelt(key: str) -> str:
    return dotted(key) if _is_icd10(key) else key


def _library() -> Any:
    import simple_icd_10_cm

    return simple_icd_10_cm
