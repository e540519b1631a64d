"""JSON and Python objects as a table: records, rows, columns, or a mapping of id to codes."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from stylecode.core import arrays
from stylecode.errors import InputError
from stylecode.read import content, names, nested
from stylecode.read.names import Role
from stylecode.read.nested import JsonNumber, Values, is_list
from stylecode.read.table import HEAD_ROWS, Field, Grid, Table, as_text

TOO_DEEP = (
    f"values are nested more than {nested.MAX_DEPTH} deep, the limit. Keep only ids and codes."
)
_SPACE = re.compile(r"(?:[\s,]|```\w*)*")  # a language model may fence its JSON
_WRAPPER = "data|results?|records|encounters|rows|items|outputs?|predictions?|codes|labels|gold"
Locate = Callable[[int], str]


def is_json(name: str, start: bytes | bytearray) -> bool:
    """Whether text is meant as JSON. A CSV file can start with "[id]" or with a braced GUID."""
    if re.search(r"\.(json|jsonl|ndjson)(\.gz)?$", name.lower()):
        return bool(start.strip())
    return bool(re.match(rb'\s*(```\w*\s*)?(\{\s*["}]|\[\s*[\[{"\]])', start))


def from_json(name: str, text: str) -> Table | Grid:
    documents, lines = parse_json(name, text)
    if len(documents) == 1 and isinstance(documents[0], dict | list):
        return from_object(name, documents[0])
    return _from_items(name, documents, lambda i: f"line {lines[i]}")


def parse_json(name: str, text: str) -> tuple[list[Any], list[int]]:
    """One JSON document or many, and the line that each starts on."""
    decoder = json.JSONDecoder(
        parse_float=JsonNumber, parse_int=JsonNumber, object_pairs_hook=_object
    )
    documents, lines, line, start, end = list[Any](), [], 1, 0, 0
    try:
        while (space := _SPACE.match(text, end)) and space.end() < len(text):
            line, start = line + text.count("\n", start, space.end()), space.end()
            document, end = decoder.raw_decode(text, start)
            documents.append(document)
            lines.append(line)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {line if documents else error.lineno}: not valid JSON "
            f"({error.msg.removesuffix(' at').lower()}). If the line was cut short, write it "
            "again or remove it."
        ) from None
    except _RepeatedKey as error:
        spelt = re.compile(re.escape(json.dumps(error.args[0], ensure_ascii=False)) + r"\s*:")
        found = [match.start() for match in spelt.finditer(text, start)]
        line += text.count("\n", start, found[1]) if len(found) == 2 else 0
        raise InputError(
            f"{name}, line {line}: a key is given twice, with two values. Keep one."
        ) from None
    return documents, lines


class _RepeatedKey(Exception):
    """A JSON parser keeps the last of a repeated key, which would lose an encounter's codes."""


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    for key, value in pairs if len(record) < len(pairs) else ():
        if record[key] != value:
            raise _RepeatedKey(key)
    return record


def from_object(name: str, data: Any) -> Table | Grid:
    """A list of records or rows, or a mapping: of id to codes, of name to column, or a wrapper."""
    if not isinstance(data, Mapping):
        return _from_items(name, list(data), _record)
    # Ids are many, or have digits. A table's own keys are a few words.
    keys = data if len(data) < 1000 else ()
    worded = [key for key in keys if isinstance(key, str) and not key[-1:].isdigit()]
    if worded and (table := _from_pandas_json(name, data) or _from_named(name, data, worded)):
        return table
    return from_pairs(name, list(data.items()), _record)


def _from_pandas_json(name: str, data: Mapping[Any, Any]) -> Table | Grid | None:
    """What pandas writes with orient="split"."""
    if data.keys() == {"name", "index", "data"}:
        return from_pairs(name, list(zip(data["index"], data["data"], strict=False)), _record)
    if not ({"columns", "data"} <= data.keys() and is_list(data["data"])):
        return None
    records = [dict(zip(data["columns"], row, strict=False)) for row in data["data"]]
    if "index" in data and not _rank(records[0] if records else {}) < np.inf:
        return from_pairs(name, list(zip(data["index"], records, strict=False)), _record)
    return _from_items(name, records, _record)


def _rank(record: object) -> float:
    """The best `id_rank` among an object's keys."""
    ranks = (names.id_rank(str(key)) for key in record) if isinstance(record, Mapping) else ()
    return min((rank for rank in ranks if rank is not None), default=np.inf)


def _from_named(name: str, data: Mapping[Any, Any], worded: list[str]) -> Table | Grid | None:
    """A mapping whose keys are names and not ids: columns, one record, or a wrapper of records."""
    ids = [data[key] for key in worded if names.id_rank(key) is not None]
    coded = [key for key in data if names.role(str(key)) in (Role.CODES, Role.REPLY)]
    if ids and coded and isinstance(ids[0], Mapping):  # pandas' orient="columns"
        columns = {
            k: [v.get(row) for row in ids[0]] for k, v in data.items() if isinstance(v, Mapping)
        }
        return _from_columns(name, columns)
    if ids and coded and is_list(ids[0]):
        return _from_columns(name, {k: list(v) for k, v in data.items() if is_list(v)})
    inner = _wrapped(data, worded)
    is_single = bool(ids) and not _is_nested(ids[0])
    if inner is not None and not (is_single and (coded or _rank(data) < _rank(next(iter(inner))))):
        return from_object(name, inner)
    holds_objects = any(
        isinstance(i, Mapping) for v in data.values() if isinstance(v, list) for i in v[:1]
    )
    is_record = (is_single and (coded or holds_objects)) or "resourceType" in data
    return _from_items(name, [data], _record) if is_record else None


def _wrapped(data: Mapping[Any, Any], worded: list[str]) -> Any:
    """The records, or the mapping, inside an object such as {"model": ..., "results": [...]}."""
    lists = [key for key, value in data.items() if isinstance(value, list)]
    found = [
        value
        for key in worded
        if (isinstance(value := data[key], Mapping) and value and names.says(key, _WRAPPER))
        or (
            key in lists
            and _rank(next(iter(value), None)) < np.inf
            and (len(lists) == 1 or names.says(key, _WRAPPER))
        )
    ]
    return found[0] if len(found) == 1 else None


def _is_nested(value: object) -> bool:
    return is_list(value) or isinstance(value, Mapping)


def _record(index: int) -> str:
    return f"record {index + 1}"


def _from_columns(name: str, columns: Mapping[Any, Values]) -> Table:
    if len(sizes := set(map(len, columns.values()))) > 1:
        raise InputError(f"{name}: its lists differ in length. Give one entry per id.")
    named = ((str(key), values) for key, values in columns.items())
    return nested.from_columns(name, named, sizes.pop(), _record)


def _from_items(name: str, items: Values, locate: Locate) -> Table | Grid:
    are_objects = [issubclass(kind, Mapping) for kind in set(map(type, items))]
    if all(are_objects):
        if all(len(item) == 1 for item in items) and len({key for i in items for key in i}) > 1:
            return from_pairs(name, [pair for item in items for pair in item.items()], locate)
        return nested.from_columns(name, nested.columns_of(items), len(items), locate)
    if any(are_objects):
        odd = next(i for i, item in enumerate(items) if not isinstance(item, Mapping))
        raise InputError(f"{name}, {locate(odd)}: not an object, as the others are. Remove it.")
    rows = [list(item) if is_list(item) else [item] for item in items]
    if all(map(is_list, items)) and _are_code_lists(name, items, rows):
        kept = (
            i if isinstance(i, set | frozenset) else r for i, r in zip(items, rows, strict=True)
        )
        return from_pairs(name, list(enumerate(kept)), locate)
    if {len(row) for row in rows} == {2} and _is_nested(rows[0][1]):
        return from_pairs(name, [(key, value) for key, value in rows], locate)
    return from_rows(name, rows)


def _are_code_lists(name: str, items: Values, rows: list[list[Any]]) -> bool:
    """Whether lists hold codes alone, so that their order stands for their ids."""
    if any(isinstance(item, set | frozenset) for item in items) or not all(rows):
        return True
    if any(_is_nested(row[0]) for row in rows):
        return True
    if any(_is_nested(cell) for row in rows for cell in row[1:2]):
        return False
    firsts = sorted({as_text(row[0]) for row in rows})
    others = {as_text(cell) for row in rows for cell in row[1:]}
    are_codes = content.most(content.coded(arrays.texts(firsts)))
    if not are_codes or names.header_merit(list(map(as_text, rows[0]))):
        return content.most(np.array([first in others for first in firsts]))
    if content.holds_codes(arrays.texts(firsts), others - {""}) or not others:
        return True
    are_numbers = all(first.isdigit() and len(first) != 5 for first in firsts)
    if are_numbers and not any(other[:1].isdigit() for other in others):
        return False
    if len({len(row) for row in rows}) == 1:
        raise InputError(
            f"{name}: each of its lists may start with an id or with a code. Give a mapping of id "
            "to codes."
        )
    return True


def from_pairs(name: str, pairs: list[tuple[Any, Any]], locate: Locate) -> Table:
    """Ids, each with its codes or with a record. Every key is an encounter."""
    ids = [key for key, _ in pairs]
    values = [value for _, value in pairs]
    if values and hasattr(values[0], "columns"):
        raise InputError(f"{name}: it maps ids to tables. Give one table, or lists of codes.")
    columns: list[tuple[str, Values]] = [("codes", values)]
    are_records = any(isinstance(value, Mapping) for value in values) and all(
        value is None or isinstance(value, Mapping) for value in values
    )
    if are_records and not nested.has_codes_for_keys(values):
        records = [value if isinstance(value, Mapping) else {} for value in values]
        columns = list(nested.columns_of(records)) or columns
    has_own = any(key == "id" for key, _ in columns)
    keys = "key" if has_own else "id", lambda: nested.plain_field(ids)
    table = nested.from_columns(name, [keys, *columns], len(ids), locate)
    table.is_sure &= not any(nested.is_mention(key) for key, _ in columns)
    are_row_numbers = all(str(key) == str(i) for i, key in enumerate(ids))  # pandas' orient="index"
    if are_row_numbers and [key for key, _ in columns[:2]] == ["0", "1"]:
        raise InputError(f"{name}: its columns have numbers for names. Call them 'id' and 'codes'.")
    table.key = None if are_row_numbers and _rank(dict(columns)) < np.inf else 0
    return table


def from_rows(name: str, rows: Sequence[Values]) -> Grid:
    """Rows of single values, of which the first may be a header."""

    def read(start: int, width: int, at: Sequence[int], numbers: set[int]) -> list[Field]:
        body = rows[start:]
        return [
            nested.plain_field(
                [nested.flat_text(row[p:]) if len(row) > p else "" for row in body]
                if p == width
                else [row[p] if p < len(row) else None for row in body]
            )
            for p in at
        ]

    head = [list(map(nested.flat_text, row)) for row in rows[: HEAD_ROWS + 1]]
    return Grid(name, head, read, lambda row: row + 1, "record", is_text=False)
