"""Giving Title Case and ALL CAPS the capitals of ordinary text, which is all that taggers know."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from wsd_lib.inventory import Inventory
from wsd_lib.inventory.compiled import Naming
from wsd_lib.support.memo import memo
from wsd_lib.support.portable import Portable
from wsd_lib.text.english.forms import Forms
from wsd_lib.text.english.function_words import FUNCTION_TAGS
from wsd_lib.text.english.names import HONORIFICS, OFFICES, PLACE_CUES, Names

RARE = 15  # a word with a lower count is more often a surname, where one would fit

_WORD = re.compile(r"[^\W\d_]+")
_SMALL_WORD = re.compile(r"(?<![\w'\u2019.-])[a-z]{2,}\b")
_MINOR = frozenset(  # what Title Case may leave small
    [word for word, tag in FUNCTION_TAGS.items() if tag in ("DT", "IN", "TO", "CC", "RP")]
    + ["vs", "de", "van", "von", "al"]
)
_ARTICLES = frozenset(["the", "a", "an", "his", "her", "its", "their", "our", "my", "your"])


class Usual(NamedTuple):
    """What the dictionary knows of a form's capitals."""

    spelling: str | None  # None for an unknown word
    is_surname: bool = False
    is_place: bool = False
    seen: float = 0  # times, in small letters
    is_finite_verb: bool = False


class Capitals(Portable):
    """Guesses from a general dictionary's spellings and counts, and from the words beside."""

    def __init__(self, inventory: Inventory, forms: Forms, names: Names) -> None:
        self.inventory, self.forms, self.names = inventory, forms, names

    def restore(self, text: str) -> str:
        """Return a sentence in ordinary case. Every character keeps its place."""
        if any(small[0] not in _MINOR for small in _SMALL_WORD.finditer(text)):
            return text
        matches = list(_WORD.finditer(text))
        if sum(len(match[0]) > 1 and not match[0].islower() for match in matches) < 2:
            return text
        is_shouted = sum(map(str.islower, text)) * 10 < sum(map(str.isupper, text))
        forms = ["", *(match[0].lower() for match in matches), ""]
        pieces, end, person = [], 0, False
        for at, match in enumerate(matches):
            given, gap = match[0], text[end : match.start()]
            before, form, after = forms[at : at + 3]
            if gap[-1:] in ("'", "\u2019") and len(gap) == 1 and at and len(form) < 3:
                word = form  # the end of `bank's` or `don't`
            else:
                person = self._is_person(before, form, after, gap, person)
                word = self._written(given, before, after, is_shouted, person)
            opens = at == 0 or (gap.endswith(('"', "\u201c")) and " " in gap)
            word = word.capitalize() if opens and word.islower() else word
            pieces += [gap, word if len(word) == len(given) else given]
            end = match.end()
        return "".join([*pieces, text[end:]])

    def _written(self, given: str, before: str, after: str, is_shouted: bool, person: bool) -> str:
        form = given.lower()
        if len(form) == 1:
            return "a" if form == "a" and after else given
        if not is_shouted and not given.istitle() and (len(form) < 5 or not given.isupper()):
            return given  # its capitals were chosen: IT, LoRA
        if form == "us" and (before in ("", "the", "a", "in") or self._usual(after).seen > RARE):
            return "US"
        if form == "may" and before in ("in", "of", "on", "since", "until", "last", "by"):
            return "May"
        usual = self._usual(form)
        if person or (usual.is_place and before in PLACE_CUES and not self._usual(after).seen):
            return form.capitalize()
        if is_shouted:
            guess = given if len(form) < 4 else form.capitalize()
            return (
                usual.spelling
                if usual.spelling == form
                else (self._own(form) or usual.spelling or guess)
            )
        return given if given.isupper() and self._own(form) else usual.spelling or given

    def _is_person(self, before: str, form: str, after: str, gap: str, follows_one: bool) -> bool:
        usual, given_names = self._usual(form), self.names.given_names
        if form in FUNCTION_TAGS or before in _ARTICLES:
            return False
        if form in HONORIFICS:
            return usual.spelling != form or self._may_be_name(after)
        if gap.strip() in ("", ".") and (before in OFFICES or follows_one):
            if before in HONORIFICS or (before in given_names and not usual.is_finite_verb):
                return usual.seen < 4 * RARE or self._may_be_name(form)
            if self._may_be_name(form) and not usual.is_finite_verb:
                return True
        if form in given_names and (usual.spelling != form or self._may_be_name(after)):
            return True
        is_subject = after == "s" or self._usual(after).is_finite_verb
        return usual.is_surname and usual.seen < RARE and is_subject and not before

    def _may_be_name(self, form: str) -> bool:
        usual = self._usual(form)
        is_unknown = bool(form) and usual.spelling is None
        return (
            is_unknown or usual.is_surname or (form in self.names.given_names and usual.seen < RARE)
        )

    def _own(self, form: str) -> str | None:
        """Return how the user's glossary spells an acronym, or its plural."""
        for stem in (form, form.removesuffix("s")):
            for word in self.inventory.lookup(stem):
                for sense in self.inventory.senses(word):
                    if sense.spelling:
                        return sense.spelling + form[len(stem) :]
        return None

    @cached_property
    def _usual(self) -> Callable[[str], Usual]:
        return memo(self._look_up)

    def _look_up(self, form: str) -> Usual:
        if form in FUNCTION_TAGS or (form[-1:] == "n" and form[:-1] in FUNCTION_TAGS):  # isn't
            return Usual(form)
        candidates = self.forms.candidates(form)
        votes: dict[str, float] = {}
        namings = set()
        for word, is_inflected, _ in candidates:
            names, people, common = self.names.spellings(word)
            for place, sense in enumerate(self.names.inventory.senses(word)):
                if is_inflected and (place in people or sense.naming == Naming.INDIVIDUAL):
                    continue
                written = form if place in common else form.capitalize()
                if place not in common and place in names and form.startswith(word.lemma):
                    written = max(names[place]) + form[len(word.lemma) :]
                # Where nothing was counted, the order of the senses decides.
                votes[written] = votes.get(written, 0) + sense.count + 0.1 / (place + 1) ** 2
                namings.add(sense.naming)
        return Usual(
            max(votes, key=votes.__getitem__, default=None),
            Naming.PERSON in namings,
            Naming.INDIVIDUAL in namings,
            votes.get(form, 0),
            any(c.word.pos == "verb" and c.is_inflected for c in candidates)
            and form[-1] != "g"
            and Naming.PERSON not in namings,
        )
