"""The commands that look after a store: `runs`, `files list` and `rules publish`."""

from argparse import Namespace

from wsd_lib.cli.options import cluster_of
from wsd_lib.cli.printing import columns, plain, print_json
from wsd_lib.mining import publishing
from wsd_lib.spark.mining import SparkEngine
from wsd_lib.store import erasing
from wsd_lib.store.store import Store
from wsd_lib.support.storage import open_path


def list_runs(args: Namespace) -> None:
    """Print the runs, oldest first."""
    store = Store(open_path(args.store))
    store.require()
    current = store.current_id()
    rows = [
        {
            "run": run.id,
            "action": run.action,
            "files": len(run.files),
            "sentences": run.tallies.get("sentences", 0),
            "rules": run.rule_count,
            "current": run.id == current,
        }
        for run in store.runs().values()
    ]
    if not rows:
        store.run()  # says why
    _print(rows, args.json)


def list_files(args: Namespace) -> None:
    """Print the files behind the current table."""
    files = Store(open_path(args.store)).run().files
    _print([{"characters": s.characters, "file": name} for name, s in files.items()], args.json)


def restore(args: Namespace) -> None:
    """Publish an earlier run, or else the current one, with today's corrections."""
    with cluster_of(args).running() as cluster:
        store = Store(cluster.path(args.store))
        run = publishing.restore(SparkEngine(cluster), store, args.run)
    print(plain(f"Published run {run.id} as {store.table}"))


def prune(args: Namespace) -> None:
    """Delete old runs."""
    with cluster_of(args).running() as cluster:  # starts only for a remote store
        runs, waves = erasing.prune(Store(cluster.path(args.store)), args.keep)
    print(f"Deleted {len(runs)} runs, and {waves} waves of occurrences that no run needs.")


def _print(rows: list[dict[str, object]], as_json: bool) -> None:
    if as_json:
        print_json(rows)
    else:
        cells = [["*" * c if isinstance(c, bool) else c for c in row.values()] for row in rows]
        print(columns([list(rows[0]), *cells]))
