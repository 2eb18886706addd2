"""`wsd tag-corpus`, which `jobs/tag.py` runs."""

from argparse import Namespace

from wsd_lib.cli.options import cluster_of, reading_of, tagger_of
from wsd_lib.spark.mining import SparkEngine
from wsd_lib.spark.tagging import tag_files


def tag_corpus(args: Namespace) -> None:
    """Tag files on Spark, and write Parquet."""
    reading = reading_of(args)
    with cluster_of(args).running() as cluster:
        files = cluster.list_files(args.corpus, args.out)
        engine = SparkEngine(cluster)
        rows = tag_files(engine, files, args.out, tagger_of(args), reading, args.output_column)
    print(f"Wrote {rows:,} rows to {args.out}")
