"""spaCy's token encoder and tagger, rebuilt as an ONNX graph, which runs several times faster."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from wsd_lib.errors import InputError

FEATURES = ["NORM", "PREFIX", "SUFFIX", "SHAPE", "SPACY", "IS_SPACE"]


def write_graph(nlp: Any, path: Path) -> list[tuple[int, int]]:
    """Write the graph, and return the hash seed and table size of each of `FEATURES`.

    The graph takes `rows`, the four hashed table rows of each feature of each distinct word, and
    `words`, the text as positions in `rows`, with -1 for padding. It gives `vectors` and `tags`.
    """
    layers = list(nlp.get_pipe("tok2vec").model.walk(order="dfs_pre"))
    tables, maxouts, norms = (
        [layer for layer in layers if layer.name == name]
        for name in ("hashembed", "maxout", "layernorm")
    )
    if len(tables) != len(FEATURES) or len(maxouts) != 5 or nlp.vocab.vectors.shape[0]:
        raise InputError("text.parser must be a pipeline with the architecture of en_core_web_sm.")
    graph = _Graph()
    embedded = []
    for column, table in enumerate(tables):
        rows = graph.add("Gather", "rows", np.array(column))
        gathered = graph.add("Gather", table.get_param("E"), rows)
        embedded.append(graph.add("ReduceSum", gathered, np.array([1]), keepdims=0))
    distinct = graph.maxout(graph.add("Concat", *embedded, axis=1), maxouts[0], norms[0])
    with_padding = graph.add("Pad", distinct, np.array([0, 0, 1, 0]))
    vectors = graph.add("Gather", with_padding, "words")
    for maxout, norm in zip(maxouts[1:], norms[1:], strict=True):
        before = graph.add("Pad", vectors, np.array([1, 0, -1, 0]))
        after = graph.add("Pad", vectors, np.array([-1, 0, 1, 0]))
        window = graph.add("Concat", before, vectors, after, axis=1)
        vectors = graph.add("Add", vectors, graph.maxout(window, maxout, norm))
    softmax = nlp.get_pipe("tagger").model.get_ref("softmax")
    scores = graph.add("Gemm", vectors, softmax.get_param("W"), softmax.get_param("b"), transB=1)
    graph.save(path, vectors, graph.add("ArgMax", scores, axis=1, keepdims=0))
    return [(table.attrs["seed"], len(table.get_param("E"))) for table in tables]


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operation: str, *inputs: Any, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operation, names, [output], **attributes))
        return output

    def maxout(self, value: str, maxout: Any, norm: Any) -> str:
        weights, biases = maxout.get_param("W"), maxout.get_param("b")
        pieces = [
            self.add("Gemm", value, weights[:, piece].T, biases[:, piece])
            for piece in range(weights.shape[1])
        ]
        best = self.add("Max", *pieces)
        return self.add(
            "LayerNormalization", best, norm.get_param("G"), norm.get_param("b"), epsilon=1e-8
        )

    def save(self, path: Path, vectors: str, tags: str) -> None:
        declare = helper.make_tensor_value_info
        inputs = [declare(name, TensorProto.INT64, None) for name in ("rows", "words")]
        outputs = [
            declare(vectors, TensorProto.FLOAT, None),
            declare(tags, TensorProto.INT64, None),
        ]
        graph = helper.make_graph(self.nodes, "tagger", inputs, outputs, self.constants)
        opset = helper.make_opsetid("", 17)
        onnx.save(helper.make_model(graph, opset_imports=[opset], ir_version=8), path)

    def _constant(self, value: Any) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.array(value, order="C"), name))
        return name
