"""Training the student: its assistant's layers are pruned, and then all of it goes on learning.

It learns the teacher's choices, also between senses that have no more than a glossary gives them.
Meanwhile it is held near the assistant's vectors, which serve for more than these choices.
"""

from collections import defaultdict
from typing import Any

import numpy as np
import torch

from wsd_lib.labellers.contextual import adaptor
from wsd_lib.models.encoder import Encoder
from wsd_lib.models.encoder_layout import LONGEST, PIECES
from wsd_lib.support.arrays import Floats, Ints, bounds_of, ranges
from wsd_lib.training.adaptor import Tensors, arrays, descend, tensors
from wsd_lib.training.exercises import CUES, Exercises
from wsd_lib.training.layers import Batch, Layers
from wsd_lib.training.pruning import prune

SHARE = 0.55  # of the layers' weights that stay
EPOCHS, BATCH, OBSERVED = 3, 1536, 100  # pieces in a batch, and batches that guide the pruning
# Which `PARTS` the senses have, and in what share of the batches: all; no links; a bare gloss.
VIEWS = {(1, 1, 1, 1): 0.55, (1, 0, 1, 1): 0.15, (1, 0, 0, 0): 0.3}
NEAR_WORDS, NEAR_TEXTS = 0.3, 0.075  # in the loss, the squared distances from the assistant's
CODE_STEP = 1 / 16  # codes are rounded to this, which makes the file small
# Learning rates, as shares of each array's own size, by how its name begins.
RATES = {
    **{"embeddings": 0.004, "encoder": 0.004, "token": 0.008, "word": 0.008, "text_map": 0.008},
    **{"sense": 0.03, "category": 0.03, "code": 0.02, "cues": 0.01},
}
# These end half way back to the assistant's, or else they would suit WordNet's wording too well.
_OF_SENSES = ("sense", "category", "code")


class Student:
    """The lessons in word pieces, and the assistant's vectors for them."""

    def __init__(self, exercises: Exercises, assistant: Encoder, head: dict[str, Floats]) -> None:
        self.exercises, self.head = exercises, tensors(head)
        self.encodings = assistant.tokenizer.encode_batch(exercises.lessons.texts)
        self.edges = bounds_of(list(map(len, exercises.lessons.spans)))
        means, self.tokens = exercises.read_by(assistant)
        self.texts = adaptor.text_vectors(self.head, torch.tensor(means))

    def train(self, whole: Layers, seed: int = 0) -> tuple[dict[str, Any], dict[str, Any]]:
        """Go on from the assistant's layers. Return the student's, and its other weights."""
        torch.manual_seed(seed)
        random, near = np.random.default_rng(seed), self._assistants_words()
        views = [self.exercises.view(self.head, parts) for parts in VIEWS]
        head = tensors(arrays(self.head) | {"cues": np.stack([CUES] * len(views))})

        def results(layers: Layers, sentences: Ints) -> torch.Tensor:
            chosen, words, texts = self._read(layers, head, sentences)
            weights = head | {"cues": head["cues"][0]}
            loss = self.exercises.loss(weights, views[0], chosen, words, texts) * len(chosen)
            return loss + NEAR_WORDS * sum((v * torch.randn_like(v)).sum() for v in (words, texts))

        def loss(sentences: Ints) -> torch.Tensor:
            chosen, words, texts = self._read(layers, head, sentences)
            view = random.choice(len(views), p=[*VIEWS.values()])
            weights = head | {"cues": head["cues"][view]}
            return (
                self.exercises.loss(weights, views[view], chosen, words, texts)
                + NEAR_WORDS * _distance(words, near[chosen])
                + NEAR_TEXTS * _distance(texts, self.texts[self.exercises.sentence[chosen]])
            )

        pruned = prune(whole, self._shuffled(random)[:OBSERVED], results, SHARE)
        own = {name: weight.clone() for name, weight in pruned.items() if name != PIECES}
        layers = whole._replace(weights=pruned | own)
        groups = [
            {"params": [weight.requires_grad_()], "lr": rate * _size(weight)}
            for name, weight in (own | head).items()
            for start, rate in RATES.items()
            if name.startswith(start)
        ]
        batches = [sentences for _ in range(EPOCHS) for sentences in self._shuffled(random)]
        descend(torch.optim.Adam(groups, betas=(0.9, 0.98), fused=True), batches, loss)
        for name in (name for name in head if name.startswith(_OF_SENSES)):
            head[name] = (head[name] + self.head[name]) / 2
        return arrays(own), self._with_keys(arrays({name: head[name] for name in self.head}))

    def _with_keys(self, weights: dict[str, Any]) -> dict[str, Any]:
        """Round the codes, and keep those that are not zero under their meanings' keys."""
        codes = np.rint(weights["codes"] / CODE_STEP) * CODE_STEP + 0.0  # without negative zeros
        concepts = self.exercises.meanings.concepts
        keys, firsts = np.unique(adaptor.meanings(concepts), return_index=True)
        kept = codes[firsts].any(axis=1)
        return {**weights, "meanings": keys[kept], "codes": codes[firsts[kept]]}

    def _assistants_words(self) -> torch.Tensor:
        tokens, texts = torch.from_numpy(self.tokens), self.texts[self.exercises.sentence]
        parts = zip(tokens.split(10_000), texts.split(10_000), strict=True)
        return torch.cat([adaptor.word_vectors(self.head, own.float(), its) for own, its in parts])

    def _shuffled(self, random: np.random.Generator) -> list[Ints]:
        """Return batches of sentences, each of one length."""
        by_length, batches = defaultdict(list), []
        for at in random.permutation(len(self.encodings)).tolist():
            if len(self.encodings[at]) <= LONGEST and self.edges[at] < self.edges[at + 1]:
                by_length[len(self.encodings[at])].append(at)
        for length, group in by_length.items():
            batches += np.array_split(group, round(len(group) * length / BATCH) or 1)
        return [batches[at] for at in random.permutation(len(batches))]

    def _read(
        self, layers: Layers, head: Tensors, sentences: Ints
    ) -> tuple[Ints, torch.Tensor, torch.Tensor]:
        """Return these sentences' exercises, and the vectors of their words and of their texts."""
        counts = self.edges[sentences + 1] - self.edges[sentences]
        owners = np.repeat(np.arange(len(sentences)), counts)
        ids = np.array([self.encodings[at].ids for at in sentences])
        offsets = np.array([self.encodings[at].offsets for at in sentences])[owners]
        spans = np.concatenate([self.exercises.lessons.spans[at] for at in sentences])
        inside = (offsets[..., 1] > spans[:, :1]) & (offsets[..., 0] < spans[:, 1:])
        words, places = inside.nonzero()
        pieces, starts = owners[words] * ids.shape[1] + places, bounds_of(inside.sum(axis=1))[:-1]
        means, tokens = layers.read(Batch(*map(torch.tensor, (ids, pieces, starts))))
        texts = adaptor.text_vectors(head, means).index_select(0, torch.tensor(owners))
        chosen = ranges(self.edges[sentences], bounds_of(counts))
        return chosen, adaptor.word_vectors(head, tokens, texts), texts


def _distance(own: torch.Tensor, wanted: torch.Tensor) -> torch.Tensor:
    return (own - wanted).square().sum(1).mean()


def _size(weight: torch.Tensor) -> float:
    return float(weight.detach().square().mean().sqrt())
