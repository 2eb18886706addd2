"""A list of the words to work on."""

import re
from pathlib import Path

from wsd_lib.errors import InputError
from wsd_lib.inventory.inventory import Inventory
from wsd_lib.support.files import read_text


def read_targets(path: Path, inventory: Inventory) -> list[str]:
    """Return the sorted short names of the words in a file with `bank` or `bank.n` on each line."""
    names: set[str] = set()
    for number, line in enumerate(read_text(path, "targets file").splitlines(), start=1):
        term = re.sub(r"(^|\s)#.*", "", line)  # a comment, but not the end of `C#`
        if term := term.strip().strip(',;\t"').strip():
            try:
                names.update(word.name for word in inventory.require(term))
            except InputError as error:
                raise InputError(
                    f"Line {number} of {path}: {error} Correct the line, or start it with #."
                ) from None
    if not names:
        raise InputError(f"The targets file {path} lists no word. Write one a line: bank or bank.n")
    return sorted(names)
