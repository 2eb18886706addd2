"""Finding the words of a user's glossary, which the tagger does not know and often tags wrongly."""

import re
from collections.abc import Sequence

from wsd_lib.inventory import Inventory, Word
from wsd_lib.inventory.compiled import Naming
from wsd_lib.inventory.names import PARTS_OF_SPEECH
from wsd_lib.support.portable import Portable
from wsd_lib.text.english.function_words import FUNCTION_TAGS
from wsd_lib.text.english.lexicon import Lexicon, undoubled
from wsd_lib.text.english.spelling import spelled_at
from wsd_lib.text.english.terms import likeliest
from wsd_lib.text.units import PUNCTUATION, Sentence, Token

LONGEST_EXPRESSION = 7  # tokens, as in state-of-the-art

_WORDS = re.compile(r"[^\W\d_]+")


class OwnWords(Portable):
    """Is generous, since "none of these" can still refuse a use by its meaning."""

    def __init__(self, inventory: Inventory, english: Inventory, lexicon: Lexicon) -> None:
        self.inventory, self.english, self.lexicon = inventory, english, lexicon

    def word_of(self, token: Token) -> Word | None:
        """Return the user's word that has this form, preferring the tagged part of speech."""
        form, inventory = token.form, self.inventory
        known = {lemma for lemma, _ in self.lexicon.readings(form)}
        is_grammar = token.pos == PUNCTUATION or (not token.pos and form in FUNCTION_TAGS)
        for pos in sorted(PARTS_OF_SPEECH, key=lambda pos: pos != token.pos):
            stems = self.lexicon.stems(form, pos)
            if not known:  # jargon may be used as a verb, whatever it is listed as
                stems += self.lexicon.stems(form, "verb")
                stems += undoubled(stems)
            tagged = [token.lemma] if pos == token.pos else []
            for lemma in (*tagged, form, *stems, form.replace("-", ""), form.removesuffix(".")):
                word = inventory.word(lemma, pos)
                if not word or not inventory.is_own_word(word):
                    continue
                if any(is_spelled(token.text, s.spelling) for s in inventory.senses(word)):
                    return word
                # Only a known word's own stems count: `news` is no plural of `new`.
                is_form = lemma == form or lemma in known or not known
                if is_form and not is_grammar and len(self.excluded(word, token.text)) < word.size:
                    return word
        return None

    def excluded(self, word: Word, text: str) -> tuple[int, ...]:
        """Return the places of the senses that a word written so cannot have."""
        senses = self.inventory.senses(word)
        fits = [is_spelled(text, sense.spelling) for sense in senses]
        # `fish` is no acronym, and `FISH` is no fish.
        return tuple(
            place
            for place, sense in enumerate(senses)
            if (not fits[place] if sense.spelling else any(fits) and sense.naming == Naming.COMMON)
        )

    def is_a_piece(self, word: Word, sentence: Sentence, at: int) -> bool:
        """Return whether the token only helps to spell another name, or a fixed expression."""
        tokens, starts, token = sentence.tokens, sentence.starts, sentence.tokens[at]
        glued = _glued(tokens, starts, at)
        if glued.startswith(("#", "++")):
            return True
        is_letter = len(token.text.removesuffix(".")) == 1
        if is_letter and _is_a_label(tokens, starts, at):
            return True
        if not is_letter and not token.text[1:].islower():  # an acronym is in no expression
            return False
        for first in range(max(at - LONGEST_EXPRESSION + 1, 0), at + 1):
            spelled = [pair for pair in spelled_at(self.english, sentence, first) if pair[1] >= at]
            term = likeliest(self.english, sentence, first, spelled) if spelled else None
            if term and term.chance > 0.5:
                inside = tokens[first : term.last + 1]
                if term.word.pos == "noun":  # `bank account` still speaks of a bank
                    return is_letter or any(t.form in FUNCTION_TAGS for t in inside)
                return not (first == at and word.pos == "verb" and not inside[-1].pos)
        return False


def is_spelled(text: str, spelling: str | None) -> bool:
    """Return whether a text has the capitals of an acronym or a symbol, which may take a plural."""
    if spelling is None:
        return False
    words = _WORDS.findall(spelling)
    cased = [word for word in words if word[1:] != word[1:].lower() or len(word) == 1] or words
    if len(words) == 1:
        return "".join(_WORDS.findall(text)) in (words[0], f"{words[0]}s", f"{words[0]}es")
    return all(word in text for word in cased)


def _glued(tokens: Sequence[Token], starts: Sequence[int], at: int) -> str:
    """Return the two tokens that follow this one, as far as no space comes between."""
    text = ""
    for place in range(at + 1, min(at + 3, len(tokens))):
        if starts[place] != starts[place - 1] + len(tokens[place - 1].text):
            break
        text += tokens[place].text
    return text


def _is_a_label(tokens: Sequence[Token], starts: Sequence[int], at: int) -> bool:
    """Return whether a letter is `a` or `I`, or ends a name such as `Plan C` or `Objective-C`."""
    if tokens[at].form in FUNCTION_TAGS and tokens[at].tag in ("DET", "PRON"):
        return True
    before = tokens[at - 1] if at else None
    if before and _glued(tokens, starts, at - 1) and before.form in ("-", "\u00b0", "&", "."):
        return True
    if before is None or not before.is_proper or not before.text[1:].islower():
        return False
    return at > 1 or any(t.is_proper for t in tokens[at + 1 : at + 3])  # John C. Smith, not `Use C`
