"""Adding a labels file to a store, and estimating what the store's labels are worth."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np

from wsd_lib.disambiguator import Disambiguator
from wsd_lib.errors import InputError, StoreBusyError
from wsd_lib.evaluation.labels import read_labels
from wsd_lib.evaluation.predicting import Prediction
from wsd_lib.evaluation.scoring import expected_label, given_label
from wsd_lib.learning.lessons import Course
from wsd_lib.learning.scorer import TaughtScorer
from wsd_lib.mining.setup import Request, Setup
from wsd_lib.store.corrections import lexicon_of
from wsd_lib.store.labels import (
    Label,
    follow_renames,
    labels_of,
    latest,
    require_examples,
    write_labels,
)
from wsd_lib.store.loading import set_up
from wsd_lib.store.store import Store
from wsd_lib.support.arrays import Floats, spread
from wsd_lib.text.occurrences import Occurrences
from wsd_lib.text.records import Record


class Estimate(msgspec.Struct):
    """The share of some labels that is answered rightly without any, and from the others alone."""

    labels: int
    without: float
    cross_validated: float


def add_labels(path: Path, store: Store, request: Request) -> tuple[int, int]:
    """Keep a file's labels, all or none. Return how many are new, and how many replace others."""
    run = store.current()
    setup = Setup(store, run, request)
    if run and (
        setup.is_inventory_edited or setup.settings != Setup(store, run, Request()).settings
    ):
        raise InputError(
            f"The store {store.root} was mined with another inventory or other settings. Leave "
            "out --inventory and --config, or first give them to `wsd mine`."
        )
    before = setup.stored_inventory
    require_examples(store, setup.settings)
    if setup.settings.labeller.name == "none":
        raise InputError("Learning needs a labeller. The `fast` preset is only for tagging.")
    # A workbook's cell may hold "\r\n", which a CSV file would give back one character shorter.
    given = latest(
        Label(i.lemma, i.pos, expected_label(i), i.start, i.end, i.text.replace("\r", " "))
        for i in read_labels(path, setup.listed, lexicon_of(setup.settings), to_learn=True)
    )
    with store.locked():
        if store.current() != run:
            raise StoreBusyError(store.root)
        if not run:
            set_up(store, setup.listed, setup.settings, setup.origins)
            follow_renames(store, before, setup.listed)
        old = labels_of(store)
        labels = latest([*old, *given])
        store.create()
        write_labels(store, labels)
    return len(labels) - len(old), len(set(given).difference(old)) - (len(labels) - len(old))


def answers_to(
    tagger: Disambiguator, records: Sequence[Record], scores: Floats
) -> list[Prediction]:
    """Answer records with one occurrence each, whose scores are known."""
    decider, found = tagger.decider, Occurrences(records)
    evidence = decider.weigher.weigh(found, matched := decider.weigher.match(found), scores)
    answers = decider.conclude(found, matched, evidence, keep_unlisted=True)
    return [next(iter(own), None) for own in answers]


def cross_validate(tagger: Disambiguator) -> dict[str, Estimate]:
    """Return an estimate for `all` the tagger's labels, and then for each word's."""
    scorer = tagger.decider.scorer
    if not (examples := tagger.examples):
        return {}
    assert isinstance(scorer, TaughtScorer)
    course = Course(
        examples, scorer, tagger.reader, analyse=bool(tagger.table and tagger.table.rows)
    )
    units = spread(np.array([scorer.units[word] for word in course.words.tolist()]), course.bounds)

    def are_right(scores: Floats) -> list[bool]:
        given = map(given_label, answers_to(tagger, course.records, scores))
        return [sense == e.label.sense for sense, e in zip(given, examples, strict=True)]

    right = np.array([are_right(course.scores + gains / units) for gains in (0, course.held_out())])
    names = np.array([example.word.name for example in examples])
    groups = {"all": names == names} | {name: names == name for name in sorted(set(names.tolist()))}
    return {
        name: Estimate(int(own.sum()), *right[:, own].mean(axis=1).tolist())
        for name, own in groups.items()
    }
