"""The second stage on Spark: from all stored occurrences to the sorted table.

`mining/shards.py` says how the work is cut up. A task that reads the store drops repeated
sentences and all quotations before the shuffle. Those that the rules keep are fetched at the end.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark import StorageLevel
from pyspark.sql import DataFrame, SparkSession

from wsd_lib.mining.building import TableBuilder
from wsd_lib.mining.engine import count_here
from wsd_lib.mining.shards import Shards, picked, quoted, quotes_in, with_stand_ins, without_quotes
from wsd_lib.mining.shares import WordShares
from wsd_lib.rules.schemas import EVIDENCE, MINED, in_order, take_tallies
from wsd_lib.spark import parcels
from wsd_lib.spark.exchange import task_count
from wsd_lib.spark.parcels import Addressed
from wsd_lib.spark.routing import Packed, Route, chunks
from wsd_lib.spark.sampling import Census, Source
from wsd_lib.spark.shipping import Shipped, ship
from wsd_lib.spark.stored import StoredRows
from wsd_lib.store.evidence import Selection, parts_of
from wsd_lib.support.arrays import Bools

SIZE_SETTING = "spark.wsd.shardOccurrences"
SHARD = 250_000  # the most occurrences of one word that one call counts
SMALL = 1_000_000  # bytes of a store that the driver counts sooner than the jobs could start
HOMES_AT_ONCE = 200  # whose wishes for quotations pass through the driver together

_Plan = Shipped[tuple[Shards, pa.Table]]  # and the frequent words' shares


def reduce(
    spark: SparkSession,
    builder: TableBuilder,
    selections: Sequence[Selection],
    tallies: Counter[str],
) -> Iterator[pa.Table]:
    """Yield the table's rows in order, and add both stages' tallies to `tallies`."""
    setting = spark.conf.get(SIZE_SETTING, None)
    if not setting and sum(size for own in selections for _, size, _ in parts_of(own)) <= SMALL:
        return count_here(builder, selections, tallies)
    return _in_shards(spark, builder, selections, tallies, int(setting or SHARD))


def _in_shards(
    spark: SparkSession,
    builder: TableBuilder,
    selections: Sequence[Selection],
    tallies: Counter[str],
    shard: int,
) -> Iterator[pa.Table]:
    stored, inventory = StoredRows(spark, selections), builder.calibrator.inventory
    census = Census.of(stored, len(inventory.names))
    tallies.update(census.tallies)
    if not census.sizes.any():
        return
    source = Source(stored, ship(spark, builder), census)
    lasts, shares = source.shares(np.flatnonzero(census.sizes > shard), inventory)
    shards = Shards.of(census.sizes, lasts, inventory, shard, task_count(spark))
    plan = ship(spark, (shards, pa.table(shares._asdict()) if lasts else None))
    mined = _mine(source, plan, shards).persist(StorageLevel.DISK_ONLY)
    try:
        rules, notes = parcels.split(mined, 0)
        quotes = _fetch(stored, notes, shards.homes, tallies)
        for table in parcels.stream(rules):
            yield quoted(table, next(quotes)) if len(quotes_in(table)) else table
    finally:
        mined.unpersist()


def _mine(source: Source, plan: _Plan, shards: Shards) -> DataFrame:
    """Return each home's rules as a parcel for task 0, and a note of what else it has found."""
    builder, route = source.builder, Route.to(shards.homes)
    usual = ship(source.stored.spark, source.background())

    def deal(groups: Iterator[pa.Table]) -> Addressed:
        shards = plan.get()[0]
        for rows in chunks(_only(without_quotes(own), shards.is_for_home(own)) for own in groups):
            is_frequent = shards.is_frequent(rows)
            rare, tallies = builder.get().combine(_only(rows, ~is_frequent))
            if is_frequent.any():  # their parts tally their repeats
                rare = pa.concat_tables([rare, builder.get().combine(rows.filter(is_frequent))[0]])
            yield from route.deal(rare, shards.home_of(rare))
            yield 0, tallies

    def build(received: Iterator[Any]) -> Addressed:
        tables, tallies = _sorted_out(received)
        parts = [own for own in tables if own.schema == MINED]  # of frequent words
        rows, shards = with_stand_ins([own for own in tables if own.schema != MINED]), plan.get()[0]
        home, is_frequent = int(shards.home_of(rows)[0]), shards.is_frequent(rows)
        parts.append(builder.get().build(_only(rows, ~is_frequent), usual.get()))
        if is_frequent.any():
            sample = rows.filter(is_frequent)
            parts.append(builder.get().describe(sample, _shares(plan), usual.get()))
        rules = in_order(take_tallies(pa.concat_tables(parts), tallies))
        yield 0, Packed(rules, is_repetitive=True)
        yield 1 + home // HOMES_AT_ONCE, (home, np.unique(quotes_in(rules).to_numpy()), tallies)

    dealt = route.follow(source.each(EVIDENCE, deal))
    if shards.parts:
        dealt = dealt.union(_frequent_words(source, plan, Route.to(shards.parts)))
    return parcels.gather(dealt, shards.homes, build)


def _frequent_words(source: Source, plan: _Plan, route: Route) -> DataFrame:
    """Return parcels for their homes, with their word and dependency rules."""
    builder = source.builder

    def deal(groups: Iterator[pa.Table]) -> Addressed:
        shards = plan.get()[0]
        for chunk in chunks(without_quotes(own).filter(shards.is_frequent(own)) for own in groups):
            rows, tallies = builder.get().combine(chunk)
            rows = rows.drop_columns(["topics", "vector"])
            yield from route.deal(rows, shards.part_of(rows))
            yield 0, tallies

    def count(received: Iterator[Any]) -> Addressed:
        tables, tallies = _sorted_out(received)
        if tables:
            counts = builder.get().count_part(with_stand_ins(tables), _shares(plan))
            counts = take_tallies(counts, tallies)
            yield from route.deal(counts, plan.get()[0].part_of_counts(counts))
        yield 0, tallies

    def finish(received: Iterator[Any]) -> Addressed:
        tables, tallies = _sorted_out(received)
        if tables:
            rules = builder.get().finish(pa.concat_tables(tables), _shares(plan))
            yield int(plan.get()[0].home_of(tables[0])[0]), rules
        yield 0, tallies

    dealt = route.follow(source.each(EVIDENCE, deal))
    counts = route.follow(parcels.gather(dealt, route.tasks, count))
    return parcels.gather(counts, route.tasks, finish)


def _fetch(
    stored: StoredRows, notes: DataFrame, homes: int, tallies: Counter[str]
) -> Iterator[pa.Table]:
    """Add the homes' tallies. Return the quotations of each home that wants some, in order."""

    def join(received: Iterator[tuple[int, Any, Counter[str]]]) -> Addressed:
        tables, total = [], Counter[str]()
        for home, quotes, own in received:
            tables.append(pa.table({"quote": quotes, "home": np.full(len(quotes), home)}))
            total.update(own)
        yield 0, (pa.concat_tables(tables).sort_by("quote").combine_chunks(), total)

    wishes, route = [], Route.to(homes)
    for wanted, own in parcels.stream(parcels.gather(notes, -(-homes // HOMES_AT_ONCE), join)):
        tallies.update(own)
        if len(wanted):
            wishes.append(ship(stored.spark, wanted))

    def deal(groups: Iterator[pa.Table]) -> Addressed:
        lists = [wanted.get() for wanted in wishes]
        for rows in chunks(picked(own, wanted) for own in groups for wanted in lists):
            yield from route.deal(rows, rows["home"].to_numpy())

    if not wishes:
        return iter(())
    found = parcels.stream(parcels.deliver(route.follow(stored.each(["example"], deal)), homes))
    return (pa.concat_tables(own) for _, own in groupby(found, lambda rows: rows["home"][0]))


def _shares(plan: _Plan) -> WordShares:
    return WordShares(*(column.to_numpy() for column in plan.get()[1].columns))


def _only(rows: pa.Table, marks: Bools) -> pa.Table:
    return rows if marks.all() else rows.filter(marks)


def _sorted_out(received: Iterator[Any]) -> tuple[list[pa.Table], Counter[str]]:
    tables, tallies = [], Counter[str]()
    for item in received:
        if isinstance(item, Counter):
            tallies.update(item)
        else:
            tables.append(item)
    return tables, tallies
