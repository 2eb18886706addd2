"""Precision, recall, applicability and calibration."""

from collections.abc import Mapping, Sequence

import msgspec
import numpy as np

from wsd_lib.evaluation.datasets import Instance
from wsd_lib.evaluation.predicting import Prediction
from wsd_lib.inventory.names import PARTS_OF_SPEECH

BINS = 10


class Score(msgspec.Struct, omit_defaults=True):
    """Counts, and rates as fractions."""

    instances: int
    answered: int
    correct: int
    precision: float
    recall: float
    f1: float
    applicability: float  # the share that was answered
    rule_coverage: float  # the share that a rule matched
    calibration_error: float  # expected, over `BINS` equal ranges of confidence
    by_pos: dict[str, "Score"] = {}


def judge(
    instances: Sequence[Instance],
    predictions: Sequence[Prediction],
    groups: Mapping[str, str] | None = None,
) -> list[bool]:
    """Return whether each answer is a gold sense, or in the group of one."""
    group = (groups or {}).get
    return [
        answer is not None
        and answer.sense is not None
        and group(answer.sense, answer.sense) in {group(gold, gold) for gold in instance.gold}
        for instance, answer in zip(instances, predictions, strict=True)
    ]


def score(
    instances: Sequence[Instance],
    predictions: Sequence[Prediction],
    groups: Mapping[str, str] | None = None,
) -> Score:
    """Score all the instances, and those of each part of speech."""
    outcomes = list(zip(predictions, judge(instances, predictions, groups), strict=True))
    overall = _summarise(outcomes)
    for pos in PARTS_OF_SPEECH:
        if own := [
            o for o, instance in zip(outcomes, instances, strict=True) if instance.pos == pos
        ]:
            overall.by_pos[pos] = _summarise(own)
    return overall


def _summarise(outcomes: Sequence[tuple[Prediction, bool]]) -> Score:
    given = [(answer, right) for answer, right in outcomes if answer is not None]
    total, answered, correct = len(outcomes), len(given), sum(right for _, right in given)
    confidences = np.array([answer.confidence for answer, _ in given])
    bins = np.minimum((confidences * BINS).astype(int), BINS - 1)
    gaps = np.bincount(bins, confidences - [right for _, right in given], BINS)
    return Score(
        instances=total,
        answered=answered,
        correct=correct,
        precision=correct / max(answered, 1),
        recall=correct / total,
        f1=2 * correct / (answered + total),
        applicability=answered / total,
        rule_coverage=sum(bool(answer.evidence) for answer, _ in given) / total,
        calibration_error=float(np.abs(gaps).sum()) / max(answered, 1),
    )
