"""Which sources to label for which words, and labelling them."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property

import pyarrow as pa

from wsd_lib.mining.counted_files import CountedFiles
from wsd_lib.mining.engine import Engine, clock
from wsd_lib.mining.labelling import RecordLabeller
from wsd_lib.mining.setup import Setup
from wsd_lib.store.evidence import Evidence, folder_name, is_same_method
from wsd_lib.store.labels import Example
from wsd_lib.store.manifest import LABELS_KEY
from wsd_lib.store.numbering import list_words
from wsd_lib.store.waves import Piece, part_name, write_rows
from wsd_lib.support.files import digest
from wsd_lib.support.progress import log


class Planner:
    """Brings the stored rows of the counted files up to date, as far as their text is at hand.

    - A given file is labelled whole if it is new, or if another release labelled it.
    - One that has only gained lines is labelled from where it ended.
    - Any file that is still there is labelled whole if its rows are lost, and for the words whose
      entries have changed.
    - All other rows stay.
    """

    def __init__(self, engine: Engine, setup: Setup, evidence: Evidence, files: CountedFiles):
        self.engine, self.setup, self.evidence, self.files = engine, setup, evidence, files
        self.labelled: set[str] = set()  # keys
        self.seconds = 0.0
        self._stored = setup.parent.layers if setup.parent else {}
        self._changed_words = cache(evidence.changed_words)
        self._update = cache(self._layers_after_update)
        self._words_of: dict[str, list[str]] = {}  # of the folders that hold only some

    def plan(self) -> dict[str, list[str]]:
        """Return the layers that each source will have."""
        lacking = []
        for name, source in self.files.counted().items():
            layers = tuple(self._stored.get(source.key, ()))
            if source.characters and (
                not self.evidence.is_whole(source.key, layers)
                or (self.setup.is_inventory_edited and self._changed_words(layers))
            ):
                lacking.append(name)
        self.files.recall(lacking)
        at_hand = self.at_hand()
        return {
            key: self._layers(key) if key in at_hand else self._stored[key]
            for key in sorted({s.key for s in self.files.counted().values() if s.characters})
        }

    def at_hand(self) -> dict[str, int]:
        """Return the characters of each source whose text can be read, by key."""
        return {source.key: source.characters for source in self.files.given.values()}

    def label(self, layers: dict[str, list[str]]) -> bool:
        """Label what these layers lack. Return False if a file changed, and was put off."""
        starts: dict[str, dict[str, int]] = defaultdict(dict)
        at_hand, waiting = self.at_hand(), len(self.files.waiting)
        for key in filter(layers.__contains__, at_hand):
            waves, start = self.evidence.waves(layers[key][-1]), self.files.grown.get(key)
            if start and waves.resume_at(key) == 0 and waves.resume_at(start.base or "") is None:
                waves.finish(waves.new_wave(), [start], has_text=False)
            if (first := waves.resume_at(key)) is not None:
                starts[layers[key][-1]][key] = first
        for folder, own in starts.items():
            self._label_folder(folder, own, sum(at_hand[key] for key in own))
            waves = self.evidence.waves(folder)
            self.labelled.update(key for key in own if waves.resume_at(key) is None)
        return len(self.files.waiting) == waiting

    def add_examples(self, examples: Sequence[Example], is_mining: bool) -> dict[str, list[str]]:
        """Store the rows of the user's labels as one more source, and return its layers."""
        setup = self.setup
        targets = set(setup.targets or ())
        if not (examples := [e for e in examples if not targets or e.word.name in targets]):
            return {}
        key = LABELS_KEY + digest(setup.listed.identity, [example.label for example in examples])
        if not is_mining and self.evidence.is_whole(key, self._stored.get(key, ())):
            return {key: self._stored[key]}
        waves = self.evidence.waves(folder := self._whole_folder)
        if waves.resume_at(key) is not None:
            self.evidence.keep_words(folder, list_words(setup.inventory, setup.targets))
            wave, piece = waves.new_wave(), Piece(key, 0, len(examples), last=True)
            rows = pa.concat_tables(setup.labeller.label_examples(piece.label, examples))
            write_rows(rows, waves.folder / wave / part_name())
            waves.finish(wave, [piece])
        return {key: [folder]}

    @cached_property
    def _whole_folder(self) -> str:
        setup = self.setup
        return folder_name(setup.fingerprint, setup.labeller.inventory, setup.targets)

    def _layers(self, key: str) -> list[str]:
        layers, folder = self._stored.get(key, []), self._whole_folder
        if (
            self.evidence.waves(folder).resume_at(key) is None
            or not self.evidence.is_whole(key, layers)
            or not all(is_same_method(layer, folder) for layer in layers)
        ):
            return [folder]
        return self._update(tuple(layers))

    def _layers_after_update(self, layers: tuple[str, ...]) -> list[str]:
        if not (words := self._changed_words(layers)):
            return list(layers)
        setup = self.setup
        if len(words) == len(list_words(setup.inventory, setup.targets)):
            return [self._whole_folder]
        folder = folder_name(setup.fingerprint, setup.labeller.inventory, words)
        self._words_of[folder] = sorted(words)
        kept = [name for name in layers[1:] if self.evidence.entries(name).keys() - words]
        return [layers[0], *kept, folder]

    def _label_folder(self, folder: str, starts: dict[str, int], characters: int) -> None:
        setup, labeller = self.setup, self.setup.labeller
        if words := self._words_of.get(folder):
            shown = ", ".join(words[:5]) + ", \u2026" * (len(words) > 5)
            log.info("Labelling %d changed words in %d files: %s", len(words), len(starts), shown)
            labeller = RecordLabeller(setup.listed, setup.settings, words)
        self.evidence.keep_words(folder, list_words(labeller.inventory, words or setup.targets))
        labeller.prepare()
        began = clock(self.engine)
        feed = self.files.feed(starts, labeller.search)
        self.engine.label(labeller, self.evidence.waves(folder), feed, characters)
        self.seconds += clock(self.engine) - began
