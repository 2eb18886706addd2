"""When tagging parses."""

import shutil

import pytest
from helpers import SENTENCES, mine_in_process, write

from wsd_lib import Disambiguator
from wsd_lib.settings import Settings


@pytest.mark.parametrize(
    ("changes", "applies"),
    [
        ({}, False),
        ({"tagging": {"dependencies": True}}, True),
        ({"tagging": {"combine": "rules-first"}}, True),
        ({"labeller": {"name": "none"}}, True),
        ({"labeller": {"name": "none"}, "tagging": {"dependencies": False}}, False),
    ],
)
def test_a_wordnets_dependency_rules_apply_only_where_they_pay(changes, applies, robbed):
    tagger = Disambiguator(robbed, config=Settings().updated(changes))
    answer = tagger.tag_target("They robbed the old [bank].")
    assert ("rob -dobj-> bank" in [rule.collocation for rule in answer.evidence]) == applies
    assert tagger.reader.analyser.parses == applies


def test_a_pinned_dependency_is_parsed_for_with_a_wordnet(robbed, tmp_path):
    store = shutil.copytree(robbed, tmp_path / "store")
    header = "action,lemma,pos,collocation,sense"
    write(store / "corrections.csv", header, "pin,bank,,rob -dobj-> bank,bank%1:17:01::")
    answer = Disambiguator(store).tag_target("They robbed the old [bank].")
    assert (answer.sense, answer.source) == ("bank%1:17:01::", "correction")


@pytest.fixture(scope="module")
def robbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("robbed")
    robberies = [f"Gunmen robbed a bank of its cash on day {day}." for day in range(6)]
    corpus = write(folder / "corpus.txt", *robberies, *SENTENCES)
    targets = write(folder / "targets.txt", "bank.n")
    config = Settings().updated({"rules": {"informative_only": False}})
    return mine_in_process(folder / "store", corpus, targets=targets, config=config)
