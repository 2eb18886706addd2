"""What the encoder makes of a dictionary: the parts from which a sense's vector is mixed."""

import re
from os.path import commonprefix

import numpy as np

from wsd_lib.inventory import Inventory
from wsd_lib.inventory.compiled import Concept
from wsd_lib.labellers.contextual.remembered import remembered
from wsd_lib.models.encoder import Encoder
from wsd_lib.support.arrays import Floats, Ints, Span, bounds_of, unit
from wsd_lib.support.versions import code_version

# The gloss; the glosses of linked concepts; the examples as sentences; the word in the examples.
PARTS = 4
MAX_LINKS = 24  # of each kind: `person` has 400 hyponyms, and a sample says as much


class SenseParts:
    """Encodes glosses and examples once, and keeps them in the cache."""

    def __init__(self, inventory: Inventory, encoder: Encoder, width: int) -> None:
        self.inventory, self.encoder, self.width = inventory, encoder, width
        self.name = f"{encoder.identity}-{code_version(__name__)}"

    def of(self, numbers: Ints) -> Floats:
        """Return these concepts' `PARTS`, each a mean of unit vectors, or zero if it is missing."""
        concepts = self.inventory.concepts(numbers)
        own = [[n, *c.equivalents] for n, c in zip(numbers.tolist(), concepts, strict=True)]
        linked = [
            sorted({*_sample(c.hypernyms), *_sample(c.hyponyms), *_sample(c.related)})
            for c in concepts
        ]
        needed = np.unique([n for group in own + linked for n in group])
        glosses = self._glosses(needed)
        means = [
            [glosses[np.searchsorted(needed, g)].sum(axis=0) / max(len(g), 1) for g in side]
            for side in (own, linked)
        ]
        examples = np.zeros((len(concepts), 2 * self.width), np.float32)
        if quoted := [at for at, concept in enumerate(concepts) if concept.examples]:
            examples[quoted] = self._examples([concepts[at] for at in quoted])
        return np.stack([*map(np.array, means), *np.split(examples, 2, axis=1)], axis=1)

    def _glosses(self, numbers: Ints) -> Floats:
        rows = self.inventory.concept_table.select(["synonyms", "definition"]).take(numbers)
        pairs = zip(*rows.to_pydict().values(), strict=True)
        texts = [f"{', '.join(synonyms)} - {definition}" for synonyms, definition in pairs]

        def encode(new: list[int]) -> Floats:
            return unit(self.encoder.encode([texts[at] for at in new])[0])

        return remembered(f"glosses-{self.name}", texts, self.width, encode)

    def _examples(self, concepts: list[Concept]) -> Floats:
        def encode(new: list[int]) -> Floats:
            quotes = [(text, concepts[at]) for at in new for text in concepts[at].examples]
            means, words = self.encoder.encode(
                [text for text, _ in quotes], [[find_word(*quote)[1]] for quote in quotes]
            )
            vectors = np.hstack([unit(means), unit(words[:, 0])])
            bounds = bounds_of([len(concepts[at].examples) for at in new])
            return np.array([own.mean(axis=0) for own in np.split(vectors, bounds[1:-1])])

        texts = [repr((concept.synonyms, concept.examples)) for concept in concepts]
        return remembered(f"examples-{self.name}", texts, 2 * self.width, encode)


def find_word(example: str, concept: Concept) -> tuple[str, Span]:
    """Return which of the concept's words an example uses and where, or else its whole span."""
    best, found = 0.0, ("", (0, len(example)))
    tokens = list(re.finditer(r"\w+", example))
    for synonym in concept.synonyms:
        parts = re.findall(r"\w+", synonym.lower())
        for at in range(len(tokens) - len(parts) + 1 if parts else 0):
            pairs = zip(parts, tokens[at:], strict=False)
            likeness = min(_likeness(part, token[0].lower()) for part, token in pairs)
            if likeness > 0 and likeness + len(parts) > best:
                best = likeness + len(parts)
                found = synonym, (tokens[at].start(), tokens[at + len(parts) - 1].end())
    return found


def _likeness(lemma: str, form: str) -> float:
    """Return a positive score if `form` looks like a regular inflection of `lemma`."""
    shared = len(commonprefix([lemma, form]))  # noqa: RUF071 (these are words, not paths)
    fits = form == lemma or (shared >= max(len(lemma) - 1, 2) and len(form) - shared <= 4)
    return shared / max(len(lemma), len(form)) if fits else 0.0


def _sample(links: list[int]) -> list[int]:
    return links[:: -(-len(links) // MAX_LINKS) or 1]
