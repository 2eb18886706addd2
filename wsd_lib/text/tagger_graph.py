"""spaCy's token encoder and tagger, rebuilt as an ONNX graph, which runs several times faster."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from wsd_lib.models.graphs import Graph
from wsd_lib.support.arrays import Floats
from wsd_lib.text.spacy_internals import network_of

_WINDOW = (0, -2), (1, -1), (2, np.iinfo(np.int64).max)


def write_graph(nlp: Any, path: Path, guesser: Sequence[Floats]) -> list[tuple[int, int]]:
    """Write the graph, and return the hash seed and table size of each of a word's features.

    The graph takes `rows`, the four hashed table rows of each feature of each distinct word, and
    `words`, the text as positions in `rows`, with -1 for padding. It gives each word's vector,
    its score for each tag, and if there are layers of a `guesser`, its score for each label.
    The padding at both ends has no rows in these.
    """
    tables, maxouts, norms, output = network_of(nlp)
    graph = _Graph()
    embedded = []
    for column, (_, table) in enumerate(tables):
        rows = graph.add("Gather", "rows", np.array(column))
        gathered = graph.add("Gather", table, rows)
        embedded.append(graph.add("ReduceSum", gathered, np.array([1]), keepdims=0))
    distinct = graph.maxout(graph.add("Concat", *embedded, axis=1), maxouts[0], norms[0])
    with_padding = graph.add("Pad", distinct, np.array([0, 0, 1, 0]))
    vectors = graph.add("Gather", with_padding, "words")
    for maxout, norm in zip(maxouts[1:], norms[1:], strict=True):
        # The first and last row have no window, so each layer uses up one of padding at both ends.
        before, own, after = (graph.add("Slice", vectors, [at], [end]) for at, end in _WINDOW)
        window = graph.add("Concat", before, own, after, axis=1)
        vectors = graph.add("Add", own, graph.maxout(window, maxout, norm))
    outputs = [vectors, graph.add("Gemm", vectors, *output, transB=1)]
    if guesser:
        hidden = graph.add("Relu", graph.add("Gemm", vectors, *guesser[:2], transB=1))
        outputs.append(graph.add("Gemm", hidden, *guesser[2:], transB=1))
    graph.save(path, {"rows": np.int64, "words": np.int64}, dict.fromkeys(outputs, np.float32))
    return [(seed, len(table)) for seed, table in tables]


class _Graph(Graph):
    def maxout(self, value: str, maxout: tuple[Floats, Floats], norm: tuple[Floats, Floats]) -> str:
        weights, biases = maxout
        pieces = [
            self.add("Gemm", value, weights[:, piece].T, biases[:, piece])
            for piece in range(weights.shape[1])
        ]
        best = self.add("Max", *pieces)
        return self.add("LayerNormalization", best, *norm, epsilon=1e-8)
