"""Which listed words several tokens spell, with or without the listed gaps and hyphens."""

from wsd_lib.inventory import Inventory, Word
from wsd_lib.inventory.names import PARTS_OF_SPEECH
from wsd_lib.text.units import Sentence, Token

Spelled = list[tuple[Word, int]]  # each word with its last token


def spelled_at(inventory: Inventory, sentence: Sentence, first: int) -> Spelled:
    """Return the words that tokens spell from `first` on: `interest rates`, `re-election`."""
    tokens = sentence.tokens
    if first + 1 == len(tokens):
        return []
    opening, second = tokens[first], tokens[first + 1]
    found = _listed_apart(inventory, tokens, first)
    if second.form == "-" and first + 2 < len(tokens):
        if sentence.starts[first + 2] - sentence.starts[first] == len(opening.text) + 1:
            closing = tokens[first + 2]
            parts = sorted(PARTS_OF_SPEECH, key=lambda pos: pos != closing.pos)
            words = (
                inventory.word(opening.form + e, p) for p in parts for e in endings_of(closing)
            )
            found += [(word, first + 2) for word in words if word][:1]
    elif word := closed_compound(inventory, opening, second):
        found.append((word, first + 1))
    return found


def closed_compound(inventory: Inventory, opening: Token, second: Token) -> Word | None:
    """Return the noun that a general dictionary writes as one word: `back yard`."""
    if second.tag != "NOUN" or len(second.form) <= 2 or not may_open_compound(opening):
        return None
    word = inventory.word(opening.form + second.lemma, "noun")
    return word if word and inventory.is_general_word(word) else None


def may_open_compound(token: Token) -> bool:
    """Return whether a token and a noun after it may be listed as one word."""
    return token.tag in ("NOUN", "ADJ") and len(token.form) > 2


def _listed_apart(inventory: Inventory, tokens: list[Token], first: int) -> Spelled:
    terms, prefixes, opening = inventory.terms, inventory.term_prefixes, tokens[first]
    found = []
    for key in openings_of(opening):
        last = first + 1
        while key in prefixes and last < len(tokens):
            token = tokens[last]
            if token.form != "-":
                for ending in endings_of(token):
                    for number in terms.get(key + ending, ()):
                        found.append((inventory.word_at(number), last))
                key += token.form.replace("-", "")
            last += 1
    return found


def openings_of(token: Token) -> tuple[str, ...]:
    """Return how a token may be spelled as a term's first piece."""
    form = token.form.replace("-", "")
    return (form,) if form == token.lemma else (token.lemma, form)


def endings_of(token: Token) -> tuple[str, ...]:
    """Return how a token may be spelled as a term's last piece."""
    form = token.form
    if form != token.lemma:
        return token.lemma, form
    # A plural that the tagger missed, or the full stop of `vitamin C.`
    return (form, form[:-1]) if len(form) > 1 and form[-1] in "s." else (form,)
