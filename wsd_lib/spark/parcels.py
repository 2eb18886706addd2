"""Sending objects from task to task, packed, so that the JVM moves a few blobs and not many rows.

A frame of parcels has a row for each object, with the number of the task that it is meant for.
"""

import ctypes
import pickle
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession

from wsd_lib.support.batches import in_batches
from wsd_lib.support.runtime import is_ours

Addressed = Iterable[tuple[int, Any]]  # objects, each after the number of its task

_SCHEMA = "address int, size long, content binary"
_BATCH = 8_000_000  # bytes that go to the JVM at once
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # as in malloc.h


def produce(frame: DataFrame, work: Callable[[Any], Addressed]) -> DataFrame:
    """Return the parcels that `work` makes of each partition's Arrow batches."""

    def packed(batches: Any) -> Iterator[pa.RecordBatch]:
        _keep_freed_memory()
        rows = (_pack(*pair) for pair in work(batches))
        for some in in_batches(rows, lambda row: len(row[2]), _BATCH):
            columns = map(pa.array, zip(*some, strict=True), ("int32", "int64", "binary"))
            yield pa.record_batch(list(columns), ["address", "size", "content"])

    return frame.mapInArrow(packed, _SCHEMA)


def send(spark: SparkSession, objects: Addressed) -> DataFrame:
    """Return parcels from the driver."""
    return spark.createDataFrame([_pack(*pair) for pair in objects], _SCHEMA)


def deliver(parcels: DataFrame, tasks: int) -> DataFrame:
    """Shuffle each parcel to the partition with its number, modulo `tasks`."""
    return parcels.repartition(tasks, "address")


def split(parcels: DataFrame, task: int) -> tuple[DataFrame, DataFrame]:
    """Return the parcels for one task, and the others."""
    is_own = parcels["address"] == _address(task)
    return parcels.where(is_own), parcels.where(~is_own)


def opened(batches: Iterable[pa.RecordBatch]) -> Iterator[Any]:
    """Yield the objects of a partition, in no certain order."""
    for batch in batches:
        for size, content in zip(batch["size"].to_pylist(), batch["content"], strict=True):
            yield _unpack(size, content.as_buffer())


def gather(parcels: DataFrame, tasks: int, work: Callable[[Iterator[Any]], Addressed]) -> DataFrame:
    """Deliver parcels, and return those that each task makes of its objects."""
    return produce(deliver(parcels, tasks), lambda batches: work(opened(batches)))


def collect(parcels: DataFrame) -> Iterator[Any]:
    """Compute all partitions, and return their objects in order."""
    return (_unpack(row.size, row.content) for row in parcels.collect())


def stream(parcels: DataFrame) -> Iterator[Any]:
    """Yield the same, but hold one partition at a time."""
    rows = parcels.toLocalIterator(prefetchPartitions=True)
    return (_unpack(row.size, row.content) for row in rows)


@cache
def _keep_freed_memory() -> None:
    """Have glibc reuse large arrays' memory. Fresh pages cost counting a quarter of its time."""
    if is_ours() and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_MMAP_THRESHOLD, 2**25)
        mallopt(_M_TRIM_THRESHOLD, 2**28)
        pa.set_memory_pool(pa.system_memory_pool())


def _pack(task: int, item: object) -> tuple[int, int, bytes]:
    pickled = pickle.dumps(item, 5)
    return _address(task), len(pickled), pa.compress(pickled, "zstd", asbytes=True)


def _unpack(size: int, content: Any) -> Any:
    return pickle.loads(pa.decompress(content, size, "zstd"))


def _address(task: int) -> int:
    """Return the number whose hash in Spark is `task`, by undoing each step of 32-bit Murmur3.

    Spark partitions by that hash alone. Plain numbers would leave a third of the tasks empty.
    """

    def divided(value: int, factor: int) -> int:
        return value * pow(factor, -1, 2**32) % 2**32

    def turned(value: int, bits: int) -> int:
        return (value >> bits | value << 32 - bits) % 2**32

    value = divided(task ^ task >> 16, 0xC2B2AE35)
    value = divided(value ^ value >> 13 ^ value >> 26, 0x85EBCA6B)
    value = turned(divided((value ^ value >> 16 ^ 4) - 0xE6546B64, 5), 13) ^ 42
    value = divided(turned(divided(value, 0x1B873593), 15), 0xCC9E2D51)
    return value - 2**32 * (value >= 2**31)
