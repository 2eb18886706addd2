"""`wsd tune`."""

from argparse import Namespace

from wsd_lib.cli.evaluate import labelled
from wsd_lib.cli.outputs import check_output, writing_output
from wsd_lib.cli.printing import columns
from wsd_lib.disambiguator import Disambiguator
from wsd_lib.evaluation.tuning import search, to_toml
from wsd_lib.store.store import Store
from wsd_lib.support.storage import open_path

HEADER = (
    "",
    "Twsd",
    "Tfre",
    "Tsco",
    "recall",
    "without the table",
    "rule coverage",
    "recall today",
)


def tune(args: Namespace) -> None:
    """Write the best thresholds as a config."""
    check_output(args.out, args)
    store = Store(open_path(args.rules))
    store.run()
    tagger = Disambiguator(args.rules, config=args.config)
    instances, groups = labelled(args, tagger)
    best = search(store, tagger, instances, groups, args.min_coverage)
    with writing_output(args.out, args) as draft:
        draft.write_text(to_toml(tagger.settings, best), "utf-8")
    rows = [
        (
            pos,
            b.twsd,
            b.tfre,
            b.tsco,
            *(f"{r:.3f}" for r in (b.recall, b.without_table, b.coverage, b.today)),
        )
        for pos, b in best.items()
    ]
    print(columns([HEADER, *rows]))
    if losing := [pos for pos, own in best.items() if own.recall < own.without_table]:
        advice = f"Under any thresholds the table loses on these: {', '.join(losing)}."
    elif all(own.recall <= own.today for own in best.values()):
        advice = "No thresholds do better than the present ones."
    else:
        advice = f"Apply it with: wsd rules filter {args.rules} --config {args.out}"
    print(f"Wrote {args.out}. {advice}")
