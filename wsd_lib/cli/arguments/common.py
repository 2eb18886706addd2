"""What several commands' arguments share."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction
from collections.abc import Callable
from pathlib import Path
from typing import Any

Command = Callable[..., ArgumentParser]


def commands(parent: ArgumentParser) -> Command:
    """Return a function that adds a subcommand, given its name, its handler and a summary."""
    group = parent.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, handler: str | None, summary: str) -> ArgumentParser:
        parser = group.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
        )
        parser.set_defaults(handler=handler)
        return parser

    return command


def tagger(parser: ArgumentParser) -> None:
    """Add the options of a `Disambiguator`."""
    shared(parser, "rules", "inventory", "labeller", "config")
    parser.add_argument(
        "--min-confidence", type=float, metavar="P", help="leave less certain words out"
    )
    parser.add_argument(
        "--keep-unlisted",
        action="store_true",
        default=None,
        help="also give the uses that fit no listed sense",
    )


def reading(parser: ArgumentParser) -> None:
    """Add the options that say how to read a corpus."""
    shared(parser, "text-column", "encoding", "replace-bad-bytes")
    parser.add_argument(
        "--unwrap", action=BooleanOptionalAction, help="join hard-wrapped lines into paragraphs"
    )


def output(parser: ArgumentParser, content: str) -> None:
    """Add the file that a command writes."""
    parser.add_argument("--out", required=True, type=Path, metavar="FILE", help=content)


def at_least(least: int) -> Callable[[str], int]:
    """Return an argument type for whole numbers."""

    def number(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise ArgumentTypeError(f"{text!r} is no whole number of at least {least}")
        return int(text)

    return number


def _setting(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} is not KEY=VALUE")
    return key, value


_SHARED: dict[str, dict[str, Any]] = {
    "store": {"metavar": "STORE", "help": "the folder that `wsd mine --out` wrote"},
    "--rules": {"metavar": "R", "help": "a store, or an exported table"},
    "--inventory": {
        "metavar": "I",
        "action": "append",
        "help": "wordnet (default), a glossary or a vocabulary; repeat it to join several",
    },
    "--targets": {
        "type": Path,
        "metavar": "FILE",
        "help": "only these words: bank or bank.n a line",
    },
    "--labeller": {"metavar": "L", "help": "contextual (default), hrwe, basile, sgm, mgm or none"},
    "--config": {"metavar": "C", "help": "default, thesis, accurate, fast, or a TOML file"},
    "--master": {"metavar": "URL", "help": "Spark's master; default: all of this machine's cores"},
    "--conf": {
        "type": _setting,
        "action": "append",
        "default": [],
        "metavar": "K=V",
        "help": "a Spark setting",
    },
    "--json": {"action": "store_true", "help": "print JSON"},
    "--text-column": {
        "metavar": "NAME",
        "help": "in JSON, CSV and Parquet; default: text",
    },
    "--encoding": {"metavar": "NAME", "help": "default: utf-8"},
    "--replace-bad-bytes": {
        "action": BooleanOptionalAction,
        "help": "instead of refusing the file",
    },
    "--seed": {"type": at_least(0), "default": 0, "metavar": "N", "help": "default: 0"},
}


def shared(parser: ArgumentParser, *names: str) -> None:
    """Add arguments that mean the same in every command."""
    for name in names:
        spelled = name if name in _SHARED else f"--{name}"
        parser.add_argument(spelled, **_SHARED[spelled])
