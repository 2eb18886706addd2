"""The few fitted numbers that turn scores, priors and rules into probabilities."""

from functools import cache, cached_property
from importlib.resources import files

import msgspec
import numpy as np

from wsd_lib.arrays import Floats, Ints, softmax
from wsd_lib.inventory import Inventory
from wsd_lib.portable import Portable

FILE = "weights/calibration.json"


class Calibration(msgspec.Struct, frozen=True):
    """One labeller's weights, as `benchmarks/fit_weights.py` writes them."""

    scale: float  # of the labeller's score, beside the dictionary's prior
    scale_alone: float  # the same, with no such prior
    count: float  # of log(count + 1)
    rank: float  # of -log(rank)
    rules: float  # of the summed weights of the matching rules
    cues: list[list[float]] = []  # the contextual labeller's, for plain and adapted senses


@cache
def calibration_for(name: str) -> Calibration:
    """Return the weights of a labeller, or those of `none` for a table used alone."""
    stored = files("wsd_lib.labellers").joinpath(FILE).read_bytes()
    return msgspec.json.decode(stored, type=dict[str, Calibration])[name]


class Odds(Portable):
    """Puts a labeller's scores and the dictionary's prior on one scale, that of log odds."""

    def __init__(self, inventory: Inventory, name: str, prior: bool) -> None:
        calibration = calibration_for(name)
        self.inventory, self.calibration = inventory, calibration
        # A glossary without counts has no prior: the order of its rows means nothing.
        self.has_prior = prior and bool(inventory.column("count").any())
        self.scale = calibration.scale if self.has_prior else calibration.scale_alone

    def prior(self, senses: Ints, bounds: Ints) -> Floats:
        """Return the dictionary's probability of each candidate sense."""
        return softmax(self._logits[senses], bounds)

    @cached_property
    def _logits(self) -> Floats:
        counts, ranks = self.inventory.column("count"), self.inventory.column("rank")
        weights = self.calibration
        logits: Floats = weights.count * np.log1p(counts) - weights.rank * np.log(ranks, dtype=float)
        return logits * self.has_prior
