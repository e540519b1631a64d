"""Parquet, Feather, DataFrames and flat JSON Lines as a table, by way of Arrow."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice, zip_longest
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from stylecode.core import arrays
from stylecode.core.arrays import Texts
from stylecode.errors import InputError
from stylecode.read import names, records
from stylecode.read.table import HEAD_ROWS, MAX_CELL, Bytes, Grid, Table

_INDEX = "__index_level_0__"  # what pandas calls an index without a name
Reader = Callable[[], tuple[Iterable[Texts], bool]]
Leaf = tuple[str, list[str], Reader]  # a column's name, its first cells, and how to read it all


def from_parquet(name: str, data: pa.Buffer) -> Table:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
    first = next(file.iter_batches(HEAD_ROWS, use_threads=False), None)

    def chunks(key: str) -> Iterable[pa.Array]:
        return (batch[0] for batch in file.iter_batches(columns=[key], use_threads=False))

    columns = zip(first.schema.names, first.columns, strict=True) if first else ()
    leaves = [_leaves(key, top, partial(chunks, key)) for key, top in columns]
    return _grid(name, [*_range_index(file.schema_arrow), *leaves])


def _range_index(schema: pa.Schema) -> Iterator[list[Leaf]]:
    """pandas stores an index of consecutive numbers in the metadata alone."""
    for index in (schema.pandas_metadata or {}).get("index_columns", ()):
        if isinstance(index, dict) and (index["name"] or index["start"]):
            numbers = range(index["start"], index["stop"], index["step"])
            yield _python_leaves(index["name"] or _INDEX, list(numbers))


def from_feather(name: str, data: pa.Buffer) -> Table:
    return from_arrow(name, pa.ipc.open_file(data).read_all())


def from_arrow(name: str, table: pa.Table) -> Grid:
    columns = zip(table.column_names, table.columns, strict=True)
    leaves = [_arrow_leaves(key, column) for key, column in columns]
    return _grid(name, [*_range_index(table.schema), *leaves])


def from_flat_json_lines(name: str, data: Bytes) -> Table | None:
    """Arrow reads lines that all have the first one's plain fields. None for any other JSON."""
    import pyarrow.json

    types = {str: pa.string(), int: pa.int64(), list: pa.list_(pa.string())}
    try:
        first = json.loads(data[: min(data.find(b"\n", 0), MAX_CELL)])
        schema = pa.schema(
            {key: types.get(type(value), pa.string()) for key, value in first.items()}
        )
        table = pyarrow.json.read_json(
            pa.BufferReader(data),
            pyarrow.json.ReadOptions(use_threads=False),
            pyarrow.json.ParseOptions(schema, unexpected_field_behavior="error"),
        )
    except (ValueError, AttributeError):
        return None

    def locate(row: int) -> str:
        lines = (i for i, line in enumerate(data[:].splitlines(), 1) if line.strip())
        return f"line {next(islice(lines, row - 1, None), row)}"

    return replace(from_arrow(name, table), locate=locate) if len(table) > 1 else None


def from_pandas(name: str, frame: Any) -> Table:
    """A DataFrame, or a Series of codes by id. The index is read when it may be the id."""
    frame = frame.to_frame("codes") if frame.ndim == 1 else frame
    index = frame.index
    is_default = type(index).__name__ == "RangeIndex" and index.start == 0 and not index.name
    if is_default and frame.shape[1] == 1:
        raise InputError(f"{name}: it has no ids. Put them in an id column or in the index.")
    labels = [] if is_default else [index.names[0] or _INDEX, *index.names[1:]]
    levels = [(key, index.get_level_values(i).to_series()) for i, key in enumerate(labels) if key]

    def leaves(key: str, series: Any) -> list[Leaf]:
        if series.dtype != object:
            with suppress(pa.ArrowException, TypeError):  # such as a sparse column
                return _arrow_leaves(key, pa.table([pa.array(series)], ["_"])[0])
        return _python_leaves(key, series.astype(object).where(series.notna(), None).tolist())

    return _grid(name, [leaves(str(key), series) for key, series in (*levels, *frame.items())])


def _grid(name: str, columns: Iterable[list[Leaf]]) -> Grid:
    """An index without a name is the id, if the table would otherwise start with its codes."""
    leaves = [leaf for column in columns for leaf in column]
    others = [(key, top) for key, top, _ in leaves if key != _INDEX]
    is_id = not any(names.id_rank(key) is not None for key, _ in others) and all(
        names.is_code(key) or any(map(names.has_lettered_code, top)) or not any(top)
        for key, top in others[:1]
    )
    leaves = [leaf for leaf in leaves if is_id or leaf[0] != _INDEX]
    tops = [["id" if key == _INDEX else key, *top] for key, top, _ in leaves]
    head = [list(row) for row in zip_longest(*tops, fillvalue="")]
    return Grid(name, head, lambda position: leaves[position][2](), lambda row: f"row {row}")


def _arrow_leaves(key: str, column: pa.ChunkedArray) -> list[Leaf]:
    return _leaves(key, column[:HEAD_ROWS], lambda: column.chunks)


def _leaves(key: str, top: pa.Array, chunks: Callable[[], Iterable[pa.Array]]) -> list[Leaf]:
    kind = top.type.value_type if pa.types.is_dictionary(top.type) else top.type
    is_list = pa.types.is_list(kind) or pa.types.is_large_list(kind)
    item = kind.value_type if is_list else kind
    if pa.types.is_map(kind):
        maps = [dict(pairs or ()) for chunk in chunks() for pairs in chunk.to_pylist()]
        return _python_leaves(key, maps)
    if pa.types.is_nested(item) or pa.types.is_dictionary(item):
        return _python_leaves(key, [value for chunk in chunks() for value in chunk.to_pylist()])
    numeric = pa.types.is_integer(item) or pa.types.is_floating(item)

    def as_text(chunk: pa.Array) -> Texts:
        if is_list:
            chunk = chunk.cast(pa.list_(pa.string()))
            if chunk.values.null_count:
                return records.text_column(chunk.to_pylist())[0][0]
            return pc.binary_join(chunk, arrays.text(";"))
        if pa.types.is_dictionary(chunk.type):
            return as_text(chunk.dictionary).take(chunk.indices)
        if kind == pa.float64():  # Arrow writes 10000000000.0 as 1e+10
            return records.text_column(chunk.to_pylist())[0][0]
        return chunk.cast(pa.string())

    cells = records.text_column(top.to_pylist())[0][0].to_pylist()
    return [(key, cells, lambda: (map(as_text, chunks()), numeric))]


def _python_leaves(key: str, values: list[Any]) -> list[Leaf]:
    return [
        (
            name,
            records.text_column(v[:HEAD_ROWS])[0][0].to_pylist(),
            partial(records.text_column, v),
        )
        for name, v in records.flatten(key, values)
    ]
