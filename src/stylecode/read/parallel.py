"""Which Python inputs have a row for each encounter and no ids, so that rows pair by position."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from stylecode.core.codes import ANY_CODE, ICD9_DOTTED, ICD10
from stylecode.core.settings import Source
from stylecode.errors import InputError, quoted

Rows = Sequence[Collection[Any]]
_COLLECTIONS = list, tuple, set, frozenset
_is_diagnosis = partial(re.match, rf"(?i)\W*(?:{ICD10}|{ICD9_DOTTED})(?![\w-])")
_is_code = partial(re.match, rf"(?i)\W*{ANY_CODE}(?![\w-])")
_is_bare_code = partial(re.fullmatch, ANY_CODE)


def is_array(source: Source) -> bool:
    """A numpy array, a sparse matrix or a tensor, and no table."""
    is_table = any(hasattr(source, key) for key in ("iloc", "columns", "__arrow_c_stream__"))
    is_table |= bool(getattr(getattr(source, "dtype", None), "names", None))
    return hasattr(source, "toarray") or (hasattr(source, "__array__") and not is_table)


def unpacked(source: Source, beside_array: bool) -> Source:
    """Lists in an iterator, an array or a column, as a list.

    A pandas Series keeps its index as ids, unless that only counts rows or an array is beside it.
    """
    if isinstance(source, Iterator) and not hasattr(source, "read"):
        return list(source)
    if isinstance(source, np.ndarray) and source.dtype.kind in "OU":
        return source.tolist()
    if hasattr(source, "columns") or not (beside_array or _has_no_index(source)):
        return source
    to_list = getattr(source, "to_list", None) or getattr(source, "to_pylist", None)
    return to_list() if to_list else source


def code_columns(source: Source, labels: Sequence[str] | None) -> list[str] | None:
    """The columns of a DataFrame that is a bare matrix: no ids, and a code over each column."""
    if not (hasattr(source, "columns") and hasattr(source, "to_numpy") and _has_no_index(source)):
        return None
    names, known = [str(name).strip().upper() for name in source.columns], set(labels or ())
    if labels and names == list(map(str, range(len(labels)))):
        return list(labels)
    are_codes = all(name in known or _is_bare_code(name) for name in names)
    return names if names and are_codes else None


def _has_no_index(source: Source) -> bool:
    """Whether it is not from pandas, or has the index that pandas gives by default."""
    if not hasattr(source, "iloc"):
        return True
    index = source.index
    return type(index).__name__ == "RangeIndex" and index.start == 0 and not index.name


def flat_rows(source: Source) -> Rows | None:
    """The rows of a list of lists of single values. None for records, or for (id, list) pairs."""
    if not isinstance(source, list | tuple) or not source:
        return None
    rows = source
    if not all(issubclass(kind, _COLLECTIONS) for kind in set(map(type, source))):
        if not all(isinstance(row, _COLLECTIONS) or _is_vector(row) for row in source):
            return None
        rows = [row if isinstance(row, _COLLECTIONS) else row.tolist() for row in source]
    kinds = set(map(type, chain.from_iterable(rows)))
    return None if any(issubclass(k, (*_COLLECTIONS, Mapping, np.ndarray)) for k in kinds) else rows


def _is_vector(row: Source) -> bool:
    return getattr(row, "ndim", None) == 1 and is_array(row)


def are_candidates(source: Source) -> bool:
    """For each encounter, (code, score) pairs or a mapping of code to score, and no id."""

    def is_scored(row: Any) -> bool:
        pairs = row.items() if isinstance(row, Mapping) else row
        return isinstance(row, (*_COLLECTIONS, Mapping)) and all(
            isinstance(pair, list | tuple)
            and len(pair) == 2
            and isinstance(pair[1], float | np.floating)
            for pair in pairs
        )

    return isinstance(source, list | tuple) and all(map(is_scored, source)) and any(source)


def start_with_ids(inputs: Sequence[Rows]) -> bool:
    """Whether rows such as ("e1", "I10") start with an id, where ["E11.9", "I10"] has two codes."""
    rows: list[Any] = list(chain.from_iterable(inputs))
    if not all(isinstance(row, list | tuple) and row for row in rows):
        return False
    firsts = [{next(iter(row)) for row in own} for own in inputs]
    first, rest = set().union(*firsts), {value for row in rows for value in row[1:]}
    if not rest or first & rest:
        return False
    are_pairs = all(isinstance(row, tuple) and len(row) == 2 for row in rows)
    ours, theirs = _likeness(first), _likeness(rest)
    has_header = len(rows[0]) > 1 and not re.search(r"\d", "".join(map(str, rows[0])))
    if (theirs and (ours == 0 or has_header)) or (are_pairs and (ours == 0 or ours < theirs)):
        return True
    if are_pairs or (ours < theirs and all(own == first for own in firsts)):
        raise InputError(
            f"The first item of each row, such as {quoted(str(rows[0][0]))}, could be an id or a "
            "code. Give a mapping of id to codes, or make each row a set of codes."
        )
    return False


def _likeness(values: Collection[Any]) -> int:
    """2 if most are diagnoses, 1 if most have the shape of some code, and else 0."""
    texts = [value for value in values if isinstance(value, str)]
    return sum(2 * sum(map(bool, map(t, texts))) > len(values) for t in (_is_code, _is_diagnosis))
