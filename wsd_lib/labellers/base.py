"""The interface that all labellers share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Annotated, Literal

import msgspec
import numpy as np

from wsd_lib.inventory import Inventory
from wsd_lib.support.arrays import Floats, Ints
from wsd_lib.support.portable import Portable
from wsd_lib.text.records import Record


class LabellerSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How senses are scored from their glosses: the `labeller` table of a settings file."""

    name: str = "contextual"
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    vectors: str = "en_core_web_lg"
    window: Annotated[int, msgspec.Meta(ge=1)] = 10
    relevant: Annotated[int, msgspec.Meta(ge=1)] = 5
    expand: tuple[Literal["hypernyms", "hyponyms", "synonyms", "examples"], ...] = ()


class Labeller(Portable, ABC):
    """Scores senses from the dictionary and the context, with no prior."""

    inventory: Inventory
    identity: str = ""  # changes with any model or setting that changes a score
    calibration: str = "hrwe"  # names its fitted weights; these suit a plain cosine

    @abstractmethod
    def score_records(self, records: Sequence[Record]) -> list[Floats]:
        """Return a score for each sense of each occurrence that `needs_scores`, in any pieces."""

    def prepare(self, words: Sequence[int] | Ints) -> None:
        """Do now what scoring these words would do on first use, so that workers need not."""

    def expect(self, texts: Sequence[str]) -> None:
        """Hear of records that are about to be analysed, and begin what needs no analysis."""

    def score(self, records: Sequence[Record]) -> Floats:
        """Return, as a ragged array, a score for each sense of each occurrence.

        Scores depend on the record alone. They are zero where there is nothing to decide, and
        where the context says nothing.
        """
        found = [one for record in records for one in record.occurrences]
        sizes = np.array([one.word.size for one in found], dtype=np.int64)
        scores = np.zeros(sizes.sum(), np.float32)
        if any(needs := [one.needs_scores for one in found]):
            asked = [r for r in records if any(one.needs_scores for one in r.occurrences)]
            scores[np.repeat(needs, sizes)] = np.concatenate(self.score_records(asked))
        return scores


class VectorLabeller(Labeller):
    """A labeller that keeps a vector for each sense."""

    @abstractmethod
    def sense_vectors(self, senses: Ints) -> Floats:
        """Return a matrix by sense number in which at least these rows are filled."""

    def plain_vectors(self, senses: Ints) -> Floats:
        """Like `sense_vectors`, with unit vectors whose product says how alike two senses are."""
        return self.sense_vectors(senses)

    def prepare(self, words: Sequence[int] | Ints) -> None:
        """Make the vectors of those that have several senses."""
        senses, _ = self.inventory.candidates(words)
        self.sense_vectors(senses[senses < self.inventory.ambiguous_senses])

    def vectors_for(self, records: Sequence[Record]) -> Floats:
        """Return `sense_vectors` for the occurrences that need scores."""
        words = [one.word.number for r in records for one in r.occurrences if one.needs_scores]
        return self.sense_vectors(self.inventory.candidates(words)[0])
