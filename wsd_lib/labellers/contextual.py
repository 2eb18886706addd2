"""The default labeller: a word's own vector in context against its senses' vectors."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from wsd_lib.arrays import Floats, Ints, bounds_of, unit, view
from wsd_lib.files import digest
from wsd_lib.inventory import Inventory
from wsd_lib.labellers import adaptor
from wsd_lib.labellers.base import Labeller
from wsd_lib.labellers.calibration import calibration_for
from wsd_lib.labellers.encoder import Encoder, Span
from wsd_lib.labellers.lazy_matrix import LazyMatrix
from wsd_lib.labellers.sense_parts import SenseParts
from wsd_lib.runtime import in_threads
from wsd_lib.text.records import Occurrence, Record

TILE = 96  # rows; a multiple of the heights that BLAS kernels work in


class Contextual(Labeller):
    """Scores a sense by a weighted sum of cosines; `cues` lists what it is compared with."""

    def __init__(self, inventory: Inventory, encoder: str, adapt: bool = True) -> None:
        self.inventory, self.encoder = inventory, Encoder(encoder)
        self.adaptor = adaptor.adaptor_file(self.encoder) if adapt else None
        self.reader, self.calibration = self.encoder, "contextual"
        if self.adaptor:  # it learned from WordNet's rich entries, and helps less with bare glosses
            self.calibration = self.adaptor.stem + ("" if inventory.is_general else "/glossary")
            if adaptor.is_student(self.adaptor):
                self.reader = Encoder(encoder, adaptor.STUDENT_DEPTH)
        self.cue_weights = np.array(calibration_for(self.calibration).cues, np.float32)
        self.width = len(self._weights["text_centre"])
        model = digest(self.encoder.identity, self.adaptor)
        self.identity = digest("contextual", model, self.cue_weights.tolist())
        self._senses = LazyMatrix(
            f"senses-{inventory.identity}-{model}", inventory.ambiguous_senses, 2 * self.width
        )

    def sense_vectors(self, senses: Ints) -> Floats:
        """Each row is the sense's plain vector, then its adapted one."""
        return self._senses.ensure(senses, self._encode_senses, "Encoding glosses")

    def plain_vectors(self, senses: Ints) -> Floats:
        """Leave the adapted vectors out, which are made to meet words and not each other."""
        return self.sense_vectors(senses)[:, : self.width]

    def score_records(self, records: Sequence[Record], vectors: Floats) -> list[Floats]:
        """Mix each occurrence's cues into one vector, and compare its senses with that."""
        words = [found.word for record in records for found in _ambiguous(record.occurrences)]
        # The topic says much of a noun's sense, and little of a verb's.
        weights = self.cue_weights[[int(word.pos == "verb") for word in words]]
        queries = (weights @ self.cues(records)).reshape(len(words), -1)
        # Not a matrix product: that may round equal rows differently, and break a tie.
        return [
            np.vecdot(vectors[word.first : word.first + word.size], query)
            for word, query in zip(words, queries, strict=True)
        ]

    def cues(self, records: Sequence[Record]) -> Floats:
        """Return four vectors for each ambiguous occurrence.

        They stand for the word, all uses of the word in the record, the sentence and the record.
        """
        texts, spans = sentences_of(records)
        means, tokens = self.reader.encode(texts, spans)
        sentence = np.repeat(np.arange(len(texts)), [len(own) for own in spans])
        means = _in_tiles(partial(adaptor.text_vectors, self._weights), means)
        words = _in_tiles(partial(adaptor.word_vectors, self._weights), tokens, means[sentence])
        record_of = np.repeat(np.arange(len(records)), [len(r.sentences) for r in records])
        found = [(r.text, one) for r in records for one in _ambiguous(r.occurrences)]
        uses = record_of[sentence] << 32 | [one.word.number for _, one in found]
        topics = unit(_group_means(means, record_of))
        cues = np.stack([words, _group_means(words, uses), means[sentence], topics[sentence]], 1)
        cues[[not self._has_context(*pair) for pair in found]] = 0
        return cues

    def _has_context(self, text: str, found: Occurrence) -> bool:
        """Without a known word beside it, the encoder only repeats its own bias for the word."""
        if len(text) > 60:
            return True
        others = re.findall(r"[^\W\d_]+", f"{text[: found.start]} {text[found.end :]}")
        return any(map(self.reader.knows, others))

    def _encode_senses(self, senses: Ints) -> Floats:
        weights, concepts = self._weights, self.inventory.column("concept")[senses]
        parts = SenseParts(self.inventory, self.encoder, self.width).of(concepts)
        plain, glosses = adaptor.mix_parts(weights, parts)
        categories = view(self.inventory.concept_table["category"].chunk(0))[concepts]
        codes = adaptor.codes_of(weights, self.inventory, concepts)
        adapt = partial(adaptor.adapt_senses, weights)
        return np.hstack([plain, _in_tiles(adapt, plain, glosses, categories, codes)])

    @cached_property
    def _weights(self) -> dict[str, Any]:
        if self.adaptor is None:
            return adaptor.plain_weights(self.encoder.width)
        return adaptor.load_weights(self.adaptor)


def sentences_of(records: Sequence[Record]) -> tuple[list[str], list[list[Span]]]:
    """Return the records' sentences, and where each has its ambiguous occurrences."""
    texts = [r.text[s.start : s.end] for r in records for s in r.sentences]
    spans = [
        [(found.start - s.start, found.end - s.start) for found in _ambiguous(s.occurrences)]
        for record in records
        for s in record.sentences
    ]
    return texts, spans


def _ambiguous(occurrences: list[Occurrence]) -> list[Occurrence]:
    return [found for found in occurrences if found.word.size > 1]


def _in_tiles(work: Callable[..., Floats], *arrays: Any) -> Floats:
    """Apply `work` to rows. Every call has one shape, so BLAS rounds a row alike in any batch."""
    count = len(arrays[0])
    tiles = np.arange(-(-count // TILE) * TILE).clip(max=count - 1).reshape(-1, TILE)
    done = in_threads(lambda rows: work(*(array[rows] for array in arrays)), list(tiles))
    return np.concatenate(done)[:count]


def _group_means(vectors: Floats, keys: Ints) -> Floats:
    """Replace each vector by the mean of those that have its key."""
    order, means = np.argsort(keys, kind="stable"), vectors.copy()
    bounds = bounds_of(np.unique(keys, return_counts=True)[1])
    for group in np.flatnonzero(np.diff(bounds) > 1).tolist():
        members = order[bounds[group] : bounds[group + 1]]
        means[members] = vectors[members].sum(axis=0) / len(members)
    return means
