"""How far a record is of the kind that a table was mined from, judged by its words alone."""

import numpy as np

from wsd_lib.rules.table import RuleTable
from wsd_lib.support.arrays import Floats, Ints

MIN_WORDS = 2000  # in the table; fewer say too little of its corpus
MOST_ODDS = 3.0  # from one word
HEAD_START = 1.5  # log odds, as if of one more word, so that a short text is not doubted at once
SHARPNESS = 5.0


class Resemblance:
    """Compares how often the corpus has each word with how often the dictionary's makers saw it."""

    def __init__(self, table: RuleTable) -> None:
        inventory, mined = table.inventory, table.shares.sentences
        general = np.add.reduceat(inventory.column("count"), inventory.bounds[:-1]) + 1.0
        is_mined, self.odds = mined > 0, np.zeros(len(mined))
        self.is_known = is_mined.sum() >= MIN_WORDS
        own, usual = (counts[is_mined] / counts[is_mined].sum() for counts in (mined, general))
        self.odds[is_mined] = np.log(own / usual).clip(-MOST_ODDS, MOST_ODDS)

    def __call__(self, words: Ints, records: Ints) -> Floats:
        """Return a weight from 0 to 1 for each word, given the number of its record."""
        if not self.is_known:
            return np.ones(len(words))
        means = (np.bincount(records, self.odds[words]) + HEAD_START) / (np.bincount(records) + 1)
        weights: Floats = 1 / (1 + np.exp(-SHARPNESS * means))
        return weights[records]
