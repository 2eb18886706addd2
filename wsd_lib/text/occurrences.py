"""A batch's occurrences as columns, for the steps that work on all of them at once."""

from collections.abc import Sequence

import numpy as np

from wsd_lib.text.units import Record


class Occurrences:
    """Those of some records, in order. Each is known by its number among them."""

    def __init__(self, records: Sequence[Record]) -> None:
        self.records = records
        # The sentences that have any: the number of each one's record, and its number there.
        self.places = [
            (owner, at)
            for owner, record in enumerate(records)
            for at, sentence in enumerate(record.sentences)
            if sentence.occurrences
        ]
        self.sentences = [records[owner].sentences[at] for owner, at in self.places]
        self.each = [one for sentence in self.sentences for one in sentence.occurrences]
        self.words = np.array([one.word.number for one in self.each], np.int64)
        # By occurrence: its number in `sentences`, and in `records`.
        sizes = [len(sentence.occurrences) for sentence in self.sentences]
        self.sentence = np.arange(len(sizes)).repeat(sizes)
        self.record = np.array([owner for owner, _ in self.places], np.int64)[self.sentence]

    def __len__(self) -> int:
        return len(self.each)
