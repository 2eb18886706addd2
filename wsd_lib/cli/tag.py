"""`wsd tag`."""

import json
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from wsd_lib.cli.answers import describe
from wsd_lib.cli.options import reading_of, tagger_of
from wsd_lib.cli.outputs import writing_output
from wsd_lib.corpus.layouts import Source, layout_of, read_rows
from wsd_lib.corpus.lines import COMPRESSIONS
from wsd_lib.corpus.records import encodable
from wsd_lib.corpus.rows import Row
from wsd_lib.corpus.tables import Batch, batch_of, read_batches, schema_for
from wsd_lib.disambiguator import Disambiguator
from wsd_lib.errors import InputError
from wsd_lib.results import Tagged
from wsd_lib.support.batches import in_batches
from wsd_lib.support.parallel import stream
from wsd_lib.support.runtime import standing_in, thread_count
from wsd_lib.tagging.columns import WORDS, check_free, words_column

MAX_JOBS = 8  # by default, since each process holds its own models
ROW_GROUP_BYTES = 32_000_000

_FORMATS = {"json": "jsonl", "parquet": "parquet", "lines": "table"}  # by the layout of --out


def tag(args: Namespace) -> None:
    """Tag --text, a file or standard input."""
    form = _format(args)
    if args.out is None:
        # PyArrow imports pandas if it can, which one sentence need not wait for.
        with standing_in({} if args.text is None else {"pandas": None}):
            _write_text(sys.stdout.buffer, form, args)
        return
    with writing_output(args.out, args) as draft:
        if form == "parquet":
            _write_parquet(draft, args)
        else:
            with draft.open("wb") as file:
                _write_text(file, form, args)


@dataclass(frozen=True)
class _Work:
    """What each process does with a batch."""

    tagger: Disambiguator
    explain: bool
    output: str  # the name of the words' field

    def table(self, rows: list[Row]) -> bytes:
        tagged = self._tag(row.text for row in rows if row.text and not row.text.isspace())
        return "".join(describe(one, self.explain) for one in tagged).encode()

    def jsonl(self, rows: list[Row]) -> bytes:
        check_free(self.output, {name for row in rows for name in row.fields})
        pairs = zip(rows, self._tag(row.text for row in rows), strict=True)
        return _json_lines(
            [{**r.fields, self.output: None if r.text is None else own.words} for r, own in pairs]
        )

    def columns(self, batches: list[Batch]) -> list[tuple[Batch, pa.Array]]:
        return [(batch, words_column(batch.texts, self._tag(batch.texts))) for batch in batches]

    def _tag(self, texts: Iterable[str | None]) -> Iterator[Tagged]:
        return self.tagger.tag_many((text or "" for text in texts), self.explain)


def _format(args: Namespace) -> str:
    if args.out is None:
        if args.format == "parquet":
            raise InputError("Parquet needs a file. Name one with --out.")
        return str(args.format or "table")
    form = args.format or _FORMATS.get(layout_of(args.out.name))
    if form is None or args.out.suffix.lower() in COMPRESSIONS:
        raise InputError(f"Cannot write {args.out}. Name a .jsonl, .parquet or .txt file.")
    return str(form)


def _write_text(file: IO[bytes], form: str, args: Namespace) -> None:
    work = _Work(tagger_of(args), args.explain, args.output_column)
    rows = _given_text(args) or read_rows(*_source(args), reading_of(args), Counter())
    write = work.jsonl if form == "jsonl" else work.table
    for output in stream(write, rows, work.tagger.batch_size, _jobs(args)):
        file.write(output)
        file.flush()


def _write_parquet(path: Path, args: Namespace) -> None:
    """Parquet's schema comes first, so a file is read twice, and a pipe is held in memory."""
    (source, name), rows = _source(args), _given_text(args)

    def read() -> Iterable[Batch]:
        return [batch_of(rows, name)] if rows else read_batches(source, name, reading_of(args))

    held = None if isinstance(source, Path) and source.is_file() else list(read())
    schema = schema_for(batch.types for batch in (read() if held is None else held))
    check_free(args.output_column, schema.names)
    work = _Work(tagger_of(args), args.explain, args.output_column)
    field = pa.field(args.output_column, WORDS)
    batches = read() if held is None else held
    tables = (
        pa.table([*batch.table(schema).columns, words], schema.append(field))
        for done in stream(work.columns, batches, work.tagger.batch_size, _jobs(args))
        for batch, words in done
    )
    with pq.ParquetWriter(path, schema.append(field), compression="zstd") as writer:
        for group in in_batches(tables, lambda table: table.nbytes, ROW_GROUP_BYTES):
            writer.write_table(pa.concat_tables(group))


def _given_text(args: Namespace) -> list[Row]:
    text = None if args.text is None else encodable(args.text)
    return [] if text is None else [Row(text, {"text": text})]


def _source(args: Namespace) -> tuple[Source, str]:
    return (0, "standard input") if args.file in (None, "-") else (Path(args.file), args.file)


def _jobs(args: Namespace) -> int:
    return int(args.jobs or min(thread_count(), MAX_JOBS))


def _json_lines(rows: list[dict[str, object]]) -> bytes:
    try:
        return msgspec.json.Encoder(enc_hook=_plain_value).encode_lines(rows)
    except UnicodeEncodeError:  # half an emoji, which JSON can only hold escaped
        if len(rows) > 1:
            return b"".join(_json_lines([row]) for row in rows)
        return json.dumps(msgspec.to_builtins(rows[0])).encode() + b"\n"


def _plain_value(value: object) -> str:
    """Write a type that Parquet has and JSON lacks, such as a time in nanoseconds."""
    return str(value.isoformat() if hasattr(value, "isoformat") else value)
