"""What a run asks of whatever does its heavy work, and an engine that does it in this process."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Protocol, TypeVar

import pyarrow as pa

from wsd_lib.corpus.spans import WaveSize
from wsd_lib.corpus.surveying import Workers, each_here
from wsd_lib.errors import InputError
from wsd_lib.mining.building import TableBuilder
from wsd_lib.mining.labelling import RecordLabeller, Text, read_span
from wsd_lib.rules.schemas import EVIDENCE, OCCURRENCES, in_order, take_tallies
from wsd_lib.store.evidence import Selection, read_rows
from wsd_lib.store.waves import Piece, Waves, part_name, write_rows
from wsd_lib.support.progress import bar
from wsd_lib.support.storage import StoragePath, open_path
from wsd_lib.support.storage.path import Listed
from wsd_lib.text.search import Search

J = TypeVar("J")
R = TypeVar("R")


@dataclass(frozen=True)
class Wave:
    """Some pieces of some sources, and how to get their text."""

    records: Any  # `Spans`, or a frame of the engine's own in the `RECORDS` schema
    pieces: list[Piece]
    characters: int
    search: Search | None = None  # only the records that it keeps are labelled
    is_intact: Callable[[], bool] = lambda: True  # whether its files are still as they were

    @property
    def work(self) -> float:
        """About how many characters are to be labelled."""
        return sum(span.work for _, span in self.records) if self.search else self.characters

    def attempt(self, write: Callable[[], None]) -> bool:
        """Return whether `write` has worked on the right text. A change excuses a failure."""
        try:
            write()
        except Exception:
            if self.is_intact():
                raise
            return False
        return self.is_intact()


Feed = Callable[[WaveSize], Iterator[Wave]]


class Engine(Workers, Protocol):
    """Reads, labels and counts. The result must not depend on how the work is cut up."""

    @property
    def startup_seconds(self) -> float:
        """How long it took to start, if it has."""

    def path(self, location: str | Path) -> StoragePath:
        """Return a path or a URI as a place."""

    def label(self, labeller: RecordLabeller, waves: Waves, feed: Feed, characters: int) -> None:
        """Label, write and finish each wave that `feed` yields, up to one that is not intact."""

    def count(
        self, builder: TableBuilder, selections: Sequence[Selection], tallies: Counter[str]
    ) -> Iterator[pa.Table]:
        """Yield the table of the selected rows in order, and add to `tallies`."""


@dataclass(frozen=True)
class PlainEngine:
    """Works in this process, with no JVM. All occurrences must fit in memory."""

    wave_characters: int = 1_000_000
    startup_seconds: float = 0.0

    def path(self, location: str | Path) -> StoragePath:
        return open_path(location)

    def each(
        self, work: Callable[[Path, J], R], jobs: Sequence[tuple[Listed, J]]
    ) -> list[R | InputError]:
        return each_here(work, jobs)

    def label(self, labeller: RecordLabeller, waves: Waves, feed: Feed, characters: int) -> None:
        def texts(wave: Wave) -> Iterator[Text]:
            for (file, _), span in wave.records:
                with file.fetched() as path:
                    yield from read_span(path, span, wave.search)

        def write(wave: Wave, name: str) -> None:
            rows = pa.concat_tables(labeller.label_texts(texts(wave)))
            write_rows(rows, waves.folder / name / part_name())

        with bar("Labelling", characters, "characters") as progress:
            for wave in feed(lambda least=0: self.wave_characters):
                if not wave.attempt(partial(write, wave, name := waves.new_wave())):
                    return
                waves.finish(name, wave.pieces, labeller.quotes)
                progress.update(wave.characters)

    def count(
        self, builder: TableBuilder, selections: Sequence[Selection], tallies: Counter[str]
    ) -> Iterator[pa.Table]:
        return count_here(builder, selections, tallies)


def clock(engine: Engine) -> float:
    """Return a time in seconds that stands still while the engine starts."""
    return time.monotonic() - engine.startup_seconds


def count_here(
    builder: TableBuilder, selections: Sequence[Selection], tallies: Counter[str]
) -> Iterator[pa.Table]:
    """Do what `Engine.count` does, with all the rows in this process's memory."""
    rows = pa.concat_tables([OCCURRENCES.empty_table(), *read_rows(selections)])
    rows = take_tallies(rows, tallies)
    yield in_order(take_tallies(builder.build(rows.select(EVIDENCE)), tallies))
