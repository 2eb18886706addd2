"""Topic rules: the words that are commoner around a sense than in the corpus at large.

A rule's weight is the smoothed log of that ratio. A sense with many rules would gain from any
sentence, so each also has a rule for `*`, which takes back what a random word gains on average.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from wsd_lib.inventory.unlisted import unlisted_among
from wsd_lib.mining.background import Background, split_topics
from wsd_lib.mining.collocation_counts import extremes
from wsd_lib.mining.labels import Uses
from wsd_lib.mining.selection import lemmas_of, table_rows
from wsd_lib.mining.shares import WordShares
from wsd_lib.rules.schemas import MINED
from wsd_lib.rules.sealing import unseal
from wsd_lib.rules.templates import ANY_TOPIC, TOPIC
from wsd_lib.support.arrays import Ints, rank_in_runs, spread

UNIT = 100  # labels are counted in whole hundredths, which add up alike in any order
MENTION_WORTH = 0.5  # of a record that has only another name of the sense
MIN_GIVEN, MIN_GUESSED = 1.0, 1.25  # records behind a rule
# Every sense starts with so many topics of the corpus at large, or this share of a small one's.
SMOOTHING, MOST_SMOOTHING = 2000, 0.1
UNLISTED_WORTH = 0.55  # "none of these" is many meanings, so its topics say less
GUESSED_SHARE = 0.25  # of `rules.topics`, for a sense that has only guessed labels
TAKEN_BACK = 1.5  # of a random word's gain, where rules rest on single records and overrate them


def topic_rules(sample: Uses, word_shares: WordShares, background: Background) -> pa.Table:
    """Return the rules of the words whose sampled uses these are."""
    uses = sample.only(sample.opens_record & word_shares.counted(sample))
    if not len(uses.rows):
        return MINED.empty_table()
    inventory = uses.calibrator.inventory
    owners, texts, points = split_topics(uses.rows)
    encoded = texts.dictionary_encode()
    numbers, vocabulary = encoded.indices.to_numpy(), encoded.dictionary
    edges = np.searchsorted(owners, np.arange(len(uses.rows) + 1))
    shape = len(uses.rows), len(vocabulary)
    labels = _labels(uses, word_shares)
    counts = labels @ csr_array((np.ones(len(owners), np.int32), numbers, edges), shape)
    cells = np.flatnonzero(counts.data >= min(MIN_GIVEN, MIN_GUESSED) * UNIT)
    senses = np.searchsorted(counts.indptr, cells, side="right") - 1
    topics, count = counts.indices[cells], counts.data[cells] / UNIT
    words = np.searchsorted(inventory.bounds, senses, side="right") - 1

    distinct, places = np.unique(topics, return_inverse=True)
    usual = background.shares(vocabulary.take(distinct))[places]
    size = (counts @ np.ones(len(vocabulary)))[senses] / UNIT
    smoothing = min(SMOOTHING, MOST_SMOOTHING * background.size)
    weight = np.log((count / usual + smoothing) / (size + smoothing))
    is_given = word_shares.is_given(senses)
    kept = np.flatnonzero((weight > 0) & (count >= np.where(is_given, MIN_GIVEN, MIN_GUESSED)))
    names = vocabulary.take(topics[kept])
    if points is not None:
        pairs, key_of = np.unique(
            uses.words[owners].astype(np.int64) * len(vocabulary) + numbers, return_inverse=True
        )
        wanted = np.searchsorted(pairs, (words * len(vocabulary) + topics)[kept])
        names = _opened(names, *(own.take(wanted) for own in extremes(key_of, points, points)))
    lemmas = lemmas_of(inventory, words[kept])
    is_other = pc.not_equal(names, lemmas).fill_null(False)
    kept, names = kept[is_other.to_numpy(zero_copy_only=False)], names.filter(is_other)

    order = np.lexsort([_ranks(names), -(count * weight)[kept], senses[kept]])
    most = uses.settings.rules.topics * np.where(is_given[kept][order], 1, GUESSED_SHARE)
    order = order[rank_in_runs(senses[kept][order]) < most]
    kept, names = kept[order], names.take(order)
    senses, weight = senses[kept], weight[kept]
    weight *= np.where(unlisted_among(inventory, senses), UNLISTED_WORTH, 1)
    own, first_of = np.unique(senses, return_inverse=True)
    taken_back = -np.bincount(
        first_of, weight * usual[kept] * np.where(is_given[kept], TAKEN_BACK, 1)
    )
    records = np.rint(labels.sum(axis=1)[own] / UNIT).clip(1)
    total = _of_words(counts, inventory.bounds, words[kept], topics[kept])
    senses = np.concatenate([senses, own])
    return table_rows(
        inventory,
        senses,
        kind=pa.repeat(TOPIC, len(senses)),
        template=pa.repeat(TOPIC, len(senses)),
        collocation=pa.concat_arrays([names, pa.repeat(ANY_TOPIC, len(own))]),
        count=np.concatenate([np.rint(count[kept]), records]),
        total=np.concatenate([np.rint(total / UNIT), records]),
        weight=np.concatenate([weight, taken_back]),
        basis=word_shares.basis(senses),
    )


def _labels(uses: Uses, word_shares: WordShares) -> csr_array:
    """Return senses by rows: how much of each row goes to each sense, in `UNIT`s."""
    worth = spread(np.where(uses.is_mention, MENTION_WORTH, 1), uses.bounds)
    units = np.rint(uses.chances(word_shares.prior) * worth * UNIT).astype(np.int32)
    rows, is_some = spread(np.arange(len(uses.rows)), uses.bounds), units > 1
    shape = len(word_shares.prior), len(uses.rows)
    return csr_array((units[is_some], (uses.senses[is_some], rows[is_some])), shape)


def _of_words(counts: csr_array, bounds: Ints, words: Ints, topics: Ints) -> Ints:
    """Return each pair's count, added up over the word's senses."""
    ones, senses = np.ones(bounds[-1], np.int32), np.arange(bounds[-1])
    summed = csr_array((ones, senses, bounds)) @ counts
    summed.sort_indices()
    totals: Ints = summed[words, topics] if len(words) else words
    return totals


def _ranks(names: pa.Array) -> Ints:
    encoded = names.dictionary_encode()
    ranks: Ints = pc.rank(encoded.dictionary).take(encoded.indices).to_numpy()
    return ranks


def _opened(sealed: pa.Array, least: pa.Array, greatest: pa.Array) -> pa.Array:
    """Return the topics, with null for those that only one record has."""
    texts = map(unseal, sealed.to_pylist(), least.to_pylist(), greatest.to_pylist())
    return pa.array([text and text.partition(":")[2] for text in texts], pa.string())
