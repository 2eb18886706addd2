"""What a corpus teaches that its labeller does not know: definitions, synonyms and topics."""

import csv
import random
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import GLOSSARY, mine_in_process, mine_plainly, rows_of, senses, write

from wsd_lib import Disambiguator
from wsd_lib.inventory import load_inventory
from wsd_lib.models.encoder import Encoder
from wsd_lib.rules.schemas import TABLE
from wsd_lib.settings import Settings, resolve_settings
from wsd_lib.tagging import deciding
from wsd_lib.text.english.definitions import long_form_at
from wsd_lib.text.parser import QuickAnalyser

FOREST, RADIO = "random forest", "radio frequency"
# Made-up words, of which the labeller can know nothing.
TOPICS = {
    FOREST: ["blick", "dax", "wug"],
    RADIO: ["fep", "zav", "tulver"],
    "rheumatoid factor": ["gorp", "snark", "mimsy"],
}
FILLERS = "result study table value group method paper case test report".split()  # noqa: SIM905


def abstracts(count=12, defined=True):
    rng = random.Random(0)

    def abstract(long_form, number):
        first, second, third = rng.sample(TOPICS[long_form], 3)
        filler = " and ".join(rng.sample(FILLERS, 4))
        name = f"{long_form} (RF)" if defined else long_form
        closing = f" Then RF met {third} {number} times." * defined
        return f"In {number} we used the {name} for {first}, {second}, {filler}.{closing}"

    others = [
        f"GPU number {n} gave a {' and a '.join(rng.sample(FILLERS, 5))}." for n in range(200)
    ]
    return [abstract(form, 2000 + n) for form in TOPICS for n in range(count)] + others


@pytest.fixture(scope="module")
def acronyms(tmp_path_factory):
    rows = f"RF,{FOREST}", f"RF,{RADIO}", "GPU,graphics processing unit", "FISH,a laboratory test"
    return write(tmp_path_factory.mktemp("acronyms") / "g.csv", "Acronym,Meaning", *rows)


@pytest.fixture(scope="module")
def taught(acronyms, tmp_path_factory):
    folder = tmp_path_factory.mktemp("taught")
    new = [f"A support vector machine (SVM) won race {n}." for n in range(3)]
    return mine_in_process(
        folder / "store", write(folder / "c.txt", *abstracts(), *new), inventory=acronyms
    )


@pytest.mark.parametrize(
    ("text", "long_form"),
    [
        ("We grow a Random Forest (@RF@) here", "Random Forest"),
        ("two random forests (@RFs@; Breiman)", "random forests"),
        ("the point of view (@POV@)", "point of view"),
        ("all lower and Low-Rank Adaptation (@LoRA@)", "Low-Rank Adaptation"),
        ("an Alzheimer's disease (@AD@) study", "Alzheimer's disease"),
        ("an @RF@ (radio frequency) coil", "radio frequency"),
        ("@RF@ stands for radio frequency in this text", "radio frequency"),
        ("our best model (@RF@)", None),
        ("@RF@ (see below)", None),
        ("a random forest, @RF@", None),
    ],
)
def test_definitions_in_a_text(text, long_form):
    before, short, after = text.split("@")
    assert long_form_at(before + short + after, len(before), len(before + short)) == long_form


def test_a_text_that_defines_a_term_has_settled_it(acronyms):
    tagger = Disambiguator(inventory=acronyms, keep_unlisted=True)

    def answers(text):
        return [(word.sense, word.source) for word in tagger.tag(text).words]

    settled = "The RF antenna sent a signal by radio. We call it Random Forests (RF)."
    assert answers(settled) == [(FOREST, "definition")] * 2
    assert answers("Rheumatoid factor (RF) rose. RF is a forest.") == [(None, "unlisted")] * 2
    both = "A random forest (RF) is one. RF won. Radio frequency (RF) is another. RF lost."
    assert [sense for sense, _ in answers(both)] == [FOREST, FOREST, RADIO, RADIO]
    # The glossary only describes this one, so the long form may well be it.
    assert answers("We ran fluorescence in situ hybridization (FISH).")[0][0] == "a laboratory test"


def test_only_what_the_table_leaves_open_is_encoded_or_parsed(taught, monkeypatch):
    tagger, read, parsed = Disambiguator(taught), [], []
    encode, analyse = Encoder.encode, QuickAnalyser.analyse
    sure, unsure = "The RF had blick, dax and wug.", "We like the RF."
    expected = [word.sense for text in (sure, unsure) for word in tagger.tag(text).words]

    def encoding(self, texts, spans=()):
        read.extend(texts)
        return encode(self, texts, spans)

    def analysing(self, sentences):
        parsed.extend(text for text, _ in sentences)
        analyse(self, sentences)

    monkeypatch.setattr(Encoder, "encode", encoding)
    monkeypatch.setattr(QuickAnalyser, "analyse", analysing)
    texts = [sure, unsure, "Nothing here is listed."]
    assert [w.sense for tagged in tagger.tag_many(texts) for w in tagged.words] == expected
    assert expected[0] == FOREST and (read, parsed) == ([unsure], [sure, unsure])
    monkeypatch.setattr(deciding, "SURE", float("inf"))
    assert tagger.tag(sure).words[0].sense == FOREST and read[-1] == sure


def test_definitions_set_the_shares(taught):
    shares = [r for r in rows_of(taught) if (r["kind"], r["lemma"]) == ("default", "rf")]
    assert {r["sense"] for r in shares} == {FOREST, RADIO, "none"}
    assert all(r["weight"] == pytest.approx(1 / 3, abs=0.02) for r in shares)
    assert {(r["basis"], r["count"]) for r in shares} == {("definitions", 24)}


@pytest.mark.parametrize("options", [{}, {"labeller": "none"}, {"config": "fast"}])
def test_the_table_knows_what_the_labeller_cannot(taught, options):
    tagger = Disambiguator(taught, **options)
    for long_form, words in TOPICS.items():
        found = senses(tagger.tag(f"With {words[0]} and {words[1]}, an RF is best."))
        assert found.get("RF") == (long_form if long_form in (FOREST, RADIO) else None)


def test_the_gloss_still_speaks_for_a_sense_that_the_corpus_lacks(acronyms, tmp_path):
    corpus = write(tmp_path / "c.txt", *(text for text in abstracts() if RADIO not in text))
    tagger = Disambiguator(mine_in_process(tmp_path / "store", corpus, inventory=acronyms))
    assert senses(tagger.tag("The antenna sends an RF signal to the receiver."))["RF"] == RADIO
    assert senses(tagger.tag("With blick and dax, an RF is best."))["RF"] == FOREST


def test_mentions_of_a_long_form_teach_topics_with_no_definition(acronyms):
    rows = mine_plainly(abstracts(defined=False), load_inventory(acronyms), Settings())
    taught = {(r["collocation"], r["sense"], r["basis"]) for r in rows if r["kind"] == "topic"}
    assert {("wug", FOREST, "synonyms"), ("fep", RADIO, "synonyms")} <= taught
    assert not {("wug", RADIO, "synonyms"), ("fep", FOREST, "synonyms")} & taught


def test_the_thesis_takes_nothing_from_the_corpus_but_collocations(acronyms):
    rows = mine_plainly(abstracts(), load_inventory(acronyms), resolve_settings("thesis"))
    assert {r["basis"] for r in rows} == {"labeller"} and "topic" not in {r["kind"] for r in rows}


def test_sense_vectors_add_to_the_rules_and_are_saved_with_a_tagger(taught, tmp_path, monkeypatch):
    monkeypatch.setattr(deciding, "SURE", float("inf"))  # or the rules alone would settle it

    def context(rules, **changes):
        config = Settings().updated({"rules": changes})
        (word,) = (
            Disambiguator(rules, config=config, keep_unlisted=True)
            .tag("We used an RF for blick, dax and wug.", True)
            .words
        )
        return {rival.sense: rival.context for rival in word.rivals}[FOREST]

    Disambiguator(taught).save(tmp_path / "saved")
    assert context(tmp_path / "saved") == context(taught) > context(taught, vectors=False) + 0.1


def test_what_a_share_or_a_rule_rests_on_is_shown(taught, wsd):
    shown = wsd("rules", "show", "RF", "--rules", taught).out
    assert shown.count("(from definitions)") == 3 and "topics: " in shown and "tulver" in shown
    explained = wsd("tag", "--text", "An RF with wug.", "--rules", taught, "--explain").out
    assert "definitions" in explained and "wug" in explained


def test_a_topic_can_be_pinned_and_blocked(taught, tmp_path):
    store = tmp_path / "store"
    Disambiguator(taught).save(store)
    write(
        store / "corrections.csv",
        "action,lemma,collocation,sense",
        f"pin,RF,kettle,{RADIO}",
        "block,RF,wug,",
    )
    tagger = Disambiguator(store)
    (pinned,) = tagger.tag("The RF with blick and dax boiled two kettles.").words
    assert (pinned.sense, pinned.source) == (RADIO, "correction")
    (word,) = tagger.tag("The RF with blick and wug.").words
    assert [rule.collocation for rule in word.evidence if rule.template == "topic"] == ["blick"]


def test_topic_rules_are_bounded(acronyms):
    rows = mine_plainly(
        abstracts(), load_inventory(acronyms), Settings().updated({"rules": {"topics": 3}})
    )
    own = {r["collocation"] for r in rows if (r["kind"], r["sense"]) == ("topic", FOREST)}
    assert len(own) == 4 and "*" in own


def test_suggestions_are_rows_of_a_glossary(taught, wsd, tmp_path):
    wsd("suggest", taught, "--out", out := tmp_path / "new.csv")
    rows = list(csv.DictReader(out.read_text().splitlines()))
    assert [(r["lemma"], r["gloss"], r["count"]) for r in rows] == [
        ("RF", "rheumatoid factor", "12"),
        ("SVM", "support vector machine", "3"),
    ]
    assert {"gorp", "snark"} <= set(rows[0]["typical_words"].split(", ")) and "(RF)" in rows[0][
        "examples"
    ]
    assert load_inventory(out).names == ["rf.n", "svm.n"]


def test_suggestions_follow_a_changed_glossary(taught, wsd, tmp_path):
    store = shutil.copytree(taught, tmp_path / "store")
    rows = "SVM,support vector machine", "GPU,graphics processing unit"
    terms = write(tmp_path / "g.csv", "Acronym,Meaning", *rows)
    mine_in_process(store, taught.with_name("c.txt"), inventory=terms)
    wsd("suggest", store, "--out", out := tmp_path / "new.csv")
    found = csv.DictReader(out.read_text().splitlines())
    named = {(r["lemma"], r["gloss"], r["count"]) for r in found if r["lemma"] != "GPU"}
    assert named == {("RF", long_form, "12") for long_form in TOPICS}


def test_a_meaning_with_no_long_form_is_suggested_by_its_typical_words(wsd, tmp_path):
    prey = "deer", "tapir", "pig", "fox", "goat", "monkey"
    corpus = write(tmp_path / "c.txt", *(f"The jaguar stalked a {p} in the jungle." for p in prey))
    terms = write(tmp_path / "g.csv", "Term,Definition", "jaguar,a car maker")
    wsd(
        "suggest",
        mine_in_process(tmp_path / "s", corpus, inventory=terms),
        "--out",
        tmp_path / "new.csv",
    )
    (row,) = csv.DictReader((tmp_path / "new.csv").read_text().splitlines())
    assert (row["lemma"], row["gloss"], row["count"]) == ("jaguar", "jungle, stalk", "6")


def test_a_table_fades_for_text_that_is_unlike_its_corpus(wordnet, tmp_path):
    """The corpus has every word, and those of computing above all. `mouse` is its device."""
    common = dict.fromkeys(["computer", "keyboard", "software", "cursor", "mouse"], 10_000)
    words = [*map(wordnet.word_at, range(30_000)), *(wordnet.word(w, "noun") for w in common)]
    rows = [
        {"lemma": w.lemma, "pos": w.pos, "sense": wordnet.senses(w)[-1].key, "origin": "mined"}
        | {"kind": "default", "template": "default", "collocation": w.lemma, "weight": 1.0}
        | dict.fromkeys(["count", "total"], common.get(w.lemma, 1))
        | {"score": 1.0}
        for w in set(words)
    ]
    pq.write_table(pa.Table.from_pylist(rows, TABLE), table := tmp_path / "table.parquet")
    taggers = Disambiguator(table), Disambiguator()

    def lift(text):
        """Return the log odds that the table adds to the device."""
        answers = (tagger.tag_many([text], explain=True) for tagger in taggers)
        mice = (w for (tagged,) in answers for w in tagged.words if w.lemma == "mouse")
        own, plain = (next(r.prior for r in w.rivals if "cursor" in r.gloss) for w in mice)
        return own - plain

    assert lift("The computer software reads the keyboard, and the mouse moves the cursor.") > 2
    foreign = "The old man said that he saw a mouse run past the house and go into the long grass."
    assert abs(lift(foreign)) < 0.1


@pytest.mark.parametrize(
    ("text", "sense"),
    [
        ("We saw the wug. It was by the bank.", "river"),
        ("It was by the bank. We left. We saw the dax.", "finance"),
        ("We saw the dax. The wug was by the bank.", "river"),
        ("We saw the wug. It was by the bank with the dax.", "finance"),
    ],
)
def test_with_no_labeller_the_sentences_around_a_word_count_too_but_less(text, sense, tmp_path):
    rows = [
        {"lemma": "bank", "pos": "noun", "sense": key, "collocation": topic, "origin": "mined"}
        | {"kind": "topic", "template": "topic"}
        | dict.fromkeys(["count", "total", "score", "weight"], 1)
        for topic, key in [("wug", "river"), ("dax", "finance")]
    ]
    pq.write_table(pa.Table.from_pylist(rows, TABLE), table := tmp_path / "table.parquet")
    tagger = Disambiguator(table, GLOSSARY, labeller="none")
    (answer,) = tagger.tag(text).words
    assert (answer.sense, [rule.sense for rule in answer.evidence]) == (sense, [sense])
    *_, last = tagger.tag_many(["The dax. The bank.", "A wug.", text])
    assert last.words == [answer]
