"""Fitting text/english/labels.npz, to the parser's own labels for raw sentences."""

from itertools import islice
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from wsd_lib.inventory import load_inventory
from wsd_lib.settings import Settings
from wsd_lib.support.batches import in_batches
from wsd_lib.support.files import replacing
from wsd_lib.text.analysis import Reader
from wsd_lib.text.guessed_labels import FILE, GUESSED, LAYERS
from wsd_lib.text.parser import BATCH, QuickAnalyser
from wsd_lib.text.records import PUNCTUATION, split_record
from wsd_lib.training.adaptor import descend
from wsd_lib.training.data import records_of
from wsd_lib.training.shipped.job import Job

RECORDS, HIDDEN, STEPS, TOKENS, LEARNING_RATE = 40_000, 64, 8000, 512, 1e-2


def fit_labels(job: Job) -> None:
    """Write the file that takes the place of the shipped one."""
    reader = Reader(load_inventory(job.wordnet), Settings().text.parser)
    assert isinstance(reader.analyser, QuickAnalyser)
    numbers = {name: at for at, (own, more) in enumerate(GUESSED.items()) for name in (own, *more)}
    records = map(split_record, islice(records_of(job.data.news), RECORDS))
    sentences = ((r.text[s.start : s.end], s) for r in records for s in r.sentences)
    vectors, labels = [], []
    for batch in in_batches(sentences, lambda pair: len(pair[0]), BATCH):
        all_vectors = reader.analyser.analyse_batch(batch)
        is_word = [token.pos != PUNCTUATION for _, sentence in batch for token in sentence.tokens]
        vectors.append(all_vectors[is_word])
        labels.append(np.array([numbers.get(n, 0) for _, s in batch for n in s.labels])[is_word])
    given, wanted = (torch.tensor(np.concatenate(own)) for own in (vectors, labels))
    torch.manual_seed(0)
    network = torch.nn.Sequential(
        torch.nn.Linear(given.shape[1], HIDDEN),
        torch.nn.ReLU(),
        torch.nn.Linear(HIDDEN, len(GUESSED)),
    )
    descend(
        torch.optim.Adam(network.parameters(), LEARNING_RATE),
        list(np.random.default_rng(0).integers(len(given), size=(STEPS, TOKENS))),
        lambda chosen: functional.cross_entropy(network(given[chosen]), wanted[chosen]),
    )
    layers = (layer.detach().half().numpy() for layer in network.parameters())
    arrays: dict[str, Any] = dict(zip(LAYERS, layers, strict=True))
    with replacing(job.english / FILE.name) as draft:
        np.savez(draft, identity=reader.about.identity, **arrays)
