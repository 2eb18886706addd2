"""What an answer shows of its reasons."""

from collections import defaultdict
from itertools import pairwise

import numpy as np

from wsd_lib.results import Rival, Rule
from wsd_lib.support.arrays import Bools, Floats, Ints, bounds_of, rank_in_runs, softmax
from wsd_lib.tagging.evidence import Evidence, Trust, Weigher
from wsd_lib.tagging.matching import Matched

TOPICS_SHOWN, LEAST_SHOWN = 3, 0.1  # in an answer's `evidence`, and the log odds that each adds
IMPOSSIBLE = -50.0  # a sense with lower log odds than this was ruled out, and is no rival

Added = tuple[Rule, float]


def shown_rules(
    matched: Matched, evidence: Evidence, places: Ints, is_kept: Bools
) -> list[tuple[Rule, ...]]:
    """Return each kept occurrence's rules, and then the few topics that did most for its sense.

    `places` says where that sense stands in each word's entry.
    """
    shown = [matched.rules.strongest_first()] if matched.rules else []
    if topics := matched.topics:
        trust = evidence.trust[Trust._fields.index("topics"), evidence.bounds[:-1]][topics.owners]
        topics = topics.only(trust * topics.shares >= LEAST_SHOWN)
        topics = topics.only(topics.places == places[topics.owners]).strongest_first()
        shown.append(topics.only(rank_in_runs(topics.owners) < TOPICS_SHOWN))
    shown = [own.only(is_kept[own.owners]) for own in shown]
    owners = np.concatenate([np.zeros(0, np.int64), *(own.owners for own in shown)])
    listed, order = [rule for own in shown for rule in own.rules()], owners.argsort(stable=True)
    rules = tuple(map(listed.__getitem__, order.tolist()))
    edges = bounds_of(np.bincount(owners, minlength=len(places))[is_kept]).tolist()
    return [rules[start:end] for start, end in pairwise(edges)]


def added_by(weigher: Weigher, matched: Matched, evidence: Evidence) -> dict[int, list[Added]]:
    """Return, by occurrence, all matching rules with the log odds that each adds."""
    added: dict[int, list[Added]] = defaultdict(list)
    for name, own, scale in (
        ("rules", matched.rules, weigher.calibrator.calibration.rules),
        ("topics", matched.topics and matched.topics.strongest_first(), 1.0),
    ):
        if own:
            trust = evidence.trust[Trust._fields.index(name), evidence.bounds[own.owners]]
            odds = (trust * scale * own.shares).tolist()
            for at, rule, value in zip(own.owners.tolist(), own.rules(), odds, strict=True):
                added[at].append((rule, value))
    return added


def rivals_of(
    weigher: Weigher, evidence: Evidence, parts: Floats, at: int, added: list[Added]
) -> tuple[Rival, ...]:
    """Return the standing of each sense of one occurrence, the likeliest first."""
    start, end = evidence.bounds[at : at + 2].tolist()
    own = parts[:, start:end]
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
