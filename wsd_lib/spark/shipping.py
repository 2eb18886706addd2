"""Getting the code, the models and large tables to the executors, one copy for each."""

import io
import pickle
import shutil
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Generic, TypeVar

import pyarrow as pa
from pyspark import SparkFiles
from pyspark.sql import SparkSession

import wsd_lib
from wsd_lib.inventory.compiled import read_table, write_table
from wsd_lib.spark.releases import is_connect
from wsd_lib.support.files import digest, replacing, stamp
from wsd_lib.support.runtime import scratch_folder

T = TypeVar("T")


@dataclass(frozen=True)
class Shipped(Generic[T]):
    """A small handle that a task can close over."""

    pickled: bytes

    def get(self) -> T:
        """Return the object. A Python worker keeps it, and so its models, between tasks."""
        value: T = _unpickle(self.pickled)
        return value


def ship(spark: SparkSession, value: T) -> Shipped[T]:
    """Send an object. Its paths and Arrow tables go as files, which workers map into memory."""
    outbox, add, is_here = _transport(spark)

    def send(name: str, write: Any, kind: str) -> str:
        if not (outbox / name).exists():
            with replacing(outbox / name) as draft:
                write(draft)
            add(kind, (outbox / name).as_uri())
        return name

    class Packer(pickle.Pickler):
        def persistent_id(self, item: object) -> tuple[str, str] | None:
            if isinstance(item, pa.Table):
                with replacing(outbox / "table") as draft:
                    write_table(draft, item.unify_dictionaries())
                name = f"wsd-{digest(outbox / 'table')}.arrow"
                return "table", send(name, (outbox / "table").rename, "file")
            if not isinstance(item, Path):
                return None
            if is_here:
                return "here", str(item)
            # The name changes with the content, because Spark refuses to reuse one.
            name = f"wsd-{stamp(item)}"
            if item.is_dir():
                return "path", send(
                    f"{name}.zip", lambda to: _zip(to, item, item.rglob("*")), "archive"
                )
            return "path", send(name + item.suffix, lambda to: shutil.copyfile(item, to), "file")

    if not is_here:
        package = Path(wsd_lib.__file__).parent
        code = sorted([*package.rglob("*.py"), *package.rglob("*.json")])
        send(
            f"wsd-code-{digest(*code)}.zip",
            lambda to: _zip(to, package.parent, code),
            "pyfile",
        )
    buffer = io.BytesIO()
    Packer(buffer).dump(value)
    return Shipped(buffer.getvalue())


def _transport(spark: SparkSession) -> tuple[Path, Callable[[str, str], None], bool]:
    """Return a folder for what is sent, how to send a kind of file, and whether tasks run here."""
    if is_connect(spark):
        outbox = scratch_folder() / f"sent-{spark.session_id}"  # type: ignore[attr-defined]
        return outbox, lambda kind, uri: spark.addArtifacts(uri, **{kind: True}), False
    context = spark.sparkContext
    ways = {"file": context.addFile, "archive": context.addArchive, "pyfile": context.addPyFile}
    # Spark deletes this folder when the session stops, and serves the files until then.
    outbox = Path(context._temp_dir) / "wsd"
    is_here = str(context.master).partition("[")[0] == "local"
    return outbox, lambda kind, uri: ways[kind](uri), is_here


def _zip(target: Path, root: Path, files: Iterable[Path]) -> None:
    with zipfile.ZipFile(target, "w", strict_timestamps=False) as archive:
        for file in files:
            archive.write(file, file.relative_to(root))


class _Unpacker(pickle.Unpickler):
    def persistent_load(self, reference: tuple[str, str]) -> object:
        kind, name = reference
        path = Path(name if kind == "here" else SparkFiles.get(name))
        return read_table(path) if kind == "table" else path


@lru_cache(4)
def _unpickle(pickled: bytes) -> Any:
    return _Unpacker(io.BytesIO(pickled)).load()
