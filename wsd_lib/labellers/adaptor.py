"""Two small networks that bring words in context and senses into one space.

They are trained on WordNet's own example sentences by `wsd_lib.training.adaptor`. An encoder
that has none gets the same formulas with fixed weights and no learned correction.
"""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from wsd_lib.arrays import Floats
from wsd_lib.labellers.encoder import LAYERS
from wsd_lib.labellers.sense_parts import PARTS

WEIGHTS = Path(__file__).parent / "weights"
CATEGORIES = 46  # WordNet's 45 lexicographer files, then "unknown"
INITIAL_MIX = (1.0, 0.8, 0.3, 0.2)

# The formulas below use only what NumPy arrays and PyTorch tensors share, so that training
# differentiates the very code that tagging runs.
Array = Any
Weights = Mapping[str, Array]


def adaptor_file(name: str, identity: str) -> Path | None:
    """Return the shipped weights for an encoder, known by its name or by its content."""
    for file in sorted(WEIGHTS.glob("*.npz")):
        with np.load(file) as stored:
            if name == stored["encoder"] or identity == stored["identity"]:
                return file
    return None


def load_weights(file: Path) -> dict[str, Floats]:
    """Read weights, which are stored at half precision."""
    with np.load(file) as stored:
        arrays = {name: stored[name] for name in stored}
    return {name: a.astype(np.float32) for name, a in arrays.items() if a.dtype.kind == "f"}


def plain_weights(width: int, hidden: int = 1) -> dict[str, Floats]:
    """Return weights that correct nothing."""
    shapes = {
        "token_centre": (LAYERS, width),
        "text_centre": (width,),
        "part_centre": (PARTS, width),
        "word_in": ((LAYERS + 1) * width, hidden),
        "word_bias": (hidden,),
        "word_out": (hidden, width),
        "sense_in": (2 * width, hidden),
        "sense_bias": (hidden,),
        "sense_out": (hidden, width),
        "category": (CATEGORIES, width),
    }
    zeros: dict[str, Floats] = {name: np.zeros(shape, np.float32) for name, shape in shapes.items()}
    return {**zeros, "mix": np.array(INITIAL_MIX, np.float32)}


def text_vectors(weights: Weights, means: Array) -> Array:
    """Centre mean-pooled texts."""
    return _unit(_unit(means) - weights["text_centre"])


def word_vectors(
    weights: Weights, tokens: Array, texts: Array, noise: Callable[[Array], Array] = lambda x: x
) -> Array:
    """Map words in context, given by all `LAYERS` and by their sentence, into the space."""
    layers = _unit(_unit(tokens) - weights["token_centre"])
    flat, into = noise(layers.reshape(len(layers), -1)), weights["word_in"]
    hidden = flat @ into[: flat.shape[1]] + noise(texts) @ into[flat.shape[1] :]
    return _unit(
        layers[:, 0] + noise((hidden + weights["word_bias"]).clip(0)) @ weights["word_out"]
    )


def sense_vectors(
    weights: Weights, parts: Array, categories: Array, noise: Callable[[Array], Array] = lambda x: x
) -> tuple[Array, Array]:
    """Return senses as a plain mix of their `PARTS`, and as mapped into the space."""
    present = (parts * parts).sum(-1)[..., None] > 0
    centred = _unit((parts - weights["part_centre"]) * present)
    plain, into = _unit((centred * weights["mix"][:, None]).sum(1)), weights["sense_in"]
    width = plain.shape[1]
    hidden = noise(plain) @ into[:width] + noise(centred[:, 0]) @ into[width:]
    correction = noise((hidden + weights["sense_bias"]).clip(0)) @ weights["sense_out"]
    return plain, _unit(plain + correction + weights["category"][categories])


def _unit(vectors: Array) -> Array:
    return vectors / ((vectors * vectors).sum(-1)[..., None] + 1e-12) ** 0.5
