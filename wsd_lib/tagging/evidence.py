"""What speaks for each sense of each occurrence, in log odds. docs/architecture.md has the sum."""

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from wsd_lib.inventory.unlisted import unlisted_among
from wsd_lib.labellers.base import Labeller
from wsd_lib.labellers.calibration import Calibrator
from wsd_lib.labellers.scorer import UNLISTED_PRIOR, prior_of
from wsd_lib.rules.index import Matches
from wsd_lib.rules.shares import mix_priors
from wsd_lib.rules.table import RuleTable, Shares
from wsd_lib.settings import Settings
from wsd_lib.support.arrays import Bools, Floats, Ints, spread
from wsd_lib.tagging.matching import Matched, Matcher, applied_templates
from wsd_lib.tagging.resemblance import Resemblance
from wsd_lib.text.english.topics import TopicWords
from wsd_lib.text.occurrences import Occurrences

if TYPE_CHECKING:
    from wsd_lib.labellers.sentence_vectors import SentenceVectors

SOURCES = ("prior", "context", "rule")
TRUST_ALONE = 0.5  # the least that mined shares weigh with no labeller, or no other prior


class Trust(NamedTuple):
    """How much each kind of evidence counts. These were fitted on the tuning sets."""

    shares: float = 1.0
    unlisted: float = 0.0  # log odds for "none of these"
    labeller: float = 1.0
    rules: float = 1.0  # times the labeller's own weight for them
    topics: float = 0.0
    vectors: float = 0.0


# By whether there is a labeller, and whether the corpus defines the word.
TRUST = {
    (True, False): Trust(topics=0.6, vectors=10.0),
    (False, False): Trust(topics=1.5),
    (True, True): Trust(
        shares=0.6, unlisted=0.7, labeller=0.05, rules=1.8, topics=2.5, vectors=10.0
    ),
    (False, True): Trust(shares=0.7, unlisted=0.6, labeller=0.0, rules=0.7, topics=2.9),
}


def trust_in_labeller(shares: Shares, words: Ints) -> Floats:
    """Return its weight for words. Of a sense that the corpus lacks, only the gloss can tell."""
    least = np.where(
        shares.is_defined[words], *(TRUST[True, own].labeller for own in (True, False))
    )
    trust: Floats = least + (1 - least) / (1 + shares.rarest[words])
    return trust


class Evidence(NamedTuple):
    """`terms` has a ragged row for each field of `Trust`, and `trust` the weight of each term."""

    terms: Floats
    trust: Floats
    senses: Ints
    bounds: Ints

    @property
    def parts(self) -> Floats:
        """A row for each of `SOURCES`."""
        shares, unlisted, labeller, rules, topics, vectors = self.terms * self.trust
        # The labeller's score for "none of these" makes up for that sense's small prior.
        made_up = np.log(UNLISTED_PRIOR) * self.terms[1] * (labeller != 0) * self.trust[2]
        return np.stack([shares + unlisted - made_up, labeller + vectors + made_up, rules + topics])


class Weigher:
    """Gathers the evidence of a dictionary, a labeller's scores and a table, which may be None."""

    def __init__(
        self,
        calibrator: Calibrator,
        table: RuleTable | None,
        settings: Settings,
        topics: TopicWords,
        labeller: Labeller | None,
    ) -> None:
        self.calibrator, self.table, self.settings = calibrator, table, settings
        self.inventory, self.find_topics = calibrator.inventory, topics
        self.labeller, self.has_labeller = labeller, labeller is not None
        templates = applied_templates(settings, self.inventory)
        self.matcher = Matcher(table, templates, topics) if table else None
        self.is_summed = settings.tagging.combine == "evidence"
        self.encode: SentenceVectors | None = None
        if (
            table
            and table.vectors
            and settings.rules.vectors
            and settings.labeller.name == "contextual"
        ):
            from wsd_lib.labellers import sentence_vectors

            self.encode = sentence_vectors.SentenceVectors(labeller)

    def match(self, found: Occurrences) -> Matched:
        """Return the rules that match."""
        if not (matcher := self.matcher):
            return Matched()
        looks_around = ~(matcher.table.shares.is_defined[found.words] | self.has_labeller)
        return Matched(matcher.rules(found), matcher.topics(found, looks_around))

    def weigh(
        self, found: Occurrences, matched: Matched, scores: Floats, asked: Bools | None = None
    ) -> Evidence:
        """Return the evidence, given the matching rules and the scorer's scores.

        If only some occurrences are `asked` about, no other's sentence is encoded.
        """
        senses, bounds = self.inventory.candidates(words := found.words)
        terms = np.zeros((len(Trust._fields), len(senses)))
        shares, unlisted, labeller, rules, topics, vectors = terms
        prior = prior_of(self.calibrator, senses, bounds, scores if self.has_labeller else None)
        shares[:], unlisted[:] = np.log(prior), unlisted_among(self.inventory, senses)
        labeller[:] = self.calibrator.scale * scores.astype(float)
        if (table := self.table) is None:
            trust = np.array(TRUST[self.has_labeller, False])[:, None].repeat(len(senses), 1)
            return Evidence(terms, trust, senses, bounds)
        is_defined, fit = table.shares.is_defined[words], np.ones(len(words))
        if self._resemblance:
            fit = np.where(is_defined, 1, self._resemblance(words, found.record))
        if self.settings.prior:
            mined = self._mined_prior(table.shares, words, senses, bounds, prior)
            shares += spread(fit, bounds) * (np.log(mined) - shares)
        rules[:] = self._summed(matched.rules, bounds)
        if matched.topics:
            topics[:] = matched.topics.summed(bounds)
        if self.encode:
            wanted = senses if asked is None else np.where(spread(asked, bounds), senses, -1)
            vectors[:] = self._likeness(table, self.encode, found, wanted, bounds)
        trust = np.array([TRUST[self.has_labeller, kind] for kind in (False, True)]).T
        trust = trust[:, is_defined.astype(int)]
        trust[Trust._fields.index("rules") :] *= fit
        if self.has_labeller and is_defined.any():
            trust[Trust._fields.index("labeller")] = trust_in_labeller(table.shares, words)
        return Evidence(terms, trust.repeat(bounds[1:] - bounds[:-1], 1), senses, bounds)

    def with_rules(self, evidence: Evidence, rules: Matches | None) -> Evidence:
        """Return the same evidence under other matching rules."""
        terms = evidence.terms.copy()
        terms[Trust._fields.index("rules")] = self._summed(rules, evidence.bounds)
        return evidence._replace(terms=terms)

    @cached_property
    def _resemblance(self) -> Resemblance | None:
        """Only a labeller can stand in for the table, and only a general dictionary judge it."""
        can_tell = self.inventory.is_general and self.calibrator.has_prior
        is_wanted = self.has_labeller and self.is_summed and can_tell
        return Resemblance(self.table) if self.table and is_wanted else None

    def _mined_prior(
        self, shares: Shares, words: Ints, senses: Ints, bounds: Ints, prior: Floats
    ) -> Floats:
        mined, sentences = shares.of_sense[senses], spread(shares.sentences[words], bounds)
        # Beside a labeller and a dictionary's prior, guessed shares mostly repeat those.
        least = 0.0 if self.has_labeller and self.calibrator.has_prior else TRUST_ALONE
        guessed = mix_priors(prior, mined, sentences, bounds, least)
        return np.where(spread(shares.is_defined[words], bounds), mined + 1e-4 * prior, guessed)

    def _summed(self, rules: Matches | None, bounds: Ints) -> Floats | float:
        return self.calibrator.calibration.rules * rules.summed(bounds) if rules else 0.0

    def _likeness(
        self,
        table: RuleTable,
        encode: "SentenceVectors",
        found: Occurrences,
        senses: Ints,
        bounds: Ints,
    ) -> Floats:
        """Return how near each sense's vector from the corpus is to its occurrence's sentence.

        A sense that has none gets the mean of its word's others, so that it loses nothing by it.
        Senses that are not wanted are -1.
        """
        rows, vectors = table.sense_vectors
        has_vector = (rows[senses] >= 0) & (senses >= 0)
        cells, likeness = np.flatnonzero(has_vector), np.zeros(len(senses))
        if len(cells):
            spans = zip(found.places, found.sentences, strict=True)
            texts = [found.records[owner].text[s.start : s.end] for (owner, _), s in spans]
            owners = np.searchsorted(bounds, cells, side="right") - 1
            own = vectors[rows[senses[cells]]]
            encoded = encode([texts[at] for at in found.sentence[owners].tolist()])
            likeness[cells] = np.vecdot(own[:, :-1], encoded) - own[:, -1]
            sizes = np.bincount(owners, minlength=len(bounds) - 1).clip(1)
            means = spread(np.add.reduceat(likeness, bounds[:-1]) / sizes, bounds)
            likeness = np.where(has_vector, likeness, means)
        return likeness
