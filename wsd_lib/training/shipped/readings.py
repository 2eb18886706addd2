"""Fitting the weights by which readings compete, in text/english/weights.json.

The cues learn from WordNet's example sentences, each weighed by its sense's count, and from the
tuning sets.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from wsd_lib.disambiguator import Disambiguator
from wsd_lib.evaluation.datasets import Instance
from wsd_lib.inventory import Word
from wsd_lib.support.arrays import bounds_of, softmax, spread
from wsd_lib.support.files import replacing
from wsd_lib.text.analysis import Reader
from wsd_lib.text.english import forms, terms
from wsd_lib.text.english.spelling import spelled_at
from wsd_lib.text.english.weights import FILE, WEIGHTS, Cues
from wsd_lib.text.records import Sentence
from wsd_lib.training.shipped.calibrating import in_its_sentence
from wsd_lib.training.shipped.job import Job

UNSEEN, MOST = 0.3, 30  # the least and the most uses that a sense stands for
RIDGE = 0.3
SET_WEIGHT = 5_000  # what each source weighs in all, beside the ridge


class Choice(NamedTuple):
    """The cues of some rivals, the log odds that they start from, and which one is right."""

    cues: list[Cues]
    offsets: list[float]
    right: int
    weight: float = 1.0


class Use(NamedTuple):
    """A word that is known to cover a token."""

    sentence: Sentence
    at: int
    word: Word
    weight: float = 1.0
    concept: int = -1  # whose example this is


def fit_readings(job: Job) -> None:
    """Write the file that takes the place of the shipped one."""
    reader = Disambiguator(inventory=job.wordnet, labeller="none").reader
    sample = list(map(in_its_sentence, job.data.lexical_sample("train", thesis_words=False)))
    weights = fit_cues(reader, [job.data.all_words("semeval2007"), sample])
    with replacing(job.english / FILE.name) as draft:
        draft.write_text(json.dumps(weights, indent=1) + "\n")


def fit_cues(reader: Reader, sets: Sequence[Sequence[Instance]]) -> dict[str, float]:
    """Return the weights of the analysis's cues. The examples, and each set, weigh the same."""
    uses = []
    for own in (list(_example_uses(reader)), *(list(_labelled_uses(reader, s)) for s in sets)):
        scale = SET_WEIGHT / sum(use.weight for use in own)
        uses += [use._replace(weight=use.weight * scale) for use in own]
    choices = [choice for use in uses for choice in _choices(reader, use)]
    return _fit(choices, list(WEIGHTS))


def _example_uses(reader: Reader) -> Iterator[Use]:
    inventory = reader.inventory
    examples = inventory.concept_table["examples"].to_pylist()
    texts = [f"{text[:1].upper()}{text[1:]}." for own in examples for text in own]
    sentences = [record.sentences[0] for record in reader.read(texts, inner=True)]
    edges = bounds_of([len(own) for own in examples]).tolist()
    for word in map(inventory.word_at, range(len(inventory.names))):
        for sense in inventory.senses(word):
            found = [
                (sentence, at)
                for sentence in sentences[edges[sense.concept] : edges[sense.concept + 1]]
                for at in _places_of(word, sentence, reader)[:1]
            ]
            weight = min(sense.count + UNSEEN, MOST) / max(len(found), 1)
            yield from (Use(sentence, at, word, weight, sense.concept) for sentence, at in found)


def _places_of(word: Word, sentence: Sentence, reader: Reader) -> list[int]:
    finder = reader.finder
    return [
        at
        for at, token in enumerate(sentence.tokens)
        if any(candidate.word == word for candidate in finder.forms.candidates(token.form))
        or (
            token.lemma[:1] == word.lemma[0]
            and any(own == word for own, _ in spelled_at(reader.inventory, sentence, at))
        )
    ]


def _labelled_uses(reader: Reader, instances: Sequence[Instance]) -> Iterator[Use]:
    texts = [list(own) for _, own in groupby(instances, lambda instance: instance.text)]
    for record, own in zip(reader.read(own[0].text for own in texts), texts, strict=True):
        places = {start: (s, at) for s in record.sentences for at, start in enumerate(s.starts)}
        for instance in own:
            word = reader.inventory.word(instance.lemma, instance.pos)
            if word and instance.start in places:
                yield Use(*places[instance.start], word)


def _choices(reader: Reader, use: Use) -> Iterator[Choice]:
    sentence, at, word, weight, _ = use
    token, inventory = sentence.tokens[at], reader.inventory
    covering = [
        (own, first, last)
        for first in range(max(at - 4, 0), at + 1)
        for own, last in spelled_at(inventory, sentence, first)
        if last >= at
    ]
    reach = max((last - first for own, first, last in covering if own == word), default=0)
    for own, first, last in covering:
        if terms.is_compound(own, sentence.tokens[first : last + 1]):
            continue
        cues = terms.cues_of(inventory, own, sentence, first, last)
        # A word's example may show a synonym, as `come up` in one of `come`.
        is_synonym = own != word and any(s.concept == use.concept for s in inventory.senses(own))
        if cues and not is_synonym and (own == word or last - first >= reach):
            yield Choice([{}, cues], [0, 0], own == word, weight)
    candidates = reader.finder.forms.candidates(token.form)
    words = [candidate.word for candidate in candidates]
    if use.concept < 0 and [own.pos for own in words].count("noun") > 1:
        return  # a lexical sample files `arms` under `arm`, whatever it means
    if token.pos and not token.is_proper and len(words) > 1 and word in words:
        demand = forms.demand_on(sentence.tokens, at)
        role = forms.ROLES.get(sentence.labels[at], "")
        cues_of_each = [forms.cues_of(one, token, sentence.doubts[at], role) for one in candidates]
        offsets = [
            forms.UNGRAMMATICAL * forms.breaks(one, token.form, demand) for one in candidates
        ]
        yield Choice(cues_of_each, offsets, words.index(word), weight)


def _fit(choices: Iterable[Choice], names: list[str]) -> dict[str, float]:
    """Maximise the weighted likelihood of the right rivals."""
    cues, offsets, rights, shares = zip(*choices, strict=True)
    features = np.array([[own.get(name, 0) for name in names] for rivals in cues for own in rivals])
    bounds, start = bounds_of([len(rivals) for rivals in cues]), np.concatenate(offsets)
    right, weights = bounds[:-1] + rights, np.array(shares)

    def objective(values: np.ndarray) -> tuple[float, np.ndarray]:
        chances = softmax(features @ values + start, bounds)
        loss = -weights @ np.log(chances[right]) + RIDGE * values @ values / 2
        chances[right] -= 1
        return loss, (chances * spread(weights, bounds)) @ features + RIDGE * values

    fitted = minimize(objective, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return dict(zip(names, fitted.round(2).tolist(), strict=True))
