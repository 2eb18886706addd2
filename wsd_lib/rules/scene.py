"""What templates look at: a batch's analysed sentences, as arrays."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, count

import numpy as np

from wsd_lib.support.arrays import Ints, bounds_of, ranges, spread
from wsd_lib.text.english.patterns import arcs_of
from wsd_lib.text.occurrences import Occurrences
from wsd_lib.text.records import PUNCTUATION


class Scene:
    """A lemma, a label or a topic is a number here, and `texts` spells them.

    `lemmas` has those of all the sentences, without punctuation. An occurrence covers `starts`
    up to `ends` of them, in a sentence that runs from `openings` up to `closings`.
    """

    def __init__(self, found: Occurrences, topics: Sequence[Sequence[str]] = ()) -> None:
        self.found, self.topics = found, topics  # each sentence's, if any are wanted
        self._numbers: dict[str, int] = defaultdict(count().__next__)
        tokens = [token for sentence in found.sentences for token in sentence.tokens]
        self._edges = bounds_of([len(sentence.tokens) for sentence in found.sentences])
        self._lemmas = self.numbers([token.lemma for token in tokens])
        is_word = np.array([token.pos != PUNCTUATION for token in tokens], bool)
        before, offsets = bounds_of(is_word), self._edges[found.sentence]
        self._firsts = offsets + np.array([one.first for one in found.each], np.int64)
        self._ends = offsets + np.array([one.last for one in found.each], np.int64) + 1
        self.lemmas = self._lemmas[is_word]
        self.starts, self.ends = before[self._firsts], before[self._ends]
        self.openings, self.closings = before[offsets], before[self._edges[found.sentence + 1]]

    @property
    def texts(self) -> list[str]:
        """All that has been numbered so far."""
        return list(self._numbers)

    def numbers(self, texts: Iterable[str]) -> Ints:
        """Return a number for each text."""
        return np.fromiter(map(self._numbers.__getitem__, texts), np.int64)

    def dependencies(self, as_head: bool) -> tuple[Ints, Ints, Ints]:
        """Return the distinct arcs that leave occurrences: each one's owner, label and lemma."""
        heads, labels, children = self._arcs
        own, other = (heads, children) if as_head else (children, heads)
        order = own.argsort(stable=True)
        lows, highs = (own[order].searchsorted(edges) for edges in (self._firsts, self._ends))
        bounds = bounds_of(highs - lows)
        owners, arcs = spread(np.arange(len(lows)), bounds), order[ranges(lows, bounds)]
        leaves = (other[arcs] < self._firsts[owners]) | (other[arcs] >= self._ends[owners])
        owners, labels, lemmas = owners[leaves], labels[arcs[leaves]], other[arcs[leaves]]
        lemmas, width = self._lemmas[lemmas], len(self._numbers)
        kept = np.sort(np.unique((owners * width + labels) * width + lemmas, return_index=True)[1])
        return owners[kept], labels[kept], lemmas[kept]

    @cached_property
    def _arcs(self) -> tuple[Ints, Ints, Ints]:
        """Each one's head, label and child. Tokens are numbered through all the sentences."""
        arcs = [arcs_of(sentence) if sentence.heads else [] for sentence in self.found.sentences]
        offsets = self._edges[:-1].repeat(list(map(len, arcs)))
        heads, labels, children = zip(*chain(*arcs), strict=True) if any(arcs) else ((), (), ())
        return (
            offsets + np.array(heads, np.int64),
            self.numbers(labels),
            offsets + np.array(children, np.int64),
        )
