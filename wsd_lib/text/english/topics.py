"""The words that say what a text is about."""

import re
from collections.abc import Callable
from functools import cached_property
from itertools import chain

from wsd_lib.inventory.names import fold
from wsd_lib.support.memo import memo
from wsd_lib.support.portable import Portable
from wsd_lib.text.english.function_words import FUNCTION_TAGS
from wsd_lib.text.english.lexicon import Lexicon

_WORD = re.compile(r"\b[^\W\d_]\w{1,29}\b")


class TopicWords(Portable):
    """Finds content words by look-up, so that a sentence need not be parsed to lend its own."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon

    def __call__(self, text: str) -> list[str]:
        """Return the distinct base forms, in order."""
        return list(dict.fromkeys(chain.from_iterable(map(self._between_spaces, text.split()))))

    @cached_property
    def _between_spaces(self) -> Callable[[str], tuple[str, ...]]:
        return memo(lambda text: tuple(filter(None, map(self._base, _WORD.findall(text)))))

    def _base(self, word: str) -> str:
        if (form := fold(word)) in FUNCTION_TAGS:
            return ""
        readings = self.lexicon.readings(form)
        return readings[0][0] if readings else form
