"""Runs one peer, in an environment of its own: peers.py NAME PARSER < lines.

Prints a line of JSON: seconds to import and answer once, lines a second after that, and for
`first-sense` each line's answers.
"""

import json
import sys
import time

POS = {"NOUN": "n", "PROPN": "n", "VERB": "v", "AUX": "v", "ADJ": "a", "ADV": "r"}


def pywsd(parser):
    from pywsd import disambiguate

    return lambda lines: [len(disambiguate(line)) for line in lines]


def lesk(parser):
    from nltk import pos_tag, word_tokenize
    from nltk.wsd import lesk

    letters = {"N": "n", "V": "v", "J": "a", "R": "r"}

    def tag(line):
        words = word_tokenize(line)
        return len(
            [lesk(words, w, letters[tag[0]]) for w, tag in pos_tag(words) if tag[0] in letters]
        )

    return lambda lines: list(map(tag, lines))


def first_sense(parser):
    import spacy
    from nltk.corpus import wordnet

    nlp = spacy.load(parser, exclude=["ner", "parser"])

    def answers(doc):
        found = ((t, wordnet.lemmas(t.lemma_, POS[t.pos_])) for t in doc if t.pos_ in POS)
        return {token.idx: lemmas[0].key() for token, lemmas in found if lemmas}

    return lambda lines: list(map(answers, nlp.pipe(lines)))


if __name__ == "__main__":
    lines, began = json.load(sys.stdin), time.perf_counter()
    tag = {"pywsd": pywsd, "lesk": lesk, "first-sense": first_sense}[sys.argv[1]](sys.argv[2])
    tag(["The bank raised its interest rates."])
    start = time.perf_counter() - began
    half = len(lines) // 2
    answers = tag(lines[:half])  # fills its caches, as our small input does
    began = time.perf_counter()
    answers += tag(lines[half:])
    rate = (len(lines) - half) / (time.perf_counter() - began)
    print(json.dumps({"start": start, "rate": rate, "answers": answers}))
