"""This Python environment as one archive, for `spark-submit.sh --ship-env`."""

import sys
import tarfile
from importlib.metadata import distributions
from io import BytesIO
from pathlib import Path

from wsd_lib.files import digest
from wsd_lib.resources.cache import cached

# Large, and only for the driver or for development. Spark gives executors its own PySpark.
LEFT_OUT = ("torch", "transformers", "pyspark", "playwright", "botocore", "duckdb", "mypy", "ruff")
_LAUNCHER = """#!/bin/sh
home=$(dirname "$(dirname "$(readlink -f "$0")")")
PYTHONHOME="$home" LD_LIBRARY_PATH="$home/lib:$LD_LIBRARY_PATH" exec "$home/bin/interpreter" "$@"
"""


def packed_environment() -> Path:
    """Return an archive with the interpreter and the packages. Executors need no Python."""
    versions = sorted((package.name, package.version) for package in distributions())
    return cached(f"environments/{digest(sys.version, sys.prefix, versions)}.tar", _pack)


def _pack(path: Path) -> None:
    def keep(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
        parent, name = Path(member.name).parent.name, Path(member.name).name
        is_unused = parent == "site-packages" and (
            name.endswith(".pth") or name.partition("-")[0] in LEFT_OUT
        )
        member.mode |= 0o044 | (member.mode & 0o100) >> 3 | (member.mode & 0o100) >> 6
        return None if is_unused else member

    base, library = Path(sys.base_prefix), f"lib/python{sys.version_info[0]}.{sys.version_info[1]}"
    with tarfile.open(path, "w", dereference=True) as archive:
        archive.add(sys.executable, "bin/interpreter", filter=keep)
        standard = [
            p
            for p in (base / library).iterdir()
            if p.exists()
            and p.name not in ("site-packages", "test")
            and not p.name.startswith("config-")
        ]
        for part in (*base.glob("lib/libpython3*.so*"), *standard):
            archive.add(part, part.relative_to(base), filter=keep)
        archive.add(
            Path(sys.prefix, library, "site-packages"), f"{library}/site-packages", filter=keep
        )
        launcher = tarfile.TarInfo("bin/python")
        launcher.size, launcher.mode = len(_LAUNCHER), 0o755
        archive.addfile(launcher, BytesIO(_LAUNCHER.encode()))


if __name__ == "__main__":
    print(packed_environment())
