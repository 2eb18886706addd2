"""The errors that users see. Each message names the cause and the way out."""

from collections.abc import Iterable
from difflib import get_close_matches


class WsdError(Exception):
    """Root of every error that this package raises on purpose."""

    exit_code = 1


class InputError(WsdError):
    """A path, file, word or setting cannot be used. Trying again unchanged will not help."""

    exit_code = 2


class StoreBusyError(WsdError):
    """Another process is writing to the store. Trying again later may help."""

    exit_code = 3

    def __init__(self, store: object) -> None:
        super().__init__(f"Another run is writing to {store}. Try again when it has ended.")


def suggest(wrong: str, choices: Iterable[str]) -> str:
    """Return a "did you mean" sentence with a leading space, or nothing."""
    close = get_close_matches(wrong, list(choices), n=1, cutoff=0.75)
    return f" Did you mean {close[0]!r}?" if close else ""
