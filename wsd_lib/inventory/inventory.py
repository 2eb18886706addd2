"""Looking words and senses up in a compiled dictionary."""

import json
import sys
from bisect import bisect_left
from collections.abc import Iterable, KeysView, Sequence
from functools import cached_property
from itertools import repeat
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wsd_lib.errors import InputError
from wsd_lib.inventory.compiled import Concept, Origin, Sense, read_table
from wsd_lib.inventory.names import LETTERS, PARTS_OF_SPEECH, lemma_of, part_of_speech, word_name
from wsd_lib.support.arrays import Ints, bounds_of, ranges, view
from wsd_lib.support.portable import Portable

__all__ = ["Inventory", "Sense", "Word"]

_POS_OF_LETTER = {letter: pos for pos, letter in LETTERS.items()}


class Word(msgspec.Struct, frozen=True, gc=False):
    """A lemma under one part of speech. Its senses are numbered `first` to `first + size - 1`."""

    number: int
    lemma: str
    pos: str
    first: int
    size: int

    @property
    def name(self) -> str:
        """The short name, such as `bank.n`."""
        return word_name(self.lemma, self.pos)


class Inventory(Portable):
    """A general dictionary, a user's glossary or vocabulary, or a join of several."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        about = json.loads((folder / "inventory.json").read_text())
        self.kind: str = about["kind"]
        self.identity: str = about["identity"]
        self.origin = Origin(about["origin"])

    def word(self, lemma: str, pos: str) -> Word | None:
        """Return the entry for a lemma, spelled as the inventory lists it, if there is one."""
        number = self._numbers.get(word_name(lemma, pos))
        return None if number is None else self.word_at(number)

    def numbers_of(self, names: Iterable[str]) -> Ints:
        """Return the numbers of the words with these short names, or -1."""
        return np.fromiter(map(self._numbers.get, names, repeat(-1)), np.int64)

    def word_at(self, number: int) -> Word:
        """Return the entry with this number."""
        if (word := self._words.get(number)) is None:
            name, (first, end) = self.names[number], self.bounds[number : number + 2].tolist()
            word = Word(number, name[:-2], _POS_OF_LETTER[name[-1]], first, end - first)
            self._words[number] = word
        return word

    def lookup(self, term: str) -> list[Word]:
        """Return the entries for what a person typed: `bank`, `Bank.n` or `interest rate`."""
        lemma = lemma_of(term)
        found = [word for pos in PARTS_OF_SPEECH if (word := self.word(lemma, pos))]
        for separator in "._":
            stem, _, suffix = lemma.rpartition(separator)
            if not found and (pos := part_of_speech(suffix)) and (word := self.word(stem, pos)):
                found = [word]
        return found

    def require(self, term: str, pos: str | None = None) -> list[Word]:
        """Like `lookup`, but say why when there is no entry."""
        found, (stem, _, suffix) = self.lookup(term), term.rpartition(".")
        if not found and stem and part_of_speech(suffix):
            return self.require(stem, suffix)
        return self.among(found, term, pos)

    def among(self, found: list[Word], term: str, pos: str | None) -> list[Word]:
        """Return those of a term's entries that have this part of speech, or say why none has."""
        if pos is not None and part_of_speech(pos) is None:
            raise InputError(f"{pos!r} is no part of speech. Use {', '.join(PARTS_OF_SPEECH)}.")
        if wanted := [word for word in found if pos is None or word.pos == part_of_speech(pos)]:
            return wanted
        if listed := " and ".join(dict.fromkeys(word.pos for word in found)):
            raise InputError(
                f"The inventory ({self.kind}) does not list {term!r} as "
                f"{part_of_speech(pos or '')}, only as {listed}."
            )
        raise InputError(f"The inventory ({self.kind}) does not list the word {term!r}.")

    def senses(self, word: Word) -> list[Sense]:
        """Return a word's senses in listed order."""
        if (senses := self._senses.get(word.number)) is None:
            columns = [column.slice(word.first, word.size).to_pylist() for column in self._columns]
            senses = self._senses[word.number] = list(map(Sense, *columns))
        return senses

    def concepts(self, numbers: Sequence[int] | Ints) -> list[Concept]:
        """Return the concepts with these numbers."""
        rows = self.concept_table.take(np.asarray(numbers, dtype=np.int64))
        return list(map(Concept, *rows.to_pydict().values()))

    def candidates(self, words: Sequence[int] | Ints) -> tuple[Ints, Ints]:
        """Return the numbers of these words' senses as a ragged array, and its bounds."""
        numbers = np.asarray(words, dtype=np.int64)
        bounds = bounds_of(self.sizes(numbers))
        return ranges(self.bounds[numbers], bounds), bounds

    def sizes(self, words: Ints) -> Ints:
        """Return how many senses each of these words has."""
        sizes: Ints = self.bounds[words + 1] - self.bounds[words]
        return sizes

    def column(self, field: str) -> NDArray[Any]:
        """Return a numeric field of every sense."""
        return view(self.sense_table[field].chunk(0))

    @cached_property
    def names(self) -> list[str]:
        """Every word's short name, by number."""
        names: list[str] = self._word_table["name"].to_pylist()
        return names

    @cached_property
    def bounds(self) -> Ints:
        """Where each word's senses begin, and where the last one's end."""
        return bounds_of(view(self._word_table["size"].chunk(0)))

    @cached_property
    def ambiguous_senses(self) -> int:
        """How many senses have a rival. They have the lowest numbers."""
        return int(self.bounds[np.count_nonzero(np.diff(self.bounds) > 1)])

    @cached_property
    def sense_table(self) -> pa.Table:
        """The fields of `Sense`, by sense number."""
        return read_table(self.folder / "senses.arrow")

    @cached_property
    def concept_table(self) -> pa.Table:
        """The fields of `Concept`, by concept number."""
        return read_table(self.folder / "concepts.arrow")

    @cached_property
    def terms(self) -> dict[str, tuple[int, ...]]:
        """Multiword and hyphenated words' numbers, by their spelling with no gaps or hyphens."""
        terms: dict[str, tuple[int, ...]] = {}
        for key, number in zip(
            *read_table(self.folder / "terms.arrow").to_pydict().values(), strict=True
        ):
            terms[key] = (*terms[key], number) if key in terms else (number,)
        return terms

    @cached_property
    def term_prefixes(self) -> KeysView[str]:
        """The beginnings of the keys of `terms`."""
        prefixes: list[str] = read_table(self.folder / "prefixes.arrow")["prefix"].to_pylist()
        return dict.fromkeys(prefixes).keys()

    def term_sequels(self, opening: str) -> list[str]:
        """Return what follows an opening in the keys of `terms`, and in `term_prefixes`."""
        keys = self._sorted_terms
        start, end = (bisect_left(keys, opening + last) for last in ("", chr(sys.maxunicode)))
        return [key[len(opening) :] for key in keys[start:end]]

    @property
    def sources(self) -> list[Path]:
        """Copies of the user's files that this was compiled from. WordNet has none."""
        return sorted(self.folder.glob("source.*"))

    @property
    def is_general(self) -> bool:
        """Whether it covers English at large, so that a word may match it by accident."""
        return Origin.GENERAL in self.origin

    def is_general_word(self, word: Word) -> bool:
        """Return whether the word has senses from a general dictionary, such as a wordnet."""
        return self._origins[word.number] != Origin.OWN

    def is_own_word(self, word: Word) -> bool:
        """Return whether the word has a sense from a user's glossary or vocabulary."""
        return self._origins[word.number] != Origin.GENERAL

    @cached_property
    def _sorted_terms(self) -> list[str]:
        return sorted([*self.term_prefixes, *self.terms])  # which are mostly in order

    @cached_property
    def _origins(self) -> bytes:
        return view(self._word_table["origin"].chunk(0)).tobytes()

    @cached_property
    def _word_table(self) -> pa.Table:
        return read_table(self.folder / "words.arrow")

    @cached_property
    def _columns(self) -> list[pa.Array]:
        return [column.chunk(0) for column in self.sense_table.columns]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return dict(zip(self.names, range(len(self.names)), strict=True))

    @cached_property
    def _words(self) -> dict[int, Word]:
        return {}

    @cached_property
    def _senses(self) -> dict[int, list[Sense]]:
        return {}
