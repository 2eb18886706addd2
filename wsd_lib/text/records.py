"""The units of text. A record (a line, a cell, a benchmark's text) is the widest context."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import msgspec

from wsd_lib.inventory import Word

BATCH = 60_000  # characters that are worked on at once
MAX_RECORD = 1_000_000  # characters; a longer text is cut at a space
MAX_SENTENCE = 1_500  # characters; a longer one is cut at a space

PUNCTUATION = "punctuation"

_ABBREVIATED = """adm approx apr aug ave capt cf cmdr co col corp dec dept dr eq est etc feb fig fr
    ft gen gov hon inc jan jr jul jun lt ltd maj messrs mr mrs ms mt nov oct pp pres prof rep rev
    sen sep sept sgt sr st vol vs"""
_ABBREVIATIONS = frozenset(_ABBREVIATED.split())
_END = re.compile(r"""[.!?]["'\u201d\u2019)\]]*\s+(?=\S)|\n[^\S\n]*\n\s*""")
_UNENCODABLE = re.compile("[\0\ud800-\udfff]")
_LAST_WORD = re.compile(r"\w*$")
_TRAILER = re.compile(r"""["'\u201d\u2019)\]\s]*$""")

T = TypeVar("T")


class Token(msgspec.Struct, frozen=True, eq=False, gc=False):
    """A word form under one tag. All its uses share one object, so look-ups can be cached."""

    text: str
    form: str  # in lower case
    lemma: str
    tag: str  # Penn Treebank
    pos: str  # one of the four, PUNCTUATION, or empty for a function word


class Sentence(msgspec.Struct):
    """A span of a record. The lists are empty until it is analysed; offsets are the record's."""

    start: int
    end: int
    tokens: list[Token] = []
    starts: list[int] = []
    heads: list[int] = []
    labels: list[str] = []  # of the dependency on the head
    occurrences: list["Occurrence"] = []


class Occurrence(msgspec.Struct, gc=False):
    """An inventory word in a sentence: characters `start:end`, tokens `first` to `last`."""

    word: Word
    start: int
    end: int
    first: int = 0
    last: int = 0


class Record(msgspec.Struct):
    """A text and its sentences."""

    text: str
    sentences: list[Sentence]

    @property
    def occurrences(self) -> list[Occurrence]:
        """The occurrences of all sentences, in order."""
        return [found for sentence in self.sentences for found in sentence.occurrences]


def split_record(text: str) -> Record:
    """Split a text into sentences by its punctuation, which is cheap enough to do for all text."""
    cuts = [end.end() for end in _END.finditer(text) if _ends_sentence(text, end)]
    spans = zip([0, *cuts], [*cuts, len(text)], strict=True)
    return Record(
        text, [Sentence(*cut) for s in spans for cut in cut_spans(text, *s, MAX_SENTENCE)]
    )


def cut_spans(text: str, start: int, end: int, limit: int) -> Iterator[tuple[int, int]]:
    """Cut `start:end` at spaces into spans of at most `limit` characters, and skip blank ones."""
    while start < end:
        stop = end
        if end - start > limit:
            stop = text.rfind(" ", start + limit // 2, start + limit) + 1 or start + limit
        if not text[start:stop].isspace():
            yield start, stop
        start = stop


def encodable(text: str) -> str:
    """Replace what Arrow and spaCy cannot hold, such as half an emoji. Offsets stay the same."""
    return text if text.isascii() and "\0" not in text else _UNENCODABLE.sub("\ufffd", text)


def in_batches(
    items: Iterable[T], size: Callable[[T], int], limit: int = BATCH
) -> Iterator[list[T]]:
    """Group items into lists of about `limit` characters."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        if (total := total + size(item) + 1) >= limit:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def token_starts(text: str, start: int, tokens: list[Token]) -> list[int]:
    """Return where each token lies in `text`, searching on from `start`."""
    starts = []
    for token in tokens:
        start = text.find(token.text, start)
        starts.append(start)
        start += len(token.text)
    return starts


def _ends_sentence(text: str, end: re.Match[str]) -> bool:
    at, following = end.start(), text[end.end() : end.end() + 1]
    if end[0].count("\n") > 1:
        return True
    if following in ",;:.)]" or _TRAILER.match(text, end.end()):
        return False
    if following.islower() and (text[at] != "." or not end[0][1].isspace()):
        return False  # "Why?" he asked.
    if text[at] != ".":
        return True
    last = _LAST_WORD.search(text, max(at - 12, 0), at)
    word = last[0] if last else ""
    if word.lower() in _ABBREVIATIONS or (word.lower() == "no" and following.isdigit()):
        return False
    return not (len(word) == 1 and word.isalpha()) and text[at - 1 : at] != "."
