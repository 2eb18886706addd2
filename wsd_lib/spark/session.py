"""A Spark session that starts only if it is needed."""

import os
import re
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from wsd_lib.corpus.sources import list_files
from wsd_lib.errors import InputError, WsdError
from wsd_lib.spark.failures import root_cause
from wsd_lib.spark.java import driver_environment
from wsd_lib.spark.releases import imported_release, is_connect, submitted_release
from wsd_lib.support.progress import log
from wsd_lib.support.runtime import OURS, environment, is_ours, scratch_folder, thread_count
from wsd_lib.support.storage import StoragePath, is_remote, open_path

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_GATEWAY = "PYSPARK_GATEWAY_PORT"
# spark-submit's options and files win over these.
_DEFAULTS = {
    "spark.app.name": "wsd",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.execution.arrow.pyspark.validateSchema.enabled": "true",
    # Text goes to the tasks as data, not inside the query's plan.
    "spark.sql.execution.arrow.localRelationThreshold": "0",
    "spark.sql.parquet.compression.codec": "zstd",
}
# When the master is this machine, nothing listens beyond it.
_ONE_MACHINE = {
    "spark.ui.enabled": "false",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
}


class Cluster:
    """The caller's session, or else one that is started on first use."""

    def __init__(
        self,
        session: "SparkSession | None" = None,
        master: str | None = None,
        conf: Mapping[str, str] | None = None,
    ) -> None:
        imported_release().checked()
        self._session, self._owned = session, False
        self.conf = {**(conf or {}), **({"spark.master": master} if master else {})}
        self.began, self.startup_seconds = time.monotonic(), 0.0
        if master and not re.match(r"local(\[.+\])?$|local-cluster\[|yarn$|(spark|k8s)://", master):
            raise InputError(f"Unknown master {master!r}. Try local[4], spark://HOST:7077 or yarn.")

    @property
    def spark(self) -> "SparkSession":
        """The session."""
        if self._session is None:
            from pyspark.sql import SparkSession

            began, active = time.monotonic(), SparkSession.getActiveSession()
            self._session, self._owned = active or _start(self.conf), active is None
            self.startup_seconds = time.monotonic() - began
        return self._session

    def path(self, location: str | Path) -> StoragePath:
        """Return a path as a place on the driver's disk, and any other URI as Hadoop sees it."""
        if not is_remote(location):
            return open_path(location)
        if is_connect(self.spark):
            raise InputError(
                f"Spark Connect gives no access to {location}. Give a path on this machine, such "
                "as that of a mounted volume."
            )
        from wsd_lib.spark.hadoop import HadoopPath

        return HadoopPath.open(self.spark, str(location))

    def check_output(self, out: str | Path) -> None:
        """Refuse an output that would be lost with the driver."""
        conf = {**_submitted_conf(), **self.conf}
        in_pod = conf.get("spark.kubernetes.submitInDriver") == "true"
        if in_pod or conf.get("spark.submit.deployMode") == "cluster":
            refuse_in_container(out)

    def list_files(self, corpus: Iterable[str | Path], out: str | Path) -> dict[StoragePath, str]:
        """Return a corpus's files and their stamps, but none inside the folder `out`."""
        return list_files(map(self.path, corpus), str(out if is_remote(out) else open_path(out)))

    @contextmanager
    def running(self) -> Iterator["Cluster"]:
        """Report Spark's failures by their cause, and stop the session if it is ours."""
        try:
            yield self
        except Exception as error:
            if not type(error).__module__.startswith(("pyspark", "py4j")):
                raise
            raise WsdError(
                f"Spark failed: {root_cause(error)}\nNo table was changed, and finished work is "
                "kept. Mend the cause and run the same command again."
            ) from error
        finally:
            if self._owned and self._session is not None:
                self._session.stop()


def refuse_in_container(out: str | Path) -> None:
    """Refuse a plain path, for a driver that runs in the cluster."""
    if not is_remote(out) and not str(out).startswith("file:/"):
        raise InputError(
            f"In the cluster deploy mode, {out} would be in the driver's container, and be deleted "
            "with it. Give a URI such as hdfs:// or s3a://, or file:// for a disk that is mounted "
            "there, or use --deploy-mode client."
        )


def _submitted_conf() -> dict[str, str]:
    """Return spark-submit's settings, if that has started the JVM."""
    if _GATEWAY not in os.environ:
        return {}
    from pyspark import SparkConf, SparkContext

    SparkContext._ensure_initialized()
    return dict(SparkConf().getAll())


def _jvm_environment(master: str) -> dict[str, str]:
    """Return the variables under which PySpark starts a JVM that matches it."""
    own, named = imported_release(), submitted_release()
    if named.line != own.line:
        if not master.startswith("local") or not (own.home / "jars").is_dir():
            raise InputError(
                f"SPARK_HOME has {named}, but PySpark is {own.version}. Run the job with "
                "./spark-submit.sh, or install the PySpark of that version."
            )
        log.info("SPARK_HOME has %s. Using PySpark's own Spark %s instead", named, own.version)
        named = own
    return {
        **driver_environment(named, scratch_folder(), quiet=True),
        **({"SPARK_HOME": str(named.home)} if "SPARK_HOME" in os.environ else {}),
        "PYSPARK_PYTHON": os.environ.get("PYSPARK_PYTHON") or sys.executable,
    }


def _start(conf: Mapping[str, str]) -> "SparkSession":
    from pyspark.sql import SparkSession

    defaults, variables, conf = dict(_DEFAULTS), {}, {**_submitted_conf(), **conf}
    if _GATEWAY not in os.environ:
        variables = _jvm_environment(conf.get("spark.master", "local"))
        defaults["spark.master"] = f"local[{thread_count()},2]"  # a task gets a second try
    if conf.get("spark.master", "local").startswith("local"):
        # Spark's own scratch folders hold the corpus's text, and anyone may read them.
        defaults |= {**_ONE_MACHINE, "spark.local.dir": str(scratch_folder())}
    if is_ours():
        defaults[f"spark.executorEnv.{OURS}"] = "1"
    log.info("Starting Spark")
    with environment(variables):
        return SparkSession.builder.config(map={**defaults, **conf}).getOrCreate()
