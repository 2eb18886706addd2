"""Tying stored word numbers and scores to the inventory that made them."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wsd_lib.inventory import Inventory
from wsd_lib.inventory.compiled import read_table, write_table
from wsd_lib.inventory.unlisted import UNLISTED, as_listed
from wsd_lib.models.cache import cached
from wsd_lib.rules.schemas import OCCURRENCES, conform, with_tallies
from wsd_lib.rules.stored import from_format_1, text_hash
from wsd_lib.support.arrays import bounds_of, flat, ranges, spread
from wsd_lib.support.columns import with_columns

WORDS = pa.schema(
    [
        ("number", pa.int32()),
        ("name", pa.string()),
        ("entry", pa.int64()),  # a hash of all in the inventory that shapes the word's rows
        ("senses", pa.list_(pa.string())),
    ]
)
NEVER = 10.0  # how far below a row's lowest score a sense stands that it has no score for

# These reach the table when it is counted, and no stored row.
_NOT_IN_ROWS = ("concept", "count", "rank", "group")


def list_words(inventory: Inventory, names: Collection[str] | None = None) -> pa.Table:
    """Return the inventory's words, or those of them that are named, as `WORDS`."""
    listed = as_listed(inventory)
    entries = cached(f"entries/{listed.identity}.arrow", lambda to: _hash_entries(listed, to))
    keys = pa.ListArray.from_arrays(inventory.bounds, inventory.sense_table["key"].chunk(0))
    columns = [np.arange(len(keys), dtype=np.int32), inventory.names, read_table(entries)[0], keys]
    words = pa.table(columns, schema=WORDS)
    return words if names is None else words.filter(pc.field("name").isin(_strings(names)))


def names_by_number(words: pa.Table) -> list[str]:
    """Return a list's names, with an empty one for each number that it lacks."""
    names = dict(zip(words["number"].to_pylist(), words["name"].to_pylist(), strict=True))
    return [names.get(number, "") for number in range(max(names, default=-1) + 1)]


@dataclass(frozen=True)
class Renumbering:
    """The one way from stored rows to rows of today's inventory. Executors get a copy."""

    # By stored number: the `name`, today's `word` or -1, and for each of today's senses the
    # `places` of its stored score or -1. None if the rows are today's already.
    plan: pa.Table | None = None
    is_base: bool = True  # a later layer's text is tallied already

    @classmethod
    def of(
        cls, stored: pa.Table, inventory: Inventory, replaced: Collection[str], is_base: bool
    ) -> "Renumbering":
        """Match a list of `WORDS` by name and sense key, but for the words that are `replaced`."""
        names, numbers = names_by_number(stored), {n: at for at, n in enumerate(inventory.names)}
        keys, glosses = (inventory.sense_table[name].to_pylist() for name in ("key", "gloss"))
        words, bounds = [-1] * len(names), inventory.bounds.tolist()
        places: list[list[int]] = [[]] * len(names)
        for number, name, _, old in zip(*stored.to_pydict().values(), strict=True):
            if (word := numbers.get(name)) is not None and name not in replaced:
                own = slice(bounds[word], bounds[word + 1])
                places[number] = places_in(old, keys[own], glosses[own])
                if any(place >= 0 and old[place] != UNLISTED for place in places[number]):
                    words[number] = word
        columns = [_strings(names), pa.array(words, "i4"), pa.array(places, pa.list_(pa.int32()))]
        return cls(pa.table(columns, names=["name", "word", "places"]), is_base)

    @staticmethod
    def needs(columns: Sequence[str]) -> list[str]:
        """Return the stored columns from which these are made."""
        hashes = ("sentence", "record", "place")
        more = (*hashes, "is_sealed") if set(hashes) & set(columns) else ()
        return list(dict.fromkeys(["source", "word", *columns, *more]))

    def apply(self, rows: pa.Table, columns: Sequence[str]) -> pa.Table:
        """Return these columns of `OCCURRENCES`, from rows that have what they `needs`."""
        has_hashes, rows = "sentence" in rows.column_names, conform(rows, OCCURRENCES)
        if self.plan is None:
            return rows.select(columns)
        if has_hashes and rows["is_sealed"].null_count > rows["word"].null_count:
            rows = from_format_1(rows, self.plan["name"].to_pylist())
        events, rows = (rows.filter(t(rows["word"])) for t in (pc.is_null, pc.is_valid))
        before = len(rows) * self.is_base
        plan = self.plan.select(["word", "places"]).take(rows["word"])
        rows, plan = (table.filter(pc.greater_equal(plan["word"], 0)) for table in (rows, plan))
        rows = with_columns(rows, word=plan["word"])
        if "scores" in columns and len(rows):
            rows = with_columns(rows, scores=_scores(rows["scores"], plan["places"]))
        rows = with_tallies(rows, OCCURRENCES, {"occurrences": len(rows) - before})
        return pa.concat_tables([rows, events] if self.is_base else [rows]).select(columns)


def places_in(old: list[str], keys: list[str], glosses: list[str]) -> list[int]:
    """Return where each of a word's senses stood among its `old` keys, or -1."""
    if old == keys:
        return list(range(len(keys)))
    known = {key: place for place, key in enumerate(old)}
    places = [known.get(key, -1) for key in keys]
    # A sense that is named by its definition is renamed when that is mended.
    new = [at for at, key in enumerate(keys) if key not in known and key != UNLISTED]
    gone = [at for at, key in enumerate(old) if key not in keys]
    if len(new) == 1 and new == gone and keys[new[0]] == glosses[new[0]]:
        places[new[0]] = gone[0]
    return places


def _scores(stored: pa.ChunkedArray, places: pa.ChunkedArray) -> pa.Array:
    old, wanted = flat(stored), flat(places)
    starts = bounds_of(pc.list_value_length(stored).to_numpy())[:-1]
    bounds = bounds_of(pc.list_value_length(places).to_numpy())
    missing = spread(np.minimum.reduceat(old, starts) - NEVER, bounds)
    scores = np.where(wanted < 0, missing, old[spread(starts, bounds) + wanted.clip(0)])
    # Zeros mean that there was no context, or nothing to decide.
    says_something = (np.add.reduceat(np.abs(old), starts) > 0) & (np.diff(bounds) > 1)
    return pa.ListArray.from_arrays(bounds, (scores * spread(says_something, bounds)).astype("f"))


def _hash_entries(inventory: Inventory, path: Path) -> None:
    """Hash each word's senses with their concepts, and the names that compete with it in a text."""
    concepts = inventory.concept_table
    links = [field.name for field in concepts.schema if field.type == pa.list_(pa.int32())]
    own = meanings = _row_hashes(concepts.drop_columns(links))
    for name in links:
        meanings = meanings * 31
        owners = pc.list_parent_indices(concepts[name]).to_numpy()
        np.add.at(meanings, owners, own[flat(concepts[name])])
    senses = inventory.sense_table.drop_columns(list(_NOT_IN_ROWS))
    places = ranges(np.zeros(len(inventory.names), np.int64), inventory.bounds)
    hashes = (_row_hashes(senses) + meanings[inventory.column("concept")]) * (2 * places + 1)
    tokens = [set(re.findall(r"[^\W_]+", name[:-2])) for name in inventory.names]
    sharing: dict[str, int] = defaultdict(int)
    for name, parts in zip(inventory.names, tokens, strict=True):
        for token in parts:
            sharing[token] ^= text_hash(name)
    rivals = np.array([text_hash(str(sorted(sharing[t] for t in parts))) for parts in tokens])
    write_table(path, pa.table({"entry": np.add.reduceat(hashes, inventory.bounds[:-1]) + rivals}))


def _row_hashes(table: pa.Table) -> np.ndarray[tuple[int], np.dtype[np.int64]]:
    rows = (r for b in table.to_batches(10_000) for r in zip(*b.to_pydict().values(), strict=True))
    return np.fromiter((text_hash(repr(row)) for row in rows), np.int64, len(table))


def _strings(texts: Collection[str]) -> pa.Array:
    return pa.array(list(texts), pa.string())
