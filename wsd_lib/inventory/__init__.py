"""Dictionaries: which words have which senses."""

from pathlib import Path

from wsd_lib.errors import InputError
from wsd_lib.files import read_text
from wsd_lib.inventory.glossary import load_glossary
from wsd_lib.inventory.inventory import Inventory, Sense, Word
from wsd_lib.inventory.senseval import load_senseval
from wsd_lib.inventory.wordnet import load_wordnet

__all__ = ["Inventory", "Sense", "Word", "load_inventory"]


def load_inventory(source: str | Path = "wordnet") -> Inventory:
    """Load `wordnet`, or the path of a Senseval dictionary or a glossary."""
    path = Path(source)
    if str(source).lower() == "wordnet":
        return load_wordnet()
    if not path.is_file():
        raise InputError(
            f"The inventory {source} is no file. Give `wordnet`, a Senseval dictionary, "
            "or a glossary in CSV or TSV."
        )
    if "<lexelt item=" in read_text(path, "inventory"):
        return load_senseval(path)
    return load_glossary(path)
