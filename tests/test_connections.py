"""No telemetry, no port open to other machines, and no scratch text that others can read."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path

import psutil
import pytest
from helpers import CORPUS, GLOSSARY, ROOT, WSD, wait_for

from wsd_lib.models.cache import cache_folder


@pytest.fixture
def newcomer(tmp_path):
    """The variables of a user who has set nothing, and has only our cache in theirs."""
    cache_folder().mkdir(parents=True, exist_ok=True)
    for name in ("caches", "scratch"):
        (tmp_path / name).mkdir()
    (tmp_path / "caches/wsd").symlink_to(cache_folder())
    env = {k: v for k, v in os.environ.items() if "TELEMETRY" not in k and "SPARK" not in k}
    yield env | {"XDG_CACHE_HOME": str(tmp_path / "caches"), "TMPDIR": str(tmp_path / "scratch")}
    # With telemetry on, ONNX Runtime keeps a device id and a queue of events here.
    assert [path.name for path in (tmp_path / "caches").iterdir()] == ["wsd"]


def test_the_library_switches_telemetry_off(newcomer):
    code = (
        "from wsd_lib.models.products import Multiplier; import numpy as np;"
        "print(Multiplier()(np.ones((1, 2)), np.ones((2, 1), 'f')));"
        "from huggingface_hub import constants; print(constants.HF_HUB_DISABLE_TELEMETRY)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], env=newcomer, text=True)
    assert printed.split() == ["[[2.]]", "True"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "command", [(WSD, "mine"), (ROOT / "spark-submit.sh", ROOT / "jobs/mine.py")], ids=["wsd", "sh"]
)
def test_local_mining_stays_on_loopback_and_in_a_private_folder(command, newcomer, tmp_path):
    scratch, addresses, files, modes = tmp_path / "scratch", set(), set(), {}
    options, arguments = set(), (CORPUS, "--out", tmp_path / "store", "--inventory", GLOSSARY)
    with (tmp_path / "log").open("w") as log:
        job = psutil.Popen([*command, *arguments], env=newcomer, stdout=log, stderr=log)
        while job.poll() is None:
            for process in (job, *job.children(recursive=True)):
                with suppress(psutil.Error, OSError):  # processes and files go at any moment
                    for socket in process.net_connections():
                        addresses |= {end.ip for end in (socket.laddr, socket.raddr) if end}
                    options.update(process.cmdline())
                    files |= {Path(file.path) for file in process.open_files()}
            with suppress(OSError):
                for folder in scratch.glob("wsd-*"):
                    modes[folder] = folder.stat().st_mode & 0o777
                files |= {*scratch.glob("blockmgr-*"), *scratch.glob("*/blockmgr-*")}
            time.sleep(0.2)
    assert job.returncode == 0, (tmp_path / "log").read_text()
    assert "-XX:TieredStopAtLevel=1" in options
    assert addresses and all(ip_address(a.removeprefix("::ffff:")).is_loopback for a in addresses)
    blocks = [file for file in files if "blockmgr-" in str(file)]
    assert blocks and all(modes.keys() & file.parents for file in blocks)
    assert set(modes.values()) == {0o700}
    wait_for(lambda: not list(scratch.iterdir()), 10)  # the JVM may end a moment after the command
