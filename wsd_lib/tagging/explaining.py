"""What an answer shows of its reasons."""

from itertools import pairwise

import numpy as np

from wsd_lib.results import Rival, Rule
from wsd_lib.rules.table import RuleTable
from wsd_lib.support.arrays import Floats, Ints, rank_in_runs, softmax
from wsd_lib.tagging.evidence import Evidence, Matches, Trust, Weigher

TOPICS_SHOWN, LEAST_SHOWN = 3, 0.1  # in an answer's `evidence`, and the log odds that each adds
IMPOSSIBLE = -50.0  # a sense with lower log odds than this was ruled out, and is no rival


def strongest_topics(table: RuleTable | None, evidence: Evidence, places: Ints) -> list[Matches]:
    """Return, for each occurrence, the few topic rules that did most for the sense at its place."""
    if not (table and (topics := evidence.topics)):
        return [()] * len(places)
    own = np.flatnonzero(topics.places == places[topics.owners])
    trust = evidence.trust[Trust._fields.index("topics"), evidence.bounds[topics.owners[own]]]
    own = own[trust * topics.shares[own] >= LEAST_SHOWN]
    own = own[np.lexsort([-topics.shares[own], topics.owners[own]])]
    own = own[rank_in_runs(topics.owners[own]) < TOPICS_SHOWN]
    rules = tuple(table.topics.rules(topics, own))
    edges = topics.owners[own].searchsorted(np.arange(len(places) + 1)).tolist()
    return [rules[start:end] for start, end in pairwise(edges)]


def rivals_of(
    weigher: Weigher, evidence: Evidence, parts: Floats, at: int, matches: Matches
) -> tuple[Rival, ...]:
    """Return the standing of each sense of one occurrence, the likeliest first."""
    start, end = evidence.bounds[at : at + 2].tolist()
    trust, own = Trust(*evidence.trust[:, start].tolist()), parts[:, start:end]
    scale = trust.rules * weigher.calibrator.calibration.rules
    added: list[tuple[Rule, float]] = [(rule, scale * rule.weight) for rule in matches]
    if weigher.table and (topics := evidence.topics):
        chosen = np.arange(*np.searchsorted(topics.owners, [at, at + 1]))
        chosen = chosen[np.argsort(-topics.shares[chosen], kind="stable")]
        shares = (trust.topics * topics.shares[chosen]).tolist()
        added += zip(weigher.table.topics.rules(topics, chosen), shares, strict=True)
    is_possible = own[0] > IMPOSSIBLE
    prior, context = (own[:2] - own[:2, is_possible].mean(axis=1, keepdims=True)).round(3).tolist()
    probabilities = softmax(own.sum(axis=0), np.array([0, end - start])).round(4).tolist()
    inventory = weigher.inventory
    word = inventory.word_at(int(np.searchsorted(inventory.bounds, evidence.senses[start])))
    bases = weigher.table.shares.basis if weigher.table else {}
    rivals = [
        Rival(
            sense=sense.key,
            gloss=sense.gloss,
            probability=probabilities[place],
            prior=prior[place],
            context=context[place],
            rules=[
                (r.collocation, round(value, 3)) for r, value in added if r.position == place + 1
            ],
            basis=bases.get(word.first + place),
        )
        for place, sense in enumerate(inventory.senses(word))
        if is_possible[place]
    ]
    return tuple(sorted(rivals, key=lambda rival: -rival.probability))
