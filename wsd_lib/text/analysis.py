"""From texts to occurrences: the one way in which mining, tagging and training read."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Protocol

from wsd_lib.inventory import Inventory, Word
from wsd_lib.inventory.names import lemma_of
from wsd_lib.support.files import digest
from wsd_lib.support.versions import code_version
from wsd_lib.text.english.finder import Finder
from wsd_lib.text.english.lexicon import Lexicon
from wsd_lib.text.english.lookup import LookupAnalyser, Usage
from wsd_lib.text.english.weights import WEIGHTS
from wsd_lib.text.guessed_labels import FILE as GUESSER
from wsd_lib.text.parser import QuickAnalyser
from wsd_lib.text.parser_files import LEXICON, PIPELINE, About, parser_folder
from wsd_lib.text.records import Occurrence, Record, Sentence, split_record
from wsd_lib.text.stock import StockAnalyser, record_of
from wsd_lib.text.target_filter import TargetFilter

if TYPE_CHECKING:
    from spacy.tokens import Doc

Target = tuple[Record, Word, int, int]  # and the characters that it spans


class Analyser(Protocol):
    """Gives sentences their tokens, with universal tags, and their dependencies if it can."""

    def analyse(self, sentences: Sequence[tuple[str, Sentence]]) -> None:
        """Fill in each sentence, from the text that is given with it and nothing else."""


class Reader:
    """Finds an inventory's words in texts.

    With `usage`, words are looked up instead of parsed. With `targets`, which are short names,
    only those words are found, and sentences that cannot hold one are not analysed. Without
    `dependencies`, the quick analyser spares the parse.
    """

    def __init__(
        self,
        inventory: Inventory,
        parser: str,
        usage: Usage | None = None,
        targets: Collection[str] | None = None,
        dependencies: bool = True,
    ) -> None:
        folder = parser_folder(parser)
        self.inventory, self.about = inventory, About.of(folder)
        self.lexicon = Lexicon(folder / LEXICON)
        self.analyser: Analyser
        if usage:
            self.analyser = LookupAnalyser(self.lexicon, usage)
        elif self.about.tables:
            self.analyser = QuickAnalyser(folder, self.lexicon, dependencies)
        else:
            self.analyser = StockAnalyser(folder / PIPELINE, self.lexicon, self.about.unused)
        self.finder = Finder(inventory, self.lexicon)
        self.contests = usage is None  # the look-up analyser has no labeller to ask
        wanted = set(targets or ())
        self.targets = (
            frozenset(n for n, w in enumerate(inventory.names) if w in wanted) if wanted else None
        )
        self.filter = TargetFilter(inventory, self.targets, self.lexicon) if self.targets else None

    @property
    def identity(self) -> str:
        """Changes with any model or code that changes what is found."""
        return digest(self.about.identity, code_version("wsd_lib.text"), WEIGHTS, GUESSER)

    def read(self, texts: Iterable[str], inner: bool = False) -> list[Record]:
        """Return the texts with their occurrences, of which some may be contested.

        With `inner` none is: each token has its likeliest word, and a term's words occur as well.
        """
        records = list(map(split_record, texts))
        sentences = [(record, sentence) for record in records for sentence in record.sentences]
        if self.filter:
            sentences = [
                (r, s) for r, s in sentences if self.filter.passes(r.text[s.start : s.end])
            ]
        self._analyse(sentences)
        self.find([sentence for _, sentence in sentences], inner)
        return records

    def adopt(self, doc: "Doc") -> Record | None:
        """Like `read`, with a spaCy document's own tags and parse, or None if it lacks them."""
        record = record_of(doc, self.lexicon)
        self.find(record.sentences if record else [])
        return record

    def find(self, sentences: Sequence[Sentence], inner: bool = False) -> None:
        """Give sentences that are analysed already their occurrences."""
        all_found = self.finder.find(sentences, inner, contest=self.contests and not inner)
        if targets := self.targets:
            all_found = [[one for one in own if one.word.number in targets] for own in all_found]
        for sentence, found in zip(sentences, all_found, strict=True):
            sentence.occurrences = found

    def mark(self, targets: Iterable[Target], analyse: bool = True) -> None:
        """Make the given words their records' occurrences, instead of finding them."""
        touched: dict[int, tuple[Record, Sentence]] = {}
        for record, word, start, end in targets:
            sentence = _sentence_at(record, start)
            sentence.occurrences.append(Occurrence(word, start, min(end, sentence.end)))
            touched[id(sentence)] = record, sentence
        if not analyse:
            return
        self._analyse([pair for pair in touched.values() if not pair[1].tokens])
        for _, sentence in touched.values():
            for found in sentence.occurrences:
                found.first = max(bisect_right(sentence.starts, found.start) - 1, 0)
                found.last = max(bisect_left(sentence.starts, found.end) - 1, found.first)

    def read_target(self, text: str, start: int, end: int, pos: str | None) -> Record:
        """Return a text in which only these characters occur, or raise why they are no word."""
        record, form = split_record(text), lemma_of(text[start:end])
        sentence = _sentence_at(record, start)
        self._analyse([(record, sentence)])
        (found,) = self.finder.find([sentence], inner=True, contest=False)
        seen = [one.word for one in found if (one.start, one.end) == (start, end)]
        listed = filter(None, (self.inventory.word(*one) for one in self.lexicon.readings(form)))
        words = self.inventory.among([*seen, *listed, *self.inventory.lookup(form)], form, pos)
        self.mark([(record, words[0], start, end)])
        return record

    def _analyse(self, sentences: Iterable[tuple[Record, Sentence]]) -> None:
        restore = self.finder.capitals.restore
        self.analyser.analyse([(restore(r.text[s.start : s.end]), s) for r, s in sentences])


def _sentence_at(record: Record, offset: int) -> Sentence:
    return record.sentences[bisect_right(record.sentences, offset, key=lambda s: s.start) - 1]
