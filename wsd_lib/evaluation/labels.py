"""A labels file: a sheet of texts, each with one word marked and its sense."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from wsd_lib.corpus.marks import MARK, require_one_record, unmarked
from wsd_lib.corpus.prose import prose_of
from wsd_lib.errors import InputError, suggest
from wsd_lib.evaluation.datasets import Instance, without_marker
from wsd_lib.inventory import Inventory, Word
from wsd_lib.inventory.names import PARTS_OF_SPEECH, fold, lemma_of
from wsd_lib.inventory.unlisted import UNLISTED
from wsd_lib.support.arrays import Span
from wsd_lib.support.sheets import open_sheet
from wsd_lib.text.english.lexicon import Lexicon, undoubled

ALIASES = {
    "sentence": "text",
    "label": "sense",
    "sense_id": "sense",
    "word": "lemma",
    "term": "lemma",
    "acronym": "lemma",
    "part_of_speech": "pos",
}

_TOKEN = re.compile(r"[^\W_]+|\S")


def read_labels(
    path: Path, inventory: Inventory, lexicon: Lexicon, to_learn: bool = False
) -> list[Instance]:
    """Return the rows that have a sense. The `gold` of one that says `none` is empty.

    A row `to_learn` from must also be one whose word the tagger would read.
    """
    sheet, words = open_sheet(path, "labels file"), _Words(inventory, lexicon)
    instances: list[Instance] = []
    # Offsets count from the cell's first character, so the text is not trimmed.
    for number, cells in sheet.rows(("text", "sense"), ALIASES, trim=False):
        row = {column: cell.strip() for column, cell in cells.items()}
        if not row["sense"]:
            continue
        try:
            text, (start, end), found = _marked(cells["text"], row, words)
            word, gold = _sense(row["sense"], found, inventory)
            if to_learn:
                require_one_record(text)
                prose_of(text).own_span(start, end)  # refuses a word that is part of markup
        except InputError as error:
            raise InputError(f"Row {number} of the {sheet.name}: {error}") from None
        name, record = row.get("id") or str(number), str(len(instances))
        instances.append(Instance(name, word.lemma, word.pos, text, start, end, gold, record))
    if not instances:
        raise InputError(f"No row of the {sheet.name} has a sense. Fill in the column `sense`.")
    return instances


@dataclass(frozen=True)
class _Words:
    """Knows which of an inventory's words a piece of text can be."""

    inventory: Inventory
    lexicon: Lexicon

    def of(self, surface: str) -> list[Word]:
        """Return the entries that this could be a form of."""
        spellings = dict.fromkeys(map(lemma_of, self._bases(surface)))
        found = [word for spelling in spellings for word in self.inventory.lookup(spelling)]
        for spelling in spellings:  # as `data set` is `data-set`
            numbers = self.inventory.terms.get(_squashed(spelling), ())
            found += map(self.inventory.word_at, numbers)
        return list(dict.fromkeys(found))

    def is_form(self, surface: str, word: Word) -> bool:
        """Return whether this could be the word, inflected or spelled with other gaps."""
        return _squashed(word.lemma) in map(_squashed, self._bases(surface))

    def uses(self, text: str, word: Word) -> Iterator[Span]:
        """Yield where the word stands in a text."""
        tokens = [token.span() for token in _TOKEN.finditer(text)]
        most = 2 * len(_TOKEN.findall(word.lemma))
        for at, (start, _) in enumerate(tokens):
            if not _squashed(text[start]):
                continue
            ends = (end for _, end in tokens[at : at + most] if self.is_form(text[start:end], word))
            if end := next(ends, None):
                yield start, end

    def _bases(self, surface: str) -> Iterator[str]:
        parts = re.split(r"([\s-]+)", fold(surface).removesuffix("'s"))
        yield fold(surface)
        yield "".join(parts)
        for at in range(0, len(parts), 2):
            for pos in PARTS_OF_SPEECH:
                stems = list(filter(None, self.lexicon.stems(parts[at], pos)))
                # A glossary's own verbs double a consonant in no list: `grepped`.
                for stem in (*stems, *undoubled(stems)):
                    yield "".join([*parts[:at], stem, *parts[at + 1 :]])


def _marked(text: str, row: dict[str, str], words: _Words) -> tuple[str, Span, list[Word]]:
    """Return the text without its marks, where the word is, and the entries that it may be."""
    lemma, pos = row.get("lemma"), row.get("pos") or None
    named = []
    if lemma:
        named = words.of(lemma)
        named = (
            words.inventory.among(named, lemma, pos) if named else words.inventory.require(lemma)
        )

    def entries(surface: str) -> list[Word]:
        return [w for w in named if words.is_form(surface, w)] if named else words.of(surface)

    marks = list(MARK.finditer(text))
    if named or len(marks) > 1:  # others are the text's own, such as [1] or [sic]
        marks = [mark for mark in marks if not mark[1].isdecimal() and entries(mark[1])]
    if row.get("start") or row.get("end"):
        start, end = _offsets(text, row.get("start", ""), row.get("end", ""))
    elif len(marks) > 1:
        raise InputError("Several words are in [brackets]. Mark one, or name it under `lemma`.")
    elif marks:
        text, start, end = unmarked(marks[0])
    elif lemma:
        start, end = _first_use(text, lemma, (s for word in named for s in words.uses(text, word)))
    else:
        raise InputError(
            "No word of the inventory is marked. Put it in [brackets], name it in a column "
            "`lemma`, or give its offsets as `start` and `end`."
        )
    surface = text[start:end]
    if named and not entries(surface):
        raise InputError(
            f"Characters {start} to {end} are {surface!r}, which is no form of {lemma!r}. "
            "Offsets count characters from 0, and `end` is the first one after the word."
        )
    return text, (start, end), words.inventory.among(entries(surface), surface, pos)


def _offsets(text: str, *cells: str) -> Span:
    start, end = map(_whole_number, cells)
    surface, before = text[start:end], text[start - 1 : start]
    is_cut = before.isalpha() and surface[:1].isalpha()
    if not 0 <= start < end <= len(text) or surface != surface.strip() or is_cut:
        raise InputError(
            f"The start {cells[0]!r} and the end {cells[1]!r} span no word of the text. "
            "Offsets count characters from 0, and `end` is the first one after the word."
        )
    return start, end


def _whole_number(cell: str) -> int:
    """Read 1200 as spreadsheets and pandas write it: 1,200, 1200.00 or 1.2E+03. Else give -1."""
    ungrouped = re.sub(r"^([1-9]\d{0,2})[,.'\s](\d{3})(?![\dEe])", r"\1\2", cell)
    try:
        number = float(ungrouped.replace(",", "."))
    except ValueError:
        return -1
    return int(number) if number.is_integer() else -1


def _first_use(text: str, lemma: str, uses: Iterable[Span]) -> Span:
    """Prefer the capitals that the row gives, so that `IT` is not `it`."""
    spans = sorted(uses)
    if not spans:
        raise InputError(f"The text does not hold {lemma!r}. Put the word in [brackets].")
    exact = [(a, b) for a, b in spans if lemma[1:] != lemma[1:].lower() and lemma in text[a:b]]
    return (exact or spans)[0]


def _sense(label: str, words: list[Word], inventory: Inventory) -> tuple[Word, frozenset[str]]:
    """Find a sense by its key, or else by its key, synset or gloss in any letter case."""
    senses = [(word, sense) for word in words for sense in inventory.senses(word)]
    wanted = lemma_of(label)
    found = [(word, s) for word, s in senses if s.key in (label, without_marker(label))] or [
        (word, s)
        for word, s in senses
        if wanted in (lemma_of(name) for name in (s.key, s.synset, s.gloss) if name)
    ]
    if found:
        return found[0][0], frozenset(sense.key for _, sense in found)
    if wanted == UNLISTED:
        return words[0], frozenset()
    raise InputError(
        f"{label!r} is no sense of {words[0].lemma!r}.{suggest(label, (s.key for _, s in senses))} "
        f"Write `{UNLISTED}` or one that `wsd senses` lists, or name another --inventory."
    )


def _squashed(spelling: str) -> str:
    return re.sub(r"[\s_.-]", "", spelling)
