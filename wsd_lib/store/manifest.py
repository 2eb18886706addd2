"""What a store says about itself, in JSON."""

from datetime import datetime
from typing import TypeVar

import msgspec

from wsd_lib.corpus.sources import Source
from wsd_lib.errors import InputError
from wsd_lib.settings import Settings
from wsd_lib.support.files import digest

FORMAT = 2
LABELS_KEY = "labels-"  # how the key of the user's labels begins, in `layers`

T = TypeVar("T")


class DamageError(InputError):
    """A file of a store is missing or cannot be right. A failure to read it is an `OSError`."""


class Versioned(msgspec.Struct, kw_only=True):
    """Anything that is stored."""

    format: int = FORMAT


class Root(msgspec.Struct, forbid_unknown_fields=True):
    """`store.json`. It is strict, so that another program's file of that name is no store."""

    format: int
    current: str | None = None  # the run to publish again if the table is lost


class StoredInventory(msgspec.Struct, frozen=True):
    """An inventory. The store keeps its `files` under `inventories/<folder>/`."""

    kind: str
    identity: str
    files: list[str]
    content: str = ""  # a hash of the files; format 1 has none
    origins: list[str] = []  # what the user named

    @property
    def folder(self) -> str:
        """The name of the copies' folder."""
        return self.content or self.identity


class Header(Versioned):
    """How to apply a table. It is in the footer of `rules.parquet`, so one file is the commit."""

    run: str | None
    settings: Settings
    inventory: StoredInventory
    corrections: str  # a hash of those that the rows reflect
    has_vectors: bool = False  # in the run's own table


class Manifest(Versioned, kw_only=True):
    """One run: what it counted, how, and with what result."""

    id: str = ""
    parent: str | None = None  # the run that was current when this one began
    created: datetime | None = None
    action: str
    settings: Settings
    inventory: StoredInventory
    targets: list[str] | None
    fingerprint: dict[str, str]  # of everything that shapes the occurrences that it labelled
    calibration: str  # names the labeller's fitted weights
    counting: str = ""  # the version of the code that made the table
    files: dict[str, Source]
    # The folders of waves that hold each source, by key. A later one stands in for the earlier
    # ones' rows of the words that it lists.
    layers: dict[str, list[str]] = {}
    dropped: dict[str, str] = {}  # the keys of the files that `files drop` took out, by name
    option_files: list[str] = []  # the targets and configs that were named
    tallies: dict[str, int] = {}
    labelled_files: int = 0
    seconds: dict[str, float] = {}

    def __post_init__(self) -> None:
        if self.format == 1:
            folder = digest(sorted(self.fingerprint.items()))
            self.layers = {s.key: [folder] for s in self.files.values() if s.characters}

    @property
    def keys(self) -> dict[str, str]:
        """Each file's content, by its name."""
        return {name: source.key for name, source in self.files.items()}

    @property
    def rule_count(self) -> int:
        """How many rules were mined, without the default rows."""
        return sum(n for kind, n in self.tally("rules").items() if kind != "default")

    @property
    def has_vectors(self) -> bool:
        """Whether the run's own table holds sense vectors."""
        return "sense_vectors" in self.tallies

    @property
    def has_labels(self) -> bool:
        """Whether the user's labels taught its rules."""
        return any(key.startswith(LABELS_KEY) for key in self.layers)

    def tally(self, group: str) -> dict[str, int]:
        """Return the tallies named `group.something`, by that second name."""
        prefix = f"{group}."
        return {k.removeprefix(prefix): n for k, n in self.tallies.items() if k.startswith(prefix)}


def encode(value: object) -> bytes:
    """Return readable JSON."""
    return msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n"


def decode(content: bytes, kind: type[T], where: object) -> T:
    """Read JSON, unless it is from a newer release."""
    try:
        if (version := msgspec.json.decode(content, type=Versioned).format) > FORMAT:
            raise InputError(
                f"{where} has store format version {version}, and this release reads up to "
                f"version {FORMAT}. Upgrade wsd."
            )
        return msgspec.json.decode(content, type=kind)
    except msgspec.DecodeError as error:
        raise DamageError(f"{where} is damaged: {error}. Restore it from a backup.") from None
