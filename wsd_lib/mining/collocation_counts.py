"""From labelled occurrences to rows of `COUNTS`: how often each collocation has each sense.

A *mention* is one collocation of one occurrence. A *key* is a distinct pair of a word and a
collocation. Each key owns a *cell* for each of its word's senses, and the counts are by cell.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wsd_lib.inventory import Inventory
from wsd_lib.labellers.given import LABELS
from wsd_lib.rules.schemas import COUNTS, MASS
from wsd_lib.rules.sealing import POINT, unseal
from wsd_lib.rules.stored import unpack
from wsd_lib.rules.templates import DEFAULT, TEMPLATES
from wsd_lib.support.arrays import (
    Bools,
    Floats,
    Ints,
    bounds_of,
    changes,
    flat,
    ranges,
    rank_in_runs,
    spread,
)
from wsd_lib.support.columns import with_columns

ALONE = f"{DEFAULT}:"  # the collocation that every occurrence has, which counts the word itself
STEP = 100_000  # mentions that are spread over their senses at once


@dataclass(frozen=True)
class Labelled:
    """Distinct occurrences, sorted by word and sentence, with their labels."""

    rows: pa.Table
    probabilities: Floats  # ragged; zero for the uses that teach nothing
    bounds: Ints
    labels: Ints  # places among the word's senses
    reliable: Bools


@dataclass(frozen=True)
class Keys:
    """Distinct pairs of a word and a collocation, and where each one's cells are."""

    words: Ints
    collocations: pa.Array
    bounds: Ints

    @classmethod
    def of(
        cls, words: Ints, texts: pa.DictionaryArray, inventory: Inventory
    ) -> tuple["Keys", Ints]:
        """Return the distinct ones among these pairs, and each pair's place among them."""
        size = len(texts.dictionary)
        pairs = words.astype(np.int64) * size + texts.indices.to_numpy()
        pairs, places = np.unique(pairs, return_inverse=True)
        bounds = inventory.candidates(pairs // size)[1]
        return cls(pairs // size, texts.dictionary.take(pairs % size), bounds), places


@dataclass(frozen=True)
class Mentions:
    """Each mention's occurrence, as a row number, and its collocation."""

    owners: Ints
    texts: pa.DictionaryArray
    points: pa.Array | None  # of sealed collocations
    templates: Ints  # of each distinct text: 0 for `DEFAULT`, then those of `TEMPLATES`, or -1

    @classmethod
    def of(cls, rows: pa.Table) -> "Mentions":
        """Return the occurrences' mentions, with one of `ALONE` for each."""
        split = pc.split_pattern(rows["collocations"].chunk(0), "\t")
        owners = np.concatenate([pc.list_parent_indices(split).to_numpy(), np.arange(len(rows))])
        texts, points = split.flatten(), None
        if pc.any(rows["is_sealed"]).as_py():
            points = pc.utf8_slice_codeunits(texts, -POINT)
            points = pa.concat_arrays([points, pa.nulls(len(rows), pa.string())])
            texts = pc.utf8_slice_codeunits(texts, 0, -POINT)
        encoded = pa.concat_arrays([texts, pa.repeat(ALONE, len(rows))]).dictionary_encode()
        templates = np.full(len(encoded.dictionary), -1)
        for number, name in enumerate([DEFAULT, *TEMPLATES]):
            is_own = pc.starts_with(encoded.dictionary, f"{name}:")
            templates[is_own.to_numpy(zero_copy_only=False)] = number
        return cls(owners, encoded, points, templates)

    def under(self, templates: Collection[str]) -> Bools:
        """Mark the mentions of these templates."""
        marks = np.isin([DEFAULT, *TEMPLATES, ""], list(templates))[self.templates]
        under: Bools = marks[self.texts.indices.to_numpy()]
        return under

    def only(self, kept: Bools) -> "Mentions":
        """Return the marked mentions."""
        points = self.points and self.points.filter(kept)
        return Mentions(self.owners[kept], self.texts.filter(kept), points, self.templates)


def distinct(occurrences: pa.Table) -> pa.Table:
    """Sort occurrences and keep each sentence once.

    A sentence may score differently in different records, so the record with the lowest hash
    stands for it, whatever the order of the files. A user's label of it comes before any.
    Two releases may have labelled one record. Then the row that is first in the store stands,
    which its `quote` shows once rows have been shuffled.
    """
    keys = [occurrences[name].to_numpy() for name in ("word", "sentence", "record", "place")]
    keys.insert(2, pc.not_equal(occurrences["basis"], LABELS).fill_null(True).to_numpy())
    ties = [occurrences["quote"].to_numpy()] if "quote" in occurrences.column_names else []
    order = np.argsort(keys[1])
    order = order[np.sort(keys[0][order].astype(np.int64) << 32 | np.arange(len(order))) % 2**32]
    # Only the few rows that share their word and sentence need the slow sort by all keys.
    is_first = changes(keys[0][order]) | changes(keys[1][order])
    places = np.flatnonzero(~(is_first & np.roll(is_first, -1)))
    tied = np.sort(order[places])
    order[places] = tied[np.lexsort([key[tied] for key in (*ties, *keys[::-1])])]
    word, sentence, unlabelled, record, place = (changes(key[order]) for key in keys)
    group_starts = word | sentence
    records_so_far = np.cumsum(group_starts | unlabelled | record)
    in_first_record = records_so_far == np.maximum.accumulate(records_so_far * group_starts)
    return occurrences.take(order[in_first_record & (group_starts | place)]).combine_chunks()


def without_rare(
    mentions: Mentions, labelled: Labelled, least: Ints
) -> tuple[Mentions, Counter[str]]:
    """Drop the keys with fewer reliable occurrences than `least`, which is given by occurrence.

    Most keys go here, before they have any cells. Also returns how many candidate rules that
    dropped, by template.
    """
    owners, size = mentions.owners, len(mentions.texts.dictionary)
    pairs = labelled.rows["word"].to_numpy()[owners].astype(np.int64) * size
    pairs, key_of = np.unique(pairs + mentions.texts.indices.to_numpy(), return_inverse=True)
    votes = labelled.reliable[owners]
    kept = mentions.under([DEFAULT]) | (np.bincount(key_of, votes)[key_of] >= least[owners])
    width = int(labelled.labels.max(initial=0)) + 1
    cells = np.sort((key_of * width + labelled.labels[owners])[votes & ~kept])
    rare = mentions.templates[pairs[cells[changes(cells)] // width] % size]
    counts = np.bincount(rare, minlength=1 + len(TEMPLATES)).tolist()
    dropped = dict(zip(TEMPLATES, counts[1:], strict=True))
    return mentions.only(kept), +Counter(dropped)


def count(mentions: Mentions, labelled: Labelled, inventory: Inventory, examples: int) -> pa.Table:
    """Count the mentions, and keep the `examples` with the lowest hashes in each cell."""
    rows, owners = labelled.rows, mentions.owners
    sentences = rows["sentence"].to_numpy()
    keys, key_of = Keys.of(rows["word"].to_numpy()[owners], mentions.texts, inventory)
    votes = labelled.reliable[owners] | mentions.under([DEFAULT])
    cells, voters = (keys.bounds[key_of] + labelled.labels[owners])[votes], owners[votes]
    order = np.argsort(cells, kind="stable")
    cells, voters = cells[order], voters[order]
    once = changes(cells) | changes(sentences[voters])  # equation 3.9 counts sentences
    cells, voters = cells[once], voters[once]
    quoted = rows["example"].is_valid().to_numpy()[voters]
    chosen = np.flatnonzero(quoted)[rank_in_runs(cells[quoted]) < examples]
    return _table(
        keys,
        np.bincount(cells, minlength=keys.bounds[-1]),
        _masses(labelled, owners, keys.bounds[key_of], int(keys.bounds[-1])),
        (cells[chosen], sentences[voters[chosen]], rows["example"].chunk(0).take(voters[chosen])),
        extremes(key_of, mentions.points, mentions.points),
    )


def merge(counts: pa.Table, inventory: Inventory, examples: int) -> pa.Table:
    """Add up counts that were made from different sentences."""
    counts, words = counts.combine_chunks(), counts["word"].to_numpy()
    keys, key_of = Keys.of(words, counts["collocation"].chunk(0).dictionary_encode(), inventory)
    cells = ranges(keys.bounds[key_of], inventory.candidates(words)[1])
    sums = np.zeros((2, keys.bounds[-1]), np.int64)
    for total, name in zip(sums, ("counts", "masses"), strict=True):
        np.add.at(total, cells, flat(counts[name]))
    owners = pc.list_parent_indices(counts["example_senses"]).to_numpy()
    quoted = keys.bounds[key_of[owners]] + flat(counts["example_senses"])
    sentences = flat(counts["example_sentences"])
    order = np.lexsort([sentences, quoted])
    chosen = order[rank_in_runs(quoted[order]) < examples]
    texts = counts["example_texts"].chunk(0).flatten().take(chosen)
    points = extremes(key_of, counts["least_point"], counts["greatest_point"])
    return _table(keys, sums[0], sums[1], (quoted[chosen], sentences[chosen], texts), points)


def unsealed(counts: pa.Table) -> tuple[pa.Table, Counter[str]]:
    """Open the sealed collocations. Like `without_rare`, drop those of a single sentence."""
    if counts["least_point"].null_count == len(counts):
        return counts, Counter()
    columns = counts.select(["collocation", "least_point", "greatest_point"]).to_pydict().values()
    texts = [unseal(text, a, b) if a else text for text, a, b in zip(*columns, strict=True)]
    lone = counts.filter(np.array([text is None for text in texts]))
    owners = pc.list_parent_indices(lone["counts"]).filter(flat(lone["counts"]) > 0)
    dropped = Counter(unpack(lone["collocation"])[0].take(owners).to_pylist())
    return with_columns(counts, collocation=texts).filter(
        pc.field("collocation").is_valid()
    ), dropped


def _masses(labelled: Labelled, owners: Ints, first_cells: Ints, cells: int) -> Ints:
    """Sum each cell's probabilities."""
    units, sums = np.rint(labelled.probabilities * MASS), np.zeros(cells)
    for at in range(0, len(owners), STEP):
        part = owners[at : at + STEP]
        bounds = bounds_of(labelled.bounds[part + 1] - labelled.bounds[part])
        weights = units[ranges(labelled.bounds[part], bounds)]
        np.add.at(sums, ranges(first_cells[at : at + STEP], bounds), weights)
    return sums.astype(np.int64)


def extremes(key_of: Ints, least: pa.Array | None, greatest: pa.Array | None) -> list[pa.Array]:
    """Return each key's least and greatest point. They differ if it has two sentences."""
    if least is None:
        return [pa.nulls(key_of.max() + 1, pa.string())] * 2
    groups = pa.table({"key": key_of, "a": least, "b": greatest}).group_by("key", use_threads=False)
    found = groups.aggregate([("a", "min"), ("b", "max")]).sort_by("key")
    return [found["a_min"], found["b_max"]]


def _table(
    keys: Keys,
    counts: Ints,
    masses: Ints,
    quotes: tuple[Ints, Ints, pa.Array],
    points: list[pa.Array],
) -> pa.Table:
    cells, sentences, examples = quotes
    quote_bounds = np.searchsorted(cells, keys.bounds)
    senses = cells - spread(keys.bounds[:-1], quote_bounds)
    columns = [
        pa.array(keys.words, pa.int32()),
        keys.collocations,
        *(pa.ListArray.from_arrays(keys.bounds, values) for values in (counts, masses)),
        *(pa.ListArray.from_arrays(quote_bounds, v) for v in (senses, sentences, examples)),
        *points,
    ]
    return pa.table(columns, names=COUNTS.names[: len(columns)])
