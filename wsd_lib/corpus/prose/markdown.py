"""The prose of Markdown. HTML in it is left for `html`."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import Any

import pyromark
from pyromark import Options

from wsd_lib.corpus.prose.html import html_blocks, is_html
from wsd_lib.corpus.prose.rewriting import OMISSION, Prose, Rewriter, end_of_word
from wsd_lib.support.arrays import Span

_OPTIONS = (
    Options.ENABLE_TABLES
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_YAML_STYLE_METADATA_BLOCKS
    | Options.ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS
    | Options.ENABLE_GFM
)
_SPANS = frozenset(["Emphasis", "Strong", "Strikethrough", "Link"])
_INLINE = _SPANS | {"Text", "Code", "InlineHtml", "Image", "SoftBreak", "HardBreak"}
_MARKS = frozenset(["FootnoteReference", "TaskListMarker"])
_WHOLE = frozenset(["Image", "CodeBlock", "MetadataBlock", "HtmlBlock"])  # not looked into

# Signs of a document, in which an indented block is code and not indented prose.
_DOCUMENT = r"""
    ^\ {0,3}(?: \#{1,6}\ +[^\d\s] | \#{2,6}\ | ``` | ~~~ | \[[^\[\]\n]+\]:\ +<?[\w+]*[:/\#] )
  | \]\([^\s()]*[\w/>](?:\)|\(|\ +["'])
"""
_IS_DOCUMENT = re.compile(_DOCUMENT, re.MULTILINE | re.VERBOSE)
# Not `2*3*4`, snake_case, or quotes written as ``this'' and `this'.
_SIGN = re.compile(
    _DOCUMENT
    + r"""
  | (?<![\w`])(`++)[^\s`][^`]{0,300}(?<!\s)\1(?!`)
  | (?<![\w*~])(\*{1,3}|_{1,3}|~~)[^\s*_~][^*_~]{0,1000}(?<!\s)\2
  | ^\ *(?:[-*+]|\d+\.)\ \S.*\n(?:\ .*\n){0,9}\ *(?:[-*+]|\d+\.)\ \S
  | \n\|?\ *:?-{3,}:?\ *\| | \S\r?\n(?:={3,}|-{3,})\r?$ | ^\ *>.*\n\ *>
    """,
    re.MULTILINE | re.VERBOSE,
)

Event = tuple[str, str, int, int]  # Start, End or Leaf; what; and the span of the whole element


def is_markdown(text: str) -> bool:
    """Return whether a text has Markdown that prose would not have by chance."""
    return bool(_SIGN.search(text))


def without_markdown(source: Prose) -> Prose:
    """Leave out marks, addresses, images and code. A block ends a sentence."""
    text, rewriter, done = source.text, Rewriter(source), 0
    is_document = _IS_DOCUMENT.search(text)
    for edge, name, start, end in _events(text, len(text) - len(text.lstrip())):
        if start < done and (edge != "End" or end <= done):
            if name == "Text" and end > done:
                rewriter.keep(done, end)
        elif name in ("Text", "InlineHtml") or (
            edge == "Start" and _is_accident(text, name, start)
        ):
            rewriter.keep(start, end)
            done = end
        elif name == "Code":
            is_quote = "'" in text[start:end] and text[start:end].rstrip("`")[-1].isspace()
            done = end if is_quote else end_of_word(text, end)
            rewriter.put(start, done, text[start:end] if is_quote else OMISSION)
        elif name in ("SoftBreak", "HardBreak", "Image"):
            rewriter.put(start, end, " " if name == "Image" else "\n")
        elif name not in _SPANS | _MARKS:
            rewriter.end_block(start)
            is_indented = name == "CodeBlock" and not text.startswith(("```", "~~~"), start)
            if name == "HtmlBlock" or (
                is_indented and (not is_document or is_html(text[start:end]))
            ):
                rewriter.keep(start, end)
                rewriter.end_block(end)
    return rewriter.result()


def markdown_blocks(text: str) -> Iterator[Span]:
    """Yield the paragraphs, headings, items and cells of a document."""
    first = last = None
    for _, name, start, end in _events(text):
        if name in _INLINE:
            first, last = start if first is None else first, max(end, last or 0)
        elif name not in _MARKS:
            if first is not None and last is not None:
                line = text.rfind("\n", 0, first) + 1
                # A quotation's later lines have their `>`, so the first needs its own.
                yield line if text[line:first].strip(" ").startswith(">") else first, last
            first = last = None
            if name == "HtmlBlock":
                yield from ((start + a, start + b) for a, b in html_blocks(text[start:end]))


def _is_accident(text: str, name: str, start: int) -> bool:
    return name in ("Emphasis", "Strong") and text[start - 1 : start].isalnum()  # 2*3*4


def _events(text: str, skip: int = 0) -> Iterator[Event]:
    """Yield what the parser finds after `skip`, with offsets in characters instead of bytes."""
    parsed = text[skip:]
    later_bytes = (
        []
        if parsed.isascii()
        else [m.start() for m in re.finditer(rb"[\x80-\xbf]", parsed.encode())]
    )
    depth = 0  # inside something that is taken whole
    events: Iterable[tuple[Any, Any]] = pyromark.events_with_range(parsed, options=_OPTIONS)
    for event, span in events:
        edge, name = "Leaf", _name(event)
        if name in ("Start", "End"):
            edge, name = name, _name(event[name])
        if not depth:
            start, end = (
                skip + at - bisect_left(later_bytes, at) for at in (span["start"], span["end"])
            )
            yield edge, name, start, end
        if name in _WHOLE:
            depth += 1 if edge == "Start" else -1


def _name(event: Any) -> str:
    return event if isinstance(event, str) else str(next(iter(event)))
