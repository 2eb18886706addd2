import random
from collections import Counter

import numpy as np
import pytest
from helpers import varied_corpus

from wsd_lib import Disambiguator
from wsd_lib.rules import index
from wsd_lib.rules.templates import DEFAULT, TOPIC
from wsd_lib.tagging.matching import Matcher
from wsd_lib.text.english.patterns import arcs_of
from wsd_lib.text.occurrences import Occurrences
from wsd_lib.text.records import PUNCTUATION

WINDOWS = {"left2": (2, 0), "left1": (1, 0), "around": (1, 1), "right1": (0, 1), "right2": (0, 2)}


def collocations(sentence, found):
    """Spell out one occurrence's templates and collocations, a token at a time."""
    tokens, word, own = sentence.tokens, found.word.lemma, range(found.first, found.last + 1)
    before, after = (
        [token.lemma for token in side if token.pos != PUNCTUATION]
        for side in (tokens[: own.start], tokens[own.stop :])
    )
    for name, (left, right) in WINDOWS.items():
        if left <= len(before) and right <= len(after):
            yield name, " ".join([*before[len(before) - left :], word, *after[:right]])
    for head, label, child in arcs_of(sentence):
        if child in own and head not in own:
            yield "head", f"{tokens[head].lemma} -{label}-> {word}"
        if head in own and child not in own:
            yield "child", f"{word} -{label}-> {tokens[child].lemma}"


@pytest.mark.parametrize("seed", range(3))
def test_the_index_matches_what_a_scan_of_the_table_does(mined, seed, monkeypatch):
    tagger, rng = Disambiguator(mined), random.Random(seed)
    texts = varied_corpus(60, seed)
    texts += [" ".join(rng.sample(own, len(own) - 1)) for own in map(str.split, texts)]
    found, rows = Occurrences(tagger.reader.read(texts)), tagger.table.rows.to_pylist()
    rules = [(n, row) for n, row in enumerate(rows) if row["template"] not in (DEFAULT, TOPIC)]
    expected = Counter()
    for owner, (one, at) in enumerate(zip(found.each, found.sentence, strict=True)):
        seen = set(collocations(found.sentences[at], one))
        expected.update(
            (owner, number)
            for number, row in rules
            if (row["lemma"], row["pos"]) == (one.word.lemma, one.word.pos)
            and (row["template"], row["collocation"]) in seen
        )
    monkeypatch.setattr(index, "PATIENCE", index.CALL + len(found))
    matcher = Matcher(tagger.table, [*WINDOWS, "head", "child"], str.split)
    for matches in matcher.rules(found), matcher.rules(found):  # its own words' index, the whole
        assert Counter(map(tuple, np.c_[matches.owners, matches.rows].tolist())) == expected
    assert len({rows[number]["template"] for _, number in expected}) > 4
