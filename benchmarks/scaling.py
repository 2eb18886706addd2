"""Skipping text, re-mining, the shuffle and the driver's load, and a projection from them."""

import gzip
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from pathlib import Path

import psutil
import pyspark
from common import WSD, arguments, data_of, publish, run, table

from wsd_lib.spark.java import java_home
from wsd_lib.spark.reducing import SHARD, SIZE_SETTING
from wsd_lib.store.store import Store
from wsd_lib.support.runtime import thread_count
from wsd_lib.support.storage import open_path

PAGE, TERM = "scaling.md", "BLEURT"
ROLES = "Python", "JVM", "executors"  # the first two are the driver's
COPIES = 5  # of the abstracts, each in another order, so that skipping them takes long enough


def mine(*arguments):
    return json.loads(run(WSD, "mine", *arguments, "--json"))


def working(seconds):
    """Return a run's seconds without the start of Python and Spark."""
    return seconds["labelling"] + seconds["counting"]


def emptied(folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return folder


def news_lines(data, first_file, count):
    files = sorted(data.folder.glob("corpora/news-2011/*"))[first_file:]
    lines = (line for file in files for line in gzip.decompress(file.read_bytes()).splitlines(True))
    return b"".join(islice(lines, count))


def search(args, data):
    folder, files = emptied(data.work / "search"), []
    for file in sorted(data.folder.glob("acronyms/abstracts-*")):
        lines = gzip.decompress(file.read_bytes()).splitlines(True)
        for turn in range(COPIES):
            files.append(folder / f"{turn}-{file.name}")
            files[-1].write_bytes(gzip.compress(b"".join(lines[turn:] + lines[:turn]), 1))
    glossary = folder / "glossary.csv"
    glossary.write_text(f"term,definition\n{TERM},a learned metric\n{TERM},a sudden remark\n")

    def plainly(own):
        began = time.perf_counter()
        for file in own:
            with gzip.open(file, "rt") as lines:
                sum(TERM in json.loads(line)["text"] for line in lines)
        return time.perf_counter() - began

    def ours(own):
        out = emptied(folder / "store")
        return working(mine(*own, "--out", out, "--inventory", glossary)["seconds"])

    megabytes = sum(len(gzip.decompress(file.read_bytes())) for file in files[1:]) / 1e6
    plain = megabytes / plainly(files[1:])
    rate = megabytes / (ours(files) - ours(files[:1]))
    rows = [
        ["*gzip, json and `in`, on one core*", f"{plain:.0f}", ""],
        [f"`wsd mine`, on {thread_count()} cores", f"{rate:.0f}", f"{rate / plain:.2f}"],
    ]
    publish(args, PAGE, "search", table(["one rare term", "MB a second", "against that"], rows))


def shuffled(command, folder):
    """Return the bytes that a command's tasks write to the shuffle."""
    log = ["enabled=true", f"dir={folder.as_uri()}", "compress=false", "rolling.enabled=false"]
    run(WSD, *command, *(f"--conf=spark.eventLog.{setting}" for setting in log))
    logged = next(folder.glob("[!.]*")).read_text()
    return sum(map(int, re.findall(r'"Shuffle Bytes Written":(\d+)', logged)))


def remining(args, data):
    news, folder = data.news_store(), emptied(data.work / "news-and-more")
    runs = reversed(Store(open_path(news)).runs().values())
    if not (full := next((own for own in runs if own.labelled_files == len(data.news)), None)):
        raise SystemExit(f"No one run labelled all of {news}. Delete it, so that one is timed.")
    sentences, copy = full.tallies["sentences"], shutil.copytree(news, folder / "store")
    (more := folder / "more.txt").write_bytes(news_lines(data, 15, sentences // 100))
    summary = mine(more, "--out", copy)
    (few := folder / "few.txt").write_bytes(news_lines(data, 15, 10))
    start = mine(few, "--out", folder / "few", f"--conf={SIZE_SETTING}={SHARD}")
    whole, added, idle = map(working, (full.seconds, summary["seconds"], start["seconds"]))
    rows = [
        [name, f"{count:,}", seconds["labelling"], seconds["counting"], share]
        for name, count, seconds, share in (
            ("start-up: ten lines in a new store", start["sentences"], start["seconds"], ""),
            ("the news corpus", sentences, full.seconds, ""),
            (
                "1% more",
                summary["sentences"] - sentences,
                summary["seconds"],
                f"{(added - idle) / (whole - idle):.1%}, or {added / whole:.1%} with start-up",
            ),
        )
    ]
    header = ["", "sentences labelled", "labelling (s)", "counting (s)", "of the full run"]
    publish(args, PAGE, "re-mining", table(header, rows))

    # The event log would slow a timed run. A small store is counted with no shuffle.
    counting = shuffled(["rules", "filter", copy], emptied(folder / "events"))
    small = ["mine", more, "--out", folder / "small", "--targets", data.targets]
    dealing = shuffled(small, emptied(folder / "events"))
    stored = sum(file.stat().st_size for file in copy.glob("occurrences/*/*/*.parquet"))
    sizes = {
        "shuffled, in dealing text out": dealing / (summary["sentences"] - sentences),
        "shuffled, in counting": counting / summary["sentences"],
        "stored": stored / summary["sentences"],
    }
    rows = [[name, f"{size:,.0f}"] for name, size in sizes.items()]
    publish(args, PAGE, "shuffle", table(["", "bytes for each sentence"], rows))


@contextmanager
def standalone(folder):
    """Yield the URL of a master on this machine, and its worker."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    home, url = Path(pyspark.__file__).parent, f"spark://127.0.0.1:{port}"
    env = {"SPARK_HOME": home, "JAVA_HOME": java_home(), "SPARK_WORKER_DIR": folder / "worker"}
    env = os.environ | env | {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}

    def start(name, ready, *options):
        command = [home / "bin/spark-class", f"org.apache.spark.deploy.{name}", *options]
        log = stack.enter_context((folder / name).open("w"))
        command += ["--host", "127.0.0.1", "--webui-port", "0"]
        process = psutil.Popen(command, env=env, stdout=log, stderr=log)
        stack.callback(process.terminate)
        while ready not in (folder / name).read_text():
            assert process.poll() is None, (folder / name).read_text()
            time.sleep(0.5)
        return process

    with ExitStack() as stack:
        start("master.Master", "elected leader", "--port", str(port))
        yield url, start("worker.Worker", "Successfully registered", url, "-c", str(thread_count()))


def watched(command, worker):
    """Run a driver. Return its summary, and the CPU seconds and peak megabytes of each role."""
    seconds, peaks = {}, Counter()
    with psutil.Popen(list(map(str, command)), stdout=subprocess.PIPE) as driver:
        while driver.poll() is None:
            with suppress(psutil.Error):  # a process may end at any moment
                roles = {driver: "Python"} | dict.fromkeys(driver.children(), "JVM")
                roles |= dict.fromkeys(worker.children(recursive=True), "executors")
                for process, role in roles.items():
                    seconds[role, process.pid] = sum(process.cpu_times()[:2])
                    peaks[role] = max(peaks[role], process.memory_info().rss / 2**20)
            time.sleep(0.25)
        summary = json.load(driver.stdout)
    totals = Counter()
    for (role, _), own in seconds.items():
        totals[role] += own
    return summary, totals, peaks


def driver(args, data):
    folder, rows, runs = emptied(data.work / "cluster"), [], []
    with standalone(folder) as (url, worker):
        for lines in (args.sentences // 10, args.sentences):
            (corpus := folder / f"{lines}.txt").write_bytes(news_lines(data, 0, lines))
            command = [WSD, "mine", corpus, "--out", folder / str(lines), "--json", "--master", url]
            command += ["--conf=spark.driver.host=127.0.0.1", "--conf=spark.ui.enabled=false"]
            summary, seconds, peaks = watched(command, worker)
            runs.append((summary, seconds))
            cells = (own[role] for own in (seconds, peaks) for role in ROLES)
            rows.append([f"{value:,.0f}" for value in (summary["sentences"], *cells)])
    header = ["sentences", "driver's Python (CPU s)", "driver's JVM (CPU s)", "executors (CPU s)"]
    header += ["driver's Python (MB)", "driver's JVM (MB)", "largest on an executor (MB)"]
    (small, before), (large, after) = runs
    scale = 1e9 / (large["sentences"] - small["sentences"]) / 3600
    hours = {role: (after[role] - before[role]) * scale for role in after}
    own, theirs = hours["Python"] + hours["JVM"], hours["executors"]
    note = f"Of the added work, the driver's CPU time is {own / theirs:.1%} of the executors'."
    publish(args, PAGE, "driver", f"{table(header, rows)}\n\n{note}")
    rows = [
        [f"{cores:,}", *(f"{h:,.1f}" for h in (theirs / cores, own, theirs / cores + own))]
        for cores in (10, 100, 1000)
    ]
    header = ["cores", "executors (hours)", "driver (hours)", "projected hours, at most"]
    publish(args, PAGE, "projection", table(header, rows))


if __name__ == "__main__":
    steps = {"search": search, "re-mining": remining, "driver": driver}
    parser = arguments(__doc__)
    parser.add_argument("--sentences", type=int, default=200_000, help="of the driver's larger run")
    parser.add_argument("--only", nargs="+", choices=steps, default=list(steps))
    args = parser.parse_args()
    for step in args.only:
        steps[step](args, data_of(args))
