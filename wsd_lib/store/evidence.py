"""A store's occurrences, as one inventory sees them.

Waves lie in folders, each labelled by one method for one list of words. A source's rows come from
its layers: a folder with all words, then maybe some with the words that have changed since.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wsd_lib.inventory import Inventory
from wsd_lib.inventory.unlisted import for_settings
from wsd_lib.rules.schemas import OCCURRENCES
from wsd_lib.store import format1
from wsd_lib.store.manifest import DamageError, Manifest
from wsd_lib.store.numbering import WORDS, Renumbering, list_words
from wsd_lib.store.parquet import is_whole, open_parquet
from wsd_lib.store.store import Store
from wsd_lib.store.waves import Waves, without_pieces
from wsd_lib.support.files import digest
from wsd_lib.support.storage import StoragePath

_FOLDER = re.compile(r"[0-9a-f]{24}|[0-9a-f]{12}(-[0-9a-f]{12}){2}")  # format 1's, and today's


@dataclass(frozen=True)
class Selection:
    """Rows to read from one folder: its waves, each with the labels of the pieces to leave out."""

    waves: Waves
    unwanted: dict[str, list[str]]
    renumbering: Renumbering


def folder_name(
    fingerprint: Mapping[str, str], inventory: Inventory, words: Collection[str] | None
) -> str:
    """Return the folder for these words, or all. Its three parts: method, numbering and words."""
    method = sorted(item for item in fingerprint.items() if item[0] not in ("inventory", "targets"))
    return f"{digest(method)[:12]}-{_words_part(inventory, words)}"


def is_same_method(folder: str, other: str) -> bool:
    """Return whether the same code, models and settings labelled two folders."""
    return folder.partition("-")[0] == other.partition("-")[0]


class Evidence:
    """The waves of a store, for an inventory and its `targets`."""

    def __init__(self, store: Store, inventory: Inventory, targets: Collection[str] | None) -> None:
        self.store, self.inventory, self.targets = store, inventory, targets
        self._todays = f"-{_words_part(inventory, targets)}"
        self._waves: dict[str, Waves] = {}
        self._words: dict[str, pa.Table | None] = {}

    @classmethod
    def of(cls, store: Store, run: Manifest) -> "Evidence":
        """Return the waves as a run sees them."""
        return cls(store, for_settings(store.inventory(run.inventory), run.settings), run.targets)

    def folders(self) -> list[str]:
        """Return the names of all folders of waves."""
        return list(filter(_FOLDER.fullmatch, (self.store.root / "occurrences").children()))

    def waves(self, folder: str) -> Waves:
        """Return a folder's waves."""
        if folder not in self._waves:
            place = self.store.root / "occurrences" / folder
            self._waves[folder] = Waves(place, self.store.check_lock)
        return self._waves[folder]

    def words_file(self, folder: str) -> StoragePath:
        """Return where a folder's list of words is."""
        return self.store.root / "occurrences" / folder / "words.parquet"

    def words(self, folder: str) -> pa.Table | None:
        """Return the `WORDS` that a folder's numbers refer to, unless that list is lost."""
        if folder not in self._words:
            self._words[folder] = None
            with suppress(DamageError):
                self._words[folder] = self._find_words(folder)
        return self._words[folder]

    def keep_words(self, folder: str, words: pa.Table | None = None) -> None:
        """Write a folder's list of words, unless it is there and whole."""
        if not is_whole(self.words_file(folder)):
            self._words[folder] = words = self.words(folder) if words is None else words
            if words is not None:
                with self.words_file(folder).writing() as draft:
                    pq.write_table(words, draft, compression="zstd", use_dictionary=False)

    def is_whole(self, key: str, layers: Sequence[str]) -> bool:
        """Return whether all of a source's rows can be read."""
        return bool(layers) and all(
            self.waves(folder).resume_at(key) is None
            and (folder.endswith(self._todays) or self.words(folder) is not None)
            for folder in layers
        )

    def changed_words(self, layers: Sequence[str]) -> set[str]:
        """Return the words that whole layers lack, or hold under another entry than today's."""
        if layers[-1].endswith(self._todays):
            return set()
        stored = {n: entry for folder in layers for n, entry in self.entries(folder).items()}
        todays = _entries(list_words(self.inventory, self.targets))
        return {name for name, entry in todays.items() if stored.get(name) != entry}

    def entries(self, folder: str) -> dict[str, int]:
        """Return the hash of each of a folder's words, by name."""
        return _entries(self.words(folder))

    def require_whole(self, run: Manifest) -> None:
        """Name a file of the run whose rows are lost, if there is one."""
        for name, source in run.files.items():
            layers = run.layers.get(source.key, [])
            if source.characters and not self.is_whole(source.key, layers):
                raise DamageError(
                    f"The store has lost the occurrences of {name}: a file in "
                    f"{self.store.root / 'occurrences'} is missing or damaged. Restore that from a "
                    "backup, mine the corpus file again, or take it out with `wsd files drop`."
                )

    def select(self, run: Manifest) -> list[Selection]:
        """Return how to read a run's rows."""
        self.require_whole(run)
        groups, selections = defaultdict(list), []
        for key, layers in run.layers.items():
            groups[tuple(layers)].append(key)
        for stack, keys in groups.items():
            replaced: set[str] = set()
            for folder in reversed(stack):
                renumbering, waves = Renumbering(), self.waves(folder)
                if len(stack) > 1 or not folder.endswith(self._todays):
                    words, is_base = self.words(folder), folder == stack[0]
                    renumbering = Renumbering.of(words, self.inventory, replaced, is_base)
                    replaced |= self.entries(folder).keys()
                selections.append(Selection(waves, waves.holding(keys), renumbering))
        return selections

    def _find_words(self, folder: str) -> pa.Table | None:
        with suppress(DamageError), open_parquet(self.words_file(folder)) as file:
            return file.read()
        if folder.endswith(self._todays):
            return list_words(self.inventory, self.targets)
        for run in self.store.runs().values():
            if run.format == 1 and [folder] in run.layers.values():
                return _format_1_words(self.store, run)
        return None


def read_rows(
    selections: Sequence[Selection], columns: Sequence[str] = tuple(OCCURRENCES.names)
) -> Iterator[pa.Table]:
    """Yield the selected rows on this machine, in parts."""
    for selection in selections:
        for part, _, unwanted in parts_of(selection):
            with open_parquet(part) as file:
                for group in range(file.num_row_groups):
                    yield read_group(file, group, unwanted, selection.renumbering, columns)


def parts_of(selection: Selection) -> Iterator[tuple[StoragePath, int, list[str]]]:
    """Yield each of a selection's files with its bytes, and the pieces to leave out of it."""
    waves = selection.waves
    for wave, unwanted in selection.unwanted.items():
        sizes = waves.markers[wave].sizes or {p.name: p.size() for p in waves.parts(wave)}
        yield from ((waves.folder / wave / name, size, unwanted) for name, size in sizes.items())


def read_group(
    file: pq.ParquetFile,
    group: int,
    unwanted: Collection[str],
    renumbering: Renumbering,
    columns: Sequence[str],
) -> pa.Table:
    """Return some columns of one row group of a wave's file."""
    rows = file.read_row_group(group, renumbering.needs(columns), use_threads=False)
    return renumbering.apply(without_pieces(rows, unwanted), columns)


def occurrences_of(
    store: Store, run: Manifest, inventory: Inventory, words: Collection[int]
) -> pa.Table:
    """Return a run's occurrences of some of the inventory's words, on this machine."""
    parts = read_rows(Evidence(store, inventory, run.targets).select(run))
    wanted = pc.field("word").isin(pa.array(list(words), pa.int32()))
    return pa.concat_tables([OCCURRENCES.empty_table(), *(rows.filter(wanted) for rows in parts)])


def _words_part(inventory: Inventory, words: Collection[str] | None) -> str:
    numbering = digest(inventory.identity, int(inventory.bounds[-1]))
    return f"{numbering[:12]}-{digest(words and sorted(words))[:12]}"


def _entries(words: pa.Table) -> dict[str, int]:
    return dict(zip(words["name"].to_pylist(), words["entry"].to_pylist(), strict=True))


def _format_1_words(store: Store, run: Manifest) -> pa.Table:
    """Its entries are those that the same inventory has today: only the user changes a word."""
    copies = store.inventories.checked(run.inventory) if run.inventory.files else None
    entries, targets = _entries(list_words(store.inventory(run.inventory))), set(run.targets or ())
    rows = [
        (number, name, entries.get(name, 0), senses)
        for number, (name, senses) in enumerate(format1.numbered_words(copies))
        if not targets or name in targets
    ]
    return pa.table(list(map(list, zip(*rows, strict=True))), schema=WORDS)
