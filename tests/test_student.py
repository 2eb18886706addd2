"""The default labeller's student: its lessons, its assistant, and the pruning between them."""

import numpy as np
import pytest
import torch
from helpers import GLOSSARY, SENTENCES, varied_corpus
from safetensors.numpy import save_file

from wsd_lib import Disambiguator
from wsd_lib.labellers.contextual import adaptor
from wsd_lib.labellers.contextual.labeller import Contextual
from wsd_lib.models.encoder import Encoder
from wsd_lib.settings import Settings
from wsd_lib.support.arrays import argmax, unit
from wsd_lib.text.records import Occurrence, Record, Sentence
from wsd_lib.training import assistant, student
from wsd_lib.training.adaptor import arrays
from wsd_lib.training.exercises import Exercises
from wsd_lib.training.layers import Batch
from wsd_lib.training.lessons import most_instructive, teach
from wsd_lib.training.pruning import prune

NAME = Settings().labeller.encoder

pytestmark = pytest.mark.usefixtures("one_torch_thread")


def test_sentences_of_many_senses_teach_most(tagger):
    names = "Angela Merkel and Nicolas Sarkozy of the EU, in Berlin in 2009."
    senses = "They draw a line, break the set, and run the plant at a charge."
    assert most_instructive([f"{names} {senses} Too short.", names], tagger) == [senses, names]


def test_pruning_takes_out_what_says_nothing_new(tmp_path, monkeypatch):
    """Half of the heads and units repeat the others, which can so stand in for them."""
    torch.manual_seed(0)
    monkeypatch.setattr("wsd_lib.training.pruning.AT_ONCE", 1)  # or both of a pair may go together
    layers = assistant.lower_layers(NAME)
    sources = "q.weight", "q.bias", "k.weight", "k.bias", "v.weight", "v.bias"
    for name, weight in list(layers.weights.items()):
        if name.endswith(sources) or "intermediate" in name:
            layers.weights[name] = torch.cat([weight[:64]] * 2)
        elif name.endswith((".o.weight", ".output.dense.weight")):
            layers.weights[name] = weight[:, :128].contiguous()

    def read(layers, ids):
        return layers.read(Batch(ids, torch.arange(1, 3), torch.zeros(1, dtype=int)))

    def results(layers, ids):
        return ((means := read(layers, ids)[0]) * torch.randn_like(means)).sum()

    pruned = prune(layers, torch.randint(1000, 30_000, (2, 40, 12)), results, 0.5)
    assert [len(pruned[f"encoder.layer.{layer}.q.bias"]) for layer in range(3)] == [64] * 3
    save_file(arrays(pruned), tmp_path / "layers")
    encoder, text = Encoder(NAME, tmp_path / "layers"), "River banks were flooded."
    ids = torch.tensor([encoder.tokenizer.encode(text).ids])
    whole, exact = read(layers, ids), read(layers._replace(weights=pruned), ids)
    for in_int8, own, wanted in zip(encoder.encode([text], [[(0, 11)]]), exact, whole, strict=True):
        assert np.vecdot(unit(own.numpy()), unit(wanted.numpy())).min() > 0.999
        assert np.vecdot(unit(in_int8), unit(wanted.numpy())).min() > 0.99


def test_a_student_learns_even_a_teacher_who_is_always_wrong(glossary, tmp_path, monkeypatch):
    teacher = Disambiguator(inventory=GLOSSARY)
    lessons, unseen = teach(varied_corpus(150), teacher), teach(SENTENCES, teacher)
    lessons.context[:] *= -1
    monkeypatch.setattr(assistant, "EPOCHS", 60)
    monkeypatch.setattr("wsd_lib.training.pruning.AT_ONCE", 128)
    monkeypatch.setattr(student, "EPOCHS", 1)
    whole, lower = Encoder(NAME), assistant.lower_layers(NAME)
    save_file(arrays(lower.weights), tmp_path / "lower")
    exercises, reader = Exercises(glossary, whole, lessons), Encoder(NAME, tmp_path / "lower")
    head = assistant.Assistant(exercises, whole, reader).train(adaptor.plain_weights(whole.width))
    layers, weights = student.Student(exercises, reader, head).train(lower)
    assert sum(w.size for w in layers.values()) < 3_100_000
    monkeypatch.setattr(adaptor, "WEIGHTS", tmp_path)
    adaptor.save_weights(file := tmp_path / teacher.labeller.model.adaptor.name, weights, whole)
    save_file(layers, adaptor.layers_file(file))

    words = map(glossary.word_at, unseen.words.tolist())
    records = [
        Record(
            text, [Sentence(0, len(text), occurrences=[Occurrence(next(words), *s) for s in own])]
        )
        for text, own in zip(unseen.texts, unseen.spans, strict=True)
    ]
    scores, bounds = Contextual(glossary, NAME).score(records), glossary.candidates(unseen.words)[1]
    assert np.mean(argmax(scores, bounds) == argmax(-unseen.context, bounds)) > 0.8
