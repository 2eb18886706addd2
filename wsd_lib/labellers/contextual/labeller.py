"""The default labeller: a word's own vector in context against its senses' vectors."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from wsd_lib.inventory import Inventory
from wsd_lib.labellers.base import LabellerSettings, VectorLabeller
from wsd_lib.labellers.calibration import calibration_for
from wsd_lib.labellers.contextual import adaptor
from wsd_lib.labellers.contextual.contexts import contexts_of
from wsd_lib.labellers.contextual.model import Model
from wsd_lib.labellers.contextual.senses import SenseVectors
from wsd_lib.support.arrays import Floats, Ints, bounds_of, unit
from wsd_lib.support.batches import in_batches
from wsd_lib.support.files import digest
from wsd_lib.support.runtime import thread_count
from wsd_lib.text.english.lexicon import Lexicon
from wsd_lib.text.records import Occurrence, Record, split_record

# How fast another use's weight falls with its cosine: in general, and from a clause of its own.
LIKENESS, LIKENESS_IN_A_CLAUSE = 3.0, 12.0
AT_ONCE = 8000  # occurrences whose cues are held; a record with more is read in parts
MOST_USES = 256  # of one word in one record, to which each use is compared


class Contextual(VectorLabeller):
    """Scores a sense by a weighted sum of cosines; `cues` lists what it is compared with."""

    def __init__(self, inventory: Inventory, encoder: str, adapt: bool = True) -> None:
        self.inventory, self.model = inventory, Model(encoder, adapt)
        self.calibration = "contextual"
        if file := self.model.adaptor:
            # It helps less with bare glosses, and a wordnet's counts say more than Senseval's.
            kind = "/wordnet" if "WordNet" in inventory.kind else ""
            self.calibration = file.stem + (kind if inventory.is_general else "/glossary")
        self.cue_weights = calibration_for(self.calibration).cue_weights()
        self.identity = digest("contextual", self.model.identity, self.cue_weights.tolist())
        self._senses = SenseVectors(inventory, self.model)

    @classmethod
    def from_settings(
        cls, inventory: Inventory, lexicon: Lexicon, settings: LabellerSettings
    ) -> "Contextual":
        """Make the labeller as `LABELLERS` asks for it."""
        return cls(inventory, settings.encoder)

    def sense_vectors(self, senses: Ints) -> Floats:
        """Each row is the sense's plain vector, then its adapted one."""
        return self._senses.of(senses)

    def plain_vectors(self, senses: Ints) -> Floats:
        """Leave the adapted vectors out, which are made to meet words and not each other."""
        return self.sense_vectors(senses)[:, : self.model.width]

    def expect(self, texts: Sequence[str]) -> None:
        """Nearly every sentence has a word of a general dictionary, so it will be read."""
        if self.inventory.is_general and thread_count() > 1:
            records = map(split_record, texts)
            self.model.reader.expect(
                [r.text[s.start : s.end] for r in records for s in r.sentences]
            )

    def score_records(self, records: Sequence[Record]) -> list[Floats]:
        """Compare each occurrence's senses with its query."""
        words = [found.word for record in records for found in _to_score(record.occurrences)]
        vectors = self.vectors_for(records)
        # Not a matrix product: that may round equal rows differently, and break a tie.
        return [
            np.vecdot(vectors[word.first : word.first + word.size], query)
            for word, query in zip(words, self.queries(records), strict=True)
        ]

    def queries(self, records: Sequence[Record]) -> Iterator[Floats]:
        """Mix each occurrence's cues into one vector, whose product with a sense's is the score."""
        parts = (
            Record(record.text, sentences)
            for record in records
            for sentences in in_batches(record.sentences, lambda s: len(s.occurrences), AT_ONCE)
        )
        for batch in in_batches(parts, lambda part: len(part.occurrences), AT_ONCE):
            if words := [found.word for part in batch for found in _to_score(part.occurrences)]:
                weights = self.cue_weights[[int(word.pos == "verb") for word in words]]
                yield from (weights @ self.cues(batch)).reshape(len(words), -1)

    def cues(self, records: Sequence[Record]) -> Floats:
        """Return four vectors for each ambiguous occurrence.

        They stand for the word, its uses in the record, the sentence and the record.
        """
        contexts = contexts_of(records)
        means, tokens = self.model.read(contexts.texts, contexts.spans)
        own, sentence = means[contexts.own], contexts.sentence
        words = self.model.apply(adaptor.word_vectors, tokens[contexts.rows], own)
        sizes = np.array([len(record.sentences) for record in records])
        record = np.repeat(np.arange(len(records)), sizes)[sentence]
        sums = np.array([means[a:b].sum(axis=0) for a, b in pairwise(bounds_of(sizes))])
        topics = unit(sums[record] + (own - means[sentence]))
        found = [(r.text, one) for r in records for one in _to_score(r.occurrences)]
        uses = record << 32 | [one.word.number for _, one in found]
        likeness = np.where(contexts.own == sentence, LIKENESS, LIKENESS_IN_A_CLAUSE)
        cues = np.stack([words, _like_uses(words, uses, likeness), own, topics], 1)
        cues[[not self._has_context(*pair) for pair in found]] = 0
        return cues

    def _has_context(self, text: str, found: Occurrence) -> bool:
        """Without a known word beside it, the encoder only repeats its own bias for the word."""
        if len(text) > 60:
            return True
        others = re.findall(r"[^\W\d_]+", f"{text[: found.start]} {text[found.end :]}")
        return any(map(self.model.reader.knows, others))


def _like_uses(words: Floats, keys: Ints, likeness: Floats) -> Floats:
    """Replace each use by a mean of those that have its key, in which its like weigh most.

    So other uses settle a doubtful one, and leave alone one that plainly differs from them.
    """
    means = words.copy()
    for members in _groups(keys):
        sample = words[members[:: -(-len(members) // MOST_USES)]]
        # Not matrix products, whose rounding may depend on where the rows lie in memory.
        weights = np.exp(likeness[members, None] * np.vecdot(words[members, None], sample))
        means[members] = np.einsum(
            "ij,jk->ik", weights / weights.sum(axis=1, keepdims=True), sample
        )
    return means


def _to_score(occurrences: list[Occurrence]) -> list[Occurrence]:
    return [found for found in occurrences if found.needs_scores]


def _groups(keys: Ints) -> list[Ints]:
    """Return the positions of each key that is there more than once."""
    places = defaultdict(list)
    for at, key in enumerate(keys.tolist()):
        places[key].append(at)
    return [np.array(own) for own in places.values() if len(own) > 1]
