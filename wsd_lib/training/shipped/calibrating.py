"""The steps that fit calibration.json, on the tuning sets."""

import csv
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from wsd_lib.disambiguator import Disambiguator
from wsd_lib.evaluation.datasets import Instance
from wsd_lib.inventory import load_inventory
from wsd_lib.labellers.calibration import Cues, CueWeights, calibration_for
from wsd_lib.labellers.contextual.labeller import Contextual
from wsd_lib.settings import resolve_settings
from wsd_lib.support.arrays import Floats
from wsd_lib.support.files import digest
from wsd_lib.text.records import split_record
from wsd_lib.training.shipped import features
from wsd_lib.training.shipped.features import Features, choices
from wsd_lib.training.shipped.job import ADAPTORS, Job
from wsd_lib.training.shipped.likelihood import Choices, fit

QUARTER = 4  # a step through `EnglishLS.train`, for the labellers that are slow on all of it

TuningSet = tuple[str | Path, list[Instance]]  # an inventory, and instances of its senses


def fit_teacher(job: Job) -> None:
    """Fit `accurate`, before it teaches."""
    sets = _described(_tuning_sets(job, QUARTER), features.cues, config="accurate")
    _fit_cues(job, ADAPTORS["accurate"], sets)


def fit_contextual(job: Job) -> None:
    """Fit the student, and its encoder without any adaptor to stand for all others."""
    _fit_cues(job, ADAPTORS["default"], _described(_tuning_sets(job), features.cues))
    encoder, sets = resolve_settings("default").labeller.encoder, []
    for inventory, instances in _tuning_sets(job, QUARTER):
        plain = Contextual(load_inventory(inventory), encoder, adapt=False)
        sets.append(choices(Disambiguator(labeller=plain), instances, features.cues))
    _fit_cues(job, "contextual", sets)


def fit_glossaries(job: Job) -> None:
    """Fit with glossaries of bare definitions. A lexical sample's context is cut to a sentence."""
    all_words, (dictionary, sample) = _tuning_sets(job, QUARTER)
    glossaries = [
        _with_glossary(all_words, job.work / "all-words.csv"),
        _with_glossary((dictionary, list(map(in_its_sentence, sample))), job.work / "sample.csv"),
        (job.data.glossary, job.data.acronyms("tune")),
    ]
    for preset, name in ADAPTORS.items():
        _fit_cues(job, f"{name}/glossary", _described(glossaries, features.cues, config=preset))


def fit_overlap(job: Job) -> None:
    """Fit HRWE, Basile's method, and the prior with no labeller."""
    for name in ("hrwe", "basile"):
        _fit_scales(job, name, _described(_tuning_sets(job), features.score, labeller=name))
    prior = fit(_described(_tuning_sets(job), features.dictionary, labeller="none"), "none")
    job.update("none", scale=0.0, scale_alone=0.0, prior=_rounded(prior))


def fit_gloss_models(job: Job) -> None:
    """Train SGM and MGM, and fit them."""
    for name in ("sgm", "mgm"):
        job.wsd("train", name)
        _fit_scales(job, name, _described(_tuning_sets(job), features.score, labeller=name))


def fit_rules(job: Job) -> None:
    """Fit the weight of the default labeller's rules, beside each labeller."""
    tuning_sets = _tuning_sets(job)
    stores = [job.work / f"{name}-{digest(job.out)}" for name in ("news", "senseval")]
    mine = "mine", *job.data.news, "--out"
    job.wsd(*mine, stores[0], "--inventory", job.wordnet)
    job.wsd(*mine, stores[1], "--inventory", job.data.dictionary, "--targets", job.data.targets)
    encoders = [name + kind for name in ADAPTORS.values() for kind in ("", "/glossary")]
    for labeller, names in {
        "contextual": ["contextual", *encoders],
        "hrwe": ["hrwe", "basile", "sgm", "mgm"],
        "none": ["none"],
    }.items():
        sets = [
            choices(Disambiguator(store, labeller=labeller), instances, features.rules)
            for store, (_, instances) in zip(stores, tuning_sets, strict=True)
        ]
        _, weight = _rounded(fit(sets, f"{labeller}, rules", fixed=1))
        for name in names:
            job.update(name, rules=weight)


def _tuning_sets(job: Job, step: int = 1) -> list[TuningSet]:
    return [
        (job.wordnet, job.data.all_words("semeval2007")),
        (job.data.dictionary, job.data.lexical_sample("train")[::step]),
    ]


def _described(sets: Sequence[TuningSet], columns: Features, **options: Any) -> list[Choices]:
    return [
        choices(Disambiguator(inventory=inventory, **options), instances, columns)
        for inventory, instances in sets
    ]


def _fit_cues(job: Job, name: str, sets: Sequence[Choices]) -> None:
    before = calibration_for(name).cue_weights()
    weights = fit(sets, f"{name}, cues")[: before.size]
    weights *= 2 / weights.sum()  # so that a score is about a cosine
    others, verbs = (
        CueWeights(*(Cues(*own) for own in kind))
        for kind in _rounded(weights.reshape(before.shape))
    )
    job.update(name, others=others, verbs=verbs)
    _fit_scales(job, name, [own.merged(weights) for own in sets])


def _fit_scales(job: Job, name: str, sets: Sequence[Choices]) -> None:
    scale, *prior = _rounded(fit(sets, name))
    (alone,) = _rounded(fit([own.first_alone() for own in sets], f"{name}, no prior"))
    job.update(name, scale=scale, scale_alone=alone, prior=prior)


def _rounded(weights: Floats) -> list[Any]:
    return list(np.round(weights, 3).tolist())


def in_its_sentence(instance: Instance) -> Instance:
    own = [s for s in split_record(instance.text).sentences if s.start <= instance.start][-1]
    start, end = instance.start - own.start, instance.end - own.start
    return replace(instance, text=instance.text[own.start : own.end], start=start, end=end)


def _with_glossary(tuning_set: TuningSet, file: Path) -> TuningSet:
    """Write the definitions and counts of a set's words, and nothing else of their senses."""
    inventory, instances = load_inventory(tuning_set[0]), tuning_set[1]
    words = filter(None, dict.fromkeys(inventory.word(i.lemma, i.pos) for i in instances))
    rows = [
        (w.lemma, w.pos, s.key, s.gloss, int(s.count)) for w in words for s in inventory.senses(w)
    ]
    with file.open("w", encoding="utf-8", newline="") as out:
        csv.writer(out).writerows([("lemma", "pos", "sense", "gloss", "count"), *rows])
    return file, instances
