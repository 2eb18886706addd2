"""Basile's method and HRWE: averaged word vectors of the context against those of the gloss."""

from collections.abc import Sequence

import numpy as np

from wsd_lib.inventory import Inventory
from wsd_lib.labellers.base import LabellerSettings, VectorLabeller
from wsd_lib.labellers.embeddings import ENCODER_PREFIX, load_embeddings
from wsd_lib.models.lazy_matrix import LazyMatrix
from wsd_lib.support.arrays import Bools, Floats, Ints, unit
from wsd_lib.support.files import digest
from wsd_lib.support.runtime import in_threads
from wsd_lib.text.english.lexicon import Lexicon
from wsd_lib.text.records import Record


class Basile(VectorLabeller):
    """Equations 3.1 to 3.3: the cosine of a gloss's vector and the mean of the window's words."""

    def __init__(self, inventory: Inventory, lexicon: Lexicon, settings: LabellerSettings) -> None:
        self.inventory, self.settings, self.calibration = inventory, settings, settings.name
        self.embeddings = load_embeddings(settings.vectors, lexicon)
        glosses = digest(self.embeddings.identity, sorted(set(settings.expand)))
        self.identity = digest(settings.name, glosses, settings.window, settings.relevant)
        self._senses = LazyMatrix(
            f"averages-{inventory.identity}-{glosses}",
            len(inventory.sense_table),
            self.embeddings.width,
            self._average_glosses,
        )

    def choose(self, relevance: Floats, in_window: Bools) -> Bools:
        """Given senses by words, mark the words that make each sense's context vector."""
        return in_window

    def sense_vectors(self, senses: Ints) -> Floats:
        """Each row is the mean of the gloss's words (equation 3.2), at length one."""
        return self._senses.ensure(senses, "Averaging glosses")

    def score_records(self, records: Sequence[Record]) -> list[Floats]:
        """Score all the senses of all the words of a sentence in a few matrix products."""
        pieces, window, vectors = [], self.settings.window, self.vectors_for(records)
        for record in records:
            cuts = [(sentence.start, sentence.end) for sentence in record.sentences]
            starts, words = self.embeddings.embed(record.text, cuts, lemmas=True)
            for sentence in record.sentences:
                if asked := [found for found in sentence.occurrences if found.needs_scores]:
                    spans = np.searchsorted(starts, [(found.start, found.end) for found in asked])
                    low = max(int(spans.min()) - window, 0)
                    high = min(int(spans.max()) + window, len(words))
                    at, left, right = np.arange(low, high), spans[:, :1], spans[:, 1:]
                    near = (
                        (at >= left - window)
                        & (at < right + window)
                        & ((at < left) | (at >= right))
                    )
                    rows = [vectors[f.word.first : f.word.first + f.word.size] for f in asked]
                    in_window = np.repeat(near, [found.word.size for found in asked], axis=0)
                    pieces.append(self._cosines(np.concatenate(rows), words[low:high], in_window))
        return pieces

    def _cosines(self, senses: Floats, words: Floats, in_window: Bools) -> Floats:
        """Return each unit sense vector's cosine with the sum of the words chosen for it.

        The sums themselves are never formed. No words give zero.
        """
        products, overlaps = np.vecdot(senses[:, None], words), words @ words.T
        relevance = products / np.sqrt(np.maximum(overlaps.diagonal(), 1e-24))  # equation 3.4
        chosen = self.choose(relevance, in_window).astype(np.float32)
        squared_lengths = np.vecdot(np.vecdot(chosen[:, None], overlaps), chosen)
        cosines: Floats = np.vecdot(products, chosen) / np.sqrt(np.maximum(squared_lengths, 1e-24))
        return cosines

    def _average_glosses(self, senses: Ints) -> Floats:
        def average(texts: list[str]) -> Floats:
            words = [self.embeddings.embed(t, [(0, len(t))], lemmas=False)[1] for t in texts]
            return unit(np.concatenate(words).sum(axis=0))

        glosses = self._gloss_texts(senses)
        is_slow = self.settings.vectors.startswith(ENCODER_PREFIX)
        return np.array(in_threads(average, glosses) if is_slow else list(map(average, glosses)))

    def _gloss_texts(self, senses: Ints) -> list[list[str]]:
        expand, glosses = self.settings.expand, []
        for concept in self.inventory.concepts(self.inventory.column("concept")[senses]):
            texts = [concept.definition, *(concept.examples if "examples" in expand else ())]
            linked = concept.hypernyms * ("hypernyms" in expand)
            linked += concept.hyponyms * ("hyponyms" in expand)
            if "synonyms" in expand:
                texts.append(", ".join(concept.synonyms))
                linked += concept.equivalents
            glosses.append(
                texts + [c.definition for c in self.inventory.concepts(linked)] if linked else texts
            )
        return glosses


class Hrwe(Basile):
    """Equations 3.4 to 3.6: each sense keeps the words most related to it."""

    def choose(self, relevance: Floats, in_window: Bools) -> Bools:
        """Take the Tr most relevant words."""
        return top_words(relevance, in_window, self.settings.relevant)


def top_words(merit: Floats, allowed: Bools, count: int) -> Bools:
    """Mark in each row the `count` allowed words of highest merit. The earlier wins a tie."""
    order = np.argsort(np.where(allowed, -merit, np.inf), axis=1, kind="stable")
    chosen = np.zeros(merit.shape, bool)
    chosen[np.arange(len(merit))[:, None], order[:, :count]] = True
    return chosen & allowed
