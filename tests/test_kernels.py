"""No result depends on its batch, whichever kernel OpenBLAS takes when a process starts."""

import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pyarrow as pa
import pytest
from helpers import SENTENCES, label, scores_of, sorted_rows, varied_corpus

from wsd_lib import Disambiguator
from wsd_lib.mining.labelling import RecordLabeller
from wsd_lib.rules.schemas import take_tallies

CPU = Path("/proc/cpuinfo")
HAS_AVX2 = CPU.exists() and " avx2 " in CPU.read_text()


def in_every_batching(work, texts):
    """Return what `work` gives for all texts at once, backwards, in threes and one by one."""
    batchings = [[texts], [texts[::-1]]]
    batchings += [[texts[at : at + size] for at in range(0, len(texts), size)] for size in (3, 1)]
    return [list(map(work, batches)) for batches in batchings]


def check_tagging(tagger):
    def results(texts):
        scores = scores_of(tagger, texts)
        assert all(own.any() for own in scores)
        answers = (tagged.words for tagged in tagger.tag_many(texts, explain=True))
        return zip(texts, zip((own.tolist() for own in scores), answers, strict=True), strict=True)

    texts = [*SENTENCES[::4], " ".join(SENTENCES[:3])]
    whole, *others = (
        dict(pair for batch in batches for pair in batch)
        for batches in in_every_batching(results, texts)
    )
    assert len(whole) == len(texts) and all(other == whole for other in others)


def check_mining(tagger):
    texts = [*SENTENCES[:8], *varied_corpus(16)]
    builder = label(texts[:1], tagger.inventory, tagger.settings)[2]
    miner = RecordLabeller(tagger.inventory, tagger.settings, None)

    def labelled(batch):
        return pa.concat_tables(miner.label(("a", text) for text in batch))

    def results(tables):
        occurrences = take_tallies(pa.concat_tables(tables), Counter())
        return sorted(map(repr, occurrences.to_pylist())), sorted_rows(builder.build(occurrences))

    whole, *others = map(results, in_every_batching(labelled, texts))
    assert len(whole[1]) > 50 and all(other == whole for other in others)


@pytest.mark.parametrize(
    "kernel",
    [None, pytest.param("Haswell", marks=pytest.mark.skipif(not HAS_AVX2, reason="needs AVX2"))],
)
def test_scores_answers_and_tables_do_not_depend_on_the_batch(kernel):
    env = {name: value for name, value in os.environ.items() if name != "OPENBLAS_CORETYPE"}
    env |= {"OPENBLAS_VERBOSE": "2"} | ({"OPENBLAS_CORETYPE": kernel} if kernel else {})
    done = subprocess.run([sys.executable, __file__], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.split() == ["contextual", "hrwe"]
    assert not kernel or f"Core: {kernel}" in done.stderr


if __name__ == "__main__":
    from wsd_lib.support.runtime import claim_process

    claim_process()
    for name in ("contextual", "hrwe"):
        check_tagging(tagger := Disambiguator(labeller=name))
        check_mining(tagger)
        print(name)
