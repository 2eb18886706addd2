"""Telling, before any parsing, whether a sentence could hold a target word."""

import re
from collections.abc import Callable, Collection
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from wsd_lib.inventory import Inventory
from wsd_lib.inventory.names import PARTS_OF_SPEECH, fold
from wsd_lib.support.memo import memo
from wsd_lib.support.portable import Portable
from wsd_lib.text.english.lexicon import Lexicon, undoubled

_PIECES = re.compile(r"[^\W\d_]+|\d+")
_HYPHENATED = re.compile(r"\b(?=(\w+)-(\w+))")


class Pieces(NamedTuple):
    """One of these is in every spelling of every target."""

    plain: set[str]  # in lower case, and not inflected
    cased: set[str]  # exactly as they are written
    openings: set[str]  # of the words that may be written as two: `back`, for `back yard`


class TargetFilter(Portable):
    """Never refuses a sentence in which the finder would see a target."""

    def __init__(self, inventory: Inventory, targets: Collection[int], lexicon: Lexicon) -> None:
        self.inventory, self.targets, self.lexicon = inventory, targets, lexicon

    def passes(self, sentence: str) -> bool:
        """Return whether some word of the sentence is a form of a target."""
        plain, cased, openings = self._pieces
        if cased and not cased.isdisjoint(_PIECES.findall(sentence)):
            return True
        if not plain:
            return False
        folded = fold(sentence)
        forms = _PIECES.findall(folded)
        if openings and not openings.isdisjoint(forms):
            forms += [first + second for first, second in pairwise(forms) if first in openings]
        if "-" in folded:
            forms += [*map("".join, _HYPHENATED.findall(folded))]
        return "" in plain or any(map(self._is_form, forms))

    @cached_property
    def _pieces(self) -> Pieces:
        inventory, pieces = self.inventory, Pieces(set(), set(), set())
        senses, edges = inventory.candidates(list(self.targets))
        spellings = inventory.sense_table["spelling"].take(senses).to_pylist()
        for number, (start, end) in zip(self.targets, pairwise(edges.tolist()), strict=True):
            lemma, own = inventory.names[number][:-2], spellings[start:end]
            parts = _PIECES.findall(lemma)
            if all(own) and len(parts) == 1:
                written = {piece for spelling in own for piece in _PIECES.findall(spelling)}
                forms = {piece + ending for piece in written for ending in ("", "s", "es")}
                pieces.cased.update(forms, map(str.upper, forms))  # for text in capitals
                continue
            # Any one piece of a term will do, and the longest is the least likely to be common.
            pieces.plain.update([max(parts, key=len, default=""), "".join(parts)])
            if len(parts) == 1 and inventory.is_general:
                pieces.openings.update(lemma[:size] for size in range(3, len(lemma) - 2))
        return pieces

    @cached_property
    def _is_form(self) -> Callable[[str], bool]:
        def is_form(form: str) -> bool:
            stems = [stem for pos in PARTS_OF_SPEECH for stem in self.lexicon.stems(form, pos)]
            return not self._pieces.plain.isdisjoint([form, *stems, *undoubled(stems)])

        return memo(is_form)
