"""A labeller's scores as mining and tagging use them: for every sense that an answer can have."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from wsd_lib.inventory import Inventory
from wsd_lib.inventory.compiled import Origin
from wsd_lib.inventory.unlisted import OpenInventory, unlisted_among
from wsd_lib.labellers.base import Labeller
from wsd_lib.labellers.calibration import Calibrator
from wsd_lib.support.arrays import Floats, Ints, normalise, spread
from wsd_lib.text.records import Occurrence, Record, Sentence

if TYPE_CHECKING:
    from wsd_lib.labellers.contextual.labeller import Contextual
    from wsd_lib.labellers.unlisted import HiddenRivals

NEVER = 10.0  # a score this far below the others never wins
UNLISTED_PRIOR = 0.25  # of "none of these", beside the word's average sense
MAX_PREPARED = 20_000  # a larger glossary's glosses are encoded only as their words occur


class Scorer:
    """Adds "none of these" to a labeller's scores, and rules out senses by their spelling.

    The calibrator's inventory is the one with that sense. Only the contextual labeller can tell
    how likely it is. Under any other it comes from a table, a definition or a correction alone.
    """

    taught: Sequence[int] = ()  # the numbers of the words that have a user's labels

    def __init__(self, labeller: Labeller | None, calibrator: Calibrator) -> None:
        self.labeller, self.calibrator = labeller, calibrator
        self.inventory: Inventory = calibrator.inventory
        self.rivals: HiddenRivals | None = None
        self.contextual: Contextual | None = None
        if labeller:
            from wsd_lib.labellers import unlisted
            from wsd_lib.labellers.contextual import labeller as contextual

            if isinstance(labeller, contextual.Contextual):
                self.contextual = labeller
                if isinstance(self.inventory, OpenInventory):
                    self.rivals = unlisted.HiddenRivals(labeller)

    def prepare(self, words: Sequence[int]) -> None:
        """Encode what these words need, so that workers only read it."""
        if self.labeller is None:
            return
        listed = self.labeller.inventory
        own = (
            [n for n in words if listed.is_own_word(listed.word_at(n))]
            if Origin.OWN in listed.origin
            else []
        )
        if len(own) > MAX_PREPARED:
            words = sorted(set(words).difference(own))
        self.labeller.prepare(words)
        if self.rivals and isinstance(self.inventory, OpenInventory):
            opened = np.array(words, int)[self.inventory.is_open[list(words)]]
            self.rivals.prepare(list(map(self.labeller.inventory.word_at, opened.tolist())))

    def is_scored(self, found: Occurrence) -> bool:
        """Return whether the context has anything to decide. An only sense may have a rival."""
        return found.needs_scores or self.inventory.word_at(found.word.number).size > 1

    def cues(self, records: Sequence[Record]) -> Floats:
        """Return the cues of each occurrence that `is_scored`. Only `contextual` has any."""
        if not self.contextual:
            count = sum(self.is_scored(one) for record in records for one in record.occurrences)
            return np.zeros((count, 1, 0), np.float32)

        def asked(sentence: Sentence) -> Sentence:
            found = [replace(o, is_contested=self.is_scored(o)) for o in sentence.occurrences]
            return replace(sentence, occurrences=found)

        wanted = [r for r in records if any(map(self.is_scored, r.occurrences))]
        return self.contextual.cues([Record(r.text, [*map(asked, r.sentences)]) for r in wanted])

    def score(self, records: Sequence[Record], cues: Floats | None = None) -> Floats:
        """Return a ragged array with a score for each sense of each occurrence.

        A caller that needs the `cues` too gives them, so that the text is encoded once.
        """
        found = [one for record in records for one in record.occurrences]
        senses, bounds = self.inventory.candidates([one.word.number for one in found])
        scores, is_unlisted = (
            np.zeros(len(senses), np.float32),
            unlisted_among(self.inventory, senses),
        )
        if self.contextual and (cues is not None or is_unlisted.any()):
            cues = self.cues(records) if cues is None else cues
            self._score_cues(self.contextual, records, cues, scores, bounds)
        else:
            if self.labeller:
                scores[~is_unlisted] = self.labeller.score(records)
            for at, one in enumerate(found):
                if one.excluded:
                    scores[bounds[at] + np.array(one.excluded)] -= NEVER
        return scores

    def _score_cues(
        self,
        labeller: "Contextual",
        records: Sequence[Record],
        cues: Floats,
        scores: Floats,
        bounds: Ints,
    ) -> None:
        scale, rivals = self.calibrator.scale, self.rivals
        uses = [(r, s, one) for r in records for s in r.sentences for one in s.occurrences]
        asked = {at: one.word for at, (_, _, one) in enumerate(uses) if self.is_scored(one)}
        senses, _ = labeller.inventory.candidates([word.number for word in asked.values()])
        vectors = labeller.sense_vectors(senses)
        weights = labeller.cue_weights[[int(word.pos == "verb") for word in asked.values()]]
        for at, query in zip(asked, (weights @ cues).reshape(len(asked), -1), strict=True):
            word, own = uses[at][2].word, scores[bounds[at] : bounds[at + 1]]
            listed = own[: word.size]
            listed[:] = np.vecdot(vectors[word.first : word.first + word.size], query)
            listed[list(uses[at][2].excluded)] -= NEVER
            if rivals and len(own) > word.size and (query.any() or word.size == 1):
                odds = rivals.log_odds(*uses[at], query, listed) if query.any() else -NEVER / 2
                own[-1] = (
                    np.logaddexp.reduce(scale * listed) + odds - np.log(UNLISTED_PRIOR)
                ) / scale


def prior_of(
    calibrator: Calibrator, senses: Ints, bounds: Ints, scores: Floats | None = None
) -> Floats:
    """Like `Calibrator.prior`, with the same small place for "none of these" in every word."""
    prior, is_unlisted = (
        calibrator.prior(senses, bounds, scores),
        unlisted_among(calibrator.inventory, senses),
    )
    if not is_unlisted.any():
        return prior
    listed = spread(np.add.reduceat(~is_unlisted, bounds[:-1], dtype=float), bounds)
    return normalise(
        np.where(is_unlisted, UNLISTED_PRIOR / listed, normalise(prior * ~is_unlisted, bounds)),
        bounds,
    )
