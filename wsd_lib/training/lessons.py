"""Raw sentences with a teacher's scores for their words: what a student learns from."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from math import log

import numpy as np

from wsd_lib.disambiguator import Disambiguator
from wsd_lib.inventory.unlisted import unlisted_among
from wsd_lib.support.arrays import Floats, Ints, Span
from wsd_lib.tagging.matching import Matched
from wsd_lib.text.english.function_words import FUNCTION_TAGS
from wsd_lib.text.occurrences import Occurrences
from wsd_lib.text.records import split_record

SHORTEST, LONGEST = 50, 220  # characters
RARE = 200  # uses in the corpus; a word that has fewer is worth no more than this
_LOWER_CASE = re.compile(r"\b[a-z]{2,}\b")


@dataclass(frozen=True)
class Lessons:
    """Model-labelled sentences. The log odds are ragged, with one for each sense of each word."""

    texts: list[str]
    spans: list[list[Span]]
    words: Ints
    context: Floats
    prior: Floats

    @classmethod
    def joined(cls, parts: list["Lessons"]) -> "Lessons":
        """Return the parts one after another."""
        return cls(
            [text for part in parts for text in part.texts],
            [spans for part in parts for spans in part.spans],
            np.concatenate([part.words for part in parts]),
            np.concatenate([part.context for part in parts]),
            np.concatenate([part.prior for part in parts]),
        )


def most_instructive(texts: Iterable[str], teacher: Disambiguator) -> list[str]:
    """Return the texts' distinct sentences, those that teach most for their length first.

    A word teaches more the more senses it has and the rarer it is, so the teacher's time goes
    neither to names nor to a thousandth `said`.
    """
    found = (text[s.start : s.end].strip() for text in texts for s in split_record(text).sentences)
    sentences = sorted({sentence for sentence in found if SHORTEST <= len(sentence) <= LONGEST})
    counts = Counter(form for sentence in sentences for form in _LOWER_CASE.findall(sentence))

    def worth_of(form: str) -> float:
        words = [
            teacher.inventory.word(*reading) for reading in teacher.reader.lexicon.readings(form)
        ]
        senses = 1 if form in FUNCTION_TAGS else max([1, *(word.size for word in words if word)])
        return log(senses) / float(np.sqrt(max(counts[form], RARE)))

    worth = {form: worth_of(form) for form in counts}
    return sorted(
        sentences,
        key=lambda s: -sum(map(worth.__getitem__, _LOWER_CASE.findall(s))) / (len(s) + 20),
    )


def teach(sentences: list[str], teacher: Disambiguator) -> Lessons:
    """Have the teacher score the ambiguous words of each sentence."""
    records = teacher.reader.read(sentences)
    for sentence in (sentence for record in records for sentence in record.sentences):
        sentence.occurrences = [o for o in sentence.occurrences if o.word.size > 1]
    records = [record for record in records if record.occurrences]
    found, decider = Occurrences(records), teacher.decider
    evidence = decider.weigher.weigh(found, Matched(), decider.scorer.score(records))
    is_listed = ~unlisted_among(decider.weigher.inventory, evidence.senses)
    prior, context, _ = evidence.parts[:, is_listed]
    texts = [r.text[s.start : s.end] for r in records for s in r.sentences]
    spans = [
        [(one.start - s.start, one.end - s.start) for one in s.occurrences]
        for record in records
        for s in record.sentences
    ]
    return Lessons(texts, spans, found.words, context.astype(np.float32), prior.astype(np.float32))
