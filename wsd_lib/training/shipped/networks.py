"""The steps that train the adaptors, the assistant and the student."""

import pickle
from pathlib import Path

import numpy as np
import safetensors.numpy

from wsd_lib.disambiguator import Disambiguator
from wsd_lib.errors import InputError
from wsd_lib.inventory import load_inventory
from wsd_lib.labellers.calibration import calibration_for
from wsd_lib.labellers.contextual.adaptor import layers_file, load_weights, save_weights
from wsd_lib.models.encoder import Encoder
from wsd_lib.settings import resolve_settings
from wsd_lib.support.arrays import Floats
from wsd_lib.support.files import digest, replacing
from wsd_lib.support.progress import bar
from wsd_lib.training.adaptor import Examples, arrays, train_adaptor
from wsd_lib.training.assistant import Assistant, lower_layers
from wsd_lib.training.data import records_of
from wsd_lib.training.exercises import Exercises
from wsd_lib.training.lessons import Lessons, most_instructive, teach
from wsd_lib.training.shipped.job import ADAPTORS, Job
from wsd_lib.training.student import Student

ASSISTANTS, STUDENTS, STEP = 90_000, 76_000, 2000  # sentences: of each, and between two saves


def train_adaptors(job: Job) -> None:
    """Train on WordNet's examples. The default's adaptor is only where its assistant starts."""
    for preset, file in ("default", _start(job)), ("accurate", _shipped(job, "accurate")):
        encoder = Encoder(resolve_settings(preset).labeller.encoder)
        weights = train_adaptor(Examples(load_inventory(job.wordnet), encoder))
        with replacing(file) as draft:
            save_weights(draft, weights, encoder)


def train_assistant(job: Job) -> None:
    """Train the default's assistant on raw text, as `accurate` scores it."""
    start, name = _made_by("adaptors", _start(job)), resolve_settings().labeller.encoder
    whole, lower = Encoder(name), _lower_encoder(job, name)
    exercises = Exercises(load_inventory(job.wordnet), whole, _lessons(job, ASSISTANTS))
    weights = Assistant(exercises, whole, lower).train(load_weights(start))
    with replacing(_assistant(job)) as draft:
        save_weights(draft, weights, whole)


def train_student(job: Job) -> None:
    """Make the default's student of its assistant, on further sentences if there are any."""
    head, name = _made_by("assistant", _assistant(job)), resolve_settings().labeller.encoder
    whole, file = Encoder(name), _shipped(job, "default")
    exercises = Exercises(load_inventory(job.wordnet), whole, _lessons(job, STUDENTS, ASSISTANTS))
    student = Student(exercises, _lower_encoder(job, name), load_weights(head))
    layers, weights = student.train(lower_layers(name))
    _save_layers({key: value.astype(np.float16) for key, value in layers.items()}, file)
    with replacing(file) as draft:
        save_weights(draft, weights, whole)


def _made_by(step: str, file: Path) -> Path:
    if not file.is_file():
        raise InputError(f"This step starts from {file}. Take the step `{step}` first.")
    return file


def _lower_encoder(job: Job, name: str) -> Encoder:
    return Encoder(name, _save_layers(arrays(lower_layers(name).weights), _assistant(job)))


def _save_layers(layers: dict[str, Floats], beside: Path) -> Path:
    with replacing(layers_file(beside)) as draft:
        draft.write_bytes(safetensors.numpy.save(layers))
    return layers_file(beside)


def _assistant(job: Job) -> Path:
    return job.work / "assistant.npz"


def _start(job: Job) -> Path:
    return job.work / "assistant-start.npz"


def _shipped(job: Job, preset: str) -> Path:
    return job.out / f"{ADAPTORS[preset]}.npz"


def _lessons(job: Job, count: int, skipped: int = 0) -> Lessons:
    """Return the teacher's lessons, which are kept in the work folder as they are made."""
    teacher, parts = Disambiguator(inventory=job.wordnet, config="accurate"), []
    assert teacher.labeller is not None
    identity = (
        teacher.inventory.identity,
        teacher.reader.identity,
        teacher.labeller.identity,
        calibration_for(teacher.labeller.calibration),
    )
    sentences = most_instructive(records_of(job.data.lessons), teacher)
    sentences = (sentences[skipped:] or sentences)[:count]
    with bar("Teaching", len(sentences), "sentences") as progress:
        for at in range(0, len(sentences), STEP):
            own = sentences[at : at + STEP]
            if not (file := job.work / "lessons" / digest(own, identity)).exists():
                with replacing(file) as draft:
                    draft.write_bytes(pickle.dumps(teach(own, teacher)))
            parts.append(pickle.loads(file.read_bytes()))
            progress.update(len(own))
    return Lessons.joined(parts)
