"""Every command's arguments. Nothing heavy is imported here, so `--help` answers at once."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path
from typing import Any

Command = Callable[..., ArgumentParser]


def build_parser() -> ArgumentParser:
    """Return the parser. Each command sets `handler` to a `module.function` of this package."""
    parser = ArgumentParser(
        "wsd", description="Mine word sense rules from a raw corpus, and tag text with them."
    )
    command = _commands(parser)
    _mine(command("mine", "mine.mine", "mine a corpus into a store, or add to one"))
    _tag(command("tag", "tag.tag", "give the words of a text their senses"))
    _tag_corpus(command("tag-corpus", "tag_corpus.tag_corpus", "tag a whole corpus on Spark"))
    _evaluate(command("evaluate", "evaluate.evaluate", "score against a labelled data set"))
    _rules(_commands(command("rules", None, "show, export, compare and filter rules")))
    _runs(_commands(command("runs", None, "list, restore and prune a store's runs")))
    _files(_commands(command("files", None, "list and drop a store's corpus files")))
    _report(command("report", "rules.report", "write a store as one HTML page"))
    _tune(command("tune", "evaluate.tune", "search for the best thresholds"))
    _train(_commands(command("train", None, "train SGM, MGM or word vectors")))
    _fetch(command("fetch", "fetch.fetch", "download the models and data ahead of time"))
    return parser


def _commands(parent: ArgumentParser) -> Command:
    group = parent.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, handler: str | None, summary: str) -> ArgumentParser:
        parser = group.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
        )
        parser.set_defaults(handler=handler)
        return parser

    return command


def _mine(parser: ArgumentParser) -> None:
    parser.add_argument("corpus", nargs="+", metavar="CORPUS", help="files, folders, globs or URIs")
    parser.add_argument("--out", required=True, metavar="STORE", help="a folder or a URI")
    _shared(parser, "inventory", "targets", "labeller", "config")
    parser.add_argument("--no-examples", action="store_true", help="store no corpus sentences")
    _reading(parser)
    _new_run(parser)


def _tag(parser: ArgumentParser) -> None:
    given = parser.add_mutually_exclusive_group()
    given.add_argument(
        "file", nargs="?", metavar="FILE", help="a text a line; - for standard input"
    )
    given.add_argument("--text", help="tag this instead")
    _tagger(parser)
    parser.add_argument("--format", choices=("table", "jsonl"), default="table", type=str.lower)
    parser.add_argument(
        "--explain", action="store_true", help="show rival senses, and the evidence"
    )
    parser.add_argument("--jobs", type=_at_least(1), metavar="N", help="processes for long inputs")
    _shared(parser, "encoding", "replace-bad-bytes")


def _tag_corpus(parser: ArgumentParser) -> None:
    parser.add_argument("corpus", nargs="+", metavar="CORPUS", help="files, folders, globs or URIs")
    parser.add_argument("--out", required=True, metavar="FOLDER", help="a new folder for Parquet")
    _tagger(parser)
    _shared(parser, "text-column", "encoding", "replace-bad-bytes", "master", "conf")
    parser.add_argument("--output-column", default="words", metavar="NAME", help="default: words")


def _evaluate(parser: ArgumentParser) -> None:
    _labelled(parser)
    _tagger(parser)
    parser.add_argument("--raw", action="store_true", help="find lemmas and parts of speech too")
    parser.add_argument("--predictions", type=Path, metavar="FILE", help="write the answers here")
    _shared(parser, "json")


def _rules(command: Command) -> None:
    parser = command("show", "rules.show", "print a word's senses, their shares and their rules")
    parser.add_argument("store", nargs="?", metavar="STORE", help="the same as --rules")
    parser.add_argument("word", metavar="WORD", help="such as bank or bank.n")
    _shared(parser, "rules", "inventory")
    parser.add_argument("--examples", action="store_true", help="quote the corpus for each rule")
    parser.add_argument(
        "--limit", type=_at_least(0), default=8, metavar="N", help="rules a sense (8)"
    )

    parser = command("export", "rules.export", "write the table for another system")
    _shared(parser, "store", "inventory", "targets")
    parser.add_argument(
        "--out", required=True, type=Path, metavar="FILE", help=".parquet, .csv, .jsonl or .sqlite"
    )
    parser.add_argument("--words", nargs="+", metavar="WORD", help="only these words")
    parser.add_argument("--examples", action="store_true", help="include sentences of the corpus")

    parser = command("diff", "rules.diff", "show the rules that were added, dropped and flipped")
    _shared(parser, "store", "json")
    parser.add_argument("old", nargs="?", metavar="OLD", help="a run; default: the one before NEW")
    parser.add_argument("new", nargs="?", metavar="NEW", help="a run; default: the current one")
    parser.add_argument(
        "--limit", type=_at_least(0), default=20, metavar="N", help="of each kind (20)"
    )

    parser = command("filter", "mine.refilter", "apply other thresholds, without labelling again")
    _shared(parser, "store", "config")
    parser.add_argument("--twsd", type=float, help="the least reliability of a label")
    parser.add_argument("--tfre", type=int, help="the fewest sentences behind a rule")
    parser.add_argument("--tsco", type=float, help="the least share of them that agree")
    _new_run(parser)

    parser = command("publish", "runs.publish", "write edited corrections into rules.parquet")
    _shared(parser, "store", "conf")


def _runs(command: Command) -> None:
    _shared(command("list", "runs.list_runs", "list the runs"), "store", "json")
    parser = command("restore", "runs.restore", "publish an earlier run again")
    _shared(parser, "store", "conf")
    parser.add_argument("run", metavar="RUN", help="its id or its number")
    parser = command("prune", "runs.prune", "delete old runs, and what only they need")
    _shared(parser, "store", "conf")
    parser.add_argument(
        "--keep", type=_at_least(0), required=True, metavar="N", help="beside the current one"
    )


def _files(command: Command) -> None:
    _shared(command("list", "runs.list_files", "list the files that are counted"), "store", "json")
    parser = command("drop", "mine.drop", "take files out of the counts")
    _shared(parser, "store")
    parser.add_argument("files", nargs="+", metavar="FILE", help="names, folders or globs")
    _new_run(parser)


def _report(parser: ArgumentParser) -> None:
    _shared(parser, "store")
    parser.add_argument("--out", required=True, type=Path, metavar="FILE", help="the HTML file")
    parser.add_argument("--no-examples", action="store_true", help="quote no corpus sentences")


def _tune(parser: ArgumentParser) -> None:
    _labelled(parser)
    parser.add_argument("--rules", required=True, metavar="STORE", help="whose counts to use")
    parser.add_argument("--out", required=True, type=Path, metavar="FILE", help="the TOML to write")
    _shared(parser, "config")
    parser.add_argument(
        "--min-coverage",
        type=float,
        default=0.1,
        metavar="SHARE",
        help="that rules must match (0.1)",
    )


def _train(command: Command) -> None:
    for name, summary in (("sgm", "the single gloss model"), ("mgm", "the multi gloss model")):
        parser = command(name, "train.gloss_model", f"train {summary} on WordNet")
        parser.set_defaults(model=name)
        _shared(parser, "config", "seed")
        parser.add_argument(
            "--epochs", type=_at_least(1), default=6, metavar="N", help="default: 6"
        )
    parser = command("vectors", "train.vectors", "train word vectors on a corpus")
    parser.add_argument("corpus", nargs="+", metavar="CORPUS", help="files, folders or globs")
    parser.add_argument(
        "--out", required=True, type=Path, metavar="FILE", help="ends in .txt, .vec or .bin"
    )
    parser.add_argument(
        "--method", choices=("skip-gram", "fasttext"), default="skip-gram", type=str.lower
    )
    for name, default in (("size", 100), ("epochs", 5), ("min-count", 5)):
        parser.add_argument(
            f"--{name}", type=_at_least(1), default=default, metavar="N", help=f"default: {default}"
        )
    _shared(parser, "seed")
    _reading(parser)


def _fetch(parser: ArgumentParser) -> None:
    _shared(parser, "inventory", "labeller", "config")
    parser.add_argument("--encode", action="store_true", help="also encode all the glosses now")
    parser.add_argument(
        "--demo", action="store_true", help="also fetch the demo corpus; print its folder"
    )


def _labelled(parser: ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA", help="all-words XML or a lexical sample")
    parser.add_argument("--gold", required=True, type=Path, metavar="KEY", help="its answers")
    parser.add_argument("--groups", type=Path, metavar="FILE", help="score by these coarse groups")
    _shared(parser, "targets")


def _tagger(parser: ArgumentParser) -> None:
    _shared(parser, "rules", "inventory", "labeller", "config")
    parser.add_argument(
        "--min-confidence", type=float, metavar="P", help="leave less certain words out"
    )


def _reading(parser: ArgumentParser) -> None:
    _shared(parser, "text-column", "encoding", "replace-bad-bytes")
    parser.add_argument(
        "--unwrap", action="store_true", help="join hard-wrapped lines into paragraphs"
    )


def _new_run(parser: ArgumentParser) -> None:
    _shared(parser, "master", "conf", "json")
    parser.add_argument("--summary", type=Path, metavar="FILE", help="also write the JSON here")


def _at_least(least: int) -> Callable[[str], int]:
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
        "help": "wordnet (default), a Senseval dictionary or a glossary",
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
        "default": "text",
        "metavar": "NAME",
        "help": "in JSON Lines, CSV and Parquet",
    },
    "--encoding": {"default": "utf-8", "metavar": "NAME", "help": "default: utf-8"},
    "--replace-bad-bytes": {"action": "store_true", "help": "instead of refusing the file"},
    "--seed": {"type": _at_least(0), "default": 0, "metavar": "N", "help": "default: 0"},
}


def _shared(parser: ArgumentParser, *names: str) -> None:
    for name in names:
        spelled = name if name in _SHARED else f"--{name}"
        parser.add_argument(spelled, **_SHARED[spelled])
