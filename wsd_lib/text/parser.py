"""The quick analyser: a pipeline built like en_core_web_sm, with its encoder on ONNX Runtime."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from wsd_lib.models.products import Multiplier
from wsd_lib.models.sessions import open_session
from wsd_lib.support.arrays import Bools, Floats, Ints, bounds_of, ranges, spread
from wsd_lib.support.batches import in_batches
from wsd_lib.support.portable import Portable
from wsd_lib.text.english.lexicon import Lexicon, kind_of_form
from wsd_lib.text.english.penn import UNIVERSAL_OF_PENN
from wsd_lib.text.guessed_labels import GUESSED
from wsd_lib.text.parser_files import GRAPH, PIPELINE, About
from wsd_lib.text.spacy_internals import MAX_VOCABULARY, BareParser
from wsd_lib.text.units import SURE, Doubt, Sentence, Tag, doubts_about, token_starts

BATCH = 8000  # characters; more would fall out of the processor's cache
PADDING = 4  # empty rows between sentences, as far as the encoder sees

_GUESSED = np.array(list(GUESSED), object)


class QuickAnalyser(Portable):
    """Gives what the stock pipeline would. No sentence's analysis depends on its batch.

    Without `dependencies` it gives no heads and only guesses labels, if it has the means.
    """

    def __init__(self, folder: Path, lexicon: Lexicon, dependencies: bool = True) -> None:
        self.folder, self.lexicon, self.about = folder, lexicon, About.of(folder)
        self.tags = [UNIVERSAL_OF_PENN.get(tag, Tag("X")) for tag in self.about.tags]
        self.parses, self.multiply = dependencies or not self.about.guesses, Multiplier()

    def analyse(self, sentences: Sequence[tuple[str, Sentence]]) -> None:
        """Fill in the sentences' tokens and dependencies."""
        for batch in in_batches(sentences, lambda pair: len(pair[0]), BATCH):
            if len(self._parser.vocab) > MAX_VOCABULARY:
                del self._parser
            self.analyse_batch(batch)

    def analyse_batch(self, batch: Sequence[tuple[str, Sentence]]) -> Floats:
        """Analyse a few sentences at once, and return their tokens' vectors."""
        parser = self._parser
        docs = [parser.tokenize(" ".join(text.split())) for text, _ in batch]
        bounds = bounds_of([len(doc) for doc in docs])
        attributes = np.concatenate([doc.to_array(parser.attributes) for doc in docs])
        vectors, scores, *guesses = self._encode(attributes[:, 1:], bounds)
        spans, heads = list(pairwise(bounds.tolist())), []
        if self.parses:
            parser.parse(docs, [vectors[start:end] for start, end in spans])
            arcs = np.concatenate([doc.to_array(parser.arcs) for doc in docs])
            places = np.arange(len(arcs)) - spread(bounds[:-1], bounds)
            heads = (arcs[:, 0].astype(np.int64) + places).tolist()
            labels = list(map(parser.string, arcs[:, 1].tolist()))
        else:
            labels = _GUESSED[guesses[0].argmax(axis=1)].tolist()
        best = scores.argmax(axis=1)
        tags, doubts = map(self.tags.__getitem__, best.tolist()), self._doubts(scores, best)
        tokens = list(map(self.lexicon.token, map(parser.string, attributes[:, 0].tolist()), tags))
        for (text, sentence), (start, end) in zip(batch, spans, strict=True):
            sentence.tokens, sentence.doubts = tokens[start:end], doubts[start:end]
            sentence.starts = token_starts(text, sentence.start, sentence.tokens)
            sentence.heads, sentence.labels = heads[start:end], labels[start:end]
        return vectors

    def _encode(self, features: Ints, bounds: Ints) -> list[Floats]:
        """Return the graph's outputs for each token."""
        mixed = features @ np.arange(3, 3 + 2 * features.shape[1], 2, dtype=np.uint64)
        _, firsts, inverse = np.unique(mixed, return_index=True, return_inverse=True)
        rows = [
            self._parser.hash_rows(features[firsts, column], seed) % size
            for column, (seed, size) in enumerate(self.about.tables)
        ]
        places = ranges(bounds[:-1] + PADDING * np.arange(1, len(bounds)), bounds)
        words = np.full(bounds[-1] + PADDING * len(bounds), -1)
        words[places] = inverse
        inputs = {"rows": np.array(rows, np.int64), "words": words}
        return [output[places - PADDING] for output in self._session.run(None, inputs)]

    def _doubts(self, scores: Floats, best: Ints) -> list[Doubt | None]:
        """Find each token's best tag among those that would make it another word."""
        others = np.where(self._are_rivals[best], scores, -np.inf)
        margins = np.minimum(scores.max(axis=1) - others.max(axis=1), SURE).astype(np.int64)
        doubts: list[Doubt | None] = self._doubt_table[others.argmax(axis=1), margins].tolist()
        return doubts

    @cached_property
    def _are_rivals(self) -> Bools:
        kinds = list(map(kind_of_form, self.tags))
        return np.array([[bool(b[0]) and a != b for b in kinds] for a in kinds])

    @cached_property
    def _doubt_table(self) -> Any:
        return np.array([[*doubts_about(tag), None] for tag in self.tags], object)

    @cached_property
    def _parser(self) -> BareParser:
        # A copy, so that the matrices which it keeps go with this parser.
        unused = self.about.unused if self.parses else [*self.about.unused, "parser"]
        return BareParser(self.folder / PIPELINE, unused, copy(self.multiply))

    @cached_property
    def _session(self) -> Any:
        return open_session(self.folder / GRAPH)
