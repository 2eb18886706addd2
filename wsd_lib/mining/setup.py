"""What a run is asked for, laid over what its store remembers."""

import tomllib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from wsd_lib.corpus.sources import reader_version
from wsd_lib.errors import InputError
from wsd_lib.inventory import Inventory, Named, load_inventory
from wsd_lib.inventory.targets import read_targets
from wsd_lib.inventory.unlisted import for_settings
from wsd_lib.mining.labelling import RecordLabeller
from wsd_lib.settings import Settings, presets_by_name, resolve_settings
from wsd_lib.store import format1
from wsd_lib.store.manifest import DamageError, Header, Manifest
from wsd_lib.store.store import Store
from wsd_lib.support.files import read_text


@dataclass(frozen=True)
class Request:
    """The user's options. What is not named is as the store has it, or else the default."""

    inventory: Named | None = None
    targets: str | Path | None = None
    labeller: str | None = None
    config: str | Path | Settings | None = None
    examples: bool | None = None
    rules: Mapping[str, Any] = field(default_factory=dict)  # thresholds
    keeps_labeller: bool = False  # whatever the config says


class Setup:
    """A run's settings, inventory and targets. It refuses those that cannot join the store's."""

    def __init__(self, store: Store, parent: Manifest | None, request: Request) -> None:
        self.store, self.parent, self.request = store, parent, request
        self._before = before = parent or store.saved_header()
        self.settings = _settings(request, before)
        if before and not request.inventory:
            self.listed, self.origins = store.inventory(before.inventory), before.inventory.origins
        else:
            named = request.inventory or "wordnet"
            self.listed = load_inventory(named)
            self.origins = list(map(_located, [named] if isinstance(named, str | Path) else named))
        self.inventory = for_settings(self.listed, self.settings)  # which rows and rules refer to
        self.targets = parent.targets if parent else None
        if request.targets:
            self.targets = read_targets(Path(request.targets), self.listed)
        if parent and (changed := self._changes_to(parent)):
            raise InputError(
                f"The store {store.root} was mined with a different {' and '.join(changed)}, "
                "and counts from two set-ups are never mixed. Mine into a new folder (copy "
                "corrections.csv over), or leave out the options to go on with the store's own."
            )
        if self.targets and set(self.targets).isdisjoint(self.listed.names):
            raise InputError("The inventory lists none of the store's targets. Mine a new store.")

    @cached_property
    def labeller(self) -> RecordLabeller:
        """Labels all the targets. A run that has nothing to label loads none."""
        return RecordLabeller(self.listed, self.settings, self.targets)

    @cached_property
    def fingerprint(self) -> dict[str, str]:
        """The labeller's, and what else calls for labelling the given files again."""
        parent, settings = self.parent, self.settings
        quoted_since = parent.fingerprint.get("quoted_since", "") if parent else ""
        if parent and settings.rules.examples and not parent.settings.rules.examples:
            quoted_since = parent.id
        return {
            **self.labeller.fingerprint,
            "reading": reader_version(),
            "open": str(settings.closed is False and self.listed.is_general),
            "quoted_since": quoted_since,
        }

    @property
    def option_files(self) -> list[str]:
        """The targets and configs that were ever named, which no output may replace."""
        named = (self.request.targets, self.request.config)
        files = [_located(n) for n in named if isinstance(n, str | Path) and Path(n).is_file()]
        return sorted({*files, *(self.parent.option_files if self.parent else ())})

    @property
    def is_inventory_edited(self) -> bool:
        """Whether the user has changed it since the last run. An upgrade alone does not."""
        before = self.stored_inventory
        return not before or before.identity != self.listed.identity

    @cached_property
    def stored_inventory(self) -> Inventory | None:
        """The one that the store has had until now, unless its copy is lost."""
        if self._before and self.request.inventory:
            with suppress(DamageError):  # naming the inventory is the way to mend that
                return self.store.inventory(self._before.inventory)
            return None
        return self.listed

    def _changes_to(self, parent: Manifest) -> list[str]:
        """Return what the user asks to change. An upgrade changes fingerprints, and no setting."""
        old, new, changed = parent.settings, self.settings, []
        before, shared = self.stored_inventory, set(self.listed.names)
        shared &= set(before.names) if before else shared
        if (before or parent.inventory).kind != self.listed.kind or not shared:
            return ["inventory"]
        for name, was, now in (
            ("labeller", old.labeller, new.labeller),
            ("parser", old.text.parser, new.text.parser),
        ):
            # A model may have moved, and a labeller does not read all the settings.
            if was != now and parent.fingerprint[name] != self.labeller.fingerprint[name]:
                changed.append(name)
        if shared.intersection(parent.targets or shared) != shared.intersection(
            self.targets or shared
        ):
            changed.append("targets")
        return changed


def _settings(request: Request, parent: Manifest | Header | None) -> Settings:
    stored = parent.settings if parent else None
    if parent and parent.format == 1:
        stored = format1.todays_settings(parent.settings)
    settings = resolve_settings(request.config, request.labeller, stored)
    if stored and request.keeps_labeller:
        settings = replace(settings, labeller=stored.labeller, text=stored.text)
    examples = settings.rules.examples
    if request.examples is not None:
        examples = (examples or Settings().rules.examples) * request.examples
    elif stored and not stored.rules.examples and not _names_examples(request.config):
        examples = 0
    return settings.updated({"rules": {**request.rules, "examples": examples}})


def _names_examples(config: str | Path | Settings | None) -> bool:
    """Return whether the user's own config sets `rules.examples`. A preset's value is no wish."""
    if isinstance(config, Settings):
        return config.rules.examples != Settings().rules.examples
    if config is None or str(config).lower() in ("default", *presets_by_name()):
        return False
    tables = tomllib.loads(read_text(Path(config), "config")).items()
    return any(key.lower() == "examples" for n, t in tables if n.lower() == "rules" for key in t)


def _located(name: str | Path) -> str:
    return str(Path(name).resolve() if Path(name).exists() else name)
