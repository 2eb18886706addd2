"""Mining each word's sense shares from the corpus."""

from typing import NamedTuple

import numpy as np

from wsd_lib.inventory.unlisted import unlisted_among
from wsd_lib.labellers.given import DEFINITIONS, LABELLER, LABELS, SYNONYMS
from wsd_lib.labellers.scorer import prior_of
from wsd_lib.mining.labels import Uses
from wsd_lib.rules.schemas import MENTION
from wsd_lib.rules.shares import BELIEVED_IN_MINING, DICTIONARY_WORTH, belief_in
from wsd_lib.support.arrays import Bools, Floats, Ints, changes, normalise, spread

SAMPLE = 3000  # sentences of a word, from which its shares and its topic rules come
MIN_DEFINITIONS = 3  # records; with so many, a word's guessed labels are not counted
GUESSES_WORTH = 1.0  # beside definitions, all the labeller's guesses count as this many
UNSEEN, UNSEEN_UNLISTED = 0.5, 1.0  # definitions that a sense, and "none of these", start with
MENTIONS_WORTH = 10  # with this many, mentions and guesses count alike


class WordShares(NamedTuple):
    """What the corpus says of words before any collocation is known. Arrays are by sense number."""

    prior: Floats  # under which uses are labelled
    shares: Floats  # the mean probability of the sense, in the uses that are counted
    wins: Floats  # how often it is their label
    estimate: Floats  # its share as definitions and synonyms have it, or else zero
    definitions: Floats  # records that define the word, in any sense
    synonyms: Floats  # records with another name of this sense
    labels: Floats  # the user's, of this sense

    def is_defined(self, senses: Ints) -> Bools:
        """Mark the senses whose word the corpus defines often enough to need no guesses."""
        return self.definitions[senses] >= MIN_DEFINITIONS

    def is_given(self, senses: Ints) -> Bools:
        """Mark the senses that have labels other than guesses."""
        return self.is_defined(senses) | (self.synonyms[senses] + self.labels[senses] > 0)

    def basis(self, senses: Ints) -> list[str]:
        """Return what each sense's share and rules rest on."""
        kinds = np.where(self.synonyms[senses] > 0, SYNONYMS, LABELLER)
        kinds = np.where(self.labels[senses] > 0, LABELS, kinds)
        bases: list[str] = np.where(self.is_defined(senses), DEFINITIONS, kinds).tolist()
        return bases

    def counted(self, uses: Uses) -> Bools:
        """Mark the rows whose labels teach the rules."""
        is_guess = ~self.is_defined(uses.senses[uses.bounds[:-1]]) & ~uses.is_mention
        return (uses.given >= 0) | is_guess


def sample_of(uses: Uses) -> Uses:
    """Return each word's `SAMPLE` sentences with the lowest hashes."""
    new_word = changes(uses.words)
    counted = np.cumsum(new_word | changes(uses.rows["sentence"].to_numpy()))
    rank: Ints = counted - np.maximum.accumulate(counted * new_word)
    return uses.only(rank < SAMPLE)


def estimate_shares(sample: Uses) -> WordShares:
    """Estimate the shares from the labeller's scores, and correct them by the given labels.

    The first is one round of expectation-maximisation over scores that hold no prior: what the
    contexts support takes the place of the dictionary's prior, so the dictionary does not echo
    back. Further rounds would mostly amplify the labeller's biases.
    """
    inventory = sample.calibrator.inventory
    senses, bounds, words = sample.senses, sample.bounds, inventory.bounds
    is_use = ~sample.is_mention

    def total(values: Floats | None, rows: Bools) -> Floats:
        marks = spread(rows, bounds)
        return np.bincount(senses, marks if values is None else values * marks, words[-1]).astype(
            float
        )

    def by_word(values: Floats) -> Floats:
        return spread(np.add.reduceat(values, words[:-1]), words)

    prior = np.ones(words[-1])
    prior[senses] = prior_of(sample.calibrator, senses, bounds)
    is_unlisted = unlisted_among(inventory, np.arange(words[-1]))
    unseen = np.where(is_unlisted, UNSEEN_UNLISTED * (not sample.settings.closed), UNSEEN)
    prior[unseen == 0] = 1e-12
    is_random = is_use & ~sample.rest_on(LABELS)  # a person labels what is worth labelling
    probabilities, seen = sample.chances(prior), total(None, is_random)
    guessed = (total(probabilities, is_random) + DICTIONARY_WORTH * prior) / (
        seen + DICTIONARY_WORTH
    )
    if sample.settings.prior:
        prior += belief_in(guessed, prior, words, BELIEVED_IN_MINING) * (guessed - prior)

    defined = total(probabilities, sample.rest_on(DEFINITIONS) & sample.opens_record)
    named = total(
        probabilities, (sample.rest_on(SYNONYMS) | sample.rest_on(MENTION)) & sample.opens_record
    )
    labelled = total(probabilities, sample.rest_on(LABELS))
    # Other names show how the senses that have some stand to each other, and nothing of the rest.
    among_named = by_word(guessed * (named > 0)) * named / by_word(named).clip(1)
    trust = (named > 0) * by_word(named) / (by_word(named) + MENTIONS_WORTH)
    estimate = guessed + trust * (among_named - guessed)
    is_defined = by_word(defined) >= MIN_DEFINITIONS
    from_definitions = normalise(defined + GUESSES_WORTH * estimate + unseen, words)
    estimate = np.where(is_defined, from_definitions, estimate * (by_word(named) > 0))
    prior = np.where(is_defined, estimate, prior)

    known = WordShares(prior, prior, prior, estimate, by_word(defined), named, labelled)
    counted = known.counted(sample) & is_use
    probabilities, best = sample.label(prior)
    seen = total(None, counted).clip(1)
    wins = np.bincount(senses[best[counted]], minlength=words[-1])
    return known._replace(shares=total(probabilities, counted) / seen, wins=wins / seen)
