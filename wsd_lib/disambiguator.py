"""Tagging text on one machine."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from wsd_lib.errors import InputError
from wsd_lib.inventory import Word, load_inventory
from wsd_lib.inventory.names import lemma_of
from wsd_lib.labellers import load_labeller
from wsd_lib.labellers.calibration import Odds
from wsd_lib.results import Answer, Tagged
from wsd_lib.rules.deciding import Decider
from wsd_lib.rules.lookup import LookupAnalyser
from wsd_lib.rules.table import PINNED, RuleTable
from wsd_lib.settings import Settings, resolve_settings
from wsd_lib.store.loading import load_rules, save_rules
from wsd_lib.text.finder import Finder
from wsd_lib.text.parser import Parser
from wsd_lib.text.records import (
    MAX_RECORD,
    Occurrence,
    Record,
    Sentence,
    cut_spans,
    encodable,
    in_batches,
    split_record,
)

if TYPE_CHECKING:
    from spacy.tokens import Doc

Target = tuple[Record, Word, int, int]  # and the characters that it spans


class Disambiguator:
    """Gives words their senses.

    `rules` is a store or an exported table. A store brings its own inventory and settings;
    `config` (a preset's name or a TOML file) and the other arguments override them.
    """

    def __init__(
        self,
        rules: str | Path | None = None,
        inventory: str | Path | None = None,
        labeller: str | None = None,
        config: str | Path | Settings | None = None,
        min_confidence: float | None = None,
    ) -> None:
        loaded = None if rules is None else load_rules(rules, inventory)
        self.settings = resolve_settings(
            config, labeller, loaded.settings if loaded else None
        ).updated({"tagging": {"min_confidence": min_confidence}})
        if loaded is None and not self.settings.text.parse:
            raise InputError(
                "The `fast` preset tags from a rule table, so it needs one. "
                "Mine one with `wsd mine`, and name it with --rules."
            )
        self.inventory = loaded.inventory if loaded else load_inventory(inventory or "wordnet")
        self.table = RuleTable(loaded.rows, self.inventory) if loaded else None
        self.parser = Parser(self.settings.text.parser)
        lexicon = self.parser.lexicon
        self.analyser: Parser | LookupAnalyser = self.parser
        if self.table and not self.settings.text.parse:
            self.analyser = LookupAnalyser(lexicon, self.table)
        self.finder = Finder(self.inventory, lexicon)
        self.labeller = load_labeller(self.settings.labeller, self.inventory, lexicon)
        odds = Odds(
            self.inventory,
            self.labeller.calibration if self.labeller else "none",
            self.settings.prior,
        )
        self.decider = Decider.of(odds, self.labeller, self.table, self.settings)

    def tag(self, text: str, explain: bool = False) -> Tagged:
        """Tag a text. With `explain`, each answer lists its `rivals`."""
        return next(self.tag_many([text], explain))

    __call__ = tag

    def tag_many(self, texts: Iterable[str], explain: bool = False) -> Iterator[Tagged]:
        """Tag a stream of texts in batches. A text's answers depend on that text alone."""
        if isinstance(texts, str):
            raise InputError("tag_many takes several texts. For one, call tag.")
        for batch in in_batches(map(_checked, texts), len):
            short = [split_record(encodable(text)) for text in batch if len(text) <= MAX_RECORD]
            answers = iter(self._answer(short, explain))
            for text in batch:
                fits = len(text) <= MAX_RECORD
                yield Tagged(text, next(answers) if fits else self._answer_long(text, explain))

    def tag_words(self, words: Sequence[str], explain: bool = False) -> list[Answer | None]:
        """Return an answer or None for each of a text's tokens. A term's tokens share one."""
        if isinstance(words, str):
            raise InputError("tag_words takes a list of words. For a text, call tag.")
        starts = list(accumulate((len(_checked(word)) + 1 for word in words), initial=0))
        answers: list[Answer | None] = [None] * len(words)
        for answer in self.tag(" ".join(words), explain).words:
            for at in range(
                bisect_right(starts, answer.start) - 1, bisect_left(starts, answer.end)
            ):
                answers[at] = answer
        return answers

    def tag_target(
        self,
        text: str,
        target: str | tuple[int, int] | None = None,
        pos: str | None = None,
        explain: bool = False,
    ) -> Answer:
        """Answer for one word: the one in [brackets], or `target`, a word or its offsets.

        If the word gets no sense, the answer's `reason` says why.
        """
        text, start, end = _locate(_checked(text), target)
        record, surface = split_record(encodable(text)), text[start:end]
        try:
            word = self._word_at(record, start, end, pos)
        except InputError as error:
            lemma, reason = lemma_of(surface), str(error)
        else:
            self.mark([(record, word, start, end)])
            for answer in self.decider.decide([record], explain)[0]:
                return answer
            lemma, pos = word.lemma, word.pos
            reason = "No rule matches and there is no labeller, or no sense reaches min_confidence."
        return Answer(start, end, surface, lemma, pos, None, None, 0.0, None, (), reason=reason)

    def tag_docs(self, docs: Sequence["Doc"]) -> list[Tagged]:
        """Tag spaCy documents, with their own tags and parse where they have both."""
        is_parsed = [doc.has_annotation("TAG") and doc.has_annotation("DEP") for doc in docs]
        pairs = list(zip(docs, is_parsed, strict=True))
        adopted = [self.parser.adopt(doc) for doc, parsed in pairs if parsed]
        own = map(
            Tagged, [record.text for record in adopted], self._find_and_decide(adopted, False)
        )
        others = self.tag_many(doc.text for doc, parsed in pairs if not parsed)
        return [next(own if parsed else others) for parsed in is_parsed]

    def mark(self, targets: Iterable[Target]) -> None:
        """Make the given words their records' occurrences, instead of finding them."""
        touched: dict[int, tuple[Record, Sentence]] = {}
        for record, word, start, end in targets:
            sentence = _sentence_at(record, start)
            sentence.occurrences.append(Occurrence(word, start, min(end, sentence.end)))
            touched[id(sentence)] = record, sentence
        if self.table is None:  # only rules need the tokens
            return
        self.analyser.analyse([pair for pair in touched.values() if not pair[1].tokens])
        for _, sentence in touched.values():
            for found in sentence.occurrences:
                found.first = max(bisect_right(sentence.starts, found.start) - 1, 0)
                found.last = max(bisect_left(sentence.starts, found.end) - 1, found.first)

    def save(self, folder: str | Path) -> None:
        """Write the rules, the inventory and the settings to a folder that `rules=` accepts."""
        save_rules(folder, self.table.rows if self.table else None, self.inventory, self.settings)

    def _answer(self, records: list[Record], explain: bool) -> list[list[Answer]]:
        self.analyser.analyse([(record, s) for record in records for s in record.sentences])
        return self._find_and_decide(records, explain)

    def _answer_long(self, text: str, explain: bool) -> list[Answer]:
        return [
            replace(answer, start=answer.start + start, end=answer.end + start)
            for start, end in cut_spans(text, 0, len(text), MAX_RECORD)
            for answer in self.tag(text[start:end], explain).words
        ]

    def _find_and_decide(self, records: list[Record], explain: bool) -> list[list[Answer]]:
        for record in records:
            for sentence in record.sentences:
                sentence.occurrences = self.finder.find(sentence)
                if self.table and self.table.pinned_templates:
                    self._prefer_pinned(sentence)
        return self.decider.decide(records, explain)

    def _prefer_pinned(self, sentence: Sentence) -> None:
        """Let a correction for `bank` in `bank robber` win over the term that hides the word."""
        outer, every = sentence.occurrences, self.finder.find(sentence, inner=True)
        if len(every) > len(outer):
            sentence.occurrences = every
            pinned: list[Occurrence] = []
            for found, rules in zip(every, self.decider.match(sentence), strict=True):
                if any(r.origin == PINNED for r in rules) and not _overlaps(found, pinned):
                    pinned.append(found)
            kept = pinned + [found for found in outer if not _overlaps(found, pinned)]
            sentence.occurrences = sorted(kept, key=lambda found: found.start)

    def _word_at(self, record: Record, start: int, end: int, pos: str | None) -> Word:
        """Return the entry for these characters: as the finder sees it, else any that fits."""
        sentence, form = _sentence_at(record, start), lemma_of(record.text[start:end])
        self.analyser.analyse([(record, sentence)])
        seen = [
            o.word for o in self.finder.find(sentence, True) if (o.start, o.end) == (start, end)
        ]
        listed = [
            w
            for lemma, p in self.parser.lexicon.readings(form)
            if (w := self.inventory.word(lemma, p))
        ]
        words = seen + listed + self.inventory.lookup(form)
        return self.inventory.among(words, form, pos)[0]


def _checked(text: object) -> str:
    if not isinstance(text, str):
        raise InputError(f"Expected a text as str, but got {type(text).__name__}.")
    return text


def _locate(text: str, target: str | tuple[int, int] | None) -> tuple[str, int, int]:
    """Return the text without its marks, and the target's offsets in it."""
    if len(text) > MAX_RECORD:
        raise InputError(f"The text is over the limit of {MAX_RECORD:,} characters. Shorten it.")
    if target is None:
        marks = list(re.finditer(r"\[([^\[\]\s](?:[^\[\]]*[^\[\]\s])?)\]", text))
        if len(marks) != 1:
            raise InputError("Mark exactly one word, as in 'the river [bank]', or name the target.")
        start, word = marks[0].start(), marks[0][1]
        return text[:start] + word + text[marks[0].end() :], start, start + len(word)
    if isinstance(target, str):
        found = re.search(rf"(?<!\w){re.escape(target.strip())}(?!\w)", text, re.IGNORECASE)
        if not found or not target.strip():
            raise InputError(f"The text does not contain {target!r}. Write it as it stands there.")
        return text, *found.span()
    start, end = target
    if not 0 <= start < end <= len(text) or text[start].isspace():
        raise InputError(f"The offsets {target} span no word of the text.")
    return text, start, end


def _sentence_at(record: Record, offset: int) -> Sentence:
    return record.sentences[bisect_right(record.sentences, offset, key=lambda s: s.start) - 1]


def _overlaps(found: Occurrence, others: list[Occurrence]) -> bool:
    return any(found.start < other.end and other.start < found.end for other in others)
