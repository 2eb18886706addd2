"""Templates, and the collocations that they find. Mining and tagging both use them.

The first seven are the thesis's (Figures 3.5 and 3.6). A new one is an entry in `TEMPLATES`.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate, compress

import msgspec

from wsd_lib.text.english.patterns import arcs_of
from wsd_lib.text.records import PUNCTUATION, Occurrence, Sentence

DEFAULT = "default"  # the template and kind of the rows that hold a word's sense shares

TOPIC = "topic"  # the template and kind of the rules for any content word of the sentence
ANY_TOPIC = "*"  # the collocation of the topic rule that every such word matches

Parts = tuple[str, ...]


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


class Scene:
    """Some occurrences in their sentence, with what several templates need of it."""

    def __init__(
        self, sentence: Sentence, occurrences: Sequence[Occurrence], topics: Sequence[str]
    ) -> None:
        self.sentence, self.occurrences, self.topics = sentence, occurrences, topics
        tokens = sentence.tokens
        are_words = [token.pos != PUNCTUATION for token in tokens]
        self.lemmas = tuple([token.lemma for token in compress(tokens, are_words)])
        before = [*accumulate(are_words, initial=0)]
        self.spans = [(before[o.first], before[o.last + 1]) for o in occurrences]  # of `lemmas`

    @cached_property
    def dependencies(self) -> list[tuple[int, bool, str, str]]:
        """For each arc that leaves an occurrence: its number, whether it is the arc's head, the
        label, and the other lemma."""
        tokens = self.sentence.tokens
        covering: list[tuple[int, ...]] = [()] * len(tokens)
        for number, occurrence in enumerate(self.occurrences):
            for at in range(occurrence.first, occurrence.last + 1):
                covering[at] += (number,)
        found = []
        for head, label, child in arcs_of(self.sentence):
            heads, children = covering[head], covering[child]
            found += [(n, False, label, tokens[head].lemma) for n in children if n not in heads]
            found += [(n, True, label, tokens[child].lemma) for n in heads if n not in children]
        return list(dict.fromkeys(found))


@dataclass(frozen=True)
class Template:
    """A kind of evidence.

    `form` is how its collocations are printed, with `{}` for each part and `{word}` for the word.
    `extract` yields each distinct collocation's parts, with the number of its occurrence.
    """

    kind: str
    form: str
    extract: Callable[[Scene], Iterable[tuple[int, Parts]]]

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Matches the printed form, with a group for each part."""
        escaped = re.escape(self.form).replace(re.escape("{word}"), "[^ ]+")
        return re.compile(escaped.replace(re.escape("{}"), "([^ ]+)"))


def _window(left: int, right: int, scene: Scene) -> list[tuple[int, Parts]]:
    lemmas, last = scene.lemmas, len(scene.lemmas) - right
    return [
        (number, lemmas[start - left : start] + lemmas[end : end + right])
        for number, (start, end) in enumerate(scene.spans)
        if start >= left and end <= last
    ]


def _heads(scene: Scene) -> Iterator[tuple[int, Parts]]:
    return ((n, (other, label)) for n, is_head, label, other in scene.dependencies if not is_head)


def _children(scene: Scene) -> Iterator[tuple[int, Parts]]:
    return ((n, (label, other)) for n, is_head, label, other in scene.dependencies if is_head)


def _topics(scene: Scene) -> Iterator[tuple[int, Parts]]:
    return ((n, (topic,)) for n in range(len(scene.occurrences)) for topic in scene.topics)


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


def collocations(
    sentence: Sentence,
    occurrences: Sequence[Occurrence],
    templates: Iterable[str],
    topics: Sequence[str] = (),
) -> list[list[Collocation]]:
    """Return each occurrence's distinct collocations under the named templates."""
    found: list[list[Collocation]] = [[] for _ in occurrences]
    if occurrences:
        scene = Scene(sentence, occurrences, topics)
        for name in templates:
            for number, parts in TEMPLATES[name].extract(scene):
                found[number].append(Collocation(name, parts))
    return found
