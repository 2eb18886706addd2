"""Remembering what a function of one value returns."""

from collections.abc import Callable, Hashable
from typing import TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

SIZE = 150_000  # results; then all are forgotten


class _Memo(dict[K, V]):
    def __init__(self, function: Callable[[K], V]) -> None:
        self.function = function

    def __missing__(self, key: K) -> V:
        if len(self) >= SIZE:
            self.clear()
        value = self[key] = self.function(key)
        return value


def memo(function: Callable[[K], V]) -> Callable[[K], V]:
    """Like `lru_cache`, which takes twice as long over a large vocabulary to keep its order."""
    return _Memo(function).__getitem__
