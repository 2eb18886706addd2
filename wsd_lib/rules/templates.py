"""Templates, and the collocations that they find. Mining and tagging both use them.

The first seven are the thesis's (Figures 3.5 and 3.6). A new one is an entry in `TEMPLATES`.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, count

import msgspec
import numpy as np

from wsd_lib.rules.scene import Scene
from wsd_lib.support.arrays import Ints, bounds_of, ranges, spread

DEFAULT = "default"  # the template and kind of the rows that hold a word's sense shares

TOPIC = "topic"  # the template and kind of the rules for any content word of the sentence
ANY_TOPIC = "*"  # the collocation of the topic rule that every such word matches

Parts = tuple[str, ...]
# An entry for each collocation: the number of its occurrence, and of each part in the `Scene`.
Extracted = tuple[Ints, list[Ints]]


class Collocation(msgspec.Struct, frozen=True, gc=False):
    """What stands beside a word: `Collocation("head", ("rob", "dobj"))`."""

    template: str
    parts: Parts

    def text(self, lemma: str) -> str:
        """Return it as the table has it: `rob -dobj-> bank`."""
        return TEMPLATES[self.template].form.format(*self.parts, word=lemma)

    @classmethod
    def parse(cls, template: str, text: str) -> "Collocation | None":
        """Undo `text`, if this is a known template and the text has its form."""
        match = template in TEMPLATES and TEMPLATES[template].pattern.fullmatch(text)
        return cls(template, match.groups()) if match else None


@dataclass(frozen=True)
class Template:
    """A kind of evidence.

    `form` is how its collocations are printed, with `{}` for each part and `{word}` for the word.
    `extract` gives each occurrence's distinct collocations.
    """

    kind: str
    form: str
    extract: Callable[[Scene], Extracted]

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Matches the printed form, with a group for each part. Arrow reads it too."""
        escaped, numbers = re.escape(self.form).replace(re.escape("{word}"), "[^ ]+"), count()
        grouped = re.sub(r"\\{\\}", lambda _: f"(?P<part{next(numbers)}>[^ ]+)", escaped)
        return re.compile(f"^{grouped}$")


def pairs_with_topics(sentences: Ints, edges: Ints) -> tuple[Ints, Ints]:
    """Pair occurrences with each topic of their sentences, whose topics lie between `edges`."""
    bounds = bounds_of(edges[sentences + 1] - edges[sentences])
    return spread(np.arange(len(sentences)), bounds), ranges(edges[sentences], bounds)


def _window(left: int, right: int, scene: Scene) -> Extracted:
    starts, ends = scene.starts, scene.ends
    owners = ((starts - left >= scene.openings) & (ends + right <= scene.closings)).nonzero()[0]
    places = [starts[owners] + at for at in range(-left, 0)]
    places += [ends[owners] + at for at in range(right)]
    return owners, [scene.lemmas[own] for own in places]


def _heads(scene: Scene) -> Extracted:
    owners, labels, lemmas = scene.dependencies(as_head=False)
    return owners, [lemmas, labels]


def _children(scene: Scene) -> Extracted:
    owners, labels, lemmas = scene.dependencies(as_head=True)
    return owners, [labels, lemmas]


def _topics(scene: Scene) -> Extracted:
    sizes = list(map(len, scene.topics)) or [0] * len(scene.found.sentences)
    owners, places = pairs_with_topics(scene.found.sentence, bounds_of(sizes))
    return owners, [scene.numbers(chain(*scene.topics))[places]]


TEMPLATES = {
    "left2": Template("word", "{} {} {word}", partial(_window, 2, 0)),
    "left1": Template("word", "{} {word}", partial(_window, 1, 0)),
    "around": Template("word", "{} {word} {}", partial(_window, 1, 1)),
    "right1": Template("word", "{word} {}", partial(_window, 0, 1)),
    "right2": Template("word", "{word} {} {}", partial(_window, 0, 2)),
    "head": Template("dependency", "{} -{}-> {word}", _heads),
    "child": Template("dependency", "{word} -{}-> {}", _children),
    TOPIC: Template(TOPIC, "{}", _topics),
}


def kind_of(template: str) -> str:
    """Return the `kind` of a template's rows."""
    return DEFAULT if template == DEFAULT else TEMPLATES[template].kind


def of_kind(kind: str) -> tuple[str, ...]:
    """Return the names of one kind's templates."""
    return tuple(name for name, template in TEMPLATES.items() if template.kind == kind)
