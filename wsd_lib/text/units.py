"""The units of text. A record (a line, a cell, a benchmark's text) is the widest context."""

from functools import cache
from typing import Literal, NamedTuple

import msgspec

from wsd_lib.inventory import Word

PUNCTUATION = "punctuation"
SURE = 6  # a tag that leads by these log odds is in no doubt

_UNIVERSAL = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SPACE SYM VERB X"
UNIVERSAL_TAGS = frozenset(_UNIVERSAL.split())

Feature = Literal[
    "",  # the form that a dictionary lists
    "plural",
    "third person",
    "past",
    "participle",
    "gerund",
    "degree",  # a comparative or a superlative
    "particle",  # of a phrasal verb
    "unknown",  # the analyser does not tell inflected forms from others
]


class Tag(NamedTuple):
    """A part of speech of Universal Dependencies, such as `NOUN`, and which form of it this is."""

    universal: str
    feature: Feature = ""


class Doubt(msgspec.Struct, frozen=True, eq=False, gc=False):
    """A token's next likeliest tag. There is one object for each value, as with `Token`."""

    tag: Tag
    margin: int  # the log odds against it, below `SURE`


class Token(msgspec.Struct, frozen=True, eq=False, gc=False):
    """A word form under one tag. All its uses share one object, so look-ups can be cached."""

    text: str
    form: str  # in lower case
    lemma: str
    pos: str  # one of the inventory's four, PUNCTUATION, or empty for a function word
    tag: str  # universal
    feature: Feature
    is_proper: bool = False  # tagged and written as a name


class Sentence(msgspec.Struct):
    """A span of a record. The lists are empty until it is analysed; offsets are the record's."""

    start: int
    end: int
    tokens: list[Token] = []
    starts: list[int] = []
    heads: list[int] = []
    labels: list[str] = []  # of the dependency on the head
    doubts: list[Doubt | None] = []  # if the analyser can tell
    occurrences: list["Occurrence"] = []


class Occurrence(msgspec.Struct, gc=False):
    """An inventory word in a sentence: characters `start:end`, tokens `first` to `last`.

    Contested ones overlap: a term comes before its own words, and the readings of one word stand
    together. The `chance` of such a word is that which it has if the term is wrong.
    """

    word: Word
    start: int
    end: int
    first: int = 0
    last: int = 0
    is_contested: bool = False  # another occurrence reads some of its tokens otherwise
    excluded: tuple[int, ...] = ()  # places, from 0, of the senses that its capitals rule out
    chance: float = 1.0  # that it is the right reading, by the analysis alone

    @property
    def needs_scores(self) -> bool:
        """Whether the context has anything to decide."""
        return self.word.size > 1 or self.is_contested


class Record(msgspec.Struct):
    """A text and its sentences."""

    text: str
    sentences: list[Sentence]

    @property
    def occurrences(self) -> list[Occurrence]:
        """The occurrences of all sentences, in order."""
        return [found for sentence in self.sentences for found in sentence.occurrences]


@cache
def doubts_about(tag: Tag) -> list[Doubt]:
    """Return the doubts that favour a tag, by margin."""
    return [Doubt(tag, margin) for margin in range(SURE)]


def token_starts(text: str, offset: int, tokens: list[Token]) -> list[int]:
    """Return where each token lies in a record that has `text` at this offset."""
    starts, at = [], 0
    for token in tokens:
        at = text.find(token.text, at)
        starts.append(offset + at)
        at += len(token.text)
    return starts
