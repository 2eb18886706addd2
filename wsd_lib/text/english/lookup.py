"""Analysing text with no neural model: forms are looked up, and the table picks among readings."""

import re
from collections.abc import Callable, Container, Sequence
from functools import cached_property
from itertools import chain
from typing import Protocol

import msgspec

from wsd_lib.inventory import Inventory, Word
from wsd_lib.inventory.names import fold
from wsd_lib.support.memo import memo
from wsd_lib.support.portable import Portable
from wsd_lib.text.english.forms import count_of
from wsd_lib.text.english.function_words import FUNCTION_TAGS
from wsd_lib.text.english.lexicon import Lexicon
from wsd_lib.text.english.penn import UNIVERSAL_OF_PENN
from wsd_lib.text.units import Feature, Sentence, Tag, Token, token_starts

_TOKEN = re.compile(
    r"-[LR][RSC]B-|(?:[^\W\d]\.){2,}|\d+(?:[.,:]\d+)+|\w+(?=n['\u2019]t\b)|n['\u2019]t\b"
    r"|['\u2019](?:s|m|re|ve|ll|d)\b|[\w\u0300-\u036f]+|\S"
)
_BASE_TAGS = {"noun": "NN", "verb": "VB", "adjective": "JJ", "adverb": "RB"}
# Roughly how often a word's uses have this form.
_FORM_SHARE = {"NN": 0.7, "NNS": 0.3, "VB": 0.35, "VBZ": 0.1, "VBD": 0.35, "VBG": 0.2, "JJR": 0.05}
_IN_NOUN_PHRASE = {"VB": 0.02, "VBZ": 0.02, "VBD": 0.3, "VBG": 0.3, "RB": 0.3}
_BEFORE_OBJECT = {"VB": 6.0, "VBZ": 6.0, "VBD": 6.0, "VBG": 6.0, "JJ": 0.3}
# How a neighbour's tag changes the odds of a reading. Plain grammar, set by eye.
_AFTER: dict[str, dict[str, float]] = {
    **dict.fromkeys(["DT", "PRP$", "POS", "JJ", "JJR", "CD"], _IN_NOUN_PHRASE),
    **{tag: {"VB": 30.0, "RB": 5.0} for tag in ("MD", "NOT", "DO")},
    **{tag: {"VB": 15.0, "VBZ": 15.0, "VBD": 15.0, "RB": 4.0} for tag in ("PRP", "WP")},
    **{tag: {"VB": 0.2, "VBZ": 0.1} for tag in ("VB", "VBD", "VBG", "VBZ")},
    "TO": {"VB": 10.0},
    "IN": {"VB": 0.03, "VBZ": 0.03, "VBD": 0.3, "VBG": 2.0, "RB": 0.4},
    "BE": {"VB": 0.05, "VBZ": 0.05, "VBD": 2.0, "VBG": 4.0, "JJ": 4.0, "RB": 3.0},
    "HAVE": {"VB": 0.3, "VBD": 8.0, "RB": 3.0},
    "NN": {"VB": 0.3, "VBZ": 1.5, "VBD": 2.0, "JJ": 0.4},
    "NNS": {"VB": 4.0, "VBZ": 0.5, "VBD": 4.0, "JJ": 0.4},
    "NNP": {"VBZ": 3.0, "VBD": 4.0},
    "RB": {"NN": 0.2, "NNS": 0.2},
}
_BEFORE: dict[str, dict[str, float]] = {
    **dict.fromkeys(["DT", "PRP$", "PRP", "RP"], _BEFORE_OBJECT),
    **{tag: {"JJ": 3.0, "RB": 0.4} for tag in ("NN", "NNS")},
    "JJ": {"RB": 10.0},
    **{tag: {"NN": 4.0, "NNS": 4.0} for tag in ("BE", "HAVE", "MD", "POS", "VBD", "VBZ")},
}
# Where a noun phrase ends, its last word is no adjective: `in the past`, `an average of`.
_IN_A_PHRASE = frozenset(["DT", "PRP$", "POS", "JJ"])
_AFTER_A_PHRASE = frozenset([".", "IN", "TO", "DT", "PRP", "WP", "BE", "HAVE", "MD", "VBZ"])
BARE_ADJECTIVE = 0.03
RULE = 4.0  # the odds from a rule, which shows that the corpus has a reading beside a neighbour
_OPENS_OBJECT = frozenset(["DT", "PRP$", "CD", "NN", "NNS", "JJ"])  # after `have` as a main verb
_THINGS = frozenset(["anything", "something", "nothing", "everything"])
_HELPERS = ("HAVE", "DO")
_NO_CHANGE: dict[str, float] = {}

_UNIVERSAL = (
    UNIVERSAL_OF_PENN | {"NOT": Tag("PART")} | dict.fromkeys(["BE", "HAVE", "DO"], Tag("AUX"))
)


class Reading(msgspec.Struct, gc=False):
    """One way to read a form."""

    token: Token
    tag: str  # as in the tables above
    odds: float = 1.0
    word: Word | None = None
    left: Container[str] = ()  # the lemmas that the word has a rule with
    right: Container[str] = ()


class Form(msgspec.Struct, gc=False):
    """What can be said of a token without its sentence."""

    likeliest: Reading
    readings: list[Reading]
    name: Reading | None  # if it may be one
    is_settled: bool


class Usage(Protocol):
    """What a corpus showed of an inventory's words. A rule table is one."""

    inventory: Inventory

    def sentences_with(self, word: Word) -> int:
        """Return how many sentences have the word."""

    def neighbours_of(self, word: Word) -> list[set[str]]:
        """Return the lemmas right before the word, and right after it, that it has a rule for."""


class LookupAnalyser(Portable):
    """Does the parser's job, without dependencies, at a fraction of its cost."""

    def __init__(self, lexicon: Lexicon, table: Usage) -> None:
        self.lexicon, self.table = lexicon, table

    def analyse(self, sentences: Sequence[tuple[str, Sentence]]) -> None:
        """Fill in the sentences' tokens."""
        edge, between_spaces = self._form(".").likeliest, self._between_spaces
        looked_up = [[*chain(*map(between_spaces, text.split()))] for text, _ in sentences]
        for (text, sentence), forms in zip(sentences, looked_up, strict=True):
            chosen = [form.likeliest for form in forms]
            opening = next((at for at, own in enumerate(chosen) if own.token.text[0].isalnum()), 0)
            chosen.append(edge)  # which also stands at -1
            for at, form in enumerate(forms):
                if form.is_settled:
                    continue
                if form.name and _is_name(chosen, at, opening):
                    chosen[at] = form.name
                elif len(form.readings) > 1:
                    chosen[at] = _choose(form.readings, chosen[at - 1], chosen[at + 1])
                elif form.likeliest.tag in _HELPERS and at > opening and _is_main_verb(chosen, at):
                    chosen[at] = self._as_main_verb(form.likeliest)
            sentence.tokens = [reading.token for reading in chosen[:-1]]
            sentence.starts = token_starts(text, sentence.start, sentence.tokens)

    @cached_property
    def _between_spaces(self) -> Callable[[str], tuple[Form, ...]]:
        return memo(lambda text: tuple(map(self._form, _TOKEN.findall(text))))

    @cached_property
    def _form(self) -> Callable[[str], Form]:
        neighbours_of = memo(self.table.neighbours_of)

        def form(text: str) -> Form:
            first, *others = readings = self._look_up(text)
            for reading in readings if others else ():
                if reading.word:
                    reading.left, reading.right = neighbours_of(reading.word)
            may_be_name = first.token.pos and text[0].isupper()
            name = Reading(self.lexicon.token(text, Tag("PROPN")), "NNP") if may_be_name else None
            return Form(first, readings, name, not (name or others or first.tag in _HELPERS))

        return memo(form)

    def _as_main_verb(self, helper: Reading) -> Reading:
        feature: Feature = "" if helper.token.form in ("have", "do") else "unknown"
        return Reading(self.lexicon.token(helper.token.text, Tag("VERB", feature)), helper.tag)

    def _look_up(self, text: str) -> list[Reading]:
        """Return a form's readings, the likeliest first, with their odds and their entries."""
        form, inventory = fold(text), self.table.inventory
        if form in FUNCTION_TAGS or not any(map(str.isalpha, form)):
            tag = FUNCTION_TAGS.get(form, "CD" if form[0].isdigit() else ".")
            if text.isupper() and len(text) > 1 and inventory.word(form, "noun"):
                tag = "NNP"
            return [Reading(self.lexicon.token(text, _UNIVERSAL[tag]), tag)]
        readings: list[Reading] = []
        for lemma, pos in self.lexicon.readings(form) or [(form, "noun")]:
            tag = _tag(form, lemma, pos)
            seen = 0.1
            if word := inventory.word(lemma, pos):
                seen += self.table.sentences_with(word)
                seen += count_of(word, inventory)
            if not inventory.is_general:  # the table knows nothing of the other readings
                seen = 3.0 if word else 1.0
            odds = float(seen) * _FORM_SHARE.get(tag, 1.0)
            readings.append(
                Reading(Token(text, form, lemma, pos, *_UNIVERSAL[tag]), tag, odds, word)
            )
        return sorted(readings, key=lambda reading: -reading.odds)


def _tag(form: str, lemma: str, pos: str) -> str:
    if form == lemma or pos == "adverb":
        return _BASE_TAGS[pos]
    if pos == "verb":
        return "VBG" if form.endswith("ing") else "VBZ" if form.endswith("s") else "VBD"
    return "NNS" if pos == "noun" else "JJR"


def _is_main_verb(chosen: list[Reading], at: int) -> bool:
    before, own, after = chosen[at - 1 : at + 2]
    is_infinitive = own.tag == "DO" and before.tag in ("MD", "TO")
    return is_infinitive or after.tag in _OPENS_OBJECT or after.token.form in _THINGS


def _is_name(chosen: list[Reading], at: int, opening: int) -> bool:
    own, after = chosen[at], chosen[at + 1]
    in_a_run = after.token.text[0].isupper() and bool(after.token.pos)
    if at == opening or chosen[at - 1].token.form in ('"', "\u201c", ":"):
        return in_a_run or (own.tag == "NN" and after.tag in ("VBD", "VBZ", "POS"))
    return in_a_run or own.token.pos != "adjective"


def _choose(readings: list[Reading], before: Reading, after: Reading) -> Reading:
    left, right = _AFTER.get(before.tag, _NO_CHANGE), _BEFORE.get(after.tag, _NO_CHANGE)
    best, best_odds = readings[0], 0.0
    if before.tag in _IN_A_PHRASE and after.tag in _AFTER_A_PHRASE and after.token.form not in "-,":
        right = right | {"JJ": BARE_ADJECTIVE}
    for reading in readings:
        odds = reading.odds * (left.get(reading.tag, 1.0) * right.get(reading.tag, 1.0))
        if odds * RULE * RULE > best_odds:
            odds *= RULE if before.token.lemma in reading.left else 1.0
            odds *= RULE if after.token.lemma in reading.right else 1.0
        if odds > best_odds:
            best, best_odds = reading, odds
    return best
