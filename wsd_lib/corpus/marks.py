"""A text in which one word is asked about, as in `the river [bank]`."""

import re

from wsd_lib.corpus.records import MAX_RECORD
from wsd_lib.errors import InputError

MARK = re.compile(r"\[([^\[\]\s](?:[^\[\]]*[^\[\]\s])?)\]")


def unmarked(mark: re.Match[str]) -> tuple[str, int, int]:
    """Return a mark's text without those brackets, and the word's offsets in it."""
    text, start = mark.string, mark.start()
    return text[:start] + mark[1] + text[mark.end() :], start, start + len(mark[1])


def require_one_record(text: str) -> None:
    """Refuse a text that would have to be cut."""
    if len(text) > MAX_RECORD:
        raise InputError(f"The text is over the limit of {MAX_RECORD:,} characters. Shorten it.")
