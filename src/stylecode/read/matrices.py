"""A column for each code: 0 and 1 are entries, and scores stay a matrix."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from stylecode.core import arrays
from stylecode.core.arrays import Floats
from stylecode.core.column import Column
from stylecode.read import cells, columns, names
from stylecode.read.entries import Entries
from stylecode.read.layout import Layout
from stylecode.read.names import Role


@dataclass(frozen=True)
class Matrix:
    """Blocks of columns, side by side, with a column for each of `codes`."""

    codes: Column
    blocks: list[Floats]


def choose(layout: Layout) -> list[int]:
    """The columns of the matrix, if this input is one.

    A trainer's file has a list of true codes beside its scores. That list is the coding of a human,
    and the matrix that of a system.
    """
    table, request = layout.table, layout.request
    if not layout.matrix:
        return []
    if wanted := request.values("code_column"):
        found = table.find(wanted, "--code-column")
        return layout.claim([p for p in found if p in layout.matrix])
    listed = layout.free(Role.CODES)
    if listed and not request.is_system:
        return []
    by_prefix: dict[str, list[int]] = {}
    for position, (prefix, _) in layout.matrix.items():
        by_prefix.setdefault(prefix, []).append(position)
    own = [
        at for word, at in by_prefix.items() if names.says(word, names.GOLD) != request.is_system
    ]
    rivals = own or list(by_prefix.values())
    rivals += [[p] for p in listed if not layout.says(p, names.GOLD)]
    if len(rivals) > 1:
        shown = table.either([each[0] for each in rivals])
        raise table.doubt(f"{shown} could start the codes", columns.way_out(layout))
    layout.roles |= dict.fromkeys(listed, Role.DETAIL)
    return layout.claim(rivals[0])


def read(layout: Layout, found: list[int], ids: Column) -> Entries | Matrix:
    table = layout.table
    spelt = arrays.texts([layout.matrix[position][1] for position in found])
    lists = cells.split(spelt)
    codes = lists.codes if (lists.lengths == 1).all() else Column.of(spelt)
    blocks: list[Any] = []  # each is kept as True and False for as long as all are 0 and 1
    are_flags = True
    for block in table.numbers(found):
        are_flags = are_flags and not ((block != 0) & (block != 1) & (block == block)).any()
        blocks.append(block == 1 if are_flags else block)
    if are_flags:
        at, rows = np.nonzero(np.concatenate([block.T for block in blocks]))
        return Entries(codes.where(at).compact(), rows.astype(np.int32), [len(at)])
    _check_scores(layout, found, ids, codes, blocks)
    return Matrix(codes, [b.astype(np.float32) if b.dtype == bool else b for b in blocks])


def _check_scores(
    layout: Layout, found: list[int], ids: Column, codes: Column, blocks: list[Floats]
) -> None:
    table, start = layout.table, 0
    if not layout.request.is_system:
        raise table.error(
            "it has a score for each code, as a system gives. Give a human coding as 0 and 1, or "
            "as lists of codes."
        )
    if len(codes.values) < len(found):
        raise table.error("two of its columns are named for one code. Keep one.")
    if len(ids.values) < len(ids.index):
        repeated = np.ones(len(ids.index), np.bool_)
        repeated[np.unique(ids.index, return_index=True)[1]] = False
        problem = "its encounter has a second row of scores. Keep one, or choose rows with "
        raise table.error(f"{problem}--where {table.prefix}COLUMN:VALUE.", int(repeated.argmax()))
    for block in blocks:
        if np.isnan(block.min()):
            row, place = np.argwhere(np.isnan(block))[0]
            problem = f"{table.shown(found[start + place])} has no number. Give every code a score."
            raise table.error(problem, int(row))
        start += block.shape[1]
