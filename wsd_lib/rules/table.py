"""A rule table, indexed for tagging one word at a time as words turn up."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wsd_lib.arrays import Ints, bounds_of, view
from wsd_lib.errors import InputError
from wsd_lib.inventory import Inventory, Word
from wsd_lib.portable import Portable
from wsd_lib.results import Rule
from wsd_lib.rules.templates import DEFAULT

PINNED = "pinned"


class RuleTable(Portable):
    """Rows in the table's schema, in any order, and the inventory that they were mined with."""

    def __init__(self, rows: pa.Table, inventory: Inventory) -> None:
        self.rows, self.inventory = rows, inventory
        # By sense number, and filled as words are looked up.
        self.shares = np.zeros(inventory.bounds[-1])
        self.sentences = np.zeros(inventory.bounds[-1])
        self._rules: dict[int, dict[str, tuple[Rule, ...]]] = {}

    def rules_for(self, word: Word) -> dict[str, tuple[Rule, ...]]:
        """Return a word's rules by `template:collocation`."""
        rules = self._rules.get(word.number)
        if rules is None:
            rules = self._rules[word.number] = self._load(word)
        return rules

    @cached_property
    def pinned_templates(self) -> frozenset[str]:
        """The templates that corrections use."""
        if PINNED not in pc.unique(self.rows["origin"]).to_pylist():
            return frozenset()
        return frozenset(self.rows.filter(pc.field("origin") == PINNED)["template"].to_pylist())

    def _load(self, word: Word) -> dict[str, tuple[Rule, ...]]:
        numbers, order, bounds = self._index
        rules: dict[str, tuple[Rule, ...]] = {}
        if (number := numbers.get(word.lemma)) is None:
            return rules
        places = order[bounds[number] : bounds[number + 1]]
        start, end = int(places[0]), int(places[-1]) + 1
        columns = [
            (
                c.slice(start, end - start) if end - start == len(places) else c.take(places)
            ).to_pylist()
            for c in self._columns
        ]
        positions = {s.key: at for at, s in enumerate(self.inventory.senses(word), start=1)}
        for pos, template, collocation, sense, *rest in zip(*columns, strict=True):
            if pos != word.pos:
                continue
            if sense not in positions:
                raise InputError(
                    f"The rules give {word.name} the sense {sense!r}, which the inventory "
                    f"({self.inventory.kind}) lacks. Name their own with --inventory."
                )
            rule = Rule(template, collocation, sense, *rest, positions[sense])  # type: ignore[call-arg]
            if template == DEFAULT:
                self.shares[word.first + rule.position - 1] = rule.weight
                self.sentences[word.first : word.first + word.size] = rule.total
            else:
                key = f"{template}:{collocation}"
                rules[key] = (
                    tuple(sorted((*rules[key], rule), key=precedence)) if key in rules else (rule,)
                )
        return rules

    @cached_property
    def _columns(self) -> list[pa.Array]:
        return [self.rows[name].combine_chunks() for name in ("pos", *Rule.__struct_fields__[:-1])]

    @cached_property
    def _index(self) -> tuple[dict[str, int], Ints, Ints]:
        encoded = self.rows["lemma"].combine_chunks().dictionary_encode()
        codes = view(encoded.indices) if len(encoded) else np.zeros(0, int)
        numbers = {lemma: number for number, lemma in enumerate(encoded.dictionary.to_pylist())}
        return numbers, np.argsort(codes, kind="stable"), bounds_of(np.bincount(codes))


def precedence(rule: Rule) -> tuple[bool, float, int, int]:
    """Order conflicting rules: pinned, then by score, by count, and by the senses' listed order."""
    return rule.origin != PINNED, -rule.score, -rule.count, rule.position


def strongest_first(rows: pa.Table) -> pa.Table:
    """Sort a table for reading: by word, and then pinned rules and the best supported first."""
    keys = ["lemma", "pos", ("origin", "descending"), ("strength", "descending"), "collocation"]
    strength = pc.multiply(rows["weight"], pc.log1p(rows["count"]))
    order = [key if isinstance(key, tuple) else (key, "ascending") for key in keys]
    return rows.append_column("strength", strength).sort_by(order).drop_columns("strength")
