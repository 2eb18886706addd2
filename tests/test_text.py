import gc
import os
import platform
import random
import shutil
import subprocess
import sys

import pytest
import spacy
from helpers import SENTENCES

from wsd_lib import Disambiguator
from wsd_lib.errors import InputError
from wsd_lib.inventory.names import PARTS_OF_SPEECH
from wsd_lib.models.spacy_models import spacy_model
from wsd_lib.rules.stored import pack
from wsd_lib.text.analysis import Reader
from wsd_lib.text.guessed_labels import GUESSED
from wsd_lib.text.occurrences import Occurrences
from wsd_lib.text.parser import QuickAnalyser
from wsd_lib.text.records import MAX_SENTENCE, split_record
from wsd_lib.text.stock import StockAnalyser
from wsd_lib.text.target_filter import TargetFilter


def analysed(tagger, *texts, inner=False):
    return [s for record in tagger.reader.read(texts, inner) for s in record.sentences]


@pytest.fixture(scope="module")
def reader(wordnet):
    """It parses, as mining's does."""
    return Reader(wordnet, "en_core_web_sm")


def collocations_of(reader, text, lemma):
    found = Occurrences(reader.read([text], inner=True))
    (at,) = [at for at, one in enumerate(found.each) if one.word.lemma == lemma]
    return pack(found)[at].as_py().split("\t")


def test_figure_3_9(reader):
    assert set(
        collocations_of(
            reader, "they were always getting into arguments about politics", "argument"
        )
    ) == {
        "left2:get into argument",
        "left1:into argument",
        "around:into argument about",
        "right1:argument about",
        "right2:argument about politics",
        "head:get -prep_into-> argument",
        "child:argument -case-> into",
        "child:argument -prep_about-> politics",
    }


def test_punctuation_is_removed_and_words_inside_terms_yield_rules(reader):
    found = collocations_of(reader, 'Police caught "the" bank robbers.', "bank")
    assert {"left2:catch the bank", "right1:bank robber"} <= set(found)


def test_tokenised_text_gives_the_same_collocations(reader):
    texts = "The nation's banks don't lend (much).", "The nation 's banks do n't lend ( much ) ."
    plain, tokenised = (collocations_of(reader, text, "bank") for text in texts)
    assert plain[:5] == tokenised[:5] and "right2:bank do not" in plain


@pytest.fixture(scope="module")
def small_pipeline(tmp_path_factory):
    with spacy_model("en_core_web_sm") as folder:
        return shutil.copytree(folder, tmp_path_factory.mktemp("spacy") / "pipeline")


def analysis_by(analyser, texts):
    records = list(map(split_record, texts))
    pairs = [(r.text[s.start : s.end], s) for r in records for s in r.sentences]
    analyser.analyse(pairs)
    return [(s.tokens, s.starts, s.heads, s.labels) for _, s in pairs]


def test_the_quick_analyser_agrees_with_stock_spacy(reader, small_pipeline):
    quick = reader.analyser
    stock = StockAnalyser(small_pipeline, reader.lexicon, ["ner", "lemmatizer"])
    assert isinstance(quick, QuickAnalyser)
    assert analysis_by(quick, SENTENCES) == analysis_by(stock, SENTENCES)


def test_guessed_labels_are_mostly_the_parsers(tagger, reader):
    own, parsed = (analysis_by(one.analyser, SENTENCES) for one in (tagger.reader, reader))
    assert [repr(one[:2]) for one in own] == [repr(one[:2]) for one in parsed]
    assert not any(heads for _, _, heads, _ in own)
    guess_for = {name: guess for guess, more in GUESSED.items() for name in (guess, *more)}
    agreed = [
        guess == guess_for.get(label, "")
        for (tokens, *_, guesses), (*_, labels) in zip(own, parsed, strict=True)
        for token, guess, label in zip(tokens, guesses, labels, strict=True)
        if token.pos in PARTS_OF_SPEECH
    ]
    assert sum(agreed) > 0.92 * len(agreed) > 100


def test_a_pipeline_with_other_weights_is_parsed(wordnet, small_pipeline, tmp_path):
    nlp = spacy.load(small_pipeline, exclude=["ner", "senter"])
    nlp.to_disk(tmp_path / "own")
    reader = Reader(wordnet, str(tmp_path / "own"), dependencies=False)
    (sentence,) = reader.read(["Geese have flown."])[0].sentences
    assert isinstance(reader.analyser, QuickAnalyser) and sentence.heads == [2, 2, 2, 2]


@pytest.mark.parametrize(
    ("text", "verbs"),
    [
        ("She has picked the book up.", ["pick_up", "pick"]),
        ("Did they turn the painted lamp off?", ["turn_off", "turn"]),
        ("They have a plan, and praised the build-up.", ["have", "praise"]),
    ],
)
def test_auxiliaries_and_parted_verbs_need_no_parse(tagger, text, verbs):
    (sentence,) = analysed(tagger, text, inner=True)
    found = [one.word.lemma for one in sentence.occurrences if one.word.pos == "verb"]
    assert not sentence.heads and found == verbs


def test_a_pipeline_of_another_architecture_is_run_as_it_is(wordnet, small_pipeline, tmp_path):
    nlp = spacy.load(small_pipeline, exclude=["ner", "lemmatizer", "senter"])
    nlp.replace_listeners("tok2vec", "tagger", ["model.tok2vec"])
    nlp.to_disk(tmp_path / "own")
    reader = Reader(wordnet, str(tmp_path / "own"))
    (sentence,) = reader.read(["Two geese  turned the radio off."])[0].sentences
    assert isinstance(reader.analyser, StockAnalyser) and sentence.labels[2] == "ROOT"
    reader.find([sentence], inner=True)
    assert [(o.word.name, o.start) for o in sentence.occurrences] == [
        ("goose.n", 4),
        ("turn_off.v", 11),
        ("turn.v", 11),
        ("radio.n", 22),
    ]
    spacy.blank("en").to_disk(tmp_path / "blank")
    with pytest.raises(InputError, match="gives no parts of speech"):
        Reader(wordnet, str(tmp_path / "blank"))


PARSER_SCORES = """
import numpy as np
from wsd_lib.inventory import load_inventory
from wsd_lib.text.analysis import Reader

model = Reader(load_inventory(), "en_core_web_sm").analyser._parser._pipes["parser"].model
linear, lower = model.get_ref("tok2vec").layers[-1], model.get_ref("lower")
rows = np.random.default_rng(0).normal(size=(41, linear.get_dim("nI"))).astype("f")
whole = lower.predict(linear.predict(rows))[1:]
for start, end in (0, 1), (3, 5), (7, 20), (1, 41):
    assert (lower.predict(linear.predict(rows[start:end]))[1:] == whole[start:end]).all()
"""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="these kernels are for x86")
@pytest.mark.parametrize("kernel", ["Haswell", pytest.param("Nehalem", marks=pytest.mark.slow)])
def test_no_product_of_the_parser_depends_on_its_batch(kernel):
    environment = os.environ | {"OPENBLAS_CORETYPE": kernel}
    script = "from wsd_lib.support.runtime import claim_process; claim_process()" + PARSER_SCORES
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)


@pytest.mark.parametrize(
    ("text", "lemmas"),
    [
        ("Two geese swam.", ["goose", "swim"]),
        ("The mice ate the loaves.", ["mouse", "eat", "loaf"]),
        ("Interest rates fell.", ["interest_rate", "fall"]),
        ("I saw a fox in it.", ["see", "fox"]),
        ("He may be at school, as she was.", ["school"]),
        ("They have been eating.", ["eat"]),
        ("She gave up and turned the radio off.", ["give_up", "turn_off", "radio"]),
        ("The blorptex hummed.", ["hum"]),
    ],
)
def test_which_words_are_found(tagger, text, lemmas):
    assert [word.lemma for word in tagger.tag(text).words] == lemmas


def test_sentences():
    text = 'Dr. Li paid $3.50 in the U.S. today. "Why?" he asked. It rained!'
    assert [text[s.start : s.end].strip() for s in split_record(text).sentences] == [
        "Dr. Li paid $3.50 in the U.S. today.",
        '"Why?" he asked.',
        "It rained!",
    ]


def test_sentences_cover_any_text():
    rng = random.Random(0)
    for _ in range(200):
        text = "".join(
            rng.choices(["a", "B c", ". ", "\n", " ", '"', "x" * 900], k=rng.randrange(30))
        )
        pieces = [text[s.start : s.end] for s in split_record(text).sentences]
        assert "".join("".join(pieces).split()) == "".join(text.split())
        assert all(piece.strip() and len(piece) <= MAX_SENTENCE for piece in pieces)


def test_the_target_filter_passes_all_that_the_finder_finds(tagger, wordnet):
    texts = [*SENTENCES, "Two geese swam.", "She gave the better e-mails up.", "INTEREST RATES"]
    texts += ["The church-goers sat in the back yard.", "Two bellringers sought re-election."]
    for text, sentence in zip(texts, analysed(tagger, *texts, inner=True), strict=True):
        for found in sentence.occurrences:
            assert TargetFilter(wordnet, [found.word.number], tagger.reader.lexicon).passes(text)
    bank = wordnet.word("bank", "noun").number
    assert not TargetFilter(wordnet, [bank], tagger.reader.lexicon).passes("A bankrupt embankment.")


def test_a_parser_that_is_loaded_anew_lets_go_of_the_old_ones_matrices(monkeypatch):
    def sessions():
        tagger.tag("The bank is open.")
        gc.collect()
        return sum(type(one).__name__ == "InferenceSession" for one in gc.get_objects())

    monkeypatch.setattr("wsd_lib.text.parser.MAX_VOCABULARY", 0)
    tagger = Disambiguator(labeller="none")
    assert sessions() >= sessions()
