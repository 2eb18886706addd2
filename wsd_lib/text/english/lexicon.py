"""Lemmas by look-up, from the word lists of spaCy's English lemmatizer."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from pathlib import Path

from wsd_lib.inventory.names import fold
from wsd_lib.support.memo import SIZE, memo
from wsd_lib.support.portable import Portable
from wsd_lib.text.english.function_words import BRACKETS, CONTRACTIONS, FUNCTION_TAGS
from wsd_lib.text.english.word_lists import WordLists, read_word_lists
from wsd_lib.text.units import PUNCTUATION, Tag, Token

POS_OF_TAG = {"NOUN": "noun", "PROPN": "noun", "VERB": "verb", "ADJ": "adjective", "ADV": "adverb"}
_NO_PLURALS = ("ss", "ics", "news", "species")
# Words on these tags are function words even when the parser says otherwise.
_NEVER_CONTENT = frozenset(["DT", "PRP", "PRP$", "CC", "WP", "NOT", "BE", "TO", "POS"])


class Lexicon(Portable):
    """Knows which forms English words have."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def stems(self, form: str, pos: str) -> list[str]:
        """Return what `form` could be an inflection of, whether or not these are words."""
        lists = self._lists[pos]
        regular = [form[: -len(old)] + new for old, new in lists.suffixes if form.endswith(old)]
        return [*lists.irregular.get(form, ()), *regular]

    def inflected(self, form: str, pos: str) -> list[str]:
        """Return the known words that `form` is an inflection of, irregular ones first."""
        lists = self._lists[pos]
        if not form.endswith(self._endings[pos]) and form not in lists.irregular:
            return []
        known = [s for s in self.stems(form, pos) if s in lists.bases and len(s) > 1 and s != form]
        if pos == "noun" and form.endswith(_NO_PLURALS) and form in lists.bases:
            return []
        if pos == "verb" and (len(known) > 1 or form in lists.bases) and form[-1] != "s":
            # `singing` is not of `singe`, which has `singeing`, nor `seed` of `see`.
            taken, own = self._irregular_verbs[form.endswith("ing")], lists.irregular.get(form, ())
            regular = [stem for stem in known if stem in own or stem not in taken]
            known = regular if regular or form in lists.bases else known
        return list(dict.fromkeys(known))

    def lemma(self, form: str, pos: str, inflected: bool) -> str | None:
        """Return the known word that `form` is, trying it as it stands last if `inflected`."""
        listed = form if form in self._lists[pos].bases else None
        if listed and not inflected:
            return listed
        return next(iter(self.inflected(form, pos)), listed)

    @cached_property
    def readings(self) -> Callable[[str], list[tuple[str, str]]]:
        """Return every (lemma, part of speech) that a form can have."""
        return memo(
            lambda form: [
                (lemma, pos)
                for pos, lists in self._lists.items()
                for lemma in (*self.inflected(form, pos)[:1], form)
                if lemma in lists.bases
            ]
        )

    @cached_property
    def token(self) -> Callable[[str, Tag], Token]:
        """Return the one `Token` for a text under a tag."""
        return lru_cache(SIZE)(self._token)

    def _token(self, text: str, tag: Tag) -> Token:
        form = fold(text)
        is_proper = tag.universal == "PROPN" and text != form
        return Token(text, form, *self._lemma_and_pos(text, form, tag), *tag, is_proper)

    def _lemma_and_pos(self, text: str, form: str, tag: Tag) -> tuple[str, str]:
        if text in BRACKETS or not any(c.isalnum() or c in "$%\u00a3\u20ac" for c in text):
            return form, PUNCTUATION
        pos, usual = POS_OF_TAG.get(tag.universal, ""), FUNCTION_TAGS.get(form)
        if usual is None and tag in (("ADP", ""), ("DET", "")):  # Penn's tags for `ago` and `quite`
            pos = next((p for p in ("adverb", "adjective") if form in self._lists[p].bases), "")
        acronym = pos == "noun" and len(text) > 1 and text.isupper()  # IT, US, WHO
        if not pos or ((usual in _NEVER_CONTENT or form in CONTRACTIONS) and not acronym):
            is_be = usual == "BE" or (
                form == "'s" and (pos == "verb" or tag.feature == "third person")
            )
            return "be" if is_be else CONTRACTIONS.get(form, form), ""
        if tag.universal == "PROPN" and text != form:
            plural = self.lemma(form, pos, inflected=True) if tag.feature == "plural" else None
            return plural or form, pos
        if lemma := self.lemma(form, pos, inflected=bool(tag.feature)):
            return lemma, pos
        # The tag is impossible for a known word, as when `geese` is called an adjective.
        if usual is None and (readings := self.readings(form)):
            return readings[0]
        adds_s = tag in (("NOUN", "plural"), ("VERB", "third person")) and form.endswith("s")
        return form[:-1] if adds_s and len(form) > 3 else form, pos

    @cached_property
    def _endings(self) -> dict[str, tuple[str, ...]]:
        return {p: tuple(old for old, _ in own.suffixes if old) for p, own in self._lists.items()}

    @cached_property
    def _irregular_verbs(self) -> tuple[set[str], set[str]]:
        """Those whose past is irregular, and those whose gerund is."""
        verbs: tuple[set[str], set[str]] = set(), set()
        for form, lemmas in self._lists["verb"].irregular.items():
            verbs[form.endswith("ing")].update(lemmas if form[-1] != "s" else ())
        return verbs

    @cached_property
    def _lists(self) -> dict[str, WordLists]:
        return read_word_lists(self.path)


def kind_of_form(tag: Tag) -> tuple[str, bool]:
    """Return what a tag says of a word's entry: its part of speech, and whether it is inflected."""
    return POS_OF_TAG.get(tag.universal, ""), bool(tag.feature)


def undoubled(stems: list[str]) -> list[str]:
    """Return the stems whose last letter an ending may have doubled, as in `grepped`."""
    return [stem[:-1] for stem in stems if stem[-2:-1] == stem[-1:]]
