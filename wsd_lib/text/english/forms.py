"""The words that one token may be, and the chance of each: `wound`, `glasses`, `damaged`."""

import math
import unicodedata
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

import numpy as np

from wsd_lib.inventory import Inventory, Word
from wsd_lib.inventory.names import PARTS_OF_SPEECH
from wsd_lib.support.memo import memo
from wsd_lib.support.portable import Portable
from wsd_lib.text.english.function_words import FUNCTION_TAGS
from wsd_lib.text.english.lexicon import Lexicon, kind_of_form
from wsd_lib.text.english.weights import Cues, log_odds
from wsd_lib.text.units import SURE, Doubt, Tag, Token

UNGRAMMATICAL = -9.0  # log odds
OFF_TAG = 0.9  # the most that a word's chance is, if no word fits the tag

_UNCHANGED = """beat become bet bid broadcast burst cast come cost cut fit forecast hit hurt let
    overcome put quit read rid run set shed shut slit split spread upset wed"""
_OWN_PAST = frozenset(_UNCHANGED.split())
_BEFORE_INFLECTED = frozenset(["he", "she", "has", "had", "was", "were", "been"])
_BEFORE_NOUNS = frozenset(["the", "a", "an", "my", "your", "its", "our", "their"])

# What the token before asks of a verb. Taggers get `she wound` and `will found` wrong.
Demand = Literal["", "base form", "inflected form", "no finite form"]
Role = Literal["", "modifier", "predicate", "argument"]
ROLES: dict[str, Role] = {
    "amod": "modifier",
    "acomp": "predicate",
    **dict.fromkeys(["nsubj", "nsubjpass", "dobj", "pobj"], "argument"),
}


class Candidate(NamedTuple):
    """A word that has some form."""

    word: Word
    is_inflected: bool
    seen: float  # times, by the dictionary's makers


class Forms(Portable):
    """Weighs the tagger's word against the dictionary's counts."""

    def __init__(self, inventory: Inventory, lexicon: Lexicon) -> None:
        self.inventory, self.lexicon = inventory, lexicon

    @cached_property
    def candidates(self) -> Callable[[str], list[Candidate]]:
        """Return every word of a general dictionary that has this form."""
        return memo(self._candidates)

    def chances(
        self, token: Token, doubt: Doubt | None, demand: Demand, role: Role, own: Word | None
    ) -> list[tuple[Word, float]]:
        """Return the token's words, the likeliest first. `own` is the user's, if one fits."""
        candidates = self.candidates(token.form)
        if len(candidates) == 1 and not own:
            return [(word := candidates[0].word, 1.0 if word.pos == token.pos else OFF_TAG)]
        odds = {one.word: log_odds(cues_of(one, token, doubt, role)) for one in candidates}
        if own:  # it has no count, and the tagger has never seen it used so
            odds[own] = max(odds.values(), default=0) - (own.pos != token.pos)
        for one in candidates:
            odds[one.word] += UNGRAMMATICAL * breaks(one, token.form, demand)
        fits_tag = bool(own) or any(word.pos == token.pos for word in odds)
        weights = {word: math.exp(value) for word, value in odds.items()}
        total = sum(weights.values()) / (1 if fits_tag else OFF_TAG)
        return sorted(((word, w / total) for word, w in weights.items()), key=lambda p: -p[1])

    def _candidates(self, form: str) -> list[Candidate]:
        inventory, found = self.inventory, []
        for pos in PARTS_OF_SPEECH if len(form) > 1 else ():
            for lemma in (*self.lexicon.inflected(form, pos), form):
                word = inventory.word(lemma, pos)
                # `be` is grammar, and neither `bees` nor `Bing` is a form of it.
                if word and inventory.is_general_word(word) and (lemma, pos) != ("be", "verb"):
                    found.append(Candidate(word, lemma != form, count_of(word, inventory)))
        if not found and not form.isascii():  # WordNet writes `cafe`
            plain = "".join(
                c for c in unicodedata.normalize("NFD", form) if not unicodedata.combining(c)
            )
            return self._candidates(plain) if plain.isascii() else []
        if not found:  # `bellringers`, for `bell ringer`
            for key in (form, *self.lexicon.stems(form, "noun")):
                for word in map(inventory.word_at, inventory.terms.get(key, ())[:1]):
                    if inventory.is_general_word(word) and (key == form or word.pos == "noun"):
                        found.append(Candidate(word, key != form, count_of(word, inventory)))
        return found


def count_of(word: Word, inventory: Inventory) -> float:
    """Return how often the dictionary's makers saw the word."""
    return _counts(inventory)[word.number]


@lru_cache(4)
def _counts(inventory: Inventory) -> list[float]:
    counts: list[float] = np.add.reduceat(inventory.column("count"), inventory.bounds[:-1]).tolist()
    return counts


def namings_of(word: Word, inventory: Inventory) -> bytes:
    """Return each sense's `Naming`, without the cost of reading the senses."""
    return _namings(inventory)[word.first : word.first + word.size]


@lru_cache(4)
def _namings(inventory: Inventory) -> bytes:
    return inventory.column("naming").tobytes()


def demand_on(tokens: list[Token], at: int) -> Demand:
    """Return what the token before asks of a verb here."""
    before = tokens[at - 1]
    if not at or before.pos not in ("", "verb"):
        return ""
    if before.form in _BEFORE_NOUNS:
        return "no finite form"
    if before.form in _BEFORE_INFLECTED:
        is_question = at > 1 and before.tag == "PRON" and tokens[at - 2].tag in ("AUX", "VERB")
        return "" if is_question else "inflected form"
    is_modal = before.tag == "AUX" and FUNCTION_TAGS.get(before.form) == "MD"
    return "base form" if is_modal and before.form != "'d" else ""


def cues_of(candidate: Candidate, token: Token, doubt: Doubt | None, role: Role) -> Cues:
    """Return what speaks for and against a token's being this word."""
    pos, is_inflected = kind = candidate.word.pos, candidate.is_inflected
    tagged = kind_of_form(Tag(token.tag, token.feature))
    cues = {"word: log count": math.log(candidate.seen + 0.5)}
    if is_inflected:
        cues[f"word: inflected {pos}"] = 1
    if kind == tagged or (pos == tagged[0] and token.feature == "unknown"):
        return cues
    if pos == tagged[0] and not is_inflected:  # glasses, better, put
        return cues | {f"word: {pos} listed as inflected": 1}
    cues["word: another tag"] = 1
    if doubt and kind_of_form(doubt.tag) in (kind, (pos, True)):
        cues["word: the tagger's second choice"] = SURE - doubt.margin
    if token.form.endswith("ing") and {pos, tagged[0]} == {"noun", "verb"}:
        cues["word: gerund or noun"] = 1
    elif tagged == ("verb", True) and pos == "adjective":
        cues["word: participle as adjective"] = token.feature != "past"
        cues["word: participle in an adjective's place"] = role in ("modifier", "predicate")
    elif tagged[0] == "adjective" and kind == ("verb", True):
        cues["word: adjective as participle"] = 1
    elif "verb" not in (pos, tagged[0]):
        cues["word: no verb either way"] = 1
    if pos == "noun" and role == "argument":
        cues["word: noun in a noun's place"] = 1
    return cues


def breaks(candidate: Candidate, form: str, demand: Demand) -> bool:
    """Return whether a reading goes against what the token before demands."""
    if candidate.word.pos != "verb" or not demand:
        return False
    if demand == "no finite form":
        return not candidate.is_inflected or form.endswith("s")
    is_base = not candidate.is_inflected and form not in _OWN_PAST
    return candidate.is_inflected if demand == "base form" else is_base
