"""A standalone master and two workers, which share nothing with the driver."""

import os
import pwd
import shutil
import signal
import subprocess
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pyspark
import pytest
from helpers import GLOSSARY, ROOT, free_port, mine_plainly, rows_of, varied_corpus, wait_for, write

from wsd_lib.settings import Settings
from wsd_lib.spark.java import java_home

pytestmark = pytest.mark.slow


def share(source, target):
    """Make a copy that any user can read."""

    def link_or_copy(file, copy):
        try:
            os.link(file, copy)
        except OSError:
            shutil.copy(file, copy)

    return shutil.copytree(
        source, target, copy_function=link_or_copy, ignore_dangling_symlinks=True
    )


@pytest.fixture
def cluster():
    """Yield the master's URL, the workers and their folders. As root, they run as `nobody`."""
    with ExitStack() as stack:
        port = free_port()
        shared = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        shared.chmod(0o755)
        home, java = share(Path(pyspark.__file__).parent, shared / "spark"), java_home()
        if Path.home() in java.parents:
            java = share(java.parent.parent, shared / "java") / "lib/jvm"
        nobody = pwd.getpwnam("nobody")
        user = (
            {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            if os.getuid() == 0
            else {}
        )

        def start(name, *arguments):
            (folder := shared / name).mkdir()
            folder.chmod(0o777)
            own = dict.fromkeys(["HOME", "SPARK_WORKER_DIR", "SPARK_LOCAL_DIRS"], str(folder))
            env = {
                "PATH": os.defpath,
                "SPARK_HOME": str(home),
                "JAVA_HOME": str(java),
                "SPARK_LOCAL_IP": "127.0.0.1",
                **own,
            }
            command = [
                home / "bin/spark-class",
                *arguments,
                "--host",
                "127.0.0.1",
                "--webui-port",
                "0",
            ]
            log = stack.enter_context((folder / "log").open("w"))
            process = psutil.Popen(
                command, env=env, cwd=folder, stdout=log, stderr=log, process_group=0, **user
            )
            stack.callback(stop, process)
            return process, folder

        url, package = f"spark://127.0.0.1:{port}", "org.apache.spark.deploy"
        _, folder = start("master", f"{package}.master.Master", "--port", str(port))
        wait_for(lambda: "elected leader" in (folder / "log").read_text())
        yield (
            url,
            [start(name, f"{package}.worker.Worker", url, "-c", "1", "-m", "1g") for name in "ab"],
        )


def stop(process):
    doomed = [*process.children(recursive=True), process]
    with suppress(ProcessLookupError):  # an executor that ended may have left `tar` running
        os.killpg(process.pid, signal.SIGKILL)
    for each in doomed:
        with suppress(psutil.NoSuchProcess):
            each.kill()
    psutil.wait_procs(doomed, 5)


def mapped_by_python(worker):
    for process in worker.children(recursive=True):
        with suppress(psutil.Error):  # some end at any moment
            if "interpreter" in process.exe():
                yield from (mapping.path for mapping in process.memory_maps())


def test_a_cluster_gives_the_local_table_although_an_executor_dies(cluster, glossary, tmp_path):
    (url, workers), texts, out = cluster, varied_corpus(400), tmp_path / "store"
    # The cluster's own settings must hold beside the user's file.
    write(
        tmp_path / "conf/spark-defaults.conf",
        f"spark.master {url}",
        "spark.driver.host 127.0.0.1",
        "spark.ui.enabled false",
        "spark.cores.max 2",
        "spark.scheduler.minRegisteredResourcesRatio 1",
    )
    shutil.copy(ROOT / "conf/log4j2.properties", tmp_path / "conf")
    # With a shard's size, the executors count even so small a store.
    own = write(tmp_path / "own", "spark.wsd.waveCharacters 7000", "spark.wsd.shardOccurrences 999")
    corpus = tmp_path / "c.txt"
    command = [ROOT / "spark-submit.sh", "--ship-env", "--properties-file", own]
    command += [ROOT / "jobs/mine.py", write(corpus, *texts), "--out", out, "--inventory", GLOSSARY]
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYSPARK")}
    env["SPARK_CONF_DIR"] = str(tmp_path / "conf")
    with (
        (tmp_path / "log").open("w") as log,
        subprocess.Popen(command, env=env, stdout=log, stderr=log) as job,
    ):
        wait_for(lambda: job.poll() is not None or list(out.glob("occurrences/*/*.json")))
        assert job.poll() is None, (tmp_path / "log").read_text()
        mapped = {path for worker, _ in workers for path in mapped_by_python(worker)}
        next(p for p in workers[0][0].children() if p.name() == "java").kill()
        assert job.wait(300) == 0, (tmp_path / "log").read_text()
    assert len(list(out.glob("occurrences/*/*.json"))) > 2
    assert "Lost executor" in (tmp_path / "log").read_text()
    assert rows_of(out) == mine_plainly(texts, glossary, Settings())
    assert any("onnxruntime" in path for path in mapped) and any(
        ".arrow" in path for path in mapped
    )
    assert not [
        path for path in mapped if path.startswith((str(ROOT), str(glossary.folder.parent.parent)))
    ]
    # Neither our cache, nor the device id of ONNX Runtime's telemetry.
    assert not [cache for _, folder in workers for cache in folder.glob(".cache/*")]
