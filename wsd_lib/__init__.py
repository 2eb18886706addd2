"""Word sense disambiguation with rules mined from a raw corpus."""

from importlib import import_module
from typing import TYPE_CHECKING

from wsd_lib.errors import WsdError

if TYPE_CHECKING:
    from wsd_lib.disambiguator import Disambiguator
    from wsd_lib.results import Answer, Tagged

__all__ = ["Answer", "Disambiguator", "Tagged", "WsdError"]

_HOMES = {"Answer": "results", "Disambiguator": "disambiguator", "Tagged": "results"}


def __getattr__(name: str) -> object:
    # Imported on first use, so that `wsd --help` and unrelated spaCy pipelines load no NumPy.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"wsd_lib.{_HOMES[name]}"), name)
