"""Training a pruned copy of an encoder to read as the whole one does, under the same adaptor.

It needs no lessons, since the whole encoder reads each batch beside it, and every word piece is
an exercise.
"""

from itertools import cycle, islice
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from wsd_lib.labellers.contextual import adaptor
from wsd_lib.models.encoder import Encoder
from wsd_lib.support.arrays import Floats, Ints
from wsd_lib.support.runtime import in_threads, thread_count
from wsd_lib.training.adaptor import descend, tensors
from wsd_lib.training.course import Course
from wsd_lib.training.layers import Layers, shuffled_batches
from wsd_lib.training.pruning import prune
from wsd_lib.training.thin_layers import ThinLayers

SHARE = 0.66  # of the layers' weights that stay
STEPS, BATCH, OBSERVED = 2000, 512, 70  # pieces in a batch, and batches that guide the pruning
LEARNING_RATE = 1e-3
SHARPNESS = 17.0  # about the calibration's, from cosines to log odds
NEAR_WORDS, NEAR_TEXTS = 0.3, 0.1  # in the loss, the squared distances from the whole encoder's
COMMON = 2e-4  # a piece with a greater share of the text counts by the root of its share


def thin(
    whole: Layers, teacher: Encoder, head: dict[str, Floats], course: Course, seed: int = 0
) -> dict[str, Any]:
    """Return the file of the thin layers. The `teacher` is the `whole` ones' quick form."""
    torch.manual_seed(seed)
    lengths = np.array(list(map(len, course.texts)))
    chosen = cycle(shuffled_batches(lengths, BATCH, np.random.default_rng(seed)))
    batches = (np.array([course.texts[at] for at in own], int) for own in chosen)
    judge = Judge(teacher, head, course)
    pupil = ThinLayers(whole, prune(whole, islice(batches, OBSERVED), judge.results, SHARE))
    optimiser = torch.optim.Adam(pupil.factors.values(), LEARNING_RATE, (0.9, 0.98), fused=True)
    descend(optimiser, list(islice(batches, STEPS)), lambda ids: judge.loss(pupil.layers, ids))
    return pupil.file()


class Judge:
    """Measures how far some layers' choices and vectors are from the teacher's."""

    def __init__(self, teacher: Encoder, head: dict[str, Floats], course: Course) -> None:
        self.teacher, self.head = teacher, tensors(head)
        counts = np.bincount(np.concatenate(course.texts), minlength=len(course.candidates))
        stress = np.sqrt(COMMON * counts.sum() / counts.clip(1)).clip(max=1)
        self.stress = torch.tensor(stress * counts.sum() / (stress @ counts)).float()
        self.candidates, self.senses = torch.tensor(course.candidates), torch.tensor(course.senses)

    def loss(self, layers: Layers, ids: Ints) -> torch.Tensor:
        """Return the mean for the pieces of texts of one length."""
        pieces = torch.tensor(ids)
        wanted_words, wanted_texts = self._adapted(self._teachers(ids))
        words, texts = self._adapted(layers.run(pieces))
        own, wanted = (self._choices(vectors, pieces) for vectors in (words, wanted_words))
        each = functional.kl_div(own, wanted, reduction="none", log_target=True).sum(1)
        each = each + NEAR_WORDS * (words - wanted_words).square().sum(1)
        near_texts = (texts - wanted_texts).square().sum(1).mean()
        return (each * self.stress[pieces.flatten()]).mean() + NEAR_TEXTS * near_texts

    def results(self, layers: Layers, ids: Ints) -> torch.Tensor:
        """Return a random sum whose gradient's square is, on average, the curvature of `loss`."""
        words, texts = self._adapted(layers.run(pieces := torch.tensor(ids)))
        choices = self._choices(words, pieces)
        each = choices.gather(1, choices.exp().multinomial(1))[:, 0]
        each = each + (2 * NEAR_WORDS) ** 0.5 * (words * torch.randn_like(words)).sum(1)
        of_texts = (2 * NEAR_TEXTS * ids.shape[1]) ** 0.5 * texts * torch.randn_like(texts)
        total: torch.Tensor = each @ self.stress[pieces.flatten()].sqrt() + of_texts.sum()
        return total

    def _teachers(self, ids: Ints) -> list[torch.Tensor]:
        parts = in_threads(self.teacher.run, np.array_split(ids, min(thread_count(), len(ids))))
        return [torch.tensor(np.concatenate(layer)) for layer in zip(*parts, strict=True)]

    def _adapted(self, kept: list[torch.Tensor]) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the adaptor's vector for each piece as a word, and for each text."""
        texts = adaptor.text_vectors(self.head, kept[0].mean(1))
        around = texts.repeat_interleave(kept[0].shape[1], 0)
        return adaptor.word_vectors(self.head, torch.stack(kept, 2).flatten(0, 1), around), texts

    def _choices(self, words: torch.Tensor, pieces: torch.Tensor) -> torch.Tensor:
        """Return the log chance of each piece's senses."""
        rows = self.candidates[pieces.flatten()]
        cosines = (self.senses[rows] @ words[..., None])[..., 0].float()
        return (SHARPNESS * cosines.masked_fill(rows < 0, -10)).log_softmax(1)
