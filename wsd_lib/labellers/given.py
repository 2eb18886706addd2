"""Labels that a text gives itself: it defines a term, or it uses another name of one sense."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

import msgspec
import numpy as np

from wsd_lib.inventory import Inventory, Word
from wsd_lib.inventory.unlisted import UNLISTED, as_listed
from wsd_lib.support.portable import Portable
from wsd_lib.text.english.definitions import (
    is_abbreviation,
    is_same_name,
    long_form_at,
    long_form_opening,
    may_define,
    plain_words,
)
from wsd_lib.text.english.lexicon import Lexicon
from wsd_lib.text.records import Occurrence, Record

# What a label rests on.
DEFINITIONS, SYNONYMS, LABELS, LABELLER = "definitions", "synonyms", "labels", "labeller"

Name = tuple[str, ...]  # as `plain_words` gives it


class Given(msgspec.Struct, frozen=True):
    """What a record says of a use. A definition that cannot be placed has no `sense`."""

    basis: str
    sense: str | None
    long_form: str | None = None


class _Names(msgspec.Struct, frozen=True):
    """Of one sense. Only the `telling` ones say by their mere presence what is meant."""

    every: list[Name]
    telling: list[Name]
    has_long_form: bool


class GivenLabels(Portable):
    """Reads the labels off records. `targets` limits `mentions` to some words, by number."""

    def __init__(
        self, inventory: Inventory, lexicon: Lexicon, targets: Collection[int] | None = None
    ) -> None:
        self.inventory, self.listed = inventory, as_listed(inventory)
        self.lexicon, self.targets = lexicon, targets

    def of(self, record: Record) -> list[Given | None]:
        """Return a label or None for each occurrence. One sure use settles the word's others."""
        text, found = record.text, record.occurrences
        given: list[Given | None] = [None] * len(found)
        if may_define(text):
            self._read_definitions(text, found, given)
        if self.inventory is not self.listed and found:
            words = _padded(plain_words(text))
            named = {w: self._named_in(words, w) for w in {one.word for one in found}}
            given = [own or named[one.word] for own, one in zip(given, found, strict=True)]
        return given

    def mentions(self, text: str) -> list[tuple[int, str]]:
        """Return each word's number and sense's key whose other name the text has."""
        if not self._by_first_word:
            return []
        words = plain_words(text)
        padded, firsts = _padded(words), self._by_first_word.keys() & words
        entries = (entry for first in firsts for entry in self._by_first_word[first])
        return sorted({(number, key) for name, number, key in entries if name in padded})

    def other_names(self) -> set[str]:
        """Return the names that `mentions` looks for."""
        return {name for entries in self._by_first_word.values() for name, _, _ in entries}

    def _read_definitions(
        self, text: str, found: list[Occurrence], given: list[Given | None]
    ) -> None:
        """A use takes the last definition before it, or else the first one after it."""
        short = [at for at, one in enumerate(found) if is_abbreviation(text[one.start : one.end])]
        for at in short:
            if long_form := long_form_at(text, found[at].start, found[at].end):
                given[at] = Given(
                    DEFINITIONS, self._sense_named(found[at].word, long_form), long_form
                )
        for order in (short, short[::-1]):
            known: dict[Word, Given] = {}
            for at in order:
                if (own := given[at]) and own.sense:
                    known[found[at].word] = Given(DEFINITIONS, own.sense)
                given[at] = own or known.get(found[at].word)

    def _sense_named(self, word: Word, long_form: str) -> str | None:
        name, names = plain_words(long_form), self._names_of(word)
        equal = [key for key, own in names.items() if tuple(name) in own.every]
        alike = [key for key, own in names.items() if any(is_same_name(name, n) for n in own.every)]
        in_gloss = [key for key, own in names.items() if _padded(name) in _padded(own.every[-1])]
        if keys := equal or alike or in_gloss:
            return keys[0] if len(keys) == 1 else None
        # A sense that is only described may be this very one.
        is_open = self.inventory.word_at(word.number).size > word.size
        return UNLISTED if is_open and all(own.has_long_form for own in names.values()) else None

    def _named_in(self, words: str, word: Word) -> Given | None:
        names = self._names_of(word) if self.listed.is_own_word(word) else {}
        keys = [key for key, own in names.items() if any(_padded(n) in words for n in own.telling)]
        return Given(SYNONYMS, keys[0]) if len(keys) == 1 else None

    def _names_of(self, word: Word) -> dict[str, _Names]:
        if (names := self._names.get(word.number)) is None:
            names = self._names[word.number] = dict(self._find_names(word))
        return names

    def _find_names(self, word: Word) -> Iterator[tuple[str, _Names]]:
        is_own = self.listed.is_own_word(word)  # a general dictionary lists its long forms
        senses, own = self.listed.senses(word), plain_words(word.lemma)
        for sense, concept in zip(
            senses, self.listed.concepts([s.concept for s in senses]), strict=True
        ):
            texts = [*concept.synonyms, sense.key, sense.gloss] if sense.spelling else []
            long_forms = list(filter(None, (long_form_opening(text, word.lemma) for text in texts)))
            others = [text for text in concept.synonyms if plain_words(text) != own]
            telling = [*long_forms, *filter(self._is_unambiguous, others)]
            every = [tuple(plain_words(text)) for text in (*long_forms, *others, sense.gloss)]
            yield (
                sense.key,
                _Names(
                    every, [tuple(plain_words(t)) for t in telling], bool(long_forms) or not is_own
                ),
            )

    def _is_unambiguous(self, synonym: str) -> bool:
        words = plain_words(synonym)
        if len(words) < 2 and (
            not words or len(words[0]) < 4 or self.lexicon.readings(synonym.lower())
        ):
            return False  # an everyday word, or too short to be known without its capitals
        return sum(word.size for word in self.listed.lookup(synonym)) <= 1

    @cached_property
    def _names(self) -> dict[int, dict[str, _Names]]:
        return {}

    @cached_property
    def _by_first_word(self) -> dict[str, list[tuple[str, int, str]]]:
        listed, index = self.listed, dict[str, list[tuple[str, int, str]]]()
        if self.inventory is listed:
            return index
        synonyms = listed.concept_table["synonyms"].chunk(0).value_lengths().to_numpy()
        is_named = listed.sense_table["spelling"].is_valid().to_numpy()
        is_named |= synonyms[listed.column("concept")] > 1
        numbers = np.flatnonzero(np.logical_or.reduceat(is_named, listed.bounds[:-1])).tolist()
        for word in (
            listed.word_at(n) for n in numbers if self.targets is None or n in self.targets
        ):
            for key, names in self._find_names(word) if listed.is_own_word(word) else ():
                for name in set(names.telling):
                    index.setdefault(name[0], []).append((_padded(name), word.number, key))
        return index


def _padded(words: Iterable[str]) -> str:
    return f" {' '.join(words)} "
