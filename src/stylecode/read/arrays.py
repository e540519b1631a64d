"""Arrays, sparse matrices, tensors and parallel lists as codings, with row numbers for ids."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from numbers import Integral, Real
from typing import Any

import numpy as np
import pyarrow as pa

from stylecode.core import arrays
from stylecode.core.arrays import Floats, Ints, Texts
from stylecode.core.column import Column
from stylecode.core.result import Input
from stylecode.core.scale import number
from stylecode.core.settings import Source
from stylecode.errors import InputError, counted, quoted
from stylecode.read import parallel
from stylecode.read.parallel import Rows
from stylecode.read.request import Coding, Request

Labels = Iterable[Any] | None  # the code of each column, in order; or a model's `id2label`
ROW = "row number"  # what a result gives as the id column of a source that has no ids


class Numbering:
    """Gives ids to the sources that have none. All arrays of one call have the same columns."""

    def __init__(self, labels: Labels) -> None:
        self._labels = None if labels is None else _label_list(labels)
        self._is_used = False

    def of(self, requests: Sequence[Request]) -> list[Request]:
        """The requests of one set of encounters, with sources that the reader takes."""
        requests = [replace(each, source=self._without_header(each)) for each in requests]
        has_array = any(parallel.is_array(each.source) for each in requests)
        requests = [replace(r, source=parallel.unpacked(r.source, has_array)) for r in requests]
        sources = [_rows_or_array(request, self._labels) for request in requests]
        lists = [source for source in sources if isinstance(source, list | tuple)]
        matrices = [source for source in sources if parallel.is_array(source)]
        with_ids = [r.role for r, source in zip(requests, sources, strict=True) if source is None]
        if with_ids and matrices:
            raise InputError(
                f"{with_ids[0]} is no array or list of rows, and an array has no ids to pair it "
                "by. Give all as arrays or lists in one order, or all as tables with ids."
            )
        may_hold_ids = not (matrices or self._labels or any(map(parallel.are_candidates, lists)))
        if with_ids or not requests or (may_hold_ids and parallel.start_with_ids(lists)):
            return requests
        _require_parallel(requests, sources)
        if self._labels is None and matrices:
            self._labels = _column_numbers(matrices[0].shape[1], requests[0], lists)
        self._is_used = True
        return [
            replace(request, source=_with_ids(request, source, self._labels))
            for request, source in zip(requests, sources, strict=True)
        ]

    def _without_header(self, request: Request) -> Source:
        """A DataFrame that is a bare matrix as an array, whose labels are its header."""
        header = parallel.code_columns(request.source, self._labels)
        if header is None:
            return request.source
        self._labels = self._labels or _label_list(header)
        if header != self._labels:
            raise InputError(
                f"{request.role}: its columns are not those of the other inputs, or of labels. "
                "Give all the same codes in the same order, or give each an index of ids."
            )
        return np.asarray(request.source)

    def require_labels_used(self) -> None:
        if self._labels is not None and not self._is_used:
            raise InputError("labels names the columns of arrays, and these inputs have ids.")


def _label_list(labels: Iterable[Any]) -> list[str]:
    """The labels, spelt as codes are."""
    if isinstance(labels, str | set | frozenset) or not isinstance(labels, Iterable):
        raise InputError("labels must be a list, with the code of each column in order.")
    if isinstance(labels, Mapping):
        is_label2id = all(isinstance(value, Integral) for value in labels.values())
        by_column = {
            str(v if is_label2id else k): k if is_label2id else v for k, v in labels.items()
        }
        labels = [by_column.get(str(column)) for column in range(len(labels))]
    spelt = [_spelt(label) for label in labels]
    if "" in spelt:
        raise InputError(f"labels has no code for column {spelt.index('')}. Give each as text.")
    for label in (label for label, times in Counter(spelt).items() if times > 1):
        raise InputError(
            f"labels has {quoted(label)} for two columns. Give each its own code, with its dot: "
            "ICD-9 diagnosis 401.9 and procedure 40.19 are both 4019 without."
        )
    return spelt


def _spelt(label: object) -> str:
    return str(label).strip().upper() if isinstance(label, str | int | np.integer) else ""


def _rows_or_array(request: Request, labels: Sequence[str] | None) -> Any:
    """A source as a matrix or as lists, or None if it is neither."""
    source = request.source
    if parallel.is_array(source):
        array = _array(request.role, source)
        return array.tolist() if _are_ranked_columns(request, array) else array
    if isinstance(source, list | tuple) and source and getattr(source[0], "ndim", 0) > 1:
        raise InputError(
            f"{request.role}: it holds several arrays. Give one: a model's scores without its "
            "other outputs, and its batches joined."
        )
    if parallel.are_candidates(source):
        return source
    rows = parallel.flat_rows(source)
    return _array(request.role, rows) if rows and _is_matrix(rows, labels) else rows


def _are_ranked_columns(request: Request, array: Any) -> bool:
    """Whether it lists the numbers of columns, best first, as `argsort` and `topk` give them."""
    is_ranked = request.is_system and request.settings.ranked
    is_whole = isinstance(array, np.ndarray) and array.dtype.kind in "iu"
    return is_ranked and is_whole and not _is_binary(array)


def _is_matrix(rows: Rows, labels: Sequence[str] | None) -> bool:
    """Lists of scores, or of 0 and 1. Other whole numbers are codes, or the numbers of columns."""
    if not all(isinstance(row, list | tuple) and row for row in rows):
        return False
    kinds = set(map(type, chain.from_iterable(rows)))
    if not all(issubclass(kind, Real | np.bool_) for kind in kinds):
        return False
    if not all(issubclass(kind, Integral) for kind in kinds):
        return True
    is_full = set(map(len, rows)) == {len(labels or rows[0])}
    return is_full and set(chain.from_iterable(rows)) <= {0, 1}


def _array(name: str, source: Source) -> Any:
    if hasattr(source, "detach"):
        source = _from_tensor(source.detach().cpu())
    if hasattr(source, "filled") and source.mask.any():  # a masked cell has no number
        source = source.astype(float).filled(np.nan)
    if isinstance(source, list | tuple) and len(set(map(len, source))) > 1:
        raise InputError(f"{name}: its rows differ in length. Give each a number for every label.")
    array = source if hasattr(source, "toarray") else np.asarray(source)
    if array.ndim != 2 or 0 in array.shape or array.dtype.kind not in "biuf":
        raise InputError(
            f"{name}: it holds {array.dtype} in the shape {array.shape}. Give it numbers, with a "
            "row for each encounter and a column for each code."
        )
    return array


def _from_tensor(tensor: Any) -> Any:
    """numpy has no bfloat16. A sparse tensor stays sparse, since 0 may be a high score."""
    tensor = tensor.float() if "bfloat" in str(tensor.dtype) else tensor
    if "sparse" not in str(getattr(tensor, "layout", "")):
        return tensor
    from scipy.sparse import coo_array

    cells = tensor.to_sparse_coo().coalesce()
    return coo_array((np.asarray(cells.values()), np.asarray(cells.indices())), tuple(cells.shape))


def _require_parallel(requests: Sequence[Request], sources: Sequence[Any]) -> None:
    heights = [source.shape[0] if parallel.is_array(source) else len(source) for source in sources]
    for request, height in zip(requests, heights, strict=True):
        if height != heights[0]:
            raise InputError(
                f"{requests[0].role} has {counted(heights[0], 'row')}, and {request.role} has "
                f"{height:,}. Without ids, each needs the same encounters in the same order."
            )
        if request.attributes:
            raise InputError(
                f"{request.role}: arrays and lists have no column {quoted(request.attributes[0])}. "
                "Give tables with ids."
            )
        if request.by_coder:
            raise InputError("Give each coder's array or list as an argument of its own.")
    widths = [
        (r.role, s.shape[1]) for r, s in zip(requests, sources, strict=True) if parallel.is_array(s)
    ]
    for role, width in widths:
        if width != widths[0][1]:
            raise InputError(
                f"{widths[0][0]} has {counted(widths[0][1], 'column')}, and {role} has {width:,}. "
                "Give both the same codes in the same order."
            )


def _column_numbers(width: int, request: Request, lists: Sequence[Rows]) -> list[str]:
    """Names that sort as the columns stand, and that no code system has."""
    settings = request.settings
    has_codes = any(
        not isinstance(item, Integral) for rows in lists for row in rows for item in row
    )
    if has_codes or settings.level != "code" or settings.codes is not None:
        raise InputError("The array's columns have no codes. Give them, in order, as labels=[...].")
    return [f"#{column:0{len(str(width - 1))}}" for column in range(width)]


def _with_ids(request: Request, source: Any, labels: Sequence[str] | None) -> Source:
    if parallel.is_array(source):
        assert labels is not None
        if source.shape[1] != len(labels):
            raise InputError(
                f"{request.role} has {counted(source.shape[1], 'column')}, and labels has "
                f"{len(labels):,}. Give one label for each column."
            )
        convert = _from_sparse if hasattr(source, "toarray") else _from_dense
        return convert(request, source, labels)
    if labels is None or parallel.are_candidates(source):
        return {str(row): codes for row, codes in enumerate(source)}
    return _from_lists(request, source, labels)


def _from_dense(request: Request, array: Any, labels: Sequence[str]) -> Coding:
    if _are_probabilities(request, array) or not (_is_binary(array[0]) and _is_binary(array)):
        _require_scores(request, array, labels, lambda cell: divmod(cell, len(labels)))
        nothing = np.zeros(0, np.int32)
        empty = _coding(request, len(array), nothing, Column(arrays.texts(labels), nothing))
        return replace(empty, matrix=[array])
    groups = range(0, len(array), step := max(1, 16 * arrays.BLOCK // len(labels)))
    cells = [np.flatnonzero(array[at : at + step] != 0) + at * len(labels) for at in groups]
    rows, columns = np.divmod(np.concatenate(cells), len(labels))
    return _coding(request, len(array), rows, _codes(labels, columns))


def _are_probabilities(request: Request, array: Any) -> bool:
    """Floats under a threshold that parts 0 from 1 are scores, even if a model gives no others."""
    typed = request.value("threshold") if request.is_system else None
    is_parting = typed is not None and 0 < number(typed) <= 1 and request.value("top_k") is None
    return is_parting and array.dtype.kind == "f"


def _from_sparse(request: Request, matrix: Any, labels: Sequence[str]) -> Coding:
    """A cell that is not stored is no candidate."""
    cells = matrix.tocoo(copy=True)
    cells.sum_duplicates()
    scores: Floats | None = None
    if _is_binary(cells.data):
        cells.eliminate_zeros()
    else:
        _require_scores(request, cells.data, labels, lambda i: (cells.row[i], cells.col[i]))
        scores = cells.data.astype(np.result_type(cells.dtype, np.float32))
    coding = _coding(request, matrix.shape[0], cells.row, _codes(labels, cells.col))
    return replace(coding, score=scores)


def _from_lists(request: Request, rows: Rows, labels: Sequence[str]) -> Coding:
    """Whole numbers are the numbers of columns, unless they are all labels themselves."""
    items = list(chain.from_iterable(rows))
    spelling = {item: _spelt(item) for item in set(items)}
    are_numbers = all(isinstance(item, Integral) for item in spelling)
    if are_numbers and not set(spelling.values()) <= set(labels):
        spelling = {item: labels[item] if 0 <= item < len(labels) else "" for item in spelling}
    sizes = np.fromiter(map(len, rows), np.int64, len(rows))
    row_of = np.repeat(np.arange(len(rows)), sizes)
    spelt = [spelling[item] for item in items]
    if "" in spelt:
        at = spelt.index("")
        raise InputError(
            f"{request.role}, row {row_of[at]}: {quoted(str(items[at]))} is neither a code as text "
            "nor the number of a column."
        )
    coding = _coding(request, len(rows), row_of, Column.of(arrays.texts(spelt)))
    if not (request.is_system and request.settings.ranked):
        return coding
    if any(isinstance(row, set | frozenset) for row in rows):
        raise InputError(f"{request.role}: a set has no order. Give lists, or drop --ranked.")
    places = arrays.spans(np.ones(len(rows), np.int64), sizes)
    return replace(coding, score=places.astype(float), lowest_is_best=True)


def _is_binary(values: Any) -> bool:
    if values.dtype == np.bool_:
        return True
    step = max(1, 4 * arrays.BLOCK * len(values) // max(values.size, 1))
    blocks = (values[start : start + step] for start in range(0, len(values), step))
    return all(np.count_nonzero(block != 0) == np.count_nonzero(block == 1) for block in blocks)


def _require_scores(request: Request, values: Any, labels: Sequence[str], locate: Any) -> None:
    if np.isnan(values.max()):
        row, column = locate(int(np.isnan(values).argmax()))
        raise InputError(
            f"{request.role}, row {row}: it has NaN for {quoted(labels[column])}. Give every cell "
            "a number; the lowest score is -inf."
        )
    if not request.is_system:
        raise InputError(
            f"{request.role}: it has numbers other than 0 and 1. Give the true labels first, as 0 "
            "and 1, and the model's scores after them."
        )


def _codes(labels: Sequence[str], columns: Ints) -> Column:
    texts = arrays.texts(labels)
    return Column(texts, columns).recoded(texts)


def _coding(request: Request, height: int, rows: Ints, codes: Column) -> Coding:
    ids: Texts = arrays.arrow(np.arange(height)).cast(pa.string())
    described = Input(request.role, request.role, ROW, ("labels",), height)
    return Coding(described, Column(ids, rows.astype(np.int32)), codes)
