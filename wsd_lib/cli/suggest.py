"""`wsd suggest`."""

from argparse import Namespace

from wsd_lib.cli.outputs import check_sheet, writing_output
from wsd_lib.cli.printing import columns
from wsd_lib.mining import suggesting
from wsd_lib.store.evidence import Evidence
from wsd_lib.store.store import Store
from wsd_lib.support.sheets import write_sheet
from wsd_lib.support.storage import open_path

HEADER = ("lemma", "pos", "gloss", "count", "typical_words", "examples")
EXAMPLES, SHOWN = 2, 10


def suggest(args: Namespace) -> None:
    """Write the commonest unlisted meanings as rows of a glossary."""
    check_sheet(args.out, args)
    store = Store(open_path(args.store))
    run = store.run()
    found = suggesting.suggest(Evidence.of(store, run), run)
    rows = list(map(_row, found[: args.limit]))
    with writing_output(args.out, args) as draft:
        write_sheet(draft, HEADER, rows)
    if rows:
        print(columns([(count, lemma, gloss) for lemma, _, gloss, count, *_ in rows[:SHOWN]]))
    print(f"Wrote {len(rows):,} of {len(found):,} unlisted meanings to {args.out}")


def _row(own: suggesting.Suggestion) -> tuple[str, str, str, int, str, str]:
    typical = ", ".join(own.typical)
    # A glossary's examples are parted by `|` or `;`.
    quotes = [
        q.replace("\t", "").replace("|", " ").replace(";", ",") for q in own.sample[:EXAMPLES]
    ]
    return own.term, own.pos, own.name or typical, len(own.quotes), typical, " | ".join(quotes)
