"""What tagging returns."""

from html import escape
from typing import Any

import msgspec

from wsd_lib.errors import InputError


class Rule(msgspec.Struct, frozen=True, gc=False):
    """A collocation's vote for a sense: a row of the rule table."""

    template: str
    collocation: str
    sense: str
    count: int
    total: int
    score: float
    weight: float
    origin: str  # "mined", or "pinned" by a correction
    position: int  # of the sense in the word's entry, from 1
    basis: str | None = None  # of a mined rule: definitions, synonyms, labels or labeller


class Rival(msgspec.Struct, frozen=True):
    """One sense's standing. The last three are log odds; their sum ranks the senses."""

    sense: str
    gloss: str
    probability: float
    prior: float
    context: float
    rules: list[tuple[str, float]]
    basis: str | None = None  # of its mined share and rules, as for a `Rule`


class Answer(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """The sense of `text[start:end]`.

    `source` says what decided it: `correction`, `definition`, `rule`, `context`, `prior` or
    `only sense`. It is `unlisted` where the use fits no listed sense.
    `evidence` lists the matching rules. A word asked about directly may have no sense, and then
    `reason` says why.
    """

    start: int
    end: int
    text: str
    lemma: str
    pos: str | None
    sense: str | None
    gloss: str | None
    confidence: float
    source: str | None
    evidence: tuple[Rule, ...]
    synset: str | None = None  # WordNet's name for it, such as bank.n.01
    offset: str | None = None  # in WordNet 3.0
    group: str | None = None
    rivals: tuple[Rival, ...] = ()
    reason: str | None = None

    @classmethod
    def without_sense(cls, **fields: Any) -> "Answer":
        """Return the answer for a word that gets no sense."""
        return cls(sense=None, gloss=None, confidence=0.0, source=None, evidence=(), **fields)

    def to_synset(self) -> Any:
        """Return the sense as an NLTK synset."""
        from wsd_lib.inventory.names import LETTERS
        from wsd_lib.inventory.wordnet import nltk_reader

        if self.offset is None:
            raise InputError(f"{self.text!r} has no WordNet sense, so it has no synset.")
        return nltk_reader().synset_from_pos_and_offset(LETTERS[self.pos or ""], int(self.offset))

    def _repr_html_(self) -> str:
        return _html_table([self])


class Tagged(msgspec.Struct, frozen=True):
    """A text, and its words that got a sense."""

    text: str
    words: list[Answer]

    def _repr_html_(self) -> str:
        parts, done = [], 0
        for word in self.words:
            marked = f'<u title="{escape(word.gloss or "")}">{escape(word.text)}</u>'
            parts += [escape(self.text[done : word.start]), marked]
            done = word.end
        return f"<p>{''.join(parts)}{escape(self.text[done:])}</p>{_html_table(self.words)}"


def _html_table(answers: list[Answer]) -> str:
    def row(tag: str, *cells: str | None) -> str:
        inner = (f'<{tag} style="text-align:left">{escape(c or "")}</{tag}>' for c in cells)
        return f"<tr>{''.join(inner)}</tr>"

    rows = [
        row("td", a.text, a.sense, f"{a.confidence:.2f}", a.source, a.gloss or a.reason)
        for a in answers
    ]
    header = row("th", "word", "sense", "confidence", "source", "gloss")
    return f"<table>{header}{''.join(rows)}</table>"
