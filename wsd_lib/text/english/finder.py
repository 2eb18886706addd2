"""Finding an inventory's words in analysed sentences."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import chain, repeat
from operator import attrgetter

import msgspec
from msgspec.structs import astuple, replace

from wsd_lib.inventory import Inventory, Word
from wsd_lib.inventory.compiled import Naming, Origin
from wsd_lib.inventory.names import PARTS_OF_SPEECH
from wsd_lib.inventory.wordnet import load_wordnet
from wsd_lib.support.memo import memo
from wsd_lib.support.portable import Portable
from wsd_lib.text.english.capitals import Capitals
from wsd_lib.text.english.forms import ROLES, Demand, Forms, Role, count_of, demand_on, namings_of
from wsd_lib.text.english.function_words import NEGATED, PREFIXES
from wsd_lib.text.english.lexicon import Lexicon
from wsd_lib.text.english.names import Names
from wsd_lib.text.english.own_words import OwnWords
from wsd_lib.text.english.spelling import (
    closed_compound,
    endings_of,
    may_open_compound,
    openings_of,
    spelled_at,
)
from wsd_lib.text.english.terms import Term, displaces, likeliest, parted_verbs
from wsd_lib.text.units import Doubt, Occurrence, Sentence, Token

CONTESTED = 0.15  # the context is asked about a reading only if it has this chance
PARTICLE_VERB = 0.7  # the chance of `pick up` in `picked the book up`, against `pick`

_AUXILIARIES = ("aux", "auxpass")
_OPENINGS = PREFIXES | NEGATED
# After a number these are the adverbs that a dictionary writes with full stops.
_UNDOTTED = frozenset(["am", "pm", "AM", "PM", "AD", "BC", "CE", "BCE"])
_FIRST = attrgetter("first")


class Reading(msgspec.Struct, frozen=True, gc=False):
    """One word that a token may be."""

    word: Word
    chance: float
    excluded: tuple[int, ...] = ()


Readings = Sequence[Reading]


class Entry(msgspec.Struct, gc=False):
    """What can be said of a token without its sentence."""

    is_word: bool
    is_plain: bool  # no name, word of the user's, prefix or `PM`, which need a closer look
    sequels: frozenset[str]  # how the terms go on that begin with it
    endings: tuple[str, ...]  # its spellings with which one may go on
    opens_compound: bool
    may_be_verb: bool
    own: Word | None
    length: int  # in characters, without the full stop of `written in C.`
    readings: dict[tuple[Doubt | None, Demand, Role], Readings]  # as they are weighed
    usual: Readings | None = None  # the same, where the sentence says nothing of it


class Finder(Portable):
    """Decides which tokens are which words, and how sure that is."""

    def __init__(self, inventory: Inventory, lexicon: Lexicon) -> None:
        # A glossary knows no ordinary words, so WordNet says what is ordinary beside it.
        english = inventory if inventory.is_general else load_wordnet()
        self.inventory, self.forms, self.names = inventory, Forms(english, lexicon), Names(english)
        self.has_own = Origin.OWN in inventory.origin
        self.own_words = OwnWords(inventory, english, lexicon)
        self.capitals = Capitals(inventory, self.forms, self.names)

    def find(
        self, sentences: Sequence[Sentence], inner: bool, contest: bool
    ) -> list[list[Occurrence]]:
        """Return each sentence's likeliest occurrences from left to right. A term is one.

        With `inner`, the words inside a term are returned as well, since they yield rules too.
        With `contest`, so are the readings that the context might still prefer.
        """
        # Each step goes through all the sentences, so that its code and data stay in the cache.
        entries = [list(map(self._entry, sentence.tokens)) for sentence in sentences]
        terms = list(map(self._terms, sentences, entries))
        words = list(map(partial(self._words, inner, contest), sentences, entries))
        return list(map(partial(self._with_terms, inner, contest), sentences, words, terms))

    def _with_terms(
        self,
        inner: bool,
        contest: bool,
        sentence: Sentence,
        words: list[Occurrence],
        terms: list[Term],
    ) -> list[Occurrence]:
        for term in terms:
            is_open = contest and CONTESTED <= term.chance <= 1 - CONTESTED
            start = bisect_left(words, term.first, key=_FIRST)
            end = bisect_right(words, term.last, start, key=_FIRST)
            inside = words[start:end]
            if is_open or term.chance > 0.5:
                # Its own words, and no phrasal verb that a particle further on would make.
                inside = (
                    [one for one in inside if "_" not in one.word.lemma] if inner or is_open else []
                )
                for one in inside:
                    one.is_contested = is_open
                words[start:end] = self._occurrence_of(term, sentence, is_open) + inside
            else:
                for one in inside:
                    one.chance *= 1 - term.chance
        return words

    def _words(
        self, inner: bool, contest: bool, sentence: Sentence, entries: list[Entry]
    ) -> list[Occurrence]:
        """Return the occurrences of single tokens."""
        tokens, labels, found = sentence.tokens, sentence.labels, []
        phrasal_verbs = parted_verbs(self.inventory, sentence) if "prt" in labels else {}
        columns = entries, sentence.starts, labels or repeat(""), sentence.doubts or repeat(None)
        for at, (entry, start, label, doubt) in enumerate(zip(*columns, strict=False)):
            if not entry.is_word or (label in _AUXILIARIES and not entry.own):
                continue
            demand = demand_on(tokens, at) if entry.may_be_verb else ""
            if doubt or demand or label:
                key = doubt, demand, ROLES.get(label, "")
                if (readings := entry.readings.get(key)) is None:
                    readings = entry.readings[key] = self._weigh(tokens[at], *key)
            elif (readings := entry.usual) is None:
                readings = entry.usual = self._weigh(tokens[at], None, "", "")
            if not entry.is_plain:
                readings = self._in_context(readings, entry, sentence, at)
            if not readings:
                continue
            if (len(readings) == 1 or not contest) and at not in phrasal_verbs:  # nearly always
                one, end = readings[0], start + entry.length
                found.append(
                    Occurrence(one.word, start, end, at, at, False, one.excluded, one.chance)
                )
                continue
            kept = len(readings)
            if at in phrasal_verbs:
                readings, kept = (
                    _with_particle(phrasal_verbs[at], readings[0]),
                    1 + (inner or contest),
                )
            end, is_contested = start + entry.length, contest and len(readings) > 1
            for word, chance, excluded in map(astuple, readings[:kept]):
                found.append(Occurrence(word, start, end, at, at, is_contested, excluded, chance))
        return found

    def _terms(self, sentence: Sentence, entries: list[Entry]) -> list[Term]:
        """Return terms that do not overlap."""
        inventory, tokens = self.inventory, sentence.tokens
        terms: list[Term] = []
        for at in self._term_starts(tokens, entries):
            spelled = spelled_at(inventory, sentence, at)
            if spelled and self.has_own:
                spelled = [
                    (w, n) for w, n in spelled if len(self._excluded(w, tokens, at, n)) < w.size
                ]
            if spelled and (term := likeliest(inventory, sentence, at, spelled)):
                if not terms or at > terms[-1].last:
                    terms.append(term)
                elif displaces(term, terms[-1], sentence):
                    terms[-1] = term
        return terms

    def _term_starts(self, tokens: list[Token], entries: list[Entry]) -> list[int]:
        """Return the few places where a closer look for a term is worth its cost."""
        return [
            at
            for at, (entry, after, token) in enumerate(
                zip(entries, entries[1:], tokens[1:], strict=False)
            )
            if token.form == "-"
            or (entry.sequels and not entry.sequels.isdisjoint(after.endings))
            or (entry.opens_compound and closed_compound(self.inventory, tokens[at], token))
        ]

    def _excluded(self, word: Word, tokens: list[Token], first: int, last: int) -> tuple[int, ...]:
        return self.own_words.excluded(word, "".join(t.text for t in tokens[first : last + 1]))

    def _occurrence_of(self, term: Term, sentence: Sentence, is_open: bool) -> list[Occurrence]:
        """Return the term's occurrence, or none for a person."""
        word, first, last, chance = term
        tokens, starts = sentence.tokens, sentence.starts
        excluded: tuple[int, ...] = ()
        if self.inventory.is_own_word(word):
            excluded = self._excluded(word, tokens, first, last)
        elif (naming := namings_of(word, self.inventory)[0]) == Naming.PERSON or (
            not naming and tokens[last].is_proper and self.names.is_in_a_persons_name(tokens, first)
        ):
            return []
        closing = tokens[last].text  # without the full stop of `vitamin C.`
        end = starts[last] + len(closing if "." in word.lemma else closing.removesuffix("."))
        return [Occurrence(word, starts[first], end, first, last, is_open, excluded, chance)]

    def _in_context(
        self, readings: Readings, entry: Entry, sentence: Sentence, at: int
    ) -> Readings:
        tokens, token = sentence.tokens, sentence.tokens[at]
        if entry.own:
            is_general = self.inventory.is_general_word(entry.own)
            if self.own_words.is_a_piece(entry.own, sentence, at):
                return [r for r in readings if r.word != entry.own]
            is_name = is_general and token.is_proper and self.names.is_in_a_persons_name(tokens, at)
            return [] if is_name else readings
        if token.text in _UNDOTTED and at and tokens[at - 1].tag == "NUM":
            word = self.inventory.word(".".join(token.form) + ".", "adverb")
            return [Reading(word, 1.0)] if word else []
        if token.form in _OPENINGS:
            after = "".join(own.form for own in tokens[at + 1 : at + 3])
            if after.startswith("-" if token.form in PREFIXES else "'t"):
                return []
        if not token.is_proper:
            return readings
        if self.names.is_in_a_persons_name(tokens, at):
            return []
        precedes_noun = at + 1 < len(tokens) and tokens[at + 1].pos == "noun"
        if precedes_noun and len(readings) > 1:  # the European Commission
            readings = sorted(
                readings, key=lambda reading: not self._is_mostly_adjective(reading.word)
            )
        for reading in readings:
            chance, excluded = self.names.read(reading.word, tokens, at)
            if chance:
                return [Reading(reading.word, chance, excluded)]
        return []

    def _is_mostly_adjective(self, word: Word) -> bool:
        noun = word.pos == "adjective" and self.inventory.word(word.lemma, "noun")
        return bool(noun and count_of(word, self.inventory) >= count_of(noun, self.inventory) / 2)

    @cached_property
    def _entry(self) -> Callable[[Token], Entry]:
        inventory = self.inventory
        sequels: Callable[[tuple[str, ...]], frozenset[str]] = memo(
            lambda openings: frozenset(chain(*map(inventory.term_sequels, openings)))
        )

        def entry(token: Token) -> Entry:
            own = self.own_words.word_of(token) if self.has_own else None
            is_content = inventory.is_general and token.pos in PARTS_OF_SPEECH
            candidates = self.forms.candidates(token.form) if is_content else []
            openings = tuple(key for key in openings_of(token) if key in inventory.term_prefixes)
            is_special = token.form in _OPENINGS or token.text in _UNDOTTED
            return Entry(
                is_word=bool(own or candidates),
                is_plain=not (own or token.is_proper or is_special),
                sequels=sequels(openings),
                endings=tuple({*endings_of(token), token.form.replace("-", "")}),
                opens_compound=may_open_compound(token),
                may_be_verb=bool(own) or any(one.word.pos == "verb" for one in candidates),
                own=own,
                length=len(token.text) - bool(own and own.lemma + "." == token.form),
                readings={},
            )

        return memo(entry)

    def _weigh(self, token: Token, doubt: Doubt | None, demand: Demand, role: Role) -> Readings:
        own, inventory = self._entry(token).own, self.inventory
        if own:
            excluded = self.own_words.excluded(own, token.text)
            is_chosen = token.text[1:] != token.form[1:] or token.is_proper or not token.pos
            if is_chosen or not inventory.is_general:
                return [Reading(own, 1.0, excluded)]
        if token.is_proper:  # Windows is no plural of `window`, and Bush no verb
            candidates = sorted(
                self.forms.candidates(token.form),
                key=lambda c: (c.word.pos != "noun", c.is_inflected, -c.seen),
            )
            return [Reading(c.word, 1.0) for c in candidates if c.word.pos != "verb"]
        chances = self.forms.chances(token, doubt, demand, role, own)
        readings = [
            Reading(word, chance, self._excluded_by_case(word, token))
            for place, (word, chance) in enumerate(chances)
            if place == 0 or chance >= CONTESTED
        ]
        return tuple(one for one in readings if len(one.excluded) < one.word.size)

    def _excluded_by_case(self, word: Word, token: Token) -> tuple[int, ...]:
        """A word that is no proper noun is no person, and in small letters no title or acronym."""
        own = self.own_words.excluded(word, token.text) if self.inventory.is_own_word(word) else ()
        namings = namings_of(word, self.inventory)
        is_common = token.text.islower() and namings[0] == Naming.COMMON
        barred = (Naming.PERSON, Naming.CLASS) if is_common else (Naming.PERSON,)
        names = [at for at, naming in enumerate(namings) if naming in barred]
        return tuple(sorted({*own, *names}))


def _with_particle(verb: Word, plain: Reading) -> list[Reading]:
    return [Reading(verb, PARTICLE_VERB), replace(plain, chance=plain.chance * (1 - PARTICLE_VERB))]
