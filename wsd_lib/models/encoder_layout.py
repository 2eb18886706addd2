"""What an encoder's folder holds, as it is published and as it is prepared."""

from collections.abc import Collection

LONGEST = 194  # word pieces of one text in one call
CONFIG, WEIGHTS, TOKENIZER = SOURCES = "config.json", "model.safetensors", "tokenizer.json"
MODEL = "model.onnx"
ORIGIN, IDENTITY = "origin", "identity"  # hashes of the published weights, and of what is prepared
PIECES, POSITIONS = "embeddings.word_embeddings.weight", "embeddings.position_embeddings.weight"


def kept_layers(depth: int) -> tuple[int, int, int]:
    """Return the layers, from 1, whose vectors a graph gives: the last, then two inner ones."""
    return depth, depth // 3, 2 * depth // 3


def layer_names(weights: Collection[str]) -> list[str]:
    """Return how the names of each layer's weights begin."""
    depth = sum(name.endswith(".q.weight") for name in weights)
    return [f"encoder.layer.{layer}" for layer in range(depth)]
