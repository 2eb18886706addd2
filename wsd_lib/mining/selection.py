"""From counts to rules: the thesis's three filters, and ours."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wsd_lib.inventory import Inventory
from wsd_lib.mining.shares import WordShares
from wsd_lib.rules.schemas import MASS, MINED, conform
from wsd_lib.rules.stored import unpack
from wsd_lib.rules.templates import DEFAULT, TEMPLATES, Collocation, kind_of
from wsd_lib.settings import RuleSettings, by_pos
from wsd_lib.support.arrays import Bools, Floats, Ints, changes, flat, spread
from wsd_lib.support.columns import with_columns
from wsd_lib.text.english.patterns import DETERMINER

SMOOTHING = 3.0  # sentences' worth of the word's own shares that every collocation starts with
MIN_WEIGHT = 0.3  # log odds that a rule must add to the word's shares
MIN_SHARE = 0.01  # of a sense that is never the label, to be listed among the word's shares
_ANY_WORD = "WORD"  # patterns are in lower case


def by_word(threshold: Any, words: Ints, inventory: Inventory) -> Floats:
    """Return a threshold's value for each of these words."""
    if not isinstance(threshold, Mapping):
        return np.full(len(words), float(threshold))
    numbers, inverse = np.unique(words, return_inverse=True)
    own = [by_pos(threshold, inventory.word_at(number).pos) for number in numbers.tolist()]
    values: Floats = np.array(own, float)[inverse]
    return values


def is_rare(count: Any, total: Any, tfre: Any, settings: RuleSettings) -> Any:
    """Apply Tfre to numbers or arrays. The thesis counts all senses' sentences; we, the rule's."""
    return (count if settings.informative_only else total) < tfre


def select(
    counts: pa.Table, word_shares: WordShares, inventory: Inventory, settings: RuleSettings
) -> tuple[pa.Table, Counter[str]]:
    """Return the rules, and tallies of the candidates and of those dropped, by reason."""
    words = counts["word"].to_numpy()
    senses, bounds = inventory.candidates(words)
    row = spread(np.arange(len(words)), bounds)
    count, mass = flat(counts["counts"]), flat(counts["masses"]) / MASS
    total, seen = (np.add.reduceat(values, bounds[:-1])[row] for values in (count, mass))
    score = count / np.maximum(total, 1)
    templates, texts = unpack(counts["collocation"].combine_chunks())
    encoded = templates.dictionary_encode()
    all_kinds = [kind_of(template) for template in encoded.dictionary.to_pylist()]
    kinds = np.array(all_kinds)[encoded.indices.to_numpy()]
    is_default = (kinds == DEFAULT)[row]

    # Probabilities, not labels, make the weight. So where the labeller cannot tell a word's
    # senses apart, every collocation has the word's own shares, and weighs nothing.
    shares = word_shares.shares[senses]
    weight = _logit((mass + SMOOTHING * shares) / (seen + SMOOTHING)) - _logit(shares)
    tfre, tsco = (by_word(t, words, inventory)[row] for t in (settings.tfre, settings.tsco))
    filters: dict[str, Bools] = {
        "rare": is_rare(count, total, tfre, settings),
        "function_word": _is_function_pattern(counts["collocation"], settings)[row],
        "unreliable": score < tsco,
        "uninformative": settings.informative_only
        & ((weight < MIN_WEIGHT) | (score <= word_shares.wins[senses])),
    }
    keep = (count > 0) & ~is_default
    tallies = Counter(
        {f"candidates.{k}": int(keep[(kinds == k)[row]].sum()) for k in {*all_kinds} - {DEFAULT}}
    )
    for reason, dropped in filters.items():
        tallies[f"dropped_candidates.{reason}"] = int((keep & dropped).sum())
        keep &= ~dropped
    estimate = word_shares.estimate[senses]
    share = np.where(estimate > 0, estimate, mass / seen.clip(1e-9))
    keep |= is_default & ((count > 0) | (share >= MIN_SHARE) | (estimate > 1e-9))

    cells = np.flatnonzero(keep)
    rows = row[cells]
    rules = table_rows(
        inventory,
        senses[cells],
        kind=pa.array(all_kinds).take(encoded.indices.take(rows)),
        template=templates.take(rows),
        count=count[cells],
        total=total[cells],
        weight=np.where(is_default, share, weight)[cells],
        basis=word_shares.basis(senses[cells]),
        examples=_examples(counts, bounds, keep),
    )
    collocations = pc.if_else(is_default[cells], rules["lemma"], texts.take(rows))
    return with_columns(rules, collocation=collocations), tallies


def table_rows(inventory: Inventory, senses: Ints, **columns: Any) -> pa.Table:
    """Return rows of `MINED` for these senses: the given columns, and all that follow from them."""
    numbers = np.searchsorted(inventory.bounds, senses, side="right") - 1
    distinct, owners = np.unique(numbers, return_inverse=True)
    words, listed = (
        list(map(inventory.word_at, distinct.tolist())),
        inventory.sense_table.take(senses),
    )
    if "count" in columns:
        columns["score"] = columns["count"] / np.maximum(columns["total"], 1)
        columns["weight"] = columns["weight"].round(4)
    known = {
        "lemma": pa.array([word.lemma for word in words], pa.string()).take(owners),
        "pos": pa.array([word.pos for word in words], pa.string()).take(owners),
        "sense": listed["key"],
        "gloss": listed["gloss"],
        "origin": pa.repeat("mined", len(senses)),
        "position": senses - inventory.bounds[numbers] + 1,
        "synset": listed["synset"],
        "synset_offset": listed["offset"],
    }
    return conform(pa.table(known | columns), MINED)


def lemmas_of(inventory: Inventory, words: Ints) -> pa.Array:
    """Return each word's lemma. It is quick where equal words stand together."""
    is_new = changes(words)
    lemmas = [inventory.names[number][:-2] for number in words[is_new].tolist()]
    return pa.array(lemmas, pa.string()).take(np.cumsum(is_new) - 1)


def _is_function_pattern(stored: pa.ChunkedArray, settings: RuleSettings) -> Bools:
    patterns = {" ".join(pattern.lower().split()) for pattern in settings.function_words}
    parsed = (Collocation.parse(template, text) for template in TEMPLATES for text in patterns)
    found = [one for one in parsed if one and one.text("w") in patterns]
    if settings.informative_only:  # `plant -det-> a` is `a plant` again; the thesis keeps it
        lefts = [one.parts for one in found if one.template == "left1"]
        found += [Collocation("child", (DETERMINER, *parts)) for parts in lefts]
    forms = "|".join(re.escape(f"{one.template}:{one.text(_ANY_WORD)}") for one in found)
    regex = f"^(?:{forms.replace(_ANY_WORD, '[^ ]+')})$"
    marks: Bools = pc.match_substring_regex(stored, regex).to_numpy()
    return marks


def _examples(counts: pa.Table, bounds: Ints, keep: Bools) -> pa.Array:
    owners = pc.list_parent_indices(counts["example_senses"]).to_numpy()
    cells = bounds[owners] + flat(counts["example_senses"])
    texts = pc.list_flatten(counts["example_texts"]).combine_chunks().filter(keep[cells])
    edges = np.searchsorted(cells[keep[cells]], [*np.flatnonzero(keep), len(keep)])
    return pa.ListArray.from_arrays(edges, texts)


def _logit(probability: Floats) -> Floats:
    inside = probability.clip(1e-4, 1 - 1e-4)
    logit: Floats = np.log(inside / (1 - inside))
    return logit
