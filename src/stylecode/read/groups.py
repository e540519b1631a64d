"""What a column does within each encounter: one value, or several."""

from typing import Any

import numpy as np
import pyarrow.compute as pc

from stylecode.core import arrays
from stylecode.core.arrays import Ints, Mask
from stylecode.core.column import Column
from stylecode.read import content
from stylecode.read.table import Field


def folded(column: Field) -> Column:
    """Its items, whatever their case and padding. Every empty one is ""."""
    values = pc.utf8_lower(pc.utf8_trim_whitespace(column.text.values))
    return column.text.recoded(content.blanked(values, ~column.filled))


def one_each(items: Any, group: Ints, size: int, counts: Mask) -> tuple[Any, int | None]:
    """Each group's first value, and the first item that gives it another. Only some items count."""
    value = np.zeros(size, items.dtype)
    value[group[::-1]] = items[::-1]
    if not counts.all():
        value[group[counts][::-1]] = items[counts][::-1]
    differs = counts & (value.take(group) != items)
    return value, int(differs.argmax()) if differs.any() else None


def first_change(column: Field, groups: Column, blanks_count: bool = False) -> int | None:
    """The first row whose value is not that of its group's first row."""
    if column.rows is None and len(groups.values) == len(groups.index):
        return None
    if isinstance(column.items, Column):
        items: Any = folded(column).index
        counts = column.filled[column.items.index] | blanks_count
    else:
        items, counts = np.nan_to_num(column.items), ~np.isnan(column.items) | blanks_count
    if column.covers is not None:
        counts &= column.per_item(column.covers)
    _, item = one_each(items, column.per_item(groups.index), len(groups.values), counts)
    return item if item is None or column.rows is None else int(column.rows[item])


def pairs(a: Ints, b: Ints) -> tuple[Ints, Ints]:
    """A number for each distinct pair of a[i] and b[i], and the first i that has each."""
    keys = a.astype(np.int64) * (int(b.max(initial=0)) + 1) + b
    keys, order = arrays.sorted_with_order(keys)
    is_new = np.append(True, keys[1:] != keys[:-1])[: len(keys)]
    number = np.empty(len(keys), np.int64)
    number[order] = np.cumsum(is_new, dtype=np.int32) - 1
    return number, order.compress(is_new)
