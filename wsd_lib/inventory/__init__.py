"""Dictionaries: which words have which senses."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from wsd_lib.errors import InputError
from wsd_lib.inventory.files import RDF_SYNTAXES, syntax_of
from wsd_lib.inventory.glossary import load_glossary, notes_on
from wsd_lib.inventory.inventory import Inventory, Sense, Word
from wsd_lib.inventory.join import PARTS, join
from wsd_lib.inventory.lmf import load_lmf
from wsd_lib.inventory.senseval import load_senseval
from wsd_lib.inventory.vocabulary import load_vocabulary
from wsd_lib.inventory.wordnet import load_wordnet
from wsd_lib.support.progress import log

__all__ = ["Inventory", "Named", "Sense", "Word", "load_copies", "load_inventory"]

Named = str | Path | Sequence[str | Path]

_LOADERS = {
    "sheet": load_glossary,
    "senseval": load_senseval,
    "lmf": load_lmf,
    **dict.fromkeys(["obo", *RDF_SYNTAXES], load_vocabulary),
}


def load_inventory(named: Named = "wordnet") -> Inventory:
    """Load `wordnet` or the path of a glossary, vocabulary or dictionary. Several are joined."""
    parts = []
    for source in [named] if isinstance(named, str | Path) else named:
        parts.append(_load_one(source))
        for note in notes_on(parts[-1]):
            _say_once(f"In the glossary {source}, {note}.")
    if not parts:
        raise InputError("The list of inventories is empty. Name `wordnet` or a file.")
    return join(parts)


def load_copies(folder: Path) -> Inventory:
    """Load an inventory from a folder with copies of its `sources`, under their own names."""
    if (folder / PARTS).exists():
        parts = json.loads((folder / PARTS).read_text())
    else:
        parts = [[path.name for path in folder.glob("source.*")] or ["source.txt"]]
    # A Senseval dictionary finds the mapping beside it. WordNet has no file.
    mains = [[folder / n for n in names if not n.endswith(".mapping.xml")] for names in parts]
    return join([_load_one(own[0] if own else "wordnet") for own in mains])


def _load_one(source: str | Path) -> Inventory:
    if str(source).lower() == "wordnet":
        return load_wordnet()
    if not (path := Path(source)).is_file():
        raise InputError(
            f"The inventory {source} is no file. Give `wordnet`, a glossary (CSV, TSV or .xlsx), "
            "a vocabulary (SKOS, OBO or WN-LMF) or a Senseval dictionary."
        )
    return _LOADERS[syntax_of(path)](path)


@cache
def _say_once(note: str) -> None:
    log.warning("%s", note)
