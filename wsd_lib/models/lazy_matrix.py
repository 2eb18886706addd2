"""A cached matrix whose rows are computed when first needed."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wsd_lib.models.cache import prepared
from wsd_lib.support.arrays import Bools, Floats, Ints
from wsd_lib.support.portable import Portable
from wsd_lib.support.progress import bar
from wsd_lib.support.versions import code_version, version_of

STEP = 2000  # rows computed between two saves


class LazyMatrix(Portable):
    """One sparse file: a checksum for each row, then the rows.

    A row's value depends on its number alone, so processes may fill the file at the same time.
    Each checks a row when it first needs it, and computes one that is missing, half written or
    damaged. Rows that the file will not take stay in the process's memory.
    """

    def __init__(self, name: str, rows: int, width: int, compute: Callable[[Ints], Floats]) -> None:
        self.shape, self.compute = (rows, width), compute
        self.start = (4 * rows // 4096 + 1) * 4096
        self.identity = f"{name}-{version_of(compute)}"
        layout = code_version(__name__, alone=True)
        self.path = prepared(f"vectors/{self.identity}", layout, self._create, changing=True)

    def ensure(self, rows: Ints, label: str | None = None) -> Floats:
        """Compute those of `rows` that are missing, and return the whole matrix."""
        mapped = self._mapped
        unchecked = rows[~mapped.checked[rows]]
        if len(unchecked) and len(missing := mapped.lacking(np.unique(unchecked))):
            with bar(label or "", len(missing), "senses") as progress:
                for at in range(0, len(missing), STEP):
                    part = missing[at : at + STEP]
                    values = np.ascontiguousarray(self.compute(part), np.float32)
                    with suppress(OSError):  # a read-only cache, or a full disk
                        self._save(part, values)
                    mapped.hold(part, values)
                    if label:
                        progress.update(len(part))
        matrix = mapped.values.view()
        matrix.flags.writeable = False
        return matrix

    def _create(self, path: Path) -> None:
        with path.open("wb") as file:
            file.truncate(self.start + 4 * self.shape[0] * self.shape[1])

    def _save(self, rows: Ints, values: Floats) -> None:
        # Not through a shared map, where a full disk would kill the process.
        with self.path.open("r+b", buffering=0) as file:
            for row, value, total in zip(rows.tolist(), values, _checksums(values), strict=True):
                os.pwrite(file.fileno(), value.tobytes(), self.start + row * value.nbytes)
                os.pwrite(file.fileno(), total.tobytes(), 4 * row)

    @cached_property
    def _mapped(self) -> "_Mapped":
        return _Mapped(self.path, self.start, self.shape)


class _Mapped:
    """The file as one process sees it. Pages are shared until that process writes to them."""

    def __init__(self, path: Path, start: int, shape: tuple[int, int]) -> None:
        content = np.asarray(np.memmap(path, np.uint8, "c"))
        self.checksums = content[: 4 * shape[0]].view(np.uint32)
        self.values: Floats = content[start:].view(np.float32).reshape(shape)
        self.checked: Bools = np.zeros(shape[0], bool)

    def lacking(self, rows: Ints) -> Ints:
        """Check rows, and return those that are not whole."""
        written = rows[self.checksums[rows] != 0]
        for at in range(0, len(written), STEP):
            part = written[at : at + STEP]
            self.checked[part[self.checksums[part] == _checksums(self.values[part])]] = True
        return rows[~self.checked[rows]]

    def hold(self, rows: Ints, values: Floats) -> None:
        """Keep in memory those of these rows that did not arrive through the file."""
        lacking = np.isin(rows, self.lacking(rows))
        self.values[rows[lacking]] = values[lacking]
        self.checked[rows] = True


def _checksums(values: Floats) -> NDArray[np.uint32]:
    """Return a number for each row. It is never zero, which marks a row not yet written."""
    sums: NDArray[np.uint32] = values.view(np.uint32).sum(axis=1, dtype=np.uint32)
    return np.maximum(sums, np.uint32(1))
