"""Writing a store as one HTML file.

Words are packed into compressed shards, and the page unpacks one when a word in it is opened. So
the time to open the page hardly depends on the size of the table.
"""

import base64
import gzip
import hashlib
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from itertools import islice
from string import Template

import msgspec
import pyarrow as pa

from wsd_lib.report.overview import overview_of
from wsd_lib.report.words import entries_of, schema_of
from wsd_lib.store.corrections import corrections_of
from wsd_lib.store.evidence import Evidence
from wsd_lib.store.labels import labels_of
from wsd_lib.store.store import Store
from wsd_lib.support.storage import open_path

SHARD = 100  # words
# They share one scope, and each uses only those before it.
SCRIPTS = ("dom", "data", "work", "controls", "word", "overview", "review", "search", "main")


def report_of(location: str, examples: bool = True) -> str:
    """Return the current run's report."""
    store = Store(open_path(location))
    run, schema = store.run(), schema_of(examples)
    evidence = Evidence.of(store, run)
    corrections = corrections_of(store, evidence.inventory)
    mined = [schema.empty_table(), *store.read_mined(run.id, schema)]
    effects = corrections.effects(mined)
    rows = pa.concat_tables(corrections.apply_to(mined, schema))

    labels = labels_of(store) if examples else []  # they are sentences too
    entries = entries_of(rows, evidence.inventory, effects, labels, run.settings)
    index, shards = [], []
    with ThreadPoolExecutor(1) as packer:  # compressing needs no interpreter lock
        while shard := list(islice(entries, SHARD)):
            index += [listing for listing, _ in shard]
            shards.append(packer.submit(_packed, "shard", [entry for _, entry in shard]))
        overview = overview_of(evidence, run, rows, effects, examples)
    script = "\n".join(['"use strict";', *(_source(f"script/{name}.js") for name in SCRIPTS)])
    return Template(_source("page.html")).substitute(
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        style=_source("page.css"),
        overview=_packed("overview", {**overview, "shardSize": SHARD, "words": index}),
        shards="\n".join(shard.result() for shard in shards),
    )


def _source(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _packed(kind: str, value: object) -> str:
    """Base64 also means that nothing in a corpus can end the element."""
    packed = base64.b64encode(gzip.compress(msgspec.json.encode(value), 5, mtime=0)).decode()
    return f'<script type="application/gzip" class="{kind}">{packed}</script>'
