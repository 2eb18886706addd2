"""The table as Parquet, CSV, JSON Lines or SQLite, and back."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wsd_lib.errors import InputError, WsdError
from wsd_lib.inventory.names import PARTS_OF_SPEECH
from wsd_lib.rules.schemas import TABLE, conform
from wsd_lib.support.sheets import no_formula, read_sheet, write_sheet

_OPTIONAL = ("gloss", "position", "synset", "synset_offset", "basis")
_REQUIRED = [name for name in TABLE.names if name not in _OPTIONAL]
_SQL_TYPES = {pa.int64(): "INTEGER", pa.float64(): "REAL"}


def check_format(path: Path) -> None:
    """Refuse a name whose extension is no format's."""
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"Cannot export to {path}. Name a file that ends in {', '.join(FORMATS)}.")


def is_database(path: Path) -> bool:
    """Return whether this format is changed in place, in one transaction of its own."""
    return FORMATS[path.suffix.lower()][0] is _write_sqlite


def write_export(rows: pa.Table, path: Path) -> None:
    """Write the format that the file's extension names."""
    FORMATS[path.suffix.lower()][0](rows, path)


def read_export(path: Path) -> pa.Table:
    """Read what `write_export` wrote, also after another program has saved it again."""
    try:
        rows = FORMATS[path.suffix.lower()][1](path)
        if missing := [name for name in _REQUIRED if name not in rows.column_names and len(rows)]:
            raise ValueError(f"it lacks the column {missing[0]!r}")
        rows = conform(rows, TABLE)
        if empty := [name for name in _REQUIRED if rows[name].null_count]:
            raise ValueError(f"a row has no {empty[0]}")
        if unknown := set(rows["pos"].unique().to_pylist()).difference(PARTS_OF_SPEECH):
            raise ValueError(f"a row has the pos {unknown.pop()!r}")
    except (ValueError, TypeError, sqlite3.Error, pa.ArrowException) as error:
        raise InputError(
            f"{path} is no rule table: {error}. Write one with `wsd rules export`."
        ) from None
    return rows


def _flat_batches(rows: pa.Table) -> list[pa.RecordBatch]:
    """Return the rows for formats without lists, where examples go one to a line."""
    if "examples" in rows.column_names:
        lines = pc.binary_join(rows["examples"], "\n").fill_null("")
        rows = rows.set_column(rows.column_names.index("examples"), "examples", lines)
    return list(rows.to_batches(50_000))


def _write_csv(rows: pa.Table, path: Path) -> None:
    """Write what `write_sheet` would, but spell each of a column's values only once."""
    write_sheet(path, rows.column_names, ())
    with path.open("a", encoding="utf-8", newline="") as file:
        for batch in _flat_batches(rows):
            lines = pc.binary_join_element_wise(*map(_cells, batch.columns), ",")
            file.write("\r\n".join([*lines.to_pylist(), ""]))


def _cells(column: pa.Array) -> pa.Array:
    encoded = column.dictionary_encode(null_encoding="encode")
    cells = [
        '"' + str(no_formula(value or "")).replace('"', '""') + '"'
        if value is None or isinstance(value, str)
        else repr(value)
        for value in encoded.dictionary.to_pylist()
    ]
    return pa.array(cells, pa.string()).take(encoded.indices)


def _read_csv(path: Path) -> pa.Table:
    columns: dict[str, list[str | None]] = {name: [] for name in TABLE.names}
    for _, row in read_sheet(path, "rule table", _REQUIRED):
        for name, cells in columns.items():
            cells.append(row.get(name) or None)
    for name in ("score", "weight"):
        columns[name] = [cell and cell.replace(",", ".") for cell in columns[name]]
    return pa.table({name: pa.array(cells, pa.string()) for name, cells in columns.items()})


def _write_json(rows: pa.Table, path: Path) -> None:
    with path.open("wb") as file:
        for batch in rows.to_batches(10_000):
            file.write(msgspec.json.Encoder().encode_lines(batch.to_pylist()))


def _read_json(path: Path) -> pa.Table:
    decoder = msgspec.json.Decoder(dict[str, Any])
    return pa.Table.from_pylist(decoder.decode_lines(path.read_text("utf-8-sig")))


def _write_sqlite(rows: pa.Table, path: Path) -> None:
    columns = ", ".join(f'"{f.name}" {_SQL_TYPES.get(f.type, "TEXT")}' for f in rows.schema)
    marks = ", ".join("?" * rows.num_columns)
    try:
        with closing(sqlite3.connect(path)) as database, database:
            database.execute("BEGIN IMMEDIATE")  # a failure leaves the old table
            database.execute("DROP TABLE IF EXISTS rules")
            database.execute(f"CREATE TABLE rules ({columns})")
            for batch in _flat_batches(rows):
                values = zip(*batch.to_pydict().values(), strict=True)
                database.executemany(f"INSERT INTO rules VALUES ({marks})", values)
            database.execute(
                "CREATE INDEX rules_by_word ON rules (lemma, pos, template, collocation)"
            )
    except sqlite3.Error as error:
        kind = WsdError if isinstance(error, sqlite3.OperationalError) else InputError
        raise kind(
            f"Cannot write the table `rules` to {path}: {error}. The file is as it was. "
            "Mend that, or name another."
        ) from None


def _read_sqlite(path: Path) -> pa.Table:
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as database:
        cursor = database.execute("SELECT * FROM rules")
        names = [column[0] for column in cursor.description]
        return pa.table(dict(zip(names, zip(*cursor, strict=True), strict=False)))


FORMATS: dict[str, tuple[Callable[[pa.Table, Path], None], Callable[[Path], pa.Table]]] = {
    ".parquet": (pq.write_table, lambda path: pq.ParquetFile(path).read()),
    ".csv": (_write_csv, _read_csv),
    **dict.fromkeys([".jsonl", ".ndjson"], (_write_json, _read_json)),
    **dict.fromkeys([".sqlite", ".sqlite3", ".db"], (_write_sqlite, _read_sqlite)),
}
