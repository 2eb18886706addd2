"""Mining each word's sense shares from the corpus."""

from dataclasses import dataclass

import numpy as np

from wsd_lib.arrays import Floats, Ints, argmax, normalise, softmax, spread
from wsd_lib.labellers.calibration import Odds

SAMPLE = 1000  # sentences of a word: enough to know a share within two points
DICTIONARY_WORTH = 10.0  # the dictionary's prior counts as this many sentences
# Shares that lie near the dictionary's prior differ from it mostly by the labeller's own bias.
# These are the divergences, in nats, between which they go from being doubted to being believed.
BELIEVED_IN_MINING = (0.3, 0.6)
BELIEVED_IN_TAGGING = (1.2, 1.7)
MAX_TRUST = 0.8  # what believed shares weigh in a tagger's prior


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

    This is one round of expectation-maximisation over scores that hold no prior: what the contexts
    support takes the place of the dictionary's prior, so the dictionary does not echo back.
    Further rounds would mostly amplify the labeller's biases.
    """
    inventory, size = odds.inventory, int(odds.inventory.bounds[-1])
    _, all_bounds = inventory.candidates(words)
    sampled = _sentence_rank(words, sentences) < SAMPLE
    senses, bounds = inventory.candidates(words[sampled])
    scores = scores[spread(sampled, all_bounds)]
    seen = np.bincount(senses, minlength=size)
    prior = np.ones(size)
    prior[senses] = odds.prior(senses, bounds)
    if adapt:
        mass = np.bincount(senses, label(scores, prior[senses], bounds, odds)[0], size)
        shares = (mass + DICTIONARY_WORTH * prior) / (seen + DICTIONARY_WORTH)
        prior += _belief(shares, prior, inventory.bounds, BELIEVED_IN_MINING) * (shares - prior)
    probabilities, best = label(scores, prior[senses], bounds, odds)
    mass = np.bincount(senses, probabilities, size)
    seen = np.maximum(seen, 1)
    return Profile(prior, mass / seen, np.bincount(senses[best], minlength=size) / seen)


def mix_priors(
    dictionary: Floats, mined: Floats, sentences: Floats, bounds: Ints, least_trust: float
) -> Floats:
    """Return a tagger's prior. Mined shares weigh more with their sentences and divergence."""
    belief = _belief(mined, dictionary, bounds, BELIEVED_IN_TAGGING)
    trust = least_trust + belief * (MAX_TRUST - least_trust)
    trust *= sentences / (sentences + DICTIONARY_WORTH)
    return normalise((1 - trust) * dictionary + trust * mined, bounds)


def _belief(shares: Floats, prior: Floats, bounds: Ints, span: tuple[float, float]) -> Floats:
    terms = shares * np.log(np.maximum(shares, 1e-9) / prior)
    return spread(np.interp(np.add.reduceat(terms, bounds[:-1]), span, (0, 1)), bounds)


def _sentence_rank(words: Ints, sentences: Ints) -> Ints:
    new_word = np.diff(words, prepend=-1) != 0
    counted = np.cumsum(new_word | (sentences != np.roll(sentences, 1)))
    rank: Ints = counted - np.maximum.accumulate(counted * new_word)
    return rank
