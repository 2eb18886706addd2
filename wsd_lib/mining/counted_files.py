"""The files that a run counts: those of the run before, and those that it is given."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from msgspec.structs import replace

from wsd_lib.corpus.layouts import Reading
from wsd_lib.corpus.sources import Source, stamp_of
from wsd_lib.corpus.spans import Index, WaveSize, cut
from wsd_lib.corpus.surveying import content_of, stamp_with, survey
from wsd_lib.errors import InputError
from wsd_lib.mining.engine import Engine, Feed, Wave
from wsd_lib.store import format1
from wsd_lib.store.waves import Piece
from wsd_lib.support.progress import log
from wsd_lib.support.storage import StoragePath
from wsd_lib.support.storage.path import Listed
from wsd_lib.text.search import Search

FRAME = "dataframe:"  # how a DataFrame's name begins
# A skipped record's sentences are only estimated, and its definitions reach no suggestion. So text
# is searched only where that saves much: there is this much, and at most this share of it is kept.
SEARCHED_CHARACTERS, SEARCHED_SHARE = 2_000_000, 0.2

FrameFeed = Callable[[int, Callable[[], int]], Iterator[Wave]]  # a `Feed`, from a position on


class CountedFiles:
    """`known` are the files that the store counts. Only the engine opens a file."""

    def __init__(self, known: Mapping[str, Source], engine: Engine):
        self.known, self.engine, self.path = dict(known), engine, engine.path
        self.given: dict[str, Source] = {}  # those whose text is at hand
        self.waiting: list[str] = []  # those that changed while they were read
        self.grown: dict[str, Piece] = {}  # by key, what a file has of its earlier self
        self._listed: dict[str, Listed] = {}
        self._indexes: dict[tuple[str, Search | None], Index] = {}  # by name
        self._frames: dict[str, FrameFeed] = {}
        self._earlier_keys: dict[str, str] = {}  # under which the store has a given file's bytes
        self._is_gone: dict[str, bool] = {}
        self._by_content = {s.content: (s.key, s.reading) for s in known.values() if s.reading}

    def give(
        self, listed: Mapping[StoragePath, str], options: Mapping[str, Any], search: Search | None
    ) -> None:
        """Add files, with their stamps. Options that are not named are as they were before.

        A new file is read like the known ones of its folder and kind given with it, if they agree.
        """
        named = Reading(**options)
        remembered = self._remembered(listed.items(), named)
        siblings, readings = defaultdict(set), {}
        for (file, _), reading in remembered.items():
            siblings[_family(file)].add(reading)
        for one in listed.items():
            own = siblings[_family(one[0])]
            reading = remembered.get(one) or (next(iter(own)) if len(own) == 1 else Reading())
            readings[one] = replace(reading, **options)
            if one not in remembered and readings[one] != named:
                log.info("Reading %s with the options of the files beside it", one[0])
        sources = self._sources(readings, search)
        self.waiting += [str(one[0]) for one in readings if one not in sources]
        for one, source in sources.items():
            self._add(one, source)
            if (earlier := self._by_content.get(source.content)) and str(one[0]) not in self.known:
                self._earlier_keys[str(one[0])] = earlier[0]
        self._find_grown(sources, search)

    def give_frame(self, name: str, source: Source, feed: FrameFeed) -> None:
        """Add a source that makes its own waves."""
        self.given[FRAME + name], self._frames[source.key] = source, feed

    def recall(self, names: Iterable[str]) -> None:
        """Take up known files as if they were given, if they are still there and the same."""
        files = [self.path(n) for n in names if n not in self.given and not self.is_gone(n)]
        readings = self._remembered([(file, stamp_of(file)) for file in files], Reading())
        for one, source in self._sources(readings, None, skips_faults=True).items():
            name = str(one[0])
            is_same = self.known[name].key in (source.key, self._earlier_keys.get(name))
            if is_same and name not in self.waiting:
                self._add(one, source)

    def named_by(self, pattern: str, store: object) -> dict[str, str]:
        """Return the keys of the files that a name, folder or glob means, and of their copies."""
        full = pattern if pattern in self.known else str(self.path(pattern)).rstrip("/")
        found = [n for n in self.known if n == full or n.startswith(f"{full}/")]
        found = found or [n for n in self.known if _matches(n.split("/"), full.split("/"))]
        if not found and len(found := [n for n in self.known if Path(n).name == pattern]) != 1:
            raise InputError(
                f"{pattern} names {'several' if found else 'none'} of the store's files. "
                f"Give it as `wsd files list {store}` shows it."
            )
        keys = {self.known[name].key for name in found}
        return {name: source.key for name, source in self.known.items() if source.key in keys}

    def counted(self) -> dict[str, Source]:
        """Return all by name. A renamed file goes by its new name, so a change will replace it."""
        keys = {source.key for source in self.given.values()}
        keys.update(key for name, key in self._earlier_keys.items() if name in self.given)
        kept = {
            name: source
            for name, source in self.known.items()
            if name in self.given or source.key not in keys or not self.is_gone(name)
        }
        return dict(sorted({**kept, **self.given}.items()))

    def is_gone(self, name: str) -> bool:
        """Return whether a file can no longer be reached. A DataFrame never can."""
        if name not in self._is_gone:
            self._is_gone[name] = True
            with suppress(InputError, OSError):
                self._is_gone[name] = name.startswith(FRAME) or not self.path(name).exists()
        return self._is_gone[name]

    def feed(self, starts: Mapping[str, int], search: Search | None) -> Feed:
        """Return the waves of some given sources, each from the record that `starts` names.

        A file that has changed since it was read through is left to the next run.
        """
        names = {s.key: name for name, s in self.given.items() if s.key in starts}
        files = {key: self._listed[name] for key, name in names.items() if key not in self._frames}
        unread = [one for one in files.values() if (str(one[0]), search) not in self._indexes]
        self._survey({one: self.given[str(one[0])].reading or Reading() for one in unread}, search)
        indexes = [
            (key, self._indexes[names[key], search], starts[key])
            for key in files
            if self._is_intact([key], files)
        ]
        blocks = [block for _, index, _ in indexes for block in index.blocks]
        total, wanted = sum(b.characters for b in blocks), sum(b.wanted for b in blocks)
        pays = total >= SEARCHED_CHARACTERS and wanted <= SEARCHED_SHARE * total

        def waves(size: WaveSize) -> Iterator[Wave]:
            for spans in cut(indexes, size, pays):
                pieces = [Piece(s.key, s.first, s.end, s.is_last) for _, s in spans]
                is_intact = partial(self._is_intact, {piece.key for piece in pieces}, files)
                characters = sum(span.characters for _, span in spans)
                yield Wave(spans, pieces, characters, search if pays else None, is_intact)
            for key in starts.keys() & self._frames:
                yield from self._frames[key](starts[key], size)

        return waves

    def _is_intact(self, keys: Collection[str], files: Mapping[str, Listed]) -> bool:
        changed = {key for key in keys if stamp_of(files[key][0]) != files[key][1]}
        names = [n for n, s in self.given.copy().items() if s.key in changed] if changed else []
        for name in names:
            if self.given.pop(name, None):
                self.waiting.append(name)
        return not changed

    def _add(self, listed: Listed, source: Source) -> None:
        self.given[str(listed[0])], self._listed[str(listed[0])] = source, listed

    def _sources(
        self, readings: Mapping[Listed, Reading], search: Search | None, skips_faults: bool = False
    ) -> dict[Listed, Source]:
        """Return what files hold, and read only those that the store has not seen as they are."""
        same = {
            one: known
            for one, reading in readings.items()
            if (known := self.known.get(str(one[0]))) and known.stamp == stamp_with(one[1], reading)
        }
        others = {one: reading for one, reading in readings.items() if one not in same}
        return same | self._survey(others, search, skips_faults)

    def _survey(
        self, readings: Mapping[Listed, Reading], search: Search | None, skips_faults: bool = False
    ) -> dict[Listed, Source]:
        found = survey(self.engine, readings, search, skips_faults)
        self._indexes |= {(str(one[0]), search): index for one, (_, index) in found.items()}
        return {one: source for one, (source, _) in found.items()}

    def _find_grown(self, sources: Mapping[Listed, Source], search: Search | None) -> None:
        """Note the files that have only gained lines."""
        longer = {
            one: (old, new)
            for one, new in sources.items()
            if (old := self.known.get(str(one[0])))
            if old.closed_records and old.size < new.size and old.reading == new.reading
            if self._indexes[str(one[0]), search].reader.has_lines
        }
        starts = self.engine.each(content_of, [(one, old.size) for one, (old, _) in longer.items()])
        for (one, (old, new)), start in zip(longer.items(), starts, strict=True):
            if start == old.content:
                count = sum(block.count for block in self._indexes[str(one[0]), search].blocks)
                end = old.closed_records
                self.grown[new.key] = Piece(new.key, 0, end, end == count, base=old.key)

    def _remembered(self, files: Collection[Listed], named: Reading) -> dict[Listed, Reading]:
        """Return how files were read before, under their names or, with the same bytes, others."""
        known = ((one, self.known.get(str(one[0]))) for one in files)
        readings = {one: source.reading for one, source in known if source and source.reading}

        def recognise(work: Callable[[Path, Any], Any], job: object, lookup: Any) -> None:
            unknown = [one for one in files if one not in readings]
            results = self.engine.each(work, [(one, job) for one in unknown])
            for one, result in zip(unknown, results, strict=True):
                if not isinstance(result, InputError) and (found := lookup(result)):
                    self._earlier_keys[str(one[0])], readings[one] = found

        if any(reading != Reading() for _, reading in self._by_content.values()):
            recognise(content_of, None, self._by_content.get)
        if keys := {s.key for s in self.known.values() if s.stamp and not s.reading}:
            for _ in range(2):  # one file's column was an option for the others of its run
                hints = {named, *readings.values()}
                recognise(partial(format1.recognise, keys), hints, lambda found: found)
        return readings


def _family(file: StoragePath) -> tuple[object, str]:
    path = PurePosixPath(str(file))
    return path.parent, path.suffix


def _matches(name: Sequence[str], pattern: Sequence[str]) -> bool:
    """Match as a shell does, where only `**` crosses folders. A folder stands for all in it."""
    if not pattern or not name:
        return not pattern
    if pattern[0] == "**":
        return _matches(name, pattern[1:]) or _matches(name[1:], pattern)
    is_same = name[0] == pattern[0] or fnmatchcase(name[0], pattern[0])
    return is_same and _matches(name[1:], pattern[1:])
