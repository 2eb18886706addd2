"""Working through a stream: at once when it trickles in, and on several cores when it pours."""

import mmap
import multiprocessing
import os
import pickle
import signal
import sysconfig
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, Generic, Protocol, TypeVar

from wsd_lib.support.runtime import claim_process, environment, scratch_folder

READ_AHEAD = 6  # batches
MOMENT = 0.03  # seconds
ALIGNMENT = 64  # bytes, as Arrow wants for its buffers
# Look-ups all over a vocabulary's objects are a tenth quicker when those lie on large pages.
_ALLOCATOR = {"PYTHONMALLOC": "mimalloc", "MIMALLOC_ALLOW_LARGE_OS_PAGES": "1"}


class Item(Protocol):
    """A piece of work."""

    @property
    def size(self) -> int:
        """About how many characters it takes up."""


T = TypeVar("T", bound=Item)
R = TypeVar("R")

_work: Callable[[list[Any]], Any]


def stream(
    work: Callable[[list[T]], R], items: Iterable[T], size: int, processes: int
) -> Iterator[R]:
    """Yield `work` of each batch of at most about this size, in order.

    `work` is pickled for each process.
    """
    source = _Batches(items, size)
    pending: deque[Future[R]] = deque()
    pool = None
    try:
        for batch in source:
            # Processes take seconds to start, which only a backlog can repay.
            if pool is None and processes > 1 and source.pours():
                pool = _pool_for(work, processes)
            if pool is None:
                yield work(batch)
                continue
            with environment(_allocator()):  # a process starts when it is first needed
                pending.append(pool.submit(_call, batch))
            while pending and (len(pending) > 2 * processes or not source.has_more()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)
    if source.error:
        raise source.error


def _pool_for(work: object, processes: int) -> ProcessPoolExecutor:
    """Hand the work over in a file, whose large buffers the processes share."""
    buffers: list[pickle.PickleBuffer] = []
    pickled = pickle.dumps(work, 5, buffer_callback=buffers.append)
    with NamedTemporaryFile(dir=scratch_folder(), delete=False) as file:
        spans = []
        for buffer in buffers:
            spans.append((file.tell(), file.tell() + file.write(buffer.raw())))
            file.write(bytes(-file.tell() % ALIGNMENT))
        spans.append((file.tell(), file.tell() + file.write(pickled)))
    context = multiprocessing.get_context("spawn")
    return ProcessPoolExecutor(processes, context, _begin, (file.name, spans))


def _allocator() -> dict[str, str]:
    """Return the variables that choose it, if this Python has it and the user chose no other."""
    is_free = sysconfig.get_config_var("WITH_MIMALLOC") and "PYTHONMALLOC" not in os.environ
    return _ALLOCATOR if is_free else {}


class _Batches(Generic[T]):
    """Reads on a thread, so that a batch is whatever has arrived."""

    def __init__(self, items: Iterable[T], size: int) -> None:
        self.size, self.limit = size, READ_AHEAD * size
        self.backlog = 0  # characters that have arrived and wait
        self.error: Exception | None = None
        self._waiting: deque[T] = deque()
        self._has_ended = False
        self._changed = threading.Condition()
        threading.Thread(target=self._read, args=(items,), daemon=True).start()

    def __iter__(self) -> Iterator[list[T]]:
        while True:
            batch, size = [], 0
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._has_ended)
                while self._waiting and size < self.size:
                    batch.append(self._waiting.popleft())
                    size += batch[-1].size
                self.backlog -= size
                self._changed.notify()
            if not batch:
                return
            yield batch

    def pours(self) -> bool:
        """Return whether much waits, or does within a moment."""

        def is_much() -> bool:
            return self.backlog > self.limit // 2

        with self._changed:
            self._changed.wait_for(lambda: is_much() or self._has_ended, MOMENT)
            return is_much()

    def has_more(self) -> bool:
        """Return whether another item is there, or comes within a moment."""
        with self._changed:
            return bool(self._changed.wait_for(lambda: self._waiting, MOMENT))

    def _read(self, items: Iterable[T]) -> None:
        try:
            for item in items:
                with self._changed:
                    self._waiting.append(item)
                    self.backlog += item.size
                    self._changed.notify()
                    self._changed.wait_for(lambda: self.backlog < self.limit)
        except Exception as error:  # raised by `stream`, after the items before it
            self.error = error
        finally:
            with self._changed:
                self._has_ended = True
                self._changed.notify()


def _begin(path: str, spans: list[tuple[int, int]]) -> None:
    global _work
    os.environ["OMP_NUM_THREADS"] = "1"
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    claim_process()
    with Path(path).open("rb") as file:
        content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    *buffers, pickled = (content[start:end] for start, end in spans)
    _work = pickle.loads(pickled, buffers=buffers)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _call(batch: list[Any]) -> Any:
    return _work(batch)
