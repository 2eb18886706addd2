"""The layouts in which corpora come: telling which a file has, and reading it as rows."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, repeat
from pathlib import Path

import msgspec

from wsd_lib.corpus.json_rows import is_json_object, json_rows
from wsd_lib.corpus.lines import COMPRESSIONS, open_text, read_lines
from wsd_lib.corpus.parquet import read_parquet
from wsd_lib.corpus.prose.html import html_blocks, is_page
from wsd_lib.corpus.prose.markdown import markdown_blocks
from wsd_lib.corpus.records import clean_records
from wsd_lib.corpus.rows import Row
from wsd_lib.corpus.text_rows import LEIPZIG_NUMBER, block_rows, line_rows, paragraph_rows
from wsd_lib.errors import InputError
from wsd_lib.support.sheets import Delimited, Sheet, Workbook, column_name

_LAYOUTS = {
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "json"),
    **dict.fromkeys([".csv", ".tsv"], "sheet"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], "workbook"),
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
    **dict.fromkeys([".md", ".markdown"], "markdown"),
}
_DOCUMENTS = {
    **dict.fromkeys([".doc", ".docx"], "a Word"),
    **dict.fromkeys([".ppt", ".pptx"], "a PowerPoint"),
    **dict.fromkeys([".odt", ".odp"], "an OpenDocument"),
    **{".epub": "an EPUB", ".pdf": "a PDF", ".rtf": "an RTF"},
}
# What a file is, and the way out.
_UNREADABLE = {
    **{end: f"{kind} document. Save it as text" for end, kind in _DOCUMENTS.items()},
    **dict.fromkeys([".zip", ".tar", ".tgz", ".7z", ".rar"], "an archive. Unpack it"),
    **dict.fromkeys([".orc", ".avro"], "a table in ORC or Avro. Write it as Parquet"),
    **dict.fromkeys(
        [".snappy", ".lz4", ".lzo", ".deflate", ".br"],
        f"compressed in a way that is not read. Use one of {', '.join(COMPRESSIONS)}",
    ),
}
_SIGNATURES = {b"PAR1\x15": ".parquet", b"PK\3\4": ".zip", b"%PDF-": ".pdf", b"{\\rtf": ".rtf"}

Source = Path | int  # a file, or a descriptor


class Reading(msgspec.Struct, frozen=True):
    """How to read a corpus's files."""

    text_column: str = "text"
    encoding: str = "utf-8"
    replace_bad_bytes: bool = False
    unwrap: bool = False  # paragraphs are hard-wrapped, and end at a blank line


def layout_of(name: str) -> str:
    """Return what a file's name says of its layout."""
    return _LAYOUTS.get(_ending(name), "lines")


def layout_in(source: Source, name: str) -> str:
    """Return what a file's name or else its first bytes say, or refuse what is no corpus."""
    ending = _ending(name)
    if Path(name).name.startswith(("~$", ".~lock.")):
        raise InputError(
            f"{name} is the lock file of an open document. Close that, or delete this."
        )
    if ending not in _LAYOUTS | _UNREADABLE and isinstance(source, Path) and source.is_file():
        with source.open("rb") as file:
            top = file.read(5)
        ending = next((end for start, end in _SIGNATURES.items() if top.startswith(start)), ending)
    if ending in _UNREADABLE:
        raise InputError(f"{name} is {_UNREADABLE[ending]}.")
    return _LAYOUTS.get(ending, "lines")


def layout_by_content(path: Path, name: str, reading: Reading) -> str:
    """Return the layout in which a file is read."""
    if (layout := layout_in(path, name)) in ("parquet", "workbook"):
        return layout
    lines = _lines(path, name, layout, reading)
    return _layout_by_line(layout, next(filter(str.strip, lines), ""), reading)


def read_corpus(path: Path, name: str, reading: Reading, tallies: Counter[str]) -> Iterator[str]:
    """Yield a file's records, and tally whatever does not become exactly one."""
    rows = read_rows(path, name, reading, tallies, whole=False)
    unwrap = reading.unwrap and layout_of(name) not in ("html", "markdown")
    return clean_records((row.text for row in rows), tallies, unwrap)


def read_rows(
    source: Source, name: str, reading: Reading, tallies: Counter[str], whole: bool = True
) -> Iterator[Row]:
    """Yield a file's rows as they are. Unless they are wanted `whole`, fields may be missing."""
    layout, column = layout_in(source, name), reading.text_column
    if isinstance(source, Path) and layout == "parquet":
        for _, tables in read_parquet(source, name, column, whole):
            for table, texts in tables:
                yield from map(Row, texts, table.to_pylist() if whole else repeat({}))
    elif isinstance(source, Path) and layout == "workbook":
        yield from _sheet_rows(Workbook(source, f"corpus file {name}"), column)
    else:
        yield from _text_rows(source, name, layout, reading, tallies)


def _ending(name: str) -> str:
    path = Path(name.lower())
    return (path.with_suffix("") if path.suffix in COMPRESSIONS else path).suffix


def _lines(source: Source, name: str, layout: str, reading: Reading) -> Iterator[str]:
    with open_text(source, reading.encoding, reading.replace_bad_bytes) as file:
        yield from read_lines(file, name, in_pieces=layout == "json")


def _text_rows(
    source: Source, name: str, layout: str, reading: Reading, tallies: Counter[str]
) -> Iterator[Row]:
    def read() -> Iterator[str]:
        return _lines(source, name, layout, reading)

    column, is_file = reading.text_column, isinstance(source, Path) and source.is_file()
    # A pipe is read once, and its first line must not wait for the second.
    first = next(filter(str.strip, read()) if is_file else (rest := read()), "")
    layout = _layout_by_line(layout, first, reading)
    lines = read() if is_file else chain([first] if first else [], rest)
    if layout == "json":
        yield from json_rows(lines, name, column)
    elif layout == "sheet":
        again: Callable[[], Iterable[str]] = read if is_file else list(lines).__iter__
        yield from _sheet_rows(Delimited(again, f"corpus file {name}"), column)
    elif layout in ("html", "markdown"):
        blocks = html_blocks if layout == "html" else markdown_blocks
        yield from block_rows(lines, name, column, blocks)
    else:
        rows = line_rows(lines, column, tallies)
        yield from paragraph_rows(rows, column) if reading.unwrap else rows


def _layout_by_line(named: str, first: str, reading: Reading) -> str:
    """Correct what the name says by the first line, since many files' names say nothing."""
    if named not in ("lines", "sheet"):
        return named
    if is_json_object(first):  # as WikiExtractor writes it
        return "json"
    if not first.strip() or LEIPZIG_NUMBER.match(first):
        return "lines"
    if is_page(first) and "</html>" not in first.lower():
        return "html"
    # Prose has a space after its commas. Excel's "Unicode text" is TSV in UTF-16, named .txt.
    cells = first.split("\t") if "\t" in first else re.split(r"[,;|](?! )", first)
    is_header = column_name(reading.text_column) in map(column_name, cells)
    if re.match(r"utf.?16", reading.encoding, re.IGNORECASE):
        return "sheet" if is_header or "\t" in first.lstrip() else named
    return "sheet" if is_header and (len(cells) > 1 or reading.text_column != "text") else named


def _sheet_rows(sheet: Sheet, column: str) -> Iterator[Row]:
    try:
        headers = sheet.headers([column_name(column)])
    except InputError as error:
        raise InputError(f"{error} Name the one that holds the text with --text-column.") from None
    for header in headers:
        # Columns with no name, or the same one, are told apart by their place, as in Spark.
        given = [cell.strip() for cell in header.cells]
        names = [n if n and n not in given[:at] else f"{n}_c{at}" for at, n in enumerate(given)]
        rivals = [name for name in given if column_name(name) == column_name(column)]
        if len(rivals) > 1 and rivals.count(column) != 1:
            raise InputError(f"The {sheet.name} has two columns named {column!r}. Rename one.")
        at = given.index(column if column in rivals else rivals[0])
        for _, cells in sheet.under(header):
            fields = {
                n: cell for n, own, cell in zip(names, given, cells, strict=True) if own or cell
            }
            yield Row(cells[at], fields)
