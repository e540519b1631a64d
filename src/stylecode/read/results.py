"""What `pool` takes: stored results of `score`, or else a table of scores."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stylecode.core.result import Note, Result
from stylecode.core.settings import Source
from stylecode.errors import InputError
from stylecode.read import files, records
from stylecode.read.scores import Entry, read_table


@dataclass(frozen=True)
class Stored:
    """A result of `score`, of any release."""

    name: str
    keys: Mapping[str, Any]

    def get(self, path: str) -> Any:
        """The value under a dotted key, such as "sample.f1", or None."""
        value: Any = self.keys
        for key in path.split("."):
            value = value.get(key) if isinstance(value, Mapping) else None
        return value

    def number(self, path: str, most: float = math.inf) -> float | None:
        value = self.get(path)
        if value is not None and not (isinstance(value, int | float) and 0 <= value <= most):
            raise InputError(f"{self.name}: {path} is not as `score` wrote it. Score it again.")
        return value

    @property
    def notes(self) -> list[Note]:
        told = (note for note in self.keys.get("notes", ()) if note["kind"] != "gate")
        return [
            Note(note["kind"], note["count"], f"{self.name}: {note['message']}") for note in told
        ]


def read_sets(source: Source, role: str) -> Stored | tuple[list[Entry], list[Note]]:
    name = files.name_of(source, role)
    if isinstance(source, Result):
        source = source.to_dict()
    if isinstance(source, Mapping) and "signature" in source:
        return _stored(name, source)
    if not files.is_path(source):
        return read_table(source, role)
    data = files.load(source)
    if data[:4] not in files.BINARY:
        data = files.to_utf8(name, data)
        if records.is_json(name, data[:4096]) and data.find(b'"signature"', 0) >= 0:
            try:
                return _stored(name, json.loads(bytes(data)))
            except (json.JSONDecodeError, RecursionError):
                raise InputError(f"{name}: not one valid JSON result. Write it again.") from None
    return read_table(files.Loaded(name, data), role)


def _stored(name: str, keys: Any) -> Stored:
    result = Stored(str(Path(name).with_suffix("")), keys)
    try:
        if result.number("encounters") and {"sample", "counts"} <= keys.keys():
            _ = result.notes, keys["signature"].split("|"), bytes.fromhex(keys.get("sketch", ""))
            return result
    except (AttributeError, KeyError, TypeError, ValueError):
        pass
    raise InputError(f"{name}: not a result of `stylecode score --format json`. Pool only those.")
