"""A table's rows as arrays. A million rules are too many to become objects, but for those shown."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from wsd_lib.errors import InputError
from wsd_lib.inventory import Inventory
from wsd_lib.inventory.names import word_name
from wsd_lib.inventory.unlisted import UNLISTED
from wsd_lib.results import Rule
from wsd_lib.support.arrays import Bools, Ints, spread, view


class Texts(NamedTuple):
    """A column of strings: the distinct ones, then None, and each row's place among those."""

    distinct: NDArray[np.object_]
    places: Ints
    dictionary: pa.Array  # the same strings

    @classmethod
    def of(cls, column: pa.ChunkedArray | pa.Array) -> "Texts":
        """Read a column, which may be encoded as a dictionary already."""
        encoded = _encoded(column)
        distinct = np.array([*encoded.dictionary.to_pylist(), None], object)
        return cls(distinct, view(encoded.indices, null=len(distinct) - 1), encoded.dictionary)

    def at(self, rows: Ints) -> list[Any]:
        """Return the values of some rows."""
        values: list[Any] = self.distinct[self.places[rows]].tolist()
        return values

    def equal(self, value: str, rows: Ints | slice = slice(None)) -> Bools:
        """Mark those of some rows, or of all, that have a value."""
        marks: Bools = (self.distinct == value)[self.places[rows]]
        return marks


class RuleColumns:
    """The fields of `Rule`. `senses` is -1 for "none of these" in a closed inventory."""

    def __init__(self, rows: pa.Table, inventory: Inventory) -> None:
        self.template, self.collocation, self.sense, self.origin, self.basis = (
            Texts.of(rows[name]) for name in ("template", "collocation", "sense", "origin", "basis")
        )
        self.count, self.total, self.score, self.weight = (
            view(rows[name].combine_chunks()) for name in ("count", "total", "score", "weight")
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
    """Return the number of each row's word and of its sense, or -1."""
    lemmas, parts, keys = Texts.of(rows["lemma"]), Texts.of(rows["pos"]), _encoded(rows["sense"])
    pairs = lemmas.places.astype(np.int64) * len(parts.distinct) + parts.places
    some = np.full(len(lemmas.distinct) * len(parts.distinct), -1)
    some[pairs] = np.arange(len(pairs))
    used, numbers = np.flatnonzero(some >= 0), np.full(len(some), -1, np.int32)
    numbers[used] = inventory.numbers_of(
        map(word_name, lemmas.at(some[used]), parts.at(some[used]))
    )
    words, width = numbers[pairs], len(keys.dictionary) + 1
    listed = pc.index_in(inventory.sense_table["key"].chunk(0), keys.dictionary)
    owners = spread(np.arange(len(inventory.bounds) - 1), inventory.bounds)
    known = owners * width + view(listed, null=width - 1)
    wanted, order = words.astype(np.int64) * width + view(keys.indices), known.argsort(stable=True)
    senses = order.take(known[order].searchsorted(wanted), mode="clip").astype(np.int32)
    return words, np.where(known[senses] == wanted, senses, -1)


def _encoded(column: pa.ChunkedArray | pa.Array) -> pa.DictionaryArray:
    encoded = column.dictionary_encode()
    return encoded.combine_chunks() if isinstance(encoded, pa.ChunkedArray) else encoded
