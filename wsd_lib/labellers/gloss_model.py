"""SGM and MGM (Wang and others, 2020) at tagging time: trained sense vectors, and no PyTorch."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from wsd_lib.arrays import Floats, Ints, unit
from wsd_lib.errors import InputError
from wsd_lib.files import digest
from wsd_lib.inventory import Inventory
from wsd_lib.labellers.base import Labeller
from wsd_lib.labellers.embeddings import WordVectors
from wsd_lib.resources.cache import cache_folder
from wsd_lib.settings import LabellerSettings
from wsd_lib.text.lexicon import Lexicon
from wsd_lib.text.records import Record


def trained_folder(name: str, vectors: WordVectors) -> Path:
    """Return where `wsd train` keeps a network and its sense vectors."""
    return cache_folder() / "trained" / f"{name}-{vectors.identity}"


class GlossModel(Labeller):
    """Compares a sense with the mean of the most telling words of three sentences."""

    def __init__(self, inventory: Inventory, lexicon: Lexicon, settings: LabellerSettings) -> None:
        self.inventory, self.relevant, self.calibration = inventory, settings.relevant, settings.name
        self.embeddings = WordVectors(settings.vectors, lexicon)
        self.path = trained_folder(settings.name, self.embeddings) / f"{inventory.identity}.npy"
        if not self.path.is_file():
            options = " --inventory FILE" * (not inventory.kind.startswith("WordNet"))
            options += " --config FILE" * (settings.vectors != LabellerSettings().vectors)
            raise InputError(
                f"The labeller {settings.name} is not trained for this inventory and these word "
                f"vectors. Run: wsd train {settings.name}{options}"
            )
        self.identity = digest(self.path, self.embeddings.identity, self.relevant)

    def sense_vectors(self, senses: Ints) -> Floats:
        """All rows were written by training."""
        return self._senses

    def score_records(self, records: Sequence[Record], vectors: Floats) -> list[Floats]:
        """Score each occurrence in its sentence and the two beside it."""
        pieces = []
        for record in records:
            starts, words = self.embeddings.embed(record.text, (), lemmas=True)
            units, sentences = unit(words), record.sentences
            for at, sentence in enumerate(sentences):
                span = sentences[max(at - 1, 0)].start, sentences[min(at + 1, len(sentences) - 1)].end
                for found in sentence.occurrences:
                    if found.word.size > 1:
                        low, left, right, high = np.searchsorted(starts, [span[0], found.start, found.end, span[1]])
                        context = np.r_[low:left, right:high]
                        senses = vectors[found.word.first : found.word.first + found.word.size]
                        chosen = context[telling_words(senses, units[context], self.relevant)]
                        pieces.append(np.vecdot(senses, unit(words[chosen].sum(axis=0))))
        return pieces

    @cached_property
    def _senses(self) -> Floats:
        return np.asarray(np.load(self.path, mmap_mode="r"))


def telling_words(senses: Floats, words: Floats, count: int) -> Ints:
    """Pelevina's filter: the words whose highest and lowest cosine to the senses differ most."""
    return np.argsort(-np.ptp(senses @ words.T, axis=0), kind="stable")[:count]
