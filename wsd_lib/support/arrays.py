"""Array types, and arithmetic on ragged arrays.

Scores are ragged: each occurrence has one for each of its senses. They travel as one flat array,
with `bounds` such that occurrence `i` owns `flat[bounds[i]:bounds[i + 1]]`. No group is empty.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Span = tuple[int, int]  # a start, and the first place after the end


def view(values: Any, null: int = 0) -> NDArray[Any]:
    """Return an Arrow array's numbers in place. Unlike `to_numpy`, this does not import pandas."""
    if not values.null_count:
        return np.from_dlpack(values)
    numbers = np.frombuffer(values.buffers()[1], values.type.to_pandas_dtype())[values.offset :]
    return np.where(view(values.is_valid().cast("int8")), numbers[: len(values)], null)


def taken(values: Any, rows: Ints) -> Any:
    """Return some rows of an Arrow array or table. A plain `take` would import pandas."""
    import pyarrow as pa

    places = pa.py_buffer(np.ascontiguousarray(rows, np.int64))
    return values.take(pa.Array.from_buffers(pa.int64(), len(rows), [None, places]))


def unit(vectors: Floats) -> Floats:
    """Scale along the last axis to length one. Zero stays zero, so a cosine is never NaN."""
    length = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
    scaled: Floats = vectors / np.maximum(length, 1e-12)
    return scaled


def bounds_of(sizes: ArrayLike) -> Ints:
    """Return the bounds of consecutive groups with the given sizes."""
    counts = np.asarray(sizes, dtype=np.int64)
    bounds = np.zeros(len(counts) + 1, np.int64)
    np.add.accumulate(counts, out=bounds[1:])
    return bounds


def spread(values: NDArray[Any], bounds: Ints) -> NDArray[Any]:
    """Repeat each group's one value for each of its members."""
    return values.repeat(bounds[1:] - bounds[:-1], axis=0)


def ranges(starts: ArrayLike, bounds: Ints) -> Ints:
    """Count up from each group's start: `starts[i], starts[i] + 1, ...` for its members."""
    shift = np.asarray(starts, dtype=np.int64) - bounds[:-1]
    counted: Ints = spread(shift, bounds) + np.arange(bounds[-1])
    return counted


def normalise(weights: Floats, bounds: Ints) -> Floats:
    """Scale each group to sum to one."""
    shares: Floats = weights / spread(np.add.reduceat(weights, bounds[:-1]), bounds)
    return shares


def softmax(logits: Floats, bounds: Ints) -> Floats:
    """Turn each group's logits into probabilities."""
    top = spread(np.maximum.reduceat(logits, bounds[:-1]), bounds)
    return normalise(np.exp(logits - top), bounds)


def argmax(values: Floats, bounds: Ints) -> Ints:
    """Return the flat position of each group's largest value. The first wins a tie."""
    tops = (values == spread(np.maximum.reduceat(values, bounds[:-1]), bounds)).nonzero()[0]
    firsts: Ints = tops[tops.searchsorted(bounds[:-1])]
    return firsts


def changes(values: Ints) -> Bools:
    """Mark the first value, and each that differs from the one before."""
    marks = np.ones(len(values), bool)
    marks[1:] = values[1:] != values[:-1]
    return marks


def rank_in_runs(values: Ints) -> Ints:
    """Number the members of each run of equal values from zero."""
    places = np.arange(len(values))
    rank: Ints = places - np.maximum.accumulate(places * changes(values))
    return rank


def flat(lists: Any) -> NDArray[Any]:
    """Return an Arrow column of lists as one array."""
    values: NDArray[Any] = lists.combine_chunks().flatten().to_numpy()
    return values
