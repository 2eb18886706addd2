"""A transformer's weights under our names: as they were published, or with layers of our own."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from wsd_lib.errors import InputError
from wsd_lib.models.encoder_layout import CONFIG, LONGEST, PIECES, POSITIONS, WEIGHTS, layer_names
from wsd_lib.support.arrays import Floats, Ints

DISTANCES = "distances"  # in an MPNet's layer: each head's bias for each of `distance_buckets`
# A matrix that is given as a change: what it keeps of the published one, and two factors to add.
CHANGE = "rows", "columns", "left", "right"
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
    if (table := weights.pop("encoder.relative_attention_bias.weight", None)) is not None:
        weights |= {f"{layer}.{DISTANCES}": table.T for layer in layer_names(weights)}
    return config, weights


def with_layers(published: dict[str, Floats], layers: Path) -> dict[str, Floats]:
    """Return the weights of a file of layers. Its word pieces' vectors are the published ones."""
    own = load_file(layers)
    for name in [key.removesuffix(".rows") for key in own if key.endswith(".rows")]:
        rows, columns, left, right = (own.pop(f"{name}.{part}") for part in CHANGE)
        # The factors have half precision, so this is exact, and the same on every machine.
        own[name] = published[name][np.ix_(rows, columns)] + left.astype(np.float64) @ right
    return {PIECES: published[PIECES]} | {name: w.astype(np.float32) for name, w in own.items()}


def distance_buckets() -> Ints:
    """Return MPNet's class for the distance from each piece of a text to each other."""
    offsets = np.arange(LONGEST) - np.arange(LONGEST)[:, None]
    far = 8 + (np.log2(np.abs(offsets).clip(8) / 8) * 2).astype(int)
    buckets: Ints = np.minimum(np.abs(offsets), far).clip(max=15) + 16 * (offsets > 0)
    return buckets


def head_width(config: dict[str, Any]) -> int:
    """Return the width of one attention head. A student's layers have fewer of them."""
    return int(config["hidden_size"] // config["num_attention_heads"])
