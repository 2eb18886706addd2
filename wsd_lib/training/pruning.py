"""Taking the attention heads and the wide units that matter least out of a transformer's layers.

Each of them feeds a matrix whose product is added back to the vectors. When one goes, that matrix
is fitted again, so that the others stand in for it. What they cannot make up for is its cost,
weighed by how much the network's results depend on it. This is the Optimal Brain Surgeon of
Hassibi and Stork (1993), with a curvature that is the product of an input's and an output's.
"""

from collections.abc import Callable, Iterable
from typing import TypeVar

import torch
from torch.nn import functional

from wsd_lib.training.adaptor import Tensors
from wsd_lib.training.layers import Layers

T = TypeVar("T")

AT_ONCE = 8  # wide units that go in one step
RIDGE = 1e-4
STRESS = 3.0  # a word piece on which much depends counts up to so many times as large


class Block:
    """A matrix that is added back, with the matrices that make its inputs."""

    def __init__(self, layers: Layers, name: str) -> None:
        layer, is_attention = name.removesuffix(".o").removesuffix(".output.dense"), name[-1] == "o"
        self.name, self.group = name, layers.head_width if is_attention else 1
        self.sources = [f"{layer}.{p}" for p in ("qkv" if is_attention else ["intermediate.dense"])]
        weight, bias = (layers.weights[f"{name}.{part}"] for part in ("weight", "bias"))
        self.matrix = torch.column_stack([weight, bias]).detach()
        self.inputs, self.outputs = (torch.zeros(size, size) for size in self.matrix.shape[::-1])
        self.kept = torch.arange(weight.shape[1]).reshape(-1, self.group)

    @property
    def size(self) -> int:
        """How many weights are left."""
        return self.kept.numel() * len(self.matrix) * (len(self.sources) + 1)

    def observe(self, inputs: torch.Tensor, gradients: torch.Tensor) -> None:
        """Add to both curvatures, given a row for each word piece."""
        stress = gradients.norm(dim=1, keepdim=True)
        stress = (stress / stress.square().mean().sqrt()).clip(1 / STRESS, STRESS)
        inputs = functional.pad(inputs, (0, 1), value=1.0) * stress
        self.inputs += inputs.T @ inputs
        self.outputs += gradients.T @ gradients

    def begin(self) -> None:
        """Stop observing."""
        self.inputs.diagonal().add_(RIDGE * (self.inputs.diag() + self.inputs.diag().mean()))
        self._inverse = torch.linalg.inv(self.inputs.double()).float()
        values, vectors = torch.linalg.eigh(self.outputs)
        self._effects = (vectors * values.clip(0).sqrt()).T @ self.matrix
        self._choose()

    def shrink(self) -> None:
        """Take out what costs least."""
        gone, self.kept = self.kept[self._cheapest].ravel(), self.kept[~self._cheapest]
        shares = torch.linalg.solve(self._inverse[gone][:, gone], self._inverse[gone])
        self._effects -= self._effects[:, gone] @ shares
        self._inverse -= self._inverse[:, gone] @ shares
        self._choose()

    def pruned(self, weights: Tensors) -> Tensors:
        """Return what is left of the sources, and the matrix as it is fitted to that."""
        kept = self.kept.ravel()
        rows = self.inputs[torch.cat([kept, torch.tensor([-1])])].double()
        square = torch.column_stack([rows[:, kept], rows[:, -1]])
        fitted = torch.linalg.solve(square, rows @ self.matrix.double().T).float()
        names = [f"{source}.{part}" for source in self.sources for part in ("weight", "bias")]
        return {
            **{name: weights[name][kept] for name in names},
            f"{self.name}.weight": fitted[:-1].T.contiguous(),
            f"{self.name}.bias": fitted[-1].clone(),
        }

    def _choose(self) -> None:
        """Find the next head or units to go, and their `cost` for each weight that this saves."""
        effects = self._effects.T[self.kept]
        inverse = self._inverse[self.kept[:, :, None], self.kept[:, None, :]]
        costs = (effects * torch.linalg.solve(inverse, effects)).sum((1, 2))
        count = max(AT_ONCE // self.group, 1)
        self._cheapest = costs.argsort().argsort() < count
        cost = float(costs[self._cheapest].mean()) * len(costs) / self.size
        self.cost = cost if len(costs) > count else float("inf")


def prune(
    layers: Layers, batches: Iterable[T], results: Callable[[Layers, T], torch.Tensor], share: float
) -> Tensors:
    """Return the weights with a share of them left. The gradient of `results` says what counts."""
    blocks: dict[str, Block] = {}

    def watch(name: str, value: torch.Tensor, product: torch.Tensor) -> None:
        block = blocks[name] = blocks.get(name) or Block(layers, name)
        inputs = value.detach().flatten(0, 1)
        product.requires_grad_().register_hook(
            lambda gradient: block.observe(inputs, gradient.flatten(0, 1))
        )

    for batch in batches:
        torch.autograd.backward(results(layers._replace(watch=watch), batch))
    for block in blocks.values():
        block.begin()
    wanted = share * sum(block.size for block in blocks.values())
    while sum(block.size for block in blocks.values()) > wanted:
        min(blocks.values(), key=lambda block: block.cost).shrink()
    pruned = (block.pruned(layers.weights) for block in blocks.values())
    return layers.weights | {name: value for own in pruned for name, value in own.items()}
