"""Files and folders wherever they are: the one interface through which stores are reached."""

import re
from pathlib import Path
from urllib.parse import unquote

from wsd_lib.places.local import LocalPlace
from wsd_lib.places.place import Place

__all__ = ["LocalPlace", "Place", "is_remote", "open_place"]


def is_remote(location: str | Path) -> bool:
    """Return whether this is a URI of anything but the local disk."""
    return bool(re.match(r"(?!file:)[a-z][a-z0-9+.-]+:/", str(location)))


def open_place(location: str | Path) -> Place:
    """Return a path or a URI as a place. With no JVM, remote places can only be read."""
    if is_remote(location):
        from wsd_lib.places.remote import RemotePlace

        return RemotePlace.open(str(location))
    text = str(location)
    if text.startswith("file:/"):
        text = re.sub(r"^file:(//(localhost)?(?=/))?", "", text)
        text = text if Path(text).exists() else unquote(text)
    return LocalPlace(Path(text).expanduser())
