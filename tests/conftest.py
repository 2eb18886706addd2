import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from helpers import CORPUS, GLOSSARY, mine_in_process

from wsd_lib import Disambiguator
from wsd_lib.cli.main import main
from wsd_lib.inventory import load_inventory
from wsd_lib.spark.session import Cluster

# Tests have a cache of their own, beside the user's, and so do the processes that they start.
if "WSD_TEST_CACHE" not in os.environ:
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    os.environ["WSD_TEST_CACHE"] = str(caches / "wsd-tests")
os.environ["XDG_CACHE_HOME"] = os.environ["WSD_TEST_CACHE"]


@pytest.fixture(scope="session")
def wordnet():
    return load_inventory()


@pytest.fixture(scope="session")
def glossary():
    return load_inventory(GLOSSARY)


@pytest.fixture(scope="session")
def tagger():
    return Disambiguator()


@pytest.fixture(scope="session")
def spark():
    """One session for all tests. `wsd` run in this process joins it."""
    # Tiny inputs, for which planning many partitions and compiling queries are the whole cost.
    conf = {"spark.sql.shuffle.partitions": "2", "spark.sql.codegen.wholeStage": "false"}
    with Cluster(master="local[2]", conf=conf).running() as cluster:
        yield cluster.spark


@pytest.fixture
def spark_conf(spark):
    """Set Spark's settings for one test."""
    keys = []
    yield lambda key, value: (keys.append(key), spark.conf.set(key, str(value)))
    for key in keys:
        spark.conf.unset(key)


@pytest.fixture(scope="session")
def mined(tmp_path_factory):
    """The example corpus, mined with the example glossary. Tests that write use `store`."""
    return mine_in_process(tmp_path_factory.mktemp("mined") / "store", CORPUS, inventory=GLOSSARY)


@pytest.fixture
def store(mined, tmp_path):
    return shutil.copytree(mined, tmp_path / "store")


@pytest.fixture
def wsd(capfd):
    """Run the command line in this process, and check its exit code."""

    def run(*arguments, code=0):
        capfd.readouterr()
        returned = main(list(map(str, arguments)))
        out, err = capfd.readouterr()
        assert returned == code, err
        return SimpleNamespace(out=out, err=err)

    return run


@pytest.fixture(scope="module")
def one_torch_thread():
    """On tiny networks, threads only wait for each other, and for the other tests' cores."""
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)
