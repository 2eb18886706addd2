"""`wsd learn` and `wsd review`."""

from argparse import Namespace
from contextlib import suppress

from wsd_lib.cli.options import cluster_of
from wsd_lib.cli.outputs import check_sheet, is_stream, writing_output
from wsd_lib.cli.printing import columns, plain, print_json
from wsd_lib.disambiguator import Disambiguator
from wsd_lib.errors import InputError
from wsd_lib.evaluation.reviewing import choose
from wsd_lib.evaluation.scoring import given_label
from wsd_lib.evaluation.teaching import Estimate, add_labels, cross_validate
from wsd_lib.inventory.targets import read_targets
from wsd_lib.mining.setup import Request
from wsd_lib.store.evidence import Evidence
from wsd_lib.store.store import Store
from wsd_lib.support.progress import log
from wsd_lib.support.sheets import read_sheet, write_sheet
from wsd_lib.support.storage import open_path

SHOWN = 15  # words; --json has them all
HEADER = "lemma text sense suggested gloss confidence choices pos start end"


def learn(args: Namespace) -> None:
    """Add labels to a store, and print what all its labels are worth."""
    with cluster_of(args).running() as cluster:  # starts only for a remote store
        store = Store(cluster.path(args.out))
        new, changed = add_labels(args.data, store, Request(args.inventory, config=args.config))
        run = store.current()
    tagger = Disambiguator(args.out)
    by_word = cross_validate(tagger)
    whole = by_word.pop("all", None)
    if idle := len(tagger.labels) - (whole.labels if whole else 0):
        log.warning(
            "%d labels are kept and teach nothing: their word has one sense or is gone, or they "
            "say `none` and the inventory is closed (see `tagging.closed`).",
            idle,
        )
    if run and run.has_labels:
        log.warning("The rules were mined with earlier labels, which flatters both accuracies.")
    if args.json:
        counts = {"labels": len(tagger.labels), "new": new, "changed": changed}
        print_json({"store": args.out, **counts, "accuracy": whole, "by_word": by_word})
        return
    if whole:
        _print({"all": whole} | dict(sorted(by_word.items(), key=lambda pair: -pair[1].labels)))
    held = f"{len(tagger.labels):,} label{'s' * (len(tagger.labels) != 1)}"
    print(plain(f"{args.out} has {held}: {new:,} new, {changed:,} changed."))
    print("They apply now, and teach the rules at the next `wsd mine`.")


def review(args: Namespace) -> None:
    """Write a labels file for a person to fill in."""
    _check_unused(args)
    store = Store(open_path(args.store))
    if store.saved_header():
        raise InputError(f"{args.store} has no corpus to choose from. Give it one with `wsd mine`.")
    run = store.run()
    if not run.settings.rules.examples:
        raise InputError(f"{args.store} quotes no sentences. Mine it again with --examples.")
    tagger = Disambiguator(args.store)
    inventory = tagger.decider.scorer.inventory
    targets = read_targets(args.targets, tagger.inventory) if args.targets else None
    stored, rows = Evidence(store, inventory, run.targets).select(run), []
    for (lemma, pos, _, start, end, text), answer in choose(tagger, stored, args.limit, targets):
        senses = inventory.senses(inventory.require(lemma, pos)[0])
        choices = " | ".join(s.key if s.key == s.gloss else f"{s.key} = {s.gloss}" for s in senses)
        guess = (answer.gloss or "", round(answer.confidence, 2)) if answer else ("", "")
        rows.append((lemma, text, "", given_label(answer), *guess, choices, pos, start, end))
    with writing_output(args.out, args) as draft:
        write_sheet(draft, HEADER.split(), rows)
    words = len({(row[0], row[-3]) for row in rows})
    print(plain(f"Wrote {len(rows):,} uses of {words:,} words to {args.out}"))
    if rows:
        print(plain(f"Fill in the column `sense`, then: wsd learn {args.out} --out {args.store}"))


def _check_unused(args: Namespace) -> None:
    """The same command, typed again, must not wipe out a sheet that has been filled in."""
    check_sheet(args.out, args)
    if not args.out.is_file() or is_stream(args.out):
        return
    senses = []
    with suppress(InputError):
        senses = [row["sense"] for _, row in read_sheet(args.out, "file", ("text", "sense"))]
    if any(senses):
        raise InputError(f"{args.out} holds labels. Name another file, or delete it first.")


def _print(estimates: dict[str, Estimate]) -> None:
    rows = [
        (name, own.labels, f"{own.without:.3f}", f"{own.cross_validated:.3f}")
        for name, own in estimates.items()
    ]
    header = ("accuracy", "labels", "without them", "with them, cross-validated")
    print(columns([header, *rows[: SHOWN + 1]]))
    if len(rows) > SHOWN + 1:
        print(f"and {len(rows) - SHOWN - 1:,} more words; --json has all")
