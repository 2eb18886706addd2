import random

import pytest
from helpers import write

from wsd_lib import Disambiguator
from wsd_lib.settings import Settings

TEXT, FRUIT = "She wanted a [date].", "date%1:13:00::"
FRUITS = {"apple": "apple%1:13:00::", "fig": "fig%1:13:00::", "plum": "plum%1:13:00::"}
TIMES = {"day": "day%1:28:00::", "year": "year%1:28:01::", "hour": "hour%1:28:00::"}


def chance_of_fruit(folder, *slots, seed=0, config=None):
    """Tag `TEXT` under a table with a rule for each filler of each (template, pattern, fillers)."""
    rows = [
        f"{lemma},noun,dependency,{template},{pattern.format(lemma)},{sense},5,5,1,0,mined"
        for template, pattern, fillers in (*slots, ("head", "spend -dobj-> {}", TIMES))
        for lemma, sense in fillers.items()
    ]
    random.Random(seed).shuffle(rows)
    header = "lemma,pos,kind,template,collocation,sense,count,total,score,weight,origin"
    tagger = Disambiguator(write(folder / "rules.csv", header, *rows), config=config)
    rivals = tagger.tag_target(TEXT, explain=True).rivals
    return next(rival.probability for rival in rivals if rival.sense == FRUIT)


def test_other_words_rules_lend_their_senses(tmp_path):
    fruits = "head", "want -dobj-> {}", FRUITS
    chance = chance_of_fruit(tmp_path, fruits)
    assert chance > 2 * chance_of_fruit(tmp_path)
    assert chance == chance_of_fruit(tmp_path, fruits, seed=1)


@pytest.mark.parametrize(
    "slot",
    [
        ("head", "eat -dobj-> {}", FRUITS),  # another verb
        ("head", "want -nsubj-> {}", FRUITS),  # another relation
        ("child", "{} -det-> a", FRUITS),  # a function word
        ("head", "want -dobj-> {}", {"date": FRUIT}),  # its own rule, which has its own weight
    ],
)
def test_what_is_no_analogy(slot, tmp_path):
    assert chance_of_fruit(tmp_path, slot) == chance_of_fruit(tmp_path)


@pytest.mark.parametrize(
    "changes", [{"tagging": {"combine": "rules-first"}}, {"rules": {"templates": ["left1"]}}]
)
def test_settings_that_leave_analogies_out(changes, tmp_path):
    config, fruits = Settings().updated(changes), ("head", "want -dobj-> {}", FRUITS)
    assert chance_of_fruit(tmp_path, fruits, config=config) == chance_of_fruit(tmp_path)
