"""What the page says of a store as a whole."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from wsd_lib.errors import InputError
from wsd_lib.mining.suggesting import suggest
from wsd_lib.report.words import QUOTED_RULES
from wsd_lib.rules.corrections import Effect
from wsd_lib.rules.table import PINNED
from wsd_lib.rules.templates import ANY_TOPIC, DEFAULT, TOPIC
from wsd_lib.store import history
from wsd_lib.store.corrections import correction_rows, lexicon_of
from wsd_lib.store.evidence import Evidence
from wsd_lib.store.funnel import Step, funnel
from wsd_lib.store.manifest import Manifest
from wsd_lib.store.store import Store
from wsd_lib.support.files import digest
from wsd_lib.support.progress import log
from wsd_lib.text.english.word_lists import read_word_lists

MAX_CHANGES = 100  # of one kind
MAX_FILES = 200
MAX_SUGGESTIONS = 200


def overview_of(
    evidence: Evidence, run: Manifest, rows: pa.Table, effects: list[Effect], examples: bool
) -> dict[str, Any]:
    """Describe a run, whose corrected table is `rows`."""
    store, thresholds = evidence.store, run.settings.rules
    return {
        "name": store.root.name,
        "identity": digest(str(store.root)),  # keeps the work on two stores apart
        "run": run.id,
        "created": run.created,
        "labeller": run.settings.labeller.name,
        "inventory": list(map(_base_name, run.inventory.origins)) or [evidence.inventory.kind],
        "files": _capped(sorted(map(_base_name, run.files)), MAX_FILES),
        "sentences": run.tallies.get("sentences", 0),
        "thresholds": {"Twsd": thresholds.twsd, "Tfre": thresholds.tfre, "Tsco": thresholds.tsco},
        "funnel": [*funnel(run)[:-1], _rules_step(rows, effects)],
        "changes": _changes(store, run),
        "corrections": _corrections(store, effects),
        "suggestions": _suggestions(evidence, run, examples),
        "quotedRules": QUOTED_RULES if examples and thresholds.examples else 0,
        "inflections": {
            pos: {"irregular": lists.irregular, "suffixes": lists.suffixes}
            for pos, lists in read_word_lists(lexicon_of(run.settings).path).items()
        },
    }


def _rules_step(rows: pa.Table, effects: list[Effect]) -> Step:
    """Count the table as it is corrected, which a run's own tallies know nothing of."""
    is_rule = (pc.field("kind") != DEFAULT) & (pc.field("collocation") != ANY_TOPIC)
    rules = rows.select(["kind", "origin", "collocation"]).filter(is_rule)
    kinds = {own["values"]: own["counts"] for own in rules["kind"].value_counts().to_pylist()}
    blocked = {id(row) for e in effects if not e.correction.is_pin for row in e.rows}
    details = {
        **{f"{kind} rules": kinds.get(kind) for kind in ("word", "dependency", TOPIC)},
        "pinned, among these": len(rules.filter(pc.field("origin") == PINNED)),
        "blocked, and not counted": len(blocked),
    }
    return Step("rules", len(rules), {name: count for name, count in details.items() if count})


def _corrections(store: Store, effects: list[Effect]) -> list[dict[str, Any]]:
    """Return every row of the file, comments too, since a download is to replace it."""
    by_number = {effect.correction.number: effect for effect in effects}
    rows = []
    for number, cells in correction_rows(store).items():
        _, keys, matched = by_number.get(number, (None, [], []))
        rows.append(
            {
                "number": number,
                "cells": cells,
                "words": sorted({key[:2] for key in keys}),  # none if the row has no effect
                "matched": sorted({row["collocation"] for row in matched}),
            }
        )
    return rows


def _changes(store: Store, run: Manifest) -> dict[str, Any] | None:
    if run.parent is None or not store.has_mined(run.parent):
        return None
    changes = history.diff(store, run.parent, run.id)
    return {
        "since": run.parent,
        "kinds": {kind: _capped(own, MAX_CHANGES) for kind, own in changes.kinds.items()},
        "topics": changes.topic_rules,
    }


def _suggestions(evidence: Evidence, run: Manifest, examples: bool) -> dict[str, Any] | None:
    try:
        found = suggest(evidence, run)
    except InputError as error:  # the table can be read without the occurrences
        log.warning("The report suggests no meanings. %s", error)
        return None
    meanings = [
        {
            "term": own.term,
            "pos": own.pos,
            "name": own.name,
            "count": len(own.quotes),
            "typical": own.typical,
            "quotes": own.sample[: 2 * examples],
        }
        for own in found
    ]
    return _capped(meanings, MAX_SUGGESTIONS)


def _capped(items: list[Any], most: int) -> dict[str, Any]:
    """Return the first of a long list, and its length."""
    return {"some": items[:most], "count": len(items)}


def _base_name(name: str) -> str:
    """A report gets passed around, and the folders above a file are nobody's business."""
    return name.replace("\\", "/").rstrip("/").rpartition("/")[2]
