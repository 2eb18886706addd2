import json
import subprocess
import sys
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import GLOSSARY, SENTENCES, WSD, rows_of, write

from wsd_lib.results import Answer
from wsd_lib.store.exports import write_export
from wsd_lib.support.sheets import write_sheet

FIELDS = {
    "start",
    "end",
    "text",
    "lemma",
    "pos",
    "sense",
    "gloss",
    "confidence",
    "source",
    "evidence",
}


def test_jsonl_has_one_object_for_each_line(wsd, tmp_path):
    lines = [SENTENCES[0], "", "  Nothing\u2028here ", "\U0001f600 bank"]
    printed = wsd(
        "tag", write(tmp_path / "a.txt", *lines), "--inventory", GLOSSARY, "--format", "jsonl"
    ).out
    objects = list(map(json.loads, printed.split("\n")[:-1]))
    assert [one["text"] for one in objects] == lines and set(objects[0]["words"][0]) == FIELDS
    assert objects[3]["words"][0]["start"] == 2


def tagged(wsd, *arguments):
    printed = wsd("tag", *arguments, "--inventory", GLOSSARY, "--format", "jsonl").out
    return list(map(json.loads, printed.split("\n")[:-1]))


def spans(row, column="text"):
    return [row[column][word["start"] : word["end"]] for word in row["words"]]


def test_rows_keep_their_own_fields(wsd, tmp_path):
    rows = [{"bank": {"a": [1]}, "Body": f" {SENTENCES[0]}", "half": "\ud83d"}, {"n": 2**70}]
    path = write(tmp_path / "a.jsonl", *map(json.dumps, rows))
    first, second = tagged(wsd, path, "--text-column", "body")
    assert spans(first, "Body") == ["bank"] and first == rows[0] | {"words": first["words"]}
    assert second == rows[1] | {"words": None}
    sheet = write(tmp_path / "a.csv", ",a b,a.b,a b,text", f'0,x,y,z,"  {SENTENCES[0]}"')
    (row,) = tagged(wsd, sheet)
    assert list(row) == ["_c0", "a b", "a.b", "a b_c3", "text", "words"] and spans(row) == ["bank"]
    again = write(tmp_path / "b.jsonl", json.dumps(row))
    refusal = wsd("tag", again, "--inventory", GLOSSARY, "--format", "jsonl", code=2)
    assert "--output-column" in refusal.err


def test_one_text_may_have_several_lines(wsd, tmp_path):
    text = "He paid money into the\nbank."
    (row,) = tagged(wsd, "--text", text)
    first, _ = tagged(wsd, write(tmp_path / "a.txt", text, "", "Next."), "--unwrap")
    assert row["text"] == text and spans(row) == ["bank"] and first == row | {"line": 1}


def test_parquet_in_and_out(wsd, tmp_path):
    given = pa.table(
        {
            "n": pa.array([2**64 - 1, 0], pa.uint64()),
            "at": pa.array([1, None], pa.timestamp("ns")),
            "text": [SENTENCES[0], None],
        }
    )
    pq.write_table(given, path := tmp_path / "a.parquet")
    wsd("tag", path, "--inventory", GLOSSARY, "--explain", "--out", tmp_path / "b.parquet")
    written, (row, _) = pq.read_table(tmp_path / "b.parquet"), tagged(wsd, path)
    (word,), nothing = written["words"].to_pylist()
    assert written.drop_columns("words") == given and nothing is None
    assert tuple(word) == Answer.__struct_fields__ and word["rivals"][0]["sense"] == word["sense"]
    assert (row["n"], row["words"][0]["sense"]) == (2**64 - 1, word["sense"])
    assert "an input" in wsd("tag", path, "--out", path, code=2).err


def test_tag_corpus_keeps_every_column_and_can_be_run_again(spark, wsd, tmp_path):
    row = {"Created At": "May", "a.b": 1, "a b": 2**64 - 1, "e": {}, "mix": 1, "text": "Two geese."}
    write(tmp_path / "c/year=2020/lang=en%2Fus/a.jsonl", json.dumps(row))
    (other := tmp_path / "c/year=__HIVE_DEFAULT_PARTITION__").mkdir()
    columns = {"text": [None], "mix": [[1]], "a b": [-1], "at": [datetime(2020, 1, 2, tzinfo=UTC)]}
    pq.write_table(pa.table(columns), other / "part-0", use_deprecated_int96_timestamps=True)
    out = tmp_path / "out"
    write(out / "part-00007-wsd.parquet", "what a failed run left")
    wsd("tag-corpus", tmp_path / "c", "--out", out, "--labeller", "none")
    first, second = pq.read_table(out).to_pylist()
    (word,) = [word for word in first.pop("words") if word["lemma"] == "goose"]
    assert first == row | {"e": "{}", "mix": "1", "year": 2020, "lang": "en/us", "at": None}
    assert [second["at"]] == columns["at"]
    assert (word["synset"], word["offset"]) == ("goose.n.01", "01855672")
    assert [second[name] for name in ("mix", "a b", "year", "words")] == ["[1]", -1, None, None]
    assert spark.read.parquet(str(out)).select("`a.b`").first()[0] == 1
    (out / "_SUCCESS").rename(out / "notes.txt")
    assert "not empty" in wsd("tag-corpus", tmp_path / "c", "--out", out, code=2).err


@pytest.mark.slow
def test_tag_corpus_writes_behind_a_hadoop_uri(spark, spark_conf, wsd, tmp_path):
    spark_conf("fs.viewfs.mounttable.tag.link./data", tmp_path.as_uri())
    corpus = write(tmp_path / "a.txt", *SENTENCES)
    for _ in range(2):
        wsd("tag-corpus", corpus, "--out", "viewfs://tag/data/out", "--inventory", GLOSSARY)
        assert pq.read_table(tmp_path / "out")["text"].to_pylist() == SENTENCES
        for marker in (tmp_path / "out").glob("*_SUCCESS*"):
            marker.unlink()


def test_a_page_is_mined_as_its_prose_is(spark, mined, wsd, tmp_path):
    marked = (line.replace("bank", '<a href="/crane">bank</a>', 1) for line in SENTENCES)
    page = write(
        tmp_path / "a.html", "<script>", "a wild crane</script>", *map("<p>{}</p>".format, marked)
    )
    wsd("mine", page, "--out", tmp_path / "store", "--inventory", GLOSSARY)
    assert rows_of(tmp_path / "store") == rows_of(mined)


def test_senses_lists_a_word_however_it_is_typed(wsd):
    listed = json.loads(wsd("senses", "Bank", "--inventory", GLOSSARY, "--json").out)
    assert [sense["sense"] for sense in listed] == ["finance", "river"]
    assert "goose%1:05:00::  goose.n.01" in wsd("senses", "geese").out
    assert "interest_rate (noun)" in wsd("senses", "interest", "rate").out


def test_the_table_and_its_explanation(wsd, mined):
    printed = wsd(
        "tag", "--text", "A wild crane\x1b[2J left.\nThe muddy bank", "--rules", mined, "--explain"
    ).out
    assert "\x1b" not in printed and all(
        w in printed for w in ("prior", "context", "muddy bank", "finance")
    )


def test_show_takes_its_store_either_way(wsd, mined):
    printed = wsd("rules", "show", "bank", "--rules", mined, "--examples").out
    assert printed == wsd("rules", "show", mined, "Bank.n", "--examples").out
    assert "16 sentences" in printed and "muddy [bank]" in printed and "4/4" in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tag", "missing.txt"], "No such file"),
        (["tag", "--text", "a", "--config", "fast"], "needs one"),
        (["tag", "--text", "a", "--rules", "missing"], "does not exist"),
        (["tag", "--text", "a", "--rules", GLOSSARY], "lacks the column"),
        (["tag", "--text", "a", "--min-confidence", "80"], "min_confidence"),
        (["tag", "--text", "a", "--format", "parquet"], "--out"),
        (["tag", "--text", "a", "--out", "a.csv"], ".jsonl"),
        (["senses", "blorp", "--inventory", GLOSSARY], "does not list"),
        (["rules", "show", "bank"], "--rules STORE"),
        (["report", ".", "--out", "r.html"], "is no store"),
    ],
)
def test_bad_input_gets_one_message(arguments, message, wsd):
    result = wsd(*arguments, code=2)
    assert message in result.err and result.err.count("\n") == 1 and not result.out


def test_a_slow_pipe_is_answered_line_by_line_and_a_flood_in_order(mined):
    command = [
        WSD,
        "tag",
        "-",
        "--rules",
        mined,
        "--config",
        "fast",
        "--format",
        "jsonl",
        "--jobs",
        "2",
    ]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        for line in SENTENCES[:2]:
            print(line, file=run.stdin, flush=True)
            assert json.loads(run.stdout.readline())["text"] == line
        flood = [f"{n} {line}" for n, line in enumerate(SENTENCES * 300)]
        printed, _ = run.communicate("\n".join(flood))
    assert [json.loads(line)["text"] for line in printed.splitlines()] == flood


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy", "pyarrow"}),
        (["tag", "--text", "a bank"], {"pyspark", "torch", "nltk"}),
    ],
)
def test_commands_import_only_what_they_need(arguments, unwanted, tagger):
    script = "import atexit, sys; atexit.register(lambda: print(*sys.modules))\n"
    script += "from wsd_lib.cli.main import main; sys.exit(main())"
    run = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert "wsd_lib" in run.stdout.split() and unwanted.isdisjoint(run.stdout.split())


@pytest.mark.parametrize("command", ["suggest", "review"])
def test_csv_is_not_written_under_a_workbooks_name(command, wsd, tmp_path):
    out = tmp_path / "sheet.xlsx"
    assert "no workbook" in wsd(command, tmp_path / "store", "--out", out, code=2).err
    assert not out.exists()


def test_a_csv_export_is_spelled_like_any_sheet(tmp_path):
    header = ["text", "count", "weight", "examples"]
    rows = [
        ['=a,"b"\r\n\u00e9', 0, 1.0, ["@one", "two"]],
        [None, None, 1e-05, []],
        ["\u3000-c", 10**12, -0.0, None],
        ["", -1, 0.0, ["three"]],
    ]
    write_export(pa.table(list(zip(*rows, strict=True)), header), tmp_path / "export.csv")
    flat = [[*row[:-1], "\n".join(row[-1] or ())] for row in rows]
    write_sheet(tmp_path / "sheet.csv", header, flat)
    assert (tmp_path / "export.csv").read_bytes() == (tmp_path / "sheet.csv").read_bytes()


def test_one_sentence_waits_for_no_library_that_it_does_not_use(store):
    script = (
        "import sys; from wsd_lib.cli.main import main;"
        "assert not main(['tag', '--text', 'The muddy bank.', '--rules', sys.argv[1]]);"
        "assert not {'torch', 'pandas', 'pyspark', 'spacy.cli'} & sys.modules.keys()"
    )
    command = [sys.executable, "-c", script, store]
    assert "river" in subprocess.run(command, check=True, capture_output=True, text=True).stdout
