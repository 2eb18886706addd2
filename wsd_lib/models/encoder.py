"""Contextual token vectors from a transformer on ONNX Runtime."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wsd_lib.models.encoder_files import encoder_folder
from wsd_lib.models.encoder_layout import IDENTITY, LONGEST, MODEL, ORIGIN, TOKENIZER
from wsd_lib.models.sessions import has_gpu, open_session
from wsd_lib.support.arrays import Floats, Ints, Span, bounds_of, ranges
from wsd_lib.support.files import digest
from wsd_lib.support.portable import Portable
from wsd_lib.support.runtime import in_background, in_threads
from wsd_lib.support.versions import code_version

LAYERS = 3  # the last layer, then two inner ones
MARGIN = 32  # pieces on each side of a window that only give context to the rest
CALL = 256  # pieces in a call; more would fall out of the processor's cache
GPU_CALL = 16_384


class _Text(NamedTuple):
    """A text in word pieces and, if it was expected, its row in a call that is under way."""

    pieces: Any
    call: Future[list[Floats]] | None = None
    row: int = 0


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
        latest, earlier = self._expected[os.getpid()]
        known = [latest.get(t) or earlier.get(t) or _Text(self.tokenizer.encode(t)) for t in texts]
        spans = spans or [()] * len(texts)
        edges = bounds_of([len(own) for own in spans])
        means = np.empty((len(texts), self.width), np.float32)
        words = np.zeros((edges[-1], LAYERS, self.width), np.float32)

        def encode(group: list[int]) -> None:
            own = [known[at] for at in group]
            if (call := own[0].call) and not call.cancel():
                layers = [layer[[text.row for text in own]] for layer in call.result()]
            else:
                layers = self._run_in_windows(np.array([text.pieces.ids for text in own]))
            means[group] = layers[0].mean(axis=1)
            counts = edges[np.add(group, 1)] - edges[group]
            if counts.any():
                owners = np.repeat(np.arange(len(group)), counts)
                pieces = np.array([text.pieces.offsets for text in own])[owners]
                wanted = np.array([span for at in group for span in spans[at]])
                inside = (pieces[..., 1] > wanted[:, :1]) & (pieces[..., 0] < wanted[:, 1:])
                words[ranges(edges[group], bounds_of(counts))] = _pool(layers, owners, inside)

        in_threads(encode, _calls(known))
        return means, words

    def expect(self, texts: Sequence[str]) -> None:
        """Begin on texts in other threads, while the caller finds their spans.

        Those of the call before are kept as well, since reading is a batch ahead of deciding.
        """
        known = [_Text(self.tokenizer.encode(text)) for text in texts]
        begun: dict[str, _Text] = {}
        _ = self._session  # opened here, or else several threads would each open one
        for group in _calls(known):
            ids = np.array([known[at].pieces.ids for at in group])
            call = in_background(partial(self._run_in_windows, ids))
            begun |= {texts[at]: _Text(known[at].pieces, call, row) for row, at in enumerate(group)}
        self._expected[os.getpid()] = begun, self._expected[os.getpid()][0]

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
    def _expected(self) -> dict[int, tuple[Mapping[str, _Text], Mapping[str, _Text]]]:
        """By process, since a forked one has none of the threads."""
        return defaultdict(lambda: ({}, {}))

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


def _calls(texts: list[_Text]) -> list[list[int]]:
    """Return the numbers of the texts that go into each call."""
    alike, calls, size = defaultdict(list), [], GPU_CALL if has_gpu() else CALL
    for at, text in enumerate(texts):
        alike[len(text.pieces), text.call].append(at)
    for (length, _), group in alike.items():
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
