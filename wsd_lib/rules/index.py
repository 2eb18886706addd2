"""Looking up the collocations of a whole batch among a table's rules."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from wsd_lib.results import Rule
from wsd_lib.rules.columns import RuleColumns, Texts
from wsd_lib.rules.table import PINNED
from wsd_lib.rules.templates import TEMPLATES
from wsd_lib.support.arrays import Bools, Floats, Ints, bounds_of, ranges, spread, taken

Keys = NDArray[np.uint64]

# Occurrences for which only their own words' rows are hashed, and what a call counts for itself.
PATIENCE, CALL = 500, 150
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # odd, with bits that look random


class Matches(NamedTuple):
    """An entry for each rule that matches an occurrence."""

    columns: RuleColumns
    owners: Ints  # the occurrence
    rows: Ints  # of the table
    shares: Floats  # what the rule adds to its sense's evidence

    @property
    def places(self) -> Ints:
        """Where each rule's sense stands in its word's entry, from 0."""
        return self.columns.places(self.rows)

    @property
    def is_pinned(self) -> Bools:
        """Marks the corrections."""
        return self.columns.origin.equal(PINNED, self.rows)

    def only(self, chosen: Ints | Bools) -> "Matches":
        """Return some of the entries."""
        return Matches(self.columns, self.owners[chosen], self.rows[chosen], self.shares[chosen])

    def joined(self, other: "Matches") -> "Matches":
        """Return these entries, and then the other's."""
        return Matches(self.columns, *map(np.concatenate, zip(self[1:], other[1:], strict=True)))

    def summed(self, bounds: Ints) -> Floats:
        """Return the shares by sense, as a ragged array."""
        return np.bincount(bounds[self.owners] + self.places, self.shares, bounds[-1]).astype(float)

    def strongest_first(self) -> "Matches":
        """Sort by occurrence, and then by falling share."""
        return self.only(np.lexsort([-self.shares, self.owners]))

    def rules(self) -> list[Rule]:
        """Return each entry's rule."""
        return self.columns.rules(self.rows)


def hashes_of(texts: Iterable[str]) -> Keys:
    """Return hashes that hold in this process, which is as long as an index lives."""
    return np.fromiter(map(hash, texts), np.int64).view(np.uint64)


def keys_of(template: str, words: Ints, parts: Sequence[Keys]) -> Keys:
    """Return a hash of each word with its collocation, given the hashes of the parts."""
    keys = words.astype(np.uint64) + hashes_of([template])
    for part in parts:
        keys *= _MIXER
        keys += part
    return keys


class HashTable:
    """Holds rows by their keys, which may repeat."""

    def __init__(self, keys: Keys, rows: Ints) -> None:
        self._mask = np.uint64(2 ** len(keys).bit_length() - 1)
        buckets = self._buckets(keys)
        order = np.sort(buckets << 32 | np.arange(len(keys))).astype(np.int32)  # the low half
        self._keys, self._rows = keys[order], rows[order]
        self._edges = bounds_of(np.bincount(buckets, minlength=int(self._mask) + 1)).astype("i4")

    def find(self, keys: Keys) -> tuple[Ints, Ints]:
        """Return an entry for each row that has one of these keys: the key's place, and the row."""
        buckets = self._buckets(keys)
        firsts = self._edges[buckets]
        bounds = bounds_of(self._edges[buckets + 1] - firsts)
        asked, places = spread(np.arange(len(keys)), bounds), ranges(firsts, bounds)
        hits = np.flatnonzero(self._keys[places] == keys[asked])
        return asked[hits], self._rows[places[hits]]

    def _buckets(self, keys: Keys) -> Ints:
        buckets: Ints = (keys & self._mask).view(np.int64)
        return buckets


class RuleIndex:
    """Some rows of a table, which are given by template."""

    def __init__(self, columns: RuleColumns, given: Mapping[str, Ints]) -> None:
        self.columns, self._asked = columns, 0
        self.templates = {name: rows.astype(np.int32) for name, rows in given.items() if len(rows)}

    def for_words(self, words: Ints) -> HashTable:
        """Return at least these words' rows. The first few do not wait for all the others."""
        self._asked += CALL + len(words)
        if self._asked > PATIENCE or "whole" in vars(self):
            return self.whole
        is_wanted = np.isin(self.columns.words, words, kind="table")
        return self._hashed({name: rows[is_wanted[rows]] for name, rows in self.templates.items()})

    @cached_property
    def whole(self) -> HashTable:
        """All the rows."""
        return self._hashed(self.templates)

    def _hashed(self, given: Mapping[str, Ints]) -> HashTable:
        keys = [self._keys_of(name, rows) for name, rows in given.items() if len(rows)]
        return HashTable(
            np.concatenate([np.zeros(0, np.uint64), *keys]),
            np.concatenate([np.zeros(0, np.int32), *given.values()]),
        )

    def _keys_of(self, template: str, rows: Ints) -> Keys:
        """Each distinct collocation is parsed once."""
        columns = self.columns
        places, texts = columns.collocation.places[rows], columns.collocation.dictionary
        used = np.flatnonzero(np.bincount(places))
        parsed = pc.extract_regex(taken(texts, used), TEMPLATES[template].pattern.pattern)
        parts = np.zeros((parsed.type.num_fields, len(texts) + 1), np.uint64)
        for hashes, part in zip(parts, map(Texts.of, parsed.flatten()), strict=True):
            hashes[used] = hashes_of(part.distinct)[part.places]  # a misfit has that of None
        return keys_of(template, columns.words[rows], [own[places] for own in parts])
