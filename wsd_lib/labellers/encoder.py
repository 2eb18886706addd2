"""Contextual token vectors from a transformer on ONNX Runtime."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from wsd_lib.arrays import Floats
from wsd_lib.portable import Portable
from wsd_lib.resources.encoders import IDENTITY, MODEL, TOKENIZER, encoder_folder
from wsd_lib.runtime import open_session

Span = tuple[int, int]

LAYERS = 3  # the last layer, then two inner ones
WINDOW = 192  # word pieces in one call
MARGIN = 32  # pieces on each side of a window that only give context to the rest


class Encoder(Portable):
    """Encodes one text a call.

    An int8 model scales its activations by everything in the call, so in a batch a text's
    vectors would depend on its neighbours.
    """

    def __init__(self, name: str) -> None:
        self.folder = encoder_folder(name)
        self.identity = (self.folder / IDENTITY).read_text()

    def encode(self, text: str, spans: Sequence[Span] = ()) -> tuple[Floats, Floats]:
        """Return the text's mean vector from the last layer, and each span's from all `LAYERS`."""
        encoding = self._tokenizer.encode(text)
        layers = self._run_in_windows(encoding.ids)
        mean = layers[0].mean(axis=0)
        if not spans:
            return mean, np.empty((0, LAYERS, len(mean)), np.float32)
        pieces, wanted = np.array(encoding.offsets), np.array(spans)
        inside = (pieces[:, 1] > wanted[:, :1]) & (pieces[:, 0] < wanted[:, 1:])
        weights = (inside / np.maximum(inside.sum(axis=1, keepdims=True), 1)).astype(np.float32)
        return mean, np.stack([weights @ layer for layer in layers], axis=1)

    def knows(self, word: str) -> bool:
        """Return whether the word is whole in the model's vocabulary."""
        return len(self._tokenizer.encode(word, add_special_tokens=False).ids) == 1

    def load(self) -> None:
        """Load the model now, before several threads each try to."""
        _ = self._inputs, self._tokenizer

    @cached_property
    def width(self) -> int:
        """How many numbers a vector has."""
        return len(self.encode("")[0])

    def _run_in_windows(self, ids: list[int]) -> list[Floats]:
        if len(ids) <= WINDOW + 2:
            return self._run(ids)
        opening, *body, closing = ids
        parts, step = [], WINDOW - 2 * MARGIN
        for start in range(0, len(body), step):
            left, last = max(start - MARGIN, 0), start + step >= len(body)
            layers = self._run([opening, *body[left : start + step + MARGIN], closing])
            # The special tokens at both ends of the text come from the first and last window.
            keep = slice(start - left + (start > 0), None if last else start - left + step + 1)
            parts.append([layer[keep] for layer in layers])
        return [np.concatenate(layer) for layer in zip(*parts, strict=True)]

    def _run(self, ids: list[int]) -> list[Floats]:
        row = np.array([ids], dtype=np.int64)
        feeds = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": row * 0}
        return [out[0] for out in self._session.run(None, {n: feeds[n] for n in self._inputs})]

    @cached_property
    def _session(self) -> Any:
        return open_session(self.folder / MODEL, gpu=True)

    @cached_property
    def _inputs(self) -> list[str]:
        return [declared.name for declared in self._session.get_inputs()]

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(self.folder / TOKENIZER))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer
