"""Choosing among occurrences that read the same tokens in different ways.

The senses of all readings are candidates: the reading wins that has the likeliest one.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from wsd_lib.support.arrays import Floats, Ints, softmax
from wsd_lib.text.occurrences import Occurrences
from wsd_lib.text.records import Occurrence, Sentence

# Nothing taught the labeller to score a word of one sense low. Less these log odds, such a word
# wins as often in news text as its counts foretell.
ONE_SENSE_BIAS = 0.6


class Contest(NamedTuple):
    """Occurrences that overlap, by their numbers among those of all the records."""

    term: int | None
    tokens: list[list[int]]  # each token's rival words


def weigh_readings(batch: Occurrences, parts: Floats, bounds: Ints) -> Floats:
    """Return each occurrence's probability of being the right reading, or 0 if another wins.

    `parts` has three ragged rows of log odds by sense: the prior's, the context's and the rules'.
    """
    found = batch.each
    chances = [one.chance for one in found]
    if not any(one.is_contested for one in found):
        return np.array(chances)
    starts, prior = bounds[:-1], parts[0]
    # How well a word's senses suit the context. Rules are left out: a word of one sense has none.
    fits = np.logaddexp.reduceat(prior + parts[1], starts) - np.logaddexp.reduceat(prior, starts)
    tops = np.maximum.reduceat(softmax(parts.sum(axis=0), bounds), starts).tolist()
    for term, tokens in _contests(batch.sentences):
        words = []
        for rivals in tokens:
            _share_out(rivals, found, fits, chances)
            words.append(best := max(rivals, key=lambda at: chances[at] * tops[at]))
            for at in rivals:
                chances[at] *= at == best
        if term is not None:
            left = 1 - chances[term]
            rival = left * max((chances[at] * tops[at] for at in words), default=1.0)
            wins = chances[term] * tops[term] > rival
            chances[term] *= wins
            for at in words:
                chances[at] *= left * (not wins)
    return np.array(chances)


def _share_out(
    rivals: list[int], found: list[Occurrence], fits: Floats, chances: list[float]
) -> None:
    """Let `glass` and `glasses` divide their chances by the context, as one word's senses would.

    Labellers score parts of speech on scales of their own, so no chance passes between those.
    """
    for pos in {found[at].word.pos for at in rivals}:
        alike = [at for at in rivals if found[at].word.pos == pos]
        if len(alike) > 1 and all(fits[at] for at in alike):  # 0: the context was not asked
            top = max(fits[at] for at in alike)
            odds = [fits[at] - top - ONE_SENSE_BIAS * (found[at].word.size == 1) for at in alike]
            weights = [chances[at] * math.exp(own) for at, own in zip(alike, odds, strict=True)]
            scale = sum(chances[at] for at in alike) / sum(weights)
            for at, weight in zip(alike, weights, strict=True):
                chances[at] = weight * scale


def _contests(sentences: Sequence[Sentence]) -> Iterator[Contest]:
    offset = 0
    for sentence in sentences:
        own = [pair for pair in enumerate(sentence.occurrences, offset) if pair[1].is_contested]
        offset += len(sentence.occurrences)
        contests: list[Contest] = []
        covered = -1
        for (first, last), group in groupby(own, lambda pair: (pair[1].first, pair[1].last)):
            numbers = [number for number, _ in group]
            if first < last:
                contests.append(Contest(numbers[0], []))
                covered = last
            elif last <= covered:
                contests[-1].tokens.append(numbers)
            else:
                contests.append(Contest(None, [numbers]))
        yield from contests
