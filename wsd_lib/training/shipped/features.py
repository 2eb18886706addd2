"""What the product knows of each candidate sense of a tuning set, as columns to be weighed."""

from collections.abc import Callable, Sequence

import numpy as np

from wsd_lib.disambiguator import Disambiguator
from wsd_lib.evaluation.datasets import Instance
from wsd_lib.evaluation.predicting import Marked
from wsd_lib.inventory.unlisted import unlisted_among
from wsd_lib.labellers.calibration import prior_features
from wsd_lib.labellers.contextual.labeller import Contextual
from wsd_lib.support.arrays import Floats, Ints
from wsd_lib.support.batches import in_batches
from wsd_lib.tagging.matching import Matched
from wsd_lib.text.occurrences import Occurrences
from wsd_lib.text.records import Record
from wsd_lib.training.shipped.likelihood import Choices

# Given the records and the numbers of their candidate senses, a row for each candidate.
Features = Callable[[Disambiguator, list[Record], Ints], Floats]


def choices(tagger: Disambiguator, instances: Sequence[Instance], features: Features) -> Choices:
    """Describe the instances whose word has several senses, and a gold one among them."""
    inventory = tagger.inventory

    def is_usable(instance: Instance) -> bool:
        word = inventory.word(instance.lemma, instance.pos)
        keys = {sense.key for sense in inventory.senses(word)} if word else set()
        return len(keys) > 1 and not keys.isdisjoint(instance.gold)

    marked = Marked(tagger, list(filter(is_usable, instances)))
    records = [record for record in marked.records if record.occurrences]
    words = [found.word for record in records for found in record.occurrences]
    senses, bounds = inventory.candidates([word.number for word in words])
    is_gold = [
        sense.key in instance.gold
        for word, instance in zip(words, marked.known, strict=True)
        for sense in inventory.senses(word)
    ]
    return Choices(features(tagger, records, senses).astype(float), np.array(is_gold), bounds)


def dictionary(tagger: Disambiguator, records: list[Record], senses: Ints) -> Floats:
    """Return the `prior_features`."""
    return prior_features(tagger.inventory)[senses]


def score(tagger: Disambiguator, records: list[Record], senses: Ints) -> Floats:
    """Return the labeller's score, then the `dictionary`'s features."""
    assert tagger.labeller is not None
    return np.column_stack([tagger.labeller.score(records), dictionary(tagger, records, senses)])


def cues(tagger: Disambiguator, records: list[Record], senses: Ints) -> Floats:
    """Return a cosine for each of `Calibration.cue_weights`, then the `dictionary`'s features."""
    labeller, rows = tagger.labeller, []
    assert isinstance(labeller, Contextual)
    vectors = labeller.sense_vectors(senses)
    for batch in in_batches(records, lambda record: len(record.text)):
        words = [found.word for record in batch for found in record.occurrences]
        for word, own in zip(words, labeller.cues(batch), strict=True):
            plain_and_adapted = vectors[word.first :][: word.size].reshape(word.size, 2, -1)
            cosines = np.zeros((word.size, *labeller.cue_weights.shape))
            cosines[:, int(word.pos == "verb")] = plain_and_adapted @ own.T
            rows.append(cosines.reshape(word.size, -1))
    return np.hstack([np.concatenate(rows), dictionary(tagger, records, senses)])


def rules(tagger: Disambiguator, records: list[Record], senses: Ints) -> Floats:
    """Return the log odds without the rules, then the summed weights of those that match."""
    weigher, found = tagger.decider.weigher, Occurrences(records)
    matches, topics = weigher.match(found)
    # A calibration may weigh them at zero, so their sum cannot be read off the evidence.
    evidence = weigher.weigh(found, Matched(None, topics), tagger.decider.scorer.score(records))
    summed = matches.summed(evidence.bounds) if matches else np.zeros(len(evidence.senses))
    is_listed = ~unlisted_among(weigher.inventory, evidence.senses)
    return np.column_stack([evidence.parts.sum(axis=0), summed])[is_listed]
