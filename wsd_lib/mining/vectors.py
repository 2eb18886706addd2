"""Sense vectors: the mean of a sense's sentences, less what they are to be told from."""

from itertools import pairwise

import numpy as np
import pyarrow as pa

from wsd_lib.labellers.sentence_vectors import STEPS
from wsd_lib.mining.background import Background, unpack_vectors
from wsd_lib.mining.labels import Uses
from wsd_lib.mining.selection import table_rows
from wsd_lib.mining.shares import WordShares
from wsd_lib.mining.topics import UNIT
from wsd_lib.rules.schemas import MINED
from wsd_lib.support.arrays import changes

SMOOTHING = 2.5  # sentences' worth of no direction that every sense starts with
MIN_GUESSES = 50  # of a word; fewer only repeat the labeller


def sense_vectors(sample: Uses, word_shares: WordShares, background: Background) -> pa.Table:
    """Return a row with a `vector` for each sense that has enough labelled sentences.

    Definitions may show one sense alone, so that is told from the corpus at large. Guessed senses
    are told from their word's other uses.
    """
    uses = sample.only(word_shares.counted(sample) & sample.rows["vector"].is_valid().to_numpy())
    if not len(uses.rows) or background.centre is None:
        return MINED.empty_table()
    inventory, vectors = uses.calibrator.inventory, unpack_vectors(uses.rows["vector"])
    labels, senses, rows = uses.chances(word_shares.prior), [], []
    for start, end in pairwise([*np.flatnonzero(changes(uses.words)).tolist(), len(uses.rows)]):
        word, own = inventory.word_at(int(uses.words[start])), vectors[start:end].astype(np.int64)
        is_defined = word_shares.is_defined(np.array(word.first))
        if not is_defined and len(own) < MIN_GUESSES:
            continue
        # Whole numbers, whose product no BLAS kernel rounds.
        shares = np.rint(labels[uses.bounds[start] : uses.bounds[end]] * UNIT).astype(np.int64)
        shares, centre = (
            shares.reshape(-1, word.size).T,
            background.centre if is_defined else own.mean(axis=0),
        )
        sizes = shares.sum(axis=1, keepdims=True)
        means = (shares @ own - sizes * centre) / (sizes + SMOOTHING * UNIT) / STEPS
        for place in np.flatnonzero(sizes >= UNIT).tolist():
            senses.append(word.first + place)
            rows.append(
                np.append(means[place], np.vecdot(means[place], centre) / STEPS)
                .astype("<f4")
                .tobytes()
            )
    return table_rows(inventory, np.array(senses), vector=rows) if senses else MINED.empty_table()
