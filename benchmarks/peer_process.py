"""Runs one peer, in an environment of its own: peer_process.py NAME PARSER.

Each line of input is a JSON list of sentences. It is answered by a line of JSON, with the seconds
that they took and each one's tokens with their synsets.
"""

import json
import sys
import time

POS = {"NOUN": "n", "PROPN": "n", "VERB": "v", "AUX": "v", "ADJ": "a", "ADV": "r"}


def pywsd(parser):
    from pywsd import disambiguate

    return lambda lines: list(map(disambiguate, lines))


def lesk(parser):
    from nltk import pos_tag, word_tokenize
    from nltk.wsd import lesk

    letters = {"N": "n", "V": "v", "J": "a", "R": "r"}

    def tag(line):
        words = word_tokenize(line)
        return [(w, t[0] in letters and lesk(words, w, letters[t[0]])) for w, t in pos_tag(words)]

    return lambda lines: list(map(tag, lines))


def first_sense(parser):
    import spacy
    from nltk.corpus import wordnet

    nlp = spacy.load(parser, exclude=["ner", "parser"])

    def tag(doc):
        found = ((t, t.pos_ in POS and wordnet.lemmas(t.lemma_, POS[t.pos_])) for t in doc)
        return [(token.text, lemmas and lemmas[0].synset()) for token, lemmas in found]

    return lambda lines: list(map(tag, nlp.pipe(lines)))


if __name__ == "__main__":
    output, sys.stdout = sys.stdout, sys.stderr  # pywsd prints as it loads
    tag = {"pywsd": pywsd, "lesk": lesk, "first-sense": first_sense}[sys.argv[1]](sys.argv[2])
    for lines in map(json.loads, sys.stdin):
        began = time.perf_counter()
        tagged = tag(lines)
        seconds = time.perf_counter() - began
        answers = [
            [(text, synset.name() if synset else None) for text, synset in own] for own in tagged
        ]
        print(json.dumps({"seconds": seconds, "answers": answers}), file=output, flush=True)
