"""What every layout is read as, and finding the text among a row's fields."""

from collections.abc import Mapping
from typing import Any

import msgspec

from wsd_lib.errors import InputError
from wsd_lib.support.sheets import column_name


class Row(msgspec.Struct, gc=False):
    """A text as it is given, and all the fields of its row, under their own names."""

    text: str | None
    fields: dict[str, Any]
    line: int | None = None  # where it begins, in a file that has no fields of its own

    @property
    def size(self) -> int:
        """About how many characters it takes up. An empty row is not free."""
        return 20 + len(self.text or "") + 20 * len(self.fields)


def find_path(tree: Mapping[str, Any], wanted: str) -> list[str] | None:
    """Return the keys that lead to `doc.text`, be it one column or a field of the column `doc`."""
    if (name := _named(tree, wanted)) is not None:
        inner = find_path(tree[name], "text") if isinstance(tree[name], dict) else None
        return [name, *(inner or ())]
    for at in (at for at, character in enumerate(wanted) if character == "."):
        name = _named(tree, wanted[:at])
        if name is not None and isinstance(tree[name], dict):
            rest = find_path(tree[name], wanted[at + 1 :])
            return [name, *rest] if rest else None
    return None


def no_column(tree: Mapping[str, Any], wanted: str, where: str) -> InputError:
    """Return the error for a text column that is not there."""
    names = [
        f"{name}.{key}" if key else name
        for name, inner in tree.items()
        for key in (inner if inner and isinstance(inner, dict) else [""])
    ]
    return InputError(
        f"{where} has no column {wanted!r}; it has: {', '.join(names)[:200]}. "
        "Name the one that holds the text with --text-column."
    )


def _named(tree: Mapping[str, Any], wanted: str) -> str | None:
    if wanted in tree:
        return wanted
    return next((name for name in tree if column_name(name) == column_name(wanted)), None)
