"""Choosing each occurrence's sense: by a correction or a definition, or else by the evidence."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from wsd_lib.inventory import Word
from wsd_lib.inventory.unlisted import UNLISTED, as_listed, unlisted_among
from wsd_lib.labellers.given import DEFINITIONS, Given, GivenLabels
from wsd_lib.labellers.scorer import Scorer
from wsd_lib.results import Answer, Rule
from wsd_lib.rules.index import Matches
from wsd_lib.rules.table import PINNED, precedence
from wsd_lib.support.arrays import Bools, Floats, argmax, softmax
from wsd_lib.tagging.answers import answers_of
from wsd_lib.tagging.evidence import SOURCES, Evidence, Weigher, trust_in_labeller
from wsd_lib.tagging.explaining import added_by, rivals_of, shown_rules
from wsd_lib.tagging.matching import Matched
from wsd_lib.tagging.readings import weigh_readings
from wsd_lib.text.occurrences import Occurrences
from wsd_lib.text.records import Record

DEFINED = 0.99  # the confidence in what a text says of its own term
SYNONYM = 3.0  # log odds for the one sense whose other name the text has
NEVER = 100.0  # log odds against a sense that cannot be meant
# The lead, in log odds, that sentence vectors do not overturn, and that a gloss does not either.
SURE, SURE_OF_GLOSS = 2.0, 5.0

_SOURCES = np.array(SOURCES, object)


class Verdict(NamedTuple):
    """What settles an occurrence without any weighing."""

    place: int
    source: str
    confidence: float
    rules: tuple[Rule, ...]  # those that match, by `precedence`


@dataclass(frozen=True)
class Decider:
    """Applies a table and a labeller, either of which may be missing."""

    scorer: Scorer
    weigher: Weigher
    given: GivenLabels

    def decide(
        self, records: Sequence[Record], explain: bool = False, keep_unlisted: bool = False
    ) -> list[list[Answer]]:
        """Return each record's answers. An occurrence may have none."""
        found = Occurrences(records)
        return self.conclude(found, self.weigher.match(found), None, explain, keep_unlisted)

    def conclude(
        self,
        found: Occurrences,
        matched: Matched,
        evidence: Evidence | None = None,
        explain: bool = False,
        keep_unlisted: bool = False,
    ) -> list[list[Answer]]:
        """Decide from the matching rules, and the evidence if it is known."""
        if not found:
            return [[] for _ in found.records]
        weigher, tagging, given = self.weigher, self.weigher.settings.tagging, self._given(found)
        verdicts = self._verdicts(found, matched.rules, given)
        if evidence is None:
            asked = ~self._sure_without_encoder(found, matched, given)
            asked[list(verdicts)] = False
            evidence = weigher.weigh(found, matched, self._score(found, asked), asked)
        parts, bounds = self._adjusted(evidence, found, given), evidence.bounds
        total = parts.sum(axis=0)
        best = argmax(total, bounds)
        chances, readings = softmax(total, bounds)[best], weigh_readings(found, parts, bounds)
        senses, confidences = evidence.senses[best], (chances * readings).round(4)
        total[best] = -np.inf
        # The source is the part that did most to put the winner above the runner-up.
        sources = _SOURCES[(parts[:, best] - parts[:, argmax(total, bounds)]).argmax(axis=0)]
        is_alone = as_listed(weigher.inventory).sizes(found.words) == 1
        sources[is_alone & (chances > DEFINED)] = "only sense"
        is_kept = np.full(len(found), self.scorer.labeller is not None or weigher.is_summed)
        for at, verdict in verdicts.items():
            senses[at], is_kept[at] = evidence.senses[bounds[at] + verdict.place], True
            sources[at], confidences[at] = verdict.source, verdict.confidence
        is_unlisted = unlisted_among(weigher.inventory, senses)
        sources[is_unlisted] = "unlisted"
        is_kept &= (readings > 0) & (confidences >= tagging.min_confidence)
        is_kept &= ~is_unlisted | keep_unlisted | tagging.keep_unlisted
        kept = np.flatnonzero(is_kept)
        rules = shown_rules(matched, evidence, best - bounds[:-1], is_kept)
        fields = {
            "confidence": confidences[kept].tolist(),
            "source": sources[kept].tolist(),
            "evidence": [
                verdicts[at].rules if at in verdicts else own
                for at, own in zip(kept.tolist(), rules, strict=True)
            ],
        }
        if explain:
            added = added_by(weigher, matched, evidence)
            fields["rivals"] = [
                () if at in verdicts else rivals_of(weigher, evidence, parts, at, added[at])
                for at in kept.tolist()
            ]
        return answers_of(found, kept, senses[kept], weigher.inventory, fields)

    def _given(self, found: Occurrences) -> dict[int, Given]:
        bases = self.weigher.settings.rules.given
        labels = chain.from_iterable(map(self.given.of, found.records))
        return {at: own for at, own in enumerate(labels) if own and own.basis in bases}

    def _verdicts(
        self, found: Occurrences, matches: Matches | None, given: dict[int, Given]
    ) -> dict[int, Verdict]:
        """Return those that there are, by occurrence."""
        may_settle, rules = np.zeros(len(found), bool), defaultdict(list)
        may_settle[list(given)] = True
        if matches:
            may_settle[matches.owners[matches.is_pinned | (not self.weigher.is_summed)]] = True
            matches = matches.only(may_settle[matches.owners])
            for at, rule in zip(matches.owners.tolist(), matches.rules(), strict=True):
                rules[at].append(rule)
        verdicts = {
            at: self._verdict(found.each[at].word, sorted(rules[at], key=precedence), given.get(at))
            for at in np.flatnonzero(may_settle).tolist()
        }
        return {at: verdict for at, verdict in verdicts.items() if verdict}

    def _verdict(self, word: Word, rules: list[Rule], given: Given | None) -> Verdict | None:
        rule = rules[0] if rules and self._place(word, rules[0].sense) is not None else None
        if rule and rule.origin == PINNED:
            return Verdict(rule.position - 1, "correction", 1.0, tuple(rules))
        is_defined = given and given.basis == DEFINITIONS
        if given and is_defined and (place := self._place(word, given.sense)) is not None:
            return Verdict(place, "definition", DEFINED, tuple(rules))
        if rule and not self.weigher.is_summed:
            # Laplace's rule of succession: four agreeing sentences are no certainty.
            confidence = round((rule.count + 1) / (rule.total + 2), 4)
            return Verdict(rule.position - 1, "rule", confidence, tuple(rules))
        return None

    def _place(self, word: Word, key: str | None) -> int | None:
        """Return where a sense stands in its word's entry, if an answer may have it."""
        inventory = self.weigher.inventory
        keys = [sense.key for sense in inventory.senses(inventory.word_at(word.number))]
        return (
            keys.index(key)
            if key in keys and not (key == UNLISTED and self.weigher.settings.closed)
            else None
        )

    def _sure_without_encoder(
        self, found: Occurrences, matched: Matched, given: dict[int, Given]
    ) -> Bools:
        """Mark the uses of a glossary's words whose sense leads by more than the encoder adds.

        With a general dictionary, some word of nearly every sentence needs the encoder anyway.
        """
        table, inventory = self.weigher.table, self.weigher.inventory
        if not (table and self.scorer.contextual) or inventory.is_general:
            return np.zeros(len(found), bool)
        senses, bounds = inventory.candidates(words := found.words)
        nothing = np.zeros(len(senses), np.float32), np.zeros(len(found), bool)
        total = self._adjusted(self.weigher.weigh(found, matched, *nothing), found, given).sum(0)
        tops = total[best := argmax(total, bounds)]
        total[best] = -np.inf
        lead = tops - np.maximum.reduceat(total, bounds[:-1])
        is_sure: Bools = lead > SURE + SURE_OF_GLOSS * trust_in_labeller(table.shares, words)
        return is_sure & table.shares.is_defined[words] & ~np.isin(words, self.scorer.taught)

    def _score(self, found: Occurrences, asked: Bools) -> Floats:
        """Return the scores of the marked occurrences, and zero for the rest."""
        if self.scorer.labeller and asked.all():
            return self.scorer.score(found.records)
        sizes = self.scorer.inventory.sizes(found.words)
        flags, scores = iter(asked.tolist()), np.zeros(sizes.sum(), np.float32)
        if not self.scorer.labeller:
            return scores
        rest = [
            Record(
                r.text,
                [
                    replace(s, occurrences=[o for o in s.occurrences if next(flags)])
                    for s in r.sentences
                ],
            )
            for r in found.records
        ]
        scores[asked.repeat(sizes)] = self.scorer.score(rest)
        return scores

    def _adjusted(self, evidence: Evidence, found: Occurrences, given: dict[int, Given]) -> Floats:
        """Return the evidence's parts, with what spellings, synonyms and `closed` have to say."""
        parts, bounds = evidence.parts, evidence.bounds
        if self.weigher.settings.closed:
            parts[0, unlisted_among(self.weigher.inventory, evidence.senses)] -= NEVER
        firsts = zip(bounds.tolist(), found.each, strict=False)
        parts[0, [first + place for first, one in firsts for place in one.excluded]] -= NEVER
        for at, own in given.items():
            if (named := self._place(found.each[at].word, own.sense)) is not None:
                parts[1, bounds[at] + named] += SYNONYM
        return parts
