"""Mining on Spark, and re-mining."""

import json
import random
import shutil
from collections import Counter, defaultdict
from itertools import pairwise

import pytest
from chispa import assert_df_equality
from helpers import (
    CORPUS,
    GLOSSARY,
    SENTENCES,
    label,
    mine_plainly,
    rows_of,
    senses,
    varied_corpus,
    write,
)

from wsd_lib import Disambiguator
from wsd_lib.settings import Settings, resolve_settings
from wsd_lib.spark import mine_dataframe, reading, reducing, tag_dataframe
from wsd_lib.spark.session import Cluster

pytestmark = pytest.mark.usefixtures("spark")


def mine(wsd, out, *arguments):
    return json.loads(wsd("mine", *arguments, "--out", out, "--inventory", GLOSSARY, "--json").out)


@pytest.mark.parametrize("partitions", [1, 4])
def test_sparks_table_equals_a_plain_count(partitions, glossary, wsd, tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "task_count", lambda spark: partitions)
    texts = sorted({t for t in varied_corpus(400) if t.count(".") == 1})
    thesis = resolve_settings("thesis")
    mine(wsd, tmp_path / "s", write(tmp_path / "c.txt", *texts), "--config", "thesis")
    sentences = defaultdict(set)
    for row in label(texts, glossary, thesis)[0].to_pylist():
        if max(row["scores"]) >= 0.7:
            sense = glossary.senses(glossary.word_at(row["word"]))[
                row["scores"].index(max(row["scores"]))
            ]
            for collocation in row["collocations"].split("\t"):
                sentences[row["word"], collocation, sense.key].add(row["sentence"])
    totals, expected = Counter(), set()
    for (word, collocation, _), own in sentences.items():
        totals[word, collocation] += len(own)
    for (word, collocation, sense), own in sentences.items():
        template, _, text = collocation.partition(":")
        total, pattern = totals[word, collocation], text.replace(glossary.word_at(word).lemma, "w")
        if total >= 5 and len(own) / total >= 0.7 and pattern not in thesis.rules.function_words:
            expected.add((template, text, sense, len(own), total))
    names = ("template", "collocation", "sense", "count", "total")
    found = {
        tuple(r[name] for name in names) for r in rows_of(tmp_path / "s") if r["kind"] != "default"
    }
    assert found == expected and len(found) > 20


@pytest.mark.parametrize("seed", range(2))
def test_any_split_into_files_and_runs_gives_the_same_table(
    seed, glossary, wsd, spark_conf, tmp_path
):
    rng, texts = random.Random(seed), varied_corpus(150, seed)
    spark_conf(reading.SIZE_SETTING, rng.randrange(2500, 5000))
    spark_conf(
        reducing.SIZE_SETTING, [70, 10_000][seed]
    )  # with and without splitting frequent words
    cuts = [0, *sorted(rng.sample(range(1, len(texts)), 4)), len(texts)]
    files = [write(tmp_path / f"{a}.txt", *texts[a:b]) for a, b in pairwise(cuts)]
    rng.shuffle(files)
    for run in (files[:2], files[1:]):
        mine(wsd, tmp_path / "s", *run)
    assert rows_of(tmp_path / "s") == mine_plainly(texts, glossary, Settings())


def test_the_life_of_a_store(glossary, wsd, tmp_path):
    out, corpus = tmp_path / "s [1]: 100%", tmp_path / "corpus"
    first = write(corpus / "a.txt", *SENTENCES[:20])
    second = write(corpus / "b.txt", *SENTENCES[20:])

    def holds(*texts):
        return rows_of(out) == mine_plainly(texts, glossary, Settings())

    summary = mine(wsd, out, corpus, first, shutil.copy(first, tmp_path / "copy.txt"))
    assert (summary["labelled_files"], summary["sentences"]) == (2, 37) and holds(*SENTENCES)
    assert mine(wsd, out, corpus)["status"] == "unchanged"

    renamed = second.rename(corpus / "c.txt")
    assert mine(wsd, out, renamed)["labelled_files"] == 0 and holds(*SENTENCES)
    write(renamed, *SENTENCES[20:25])
    assert mine(wsd, out, renamed)["labelled_files"] == 1 and holds(*SENTENCES[:25])
    changes = json.loads(wsd("rules", "diff", out, "--json").out)
    assert "sale pitch" in {c["collocation"] for c in changes["dropped"]} and not changes["flipped"]

    first.unlink()
    wsd("files", "drop", out, first)
    assert holds(*SENTENCES[20:25]) and "c.txt" in wsd("files", "list", out).out
    wsd("runs", "restore", out, "1")
    assert holds(*SENTENCES)
    runs = json.loads(wsd("runs", "list", out, "--json").out)
    assert [(r["action"], r["current"]) for r in runs] == [
        ("mine", True),
        ("mine", False),
        ("mine", False),
        ("drop", False),
    ]

    assert "Deleted 3 runs, and 1 waves" in wsd("runs", "prune", out, "--keep", "0").out
    wsd("rules", "filter", out, "--tfre", "4")
    assert rows_of(out) == mine_plainly(
        SENTENCES, glossary, Settings().updated({"rules": {"tfre": 4}})
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["missing.txt"], "does not exist"),
        (["empty.txt"], "corpus is empty"),
        (["bad.txt"], "Line 1 of"),
        ([CORPUS, "--labeller", "hrwe"], "different labeller"),
        ([CORPUS, "--inventory", "wordnet"], "different inventory"),
        ([CORPUS, "--targets", "targets.txt"], "different targets"),
        ([CORPUS, "--labeller", "lesk"], "Choose from"),
        ([CORPUS, "--config", "fast"], "needs a labeller"),
        ([CORPUS, "--master", "locall"], "Unknown master"),
    ],
)
def test_bad_input_leaves_the_table_untouched(options, message, store, wsd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "empty.txt", " ")
    write(tmp_path / "targets.txt", "bank")
    (tmp_path / "bad.txt").write_bytes(b"\xff")
    before = (store / "rules.parquet").read_bytes()
    assert message in wsd("mine", *options, "--out", store, code=2).err
    assert (store / "rules.parquet").read_bytes() == before


def test_no_target_in_the_corpus_and_no_examples(wsd, tmp_path):
    assert mine(wsd, tmp_path / "s", write(tmp_path / "a.txt", "Nothing here."))["rules"] == 0
    assert senses(Disambiguator(tmp_path / "s").tag(SENTENCES[0])) == {"bank": "finance"}
    mine(wsd, tmp_path / "s", CORPUS, "--no-examples")
    assert "[" not in wsd("rules", "show", "bank", "--rules", tmp_path / "s", "--examples").out


@pytest.mark.slow
def test_mining_a_dataframe(spark, spark_conf, mined, tmp_path):
    spark_conf(reading.SIZE_SETTING, 1200)
    frame = spark.createDataFrame(
        [(text and f" {text}\r\n",) for text in [*SENTENCES, None, ""]], "Body string"
    )
    run = mine_dataframe(frame, tmp_path / "s", column="body", inventory=GLOSSARY)
    assert rows_of(tmp_path / "s") == rows_of(mined)
    assert mine_dataframe(frame.repartition(3), tmp_path / "s", column="body") == run
    assert_df_equality(
        *(spark.read.parquet(str(s / "rules.parquet")) for s in (mined, tmp_path / "s"))
    )


def test_tagging_on_spark_agrees_and_keeps_columns(spark, mined, wsd, tmp_path):
    tagger, texts = Disambiguator(mined), [*SENTENCES[::3], "", None]
    expected = {
        n: text and [(w.start, w.sense, w.confidence) for w in tagger.tag(text).words]
        for n, text in enumerate(texts)
    }
    expected[len(texts) - 2] = []

    def found(frame):
        return {
            r.id: r.words and [(w.start, w.sense, w.confidence) for w in r.words]
            for r in frame.collect()
        }

    frame = spark.createDataFrame(list(enumerate(texts)), "id int, text string")
    assert found(tag_dataframe(frame, rules=mined)) == expected
    corpus = write(
        tmp_path / "_c.jsonl", *(json.dumps({"id": n, "text": t}) for n, t in enumerate(texts))
    )
    wsd("tag-corpus", corpus, "--out", tmp_path / "out", "--rules", mined)
    assert found(spark.read.parquet(str(tmp_path / "out"))) == expected
    assert "not empty" in wsd("tag-corpus", corpus, "--out", tmp_path / "out", code=2).err


@pytest.mark.slow
def test_corpus_and_store_behind_a_hadoop_uri(spark, spark_conf, mined, wsd, tmp_path):
    spark_conf("fs.viewfs.mounttable.test.link./data", tmp_path.as_uri())
    write(tmp_path / "corpus/deep/_a.txt", *SENTENCES[:20])
    write(tmp_path / "corpus/b[1].txt", *SENTENCES[20:])
    write(tmp_path / "corpus/c.txt", "A bank robber robbed the bank.")
    spark_conf(reducing.SIZE_SETTING, 1000)  # on the executors
    out = "viewfs://test/data/stores/s [1]:2"  # viewfs takes no colon in its first folder
    assert mine(wsd, out, "viewfs://test/data/corpus")["labelled_files"] == 3
    assert mine(wsd, out, "viewfs://test/data/corpus/*.txt")["status"] == "unchanged"
    wsd("files", "drop", out, "viewfs://test/data/corpus/c.txt")
    assert "Deleted 1 runs" in wsd("runs", "prune", out, "--keep", "0").out
    # A first word shifts all the numbers that executors read.
    terms = write(tmp_path / "g.csv", GLOSSARY.read_text(), "ace,n,a,a card,", "ace,n,b,a pilot,")
    shutil.rmtree(tmp_path / "corpus/deep")
    wsd("mine", "viewfs://test/data/corpus/b[1].txt", "--out", out, "--inventory", terms)
    assert rows_of(tmp_path / "stores/s [1]:2") == rows_of(mined)


def test_a_name_below_a_file_systems_root(spark, spark_conf, tmp_path):
    spark_conf("fs.viewfs.mounttable.root.link./data", tmp_path.as_uri())
    assert str(Cluster(spark).path("viewfs://root/") / "a:b" / "c") == "viewfs://root/a:b/c"


def test_a_table_of_many_row_groups_is_shipped_and_saved_whole(spark, mined, tmp_path, monkeypatch):
    monkeypatch.setattr("wsd_lib.store.store.ROW_GROUP", 7)
    Disambiguator(mined).save(tmp_path / "first")
    (tagger := Disambiguator(tmp_path / "first")).save(tmp_path / "second")
    assert tagger.table.rows["sense"].num_chunks > 2 and rows_of(tmp_path / "second") == rows_of(
        mined
    )
    frame = spark.createDataFrame([(text,) for text in SENTENCES[:3]], "text string")
    tagged = tag_dataframe(frame, rules=tmp_path / "first").collect()
    expected = Disambiguator(mined).tag_many(SENTENCES[:3])
    assert [[w.confidence for w in row.words] for row in tagged] == [
        [w.confidence for w in own.words] for own in expected
    ]
