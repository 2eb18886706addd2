"""`wsd evaluate`."""

from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

from wsd_lib.cli.options import tagger_of
from wsd_lib.cli.outputs import check_sheet, writing_output
from wsd_lib.cli.printing import columns, print_json
from wsd_lib.disambiguator import Disambiguator
from wsd_lib.errors import InputError
from wsd_lib.evaluation import scoring
from wsd_lib.evaluation.datasets import Instance, is_benchmark, load_instances, read_groups
from wsd_lib.evaluation.labels import read_labels
from wsd_lib.evaluation.predicting import predict
from wsd_lib.evaluation.scoring import Outcome, Score
from wsd_lib.inventory.names import word_name
from wsd_lib.inventory.targets import read_targets
from wsd_lib.support.sheets import write_sheet

SHOWN = 15  # words, and confusions; --json has them all


def evaluate(args: Namespace) -> None:
    """Print how well the labels are answered, and write the answers or the errors."""
    _check_files(args)
    tagger = tagger_of(args)
    instances, groups = labelled(args, tagger)
    predictions = predict(tagger, instances, raw=args.raw or not args.gold)
    verdicts = scoring.judge(instances, predictions, groups)
    outcomes = list(zip(instances, predictions, verdicts, strict=True))
    if args.predictions:
        with writing_output(args.predictions, args) as draft:
            (_write_key if args.gold else _write_rows)(draft, outcomes)
    if args.out:
        with writing_output(args.out, args) as draft:
            _write_rows(draft, [outcome for outcome in outcomes if not outcome[2]])
    result = scoring.score(instances, predictions, groups)
    if not args.gold:
        result.by_word = scoring.by_word(outcomes)
        result.confusions = scoring.confusions(outcomes)
    (print_json if args.json else _print_by_pos if args.gold else _print_by_word)(result)


def labelled(args: Namespace, tagger: Disambiguator) -> tuple[list[Instance], dict[str, str]]:
    """Return the instances of a benchmark or a labels file, and the groups of their senses."""
    targets = set(read_targets(args.targets, tagger.inventory)) if args.targets else None
    if args.gold:
        instances = load_instances(args.data, args.gold, targets)
    else:
        rows = read_labels(args.data, tagger.inventory, tagger.reader.lexicon)
        instances = [i for i in rows if targets is None or word_name(i.lemma, i.pos) in targets]
        if not instances:
            raise InputError(f"{args.data} has no row for the targets. List other words.")
    return instances, read_groups(args.groups) if args.groups else {}


def _check_files(args: Namespace) -> None:
    """Refuse at once what would otherwise fail after all the tagging."""
    if not args.gold and is_benchmark(args.data):
        raise InputError(f"{args.data} is a benchmark's XML. Name its answers with --gold.")
    outputs = [path for path in (args.predictions, args.out) if path]
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise InputError("--predictions and --errors name the same file. Name two.")
    for path in outputs:
        check_sheet(path, args)


def _write_key(path: Path, outcomes: Iterable[Outcome]) -> None:
    lines = (f"{i.id} {answer.sense}\n" for i, answer, _ in outcomes if answer and answer.sense)
    path.write_text("".join(lines), "utf-8")


def _write_rows(path: Path, outcomes: Iterable[Outcome]) -> None:
    """Write a labels file that has the answers too."""
    header = "id lemma pos sense predicted correct confidence source start end text"
    rows = (
        (
            *(i.id, i.lemma, i.pos, scoring.expected_label(i), scoring.given_label(answer)),
            int(right),
            *((round(answer.confidence, 4), answer.source) if answer else ("", "")),
            *(i.start, i.end, i.text),
        )
        for i, answer, right in outcomes
    )
    write_sheet(path, header.split(), rows)


def _print_by_pos(result: Score) -> None:
    counts = ("instances", "answered", "correct")
    rates = ("precision", "recall", "f1", "applicability", "rule_coverage")
    rows = [
        (name, *(getattr(own, c) for c in counts), *(f"{getattr(own, r):.3f}" for r in rates))
        for name, own in {**result.by_pos, "all": result}.items()
    ]
    print(columns([("", *counts, *(rate.replace("_", " ") for rate in rates)), *rows]))


def _print_by_word(result: Score) -> None:
    shares = [("all", result.instances, result.accuracy)]
    if result.none_refused is not None:
        shares += [
            ("with a listed sense", result.instances - result.none_instances, result.recall),
            ("with none", result.none_instances, result.none_refused),
        ]
    rows = [(name, size, round(size * share), f"{share:.3f}") for name, size, share in shares]
    print(columns([("", "rows", "correct", "accuracy"), *rows]))
    words = [(w, s.instances, s.correct, f"{s.accuracy:.3f}") for w, s in result.by_word.items()]
    _print_first("Words, those with most errors first", ("rows", "correct", "accuracy"), words)
    confused = [(c.lemma, c.count, c.expected, c.given) for c in result.confusions]
    _print_first("Confusions, the commonest first", ("rows", "label", "answer"), confused)


def _print_first(title: str, header: tuple[str, ...], rows: Iterable[tuple[object, ...]]) -> None:
    if rows := list(rows):
        part = f" ({SHOWN} of {len(rows):,}; --json has all)" if len(rows) > SHOWN else ""
        print(f"\n{title}{part}\n{columns([('word', *header), *rows[:SHOWN]], indent=2)}")
