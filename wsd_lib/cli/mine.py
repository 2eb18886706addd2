"""The commands that make a new run: `mine`, `rules filter` and `files drop`."""

from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from wsd_lib.cli.options import cluster_of, reading_options
from wsd_lib.cli.outputs import check_output, is_stream, writing_output
from wsd_lib.cli.printing import columns, plain, print_json
from wsd_lib.corpus.sources import list_files
from wsd_lib.mining.engine import Engine
from wsd_lib.mining.run import Outcome, Run
from wsd_lib.mining.setup import Request
from wsd_lib.spark.mining import SparkEngine
from wsd_lib.store.funnel import funnel
from wsd_lib.store.manifest import encode
from wsd_lib.support.progress import log

SHOWN = 5  # files of one note; the summary names all
_NOTES = {
    "gone": "Still counted, but no longer there: %s. `wsd files drop` takes files out.",
    "waiting": "Changed while they were read, and left for the next run: %s.",
    "returned": "Dropped earlier, and now counted again: %s. Move files away to keep them out.",
}


def mine(args: Namespace) -> None:
    """Mine a corpus."""

    def steps(engine: Engine) -> Outcome:
        files = list_files(map(engine.path, args.corpus), str(engine.path(args.out)))
        request = Request(args.inventory, args.targets, args.labeller, args.config, args.examples)
        return Run(engine, args.out, request).add_files(files, reading_options(args))

    _run(steps, args.out, args)


def refilter(args: Namespace) -> None:
    """Apply other thresholds."""
    thresholds = {name: getattr(args, name) for name in ("twsd", "tfre", "tsco")}
    request = Request(config=args.config, rules=thresholds, keeps_labeller=True)
    _run(lambda engine: Run(engine, args.store, request).refilter(), args.store, args)


def drop(args: Namespace) -> None:
    """Take files out of the counts."""
    request = Request(keeps_labeller=True)
    _run(lambda engine: Run(engine, args.store, request).drop_files(args.files), args.store, args)


def _run(steps: Callable[[Engine], Outcome], store: str, args: Namespace) -> None:
    """Run the steps. However they end, the summary file does not go on telling of the last run."""

    def record(summary: dict[str, Any]) -> None:
        if args.summary:
            with writing_output(args.summary, args) as draft:
                draft.write_bytes(encode(summary))

    if args.summary:
        check_output(args.summary, args)
        if args.summary.is_file() and not is_stream(args.summary):
            record({"status": "running", "store": store})
    try:
        with cluster_of(args).running() as cluster:
            outcome = steps(SparkEngine(cluster))
    except BaseException as error:
        code = 130 if isinstance(error, KeyboardInterrupt) else getattr(error, "exit_code", 1)
        cause = plain(str(error) or type(error).__name__)
        with suppress(OSError):  # the first failure is the one to tell of
            record({"status": "failed", "store": store, "exit_code": code, "error": cause})
        raise
    record(summary := _summary(outcome, store))
    for name, note in _NOTES.items():
        if files := summary[name]:
            more = f" and {len(files) - SHOWN:,} more" * (len(files) > SHOWN)
            log.warning(note, ", ".join(files[:SHOWN]) + more)
    if args.json:
        print_json(summary)
    else:
        _print(outcome, plain(store))


def _summary(outcome: Outcome, store: str) -> dict[str, Any]:
    run = outcome.run
    return {
        "status": "published" if outcome.is_published else "unchanged",
        "store": store,
        "run": run.id,
        "files": len(run.files),
        "labelled_files": run.labelled_files * outcome.is_new,
        **{name: run.tallies.get(name, 0) for name in ("sentences", "occurrences")},
        "candidates": sum(run.tally("candidates").values()),
        "rules": run.rule_count,
        **{name: getattr(outcome, name) for name in _NOTES},
        "tallies": run.tallies,
        "seconds": run.seconds if outcome.is_new else {},
    }


def _print(outcome: Outcome, store: str) -> None:
    run = outcome.run
    if outcome.is_new:
        rows = [("files", len(run.files)), ("  labelled in this run", run.labelled_files)]
        for step in funnel(run):
            rows += [(step.name, step.count), *((f"  {k}", n) for k, n in step.details.items())]
        times = ", ".join(f"{name.replace('_', ' ')} {s:.0f} s" for name, s in run.seconds.items())
        print(f"{columns(rows)}\ntime: {times}")
    if outcome.is_published:
        print(f"Published run {run.id} as {store.rstrip('/')}/rules.parquet")
    else:
        print(f"Nothing new. {store} stays at run {run.id}, with {run.rule_count:,} rules.")
