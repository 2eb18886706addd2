"""How far a corpus's sense shares are believed, beside the dictionary's."""

import numpy as np

from wsd_lib.support.arrays import Floats, Ints, normalise, spread

DICTIONARY_WORTH = 10.0  # the dictionary's prior counts as this many sentences
# Shares that lie near the dictionary's prior differ from it mostly by the labeller's own bias.
# These are the divergences, in nats, between which they go from being doubted to being believed.
BELIEVED_IN_MINING = (0.3, 0.6)
BELIEVED_IN_TAGGING = (1.2, 1.7)
MAX_TRUST = 0.8  # what believed shares weigh in a tagger's prior


def mix_priors(
    dictionary: Floats, mined: Floats, sentences: Floats, bounds: Ints, least_trust: float
) -> Floats:
    """Return a tagger's prior. Mined shares weigh more with their sentences and divergence."""
    belief = belief_in(mined, dictionary, bounds, BELIEVED_IN_TAGGING)
    trust = least_trust + belief * (MAX_TRUST - least_trust)
    trust *= sentences / (sentences + DICTIONARY_WORTH)
    return normalise((1 - trust) * dictionary + trust * mined, bounds)


def belief_in(shares: Floats, prior: Floats, bounds: Ints, span: tuple[float, float]) -> Floats:
    """Return from 0 to 1 for each sense, as its word's divergence from the prior crosses `span`."""
    terms = shares * np.log(np.maximum(shares, 1e-9) / prior)
    return spread(np.interp(np.add.reduceat(terms, bounds[:-1]), span, (0, 1)), bounds)
