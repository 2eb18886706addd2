"""What the benchmarks share: mined stores, statistics and tables."""

import argparse
import compileall
import logging
import re
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

from wsd_lib.evaluation.teaching import answers_to
from wsd_lib.learning import uses
from wsd_lib.store.labels import Label
from wsd_lib.training.data import DataFolder

ROOT = Path(__file__).resolve().parent.parent
WSD = Path(sys.executable).with_name("wsd")


@dataclass(frozen=True)
class Data(DataFolder):
    """The folder of public data, and a folder for stores."""

    work: Path

    def store(self, name: str, corpus: Sequence[Path], *options: object) -> Path:
        """Mine a store in the work folder. A second call finds nothing new, and is quick."""
        run(WSD, "mine", *corpus, "--out", self.work / name, *options)
        return self.work / name

    def news_store(self) -> Path:
        return self.store("news", self.news, "--config", "default")

    def senseval_store(self, config: object = "default", name: str | None = None) -> Path:
        options = ("--inventory", self.dictionary, "--targets", self.targets, "--config", config)
        return self.store(name or f"senseval-{config}", self.news, *options)

    def train_store(self, config: str = "default") -> Path:
        """Mine the text of `EnglishLS.train`, without its key."""
        texts = (" ".join(i.text.split()) for i in self.lexical_sample("train"))
        (corpus := self.work / "train.txt").write_text("\n".join(texts) + "\n", "utf-8")
        options = ("--inventory", self.dictionary, "--targets", self.targets, "--config", config)
        return self.store(f"senseval-train-{config}", [corpus], *options)

    @property
    def abstracts(self) -> list[Path]:
        return sorted(self.folder.glob("acronyms/abstracts-*.jsonl.gz"))


def arguments(description: str | None) -> argparse.ArgumentParser:
    """Return a parser with the options of every benchmark; `data_of` reads them."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("--work", type=Path, default=ROOT / "build", help="where stores are kept")
    parser.add_argument("--write", action="store_true", help="put the results into docs/")
    return parser


def data_of(args: argparse.Namespace) -> Data:
    logging.basicConfig(format="%(message)s")
    compileall.compile_dir(ROOT / "wsd_lib", quiet=1)  # as installing does
    args.work.mkdir(parents=True, exist_ok=True)
    return Data(args.data.resolve(), args.work.resolve())


def run(*command: object, **options: object) -> str:
    """Run a command, and return its standard output."""
    words = list(map(str, command))
    return subprocess.run(words, check=True, text=True, stdout=subprocess.PIPE, **options).stdout


def old_python() -> Path:
    """Return the Python 3.11 of the slow tests. The peers have no builds for the latest."""
    run("make", "-C", ROOT, ".venv/conda/python/installed")
    return ROOT / ".venv/conda/python/bin/python"


def sample_answers(tagger, instances):
    """Answer a lexical sample. Its texts are encoded once for each labeller, and then cached."""
    marks = [[Label(i.lemma, i.pos, "", i.start, i.end, i.text)] for i in instances]
    records = uses.records_of(marks, tagger.reader, bool(tagger.table and tagger.table.rows))
    scorer = tagger.decider.scorer
    return answers_to(tagger, records, scorer.score(records, uses.cues_of(records, scorer)))


def interval(right: Sequence[float], seed: int = 0) -> tuple[float, float]:
    """Return a 95% bootstrap interval for a mean over instances."""
    values = np.asarray(right, float)
    means = np.random.default_rng(seed).choice(values, (2000, len(values))).mean(axis=1)
    return tuple(np.percentile(means, [2.5, 97.5]))


def paired_p(first: Sequence[bool], second: Sequence[bool]) -> float:
    """Return McNemar's exact two-sided p-value."""
    differences = np.array(first, int) - np.array(second, int)
    wins, trials = int((differences > 0).sum()), int((differences != 0).sum())
    return binomtest(wins, trials).pvalue if trials else 1.0


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    """Return a Markdown table."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def publish(args: argparse.Namespace, page: str, name: str, text: str) -> None:
    """Print a result and, with --write, put it between its two marks in a page of docs/."""
    print(f"\n### {name}\n\n{text}", flush=True)
    if args.write:
        path, mark = ROOT / "docs" / page, f"<!-- {name} -->"
        before, _, after = re.split(f"{re.escape(mark)}", path.read_text())
        path.write_text(f"{before}{mark}\n{text}\n{mark}{after}")
