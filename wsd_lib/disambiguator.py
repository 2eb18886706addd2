"""Tagging text on one machine."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from wsd_lib.corpus.marks import MARK, require_one_record, unmarked
from wsd_lib.corpus.prose import prose_of
from wsd_lib.errors import InputError
from wsd_lib.inventory import Named, load_inventory
from wsd_lib.inventory.names import lemma_of
from wsd_lib.inventory.unlisted import as_listed, for_settings
from wsd_lib.labellers import Labeller, load_labeller
from wsd_lib.labellers.calibration import Calibrator
from wsd_lib.labellers.given import GivenLabels
from wsd_lib.labellers.scorer import Scorer
from wsd_lib.learning.lessons import lessons_folder
from wsd_lib.learning.scorer import TaughtScorer
from wsd_lib.results import Answer, Tagged
from wsd_lib.rules.table import RuleTable
from wsd_lib.settings import Settings, resolve_settings
from wsd_lib.store.labels import examples_of
from wsd_lib.store.loading import load_rules, save_rules
from wsd_lib.support.batches import BATCH, in_batches, pipelined
from wsd_lib.tagging.deciding import Decider
from wsd_lib.tagging.evidence import Weigher, trust_in_labeller
from wsd_lib.tagging.matching import applied_templates
from wsd_lib.tagging.stretches import Stretch, joined, stretches_of, whole
from wsd_lib.text.analysis import Reader
from wsd_lib.text.english.topics import TopicWords
from wsd_lib.text.occurrences import Occurrences
from wsd_lib.text.records import Occurrence, Record

if TYPE_CHECKING:
    from spacy.tokens import Doc

FEW = 20_000  # words; with more, the filter for them takes too long to make


class Disambiguator:
    """Gives words their senses.

    `rules` is a store or an exported table. A store brings its own inventory and settings;
    `config` (a preset's name or a TOML file) and the other arguments override them.
    `labeller` is a name, or a `Labeller` of your own, which brings its inventory.
    """

    def __init__(
        self,
        rules: str | Path | None = None,
        inventory: Named | None = None,
        labeller: str | Labeller | None = None,
        config: str | Path | Settings | None = None,
        min_confidence: float | None = None,
        keep_unlisted: bool | None = None,
    ) -> None:
        own, name = (labeller, None) if isinstance(labeller, Labeller) else (None, labeller)
        loaded = None if rules is None else load_rules(rules, inventory, compact=True)
        self.settings = resolve_settings(config, name, loaded.settings if loaded else None).updated(
            {"tagging": {"min_confidence": min_confidence, "keep_unlisted": keep_unlisted}}
        )
        if loaded is None and not self.settings.text.parse:
            raise InputError(
                "The `fast` preset tags from a rule table, so it needs one. "
                "Mine one with `wsd mine`, and name it with --rules."
            )
        source = own or loaded
        self.inventory = as_listed(
            source.inventory if source else load_inventory(inventory or "wordnet")
        )
        answerable = for_settings(self.inventory, self.settings)
        self.table = RuleTable(loaded.rows, answerable, loaded.vectors) if loaded else None
        text = self.settings.text
        # Most sentences hold no word of a glossary, and those need no parse.
        is_few = text.parse and not self.inventory.is_general and len(self.inventory.names) <= FEW
        templates = applied_templates(self.settings, answerable)
        self.reader = Reader(
            self.inventory,
            text.parser,
            None if text.parse else self.table,
            self.inventory.names if is_few else None,
            dependencies=bool(self.table and self.table.needs_parse(templates)),
        )
        self.labeller = own or load_labeller(
            self.settings.labeller, self.inventory, self.reader.lexicon
        )
        calibration = self.labeller.calibration if self.labeller else "none"
        calibrator, lexicon = (
            Calibrator(answerable, calibration, self.settings.prior),
            self.reader.lexicon,
        )
        self.labels = loaded.labels if loaded else ()
        self.examples = examples_of(self.labels, answerable, self.settings)
        self.decider = Decider(
            self._scorer(calibrator),
            Weigher(calibrator, self.table, self.settings, TopicWords(lexicon), self.labeller),
            GivenLabels(answerable, lexicon),
        )

    @property
    def batch_size(self) -> int:
        """Characters. Without models, each step's look-ups gain from staying in the cache."""
        return BATCH if self.settings.text.parse else 4 * BATCH

    def tag(self, text: str, explain: bool = False) -> Tagged:
        """Tag a text. With `explain`, each answer lists its `rivals`."""
        return next(self.tag_many([text], explain))

    __call__ = tag

    def tag_many(self, texts: Iterable[str], explain: bool = False) -> Iterator[Tagged]:
        """Tag a stream of texts in batches. A text's answers depend on that text alone."""
        if isinstance(texts, str):
            raise InputError("tag_many takes several texts. For one, call tag.")
        return self._tag(chain.from_iterable(map(stretches_of, map(_checked, texts))), explain)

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
        prose, surface = prose_of(text), text[start:end]
        try:
            record = self.reader.read_target(prose.text, *prose.own_span(start, end), pos)
        except InputError as error:
            lemma, reason = lemma_of(surface), str(error)
        else:
            for answer in self.decider.decide([record], explain, keep_unlisted=True)[0]:
                why = None if answer.sense else "It fits none of the listed senses."
                return replace(answer, start=start, end=end, text=surface, reason=why)
            word = record.occurrences[0].word
            lemma, pos = word.lemma, word.pos
            reason = "No rule matches and there is no labeller, or no sense reaches min_confidence."
        return Answer.without_sense(
            start=start, end=end, text=surface, lemma=lemma, pos=pos, reason=reason
        )

    def tag_docs(self, docs: Iterable["Doc"]) -> Iterator[Tagged]:
        """Tag spaCy documents, with their own tags and parse where they have both."""
        adopted = ((doc, self.reader.adopt(doc)) for doc in docs)
        stretches = (
            [whole(record)] if record else stretches_of(doc.text) for doc, record in adopted
        )
        return self._tag(chain.from_iterable(stretches), False)

    def save(self, folder: str | Path) -> None:
        """Write the rules, labels, inventory and settings to a folder that `rules=` accepts."""
        save_rules(folder, self.table, self.inventory, self.settings, self.labels)

    def _scorer(self, calibrator: Calibrator) -> Scorer:
        scorer = Scorer(self.labeller, calibrator)
        if not (self.examples and self.labeller and self.table):
            return scorer
        # Where the corpus defines a word, the labeller is hardly trusted, and the labels still are.
        words = np.unique([example.word.number for example in self.examples])
        trust = calibrator.scale * trust_in_labeller(self.table.shares, words)
        units = dict(zip(words.tolist(), trust.tolist(), strict=True))
        lessons = lessons_folder(self.examples, scorer, self.reader)
        return TaughtScorer(self.labeller, calibrator, lessons, units)

    def _tag(self, stretches: Iterable[Stretch], explain: bool) -> Iterator[Tagged]:
        # Most of deciding is the encoder's work, outside the interpreter, so reading overlaps it.
        answered = pipelined(
            self._read,
            lambda batch, records: zip(batch, self.decider.decide(records, explain), strict=True),
            in_batches(stretches, lambda stretch: len(stretch.prose.text), self.batch_size),
            overlap=self.labeller is not None,
        )
        return joined(chain.from_iterable(answered))

    def _read(self, batch: list[Stretch]) -> list[Record]:
        texts = [stretch.prose.text for stretch in batch if not stretch.record]

        def analyse() -> list[Record]:
            if self.labeller:
                self.labeller.expect(texts)
            return self.reader.read(texts)

        # With no models to load, reading needs the table at once.
        matcher = self.decider.weigher.matcher if self.settings.text.parse else None
        read = iter(matcher.while_indexing(analyse, texts) if matcher else analyse())
        records = [stretch.record or next(read) for stretch in batch]
        if self.table and self.table.pinned_templates:
            self._prefer_pinned(records)
        return records

    def _prefer_pinned(self, records: list[Record]) -> None:
        """Let a correction win over any other reading, as `bank` does in `bank robber`."""
        sentences = [sentence for record in records for sentence in record.sentences]
        all_outer = [sentence.occurrences for sentence in sentences]
        self.reader.find(sentences, inner=True)
        inner, matcher = Occurrences(records), self.decider.weigher.matcher
        matches = matcher and matcher.rules(inner)
        corrected = (
            {id(inner.each[at]) for at in matches.owners[matches.is_pinned]} if matches else ()
        )
        for sentence, outer in zip(sentences, all_outer, strict=True):
            pinned: list[Occurrence] = []
            for found in sentence.occurrences:
                if id(found) in corrected and not _overlaps(found, pinned):
                    pinned.append(found)
            kept = pinned + [found for found in outer if not _overlaps(found, pinned)]
            sentence.occurrences = sorted(kept, key=lambda found: found.start)


def _checked(text: object) -> str:
    if not isinstance(text, str):
        raise InputError(f"Expected a text as str, but got {type(text).__name__}.")
    return text


def _locate(text: str, target: str | tuple[int, int] | None) -> tuple[str, int, int]:
    """Return the text without its marks, and the target's offsets in it."""
    require_one_record(text)
    if target is None:
        marks = list(MARK.finditer(text))
        if len(marks) != 1:
            raise InputError("Mark exactly one word, as in 'the river [bank]', or name the target.")
        return unmarked(marks[0])
    if isinstance(target, str):
        found = re.search(rf"(?<!\w){re.escape(target.strip())}(?!\w)", text, re.IGNORECASE)
        if not found or not target.strip():
            raise InputError(f"The text does not contain {target!r}. Write it as it stands there.")
        return text, *found.span()
    start, end = target
    if not 0 <= start < end <= len(text) or text[start].isspace():
        raise InputError(f"The offsets {target} span no word of the text.")
    return text, start, end


def _overlaps(found: Occurrence, others: list[Occurrence]) -> bool:
    return any(found.start < other.end and other.start < found.end for other in others)
