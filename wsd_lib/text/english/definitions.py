"""Long forms and their abbreviations: "random forest (RF)", and "RF (random forest)"."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from wsd_lib.inventory.names import fold

MAX_LETTERS = 10  # of an abbreviation
# An abbreviation alone in brackets, perhaps in the plural or before a citation.
IN_BRACKETS = re.compile(r"\(([A-Z][A-Za-z0-9]*?[A-Z0-9])s?[),;]")

_SMALL = frozenset("a an and as at by for from in of on or s the to via with".split())  # noqa: SIM905
_WORD = re.compile(r"[^\W_]+")
_OPENING = re.compile(r"""\(\s*(?:(?:hereafter|or|abbreviated(?: as)?)\s+)?["'\u201c\u2018]?$""")
_CLOSING = re.compile(r"""["'\u201d\u2019]?\s*[),;]""")
_AFTERWARDS = re.compile(
    r"\s?\(([^()]{3,120})\)|,? (?:stands|is short|short) for ([^.,;()]{3,120})"
)
_REACH = 160  # characters before the bracket


def is_abbreviation(text: str) -> bool:
    """Return whether a word is written as abbreviations are: RF, LoRA, mRNA."""
    return len(text) <= MAX_LETTERS + 1 and sum(map(str.isupper, text)) > 1


def may_define(text: str) -> bool:
    """Return whether `long_form_at` could find anything in a text."""
    return "(" in text or "stands for" in text or "short for" in text


def long_form_at(text: str, start: int, end: int) -> str | None:
    """Return what the text says that the abbreviation at `start:end` stands for, if it does."""
    letters = _letters(text[start:end])
    if (bracket := _OPENING.search(text, max(start - 20, 0), start)) and _CLOSING.match(text, end):
        found = list(_WORD.finditer(text, max(bracket.start() - _REACH, 0), bracket.start()))
        words = [fold(word[0]) for word in found]
        firsts = range(len(words) - 1, max(len(words) - len(letters) - 5, -1), -1)
        if fitting := [
            at for at in firsts if words[at][0] == letters[0] and _spell(words[at:], letters)
        ]:
            plain = [at for at in fitting if _are_initials(words[at:], letters)]
            return text[found[(plain or fitting)[0]].start() : found[-1].end()]
    if after := _AFTERWARDS.match(text, end):
        return long_form_opening(after[1] or after[2], text[start:end])
    return None


def long_form_opening(text: str, abbreviation: str) -> str | None:
    """Return the words at the start of a text that spell an abbreviation, if some do."""
    letters, found = _letters(abbreviation), list(_WORD.finditer(text, 0, _REACH))
    words = [fold(word[0]) for word in found]
    ends = range(2, min(len(words), len(letters) + 4) + 1)
    fitting = [end for end in ends if words[end - 1] not in _SMALL and _spell(words[:end], letters)]
    plain = [end for end in fitting if _are_initials(words[:end], letters)]
    return text[found[0].start() : found[(plain or fitting)[-1] - 1].end()] if fitting else None


def plain_words(text: str) -> list[str]:
    """Return words as names are compared: without case, plurals, hyphens or small words."""
    return [word.rstrip("s") for word in _WORD.findall(fold(text)) if word not in _SMALL]


def is_same_name(one: Sequence[str], other: Sequence[str]) -> bool:
    """Return whether two lists of `plain_words` differ only in endings, gaps or a slip."""
    if len(one) == len(other) and all(a[:5] == b[:5] for a, b in zip(one, other, strict=True)):
        return True
    return SequenceMatcher(None, "".join(one), "".join(other)).ratio() > 0.92


def _letters(abbreviation: str) -> str:
    bare = re.sub(r"(?<=[A-Z0-9])['\u2019]?s$", "", abbreviation)
    return "".join(_WORD.findall(fold(bare)))[:MAX_LETTERS] or "?"


def _are_initials(words: Sequence[str], letters: str) -> bool:
    return letters in ("".join(w[0] for w in words if w not in small) for small in ((), _SMALL))


def _spell(words: Sequence[str], letters: str) -> bool:
    """Each word gives its first letter and perhaps later ones, in order. A small word need not."""
    spelled = {0}
    for word in words:
        reached = spelled if word in _SMALL else set()
        for done in tuple(spelled):
            at = 0 if letters[done : done + 1] == word[0] else -1
            while at >= 0:
                reached.add(done := done + 1)
                at = word.find(letters[done], at + 1) if done < len(letters) else -1
        spelled = reached
    return len(letters) in spelled
