import math
import random

import pytest
import spacy
from helpers import GLOSSARY, SENTENCES, senses, write

from wsd_lib import Disambiguator, WsdError
from wsd_lib.settings import Settings
from wsd_lib.tagging import stretches


def test_context_decides(tagger):
    text = "She paid the cheque into the bank. We fished from the muddy bank of the river."
    first, second = (word for word in tagger.tag(text).words if word.lemma == "bank")
    assert (first.sense, first.offset, second.sense) == (
        "bank%1:14:00::",
        "08420278",
        "bank%1:17:01::",
    )
    assert first.to_synset().name() == "depository_financial_institution.n.01"


def test_irregular_forms_and_terms(tagger):
    assert senses(tagger("Two geese swam."))["geese"] == "goose%1:05:00::"
    assert senses(tagger("Interest rates fell."))["Interest rates"] == "interest_rate%1:21:00::"


def test_a_word_with_no_sense_has_a_reason(tagger):
    unknown = tagger.tag_target("The blorptex hummed.", "blorptex")
    assert unknown.sense is None and "does not list the word 'blorptex'" in unknown.reason
    noun = tagger.tag_target("We hired a [creative].", pos="noun")
    assert noun.sense is None and "only as adjective" in noun.reason
    with pytest.raises(WsdError, match="Mark exactly one"):
        tagger.tag_target("no marks")


@pytest.mark.parametrize("labeller", ["contextual", "hrwe", "basile", "none"])
@pytest.mark.parametrize("text", ["zzq bank qqz", "bank"])
def test_no_context_gives_the_priors_choice(labeller, text):
    answer = Disambiguator(labeller=labeller).tag_target(text, "bank", "noun")
    assert (answer.sense, answer.source) == ("bank%1:17:01::", "prior")
    assert math.isfinite(answer.confidence) and 0 < answer.confidence < 1


@pytest.mark.parametrize("labeller", ["contextual", "hrwe"])
@pytest.mark.parametrize("order", ["abc", "cab"])
def test_row_order_only_breaks_ties(labeller, order, tmp_path):
    rows = [f"bank,n,{sense},a place for money" for sense in order]
    inventory = write(tmp_path / "g.csv", "lemma,pos,sense,gloss", *rows)
    closed = Settings().updated({"tagging": {"closed": True}})
    (word,) = Disambiguator(None, inventory, labeller, closed).tag(SENTENCES[0]).words
    assert (word.sense, word.confidence) == (order[0], pytest.approx(1 / 3, abs=1e-3))


def test_a_name_in_the_plural_keeps_its_own_entry(tagger):
    assert senses(tagger.tag("Run the Windows installer."))["Windows"] == "windows%1:10:00::"
    assert tagger.tag("The Americans won.").words[0].lemma == "american"


def test_a_glossarys_terms_are_found_even_where_they_look_like_names(tmp_path):
    rows = ["Spark,n,engine,a data engine", "Delta Lake,n,format,a table format", "pod,n,k,a unit"]
    inventory = write(tmp_path / "g.csv", "lemma,pos,sense,gloss", *rows)
    tagged = Disambiguator(inventory=inventory).tag("Apache Spark writes Delta Lake from two Pods.")
    assert senses(tagged) == {"Spark": "engine", "Delta Lake": "format", "Pods": "k"}


@pytest.mark.parametrize("config", ["default", "fast"])
def test_offsets_hold_in_any_text(config, mined):
    tagger, rng = Disambiguator(mined, config=config), random.Random(0)
    pieces = [
        "bank",
        " the bank ",
        "tower  crane",
        "\t",
        "\n",
        "\u00a0",
        "\U0001f600",
        "\ud83d",
        "\0",
        "e\u0301",
        ". ",
        "\u0130",
        "\x1c",
        "_",
        "-",
    ]
    texts = ["", " ", *("".join(rng.choices(pieces, k=rng.randrange(12))) for _ in range(150))]
    results = list(tagger.tag_many(texts))
    assert [tagged.text for tagged in results] == texts and sum(len(t.words) for t in results) > 50
    for tagged in results:
        assert all(tagged.text[word.start : word.end] == word.text for word in tagged.words)


def test_a_text_past_the_record_limit_is_tagged_whole(mined, monkeypatch):
    monkeypatch.setattr(stretches, "MAX_RECORD", 200)
    text = " ".join(SENTENCES[:16])
    assert len(list(stretches.stretches_of(text))) > 3
    words = Disambiguator(mined).tag(text).words
    assert [text[word.start : word.end] for word in words] == ["bank"] * 16


def test_pre_tokenised_words(tagger):
    answers = tagger.tag_words(["The", "interest", "rates", "fell", "."])
    assert [answer and answer.lemma for answer in answers] == [
        None,
        "interest_rate",
        "interest_rate",
        "fall",
        None,
    ]


def test_min_confidence_trades_coverage(tagger):
    every = tagger.tag(SENTENCES[4]).words
    sure = Disambiguator(min_confidence=0.7).tag(SENTENCES[4]).words
    assert sure == [word for word in every if word.confidence >= 0.7] and 0 < len(sure) < len(every)


def test_an_explanation_adds_up(mined):
    (word,) = Disambiguator(mined).tag("They sat on the muddy bank.", explain=True).words
    odds = [math.exp(r.prior + r.context + sum(w for _, w in r.rules)) for r in word.rivals]
    assert [o / sum(odds) for o in odds] == pytest.approx(
        [r.probability for r in word.rivals], abs=5e-3
    )
    assert word.rivals[0].sense == word.sense == "river" and "muddy bank" in dict(
        word.rivals[0].rules
    )


@pytest.mark.parametrize("options", [{"labeller": "none"}, {"config": "fast"}])
def test_the_table_alone_decides(options, mined):
    tagged = Disambiguator(mined, **options).tag("A wild crane met the crane operator.")
    assert [(word.sense, word.source) for word in tagged.words] == [
        ("bird", "rule"),
        ("machine", "rule"),
    ]


def test_a_notebook_shows_text_as_text(tagger):
    html = tagger.tag("<xmp> a bank </xmp> lends")._repr_html_()
    assert "<xmp>" not in html and "&lt;xmp&gt;" in html and "lend%2" in html


def test_the_spacy_component(store, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("wsd", config={"rules": str(store)})
    doc = nlp.make_doc("A wild crane flew to its nest past the tower crane by the muddy bank.")
    doc[-2]._.sense = "mine"
    doc = nlp(doc)
    assert [t._.sense for t in doc if t._.sense] == ["bird", "tower", "tower", "mine"]
    assert "wading" in doc[2]._.sense_gloss and doc[2]._.sense_evidence[0]["sense"] == "bird"
    expected = [[t._.sense for t in nlp(text)] for text in SENTENCES]
    nlp.to_disk(tmp_path / "pipeline")
    store.rename(tmp_path / "gone")
    docs = spacy.load(tmp_path / "pipeline").pipe(SENTENCES, n_process=2, batch_size=8)
    assert [[t._.sense for t in doc] for doc in docs] == expected


@pytest.mark.parametrize(
    ("annotation", "sense"),
    [
        ({"tags": ["DT", "NNS"]}, "bank%1"),
        ({"tags": ["DT", "VBZ"]}, "bank%2"),
        ({"tags": ["AT0", "VVZ"], "pos": ["DET", "VERB"]}, "bank%2"),
        ({"tags": ["DET", "VERB"]}, "bank%2"),
        ({"pos": ["DET", "NOUN"], "morphs": ["", "Number=Plur"]}, "bank%1"),
        ({"tags": ["AT0", "VVZ"]}, "bank%1"),  # tags that say nothing: the text is analysed anew
    ],
)
def test_the_component_reuses_the_pipelines_parse(annotation, sense, tagger):
    nlp = spacy.blank("en")
    component = nlp.add_pipe("wsd")
    component.disambiguator = tagger
    doc = spacy.tokens.Doc(
        nlp.vocab, ["some", "banks"], heads=[1, 1], deps=["det", "ROOT"], **annotation
    )
    assert component(doc)[1]._.sense.startswith(sense)


def test_the_wrong_inventory_is_refused(mined):
    with pytest.raises(WsdError, match="--inventory"):
        Disambiguator(mined, inventory="wordnet")
    assert (
        Disambiguator(mined / "rules.parquet").inventory.identity
        == Disambiguator(inventory=GLOSSARY).inventory.identity
    )
