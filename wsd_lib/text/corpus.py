"""The layouts in which corpora come, each read as a stream of records."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from pathlib import Path

import msgspec

from wsd_lib.errors import InputError
from wsd_lib.sheets import MAX_CELL_CHARACTERS, column_name, sheet_rows
from wsd_lib.text.lines import OPENERS, open_text, read_lines
from wsd_lib.text.records import MAX_RECORD, cut_spans, encodable

_LAYOUTS = {
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "json"),
    **dict.fromkeys([".csv", ".tsv"], "sheet"),
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
    **dict.fromkeys([".zip", ".tar", ".tgz", ".zst", ".7z", ".pdf", ".docx", ".xlsx"], "packed"),
}
_LEIPZIG_NUMBER = re.compile(r"\d+\t")
_WIKI_MARKUP = re.compile(r"<doc (?:id|url|title)=.*>$|</doc>$")


class Reading(msgspec.Struct, frozen=True):
    """How to read a corpus's files."""

    text_column: str = "text"
    encoding: str = "utf-8"
    replace_bad_bytes: bool = False
    unwrap: bool = False  # paragraphs are hard-wrapped, and end at a blank line


def layout_of(name: str) -> str:
    """Return what a file's name says of its layout."""
    path = Path(name.lower())
    return _LAYOUTS.get((path.with_suffix("") if path.suffix in OPENERS else path).suffix, "lines")


def read_corpus(path: Path, name: str, reading: Reading, tallies: Counter[str]) -> Iterator[str]:
    """Yield a file's records, and tally whatever does not become exactly one."""
    for text in _texts(path, name, reading, tallies):
        if not text or text.isspace():
            tallies["skipped_lines.blank"] += 1
            continue
        text = encodable(_unwrapped(text) if reading.unwrap else text.strip())
        if len(text) <= MAX_RECORD:
            yield text
        else:
            tallies["long_lines_cut"] += 1
            yield from (text[start:end] for start, end in cut_spans(text, 0, len(text), MAX_RECORD))


def _texts(path: Path, name: str, reading: Reading, tallies: Counter[str]) -> Iterator[str | None]:
    layout = layout_of(name)
    if layout == "packed":
        raise InputError(
            f"{name} is an archive or a document, not a corpus file. Unpack it, or save it as text."
        )
    if layout == "parquet":
        yield from _parquet_cells(path, name, reading.text_column)
        return
    with open_text(path, reading.encoding, reading.replace_bad_bytes) as file:
        lines = _within_limit(read_lines(file, name, MAX_CELL_CHARACTERS + 1), name)
        top: list[str] = []
        while not (top and top[-1].strip()) and (line := next(lines, None)) is not None:
            top.append(line)
        first, lines = (top or [""])[-1], chain(top, lines)
        if layout == "json" or _is_json_object(first):  # WikiExtractor's JSON has no extension
            yield from _json_fields(lines, name, reading.text_column)
        elif layout == "sheet" and first.strip() and not _LEIPZIG_NUMBER.match(first):
            column = column_name(reading.text_column)
            advice = "Name the column that holds the text with --text-column."
            rows = sheet_rows(lines, f"corpus file {name}", [column], advice=advice)
            yield from (row[column] for _, row in rows)
        else:
            prose = _prose(lines, tallies)
            yield from _paragraphs(prose) if reading.unwrap else prose


def _within_limit(lines: Iterable[str], name: str) -> Iterator[str]:
    for number, line in enumerate(lines, start=1):
        if len(line) > MAX_CELL_CHARACTERS:
            raise InputError(
                f"Line {number} of {name} is over the limit of {MAX_CELL_CHARACTERS:,} "
                "characters. Break it into lines, for instance with `fold -s`."
            )
        yield line


def _prose(lines: Iterable[str], tallies: Counter[str]) -> Iterator[str]:
    for line in lines:
        if line[0] == "<" and _WIKI_MARKUP.match(line):
            tallies["skipped_lines.markup"] += 1
        else:
            number = _LEIPZIG_NUMBER.match(line)
            yield line[number.end() :] if number else line


def _paragraphs(lines: Iterable[str]) -> Iterator[str]:
    for is_blank, group in groupby(lines, lambda line: not line.strip()):
        paragraph, size = [], 0
        for line in () if is_blank else group:
            paragraph.append(line)
            if (size := size + len(line)) > MAX_RECORD:
                yield "".join(paragraph)
                paragraph, size = [], 0
        if paragraph:
            yield "".join(paragraph)


def _unwrapped(text: str) -> str:
    paragraphs = re.split(r"\n\s*\n", re.sub(r"(?<=\w-)[ \t]*\n[ \t]*(?=\w)", "", text.strip()))
    return "\n\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)


def _is_json_object(line: str) -> bool:
    try:
        return line.lstrip().startswith("{") and isinstance(json.loads(line), dict)
    except (ValueError, RecursionError):
        return False


def _json_fields(lines: Iterable[str], name: str, column: str) -> Iterator[str | None]:
    for number, line in enumerate(lines, start=1):
        try:
            row = json.loads(line, strict=False) if line.strip() else {column: None}
        except (ValueError, RecursionError):
            row = None
        where = f"Line {number} of {name}"
        if not isinstance(row, dict):
            raise InputError(f"{where} is no JSON object. JSON Lines has one whole object a line.")
        text = row[column if column in row else _find_column(row, column, where)]
        if text is not None and not isinstance(text, str):
            raise InputError(f"{where} has no string in {column!r}. Name another --text-column.")
        yield text


def _parquet_cells(path: Path, name: str, column: str) -> Iterator[str | None]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path) as file:
            found = _find_column(file.schema_arrow.names, column, name)
            if "string" not in (kind := str(file.schema_arrow.field(found).type)) or "list" in kind:
                raise InputError(f"{name} has {kind} in {found!r}. Name another --text-column.")
            for batch in file.iter_batches(1000, columns=[found]):
                yield from batch.column(0).to_pylist()
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"{name} is no Parquet file, or it is damaged: {error}") from None


def _find_column(columns: Iterable[str], wanted: str, where: str) -> str:
    for column in sorted(columns, key=lambda column: column != wanted):
        if column_name(column) == column_name(wanted):
            return column
    raise InputError(
        f"{where} has no column {wanted!r}; it has: {', '.join(columns)[:200]}. "
        "Name the one that holds the text with --text-column."
    )
