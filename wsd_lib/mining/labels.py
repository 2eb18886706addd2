"""Each stored use's label: the one that its record gives, or else the labeller's guess."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wsd_lib.inventory.unlisted import unlisted_among
from wsd_lib.labellers.calibration import Calibrator
from wsd_lib.labellers.given import LABELS, SYNONYMS
from wsd_lib.labellers.scorer import NEVER
from wsd_lib.rules.schemas import MENTION
from wsd_lib.settings import Settings
from wsd_lib.support.arrays import Bools, Floats, Ints, argmax, flat, softmax, spread


@dataclass(frozen=True)
class Uses:
    """Distinct rows of `OCCURRENCES`, sorted by word and sentence, as the settings read them."""

    rows: pa.Table
    calibrator: Calibrator
    settings: Settings

    def only(self, kept: Bools) -> "Uses":
        """Return the marked rows."""
        rows = self.rows if kept.all() else self.rows.filter(kept).combine_chunks()
        return Uses(rows, self.calibrator, self.settings)

    def logits(self, prior: Floats) -> Floats:
        """Return the candidates' log odds under a prior by sense number."""
        logits = self.calibrator.scale * self.scores + np.log(prior[self.senses])
        if (is_given := self.given >= 0).any():
            logits[spread(is_given, self.bounds)] = -np.inf
            logits[(self.bounds[:-1] + self.given)[is_given]] = 0
        return logits

    def chances(self, prior: Floats) -> Floats:
        """Return the same as probabilities."""
        return softmax(self.logits(prior), self.bounds)

    def label(self, prior: Floats) -> tuple[Floats, Ints]:
        """Return the probabilities, and where each row has its best."""
        logits = self.logits(prior)
        return softmax(logits, self.bounds), argmax(logits, self.bounds)

    def rest_on(self, basis: str) -> Bools:
        """Mark the rows with a given label of this basis."""
        marks: Bools = (self.given >= 0) & pc.equal(self.rows["basis"], basis).fill_null(
            False
        ).to_numpy()
        return marks

    @cached_property
    def words(self) -> Ints:
        """Each row's word."""
        words: Ints = self.rows["word"].to_numpy()
        return words

    @cached_property
    def senses(self) -> Ints:
        """The candidates' sense numbers, as a ragged array."""
        return self._candidates[0]

    @cached_property
    def bounds(self) -> Ints:
        """The bounds of `senses` and `scores`."""
        return self._candidates[1]

    @cached_property
    def scores(self) -> Floats:
        """The labeller's. In a closed inventory, "none of these" cannot win."""
        scores = flat(self.rows["scores"]).astype(np.float64)
        if self.settings.closed:
            is_unlisted = unlisted_among(self.calibrator.inventory, self.senses)
            is_scored = spread(
                np.add.reduceat(np.abs(scores) * ~is_unlisted, self.bounds[:-1]) > 0, self.bounds
            )
            scores[is_unlisted] = -NEVER * is_scored[is_unlisted]
        return scores

    @cached_property
    def is_mention(self) -> Bools:
        """Mark the rows that are no use of their word."""
        marks: Bools = pc.equal(self.rows["basis"], MENTION).fill_null(False).to_numpy()
        return marks

    @cached_property
    def opens_record(self) -> Bools:
        """Mark the rows that stand for their records."""
        marks: Bools = self.rows["topics"].is_valid().to_numpy()
        return marks

    @cached_property
    def given(self) -> Ints:
        """The place of each row's given sense, or -1."""
        inventory, places = self.calibrator.inventory, np.full(len(self.rows), -1)
        bases = [
            LABELS,
            *self.settings.rules.given,
            *[MENTION] * (SYNONYMS in self.settings.rules.given),
        ]
        rows = np.flatnonzero(pc.is_in(self.rows["basis"], pa.array(bases, pa.string())).to_numpy())
        pairs = list(
            zip(self.words[rows].tolist(), self.rows["given"].take(rows).to_pylist(), strict=True)
        )
        known = {
            (word, sense.key): place
            for word in {word for word, _ in pairs}
            for place, sense in enumerate(inventory.senses(inventory.word_at(word)))
        }
        places[rows] = [known.get(pair, -1) for pair in pairs]
        if self.settings.closed:
            places[unlisted_among(inventory, self.senses[self.bounds[:-1] + places.clip(0)])] = -1
        return places

    @cached_property
    def _candidates(self) -> tuple[Ints, Ints]:
        return self.calibrator.inventory.candidates(self.words)
