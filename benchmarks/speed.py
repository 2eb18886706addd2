"""Time every interface beside the peers, in one run on the same cores.

A rate is the extra sentences of a large input over the extra time that it takes beside a small
one, so it leaves start-up out. A peer runs once on each core, and its rates are added.
"""

import json
import os
import shutil
import sys
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import matplotlib.pyplot as plt
from common import ROOT, WSD, arguments, data_of, publish, run, table
from timing import timed

from wsd_lib import Disambiguator
from wsd_lib.evaluation.predicting import predict
from wsd_lib.evaluation.scoring import score
from wsd_lib.resources.nltk_data import fetch_from_conda
from wsd_lib.resources.spacy_models import spacy_model
from wsd_lib.runtime import thread_count
from wsd_lib.text.corpus import Reading, read_corpus

PEERS = ROOT / ".venv-peers"
PEER_PACKAGES = ["spacy~=3.8.0", "gensim", "nltk==3.8.1", "pywsd==1.2.5", "setuptools<80"]
PEER_DATA = [
    "corpora/wordnet",
    "corpora/wordnet_ic",
    "corpora/stopwords",
    "corpora/omw-1.4",
    "taggers/averaged_perceptron_tagger",
    "tokenizers/punkt/PY3",
    "tokenizers/punkt",
]
PYTHON = """
import sys, wsd_lib
tagger = wsd_lib.Disambiguator(sys.argv[2], config=sys.argv[3])
all(tagger.tag_many(open(sys.argv[1])))
"""
SPACY = """
import sys, spacy
nlp = spacy.blank("en")
nlp.add_pipe("wsd", config={"rules": sys.argv[2], "config": sys.argv[3]})
list(map(len, nlp.pipe(open(sys.argv[1]))))
"""
HEADER = [
    "",
    "text",
    "sentences a second",
    "against the peer",
    "start-up (s)",
    "largest process (MB)",
]


@dataclass(frozen=True)
class Rate:
    per_second: float
    start: float
    megabytes: float

    def row(self, name, text, peer=None):
        ratio = f"{self.per_second / peer.per_second:.1f}\u00d7" if peer else ""
        return [
            name,
            text,
            f"{self.per_second:,.0f}",
            ratio,
            f"{self.start:.1f}" if self.start else "",
            f"{self.megabytes:,.0f}",
        ]


class Bench:
    def __init__(self, args):
        self.args, self.data = args, data_of(args)
        self.store, self.scratch = self.data.news_store(), self.data.work / "speed"
        self.scratch.mkdir(exist_ok=True)
        corpora = self.data.folder / "corpora"
        # Text that no table was mined from, and that no profile was taken on.
        self.files = {
            "news": sorted(corpora.glob("news-2011/*"))[30:],
            "Wikipedia": list(corpora.glob("leipzig/*wikipedia*")),
        }
        self.env = {
            **os.environ,
            "NLTK_DATA": str(PEERS / "nltk_data"),
            "OMP_NUM_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
        }
        install_peers()

    def lines(self, text, count):
        records = (
            r
            for file in self.files[text]
            for r in read_corpus(file, str(file), Reading(), Counter())
        )
        return list(islice(records, count))

    def file(self, text, count, numbered=False):
        path = self.scratch / f"{text}-{count}-{numbered}.txt"
        path.write_text(
            "".join(
                f"{n}\t" * numbered + f"{line}\n" for n, line in enumerate(self.lines(text, count))
            )
        )
        return path

    def rate(self, command, text, small, large, cores=None):
        """Time `command(file)` on two sizes."""
        runs = []
        for count in (small, large):
            shutil.rmtree(self.scratch / "out", ignore_errors=True)
            runs += timed(command(self.file(text, count)), cores=cores)
        per_second = (large - small) / (runs[1].seconds - runs[0].seconds)
        print(*command(text), f"{per_second:.0f} a second", file=sys.stderr)
        return Rate(per_second, runs[0].seconds - small / per_second, runs[1].megabytes)

    def peer(self, name, lines, copies=None):
        command = [
            PEERS / "bin/python",
            Path(__file__).with_name("peers.py"),
            name,
            PEERS / "en_core_web_sm",
        ]
        runs = timed(*[command] * (copies or thread_count()), stdin=json.dumps(lines), env=self.env)
        results = [json.loads(one.output.splitlines()[-1]) for one in runs]
        return Rate(
            sum(r["rate"] for r in results), results[0]["start"], runs[-1].megabytes
        ), results[0]["answers"]

    def direct(self, text):
        models = "--parser", PEERS / "en_core_web_sm", "--vectors", PEERS / "en_core_web_lg"
        command = [
            PEERS / "bin/python",
            self.args.baseline,
            self.file(text, 1500, numbered=True),
            *models,
        ]
        runs = timed(*[command] * thread_count(), env=self.env)
        return Rate(sum(float(one.output) for one in runs), 0, runs[-1].megabytes)

    def mining(self):
        def mine(*options, entry=(WSD, "mine")):
            return lambda file: [*entry, file, "--out", self.scratch / "out", *options]

        for labeller in ("contextual", "hrwe"):
            run(WSD, "fetch", "--encode", "--labeller", labeller)
        submit = ROOT / "spark-submit.sh", ROOT / "jobs/mine.py"
        news, wiki = self.direct("news"), self.direct("Wikipedia")
        rows = [
            news.row("*the direct pipeline*", "news"),
            self.rate(mine("--labeller", "hrwe"), "news", 3000, 50_000).row(
                "`wsd mine`, HRWE", "news", news
            ),
            self.rate(mine(), "news", 3000, 24_000).row("`wsd mine`, default", "news", news),
            self.rate(mine(), "news", 3000, 14_000, cores=1).row("the same on one core", "news"),
            self.rate(
                mine("--inventory", self.data.dictionary, "--targets", self.data.targets),
                "news",
                3000,
                80_000,
            ).row("`wsd mine`, default, 48 words", "news", news),
            wiki.row("*the direct pipeline*", "Wikipedia"),
            self.rate(mine(entry=submit), "Wikipedia", 1000, 10_000).row(
                "`spark-submit.sh`, default", "Wikipedia", wiki
            ),
        ]
        publish(self.args, "speed.md", "mining", table(HEADER, rows))

    def tagging(self):
        def cli(preset):
            return lambda file: [
                WSD,
                "tag",
                file,
                "--rules",
                self.store,
                "--config",
                preset,
                "--format",
                "jsonl",
            ]

        def python(script, preset):
            return lambda file: [sys.executable, "-c", script, file, self.store, preset]

        def job(file):
            return [
                ROOT / "spark-submit.sh",
                ROOT / "jobs/tag.py",
                file,
                "--out",
                self.scratch / "out",
                "--rules",
                self.store,
            ]

        run(WSD, "fetch", "--encode", "--config", "accurate")
        peers = {
            name: self.peer(name, self.lines("news", 2000))[0]
            for name in ("pywsd", "lesk", "first-sense")
        }
        wiki, _ = self.peer("pywsd", self.lines("Wikipedia", 2000))
        ours = {
            "`wsd tag`, default": self.rate(cli("default"), "news", 2000, 8000),
            "the same on one core": self.rate(cli("default"), "news", 500, 3000, cores=1),
            "`wsd tag`, `accurate`": self.rate(cli("accurate"), "news", 50, 600),
            "`wsd tag`, `fast`, to 10,000 lines": self.rate(cli("fast"), "news", 2000, 10_000),
            "`wsd tag`, `fast`, to 100,000 lines": self.rate(cli("fast"), "news", 10_000, 100_000),
            "`Disambiguator`, default": self.rate(python(PYTHON, "default"), "news", 500, 3000),
            "`Disambiguator`, `fast` (one core)": self.rate(
                python(PYTHON, "fast"), "news", 10_000, 40_000
            ),
            "spaCy component, default": self.rate(python(SPACY, "default"), "news", 500, 2500),
            "`jobs/tag.py`, default": self.rate(job, "news", 1000, 7000),
        }
        names = {
            "pywsd": "pywsd's `disambiguate`",
            "lesk": "NLTK's Lesk",
            "first-sense": "spaCy with first sense",
        }
        rows = [rate.row(f"*{names[name]}*", "news") for name, rate in peers.items()]
        rows += [
            rate.row(name, "news", None if "same" in name else peers["pywsd"])
            for name, rate in ours.items()
        ]
        rows.append(wiki.row(f"*{names['pywsd']}*", "Wikipedia"))
        rows += [
            self.rate(cli(p), "Wikipedia", 2000, n).row(f"`wsd tag`, `{p}`", "Wikipedia", wiki)
            for p, n in (("default", 6000), ("fast", 10_000))
        ]
        publish(self.args, "speed.md", "tagging", table(HEADER, rows))
        presets = {
            "default": "`wsd tag`, default",
            "accurate": "`wsd tag`, `accurate`",
            "fast": "`wsd tag`, `fast`, to 100,000 lines",
        }
        self.plot(peers, {preset: ours[name] for preset, name in presets.items()})

    def plot(self, peers, presets):
        instances = self.data.all_words("ALL")
        texts = list(dict.fromkeys(instance.text for instance in instances))
        answers = dict(zip(texts, self.peer("first-sense", texts, copies=1)[1], strict=True))
        given = [(answers[i.text].get(str(i.start)), i.gold) for i in instances]
        first = (
            200
            * sum(sense in gold for sense, gold in given)
            / (len(given) + sum(bool(s) for s, _ in given))
        )
        # pywsd and Lesk at their F1 with the lemma and the part of speech given.
        points = {
            "pywsd": (peers["pywsd"], 37.9),
            "NLTK's Lesk": (peers["lesk"], 34.9),
            "spaCy, first sense": (peers["first-sense"], first),
        }
        for name, rate in presets.items():
            points[name] = (
                rate,
                100
                * score(
                    instances, predict(Disambiguator(self.store, config=name), instances, raw=True)
                ).f1,
            )
        figure, axis = plt.subplots(figsize=(6.5, 3.6), layout="constrained")
        for name, (rate, f1) in points.items():
            axis.scatter(rate.per_second, f1, color="C0" if name in presets else "grey")
            axis.annotate(name, (rate.per_second, f1), xytext=(6, 4), textcoords="offset points")
        axis.set(xscale="log", xlabel="sentences a second", ylabel="ALL F1, raw text")
        axis.margins(0.15)
        figure.savefig(
            (ROOT / "docs" if self.args.write else self.data.work) / "speed.png", dpi=110
        )
        text = (
            f"From raw text, spaCy with first sense scores {first:.1f} on ALL, "
            f"and `fast` {points['fast'][1] - first:+.1f} beside it."
        )
        publish(self.args, "speed.md", "first-sense", text)

    def waiting(self):
        sentence, out = "The bank raised its interest rates.", self.scratch
        commands = {
            "*pywsd's import and first call*": [
                PEERS / "bin/python",
                "-c",
                f"import pywsd; pywsd.disambiguate({sentence!r})",
            ],
            "`wsd tag --text`": [WSD, "tag", "--text", sentence],
            "`wsd tag --text --rules`": [WSD, "tag", "--text", sentence, "--rules", self.store],
            "`wsd tag --text --rules --config fast`": [
                WSD,
                "tag",
                "--text",
                sentence,
                "--rules",
                self.store,
                "--config",
                "fast",
            ],
            "`wsd --help`": [WSD, "--help"],
            "`wsd rules show bank`": [WSD, "rules", "show", "bank", "--rules", self.store],
            "`wsd mine`, with nothing new": [WSD, "mine", *self.data.news, "--out", self.store],
        }
        once = {
            "`wsd rules export` to CSV": [
                WSD,
                "rules",
                "export",
                self.store,
                "--out",
                out / "rules.csv",
            ],
            "`wsd report`": [WSD, "report", self.store, "--out", out / "report.html"],
        }
        rows = []
        for name, command in {**commands, **once}.items():
            runs = [
                timed(command, env=self.env if "pywsd" in name else None)[0]
                for _ in range(1 if name in once else 3)
            ]
            rows.append([name, f"{sorted(one.seconds for one in runs)[len(runs) // 2]:.2f}"])
        rows.append(
            ["opening that report in Chromium", f"{seconds_to_open(out / 'report.html'):.2f}"]
        )
        publish(self.args, "speed.md", "waiting", table(["with the news store", "seconds"], rows))


def seconds_to_open(report: Path) -> float:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(report.as_uri(), wait_until="commit")
        page.locator("main section").first.wait_for()
        return page.evaluate("performance.now()") / 1000


def install_peers() -> None:
    if (PEERS / "installed").exists():
        return
    run(sys.executable, "-m", "venv", PEERS)
    run(PEERS / "bin/pip", "install", "--quiet", *PEER_PACKAGES)
    fetch_from_conda(PEERS / "nltk_data", PEER_DATA)
    for name in ("en_core_web_sm", "en_core_web_lg"):
        with spacy_model(name) as folder:
            shutil.copytree(folder, PEERS / name, dirs_exist_ok=True)
    (PEERS / "installed").touch()


if __name__ == "__main__":
    steps = ("mining", "tagging", "waiting")
    parser = arguments(__doc__)
    parser.add_argument("--baseline", type=Path, required=True, help="direct_pipeline.py")
    parser.add_argument("--only", nargs="+", choices=steps, default=steps)
    bench = Bench(parser.parse_args())
    for step in bench.args.only:
        getattr(bench, step)()
