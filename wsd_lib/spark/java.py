"""A Java that Spark can run on, and how `wsd` and `spark-submit.sh` both start it."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from wsd_lib.models.cache import kept
from wsd_lib.models.pins import JAVA, JAVA_ELSEWHERE
from wsd_lib.settings import PRESETS
from wsd_lib.spark.releases import Release, imported_release
from wsd_lib.support.runtime import thread_count

FETCHED = 17  # every Spark runs on it
SYSTEM_JAVAS = Path("/usr/lib/jvm")
# The work is in Python, and the JVM's optimising compiler would take more from it than it saves.
_QUICK_COMPILER = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m"


def driver_environment(spark: Release, scratch: Path, quiet: bool) -> dict[str, str]:
    """Return the variables for the driver's JVM. Spark's options and files win over them."""
    properties = {"java.io.tmpdir": str(scratch)}  # Java itself ignores TMPDIR
    if quiet:
        properties["log4j2.configurationFile"] = (PRESETS / "log4j2.properties").resolve().as_uri()
    # Little lives long in the heap, so it starts small and garbage does not make it grow.
    heap = f"-Xms96m -XX:MaxNewSize={min(24 * thread_count(), 256)}m"
    options = [_QUICK_COMPILER, heap, *(f'"-D{key}={value}"' for key, value in properties.items())]
    return {
        "JAVA_HOME": str(java_home(spark)),
        "SPARK_SUBMIT_OPTS": " ".join([*options, os.environ.get("SPARK_SUBMIT_OPTS", "")]),
        "SPARK_DRIVER_MEMORY": os.environ.get("SPARK_DRIVER_MEMORY")
        or f"{1 + thread_count() // 4}g",
    }


def java_home(spark: Release | None = None) -> Path:
    """Return the home of a Java on this machine that suits this Spark, else of a fetched one."""
    javas = (spark or imported_release()).javas
    commands = [
        (home := os.environ.get("JAVA_HOME")) and Path(home, "bin/java"),
        shutil.which("java"),
        *sorted(SYSTEM_JAVAS.glob("*/bin/java")),
    ]
    for own in map(_properties, filter(None, commands)):
        version = own.get("java.specification.version", "").removeprefix("1.")
        if version.isdigit() and int(version) in javas:
            return Path(own["java.home"])
    return kept(f"downloads/java-{FETCHED}", _fetch) / "lib" / "jvm"


def _fetch(prefix: Path) -> None:
    from wsd_lib.models import conda

    conda.install(JAVA.get(conda.this_platform(), JAVA_ELSEWHERE), prefix)


def _properties(java: str | Path) -> dict[str, str]:
    """Ask a Java about itself. Its command may be a stub or a shim that lies far from its home."""
    # The stub of macOS runs $JAVA_HOME/bin/java, which under JAVA_HOME=/usr is the stub again.
    env = {name: value for name, value in os.environ.items() if name != "JAVA_HOME"}
    command = [java, "-XshowSettings:properties", "-version"]
    try:
        said = subprocess.run(command, capture_output=True, env=env, timeout=60).stderr
    except (OSError, subprocess.TimeoutExpired):
        return {}
    return dict(re.findall(r"^ +(java\.[\w.]+) = (.*)", os.fsdecode(said), re.M))
