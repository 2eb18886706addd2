"""The folder of public data that the shipped weights and the benchmarks both read."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from wsd_lib.corpus.layouts import Reading, read_corpus
from wsd_lib.errors import InputError
from wsd_lib.evaluation.datasets import Instance, load_instances, read_groups
from wsd_lib.evaluation.labels import read_labels
from wsd_lib.inventory import load_inventory
from wsd_lib.inventory.targets import read_targets
from wsd_lib.settings import Settings
from wsd_lib.text.analysis import Reader


@dataclass(frozen=True)
class DataFolder:
    """It is laid out as docs/benchmarks.md says."""

    folder: Path

    @property
    def dictionary(self) -> Path:
        """Senseval-3's own."""
        return self.folder / "senseval3/EnglishLS.dictionary.xml"

    @property
    def glossary(self) -> Path:
        """The acronyms of arXiv's abstracts."""
        return self.folder / "acronyms/glossary.csv"

    @property
    def targets(self) -> Path:
        """The thesis's 48 words."""
        return self.folder / "senseval3/thesis-targets.txt"

    @property
    def groups(self) -> dict[str, str]:
        """The thesis's coarse group for each of their senses."""
        return read_groups(self.folder / "senseval3/thesis-groups.tsv")

    @property
    def news(self) -> list[Path]:
        """The news corpus: about 202,000 sentences."""
        return self._corpus("leipzig/eng_news*") + self._corpus("news-2011/*")[:15]

    @property
    def lessons(self) -> list[Path]:
        """What the student learns from: no file of the news corpus."""
        return self._corpus("wikipedia/*") + self._corpus("news-2011/*")[15:30]

    def all_words(self, name: str) -> list[Instance]:
        """Return one of the all-words sets."""
        folder = self.folder / "all-words"
        return load_instances(folder / f"{name}.data.xml", folder / f"{name}.gold.key.txt")

    def lexical_sample(self, split: str, thesis_words: bool = True) -> list[Instance]:
        """Return Senseval-3's `train` or `test` instances."""
        data = self.folder / f"senseval3/EnglishLS.{split}"
        targets = read_targets(self.targets, load_inventory(self.dictionary))
        return load_instances(data, Path(f"{data}.key"), targets if thesis_words else None)

    def acronyms(self, split: str) -> list[Instance]:
        """Return the acronyms' `tune` or `test` instances."""
        reader = Reader(load_inventory(self.glossary), Settings().text.parser)
        return read_labels(self.folder / f"acronyms/{split}.csv", reader.inventory, reader.lexicon)

    def _corpus(self, pattern: str) -> list[Path]:
        if files := sorted(self.folder.glob(f"corpora/{pattern}")):
            return files
        raise InputError(
            f"{self.folder} has no corpora/{pattern}. Lay it out as docs/benchmarks.md says."
        )


def records_of(files: Iterable[Path]) -> Iterator[str]:
    """Yield the records of corpus files."""
    for file in files:
        yield from read_corpus(file, str(file), Reading(), Counter())
