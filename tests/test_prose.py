import random
import re
import unicodedata

import pytest

from wsd_lib.corpus.prose import prose_of
from wsd_lib.corpus.records import MAX_RECORD
from wsd_lib.errors import InputError

MARKED = {
    '<p class="note">The <b>bank</b> of the <a href="/river">river</a> flooded.</p>': (
        "The bank of the river flooded."
    ),
    "<h1>Interest</h1><p>rates fell<br>again</p>": "Interest | rates fell again",
    '<h2>Oil<a href="#oil">\xb6</a></h2>': "Oil",
    "<ul><li>oil<li>well</ul>": "oil | well",
    "<style>p {}</style>A<script>if (a<b) x = '<p>css'</script> bank<!-- <p>note -->": "A bank",
    "<script>var bank = 1": "",
    "Use the <script> tag, <b>now</b>": "Use the <script> tag, now",
    "<pre><code>x</code>\n\ny</pre>Two <code>int</code>s fit": "Two \u2026 fit",
    "<a href=a>Home</a><a href=b>Bank</a><sup>1</sup>": "Home Bank",
    "<p>a &lt;b&gt; &amp;amp; caf&eacute;&nbsp;ba&shy;nk &nope; <unk> x < y": (
        "a <b> &amp; caf\xe9 bank &nope; <unk> x < y"
    ),
    "<!DOCTYPE html><html><title>A *b*</title>\n\n    <p>`c`<![if x]></p>": "A *b* | `c`",
    "[river bank](http://example.com/money/bank)": "river bank",
    "    The **river** _bank_, ~~not~~ 2*3*4 ![a map](m.png)": "The river bank, not 2*3*4",
    "Caf\xe9 \U0001f600 `git log`s and `it's`": "Caf\xe9 \U0001f600 \u2026 and \u2026",
    "*So* ``Yes,'' he said, ``no''": "So ``Yes,'' he said, ``no''",
    "---\nkey: x\n---\n# Oil\nwell\n\n```\ncode\n\nmore\n```\n\n    code\n": "Oil | well",
    "- oil\n- well\n\n> river\n> bank": "oil | well | river bank",
    "| a | b |\n|---|---|\n| oil | well |": "a | b | oil | well",
    "A [river bank][money] and <i>a *bank*</i>": "A [river bank] and a bank",
    "The bank.[1] The bank[2][3], a bank.[citation needed]": "The bank. The bank, a bank.",
    "https://a.org/b_(x)?q=1, www.bank.com or <a.bank@a.org>.": "\u2026, \u2026 or \u2026.",
    "cafe\u0301 \ufb01le ba\xadn\u200bk x\u2011ray \uff42ank\u2122": "caf\xe9 file bank x-ray bank",
    "well-\n  known ba\xad\nnk": "well-known bank",
}
PLAIN = [
    "a < b and c > d, so a<b or a <b and c> d",
    "2*3*4 is 2 * 3 * 4, and f**k is s**t",
    "<s> the <unk> of List<String> </s>",
    "`` Yes , '' he said , `` it 's # 5 million . ''",
    "``Yes,'' he said, ``the `old' or `new' bank''",
    "    An indented line\n    and another.\n\n    A second paragraph.",
    "snake_case_name at AT&T; R&D & co [sic] [1] @home #1",
    "# 200 million was lost - he said\n- and left",
    "\u201cCaf\xe9\u201d \u2014 \xbd \u2026 10\xb2",
]


@pytest.mark.parametrize(("given", "expected"), MARKED.items())
def test_the_prose_of_markup(given, expected):
    blocks = re.split(r"\n\s*\n", prose_of(given).text.strip())
    assert " | ".join(" ".join(block.split()) for block in blocks) == expected


@pytest.mark.parametrize("text", PLAIN)
def test_plain_text_is_read_as_it_stands(text):
    assert prose_of(text).text == text


def test_offsets_lead_back_to_each_word_and_forth_again():
    rng = random.Random(0)
    words = ["bank", "caf\xe9", "file", "\u043c\u0438\u0440"]
    spellings = [
        str,
        lambda w: unicodedata.normalize("NFD", w),
        lambda w: w.replace("fi", "\ufb01").replace("\xe9", "&eacute;"),
        lambda w: f"{w[:2]}\xad{w[2:]}",
    ]
    frames = [
        "{}",
        "<b>{}</b>",
        "**{}**",
        "[{}](/x)",
        "{}.[1]",
        "`x` {}",
        "\U0001f600 {}<!-- c -->",
    ]
    for _ in range(300):
        text, expected = "", []
        for word in rng.choices(words, k=6):
            spelled, (before, after) = rng.choice(spellings)(word), rng.choice(frames).split("{}")
            expected.append((word, (len(text + before), len(text + before + spelled))))
            text += before + spelled + after + rng.choice([" ", " ", "\n", "\n\n"])
        prose = prose_of(text)
        found = list(re.finditer(r"\w+", prose.text))
        assert [(m[0], prose.given_span(*m.span())) for m in found] == expected, text
        assert [prose.own_span(*span) for _, span in expected] == [m.span() for m in found]


def test_broken_markup_keeps_its_offsets_in_order():
    rng = random.Random(0)
    bits = [*'<>[]()*_`&#!|-\\\n\n \t"=\xe9\ud83d', *MARKED, "<![", "</", "</>", "<a ", "    "]
    for _ in range(3000):
        text = "".join(bit[: rng.randint(1, 30)] for bit in rng.choices(bits, k=10))
        prose = prose_of(text)
        spans = [prose.given_span(*m.span()) for m in re.finditer(r"\w+", prose.text)]
        assert spans == sorted(spans) and all(0 <= a < b <= len(text) for a, b in spans), text


@pytest.mark.parametrize(
    "bit", ["<a ", "<!--", "[", "*a ", "`a ", "a.", "http://(", "<code>", "\n "]
)
def test_a_record_of_unclosed_markup_is_read_to_its_end(bit):
    """At this length, a step that took quadratic time would not end."""
    text = "<b>x</b> *y* " + bit * (MAX_RECORD // len(bit))
    prose = prose_of(text)
    assert prose.text[0] == "x" and prose.given_span(0, 1) == (3, 4)


def test_a_word_in_markup_has_no_place_in_the_prose():
    with pytest.raises(InputError, match="markup"):
        prose_of('<a href="bank">').own_span(9, 13)


def test_the_tagger_answers_with_offsets_into_the_given_text(tagger):
    text = (
        '<p class="note">The <b>interest</b> rate of the \ufb01le.[1] <a href="/css">Geese</a></p>'
    )
    words = tagger.tag(text).words
    assert [(word.lemma, text[word.start : word.end]) for word in words] == [
        ("interest_rate", "interest</b> rate"),
        ("file", "\ufb01le"),
        ("goose", "Geese"),
    ]
    assert "markup" in tagger.tag_target(text, "css").reason
