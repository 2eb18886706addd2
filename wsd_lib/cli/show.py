"""`wsd rules show`."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from wsd_lib.cli.printing import columns, plain
from wsd_lib.errors import InputError
from wsd_lib.inventory import Inventory, Word
from wsd_lib.inventory.unlisted import UNLISTED
from wsd_lib.rules.table import PINNED, of_words, strongest_first
from wsd_lib.rules.templates import ANY_TOPIC, DEFAULT, TOPIC
from wsd_lib.store.loading import load_rules
from wsd_lib.support.storage import open_path

_BASES = {
    "definitions": "(from definitions)",
    "synonyms": "(from synonyms and the labeller)",
    "labels": "(from your labels and the labeller)",
    "labeller": "(from the labeller)",
}


def show(args: Namespace) -> None:
    """Print a word's senses and their strongest rules."""
    location, term = args.rules or args.store, args.word
    if location is None:
        raise InputError(f"Name the table: wsd rules show {term} --rules STORE")
    if not args.rules and Path(term).exists() and not open_path(location).exists():
        location, term = term, location
    loaded = load_rules(location, args.inventory, args.examples)
    for word in loaded.inventory.require(term):
        rows = strongest_first(of_words(loaded.rows, [word.name])).to_pylist()
        _show_word(word, rows, loaded.inventory, args)


def _show_word(
    word: Word, rows: list[dict[str, Any]], inventory: Inventory, args: Namespace
) -> None:
    defaults = {row["sense"]: row for row in rows if row["kind"] == DEFAULT}
    seen = next((row["total"] for row in defaults.values()), 0)
    print(plain(f"{word.lemma} ({word.pos}) in {inventory.kind}: {seen:,} sentences"))
    shares = {sense: row["weight"] for sense, row in defaults.items()}
    for sense in sorted(inventory.senses(word), key=lambda sense: -shares.get(sense.key, 0)):
        own = [row for row in rows if row["sense"] == sense.key and row["kind"] != DEFAULT]
        if sense.key == UNLISTED and not own and shares.get(UNLISTED, 0) < 0.005:
            continue
        basis = _BASES.get(defaults.get(sense.key, {}).get("basis") or "", "")
        names = dict.fromkeys([sense.key, sense.gloss])
        print(columns([(f"{shares.get(sense.key, 0):4.0%}", *names, basis)]))
        topics = [r["collocation"] for r in own if r["kind"] == TOPIC and r["origin"] != PINNED]
        rules = [r for r in own if r["kind"] != TOPIC or r["origin"] == PINNED]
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
        if topics := [topic for topic in topics if topic != ANY_TOPIC]:
            more = f" and {len(topics) - args.limit:,} more" * (len(topics) > args.limit)
            print(plain(f"        topics: {', '.join(topics[: args.limit])}{more}"))
    print()
