"""A store's corrections, which outlive the words and senses that they name."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from wsd_lib.errors import InputError
from wsd_lib.inventory import Inventory, load_copies
from wsd_lib.rules.corrections import COLUMNS, KEY, Corrections, parse_corrections
from wsd_lib.rules.schemas import TABLE
from wsd_lib.settings import Settings
from wsd_lib.store.manifest import DamageError
from wsd_lib.store.store import Store
from wsd_lib.support.files import read_text
from wsd_lib.support.progress import log
from wsd_lib.support.sheets import read_sheet
from wsd_lib.text.english.lexicon import Lexicon
from wsd_lib.text.parser_files import LEXICON, parser_folder

_MATCHED = pa.schema([TABLE.field(name) for name in (*KEY, "kind", "sense")])


def correction_rows(store: Store) -> dict[int, dict[str, str]]:
    """Return the rows of the corrections file, which is optional, by number. Comments are rows."""
    if not store.corrections_file.exists():
        return {}
    with store.corrections_file.fetched() as path:
        if not read_text(path, "corrections file").strip():
            return {}
        return dict(read_sheet(path, "corrections file", COLUMNS, {"word": "lemma"}))


def corrections_of(store: Store, inventory: Inventory) -> Corrections:
    """Read the corrections, and name the rows that do nothing.

    A row that only another run's inventory can explain is no slip of the pen. It stays in the
    file, and works again when its word or sense is back.
    """
    rows = {n: r for n, r in correction_rows(store).items() if not r["action"].startswith("#")}
    unknown = [number for number, row in rows.items() if not _lists(inventory, row)]
    others = list(_inventories(store)) if unknown else []
    for number in unknown:
        if any(_lists(other, rows[number]) for other in others):
            row = rows.pop(number)
            log.warning(
                "Row %d of %s has no effect, since the inventory no longer lists %s. "
                "Mend the row, or put # before it.",
                *(number, store.corrections_file, f"{row['lemma']} {row.get('sense', '')}".strip()),
            )
    if not rows:
        return Corrections()
    header = store.header()
    lexicon = lexicon_of(header.settings if header else Settings())
    corrections = parse_corrections(rows, store.corrections_file, inventory, lexicon)
    # Once they are published they have been named, and a tagger need not read the run's table.
    if header and header.corrections != corrections.identity:
        _name_unmatched(store, header.run, corrections, rows)
    return corrections


def lexicon_of(settings: Settings) -> Lexicon:
    """Return the word lists that text is lemmatised with under these settings."""
    return Lexicon(parser_folder(settings.text.parser) / LEXICON)


def _name_unmatched(
    store: Store, run: str | None, corrections: Corrections, rows: dict[int, dict[str, str]]
) -> None:
    effects = []
    with suppress(DamageError):  # whoever reads the table next says so, or makes it again
        if run:
            effects = corrections.effects(store.read_mined(run, _MATCHED))
        else:
            with store.open_table() as (file, _):
                effects = corrections.effects([file.read(_MATCHED.names)])
    for correction, _, matched in effects:
        if not matched:
            row = rows[correction.number]
            log.warning(
                "Row %d of %s: %r matches no mined rule of %s, so %s. "
                "`wsd rules show` lists the word's rules.",
                *(correction.number, store.corrections_file, row["collocation"]),
                f"{row['lemma']} {'' if correction.is_pin else row.get('sense', '')}".strip(),
                "it is pinned as a new one" if correction.is_pin else "it blocks nothing",
            )


def _inventories(store: Store) -> Iterator[Inventory]:
    """Yield all that the store was ever mined with: pruning leaves their copies."""
    for name in store.inventories.folder.children():
        folder = store.inventories.folder / name
        with suppress(InputError), TemporaryDirectory() as scratch:
            for file in folder.children():
                Path(scratch, file).write_bytes((folder / file).read_bytes())
            yield load_copies(Path(scratch))


def _lists(inventory: Inventory, row: dict[str, str]) -> bool:
    with suppress(InputError):
        words = inventory.require(row["lemma"], row.get("pos") or None)
        names = {n for w in words for s in inventory.senses(w) for n in (s.key.lower(), s.synset)}
        return row.get("sense", "").lower() in {"", "none", *names}
    return False
