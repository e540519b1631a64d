"""Parquet, Feather, DataFrames and flat JSON Lines as a table, by way of Arrow."""

import json
import mmap
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stylecode.core import arrays
from stylecode.core.arrays import Floats
from stylecode.core.column import ColumnBuilder
from stylecode.errors import InputError
from stylecode.read import content, nested
from stylecode.read.cells import MAX_CELL
from stylecode.read.delimited import Bytes
from stylecode.read.nested import Reader, Values
from stylecode.read.table import BLOCK_WIDTH, HEAD_ROWS, Field, Table, as_text

Chunks = Callable[[int], Iterable[pa.Array]]  # a column's chunks, by its position in the schema
Parts = Callable[[list[list[int]]], Iterable[pa.Table]]  # a table for each group of columns


def from_parquet(name: str, data: Bytes) -> Table:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(pa.BufferReader(pa.py_buffer(data)))
    schema = file.schema_arrow
    keys = schema.names

    def chunks(position: int) -> Iterator[pa.Array]:
        return (b[0] for b in file.iter_batches(columns=[keys[position]], use_threads=False))

    def parts(groups: list[list[int]]) -> Iterator[pa.Table]:
        for group in groups:
            yield file.read([keys[position] for position in group])
            _forget(data)

    def glance(key: str) -> Values:
        return _first(b[0] for b in file.iter_batches(HEAD_ROWS, columns=[key]) if key in keys)

    return replace(_table(name, schema, file.metadata.num_rows, chunks, parts), glance=glance)


def from_feather(name: str, data: Bytes) -> Table:
    def read(positions: list[int]) -> pa.Table:
        options = pa.ipc.IpcReadOptions(included_fields=positions, use_threads=False)
        return pa.ipc.open_file(pa.py_buffer(data), options=options).read_all()

    def parts(groups: list[list[int]]) -> Iterator[pa.Table]:
        """A few groups at a time: each reading parses the whole schema, and may unpack columns."""
        step = max(1, len(groups) * (1 << 25) // len(data))
        for start in range(0, len(groups), step):
            wanted = sorted(p for group in groups[start : start + step] for p in group)
            whole, place = read(wanted), {p: i for i, p in enumerate(wanted)}
            yield from (whole.select([place[p] for p in g]) for g in groups[start : start + step])
            del whole
            _forget(data)

    schema = pa.ipc.open_file(pa.py_buffer(data)).schema
    if len(schema) < BLOCK_WIDTH:
        return from_arrow(name, read([]))
    return _table(name, schema, len(read([0])), lambda p: read([p])[0].chunks, parts)


def _forget(data: Bytes) -> None:
    """Give back the memory of what has been copied, so that a matrix is not held twice."""
    if isinstance(data, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        data.madvise(mmap.MADV_DONTNEED)
        pa.default_memory_pool().release_unused()


def from_arrow(name: str, table: pa.Table) -> Table:
    def parts(groups: list[list[int]]) -> Iterator[pa.Table]:
        return map(table.select, groups)

    return _table(name, table.schema, len(table), lambda p: table[p].chunks, parts)


def from_flat_json_lines(name: str, data: Bytes) -> Table | None:
    """Arrow reads lines that all have the first one's plain fields. None for any other JSON."""
    import pyarrow.json

    types = {int: pa.int64(), list: pa.list_(pa.string())}
    try:
        first = json.loads(data[: min(data.find(b"\n", 0), MAX_CELL)])
        schema = pa.schema({key: types.get(type(v), pa.string()) for key, v in first.items()})
        table = pyarrow.json.read_json(
            pa.BufferReader(data),
            pyarrow.json.ReadOptions(use_threads=False),
            pyarrow.json.ParseOptions(schema, unexpected_field_behavior="error"),
        )
    except (ValueError, AttributeError):
        return None

    @cache
    def lines() -> list[int]:
        return [i for i, line in enumerate(bytes(data).splitlines(), 1) if line.strip()]

    def locate(row: int) -> str:
        return f"line {lines()[min(row, len(lines()) - 1)]}"

    return (
        replace(from_arrow(name, table), locate=locate, has_keys=True) if len(table) > 1 else None
    )


def _table(name: str, schema: pa.Schema, size: int, chunks: Chunks, parts: Parts) -> Table:
    keys = ["" if key == "__index_level_0__" else key for key in schema.names]
    is_flat = cache(_is_flat)

    def column(position: int, kind: pa.DataType) -> Values | Reader:
        if kind.num_fields == 0 or is_flat(kind):
            return lambda: _field(chunks(position), kind)
        return [v for chunk in chunks(position) for v in chunk.to_pylist(maps_as_pydicts="lossy")]

    columns = [(keys[p], column(p, kind)) for p, kind in enumerate(schema.types)]
    table = nested.from_columns(name, [*columns, *_range_index(schema)], size, _row)
    table.has_keys = False
    table.glance = lambda key: _first(chunks(keys.index(key))) if key in keys else ()

    def blocks(positions: Sequence[int]) -> Iterator[Floats]:
        place = {key: position for position, key in enumerate(keys)}
        at = [place[table.header[position]] for position in positions]
        return map(_block, parts([at[i : i + BLOCK_WIDTH] for i in range(0, len(at), BLOCK_WIDTH)]))

    if table.header[: len(keys)] == keys and len(set(keys)) == len(keys) and table.record is None:
        table.blocks = blocks
    return table


def _first(chunks: Iterable[pa.Array]) -> Values:
    return next((chunk[:HEAD_ROWS].to_pylist() for chunk in chunks), ())


def _row(row: int) -> str:
    return f"row {row + 1}"


def _range_index(schema: pa.Schema) -> Iterator[tuple[str, Values]]:
    """pandas stores an index of consecutive numbers in the metadata alone."""
    about = (schema.metadata or {}).get(b"pandas", b"")
    # The rest of the metadata describes every column, and takes long to parse for a matrix.
    if (at := about.find(b'"index_columns": ')) >= 0:
        indexes, _ = json.JSONDecoder().raw_decode(about[at + 17 :].decode())
        for index in (i for i in indexes if isinstance(i, dict) and (i["name"] or i["start"])):
            yield index["name"] or "", range(index["start"], index["stop"], index["step"])


def _is_list(kind: pa.DataType) -> bool:
    return kind.num_fields == 1 and not (pa.types.is_struct(kind) or pa.types.is_map(kind))


def _is_flat(kind: pa.DataType) -> bool:
    return not pa.types.is_nested(kind.value_type if _is_list(kind) else kind)


def _block(part: pa.Table) -> Floats:
    kinds = set(part.schema.types)
    if len(part) and kinds in ({pa.float32()}, {pa.float64()}):
        (batch,) = part.combine_chunks().to_batches()
        found: Floats = np.asarray(memoryview(batch.to_tensor(null_to_nan=True, row_major=False)))
        return found

    def numbers(column: pa.ChunkedArray) -> Floats:
        if pa.types.is_integer(column.type) or pa.types.is_boolean(column.type):
            return content.floats(column.combine_chunks().cast(pa.float32(), safe=False))
        own = _field(column.chunks, column.type)
        return content.numbers(own.items if own.rows is None else own.as_cells())

    return np.stack(list(map(numbers, part.columns))).T


def _field(chunks: Iterable[pa.Array], kind: pa.DataType) -> Field:
    if not _is_list(kind):
        return _plain_field(chunks, kind)
    lists = pa.chunked_array(list(chunks), kind)
    items = _plain_field(pc.list_flatten(lists).chunks, kind.value_type)
    lengths = pc.list_value_length(lists).combine_chunks().cast(pa.int32())
    counts = arrays.ints(lengths.fill_null(arrays.arrow(np.zeros(1, np.int32))[0]))
    rows = np.repeat(np.arange(len(lists), dtype=np.int32), counts)
    return replace(items, height=len(lists), rows=rows, null=arrays.mask(lengths.is_null()))


def _plain_field(chunks: Iterable[pa.Array], kind: pa.DataType) -> Field:
    if pa.types.is_dictionary(kind):
        return _plain_field((chunk.dictionary_decode() for chunk in chunks), kind.value_type)
    if pa.types.is_floating(kind):
        return Field.of(np.concatenate([np.zeros(0, "f"), *map(content.floats, chunks)]))
    builder, nulls = ColumnBuilder(), [np.zeros(0, np.bool_)]
    for chunk in chunks:
        nulls.append(
            arrays.mask(chunk.is_null()) if chunk.null_count else np.zeros(len(chunk), "?")
        )
        builder.add(_as_texts(chunk))
    is_numeric = pa.types.is_integer(kind) or pa.types.is_decimal(kind)
    return replace(Field.of(builder.finish(), is_numeric), null=np.concatenate(nulls))


def _as_texts(chunk: pa.Array) -> pa.Array:
    if chunk.type == pa.binary(16):  # a UUID, from a writer that does not say so
        chunk = pa.ExtensionArray.from_storage(pa.uuid(), chunk)
    if not isinstance(chunk.type, pa.BaseExtensionType):
        with suppress(pa.ArrowException):
            return chunk.cast(pa.string())
    return arrays.texts(
        [v.hex() if isinstance(v, bytes) else as_text(v) for v in chunk.to_pylist()]
    )


def from_pandas(name: str, frame: Any) -> Table:
    """A DataFrame, or a Series of codes by id. An index is a column, unless it counts the rows."""
    frame = frame.to_frame("codes") if frame.ndim == 1 else frame
    index = frame.index
    is_default = type(index).__name__ == "RangeIndex" and index.start == 0 and not index.name
    if is_default and frame.shape[1] == 1:
        raise InputError(f"{name}: it has no ids. Put them in an id column or in the index.")

    def column(dtype: Any, series: Callable[[], Any]) -> Values | Reader:
        is_nested = hasattr(dtype, "pyarrow_dtype") and not _is_flat(dtype.pyarrow_dtype)
        return (
            _objects(series()) if is_nested or dtype == np.dtype("O") else lambda: _typed(series())
        )

    columns = [
        (str(key), column(dtype, partial(frame.iloc.__getitem__, (slice(None), position))))
        for position, (key, dtype) in enumerate(zip(frame.columns, frame.dtypes, strict=True))
    ]
    for level, key in enumerate([] if is_default else index.names):
        own = index.get_level_values(level)
        columns.append((str(key or ""), column(own.dtype, own.to_series)))
    table = nested.from_columns(name, columns, len(frame), _row)
    table.has_keys = False
    table.glance = lambda key: (
        _objects(frame.iloc[:HEAD_ROWS, [*map(str, frame)].index(key)]) if key in frame else ()
    )

    def blocks(positions: Sequence[int]) -> Iterator[Floats]:
        for start in range(0, len(positions), BLOCK_WIDTH):
            part = frame.iloc[:, list(positions[start : start + BLOCK_WIDTH])]
            if all(
                isinstance(dtype, np.dtype) and dtype.kind in "fiub" for dtype in set(part.dtypes)
            ):
                values = part.to_numpy()
                yield values if values.dtype.kind == "f" else values.astype(np.float32)
            else:
                typed = (_typed(part.iloc[:, i]).items for i in range(part.shape[1]))
                yield np.stack(list(map(content.numbers, typed))).T

    if table.header == [key for key, _ in columns] and table.record is None:
        table.blocks = blocks
    return table


def _objects(series: Any) -> Values:
    values: Values = series.astype(object).where(series.notna(), None).tolist()
    return values


def _typed(series: Any) -> Field:
    try:
        column = pa.table([pa.array(series)], ["_"])[0]
    except (pa.ArrowException, TypeError):  # such as a sparse column
        return nested.plain_field(_objects(series))
    return _field(column.chunks, column.type)
