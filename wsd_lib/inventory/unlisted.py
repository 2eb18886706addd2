"""'None of these' as a sense like any other: the last one of each word that is open to it."""

from functools import cached_property
from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wsd_lib.inventory.compiled import Origin
from wsd_lib.inventory.inventory import Inventory
from wsd_lib.support.arrays import Bools, Ints, bounds_of, view
from wsd_lib.support.columns import with_columns

UNLISTED = "none"  # its key in tables, corrections and labels files
GLOSS = "none of the listed senses"


class _Settings(Protocol):
    @property
    def closed(self) -> bool | None: ...


class OpenInventory(Inventory):
    """A view of `listed`. Its words keep their numbers, and some have one more sense.

    Those are the words that no general dictionary describes or, with `everywhere`, all.
    """

    def __init__(self, listed: Inventory, everywhere: bool) -> None:
        vars(self).update(listed.__getstate__())
        self.listed, self.everywhere = listed, everywhere

    @cached_property
    def is_open(self) -> Bools:
        """By word number."""
        if self.everywhere:
            return np.ones(len(self.listed.bounds) - 1, bool)
        own: Bools = view(self._word_table["origin"].chunk(0)) == Origin.OWN
        return own

    @cached_property
    def is_unlisted(self) -> Bools:
        """By sense number."""
        marks = np.zeros(self.bounds[-1], bool)
        marks[self.bounds[1:][self.is_open] - 1] = True
        return marks

    @cached_property
    def bounds(self) -> Ints:
        """Where each word's senses begin, and where the last one's end."""
        return bounds_of(np.diff(self.listed.bounds) + self.is_open)

    @cached_property
    def sense_table(self) -> pa.Table:
        """The fields of `Sense`. The added senses have those of the one before, but for a few."""
        table = self.listed.sense_table.take(np.cumsum(~self.is_unlisted) - 1)
        own = {"key": UNLISTED, "gloss": GLOSS, "count": 0.0}
        for name in (*own, "group", "synset", "offset", "spelling"):
            value = pa.scalar(own.get(name), table[name].type)
            table = with_columns(table, **{name: pc.if_else(self.is_unlisted, value, table[name])})
        return table.combine_chunks()


def unlisted_among(inventory: Inventory, senses: Ints) -> Bools:
    """Mark those of these senses that stand for none of the listed ones."""
    if isinstance(inventory, OpenInventory):
        return inventory.is_unlisted[senses]
    return np.zeros(len(senses), bool)


def as_listed(inventory: Inventory) -> Inventory:
    """Return the inventory with its own senses alone."""
    return inventory.listed if isinstance(inventory, OpenInventory) else inventory


def for_settings(inventory: Inventory, settings: _Settings) -> Inventory:
    """Return the inventory that scores, tables and corrections refer to.

    A glossary has the added sense even when it is `closed`, which only keeps that sense from
    winning. So the setting can change without any text being labelled again.
    """
    listed, everywhere = as_listed(inventory), settings.closed is False
    if everywhere or Origin.OWN in listed.origin:
        return OpenInventory(listed, everywhere)
    return listed
