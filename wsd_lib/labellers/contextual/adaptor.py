"""Two small networks that bring words in context and senses into one space.

`wsd_lib.training.adaptor` trains them on WordNet's own example sentences. An encoder that has
none gets the same formulas with fixed weights and no learned correction.

A student is an adaptor that reads a text through a pruned copy of the encoder's lower layers. It
has maps that stand in for the upper ones, and a short code for each common meaning.
`wsd_lib.training` teaches it to score raw text as a larger encoder does.
"""

from collections.abc import Callable, Mapping, Sequence
from hashlib import blake2b
from pathlib import Path
from typing import Any

import numpy as np

from wsd_lib.inventory import Inventory
from wsd_lib.inventory.compiled import Concept
from wsd_lib.labellers.contextual.sense_parts import PARTS
from wsd_lib.models.encoder import LAYERS, Encoder
from wsd_lib.support.arrays import Floats, Ints

WEIGHTS = Path(__file__).parent.parent / "weights"
CATEGORIES = 46  # WordNet's 45 lexicographer files, then "unknown"
INITIAL_MIX = (1.0, 0.8, 0.3, 0.2)

# The formulas below use only what NumPy arrays and PyTorch tensors share, so that training
# differentiates the very code that tagging runs.
Array = Any
Weights = Mapping[str, Array]
Noise = Callable[[Array], Array]


def adaptor_file(encoder: Encoder) -> Path | None:
    """Return the shipped weights for an encoder, which is known by its content."""
    for file in sorted(WEIGHTS.glob("*.npz")):
        with np.load(file) as stored:
            if stored["origin"] == encoder.origin:
                return file
    return None


def layers_file(file: Path) -> Path:
    """Return where a student has its layers, given the file of its other weights."""
    return file.with_suffix(".safetensors")


def load_weights(file: Path) -> dict[str, Any]:
    """Read weights, which are stored at half precision."""
    with np.load(file) as stored:
        arrays = {name: stored[name] for name in stored if name != "origin"}
    return {name: a.astype(np.float32) if a.dtype.kind == "f" else a for name, a in arrays.items()}


def save_weights(path: Path, weights: Mapping[str, Any], encoder: Encoder) -> None:
    """Write weights, with the encoder that they belong to."""
    halves = {key: a.astype(np.float16) if a.dtype.kind == "f" else a for key, a in weights.items()}
    np.savez_compressed(path, origin=encoder.origin, **halves)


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
    means = _unit(means)
    return _unit(_mapped(means, weights.get("text_map")) - weights["text_centre"])


def word_vectors(
    weights: Weights, tokens: Array, texts: Array, noise: Noise = lambda x: x
) -> Array:
    """Map words in context, given by all `LAYERS` and by their sentence, into the space."""
    layers = _unit(_unit(tokens) - weights["token_centre"])
    flat, into = noise(layers.reshape(len(layers), -1)), weights["word_in"]
    hidden = flat @ into[: flat.shape[1]] + noise(texts) @ into[flat.shape[1] :]
    correction = noise((hidden + weights["word_bias"]).clip(0)) @ weights["word_out"]
    return _unit(_mapped(layers[:, 0], weights.get("word_map")) + correction)


def mix_parts(weights: Weights, parts: Array) -> tuple[Array, Array]:
    """Return senses as a plain mix of their `PARTS`, and as their glosses alone."""
    present = (parts * parts).sum(-1)[..., None] > 0
    centred = _unit((parts - weights["part_centre"]) * present)
    return _unit((centred * weights["mix"][:, None]).sum(1)), centred[:, 0]


def adapt_senses(
    weights: Weights,
    plain: Array,
    glosses: Array,
    categories: Array,
    codes: Array = None,
    noise: Noise = lambda x: x,
) -> Array:
    """Map senses, given as `mix_parts` returns them, into the space."""
    into, width = weights["sense_in"], plain.shape[1]
    hidden = noise(plain) @ into[:width] + noise(glosses) @ into[width:]
    correction = noise((hidden + weights["sense_bias"]).clip(0)) @ weights["sense_out"]
    if "code_out" in weights:
        correction = correction + codes @ weights["code_out"]
    return _unit(plain + correction + weights["category"][categories])


def codes_of(weights: Weights, inventory: Inventory, numbers: Ints) -> Floats:
    """Return a student's codes for concepts, or for their equivalents. One that has none gets 0."""
    known, table = weights.get("meanings", []), weights.get("codes", np.zeros((0, 0)))
    codes = np.zeros((len(numbers), table.shape[1]), np.float32)
    for at, concept in enumerate(inventory.concepts(numbers) if len(known) else ()):
        keys = meanings(
            inventory.concepts(concept.equivalents) if concept.equivalents else [concept]
        )
        rows = np.searchsorted(known, keys) % len(known)
        codes[at] = table[rows[known[rows] == keys]].sum(axis=0) / len(keys)
    return codes


def meanings(concepts: Sequence[Concept]) -> Ints:
    """Return a number for each concept that is the same in every dictionary that quotes it."""
    texts = (repr((concept.synonyms, concept.definition)).encode() for concept in concepts)
    return np.frombuffer(b"".join(blake2b(t, digest_size=8).digest() for t in texts), "<i8")


def _mapped(vectors: Array, matrix: Array | None) -> Array:
    return vectors if matrix is None else vectors @ matrix


def _unit(vectors: Array) -> Array:
    return vectors * ((vectors * vectors).sum(-1)[..., None] + 1e-12) ** -0.5
