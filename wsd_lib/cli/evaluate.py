"""The commands that read labelled data: `evaluate` and `tune`."""

from argparse import Namespace

from wsd_lib.cli.printing import columns, print_json
from wsd_lib.cli.tag import tagger_of
from wsd_lib.disambiguator import Disambiguator
from wsd_lib.evaluation.datasets import Instance, load_instances, read_groups
from wsd_lib.evaluation.predicting import predict
from wsd_lib.evaluation.scoring import score
from wsd_lib.evaluation.tuning import search, to_toml
from wsd_lib.files import replacing
from wsd_lib.inventory import Inventory
from wsd_lib.inventory.targets import read_targets
from wsd_lib.places import open_place
from wsd_lib.runtime import skip_torch
from wsd_lib.store.store import Store


def evaluate(args: Namespace) -> None:
    """Print scores by part of speech."""
    skip_torch()
    tagger = tagger_of(args)
    instances, groups = _labelled(args, tagger.inventory)
    predictions = predict(tagger, instances, args.raw)
    if args.predictions:
        answered = [(i, answer) for i, answer in zip(instances, predictions, strict=True) if answer]
        with replacing(args.predictions) as draft:
            draft.write_text("".join(f"{i.id} {answer.sense}\n" for i, answer in answered), "utf-8")
    result = score(instances, predictions, groups)
    if args.json:
        print_json(result)
        return
    counts = ("instances", "answered", "correct")
    rates = ("precision", "recall", "f1", "applicability", "rule_coverage")
    rows = [
        (name, *(getattr(own, c) for c in counts), *(f"{getattr(own, r):.3f}" for r in rates))
        for name, own in {**result.by_pos, "all": result}.items()
    ]
    print(columns([("", *counts, *(rate.replace("_", " ") for rate in rates)), *rows]))


def tune(args: Namespace) -> None:
    """Write the best thresholds as a config."""
    skip_torch()
    store = Store(open_place(args.rules))
    run = store.run()
    tagger = Disambiguator(args.rules, config=args.config)
    instances, groups = _labelled(args, tagger.inventory)
    best = search(store, run, tagger, instances, groups, args.min_coverage)
    with replacing(args.out) as draft:
        draft.write_text(to_toml(tagger.settings, best), "utf-8")
    rows = [
        (
            pos,
            b.twsd,
            b.tfre,
            b.tsco,
            f"{b.recall:.3f}",
            f"{b.without_rules:.3f}",
            f"{b.coverage:.3f}",
        )
        for pos, b in best.items()
    ]
    print(
        columns([("", "Twsd", "Tfre", "Tsco", "recall", "without rules", "rule coverage"), *rows])
    )
    print(f"Wrote {args.out}. Apply it with: wsd rules filter {args.rules} --config {args.out}")


def _labelled(args: Namespace, inventory: Inventory) -> tuple[list[Instance], dict[str, str]]:
    targets = set(read_targets(args.targets, inventory)) if args.targets else None
    instances = load_instances(args.data, args.gold, targets)
    return instances, read_groups(args.groups) if args.groups else {}
