"""Distributing the work. Only this package imports PySpark, and only when a job needs it."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wsd_lib.spark.frames import mine_dataframe, tag_dataframe

__all__ = ["mine_dataframe", "tag_dataframe"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("wsd_lib.spark.frames"), name)
