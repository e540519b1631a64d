"""What `pool` takes: stored results of `score`, or else a table of scores."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from stylecode.core.result import Note, Result
from stylecode.core.settings import Source
from stylecode.errors import InputError
from stylecode.read import files, records
from stylecode.read.scores import Entry, read_table


def read_entries(source: Source, role: str) -> tuple[list[Entry], list[Note]]:
    name = files.name_of(source, role)
    if isinstance(source, Result):
        source = source.to_dict()
    if isinstance(source, Mapping) and "signature" in source:
        return _from_result(name, source)
    if not files.is_path(source):
        return read_table(source, role)
    data = files.load(source)
    if data[:4] not in files.BINARY:
        data = files.to_utf8(name, data)
        if records.is_json(name, data[:4096]) and data.find(b'"signature"', 0) >= 0:
            try:
                return _from_result(name, json.loads(bytes(data)))
            except (json.JSONDecodeError, RecursionError):
                raise InputError(f"{name}: not one valid JSON result. Write it again.") from None
    return read_table(files.Loaded(name, data), role)


def _from_result(name: str, result: Any) -> tuple[list[Entry], list[Note]]:
    try:
        tp, fp, fn = (int(result["counts"][key]) for key in ("tp", "fp", "fn"))
        size, score = int(result["encounters"]), float(result["sample"]["f1"])
        if size < 1 or not 0 <= score <= 1:
            raise ValueError
        label = str(Path(name).with_suffix(""))
        told = (note for note in result.get("notes", ()) if note["kind"] != "gate")
        notes = [Note(note["kind"], note["count"], f"{label}: {note['message']}") for note in told]
        missing = size - int(result["shared"]["encounters"]) if result.get("shared") else 0
        return [Entry(label, size, score, str(result["signature"]), (tp, fp, fn), missing)], notes
    except (KeyError, TypeError, ValueError):
        raise InputError(
            f"{name}: not a result of `stylecode score --format json`. Pool only those."
        ) from None
