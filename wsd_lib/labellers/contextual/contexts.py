"""The text in which the encoder reads each occurrence: its sentence, or else its clause.

An encoder gives two uses of a noun in one sentence much the same vector. So where each use has a
clause of its own, it is read in that clause alone. The sentence's other words are not affected.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wsd_lib.support.arrays import Ints, Span
from wsd_lib.text.english.sentence_ends import clause_start
from wsd_lib.text.records import Occurrence, Record, Sentence


class Contexts(NamedTuple):
    """All the records' sentences and then some clauses, and where each occurrence is in them."""

    texts: list[str]
    spans: list[list[Span]]
    sentence: Ints  # for each occurrence that needs scores, the number of its sentence
    own: Ints  # the number of the text that it is read in
    rows: Ints  # its place among all the spans


def contexts_of(records: Sequence[Record]) -> Contexts:
    """Return what to encode for these records."""
    texts: list[str] = []
    spans: list[list[Span]] = []
    clauses: list[tuple[int, str, Span]] = []
    count = 0
    for record in records:
        for sentence in record.sentences:
            found, start = [o for o in sentence.occurrences if o.needs_scores], sentence.start
            texts.append(record.text[start : sentence.end])
            spans.append([(o.start - start, o.end - start) for o in found])
            for at, (a, b) in _clauses(record.text, sentence, found).items():
                clauses.append(
                    (count + at, record.text[a:b], (found[at].start - a, found[at].end - a))
                )
            count += len(found)
    sentence_of = np.repeat(np.arange(len(texts)), list(map(len, spans)))
    own, rows = sentence_of.copy(), np.arange(count)
    for row, (number, text, span) in enumerate(clauses, start=count):
        own[number], rows[number] = len(texts), row
        texts.append(text)
        spans.append([span])
    return Contexts(texts, spans, sentence_of, own, rows)


def _clauses(text: str, sentence: Sentence, found: list[Occurrence]) -> dict[int, Span]:
    """Return the clause of each use, by its place in `found`, that a clause parts from another."""
    uses: dict[int, list[int]] = {}
    for at, one in enumerate(found):
        if one.word.pos == "noun":
            uses.setdefault(one.word.number, []).append(at)
    clauses = {}
    for places in uses.values():
        if len(places) > 1:
            cuts = [clause_start(text, found[a].end, found[b].start) for a, b in pairwise(places)]
            for number, at in enumerate(places if any(cuts) else ()):
                start = max(filter(None, cuts[:number]), default=sentence.start)
                clauses[at] = start, min(filter(None, cuts[number:]), default=sentence.end)
    return clauses
