"""Telling a multiword term from words that only happen to stand together."""

import math
from typing import NamedTuple

from wsd_lib.inventory import Inventory, Word
from wsd_lib.text.english.forms import count_of, namings_of
from wsd_lib.text.english.weights import Cues, chance_of, log_odds
from wsd_lib.text.units import PUNCTUATION, Sentence, Token

UNLIKELY = 0.02  # a term with less of a chance is not looked at
# No labels can set these: one on `cancer` does not deny that `lung cancer` is a term.
NAME, COMPOUND, RESPELLED, DOUBTFUL = 0.97, 0.93, 0.7, 0.15
PARTICLE_REACH = 7  # tokens from a particle back to its verb

# After a verb these are as often particles, and a dictionary lists `lie in` for that use.
_PARTICLES = frozenset(["in", "on", "off", "out", "up", "down", "over", "by", "around", "through"])
_LIGHT_VERBS = frozenset(["be", "have", "go", "get"])  # after which `to` is nearly always literal
_OPENS_NOUN_PHRASE = frozenset(["DET", "NOUN", "PROPN", "PRON", "ADJ", "NUM"])


class Term(NamedTuple):
    """A word that tokens `first` to `last` may spell."""

    word: Word
    first: int
    last: int
    chance: float


def likeliest(
    inventory: Inventory, sentence: Sentence, first: int, spelled: list[tuple[Word, int]]
) -> Term | None:
    """Return the longest of these terms that is probable, or else the likeliest."""
    terms = []
    for word, last in spelled:
        if inventory.is_own_word(word):
            is_verb = sentence.tokens[first].pos == "verb"
            terms.append(Term(word, first, last, 1.0 - (is_verb != (word.pos == "verb")) * 1e-9))
        elif is_compound(word, inside := sentence.tokens[first : last + 1]):
            terms.append(Term(word, first, last, _chance_of_compound(inventory, word, inside)))
        elif cues := cues_of(inventory, word, sentence, first, last):
            terms.append(Term(word, first, last, chance_of(log_odds(cues))))
    best = max(terms, key=lambda t: (t.last * (t.chance > 0.5), t.chance), default=None)
    return best if best and best.chance > UNLIKELY else None


def displaces(term: Term, earlier: Term, sentence: Sentence) -> bool:
    """Return whether a term beats one that it overlaps, as `tax rate` does `progressive tax`."""
    if earlier.chance < min(term.chance, 0.5):
        return True
    is_head = term.last > earlier.last and term.word.pos == "noun" and term.chance >= earlier.chance
    opening, second = sentence.tokens[earlier.first : earlier.first + 2]
    return is_head and opening.pos == "adjective" and second.form != "-" and earlier.chance < NAME


def parted_verbs(inventory: Inventory, sentence: Sentence) -> dict[int, Word]:
    """Return the phrasal verbs whose particle stands apart, by their verb: `picked the book up`."""
    tokens, found = sentence.tokens, {}
    for last, label in enumerate(sentence.labels):
        if label != "prt":
            continue
        for at in reversed(range(max(last - PARTICLE_REACH, 0), last)):
            if tokens[at].pos == PUNCTUATION and (tokens[at].form != "-" or at + 1 == last):
                break
            if tokens[at].pos == "verb" and not (at and tokens[at - 1].form in ("a", "an", "the")):
                verb = inventory.word(f"{tokens[at].lemma}_{tokens[last].form}", "verb")
                if verb and at + 1 < last:
                    found[at] = verb
                break
    return found


def is_compound(word: Word, inside: list[Token]) -> bool:
    """Return whether a term is a noun or has a hyphen, and so is seldom a mere sequence."""
    return word.pos == "noun" or any(token.form == "-" for token in inside)


def cues_of(
    inventory: Inventory, word: Word, sentence: Sentence, first: int, last: int
) -> Cues | None:
    """Return what speaks for and against a verb or a phrase, or None if it cannot be meant."""
    tokens = sentence.tokens
    inside, following = tokens[first : last + 1], tokens[last + 1 : last + 2]
    opening, closing = inside[0], inside[-1]
    if (opening.pos == "verb") != (word.pos == "verb") or closing.pos == PUNCTUATION:
        return None
    if word.pos != "verb" and (_is_inflected(word, opening) or closing.is_proper):
        return None
    if "-" in word.lemma and not all(token.pos for token in inside):
        return None
    if opening.tag == "DET" and opening.form == "a" and len(inside) == 2:  # `few` takes an article
        return None
    if opening.lemma in _LIGHT_VERBS and closing.form == "to":
        return None
    is_before_noun = any(token.pos == "noun" for token in following)
    if (
        "-" in word.lemma
        and word.pos == "adjective"
        and closing.pos == "noun"
        and not is_before_noun
    ):
        return None  # in the long term
    if (
        "-" not in word.lemma
        and word.pos != "verb"
        and is_before_noun
        and closing.pos in ("noun", "adjective")
    ):
        return None  # in general elections
    if sentence.labels[first : first + 1] == ["aux"]:
        return None
    count = count_of(word, inventory)
    cues = {
        "term: seen": count > 0,
        "term: log count": math.log1p(count),
        "term: three words or more": len(inside) > 2,
        # As in `made good money`.
        "term: modifies the next": is_before_noun and closing.pos in ("noun", "adjective"),
    }
    if word.pos == "verb":
        return cues | _verb_cues(inventory, opening, closing, following)
    return cues | {
        "phrase": 1,
        "phrase: an adjective": word.pos == "adjective",
        "phrase: ends in a function word": not closing.pos,
        "phrase: followed by of": any(token.form == "of" for token in following),
    }


def _verb_cues(
    inventory: Inventory, opening: Token, closing: Token, following: list[Token]
) -> dict[str, float]:
    if closing.feature == "particle":
        kind = "a particle"
    elif closing.pos:
        kind = "an adverb" if closing.pos == "adverb" else "another word"
    elif not any(token.tag in _OPENS_NOUN_PHRASE for token in following):
        kind = "a preposition that has no object"
    elif closing.form in _PARTICLES:
        kind = "a preposition that is also a particle"
    else:
        kind = "to" if closing.form == "to" else "another preposition"
    verb = inventory.word(opening.lemma, "verb")
    count = count_of(verb, inventory) if verb else 0
    return {f"verb: with {kind}": 1, "verb: log count of its first word": math.log1p(count)}


def _chance_of_compound(inventory: Inventory, word: Word, inside: list[Token]) -> float:
    opening, closing = inside[0], inside[-1]
    if all(namings_of(word, inventory)):
        is_usual = closing.pos == "noun" and count_of(word, inventory) > 0
        return NAME * (is_usual or not opening.text.islower())
    if _is_inflected(word, opening):  # points of view, highest-pitched, follows-up
        is_head = opening.pos == word.pos and (word.pos == "verb" or len(inside) > 2)
        return COMPOUND * (is_head or (opening.feature == "degree" and word.pos == "adjective"))
    if any(token.form == "-" for token in inside):
        # Of `long-term` as a noun and as an adjective, the one that the text spells as listed.
        is_adjective = word.pos == "adjective" and closing.pos != "noun"
        return COMPOUND + 0.01 * (("-" in word.lemma) + (word.pos == closing.pos) + is_adjective)
    if not (opening.pos and closing.pos) or ("-" in word.lemma and not all(t.pos for t in inside)):
        return DOUBTFUL * (opening.pos == "noun" and "-" not in word.lemma)  # trash can
    is_modifier = opening.pos != "adverb" and (
        opening.pos != "verb" or opening.feature in ("gerund", "participle")
    )
    if not is_modifier or closing.pos != "noun":
        return DOUBTFUL * (opening.pos == "noun")
    return RESPELLED if word.lemma.isalpha() else COMPOUND


def _is_inflected(word: Word, opening: Token) -> bool:
    return not word.lemma.replace("-", "").startswith(opening.form.replace("-", ""))
