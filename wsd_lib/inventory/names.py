"""How parts of speech and lemmas are spelled."""

import unicodedata

PARTS_OF_SPEECH = ("noun", "verb", "adjective", "adverb")
LETTERS = dict(zip(PARTS_OF_SPEECH, "nvar", strict=True))

_SPELLINGS = {
    **{pos: pos for pos in PARTS_OF_SPEECH},
    **{f"{pos}s": pos for pos in PARTS_OF_SPEECH},
    **dict.fromkeys(["n", "nn", "propn", "proper noun", "noun phrase"], "noun"),
    **dict.fromkeys(["v", "vb", "phrasal verb"], "verb"),
    **dict.fromkeys(["a", "s", "j", "jj", "adj"], "adjective"),
    **dict.fromkeys(["r", "rb", "adv"], "adverb"),
}


def part_of_speech(spelling: str) -> str | None:
    """Return the full name for a spelling such as `n`, `Noun` or `ADJ.`, if it is one."""
    return _SPELLINGS.get(spelling.strip().lower().rstrip("."))


def fold(text: str) -> str:
    """Return a word as it is compared: composed, in lower case, with a plain apostrophe."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", text).lower().replace("\u2019", "'")


def lemma_of(term: str) -> str:
    """Return a term as inventories list it: `Interest  rate` is `interest_rate`."""
    return "_".join(fold(term).split())


def word_name(lemma: str, pos: str) -> str:
    """Return a word's short name, such as `bank.n`."""
    return f"{lemma}.{LETTERS[pos]}"
