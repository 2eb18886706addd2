"""Joins, Open English Wordnet and a large glossary: the figures of docs/vocabularies.md."""

import csv
import random
import re
import resource
import time
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np
from common import ROOT, WSD, Data, arguments, data_of, publish, run, table
from scipy.optimize import minimize
from scipy.special import logsumexp

from wsd_lib import Disambiguator
from wsd_lib.evaluation.predicting import Marked, predict
from wsd_lib.evaluation.scoring import score
from wsd_lib.inventory import load_inventory
from wsd_lib.labellers.contextual.senses import SenseVectors
from wsd_lib.training.data import records_of

PAGE = "vocabularies.md"
COMPUTING = ROOT / "examples/computing.csv"
WORDS = {"thread": "threads?", "shell": "shells?", "branch": "branch(es)?", "python": "pythons?"}
UNRELATED = 0.2  # the share of added senses that are taken to have no tie to their word
SAMPLE = 50
LARGE = 500_000


def write_rows(path: Path, rows) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def has_gold(inventory, instance) -> bool:
    word = inventory.word(instance.lemma, instance.pos)
    return bool(word and instance.gold & {sense.key for sense in inventory.senses(word)})


class Trials:
    """Uses of a general dictionary's words, on which added senses are tried."""

    def __init__(self, data: Data, named, instances):
        self.data, self.named, self.tagger = data, named, Disambiguator(inventory=named)
        inventory = self.tagger.inventory
        known = [i for i in instances if has_gold(inventory, i)]
        self.instances = [i for i in known if inventory.word(i.lemma, i.pos).size > 1]

    def taken_out(self):
        """Take each sense out in turn, and add it back as a bare gloss."""
        inventory = self.tagger.inventory
        senses = [inventory.senses(inventory.word(i.lemma, i.pos)) for i in self.instances]
        return self.rows(
            (instance, sense.gloss, sense.key in instance.gold, place, 1 / len(own))
            for instance, own in zip(self.instances, senses, strict=True)
            for place, sense in enumerate(own)
        )

    def reused(self, acronyms):
        """Let a field use a noun for something unrelated: put it in the place of an acronym."""
        nouns, trials = [i for i in self.instances if i.pos == "noun"], []
        for noun, row in zip(nouns, acronyms, strict=False):
            start, word = int(row["start"]), noun.lemma.replace("_", " ")
            text = row["text"][:start] + word + row["text"][int(row["end"]) :]
            use = replace(noun, id=f"+{noun.id}", text=text, start=start, end=start + len(word))
            trials += [(use, row["sense"], True, None, 1), (noun, row["sense"], False, None, 1)]
        return self.rows(sorted(trials, key=lambda trial: trial[2]))  # keeps a text's uses together

    def rows(self, trials):
        """Return each trial's log odds, the factors of -PULL and PULL * LEVEL, truth and weight."""
        trials, tagger = list(trials), self.tagger
        labeller, calibrator = tagger.labeller, tagger.decider.weigher.calibrator
        marked = Marked(tagger, list({trial[0].id: trial[0] for trial in trials}.values()))
        records = [record for record in marked.records if record.occurrences]
        queries = calibrator.scale * np.array([*labeller.queries(records)])
        queries = dict(zip((instance.id for instance in marked.known), queries, strict=True))
        added = list(dict.fromkeys((i.lemma, i.pos, gloss) for i, gloss, *_ in trials))
        sheet = [("lemma", "pos", "gloss", "sense"), *((*a, f"+{n}") for n, a in enumerate(added))]
        joined = load_inventory([self.named, write_rows(self.data.work / "added.csv", sheet)])
        numbers = {key: n for n, key in enumerate(joined.sense_table["key"].to_pylist())}
        numbers = np.array([numbers[row[3]] for row in sheet[1:]])
        encoded = SenseVectors(joined, labeller.model)
        fields = zip(encoded.unlevelled(numbers), *encoded.head_starts(numbers), strict=True)
        added, vectors = dict(zip(added, fields, strict=True)), labeller.vectors_for(records)
        for instance, gloss, is_meant, place, weight in trials:
            word, query = tagger.inventory.word(instance.lemma, instance.pos), queries[instance.id]
            senses, bounds = tagger.inventory.candidates([word.number])
            rest = np.arange(word.size) != place
            prior = calibrator.prior(senses, bounds)[rest]
            rivals = logsumexp(vectors[senses[rest]] @ query, b=prior / prior.mean())
            vector, odds, step = added[instance.lemma, instance.pos, gloss]
            yield vector @ query - rivals, odds * step @ query, step @ query, is_meant, weight


def levels(args, data: Data):
    """Fit `levelling.PULL` and `LEVEL`."""
    with (data.folder / "acronyms/tune.csv").open(encoding="utf-8") as file:
        acronyms = [row for row in csv.DictReader(file) if row["sense"] != "none"]
    sample = [i for i in data.lexical_sample("train", thesis_words=False) if i.pos == "noun"]
    wordnet = Trials(data, "wordnet", data.all_words("semeval2007"))
    senseval = Trials(data, data.dictionary, sample[::3])
    taken_out = np.array([*wordnet.taken_out(), *senseval.taken_out()]).T
    reused = np.array([*wordnet.reused(acronyms), *senseval.reused(acronyms[::-1][:600])]).T

    def losses(pull, level):
        for odds, head_start, step, is_meant, weights in (taken_out, reused):
            odds = odds + pull * (level * step - head_start)
            yield np.average(np.logaddexp(0, odds) - is_meant * odds, weights=weights)

    best = minimize(lambda x: np.dot([*losses(*x)], [1 - UNRELATED, UNRELATED]), [0.5, 0]).x
    print(f"PULL, LEVEL = {best[0]:.2f}, {best[1]:.2f}")
    print("Log loss before and after:", np.round([[*losses(0, 0)], [*losses(*best)]], 3).tolist())


def all_words(args, data: Data):
    instances, newer = data.all_words("ALL"), data.folder / "vocabularies/english-wordnet.xml.gz"
    named = {
        "WordNet 3.0": "wordnet",
        "WordNet 3.0 and `examples/computing.csv`": ["wordnet", COMPUTING],
        "Open English Wordnet": newer,
    }
    inventory = load_inventory(newer)
    kept = [has_gold(inventory, instance) for instance in instances]
    rows = []
    for name, own in named.items():
        answers = predict(Disambiguator(inventory=own), instances)
        part = list(compress(instances, kept)), list(compress(answers, kept))
        scores = [score(*pair).f1 for pair in ((instances, answers), part)]
        rows.append([name, *(f"{100 * f1:.2f}" for f1 in scores)])
    header = ["F1", f"ALL ({len(instances):,})", f"those in both wordnets ({sum(kept):,})"]
    publish(args, PAGE, "all-words", table(header, rows))


def fields(args, data: Data):
    """Tag a sample of each word's uses. The answers go to a file, to be read."""
    tagger = Disambiguator(inventory=["wordnet", COMPUTING])
    added = set(load_inventory(COMPUTING).sense_table["key"].to_pylist())
    manuals = [
        *(args.manuals / "python3.11/html/_sources").rglob("*.txt"),
        *(args.manuals / "git-doc").glob("*.txt"),
    ]
    paragraphs = (p for file in sorted(manuals) for p in file.read_text("utf-8").split("\n\n"))
    # Paragraphs of prose: no code, table or directive.
    prose = [" ".join(p.split()) for p in paragraphs if re.fullmatch(r"\s*[A-Z][^=|$>]+\.\s*", p)]
    news = list(records_of(sorted(data.folder.glob("corpora/news-2011/*")) + data.news[:2]))
    rows, answers = [], [("corpus", "word", "computing", "gloss", "text")]
    for lemma, forms in WORDS.items():
        rows.append(row := [f"`{lemma}`"])
        for name, texts in (("manuals", prose), ("news", news)):
            pattern = re.compile(rf"(?<![\w`/.:-]){forms}(?![\w`/:-])", re.IGNORECASE)
            uses = sorted({text for text in texts if pattern.search(text)})
            uses = random.Random(0).sample(uses, min(SAMPLE, len(uses)))
            for text, tagged in zip(uses, tagger.tag_many(uses), strict=True):
                start, end = pattern.search(text).span()
                word = next((w for w in tagged.words if w.start <= start < w.end), None)
                quote = f"{text[:start][-70:]}[{text[start:end]}]{text[end:][:70]}"
                is_added = bool(word and word.sense in added)
                answers.append((name, lemma, is_added, word and word.gloss, quote))
            row.append(f"{sum(a[2] for a in answers[-len(uses) :])} of {len(uses)}")
    print(f"Wrote {write_rows(data.work / 'computing-answers.csv', answers)}")
    header = ["given the computing sense", "Python's and Git's manuals", "news"]
    publish(args, PAGE, "fields", table(header, rows))


def large(args, data: Data):
    """Load a glossary made of WordNet's words and glosses, and tag one sentence with it."""
    wordnet, rng = load_inventory(), random.Random(0)
    lemmas = [name[:-2].replace("_", " ") for name in wordnet.names]
    glosses = wordnet.concept_table["definition"].to_pylist()
    terms = lemmas + [" ".join(rng.sample(lemmas, 2)) for _ in lemmas]
    stamp = time.time_ns()  # so that the cache does not hold it
    rows = [(rng.choice(terms), f"{rng.choice(glosses)} ({n})") for n in range(LARGE - 1)]
    path = write_rows(data.work / "large.csv", [("Term", "Definition"), ("bank", stamp), *rows])
    seconds = []
    for _ in range(2):
        start = time.perf_counter()
        run(WSD, "tag", "--text", "The bank raised its rates.", "--inventory", path)
        seconds.append(f"{time.perf_counter() - start:.0f} s")
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20
    header = ["senses", "first `wsd tag --text`", "later ones", "peak memory"]
    publish(args, PAGE, "large", table(header, [[f"{LARGE:,}", *seconds, f"{peak:.1f} GB"]]))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (levels, all_words, fields, large)}
    parser = arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument(
        "--manuals",
        type=Path,
        default=Path("/usr/share/doc"),
        help="where Debian's python3.11-doc and git-doc are",
    )
    args = parser.parse_args()
    for name in args.only:
        parts[name](args, data_of(args))
