"""Making a run's table from stored occurrences, and publishing it. Nothing here labels."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

import pyarrow as pa

from wsd_lib.labellers.calibration import Calibrator
from wsd_lib.mining.building import TableBuilder
from wsd_lib.mining.engine import Engine, clock
from wsd_lib.store.corrections import corrections_of
from wsd_lib.store.evidence import Evidence
from wsd_lib.store.labels import follow_renames
from wsd_lib.store.manifest import DamageError, Manifest
from wsd_lib.store.store import Store
from wsd_lib.support.progress import log
from wsd_lib.support.versions import code_version


def counting_version() -> str:
    """Return what changes when an upgrade may make another table from the same rows."""
    return code_version(TableBuilder.__module__, "wsd_lib.rules")


def count(engine: Engine, evidence: Evidence, run: Manifest) -> Iterator[pa.Table]:
    """Yield a run's table, and then fill in its tallies and the time."""
    selections, sources = evidence.select(run), {s.key: s for s in run.files.values()}
    tallies = sum((Counter(source.tallies) for source in sources.values()), Counter[str]())
    calibrator = Calibrator(evidence.inventory, run.calibration, run.settings.prior)
    began = clock(engine)
    yield from engine.count(TableBuilder(calibrator, run.settings), selections, tallies)
    run.tallies = dict(sorted((+tallies).items()))
    run.seconds["counting"] = round(clock(engine) - began, 1)


def mend_table(engine: Engine, evidence: Evidence, run: Manifest) -> bool:
    """Make a run's own table again unless it is whole. Return whether that was needed."""
    store = evidence.store
    if is_lost := not store.has_mined(run.id):
        log.info("Making %s again, since it is missing or damaged", store.mined(run.id))
        store.write_run(run, count(engine, evidence, run))
    return is_lost


def restore(engine: Engine, store: Store, name: str | None) -> Manifest:
    """Publish a run again, with today's corrections. Later mining goes on from its files."""
    store.require()
    with store.locked():
        run = store.run(name)
        evidence = Evidence.of(store, run)
        corrections = corrections_of(store, evidence.inventory)
        mend_table(engine, evidence, run)
        with suppress(DamageError):  # restoring is the way out of a damaged run
            if store.labels_file.exists():
                follow_renames(store, store.inventory(store.run().inventory), evidence.inventory)
        store.publish(run, corrections)
    return run
