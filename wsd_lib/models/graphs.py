"""Writing ONNX graphs, one operation at a time."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

CONTRIBUTED = "com.microsoft"  # the domain of ONNX Runtime's own operations


class Graph:
    """Values are known by name. Any other operand becomes a constant."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operation: str, *inputs: Any, **attributes: Any) -> str:
        """Append an operation, and return the name of its result."""
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operation, names, [output], **attributes))
        return output

    def constant(self, value: Any, name: str = "") -> str:
        """Store an array, and return its name."""
        name = name or f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.array(value, order="C"), name))
        return name

    def save(self, path: Path, inputs: Mapping[str, type], outputs: Mapping[str, type]) -> None:
        """Write the model, given the NumPy type of each of its inputs and outputs."""
        given, made = ([declare(*pair) for pair in side.items()] for side in (inputs, outputs))
        graph = helper.make_graph(self.nodes, path.stem, given, made, self.constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(CONTRIBUTED, 1)]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), path)


def declare(name: str, kind: type) -> onnx.ValueInfoProto:
    """Describe an input or an output of any shape."""
    return helper.make_tensor_value_info(
        name, helper.np_dtype_to_tensor_dtype(np.dtype(kind)), None
    )
