"""A store's layout, its runs, and publishing a run's table."""

import fnmatch
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from wsd_lib.errors import InputError
from wsd_lib.inventory import Inventory
from wsd_lib.rules.corrections import Corrections
from wsd_lib.rules.schemas import RUN, TABLE, VECTORS, conform
from wsd_lib.store import format1
from wsd_lib.store.inventories import Inventories
from wsd_lib.store.manifest import (
    FORMAT,
    DamageError,
    Header,
    Manifest,
    Root,
    StoredInventory,
    decode,
    encode,
)
from wsd_lib.store.parquet import is_whole, open_parquet
from wsd_lib.support.progress import log
from wsd_lib.support.storage import StoragePath

FOOTER_KEY = b"wsd"
ROW_GROUP = 50_000
_WRITTEN = ("store.json", "rules.parquet", "runs", "occurrences", "inventories")
OWN_NAMES = (*_WRITTEN, "corrections.csv", "learned.csv", "vectors.parquet", "lease", ".lock")
_RUN_ID = re.compile(r"\d{4,}-\d{8}T\d{6}Z")


class Store:
    """Readers need no lock: `rules.parquet` is replaced last, and in one step."""

    def __init__(self, root: StoragePath) -> None:
        self.root = root
        self.table = root / "rules.parquet"
        self.saved_vectors = root / "vectors.parquet"  # of a saved tagger, which has no runs
        self.corrections_file = root / "corrections.csv"
        self.labels_file = root / "learned.csv"
        self.inventories = Inventories(root / "inventories")
        self.check_lock: Callable[[], None] = lambda: None
        self._root_file = root / "store.json"
        self._about()  # refuses a newer format

    def exists(self) -> bool:
        """Return whether there is a store here, with a table or not."""
        return bool(self._about() or self.runs() or (self._root_file.exists() and self.header()))

    def require(self) -> None:
        """Say what is wrong unless there is a store here."""
        if not self.exists():
            problem = "is no store" if self.root.exists() else "does not exist"
            raise InputError(f"{self.root} {problem}. Give the folder that `wsd mine --out` wrote.")

    def current_id(self) -> str | None:
        """Return the run that was published last, even if its table is lost."""
        if header := self.header():
            return header.run
        return ((about := self._about()) and about.current) or next(reversed(self.runs()), None)

    def current(self) -> Manifest | None:
        """Return the manifest of `current_id`."""
        return self.manifest(run) if (run := self.current_id()) else None

    def run(self, name: str | None = None) -> Manifest:
        """Return a run by its id or its number, or else the current one."""
        self.require()
        if name is None:
            if current := self.current():
                return current
            raise InputError(f"The store {self.root} has no run yet. Run `wsd mine` to its end.")
        for run in reversed(self.run_folders()):
            if name == run or (name.isdecimal() and int(name) == _number(run)):
                return self.manifest(run)
        raise InputError(
            f"{self.root} has no run {name}. It has: {', '.join(self.runs()) or 'none'}."
        )

    def run_folders(self) -> list[str]:
        """Return the ids of all runs that began to be written, oldest first."""
        return sorted(filter(_RUN_ID.fullmatch, (self.root / "runs").children()), key=_number)

    def runs(self) -> dict[str, Manifest]:
        """Return the runs whose manifests can be read, oldest first."""
        runs = {}
        for run in self.run_folders():
            with suppress(DamageError):
                runs[run] = self.manifest(run)
        return runs

    def manifest(self, run: str) -> Manifest:
        """Return a run's manifest, or else the copy of it in the footer of the run's table."""
        file = self.manifest_file(run)
        with suppress(DamageError):
            if file.exists():
                return decode(file.read_bytes(), Manifest, file)
        with suppress(DamageError), open_parquet(self.mined(run)) as mined:
            return decode(_footer(mined), Manifest, file)
        raise DamageError(
            f"{file} is missing or damaged. Restore it from a backup, or go back to another run "
            "with `wsd runs list` and `wsd runs restore`."
        )

    def header(self) -> Header | None:
        """Return the published table's header, unless that table is lost."""
        with suppress(DamageError), self.open_table() as (_, header):
            return header
        return None

    def saved_header(self) -> Header | None:
        """Return the header of a table that no run made: a saved tagger's, or `wsd learn`'s."""
        return header if (header := self.header()) and not header.run else None

    def manifest_file(self, run: str) -> StoragePath:
        """Return where a run's manifest is."""
        return self.root / "runs" / run / "manifest.json"

    def mined(self, run: str) -> StoragePath:
        """Return a run's table as it was mined: with examples, and without corrections."""
        return self.root / "runs" / run / "mined.parquet"

    def read_mined(self, run: str, schema: pa.Schema = RUN) -> Iterator[pa.Table]:
        """Yield the rows of `mined` that this schema is for, in parts: rules, vectors or both."""
        advice = f"`wsd runs restore {self.root} {_number(run)}` makes it again."
        with open_parquet(self.mined(run), advice) as file:
            for batch in file.iter_batches(ROW_GROUP, columns=schema.names):
                rows = conform(format1.todays_senses(pa.table(batch), file), schema)
                if schema != RUN:
                    rows = rows.filter(rows["vector" if schema == VECTORS else "kind"].is_valid())
                yield rows

    def inventory(self, stored: StoredInventory) -> Inventory:
        """Load an inventory from the store's own copy."""
        return self.inventories.load(stored)

    @contextmanager
    def open_table(self, compact: bool = False) -> Iterator[tuple[pq.ParquetFile, Header]]:
        """Yield the published table and its header, which match whatever a writer does."""
        with open_parquet(self.table, compact=compact) as file:
            yield file, decode(_footer(file), Header, self.table)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Be the only writer."""
        own = {*_WRITTEN, self.labels_file.name}.intersection(self.root.children())
        if own and not self.exists():
            raise InputError(
                f"{self.root} is no store, and its {min(own)} would be overwritten. "
                "Name a new folder."
            )
        with self.root.locked() as self.check_lock:
            for name in fnmatch.filter(self.root.children(), ".draft-????????-rules.parquet"):
                (self.root / name).remove()  # a killed writer's
            yield

    def create(self) -> None:
        """Make this a store of today's format, which keeps earlier releases out."""
        if not (about := self._about()) or about.format < FORMAT:
            self._root_file.write_bytes(encode(Root(FORMAT, self.current_id())))

    def new_run_id(self) -> str:
        """Return the next number, and the time."""
        newest = reversed(self.run_folders())
        written = (r for r in newest if self.mined(r).exists() or self.manifest_file(r).exists())
        number = _number(next(written, "0"))
        return f"{number + 1:04d}-{datetime.now(UTC):%Y%m%dT%H%M%SZ}"

    def write_run(self, run: Manifest, parts: Iterable[pa.Table]) -> None:
        """Write a run's table, and then its manifest, which `parts` may fill in as it goes."""
        with self.mined(run.id).writing() as draft:
            with pq.ParquetWriter(draft, RUN, compression="zstd") as writer:
                for part in parts:
                    writer.write_table(part)
                writer.add_key_value_metadata({FOOTER_KEY: msgspec.json.encode(run)})
            self.check_lock()
        self.manifest_file(run.id).write_bytes(encode(run))

    def has_mined(self, run: str) -> bool:
        """Return whether a run's own table is whole."""
        return is_whole(self.mined(run))

    def publish(self, run: Manifest, corrections: Corrections) -> bool:
        """Make the table a run's, corrected. Return whether it was anything else."""
        header = Header(run.id, run.settings, run.inventory, corrections.identity, run.has_vectors)
        self.check_lock()
        file, content = self.manifest_file(run.id), encode(run)
        if run.format == FORMAT and file.size() != len(content):
            file.write_bytes(content)
        if (about := self._about()) != Root(FORMAT, run.id):
            self._root_file.write_bytes(encode(Root(FORMAT, run.id)))
        if self.header() == header:
            return False
        if about and about.current == run.id and not self.header():
            log.info("Making %s again, since it was missing or damaged", self.table)
        self.write_table(corrections.apply_to(self.read_mined(run.id, TABLE)), header)
        return True

    def write_table(self, parts: Iterator[pa.Table], header: Header) -> None:
        """Replace `rules.parquet` in one step."""
        schema = TABLE.with_metadata({FOOTER_KEY: encode(header)})
        with self.table.writing() as draft:
            with pq.ParquetWriter(draft, schema) as writer:
                for part in parts:
                    writer.write_table(part, ROW_GROUP)
            self.check_lock()

    def _about(self) -> Root | None:
        with suppress(DamageError):
            if self._root_file.size():
                return decode(self._root_file.read_bytes(), Root, f"The store {self.root}")
        return None


def _footer(file: pq.ParquetFile) -> bytes:
    return bytes((file.metadata.metadata or {}).get(FOOTER_KEY, b""))


def _number(run: str) -> int:
    return int(run.partition("-")[0])
