"""Making the files of `labellers/weights` again: `wsd train weights`.

The adaptors learn from WordNet's example sentences, and the student from raw text as `accurate`
scores it. The few numbers in calibration.json are fitted on the tuning sets.
"""

from collections.abc import Callable, Collection

from wsd_lib.errors import InputError, suggest
from wsd_lib.support.progress import log
from wsd_lib.training.shipped import calibrating, guessed_labels, networks, readings, wordnet_prior
from wsd_lib.training.shipped.job import Job

# Each step uses what the ones before it wrote.
STEPS: dict[str, Callable[[Job], None]] = {
    "adaptors": networks.train_adaptors,
    "teacher": calibrating.fit_teacher,
    "assistant": networks.train_assistant,
    "student": networks.train_student,
    "contextual": calibrating.fit_contextual,
    "glossaries": calibrating.fit_glossaries,
    "overlap": calibrating.fit_overlap,
    "gloss-models": calibrating.fit_gloss_models,
    "rules": calibrating.fit_rules,
    "wordnet-priors": wordnet_prior.fit_wordnet_priors,
    "labels": guessed_labels.fit_labels,
    "readings": readings.fit_readings,
}


def make_weights(job: Job, only: Collection[str] = ()) -> None:
    """Take all the `STEPS`, or some, in their order."""
    for name in only:
        if name not in STEPS:
            raise InputError(
                f"There is no step {name!r}.{suggest(name, STEPS)} Choose from {', '.join(STEPS)}."
            )
    if not job.data.folder.is_dir():
        raise InputError(f"{job.data.folder} is no folder. Name the folder of public data.")
    with job.running():
        for name, step in STEPS.items():
            if name in only or not only:
                log.info("Step: %s", name)
                step(job)
