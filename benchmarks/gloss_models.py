"""Train SGM and MGM, and write Table 1 of Wang and others (2020)."""

import time

from accuracy import F1_HEADER, f1_row, first_sense, without_prior
from common import WSD, arguments, data_of, publish, run, table

from wsd_lib import Disambiguator
from wsd_lib.evaluation.predicting import predict

# ALL, then by data set. Our copy of the paper lacks SE3.
PAPER = {"sgm": (67.7, 68.6, "", 57.6, 67.1, 74.2), "mgm": (68.2, 69.5, "", 58.2, 67.6, 73.6)}

if __name__ == "__main__":
    args = arguments(__doc__).parse_args()
    instances = data_of(args).all_words("ALL")
    rows = [f1_row("first sense", instances, first_sense(instances, "wordnet"))]
    for name in PAPER:
        began = time.perf_counter()
        print(run(WSD, "train", name), f"{time.perf_counter() - began:.0f} seconds")
    for note, config in (("", "default"), (", without frequency", without_prior("default"))):
        for name, paper in PAPER.items():
            tagger = Disambiguator(labeller=name, config=config)
            rows.append(f1_row(name.upper() + note, instances, predict(tagger, instances)))
            rows += [[f"*{name.upper()} in the paper*", *paper, *[""] * 4]] * (not note)
        # The same contexts and weights, against each gloss's mean word vector.
        tagger.labeller.sense_vectors = Disambiguator(labeller="basile").labeller.sense_vectors
        rows.append(f1_row(f"plain averages{note}", instances, predict(tagger, instances)))
    publish(args, "papers.md", "table-1", table(F1_HEADER, rows))
