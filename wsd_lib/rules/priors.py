"""Mining each word's sense shares from the corpus."""

from dataclasses import dataclass

import numpy as np

from wsd_lib.arrays import Floats, Ints, argmax, normalise, softmax, spread
from wsd_lib.labellers.calibration import Odds

SAMPLE = 1000  # sentences of a word: enough to know a share within two points
ROUNDS = 4
DICTIONARY_WORTH = 10.0  # the dictionary's prior counts as this many sentences
MAX_TRUST = 0.6  # what the corpus's shares weigh in a tagger's prior, given endless sentences


@dataclass(frozen=True)
class Profile:
    """What the corpus says of words before any collocation is known. Arrays are by sense number."""

    prior: Floats  # under which occurrences are labelled
    shares: Floats  # the mean probability of the sense
    wins: Floats  # how often it is the label


def label(scores: Floats, prior: Floats, bounds: Ints, odds: Odds) -> tuple[Floats, Ints]:
    """Return the candidates' probabilities, and where each occurrence's best one is."""
    logits = odds.scale * scores.astype(np.float64) + np.log(prior)
    return softmax(logits, bounds), argmax(logits, bounds)


def mine_profile(words: Ints, sentences: Ints, scores: Floats, odds: Odds, adapt: bool) -> Profile:
    """Estimate the shares from occurrences that are sorted by word, then by sentence hash.

    This is expectation-maximisation over scores that hold no prior. Each round replaces more of
    the dictionary's prior with what the contexts support, so the dictionary does not echo back.
    It stops early, because in the limit it would amplify the labeller's biases as well.
    """
    inventory, size = odds.inventory, int(odds.inventory.bounds[-1])
    _, all_bounds = inventory.candidates(words)
    sampled = _sentence_rank(words, sentences) < SAMPLE
    senses, bounds = inventory.candidates(words[sampled])
    scores = scores[spread(sampled, all_bounds)]
    seen = np.bincount(senses, minlength=size)
    dictionary = np.ones(size)
    dictionary[senses] = odds.prior(senses, bounds)
    prior = dictionary
    for remaining in range(ROUNDS * adapt, -1, -1):
        probabilities, best = label(scores, prior[senses], bounds, odds)
        mass = np.bincount(senses, probabilities, size)
        if remaining:
            prior = (mass + DICTIONARY_WORTH * dictionary) / (seen + DICTIONARY_WORTH)
    seen = np.maximum(seen, 1)
    return Profile(prior, mass / seen, np.bincount(senses[best], minlength=size) / seen)


def mix_priors(dictionary: Floats, mined: Floats, sentences: Floats, bounds: Ints) -> Floats:
    """Return a tagger's prior: the more sentences behind the mined shares, the more they weigh."""
    trust = MAX_TRUST * sentences / (sentences + DICTIONARY_WORTH)
    return normalise((1 - trust) * dictionary + trust * mined, bounds)


def _sentence_rank(words: Ints, sentences: Ints) -> Ints:
    new_word = np.diff(words, prepend=-1) != 0
    counted = np.cumsum(new_word | (sentences != np.roll(sentences, 1)))
    rank: Ints = counted - np.maximum.accumulate(counted * new_word)
    return rank
