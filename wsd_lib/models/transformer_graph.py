"""A BERT-like transformer as an ONNX graph, in which no text affects another of its batch.

The usual int8 models scale activations by all that a call holds. This one scales each token's
on their own. The texts of a call have one length, so there is no padding and no mask.
"""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from safetensors.numpy import load_file

from wsd_lib.errors import InputError
from wsd_lib.models.encoder_layout import (
    CONFIG,
    LONGEST,
    PIECES,
    POSITIONS,
    WEIGHTS,
    kept_layers,
    layer_names,
)
from wsd_lib.models.graphs import CONTRIBUTED, Graph
from wsd_lib.support.arrays import Floats

# The row of the position table that a text's first piece takes.
FIRST_POSITION = {"bert": 0, "mpnet": 2, "roberta": 2, "xlm-roberta": 2}
# From each family's names for its weights to ours.
_RENAMED = {
    r"^(bert|mpnet|roberta)\.": "",
    r"attention\.(?:self|attn)\.([qkv])\w*": r"\1",
    r"attention\.(output\.dense|attn\.o)": "o",
    r"attention\.output\.": "attention.",
    r"gamma$": "weight",
    r"beta$": "bias",
}
_WEIGHT_STEPS = 63  # seven bits, because eight overflow on processors without VNNI
_LEAST_GELU = -0.17
_ONE = np.float32(1)


def write_graph(source: Path, path: Path, quantised: bool, layers: Path | None = None) -> None:
    """Write the graph of the model in a Hugging Face folder, or of a student's `layers` for it."""
    config, weights = read_model(source)
    if layers:
        own = {name: w.astype(np.float32) for name, w in load_file(layers).items()}
        weights = {PIECES: weights[PIECES], **own}
    network = _Transformer(config, weights, quantised)
    vectors = [network.embed()]
    for name in layer_names(weights):
        vectors.append(network.layer(vectors[-1], name))
    if len(vectors) <= 3:
        raise InputError("labeller.encoder must name a model of three layers or more.")
    outputs = {vectors[layer]: np.float32 for layer in kept_layers(len(vectors) - 1)}
    network.save(path, {"ids": np.int64}, outputs)


def read_model(source: Path) -> tuple[dict[str, Any], dict[str, Floats]]:
    """Return a published model's settings, and its weights with the positions as we use them."""
    config = json.loads((source / CONFIG).read_text())
    if config.get("model_type") not in FIRST_POSITION or config.get("hidden_act") != "gelu":
        raise InputError(
            f"labeller.encoder must name a model of the type {', '.join(FIRST_POSITION)}, "
            f"not {config.get('model_type')}."
        )
    stored = load_file(source / WEIGHTS)
    weights: dict[str, Floats] = {name: w.astype(np.float32) for name, w in stored.items()}
    for pattern, ours in _RENAMED.items():
        weights = {re.sub(pattern, ours, name): value for name, value in weights.items()}
    positions = weights[POSITIONS][FIRST_POSITION[config["model_type"]] :][:LONGEST]
    types = weights.pop("embeddings.token_type_embeddings.weight", None)
    weights[POSITIONS] = positions if types is None else positions + types[0]
    return config, weights


def head_width(config: dict[str, Any]) -> int:
    """Return the width of one attention head. A student's layers have fewer of them."""
    return int(config["hidden_size"] // config["num_attention_heads"])


class _Transformer(Graph):
    def __init__(self, config: dict[str, Any], weights: dict[str, Floats], quantised: bool) -> None:
        super().__init__()
        self.config, self.weights, self.quantised = config, weights, quantised
        self.length = self.add("Shape", "ids", start=1)
        self.attention_bias = self._relative_bias()

    def embed(self) -> str:
        halves = self.weights[PIECES].astype(np.float16)
        words = self.add("Cast", self.add("Gather", halves, "ids"), to=onnx.TensorProto.FLOAT)
        places = self.add("Slice", self.weights[POSITIONS], [0], self.length)
        return self._normalise(self.add("Add", words, places), "embeddings")

    def layer(self, vectors: str, name: str) -> str:
        parts = [f"{name}.{part}" for part in "qkv"]
        attended = self.add(
            "MultiHeadAttention",
            *self._multiply(vectors, parts),
            np.concatenate([self.weights[f"{part}.bias"] for part in parts]),
            *self.attention_bias,
            num_heads=len(self.weights[f"{name}.q.bias"]) // head_width(self.config),
            domain=CONTRIBUTED,
        )
        vectors = self._add_back(vectors, attended, f"{name}.o")
        vectors = self._normalise(vectors, f"{name}.attention")
        (wide,) = self._multiply(vectors, [f"{name}.intermediate.dense"])
        bias = self.weights[f"{name}.intermediate.dense.bias"]
        wide = self.add("BiasGelu", wide, bias, domain=CONTRIBUTED)
        vectors = self._add_back(vectors, wide, f"{name}.output.dense", after_gelu=True)
        return self._normalise(vectors, f"{name}.output")

    def _add_back(self, vectors: str, value: str, name: str, after_gelu: bool = False) -> str:
        (product,) = self._multiply(value, [name], after_gelu)
        return self.add("Add", self.add("Add", product, self.weights[f"{name}.bias"]), vectors)

    def _normalise(self, value: str, name: str) -> str:
        scale, shift = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        epsilon = self.config.get("layer_norm_eps", 1e-12)
        return self.add("LayerNormalization", value, scale, shift, epsilon=epsilon)

    def _multiply(self, value: str, names: list[str], after_gelu: bool = False) -> list[str]:
        """Return `value` times each of the named matrices."""
        matrices = [self.weights[f"{name}.weight"].T for name in names]
        if not self.quantised:
            return [self.add("MatMul", value, matrix) for matrix in matrices]
        if after_gelu:  # next to nothing is negative, so most steps go to what is positive
            zero, top = 16, self.add("ReduceMax", value, axes=[-1])
            top = self.add("Max", top, np.float32(-_LEAST_GELU * (255 - zero) / zero))
        else:
            zero, top = 128, self.add("ReduceMax", self.add("Abs", value), axes=[-1])
        step = self.add("Div", top, np.float32(255 - zero))
        steps = self.add("QuantizeLinear", self.add("Div", value, step), _ONE, np.uint8(zero))
        products = []
        for matrix in matrices:
            scale = np.abs(matrix).max(axis=0).clip(1e-12) / _WEIGHT_STEPS
            operands = steps, np.rint(matrix / scale).astype(np.int8), _ONE, scale, np.uint8(zero)
            product = self.add("MatMulIntegerToFloat", *operands, domain=CONTRIBUTED)
            products.append(self.add("Mul", product, step))
        return products

    def _relative_bias(self) -> list[str]:
        """Return attention's further inputs: for MPNet, no mask and a bias for each distance."""
        if (table := self.weights.get("encoder.relative_attention_bias.weight")) is None:
            return []
        offsets = np.arange(LONGEST) - np.arange(LONGEST)[:, None]
        far = 8 + (np.log2(np.abs(offsets).clip(8) / 8) * 2).astype(int)
        buckets = np.minimum(np.abs(offsets), far).clip(max=15) + 16 * (offsets > 0)
        ends = self.add("Concat", self.length, self.length, axis=0)
        return ["", self.add("Slice", table.T[None, :, buckets], [0, 0], ends, [2, 3])]
