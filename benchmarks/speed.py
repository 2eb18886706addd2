"""Time every interface beside the peers, in one run on the same cores.

A rate is the extra sentences of a large input over the extra time that it takes beside a small
one, so it leaves start-up out. A peer runs once on each core, and its rates are added. The
machine's speed drifts, so a ratio is to the peer's rate just before and after that run.
"""

import compileall
import os
import shutil
import sys
from collections import defaultdict
from itertools import islice
from pathlib import Path
from statistics import mean, median

import peers
from common import ROOT, WSD, arguments, data_of, publish, run, table
from speed_plot import plot
from timing import Rate, timed

from wsd_lib import Disambiguator
from wsd_lib.evaluation.predicting import predict
from wsd_lib.evaluation.scoring import score
from wsd_lib.models.cache import cache_folder
from wsd_lib.support.runtime import thread_count
from wsd_lib.text.records import split_record
from wsd_lib.training.data import records_of

PYTHON = """
import sys, wsd_lib
tagger = wsd_lib.Disambiguator(sys.argv[2], config=sys.argv[3])
all(tagger.tag_many(open(sys.argv[1])))
"""
ONE_BY_ONE = """
import sys, wsd_lib
tagger = wsd_lib.Disambiguator(sys.argv[2], config=sys.argv[3])
all(map(tagger.tag, open(sys.argv[1])))
"""
SPACY = """
import sys, spacy
nlp = spacy.blank("en")
nlp.add_pipe("wsd", config={"rules": sys.argv[2], "config": sys.argv[3]})
list(map(len, nlp.pipe(open(sys.argv[1]))))
"""
ACCURATE = 350  # lines
ROUNDS = 7  # of all the quick commands, so that a slow spell falls on each of them once
HEADER = [
    "",
    "text",
    "sentences a second",
    "against the peer",
    "the last release, against the peer",
    "start-up (s)",
    "largest process (MB)",
]


def row(name, text, rate: Rate, ratio: float | None = None, released: float | None = None):
    ratios = (f"{own:.{2 if own < 2 else 1}f}\u00d7" if own else "" for own in (ratio, released))
    start = f"{rate.start:.1f}" if rate.start else ""
    return [name, text, f"{rate.per_second:,.0f}", *ratios, start, f"{rate.megabytes:,.0f}"]


class Release:
    """The source of an earlier release, with a cache and a news store of its own."""

    def __init__(self, source: Path, data):
        compileall.compile_dir(source / "wsd_lib", quiet=1)
        self.store = data.work / "release-news"
        self.environment = os.environ | {
            "PYTHONPATH": str(source.resolve()),
            "PYTHONSAFEPATH": "1",
            "XDG_CACHE_HOME": str(data.work / "release-cache"),
            "NLTK_DATA": str(cache_folder() / "nltk_data"),
        }
        run(WSD, "mine", *data.news, "--out", self.store, env=self.environment)


class Bench:
    def __init__(self, args):
        self.args, self.data = args, data_of(args)
        self.store, self.scratch = self.data.news_store(), self.data.work / "speed"
        self.scratch.mkdir(exist_ok=True)
        corpora = self.data.folder / "corpora"
        # Text that no table was mined from, and that no profile was taken on.
        self.files = {
            "news": sorted(corpora.glob("news-2011/*"))[30:],
            "Wikipedia": sorted(corpora.glob("wikipedia/*")),
        }
        self.release = args.release and Release(args.release, self.data)
        peers.install()

    def lines(self, text, count):
        """Return sentences, since the peers take one a line."""
        records = map(split_record, records_of(self.files[text]))
        sentences = (r.text[s.start : s.end].strip() for r in records for s in r.sentences)
        return list(islice(sentences, count))

    def file(self, text, count, numbered=False):
        path, lines = self.scratch / f"{text}-{count}-{numbered}.txt", self.lines(text, count)
        path.write_text("".join(f"{n}\t" * numbered + f"{line}\n" for n, line in enumerate(lines)))
        return path

    def prepare(self, *command):
        """Have each release encode the glosses that a command needs."""
        run(*command)
        if self.release:
            run(*self.as_released(command), env=self.release.environment)

    def as_released(self, command):
        return [self.release.store if word == self.store else word for word in command]

    def rate(self, command, text, small, large, env=None):
        """Time `command(file)` on two sizes."""
        runs = []
        for count in (small, large):
            shutil.rmtree(self.scratch / "out", ignore_errors=True)
            runs += timed(command(self.file(text, count)), env=env)
        per_second = (large - small) / (runs[1].seconds - runs[0].seconds)
        print(*command(text), f"{per_second:.0f} a second", file=sys.stderr)
        return Rate(per_second, runs[0].seconds - small / per_second, runs[1].megabytes)

    def compared(self, name, command, text, sizes, peer):
        """Return a command's rate and its row. On news, `wsd` and Python run in both releases."""

        def beside_peer(command, env=None):
            before, rate = peer.rates[-1], self.rate(command, text, *sizes, env)
            return rate, rate.per_second / mean([before, peer.time()])

        (rate, ratio), released = beside_peer(command), None
        if self.release and text == "news" and command(text)[0] in (WSD, sys.executable):
            environment = self.release.environment
            _, released = beside_peer(lambda file: self.as_released(command(file)), environment)
        return rate, row(name, text, rate, ratio, released)

    def mining(self):
        def mine(*options, entry=(WSD, "mine")):
            return lambda file: [*entry, file, "--out", self.scratch / "out", *options]

        for labeller in ("contextual", "hrwe"):
            self.prepare(WSD, "fetch", "--encode", "--labeller", labeller)
        words = "--inventory", self.data.dictionary, "--targets", self.data.targets
        submit = mine(entry=(ROOT / "spark-submit.sh", ROOT / "jobs/mine.py"))
        cases = {
            "news": [
                ("`wsd mine`, HRWE", mine("--labeller", "hrwe"), 3000, 40_000),
                ("`wsd mine`, default", mine(), 3000, 30_000),
                ("`wsd mine`, default, 48 words", mine(*words), 3000, 110_000),
            ],
            "Wikipedia": [("`spark-submit.sh`, default", submit, 2000, 14_000)],
        }
        rows = []
        for text, own in cases.items():
            peer = peers.Miner(self.args.baseline, self.file(text, 1500, numbered=True))
            ours = [self.compared(name, job, text, sizes, peer)[1] for name, job, *sizes in own]
            rows += [row("*the direct pipeline*", text, peer.close()), *ours]
        publish(self.args, "speed.md", "mining", table(HEADER, rows))

    def tagging(self):
        rules = "--rules", self.store

        def cli(preset):
            return lambda file: [WSD, "tag", file, *rules, "--config", preset, "--format", "jsonl"]

        def python(script, preset):
            return lambda file: [sys.executable, "-c", script, file, self.store, preset]

        def job(file):
            entry = ROOT / "spark-submit.sh", ROOT / "jobs/tag.py"
            return [*entry, file, "--out", self.scratch / "out", *rules]

        for preset, count in (("accurate", ACCURATE), ("default", 16_000)):
            self.prepare(*cli(preset)(self.file("news", count)))
        plotted = {preset: f"`wsd tag`, `{preset}`" for preset in ("default", "accurate", "fast")}
        cases = {
            "news": [
                (plotted["default"], cli("default"), 2000, 16_000),
                (plotted["accurate"], cli("accurate"), 50, ACCURATE),
                (plotted["fast"], cli("fast"), 10_000, 100_000),
                ("`tag_many`, `default`", python(PYTHON, "default"), 2000, 8000),
                ("`tag_many`, `fast`", python(PYTHON, "fast"), 10_000, 40_000),
                ("spaCy component, `default`", python(SPACY, "default"), 1000, 5000),
                ("`jobs/tag.py`, `default`", job, 2000, 14_000),
            ],
            "Wikipedia": [
                (plotted["default"], cli("default"), 2000, 12_000),
                (plotted["fast"], cli("fast"), 10_000, 60_000),
            ],
        }
        alone = [("`tag`, a sentence a call", python(ONE_BY_ONE, "default"), 1500, 5000)]
        rows, rates, news = [], {}, self.lines("news", 20_000)
        for name in ("lesk", "first-sense"):
            rates[name] = peers.Tagger(name, news, thread_count()).close()
            rows.append(row(f"*{peers.NAMES[name]}*", "news", rates[name]))
        for title, text, own, copies in (
            *(("pywsd", text, own, thread_count()) for text, own in cases.items()),
            ("one copy of pywsd", "news", alone, 1),
        ):
            peer, ours = peers.Tagger("pywsd", self.lines(text, 20_000), copies), []
            for name, command, *sizes in own:
                rate, cells = self.compared(name, command, text, sizes, peer)
                rates.setdefault(name, rate)
                ours.append(cells)
            rates.setdefault(title, rate := peer.close())
            rows += [row(f"*{title}*", text, rate), *ours]
        publish(self.args, "speed.md", "tagging", table(HEADER, rows))
        self.against_accuracy(
            {preset: rates[name].per_second for preset, name in plotted.items()},
            {name: rates[name].per_second for name in peers.NAMES},
        )

    def against_accuracy(self, presets, others):
        instances, ours = self.data.all_words("ALL"), {}
        for name, rate in presets.items():
            predictions = predict(Disambiguator(self.store, config=name), instances, raw=True)
            ours[name] = rate, 100 * score(instances, predictions).f1
        theirs = {
            peers.NAMES[name]: (rate, 100 * peers.raw_f1(name, instances))
            for name, rate in others.items()
        }
        plot(ours, theirs, (ROOT / "docs" if self.args.write else self.data.work) / "speed.png")
        scores = ", ".join(f"{name} {f1:.1f}" for name, (_, f1) in theirs.items())
        lead = ours["fast"][1] - theirs[peers.NAMES["first-sense"]][1]
        text = f"F1 on ALL from raw text: {scores}. `fast` stands {lead:+.1f} beside the last."
        publish(self.args, "speed.md", "peers", text)

    def waiting(self):
        sentence, out = "The bank raised its interest rates.", self.scratch
        tag, rules = [WSD, "tag", "--text", sentence], ["--rules", self.store]
        pywsd = f"import pywsd; pywsd.disambiguate({sentence!r})"
        lines = self.file("news", 3000)
        shutil.rmtree(self.data.work / "speed-small", ignore_errors=True)  # `lines` has a new time
        small = self.data.store("speed-small", [lines])
        glossary = "--inventory", self.data.folder / "acronyms/glossary.csv"
        acronyms = self.data.store("acronyms", self.data.abstracts, *glossary)
        acronym = [WSD, "tag", "--text", "An RF with 500 trees beats the SVM."]
        commands = {
            "*pywsd's import and first call*": [peers.PYTHON, "-c", pywsd],
            "`wsd tag --text`": tag,
            "`wsd tag --text --rules`": [*tag, *rules],
            "`wsd tag --text --rules --config fast`": [*tag, *rules, "--config", "fast"],
            "`wsd tag --text --rules`, with the acronyms' store": [*acronym, "--rules", acronyms],
            "`wsd --help`": [WSD, "--help"],
            "`wsd rules show bank`": [WSD, "rules", "show", "bank", *rules],
            "`wsd mine`, with nothing new, in a small store": [WSD, "mine", lines, "--out", small],
        }
        export = [WSD, "rules", "export", self.store, "--out", out / "rules.csv"]
        report = [WSD, "report", self.store, "--out", out / "report.html"]
        once = {"`wsd rules export` to CSV": export, "`wsd report`": report}
        seconds = defaultdict(list)
        for name, command in [*commands.items()] * ROUNDS + [*once.items()]:
            environment = peers.ENVIRONMENT if "pywsd" in name else None
            seconds[name].append(timed(command, env=environment)[0].seconds)
        rows = [[name, f"{median(own):.2f}"] for name, own in seconds.items()]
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


if __name__ == "__main__":
    steps = ("mining", "tagging", "waiting")
    parser = arguments(__doc__)
    parser.add_argument("--baseline", type=Path, required=True, help="direct_pipeline.py")
    parser.add_argument("--release", type=Path, help="the source of a release, to time beside")
    parser.add_argument("--only", nargs="+", choices=steps, default=steps)
    bench = Bench(parser.parse_args())
    for step in bench.args.only:
        getattr(bench, step)()
