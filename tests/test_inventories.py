import csv
import io
import random
import shutil

import openpyxl
import pytest
from helpers import GLOSSARY, write

from wsd_lib.errors import InputError
from wsd_lib.inventory import load_copies, load_inventory
from wsd_lib.inventory.targets import read_targets
from wsd_lib.inventory.wordnet import nltk_reader

ROWS = list(csv.reader(GLOSSARY.read_text().splitlines()))


def saved(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def listed(inventory, field="key"):
    """Return a field of each word's senses, by the word's name."""
    words = map(inventory.word_at, range(len(inventory.names)))
    return {w.name: [getattr(sense, field) for sense in inventory.senses(w)] for w in words}


@pytest.fixture
def sheet(tmp_path):
    return lambda *lines: load_inventory(write(tmp_path / "g.csv", *lines))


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
        saved([ROWS[0], *([row[0].upper(), *row[1:]] for row in ROWS[1:])]),
        saved([*ROWS, *ROWS[1:4]]),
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
        ([], "is empty"),
        (["bank;a lender, or a saver", "crane;a bird, or a machine"], "';' may be its separator"),
        (['<?xml version="1.0"?>', '<terms a="1,2"/>'], "is not SKOS"),
        (["Term", "bank"], "lacks the column 'gloss'"),
        (["Term,POS", "bank,noun"], "lacks the column 'gloss'"),
        (["bank,a lender", "crane,a bird, or a machine"], "comma needs quotes"),
        (["Term,Definition,Definition", "a,x,y"], "two columns named 'definition'"),
        (["Term,Definition", ",a lender"], "Row 2 .* empty lemma"),
        (["Term,Definition", *(f"bank,sense {n}" for n in range(1001))], "limit of 1000 senses"),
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


def test_a_comment_leaves_a_targets_own_hash_sign_alone(tmp_path):
    glossary = write(tmp_path / "g.csv", "term,definition", "C,a language", "C#,a later one")
    targets = write(tmp_path / "t.txt", "C#  # not C", "C#\t# after a tab")
    assert read_targets(targets, load_inventory(glossary)) == ["c#.n"]


@pytest.mark.parametrize("count", ["1200", '"1,200"', "1.200", "1 200", "1200.00", "1.2E+03"])
def test_counts_as_spreadsheets_write_them(count, tmp_path):
    path = write(tmp_path / "g.csv", "lemma,pos,sense,gloss,count", f"a,n,1,x,{count}")
    assert load_inventory(path).column("count").tolist() == [1200]


LENDER, BIRD = "a business that lends money", "a tall bird that wades in marshes"
TWO = [["bank", LENDER], ["crane", BIRD]]


@pytest.mark.parametrize(
    "rows",
    [
        [["Term", "Definition"], *TWO],
        [["TITLE", "Meaning"], *TWO],
        [["Acronyms", "Description"], *TWO],
        [["Business term", "Definition (draft)"], *TWO],
        [["Term", "What it means"], *TWO],
        [["Jargon", "In plain English"], *TWO],
        [["Our terms", "with definitions"], ["Term", "Definition"], *TWO],
        [["Term ID", "Term", "Definition"], *([n, *row] for n, row in enumerate(TWO))],
        [["Term", "Definition"], ["B", ""], TWO[0], ["C", ""], TWO[1]],
        [["Term", "Definition"], ["---", "---"], *TWO],
        [["Term", "POS", "Definition"], ["bank", "Abbr.", LENDER], ["crane", "", BIRD]],
        [["Definition", "Term"], *(row[::-1] for row in TWO)],
        TWO,
        [["Our glossary"], [], *(["", *row] for row in TWO)],
        [row[::-1] for row in TWO],
    ],
)
@pytest.mark.parametrize("separator", ",;\t")
def test_a_term_and_a_definition_are_enough(rows, separator, sheet):
    assert listed(sheet(saved(rows, delimiter=separator))) == {
        "bank.n": [LENDER],
        "crane.n": [BIRD],
    }


@pytest.mark.parametrize(
    "first", ["term,a fixed period", "API,Application Programming Interface", "Bank,Money lender"]
)
def test_a_first_row_that_is_a_term_is_kept(first, sheet):
    assert len(sheet(first, "Crane,Tall bird").names) == 2


def test_every_page_of_a_workbook_is_read_and_its_copy_loads(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    pages = [[["Term", "Definition"], *TWO], [[], ["Acronym", "Meaning"], [404, "not found"]]]
    for rows in pages:
        page = book.create_sheet()
        for row in rows:
            page.append(row)
    book.save(tmp_path / "g.xlsx")
    inventory = load_inventory(tmp_path / "g.xlsx")
    assert listed(inventory) == {"404.n": ["not found"], "bank.n": [LENDER], "crane.n": [BIRD]}
    (tmp_path / "copies").mkdir()
    for source in inventory.sources:
        shutil.copy(source, tmp_path / "copies")
    assert load_copies(tmp_path / "copies").identity == inventory.identity


def test_repeated_rows_merge(sheet):
    inventory = sheet(
        "Term,Definition,Examples,Synonyms",
        "bank,a lender,The bank lent it.,",
        "Bank,A lender.,Ask the bank.,building society",
        "bank,a slope,,",
        "C&P,Compensation & Pension,,",
        "C&P,compensation and pension,,",
    )
    assert listed(inventory) == {
        "bank.n": ["a lender", "a slope"],
        "building_society.n": ["a lender"],
        "c&p.n": ["Compensation & Pension"],
    }
    assert inventory.concepts([0])[0].examples == ["The bank lent it.", "Ask the bank."]


def test_synonyms_share_a_sense_and_come_after_a_words_own(sheet):
    inventory = sheet(
        "lemma,pos,sense,gloss,Synonym(s),Acronym",
        'car,n,1,a road vehicle,"auto; motor car|Car",',
        'auto,n,1,the mode that needs no settings,"automatic, self-acting",',
        "random forest,n,1,many decision trees,n/a,RF",
    )
    concepts = listed(inventory, "concept")
    assert concepts == {
        **{"car.n": [0], "motor_car.n": [0], "auto.n": [1, 0]},
        **{"automatic.n": [1], "self-acting.n": [1], "random_forest.n": [2], "rf.n": [2]},
    }
    assert listed(inventory)["auto.n"] == ["1", "1 (car)"]
    assert inventory.concepts([2])[0].synonyms == ["random forest", "RF"]


def test_brackets_hold_an_acronym_or_a_field(sheet):
    inventory = sheet("Random Forest (RF),many decision trees", "Bank (finance),a lender of money")
    assert {"random_forest.n", "rf.n", "bank.n"} < set(inventory.names)
    assert not inventory.lookup("finance")


def test_named_senses_stay_apart_and_in_order(sheet):
    rows = [f"AA,noun,{text},{text}" for text in ("Attorney adviser", "Attorney Adviser", "Absent")]
    assert listed(sheet("lemma,pos,sense,gloss", *rows)) == {
        "aa.n": ["Attorney adviser", "Attorney Adviser", "Absent"]
    }


def test_a_term_is_a_verb_only_if_all_its_definitions_say_so(sheet):
    rows = "deploy,to release software", "run,to move fast", "run,one job", "TBD,to be decided"
    assert sorted(sheet("Term,Definition", *rows).names) == ["deploy.v", "run.n", "tbd.n"]


def test_unused_columns_are_named_once_and_counts_are_used(sheet, caplog):
    lines = "Term,Definition,Counts,Owner,Blank", "bank,a lender,7,Ann,"
    assert sheet(*lines).column("count").tolist() == sheet(*lines).column("count").tolist() == [7]
    (note,) = caplog.messages
    assert note.endswith("not used: Owner.")


def test_a_sense_named_none_is_not_taken_for_no_sense(sheet, caplog):
    inventory = sheet("lemma,sense,gloss", "cover,none,no insurance", "cover,full,all risks")
    assert listed(inventory) == {"cover.n": ["none (listed)", "full"]}
    assert "none (listed)" in caplog.text


@pytest.mark.parametrize(
    ("rows", "cased"),
    [
        (["FISH,a laboratory test", "MAP,a pressure", "CAT,a scan"], {"FISH", "MAP", "CAT"}),
        (["IT,computing", "C,a language", "LoRA,tuning", "Bank,a lender"], {"IT", "C", "LoRA"}),
        (["FISH,a laboratory test", "fish,an animal", "sql,a language"], {"FISH"}),
        (["mM,millimolar", "mm,millimetre", "Pa,pascal", "in,inch"], {"mM", "mm", "Pa"}),
        (["Ox,an animal", "Tower Crane,a machine", "A&A,aid and attendance"], {"A&A"}),
        (["BANK,A LENDER", "PORT,A HARBOUR", "CRANE,A BIRD", "IT,COMPUTING"], {"IT"}),
        (["MAP,MEAN ARTERIAL PRESSURE", "CAT,COMPUTED AXIAL TOMOGRAPHY"], {"MAP", "CAT"}),
    ],
)
def test_capitals_are_kept_only_where_they_matter(rows, cased, sheet):
    assert (
        set(sheet("Term,Definition", *rows).sense_table["spelling"].drop_null().to_pylist())
        == cased
    )


@pytest.mark.parametrize("seed", range(10))
def test_any_rows_give_each_name_its_definitions(seed, sheet):
    rng, names = random.Random(seed), ["bank", "Bank", "tower crane", "RF", "café", "C++", "x-ray"]
    texts = ["a, b", 'the "best" one', "one; two", "=1+1", "two\nlines"]
    rows = [[*rng.choices(names, k=2), rng.choice(texts)] for _ in range(12)]
    wanted = {}
    for *own, text in rows:
        for name in own:
            wanted.setdefault(f"{name.lower().replace(' ', '_')}.n", set()).add(
                " ".join(text.split())
            )
    dialect = {"delimiter": rng.choice(",;\t"), "lineterminator": rng.choice(["\n", "\r\n"])}
    inventory = sheet(saved([["Term", "Alias", "Meaning"], *rows], **dialect))
    glosses = listed(inventory, "gloss")
    assert {name: sorted(own) for name, own in glosses.items()} == {
        name: sorted(own) for name, own in wanted.items()
    }
