"""The thesis's seven templates (Figures 3.5 and 3.6). Mining and tagging both use them.

A collocation travels as one string, `template:text`, such as `right1:bank robber` or
`head:rob -dobj-> bank`.
"""

from collections.abc import Collection, Sequence
from itertools import accumulate

from wsd_lib.settings import WORD_TEMPLATES
from wsd_lib.text.records import PUNCTUATION, Occurrence, Sentence

DEFAULT = "default"  # the template and kind of the rows that hold a word's sense shares

# How many words each word template takes before and after the target.
REACH = {"left2": (2, 0), "left1": (1, 0), "around": (1, 1), "right1": (0, 1), "right2": (0, 2)}

Arc = tuple[int, str, int]


def kind_of(template: str) -> str:
    """Return `word`, `dependency` or `default`."""
    return (
        "word" if template in WORD_TEMPLATES else DEFAULT if template == DEFAULT else "dependency"
    )


def collocations(
    sentence: Sentence, occurrences: Sequence[Occurrence], templates: Collection[str]
) -> list[list[str]]:
    """Return each occurrence's distinct collocations under the given templates."""
    if not occurrences:
        return []
    is_word = [token.pos != PUNCTUATION for token in sentence.tokens]
    lemmas = [token.lemma for token in sentence.tokens if token.pos != PUNCTUATION]
    before = [0, *accumulate(is_word)]
    left2, left1, around, right1, right2 = (name in templates for name in REACH)
    found = []
    for occurrence in occurrences:
        word, own = occurrence.word.lemma, []
        left, right = before[occurrence.first] - 1, before[occurrence.last + 1]
        following = len(lemmas) - right
        if left2 and left >= 1:
            own.append(f"left2:{lemmas[left - 1]} {lemmas[left]} {word}")
        if left1 and left >= 0:
            own.append(f"left1:{lemmas[left]} {word}")
        if around and left >= 0 and following:
            own.append(f"around:{lemmas[left]} {word} {lemmas[right]}")
        if right1 and following:
            own.append(f"right1:{word} {lemmas[right]}")
        if right2 and following > 1:
            own.append(f"right2:{word} {lemmas[right]} {lemmas[right + 1]}")
        found.append(own)
    if sentence.heads and ("head" in templates or "child" in templates):
        _add_dependencies(sentence, occurrences, templates, found)
    return found


def _add_dependencies(
    sentence: Sentence,
    occurrences: Sequence[Occurrence],
    templates: Collection[str],
    found: list[list[str]],
) -> None:
    tokens = sentence.tokens
    covering: list[tuple[int, ...]] = [()] * len(tokens)
    for number, occurrence in enumerate(occurrences):
        for at in range(occurrence.first, occurrence.last + 1):
            covering[at] += (number,)
    heads, children = "head" in templates, "child" in templates
    for head, label, child in _arcs(sentence):
        for number in covering[child] if heads else ():
            if number not in covering[head]:
                text = f"head:{tokens[head].lemma} -{label}-> {occurrences[number].word.lemma}"
                if text not in found[number]:
                    found[number].append(text)
        for number in covering[head] if children else ():
            if number not in covering[child]:
                text = f"child:{occurrences[number].word.lemma} -{label}-> {tokens[child].lemma}"
                if text not in found[number]:
                    found[number].append(text)


def _arcs(sentence: Sentence) -> list[Arc]:
    """Return the dependencies between words, with prepositions bridged.

    spaCy has `argument -prep-> about -pobj-> politics`. As in the thesis's parser, that becomes
    `argument -prep_about-> politics` and `politics -case-> about`.
    """
    tokens, heads, labels = sentence.tokens, sentence.heads, sentence.labels
    bridged = {heads[at] for at, label in enumerate(labels) if label == "pobj"}
    arcs = []
    for child, (head, label) in enumerate(zip(heads, labels, strict=True)):
        if label == "pobj":
            arcs.append((child, "case", head))
            if heads[head] != head:
                arcs.append((heads[head], f"prep_{tokens[head].lemma}", child))
        elif head != child and child not in bridged:
            arcs.append((head, label, child))
    return [arc for arc in arcs if tokens[arc[0]].pos != PUNCTUATION != tokens[arc[2]].pos]
