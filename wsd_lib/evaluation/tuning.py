"""Searching the thesis's grid of thresholds, from a store's occurrences."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import msgspec
import pyarrow as pa
import tomli_w

from wsd_lib.disambiguator import Disambiguator
from wsd_lib.errors import InputError
from wsd_lib.evaluation.datasets import Instance
from wsd_lib.evaluation.predicting import Marked
from wsd_lib.evaluation.scoring import Score, score
from wsd_lib.inventory.names import PARTS_OF_SPEECH
from wsd_lib.labellers.calibration import Calibrator
from wsd_lib.mining.building import TableBuilder
from wsd_lib.mining.selection import is_rare
from wsd_lib.rules.index import Matches
from wsd_lib.rules.schemas import TABLE
from wsd_lib.rules.table import RuleTable
from wsd_lib.rules.templates import TOPIC
from wsd_lib.settings import Settings, by_pos
from wsd_lib.store.corrections import corrections_of
from wsd_lib.store.evidence import occurrences_of
from wsd_lib.store.store import Store
from wsd_lib.support.progress import bar
from wsd_lib.tagging.deciding import Decider
from wsd_lib.tagging.evidence import Evidence, Weigher
from wsd_lib.tagging.matching import Matched
from wsd_lib.text.occurrences import Occurrences

SHARES = [percent / 100 for percent in range(40, 81, 5)]  # for Twsd and Tsco
FREQUENCIES = range(2, 7)  # for Tfre
NO_RULES = 10**9  # a Tfre that none reaches
THRESHOLDS = ("twsd", "tfre", "tsco")


@dataclass(frozen=True)
class Trial:
    """One part of speech under one set of thresholds."""

    twsd: float
    tfre: int
    tsco: float
    recall: float
    coverage: float
    without_table: float
    today: float = 0.0  # the recall under the present thresholds


def search(
    store: Store,
    tagger: Disambiguator,
    instances: Sequence[Instance],
    groups: Mapping[str, str],
    min_coverage: float,
) -> dict[str, Trial]:
    """Return each part of speech's best thresholds, for the very system that tags.

    Those whose rules match enough are preferred, but never at a loss.
    """
    marked, rules = Marked(tagger, instances), tagger.settings.rules
    found, decider, weigher = Occurrences(marked.records), tagger.decider, tagger.decider.weigher
    scores = decider.scorer.score(marked.records)

    def outcome(decider: Decider, matched: Matched, evidence: Evidence) -> dict[str, Score]:
        answers = decider.conclude(found, matched, evidence)
        return score(instances, marked.align(answers), groups).by_pos

    bare = _with_table(weigher, None)
    alone = outcome(replace(decider, weigher=bare), Matched(), bare.weigh(found, Matched(), scores))
    matched = weigher.match(found)  # shares and topics have no thresholds
    evidence = weigher.weigh(found, matched, scores)
    present = {
        pos: tuple(by_pos(getattr(rules, name), pos) for name in THRESHOLDS) for pos in alone
    }
    grid = {
        *product(SHARES, FREQUENCIES, SHARES),
        *present.values(),
        (SHARES[0], NO_RULES, SHARES[0]),
    }
    trials: dict[str, dict[tuple[Any, ...], Trial]] = {pos: {} for pos in alone}
    with bar("Tuning", len(grid), "settings") as progress:
        for thresholds, matches in _matches_under(sorted(grid), store, tagger, found):
            under = matched._replace(rules=matches), weigher.with_rules(evidence, matches)
            for pos, own in outcome(decider, *under).items():
                trials[pos][thresholds] = Trial(
                    *thresholds, own.recall, own.rule_coverage, alone[pos].recall
                )
            progress.update()

    def best(pos: str) -> Trial:
        today = trials[pos][present[pos]]
        least = max(today.recall, today.without_table)

        def merit(own: Trial) -> tuple[float, ...]:
            return (
                min(own.recall, least),
                min(own.coverage, min_coverage),
                own.recall,
                own is today,
                own.coverage,
            )

        return replace(max(trials[pos].values(), key=merit), today=today.recall)

    return {pos: best(pos) for pos in PARTS_OF_SPEECH if pos in trials}


def to_toml(settings: Settings, best: Mapping[str, Trial]) -> str:
    """Return all the settings, with the tuned thresholds in place."""
    tuned = {name: {pos: getattr(t, name) for pos, t in best.items()} for name in THRESHOLDS}
    sections = msgspec.to_builtins(settings.updated({"rules": tuned}))
    sections["tagging"] = {
        key: value for key, value in sections["tagging"].items() if value is not None
    }
    return "# Written by `wsd tune`.\n" + tomli_w.dumps(sections)


def _matches_under(
    grid: list[tuple[Any, ...]], store: Store, tagger: Disambiguator, found: Occurrences
) -> Iterator[tuple[tuple[float, int, float], Matches | None]]:
    """Yield each set of thresholds with the rules, corrected, that then match each occurrence."""
    run, weigher, settings = store.run(), tagger.decider.weigher, tagger.settings
    inventory, words = weigher.inventory, set(found.words.tolist())
    if not len(occurrences := occurrences_of(store, run, inventory, words)):
        raise InputError(f"The corpus of {store.root} holds none of the data's words.")
    calibrator = Calibrator(inventory, run.calibration, settings.prior)
    corrections = corrections_of(store, inventory)
    # Higher Tfre and Tsco only take rules away, so one table serves for all of them.
    loosest = {
        "tfre": min(tfre for _, tfre, _ in grid),
        "tsco": min(tsco for _, _, tsco in grid),
        "templates": [name for name in settings.rules.templates if name != TOPIC],
        "examples": 0,
    }

    def passing(matches: Matches, tfre: int, tsco: float) -> Matches:
        columns, rows = matches.columns, matches.rows
        rare = is_rare(columns.count[rows], columns.total[rows], tfre, settings.rules)
        return matches.only(matches.is_pinned | ((columns.score[rows] >= tsco) & ~rare))

    for twsd in sorted({twsd for twsd, _, _ in grid}):
        rows = TableBuilder(
            calibrator, settings.updated({"rules": {**loosest, "twsd": twsd}})
        ).build(occurrences)
        rows = rows.filter(rows["template"].is_valid()).select(TABLE.names)
        own = _with_table(
            weigher, RuleTable(pa.concat_tables(corrections.apply_to([rows])), inventory)
        )
        matches = own.match(found).rules
        for _, tfre, tsco in (thresholds for thresholds in grid if thresholds[0] == twsd):
            yield (twsd, tfre, tsco), matches and passing(matches, tfre, tsco)


def _with_table(weigher: Weigher, table: RuleTable | None) -> Weigher:
    return Weigher(
        weigher.calibrator, table, weigher.settings, weigher.find_topics, weigher.labeller
    )
