"""Accuracy, precision, recall, applicability and calibration, and where the errors lie."""

from collections import Counter
from collections.abc import Mapping, Sequence

import msgspec
import numpy as np

from wsd_lib.evaluation.datasets import Instance
from wsd_lib.evaluation.predicting import Prediction
from wsd_lib.inventory.names import PARTS_OF_SPEECH
from wsd_lib.inventory.unlisted import UNLISTED

BINS = 10

Outcome = tuple[Instance, Prediction, bool]  # with whether the answer is right


class WordScore(msgspec.Struct):
    """How one word fares."""

    instances: int
    correct: int
    accuracy: float


class Confusion(msgspec.Struct):
    """How often a word got one sense for another. Either may be `none`."""

    lemma: str
    expected: str
    given: str
    count: int


class Score(msgspec.Struct, omit_defaults=True):
    """Counts, and rates as fractions.

    Where no listed sense fits, no answer is the correct one. Precision and recall are about senses.
    """

    instances: int
    answered: int
    correct: int
    accuracy: float
    precision: float
    recall: float
    f1: float
    applicability: float  # the share that was answered
    rule_coverage: float  # the share that a rule matched
    calibration_error: float  # expected, over `BINS` equal ranges of confidence
    none_instances: int = 0
    none_refused: float | None = None  # the share of those that got no answer
    by_pos: dict[str, "Score"] = {}
    by_word: dict[str, WordScore] = {}  # those with most errors first
    confusions: list[Confusion] = []  # the commonest first


def judge(
    instances: Sequence[Instance],
    predictions: Sequence[Prediction],
    groups: Mapping[str, str] | None = None,
) -> list[bool]:
    """Return whether each answer is a gold sense, in the group of one, or rightly missing."""
    group = (groups or {}).get
    return [
        group(answer.sense, answer.sense) in {group(gold, gold) for gold in instance.gold}
        if answer and answer.sense is not None
        else not instance.gold
        for instance, answer in zip(instances, predictions, strict=True)
    ]


def score(
    instances: Sequence[Instance],
    predictions: Sequence[Prediction],
    groups: Mapping[str, str] | None = None,
) -> Score:
    """Score all the instances, and those of each part of speech."""
    outcomes = list(zip(instances, predictions, judge(instances, predictions, groups), strict=True))
    overall = _summarise(outcomes)
    for pos in PARTS_OF_SPEECH:
        if own := [outcome for outcome in outcomes if outcome[0].pos == pos]:
            overall.by_pos[pos] = _summarise(own)
    return overall


def by_word(outcomes: Sequence[Outcome]) -> dict[str, WordScore]:
    """Return each lemma's accuracy, those with most errors first."""
    totals = Counter(instance.lemma for instance, _, _ in outcomes)
    right = Counter(instance.lemma for instance, _, is_right in outcomes if is_right)
    return {
        lemma: WordScore(totals[lemma], right[lemma], right[lemma] / totals[lemma])
        for lemma in sorted(totals, key=lambda lemma: (right[lemma] - totals[lemma], lemma))
    }


def confusions(outcomes: Sequence[Outcome]) -> list[Confusion]:
    """Return the kinds of error, the commonest first."""
    counts = Counter(
        (instance.lemma, expected_label(instance), given_label(answer))
        for instance, answer, right in outcomes
        if not right
    )
    return [Confusion(*kind, count) for kind, count in counts.most_common()]


def expected_label(instance: Instance) -> str:
    """Return the label that a labels file gives an instance. Of several, the first."""
    return min(instance.gold, default=UNLISTED)


def given_label(answer: Prediction) -> str:
    """Return the label that an answer amounts to."""
    return (answer and answer.sense) or UNLISTED


def _summarise(outcomes: Sequence[Outcome]) -> Score:
    given = [(a, right) for _, a, right in outcomes if a and a.sense is not None]
    refusals = [right for instance, _, right in outcomes if not instance.gold]
    total, answered, hits = len(outcomes), len(given), sum(right for _, right in given)
    listed, correct = total - len(refusals), hits + sum(refusals)
    confidences = np.array([answer.confidence for answer, _ in given])
    bins = np.minimum((confidences * BINS).astype(int), BINS - 1)
    gaps = np.bincount(bins, confidences - [right for _, right in given], BINS)
    return Score(
        instances=total,
        answered=answered,
        correct=correct,
        accuracy=correct / total,
        precision=hits / max(answered, 1),
        recall=hits / max(listed, 1),
        f1=2 * hits / max(answered + listed, 1),
        applicability=answered / total,
        rule_coverage=sum(bool(answer.evidence) for answer, _ in given) / total,
        calibration_error=float(np.abs(gaps).sum()) / max(answered, 1),
        none_instances=len(refusals),
        none_refused=sum(refusals) / len(refusals) if refusals else None,
    )
