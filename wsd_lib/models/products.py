"""Matrix products in which no row affects another.

BLAS kernels round a row by its place among the others, so a text's scores would depend on its
batch. ONNX Runtime's kernels add up every row in the same order.
"""

from collections.abc import Hashable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from wsd_lib.models.cache import cached
from wsd_lib.models.sessions import open_session
from wsd_lib.support.arrays import Floats
from wsd_lib.support.portable import Portable


class Multiplier(Portable):
    """Multiplies rows by a network's matrices, in float32. Each is laid out for that once."""

    def __init__(self) -> None:
        self.graph = cached("graphs/product.onnx", _write_graph)

    def __call__(self, rows: Floats, matrix: Floats) -> Floats:
        """Return `rows @ matrix`. The matrix is known by its memory, so it must never change."""
        key = matrix.ctypes.data, matrix.shape, matrix.strides
        if key not in self._sessions:
            laid_out = np.ascontiguousarray(matrix, np.float32)
            self._sessions[key] = open_session(self.graph, matrix=laid_out), matrix
        inputs = {"rows": rows.astype(np.float32, copy=False)}
        product: Floats = self._sessions[key][0].run(None, inputs)[0]
        return product

    @cached_property
    def _sessions(self) -> dict[Hashable, tuple[Any, Floats]]:
        """Each with its matrix, so that no other gets that memory."""
        return {}


class SteadyMatrix:
    """Stands on the right of `@`, in formulas that also serve PyTorch."""

    __array_ufunc__ = None  # so that NumPy leaves the product to this class

    def __init__(self, values: Floats, multiply: Multiplier) -> None:
        self.values, self.multiply = values, multiply

    def __getitem__(self, rows: slice) -> "SteadyMatrix":
        return SteadyMatrix(self.values[rows], self.multiply)

    def __rmatmul__(self, rows: Floats) -> Floats:
        return self.multiply(rows, self.values)


def _write_graph(path: Path) -> None:
    from wsd_lib.models.graphs import Graph

    graph = Graph()
    product = graph.add("MatMul", "rows", graph.constant(np.zeros((1, 1), np.float32), "matrix"))
    graph.save(path, {"rows": np.float32}, {product: np.float32})
