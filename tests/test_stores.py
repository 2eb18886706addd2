"""A store loses nothing and keeps nothing that it should not, whatever happens to its files."""

import json
import os
import shutil
from pathlib import Path

import pytest
from helpers import SENTENCES, mine_plainly, rows_of, varied_corpus, write
from plain_stores import all_text, fresh, run  # noqa: F401

# ruff: noqa: F811  (`run` is a fixture)
from wsd_lib import Disambiguator
from wsd_lib.corpus.sources import list_files
from wsd_lib.mining.labelling import RecordLabeller
from wsd_lib.settings import Settings
from wsd_lib.support.storage import open_path

S = Path("s")
MINE = ("mine", "c", "--out", S, "--inventory", "g.csv")
SECRET = "Patient Zorblat owes the bank 48213 dollars for cancer treatment."


def names(paths):
    return [Path(path).name for path in paths]


def damage(file, how):
    file.unlink() if how == "delete" else os.truncate(file, file.stat().st_size // 2)


def test_the_manifests_are_the_truth(run, wsd):
    run("mine", "c/a.txt", *MINE[2:])
    run("mine", "c/b.txt", "--out", S)
    wsd("runs", "restore", S, "1")
    shutil.rmtree("c")
    (S / "rules.parquet").unlink()
    assert Disambiguator(S).table.rows.to_pylist() == fresh(SENTENCES[:20])
    assert run("mine", write(Path("new.txt"), SECRET), "--out", S)["files"] == 2
    wsd("runs", "prune", S, "--keep", "1")
    run("rules", "filter", S, "--tfre", "2")
    run("rules", "filter", S, "--tfre", "3")
    assert rows_of(S) == fresh([*SENTENCES[:20], SECRET])


@pytest.mark.parametrize("how", ["delete", "truncate"])
def test_each_file_of_a_store_is_made_again(how, run, wsd):
    run(*MINE)
    whole = shutil.copytree(S, Path("whole"))
    for name in [f.relative_to(whole) for f in whole.rglob("[!.]*") if f.is_file()]:
        shutil.rmtree(S)
        damage(shutil.copytree(whole, S) / name, how)
        run("mine", "c/a.txt", "--out", S)  # b.txt is still there too
        assert rows_of(S) == fresh(SENTENCES), name
        assert all_text(S) and all(json.loads(f.read_text()) for f in S.rglob("*.json")), name
        wsd("report", S, "--out", "report.html")


def test_a_copy_of_the_table_alone_is_an_export(run, wsd):
    write(S / "corrections.csv", "action,lemma,collocation", "block,bank,muddy bank")
    run(*MINE)
    shutil.copy(S / "rules.parquet", ".")
    assert Disambiguator("rules.parquet", "g.csv").table.rows.to_pylist() == rows_of(S)


def test_lost_rows_of_a_file_that_is_gone_are_named(run, wsd):
    run("mine", "c/a.txt", *MINE[2:])
    wave = next(S.glob("occurrences/*/*/part.parquet"))
    run(*MINE)
    Path("c/a.txt").unlink()
    backup = wave.read_bytes()
    damage(wave, "truncate")
    error = wsd(*MINE, code=2).err
    assert "a.txt" in error and "wsd files drop" in error
    wsd("runs", "prune", S, "--keep", "0")
    wave.write_bytes(backup)
    assert run(*MINE)["status"] == "unchanged"


def test_a_damaged_glossary_copy_reaches_no_cache(run, wsd, tmp_path):
    write(Path("g.csv"), Path("g.csv").read_text(), f"ace,noun,card,a card of {tmp_path},")
    run(*MINE)
    healthy, glossary = shutil.copytree(S, Path("healthy")), Path("g.csv").rename("moved.csv")
    copy = next(S.glob("inventories/*/*"))
    write(copy, *copy.read_text().splitlines()[:3])
    assert str(copy) in wsd("rules", "show", S, "bank", code=2).err
    run("mine", "c", "--out", S, "--inventory", glossary)
    assert copy.read_bytes() == glossary.read_bytes()
    assert "machine" in wsd("rules", "show", healthy, "crane").out


def test_pruning_deletes_only_what_the_store_wrote(run, wsd):
    first = run("mine", "c/a.txt", *MINE[2:])["run"]
    run(*MINE)
    folder = next(S.glob("occurrences/*"))
    theirs = [
        write(path, "mine")
        for path in (
            *(S / "runs" / name for name in ("notes/a.txt", ".DS_Store", f"{first}/why.txt")),
            *(S / "occurrences/old/a", folder / "1.json", folder / "notes/a"),
        )
    ]
    assert "Deleted 0 runs" in wsd("runs", "prune", S, "--keep", "99").out
    run("mine", write(Path("new.txt"), SECRET), "--out", S)
    assert "Deleted 2 runs" in wsd("runs", "prune", S, "--keep", "0").out
    assert all(path.exists() for path in theirs) and len(run("runs", "list", S)) == 1


def test_a_store_remembers_how_each_file_was_read(run):
    wrapped = [text.replace(" the ", "\nthe ") + "\n" for text in SENTENCES]
    write(Path("w/a.txt"), *wrapped[:20])
    run("mine", "w", *MINE[2:], "--unwrap")
    assert run("mine", "w", "--out", S)["status"] == "unchanged"
    Path("w").rename("moved")
    assert run("mine", "moved", "--out", S)["labelled_files"] == 0
    write(Path("moved/b.txt"), *wrapped[20:])
    assert run("mine", "moved", "--out", S)["labelled_files"] == 1
    assert rows_of(S) == fresh(SENTENCES)
    assert run("mine", "moved", "--out", S, "--no-unwrap")["labelled_files"] == 2


def test_quotations_are_erased_and_stay_off_until_named(run, wsd):
    write(Path("c/secret.txt"), SECRET)
    run(*MINE)
    run("rules", "filter", S, "--tfre", "1")
    run("files", "drop", S, "c/b.txt")
    assert "Zorblat" in all_text(S) and "48213" in all_text(S)
    Path("c/b.txt").unlink()
    assert run(*MINE, "--no-examples")["labelled_files"] == 0
    wsd("runs", "restore", S, "2")
    write(Path("c/more.txt"), SECRET.replace("Patient", "Nurse").replace("48213", "77001"))
    for config in ("default", write(Path("own.toml"), 'preset = "default"')):
        run(*MINE, "--config", config)
        run("rules", "filter", S, "--config", config)
        assert not [w for w in ("48213", "77001", "Zorblat", "otter") if w in all_text(S)]
    run(*MINE, "--examples")
    assert "48213" in all_text(S)
    run(*MINE, "--no-examples")
    run(*MINE, "--config", write(Path("own.toml"), "[rules]", "examples = 2"))
    assert "48213" in all_text(S)


def test_dropping_by_glob_erasing_and_returning(run, wsd):
    write(Path("c/old/a.txt"), "The bank manager retired.")
    write(Path("c/z.txt"), SECRET)
    run(*MINE)
    run("files", "drop", S, "c/[a-z].txt")
    assert [row["file"] for row in run("files", "list", S)] == [str(Path("c/old/a.txt").resolve())]
    wsd("runs", "prune", S, "--keep", "0")
    assert "Zorblat" not in all_text(S) and "retired" in all_text(S)
    assert names(run(*MINE)["returned"]) == ["a.txt", "b.txt", "z.txt"]
    assert run(*MINE)["returned"] == []
    assert run("files", "drop", S, "c/**/a.txt")["files"] == 2


def test_a_file_that_is_counted_and_gone_is_named(run, wsd):
    run(*MINE)
    old = Path("c/b.txt").resolve()
    write(Path("c").rename("d") / "b.txt", *SENTENCES[20:], SECRET)
    printed = wsd("mine", "d", "--out", S, "--json")
    assert json.loads(printed.out)["gone"] == [str(old)] and str(old) in printed.err


def test_a_growing_file_waits_for_the_next_run(run, monkeypatch):
    texts, label = varied_corpus(60), RecordLabeller.label
    growing = write(Path("c/aa.txt"), *texts)

    def label_while_it_grows(self, records):
        with growing.open("a") as file:
            file.write("\n")
        return label(self, records)

    with monkeypatch.context() as patch:
        patch.setattr(RecordLabeller, "label", label_while_it_grows)
        summary = run(*MINE)
    assert names(summary["waiting"]) == ["aa.txt"] and rows_of(S) == fresh(SENTENCES)
    assert run(*MINE)["labelled_files"] == 1 and rows_of(S) == fresh(SENTENCES + texts)


def test_a_failure_is_in_the_summary_and_its_names_stay_text(run, wsd):
    run(*MINE, "--summary", "last.json")
    Path("c/\x1b[2J.txt").write_bytes(b"\xff")
    write(Path("c/\x1b]0;.txt"))
    error = wsd(*MINE, "--summary", "last.json", code=2).err
    summary = json.loads(Path("last.json").read_text())
    assert (summary["status"], summary["exit_code"]) == ("failed", 2) and "[2J" in summary["error"]
    assert "[2J" in error and "\x1b" not in error


@pytest.mark.parametrize(
    "command",
    [
        "rules export s --out g.csv",
        "rules export s --out s/corrections.csv",
        "report s --out c/a.txt",
        "report s --out targets.txt",
        "report s --out link",
        "report s --out s/runs/report.html",
        "mine c --out s --summary s/rules.parquet",
        "mine c --out new --summary new/store.json",
        "mine c --out s --summary c/last.json",
        "mine c/*.txt --out other --summary hard",
    ],
)
def test_no_output_replaces_an_input_or_a_stores_file(command, run, wsd):
    run(*MINE, "--targets", write(Path("targets.txt"), "bank"))
    write(Path("g.csv"), Path("g.csv").read_text(), "ace,noun,card,a playing card,")
    Path("link").symlink_to("s/store.json")
    Path("hard").hardlink_to("c/a.txt")
    before = {file: file.read_bytes() for file in Path().rglob("*") if file.is_file()}
    assert "Write to another" in wsd(*command.split(), code=2).err
    assert {file: file.read_bytes() for file in Path().rglob("*") if file.is_file()} == before


def test_an_output_keeps_its_mode_and_links(run, wsd):
    run(*MINE)
    private, linked = write(Path("private"), "old"), write(Path("linked"), "old")
    private.chmod(0o600)
    Path("soft.csv").symlink_to(private)
    Path("hard.csv").hardlink_to(linked)
    for name in ("soft.csv", "hard.csv"):
        wsd("rules", "export", S, "--out", name)
    assert Path("soft.csv").is_symlink() and private.stat().st_mode & 0o777 == 0o600
    assert private.read_text() == linked.read_text() and "muddy bank" in linked.read_text()


def test_what_programs_leave_in_a_folder_is_no_corpus(tmp_path):
    kept = ["part-0", "_a.txt", ".b.txt", "metadata", "temporary/c.txt", "d~e.txt"]
    left = ["_committed_1", "_started_1", "_common_metadata", "_metadata", "_temporary/0/part-1"]
    left += ["a.txt._COPYING_", "~$lock.docx", ".~lock.a.odt#", "_delta_log/0.json", "a.txt~"]
    for name in kept + left:
        write(tmp_path / name, "text")
    (tmp_path / ".#a.txt").symlink_to("nobody@host")
    assert set(map(str, list_files([open_path(tmp_path)]))) == {str(tmp_path / n) for n in kept}
    assert len(list_files([open_path(tmp_path / "_temporary")])) == 1


def test_other_thresholds_need_no_labeller(run, monkeypatch, glossary):
    run(*MINE)
    with monkeypatch.context() as patch:
        patch.setattr(RecordLabeller, "__init__", None)
        run("rules", "filter", S, "--tfre", "2")
    assert rows_of(S) == mine_plainly(
        SENTENCES, glossary, Settings().updated({"rules": {"tfre": 2}})
    )


def test_pruning_makes_a_glossarys_lost_list_of_words_again(run, wsd):
    run(*MINE)
    (words,) = S.glob("occurrences/*/words.parquet")
    content = words.read_bytes()
    words.unlink()
    wsd("runs", "prune", S, "--keep", "0")
    assert words.read_bytes() == content
