"""The default labeller: a word's own vector in context against its senses' vectors."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from wsd_lib.arrays import Floats, Ints, unit, view
from wsd_lib.files import digest
from wsd_lib.inventory import Inventory
from wsd_lib.labellers import adaptor
from wsd_lib.labellers.base import Labeller
from wsd_lib.labellers.calibration import calibration_for
from wsd_lib.labellers.encoder import Encoder
from wsd_lib.labellers.lazy_matrix import LazyMatrix
from wsd_lib.labellers.sense_parts import SenseParts
from wsd_lib.runtime import in_threads
from wsd_lib.text.records import Occurrence, Record, Sentence

Encoded = tuple[Floats, Floats]  # a sentence's vector, and those of its ambiguous words


class Contextual(Labeller):
    """Scores a sense by a weighted sum of cosines; `cues` lists what it is compared with."""

    def __init__(self, inventory: Inventory, encoder: str, adapt: bool = True) -> None:
        self.inventory, self.encoder = inventory, Encoder(encoder)
        self.adaptor = adaptor.adaptor_file(encoder, self.encoder.identity) if adapt else None
        self.calibration = "contextual"
        if self.adaptor:  # it learned from WordNet's rich entries, and helps less with bare glosses
            self.calibration = self.adaptor.stem + ("" if inventory.is_general else "/glossary")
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

    def score_records(self, records: Sequence[Record], vectors: Floats) -> list[Floats]:
        """Encode all the sentences on all cores first."""
        pieces = []
        for record, encoded in zip(records, self.encode(records), strict=True):
            occurrences = _ambiguous(record)
            # The topic says much of a noun's sense, and little of a verb's.
            weights = self.cue_weights[[int(found.word.pos == "verb") for found in occurrences]]
            for found, query in zip(occurrences, weights @ self.cues(record, encoded), strict=True):
                first, size = found.word.first, found.word.size
                # Not a matrix product: that may round equal rows differently, and break a tie.
                pieces.append(np.vecdot(vectors[first : first + size], query.reshape(-1)))
        return pieces

    def encode(self, records: Sequence[Record]) -> list[list[Encoded]]:
        """Run the encoder and the adaptor over each record's sentences."""
        weights = self._weights
        self.encoder.load()

        def encode(job: tuple[str, Sentence]) -> Encoded:
            text, sentence = job
            spans = [
                (found.start - sentence.start, found.end - sentence.start)
                for found in sentence.occurrences
                if found.word.size > 1
            ]
            mean, tokens = self.encoder.encode(text[sentence.start : sentence.end], spans)
            mean = adaptor.text_vectors(weights, mean)
            return mean, adaptor.word_vectors(weights, tokens, mean) if spans else tokens[:, 0]

        done = iter(in_threads(encode, [(r.text, s) for r in records for s in r.sentences]))
        return [[next(done) for _ in record.sentences] for record in records]

    def cues(self, record: Record, encoded: list[Encoded]) -> Floats:
        """Return four vectors for each ambiguous occurrence.

        They stand for the word, all uses of the word in the record, the sentence and the record.
        """
        occurrences = _ambiguous(record)
        means = np.array([mean for mean, _ in encoded])
        cues = np.empty((len(occurrences), 4, self.width), np.float32)
        cues[:, 0] = cues[:, 1] = np.concatenate([words for _, words in encoded])
        cues[:, 2] = np.repeat(means, [len(words) for _, words in encoded], axis=0)
        cues[:, 3] = unit(means.sum(axis=0))
        uses = defaultdict(list)
        for at, found in enumerate(occurrences):
            uses[found.word.number].append(at)
            if not self._has_context(record.text, found):
                cues[at] = 0
        for places in uses.values():
            if len(places) > 1:
                cues[places, 1] = cues[places, 0].mean(axis=0)
        return cues

    def _has_context(self, text: str, found: Occurrence) -> bool:
        """Without a known word beside it, the encoder only repeats its own bias for the word."""
        if len(text) > 60:
            return True
        others = re.findall(r"[^\W\d_]+", f"{text[: found.start]} {text[found.end :]}")
        return any(map(self.encoder.knows, others))

    def _encode_senses(self, senses: Ints) -> Floats:
        concepts = self.inventory.column("concept")[senses]
        categories = view(self.inventory.concept_table["category"].chunk(0))[concepts]
        parts = SenseParts(self.inventory, self.encoder, self.width).of(concepts)
        # One at a time, so that a sense's vector is the same whichever others are made with it.
        rows = [
            adaptor.sense_vectors(self._weights, parts[at : at + 1], categories[at : at + 1])
            for at in range(len(senses))
        ]
        return np.array(rows).reshape(len(senses), -1)

    @cached_property
    def _weights(self) -> dict[str, Floats]:
        if self.adaptor is None:
            return adaptor.plain_weights(self.encoder.width)
        return adaptor.load_weights(self.adaptor)


def _ambiguous(record: Record) -> list[Occurrence]:
    return [found for found in record.occurrences if found.word.size > 1]
