"""Raw text: lemmas, terms, names and capitals. All labels here are model-labelled."""

import re
import string

import numpy as np
import pytest
from helpers import SENTENCES

from wsd_lib import Disambiguator
from wsd_lib.text.english.forms import count_of


def answer_for(tagger, marked):
    """Return the answer that covers the [bracketed] word, if there is one."""
    start, words = marked.index("["), tagger.tag(re.sub(r"[][]", "", marked)).words
    return next((word for word in words if word.start <= start < word.end), None)


@pytest.mark.parametrize(
    ("text", "lemma"),
    [
        ("She was [singing] a song.", "sing"),
        ("The door was [swinging] open.", "swing"),
        ("The flame was [singeing] his hair.", "singe"),
        ("She [wound] the clock.", "wind"),
        ("The blast may [wound] a soldier.", "wound"),
        ("They will [found] a college.", "found"),
        ("They [found] a coin.", "find"),
        ("He put on his [glasses] to read.", "glasses"),
        ("She filled two [glasses] with wine.", "glass"),
        ("He broke both [arms].", "arm"),
        ("He is [lying] in bed.", "lie"),
        ("She went [to] China.", None),
        ("He has [lung] cancer.", "lung_cancer"),
        ("We met at the [caf\u00e9].", "cafe"),
        ("We met at two [cafe\u0301s].", "cafe"),
        ("He sought [re]-election.", "reelection"),
        ("The [church]-goers left.", "churchgoer"),
        ("It is an [anti]-cancer drug.", "anticancer"),
        ("We sat in the [back] yard.", "backyard"),
        ("Two [bellringers] came.", "bell_ringer"),
        ("They [re]-tweeted it.", None),
        ("my car wo[nt] start", None),
        ("I [don] 't think so .", None),
        ("They [don] their coats.", "don"),
        ("Talks between [Iran], Iraq and the US failed.", "iran"),
        ("Talks between Iran, Iraq and the [US] failed.", "us"),
        *((f"They spoke of [{name}] again.", name.lower()) for name in ("Earth", "NASA", "DNA")),
        ("We left on [Sunday].", "sunday"),
        ("It wrote to the European [Commission].", "commission"),
        ("The train left at 11:56 [AM].", "a.m."),
        ("It comes back at four [pm] on Monday.", "p.m."),
        ("The [PM] spoke in the House.", "pm"),
        ("It was built in 79 [AD].", "a.d."),
        ("The 2012 [ad] failed.", "ad"),
    ],
)
def test_which_word_is_read(tagger, text, lemma):
    answer = answer_for(tagger, text)
    assert (answer and answer.lemma) == lemma


@pytest.mark.parametrize(
    "text",
    [
        "Tiger Woods met Michael Jordan, Paris Hilton, Gordon Brown and Condoleezza Rice.",
        "Mr. Bush met Bill Gates and Rose Baker.",
        "MR. BUSH MET BILL GATES",
        "Lincoln met Einstein.",
    ],
)
def test_people_get_no_sense(tagger, text):
    assert [word.lemma for word in tagger.tag(text).words] == ["meet"]


def test_a_names_capital_rules_out_the_common_senses(tagger, wordnet):
    (found,) = [
        o for o in tagger.reader.read(["We flew to Turkey."])[0].occurrences if o.first == 3
    ]
    left = [s.synset for at, s in enumerate(wordnet.senses(found.word)) if at not in found.excluded]
    assert left == ["turkey.n.02"]


def test_a_doubtful_reading_lowers_the_confidence(tagger):
    assert answer_for(tagger, "Boeing [pushes] back the launch.").confidence < 0.7
    (record,) = tagger.reader.read(["The rebels gave up their arms."])
    assert {"arm.n", "arms.n"} <= {o.word.name for o in record.occurrences if o.is_contested}
    assert answer_for(tagger, "The rebels gave up their [arms].").confidence < 0.6


@pytest.mark.parametrize("labeller", ["contextual", "hrwe", "none"])
def test_one_reading_wins_each_contest(labeller):
    tagger = Disambiguator(labeller=labeller)
    texts = [*SENTENCES[::3], "He picked the damaged glasses up, and gave up his arms in the end."]
    assert any(o.is_contested for record in tagger.reader.read(texts) for o in record.occurrences)
    assert not any(o.is_contested for r in tagger.reader.read(texts, True) for o in r.occurrences)
    for tagged in tagger.tag_many(texts):
        edges = [edge for word in tagged.words for edge in (word.start, word.end)]
        assert edges == sorted(edges) and all(0 < word.confidence <= 1 for word in tagged.words)
    assert "glass" in " ".join(word.lemma for word in tagged.words)


@pytest.mark.parametrize("change", [string.capwords, str.title, str.upper])
@pytest.mark.parametrize(
    "text",
    [
        "Police probe bank robbery after plant closes",
        "The bank raised interest rates",
        "Why don't the nation's banks lend to Iran?",
        "Gordon Brown faces revolt over tax plan",
    ],
)
def test_capitals_read_as_ordinary_case(tagger, text, change):
    plain, changed = ([(w.start, w.sense) for w in tagger(t).words] for t in (text, change(text)))
    assert plain == changed and len(plain) > 2


@pytest.mark.parametrize(
    ("text", "synsets"),
    [
        ("The plant makes cars and its garden has a rare plant.", ["plant.n.01", "plant.n.02"]),
        ("The mouse ate the cheese while I clicked the mouse.", ["mouse.n.01", "mouse.n.04"]),
        ("The crane lifted the beam. A crane waded in the marsh.", ["crane.n.04", "crane.n.05"]),
    ],
)
def test_two_senses_in_one_text(tagger, text, synsets):
    lemma = synsets[0].partition(".")[0]
    assert [word.synset for word in tagger.tag(text).words if word.lemma == lemma] == synsets


def regular_forms(lemma, pos):
    ends_in_y = re.search("[^aeiou]y$", lemma)
    with_s = lemma[:-1] + "ies" if ends_in_y else re.sub("(s|x|z|ch|sh)$", r"\1e", lemma) + "s"
    stem = lemma[:-1] + "i" if ends_in_y else lemma.removesuffix("e")
    if pos == "noun":
        return [with_s]
    # Stress, which spelling does not show, decides whether a longer word doubles its last letter.
    doubles = re.fullmatch("[^aeiou]*[aeiou][^aeiouwxy]", lemma)
    stem += lemma[-1] if doubles else ""
    if pos == "adjective":
        return [stem + "er", stem + "est"] if len(re.findall("[aeiou]+", stem)) == 1 else []
    gerund = stem if doubles else re.sub("(?<=[^eoy])e$", "", re.sub("ie$", "y", lemma))
    return [with_s, stem + "ed", gerund + "ing"] if pos == "verb" else []


def test_every_regular_inflection_of_common_words_finds_its_lemma(tagger, wordnet):
    words = [wordnet.word_at(number) for number in range(len(wordnet.names))]
    counts = np.array([count_of(word, wordnet) for word in words])
    common = [words[at] for at in np.argsort(-counts, kind="stable")[:3000]]
    lists, forms = tagger.reader.lexicon._lists, tagger.reader.finder.forms
    irregular = {
        (lemma, pos, form.endswith("ing"))
        for pos in ("verb", "adjective")
        for form, lemmas in lists[pos].irregular.items()
        for lemma in lemmas
        if not form.endswith(("ed", "s", "er", "est")) or len(form) <= len(lemma)
    }
    tried = [
        (form, word)
        for word in common
        if word.lemma.isalpha() and len(word.lemma) > 2
        for form in regular_forms(word.lemma, word.pos)
        if form[-1] == "s" or (word.lemma, word.pos, form.endswith("ing")) not in irregular
    ]
    missed = [form for form, word in tried if word not in [c.word for c in forms.candidates(form)]]
    no_words = "putted letted setted hitted cutted tenner tennest farrer farrest"
    assert len(tried) > 3500 and set(missed) <= set(no_words.split())


LABELLED = """
She paid the cheque into the [bank]. depository_financial_institution.n.01
We fished from the muddy [bank] of the river. bank.n.01
The [plant] employs 500 workers. plant.n.01
Water the [plant] twice a week. plant.n.02
The [bat] hunts insects at night. bat.n.01
He was locked in a prison [cell]. cell.n.07
The virus enters the [cell] through its membrane. cell.n.02
The [court] sentenced him to five years. court.n.01
They painted new lines on the tennis [courts] and the net. tennis_court.n.01
The loan carries six per cent [interest]. interest.n.04
She lost all [interest] in the subject. interest.n.01
Flowers bloom in [spring]. spring.n.01
A steel [spring] pushes the lid open. spring.n.02
The Senate passed the [bill] on Friday. bill.n.01
The waiter brought the [bill] after dinner. bill.n.02
He struck a [match] to light the candle. match.n.01
Our team won the [match] by two goals. match.n.02
She [runs] a small company. operate.v.01
He [ran] to catch the bus. run.v.01
The boss [fired] him for being late. displace.v.03
The soldiers [fired] their rifles. fire.v.02
She [plays] the violin. play.v.07
Police [charged] him with murder. charge.v.02
I need to [charge] the battery. charge.v.24
The suitcase is [light] enough to carry. light.a.01
The soup is too [hot] to eat. hot.a.01
It was a [hard] question to answer. difficult.a.01
The [star] is ten light years away. star.n.01
The [pupil] of the eye widens in the dark. pupil.n.02
The teacher praised her best [pupil]. student.n.01
He turned the [key] in the lock. key.n.01
The judge handed down a harsh [sentence]. conviction.n.02
The [sentence] has no verb. sentence.n.01
The [seal] dived for fish off the rocks. seal.n.09
Put the plates on the [table]. table.n.02
The [table] lists the results in three columns. table.n.01
"""


def test_accuracy_on_raw_text_does_not_fall(tagger):
    rows = [line.rpartition(" ") for line in LABELLED.strip().splitlines()]
    answers = [answer_for(tagger, text) for text, _, _ in rows]
    wrong = [
        (r[0], a and a.synset)
        for r, a in zip(rows, answers, strict=True)
        if not a or a.synset != r[2]
    ]
    assert len(rows) - len(wrong) >= 29, wrong  # of 36
