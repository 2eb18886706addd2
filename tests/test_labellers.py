import random

import numpy as np
import pytest
from helpers import scores_of, write

from wsd_lib import Disambiguator
from wsd_lib.errors import InputError
from wsd_lib.labellers.embeddings import WordVectors
from wsd_lib.labellers.gloss_model import telling_words
from wsd_lib.labellers.overlap import top_words
from wsd_lib.settings import Settings

WORDS = [f"z{a}{b}" for a in "bcdfg" for b in "aeiou"]


def test_figure_3_4():
    words = np.array(["method", "value", "pass", "variable", "call"])
    relevance = np.array(
        [
            [0.7, 0.1, 0.5, 0.6, 0.3],
            [0.5, 0.5, 0.8, 0.9, 0.4],
            [0.3, 0.5, 0.2, 0.4, 0.4],
            [0.5, 0.8, 0.6, 0.3, 0.4],
        ]
    )
    chosen = [set(words[row]) for row in top_words(relevance, np.ones((4, 5), bool), 3)]
    assert chosen == [
        {"method", "pass", "variable"},
        {"method", "pass", "variable"},  # `method` ties with `value`, which the figure takes
        {"value", "variable", "call"},
        {"method", "value", "pass"},
    ]


@pytest.mark.parametrize("name", ["basile", "hrwe"])
@pytest.mark.parametrize("seed", range(3))
def test_batched_labellers_match_the_plain_equations(name, seed, tmp_path):
    rng = random.Random(seed)
    vectors = {word: np.array([rng.randint(-99, 99) for _ in range(8)], float) for word in WORDS}
    glosses = [rng.choices(WORDS, k=rng.randint(1, 5)) for _ in range(4)]
    window, relevant = rng.randint(2, 6), rng.randint(1, 4)
    file = write(tmp_path / "v.txt", *(" ".join([w, *map(str, v)]) for w, v in vectors.items()))
    rows = [f"bank,n,s{at},{' '.join(gloss)}" for at, gloss in enumerate(glosses)]
    options = {"name": name, "vectors": str(file), "window": window, "relevant": relevant}
    tagger = Disambiguator(
        inventory=write(tmp_path / "g.csv", "lemma,pos,sense,gloss", *rows),
        config=Settings().updated({"labeller": options}),
    )

    def cosine(a, b):
        return a @ b / np.linalg.norm(a) / np.linalg.norm(b)

    def plain(left, right, gloss):
        sense = np.mean([vectors[word] for word in gloss], axis=0)
        context = [vectors[word] for word in left[-window:] + right[:window]]
        if name == "hrwe":
            context = sorted(context, key=lambda word: -cosine(word, sense))[:relevant]
        return cosine(np.mean(context, axis=0), sense)

    sides = [[rng.choices(WORDS, k=rng.randint(1, 9)) for _ in "lr"] for _ in range(20)]
    texts = [" ".join([*left, "the bank of", *right]) for left, right in sides]
    expected = [[plain(left, right, gloss) for gloss in glosses] for left, right in sides]
    np.testing.assert_allclose(scores_of(tagger, texts), expected, atol=1e-4)


def test_a_long_sentence_is_windowed_not_cut_off(tagger):
    filler = "1,2;" * 300
    for ending, sense in [
        ("fished from the muddy river", "bank%1:17:01::"),
        ("got a loan from the savings", "bank%1:14:00::"),
    ]:
        assert tagger.tag_target(f"{filler} we {ending} [bank]").sense == sense


def test_gloss_expansion_changes_the_sense_vectors(wordnet):
    bank = wordnet.word("bank", "noun")
    rows = []
    for expand in ([], ["hypernyms"], ["hyponyms"], ["synonyms"]):
        config = Settings().updated({"labeller": {"name": "hrwe", "expand": expand}})
        rows.append(
            Disambiguator(config=config).labeller.sense_vectors(np.array([bank.first + 1]))[
                bank.first + 1
            ]
        )
    assert len({row.tobytes() for row in rows}) == 4


def test_a_transformer_as_the_word_vectors():
    options = {"name": "hrwe", "vectors": f"encoder:{Settings().labeller.encoder}"}
    tagger = Disambiguator(config=Settings().updated({"labeller": options}))
    assert (
        tagger.tag_target("The [bank] lends money and accepts deposits.").sense == "bank%1:14:00::"
    )


def test_pelevinas_filter_keeps_the_words_that_tell_senses_apart():
    words = np.array([[0.7, 0.7], [1.0, 0.0], [0.5, 0.6], [0.1, 0.9]])
    assert telling_words(np.eye(2), words, 2).tolist() == [1, 3]


def test_a_file_that_holds_no_vectors_is_refused(tagger, tmp_path):
    with pytest.raises(InputError, match="no word2vec, GloVe or fastText file"):
        WordVectors(str(write(tmp_path / "v.txt", "just some prose")), tagger.reader.lexicon)
