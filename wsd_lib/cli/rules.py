"""The commands that read a table: `rules show`, `export` and `diff`, and `report`."""

from argparse import Namespace
from collections.abc import Collection
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from wsd_lib.cli.printing import columns, plain, print_json
from wsd_lib.errors import InputError
from wsd_lib.inventory import Inventory, Word
from wsd_lib.inventory.names import LETTERS
from wsd_lib.inventory.targets import read_targets
from wsd_lib.places import open_place
from wsd_lib.report.page import write_report
from wsd_lib.rules.table import PINNED, strongest_first
from wsd_lib.rules.templates import DEFAULT
from wsd_lib.store import history
from wsd_lib.store.exports import write_export
from wsd_lib.store.loading import load_rules
from wsd_lib.store.store import Store


def show(args: Namespace) -> None:
    """Print a word's senses and their strongest rules."""
    location, term = args.rules or args.store, args.word
    if location is None:
        raise InputError(f"Name the table: wsd rules show {term} --rules STORE")
    if not args.rules and Path(term).exists() and not open_place(location).exists():
        location, term = term, location
    loaded = load_rules(location, args.inventory, args.examples)
    words = loaded.inventory.require(term)
    for word in words:
        rows = strongest_first(_of_words(loaded.rows, [word.name])).to_pylist()
        _show_word(word, rows, loaded.inventory, args)


def export(args: Namespace) -> None:
    """Write the table, corrected, in another format."""
    _refuse_store_file(args.out)
    loaded = load_rules(args.store, args.inventory, args.examples)
    names = [word.name for term in args.words or () for word in loaded.inventory.require(term)]
    names += read_targets(args.targets, loaded.inventory) if args.targets else []
    rows = _of_words(loaded.rows, names) if names else loaded.rows
    if "examples" in rows.column_names:
        quotes = rows["examples"].combine_chunks()
        marked = pc.replace_substring_regex(quotes.flatten(), r"\t(.*)\t", r"[\1]")
        lists = pa.ListArray.from_arrays(pc.subtract(quotes.offsets, quotes.offsets[0]), marked)
        rows = rows.drop_columns("examples").append_column("examples", lists)
    write_export(rows, args.out)
    print(f"Wrote {len(rows):,} rows to {args.out}")


def diff(args: Namespace) -> None:
    """Print what changed between two runs."""
    store = Store(open_place(args.store))
    new = store.run(args.new)
    if not args.old and new.parent not in store.run_ids():
        raise InputError(f"The store has no run before {new.id}. `wsd runs list` shows its runs.")
    old = store.run(args.old or new.parent)
    kinds = history.diff(store, old.id, new.id)
    if args.json:
        print_json({"old": old.id, "new": new.id, **kinds})
        return
    print(f"From run {old.id} to {new.id}")
    for kind, own in kinds.items():
        print(f"\n{len(own):,} {kind}")
        rows = [
            (
                f"{c.lemma}.{LETTERS[c.pos]}",
                "(default)" if c.template == DEFAULT else c.collocation,
                c.count,
                " \u2192 ".join(filter(None, (c.old, c.new))),
            )
            for c in own[: args.limit]
        ]
        if rows:
            print(columns(rows, indent=2))


def report(args: Namespace) -> None:
    """Write the HTML report."""
    _refuse_store_file(args.out)
    write_report(args.store, args.out, examples=not args.no_examples)
    print(f"Wrote {args.out}")


def _refuse_store_file(out: Path) -> None:
    own = ("rules.parquet", "corrections.csv", "store.json")
    if out.name in own and Store(open_place(out.parent)).exists():
        raise InputError(f"{out} belongs to a store. Write to another file.")


def _of_words(rows: pa.Table, names: Collection[str]) -> pa.Table:
    wanted = pc.scalar(False)
    for pos, letter in LETTERS.items():
        if lemmas := [name[:-2] for name in names if name[-1] == letter]:
            wanted |= (pc.field("pos") == pos) & pc.field("lemma").isin(lemmas)
    return rows.filter(wanted)


def _show_word(
    word: Word, rows: list[dict[str, Any]], inventory: Inventory, args: Namespace
) -> None:
    defaults = {row["sense"]: row for row in rows if row["kind"] == DEFAULT}
    seen = next((row["total"] for row in defaults.values()), 0)
    print(plain(f"{word.lemma} ({word.pos}) in {inventory.kind}: {seen:,} sentences"))
    shares = {sense: row["weight"] for sense, row in defaults.items()}
    for sense in sorted(inventory.senses(word), key=lambda sense: -shares.get(sense.key, 0)):
        print(columns([(f"{shares.get(sense.key, 0):4.0%}", sense.key, sense.gloss)]))
        rules = [row for row in rows if row["sense"] == sense.key and row["kind"] != DEFAULT]
        cells = [
            (r["collocation"], "pinned", "")
            if r["origin"] == PINNED
            else (r["collocation"], f"{r['count']}/{r['total']}", f"{r['weight']:+.1f}")
            for r in rules[: args.limit]
        ]
        for rule, line in zip(rules, columns(cells, indent=8).splitlines(), strict=False):
            print(line)
            for example in rule.get("examples") or ():
                print(plain("            {}[{}]{}".format(*example.split("\t"))))
        if len(rules) > args.limit:
            print(f"        and {len(rules) - args.limit:,} more")
    print()
