import csv
import io

import pytest
from helpers import GLOSSARY, write

from wsd_lib.errors import InputError
from wsd_lib.inventory import load_inventory
from wsd_lib.inventory.targets import read_targets
from wsd_lib.inventory.wordnet import nltk_reader

ROWS = list(csv.reader(GLOSSARY.read_text().splitlines()))


def saved(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def test_every_wordnet_key_resolves_to_its_synset_and_back(wordnet):
    reader, table = nltk_reader(), wordnet.sense_table.to_pydict()
    assert len(set(table["key"])) == len(table["key"]) == 206_941
    synsets = {synset.name(): synset for synset in reader.all_synsets()}
    for key, name, offset in zip(table["key"], table["synset"], table["offset"], strict=True):
        assert synsets[name].offset() == int(offset)
        assert key.partition("%")[0] in map(str.lower, synsets[name].lemma_names())
    offsets = dict(zip(table["key"], table["offset"], strict=True))
    assert (offsets["drive%1:04:03::"], offsets["bank%1:14:00::"]) == ("00572489", "08420278")
    assert wordnet.kind == "WordNet 3.0"


def test_satellites_and_terms_are_listed(wordnet):
    keys = [sense.key for sense in wordnet.senses(wordnet.word("soggy", "adjective"))]
    assert "soggy%5:00:00:wet:01" in keys
    assert [word.name for word in wordnet.lookup("Interest  Rate")] == ["interest_rate.n"]


@pytest.mark.parametrize(
    "text",
    [
        saved(ROWS, delimiter=";"),
        saved(ROWS, delimiter="\t", lineterminator="\n"),
        saved(ROWS, quoting=csv.QUOTE_ALL, lineterminator="\r"),
        "\ufeff" + saved(ROWS),
        saved([["Our glossary, 2026"], [], *ROWS[:3], ["", "", ""], *ROWS[3:], []]),
        saved(
            [[cell.upper() for cell in ROWS[0]], *([r[0].title(), "N", *r[2:]] for r in ROWS[1:])]
        ),
        saved([[f" {cell} " for cell in reversed(row)] for row in ROWS]),
    ],
)
def test_a_glossary_as_people_save_it(text, glossary, tmp_path):
    (tmp_path / "g.csv").write_bytes(text.encode())
    assert load_inventory(tmp_path / "g.csv").identity == glossary.identity


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["lemma,pos,sense", "a,n,1"], "lacks the column 'gloss'"),
        (["lemma,pos,sense,gloss", "a,n,1,x", "", "A,noun,1,y"], "Row 4 .* duplicate: row 2"),
        (["Title", "lemma,pos,sense,gloss", "a,n,1, "], "Row 3 .* empty gloss"),
        (["lemma,pos,sense,gloss", "a,pronoun,1,x"], "Row 2 .* 'pronoun'"),
        (["lemma,pos,sense,gloss", "a,n,1,x, and y"], "Row 2 .* 5 cells"),
        (["lemma,pos,sense,gloss,count", "a,n,1,x,many"], "count 'many'"),
        (["lemma,pos,sense,gloss"], "no rows"),
    ],
)
def test_a_faulty_glossary_is_named_by_row(lines, message, tmp_path):
    with pytest.raises(InputError, match=message):
        load_inventory(write(tmp_path / "g.csv", *lines))


def test_the_senseval_dictionary_with_its_quirks(tmp_path):
    entry = '<sense id="7" source="ws"synset="add" {}gloss="to join "add salt"; "add up""/>'
    bank = '<sense id="bank%1:14:00::" source="wn" synset="bank" gloss="(a lender & saver)"/>'
    lines = '<lexelt item="add.v">', entry, "</lexelt>", '<lexelt item="bank.n">', bank, "</lexelt>"
    write(tmp_path / "d.mapping.xml", "\n".join(lines).format('wn="add%2:30:00::" '))
    inventory = load_inventory(write(tmp_path / "d.xml", "\n".join(lines).format("")))
    (add,), (bank,) = (inventory.senses(inventory.require(w)[0]) for w in ("add", "bank"))
    assert (add.key, add.gloss, bank.gloss, bank.count) == ("7", "to join", "a lender & saver", 20)
    concept = inventory.concepts([add.concept])[0]
    assert add.count > 0 and concept.hypernyms and concept.examples[:2] == ["add salt", "add up"]


def test_targets(wordnet, tmp_path):
    path = write(tmp_path / "t.txt", "\ufeff# mine", " Bank.N ", "", "soggy", "interest rate")
    assert read_targets(path, wordnet) == ["bank.n", "interest_rate.n", "soggy.a"]
    with pytest.raises(InputError, match=r"Line 2 .* only as adjective"):
        read_targets(write(path, "bank", "creative.n"), wordnet)


@pytest.mark.parametrize("count", ["1200", '"1,200"', "1.200", "1 200", "1200.00", "1.2E+03"])
def test_counts_as_spreadsheets_write_them(count, tmp_path):
    path = write(tmp_path / "g.csv", "lemma,pos,sense,gloss,count", f"a,n,1,x,{count}")
    assert load_inventory(path).column("count").tolist() == [1200]
