import json
import tomllib

import pytest
from helpers import GLOSSARY, SENTENCES, rows_of, write

ALL_WORDS = """<?xml version="1.0" encoding="UTF-8" ?>
<corpus><text id="d0"><sentence id="d0.s0">
<wf>Two</wf><instance id="t0" lemma="goose" pos="NOUN">geese</instance>
<instance id="t1" lemma="swim" pos="VERB">swam</instance><wf>.</wf></sentence>
<sentence id="d0.s1"><instance id="t2" lemma="interest_rate" pos="NOUN">Interest rates</instance>
<instance id="t3" lemma="blorp" pos="VERB">blorped</instance></sentence></text></corpus>"""
KEY = (
    "t0 goose%1:18:00:: goose%1:05:00::",
    "t1 swim%2:42:00::",
    "t2 interest_rate%1:21:00::",
    "t3 x",
)


def lexical_sample(tmp_path, answers):
    """Write the example corpus's first sentences as instances, with the format's quirks."""
    instances = [
        f'<instance id="b.{n}" docsrc="x">\n<context>\n&frac12 & '
        + f"{text} A bank.\n</context>\n</instance>".replace("bank", "<head>bank</head>")
        for n, text in enumerate(SENTENCES[: len(answers)])
    ]
    data = write(tmp_path / "data", '<lexelt item="bank.n">', *instances, "</lexelt>")
    return (
        data,
        "--gold",
        write(tmp_path / "key", *(f"bank.n b.{n} {a}" for n, a in enumerate(answers))),
    )


@pytest.mark.parametrize("raw", [[], ["--raw"]])
def test_all_words(raw, wsd, tmp_path):
    files = write(tmp_path / "d.xml", ALL_WORDS), "--gold", write(tmp_path / "key", *KEY)
    result = json.loads(
        wsd("evaluate", *files, *raw, "--json", "--predictions", tmp_path / "p").out
    )
    assert [result[name] for name in ("instances", "answered", "correct", "recall")] == [
        4,
        3,
        2,
        0.5,
    ]
    assert (result["precision"], result["f1"]) == pytest.approx((2 / 3, 4 / 7))
    assert (result["by_pos"]["noun"]["f1"], result["by_pos"]["verb"]["applicability"]) == (1, 0.5)
    assert (tmp_path / "p").read_text().splitlines()[0] == "t0 goose%1:05:00::"


@pytest.mark.parametrize(
    "groups", ["Sense\tGroup\nfinance\tall\nriver\tall", "river 2 finance\nfinance"]
)
def test_a_lexical_sample_with_groups(groups, wsd, tmp_path):
    files = (
        *lexical_sample(tmp_path, ["finance", "river", "U", "U finance"]),
        "--inventory",
        GLOSSARY,
        "--json",
    )
    fine = json.loads(wsd("evaluate", *files).out)
    coarse = json.loads(wsd("evaluate", *files, "--groups", write(tmp_path / "g", groups)).out)
    assert (fine["instances"], fine["correct"], coarse["correct"]) == (3, 2, 3)


def test_the_wrong_key_or_inventory_is_refused(wsd, tmp_path):
    data, _, key = lexical_sample(tmp_path, ["finance"])
    assert "--inventory" in wsd("evaluate", data, "--gold", key, code=2).err
    assert "own key" in wsd("evaluate", data, "--gold", write(key, *KEY), code=2).err


def test_tuning_predicts_what_filtering_then_gives(spark, store, wsd, tmp_path):
    files = lexical_sample(tmp_path, ["finance"] * 8 + ["river"] * 7 + ["finance"])
    tuned = tmp_path / "tuned.toml"
    printed = wsd("tune", *files, "--rules", store, "--out", tuned).out.splitlines()[1].split()
    assert tomllib.loads(tuned.read_text())["rules"]["tfre"]["noun"] == int(printed[2])
    wsd("rules", "filter", store, "--config", tuned)
    result = json.loads(wsd("evaluate", *files, "--rules", store, "--json").out)
    assert [f"{result[name]:.3f}" for name in ("recall", "rule_coverage")] == [
        printed[4],
        printed[6],
    ]
    assert result["rule_coverage"] >= 0.1 and rows_of(store)
