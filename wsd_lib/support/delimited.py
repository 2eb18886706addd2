"""Splitting delimited text into cells, under whichever way of quoting the whole file keeps to.

Spreadsheets, pandas and Python double a quote inside a quoted cell, Spark puts a backslash before
it, and `cut` or a plain join does not quote at all. One row often fits several of these, so the
choice is made for the file. The `csv` module cannot read Spark's: it also drops the backslashes
of cells that are not quoted.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from wsd_lib.errors import InputError

MAX_CELL_CHARACTERS = 100_000_000

_OPENING = re.compile(r' *"')
_CLOSING = re.compile(r'" *')


@dataclass(frozen=True)
class Quoting:
    """What a quoted cell may hold, and how to read that."""

    inside: re.Pattern[str]
    unescape: Callable[[str], str]


DOUBLED = Quoting(re.compile(r'(?:[^"]++|"")*+'), lambda cell: cell.replace('""', '"'))
BACKSLASHED = Quoting(
    re.compile(r'(?:[^"\\]++|\\.)*+', re.S), partial(re.compile(r'\\(["\\])').sub, r"\1")
)
BARE = None

_QUOTED = re.compile(r'"(?:(?:[^"]|"")*+|(?:[^"\\]|\\.)*+)"')
_BARE_COMMA = re.compile(r'(?:^|\t)(?!")[^\t,]*+,')


class QuoteError(InputError):
    """A quote that is not closed, or is closed in the middle of a cell."""

    def __init__(self, line: int) -> None:
        self.line = line


def choose_quoting(
    lines: Callable[[], Iterable[str]], separator: str, width: int, ways: Iterable[Quoting | None]
) -> Quoting | None:
    """Return the first of the ways under which the fewest rows are amiss."""
    best: tuple[tuple[int, int], Quoting | None] | None = None
    errors = []
    # Excel quotes a comma even between tabs, but then it quotes every one.
    reasons = '",' if separator == "\t" and not any(map(_BARE_COMMA.search, lines())) else '"'
    for quoting in ways:
        misfits = oddities = 0
        try:
            rows = split_rows(lines(), separator, quoting, width, reasons)
            for cells, line_count, is_odd in rows:
                misfits += line_count * (len(cells) != width and any(cells))
                oddities += is_odd
                if best and (misfits, oddities) >= best[0]:
                    break
            else:
                if not (misfits or oddities):
                    return quoting
                best = (misfits, oddities), quoting
        except QuoteError as error:
            errors.append(error)
    if best is None:
        raise max(errors, key=lambda error: error.line)
    return best[1]


def split_rows(
    lines: Iterable[str], separator: str, quoting: Quoting | None, width: int, reasons: str = ""
) -> Iterator[tuple[list[str], int, bool]]:
    """Yield each row's cells, its number of lines, and whether such a writer would not write it.

    `width` is the header's, and `reasons` are the characters for which a writer quotes a cell.
    """
    numbered = enumerate(lines, start=1)
    for first, line in numbered:
        if quoting is BARE or '"' not in line:
            line = line.rstrip("\r\n")
            cells = [line] if quoting is BARE and width == 1 else line.split(separator)
            holds_tab = separator == "\t" and "\t" in cells[0]  # which only quotes allow
            yield cells, 1, holds_tab or ('"' in line and _looks_quoted(cells, reasons))
            continue
        cells, at, last, is_odd = [], 0, first, False
        while True:
            if opening := _OPENING.match(line, at):
                parts, at, size = [], opening.end(), 0
                while not (closing := _CLOSING.match(line, end := _end(quoting, line, at))):
                    parts.append(line[at:])
                    (last, line), at = next(numbered, (0, "")), 0
                    if not last or (size := size + len(line)) > MAX_CELL_CHARACTERS:
                        raise QuoteError(first)
                cells.append(quoting.unescape("".join(parts) + line[at:end]))
                at = closing.end()
            else:
                end = line.find(separator, at)
                cells.append(line[at:end] if end >= 0 else line[at:].rstrip("\r\n"))
                at += len(cells[-1])
                is_odd = is_odd or '"' in cells[-1]
            if not line.startswith(separator, at):
                break
            at += 1
        if line[at:].strip("\r\n"):
            raise QuoteError(first)
        yield cells, last - first + 1, is_odd


def _end(quoting: Quoting, line: str, start: int) -> int:
    inside = quoting.inside.match(line, start)
    return inside.end() if inside else start


def _looks_quoted(cells: list[str], reasons: str) -> bool:
    """Return whether all cells are in quotes, or one that a writer would have put in them."""
    insides = [cell[1:-1] for cell in cells if _QUOTED.fullmatch(cell)]
    is_needed = (not inside or any(c in inside for c in reasons) for inside in insides)
    return len(insides) == len(cells) > 1 or any(is_needed)
