"""Which of a table's rules match which occurrences."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import chain
from operator import attrgetter
from typing import NamedTuple, TypeVar

import numpy as np

from wsd_lib.inventory import Inventory
from wsd_lib.inventory.compiled import Origin
from wsd_lib.rules.index import PATIENCE, HashTable, Matches, RuleIndex, hashes_of, keys_of
from wsd_lib.rules.scene import Scene
from wsd_lib.rules.table import RuleTable
from wsd_lib.rules.templates import ANY_TOPIC, TEMPLATES, TOPIC, kind_of, pairs_with_topics
from wsd_lib.settings import Settings
from wsd_lib.support.arrays import Bools, Ints, bounds_of
from wsd_lib.support.portable import Portable
from wsd_lib.support.runtime import thread_count
from wsd_lib.text.english.topics import RecordTopics, TopicWords
from wsd_lib.text.occurrences import Occurrences

# With no labeller to read the record: the topics around a sentence, and their worth beside its own.
NEARBY, NEARBY_WORTH = 60, 0.7

T = TypeVar("T")


def applied_templates(settings: Settings, inventory: Inventory) -> tuple[str, ...]:
    """Return the templates whose mined rules count.

    For a wordnet's words, dependency rules add nothing to the labeller, and would cost a parse.
    A topic rule is too weak to decide alone, as `rules-first` would have it.
    """
    is_summed = settings.tagging.combine == "evidence"
    if (parses := settings.tagging.dependencies) is None:
        is_usual = is_summed and settings.labeller.name == "contextual"
        parses = not (is_usual and inventory.origin == Origin.GENERAL)
    counts = {"dependency": parses, TOPIC: is_summed}
    return tuple(own for own in settings.rules.templates if counts.get(kind_of(own), True))


class Matched(NamedTuple):
    """The rules that match a batch's occurrences. A table may have none of either kind."""

    rules: Matches | None = None  # word rules, dependency rules and pinned topics
    topics: Matches | None = None  # the mined topic rules


class Matcher(Portable):
    """Matches the mined rules of some templates, and all pinned ones."""

    def __init__(self, table: RuleTable, templates: Sequence[str], topics: TopicWords) -> None:
        self.table, self.templates, self.find_topics = table, templates, topics

    def while_indexing(self, work: Callable[[], T], texts: Sequence[str]) -> T:
        """Do other work on texts. The first time, another thread makes the indexes meanwhile."""
        if "_topics" in vars(self) or thread_count() == 1:
            return work()
        is_much = sum(text.count(" ") for text in texts) > PATIENCE
        parts = ["_rules.whole", "_topics.whole"] if is_much else ["_rules", "_topics"]
        with ThreadPoolExecutor(1) as pool:
            indexed = pool.submit(attrgetter("table.shares", *parts), self)
            result = work()
        indexed.result()
        return result

    def rules(self, found: Occurrences) -> Matches | None:
        """Return the matches of all but the mined topic rules, if there are such rules."""
        index, is_parsed = self._rules, any(sentence.heads for sentence in found.sentences)
        names = [name for name in index.templates if is_parsed or kind_of(name) != "dependency"]
        if not names:
            return None
        has_topics, find = TOPIC in names, self.find_topics
        texts = (" ".join(token.text for token in own.tokens) for own in found.sentences)
        scene = Scene(found, list(map(find, texts)) if has_topics else ())
        extracted = {name: TEMPLATES[name].extract(scene) for name in names}
        hashes = hashes_of(scene.texts)
        keys = [
            keys_of(name, found.words[owners], [hashes[part] for part in parts])
            for name, (owners, parts) in extracted.items()
        ]
        asked, rows = index.for_words(found.words).find(np.concatenate(keys))
        owners = np.concatenate([owners for owners, _ in extracted.values()])[asked]
        return Matches(index.columns, owners, rows, index.columns.weight[rows])

    def topics(self, found: Occurrences, looks_around: Bools) -> Matches | None:
        """Return those of the mined topic rules. Marked occurrences look past their sentence."""
        if not self._topics.templates:
            return None
        of_record = [RecordTopics(record, self.find_topics) for record in found.records]
        own = [of_record[owner].of(at) for owner, at in found.places]
        hashed = self._topics.for_words(found.words)
        has_rivals = self.table.inventory.sizes(found.words) > 1
        matches = self._match_topics(hashed, found, np.flatnonzero(has_rivals), own)
        if not looks_around.any() or all(len(record.sentences) < 2 for record in found.records):
            return matches
        nearby = [
            of_record[owner].near(at, NEARBY)[len(topics) :]
            for (owner, at), topics in zip(found.places, own, strict=True)
        ]
        has_any = np.array(list(map(bool, nearby)))[found.sentence]
        more = self._match_topics(hashed, found, np.flatnonzero(looks_around & has_any), nearby)
        return matches.joined(more._replace(shares=NEARBY_WORTH * more.shares))

    def _match_topics(
        self, hashed: HashTable, found: Occurrences, chosen: Ints, topics: list[list[str]]
    ) -> Matches:
        """Match some occurrences with their sentences' topics, each of which also matches `*`.

        Words of one sentence are no independent witnesses, so the weights are divided by the
        root of their number.
        """
        index, sizes = self._topics, np.fromiter(map(len, topics), np.int64)
        hashes = hashes_of(chain.from_iterable((*own, ANY_TOPIC) for own in topics))
        edges = bounds_of(sizes + 1)
        owners, places = pairs_with_topics(found.sentence[chosen], edges)
        keys = keys_of(TOPIC, found.words[chosen][owners], [hashes[places]])
        asked, rows = hashed.find(keys)
        owners = chosen[owners[asked]]
        sentences = found.sentence[owners]
        others = np.maximum(sizes[sentences] - 1, 0)  # one topic is the word itself
        times = np.where(places[asked] == edges[sentences + 1] - 1, others, 1)
        shares = index.columns.weight[rows] * times / np.sqrt(np.maximum(others, 1))
        return Matches(index.columns, owners, rows, shares)

    @cached_property
    def _rules(self) -> RuleIndex:
        table, mined = self.table, {*self.templates} - {TOPIC}
        names = [name for name in TEMPLATES if name in mined | table.pinned_templates]
        return RuleIndex(table.columns, {n: table.rows_of(n, mined=n in mined) for n in names})

    @cached_property
    def _topics(self) -> RuleIndex:
        table, names = self.table, [name for name in self.templates if name == TOPIC]
        return RuleIndex(table.columns, {n: table.rows_of(n, pinned=False) for n in names})
