"""Mining and tagging a DataFrame in the caller's own session."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
from pyspark import StorageLevel
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as sql
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StringType

from wsd_lib.disambiguator import Disambiguator
from wsd_lib.errors import InputError
from wsd_lib.files import digest
from wsd_lib.settings import Settings
from wsd_lib.spark.labelling import Wave
from wsd_lib.spark.mining import Mining
from wsd_lib.spark.session import Cluster
from wsd_lib.spark.shipping import ship
from wsd_lib.store.manifest import Manifest
from wsd_lib.store.waves import Piece, Waves
from wsd_lib.text.sources import Source

SLICES = 2**20  # a frame's rows have no order, so waves take ranges of their hashes

_RULE = pa.struct(
    [
        *((name, pa.string()) for name in ("template", "collocation", "sense")),
        *((name, pa.int64()) for name in ("count", "total")),
        *((name, pa.float64()) for name in ("score", "weight")),
    ]
)
_WORD = pa.struct(
    [
        *((name, pa.int32()) for name in ("start", "end")),
        *((name, pa.string()) for name in ("text", "lemma", "pos", "sense", "gloss")),
        ("confidence", pa.float64()),
        ("source", pa.string()),
        ("evidence", pa.list_(_RULE)),
    ]
)


def mine_dataframe(
    frame: DataFrame,
    out: str | Path,
    column: str = "text",
    name: str | None = None,
    inventory: str | Path | None = None,
    targets: str | Path | None = None,
    labeller: str | None = None,
    config: str | Path | Settings | None = None,
) -> Manifest:
    """Mine a text column into the store `out`, and return the published run.

    The frame counts as one file. Mining a frame under an earlier one's `name` replaces that
    one's counts; without a name it is added.
    """
    texts = frame.select(_text(frame, column).alias("text")).where(sql.col("text").rlike(r"\S"))
    mining = Mining(Cluster(frame.sparkSession), out, inventory, targets, labeller, config)
    hashed = sql.xxhash64("text")
    with mining.locked():
        texts = texts.persist(StorageLevel.DISK_ONLY)
        try:
            sums = sql.sum(sql.length("text")), sql.sum(hashed.cast("decimal(38)"))
            characters, checksum = texts.agg(*sums).collect()[0]
            key = digest("dataframe", characters, checksum)

            def feed(spark: SparkSession, waves: Waves, size: Callable[[], int]) -> Iterator[Wave]:
                first = waves.resume_at(key) or 0
                while first < SLICES:
                    end = min(first + max(SLICES * size() // characters, 1), SLICES)
                    piece = Piece(key, first, end, last=end == SLICES)
                    rows = texts.where(sql.pmod(hashed, sql.lit(SLICES)).between(first, end - 1))
                    records = rows.select(sql.lit(piece.label).alias("source"), "text")
                    yield Wave(records, [piece], characters * (end - first) // SLICES)
                    first = end

            return mining.add({f"dataframe:{name or key}": Source(key, "", characters or 0)}, feed).run
        finally:
            texts.unpersist()


def tag_dataframe(
    frame: DataFrame, column: str = "text", output: str = "words", **options: Any
) -> DataFrame:
    """Add a column with the words that `wsd tag` finds in each text. Other columns are kept.

    `options` are the arguments of `Disambiguator`. A null text gives a null.
    """
    texts = _text(frame, column)
    if output.lower() in map(str.lower, frame.columns):
        raise InputError(f"There is a column {output!r} already. Name another for the output.")
    tagger = Disambiguator(**options)
    if tagger.labeller:
        tagger.labeller.prepare(range(len(tagger.inventory.names)))
    shipped = ship(frame.sparkSession, tagger)

    def tag(cells: pa.Array) -> pa.Array:
        given = cells.to_pylist()
        tagged = shipped.get().tag_many(text or "" for text in given)
        pairs = zip(given, tagged, strict=True)
        words = [None if text is None else msgspec.to_builtins(t.words) for text, t in pairs]
        return pa.array(words, pa.list_(_WORD))

    returned = from_arrow_schema(pa.schema([(output, pa.list_(_WORD))]))[0].dataType
    return frame.withColumn(output, sql.arrow_udf(tag, returned)(texts))


def _text(frame: DataFrame, column: str) -> Column:
    """Return the column, with any bytes that are no UTF-8 replaced, since Arrow refuses them."""
    for field in sorted(frame.schema, key=lambda field: field.name != column):
        if field.name.lower() == column.lower() and isinstance(field.dataType, StringType):
            return sql.make_valid_utf8(frame[f"`{field.name.replace('`', '``')}`"])
    raise InputError(f"There is no string column {column!r} among {', '.join(frame.columns)}.")
