"""The steps of a run: take in files, label what is not stored, count, and publish."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
from msgspec.structs import replace

from wsd_lib.errors import InputError, StoreBusyError, WsdError
from wsd_lib.mining.counted_files import FRAME, CountedFiles
from wsd_lib.mining.engine import Engine, clock
from wsd_lib.mining.planning import Planner
from wsd_lib.mining.publishing import count, counting_version, mend_table
from wsd_lib.mining.setup import Request, Setup
from wsd_lib.settings import resolve_settings
from wsd_lib.store.corrections import corrections_of
from wsd_lib.store.erasing import erase_text, tidy
from wsd_lib.store.evidence import Evidence
from wsd_lib.store.labels import Example, examples_of, follow_renames, labels_of, require_examples
from wsd_lib.store.manifest import FORMAT, Manifest
from wsd_lib.store.store import Store
from wsd_lib.support.storage import StoragePath


@dataclass(frozen=True)
class Outcome:
    """The run whose table is now published, and the files that the user should hear of."""

    run: Manifest
    is_new: bool
    is_published: bool  # by this call, as an old run is whose table was lost
    gone: list[str]  # counted, but no longer there
    waiting: list[str]  # changed while they were read
    returned: list[str]  # dropped once, and now counted again


class Run:
    """One run on a store. Call one of `add_files`, `drop_files` and `refilter`."""

    def __init__(self, engine: Engine, out: str | Path, request: Request | None = None) -> None:
        self.engine, self.request, self._began = engine, request or Request(), time.monotonic()
        # A fault in these should not wait for a remote store.
        resolve_settings(self.request.config, self.request.labeller)
        self.store = Store(engine.path(out))
        if self.request.keeps_labeller:
            self.store.run()
        self.parent = self.store.current()
        self.setup = Setup(self.store, self.parent, self.request)
        self.files = CountedFiles(self.parent.files if self.parent else {}, engine)
        self._dropped = dict(self.parent.dropped) if self.parent else {}
        self._reading_seconds = 0.0

    def add_files(
        self, listed: Mapping[StoragePath, str], reading: Mapping[str, Any] | None = None
    ) -> Outcome:
        """Count these files, given with their stamps, beside those that the store has."""
        with self.locked(mining=True):
            search = self.setup.labeller.search
            began = clock(self.engine)
            self.files.give(listed, reading or {}, search)
            self._reading_seconds = clock(self.engine) - began
            return self.finish("mine")

    def drop_files(self, patterns: Sequence[str]) -> Outcome:
        """Publish the table without some files: names, folders or globs. They need not exist."""
        with self.locked():
            for pattern in patterns:
                self._dropped |= self.files.named_by(pattern, self.store.root)
            for name in self._dropped:
                self.files.known.pop(name, None)
            if not any(source.characters for source in self.files.known.values()):
                raise InputError("That would drop all the store's text. Delete its folder instead.")
            return self.finish("drop")

    def refilter(self) -> Outcome:
        """Publish the same occurrences under the request's thresholds."""
        with self.locked():
            return self.finish("filter")

    @contextmanager
    def locked(self, mining: bool = False) -> Iterator[None]:
        """Be the store's only writer."""
        if mining:
            self.setup.labeller  # noqa: B018  (one that cannot load should leave no folder)
        with self.store.locked():
            if self.store.current() != self.parent:
                raise StoreBusyError(self.store.root)
            yield

    def finish(self, action: str) -> Outcome:
        """With the store locked and the files taken in, do the rest."""
        store, setup, parent = self.store, self.setup, self.parent
        if action == "mine":
            self._require_text()
        corrections_of(store, setup.inventory)  # a fault in them should not wait for the work
        if labels_of(store):
            require_examples(store, setup.settings)
            follow_renames(store, setup.stored_inventory, setup.listed)
        examples = examples_of(labels_of(store), setup.inventory, setup.settings)
        store.create()
        evidence = Evidence(store, setup.inventory, setup.targets)
        run = self._label(evidence, action, examples)
        if not setup.settings.rules.examples:
            erase_text(evidence)
        is_alike = parent and action == "mine" and _table_inputs(parent) == _table_inputs(run)
        alike = parent if is_alike else None  # a run with the same table
        is_remade = bool(alike and mend_table(self.engine, evidence, store.manifest(alike.id)))
        if alike and _has_nothing_new(run, alike):
            current = alike
        else:
            current, run.id = run, store.new_run_id()
            store.write_run(run, self._table(evidence, run, alike))
        is_published = store.publish(current, corrections_of(store, setup.inventory)) or is_remade
        absent = [n for n in run.files if n not in self.files.given and not n.startswith(FRAME)]
        back = [name for name in self._dropped if name not in run.dropped]
        gone = list(filter(self.files.is_gone, absent))
        return Outcome(current, current is run, is_published, gone, self.files.waiting, back)

    def _require_text(self) -> None:
        files = self.files
        if any(source.characters for source in files.given.values()):
            return
        if not files.waiting:
            raise InputError("The corpus is empty: it holds no text. Give files that do.")
        if not self.parent:
            raise WsdError(f"{files.waiting[0]} changed during the run. Mine it when it is whole.")

    def _label(self, evidence: Evidence, action: str, examples: Sequence[Example]) -> Manifest:
        """Label what the counted files lack, and return the run that counts them."""
        setup, parent = self.setup, self.parent
        planner = Planner(self.engine, setup, evidence, self.files)
        while True:
            layers = planner.plan()
            run = self._manifest(action, layers)
            at_hand = planner.at_hand()
            others = {name: s for name, s in run.files.items() if s.key not in at_hand}
            evidence.require_whole(replace(run, files=others))
            if planner.label(layers):
                break
            if not parent:
                self._require_text()
        run.layers = layers | planner.add_examples(examples, action == "mine")
        for folder in {folder for own in layers.values() for folder in own}:
            evidence.keep_words(folder)
            if planner.labelled:
                tidy(evidence.waves(folder), self.store)
        if planner.labelled:
            run.labelled_files = len(planner.labelled)
            run.seconds["labelling"] = round(self._reading_seconds + planner.seconds, 1)
        return run

    def _manifest(self, action: str, layers: dict[str, list[str]]) -> Manifest:
        setup, parent, files = self.setup, self.parent, self.files.counted()
        if parent and action != "mine" and not self.files.given:
            fingerprint, calibration = parent.fingerprint, parent.calibration
        else:
            fingerprint, calibration = setup.fingerprint, setup.labeller.labeller.calibration
        return Manifest(
            parent=parent.id if parent else None,
            action=action,
            settings=setup.settings,
            inventory=self.store.inventories.keep(setup.listed, setup.origins),
            targets=setup.targets,
            fingerprint=fingerprint,
            calibration=calibration,
            counting=counting_version(),
            files=files,
            layers=layers,
            dropped={n: k for n, k in self._dropped.items() if n not in files and k not in layers},
            option_files=setup.option_files,
        )

    def _table(
        self, evidence: Evidence, run: Manifest, same: Manifest | None
    ) -> Iterator[pa.Table]:
        """Yield the run's table, which may be the `same` as another's, and fill in its manifest."""
        if same:
            run.tallies = same.tallies
        yield from self.store.read_mined(same.id) if same else count(self.engine, evidence, run)
        run.created = datetime.now(UTC).replace(microsecond=0)
        run.seconds["spark_startup"] = round(self.engine.startup_seconds, 1)
        run.seconds["total"] = round(time.monotonic() - self._began, 1)


def _table_inputs(run: Manifest) -> object:
    settings = run.settings.rules, run.settings.prior, run.settings.closed
    sources = set(run.keys.values()), run.layers
    return sources, run.inventory.identity, run.calibration, run.counting, settings


def _has_nothing_new(run: Manifest, parent: Manifest) -> bool:
    """Return whether a run with its parent's table has nothing else to record."""
    return (
        parent.format == FORMAT
        and not run.labelled_files
        and (parent.settings, parent.keys) == (run.settings, run.keys)
        and parent.inventory.content == run.inventory.content
    )
