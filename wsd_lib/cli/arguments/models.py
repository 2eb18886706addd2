"""The arguments of the commands that fetch and train."""

from argparse import ArgumentParser
from pathlib import Path

from wsd_lib.cli.arguments.common import Command, at_least, commands, output, reading, shared


def declare(command: Command) -> None:
    """Add the commands."""
    _train(commands(command("train", None, "train SGM, MGM, word vectors or the shipped weights")))
    _fetch(command("fetch", "fetch.fetch", "download the models and data ahead of time"))


def _train(command: Command) -> None:
    for name, summary in (("sgm", "the single gloss model"), ("mgm", "the multi gloss model")):
        parser = command(name, "train.gloss_model", f"train {summary} on WordNet")
        parser.set_defaults(model=name)
        shared(parser, "config", "seed")
        parser.add_argument("--epochs", type=at_least(1), default=6, metavar="N", help="default: 6")
    parser = command("vectors", "train.vectors", "train word vectors on a corpus")
    parser.add_argument("corpus", nargs="+", metavar="CORPUS", help="files, folders or globs")
    output(parser, "ends in .txt, .vec or .bin")
    parser.add_argument(
        "--method", choices=("skip-gram", "fasttext"), default="skip-gram", type=str.lower
    )
    for name, default in (("size", 100), ("epochs", 5), ("min-count", 5)):
        parser.add_argument(
            f"--{name}", type=at_least(1), default=default, metavar="N", help=f"default: {default}"
        )
    shared(parser, "seed")
    reading(parser)
    _weights(command("weights", "train.weights", "make the weights that ship again"))


def _weights(parser: ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA", help="the folder of public data")
    for name, default, content in (
        ("out", "build/weights", "the weights"),
        ("work", "build/training", "lessons and stores"),
    ):
        parser.add_argument(
            f"--{name}",
            type=Path,
            default=Path(default),
            metavar="FOLDER",
            help=f"for {content}; default: {default}",
        )
    parser.add_argument("--only", nargs="+", default=[], metavar="STEP", help="default: all steps")


def _fetch(parser: ArgumentParser) -> None:
    shared(parser, "inventory", "labeller", "config")
    parser.add_argument("--encode", action="store_true", help="also encode all the glosses now")
    parser.add_argument(
        "--demo", action="store_true", help="also fetch the demo corpus; print its folder"
    )
