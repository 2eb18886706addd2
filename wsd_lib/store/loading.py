"""What `--rules` names: a store or an export."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from wsd_lib.errors import InputError
from wsd_lib.inventory import Inventory, Named, load_inventory
from wsd_lib.inventory.unlisted import UNLISTED, for_settings
from wsd_lib.rules.corrections import Corrections
from wsd_lib.rules.schemas import QUOTED, TABLE, VECTORS, conform
from wsd_lib.rules.table import RuleTable
from wsd_lib.settings import Settings
from wsd_lib.store import format1
from wsd_lib.store.corrections import corrections_of
from wsd_lib.store.exports import FORMATS, read_export
from wsd_lib.store.labels import Label, labels_of, write_labels
from wsd_lib.store.manifest import DamageError, Header
from wsd_lib.store.parquet import open_parquet
from wsd_lib.store.store import Store
from wsd_lib.support.progress import log
from wsd_lib.support.storage import open_path


@dataclass(frozen=True)
class Loaded:
    """A table with its corrections applied. An export has no settings."""

    rows: pa.Table
    inventory: Inventory
    settings: Settings | None = None
    vectors: pa.Table | None = None
    labels: Sequence[Label] = ()


def load_rules(
    location: str | Path,
    inventory: Named | None = None,
    examples: bool = False,
    compact: bool = False,
) -> Loaded:
    """Load a table. `inventory` stands in for a store's own, and is WordNet for an export.

    With `compact`, strings may be encoded as dictionaries, which takes a fifth of the time.
    """
    if Path(str(location)).name == "rules.parquet":  # a store's own table stands for the store
        parent = str(location).removesuffix("rules.parquet") or "."
        location = parent if Store(open_path(parent)).exists() else location
    source = open_path(location)
    if Path(source.name).suffix.lower() in FORMATS and not source.children():
        if not source.exists():
            raise InputError(f"The rules {source} do not exist. Give a store or an exported table.")
        with source.fetched() as path:
            rows = read_export(path)
        loaded = Loaded(rows, for_settings(load_inventory(inventory or "wordnet"), Settings()))
    else:
        loaded = _load_store(Store(source), inventory, examples, compact)
    _check_senses(loaded, source)
    return loaded


def save_rules(
    folder: str | Path,
    table: RuleTable | None,
    inventory: Inventory,
    settings: Settings,
    labels: Sequence[Label] = (),
) -> None:
    """Write a store that has a table and no runs."""
    store = Store(open_path(folder))
    with store.locked():
        if store.runs():
            raise InputError(f"{folder} is a store with mined runs. Save to another folder.")
        if not {label.use for label in labels}.issuperset(label.use for label in labels_of(store)):
            raise InputError(f"{folder} has labels that would be lost. Save to another folder.")
        store.create()
        if labels:
            write_labels(store, labels)
        header = Header(None, settings, store.inventories.keep(inventory), Corrections().identity)
        if table and table.vectors:
            with store.saved_vectors.writing() as draft:
                pq.write_table(table.vectors, draft)
        else:
            store.saved_vectors.remove()
        store.write_table(iter([conform(table.rows, TABLE)] if table else []), header)


def set_up(store: Store, inventory: Inventory, settings: Settings, origins: Sequence[str]) -> None:
    """Give a locked store with no runs its inventory and settings. Saved rules stay as they are."""
    rows, corrections = TABLE.empty_table(), Corrections().identity
    if store.saved_header():
        with store.open_table() as (file, before):
            rows, corrections = _rules_in(file), before.corrections
        _check_senses(Loaded(rows, inventory), store.root)
    store.create()
    header = Header(None, settings, store.inventories.keep(inventory, origins), corrections)
    store.write_table(iter([rows]), header)


def _load_store(store: Store, named: Named | None, examples: bool, compact: bool) -> Loaded:
    store.require()
    try:
        with store.open_table(compact) as (file, header):
            rows = None if examples and header.run else _rules_in(file)
    except DamageError as damage:
        if not store.current_id():
            advice = "Run `wsd mine` to its end, or save the tagger again."
            raise InputError(f"The store {store.root} has no whole table. {advice}") from damage
        log.warning(
            "%s is missing or damaged, so its run's own table is read. "
            "`wsd rules publish` makes it again.",
            store.table,
        )
        run = store.run()
        rows, header = None, Header(run.id, run.settings, run.inventory, "", run.has_vectors)
    listed = load_inventory(named) if named else store.inventory(header.inventory)
    inventory = for_settings(listed, header.settings)
    corrections = corrections_of(store, inventory)
    is_current = corrections.identity == header.corrections
    if header.run and (rows is None or not is_current):
        schema = QUOTED if examples else TABLE
        parts = corrections.apply_to(store.read_mined(header.run, schema), schema)
        rows = pa.concat_tables([schema.empty_table(), *parts])
    elif rows is not None and not is_current:
        rows = pa.concat_tables(corrections.apply_to([rows.cast(TABLE)]))
    return Loaded(rows, inventory, header.settings, _vectors(store, header), labels_of(store))


def _rules_in(file: pq.ParquetFile) -> pa.Table:
    rows = file.read()
    if rows.column_names == TABLE.names:
        return rows.replace_schema_metadata()
    return format1.todays_senses(conform(rows, TABLE), file)


def _vectors(store: Store, header: Header) -> pa.Table | None:
    if header.run and header.has_vectors:
        return pa.concat_tables(store.read_mined(header.run, VECTORS))
    if not header.run and store.saved_vectors.exists():
        with open_parquet(store.saved_vectors, "Save the tagger again.") as file:
            return file.read()
    return None


def _check_senses(loaded: Loaded, source: object) -> None:
    """Catch the wrong inventory at once, from a few rows."""
    columns, inventory = loaded.rows.select(["lemma", "pos", "sense"]), loaded.inventory
    for at in range(0, len(columns), len(columns) // 30 + 1):
        lemma, pos, sense = (column[at].as_py() for column in columns.columns)
        word = inventory.word(lemma, pos)
        if word is None or sense not in (UNLISTED, *(s.key for s in inventory.senses(word))):
            raise InputError(
                f"The rules {source} give {lemma!r} the sense {sense!r}, which the inventory "
                f"({inventory.kind}) lacks. Name the one they were mined with: --inventory FILE."
            )
