"""The thin layers through which `accurate` reads text."""

import numpy as np
import pytest
import torch
from helpers import GLOSSARY, SENTENCES
from safetensors.numpy import save_file
from small_models import small_model

from wsd_lib import Disambiguator
from wsd_lib.labellers.contextual import adaptor
from wsd_lib.models.encoder import Encoder
from wsd_lib.models.encoder_layout import TOKENIZER
from wsd_lib.models.encoder_weights import read_model, with_layers
from wsd_lib.support.arrays import unit
from wsd_lib.training import thinning
from wsd_lib.training.adaptor import tensors
from wsd_lib.training.course import Course, course_of
from wsd_lib.training.layers import published_layers

pytestmark = pytest.mark.usefixtures("one_torch_thread")


def layers_size(weights):
    return sum(w.size for name, w in weights.items() if name.startswith("encoder") and w.ndim == 2)


@pytest.mark.parametrize("family", ["bert", "mpnet"])
def test_thin_layers_learn_and_their_file_holds_them(family, tmp_path, monkeypatch):
    small_model(family, folder := tmp_path / "model")
    (folder / TOKENIZER).write_text("{}")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr("wsd_lib.training.thin_layers.RANK", 8)
    monkeypatch.setattr(thinning, "BATCH", 96)
    monkeypatch.setattr(thinning, "OBSERVED", 10)
    monkeypatch.setattr(thinning, "LEARNING_RATE", 1e-2)
    rng, name = np.random.default_rng(0), str(folder)
    senses = unit(rng.normal(size=(30, 64)).astype(np.float32))
    course = Course(list(rng.integers(3, 50, (2000, 8))), rng.integers(-1, 30, (50, 4)), senses)
    whole, teacher, head = published_layers(name), Encoder(name), adaptor.plain_weights(64)
    unseen, losses = rng.integers(3, 50, (100, 8)), []
    for steps in (2, 100):
        monkeypatch.setattr(thinning, "STEPS", steps)
        save_file(thinning.thin(whole, teacher, head, course), file := tmp_path / f"{steps}")
        weights = with_layers(read_model(folder)[1], file)
        thin = whole._replace(weights=tensors(weights))
        losses.append(float(thinning.Judge(teacher, head, course).loss(thin, unseen)))
    assert losses[1] < 0.85 * losses[0]
    share = layers_size(weights) / layers_size(read_model(folder)[1])
    assert share == pytest.approx(thinning.SHARE, abs=0.03)
    in_int8, exact = Encoder(name, file).run(unseen), thin.run(torch.tensor(unseen))
    assert np.vecdot(unit(np.array(in_int8)), unit(np.array(exact))).min() > 0.995


def test_a_piece_has_the_senses_of_its_word():
    tagger = Disambiguator(inventory=GLOSSARY)
    course = course_of(["The bank shut. The bank shut. It opened again."], tagger)
    tokenizer, bank = tagger.labeller.model.encoder.tokenizer, tagger.inventory.word("bank", "noun")
    assert [tokenizer.decode(text).count("bank shut") for text in course.texts].count(1) == 1
    rows = course.candidates[[tokenizer.token_to_id(piece) for piece in ("bank", "banks", "the")]]
    assert (rows >= 0).sum(axis=1).tolist() == [bank.size, bank.size, 0]
    senses = np.arange(bank.first, bank.first + bank.size)
    plain, adapted = np.split(tagger.labeller.sense_vectors(senses)[senses], 2, axis=1)
    np.testing.assert_allclose(course.senses[rows[0, : bank.size]], (plain + adapted) / 2)


@pytest.mark.slow
def test_the_shipped_thin_layers_read_as_the_whole_encoder_does():
    model = Disambiguator(inventory=GLOSSARY, config="accurate").labeller.model
    spans = [[(text.index("bank"), text.index("bank") + 4)] for text in SENTENCES[:16]]

    def words(encoder):
        means, tokens = encoder.encode(SENTENCES[:16], spans)
        return model.apply(adaptor.word_vectors, tokens, model.apply(adaptor.text_vectors, means))

    assert model.reader.identity != model.encoder.identity
    assert np.vecdot(words(model.reader), words(model.encoder)).mean() > 0.95
