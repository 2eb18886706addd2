"""Training an assistant, which reads through half the encoder, to score as its teacher does.

Its layers stay as they were published, so each lesson is read once, and many can be learned.
"""

from typing import Any

import numpy as np
import torch

from wsd_lib.labellers.contextual import adaptor
from wsd_lib.models.encoder import Encoder
from wsd_lib.models.encoder_files import published_folder
from wsd_lib.models.encoder_layout import layer_names
from wsd_lib.models.transformer_graph import head_width, read_model
from wsd_lib.support.arrays import Floats, Ints, unit
from wsd_lib.training.adaptor import Tensors, arrays, descend, scaled, tensors
from wsd_lib.training.exercises import CUES, Exercises, noise
from wsd_lib.training.layers import Layers

DEPTH, HIDDEN, CODE, EPOCHS, BATCH = 3, 256, 32, 3, 512
RUN = 4  # uses of one word that stay together, since they share the cost of its senses
LEARNING_RATE, RATES, WEIGHT_DECAY = 2e-3, {"codes": 1e-2, "cues": 2e-2}, 0.01
SAMPLE = 6000  # sentences on which the maps are first fitted to the whole encoder
_LEARNED = ("word_map", "word_in", "word_bias", "word_out", "sense_in", "sense_bias", "sense_out")


def lower_layers(name: str) -> Layers:
    """Return a published model's embeddings, and its first `DEPTH` layers."""
    config, weights = read_model(published_folder(name))
    wanted = "embeddings.", *(f"{layer}." for layer in layer_names(weights)[:DEPTH])
    kept = {key: value for key, value in weights.items() if key.startswith(wanted)}
    return Layers(tensors(kept), head_width(config))


class Assistant:
    """The lessons as the lower layers see them, and the weights that learn from them."""

    def __init__(self, exercises: Exercises, whole: Encoder, lower: Encoder) -> None:
        self.exercises, self.lessons, self.whole = exercises, exercises.lessons, whole
        self.means, self.tokens = exercises.read_by(lower)

    def train(self, start: dict[str, Floats], seed: int = 0) -> dict[str, Any]:
        """Go on from the whole encoder's adaptor, and return the assistant's weights."""
        torch.manual_seed(seed)
        random, raw = np.random.default_rng(seed), self._initial_weights(start)
        all_texts = adaptor.text_vectors(scaled(raw), torch.tensor(self.means))
        view = self.exercises.view(scaled(raw))

        def loss(chosen: Ints) -> torch.Tensor:
            weights, texts = scaled(raw), all_texts[self.exercises.sentence[chosen]]
            tokens = torch.tensor(self.tokens[chosen]).float()
            words = adaptor.word_vectors(weights, tokens, texts, noise)
            return self.exercises.loss(weights, view, chosen, words, texts)

        groups = [
            {"params": [raw[name].requires_grad_()], "lr": RATES.get(name, LEARNING_RATE)}
            for name in (*_LEARNED, "category", "code_out", *RATES)
        ]
        optimiser = torch.optim.AdamW(groups, eps=1e-6, weight_decay=WEIGHT_DECAY, fused=True)
        descend(optimiser, [one for _ in range(EPOCHS) for one in self._shuffled(random)], loss)
        return arrays({name: value for name, value in scaled(raw).items() if name != "cues"})

    def _initial_weights(self, start: dict[str, Floats]) -> Tensors:
        """Return weights under which the lower layers come as near to the whole as a map can."""
        step = len(self.means) // SAMPLE + 1
        means, tokens = self.whole.encode(self.lessons.texts[::step], self.lessons.spans[::step])
        sampled, width = self.exercises.sentence % step == 0, means.shape[1]
        texts = adaptor.text_vectors(start, means)[self.exercises.sentence[sampled] // step]
        own = self.tokens[sampled].astype(np.float32)
        centre = own.mean(axis=0)
        fresh = adaptor.plain_weights(width, HIDDEN)
        weights = {
            **start,
            **{name: fresh[name] for name in _LEARNED if name in fresh},
            "token_centre": centre,
            "text_map": _least_squares(self.means[::step], unit(means), 0.03),
            "word_map": _least_squares(
                unit(own - centre)[:, 0], adaptor.word_vectors(start, tokens, texts), 0.3
            ),
            "codes": np.zeros((len(self.exercises.meanings.concepts), CODE)),
            "code_out": np.zeros((CODE, width)),
            "cues": CUES,
        }
        raw = scaled(tensors(weights), -1)
        for name in ("word_in", "sense_in", "code_out"):
            raw[name].uniform_(-(len(raw[name]) ** -0.5), len(raw[name]) ** -0.5)
        old = scaled(tensors(start), -1)
        size = len(start["sense_bias"])
        raw["sense_in"][:, :size], raw["sense_out"][:size] = old["sense_in"], old["sense_out"]
        raw["sense_bias"][:size] = old["sense_bias"]
        return raw

    def _shuffled(self, random: np.random.Generator) -> list[Ints]:
        words = self.lessons.words
        by_word = np.lexsort([random.random(len(words)), words])[: len(words) // RUN * RUN]
        order = random.permutation(by_word.reshape(-1, RUN)).ravel()
        return np.array_split(order, len(order) // BATCH + 1)


def _least_squares(given: Floats, wanted: Floats, ridge: float) -> Floats:
    return np.linalg.solve(given.T @ given + ridge * np.eye(given.shape[1]), given.T @ wanted)
