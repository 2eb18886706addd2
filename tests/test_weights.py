"""`wsd train weights`, on a tiny folder of data."""

import json
import re

import numpy as np
import pyarrow as pa
import pytest
from helpers import GLOSSARY, SENTENCES, varied_corpus, write

from wsd_lib.cli import train
from wsd_lib.inventory import Inventory, load_inventory
from wsd_lib.labellers.calibration import calibration_for
from wsd_lib.labellers.contextual import adaptor
from wsd_lib.support.arrays import softmax
from wsd_lib.support.files import digest
from wsd_lib.text.analysis import Reader
from wsd_lib.text.english.weights import WEIGHTS
from wsd_lib.training.data import DataFolder
from wsd_lib.training.shipped import STEPS, guessed_labels, make_weights
from wsd_lib.training.shipped.job import ADAPTORS, Job
from wsd_lib.training.shipped.likelihood import Choices, fit

SENSES = {"finance": "bank%1:14:00::", "river": "bank%1:17:01::"}
# The example corpus has eight sentences for each sense of `bank`.
BANKS = list(zip(SENTENCES, [key for key in SENSES.values() for _ in range(8)], strict=False))


@pytest.fixture
def data(tmp_path):
    """Model-labelled uses of `bank` in both formats, and a little raw text."""
    folder, marked = tmp_path / "data", '<instance id="t{}" lemma="bank" pos="NOUN">bank</instance>'
    documents, instances = [], []
    for n, (text, _) in enumerate(BANKS):
        words = (marked.format(n) if w == "bank" else f"<wf>{w}</wf>" for w in text.split())
        documents.append(f"<text><sentence>{''.join(words)}</sentence></text>")
        context = text.replace("bank", "<head>bank</head>")
        instances.append(f'<instance id="t{n}"><context>It is so. {context}</context></instance>')
    keys = [f"t{n} {key}" for n, (_, key) in enumerate(BANKS)]
    glosses = dict(re.findall(r"bank,noun,(\w+),(.*),", GLOSSARY.read_text()))
    senses = [f'<sense id="{key}" gloss="{glosses[name]}"/>' for name, key in SENSES.items()]
    item = '<lexelt item="bank.n">'
    for name, lines in {
        "all-words/semeval2007.data.xml": ["<corpus>", *documents, "</corpus>"],
        "all-words/semeval2007.gold.key.txt": keys,
        "senseval3/EnglishLS.dictionary.xml": [item, *senses, "</lexelt>"],
        "senseval3/EnglishLS.train": [item, *instances, "</lexelt>"],
        "senseval3/EnglishLS.train.key": [f"bank.n {key}" for key in keys],
        "senseval3/thesis-targets.txt": ["bank.n"],
        "acronyms/glossary.csv": GLOSSARY.read_text().splitlines()[:3],
        "acronyms/tune.csv": ["lemma,text,sense", f'bank,"{SENTENCES[0]}",finance'],
        "corpora/leipzig/eng_news.txt": SENTENCES,
        "corpora/news-2011/0.txt": varied_corpus(30),
        "corpora/wikipedia/0.txt": varied_corpus(60, seed=1),
    }.items():
        write(folder / name, *lines)
    return folder


def calibrations(folder):
    return json.loads((folder / "calibration.json").read_text())


def changed(folder):
    shipped = calibrations(adaptor.WEIGHTS)
    return {
        (name, field)
        for name, own in calibrations(folder).items()
        for field, value in shipped[name].items()
        if own[field] != value
    }


def test_fitting_finds_the_weights_that_made_the_choices():
    rng, bounds = np.random.default_rng(0), np.arange(0, 30_001, 3)
    features = rng.normal(size=(30_000, 3))
    chances = softmax(features @ [2, 0.5, -1e-3], bounds).reshape(-1, 3)
    drawn = Choices(features, rng.multinomial(1, chances).ravel() > 0, bounds)
    np.testing.assert_allclose(fit([drawn], "all"), [2, 0.5, 0], atol=0.06)
    np.testing.assert_allclose(fit([drawn.merged(np.array([4, 1]))], "merged"), [0.5, 0], atol=0.03)
    assert fit([drawn], "fixed", fixed=1)[0] == 1


def test_a_step_fits_its_own_numbers_and_leaves_the_installed_ones(data, wsd, tmp_path):
    before, out = (digest(adaptor.WEIGHTS), calibration_for("contextual")), tmp_path / "out"
    command = "train", "weights", data, "--out", out, "--work", tmp_path / "work", "--only"
    assert "Did you mean 'student'" in wsd(*command, "students", code=2).err
    assert "`adaptors` first" in wsd(*command, "assistant", code=2).err
    assert "`assistant` first" in wsd(*command, "student", code=2).err
    report = wsd(*command, "contextual").err
    assert (digest(adaptor.WEIGHTS), calibration_for("contextual")) == before
    fields = "scale", "scale_alone", "prior", "others", "verbs"
    assert changed(out) == {(n, f) for n in ("contextual", ADAPTORS["default"]) for f in fields}
    assert min(map(float, re.findall(r"accuracy ([\d.]+)", report))) >= 0.75
    fitted = calibrations(out)["contextual"]
    verbs, others = (
        sum(weight for cues in fitted[kind].values() for weight in cues.values())
        for kind in ("verbs", "others")
    )
    assert verbs < 0.1 and verbs + others == pytest.approx(2, abs=0.01)  # the data has no verb


@pytest.mark.slow
def test_the_steps_make_every_weight_of_the_labellers(data, spark, tmp_path, monkeypatch):
    header, *rows = GLOSSARY.read_text().splitlines()
    rows[:2] = [
        row.replace(f",{name},", f",{key},") + example
        for row, (name, key), example in zip(rows, SENSES.items(), SENTENCES[::8], strict=False)
    ]
    rows += [f"{word},noun,{word},{SENTENCES[0]}," for word in ("loan", "shop", "boat", "fee")]
    small = write(tmp_path / "dictionary.csv", header, *rows)
    monkeypatch.setattr(train, "load_inventory", lambda: load_inventory(small))
    for module in ("wsd_lib.cli.train", "wsd_lib.labellers.gloss_model"):
        monkeypatch.setattr(f"{module}.trained_folder", lambda name, _: tmp_path / name)
    out = tmp_path / "out"
    job = Job(DataFolder(data), out, tmp_path / "work", train.run_command, small)
    make_weights(job, STEPS.keys() - {"labels", "readings"})  # which are not the labellers'
    names = calibrations(out)
    assert changed(out) >= {(name, field) for name in names for field in ("prior", "rules")}
    for name in ADAPTORS.values():
        new, shipped = (adaptor.load_weights(f / f"{name}.npz") for f in (out, adaptor.WEIGHTS))
        assert new.keys() == shipped.keys() and all(np.isfinite(a).all() for a in new.values())
        assert new["word_in"].shape == shipped["word_in"].shape
        assert not np.array_equal(new["word_in"], shipped["word_in"])


@pytest.mark.slow
def test_the_readings_are_fitted_on_wordnets_examples(data, wordnet, wsd, tmp_path, monkeypatch):
    table = wordnet.concept_table
    few = [own * (at % 100 == 0) for at, own in enumerate(table["examples"].to_pylist())]
    few = table.drop_columns("examples").append_column("examples", pa.array(few))
    monkeypatch.setattr(Inventory, "concept_table", few)
    wsd("train", "weights", data, "--out", tmp_path, "--work", tmp_path / "w", "--only", "readings")
    fitted = json.loads((tmp_path / "english/weights.json").read_text())
    assert fitted.keys() == WEIGHTS.keys()
    assert np.corrcoef([fitted[name] for name in WEIGHTS], list(WEIGHTS.values()))[0, 1] > 0.3


def test_the_guesser_of_labels_learns_the_parsers(data, wsd, tmp_path, monkeypatch):
    monkeypatch.setattr(guessed_labels, "STEPS", 200)
    wsd("train", "weights", data, "--out", tmp_path, "--work", tmp_path / "w", "--only", "labels")
    monkeypatch.setattr("wsd_lib.text.guessed_labels.FILE", tmp_path / "english/labels.npz")
    reader = Reader(load_inventory(), "en_core_web_sm", dependencies=False)
    (sentence,) = reader.read(["The bank manager approved a new loan."])[0].sentences
    assert not sentence.heads and sentence.labels[1:4] + sentence.labels[5:7] == [
        *("", "dobj", ""),
        *("amod", "dobj"),
    ]
