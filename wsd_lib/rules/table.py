"""A rule table, and what it says of its corpus."""

from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wsd_lib.inventory import Inventory, Word
from wsd_lib.inventory.names import LETTERS
from wsd_lib.inventory.unlisted import unlisted_among
from wsd_lib.results import Rule
from wsd_lib.rules.columns import RuleColumns, Texts, numbers_of
from wsd_lib.rules.templates import DEFAULT, TOPIC, Collocation, of_kind
from wsd_lib.support.arrays import Bools, Floats, Ints
from wsd_lib.support.portable import Portable

PINNED = "pinned"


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

    def rows_of(self, template: str, mined: bool = True, pinned: bool = True) -> Ints:
        """Return a template's rows, but for those of "none of these" in a closed inventory."""
        columns = self.columns
        rows = np.flatnonzero(columns.template.equal(template) & (columns.senses >= 0))
        return rows[np.where(columns.origin.equal(PINNED, rows), pinned, mined)]

    def needs_parse(self, templates: Collection[str]) -> bool:
        """Return whether these templates, or those of the corrections, match dependencies."""
        return not {*templates, *self.pinned_templates}.isdisjoint(of_kind("dependency"))

    def sentences_with(self, word: Word) -> int:
        """Return how many of the corpus's sentences have the word."""
        return int(self.shares.sentences[word.number])

    def neighbours_of(self, word: Word) -> list[set[str]]:
        """Return the lemmas right before the word, and right after it, that it has a rule for."""
        sides = []
        for name, (rows, edges) in self._beside.items():
            own = self.columns.collocation.at(rows[edges[word.number] : edges[word.number + 1]])
            sides.append({one.parts[0] for text in own if (one := Collocation.parse(name, text))})
        return sides

    @cached_property
    def shares(self) -> Shares:
        """The rows of the kind `DEFAULT`."""
        columns, bounds = self.columns, self.inventory.bounds
        rows = self.rows_of(DEFAULT)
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
        return frozenset(self.columns.template.at(rows))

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
    def columns(self) -> RuleColumns:
        """The rows as arrays."""
        return RuleColumns(self.rows, self.inventory)

    @cached_property
    def _beside(self) -> dict[str, tuple[Ints, list[int]]]:
        """For a word's neighbour on each side: the rows by word, and where each word's begin."""
        columns, sides = self.columns, {}
        for name in ("left1", "right1"):
            rows = self.rows_of(name)
            rows = rows[columns.senses[rows].argsort()]
            sides[name] = rows, columns.senses[rows].searchsorted(self.inventory.bounds).tolist()
        return sides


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
