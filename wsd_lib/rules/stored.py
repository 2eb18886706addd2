"""Collocations and hashes as rows of `OCCURRENCES` hold them."""

from collections import defaultdict
from collections.abc import Sequence
from hashlib import blake2b
from string import Formatter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wsd_lib.rules.scene import Scene
from wsd_lib.rules.schemas import NEW_TERM
from wsd_lib.rules.sealing import seal
from wsd_lib.rules.templates import TEMPLATES, TOPIC
from wsd_lib.support.arrays import bounds_of
from wsd_lib.support.columns import with_columns
from wsd_lib.text.occurrences import Occurrences


def pack(found: Occurrences) -> pa.Array:
    """Return each occurrence's collocations as they are stored: `template:text`, between tabs.

    They are those of all templates, so that a later run may choose among them.
    """
    scene = Scene(found)
    extracted = {name: template.extract(scene) for name, template in TEMPLATES.items()}
    words = scene.numbers([one.word.lemma for one in found.each])
    texts, printed = pa.array(scene.texts, pa.string()), []
    for name, (owners, parts) in extracted.items():
        columns, pieces = iter(parts), list[object]()
        for literal, field, _, _ in Formatter().parse(f"{name}:{TEMPLATES[name].form}"):
            pieces.append(literal)
            if field is not None:
                pieces.append(texts.take(words[owners] if field else next(columns)))
        printed.append(pc.binary_join_element_wise(*pieces, ""))
    owners = np.concatenate([owners for owners, _ in extracted.values()])
    sizes = np.bincount(owners, minlength=len(found))
    ordered = pa.concat_arrays(printed).take(owners.argsort(stable=True))
    lists = pa.ListArray.from_arrays(bounds_of(sizes), ordered, mask=pa.array(sizes == 0))
    return pc.binary_join(lists, "\t")


def unpack(stored: pa.Array | pa.ChunkedArray) -> tuple[pa.Array, pa.Array]:
    """Return the template and the text of each stored collocation."""
    halves = pc.split_pattern(stored, ":", max_splits=1)
    return pc.list_element(halves, 0), pc.list_element(halves, 1)


def word_hash(name: str, shared: int) -> int:
    """Return a word's own version of a sentence's or a record's hash."""
    return text_hash(f"{shared} {name}")


def text_hash(text: str) -> int:
    """Return a hash that fits a column of int64."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)


def from_format_1(rows: pa.Table, names: Sequence[str]) -> pa.Table:
    """Return `OCCURRENCES` with today's hashes and places. `names` are the words', by number."""
    is_old = pc.field("word").is_valid() & pc.field("is_sealed").is_null()
    if not len(old := rows.filter(is_old)):
        return rows
    keys = list(
        zip(*old.select(["word", "sentence", "record", "place"]).to_pydict().values(), strict=True)
    )
    offsets: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for key in sorted(set(keys)):
        offsets[key[:3]].append(key[3])
    new = with_columns(
        old,
        sentence=[word_hash(names[word], sentence) for word, sentence, _, _ in keys],
        record=[word_hash(names[word], record) for word, _, record, _ in keys],
        place=[offsets[key[:3]].index(key[3]) for key in keys],
        collocations=pc.if_else(pc.equal(old["collocations"], ""), None, old["collocations"]),
        is_sealed=pa.repeat(False, len(old)),
    )
    return pa.concat_tables([new, rows.filter(~is_old)])


def sealed(rows: pa.Table, names: Sequence[str]) -> pa.Table:
    """Return occurrences with all their collocations and topics sealed."""
    if pc.all(rows["is_sealed"], min_count=0).as_py():
        return rows
    columns = rows.select(["word", "sentence", "record", "collocations", "topics", "is_sealed"])
    all_collocations, all_topics = [], []
    for word, sentence, record, own, topics, is_sealed in zip(
        *columns.to_pydict().values(), strict=True
    ):
        if own and not is_sealed:
            own = "\t".join([seal(one, sentence) for one in own.split("\t")])
        if topics and not is_sealed:  # all of a record's words have them, which is no second record
            topics = "\t".join(
                sorted(seal(f"{TOPIC}:{t}", record, names[word]) for t in topics.split("\t"))
            )
        all_collocations.append(own)
        all_topics.append(topics)
    marks = pc.if_else(rows["is_sealed"].is_valid(), True, None)
    return with_columns(rows, collocations=all_collocations, topics=all_topics, is_sealed=marks)


def without_text(rows: pa.Table, names: Sequence[str]) -> pa.Table:
    """Return `OCCURRENCES` from which no sentence can be read. `names` is by word number."""
    rows = rows.filter(pc.field("event").is_null() | (pc.field("event") != NEW_TERM))
    blank = {
        name: pa.nulls(len(rows), rows[name].type) for name in ("example", "long_form", "vector")
    }
    rows = with_columns(sealed(from_format_1(rows, names), names), **blank)
    return rows.sort_by([("word", "ascending"), ("sentence", "ascending")])  # not as they were said
