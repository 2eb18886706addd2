"""Several inventories as one, in which a word has the senses of all of them."""

import json
import shutil
from collections.abc import Sequence
from functools import reduce
from operator import or_
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wsd_lib.inventory.compiled import ADDED, Origin, read_table, write_about, write_table
from wsd_lib.inventory.inventory import Inventory
from wsd_lib.models.cache import cached
from wsd_lib.support.arrays import Bools, Ints, bounds_of, view
from wsd_lib.support.columns import with_columns
from wsd_lib.support.files import digest

PARTS = "source.parts.json"  # among a join's sources: the names of each part's own


def join(parts: Sequence[Inventory]) -> Inventory:
    """Return the union. General dictionaries' senses come first, then others in the order given."""
    distinct = {part.identity: part for part in parts}.values()
    parts = sorted(distinct, key=lambda part: not part.is_general)
    if len(parts) == 1:
        return parts[0]
    name = f"inventories/{digest('join', [part.folder.name for part in parts])}"
    return Inventory(cached(name, lambda folder: _compile(folder, parts)))


def _compile(folder: Path, parts: Sequence[Inventory]) -> None:
    """Work on whole columns: this runs again whenever the user edits a line."""
    origin = reduce(or_, (part.origin for part in parts))
    firsts = bounds_of([len(part.concept_table) for part in parts]).tolist()
    entries = pa.concat_tables(read_table(part.folder / "words.arrow") for part in parts)
    names = entries["name"].combine_chunks().dictionary_encode()
    word_of_entry = view(names.indices)
    words = np.repeat(word_of_entry, entries["size"].to_numpy())
    senses = pa.concat_tables(
        _senses(part, first, is_added=Origin.GENERAL in origin and not part.is_general)
        for part, first in zip(parts, firsts, strict=False)
    )
    senses, kept = _with_distinct_keys(senses, words, np.bincount(word_of_entry)[words] > 1)
    senses, words = senses.filter(kept), words[kept]

    sizes, origins = np.bincount(words), np.zeros(len(names.dictionary), np.int8)
    np.bitwise_or.at(origins, word_of_entry, entries["origin"].to_numpy())
    order = np.argsort(sizes == 1, kind="stable")  # ambiguous words come first
    numbers = np.argsort(order)
    index = {"name": names.dictionary, "size": sizes.astype(np.int32), "origin": origins}
    concepts = (_concepts(part, first) for part, first in zip(parts, firsts, strict=False))
    tables = {
        "words": pa.table(index).take(order),
        "senses": senses.take(np.argsort(numbers[words], kind="stable")),
        "concepts": pa.concat_tables(concepts),
        **_terms(parts, numbers[word_of_entry]),
    }
    folder.mkdir()
    for name, table in tables.items():
        write_table(folder / f"{name}.arrow", table.combine_chunks())
    kind = " + ".join(dict.fromkeys(part.kind for part in parts))
    identity = digest([part.identity for part in parts], order.tobytes())
    write_about(folder, kind, identity, origin)
    _copy_sources(folder, parts)


def _senses(part: Inventory, first_concept: int, is_added: bool) -> pa.Table:
    senses = with_columns(part.sense_table, concept=part.column("concept") + first_concept)
    return with_columns(senses, rank=np.full(len(senses), ADDED)) if is_added else senses


def _concepts(part: Inventory, first: int) -> pa.Table:
    table = part.concept_table
    for name in ("hypernyms", "hyponyms", "equivalents", "related"):
        links = table[name].chunk(0)
        moved = pa.ListArray.from_arrays(links.offsets, pc.add(links.values, first))
        table = with_columns(table, **{name: moved})
    return table


def _with_distinct_keys(senses: pa.Table, words: Ints, shared: Bools) -> tuple[pa.Table, Bools]:
    """Number the keys that two parts use for one word, and mark the senses that are no repeats."""
    rows, kept = np.flatnonzero(shared), np.ones(len(senses), bool)
    fields = senses.select(["key", "gloss", "offset"]).take(rows).to_pydict().values()
    glosses: dict[tuple[int, str], str] = {}
    keys = []
    for row, word, key, gloss, offset in zip(rows, words[rows].tolist(), *fields, strict=True):
        own, count = key, 1
        # Two wordnets mean the same by one key, however they word it.
        while glosses.get((word, own), gloss) != gloss and not offset:
            own = f"{key} ({(count := count + 1)})"
        kept[row] = (word, own) not in glosses
        glosses.setdefault((word, own), gloss)
        keys.append(own)
    column = pc.replace_with_mask(senses["key"], pa.array(shared), pa.array(keys, pa.string()))
    return with_columns(senses, key=column), kept


def _terms(parts: Sequence[Inventory], numbers: Ints) -> dict[str, pa.Table]:
    """Merge the indexes of terms. `numbers` holds the new number of each part's each word."""
    terms, firsts = [], bounds_of([len(part.bounds) - 1 for part in parts])
    for part, first in zip(parts, firsts, strict=False):
        own = read_table(part.folder / "terms.arrow")
        terms.append(with_columns(own, word=numbers[first + own["word"].to_numpy()]))
    merged = pa.concat_tables(terms)
    prefixes = pa.concat_tables(read_table(part.folder / "prefixes.arrow") for part in parts)
    return {
        "terms": merged.take(np.sort(np.unique(merged["word"], return_index=True)[1])),
        "prefixes": pa.table({"prefix": prefixes["prefix"].unique()}),
    }


def _copy_sources(folder: Path, parts: Sequence[Inventory]) -> None:
    names: list[list[str]] = []
    for number, part in enumerate(parts, start=1):
        names.append([path.name.replace(".", f".{number}.", 1) for path in part.sources])
        for path, name in zip(part.sources, names[-1], strict=True):
            shutil.copyfile(path, folder / name)
    (folder / PARTS).write_text(json.dumps(names))
