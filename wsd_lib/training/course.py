"""What thin layers learn on: raw sentences in word pieces, and the senses of each piece."""

from collections.abc import Iterable
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from wsd_lib.disambiguator import Disambiguator
from wsd_lib.labellers.contextual.labeller import Contextual
from wsd_lib.support.arrays import Floats, Ints
from wsd_lib.text.records import split_record

MOST_SENSES = 48  # of one piece


class Course(NamedTuple):
    """A piece has the senses of every word that it can be, whatever the part of speech."""

    texts: list[Ints]
    candidates: Ints  # for each piece of the vocabulary, rows of `senses` and then -1
    senses: Floats  # the mean of each one's plain and adapted vector


def course_of(records: Iterable[str], teacher: Disambiguator) -> Course:
    """Return the records' distinct sentences and the dictionary's examples."""
    labeller, inventory = teacher.labeller, teacher.inventory
    assert isinstance(labeller, Contextual)
    tokenizer = labeller.model.encoder.tokenizer
    sentences = {text[s.start : s.end] for text in records for s in split_record(text).sentences}
    sentences.update(*inventory.concept_table["examples"].to_pylist())
    texts = [np.array(tokenizer.encode(text).ids, np.int32) for text in sorted(sentences)]
    candidates = np.full((tokenizer.get_vocab_size(), MOST_SENSES), -1)
    for piece, number in tokenizer.get_vocab().items():
        readings = dict.fromkeys(teacher.reader.lexicon.readings(piece))
        words = [word for pair in readings if (word := inventory.word(*pair)) and word.size > 1]
        by_rank = zip_longest(*(range(word.first, word.first + word.size) for word in words))
        own = [sense for rank in by_rank for sense in rank if sense is not None][:MOST_SENSES]
        candidates[number, : len(own)] = own
    senses = np.unique(candidates[candidates >= 0])
    vectors = labeller.sense_vectors(senses)[senses].reshape(len(senses), 2, -1).mean(axis=1)
    return Course(texts, np.where(candidates < 0, -1, np.searchsorted(senses, candidates)), vectors)
