import os
import random

import numpy as np
import pytest
import torch
from helpers import SENTENCES, write

from wsd_lib import Disambiguator, WsdError
from wsd_lib.inventory import load_inventory
from wsd_lib.labellers import gloss_model
from wsd_lib.labellers.embeddings import WordVectors
from wsd_lib.labellers.gloss_model import gloss_inputs, trained_folder
from wsd_lib.settings import Settings
from wsd_lib.support.arrays import unit
from wsd_lib.training.gloss_models import CHECKPOINT, Trainer

SYLLABLES = [a + b for a in "bdfgklmz" for b in "aeiou"]

pytestmark = pytest.mark.usefixtures("one_torch_thread")


@pytest.fixture
def lexicon(tagger, tmp_path):
    """A tiny lexicon in which a word's vector is the sum of its glosses' words."""
    rng, pick = np.random.default_rng(0), random.Random(0)
    vectors = {f"q{syllable}": rng.normal(size=12) for syllable in SYLLABLES[:20]}
    basic, rows = list(vectors), []
    for number, word in enumerate(f"x{a}{b}" for a in SYLLABLES for b in SYLLABLES[:20]):
        glosses = [pick.sample(basic, 2) for _ in range(1 + (number % 4 == 0))]
        vectors[word] = sum(vectors[part] for gloss in glosses for part in gloss)
        rows += [f"{word},n,s{at},{' '.join(gloss)}" for at, gloss in enumerate(glosses)]
    file = write(tmp_path / "v.txt", *(" ".join([w, *map(str, v)]) for w, v in vectors.items()))
    glossary = write(tmp_path / "g.csv", "lemma,pos,sense,gloss", *rows)
    return glossary, file, WordVectors(str(file), tagger.reader.lexicon)


@pytest.mark.parametrize("name", ["sgm", "mgm"])
def test_the_networks_learn_and_then_label(name, lexicon, tmp_path, monkeypatch):
    monkeypatch.setattr(gloss_model, "cache_folder", lambda: tmp_path)
    glossary, file, vectors = lexicon
    trainer = Trainer(
        inventory := load_inventory(glossary), vectors, name == "mgm", epochs=25, seed=0
    )
    folder = trained_folder(name, vectors)
    config = Settings().updated({"labeller": {"name": name, "vectors": str(file)}})
    with pytest.raises(WsdError, match=f"Run: wsd train {name}"):
        Disambiguator(inventory=glossary, config=config)
    trainer.train(folder)
    assert trainer.history[-1][0] < trainer.history[0][0] / 2

    held_out = [example for example in trainer.validation if len(example.glosses) == 1]
    glosses = [torch.from_numpy(gloss_inputs(vectors, e.glosses[0])) for e in held_out]
    learned = unit(trainer.network.glosses.read(glosses).detach().numpy())
    cosines = learned @ unit(gloss_inputs(vectors, [e.row for e in held_out])).T
    assert (cosines < cosines.diagonal()[:, None]).mean() > 0.8  # chance gives 0.5

    tagger = Disambiguator(inventory=glossary, config=config)
    words = map(inventory.word_at, range(40))
    right = [
        tagger.tag_target(f"{s.gloss} [{w.lemma}]").sense == s.key
        for w in words
        for s in inventory.senses(w)
    ]
    assert np.mean(right) > 0.8

    os.truncate(folder / gloss_model.NETWORK, 100)
    with pytest.raises(WsdError, match=f"is damaged. Run: wsd train {name}"):
        Disambiguator(inventory=glossary, config=config).tag_target("qba [xbaba]")


def test_an_interrupted_training_ends_where_a_whole_one_does(lexicon, tmp_path, monkeypatch):
    whole, broken, resumed, afresh = (
        Trainer(load_inventory(lexicon[0]), lexicon[2], True, 3, 0) for _ in range(4)
    )
    whole.train(tmp_path / "whole")
    epoch, seen = Trainer._epoch, []

    def interrupted_once(trainer, number):
        seen.append(number)
        if seen == [0, 1]:
            raise KeyboardInterrupt
        return epoch(trainer, number)

    monkeypatch.setattr(Trainer, "_epoch", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        broken.train(tmp_path / "broken")
    resumed.train(tmp_path / "broken")
    assert seen == [0, 1, 1, 2] and np.allclose(resumed.history, whole.history)
    os.truncate(tmp_path / "broken" / CHECKPOINT, 100)
    afresh.train(tmp_path / "broken")
    assert seen[4:] == [0, 1, 2] and np.allclose(afresh.history, whole.history)


def test_vectors_never_replace_their_corpus(wsd, tmp_path):
    corpus = write(tmp_path / "corpus.txt", *SENTENCES)
    assert "is an input" in wsd("train", "vectors", corpus, "--out", corpus, code=2).err
    assert corpus.read_text().splitlines() == SENTENCES
