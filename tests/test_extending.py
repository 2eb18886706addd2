"""A template and a labeller, each added from outside the package."""

import numpy as np
from helpers import GLOSSARY, SENTENCES, mine_in_process, rows_of, senses, write

from wsd_lib import Disambiguator
from wsd_lib.labellers import LABELLERS, Labeller
from wsd_lib.rules.templates import TEMPLATES, Template
from wsd_lib.settings import Settings


def opening_word(scene):
    return np.arange(len(scene.found)), [scene.lemmas[scene.openings]]


class LastSense(Labeller):
    def __init__(self, inventory, lexicon=None, settings=None):
        self.inventory = inventory

    def score_records(self, records):
        found = [one for record in records for one in record.occurrences if one.needs_scores]
        return [np.arange(one.word.size, dtype=np.float32) for one in found]


def test_a_new_template_is_mined_matched_and_corrected(monkeypatch, tmp_path):
    monkeypatch.setitem(TEMPLATES, "opening", Template("word", "^{} ... {word}", opening_word))
    config = Settings().updated({"rules": {"templates": ["opening"]}})
    texts = [f"Quack {text}" for text in SENTENCES[8:16]] + SENTENCES[:8]
    store = mine_in_process(
        tmp_path / "s", write(tmp_path / "c.txt", *texts), inventory=GLOSSARY, config=config
    )
    rules = {(r["template"], r["collocation"], r["sense"]) for r in rows_of(store)}
    assert ("opening", "^quack ... bank", "river") in rules
    assert senses(Disambiguator(store, labeller="none").tag("Quack went the bank.")) == {
        "bank": "river"
    }
    write(
        store / "corrections.csv",
        "action,lemma,collocation,sense",
        "pin,bank,^quack ... bank,finance",
    )
    assert senses(Disambiguator(store).tag(texts[0])) == {"bank": "finance"}


def test_a_new_labeller_tags_as_an_instance_and_mines_by_name(glossary, monkeypatch, tmp_path):
    assert senses(Disambiguator(labeller=LastSense(glossary)).tag(SENTENCES[0])) == {
        "bank": "river"
    }
    monkeypatch.setitem(LABELLERS, "last", LastSense)
    store = mine_in_process(
        tmp_path / "s",
        write(tmp_path / "c.txt", *SENTENCES[:8]),
        inventory=GLOSSARY,
        labeller="last",
    )
    assert [r["sense"] for r in rows_of(store) if r["kind"] == "default" and r["count"]] == [
        "river"
    ]
    assert senses(Disambiguator(store).tag(SENTENCES[0])) == {"bank": "river"}
