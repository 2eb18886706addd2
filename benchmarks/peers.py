"""The peers: installing them apart from the product, timing them and scoring them."""

import json
import os
import shutil
import time
from pathlib import Path
from statistics import mean
from subprocess import DEVNULL, PIPE, Popen

import psutil
from common import ROOT, old_python, run
from timing import Rate, timed

from wsd_lib.inventory import load_inventory
from wsd_lib.models.nltk_data import fetch_from_conda
from wsd_lib.models.spacy_models import spacy_model
from wsd_lib.support.runtime import thread_count
from wsd_lib.text.records import split_record

HOME = ROOT / ".venv-peers"
PYTHON = HOME / "bin/python"
NAMES = {"pywsd": "pywsd", "lesk": "NLTK's Lesk", "first-sense": "spaCy with first sense"}
PACKAGES = ["spacy~=3.8.0", "gensim", "nltk==3.8.1", "pywsd==1.2.5", "setuptools<80"]
DATA = [
    "corpora/wordnet",
    "corpora/wordnet_ic",
    "corpora/stopwords",
    "corpora/omw-1.4",
    "taggers/averaged_perceptron_tagger",
    "tokenizers/punkt/PY3",
    "tokenizers/punkt",
]
WARM, BURST = 1500, 800  # sentences
ENVIRONMENT = {
    **os.environ,
    "NLTK_DATA": str(HOME / "nltk_data"),
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


def install() -> None:
    if (HOME / "installed").exists():
        return
    run(old_python(), "-m", "venv", HOME)
    run(HOME / "bin/pip", "install", "--quiet", *PACKAGES)
    fetch_from_conda(HOME / "nltk_data", DATA)
    for name in ("en_core_web_sm", "en_core_web_lg"):
        with spacy_model(name) as folder:
            shutil.copytree(folder, HOME / name, dirs_exist_ok=True)
    (HOME / "installed").touch()


class Tagger:
    """Copies of a peer that stay loaded, so that it can be timed right beside each of our runs."""

    def __init__(self, name: str, lines: list[str], copies: int) -> None:
        self.lines, self.rates, began = iter(lines), [], time.perf_counter()
        pipes = {"stdin": PIPE, "stdout": PIPE, "stderr": DEVNULL, "text": True}
        self.copies = [Popen(_command(name), env=ENVIRONMENT, **pipes) for _ in range(copies)]
        self._tag(1)
        self.start = time.perf_counter() - began
        self._tag(WARM)  # fills its caches, as our small input does
        self.time()

    def time(self) -> float:
        """Return the copies' added rates, on sentences that they have not seen."""
        self.rates.append(sum(BURST / seconds for seconds in self._tag(BURST)))
        return self.rates[-1]

    def close(self) -> Rate:
        """End the copies, and return their mean rate."""
        memory = psutil.Process(self.copies[0].pid).memory_info().rss
        for process in self.copies:
            process.communicate()
        return Rate(mean(self.rates), self.start, memory / 2**20)

    def _tag(self, count: int) -> list[float]:
        lines = json.dumps([next(self.lines) for _ in range(count)])
        for process in self.copies:
            print(lines, file=process.stdin, flush=True)
        return [json.loads(process.stdout.readline())["seconds"] for process in self.copies]


class Miner:
    """The direct pipeline, once on each core. It is timed as a `Tagger` is."""

    def __init__(self, baseline: Path, sentences: Path) -> None:
        models = "--parser", HOME / "en_core_web_sm", "--vectors", HOME / "en_core_web_lg"
        self.command, self.rates = [PYTHON, baseline, sentences, *models], []
        self.time()

    def time(self) -> float:
        runs = timed(*[self.command] * thread_count(), env=ENVIRONMENT)
        self.rates.append(sum(float(one.output) for one in runs))
        self.megabytes = runs[-1].megabytes
        return self.rates[-1]

    def close(self) -> Rate:
        return Rate(mean(self.rates), 0, self.megabytes)


def raw_f1(name: str, instances) -> float:
    """Return a tagger's F1 when it gets the instances' text alone, a sentence at a time."""
    texts = dict.fromkeys(instance.text for instance in instances)
    spans = [(text, s.start, s.end) for text in texts for s in split_record(text).sentences]
    lines = json.dumps([text[start:end] for text, start, end in spans])
    output = run(*_command(name), input=lines, env=ENVIRONMENT).splitlines()[-1]
    answers = {}
    for (text, at, end), tokens in zip(spans, json.loads(output)["answers"], strict=True):
        for token, synset in tokens:
            if token.isalnum() and (start := text.find(token, at, end)) >= 0:
                answers[text, start], at = synset, start + len(token)
    senses = load_inventory().sense_table.to_pydict()
    synset_of = dict(zip(senses["key"], senses["synset"], strict=True))
    given = [(answers.get((i.text, i.start)), i.gold) for i in instances]
    right = sum(synset in map(synset_of.get, gold) for synset, gold in given if synset)
    return 2 * right / (len(given) + sum(bool(synset) for synset, _ in given))


def _command(name: str) -> list:
    return [PYTHON, Path(__file__).with_name("peer_process.py"), name, HOME / "en_core_web_sm"]
