"""The columns of what mining stores. docs/table.md and docs/stores.md describe them."""

from collections import Counter

import pyarrow as pa

RECORDS = pa.schema([("source", pa.string()), ("text", pa.large_string())])

# A row is either an occurrence, or a tally of `events` things of the kind `event`. Tallies are
# rows because Spark's accumulators count twice when a task is retried.
_TALLY = [("event", pa.string()), ("events", pa.int64())]

OCCURRENCES = pa.schema(
    [
        ("source", pa.string()),
        ("word", pa.int32()),
        # These hashes differ for each word, so the words of a sentence cannot be put together.
        ("sentence", pa.int64()),  # ignores case and spacing
        ("record", pa.int64()),
        ("place", pa.int32()),  # which of the word's uses in the sentence it is
        ("scores", pa.list_(pa.float32())),  # one for each sense, without any prior
        ("collocations", pa.string()),  # separated by tabs
        ("example", pa.string()),  # before, word and after, separated by tabs
        # Only a record's first use of a word has its topics.
        ("topics", pa.string()),  # separated by tabs
        ("given", pa.string()),  # the key of the sense that the record itself gives
        ("basis", pa.string()),  # of that label, or `MENTION`
        ("long_form", pa.string()),  # where this use is a definition
        ("vector", pa.binary()),  # of the sentence
        ("is_sealed", pa.bool_()),  # null in format 1, whose hashes lack the word
        *_TALLY,
    ]
)
MENTION = "mention"  # the record has another name of the given sense, and not the word itself
# The event of a row with no word: `long_form` defines an abbreviation that the inventory lacks.
NEW_TERM = "new_terms"
EVIDENCE = OCCURRENCES.names[1:-2]  # what rules are built from

# One row for each collocation, with lists by sense. Counts from different sentences add up.
COUNTS = pa.schema(
    [
        ("word", pa.int32()),
        ("collocation", pa.string()),
        ("counts", pa.list_(pa.int64())),  # sentences with this sense as a reliable label
        ("masses", pa.list_(pa.int64())),  # summed probabilities, in units of 1 / MASS
        ("example_senses", pa.list_(pa.int64())),
        ("example_sentences", pa.list_(pa.int64())),
        ("example_texts", pa.list_(pa.string())),
        ("least_point", pa.string()),  # of a sealed collocation
        ("greatest_point", pa.string()),
        *_TALLY,
    ]
)
MASS = 10_000  # whole numbers add up to the same sum in any order

TABLE = pa.schema(
    [
        *((name, pa.string()) for name in ("lemma", "pos", "kind", "template", "collocation")),
        ("sense", pa.string()),
        ("count", pa.int64()),
        ("total", pa.int64()),
        ("score", pa.float64()),
        ("gloss", pa.string()),
        ("weight", pa.float64()),
        ("origin", pa.string()),
        ("position", pa.int64()),
        ("synset", pa.string()),
        ("synset_offset", pa.string()),
        ("basis", pa.string()),
    ]
)
ORDER = ("lemma", "pos", "kind", "template", "collocation", "position")
QUOTED = TABLE.append(pa.field("examples", pa.list_(pa.string())))
# A sense's mean sentence, less the corpus's, as float32. A last number is the product's offset.
VECTORS = pa.schema(
    [*(TABLE.field(name) for name in ("lemma", "pos", "sense")), ("vector", pa.binary())]
)
RUN = QUOTED.append(VECTORS.field("vector"))  # a row is a rule, or else has only `VECTORS`
MINED = pa.schema([*RUN, *_TALLY])


def with_tallies(table: pa.Table, schema: pa.Schema, tallies: dict[str, int]) -> pa.Table:
    """Return `table` in `schema`, followed by a row for each tally that is not zero."""
    rows = [{"event": event, "events": n} for event, n in tallies.items() if n]
    return pa.concat_tables([conform(table, schema), pa.Table.from_pylist(rows, schema)])


def take_tallies(table: pa.Table, tallies: Counter[str]) -> pa.Table:
    """Add a table's rows of tallies to `tallies`, and return its other rows."""
    if table["event"].null_count == len(table):
        return table
    for row in table.select(["event", "events"]).drop_null().to_pylist():
        tallies[row["event"]] += row["events"]
    return table.filter(table["event"].is_null())


def in_order(mined: pa.Table) -> pa.Table:
    """Return rules as a run's table has them."""
    return mined.select(RUN.names).sort_by([(name, "ascending") for name in ORDER]).cast(RUN)


def conform(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """Return the schema's columns of `table`, with nulls for those that it lacks."""
    columns = [
        table[f.name].cast(f.type) if f.name in table.column_names else pa.nulls(len(table), f.type)
        for f in schema
    ]
    return pa.table(columns, schema=schema)
