"""Kills, full disks and second writers."""

import errno
import json
import os
import signal
import subprocess
import time

import pyarrow.parquet as pq
import pytest
from helpers import CORPUS, GLOSSARY, SENTENCES, WSD, mine_plainly, rows_of, varied_corpus, write

from wsd_lib.errors import StoreBusyError
from wsd_lib.settings import Settings
from wsd_lib.spark import labelling
from wsd_lib.store.store import Store
from wsd_lib.store.waves import Piece, Waves
from wsd_lib.support.storage import LocalPath, lease, open_path

# Runs `wsd`, and kills its whole process group at the nth write of a file whose path matches.
KILLER = """
import os, re, signal, sys
from pathlib import Path
from wsd_lib.cli.main import main

when, pattern, left, replace = *sys.argv[1:3], [int(sys.argv[3])], Path.replace

def deadly(draft, target):
    left[0] -= bool(re.search(pattern, str(target)))
    if left[0] or when == "after":
        replace(draft, target)
    if not left[0]:
        os.killpg(0, signal.SIGKILL)

Path.replace = deadly
sys.exit(main(sys.argv[4:]))
"""
MOMENTS = [
    (None, ".lock", 0),  # while Spark starts
    ("before", "part.parquet", 1),
    ("after", "part.parquet", 1),
    ("before", r"occurrences/.*json", 1),
    ("after", r"occurrences/.*json", 1),
    ("before", "mined.parquet", 1),
    ("after", "mined.parquet", 1),
    ("after", "manifest.json", 1),
    ("before", "rules.parquet", 1),
    ("after", "rules.parquet", 1),
]


@pytest.mark.slow
def test_the_driver_is_killed_at_ten_moments(store, glossary, wsd, tmp_path):
    texts = varied_corpus(100)
    command = ["mine", write(tmp_path / "more.txt", *texts), "--out", store, "--master", "local[1]"]
    quick = "spark.driver.extraJavaOptions=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    command += ["--conf", "spark.wsd.waveCharacters=4000", "--conf", quick]
    old, new, finished = rows_of(store), mine_plainly(SENTENCES + texts, glossary, Settings()), {}
    for when, pattern, nth in MOMENTS:
        words = [WSD.with_name("python"), "-c", KILLER, when or "", pattern, nth or -1, *command]
        with subprocess.Popen(
            list(map(str, words)), start_new_session=True, stderr=subprocess.PIPE
        ) as run:
            if when is None:
                assert b"Starting Spark\n" in run.stderr
                assert "Another run is writing" in wsd(*command, code=3).err
                time.sleep(1)
                os.killpg(run.pid, signal.SIGKILL)
            assert run.wait() == -signal.SIGKILL, run.stderr.read()
        assert rows_of(store) == (new if (when, pattern) == MOMENTS[-1][:2] else old)
        markers = {
            path: path.stat().st_mtime_ns for path in store.glob("occurrences/*/[0-9]*.json")
        }
        assert finished.items() <= markers.items()
        finished = markers
    pieces = [piece for path in finished for piece in json.loads(path.read_text())["pieces"]]
    assert sum(piece["end"] - piece["first"] for piece in pieces) == len(SENTENCES + texts)
    assert "Nothing new" in wsd(*command).out


def test_a_full_disk_loses_nothing(spark, store, glossary, wsd, tmp_path, monkeypatch):
    """The disk fills at each of a run's writes in turn."""
    command = ["mine", write(tmp_path / "more.txt", "The bank manager retired."), "--out", store]
    old, fsync = rows_of(store), os.fsync
    # What a task does that cannot write, as the next test shows.
    monkeypatch.setattr(labelling, "_left_in", lambda folder, content: content)
    for name in ("part.parquet", ".json", "mined.parquet", "manifest.json", "rules.parquet"):

        def full(descriptor, name=name):
            if os.readlink(f"/proc/self/fd/{descriptor}").endswith(name):  # noqa: PTH115
                os.truncate(f"/proc/self/fd/{descriptor}", 10)
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            fsync(descriptor)

        monkeypatch.setattr(os, "fsync", full)
        assert "No space left" in wsd(*command, code=1).err
        assert rows_of(store) == old and not list(store.rglob(".draft-*"))
    monkeypatch.undo()
    wsd(*command)
    assert rows_of(store) == mine_plainly(
        [*SENTENCES, "The bank manager retired."], glossary, Settings()
    )


def test_a_task_leaves_its_file_in_the_wave_only_if_it_can_write_there(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    file = labelling._left_in(tmp_path, b"rows")
    assert file.read_bytes() == b"rows" == labelling._left_in(tmp_path / "elsewhere", b"rows")
    for name, failing in {"getuid": lambda: tmp_path.stat().st_uid + 1, "fsync": full}.items():
        with monkeypatch.context() as patch:
            patch.setattr(os, name, failing)
            assert labelling._left_in(tmp_path, b"rows") == b"rows"
    assert list(tmp_path.iterdir()) == [file]


def test_a_reader_keeps_a_whole_table_while_another_is_published(store, wsd):
    with Store(open_path(store)).open_table() as (file, _):
        before = pq.read_table(store / "rules.parquet")
        write(store / "corrections.csv", "action,lemma,collocation", "block,bank,muddy bank")
        wsd("rules", "publish", store)
        assert file.read() == before != pq.read_table(store / "rules.parquet")


def test_a_lease_refuses_a_second_writer_and_outlives_no_dead_one(tmp_path):
    folder = open_path(tmp_path)
    with lease.leased(folder, 0.1) as check:
        with pytest.raises(StoreBusyError), lease.leased(folder, 0.1):
            pass
        check()
    (tmp_path / "lease").write_text("dead00")
    with lease.leased(folder, 0.05) as check:
        check()
        with pytest.raises(StoreBusyError):
            for _ in range(100):  # one write may lose to a renewal
                (tmp_path / "lease").write_text("0123")
                check()


def test_a_newer_format_is_refused_by_name(store, wsd):
    write(store / "store.json", '{"format": 7}')
    for command in (["tag", "--text", "a", "--rules", store], ["mine", GLOSSARY, "--out", store]):
        assert "format version 7" in wsd(*command, code=2).err


def test_a_folder_that_is_no_store_is_not_overwritten(wsd, tmp_path):
    precious = write(tmp_path / "out/rules.parquet", "mine")
    corpus = write(tmp_path / "a.txt", *SENTENCES)
    assert (
        "is no store"
        in wsd("mine", corpus, "--out", precious.parent, "--inventory", GLOSSARY, code=2).err
    )
    assert precious.read_text() == "mine\n"


@pytest.mark.parametrize("content", ['{"name": "shop"}', "{}", '{"format": 1, "a": 2}', "[]", "a"])
def test_another_programs_store_json_is_no_store(content, wsd, tmp_path):
    theirs = write(tmp_path / "out/store.json", content)
    assert (
        "no store"
        in wsd("mine", CORPUS, "--out", theirs.parent, "--inventory", GLOSSARY, code=2).err
    )
    assert "no store" in wsd("runs", "prune", theirs.parent, "--keep", "0", code=2).err
    assert list(theirs.parent.iterdir()) == [theirs] and theirs.read_text() == f"{content}\n"


class Flaky(LocalPath):
    """A folder whose next reads fail."""

    def __init__(self, path, failures):
        super().__init__(path)
        self.failures = failures

    def __truediv__(self, name):
        return Flaky(self.path / name, self.failures)

    def read_bytes(self):
        if self.failures:
            raise self.failures.pop()
        return super().read_bytes()


def test_a_failed_read_is_no_absent_lease(tmp_path):
    failures = []
    with lease.leased(Flaky(tmp_path, failures), 0.1) as check:
        for count, error in ((1, StoreBusyError), (99, OSError)):
            second = Flaky(tmp_path, [OSError("503")] * count)
            with pytest.raises(error), lease.leased(second, 0.1):
                pytest.fail("a second writer entered")
        failures.append(OSError("503"))
        check()
    assert not (tmp_path / "lease").exists()


def test_waves_are_finished_and_deleted_only_under_the_lock(tmp_path):
    def lost():
        raise StoreBusyError(tmp_path)

    waves = Waves(open_path(tmp_path), lost)
    theirs = write(tmp_path / waves.new_wave() / "part.parquet", "in flight")
    for step in (waves.remove_unfinished, lambda: waves.finish(waves.new_wave(), [])):
        with pytest.raises(StoreBusyError):
            step()
    assert list(tmp_path.iterdir()) == [theirs.parent]


def test_a_source_goes_on_from_its_first_lost_piece(tmp_path):
    waves = Waves(open_path(tmp_path))
    for first, end, last in ((0, 5, False), (10, 20, False)):  # the others are lost
        waves.finish(waves.new_wave(), [Piece("a", first, end, last)])
    assert waves.resume_at("a") == 5
    for first, end, last in ((5, 10, False), (10, 30, True)):
        waves.finish(waves.new_wave(), [Piece("a", first, end, last)])
    assert Waves(open_path(tmp_path)).resume_at("a") is None
