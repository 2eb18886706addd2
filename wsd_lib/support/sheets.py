"""Tables as people save them: a workbook or any usual separator, a title, blank rows, any case."""

import csv
import io
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from wsd_lib.errors import InputError
from wsd_lib.support import delimited
from wsd_lib.support.files import read_text
from wsd_lib.support.workbooks import is_workbook, read_workbook

SEPARATORS = ",\t;|"
HEADER_SEARCH_LINES = 30

# What a spreadsheet would run as a formula. An apostrophe before it keeps it text.
_FORMULA = re.compile(r"'*\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")

Row = tuple[int, dict[str, str]]  # its number, and its cells by column
Cells = tuple[int, list[str]]
Aliases = Mapping[str, str] | None  # a column's usual name, by its other names


def column_name(cell: str) -> str:
    """Return a header cell as it is compared: `Part of speech` is `part_of_speech`."""
    return re.sub(r"[\W_]+", "_", cell.strip().lower()).strip("_")


def read_sheet(
    path: Path, what: str, required: Sequence[str], aliases: Aliases = None
) -> Iterator[Row]:
    """Yield the rows of a small file; see `Sheet.rows`. `what` names its role in messages."""
    return open_sheet(path, what).rows(required, aliases)


def open_sheet(path: Path, what: str) -> "Sheet":
    """Open a small CSV file, TSV file or workbook, to look for several headers or for none."""
    if is_workbook(path):
        return Workbook(path, f"{what} {path}")
    text = read_text(path, what)
    return Delimited(lambda: io.StringIO(text), f"{what} {path}")


def write_sheet(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write CSV in which no text is a formula, and which `read_sheet` reads back as it was."""
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(no_formula, header))
        writer.writerows(map(no_formula, row) for row in rows)


@dataclass(frozen=True)
class Header:
    """A row near the top, read as a header."""

    cells: list[str]  # as they are written
    at: int  # rows or lines above it
    page: int = 0
    separator: str = ""

    def columns(self, aliases: Aliases = None) -> list[str]:
        """Return the names as they are compared. Of two names for a column, one is renamed."""
        names = list(map(column_name, self.cells))
        for alias, usual in (aliases or {}).items():
            if alias in names and usual not in names:
                names = [usual if name == alias else name for name in names]
        return names


class Sheet(ABC):
    """A table whose header is still to be found."""

    name: str  # for messages: `glossary terms.csv`

    def rows(
        self, required: Sequence[str], aliases: Aliases = None, trim: bool = True
    ) -> Iterator[Row]:
        """Yield each row that is not blank, as its number and its cells by column."""
        for header in self.headers(required, aliases):
            columns = header.columns(aliases)
            if twice := [column for column in required if columns.count(column) > 1]:
                raise InputError(f"The {self.name} has two columns named {twice[0]!r}. Rename one.")
            for number, cells in self.under(header):
                cells = [_unguarded(cell).strip() if trim else _unguarded(cell) for cell in cells]
                yield number, dict(zip(columns, cells, strict=True))

    def headers(self, required: Sequence[str], aliases: Aliases = None) -> list[Header]:
        """Return the first row that names every required column, of each page that has one."""

        def fit(header: Header) -> tuple[int, bool, int, int]:
            columns = header.columns(aliases)
            return len(set(required) & set(columns)), any(columns), -header.at, len(columns)

        pages = sorted({header.page for header in self.top})
        best = [max((h for h in self.top if h.page == page), key=fit) for page in pages]
        columns = max(best, key=fit).columns(aliases) if best else []
        if missing := [column for column in required if column not in columns]:
            found = ", ".join(filter(None, columns))[:200]
            raise InputError(
                f"The {self.name} lacks the column {', '.join(map(repr, missing))}. Its header "
                f"must name {', '.join(required)}; "
                + (f"it has: {found}." if found else "the file is empty.")
            )
        return [header for header in best if fit(header)[0] == len(set(required))]

    def under(self, header: Header) -> Iterator[Cells]:
        """Yield the rows below a header that are not blank, untrimmed and as wide as it is."""
        width = len(header.cells)
        for number, cells in islice(enumerate(self._from(header), start=header.at + 1), 1, None):
            if "".join(cells[width:]).strip():
                raise InputError(
                    f"Row {number} of the {self.name} has {len(cells)} cells, but the header has "
                    f"{width}. Put quotes around a cell that contains {header.separator!r}."
                )
            if "".join(cells).strip() and cells != header.cells:  # joined files repeat it
                yield number, cells[:width] + [""] * (width - len(cells))

    def cells(self) -> Iterator[Cells]:
        """Yield every row that is not blank, a title or header too, as its trimmed cells.

        The separator, or the page, is the one under which most rows at the top are equally wide.
        """
        shapes = Counter(
            (h.page, h.separator, len(h.cells)) for h in self.top if sum(map(bool, h.cells)) > 1
        ) or Counter((h.page, h.separator, 1) for h in self.top if any(h.cells))
        if shapes:
            page, separator, width = max(shapes, key=lambda s: (shapes[s], s[1] == "\t"))
            for number, cells in enumerate(self._from(Header([""] * width, 0, page, separator)), 1):
                if any(cells := [_unguarded(cell).strip() for cell in cells]):
                    yield number, cells

    @cached_property
    @abstractmethod
    def top(self) -> list[Header]:
        """Every way to read a row near the top."""

    @abstractmethod
    def _from(self, header: Header) -> Iterable[list[str]]:
        """Yield the header's row and all below it."""


class Workbook(Sheet):
    """A spreadsheet's own file."""

    def __init__(self, path: Path, name: str) -> None:
        self.name, self._pages = name, read_workbook(path, name)

    @cached_property
    def top(self) -> list[Header]:
        return [
            Header(cells, at, page)
            for page, rows in enumerate(self._pages)
            for at, cells in enumerate(rows[:HEADER_SEARCH_LINES])
        ]

    def _from(self, header: Header) -> Iterable[list[str]]:
        return self._pages[header.page][header.at :]


class Delimited(Sheet):
    """CSV, TSV and their kin. `lines` is called for each pass over the file."""

    def __init__(self, lines: Callable[[], Iterable[str]], name: str) -> None:
        self.name, self._lines = name, lines

    @cached_property
    def top(self) -> list[Header]:
        csv.field_size_limit(delimited.MAX_CELL_CHARACTERS)
        # The name settles only what the content cannot: the separator of a single column.
        first = "\t" if re.search(r"\.(tsv|tab|txt)\b[^/]*$", self.name, re.IGNORECASE) else ","
        return [
            Header(_header_cells(line, separator), at, 0, separator)
            for at, line in enumerate(islice(self._lines(), HEADER_SEARCH_LINES))
            for separator in dict.fromkeys(first + SEPARATORS)
        ]

    def _from(self, header: Header) -> Iterable[list[str]]:
        def lines() -> Iterable[str]:
            return islice(self._lines(), header.at, None)

        separator, width = header.separator, len(header.cells)
        ways: list[delimited.Quoting | None] = [delimited.DOUBLED, delimited.BACKSLASHED]
        if re.search(r"\bpart-\d+-[^/]*$", self.name):  # as Spark names its files
            ways.reverse()
        first = next(iter(lines())) if any(header.cells) else ""
        # Under `id, text`, the space after a comma is no part of the cell.
        is_quoted, is_spaced = '"' in first, 0 < first.count(f"{separator} ") == width - 1
        if (separator in "\t|" or width == 1) and not is_quoted:
            ways.insert(0 if separator == "\t" else len(ways), delimited.BARE)
        try:
            quoting = delimited.choose_quoting(lines, separator, width, ways)
            for cells, _, _ in delimited.split_rows(lines(), separator, quoting, width):
                yield [cell.removeprefix(" ") for cell in cells] if is_spaced else cells
        except delimited.QuoteError as error:
            raise InputError(
                f"Line {header.at + error.line} of the {self.name} has a stray or unclosed quote. "
                'Put quotes around the whole cell, and write a quote inside it as "".'
            ) from None


def _header_cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line.strip("\r\n")], delimiter=separator, skipinitialspace=True), [])


def no_formula(cell: object) -> object:
    """Put a quote before a text that a spreadsheet would run."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell
