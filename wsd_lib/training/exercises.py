"""The lessons as choices between senses, and how far a pupil's choices are from the teacher's."""

from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from wsd_lib.inventory import Inventory
from wsd_lib.labellers.contextual import adaptor
from wsd_lib.models.encoder import Encoder
from wsd_lib.support.arrays import Floats, Ints, ranges, softmax, spread, unit
from wsd_lib.support.progress import bar
from wsd_lib.training.adaptor import Meanings, Tensors
from wsd_lib.training.lessons import Lessons

DROPOUT = 0.1
PRIOR_WEIGHT = 0.5  # both sides get this much of the prior, so that rare senses still count
CUES = np.full((2, 2, 2), [5.0, 2.0], np.float32)  # verb or not, kind of sense, word or sentence


class View(NamedTuple):
    """The meanings as a dictionary that says so much of them would have them."""

    plain: torch.Tensor
    glosses: torch.Tensor
    is_wordnet: bool  # only then have they categories and codes


class Exercises:
    """Each ambiguous word of the lessons is one, and is known by its number among them."""

    def __init__(self, wordnet: Inventory, encoder: Encoder, lessons: Lessons) -> None:
        self.wordnet, self.lessons, self.meanings = wordnet, lessons, Meanings(wordnet, encoder)
        self.sentence = np.repeat(np.arange(len(lessons.texts)), list(map(len, lessons.spans)))
        self._bounds = wordnet.candidates(lessons.words)[1]
        self._is_verb = np.array([n.endswith(".v") for n in wordnet.names], int)[lessons.words]

    def read_by(self, reader: Encoder) -> tuple[Floats, Floats]:
        """Return unit vectors of the sentences and, at half precision, of the words."""
        texts, spans, step, parts = self.lessons.texts, self.lessons.spans, 2000, []
        with bar("Reading the lessons", len(texts), "sentences") as progress:
            for at in range(0, len(texts), step):
                means, tokens = reader.encode(texts[at : at + step], spans[at : at + step])
                parts.append((unit(means), unit(tokens).astype(np.float16)))
                progress.update(len(means))
        return np.concatenate([m for m, _ in parts]), np.concatenate([t for _, t in parts])

    def view(self, weights: Tensors, parts: tuple[int, ...] = (1, 1, 1, 1)) -> View:
        """Keep those of the meanings' `PARTS` that are marked."""
        kept = torch.tensor(self.meanings.parts) * torch.tensor(parts)[:, None]
        return View(*adaptor.mix_parts(weights, kept), all(parts))

    def loss(
        self, weights: Tensors, view: View, chosen: Ints, words: torch.Tensor, texts: torch.Tensor
    ) -> torch.Tensor:
        """Return the cross-entropy under the teacher's probabilities, given a pupil's vectors."""
        candidates, bounds = self.wordnet.candidates(self.lessons.words[chosen])
        rows, places = np.unique(self.meanings.rows[candidates], return_inverse=True)
        cells = ranges(self._bounds[chosen], bounds)
        prior = PRIOR_WEIGHT * self.lessons.prior[cells]
        wanted = torch.tensor(softmax(self.lessons.context[cells] + prior, bounds))
        owners = torch.tensor(spread(np.arange(len(chosen)), bounds))
        senses = self._senses(weights, view, rows).index_select(0, torch.tensor(places))
        queries = weights["cues"][self._is_verb[chosen]] @ torch.stack([words, texts], 1)
        logits = (queries.flatten(1).index_select(0, owners) * senses).sum(1) + torch.tensor(prior)
        totals = torch.zeros(len(chosen)).index_add(0, owners, logits.exp())
        return (totals.log().sum() - wanted @ logits) / len(chosen)

    def _senses(self, weights: Tensors, view: View, rows: Ints) -> torch.Tensor:
        plain, glosses = view.plain[rows], view.glosses[rows]
        categories = torch.tensor(np.where(view.is_wordnet, self.meanings.categories[rows], -1))
        codes = weights["codes"].index_select(0, torch.tensor(rows)) * view.is_wordnet
        adapted = adaptor.adapt_senses(weights, plain, glosses, categories, codes, noise)
        return torch.cat([plain, adapted], 1)


def noise(values: torch.Tensor) -> torch.Tensor:
    """Drop some values at random."""
    return functional.dropout(values, DROPOUT)
