import csv
import random
from collections import Counter

import openpyxl
import pandas as pd
import pytest
from helpers import write

from wsd_lib.corpus.layouts import Reading, read_rows
from wsd_lib.errors import InputError
from wsd_lib.support.sheets import open_sheet, read_sheet, write_sheet

HEADER = ["id", "text", "note"]
BITS = ["bank", "caf\xe9", " ", '"', '"', '""', "'", ",", ";", "|", "\\", '\\"', "=", "\u2028"]
BREAKS = ["\t", "\n", "\r\n"]


def random_rows(seed, bits):
    rng = random.Random(seed)

    def cell():
        return "".join(rng.choices(bits, k=rng.randint(0, 6)))

    return [[f"r{n}", cell(), cell()] for n in range(rng.randint(8, 30))]


def cells_of(path):
    return [list(row.fields.values()) for row in read_rows(path, str(path), Reading(), Counter())]


def with_csv(quoting):
    def save(path, rows, separator):
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=separator, quoting=quoting).writerows([HEADER, *rows])

    return save


def with_pandas(path, rows, separator):
    pd.DataFrame(rows, columns=HEADER).to_csv(path, sep=separator, index=False)


@pytest.mark.parametrize(
    "save", [with_csv(csv.QUOTE_MINIMAL), with_csv(csv.QUOTE_ALL), with_pandas]
)
@pytest.mark.parametrize("separator", ",\t;|")
def test_cells_come_back_as_python_wrote_them(save, separator, tmp_path):
    path = tmp_path / ("a.tsv" if separator == "\t" else "a.csv")
    for seed in range(60):
        save(path, rows := random_rows(seed, BITS + BREAKS * (seed % 2)), separator)
        assert cells_of(path) == rows, seed


def test_cells_come_back_as_a_tab_join_wrote_them(tmp_path):
    for seed in range(300):
        rows = random_rows(seed, BITS)
        assert cells_of(write(tmp_path / "a.tsv", *map("\t".join, [HEADER, *rows]))) == rows, seed


@pytest.mark.parametrize("separator", ",\t")
def test_cells_come_back_as_spark_wrote_them(separator, spark, tmp_path):
    sheets = [random_rows(seed, BITS + BREAKS * (seed % 2)) for seed in range(40)]
    given = [(seed, *row) for seed, rows in enumerate(sheets) for row in rows]
    frame = spark.createDataFrame(pd.DataFrame(given, columns=["seed", *HEADER])).coalesce(1)
    untrimmed = {"ignoreLeadingWhiteSpace": False, "ignoreTrailingWhiteSpace": False}
    writer = frame.write.partitionBy("seed").options(header=True, sep=separator, **untrimmed)
    writer.csv(str(tmp_path / "out"))
    for seed, rows in enumerate(sheets):
        (part,) = (tmp_path / f"out/seed={seed}").glob("part-*")
        assert sorted(cells_of(part)) == sorted(rows), seed


def test_a_written_sheet_has_no_formula_and_reads_back(tmp_path):
    for seed in range(100):
        rows = random_rows(seed, [*BITS, *"+-@\t\n"])
        write_sheet(path := tmp_path / "a.csv", HEADER, rows)
        with path.open(encoding="utf-8", newline="") as file:
            assert not any(
                c.lstrip().startswith(tuple("=+-@")) for r in csv.reader(file) for c in r
            )
        read = open_sheet(path, "sheet").rows(HEADER, trim=False)
        assert [list(row.values()) for _, row in read] == rows, seed


def test_a_workbook_is_read_as_it_shows(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["About this file"])
    pages = {"a": [["Term", "n"], ["TB", 12], [None, 1.5]], "b": [["n", "term"], [True, "x"]]}
    for name, rows in {**pages, "hidden": pages["b"]}.items():
        page = workbook.create_sheet(name)
        for row in rows:
            page.append(row)
    workbook["a"].merge_cells("A2:A3")
    workbook["hidden"].sheet_state = "hidden"
    workbook.save(path := tmp_path / "any name")
    rows = [(row["term"], row["n"]) for _, row in read_sheet(path, "sheet", ["term"])]
    assert rows == [("TB", "12"), ("TB", "1.5"), ("x", "TRUE")]


def test_a_column_that_is_named_twice_is_refused_on_any_page(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["term", "n", "note"])
    workbook.create_sheet().append(["term", "Term"])
    workbook.save(path := tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="two columns named 'term'"):
        list(read_sheet(path, "sheet", ["term"]))


def test_a_sheet_with_no_header(tmp_path):
    sheet = open_sheet(
        write(tmp_path / "a.csv", "TB;a disease, of lungs", "", "IT;a team"), "sheet"
    )
    with pytest.raises(InputError, match="lacks the column 'term'"):
        sheet.headers(["term"])
    assert list(sheet.cells()) == [(1, ["TB", "a disease, of lungs"]), (3, ["IT", "a team"])]
