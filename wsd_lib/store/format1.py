"""What stores of format 1 left unsaid, worked out by the rules of the release that wrote them.

Those rules are frozen here. Nothing in this file may follow today's readers when they change.
"""

import csv
import hashlib
import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wsd_lib.corpus.layouts import Reading
from wsd_lib.corpus.lines import open_text, read_lines
from wsd_lib.errors import InputError
from wsd_lib.inventory import load_inventory
from wsd_lib.inventory.names import PARTS_OF_SPEECH, lemma_of, part_of_speech, word_name
from wsd_lib.settings import Settings
from wsd_lib.store.manifest import StoredInventory
from wsd_lib.support.columns import with_columns
from wsd_lib.support.files import digest

_RULE_DEFAULTS = {
    "templates": ("left2", "left1", "around", "right1", "right2", "head", "child"),
    **{"twsd": 0.3, "tfre": 3, "tsco": 0.2},
}
_COLUMNS = {"lemma", "pos", "sense", "gloss"}
_ALIASES = {
    **{"word": "lemma", "term": "lemma", "part_of_speech": "pos", "sense_id": "sense"},
    **{"definition": "gloss", "example": "examples"},
}
_LAYOUTS = ("lines", "json", "sheet", "parquet")
_ENCODINGS = (
    *("utf-8", "utf8", "utf-8-sig", "ascii", "utf-16", "utf16", "utf-16-le", "utf-16le"),
    *("cp1252", "windows-1252", "latin-1", "latin1", "iso-8859-1", "iso-8859-15", "mac-roman"),
)

Entries = dict[tuple[str, str], list[str]]  # sense keys, by lemma and part of speech


def todays_settings(settings: Settings) -> Settings:
    """Return the settings with today's defaults where they have that release's."""
    if not settings.rules.informative_only:  # the thesis's method, which stays as it is
        return settings.updated({"tagging": {"closed": True}, "rules": {"given": []}})
    same = [name for name, old in _RULE_DEFAULTS.items() if getattr(settings.rules, name) == old]
    return settings.updated({"rules": {name: getattr(Settings().rules, name) for name in same}})


def todays_senses(rows: pa.Table, file: pq.ParquetFile) -> pa.Table:
    """Return a file's rules. In that release's, `none` was a sense that the glossary listed."""
    if "basis" in file.schema_arrow.names or "sense" not in rows.column_names:
        return rows
    renamed = pc.replace_substring_regex(rows["sense"], "(?i)^(none)$", r"\1 (listed)")
    return with_columns(rows, sense=renamed)


def numbered_words(copies: Path | None) -> list[tuple[str, list[str]]]:
    """Return each word's name as it is spelled today, and its sense keys, by its old number."""
    entries = _wordnet() if copies is None else _entries(copies)
    return [(word_name(lemma_of(word[0]), word[1]), entries[word]) for word in _order(entries)]


def is_whole(copies: Path, stored: StoredInventory) -> bool:
    """Return whether an inventory's copy can be what was stored."""
    with suppress(ValueError, KeyError, csv.Error):
        text = (copies / "source.txt").read_text("utf-8-sig")
        if "<lexelt item=" in text:  # its identity holds all that it borrows from WordNet
            return "<lexelt" not in (end := text.rpartition("</lexelt>")[2]) and end != text
        return _glossary_identity(list(_glossary_rows(text))) == stored.identity
    return False


def recognise(
    keys: Collection[str], path: Path, hints: Collection[Reading]
) -> tuple[str, Reading] | None:
    """Return which of these sources a file is, and the options that it was read with.

    A key is a hash of the content, the layout and the options, so likely ones are tried.
    """
    with path.open("rb") as file:
        content = hashlib.sha256(hashlib.file_digest(file, "sha256").digest())
    encodings = dict.fromkeys(
        [*_ENCODINGS, *map(str.upper, _ENCODINGS), *(h.encoding for h in hints)]
    )
    for column in dict.fromkeys([*(h.text_column for h in hints), *_likely_columns(path)]):
        for encoding, layout, lenient, unwrap in product(encodings, _LAYOUTS, *[(False, True)] * 2):
            hashed = content.copy()
            hashed.update(
                f"{layout!r}Reading(text_column={column!r}, encoding={encoding!r}, "
                f"replace_bad_bytes={lenient}, unwrap={unwrap})".encode()
            )
            if (key := hashed.hexdigest()[:24]) in keys:
                return key, Reading(
                    text_column=column, encoding=encoding, replace_bad_bytes=lenient, unwrap=unwrap
                )
    return None


def _likely_columns(path: Path) -> list[str]:
    try:
        names = pq.read_schema(path).names
    except pa.ArrowInvalid:
        top = ""
        with suppress(InputError), open_text(path, "utf-8", lenient=True) as file:
            top = next(read_lines(file, path.name), "")
        names = re.findall(r'"([^"]+)"\s*:', top) or re.split(r"[,;|\t]", top)
    names = [name.strip().strip('"') for name in names[:100]]
    return ["text", *names, *map(str.lower, names)]


def _order(entries: Entries) -> list[tuple[str, str]]:
    return sorted(entries, key=lambda word: (len(entries[word]) == 1, word))


def _word(term: str, pos: str) -> tuple[str, str]:
    lemma = unicodedata.normalize("NFC", term).lower().replace("\u2019", "'")
    return "_".join(lemma.split()), part_of_speech(pos) or ""


def _wordnet() -> Entries:
    """A key names its own word, and a word's keys are in the order of their ranks."""
    entries: Entries = defaultdict(list)
    for key in load_inventory().sense_table.sort_by("rank")["key"].to_pylist():
        lemma, _, rest = key.partition("%")
        entries[lemma, PARTS_OF_SPEECH["1234".index(rest[0].replace("5", "3"))]].append(key)
    return entries


def _entries(copies: Path) -> Entries:
    text, entries = (copies / "source.txt").read_text("utf-8-sig"), defaultdict[Any, Any](list)
    if "<lexelt item=" not in text:
        for row in _glossary_rows(text):
            key = row["sense"] + " (listed)" * (row["sense"].lower() == "none")
            entries[_word(row["lemma"], row["pos"])].append(key)
    for item, body in re.findall(r'<lexelt item="([^"]*)">(.*?)</lexelt>', text, re.S):
        entries[_word(*item.rsplit(".", 1))] += re.findall(r'<sense id="([^"]*)"', body)
    return entries


def _glossary_rows(text: str) -> Iterator[dict[str, str]]:
    lines, headers = io.StringIO(text).readlines(), []
    for (at, line), separator in product(enumerate(lines[:30]), ",\t;|"):
        cells = next(csv.reader([line.strip("\r\n")], delimiter=separator), [])
        names = [re.sub(r"[\W_]+", "_", cell.strip().lower()).strip("_") for cell in cells]
        columns = [n if _ALIASES.get(n) in names else _ALIASES.get(n, n) for n in names]
        headers.append((at, separator, columns))
    at, separator, columns = max(headers, key=lambda h: (set(h[2]) >= _COLUMNS, -h[0], len(h[2])))

    def quoted(cell: re.Match[str]) -> str:
        well_formed = separator != "\t" or re.fullmatch(r'"(?:[^"]|"")*+"?', cell[0])
        return cell[0] if well_formed else '"' + cell[0].replace('"', '""') + '"'

    body = (re.sub(r'(?<![^\t])"[^\t\r\n]*', quoted, line) for line in lines[at + 1 :])
    for cells in csv.reader(body, delimiter=separator, skipinitialspace=True):
        cells = [cell.strip() for cell in cells]
        if any(cells) and cells != [cell.strip() for cell in lines[at].split(separator)]:
            yield dict(zip(columns, cells + [""] * len(columns), strict=False))


class _Printed(str):
    """A value of that release, as `digest` saw it."""

    __repr__ = str.__str__


def _glossary_identity(rows: list[dict[str, str]]) -> str:
    senses: Entries = defaultdict(list)
    concepts: list[str] = []
    for row in rows:
        word, gloss = _word(row["lemma"], row["pos"]), " ".join(row["gloss"].split())
        cell = row.get("count") or "0"
        whole = re.sub(r"\D", "", re.sub(r"[.,]00?$", "", cell))
        count = float(cell.replace(",", ".") if "e" in cell.lower() else whole)
        examples = [" ".join(e.split()) for e in re.split(r"[|;\n]", row.get("examples", ""))]
        senses[word].append(
            _Printed(
                f"Sense(key={row['sense']!r}, gloss={gloss!r}, concept={len(concepts)}, "
                f"count={count}, rank=1, group={row.get('group') or None!r}, synset=None, "
                "offset=None, naming=<Naming.COMMON: 0>)"
            )
        )
        concepts.append(
            _Printed(
                f"Concept(synonyms={[word[0].replace('_', ' ')]}, definition={gloss!r}, "
                f"examples={list(filter(None, examples))}, category=-1, hypernyms=[], "
                "hyponyms=[], equivalents=[], related=[])"
            )
        )
    order = _order(senses)
    return digest("glossary", [word_name(*w) for w in order], [senses[w] for w in order], concepts)
