"""What mining adds on the acronym set: beside Adeft, by corpus size, and part by part."""

import csv
import json
import random
import shutil
from collections import defaultdict
from pathlib import Path

import numpy as np
from common import (
    ROOT,
    WSD,
    Data,
    arguments,
    data_of,
    interval,
    old_python,
    publish,
    run,
    table,
)

from wsd_lib import Disambiguator
from wsd_lib.evaluation.predicting import predict
from wsd_lib.evaluation.scoring import expected_label, judge
from wsd_lib.rules.templates import TEMPLATES, TOPIC
from wsd_lib.settings import Settings
from wsd_lib.support.sheets import write_sheet
from wsd_lib.text.english.definitions import IN_BRACKETS, is_same_name, plain_words
from wsd_lib.text.records import Occurrence, Record, Sentence
from wsd_lib.training.data import records_of

ADEFT = ROOT / ".venv-peers/adeft"
SIZES = (1, 2, 4, 8)  # files of 7,000 abstracts
COMMON = ("LLM", "RAG", "NLP")
NO_TOPICS = [name for name in TEMPLATES if name != TOPIC]


class Acronyms:
    def __init__(self, data: Data) -> None:
        self.data, self.glossary, self.store = data, data.glossary, data.work / "acronyms"
        self.files, self.test = data.abstracts, data.acronyms("test")
        self.bare = Disambiguator(inventory=self.glossary)

    def cells(self, right):
        low, high = interval(right)
        refused = np.mean([r for r, i in zip(right, self.test, strict=True) if not i.gold])
        return [f"**{np.mean(right):.3f}** ({low:.3f}\u2013{high:.3f})", f"{refused:.2f}"]

    def judged(self, tagger):
        return judge(self.test, predict(tagger, self.test, raw=True))

    def adeft(self, files):
        """Train it on the abstracts that define each acronym, with the product's own labels."""
        if not (ADEFT / "installed").exists():
            run(old_python(), "-m", "venv", ADEFT)
            run(ADEFT / "bin/pip", "install", "--quiet", "adeft==0.13.0")
            (ADEFT / "installed").touch()
        jobs = defaultdict(lambda: ([], [], []))
        for instance in self.test:
            jobs[instance.lemma][2].append(instance.text)
        for text in records_of(files):
            for match in IN_BRACKETS.finditer(text):
                if (lemma := match[1].lower()) in jobs:
                    found = Occurrence(
                        self.bare.inventory.word(lemma, "noun"), match.start(1), match.end() - 1
                    )
                    (given,) = self.bare.decider.given.of(
                        Record(text, [Sentence(0, len(text), occurrences=[found])])
                    )
                    if given and given.long_form and given.sense:
                        # As Adeft does, hide the definition that gave the label.
                        jobs[lemma][0].append(text.replace(given.long_form, ""))
                        jobs[lemma][1].append(given.sense)
        printed = run(
            ADEFT / "bin/python",
            Path(__file__).with_name("adeft_process.py"),
            input=json.dumps(jobs),
        )
        answers = {lemma: iter(own) for lemma, own in json.loads(printed).items()}
        return [next(answers[i.lemma]) == expected_label(i) for i in self.test]

    def by_size(self, args):
        shutil.rmtree(self.store, ignore_errors=True)
        rows = []
        for size in SIZES:
            self.data.store("acronyms", self.files[:size], "--inventory", self.glossary)
            ours = (self.judged(Disambiguator(self.store, config=c)) for c in (None, "fast"))
            own = (*ours, self.adeft(self.files[:size]))
            rows.append(
                [f"{7000 * size:,}", *(cell for right in own for cell in self.cells(right))]
            )
        header = [
            "abstracts",
            "default",
            "`none` refused",
            "`fast`",
            "`none` refused",
            "*Adeft*",
            "`none` refused",
        ]
        publish(args, "accuracy.md", "acronyms", table(header, rows))

    def by_part(self, args):
        def tagged(store, **rules):
            return self.judged(Disambiguator(store, config=Settings().updated({"rules": rules})))

        guessed, config = self._copy("acronyms-guessed"), self.data.work / "guessed.toml"
        config.write_text("[rules]\ngiven = []\n")
        run(WSD, "rules", "filter", guessed, "--config", config)
        steps = {
            "no table": self.judged(self.bare),
            "collocations from the labeller's guesses": tagged(guessed, templates=NO_TOPICS),
            "labels from the corpus instead": tagged(
                self.store, templates=NO_TOPICS, vectors=False
            ),
            "and topic rules": tagged(self.store, vectors=False),
            "and sense vectors": tagged(self.store),
        }
        rows = [[name, *self.cells(right)] for name, right in steps.items()]
        publish(
            args, "accuracy.md", "acronym-parts", table(["", "accuracy", "`none` refused"], rows)
        )

    def common(self, args):
        """Give each sentence alone, as the test set does."""
        tagger, seen = Disambiguator(self.store, keep_unlisted=True), defaultdict(list)
        records = tagger.reader.read(list(records_of(self.files[:1]))[::3])
        texts = [r.text[s.start : s.end] for r in records for s in r.sentences if s.occurrences]
        for word in (word for tagged in tagger.tag_many(texts) for word in tagged.words):
            seen[word.lemma.upper()].append(word.sense is not None)
        shares = ", ".join(
            f"{np.mean(seen[name]):.1%} of {len(seen[name]):,} uses of {name}" for name in COMMON
        )
        publish(args, "accuracy.md", "common-acronyms", f"Common acronyms stay tagged: {shares}.")

    def suggestions(self, args):
        header, *rows = csv.reader(self.glossary.read_text().splitlines())
        removed = random.Random(0).sample(rows, 100)
        write_sheet(
            smaller := self.data.work / "smaller.csv", header, [r for r in rows if r not in removed]
        )
        options = "--inventory", smaller, "--labeller", "hrwe"  # long forms need no better one
        store = self.data.store("acronyms-smaller", self.files, *options)
        run(WSD, "suggest", store, "--out", out := self.data.work / "suggested.csv")
        offered = defaultdict(list)
        for row in csv.DictReader(out.read_text().splitlines()):
            offered[row["lemma"]].append(plain_words(row["gloss"]))
        found = sum(
            any(is_same_name(plain_words(r[3]), name) for name in offered[r[0]]) for r in removed
        )
        total = sum(map(len, offered.values()))
        text = "With 100 random long forms taken out of the glossary, "
        text += f"`wsd suggest` proposes {found} of them among its {total:,} rows."
        publish(args, "accuracy.md", "suggestions", text)

    def _copy(self, name):
        shutil.rmtree(self.data.work / name, ignore_errors=True)
        return shutil.copytree(self.store, self.data.work / name)


if __name__ == "__main__":
    steps = ("by_size", "by_part", "common", "suggestions")
    parser = arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=steps, default=steps)
    args = parser.parse_args()
    bench = Acronyms(data_of(args))
    for step in args.only:
        getattr(bench, step)(args)
