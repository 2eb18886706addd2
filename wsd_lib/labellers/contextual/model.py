"""An encoder together with its adaptor's weights."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from wsd_lib.errors import WsdError
from wsd_lib.labellers.contextual import adaptor
from wsd_lib.models.encoder import Encoder
from wsd_lib.models.products import Multiplier, SteadyMatrix
from wsd_lib.support.arrays import Floats, Span
from wsd_lib.support.files import digest
from wsd_lib.support.portable import Portable
from wsd_lib.support.runtime import in_threads

ADAPTED = ("sentence-transformers/all-MiniLM-L6-v2", "sentence-transformers/all-mpnet-base-v2")
STEP = 256  # rows that one thread works on at once
RECENT = 8192  # texts whose vectors are kept at hand


class Model(Portable):
    """Glosses go through `encoder`, and texts through `reader`, which may be a student."""

    def __init__(self, encoder: str, adapt: bool = True) -> None:
        self.name = encoder
        self.encoder = self.reader = Encoder(encoder)
        self.adaptor = adaptor.adaptor_file(self.encoder) if adapt else None
        if adapt and self.adaptor is None and encoder in ADAPTED:
            raise WsdError(f"The weights for {encoder} are missing. Install the package again.")
        if self.adaptor and (layers := adaptor.layers_file(self.adaptor)).exists():
            self.reader = Encoder(encoder, layers)
        self.multiply = Multiplier()
        self.width = len(self.weights["text_centre"])
        self.identity = digest(self.encoder.identity, self.reader.identity, self.adaptor)

    def read(
        self, texts: Sequence[str], spans: Sequence[Sequence[Span]] = ()
    ) -> tuple[Floats, Floats]:
        """Return each text's unit vector, and each span's vectors as the reader gives them."""
        means, tokens = self.reader.encode(texts, spans)
        vectors = self.apply(adaptor.text_vectors, means)
        if len(self._recent) > RECENT:
            self._recent.clear()
        self._recent.update(zip(texts, vectors, strict=True))
        return vectors, tokens

    def text_vectors(self, texts: Sequence[str]) -> Floats:
        """Like `read` without spans. A text that was just read is not encoded again."""
        known = {text: self._recent.get(text) for text in texts}
        if new := [text for text, vector in known.items() if vector is None]:
            known.update(zip(new, self.read(new)[0], strict=True))
        return np.array([known[text] for text in texts])

    def apply(self, formula: Callable[..., Floats], *arrays: Any) -> Floats:
        """Apply one of the adaptor's formulas to the arrays' rows, on several threads."""
        weights = self.weights
        parts = [slice(at, at + STEP) for at in range(0, len(arrays[0]), STEP)]
        done = in_threads(lambda rows: formula(weights, *(a[rows] for a in arrays)), parts)
        return np.concatenate(done)

    @cached_property
    def weights(self) -> dict[str, Any]:
        """The adaptor's, or else some that correct nothing."""
        if self.adaptor is None:
            weights = adaptor.plain_weights(self.encoder.width)
        else:
            weights = adaptor.load_weights(self.adaptor)
        matrices = [name for name in weights if name.endswith(("_in", "_out", "_map"))]
        return weights | {name: SteadyMatrix(weights[name], self.multiply) for name in matrices}

    @cached_property
    def _recent(self) -> dict[str, Floats]:
        return {}
