"""The vectors of a text's content words, for the labellers that average them."""

import json
import re
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from wsd_lib.inventory.names import fold
from wsd_lib.models import word_vectors
from wsd_lib.models.encoder import Encoder
from wsd_lib.support.arrays import Floats, Ints, Span
from wsd_lib.support.memo import memo
from wsd_lib.support.portable import Portable
from wsd_lib.text.english.function_words import FUNCTION_TAGS
from wsd_lib.text.english.lexicon import Lexicon

ENCODER_PREFIX = "encoder:"

WORD = re.compile(r"[^\W\d_]+(?:['\u2019]t)?")


def is_content(text: str) -> bool:
    """Return whether a match of `WORD` is a content word."""
    form = fold(text)
    return (
        len(form) > 1
        and form not in FUNCTION_TAGS
        and not form.endswith("'t")
        and form not in ("ll", "re", "ve")
    )


class WordVectors(Portable):
    """One vector for each word, whatever its context."""

    def __init__(self, name: str, lexicon: Lexicon) -> None:
        self.folder, self.lexicon = word_vectors.vectors_folder(name), lexicon
        self.identity = (self.folder / word_vectors.IDENTITY).read_text()
        self.width: int = self.matrix.shape[1]

    def embed(self, text: str, cuts: Sequence[Span], lemmas: bool) -> tuple[Ints, Floats]:
        """Return where the content words with a vector begin, and their vectors.

        As in Figure 3.2 of the thesis, a context is read as `lemmas` and a gloss as it stands.
        """
        row_of = self._lemma_row if lemmas else self._form_row
        found = [(m.start(), row) for m in WORD.finditer(text) if (row := row_of(m[0])) >= 0]
        starts, rows = np.array(found, np.int64).reshape(-1, 2).T
        return starts, self.matrix[rows].astype(np.float32)

    def row(self, *spellings: str) -> int:
        """Return the row of the first spelling that has one, or -1."""
        return next((self._rows[word] for word in spellings if word in self._rows), -1)

    @cached_property
    def matrix(self) -> Floats:
        """All vectors, by row."""
        return np.asarray(np.load(self.folder / word_vectors.VECTORS, mmap_mode="r"))

    @cached_property
    def _form_row(self) -> Callable[[str], int]:
        return memo(lambda text: self.row(text, fold(text)) if is_content(text) else -1)

    @cached_property
    def _lemma_row(self) -> Callable[[str], int]:
        def lemma_row(text: str) -> int:
            lemmas = [lemma for lemma, _ in self.lexicon.readings(fold(text))]
            return self.row(*lemmas, text, fold(text)) if is_content(text) else -1

        return memo(lemma_row)

    @cached_property
    def _rows(self) -> dict[str, int]:
        words = json.loads((self.folder / word_vectors.WORDS).read_text())
        return dict(zip(words, np.load(self.folder / word_vectors.ROWS).tolist(), strict=True))


class EncoderVectors:
    """Each word's vector from an encoder's last layer, as the thesis takes them from BERT."""

    def __init__(self, name: str) -> None:
        self.encoder = Encoder(name)
        self.identity, self.width = self.encoder.identity, self.encoder.width

    def embed(self, text: str, cuts: Sequence[Span], lemmas: bool) -> tuple[Ints, Floats]:
        """Like `WordVectors.embed`. The encoder reads each of the `cuts` on its own."""
        texts = [text[start:end] for start, end in cuts]
        spans = [[m.span() for m in WORD.finditer(own) if is_content(m[0])] for own in texts]
        starts = [cut[0] + begin for cut, own in zip(cuts, spans, strict=True) for begin, _ in own]
        return np.array(starts, np.int64), self.encoder.encode(texts, spans)[1][:, 0]


def load_embeddings(name: str, lexicon: Lexicon) -> WordVectors | EncoderVectors:
    """Load `labeller.vectors`, where `encoder:NAME` stands for a transformer."""
    if name.startswith(ENCODER_PREFIX):
        return EncoderVectors(name.removeprefix(ENCODER_PREFIX))
    return WordVectors(name, lexicon)
