"""Text for a terminal."""

import re
import shutil
import sys
from collections.abc import Iterable, Sequence

from wsd_lib.store.manifest import encode

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_NUMBER = re.compile(r"[-+]?[\d,./]+%?")


def plain(text: object) -> str:
    """Return one line in which a corpus's control characters cannot steer the terminal."""
    return _CONTROL.sub(" ", str(text))


def columns(rows: Iterable[Sequence[object]], indent: int = 0) -> str:
    """Align cells, numbers to the right. On a terminal, lines are cut to its width."""
    cells = [[f"{c:,}" if type(c) is int else plain(c) for c in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    numeric = [
        any(column) and all(_NUMBER.fullmatch(c) for c in column[1:] or column if c)
        for column in zip(*cells, strict=True)
    ]
    limit = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    lines = []
    for row in cells:
        padded = (
            c.rjust(w) if n else c.ljust(w) for c, w, n in zip(row, widths, numeric, strict=True)
        )
        line = (" " * indent + "  ".join(padded)).rstrip()
        lines.append(line if len(line) <= limit else line[: limit - 1] + "\u2026")
    return "\n".join(lines)


def print_json(value: object) -> None:
    """Print one JSON document."""
    print(encode(value).decode(), end="")
