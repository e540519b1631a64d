"""A matrix's columns to a study's codes.

Only its legend goes through the steps that other codings do: a coding with an encounter for each
column, and that column's code in it. So spellings, a code list and a level act on a matrix as they
do on any coding, and its scores are never copied.
"""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from stylecode.core import arrays, codesets
from stylecode.core.arrays import Ints, Mask, Texts
from stylecode.core.codesets import CodeSets
from stylecode.core.column import Column
from stylecode.core.matrix import Matrix
from stylecode.core.result import Note
from stylecode.errors import counted
from stylecode.read.request import Coding


def legend(coding: Coding) -> Coding:
    columns = np.arange(len(coding.codes.values), dtype=np.int32)
    ids = Column(arrays.arrow(columns).cast(pa.string()), columns)
    return replace(coding, ids=ids, codes=Column.of(coding.codes.values))


def merged_columns(legend: CodeSets) -> list[Note]:
    count = int(np.count_nonzero(legend.frequencies > 1))
    message = f"{legend.name}: several columns for {counted(count, 'code')}. The best score counts."
    return [Note("merged_columns", count, message)] if count else []


def aligned(coding: Coding, legend: CodeSets, ids: Texts, place: Ints, seen: Mask) -> Matrix:
    """The matrix of a coding whose rows stand at `place` among `ids`."""
    assert coding.matrix is not None
    row_of, code_of = np.full(len(ids) + 1, -1), np.full(len(legend), -1)
    row_of[place] = np.arange(len(place))
    code_of[legend.encounter] = legend.code
    keys = np.zeros(0, codesets.key_type(ids, legend.codes))
    sets = replace(legend.having(keys), ids=ids, seen=seen, emptied=np.zeros(len(ids), np.bool_))
    return Matrix(sets, None, coding.matrix, row_of[:-1], code_of, coding.lowest_is_best)
