"""The prose of HTML. Entities are left for `characters`, so that they are decoded once."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser
from itertools import pairwise

from wsd_lib.corpus.prose.rewriting import BREAK, OMISSION, Prose, Rewriter, end_of_word
from wsd_lib.support.arrays import Span

_BLOCKS = """address article aside blockquote body button caption center dd details dialog div dl dt
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr html iframe legend li
    main menu nav noscript ol option p section select summary table tbody td tfoot th thead title
    tr ul"""
_INLINE = """a abbr acronym b bdi bdo big cite del dfn em font i ins label link mark meta nobr q s
    small span strike strong sub time u wbr"""
# What stands in a tag's place.
_TAGS = {
    **dict.fromkeys(_BLOCKS.split(), BREAK),
    **dict.fromkeys(_INLINE.split(), ""),
    **{"br": "\n", "img": " ", "input": " "},
}
# What stands in the place of an element whose content is no prose.
_UNREAD = {
    **dict.fromkeys(["pre", "textarea"], BREAK),
    **dict.fromkeys(["script", "style", "svg", "template"], " "),
    **dict.fromkeys(["code", "kbd", "math", "samp", "tt", "var"], OMISSION),
    **dict.fromkeys(["rt", "sup"], ""),
}

# Language models' corpora put sentences between <s> and </s>, and `a <b and c> d` is a formula.
_SIGN = re.compile(
    rf"""<(?: (?!s>)(?:{"|".join(_TAGS | _UNREAD)})\s*/?> | /(?!s>)[a-z][\w:-]*>
            | [a-z][\w:-]*(?:\s+[\w:-]+){{1,5}}=["'\w/\#] | !-- | !doctype\b | \?xml\b )""",
    re.IGNORECASE | re.VERBOSE,
)
_PAGE = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype\s+html|html)\b", re.IGNORECASE)
_CLOSING = re.compile(r"</([\w:-]+)")

Part = tuple[int, int, str | None]  # a span, and what stands for it; None for prose


def is_html(text: str) -> bool:
    """Return whether a text has a tag that prose would not have by chance."""
    return bool(_SIGN.search(text))


def is_page(text: str) -> bool:
    """Return whether a text begins as a whole HTML document does."""
    return bool(_PAGE.match(text))


def without_html(source: Prose) -> Prose:
    """Leave out tags, comments, scripts, styles and code. A block ends a sentence."""
    rewriter = Rewriter(source)
    for start, end, replacement in _parts(source.text):
        if replacement is None:
            rewriter.keep(start, end)
        elif replacement == BREAK:
            rewriter.end_block(start)
        else:
            rewriter.put(start, end, replacement)
    return rewriter.result()


def html_blocks(text: str) -> Iterator[Span]:
    """Yield the paragraphs, headings and cells that hold prose, each with its own tags."""
    begun, has_prose = 0, False
    for start, end, replacement in _parts(text):
        if replacement == BREAK:
            cut = end if text.startswith("</", start) else start
            if has_prose:
                yield begun, cut
            is_opening = text.find("<", start + 1, end) < 0 and cut == start
            begun, has_prose = start if is_opening else end, False
        elif replacement is None:
            has_prose = has_prose or bool(text[start:end].strip())
    if has_prose:
        yield begun, len(text)


def _parts(text: str) -> Iterator[Part]:
    """Yield the whole text in order."""
    closed = {found[1].lower(): found.start() for found in _CLOSING.finditer(text)}
    unread, depth, begun, done = "", 0, 0, 0  # the outermost element that is being skipped
    for (start, kind, name), (end, _, _) in pairwise(_Scanner(text, closed).events):
        is_closed = closed.get(name, -1) > start
        if unread:
            depth += (name == unread) * {"open": 1, "close": -1}.get(kind, 0)
            if depth and (name != unread or is_closed):
                continue
            done = end_of_word(text, end) if _UNREAD[unread] == OMISSION else end
            yield begun, done, _UNREAD[unread]
            unread = ""
        elif kind == "text":
            yield max(start, done), max(end, done), None
        elif kind == "open" and name in _UNREAD and (is_closed or not text[:start].strip()):
            unread, depth, begun = name, 1, start
        elif name in _TAGS:
            are_two_links = name == "a" and text.endswith("</a>", 0, start)
            yield start, end, " " if are_two_links else _TAGS[name]
        elif kind == "open" and not is_closed and "=" not in text[start:end]:
            yield start, end, None  # <unk>, List<String>, <ann@example.org>
        else:
            yield start, end, " " if name else ""
    if unread:
        yield begun, len(text), _UNREAD[unread]


class _Scanner(HTMLParser):
    """Lists where each construct starts, what it is, and its tag. Each ends at the next."""

    def __init__(self, text: str, closed: dict[str, int]) -> None:
        super().__init__()
        # A <script> that prose only mentions must not swallow the tags after it.
        self.CDATA_CONTENT_ELEMENTS = tuple({"script", "style"} & closed.keys())  # type: ignore[misc]
        self.events: list[tuple[int, str, str]] = []
        self._lines = [0, *(found.end() for found in re.finditer("\n", text))]
        # The parser asserts on some `<![`, and holds back text that may end in an entity.
        self.feed(text.replace("<![", "<! ").replace("&", " "))
        # What is left is unfinished. `close` would search it for tags in quadratic time.
        self._note("other" if self.rawdata.startswith("<!--") else "text")
        self.events.append((len(text), "end", ""))

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._note("open", tag)

    def handle_startendtag(self, tag: str, attrs: object) -> None:
        self._note("empty", tag)

    def handle_endtag(self, tag: str) -> None:
        self._note("close", tag)

    def handle_data(self, data: str) -> None:
        self._note("text")

    def handle_comment(self, data: str) -> None:
        self._note("other")

    def handle_decl(self, decl: str) -> None:
        self._note("other")

    def handle_pi(self, data: str) -> None:
        self._note("other")

    def _note(self, kind: str, name: str = "") -> None:
        line, column = self.getpos()
        self.events.append((self._lines[line - 1] + column, kind, name))
