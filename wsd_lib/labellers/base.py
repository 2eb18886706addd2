"""The interface that all labellers share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from wsd_lib.arrays import Floats, Ints
from wsd_lib.inventory import Inventory
from wsd_lib.portable import Portable
from wsd_lib.text.records import Record


class Labeller(Portable, ABC):
    """Scores senses from the dictionary and the context, with no prior."""

    inventory: Inventory
    identity: str  # changes with anything that changes a score
    calibration: str  # names its entry among the fitted weights

    @abstractmethod
    def sense_vectors(self, senses: Ints) -> Floats:
        """Return a matrix by sense number in which at least these rows are filled."""

    @abstractmethod
    def score_records(self, records: Sequence[Record], vectors: Floats) -> list[Floats]:
        """Return the scores of the ambiguous occurrences, in pieces of any size."""

    def plain_vectors(self, senses: Ints) -> Floats:
        """Like `sense_vectors`, with unit vectors whose product says how alike two senses are."""
        return self.sense_vectors(senses)

    def prepare(self, words: Sequence[int] | Ints) -> Floats:
        """Make these words' sense vectors ready, and return the matrix that holds them."""
        senses, _ = self.inventory.candidates(words)
        return self.sense_vectors(senses[senses < self.inventory.ambiguous_senses])

    def score(self, records: Sequence[Record]) -> Floats:
        """Return, as a ragged array, a score for each sense of each occurrence.

        Scores depend on the record alone. An only sense scores zero, and so do all senses where
        the context says nothing.
        """
        words = [found.word for record in records for found in record.occurrences]
        sizes = np.array([word.size for word in words], dtype=np.int64)
        scores = np.zeros(sizes.sum(), np.float32)
        if ambiguous := [word.number for word in words if word.size > 1]:
            asked = [r for r in records if any(found.word.size > 1 for found in r.occurrences)]
            pieces = self.score_records(asked, self.prepare(ambiguous))
            scores[np.repeat(sizes > 1, sizes)] = np.concatenate(pieces)
        return scores
