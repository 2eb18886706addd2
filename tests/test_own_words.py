"""How a glossary's words are found, by the parser and by look-up alike."""

import pytest
from helpers import write

from wsd_lib.inventory import load_inventory
from wsd_lib.text.analysis import Reader

ACRONYMS = ["FISH", "MAP", "CAT", "IT", "AA", "AS", "LLM", "LoRA", "C", "REST API", "SHELL"]
WORDS = ["commit", "deploy", "art", "instance", "branch", "can", "kubelet", "dataset", "shell"]


class NoUsage:
    def __init__(self, inventory):
        self.inventory = inventory

    def sentences_with(self, word):
        return 0

    def neighbours_of(self, word):
        return [set(), set()]


@pytest.fixture(scope="module", params=["parser", "look-up"])
def reader(request, tmp_path_factory):
    rows = [f"{term},n,s{at},meaning {at}" for at, term in enumerate(ACRONYMS + WORDS)]
    file = write(tmp_path_factory.mktemp("own") / "g.csv", "lemma,pos,sense,gloss", *rows)
    inventory = load_inventory(file)
    usage = NoUsage(inventory) if request.param == "look-up" else None
    return Reader(inventory, "en_core_web_sm", usage, inventory.names)


CASES = [
    ("We had fish, read the map and fed the cats.", []),
    ("Fish swim. Cats do not.", []),
    ("WE HAD FISH, READ THE MAP AND FED THE CATS.", []),
    ("We Had Fish And Read The Map", []),
    ("The FISH test and two CATs were done.", ["FISH", "CATs"]),
    ("Ask IT to reset it.", ["IT"]),
    ("It is as it was, and its lid is on.", []),
    ("IT IS AS IT WAS.", []),
    ("OUR LLMS NEED LORA.", ["LLMS", "LORA"]),
    ("Two AAs met the AAS, the LLM's maker and Lora.", ["AAs", "LLM"]),
    ("An LLM-based tool uses low-rank adaptation (LoRA).", ["LLM", "LoRA"]),
    ("A large language model(LLM) with ASR+LLM.", ["LLM", "LLM"]),
    ("Both REST APIs are up, so rest api calls wait.", ["REST APIs"]),
    ("Show the commits.", ["commits"]),
    ("Three deploys failed.", ["deploys"]),
    ("We deploy on Fridays.", ["deploy"]),
    ("The kubelets read a data-set.", ["kubelets", "data-set"]),
    ("You can open it.", []),
    ("It is written in C.", ["C"]),
    ("We use C#, C++ and Objective-C.", []),
    ("Take vitamin C.", []),
    ("See Appendix C for option c.", []),
    ("We built a state-of-the-art engine.", []),
    ("That is the state of the art.", []),
    ("The art gallery sells art.", ["art", "art"]),
    ("For instance, the branch of the oak broke.", ["branch"]),
    ("Restart the instance.", ["instance"]),
]


@pytest.mark.parametrize(("text", "expected"), CASES)
def test_which_of_a_glossarys_words_are_found(reader, text, expected):
    (record,) = reader.read([text])
    assert [text[found.start : found.end] for found in record.occurrences] == expected


def test_capitals_choose_among_a_words_senses(reader):
    small, capitals = reader.read(["Open a shell in the SHELL room."])[0].occurrences
    assert (small.excluded, capitals.excluded) == ((0,), (1,))


def test_the_filter_spares_sentences_that_only_have_an_acronyms_letters(reader):
    assert not reader.filter.passes("It is as big as a cat, and its map is flat.")
    assert reader.filter.passes("Ask IT.") and reader.filter.passes("Two AAs.")


def test_a_join_finds_the_users_words_beside_wordnets(tmp_path):
    rows = ["commit,a recorded set of changes in Git", "FISH,a test for genes", "C,a language"]
    glossary = write(tmp_path / "g.csv", "Term,Definition", *rows)
    reader = Reader(load_inventory(["wordnet", glossary]), "en_core_web_sm")
    texts = "Show the commits.", "They commit crimes.", "We use C#.", "Take vitamin C.", "Eat fish."
    found = [record.occurrences for record in reader.read(texts, inner=True)]
    assert [" ".join(one.word.name for one in own) for own in found] == [
        "show.v commit.n",
        "commit.v crime.n",
        "use.v",
        "take.v vitamin_c.n vitamin.n",
        "eat.v fish.n",
    ]
    fish = found[-1][-1]
    excluded = [reader.inventory.senses(fish.word)[at] for at in fish.excluded]
    assert [sense.spelling or sense.synset for sense in excluded] == ["pisces.n.02", "FISH"]
