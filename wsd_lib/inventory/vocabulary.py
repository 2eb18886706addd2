"""Standard vocabularies: SKOS in any usual syntax of RDF, and OBO."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from wsd_lib.errors import InputError
from wsd_lib.inventory.compiled import Concept
from wsd_lib.inventory.entries import Entry, write_entries
from wsd_lib.inventory.files import copy_source, opened, syntax_of
from wsd_lib.inventory.inventory import Inventory
from wsd_lib.inventory.wordnet import load_wordnet
from wsd_lib.models.cache import cached
from wsd_lib.support.files import digest

NAMED_LINKS = 4  # of each kind, in the description of a concept that has no definition

_SKOS = "http://www.w3.org/2004/02/skos/core#"
_SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_NO_CONCEPTS = {f"{_SKOS}{name}" for name in ("ConceptScheme", "Collection", "OrderedCollection")}
_DEFINITIONS = (
    f"{_SKOS}definition",
    "http://purl.org/dc/terms/description",
    f"{_SKOS}scopeNote",
    "http://www.w3.org/2000/01/rdf-schema#comment",
)


@dataclass
class _Term:
    """A concept as either standard gives it. Links are ids."""

    id: str
    labels: list[str] = field(default_factory=list)  # the preferred one first
    definition: str = ""
    examples: list[str] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)  # misspellings and the like
    broader: list[str] = field(default_factory=list)
    narrower: list[str] = field(default_factory=list)
    related: list[str] = field(default_factory=list)


def load_vocabulary(path: Path) -> Inventory:
    """Load the concepts that have an English name and are in use. Their ids are the keys."""
    is_obo = syntax_of(path) == "obo"
    kind, read = ("OBO ontology", _read_obo) if is_obo else ("SKOS vocabulary", _read_skos)

    def make(folder: Path) -> None:
        try:
            terms = [term for term in read(path) if term.labels]
        except SyntaxError as error:
            where = f" at line {error.lineno}" if error.lineno else ""
            raise InputError(f"The {kind} {path} does not parse{where}: {error.msg}") from None
        if not terms:
            raise InputError(f"The {kind} {path} has no concept with an English label or name.")
        write_entries(folder, kind, _entries(terms), f"{kind} {path}")
        copy_source(path, folder)

    return Inventory(cached(f"inventories/{digest(kind, path)}", make))


def _read_skos(path: Path) -> Iterator[_Term]:
    from pyoxigraph import Literal, RdfFormat, parse

    facts: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    with opened(path) as file:
        # A fixed base, so that relative ids do not change with the place of the file.
        quads: Any = parse(file, RdfFormat.from_extension(syntax_of(path)), base_iri="file:///")
        for quad in quads:
            value = quad.object
            language = value.language if isinstance(value, Literal) else None
            is_english = (language or "en").partition("-")[0] == "en"
            if is_english and (text := " ".join(getattr(value, "value", "").split())):
                facts[quad.subject.value][quad.predicate.value].append(text)

    def labels(own: dict[str, list[str]], name: str) -> list[str]:
        nodes = [facts[node] for node in own[_SKOS_XL + name] if node in facts]
        return own[_SKOS + name] + [t for node in nodes for t in node[f"{_SKOS_XL}literalForm"]]

    for iri, own in sorted(facts.items()):
        is_retired = any("true" in own[p] for p in own if re.search(r"[#/]deprecated$", p))
        if not is_retired and _NO_CONCEPTS.isdisjoint(own[_TYPE]):
            # A note may be a node of its own, whose id is no text.
            notes = (text for name in _DEFINITIONS for text in own[name] if text not in facts)
            yield _Term(
                iri,
                labels(own, "prefLabel") + labels(own, "altLabel"),
                next(notes, ""),
                own[f"{_SKOS}example"],
                labels(own, "hiddenLabel"),
                *(own[_SKOS + link] for link in ("broader", "narrower", "related")),
            )


def _read_obo(path: Path) -> Iterator[_Term]:
    import fastobo  # type: ignore[import-untyped]

    with opened(path) as file:
        text = file.read().decode("utf-8", "replace")
    # OBO 1.2 lets a synonym leave its scope out, and the library does not.
    text = re.sub(r'(?m)^(synonym: *"(?:[^"\\\n]|\\.)*") *\[', r"\1 RELATED [", text)
    frames: Any = fastobo.loads(text.rstrip() + "\n")
    for frame in (frame for frame in frames if isinstance(frame, fastobo.term.TermFrame)):
        tags = defaultdict(list)
        for clause in frame:
            tags[clause.raw_tag()].append(clause)
        if not any(clause.obsolete for clause in tags["is_obsolete"]):
            # A broad synonym names something else, of which this term is one kind.
            synonyms = [c.synonym.desc for c in tags["synonym"] if c.synonym.scope != "BROAD"]
            yield _Term(
                str(frame.id),
                [label for label in [c.name for c in tags["name"]] + synonyms if label.strip()],
                " ".join(word for clause in tags["def"] for word in clause.definition.split()),
                broader=[str(clause.term) for clause in tags["is_a"]],
                related=[str(clause.term) for clause in tags["relationship"]],
            )


def _entries(terms: list[_Term]) -> list[Entry]:
    numbers = {term.id: number for number, term in enumerate(terms)}
    concepts = [Concept(term.labels, term.definition, term.examples) for term in terms]
    above, beside = set(), set()  # a file may state a link at either end
    for at, term in enumerate(terms):
        above |= {(at, numbers[other]) for other in term.broader if other in numbers}
        above |= {(numbers[other], at) for other in term.narrower if other in numbers}
        beside |= {(at, numbers[other]) for other in term.related if other in numbers}
    for lower, upper in sorted(above):
        concepts[lower].hypernyms.append(upper)
        concepts[upper].hyponyms.append(lower)
    for one, other in sorted(beside | {pair[::-1] for pair in beside}):
        concepts[one].related.append(other)
    wordnet, entries = load_wordnet(), []
    for term, concept in zip(terms, concepts, strict=True):
        concept.definition = concept.definition or _described(concept, concepts)
        singulars = filter(None, (_singular(label, wordnet) for label in term.labels))
        entries.append(Entry(term.id, concept, forms=[*term.hidden, *singulars]))
    return entries


def _described(concept: Concept, concepts: list[Concept]) -> str:
    """Say what a concept is by its labels and its neighbours'."""
    higher = [n for upper in concept.hypernyms for n in concepts[upper].hypernyms]
    links = {
        "under": concept.hypernyms + higher,
        "includes": concept.hyponyms,
        "related to": concept.related,
    }
    parts = [", ".join(concept.synonyms)]
    for relation, numbers in links.items():
        if labels := list(dict.fromkeys(concepts[number].synonyms[0] for number in numbers)):
            parts.append(f"{relation} {', '.join(labels[:NAMED_LINKS])}")
    return "; ".join(parts)


def _singular(label: str, wordnet: Inventory) -> str | None:
    """Thesauri list what can be counted in the plural, and text has `a polymer` too."""
    last = re.search(r"\b[A-Za-z][a-z]{2,}(?<![sui])(?<!ic)s$", label)
    if not last:
        return None
    head, plural = label[: last.start()], last[0]
    regular = re.sub(r"(?:(?<=[sc]h)|(?<=ss)|(?<=x))es$|s$", "", re.sub("ies$", "y", plural))
    for stem in (regular, plural[:-1], plural[:-2]):
        if wordnet.word(stem.lower(), "noun"):
            return head + stem
    return None if wordnet.word(plural.lower(), "noun") else head + regular
