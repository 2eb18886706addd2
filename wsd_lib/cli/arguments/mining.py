"""The arguments of the commands that make and look after a store."""

from argparse import ArgumentParser, BooleanOptionalAction
from pathlib import Path

from wsd_lib.cli.arguments.common import Command, at_least, commands, output, reading, shared


def declare(command: Command) -> None:
    """Add the commands."""
    _mine(command("mine", "mine.mine", "mine a corpus into a store, or add to one"))
    _rules(commands(command("rules", None, "show, export, compare and filter rules")))
    _runs(commands(command("runs", None, "list, restore and prune a store's runs")))
    _files(commands(command("files", None, "list and drop a store's corpus files")))

    parser = command("suggest", "suggest.suggest", "list the meanings that the inventory lacks")
    shared(parser, "store")
    output(parser, "the CSV to write")
    parser.add_argument("--limit", type=at_least(1), metavar="N", help="only the commonest")

    parser = command("report", "rules.report", "write a store as one HTML page")
    shared(parser, "store")
    output(parser, "the HTML file")
    parser.add_argument("--no-examples", action="store_true", help="quote no corpus sentences")


def _mine(parser: ArgumentParser) -> None:
    parser.add_argument("corpus", nargs="+", metavar="CORPUS", help="files, folders, globs or URIs")
    parser.add_argument("--out", required=True, metavar="STORE", help="a folder or a URI")
    shared(parser, "inventory", "targets", "labeller", "config")
    parser.add_argument(
        "--examples",
        action=BooleanOptionalAction,
        help="whether the store quotes the corpus; turning it off erases the quotations",
    )
    reading(parser)
    _new_run(parser)


def _rules(command: Command) -> None:
    parser = command("show", "show.show", "print a word's senses, their shares and their rules")
    parser.add_argument("store", nargs="?", metavar="STORE", help="the same as --rules")
    parser.add_argument("word", metavar="WORD", help="such as bank or bank.n")
    shared(parser, "rules", "inventory")
    parser.add_argument("--examples", action="store_true", help="quote the corpus for each rule")
    parser.add_argument(
        "--limit", type=at_least(0), default=8, metavar="N", help="rules a sense (8)"
    )

    parser = command("export", "rules.export", "write the table for another system")
    shared(parser, "store", "inventory", "targets")
    output(parser, ".parquet, .csv, .jsonl or .sqlite")
    parser.add_argument("--words", nargs="+", metavar="WORD", help="only these words")
    parser.add_argument("--examples", action="store_true", help="include sentences of the corpus")

    parser = command("diff", "rules.diff", "show the rules that were added, dropped and flipped")
    shared(parser, "store", "json")
    parser.add_argument("old", nargs="?", metavar="OLD", help="a run; default: the one before NEW")
    parser.add_argument("new", nargs="?", metavar="NEW", help="a run; default: the current one")
    parser.add_argument(
        "--limit", type=at_least(0), default=20, metavar="N", help="of each kind (20)"
    )

    parser = command("filter", "mine.refilter", "apply other thresholds, without labelling again")
    shared(parser, "store", "config")
    parser.add_argument("--twsd", type=float, help="the least reliability of a label")
    parser.add_argument("--tfre", type=int, help="the fewest sentences behind a rule")
    parser.add_argument("--tsco", type=float, help="the least share of them that agree")
    _new_run(parser)

    parser = command("publish", "runs.restore", "write edited corrections into rules.parquet")
    parser.set_defaults(run=None)
    shared(parser, "store", "conf")


def _runs(command: Command) -> None:
    shared(command("list", "runs.list_runs", "list the runs"), "store", "json")
    parser = command("restore", "runs.restore", "publish an earlier run again")
    shared(parser, "store", "conf")
    parser.add_argument("run", metavar="RUN", help="its id or its number")
    parser = command("prune", "runs.prune", "delete old runs, and what only they need")
    shared(parser, "store", "conf")
    parser.add_argument(
        "--keep", type=at_least(0), required=True, metavar="N", help="beside the current one"
    )


def _files(command: Command) -> None:
    shared(command("list", "runs.list_files", "list the files that are counted"), "store", "json")
    parser = command("drop", "mine.drop", "take files out of the counts")
    shared(parser, "store")
    parser.add_argument("files", nargs="+", metavar="FILE", help="names, folders or globs")
    _new_run(parser)


def _new_run(parser: ArgumentParser) -> None:
    shared(parser, "master", "conf", "json")
    parser.add_argument("--summary", type=Path, metavar="FILE", help="also write the JSON here")
