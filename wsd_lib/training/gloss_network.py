"""The networks of Wang and others (2020), which learn a word's vector from its glosses."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity
from torch.nn.utils.rnn import pack_sequence

ALPHA = BETA = 0.5  # equation 1; the paper gives no values


class Reader(nn.Module):
    """A Bi-GRU that turns a sequence of vectors into one vector of the same width."""

    def __init__(self, width: int) -> None:
        super().__init__()
        hidden = max(width // 2, 16)
        self.gru = nn.GRU(width, hidden, bidirectional=True)
        self.project = nn.Linear(2 * hidden, width)

    def forward(self, sequence: object) -> Tensor:
        """Read packed sequences, or a tensor of steps by batch by width."""
        _, last = self.gru(sequence)
        vectors: Tensor = self.project(torch.cat([last[0], last[1]], dim=1))
        return vectors

    def read(self, sequences: Sequence[Tensor]) -> Tensor:
        """Read sequences of any lengths."""
        return self.forward(pack_sequence(list(sequences), enforce_sorted=False))


class GlossNetwork(nn.Module):
    """SGM, or with `multi` MGM, which also joins a word's sense vectors into a word vector."""

    def __init__(self, width: int, multi: bool) -> None:
        super().__init__()
        self.glosses = Reader(width)
        self.senses = Reader(width) if multi else None

    def losses(self, words: Sequence[Sequence[Tensor]], targets: Tensor) -> Tensor:
        """Return each word's loss, given its glosses. The paper prints cos, and means 1 - cos."""
        senses = self.glosses.read([gloss for word in words for gloss in word])
        if self.senses is None:
            return 1 - cosine_similarity(senses, targets)
        sizes = torch.tensor([len(word) for word in words])
        of_word = 1 - cosine_similarity(self.senses.read(senses.split(sizes.tolist())), targets)
        of_first_sense = 1 - cosine_similarity(senses[sizes.cumsum(0) - sizes], targets)
        return torch.where(sizes == 1, ALPHA * of_first_sense + BETA * of_word, of_word)
