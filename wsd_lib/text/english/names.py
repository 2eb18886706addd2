"""Which words in capitals get a sense: `Iran`, `Sunday` and `the Commission`, but no person."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wsd_lib.inventory import Inventory, Word
from wsd_lib.inventory.compiled import Naming
from wsd_lib.inventory.names import lemma_of
from wsd_lib.support.memo import memo
from wsd_lib.support.portable import Portable
from wsd_lib.text.english.forms import count_of, namings_of
from wsd_lib.text.units import Token

LISTED, DESCRIPTIVE = 0.98, 0.85  # the chances of `Iran`, and of `Bank` in `the Central Bank`
FREQUENT = 15  # a word with this count is seldom a brand, as `Apple` and `Twitter` are

_HONORIFICS = "mr mrs ms miss dr prof sir dame lady lord madam sen rep gov gen rev lt col sgt capt"
_OFFICES = """president senator governor minister secretary chancellor mayor judge justice professor
    doctor king queen prince princess pope bishop captain colonel sergeant officer coach chairman
    spokesman spokeswoman ambassador aunt uncle"""
HONORIFICS, OFFICES = frozenset(_HONORIFICS.split()), frozenset(_OFFICES.split())
PLACE_CUES = frozenset(["in", "at", "across", "near", "throughout", "outside", "into"])
_LINKS = frozenset(["of", "for", "and", "&", "on", "-"])  # inside the name of a body
_BODIES = ("%1:14:", "%1:15:", "%1:06:")  # in the keys of groups, locations and buildings


class Spellings(NamedTuple):
    """How the dictionary writes a word, by the places of its senses."""

    names: dict[int, set[str]]  # the senses that have a capital, other than people
    people: tuple[int, ...]
    common: tuple[int, ...]


class Names(Portable):
    """Knows names only as far as the dictionary lists them."""

    def __init__(self, inventory: Inventory) -> None:
        self.inventory = inventory

    def read(self, word: Word, tokens: list[Token], at: int) -> tuple[float, tuple[int, ...]]:
        """Return the chance that a proper noun is this word, and the senses that it cannot have.

        It is one that is not `is_in_a_persons_name`.
        """
        token, (names, people, common) = tokens[at], self.spellings(word)
        first, last = _run_around(tokens, at)
        before = tokens[first - 1].form if first else ""
        has_article = _follows_article(tokens, first)
        fitting = [place for place, own in names.items() if _is_written(token.text, word, own)]
        is_a_person = bool(people) and people[0] < min(fitting, default=word.size)
        if fitting and not is_a_person:
            # A common noun does not stand bare, so `Turkey` is no bird.
            allowed = {*fitting, *(common if has_article or first < last else ())}
            chance = LISTED if first == last else DESCRIPTIVE
            if token.form in self.given_names and before not in PLACE_CUES:
                chance *= self.inventory.senses(word)[fitting[0]].count > 0  # Georgia, not Ali
            if first < last and not has_article and not self._is_all_listed(tokens, first, last):
                chance = 0.0  # Paris Hilton
        elif fitting and before in PLACE_CUES and first == last:  # in Lincoln
            allowed, chance = set(fitting), DESCRIPTIVE
        else:
            allowed = set(common)
            is_ordinary = self._is_ordinary(word, tokens, at, has_article)
            chance = DESCRIPTIVE * (bool(common) and is_ordinary)
        return chance, tuple(place for place in range(word.size) if place not in allowed)

    def is_in_a_persons_name(self, tokens: list[Token], at: int) -> bool:
        """Return whether a title or a given name makes this token part of someone's name."""
        first, last = _run_around(tokens, at)
        if tokens[at].form.rstrip(".") in HONORIFICS:
            return at < last or first < at
        if tokens[at].form in OFFICES and at < last:
            return False
        if first and tokens[first - 1].form.rstrip(".") in HONORIFICS:
            return True
        for token in tokens[max(first, at - 3) : at]:
            if token.form.rstrip(".") in HONORIFICS or token.form in OFFICES:
                return True
        return any(
            tokens[place].form in self.given_names
            and (place > first or not _follows_article(tokens, first) or at == last == place + 1)
            for place in range(max(first, at - 1), min(at + 1, last))
        )

    @cached_property
    def spellings(self) -> Callable[[Word], Spellings]:
        """Return how a word is written."""
        synonyms = self.inventory.concept_table["synonyms"].chunk(0)
        concepts = self.inventory.column("concept")

        def spellings(word: Word) -> Spellings:
            names, people, common = {}, [], []
            for place, naming in enumerate(namings_of(word, self.inventory)):
                if naming == Naming.PERSON:
                    people.append(place)
                    continue
                if naming == Naming.COMMON:
                    common.append(place)
                written = synonyms[concepts[word.first + place]].as_py()
                if own := {s for s in written if not s.islower() and lemma_of(s) == word.lemma}:
                    names[place] = own
            return Spellings(names, tuple(people), tuple(common))

        return memo(spellings)

    @cached_property
    def given_names(self) -> frozenset[str]:
        """The first names of the dictionary's people, but for those that are mostly other words."""
        inventory = self.inventory
        people = np.flatnonzero(inventory.column("naming") == Naming.PERSON)
        numbers = np.searchsorted(inventory.bounds, people, side="right") - 1
        full_names = (inventory.names[number].split("_") for number in numbers.tolist())
        firsts = {pieces[0] for pieces in full_names if len(pieces) > 1} - HONORIFICS - OFFICES
        adjectives = filter(None, (inventory.word(name, "adjective") for name in firsts))
        return frozenset(firsts - {a.lemma for a in adjectives if count_of(a, inventory) > 2})

    def _is_ordinary(self, word: Word, tokens: list[Token], at: int, has_article: bool) -> bool:
        """Return whether a common word keeps its meaning, as in `the Finance Ministry`."""
        token, (first, last) = tokens[at], _run_around(tokens, at)
        is_surname = bool(self.spellings(word).people)
        if token.form in OFFICES or (token.text.isupper() and len(token.text) > 4):
            return True
        if (
            not is_surname
            and self._is_frequent(tokens[first])
            and self._is_all_listed(tokens, first, last)
        ):
            return True
        if has_article:
            modifies = last + 1 < len(tokens) and tokens[last + 1].pos == "noun"
            is_head = at == last and token.feature != "plural"
            return not (first == last and modifies) and (is_head or not is_surname)
        if first == last:  # 150 Euros
            return first > 0 and tokens[first - 1].tag == "NUM" and token.form[-1] == "s"
        head = self.inventory.word(tokens[last].form, "noun")  # Deutsche Bank
        if is_surname or not head or tokens[last].form[-1] == "s" or self.spellings(head).people:
            return False
        return at == last and any(body in self.inventory.senses(head)[0].key for body in _BODIES)

    def _is_frequent(self, token: Token) -> bool:
        return sum(count_of(word, self.inventory) for word in self._words(token.lemma)) >= FREQUENT

    @cached_property
    def _words(self) -> Callable[[str], list[Word]]:
        return memo(self.inventory.lookup)

    def _is_all_listed(self, tokens: list[Token], first: int, last: int) -> bool:
        """Return whether a name is made of the dictionary's words, as far as an office."""
        for token in tokens[first : last + 1]:
            if token.form in OFFICES:
                break
            words = self._words(token.lemma)
            if not any(len(self.spellings(word).people) < word.size for word in words):
                return False
        return True


def _run_around(tokens: list[Token], at: int) -> tuple[int, int]:
    """Return the first and the last of the proper nouns that stand together here."""
    first = last = at
    while first and at - first < 8 and tokens[first - 1].is_proper:
        first -= 1
    while last + 1 < len(tokens) and last - at < 8 and tokens[last + 1].is_proper:
        last += 1
    return first, last


def _follows_article(tokens: list[Token], first: int) -> bool:
    """Look back over adjectives, and over the links of `the Committee for Human Rights`."""
    for at in range(first - 1, max(first - 12, -1), -1):
        token = tokens[at]
        if token.tag == "DET" or token.form in ("'s", "its", "their", "our", "his", "your", "my"):
            return True
        is_link = token.form in _LINKS and at > 0 and tokens[at - 1].is_proper
        if not (is_link or token.is_proper or token.pos == "adjective"):
            break
    return False


def _is_written(text: str, word: Word, spellings: set[str]) -> bool:
    """`Nasa` is NASA, as some papers write it, but `Sam` is no SAM."""
    return len(word.lemma) > 3 or text.isupper() or text[: len(word.lemma)] in spellings
