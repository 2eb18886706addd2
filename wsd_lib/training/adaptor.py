"""Training the contextual labeller's adaptor on WordNet's example sentences."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from torch.nn import functional

from wsd_lib.inventory import Inventory
from wsd_lib.inventory.names import lemma_of
from wsd_lib.labellers.contextual import adaptor
from wsd_lib.labellers.contextual.sense_parts import SenseParts, find_word
from wsd_lib.models.encoder import Encoder
from wsd_lib.support.arrays import Floats, Ints, unit
from wsd_lib.support.progress import bar

Tensors = dict[str, torch.Tensor]

HIDDEN, EPOCHS, BATCH, RIVALS = 128, 3, 256, 11
SHARPNESS, DROPOUT, LEARNING_RATE = 12.0, 0.2, 1e-3
# The networks learn in units where inputs are of order one, and corrections start small.
GAINS = {"word_in": 8.0, "sense_in": 8.0, "word_out": 0.2, "sense_out": 0.2, "code_out": 0.2}


class Meanings:
    """The concepts of WordNet's ambiguous words, encoded. `rows` gives each sense's."""

    def __init__(self, wordnet: Inventory, encoder: Encoder) -> None:
        of_sense = wordnet.column("concept")[: wordnet.ambiguous_senses]
        numbers, self.rows = np.unique(of_sense, return_inverse=True)
        self.concepts = wordnet.concepts(numbers)
        parts = SenseParts(wordnet, encoder, encoder.width)
        self.parts = np.concatenate(
            [parts.of(part) for part in np.array_split(numbers, len(numbers) // 2000 + 1)]
        )
        self.categories = np.array([concept.category for concept in self.concepts])


class Examples(Meanings):
    """WordNet's examples of ambiguous words, encoded, with the senses to tell apart."""

    def __init__(self, wordnet: Inventory, encoder: Encoder) -> None:
        super().__init__(wordnet, encoder)
        concepts, rows = self.concepts, self.rows
        self.sizes = np.array([len(concept.examples) for concept in concepts])
        owners = np.searchsorted(wordnet.bounds, np.arange(len(rows)), side="right") - 1
        words = {
            (r, wordnet.word_at(w).lemma): wordnet.word_at(w)
            for r, w in zip(rows.tolist(), owners.tolist(), strict=True)
        }
        texts, spans, self.answers, self.rivals = [], [], [], []
        for row, concept in enumerate(concepts):
            for text in concept.examples:
                synonym, span = find_word(text, concept)
                if word := words.get((row, lemma_of(synonym))):
                    texts.append(text)
                    spans.append([span])
                    self.answers.append(row)
                    self.rivals.append(np.setdiff1d(rows[word.first : word.first + word.size], row))
        self.means, self.tokens = map(unit, encoder.encode(texts, spans))

    def batch(self, chosen: Ints, random: np.random.Generator) -> tuple[Ints, Ints, Floats]:
        """Return candidate concepts (the answer first), their bounds, and their parts.

        An example is taken out of its own answer's parts. Rivals lose their examples now and
        then, or else a lack of examples would give the answer away.
        """
        groups = [[self.answers[i], *random.permutation(self.rivals[i])[:RIVALS]] for i in chosen]
        rows, bounds = np.concatenate(groups), np.cumsum([0, *map(len, groups)])
        parts, firsts = self.parts[rows], bounds[:-1]
        sizes = self.sizes[rows[firsts], None, None]
        own = np.stack([self.means[chosen], self.tokens[chosen, 0]], axis=1)
        others = (parts[firsts, 2:] * sizes - own) / np.maximum(sizes - 1, 1) * (sizes > 1)
        parts[random.random(len(rows)) < 0.3, 2:] = 0
        parts[firsts, 2:] = others
        return rows, bounds, parts


def train_adaptor(examples: Examples, seed: int = 0) -> dict[str, Floats]:
    """Learn to rank each example's own sense above the word's other senses."""
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    raw = _initial_weights(examples)
    learned = [value.requires_grad_() for name, value in raw.items() if "centre" not in name]
    count = len(examples.answers)
    batches = [
        chosen
        for _ in range(EPOCHS)
        for chosen in np.array_split(random.permutation(count), count // BATCH + 1)
    ]
    descend(
        torch.optim.AdamW(learned, LEARNING_RATE, weight_decay=0.05),
        batches,
        lambda chosen: _loss(scaled(raw), examples, chosen, random),
    )
    return arrays(scaled(raw))


def descend(
    optimiser: torch.optim.Optimizer, batches: Sequence[Ints], loss: Callable[[Ints], torch.Tensor]
) -> None:
    """Take a step for each batch. The learning rates rise to the optimiser's own, then fall."""
    rates = [group["lr"] for group in optimiser.param_groups]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rates, len(batches), pct_start=0.1)
    with bar("Training", len(batches), "steps") as progress:
        for chosen in batches:
            optimiser.zero_grad()
            loss(chosen).backward()
            optimiser.step()
            schedule.step()
            progress.update()


def scaled(raw: Tensors, power: int = 1) -> Tensors:
    """Return weights in the formulas' units, or with a `power` of -1 in those of learning."""
    return {name: w * GAINS[name] ** power if name in GAINS else w for name, w in raw.items()}


def tensors(weights: dict[str, Floats]) -> Tensors:
    """Return a copy of the weights for PyTorch."""
    return {name: torch.tensor(value, dtype=torch.float32) for name, value in weights.items()}


def arrays(weights: Tensors) -> dict[str, Floats]:
    """Return the weights for NumPy."""
    return {name: value.detach().numpy() for name, value in weights.items()}


def _initial_weights(examples: Examples) -> Tensors:
    weights = adaptor.plain_weights(examples.means.shape[1], HIDDEN)
    present = examples.parts.any(axis=2).sum(axis=0)[:, None]
    weights["part_centre"] = examples.parts.sum(axis=0) / present.clip(1)
    weights["text_centre"] = weights["part_centre"][0]
    weights["token_centre"] = examples.tokens.mean(axis=0)
    raw = tensors(weights)
    for name in ("word_in", "sense_in"):
        raw[name].uniform_(-(len(raw[name]) ** -0.5), len(raw[name]) ** -0.5)
    return raw


def _loss(
    weights: Tensors, examples: Examples, chosen: Ints, random: np.random.Generator
) -> torch.Tensor:
    rows, bounds, parts = examples.batch(chosen, random)
    noise = partial(functional.dropout, p=DROPOUT)
    texts = adaptor.text_vectors(weights, torch.tensor(examples.means[chosen]))
    words = adaptor.word_vectors(weights, torch.tensor(examples.tokens[chosen]), texts, noise)
    categories = torch.tensor(examples.categories[rows])
    plain, glosses = adaptor.mix_parts(weights, torch.tensor(parts))
    senses = adaptor.adapt_senses(weights, plain, glosses, categories, noise=noise)
    logits, answers = SHARPNESS * words @ senses.T, torch.tensor(bounds[:-1])
    columns = torch.arange(len(rows))
    is_candidate = (columns >= answers[:, None]) & (columns < torch.tensor(bounds[1:, None]))
    among_senses = functional.cross_entropy(logits.masked_fill(~is_candidate, -1e4), answers)
    among_words = functional.cross_entropy(logits[:, answers], torch.arange(len(chosen)))
    return among_senses + 0.5 * among_words
