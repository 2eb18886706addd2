"""A corpus's rows as Arrow tables of one schema, with every column under its own name."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import msgspec
import pyarrow as pa

from wsd_lib.corpus.blocks import BLOCK, NotInBlocksError, Reader
from wsd_lib.corpus.layouts import Reading, Source, layout_in, read_rows
from wsd_lib.corpus.parquet import read_parquet
from wsd_lib.corpus.records import encodable
from wsd_lib.corpus.rows import Row
from wsd_lib.corpus.spans import Block
from wsd_lib.support.batches import in_batches

_UNFIT = (pa.ArrowException, ValueError, OverflowError, TypeError)
_LONG_INTEGER = pa.decimal128(38, 0)

Types = dict[str, pa.DataType]


class Batch(msgspec.Struct):
    """Some rows, and the text of each."""

    columns: dict[str, pa.Array | pa.ChunkedArray]
    texts: list[str | None]

    @property
    def size(self) -> int:
        """About how many characters it takes up."""
        return 20 * len(self.texts) + sum(int(cells.nbytes) for cells in self.columns.values())

    @property
    def types(self) -> Types:
        """Each column's type."""
        return {name: cells.type for name, cells in self.columns.items()}

    def table(self, schema: pa.Schema) -> pa.Table:
        """Return the rows under a schema that `schema_for` gave for them and others."""
        columns = [
            _converted(self.columns.get(field.name, pa.nulls(len(self.texts))), field.type)
            for field in schema
        ]
        return pa.table(columns, schema)


def read_batches(source: Source, name: str, reading: Reading) -> Iterator[Batch]:
    """Yield a file's rows. Plain text has `file` and `line` too."""
    is_parquet = isinstance(source, Path) and layout_in(source, name) == "parquet"
    reader = Reader(name, reading, "parquet" if is_parquet else None)
    return (batch for _, _, batch in placed_batches(source, reader, {}))


def placed_batches(
    source: Source, reader: Reader, constants: Mapping[str, object], start: int = 0, line: int = 1
) -> Iterator[tuple[int, int, Batch]]:
    """Yield the same from a block on, with the `constants`, after each block's `at` and `line`."""

    def of_rows(at: int, line: int, rows: Iterable[Row]) -> Iterator[tuple[int, int, Batch]]:
        for some in in_batches(rows, lambda row: row.size):
            yield at, line, batch_of(some, reader.name)

    def batches(line: int) -> Iterator[tuple[int, int, Batch]]:
        if not (reader.layout and isinstance(source, Path)):
            yield from of_rows(0, 1, read_rows(source, reader.name, reader.reading, Counter()))
        elif reader.has_lines:
            for at, content in reader.lines(source, start):
                yield from of_rows(at, line, reader.rows(at, content, Counter(), line))
                line += len(content.splitlines())
        else:
            column = reader.reading.text_column
            for group, tables in read_parquet(source, reader.name, column, True, start):
                for table, texts in tables:
                    columns = dict(zip(table.column_names, table.columns, strict=True))
                    yield group, 1, Batch(columns, texts)

    for at, first, batch in batches(line):
        for column, value in constants.items():
            batch.columns.setdefault(column, pa.repeat(value, len(batch.texts)))
        yield at, first, batch


def survey_rows(
    path: Path, job: tuple[Reader, Mapping[str, object]]
) -> tuple[Reader, list[Block], Types]:
    """Read a file through. Return how to read it, its blocks, and its columns' types.

    A block's `wanted` are the characters of its texts.
    """

    def read(reader: Reader) -> tuple[Reader, list[Block], Types]:
        blocks: list[Block] = []
        types: Types = {}
        for at, line, batch in placed_batches(path, reader, constants):
            if not blocks or blocks[-1].at != at or blocks[-1].characters >= BLOCK:
                blocks.append(Block(at, 0, 0, 0, line))
            blocks[-1].count += len(batch.texts)
            blocks[-1].characters += batch.size
            blocks[-1].wanted += sum(map(len, filter(None, batch.texts)))
            _widen(types, batch.types)
        return reader, blocks, types

    whole, constants = job
    with suppress(NotInBlocksError):
        return read(Reader.of(path, whole.name, whole.reading))
    return read(whole)


def batch_of(rows: Sequence[Row], name: str) -> Batch:
    """Return rows of the file `name` as columns."""
    objects = [{"file": name, "line": r.line, **r.fields} if r.line else r.fields for r in rows]
    keys = dict.fromkeys(key for fields in objects for key in fields)
    columns = {encodable(key): _array([fields.get(key) for fields in objects]) for key in keys}
    return Batch(columns, [row.text and encodable(row.text) for row in rows])


def partition_values(names: Iterable[str]) -> list[dict[str, object]]:
    """Return the columns that each file has from folders such as `year=2020/lang=en`."""
    found: list[dict[str, Any]] = []
    for name in names:
        pairs: list[tuple[str, str | None]] = []
        for folder in reversed(name.split("/")[:-1]):
            key, equals, value = folder.partition("=")
            if not (key and equals):
                break
            is_null = value == "__HIVE_DEFAULT_PARTITION__"
            pairs.insert(0, (unquote(key), None if is_null else unquote(value)))
        found.append(dict(pairs))
    for key in {key for values in found for key in values}:
        given = [values for values in found if values.get(key) is not None]
        with suppress(ValueError):
            if all(str(int(v[key])) == v[key] and len(v[key]) < 19 for v in given):  # not 007
                for values in given:
                    values[key] = int(values[key])
    return found


def schema_for(all_types: Iterable[Types]) -> pa.Schema:
    """Return a schema that holds columns of all these types.

    A column that Parquet has no type for, as it mixes kinds or holds only `{}`, becomes JSON text.
    """
    types: Types = {}
    for own in all_types:
        _widen(types, own)
    return pa.schema(
        [(n, t if _is_writable(t) and t != pa.null() else pa.string()) for n, t in types.items()]
    )


def _widen(types: Types, others: Types) -> None:
    for name, kind in others.items():
        types[name] = _wider(types.get(name, pa.null()), kind)


def _wider(one: pa.DataType, other: pa.DataType) -> pa.DataType:
    if one == other:
        return one
    if pa.uint64() in (one, other) and any(map(pa.types.is_signed_integer, (one, other))):
        return _LONG_INTEGER
    try:
        schemas = [pa.schema([("", kind)]) for kind in (one, other)]
        return pa.unify_schemas(schemas, promote_options="permissive")[0].type
    except pa.ArrowException:
        return pa.string()


def _is_writable(kind: pa.DataType) -> bool:
    inner = [kind.field(at).type for at in range(kind.num_fields)]
    return all(map(_is_writable, inner)) and not (pa.types.is_struct(kind) and not inner)


def _array(values: list[Any]) -> pa.Array:
    for kind in (None, _LONG_INTEGER):
        with suppress(*_UNFIT):
            return pa.array(values, kind)
    return _as_text(values)


def _converted(cells: pa.Array | pa.ChunkedArray, kind: pa.DataType) -> pa.Array | pa.ChunkedArray:
    if cells.type == kind:
        return cells
    if kind == pa.string():
        return _as_text(cells.to_pylist())
    # Casting cannot add fields to a struct, and refuses a whole number that a float rounds.
    return pa.array(cells.to_pylist(), kind) if kind.num_fields else cells.cast(kind, safe=False)


def _as_text(values: list[Any]) -> pa.Array:
    def text(value: object) -> str:
        return (
            value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
        )

    return pa.array([v if v is None else encodable(text(v)) for v in values], pa.string())
