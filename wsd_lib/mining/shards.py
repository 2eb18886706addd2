"""Cutting the second stage into tasks of bounded size, whose results follow each other in order.

Each word has a *home*: the task that makes its rows of the table. Homes hold runs of words in the
table's order, so nothing is sorted across them. A *frequent* word has too many occurrences for
one task. Its home gets only its sample, and its sentences are counted in *parts*.

Quotations stay in the store meanwhile. A row has the number of its `quote` instead.
"""

import math
import zlib
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wsd_lib.errors import WsdError
from wsd_lib.inventory import Inventory
from wsd_lib.mining.shares import SAMPLE
from wsd_lib.support.arrays import Bools, Ints, bounds_of, changes
from wsd_lib.support.columns import with_columns

HIGHEST = 2**63 - 1  # of the hashes
FILL = 2  # a home is filled to this fraction of a shard, and one word more
RULES_WORTH = 0.02  # to its home, of each of a frequent word's occurrences


@dataclass(frozen=True)
class Shards:
    """Where each word's rows go."""

    # By number: a word's `home`, its `parts` from the `first` on, and its sample's `last` hash.
    words: pa.Table
    homes: int
    parts: int

    @classmethod
    def of(
        cls, sizes: Ints, lasts: Mapping[int, int], inventory: Inventory, shard: int, cores: int
    ) -> "Shards":
        """Plan for words with these numbers of occurrences. `lasts` has the frequent ones."""
        parts, last = np.zeros(len(sizes), np.int64), np.full(len(sizes), HIGHEST)
        for word, own in lasts.items():
            parts[word], last[word] = -(-sizes[word] // shard), own
        words = map(inventory.word_at, np.flatnonzero(sizes).tolist())
        order = [word.number for word in sorted(words, key=lambda word: (word.lemma, word.pos))]
        loads = np.where(parts, np.minimum(sizes, SAMPLE) + RULES_WORTH * sizes, sizes)[order]
        before = np.cumsum(loads) - loads
        homes = np.zeros(len(sizes), np.int64)
        rounds = math.ceil(loads.sum() * FILL / shard / cores)
        turns = (before * rounds * cores // loads.sum()).astype(np.int64)
        homes[order] = changes(turns).cumsum(dtype=np.int64) - 1
        columns = {"home": homes, "parts": parts, "first": bounds_of(parts)[:-1], "last": last}
        return cls(pa.table(columns), int(homes.max()) + 1, int(parts.sum()))

    def home_of(self, rows: pa.Table) -> Ints:
        """Return each row's home."""
        return self._of(rows, "home")

    def is_frequent(self, rows: pa.Table) -> Bools:
        """Mark the rows of frequent words."""
        return self._of(rows, "parts") > 0

    def is_for_home(self, rows: pa.Table) -> Bools:
        """Mark the rows of frequent words' samples, and all other words' rows."""
        marks: Bools = rows["sentence"].to_numpy() <= self._of(rows, "last")
        return marks

    def part_of(self, rows: pa.Table) -> Ints:
        """Return the part of frequent words' occurrences. A sentence's copies share one."""
        return self._part(rows, rows["sentence"].to_numpy())

    def part_of_counts(self, counts: pa.Table) -> Ints:
        """Return the part that adds up each row's collocation."""
        texts = counts["collocation"].cast(pa.binary()).to_pylist()
        return self._part(counts, np.fromiter(map(zlib.crc32, texts), np.int64, len(texts)))

    def _part(self, rows: pa.Table, hashes: Ints) -> Ints:
        return self._of(rows, "first") + hashes % self._of(rows, "parts")

    def _of(self, rows: pa.Table, name: str) -> Ints:
        values: Ints = self.words[name].take(rows["word"]).to_numpy()
        return values


def without_quotes(rows: pa.Table) -> pa.Table:
    """Return occurrences with only a mark in place of `example`."""
    return rows.append_column("is_quoted", rows["example"].is_valid()).drop_columns("example")


def with_stand_ins(tables: list[pa.Table]) -> pa.Table:
    """Join such occurrences, with each `quote` as the `example` that counting hands on."""
    rows = pa.concat_tables(tables)
    quotes = pc.if_else(rows["is_quoted"], rows["quote"], None)
    return rows.append_column("example", quotes.cast(pa.string()))


def quotes_in(rules: pa.Table) -> pa.ChunkedArray:
    """Return the numbers that stand in for some rules' examples."""
    return pc.list_flatten(rules["examples"]).cast(pa.int64())


def picked(rows: pa.Table, wanted: pa.Table) -> pa.Table:
    """Return the `wanted` quotes that a row group has, with their examples. Both are sorted."""
    first = rows["quote"][0].as_py()
    start, end = np.searchsorted(wanted["quote"].to_numpy(), [first, first + len(rows)])
    wanted = wanted[start:end]
    return wanted.append_column("example", rows["example"].take(wanted["quote"].to_numpy() - first))


def quoted(rules: pa.Table, quotes: pa.Table) -> pa.Table:
    """Put each `example` in the place of its `quote`."""
    places = pc.index_in(quotes_in(rules), quotes["quote"].combine_chunks())
    if places.null_count:
        raise WsdError("The store's occurrences changed while they were counted. Run again.")
    old, texts = rules["examples"].combine_chunks(), quotes["example"].take(places)
    lists = pa.ListArray.from_arrays(old.offsets, texts.combine_chunks(), mask=old.is_null())
    return with_columns(rules, examples=lists)
