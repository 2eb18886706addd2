"""Pruned layers that make a small file, since they only say how they differ from the published.

Each matrix keeps some published rows and columns, and gets a change of low rank (Hu and others
2021). For a matrix that pruning has fitted again, that change starts as the best part of the fit.
"""

from typing import Any

import numpy as np
import torch

from wsd_lib.models.encoder_layout import PIECES
from wsd_lib.training.adaptor import Tensors, arrays
from wsd_lib.training.layers import Layers
from wsd_lib.training.pruning import Block, weights_left

RANK = 32


class ThinLayers:
    """The `factors` of the changes can learn."""

    def __init__(self, whole: Layers, blocks: list[Block]) -> None:
        self.factors: Tensors = {}
        self._places: Tensors = {}
        weights = weights_left(whole.weights, blocks)
        for block in blocks:
            kept, width = block.kept.ravel(), len(block.matrix)
            published, every = block.matrix[:, kept], torch.arange(width)
            change = weights[f"{block.name}.weight"] - published
            left, right, bias = block.in_low_rank(change, RANK)
            weights[f"{block.name}.weight"] = published
            weights[f"{block.name}.bias"] += bias
            self._change(block.name, every, kept, left, right)
            for source in block.sources:
                right = torch.randn(RANK, width) / width**0.5
                self._change(source, kept, every, torch.zeros(len(kept), RANK), right)
        self.layers = whole._replace(weights=weights | self.factors)

    def file(self) -> dict[str, Any]:
        """Return what `with_layers` reads."""
        return {
            name: np.ascontiguousarray(array, np.float16 if array.dtype.kind == "f" else np.int16)
            for name, array in arrays(self.layers.weights | self._places).items()
            if name != PIECES and f"{name}.rows" not in self._places
        }

    def _change(
        self,
        name: str,
        rows: torch.Tensor,
        columns: torch.Tensor,
        left: torch.Tensor,
        right: torch.Tensor,
    ) -> None:
        self._places |= {f"{name}.weight.rows": rows, f"{name}.weight.columns": columns}
        self.factors[f"{name}.weight.left"] = left.contiguous().requires_grad_()
        self.factors[f"{name}.weight.right"] = right.contiguous().requires_grad_()
