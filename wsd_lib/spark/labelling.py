"""The first stage on Spark. Some tasks read a wave's text, and deal it out to those that label."""

import os
import secrets
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema

from wsd_lib.corpus.spans import Span
from wsd_lib.mining.engine import Feed, Wave
from wsd_lib.mining.labelling import RecordLabeller, Text, read_span
from wsd_lib.rules.schemas import OCCURRENCES
from wsd_lib.spark import parcels
from wsd_lib.spark.exchange import write_part
from wsd_lib.spark.reading import Files, overlapping, tasks_for
from wsd_lib.spark.shipping import ship
from wsd_lib.store.waves import Waves, encode_rows, part_name
from wsd_lib.support.batches import BATCH, in_batches
from wsd_lib.support.progress import bar
from wsd_lib.support.storage import LocalPath

PARCELS_PER_TASK = 8  # at least, so that tasks get even shares


def label(files: Files, miner: RecordLabeller, waves: Waves, feed: Feed, characters: int) -> None:
    """Label what `feed` yields, up to a wave whose files have changed."""
    spark, is_local = files.spark, isinstance(waves.folder, LocalPath)
    shipped = ship(spark, miner)

    def labelled(texts: Iterator[Text]) -> Iterator[pa.Table]:
        for first in texts:  # a task with no text loads no model
            yield from shipped.get().label_texts(chain([first], texts))

    def as_file(folder: Path, texts: Iterator[Text]) -> parcels.Addressed:
        if rows := list(labelled(texts)):
            yield 0, _left_in(folder, encode_rows(pa.concat_tables(rows)))

    def as_batches(batches: Any) -> Iterator[pa.RecordBatch]:
        return (batch for rows in labelled(parcels.opened(batches)) for batch in rows.to_batches())

    def write(name: str, tasks: int, texts: DataFrame) -> None:
        if isinstance(folder := waves.folder / name, LocalPath):
            folder.path.mkdir(parents=True, exist_ok=True)
            made = parcels.gather(texts, tasks, partial(as_file, folder.path))
            for number, file in enumerate(parcels.collect(made)):
                if isinstance(file, Path):
                    file.replace(folder.path / part_name(number))
                else:
                    (folder / part_name(number)).write_bytes(file)
        else:
            schema = from_arrow_schema(OCCURRENCES)
            rows = parcels.deliver(texts, tasks).mapInArrow(as_batches, schema)
            write_part(rows, folder)

    def work(named: tuple[str, Wave]) -> bool:
        name, wave = named
        tasks, search = tasks_for(spark, wave.work), wave.search
        size = int(min(wave.work / tasks / PARCELS_PER_TASK, BATCH))

        def read(path: Path, span: Span) -> parcels.Addressed:
            return _dealt(read_span(path, span, search), size)

        if isinstance(wave.records, DataFrame):
            texts = parcels.produce(wave.records, lambda batches: _dealt(_texts(batches), size))
            return wave.attempt(partial(write, name, tasks, texts))
        return wave.attempt(partial(files.process, wave.records, read, partial(write, name, tasks)))

    named = ((waves.new_wave(), wave) for wave in feed(files.wave_size(is_local)))
    with bar("Labelling", characters, "characters") as progress:
        for (name, wave), is_whole in overlapping(named, work, partial(progress.update, 0)):
            if not is_whole:
                return
            waves.finish(name, wave.pieces, miner.quotes)
            progress.update(wave.characters)


def _left_in(folder: Path, content: bytes) -> Path | bytes:
    """Write a file where this task shares the driver's disk and account. Else it must be sent."""
    with suppress(OSError):
        if folder.stat().st_uid == os.getuid():
            LocalPath(draft := folder / f"task-{secrets.token_hex(8)}").write_bytes(content)
            return draft
    return content


def _texts(batches: Any) -> Iterator[Text]:
    for batch in filter(len, batches):  # a frame's wave is one piece
        yield Text(batch["source"][0].as_py(), batch["text"].to_pylist())


def _dealt(texts: Iterator[Text], size: int) -> parcels.Addressed:
    """Deal records out in turn. Each reader begins at another task, so small files spread too."""
    turns = None
    for text in texts:
        turns = turns or count(zlib.crc32("".join([text.source, *text.records[:1]]).encode()) >> 2)
        skipped = text.skipped
        for records in list(in_batches(text.records, len, size)) or [[]]:
            yield next(turns), Text(text.source, records, skipped)
            skipped = {}
