"""Opening a store's Parquet files."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import pyarrow as pa
import pyarrow.parquet as pq

from wsd_lib.store.manifest import DamageError
from wsd_lib.support.storage import StoragePath


@contextmanager
def open_parquet(
    place: StoragePath, advice: str = "Restore it from a backup.", compact: bool = False
) -> Iterator[pq.ParquetFile]:
    """Open a file, or say that it is missing or damaged. `compact` reads dictionaries."""
    if not place.size():
        raise DamageError(f"{place} is missing or empty. {advice}")
    with place.fetched() as path:
        try:
            file = pq.ParquetFile(
                path, read_dictionary=pq.read_schema(path).names if compact else None
            )
        except pa.ArrowInvalid:
            raise DamageError(f"{place} is damaged, or cut short. {advice}") from None
        with file:
            yield file


def is_whole(place: StoragePath) -> bool:
    """Return whether a file is there, up to its footer."""
    with suppress(DamageError), open_parquet(place):
        return True
    return False
