"""What is stored of a record. A row depends on its record alone."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wsd_lib.labellers.given import Given, GivenLabels
from wsd_lib.labellers.scorer import Scorer
from wsd_lib.rules.schemas import MENTION, NEW_TERM, OCCURRENCES, conform
from wsd_lib.rules.stored import pack, text_hash, word_hash
from wsd_lib.support.arrays import bounds_of, view
from wsd_lib.text.english.definitions import IN_BRACKETS, long_form_at
from wsd_lib.text.english.topics import RecordTopics, TopicWords
from wsd_lib.text.occurrences import Occurrences
from wsd_lib.text.records import Record

QUOTE = 110  # characters on each side of the word in an example
# The most topics of a use, from its sentence outwards. A sure label is worth a wider look.
TOPICS_IF_GIVEN, TOPICS_IF_GUESSED = 150, 30


class Row(msgspec.Struct, gc=False):
    """The columns of `OCCURRENCES` that are filled one row at a time."""

    word: int | None
    sentence: int
    record: int
    place: int = 0
    example: str | None = None
    topics: str | None = None
    given: str | None = None
    basis: str | None = None
    long_form: str | None = None
    vector: bytes | None = None
    is_sealed: bool | None = False
    event: str | None = None
    events: int | None = None


class _Text:
    """A record's hash and topics, which are worked out only if some row needs them."""

    def __init__(self, record: Record, find_topics: TopicWords) -> None:
        self.record, self._topics = record, RecordTopics(record, find_topics)
        self._joined: dict[tuple[int, int], str | None] = {}

    @cached_property
    def hash(self) -> int:
        return text_hash(self.record.text)

    def sentence(self, number: int) -> str:
        span = self.record.sentences[number]
        return self.record.text[span.start : span.end]

    def topics_near(self, number: int, limit: int) -> str | None:
        if (number, limit) not in self._joined:
            self._joined[number, limit] = "\t".join(self._topics.near(number, limit)) or None
        return self._joined[number, limit]


class RowWriter:
    """Makes the rows of records whose occurrences are found."""

    def __init__(
        self,
        scorer: Scorer,
        given: GivenLabels,
        topics: TopicWords,
        has_vectors: bool,
        is_selective: bool,
    ) -> None:
        self.scorer, self.given, self.topics = scorer, given, topics
        self.inventory = scorer.inventory
        self.is_selective = is_selective  # few words are mined, so guesses can have vectors too
        self.encode = None
        if has_vectors:
            from wsd_lib.labellers.sentence_vectors import SentenceVectors

            self.encode = SentenceVectors(scorer.labeller)

    def rows(
        self,
        source: str,
        records: Sequence[Record],
        tallies: Counter[str],
        labels: Sequence[Sequence[Given]] | None = None,
    ) -> pa.Table:
        """Return a row for each occurrence, then those for what else the records say.

        A user's `labels`, by record and occurrence, stand in for all that the records say.
        """
        texts = [_Text(record, self.topics) for record in records]
        given = labels or map(self.given.of, records)
        uses = [use for pair in zip(texts, given, strict=True) for use in self._uses(*pair)]
        scored = self.scorer.score(records)
        labelled = [
            (row, sentence)
            for row, sentence, _ in uses
            if row.given or (row.topics and self.is_selective)
        ]
        if self.encode and labelled:
            for (row, _), vector in zip(
                labelled, self.encode.packed([s for _, s in labelled]), strict=True
            ):
                row.vector = vector
        said = [] if labels else texts
        others = [row for text in said for row in (*self._mentions(text), *self._new_terms(text))]
        rows = [row for row, _, _ in uses] + others
        is_first = [first for _, _, first in uses] + [True] * len(others)
        tallies["occurrences"] += len(uses)
        tallies["dropped_occurrences.repeated_sentence"] += is_first.count(False)
        if not rows:
            return OCCURRENCES.empty_table()
        columns = {
            name: pa.array(values, OCCURRENCES.field(name).type)
            for name, values in zip(
                Row.__struct_fields__,
                zip(*map(msgspec.structs.astuple, rows), strict=True),
                strict=True,
            )
        }
        words = view(columns["word"], null=-1)
        bounds = bounds_of(sizes := np.where(words < 0, 0, self.inventory.sizes(words)))
        packed = pa.concat_arrays([pack(Occurrences(records)), pa.nulls(len(others), pa.string())])
        columns["collocations"] = pc.if_else(sizes > 1, packed, None)
        scores = np.zeros(bounds[-1], np.float32)
        scores[: bounds[len(uses)]] = scored
        columns["scores"] = pa.ListArray.from_arrays(bounds, scores)
        columns["source"] = pa.repeat(source, len(rows))
        table = conform(pa.table(columns), OCCURRENCES)
        return table if all(is_first) else table.filter(np.array(is_first))

    def _uses(self, text: _Text, given: Sequence[Given | None]) -> Iterator[tuple[Row, str, bool]]:
        """Yield each occurrence's row and sentence, and whether that is new in the record."""
        record, word_at, names = text.record, self.inventory.word_at, self.inventory.names
        labels, seen, met = iter(given), set(), set()
        for number, sentence in enumerate(record.sentences):
            if not sentence.occurrences:
                continue
            line = text.sentence(number).replace("\t", " ").replace("\n", " ")
            shared = text_hash("".join(line.lower().split()))
            places: dict[int, int] = {}
            for found in sentence.occurrences:
                word, label = word_at(found.word.number), next(labels)
                name, place = names[word.number], places.get(word.number, 0)
                row = Row(word.number, word_hash(name, shared), word_hash(name, text.hash), place)
                places[word.number] = place + 1
                if label:
                    row.long_form = label.long_form
                if word.size > 1:
                    if label and label.sense:
                        row.given, row.basis = label.sense, label.basis
                    if (word.number, row.given) not in met:
                        met.add((word.number, row.given))
                        row.topics = text.topics_near(
                            number, TOPICS_IF_GIVEN if row.given else TOPICS_IF_GUESSED
                        )
                if word.size > 1 or label:
                    row.example = _quote(
                        line, found.start - sentence.start, found.end - sentence.start
                    )
                yield row, line, shared not in seen
            seen.add(shared)

    def _mentions(self, text: _Text) -> Iterator[Row]:
        used = {found.word.number for found in text.record.occurrences}
        for number, key in self.given.mentions(text.record.text):
            if number not in used:
                name = self.inventory.names[number]
                hashes = word_hash(f"{name} {key}", text.hash), word_hash(name, text.hash)
                topics = text.topics_near(self._sentence_with(text, number, key), TOPICS_IF_GIVEN)
                yield Row(number, *hashes, topics=topics, given=key, basis=MENTION)

    def _sentence_with(self, text: _Text, number: int, key: str) -> int:
        """Find the mention in a record that is too long for all its topics to be kept."""
        count = len(text.record.sentences) if len(text.record.text) > 15 * TOPICS_IF_GIVEN else 0
        return next(
            (at for at in range(count) if (number, key) in self.given.mentions(text.sentence(at))),
            0,
        )

    def _new_terms(self, text: _Text) -> Iterator[Row]:
        """Yield each abbreviation that the record defines. Which are listed may yet change."""
        whole = text.record.text
        for match in IN_BRACKETS.finditer(whole) if "(" in whole else ():
            span = match.start(1), match.end() - 1
            if long_form := long_form_at(whole, *span):
                start = max(span[0] - 2 * QUOTE, 0)
                line = whole[start : span[1] + 2 * QUOTE].replace("\t", " ").replace("\n", " ")
                example = _quote(line, match.start(1) - start, match.end(1) - start)
                yield Row(
                    None,
                    0,
                    word_hash(match[1], text.hash),
                    example=example,
                    long_form=long_form,
                    is_sealed=None,
                    event=NEW_TERM,
                    events=0,
                )


def _quote(sentence: str, start: int, end: int) -> str:
    before, after = sentence[:start].lstrip(), sentence[end:].rstrip()
    if len(before) > QUOTE:
        before = "\u2026" + before[-QUOTE:].partition(" ")[2]
    if len(after) > QUOTE:
        after = after[:QUOTE].rpartition(" ")[0] + "\u2026"
    return f"{before}\t{sentence[start:end]}\t{after}"
