"""A rule table, indexed for tagging one word at a time as words turn up."""

from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wsd_lib.inventory import Inventory, Word
from wsd_lib.inventory.names import LETTERS
from wsd_lib.inventory.unlisted import unlisted_among
from wsd_lib.results import Rule
from wsd_lib.rules.columns import RuleColumns, Texts, numbers_of
from wsd_lib.rules.templates import DEFAULT, TOPIC, Collocation, Parts, of_kind
from wsd_lib.rules.topic_index import TopicIndex
from wsd_lib.support.arrays import Bools, Floats, Ints
from wsd_lib.support.memo import memo
from wsd_lib.support.portable import Portable
from wsd_lib.support.runtime import thread_count

PINNED = "pinned"

T = TypeVar("T")
Key = tuple[str, Parts]  # a template, and the parts of a collocation


class Shares(NamedTuple):
    """What a table says of its corpus before any collocation is known."""

    of_sense: Floats  # all zero for a word that has none
    basis: dict[int, str | None]  # of each sense's share
    # The rest are by word.
    sentences: Ints  # behind its shares
    is_defined: Bools  # they rest on the corpus's definitions
    rarest: Ints  # the count of the listed sense that the corpus shows least


class RuleTable(Portable):
    """Rows in the table's schema, in any order, and the inventory that they were mined with.

    `vectors` are the store's rows of `VECTORS`, if it has any.
    """

    def __init__(
        self, rows: pa.Table, inventory: Inventory, vectors: pa.Table | None = None
    ) -> None:
        self.rows, self.inventory, self.vectors = rows, inventory, vectors

    @cached_property
    def rules_of(self) -> Callable[[int], dict[Key, tuple[Rule, ...]]]:
        """Return the rules of the word with this number, but for its mined topic rules."""
        columns = self._columns
        rows = np.flatnonzero(~(self._is_topic | self._is_share) & (columns.senses >= 0))
        rows = rows[np.argsort(columns.senses[rows], kind="stable")]
        edges = np.searchsorted(columns.senses[rows], self.inventory.bounds).tolist()

        def rules_of(word: int) -> dict[Key, tuple[Rule, ...]]:
            found: dict[Key, tuple[Rule, ...]] = {}
            start, end = edges[word : word + 2]
            for rule in columns.rules(rows[start:end]) if start < end else ():
                if parsed := Collocation.parse(rule.template, rule.collocation):
                    known = found.get(key := (parsed.template, parsed.parts))
                    found[key] = tuple(sorted((*known, rule), key=precedence)) if known else (rule,)
            return found

        return memo(rules_of)

    def needs_parse(self, templates: Collection[str]) -> bool:
        """Return whether these templates, or those of the corrections, match dependencies."""
        return not {*templates, *self.pinned_templates}.isdisjoint(of_kind("dependency"))

    def while_indexing(self, work: Callable[[], T]) -> T:
        """Do other work. The first time, another thread makes the table's indexes meanwhile."""
        if "topics" in vars(self) or thread_count() == 1:
            return work()
        with ThreadPoolExecutor(1) as pool:
            indexed = pool.submit(attrgetter("shares", "rules_of", "topics"), self)
            result = work()
        indexed.result()
        return result

    def sentences_with(self, word: Word) -> int:
        """Return how many of the corpus's sentences have the word."""
        return int(self.shares.sentences[word.number])

    def neighbours_of(self, word: Word) -> list[set[str]]:
        """Return the lemmas right before the word, and right after it, that it has a rule for."""
        keys = self.rules_of(word.number)
        return [{parts[0] for name, parts in keys if name == side} for side in ("left1", "right1")]

    @cached_property
    def shares(self) -> Shares:
        """The rows of the kind `DEFAULT`."""
        columns, bounds = self._columns, self.inventory.bounds
        rows = np.flatnonzero(self._is_share & (columns.senses >= 0))
        senses, words = columns.senses[rows], columns.words[rows]
        shares, counts = np.zeros(bounds[-1]), np.zeros(bounds[-1], np.int64)
        shares[senses], counts[senses] = columns.weight[rows], columns.count[rows]
        counts[unlisted_among(self.inventory, np.arange(bounds[-1]))] = counts.max(initial=0)
        sentences, is_defined = (np.zeros(len(bounds) - 1, kind) for kind in (np.int64, bool))
        sentences[words] = columns.total[rows]
        is_defined[words[columns.basis.equal("definitions")[rows]]] = True
        basis = dict(zip(senses.tolist(), columns.basis.at(rows), strict=True))
        rarest = np.minimum.reduceat(counts, bounds[:-1])
        return Shares(shares, basis, sentences, is_defined, rarest)

    @cached_property
    def pinned_templates(self) -> frozenset[str]:
        """The templates that corrections use."""
        if not len(rows := np.flatnonzero(Texts.of(self.rows["origin"]).equal(PINNED))):
            return frozenset()  # known without the other columns, which can wait
        return frozenset(self._columns.template.at(rows))

    @cached_property
    def topics(self) -> TopicIndex:
        """The mined topic rules."""
        columns = self._columns
        return TopicIndex(columns, np.flatnonzero(self._is_topic & (columns.senses >= 0)))

    @cached_property
    def sense_vectors(self) -> tuple[Ints, Floats]:
        """Each sense's row, or -1, and the rows."""
        rows = np.full(self.inventory.bounds[-1], -1)
        if not self.vectors:
            return rows, np.zeros((0, 0))
        _, senses = numbers_of(self.vectors, self.inventory)
        rows[senses[senses >= 0]] = np.flatnonzero(senses >= 0)
        content = np.frombuffer(b"".join(self.vectors["vector"].to_pylist()), "<f4")
        return rows, content.reshape(len(senses), -1)

    @cached_property
    def _columns(self) -> RuleColumns:
        return RuleColumns(self.rows, self.inventory)

    @cached_property
    def _is_topic(self) -> Bools:
        return self._columns.template.equal(TOPIC) & ~self._columns.origin.equal(PINNED)

    @cached_property
    def _is_share(self) -> Bools:
        return self._columns.template.equal(DEFAULT)


def precedence(rule: Rule) -> tuple[bool, float, int, int]:
    """Order conflicting rules: pinned, then by score, by count, and by the senses' listed order."""
    return rule.origin != PINNED, -rule.score, -rule.count, rule.position


def strongest_first(rows: pa.Table) -> pa.Table:
    """Sort a table for reading: by word, and then pinned rules and the best supported first."""
    keys = [
        "lemma",
        "pos",
        ("origin", "descending"),
        ("is_topic", "ascending"),
        ("strength", "descending"),
        "collocation",
    ]
    strength = pc.multiply(rows["weight"], pc.log1p(rows["count"]))
    order = [key if isinstance(key, tuple) else (key, "ascending") for key in keys]
    rows = rows.append_column("is_topic", pc.equal(rows["kind"], TOPIC))
    return (
        rows.append_column("strength", strength)
        .sort_by(order)
        .drop_columns(["is_topic", "strength"])
    )


def of_words(rows: pa.Table, names: Collection[str]) -> pa.Table:
    """Return the rows of the words with these short names."""
    wanted = pc.scalar(False)
    for pos, letter in LETTERS.items():
        if lemmas := [name[:-2] for name in names if name[-1] == letter]:
            wanted |= (pc.field("pos") == pos) & pc.field("lemma").isin(lemmas)
    return rows.filter(wanted)
