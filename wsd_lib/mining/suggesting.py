"""Meanings that a corpus has and its inventory lacks, from a store's occurrences."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wsd_lib.inventory import Inventory, Word
from wsd_lib.inventory.unlisted import UNLISTED, unlisted_among
from wsd_lib.labellers.calibration import Calibrator, has_context
from wsd_lib.labellers.scorer import prior_of
from wsd_lib.store.corrections import lexicon_of
from wsd_lib.store.evidence import Evidence, Selection, read_rows
from wsd_lib.store.manifest import Manifest
from wsd_lib.support.arrays import Bools, Ints, argmax, flat
from wsd_lib.text.english.definitions import is_same_name, plain_words
from wsd_lib.text.english.function_words import FUNCTION_TAGS
from wsd_lib.text.english.topics import TopicWords

MIN_COUNT = 2  # records with a long form
MIN_MISFITS, MIN_MISFIT_SHARE = 5, 0.3  # of a word's uses, where nothing names the meaning
POOR_FIT = 3.0  # the log odds of the best sense's score, below which a closed word's use fits none
QUOTES, TYPICAL = 200, 8  # sentences that are read for a meaning's typical words, and those words


@dataclass
class Suggestion:
    """One unlisted meaning. Quotations are by their hashes, as `before`, word and `after`."""

    term: str
    pos: str = "noun"
    long_forms: Counter[str] = field(default_factory=Counter)
    quotes: dict[int, str | None] = field(default_factory=dict)
    typical: list[str] = field(default_factory=list)

    @property
    def name(self) -> str | None:
        """The commonest long form, if the corpus has any."""
        return min(self.long_forms, key=lambda form: (-self.long_forms[form], form), default=None)

    @property
    def sample(self) -> list[str]:
        """The same quotations on every run."""
        return [quote for _, quote in sorted(self.quotes.items())[:QUOTES] if quote]


def suggest(evidence: Evidence, run: Manifest) -> list[Suggestion]:
    """Return a run's unlisted meanings, the commonest first."""
    stored, topics = evidence.select(run), TopicWords(lexicon_of(run.settings))
    calibrator = Calibrator(evidence.inventory, run.calibration, run.settings.prior)
    found = [*_long_forms(stored, evidence.inventory), *_misfits(stored, calibrator)]
    counts = [
        Counter(t for quote in own.sample for t in topics(quote.replace("\t", ""))) for own in found
    ]
    spread = Counter(topic for own in counts for topic in own)
    for own, count in zip(found, counts, strict=True):
        said = set(topics(" ".join([own.term, *own.long_forms])))
        merit = {
            t: n * math.log(1 + len(found) / spread[t]) ** 2
            for t, n in count.items()
            if n > 1 and t not in said
        }
        own.typical = sorted(merit, key=lambda topic: (-merit[topic], topic))[:TYPICAL]
    return sorted(found, key=lambda own: (-len(own.quotes), own.term, sorted(own.long_forms)))


def _long_forms(stored: Sequence[Selection], inventory: Inventory) -> Iterator[Suggestion]:
    """Yield what the corpus defines, where that is no listed sense."""
    is_new = pc.field("long_form").is_valid() & (
        pc.field("given").is_null() | (pc.field("given") == UNLISTED)
    )
    by_term: dict[str, dict[tuple[str, ...], Suggestion]] = defaultdict(dict)
    for part in read_rows(stored, ["word", "record", "long_form", "given", "example"]):
        for word, record, long_form, _, quote in zip(
            *part.filter(is_new).to_pydict().values(), strict=True
        ):
            term = quote.split("\t")[1].removesuffix("s")
            if word is None and inventory.lookup(term):  # the word's own rows speak for it
                continue
            own = by_term[term].setdefault(tuple(plain_words(long_form)), Suggestion(term))
            own.long_forms[" ".join(long_form.split())] += record not in own.quotes
            own.quotes[record] = min(quote, own.quotes.get(record) or quote)
    for meanings in by_term.values():
        kept: dict[tuple[str, ...], Suggestion] = {}
        for name, own in sorted(meanings.items(), key=lambda pair: (-len(pair[1].quotes), pair[0])):
            same = kept.setdefault(next((k for k in kept if is_same_name(k, name)), name), own)
            if same is not own:
                same.long_forms += own.long_forms
                same.quotes |= own.quotes
        yield from (own for own in kept.values() if len(own.quotes) >= MIN_COUNT)


def _misfits(stored: Sequence[Selection], calibrator: Calibrator) -> Iterator[Suggestion]:
    """Yield the words many of whose uses fit no sense, as the labeller sees them."""
    inventory, columns = calibrator.inventory, ["word", "scores", "given", "long_form"]
    poor, seen = np.zeros((2, len(inventory.names)), np.int64)
    for part in read_rows(stored, columns):
        words, is_poor = _fit(part.filter(pc.field("word").is_valid()), calibrator)
        seen += np.bincount(words, minlength=len(seen))
        poor += np.bincount(words[is_poor], minlength=len(seen))
    chosen = np.flatnonzero((poor >= MIN_MISFITS) & (poor >= MIN_MISFIT_SHARE * seen))
    entries = [w for w in map(inventory.word_at, chosen.tolist()) if _may_be_a_term(w, inventory)]
    found = {
        w.number: Suggestion(inventory.senses(w)[0].spelling or w.lemma.replace("_", " "), w.pos)
        for w in entries
    }
    for part in read_rows(stored, [*columns, "sentence", "example"]) if found else ():
        part = part.filter(pc.field("word").isin(pa.array(list(found), pa.int32())))
        part = part.filter(_fit(part, calibrator)[1]).select(["word", "sentence", "example"])
        for word, sentence, quote in zip(*part.to_pydict().values(), strict=True):
            found[word].quotes[sentence] = quote
    yield from (own for own in found.values() if len(own.quotes) >= MIN_MISFITS)


def _may_be_a_term(word: Word, inventory: Inventory) -> bool:
    """Of a general dictionary's words, others that fit badly are mostly in idioms and names."""
    is_plain_noun = word.pos == "noun" and len(word.lemma) > 2 and word.lemma not in FUNCTION_TAGS
    return is_plain_noun or inventory.is_own_word(word)


def _fit(part: pa.Table, calibrator: Calibrator) -> tuple[Ints, Bools]:
    """Return the rows' words, and which of them fit no listed sense and have no given label."""
    words = part["word"].to_numpy()
    if not len(words):
        return words, np.zeros(0, bool)
    senses, bounds = calibrator.inventory.candidates(words)
    logits = calibrator.scale * flat(part["scores"]).astype(float)
    is_unlisted = unlisted_among(calibrator.inventory, senses)
    is_poor = np.maximum.reduceat(logits, bounds[:-1]) < POOR_FIT
    if is_unlisted.any():
        best = argmax(logits + np.log(prior_of(calibrator, senses, bounds)), bounds)
        is_poor = np.where(is_unlisted[bounds[1:] - 1], is_unlisted[best], is_poor)
    is_guess = pc.and_(part["given"].is_null(), part["long_form"].is_null()).to_numpy()
    return words, is_poor & is_guess & has_context(logits, bounds)
