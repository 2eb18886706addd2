"""The arguments of the commands that read labelled data."""

from argparse import ArgumentParser
from pathlib import Path

from wsd_lib.cli.arguments.common import Command, at_least, output, shared, tagger


def declare(command: Command) -> None:
    """Add the commands."""
    _evaluate(
        command("evaluate", "evaluate.evaluate", "score against labels of your own, or a benchmark")
    )
    _learn(command("learn", "learn.learn", "add your labels to a store, or make one from them"))
    _review(command("review", "learn.review", "pick the uses that are most worth labelling"))
    _tune(command("tune", "tune.tune", "search for the best thresholds"))


def _evaluate(parser: ArgumentParser) -> None:
    parser.add_argument(
        "data", type=Path, metavar="LABELS", help="a sheet with text and sense; or XML, with --gold"
    )
    parser.add_argument("--gold", type=Path, metavar="KEY", help="a benchmark's answers")
    _scope(parser)
    tagger(parser)
    parser.add_argument("--raw", action="store_true", help="ignore a benchmark's given lemmas")
    parser.add_argument("--predictions", type=Path, metavar="FILE", help="write the answers here")
    parser.add_argument(
        "--errors", dest="out", type=Path, metavar="FILE", help="write the wrong ones here, as CSV"
    )
    shared(parser, "json")


def _learn(parser: ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="LABELS", help="a sheet with text and sense")
    parser.add_argument("--out", required=True, metavar="STORE", help="a store, or a new folder")
    shared(parser, "inventory", "config", "conf", "json")


def _review(parser: ArgumentParser) -> None:
    shared(parser, "store")
    output(parser, "the CSV to write")
    parser.add_argument("--limit", type=at_least(1), default=100, metavar="N", help="rows (100)")
    shared(parser, "targets")


def _tune(parser: ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA", help="all-words XML or a lexical sample")
    parser.add_argument("--gold", required=True, type=Path, metavar="KEY", help="its answers")
    _scope(parser)
    parser.add_argument("--rules", required=True, metavar="STORE", help="whose counts to use")
    output(parser, "the TOML to write")
    shared(parser, "config")
    parser.add_argument(
        "--min-coverage",
        type=float,
        default=0.1,
        metavar="SHARE",
        help="that rules must match (0.1)",
    )


def _scope(parser: ArgumentParser) -> None:
    parser.add_argument("--groups", type=Path, metavar="FILE", help="score by these coarse groups")
    shared(parser, "targets")
