"""Python values to typed columns.

An object's fields become columns, named by their path: "codes.score". A list of objects becomes
rows of its own, which have the fields of the record around them. A list of plain values stays one.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from numbers import Number
from typing import Any

import numpy as np

from stylecode.core import arrays
from stylecode.core.arrays import Ints, Mask
from stylecode.core.column import Column
from stylecode.read import content, names
from stylecode.read.names import Role
from stylecode.read.table import HEAD_ROWS, Field, Table, as_text

MAX_DEPTH = 32
_MAX_SPARSE = 100  # columns, of objects whose keys keep changing; the rest are read as one

Values = Sequence[Any]
Reader = Callable[[], Field]


def is_list(value: object) -> bool:
    return _is_list_type(type(value))


def _is_list_type(kind: type) -> bool:
    return issubclass(kind, Iterable) and not issubclass(kind, str | bytes | Mapping)


def _has_objects(kinds: set[type]) -> bool:
    return any(issubclass(kind, Mapping) for kind in kinds)


@dataclass
class _Level:
    """The records, or all the objects of one list column."""

    size: int
    # For each level around this one, by its number: which of its objects holds each of these, and
    # which of its objects have a null in place of the list.
    owners: dict[int, Ints] = field(default_factory=dict)
    nulls: dict[int, Mask] = field(default_factory=dict)


def from_columns(
    name: str,
    columns: Iterable[tuple[str, Values | Reader]],
    size: int,
    locate: Callable[[int], str],
) -> Table:
    """Each column is its values, or a function that reads it if it is known to be flat."""
    levels, leaves = [_Level(size)], list[tuple[str, int, Reader]]()
    first: dict[str, Values] = {}
    for key, values in columns:
        first[key] = () if callable(values) else values[:HEAD_ROWS]
        leaves += [(key, 0, values)] if callable(values) else _leaves(key, values, levels, 0)
    header = [key for key, _, _ in leaves]
    is_sure = not any(is_mention(key.rpartition(".")[2]) for key in header if "." in key)
    table = Table(name, header, lambda at: [leaves[p][2]() for p in at], locate, is_sure=is_sure)
    table.has_keys, table.glance = True, lambda key: first.get(key, ())
    if len(levels) == 1:
        return table
    record = np.concatenate([np.arange(size), *(level.owners[0] for level in levels[1:])])

    def read(positions: Sequence[int]) -> list[Field]:
        return [_spread(leaves[p][2](), leaves[p][1], levels) for p in positions]

    return replace(table, read=read, locate=lambda i: locate(int(record[i])), record=record)


def is_mention(key: str) -> bool:
    """Whether a key may be words of a note, as in {"chest pain": "R07.9"}. None is ever shown."""
    return " " in key.strip() and names.role(key) is Role.UNKNOWN


def columns_of(objects: Sequence[Mapping[Any, Any]]) -> Iterator[tuple[str, list[Any]]]:
    """A column for each key. If keys keep changing, the rare ones share one, to stay linear."""
    counts = Counter(chain.from_iterable(objects))
    keys = list(counts)
    is_sparse = len(keys) > _MAX_SPARSE and len(keys) * len(objects) > 20 * counts.total() + 10**5
    if is_sparse:
        common = {key for key, count in counts.most_common(_MAX_SPARSE) if count > 1}
        keys = [key for key in keys if key in common]
    for key in keys:
        yield as_text(key), [each.get(key) for each in objects]
    if is_sparse:
        rare = ([flat_text(v) for key, v in each.items() if key not in common] for each in objects)
        yield "(rare keys)", list(rare)


def _leaves(
    key: str, values: Values, levels: list[_Level], level: int, depth: int = 0
) -> Iterator[tuple[str, int, Reader]]:
    """The flat columns in one column, each with its name and level."""
    if depth > MAX_DEPTH:
        raise RecursionError
    kinds = set(map(type, values))
    if not any(map(_is_list_type, kinds)) and not _has_objects(kinds):
        yield key, level, partial(plain_field, values)
        return
    if _has_objects(kinds) and has_codes_for_keys(values):
        yield from _by_code(key, values, levels, level, depth)
        return
    if not any(map(_is_list_type, kinds)):
        yield from _fields(key, values, levels, level, depth)
        return
    if str in kinds and names.says(key, names.PERSON):  # a coder's blank is no empty list
        values = [None if isinstance(value, str) and not value else value for value in values]
    null = np.array([value is None for value in values], np.bool_)
    has_sets = any(issubclass(kind, set | frozenset) for kind in kinds)
    lists = values if kinds <= {list, tuple, set, frozenset} else list(map(_listed, values))
    rows = np.repeat(np.arange(len(lists), dtype=np.int32), list(map(len, lists)))
    items = list(chain.from_iterable(lists))
    items, rows, kinds = _unnested(items, rows, depth)
    if not _has_objects(kinds):
        yield key, level, partial(_list_field, items, rows, null, has_sets)
    elif len(rows) == len(np.unique(rows)):  # each list has at most one object, so it needs no row
        single: list[Any] = [None if is_null else {} for is_null in null.tolist()]
        for row, item in zip(rows.tolist(), items, strict=True):
            single[row] = item
        for name, own, read in _fields(key, single, levels, level, depth):
            yield name, own, partial(_of_one_object, read, null) if own == level else read
    else:
        around = levels[level]
        owners = {outer: owner[rows] for outer, owner in around.owners.items()} | {level: rows}
        levels.append(_Level(len(items), owners, around.nulls | {level: null}))
        yield from _fields(key, items, levels, len(levels) - 1, depth)


def _list_field(items: Values, rows: Ints, null: Mask, has_sets: bool) -> Field:
    return replace(plain_field(items), height=len(null), rows=rows, null=null, unordered=has_sets)


def _of_one_object(read: Reader, null: Mask) -> Field:
    column = read()
    is_own_list = column.rows is not None or column.in_objects
    return column if is_own_list else replace(column, null=null, in_objects=True)


def _by_code(
    key: str, values: Values, levels: list[_Level], level: int, depth: int
) -> Iterator[tuple[str, int, Reader]]:
    """Objects whose keys are codes. Numbers under them are scores, and stay lists for speed."""
    about = [list(value.values()) if isinstance(value, Mapping) else None for value in values]
    kinds = set(map(type, chain.from_iterable(filter(None, about))))
    if _has_objects(kinds):
        pairs = [list(value.items()) if isinstance(value, Mapping) else value for value in values]
        yield from _leaves(key, pairs, levels, level, depth + 1)
        return
    listed = [list(value) if isinstance(value, Mapping) else value for value in values]
    yield from _leaves(key, listed, levels, level, depth + 1)
    are_scores = any(issubclass(kind, Number | np.bool_ | JsonNumber) for kind in kinds)
    name = f"{key}.score" if are_scores else f"{key}.value"
    yield from _leaves(name, about, levels, level, depth + 1)


def _listed(value: Any) -> Values:
    if is_list(value):  # tolist would widen float32, whose 0.7 would then be under a cut-off of 0.7
        return value.tolist() if isinstance(value, np.ndarray) and value.dtype != "f" else [*value]
    return [] if value is None else [value]


def _unnested(items: list[Any], rows: Ints, depth: int) -> tuple[list[Any], Ints, set[type]]:
    """The items of lists within lists. A pair or a span is an object."""
    for _ in range(depth, MAX_DEPTH):
        kinds = set(map(type, items))
        if not any(map(_is_list_type, kinds)):
            return items, rows, kinds
        lists = [_as_object(_listed(item)) for item in items]
        items, rows = list(chain.from_iterable(lists)), np.repeat(rows, list(map(len, lists)))
    raise RecursionError


def _as_object(parts: Values) -> Values:
    """["I10", 0.9], ["I10", "Hypertension"], or [4, 11, "I10"] as annotation tools write it."""
    if len(parts) == 3 and all(isinstance(part, int | JsonNumber) for part in parts[:2]):
        return [{"code": parts[2]}] if type(parts[2]) is str else parts
    if len(parts) != 2 or is_list(parts[0]) or is_list(parts[1]) or isinstance(parts[0], Mapping):
        return parts
    code, about = parts
    if isinstance(about, Mapping):
        return [{**about, "code": code}]
    if isinstance(about, Number | np.bool_ | JsonNumber):
        return [{"code": code, "score": about}]
    is_described = not content.starts_with_code(as_text(about))
    return [{"code": code, "description": about}] if is_described else parts


def has_codes_for_keys(values: Values) -> bool:
    keys = dict.fromkeys(chain.from_iterable(v for v in values if isinstance(v, Mapping)))
    return content.most(np.array([content.starts_with_code(as_text(key)) for key in keys]))


def _fields(
    key: str, values: Values, levels: list[_Level], level: int, depth: int
) -> Iterator[tuple[str, int, Reader]]:
    """The columns of objects. A bare value among them stands for their code."""
    keys = dict.fromkeys(chain.from_iterable(v for v in values if isinstance(v, Mapping)))
    bare = next((k for k in keys if names.role(as_text(k)) is Role.CODES), "")
    bare = next(iter(keys)) if len(keys) == 1 and "choices" in keys else bare  # Label Studio's
    objects = [v if isinstance(v, Mapping) else {} if v is None else {bare: v} for v in values]
    blank = [i for i, value in enumerate(values) if value is not None and not objects[i]]
    for name, own in list(columns_of(objects)) or [("", [None] * len(objects))]:
        for i in blank:  # an empty list says that there are no codes, which a null does not
            own[i] = ""
        yield from _leaves(f"{key}.{name}" if name else key, own, levels, level, depth + 1)


class JsonNumber(str):
    """A number as JSON spelt it, so that 250.00 is not 250."""


def plain_field(values: Values) -> Field:
    """Single values, as text unless they are all floats."""
    kinds = set(map(type, values))
    if kinds <= {str, JsonNumber}:
        return Field.of(Column.of(arrays.texts(values)))
    null = np.array([value is None for value in values], np.bool_)
    if any(kinds - {type(None)} == {kind} for kind in (float, np.float64, np.float32)):
        return replace(Field.of(np.array(values, "f" if np.float32 in kinds else "d")), null=null)
    has_numbers = any(issubclass(kind, Number) for kind in kinds)
    numeric = has_numbers and any(isinstance(v, Number) and v == v for v in values)  # NaN is none
    texts = Column.of(arrays.texts(list(map(flat_text, values))))
    return replace(Field.of(texts, numeric), null=null)


def flat_text(value: Any) -> str:
    return ";".join(map(flat_text, value)) if is_list(value) else as_text(value)


def _spread(column: Field, level: int, levels: Sequence[_Level]) -> Field:
    """A column of one level, over the rows of all levels, which stand one level under another."""
    parts = [
        np.arange(each.size) if i == level else each.owners.get(level, np.full(each.size, -1))
        for i, each in enumerate(levels)
    ]
    origin, sizes = np.concatenate(parts), [each.size for each in levels]
    own_nulls = np.zeros(column.height, np.bool_) if column.null is None else column.null
    nulls = levels[level].nulls | {level: own_nulls}
    null = np.concatenate([nulls.get(i, np.ones(size, np.bool_)) for i, size in enumerate(sizes)])
    states = np.repeat(np.arange(len(levels)) == level, sizes)
    whole = replace(column, height=len(origin), null=null, covers=origin >= 0, states=states)
    whole = replace(whole, in_objects=column.in_objects or level > 0)
    if column.rows is not None:
        return replace(whole, rows=column.rows + sum(sizes[:level]))
    if isinstance(column.items, Column):
        with_blank = Column.stacked([column.items, Column.of(arrays.texts([""]))])
        return replace(whole, items=with_blank.where(origin).compact())
    return replace(whole, items=np.append(column.items, column.items.dtype.type("nan"))[origin])
