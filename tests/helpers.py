"""Small inputs and shortcuts that the tests share."""

import random
import socket
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from wsd_lib.corpus.sources import list_files
from wsd_lib.labellers.calibration import Calibrator
from wsd_lib.mining.building import TableBuilder
from wsd_lib.mining.engine import PlainEngine
from wsd_lib.mining.labelling import RecordLabeller
from wsd_lib.mining.run import Run
from wsd_lib.mining.setup import Request
from wsd_lib.rules.schemas import ORDER, take_tallies
from wsd_lib.support.storage import open_path

ROOT = Path(__file__).parent.parent
WSD = Path(sys.executable).with_name("wsd")
GLOSSARY = ROOT / "examples/glossary.csv"
CORPUS = ROOT / "examples/corpus.txt"
SENTENCES = CORPUS.read_text().splitlines()


def write(path, *lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return path


def tool(name):
    """Return the folder of something that only the slow tests need."""
    folder = ROOT / ".venv" / name
    assert (folder / "installed").exists(), f"`make test-slow` installs {name}"
    return folder


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=600):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


def rows_of(store):
    return pq.read_table(Path(store) / "rules.parquet").to_pylist()


def senses(tagged):
    return {word.text: word.sense for word in tagged.words}


def scores_of(tagger, texts):
    """Return the labeller's scores for each text."""
    records = tagger.reader.read(texts)
    sizes = [sum(found.word.size for found in record.occurrences) for record in records]
    return np.split(tagger.labeller.score(records), np.cumsum(sizes)[:-1])


def varied_corpus(size, seed=0):
    """Return records with repeated sentences, and some with two."""
    rng = random.Random(seed)
    openings = ["", "Yesterday", "Later", "In Leeds", "Sadly", "At dawn", "Once again", "In May"]

    def sentence():
        return f"{rng.choice(openings)} {rng.choice(SENTENCES)}".strip()

    return [" ".join(sentence() for _ in range(rng.choice([1, 1, 2]))) for _ in range(size)]


def label(texts, inventory, settings, targets=None):
    """Run the first stage with no Spark. Returns the occurrences, tallies and the second stage."""
    miner, tallies = RecordLabeller(inventory, settings, targets), Counter()
    rows = take_tallies(pa.concat_tables(miner.label(("a", text) for text in texts)), tallies)
    calibrator = Calibrator(miner.inventory, miner.labeller.calibration, settings.prior)
    return rows, tallies, TableBuilder(calibrator, settings)


def mine_plainly(texts, inventory, settings, targets=None):
    """Return the sorted rows of a table that was mined with no Spark."""
    occurrences, _, builder = label(texts, inventory, settings, targets)
    return sorted_rows(builder.build(occurrences))


def mine_in_process(store, *files, **request):
    """Mine files into a store with no Spark, and return the store."""
    Run(PlainEngine(), store, Request(**request)).add_files(list_files(map(open_path, files)))
    return store


def sorted_rows(mined, drop=("examples",)):
    rows = mined.filter(mined["kind"].is_valid()).drop_columns(["event", "events", "vector", *drop])
    return rows.sort_by([(name, "ascending") for name in ORDER]).to_pylist()
