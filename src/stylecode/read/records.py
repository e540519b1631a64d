"""JSON, JSON Lines and Python objects as a table.

A list becomes one cell, and a nested object becomes columns such as "codes.code".
"""

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from numbers import Number
from typing import Any

from stylecode.core import arrays
from stylecode.core.arrays import Texts
from stylecode.core.scale import number
from stylecode.errors import InputError, quoted
from stylecode.read import names
from stylecode.read.table import HEAD_ROWS, Grid, Table

MAX_DEPTH = 32
TOO_DEEP = f"values are nested more than {MAX_DEPTH} deep, the limit. Keep only ids and codes."
_SPACE = re.compile(r"(?:[\s,]|```\w*)*")  # a language model may fence its JSON

Values = Sequence[Any]


def is_json(name: str, start: bytes) -> bool:
    """Whether text is meant as JSON. A CSV file can start with "[id]" or with a braced GUID."""
    if re.search(r"\.(json|jsonl|ndjson)(\.gz)?$", name.lower()):
        return bool(start.strip())
    return bool(re.match(rb'\s*(```\w*\s*)?(\{\s*["}]|\[\s*[\[{"\]])', start))


def from_json(name: str, text: str) -> Table:
    """One JSON document or many. Numbers stay as written: 250.00 is not 250."""
    decode = json.JSONDecoder(parse_float=str, parse_int=str, object_pairs_hook=_object).raw_decode
    documents, starts, at = [], [], 0
    try:
        while (space := _SPACE.match(text, at)) and space.end() < len(text):
            starts.append(space.end())
            document, at = decode(text, space.end())
            documents.append(document)
    except json.JSONDecodeError as error:
        line = text.count("\n", 0, starts[-1]) + 1 if documents else error.lineno
        raise InputError(
            f"{name}, line {line}: not valid JSON ({error.msg.removesuffix(' at').lower()}). "
            "If the line was cut short, write it again or remove it."
        ) from None
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    if len(documents) == 1 and isinstance(documents[0], dict | list):
        return from_object(name, documents[0])
    return _from_items(name, documents, lambda i: f"line {text.count(chr(10), 0, starts[i]) + 1}")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A JSON parser keeps the last of a repeated key, which would lose an encounter's codes."""
    record = dict(pairs)
    if len(record) < len(pairs):
        for key, value in pairs:
            if record[key] != value:
                which = "a key" if " " in key else quoted(key)
                raise InputError(f"{which} is given twice, with two values. Keep one.")
    return record


def from_object(name: str, data: Any) -> Table:
    """A list of records, or a mapping: of id to codes, of name to column, or around records."""
    if not isinstance(data, Mapping):
        return _from_items(name, list(data), _record)
    if {"columns", "data"} <= data.keys() and _is_list(data["data"]):  # pandas' "split"
        rows = [data["columns"], *data["data"]]
        if "index" in data and not any(names.id_rank(str(key)) is not None for key in rows[0]):
            rows = [[key, *row] for key, row in zip(["id", *data["index"]], rows, strict=False)]
        return _from_items(name, rows, _record)
    if data.keys() == {"name", "index", "data"}:
        return _from_pairs(name, list(zip(data["index"], data["data"], strict=False)), _record)
    keys = [key for key in data if isinstance(key, str)] if len(data) < 1000 else []
    if ids := [data[key] for key in keys if names.id_rank(key) is not None]:
        if isinstance(ids[0], Mapping):  # pandas' "columns"
            columns = {k: [v.get(row) for row in ids[0]] for k, v in data.items() if _is_map(v)}
            return from_columns(name, columns.items(), _record)
        if _is_list(ids[0]) and any(map(names.is_code, keys)):
            columns = {k: list(v) for k, v in data.items() if _is_list(v)}
            if len(set(map(len, columns.values()))) > 1:
                raise InputError(f"{name}: its lists differ in length. Give one entry per id.")
            return from_columns(name, columns.items(), _record)
        if _is_record(data) and not _holds_records(data.values()):
            return _from_items(name, [data], _record)
    inner = _holds_records(data[key] for key in keys)
    inner = inner or [data[key] for key in keys if names.is_wrapper(key) and _is_map(data[key])]
    if len(inner) == 1 and not all(re.search(r"\d", key) for key in keys):
        return from_object(name, inner[0])
    return _from_pairs(name, list(data.items()), _record)


def _record(index: int) -> str:
    return f"record {index + 1}"


def _is_map(value: object) -> bool:
    return isinstance(value, Mapping)


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _is_record(value: object) -> bool:
    return isinstance(value, Mapping) and any(names.id_rank(str(k)) is not None for k in value)


def _holds_records(values: Iterable[Any]) -> list[Any]:
    return [v for v in values if isinstance(v, list) and v and _is_record(v[0])]


def _from_items(name: str, items: Values, locate: Callable[[int], str]) -> Table:
    kinds = set(map(type, items))
    if all(issubclass(kind, Mapping) for kind in kinds):
        keys = dict.fromkeys(chain.from_iterable(items))
        if len(keys) > 1 and all(len(item) == 1 for item in items):  # {id: codes} on each line
            return _from_pairs(name, [pair for item in items for pair in item.items()], locate)
        columns = ((key, [item.get(key) for item in items]) for key in keys)
        return from_columns(name, columns, locate)
    if kinds & {set, frozenset}:
        raise InputError(f"{name}: its sets of codes have no ids. Give a mapping of id to codes.")
    if any(issubclass(kind, Mapping) for kind in kinds):
        odd = next(i for i, item in enumerate(items) if not _is_map(item))
        raise InputError(f"{name}, {locate(odd)}: not an object, as the others are. Remove it.")
    return from_rows(name, [list(item) if _is_list(item) else [item] for item in items], locate)


def _from_pairs(name: str, pairs: list[tuple[Any, Any]], locate: Callable[[int], str]) -> Table:
    ids = [key for key, _ in pairs]
    values = [list(value) if isinstance(value, Iterator) else value for _, value in pairs]
    if values and hasattr(values[0], "columns"):
        raise InputError(f"{name}: it maps ids to tables. Give one table, or lists of codes.")
    keys = {str(key) for value in values[:HEAD_ROWS] if _is_map(value) for key in value}
    if any(map(names.is_code, keys)) and all(v is None or _is_map(v) for v in values):
        are_row_numbers = list(map(str, ids[:3])) == ["0", "1", "2"][: len(ids)]
        outer = "key" if are_row_numbers else "encounter_id"  # a record's own "id" may be a reply's
        records = [{outer: key, **(value or {})} for key, value in pairs]
        return _from_items(name, records, locate)
    return from_columns(name, [("id", ids), ("codes", values)], locate)


def from_rows(name: str, rows: Sequence[Values], locate: Callable[[int], str]) -> Table:
    """Rows that may start with titles or a header, as a sheet's do."""

    def column(position: int) -> tuple[list[Texts], bool]:
        return text_column([row[position] if position < len(row) else None for row in rows])

    width = max(map(len, rows), default=0)
    head = [[*map(_text, row), *[""] * (width - len(row))] for row in rows[:HEAD_ROWS]]
    return Grid(name, head, column, locate, named=False)


def from_columns(
    name: str, columns: Iterable[tuple[Any, Values]], locate: Callable[[int], str]
) -> Table:
    flat = [leaf for key, values in columns for leaf in flatten(str(key), values)]
    tops = [[key, *map(_text, values[:HEAD_ROWS])] for key, values in flat]
    head = [list(row) for row in zip(*tops, strict=True)]
    return Grid(name, head, lambda p: text_column(flat[p][1]), lambda row: locate(row - 1))


def flatten(key: str, values: Values, depth: int = 0) -> Iterator[tuple[str, Values]]:
    """Split a column of objects, or of lists of objects, into one column for each field."""
    if depth > MAX_DEPTH:
        raise RecursionError
    kinds = set(map(type, values))
    level: Values = values
    for _ in range(depth, MAX_DEPTH + 1):
        lists = {kind for kind in kinds if issubclass(kind, list | tuple)}
        if not lists or any(issubclass(kind, Mapping) for kind in kinds):
            break
        nested = [value for value in level if type(value) in lists]
        kinds = set(map(type, chain.from_iterable(nested)))
        level = [] if kinds <= {str} else list(chain.from_iterable(nested))
    else:
        raise RecursionError
    if not any(issubclass(kind, Mapping) for kind in kinds):
        first = next((v[0] for v in values if isinstance(v, list | tuple) and v), None)
        if _is_pair(first):  # [["E11.9", 0.9], ...] or [["E11.9", "Diabetes"], ...]
            yield from _from_keys(
                key, [dict(v) if v and all(map(_is_pair, v)) else v for v in values]
            )
        elif _is_span(first):  # [[10, 18, "E11.9"], ...], as annotation tools export
            yield (
                key,
                [[s[2] if _is_span(s) else s for s in v] if _is_list(v) else v for v in values],
            )
        else:
            yield key, values
        return
    objects = [item for value in level for item in (value if type(value) is list else [value])]
    fields = list(map(str, dict.fromkeys(chain.from_iterable(filter(_is_map, objects)))))
    if 2 * sum(map(names.looks_like_codes, fields[:20])) > len(fields[:20]):
        yield from _from_keys(key, values)
        return
    bare = next(filter(names.is_code, fields), None)
    if not fields or (bare is None and any(not _is_map(o) and _text(o) for o in objects)):
        yield key, values  # a stray object among codes: its cell will name the row
    elif len(fields) <= 1000:  # more are keyed by data, and hold no column of ids or codes
        for field in fields:
            picked = [_field(value, field, field == bare) for value in values]
            yield from flatten(f"{key}.{field}", picked, depth + 1)


def _is_pair(item: Any) -> bool:
    if not isinstance(item, list | tuple) or len(item) != 2:
        return False
    return names.looks_like_codes(str(item[0])) and not names.looks_like_codes(str(item[1]))


def _is_span(item: Any) -> bool:
    return isinstance(item, list | tuple) and len(item) == 3 and f"{item[0]}{item[1]}".isdigit()


def _from_keys(key: str, values: Values) -> Iterator[tuple[str, Values]]:
    """Objects whose keys are codes. Their values are scores, if they are numbers."""
    yield key, [list(value) if _is_map(value) else value for value in values]
    details = [list(value.values()) if _is_map(value) else None for value in values]
    first = next(filter(None, details), [""])[0]
    if isinstance(first, Mapping):
        yield from ((name, v) for name, v in flatten(key, details) if names.is_score(name))
    elif isinstance(first, bool) or not math.isnan(number(first)):
        yield f"{key}.score", details


def _field(value: Any, field: str, takes_bare: bool) -> Any:
    """A field of an object or of each in a list. A bare code among objects is their code field."""
    if isinstance(value, Mapping):
        return value.get(field)
    if isinstance(value, list | tuple):
        return [_field(item, field, takes_bare) for item in value]
    return value if takes_bare else None


def text_column(values: Values) -> tuple[list[Texts], bool]:
    """A column as text, and whether any of it was stored as numbers."""
    kinds = set(map(type, values))
    if kinds <= {str}:
        return [arrays.texts(values)], False
    numeric = any(issubclass(kind, Number) for kind in kinds) and any(
        isinstance(value, Number) and value == value for value in values
    )
    if kinds <= {list, tuple, set, frozenset}:
        try:
            return [arrays.texts(list(map(";".join, values)))], False
        except TypeError:
            numeric = any(isinstance(item, float) and item == item for v in values for item in v)
    return [arrays.texts(list(map(_text, values)))], numeric


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, float):
        whole = value.is_integer() and abs(value) < 1e15  # a longer number has lost digits
        return "" if value != value else str(int(value)) if whole else f"{value:.15g}"
    if isinstance(value, Mapping):
        return json.dumps(dict(value), default=str, skipkeys=True) if value else ""
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return ";".join(map(_text, value)) if isinstance(value, Iterable) else str(value)
