"""Choosing each occurrence's sense: by a correction or a definition, or else by the evidence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from wsd_lib.inventory import Word
from wsd_lib.inventory.unlisted import UNLISTED, as_listed, unlisted_among
from wsd_lib.labellers.given import DEFINITIONS, Given, GivenLabels
from wsd_lib.labellers.scorer import Scorer
from wsd_lib.results import Answer, Rule
from wsd_lib.rules.table import PINNED, precedence
from wsd_lib.support.arrays import Bools, Floats, argmax, softmax
from wsd_lib.support.memo import memo
from wsd_lib.support.portable import Portable
from wsd_lib.tagging.evidence import SOURCES, Evidence, Matches, Weigher, trust_in_labeller
from wsd_lib.tagging.explaining import rivals_of, strongest_topics
from wsd_lib.tagging.readings import weigh_readings
from wsd_lib.text.records import Occurrence, Record

DEFINED = 0.99  # the confidence in what a text says of its own term
SYNONYM = 3.0  # log odds for the one sense whose other name the text has
NEVER = 100.0  # log odds against a sense that cannot be meant
# The lead, in log odds, that sentence vectors do not overturn, and that a gloss does not either.
SURE, SURE_OF_GLOSS = 2.0, 5.0

_SOURCES = np.array(SOURCES, object)
_OF_SENSE = {"key": "sense"} | {name: name for name in ("gloss", "synset", "offset", "group")}


class Verdict(NamedTuple):
    """What settles an occurrence without any weighing."""

    place: int
    source: str
    confidence: float


@dataclass(frozen=True)
class Decider(Portable):
    """Applies a table and a labeller, either of which may be missing."""

    scorer: Scorer
    weigher: Weigher
    given: GivenLabels

    def decide(
        self, records: Sequence[Record], explain: bool = False, keep_unlisted: bool = False
    ) -> list[list[Answer]]:
        """Return each record's answers. An occurrence may have none."""
        matches = [m for record in records for s in record.sentences for m in self.weigher.match(s)]
        return self.conclude(records, matches, None, explain, keep_unlisted)

    def conclude(
        self,
        records: Sequence[Record],
        matches: list[Matches],
        evidence: Evidence | None = None,
        explain: bool = False,
        keep_unlisted: bool = False,
    ) -> list[list[Answer]]:
        """Decide from each occurrence's matching rules, and the evidence if it is known."""
        answers: list[list[Answer]] = [[] for _ in records]
        if not matches:
            return answers
        settings, inventory = self.weigher.settings, self.weigher.inventory
        found = [one for r in records for sentence in r.sentences for one in sentence.occurrences]
        given = self._given(records)
        verdicts = [
            self._verdict(one, rules, own) if own or (rules and self._has_verdicts) else None
            for one, rules, own in zip(found, matches, given, strict=True)
        ]
        if evidence is None:
            asked = np.array([verdict is None for verdict in verdicts])
            asked &= ~self._sure_without_encoder(records, matches, found, given)
            evidence = self.weigher.weigh(records, matches, self._score(records, asked), asked)
        parts, bounds = self._adjusted(evidence, found, given), evidence.bounds
        total = parts.sum(axis=0)
        best = argmax(total, bounds)
        chances, readings = softmax(total, bounds)[best], weigh_readings(records, parts, bounds)
        senses, confidences = evidence.senses[best], (chances * readings).round(4)
        total[best] = -np.inf
        # The source is the part that did most to put the winner above the runner-up.
        sources = _SOURCES[(parts[:, best] - parts[:, argmax(total, bounds)]).argmax(axis=0)]
        sources[np.equal([one.word.size for one in found], 1) & (chances > DEFINED)] = "only sense"
        topics = strongest_topics(self.weigher.table, evidence, best - bounds[:-1])
        is_kept = np.full(len(found), self.scorer.labeller is not None or self.weigher.is_summed)
        for at, verdict in enumerate(verdicts if any(verdicts) else ()):
            if verdict:
                senses[at] = evidence.senses[bounds[at] + verdict.place]
                sources[at], confidences[at] = verdict.source, verdict.confidence
                is_kept[at], topics[at] = True, ()
        is_unlisted = unlisted_among(inventory, senses)
        sources[is_unlisted] = "unlisted"
        is_kept &= (readings > 0) & (confidences >= settings.tagging.min_confidence)
        is_kept &= ~is_unlisted | keep_unlisted | settings.tagging.keep_unlisted
        owners = np.arange(len(records)).repeat([len(record.occurrences) for record in records])
        kept, answer_for = np.flatnonzero(is_kept), self._answer_for
        columns = (own[kept].tolist() for own in (owners, senses, sources, confidences))
        for at, owner, sense, source, confidence in zip(kept.tolist(), *columns, strict=True):
            one, rules = found[at], matches[at]
            if len(rules) > 1:
                rules = tuple(sorted(rules, key=precedence if verdicts[at] else _lightness))
            answer = replace(
                answer_for(sense),
                start=one.start,
                end=one.end,
                text=records[owner].text[one.start : one.end],
                confidence=confidence,
                source=source,
                evidence=rules + topics[at],
            )
            if explain and not verdicts[at]:
                rivals = rivals_of(self.weigher, evidence, parts, at, matches[at])
                answer = replace(answer, rivals=rivals)
            answers[owner].append(answer)
        return answers

    @cached_property
    def _answer_for(self) -> Callable[[int], Answer]:
        """Return an answer with all that follows from a sense's number."""
        inventory = self.weigher.inventory
        columns = [inventory.sense_table[name].chunk(0) for name in _OF_SENSE]

        def answer_for(sense: int) -> Answer:
            word = inventory.word_at(int(inventory.bounds.searchsorted(sense, "right")) - 1)
            blank = Answer.without_sense(start=0, end=0, text="", lemma=word.lemma, pos=word.pos)
            if sense - word.first == as_listed(inventory).word_at(word.number).size:
                return blank
            fields = zip(_OF_SENSE.values(), columns, strict=True)
            return replace(blank, **{name: column[sense].as_py() for name, column in fields})

        return memo(answer_for)

    @cached_property
    def _has_verdicts(self) -> bool:
        """Whether one rule can settle an occurrence."""
        table = self.weigher.table
        return bool(table and (table.pinned_templates or not self.weigher.is_summed))

    def _given(self, records: Sequence[Record]) -> list[Given | None]:
        bases = self.weigher.settings.rules.given
        return [
            own if own and own.basis in bases else None for r in records for own in self.given.of(r)
        ]

    def _verdict(self, found: Occurrence, matches: Matches, given: Given | None) -> Verdict | None:
        rule = min(matches, key=precedence) if matches and self._has_verdicts else None
        rule = rule if rule and self._place(found.word, rule.sense) is not None else None
        if rule and rule.origin == PINNED:
            return Verdict(rule.position - 1, "correction", 1.0)
        if (
            given
            and given.basis == DEFINITIONS
            and (place := self._place(found.word, given.sense)) is not None
        ):
            return Verdict(place, "definition", DEFINED)
        if rule and not self.weigher.is_summed:
            # Laplace's rule of succession: four agreeing sentences are no certainty.
            return Verdict(rule.position - 1, "rule", round((rule.count + 1) / (rule.total + 2), 4))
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
        self,
        records: Sequence[Record],
        matches: list[Matches],
        found: list[Occurrence],
        given: list[Given | None],
    ) -> Bools:
        """Mark the uses of a glossary's words whose sense leads by more than the encoder adds.

        With a general dictionary, some word of nearly every sentence needs the encoder anyway.
        """
        table, inventory = self.weigher.table, self.weigher.inventory
        if not (table and self.scorer.contextual) or inventory.is_general:
            return np.zeros(len(found), bool)
        words = np.array([one.word.number for one in found])
        senses, bounds = inventory.candidates(words)
        nothing = np.zeros(len(senses), np.float32), np.zeros(len(found), bool)
        total = self._adjusted(self.weigher.weigh(records, matches, *nothing), found, given).sum(0)
        tops = total[best := argmax(total, bounds)]
        total[best] = -np.inf
        lead = tops - np.maximum.reduceat(total, bounds[:-1])
        is_sure: Bools = lead > SURE + SURE_OF_GLOSS * trust_in_labeller(table.shares, words)
        return is_sure & table.shares.is_defined[words] & ~np.isin(words, self.scorer.taught)

    def _score(self, records: Sequence[Record], asked: Bools) -> Floats:
        """Return the scores of the marked occurrences, and zero for the rest."""
        if asked.all():
            return self.scorer.score(records)
        _, bounds = self.scorer.inventory.candidates(
            [o.word.number for r in records for o in r.occurrences]
        )
        flags, scores = iter(asked.tolist()), np.zeros(bounds[-1], np.float32)
        rest = [
            Record(
                r.text,
                [
                    replace(s, occurrences=[o for o in s.occurrences if next(flags)])
                    for s in r.sentences
                ],
            )
            for r in records
        ]
        scores[np.repeat(asked, np.diff(bounds))] = self.scorer.score(rest)
        return scores

    def _adjusted(
        self, evidence: Evidence, found: list[Occurrence], given: list[Given | None]
    ) -> Floats:
        """Return the evidence's parts, with what spellings, synonyms and `closed` have to say."""
        parts, bounds = evidence.parts, evidence.bounds
        if self.weigher.settings.closed:
            parts[0, unlisted_among(self.weigher.inventory, evidence.senses)] -= NEVER
        for at, (one, own) in enumerate(zip(found, given, strict=True)):
            for place in one.excluded:
                parts[0, bounds[at] + place] -= NEVER
            if own and (named := self._place(one.word, own.sense)) is not None:
                parts[1, bounds[at] + named] += SYNONYM
        return parts


def _lightness(rule: Rule) -> float:
    return -rule.weight
