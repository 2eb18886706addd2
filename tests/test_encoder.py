import json
import multiprocessing
import random
from threading import Event

import numpy as np
import pytest
import torch
import transformers
from helpers import SENTENCES

from wsd_lib.errors import InputError
from wsd_lib.models.encoder import Encoder
from wsd_lib.models.encoder_layout import LONGEST
from wsd_lib.models.products import Multiplier
from wsd_lib.models.sessions import open_session
from wsd_lib.models.transformer_graph import write_graph
from wsd_lib.settings import Settings
from wsd_lib.support.arrays import unit


@pytest.fixture(scope="module")
def encoder():
    return Encoder(Settings().labeller.encoder)


def small_model(family, folder):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(
        family,
        vocab_size=50,
        hidden_size=64,
        intermediate_size=128,
        num_attention_heads=4,
        num_hidden_layers=6,
    )
    model = transformers.AutoModelForMaskedLM.from_config(config).eval()
    with torch.no_grad():  # or else every bias would be zero, and every scale one
        for weights in model.parameters():
            weights += 0.1 * torch.randn_like(weights)
    model.save_pretrained(folder)
    return model.base_model


@pytest.mark.parametrize("family", ["bert", "mpnet", "roberta", "xlm-roberta"])
def test_the_graph_computes_what_transformers_does(family, tmp_path):
    model = small_model(family, tmp_path)
    ids = np.random.default_rng(0).integers(3, 50, (2, LONGEST))
    with torch.no_grad():
        states = np.array(model(torch.tensor(ids), output_hidden_states=True).hidden_states)
    write_graph(tmp_path, tmp_path / "float.onnx", quantised=False)
    write_graph(tmp_path, tmp_path / "int8.onnx", quantised=True)

    def run(name):
        return np.array(open_session(tmp_path / f"{name}.onnx").run(None, {"ids": ids}))

    np.testing.assert_allclose(run("float"), states[[6, 2, 4]], atol=5e-3)
    assert np.vecdot(unit(run("int8")), unit(states[[6, 2, 4]])).min() > 0.995


def test_a_model_of_another_kind_is_refused(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "gpt2"}))
    with pytest.raises(InputError, match=r"has no model\.safetensors or tokenizer\.json"):
        Encoder(str(tmp_path))
    with pytest.raises(InputError, match=r"of the type bert, .* not gpt2"):
        write_graph(tmp_path, tmp_path / "model.onnx", quantised=True)


@pytest.mark.parametrize("seed", range(3))
def test_texts_of_one_length_do_not_affect_each_other(encoder, seed):
    rng = random.Random(seed)
    words = ["bank", "river", "money", "the", "!", "zygomatic", "7"]
    texts = [" ".join(rng.choices(words, k=rng.choice([1, 4, 5, 30, 210]))) for _ in range(40)]
    spans = [[(0, 1), (0, min(len(text), 12))][: rng.randint(0, 2)] for text in texts]
    alone = [encoder.encode([text], [own]) for text, own in zip(texts, spans, strict=True)]
    for together, apart in zip(encoder.encode(texts, spans), zip(*alone, strict=True), strict=True):
        assert together.tolist() == np.concatenate(apart).tolist()


@pytest.mark.parametrize("seed", range(3))
def test_expecting_texts_changes_no_vector(seed):
    rng, encoder = random.Random(seed), Encoder(Settings().labeller.encoder)
    words = ["bank", "river", "money", "the", "zygomatic"]
    texts = [" ".join(rng.choices(words, k=rng.choice([1, 4, 30, 210]))) for _ in range(40)]
    spans = [[(0, 3)]] * len(texts)
    plain = encoder.encode(texts, spans)
    for _ in range(3):  # some twice, some never, and some too long ago
        encoder.expect([*rng.choices(texts, k=15), "never asked for"])
    assert all(map(np.array_equal, encoder.encode(texts, spans), plain))


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_a_forked_process_does_not_wait_for_its_parents_threads(monkeypatch):
    encoder, began, may_end = Encoder(Settings().labeller.encoder), Event(), Event()
    plain = encoder.encode(SENTENCES)[0]
    with monkeypatch.context() as patch:
        patch.setattr(encoder, "_run_in_windows", lambda _: began.set() or may_end.wait())
        encoder.expect(SENTENCES)
    began.wait()

    def check():
        assert np.array_equal(encoder.encode(SENTENCES)[0], plain)

    (child := multiprocessing.get_context("fork").Process(target=check, daemon=True)).start()
    may_end.set()
    child.join(60)
    assert child.exitcode == 0


def test_matrices_that_share_memory_or_follow_in_it_are_told_apart():
    rng, multiply = np.random.default_rng(0), Multiplier()
    rows = rng.normal(size=(5, 8))
    for _ in range(5):
        square = rng.normal(size=(8, 8)).astype(np.float32)
        for matrix in square, square.T, square[:, :3], square[:, 3:6]:
            np.testing.assert_allclose(multiply(rows, matrix), rows @ matrix, atol=1e-5)


@pytest.mark.parametrize(
    "shape", [(384, 256), (1152, 256), (256, 384), (32, 384), (384, 1), (1, 7)]
)
def test_a_row_of_a_product_does_not_depend_on_the_others(shape):
    rng, multiply = np.random.default_rng(0), Multiplier()
    rows, matrix = (rng.normal(size=own).astype(np.float32) for own in ((300, shape[0]), shape))
    whole = multiply(rows, matrix)
    np.testing.assert_allclose(whole, rows @ matrix, atol=1e-3)
    for size in (*range(1, 40), 127, 256):
        chosen = rng.permutation(300)[:size]
        assert np.array_equal(multiply(rows[chosen], matrix), whole[chosen]), size


def test_a_span_is_the_mean_of_its_pieces(encoder):
    _, (both, first, second, blank) = encoder.encode(
        [f"river bank {SENTENCES[0]}"], [[(0, 10), (0, 5), (6, 10), (5, 6)]]
    )
    np.testing.assert_allclose(both, (first + second) / 2, atol=1e-6)
    assert first.any() and not blank.any()
