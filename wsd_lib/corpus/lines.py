"""Lines of text from a file, with errors that name the file and the line."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from wsd_lib.errors import InputError
from wsd_lib.support.delimited import MAX_CELL_CHARACTERS

COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")


@contextmanager
def open_bytes(source: Path | int) -> Iterator[IO[bytes]]:
    """Open a file, compressed or not, or a descriptor."""
    with open(source, "rb", closefd=source != 0) as file:
        if isinstance(source, Path) and source.suffix.lower() in COMPRESSIONS:
            from smart_open.compression import compression_wrapper

            yield compression_wrapper(file, "rb", source.suffix.lower())
        else:
            yield file


@contextmanager
def open_text(source: Path | int, encoding: str, lenient: bool) -> Iterator[IO[str]]:
    """Open the same as text. `lenient` replaces undecodable bytes."""
    errors = "replace" if lenient else "surrogateescape"
    with ExitStack() as stack:
        try:
            codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
            file = stack.enter_context(open_bytes(source))
            text = stack.enter_context(io.TextIOWrapper(file, codec, errors, newline=""))
        except LookupError:
            raise InputError(
                f"Unknown encoding {encoding!r}. Try utf-8, utf-16 or cp1252."
            ) from None
        except OSError as error:
            raise InputError(f"Cannot read {source}: {error.strerror}.") from None
        yield text


def read_lines(file: IO[str], name: str, in_pieces: bool = False) -> Iterator[str]:
    """Yield lines with their ends. One that is over the limit is refused, or comes in pieces."""
    number = 1
    while line := _next_line(file, name, number):
        if len(line) > MAX_CELL_CHARACTERS and not in_pieces:
            raise InputError(
                f"Line {number} of {name} is over the limit of {MAX_CELL_CHARACTERS:,} "
                "characters. Break it into lines, for instance with `fold -s`."
            )
        number += line[-1] in "\r\n"
        yield line


def _next_line(file: IO[str], name: str, number: int) -> str:
    try:
        line = file.readline(MAX_CELL_CHARACTERS + 1)
        if ("\0" in line or not line.isascii()) and _NOT_TEXT.search(line):
            raise UnicodeError
    except UnicodeError:
        encoding = str(getattr(file, "encoding", "")).removesuffix("-sig").upper()
        raise InputError(
            f"Line {number} of {name} is not {encoding} text. If the file is text, name its "
            "encoding (--encoding utf-16, --encoding cp1252) or pass --replace-bad-bytes. "
            f"A compressed file must end in {', '.join(COMPRESSIONS)}."
        ) from None
    except Exception as error:  # each decompressor has errors of its own, with no common root
        raise InputError(
            f"{name} is damaged, cut short, or not compressed as its name says ({error}). "
            "Copy it again, or rename it."
        ) from None
    return line
