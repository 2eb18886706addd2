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
from wsd_lib.text.units import Record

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


class RecordTopics:
    """The topics of a record's sentences, by their numbers. Each is looked at only when asked."""

    def __init__(self, record: Record, find_topics: TopicWords) -> None:
        self.record, self.find_topics = record, find_topics
        self._known: dict[int, list[str]] = {}

    def of(self, number: int) -> list[str]:
        """Return one sentence's."""
        if number not in self._known:
            span = self.record.sentences[number]
            self._known[number] = self.find_topics(self.record.text[span.start : span.end])
        return self._known[number]

    def near(self, number: int, limit: int) -> list[str]:
        """Return at most `limit` distinct ones, from a sentence outwards."""
        found, count = dict.fromkeys(self.of(number)), len(self.record.sentences)
        for step in range(1, min(limit, count)):
            if len(found) >= limit:
                break
            for at in number - step, number + step:
                found.update(dict.fromkeys(self.of(at) if 0 <= at < count else ()))
        return list(found)[:limit]
