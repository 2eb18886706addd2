"""Scores that have learned from a user's labels."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wsd_lib.labellers import Labeller
from wsd_lib.labellers.calibration import Calibrator
from wsd_lib.labellers.scorer import Scorer
from wsd_lib.learning.lessons import key_of
from wsd_lib.learning.regression import Features
from wsd_lib.support.arrays import Floats
from wsd_lib.support.portable import Portable
from wsd_lib.text.records import Record

LABELLED = 60.0  # log odds for the sense that this very use was given


class Lesson(NamedTuple):
    """What one word has learned."""

    features: Features
    weights: Floats
    settled: dict[int, int]  # the place of each labelled use's sense, by `key_of`


class TaughtScorer(Scorer, Portable):
    """Adds what the labels say to the scores of their words. Other words' scores stay as they are.

    `units` has, by word number, the log odds that one unit of score is worth when tagging.
    """

    def __init__(
        self, labeller: Labeller, calibrator: Calibrator, lessons: Path, units: Mapping[int, float]
    ) -> None:
        super().__init__(labeller, calibrator)
        self.lessons, self.units, self.taught = lessons, units, list(units)

    def score(self, records: Sequence[Record], cues: Floats | None = None) -> Floats:
        """Return a ragged array with a score for each sense of each occurrence."""
        uses = [(record, found) for record in records for found in record.occurrences]
        words = [found.word.number for _, found in uses]
        if self.units.keys().isdisjoint(words):
            return super().score(records, cues)
        cues = self.cues(records) if cues is None else cues
        scores, (_, bounds) = super().score(records, cues), self.inventory.candidates(words)
        scored = (at for at, (_, found) in enumerate(uses) if self.is_scored(found))
        for row, at in enumerate(scored):
            if words[at] in self.units:
                # One at a time, since a larger product's rounding would depend on the batch.
                lesson, own = self._lesson(words[at]), Features.of([uses[at]], cues[row, None])
                gains = own.likeness(lesson.features)[0] @ lesson.weights
                if (place := lesson.settled.get(key_of(*uses[at]))) is not None:
                    gains -= LABELLED * (np.arange(len(gains)) != place)
                scores[bounds[at] : bounds[at + 1]] += gains / self.units[words[at]]
        return scores

    def _lesson(self, word: int) -> Lesson:
        if word not in self._loaded:
            with np.load(self.lessons / f"{word}.npz") as file:
                *features, weights, settled = file.values()
            self._loaded[word] = Lesson(Features(*features), weights, dict(settled.tolist()))
        return self._loaded[word]

    @cached_property
    def _loaded(self) -> dict[int, Lesson]:
        return {}
