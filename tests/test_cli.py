import json
import subprocess
import sys

import pytest
from helpers import GLOSSARY, SENTENCES, WSD, write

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
    script += "from wsd_lib.cli.main import main; main()"
    run = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)
    assert "wsd_lib" in run.stdout.split() and unwanted.isdisjoint(run.stdout.split())
