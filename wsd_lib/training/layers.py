"""The layers of `models.transformer_graph` in PyTorch, under the same names, so they can learn."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch.nn import functional

from wsd_lib.models.encoder_layout import PIECES, POSITIONS, kept_layers, layer_names
from wsd_lib.training.adaptor import Tensors

# Is given the name, the input and the output of each product that is added back to the vectors.
Watcher = Callable[[str, torch.Tensor, torch.Tensor], None]


class Batch(NamedTuple):
    """Texts of one length, and some of their words."""

    ids: torch.Tensor
    pieces: torch.Tensor  # those of each word in turn, by their places among all the `ids`
    starts: torch.Tensor  # of each word, among the `pieces`


class Layers(NamedTuple):
    """A BERT with any number of heads and of wide units in each layer."""

    weights: Tensors
    head_width: int
    watch: Watcher = lambda *_: None

    def read(self, batch: Batch) -> tuple[torch.Tensor, torch.Tensor]:
        """Return what `Encoder.encode` does."""
        vectors = self.weights[PIECES][batch.ids] + self.weights[POSITIONS][: batch.ids.shape[1]]
        outputs = [self._normalise(vectors, "embeddings")]
        for name in layer_names(self.weights):
            outputs.append(self._layer(outputs[-1], name))
        words = [
            functional.embedding_bag(batch.pieces, outputs[layer].flatten(0, 1), batch.starts)
            for layer in kept_layers(len(outputs) - 1)
        ]
        return outputs[-1].mean(1), torch.stack(words, 1)

    def _layer(self, vectors: torch.Tensor, name: str) -> torch.Tensor:
        query, key, value = (
            self._dense(vectors, f"{name}.{part}").unflatten(2, (-1, self.head_width)).movedim(2, 1)
            for part in "qkv"
        )
        attended = (query * self.head_width**-0.5 @ key.mT).softmax(-1) @ value
        vectors = self._add_back(vectors, attended.movedim(1, 2).flatten(2), f"{name}.o")
        vectors = self._normalise(vectors, f"{name}.attention")
        wide = functional.gelu(self._dense(vectors, f"{name}.intermediate.dense"))
        vectors = self._add_back(vectors, wide, f"{name}.output.dense")
        return self._normalise(vectors, f"{name}.output")

    def _add_back(self, vectors: torch.Tensor, value: torch.Tensor, name: str) -> torch.Tensor:
        self.watch(name, value, product := self._dense(value, name))
        return vectors + product

    def _dense(self, value: torch.Tensor, name: str) -> torch.Tensor:
        matrix, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return functional.linear(value, matrix, bias)

    def _normalise(self, value: torch.Tensor, name: str) -> torch.Tensor:
        scale, shift = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(value, scale.shape, scale, shift, 1e-12)
