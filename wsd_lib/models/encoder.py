"""Contextual token vectors from a transformer on ONNX Runtime."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from wsd_lib.models.encoder_files import encoder_folder
from wsd_lib.models.encoder_layout import IDENTITY, LONGEST, MODEL, ORIGIN, TOKENIZER
from wsd_lib.models.sessions import has_gpu, open_session
from wsd_lib.support.arrays import Floats, Ints, bounds_of, ranges
from wsd_lib.support.files import digest
from wsd_lib.support.portable import Portable
from wsd_lib.support.runtime import in_threads
from wsd_lib.support.versions import code_version

Span = tuple[int, int]

LAYERS = 3  # the last layer, then two inner ones
MARGIN = 32  # pieces on each side of a window that only give context to the rest
CALL = 256  # pieces in a call; more would fall out of the processor's cache
GPU_CALL = 16_384


class Encoder(Portable):
    """Encodes texts of the same length together. A text's vectors depend on that text alone."""

    def __init__(self, name: str, layers: Path | None = None) -> None:
        self.folder = encoder_folder(name, layers)
        self.origin = (self.folder / ORIGIN).read_text()  # a hash of the published weights
        self.identity = digest(
            (self.folder / IDENTITY).read_text(), code_version(__name__, alone=True)
        )

    def encode(
        self, texts: Sequence[str], spans: Sequence[Sequence[Span]] = ()
    ) -> tuple[Floats, Floats]:
        """Return each text's mean vector from the last layer, and each span's from all `LAYERS`.

        `spans` lists some for each text, and their vectors follow one another.
        """
        encodings, spans = list(map(self.tokenizer.encode, texts)), spans or [()] * len(texts)
        edges = bounds_of([len(own) for own in spans])
        means = np.empty((len(texts), self.width), np.float32)
        words = np.zeros((edges[-1], LAYERS, self.width), np.float32)

        def encode(group: list[int]) -> None:
            ids = np.array([encodings[at].ids for at in group])
            begun = self._begun.pop(texts[group[0]], None) if len(group) == 1 else None
            layers = begun.result() if begun else self._run_in_windows(ids)
            means[group] = layers[0].mean(axis=1)
            counts = edges[np.add(group, 1)] - edges[group]
            if counts.any():
                owners = np.repeat(np.arange(len(group)), counts)
                pieces = np.array([encodings[at].offsets for at in group])[owners]
                wanted = np.array([span for at in group for span in spans[at]])
                inside = (pieces[..., 1] > wanted[:, :1]) & (pieces[..., 0] < wanted[:, 1:])
                words[ranges(edges[group], bounds_of(counts))] = _pool(layers, owners, inside)

        in_threads(encode, _calls(list(map(len, encodings))))
        return means, words

    def expect(self, texts: Sequence[str]) -> None:
        """Begin on a few texts in another thread, while the caller finds their spans."""
        session, pool = self._session, ThreadPoolExecutor(1)
        self._begun.clear()
        for text in texts:
            if len(ids := self.tokenizer.encode(text).ids) <= LONGEST:
                self._begun[text] = pool.submit(session.run, None, {"ids": np.array([ids])})
        pool.shutdown(wait=False)

    def knows(self, word: str) -> bool:
        """Return whether the word is whole in the model's vocabulary."""
        return len(self.tokenizer.encode(word, add_special_tokens=False).ids) == 1

    @cached_property
    def width(self) -> int:
        """How many numbers a vector has."""
        return int(self._run_in_windows(np.zeros((1, 1), np.int64))[0].shape[-1])

    def _run_in_windows(self, ids: Ints) -> list[Floats]:
        if ids.shape[1] <= LONGEST:
            layers: list[Floats] = self._session.run(None, {"ids": ids})
            return layers
        body, parts, step = ids[:, 1:-1], [], LONGEST - 2 - 2 * MARGIN
        for start in range(0, body.shape[1], step):
            left, last = max(start - MARGIN, 0), start + step >= body.shape[1]
            window = np.hstack([ids[:, :1], body[:, left : start + step + MARGIN], ids[:, -1:]])
            # The special tokens at both ends of the text come from the first and last window.
            keep = slice(start - left + (start > 0), None if last else start - left + step + 1)
            parts.append([layer[:, keep] for layer in self._run_in_windows(window)])
        return [np.hstack(layer) for layer in zip(*parts, strict=True)]

    @cached_property
    def _begun(self) -> dict[str, Future[list[Floats]]]:
        return {}

    @cached_property
    def _session(self) -> Any:
        return open_session(self.folder / MODEL, gpu=True)

    @cached_property
    def tokenizer(self) -> Any:
        """Turns texts into word pieces, with no padding and no limit."""
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(self.folder / TOKENIZER))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer


def _calls(lengths: list[int]) -> list[list[int]]:
    """Return the numbers of the texts that go into each call."""
    by_length, calls, size = defaultdict(list), [], GPU_CALL if has_gpu() else CALL
    for at, length in enumerate(lengths):
        by_length[length].append(at)
    for length, group in by_length.items():
        count = min(round(len(group) * length / size) or 1, len(group))
        calls += [group[at::count] for at in range(count)]
    return calls


def _pool(layers: list[Floats], owners: Ints, inside: Any) -> Floats:
    """Return the mean of the pieces `inside` each span, or zero for a span that has none."""
    firsts, sizes = inside.argmax(axis=1), inside.sum(axis=1)
    sums = np.stack([layer[owners, firsts] for layer in layers], axis=1)
    for at in np.flatnonzero(sizes != 1).tolist():
        pieces = slice(firsts[at], firsts[at] + sizes[at])
        for number, layer in enumerate(layers):
            sums[at, number] = layer[owners[at], pieces].sum(axis=0) / max(int(sizes[at]), 1)
    return sums
