"""Making one text of another, and keeping track of where each part came from."""

import re
from bisect import bisect_left, bisect_right

import msgspec

from wsd_lib.errors import InputError
from wsd_lib.support.arrays import Span

# Stands for code or an address, so that the words on its two sides do not become neighbours.
OMISSION = "\u2026"
BREAK = "\n\n"  # ends a sentence
_WORD_REST = re.compile(r"[^\W_]*")


def end_of_word(text: str, at: int) -> int:
    """Skip what is glued to the end of some code: the plural ending of `int`s is no word."""
    rest = _WORD_REST.match(text, at)
    return rest.end() if rest else at


class Piece(msgspec.Struct, frozen=True, gc=False):
    """Characters `start:end` of a text, made from `source_start:source_end` of its source."""

    start: int
    end: int
    source_start: int
    source_end: int

    @property
    def is_copy(self) -> bool:
        """Whether each character stands for one. Otherwise the whole stands for the whole."""
        return self.end - self.start == self.source_end - self.source_start


class Prose(msgspec.Struct, frozen=True):
    """What is read of a text. Without a `source`, it is the text as it was given."""

    text: str
    source: "Prose | None" = None
    pieces: tuple[Piece, ...] = ()

    def given_span(self, start: int, end: int) -> Span:
        """Return where these characters of the prose lie in the given text."""
        if self.source is None:
            return start, end
        first = self.pieces[bisect_right(self.pieces, start, key=lambda p: p.end)]
        last = self.pieces[bisect_left(self.pieces, end, key=lambda p: p.end)]
        return self.source.given_span(
            first.source_start + (start - first.start) * first.is_copy,
            last.source_end - (last.end - end) * last.is_copy,
        )

    def own_span(self, start: int, end: int) -> Span:
        """Return where these characters of the given text lie in the prose."""
        if self.source is None:
            return start, end
        start, end = self.source.own_span(start, end)
        after = bisect_right(self.pieces, start, key=lambda p: p.source_end)
        pieces = self.pieces[after : bisect_left(self.pieces, end, key=lambda p: p.source_start)]
        if pieces:
            first, last = pieces[0], pieces[-1]
            start = first.start + max(start - first.source_start, 0) * first.is_copy
            end = last.end - max(last.source_end - end, 0) * last.is_copy
        if not pieces or not self.text[start:end].strip(f"{OMISSION} \n"):
            raise InputError("It is part of markup, code or an address, and those are not read.")
        return start, end


class Rewriter:
    """Builds a text from left to right. What is neither kept nor replaced is left out."""

    def __init__(self, source: Prose) -> None:
        self._source = source
        self._parts: list[str] = []
        self._pieces: list[Piece] = []

    def keep(self, start: int, end: int) -> None:
        """Copy these characters of the source."""
        self.put(start, end, self._source.text[start:end])

    def put(self, start: int, end: int, text: str) -> None:
        """Write a text in place of these characters of the source."""
        if text:
            at = self._pieces[-1].end if self._pieces else 0
            self._parts.append(text)
            self._pieces.append(Piece(at, at + len(text), start, end))

    def end_block(self, at: int) -> None:
        """End the sentence, if there is one to end."""
        if self._parts and self._parts[-1] != BREAK:
            at = max(at, self._pieces[-1].source_end)
            self.put(at, at, BREAK)

    def result(self) -> Prose:
        """Return what has been written."""
        text = "".join(self._parts)
        return (
            self._source
            if text == self._source.text
            else Prose(text, self._source, (*self._pieces,))
        )
