"""The user's cache folder. An entry is whole or absent, and is never changed once there."""

import os
from collections.abc import Callable
from pathlib import Path

from wsd_lib.files import replacing


def cache_folder() -> Path:
    """Return the cache folder, which `XDG_CACHE_HOME` moves."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "wsd"


def cached(name: str, make: Callable[[Path], object]) -> Path:
    """Return the entry `name`. If it is missing, `make` first writes it at the path it is given."""
    entry = cache_folder() / name
    if not entry.exists():
        from filelock import FileLock

        entry.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(entry.with_name(f".{entry.name}.lock")):
            if not entry.exists():
                with replacing(entry) as draft:
                    make(draft)
    return entry


def slug(name: str) -> str:
    """Return a model's name as a file name."""
    return name.replace("/", "--")
