"""What a process runs on: its threads, its scratch folder, and which libraries it loads."""

import atexit
import gc
import math
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

SYSTEM = Path("/")
OURS = "WSD_OWN_PROCESS"  # a variable, so that workers inherit it


def thread_count() -> int:
    """Return how many cores to use. Spark sets `OMP_NUM_THREADS` to the cores of a task."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    if asked.isdigit():
        return max(int(asked), 1)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([cores or 1, *_cpu_limits(SYSTEM)])


@cache
def _cpu_limits(root: Path) -> list[int]:
    """Return the quotas, in cores, of this process's control group and of those above it."""
    limits, groups = [], ""
    with suppress(OSError):
        groups = (root / "proc/self/cgroup").read_text()
    for _, controllers, group in (line.split(":", 2) for line in groups.splitlines()):
        if controllers and "cpu" not in controllers.split(","):
            continue
        files = ["cpu.cfs_quota_us", "cpu.cfs_period_us"] if controllers else ["cpu.max"]  # v1, v2
        # A container may see its own group at the top, whatever the host calls it.
        for level in (own := Path(group.lstrip("/")), *own.parents):
            folder = root / "sys/fs/cgroup" / ("cpu" if controllers else "") / level
            with suppress(OSError, ValueError):  # no limit is "max" or -1
                quota, period = map(int, " ".join((folder / f).read_text() for f in files).split())
                limits += [math.ceil(quota / period)] * (quota > 0)
    return limits


def in_threads(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Map `work`, which should spend its time outside the interpreter, over `items`."""
    if len(items) <= 1 or (threads := min(thread_count(), len(items))) == 1:
        return list(map(work, items))
    step = -(-len(items) // (threads * 8))
    with ThreadPoolExecutor(threads) as pool:
        parts = pool.map(
            lambda at: list(map(work, items[at : at + step])), range(0, len(items), step)
        )
        return [result for part in parts for result in part]


def in_background(work: Callable[[], R]) -> Future[R]:
    """Have `work` done on the cores that the interpreter leaves."""
    call = _threads_of(os.getpid()).submit(work)
    time.sleep(0)  # lets an idle thread have the interpreter, which it needs to begin
    return call


@cache
def _threads_of(process: int) -> ThreadPoolExecutor:
    """They stay, since starting one takes a tenth as long as tagging a sentence."""
    return ThreadPoolExecutor(max(thread_count() - 1, 1))


def scratch_folder() -> Path:
    """Return a folder under `TMPDIR` that only this user can enter. It goes with the process."""
    return _scratch_of(os.getpid())


@cache
def _scratch_of(process: int) -> Path:
    folder = Path(tempfile.mkdtemp(prefix="wsd-"))

    def remove() -> None:
        if os.getpid() == process:  # a forked process inherits the handler, but not the folder
            shutil.rmtree(folder, ignore_errors=True)

    atexit.register(remove)
    return folder


@contextmanager
def environment(variables: Mapping[str, str]) -> Iterator[None]:
    """Set variables for the processes that start meanwhile, and for no later ones."""
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(before)


def claim_process() -> None:
    """Say that only the product runs here, so that it may change what the whole process does."""
    os.environ[OURS] = "1"
    gc.set_threshold(200_000)  # objects; a batch makes many, and they form no cycles
    atexit.register(_spare_last_collections)


def _spare_last_collections() -> None:
    """They walk through every model. Without them, PyTorch's compiler would report leaks."""
    if "torch" not in sys.modules:
        gc.freeze()


def is_ours() -> bool:
    """Return whether this process, or the one that started it, was claimed."""
    return OURS in os.environ


@contextmanager
def standing_in(modules: Mapping[str, Any]) -> Iterator[None]:
    """In a process that is ours, have imports find these, or fail on None, and load nothing."""
    names = [name for name in modules if is_ours() and name not in sys.modules]
    present = {name: modules[name] for name in names if modules[name]}

    def refuse(name: str, *_: object) -> None:
        if name in names:  # None in `sys.modules` would not stop Cython's imports
            raise ModuleNotFoundError(name, name=name)

    sys.modules.update(present)
    sys.meta_path.insert(0, finder := SimpleNamespace(find_spec=refuse))
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
        for name in present:
            del sys.modules[name]
