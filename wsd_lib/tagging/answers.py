"""Turning a batch's decisions into answers."""

from collections.abc import Iterable, Mapping
from itertools import pairwise, repeat
from typing import Any

import numpy as np

from wsd_lib.inventory import Inventory
from wsd_lib.inventory.unlisted import unlisted_among
from wsd_lib.results import Answer
from wsd_lib.support.arrays import Ints, taken
from wsd_lib.text.occurrences import Occurrences

# The fields that follow from a sense, by its column.
_OF_SENSE = {"key": "sense"} | {name: name for name in ("gloss", "synset", "offset", "group")}


def answers_of(
    found: Occurrences,
    kept: Ints,
    senses: Ints,
    inventory: Inventory,
    fields: Mapping[str, Iterable[Any]],
) -> list[list[Answer]]:
    """Return each record's answers, given the kept occurrences' senses and other `fields`."""
    uses, owners = [found.each[at] for at in kept.tolist()], found.record[kept]
    texts = [record.text for record in found.records]
    spans = zip(owners.tolist(), uses, strict=True)
    columns = {
        "start": [one.start for one in uses],
        "end": [one.end for one in uses],
        "text": [texts[owner][one.start : one.end] for owner, one in spans],
        "lemma": [one.word.lemma for one in uses],
        "pos": [one.word.pos for one in uses],
        **_of_senses(senses, inventory),
        "rivals": repeat(()),
        "reason": repeat(None),
        **fields,
    }
    answers = list(map(Answer, *(columns[name] for name in Answer.__struct_fields__)))
    edges = owners.searchsorted(np.arange(len(texts) + 1)).tolist()
    return [answers[start:end] for start, end in pairwise(edges)]


def _of_senses(senses: Ints, inventory: Inventory) -> dict[str, list[str | None]]:
    """The answers of one sense share their strings."""
    distinct, places = np.unique(senses, return_inverse=True)
    rows = taken(inventory.sense_table.select(list(_OF_SENSE)), distinct)
    values = np.array([column.to_pylist() for column in rows.columns], object)
    values[:, unlisted_among(inventory, distinct)] = None
    return dict(zip(_OF_SENSE.values(), values[:, places].tolist(), strict=True))
