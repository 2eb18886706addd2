"""A table's rows as arrays. A million rules are too many to become objects, but for those shown."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wsd_lib.errors import InputError
from wsd_lib.inventory import Inventory
from wsd_lib.inventory.names import word_name
from wsd_lib.inventory.unlisted import UNLISTED
from wsd_lib.results import Rule
from wsd_lib.support.arrays import Bools, Ints, changes, view


class Texts(NamedTuple):
    """A column of strings: the distinct ones, then None, and each row's place among those."""

    distinct: NDArray[np.object_]
    places: Ints

    @classmethod
    def of(cls, column: pa.ChunkedArray) -> "Texts":
        """Read a column, which may be encoded as a dictionary already."""
        encoded = column.dictionary_encode().combine_chunks()
        distinct = np.array([*encoded.dictionary.to_pylist(), None], object)
        return cls(distinct, view(encoded.indices, null=len(distinct) - 1))

    def at(self, rows: Ints) -> list[Any]:
        """Return the values of some rows."""
        values: list[Any] = self.distinct[self.places[rows]].tolist()
        return values

    def equal(self, value: str) -> Bools:
        """Mark the rows that have a value."""
        marks: Bools = (self.distinct == value)[self.places]
        return marks


class RuleColumns:
    """The fields of `Rule`. `senses` is -1 for "none of these" in a closed inventory."""

    def __init__(self, rows: pa.Table, inventory: Inventory) -> None:
        self.template, self.collocation, self.sense, self.origin, self.basis = (
            Texts.of(rows[name]) for name in ("template", "collocation", "sense", "origin", "basis")
        )
        self.count, self.total, self.score, self.weight = (
            view(rows[name].combine_chunks(), null=0)
            for name in ("count", "total", "score", "weight")
        )
        self.words, self.senses = numbers_of(rows, inventory)
        self.bounds = inventory.bounds
        for row in np.flatnonzero((self.senses < 0) & ~self.sense.equal(UNLISTED))[:1].tolist():
            lemma, sense = (rows[name][row].as_py() for name in ("lemma", "sense"))
            raise InputError(
                f"The rules give {lemma!r} the sense {sense!r}, which the inventory "
                f"({inventory.kind}) lacks. Name their own with --inventory."
            )

    def places(self, rows: Ints) -> Ints:
        """Return where the senses of some rows stand in their words, from 0."""
        return self.senses[rows] - self.bounds[self.words[rows]]

    def rules(self, rows: Ints) -> list[Rule]:
        """Return some rows as rules."""
        texts = (own.at(rows) for own in (self.template, self.collocation, self.sense))
        numbers = (own[rows].tolist() for own in (self.count, self.total, self.score, self.weight))
        rest = self.origin.at(rows), (self.places(rows) + 1).tolist(), self.basis.at(rows)
        return list(map(Rule, *texts, *numbers, *rest))


def numbers_of(rows: pa.Table, inventory: Inventory) -> tuple[Ints, Ints]:
    """Return the number of each row's word and of its sense, or -1. Each is looked up once."""
    columns = [Texts.of(rows[name]) for name in ("lemma", "pos", "sense")]
    mixed = np.ravel_multi_index([c.places for c in columns], [len(c.distinct) for c in columns])
    firsts = np.flatnonzero(is_new := changes(mixed))
    _, distinct, inverse = np.unique(mixed[firsts], return_index=True, return_inverse=True)
    lemmas, parts, keys = (column.at(firsts[distinct]) for column in columns)
    words = inventory.numbers_of(map(word_name, lemmas, parts))
    candidates, bounds = inventory.candidates(words.clip(0))
    listed = Texts.of(inventory.sense_table["key"].take(candidates))
    owners = np.repeat(np.arange(len(words)), np.diff(bounds))
    is_meant = listed.distinct[listed.places] == np.array(keys, object)[owners]
    senses = np.full(len(words), -1)
    senses[owners[is_meant]] = candidates[is_meant]
    senses[words < 0] = -1
    places = inverse[np.cumsum(is_new, dtype=np.int32) - 1]
    return words.astype(np.int32)[places], senses.astype(np.int32)[places]
