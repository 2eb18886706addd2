"""Deleting old runs, and erasing quotations. Nothing here touches what a store did not write."""

import fnmatch
from collections import defaultdict
from contextlib import suppress
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace

from wsd_lib.rules.stored import without_text
from wsd_lib.rules.templates import ANY_TOPIC, DEFAULT
from wsd_lib.store.evidence import Evidence
from wsd_lib.store.manifest import DamageError, encode
from wsd_lib.store.numbering import names_by_number
from wsd_lib.store.store import Store
from wsd_lib.store.waves import Waves
from wsd_lib.support.columns import with_columns
from wsd_lib.support.progress import log


def prune(store: Store, keep: int) -> tuple[list[str], int]:
    """Keep the current run and the newest `keep`. Return the runs and count of waves deleted."""
    store.require()
    with store.locked():
        current, runs = store.run(), store.runs()
        evidence = Evidence.of(store, current)
        kept = {current.id, *list(runs)[max(len(runs) - keep, 0) :]}
        needed: dict[str, set[str]] = defaultdict(set)
        for run in kept:
            for key, layers in runs[run].layers.items():
                for folder in layers:
                    needed[folder].add(key)
        store.create()
        for folder in needed:
            evidence.keep_words(folder)  # format 1 has them in its manifests alone
        for run in store.run_folders():
            _remove_drafts(store, run)
            if run in runs and run not in kept:
                store.check_lock()
                store.mined(run).remove()
                store.manifest_file(run).remove()
            (store.root / "runs" / run).remove_if_empty()
        deleted = 0
        for folder in evidence.folders():
            waves = evidence.waves(folder)
            # A damaged folder stays as it is, so that a backup of the one file can mend it.
            if all(waves.resume_at(key) is None for key in needed[folder]):
                deleted += waves.keep_only(needed[folder])
            else:
                log.warning("Nothing in %s is erased, since a run has lost a wave", waves.folder)
            if not needed[folder]:
                evidence.words_file(folder).remove()
                waves.folder.remove_if_empty()
        return [run for run in runs if run not in kept], deleted


def tidy(waves: Waves, store: Store) -> None:
    """Delete a folder's unfinished waves, unless one may be the remains of what a run has lost."""
    if waves.unfinished() and all(
        waves.resume_at(key) is None
        for run in store.runs().values()
        for key, layers in run.layers.items()
        if waves.folder.name in layers
    ):
        waves.remove_unfinished()


def erase_text(evidence: Evidence) -> None:
    """With the store locked, take the corpus's sentences out of all its waves and runs."""
    store = evidence.store
    for folder in evidence.folders():
        waves = evidence.waves(folder)
        waves.remove_unfinished()
        if quoting := [wave for wave, marker in waves.markers.items() if marker.has_text]:
            if (words := evidence.words(folder)) is None:
                waves.remove(quoting)  # no run can read them
                continue
            erase = partial(without_text, names=names_by_number(words))
            for wave in quoting:
                waves.rewrite(wave, erase_text=erase)
    runs = store.runs()
    for name in store.run_folders():
        _remove_drafts(store, name)
        if name not in runs:
            store.mined(name).remove()
        elif (run := runs[name]).settings.rules.examples:
            run = replace(run, settings=run.settings.updated({"rules": {"examples": 0}}))
            with suppress(DamageError):
                store.write_run(run, map(_unquoted, store.read_mined(name)))
                continue
            store.mined(name).remove()
            store.manifest_file(name).write_bytes(encode(run))


def _unquoted(rules: pa.Table) -> pa.Table:
    """Return rules without their examples, and without those that only one sentence holds."""
    is_shared = (pc.field("total") > 1) | (pc.field("template") == DEFAULT)
    rules = rules.filter(is_shared | (pc.field("collocation") == ANY_TOPIC))  # nor vectors
    return with_columns(rules, examples=[[]] * len(rules))


def _remove_drafts(store: Store, run: str) -> None:
    folder = store.root / "runs" / run
    for name in fnmatch.filter(folder.children(), ".draft-????????-m*"):
        (folder / name).remove()
