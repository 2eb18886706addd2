"""The layers of `models.transformer_graph` in PyTorch, under the same names, so they can learn."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from wsd_lib.models.encoder_files import published_folder
from wsd_lib.models.encoder_layout import LONGEST, PIECES, POSITIONS, kept_layers, layer_names
from wsd_lib.models.encoder_weights import DISTANCES, distance_buckets, head_width, read_model
from wsd_lib.support.arrays import Ints
from wsd_lib.training.adaptor import Tensors, tensors

# Is given the name, the input and the output of each product that is added back to the vectors.
Watcher = Callable[[str, torch.Tensor, torch.Tensor], None]


class Batch(NamedTuple):
    """Texts of one length, and some of their words."""

    ids: torch.Tensor
    pieces: torch.Tensor  # those of each word in turn, by their places among all the `ids`
    starts: torch.Tensor  # of each word, among the `pieces`


class Layers(NamedTuple):
    """A BERT or an MPNet with any number of heads and of wide units in each layer."""

    weights: Tensors
    head_width: int
    watch: Watcher = lambda *_: None

    def read(self, batch: Batch) -> tuple[torch.Tensor, torch.Tensor]:
        """Return what `Encoder.encode` does."""
        layers = self.run(batch.ids)
        words = [
            functional.embedding_bag(batch.pieces, layer.flatten(0, 1), batch.starts)
            for layer in layers
        ]
        return layers[0].mean(1), torch.stack(words, 1)

    def run(self, ids: torch.Tensor) -> list[torch.Tensor]:
        """Return each piece's vector in each of the `kept_layers`."""
        vectors = self.weights[PIECES][ids] + self.weights[POSITIONS][: ids.shape[1]]
        outputs = [self._normalise(vectors, "embeddings")]
        for name in layer_names(self.weights):
            outputs.append(self._layer(outputs[-1], name))
        return [outputs[layer] for layer in kept_layers(len(outputs) - 1)]

    def _layer(self, vectors: torch.Tensor, name: str) -> torch.Tensor:
        query, key, value = (
            self._dense(vectors, f"{name}.{part}").unflatten(2, (-1, self.head_width)).movedim(2, 1)
            for part in "qkv"
        )
        scores = query * self.head_width**-0.5 @ key.mT
        if (table := self.weights.get(f"{name}.{DISTANCES}")) is not None:
            scores = scores + table[:, _buckets(table.device)[: key.shape[2], : key.shape[2]]]
        attended = scores.softmax(-1) @ value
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
        product = functional.linear(value, matrix, bias)
        if (left := self.weights.get(f"{name}.weight.left")) is not None:  # a change of low rank
            product = product + value @ self.weights[f"{name}.weight.right"].T @ left.T
        return product

    def _normalise(self, value: torch.Tensor, name: str) -> torch.Tensor:
        scale, shift = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(value, scale.shape, scale, shift, 1e-12)


def published_layers(name: str, depth: int | None = None) -> Layers:
    """Return a published model's embeddings, and its layers or the first few of them."""
    config, weights = read_model(published_folder(name))
    wanted = "embeddings.", *(f"{layer}." for layer in layer_names(weights)[:depth])
    kept = {key: value for key, value in weights.items() if key.startswith(wanted)}
    return Layers(tensors(kept), head_width(config))


def shuffled_batches(lengths: Ints, size: int, random: np.random.Generator) -> list[Ints]:
    """Return texts' numbers in batches of about `size` pieces, each of one length, but not 0."""
    order, batches = random.permutation(len(lengths)), []
    for length in np.unique(lengths[(lengths > 0) & (lengths <= LONGEST)]).tolist():
        group = order[lengths[order] == length]
        batches += np.array_split(group, min(round(len(group) * length / size) or 1, len(group)))
    return [batches[at] for at in random.permutation(len(batches))]


@cache
def _buckets(device: torch.device) -> torch.Tensor:
    return torch.tensor(distance_buckets(), device=device)
