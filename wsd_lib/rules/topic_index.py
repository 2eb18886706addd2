"""Topic rules, matched for a whole batch at once."""

from collections.abc import Sequence
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from wsd_lib.results import Rule
from wsd_lib.rules.columns import RuleColumns
from wsd_lib.rules.templates import ANY_TOPIC
from wsd_lib.support.arrays import Floats, Ints, bounds_of, changes, ranges, spread


class TopicMatches(NamedTuple):
    """An entry for each rule that matches an occurrence."""

    owners: Ints  # the occurrence, in rising order
    places: Ints  # of the rule's sense in its word, from 0
    shares: Floats  # what the rule adds to that sense's evidence
    rows: Ints  # of the table

    def joined(self, other: "TopicMatches") -> "TopicMatches":
        """Return the entries of both."""
        both = [np.concatenate(pair) for pair in zip(self, other, strict=True)]
        order = both[0].argsort(stable=True)
        return TopicMatches(*(column[order] for column in both))


class TopicIndex:
    """Some rows of a table, sorted by word and topic."""

    def __init__(self, columns: RuleColumns, rows: Ints) -> None:
        self.columns, (texts, topics) = columns, columns.collocation
        used = np.flatnonzero(np.bincount(topics := topics[rows]))
        self.numbers = dict(zip(texts[used].tolist(), used.tolist(), strict=True))
        self.width = len(texts)
        keys = columns.words[rows].astype(np.int64) * self.width + topics
        order = np.argsort(keys, kind="stable")
        firsts = np.flatnonzero(changes(keys := keys[order]))
        self.keys, self.edges, self.rows = keys[firsts], np.append(firsts, len(keys)), rows[order]
        self.has_rules = np.bincount(columns.words[rows], minlength=len(columns.bounds)) > 0

    def __len__(self) -> int:
        return len(self.rows)

    def match(self, words: Ints, sentences: Ints, topics: Sequence[Sequence[str]]) -> TopicMatches:
        """Match occurrences, given each one's word and sentence, and each sentence's topics.

        Every topic also matches `*`. Words of one sentence are no independent witnesses, so the
        weights are divided by the root of their number.
        """
        named = chain.from_iterable((*own, ANY_TOPIC) for own in topics)
        known = np.fromiter(map(self.numbers.get, named, repeat(self.width - 1)), np.int64)
        sizes = np.fromiter(map(len, topics), np.int64)
        bounds = bounds_of((sizes[sentences] + 1) * self.has_rules[words])
        asked = known[ranges(bounds_of(sizes + 1)[sentences], bounds)]
        owners = spread(np.arange(len(words)), bounds)
        keys = words[owners] * self.width + asked
        order, groups = keys.argsort(), np.empty_like(keys)
        groups[order] = self.keys.searchsorted(keys[order])  # in order, it stays in the cache
        hits = np.flatnonzero(self.keys.take(groups, mode="clip") == keys)
        firsts, owners = self.edges[groups[hits]], owners[hits]
        others = np.maximum(sizes[sentences[owners]] - 1, 0)  # one topic is the word itself
        times = np.where(asked[hits] == self.numbers.get(ANY_TOPIC, -1), others, 1)
        bounds = bounds_of(self.edges[groups[hits] + 1] - firsts)
        rows, roots = self.rows[ranges(firsts, bounds)], np.sqrt(np.maximum(others, 1))
        shares = self.columns.weight[rows] * spread(times, bounds) / spread(roots, bounds)
        return TopicMatches(spread(owners, bounds), self.columns.places(rows), shares, rows)

    def rules(self, matches: TopicMatches, chosen: Ints) -> list[Rule]:
        """Return some of the matches as rules."""
        return self.columns.rules(matches.rows[chosen])
