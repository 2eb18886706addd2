"""Time glossaries, joined inventories, markup, documents, `learn`, `review` and `suggest`.

The text is the abstracts, on which no profile was taken. Each command runs on two sizes.
"""

import csv
import html
import json
import shutil
import sys
from functools import partial
from itertools import islice
from timeit import timeit

from common import WSD, arguments, data_of, publish, table
from timing import timed

from wsd_lib.corpus.prose import prose_of
from wsd_lib.support.sheets import write_sheet
from wsd_lib.training.data import records_of

PYTHON = """
import sys, wsd_lib
all(wsd_lib.Disambiguator(sys.argv[2]).tag_many(open(sys.argv[1])))
"""
LAYOUTS = {
    "txt": lambda texts: "".join(f"{text}\n" for text in texts),
    "jsonl": lambda texts: "".join(
        json.dumps({"text": f"<p>{html.escape(text).replace(' of ', ' <b>of</b> ')}</p>"}) + "\n"
        for text in texts
    ),
    "html": lambda texts: "".join(f"<h2>Abstract</h2><p>{html.escape(t)}</p>\n" for t in texts),
    "md": lambda texts: "".join(f"## Abstract\n\n{t.replace(' of ', ' *of* ')}\n\n" for t in texts),
}
UNCLOSED = ["<a ", "<!--", "[", "*a ", "`a ", "a.", "http://(", "<code>", "\n "]
MOST_SECONDS = 3  # for 50,000 of any of those in a row


def check_unclosed_markup():
    """Stop if reading any of it takes long, as it does when its time grows with the square."""
    for bit in UNCLOSED:
        text = "<b>x</b> *y* " + bit * 50_000
        if (seconds := timeit(partial(prose_of, text), number=1)) > MOST_SECONDS:
            raise SystemExit(f"A run of {bit!r} took {seconds:.1f} s to read.")


def main(args):
    check_unclosed_markup()
    data = data_of(args)
    folder, scratch = data.folder / "acronyms", data.work / "features"
    glossary = "--inventory", folder / "glossary.csv"
    store = data.store("acronyms", data.abstracts, *glossary)
    scratch.mkdir(exist_ok=True)

    def abstracts(count, layout="txt"):
        texts = (" ".join(text.split()) for text in islice(records_of(data.abstracts), count))
        (file := scratch / f"{count}.{layout}").write_text(LAYOUTS[layout](texts))
        return file

    def tag(*options, layout="txt"):
        return lambda n: [WSD, "tag", abstracts(n, layout), *options, "--format", "jsonl"]

    def learn(count):
        with (folder / "tune.csv").open() as file:
            header, *rows = csv.reader(file)
        write_sheet(scratch / "labels.csv", header, rows[:count])
        shutil.rmtree(scratch / "learned", ignore_errors=True)
        return [WSD, "learn", scratch / "labels.csv", "--out", scratch / "learned", *glossary]

    def from_store(command):
        def on(count):
            small = count < 56_000 and data.store("features/store", [abstracts(count)], *glossary)
            (out := scratch / "sheet.csv").unlink(missing_ok=True)
            return [WSD, command, small or store, "--out", out]

        return on

    rules, few, many = ("--rules", store), (100, 1000), (100, 3000)
    cases = {
        "`wsd tag`, a glossary": (tag(*glossary), many),
        "`wsd tag`, its store": (tag(*rules), many),
        "`wsd tag`, its store, `fast`": (tag(*rules, "--config", "fast"), many),
        "`tag_many`, its store": (
            lambda n: [sys.executable, "-c", PYTHON, abstracts(n), store],
            many,
        ),
        "`wsd tag`, its store, rows with markup": (tag(*rules, layout="jsonl"), many),
        "`wsd tag`, its store, one HTML document": (tag(*rules, layout="html"), many),
        "`wsd tag`, its store, one Markdown document": (tag(*rules, layout="md"), many),
        "`wsd tag`, WordNet": (tag(), few),
        "`wsd tag`, WordNet joined with the glossary": (
            tag("--inventory", "wordnet", *glossary),
            few,
        ),
        "`wsd learn`, of so many labels": (learn, few),
        "`wsd review`": (from_store("review"), (1000, 56_000)),
        "`wsd suggest`": (from_store("suggest"), (1000, 56_000)),
    }
    rows = []
    for name, (command, sizes) in cases.items():
        if name.startswith("`wsd tag`, WordNet"):
            timed(command(sizes[1]))  # encodes the glosses that this text needs
        runs = [timed(command(size))[0] for size in sizes]
        cells = (f"{size:,} in {run.seconds:.1f} s" for size, run in zip(sizes, runs, strict=True))
        rows.append([name, *cells, f"{runs[1].megabytes:,.0f}"])
        print(*rows[-1], file=sys.stderr)
    publish(args, "speed.md", "features", table(["", "few", "many", "largest process (MB)"], rows))


if __name__ == "__main__":
    main(arguments(__doc__).parse_args())
