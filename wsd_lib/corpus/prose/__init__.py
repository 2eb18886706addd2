"""The prose of a text, with the way back to the text as it was given.

A text does not say whether it is HTML, Markdown or neither, so each step runs only on a sign that
plain prose does not give. What a step finds no sign for is read as it stands.
"""

import re

from wsd_lib.corpus.prose.characters import IRREGULAR, without_noise
from wsd_lib.corpus.prose.html import is_html, is_page, without_html
from wsd_lib.corpus.prose.markdown import is_markdown, without_markdown
from wsd_lib.corpus.prose.rewriting import Prose
from wsd_lib.corpus.records import encodable

__all__ = ["Prose", "prose_of"]

# Most texts have none of these, and cost one scan.
_ANY_SIGN = re.compile(rf"[<&\[*_`~#@\n{IRREGULAR}]")


def prose_of(text: str) -> Prose:
    """Return what is to be read of a text."""
    prose = Prose(encodable(text))
    if not (_ANY_SIGN.search(text.rstrip()) or "://" in text or "www." in text):
        return prose
    if is_markdown(prose.text) and not is_page(prose.text):
        prose = without_markdown(prose)
    if is_html(prose.text):
        prose = without_html(prose)
    return without_noise(prose)
