import bz2
import gzip
import json
import lzma
import tracemalloc
from collections import Counter

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import write

from wsd_lib.corpus import lines
from wsd_lib.corpus.layouts import Reading, read_corpus, read_rows
from wsd_lib.corpus.prose import prose_of
from wsd_lib.corpus.records import MAX_RECORD
from wsd_lib.corpus.sources import list_files
from wsd_lib.errors import InputError
from wsd_lib.support.storage import open_path

TEXTS = ['"Stop," he said at the caf\u00e9.', "The bank, at last."]
PLAIN = "\n".join(TEXTS).encode()
CSV = 'Export\nid;TEXT\n1;"""Stop,"" he said at the caf\u00e9."\n;\n2;The bank, at last.'
JSON = "\n".join(json.dumps({"id": 1, "Text": text}) for text in TEXTS).encode()


def read(path, tallies=None, **reading):
    return list(
        read_corpus(path, str(path), Reading(**reading), Counter() if tallies is None else tallies)
    )


@pytest.mark.parametrize(
    ("name", "content"),
    {
        "crlf.txt": b"\xef\xbb\xbf" + PLAIN.replace(b"\n", b"\r\n\r\n"),
        "mac.txt": PLAIN.replace(b"\n", b"\r"),
        "a.txt.GZ": gzip.compress(PLAIN),
        "a.bz2": bz2.compress(PLAIN),
        "a.xz": lzma.compress(PLAIN),
        "a.zst": pa.compress(PLAIN, "zstd", asbytes=True),
        "array.json": json.dumps([{"id": 1}, *({"text": text} for text in TEXTS)]).encode(),
        "pretty.json": json.dumps([{"text": text} for text in TEXTS], indent=2).encode(),
        "strings.json": json.dumps(TEXTS).encode(),
        "jq.json": "\n".join(json.dumps({"text": text}, indent=2) for text in TEXTS).encode(),
        "spark.csv": 'id,text\n1,"\\"Stop,\\" he said at the caf\u00e9."\n'.encode()
        + b'2,"The bank, at last."',
        "cut.csv": b"text\n" + PLAIN,
        "no-name": b"id\ttext\n1\t" + PLAIN.replace(b"\n", b"\n2\t"),
        "leipzig.tsv": b"1\t" + PLAIN.replace(b"\n", b"\n2\t"),
        "wiki_00": b'<doc id="1" url="u" title="T">\n' + PLAIN + b"\n</doc>\n",
        "wiki_01": JSON,
        "a.jsonl.gz": gzip.compress(JSON + b'\n\n{"text": null}'),
        "a.csv": CSV.encode(),
        "a.tsv": b"text\tid\n" + PLAIN.replace(b"\n", b"\t1\n"),
    }.items(),
)
def test_every_layout_gives_the_same_records(name, content, tmp_path):
    (tmp_path / name).write_bytes(content)
    assert read(tmp_path / name) == TEXTS


@pytest.mark.parametrize("encoding", ["UTF8", "utf_8", "utf-8-sig"])
def test_a_byte_order_mark_is_dropped_under_any_name_of_utf_8(encoding, tmp_path):
    (path := tmp_path / "a.jsonl").write_bytes(b"\xef\xbb\xbf" + JSON)
    assert read(path, encoding=encoding) == TEXTS


def test_parquet_and_cells_with_line_breaks(tmp_path):
    pq.write_table(pa.table({"n": [1, 2, 3], "body": [*TEXTS, None]}), tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet", text_column="body") == TEXTS
    with pytest.raises(InputError, match=r"it has: n, body.*--text-column"):
        read(tmp_path / "a.parquet")
    assert read(write(tmp_path / "a.csv", "id,text", '1,"One', 'and two."')) == ["One\nand two."]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"fine\ncaf\xe9\n", "Line 2 of .*a.txt is not UTF-8"),
        ("a.txt", "text".encode("utf-16"), "--encoding utf-16"),
        ("a.txt", "text".encode("utf-16-le"), "--encoding utf-16"),
        ("a.txt", gzip.compress(PLAIN), "must end in .gz"),
        ("a.gz", gzip.compress(PLAIN)[:-9], "cut short"),
        ("a.zip", b"PK", "Unpack it"),
        ("a.zst", pa.compress(PLAIN, "zstd", asbytes=True)[:-5], "cut short"),
        ("a.zst", PLAIN, "not compressed as its name says"),
        ("a.odt", b"PK", "OpenDocument"),
        ("a.epub", b"PK", "EPUB"),
        ("a.txt", rb"{\rtf1 text}", "RTF"),
        ("~$lock.docx", b"x", "lock file"),
        ("a.json.snappy", b"x", "compressed in a way"),
        ("a.xlsx", b"PK", "no workbook"),
        ("a.json", b'[\n{"text": "a"},\n{"text": "b"}', "Line 3 .* cut short"),
        ("a.jsonl", b'{"doc": {"body": "x"}}', "it has: doc.body.*--text-column"),
        ("a.csv", b"text,text\na,b", "two columns"),
        ("a.jsonl", JSON + b"\n{broken", "Line 3 .* no JSON object"),
        ("a.csv", b"id,body\n1,x", "--text-column"),
        ("a.csv", b'id,text\n1,"x\n2,y', "unclosed quote"),
        ("a.parquet", PLAIN, "no Parquet file"),
    ],
)
def test_what_cannot_be_read_is_named(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read(tmp_path / name)


def test_the_ways_out_that_the_messages_name(tmp_path):
    (path := tmp_path / "a.txt").write_bytes(PLAIN.decode().encode("utf-16"))
    assert read(path, encoding="utf-16") == TEXTS
    path.write_bytes(b"caf\xe9")
    assert read(path, replace_bad_bytes=True) == ["caf\ufffd"]
    assert read(write(tmp_path / "a.jsonl", r'{"text": "half \ud83d"}')) == ["half \ufffd"]


@pytest.mark.parametrize("column", ["doc.text", "doc", "Doc.Text"])
def test_a_field_of_a_struct(column, tmp_path):
    rows = [{"doc": {"n": 1, "text": TEXTS[0]}}, {"doc": None}, {"doc": {"n": 2, "text": TEXTS[1]}}]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "part-00000")
    write(tmp_path / "a.jsonl", *map(json.dumps, rows))
    assert read(tmp_path / "part-00000", text_column=column) == TEXTS
    assert read(tmp_path / "a.jsonl", text_column=column) == TEXTS
    with pytest.raises(InputError, match="--text-column"):
        read(tmp_path / "part-00000", text_column="doc.n")


def test_a_part_whose_text_is_all_null(tmp_path):
    pq.write_table(pa.table({"text": [None, None]}), tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet") == []
    assert read(write(tmp_path / "part-00001-a3-c000.json", '{"id": 1}')) == []


def test_what_a_spreadsheet_saves(tmp_path):
    unicode_text = (
        'Id\tText\r\n1\t"""Stop,"" he said at the caf\u00e9."\r\n2\t"The bank, at last."\r\n'
    )
    (path := tmp_path / "a.txt").write_bytes(unicode_text.encode("utf-16"))
    assert read(path, encoding="utf-16") == TEXTS
    with pytest.raises(InputError, match="--text-column"):
        read(path, encoding="utf-16", text_column="body")
    workbook = openpyxl.Workbook()
    for row in [["Export"], ["id", "Text"], *enumerate(TEXTS)]:
        workbook.active.append(row)
    workbook.save(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx") == TEXTS


def test_a_quote_that_a_later_row_closes_merges_no_rows(tmp_path):
    texts = ['"We went to the bank.', "Shut, alas.", 'So we left."', '"Why, then?"']
    for rows in (["id\ttext", *(f"7\t{text}" for text in texts)], ["text", *texts]):
        assert read(write(tmp_path / "a.tsv", *rows)) == texts
    assert read(write(tmp_path / "a.tsv", "text", '"a\tb"')) == ["a\tb"]


PAGE = """<!DOCTYPE html>
<html><head><title>Oil</title><style>
p { color: red }

</style></head><body><!-- a
note --><div>
<p>The river
<b>bank</b>.</p><script>

var css = "<p>x</p>"
</script><pre>
code
</pre>A &amp; B</div></body></html>"""
MARKDOWN = """---
title: x
---
# Oil
> The *river
> bank*.

```
code

more
```

    indented code

<script>

var css
</script>

| A &amp; B |
|---|
"""


@pytest.mark.parametrize(("name", "content"), [("a.html", PAGE), ("a", PAGE), ("a.md", MARKDOWN)])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_document_is_read_block_by_block(name, content, newline, tmp_path):
    content = content.replace("\n", newline)
    (path := tmp_path / name).write_bytes(content.encode())
    prose = [" ".join(prose_of(record).text.split()) for record in read(path)]
    assert prose == ["Oil", "The river bank.", "A & B"]
    for row in read_rows(path, name, Reading(), Counter()):
        assert content.startswith(row.text, row.fields["offset"])
        assert content.count("\n", 0, row.fields["offset"]) == row.fields["line"] - 1


def test_blank_lines_take_no_memory(tmp_path):
    path = write(tmp_path / "a.txt", "\n" * 100_000, "One.")
    tracemalloc.start()
    records, (_, peak) = read(path), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert records == ["One."] and peak < 300_000


def test_a_line_over_the_limit_is_refused_but_a_json_array_is_not(monkeypatch, tmp_path):
    monkeypatch.setattr(lines, "MAX_CELL_CHARACTERS", 50)
    array = json.dumps([{"text": text, "seen": False, "n": -1.5e-7} for text in TEXTS * 60])
    assert read(write(tmp_path / "a.json", array)) == TEXTS * 60
    with pytest.raises(InputError, match=r"Line 2 .* over the limit"):
        read(write(tmp_path / "a.txt", "Short.", "long " * 20))


def test_hard_wrapped_prose(tmp_path):
    path = write(tmp_path / "a.txt", "The well-", "known river", "  bank.", "", "Next.")
    assert read(path, unwrap=True) == ["The well-known river bank.", "Next."]


def test_a_huge_line_is_cut_counted_and_loses_no_word(tmp_path):
    tallies = Counter()
    pieces = read(write(tmp_path / "a.txt", "word " * 500_000), tallies)
    assert max(map(len, pieces)) <= MAX_RECORD and tallies == {"long_lines_cut": 1}
    assert [word for piece in pieces for word in piece.split()] == ["word"] * 500_000


def test_listing_skips_nothing_but_clutter_and_the_store(tmp_path):
    names = ["_a.txt", ".b.txt", "deep/er/c[1].txt", "d:e f%20.txt"]
    for name in [*names, ".DS_Store", "store/rules.parquet"]:
        write(tmp_path / name, "text")
    given = [tmp_path, tmp_path / names[2], tmp_path / "**/*.txt", (tmp_path / names[3]).as_uri()]
    listed = list_files(map(open_path, given), str(tmp_path / "store"))
    assert sorted(map(str, listed)) == sorted(str(tmp_path / name) for name in names)
    with pytest.raises(InputError, match="matches no file"):
        list_files([open_path(tmp_path / "*.gz")])
