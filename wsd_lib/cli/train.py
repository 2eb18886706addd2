"""`wsd train`."""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from importlib.util import find_spec

from wsd_lib.cli.main import main
from wsd_lib.cli.options import reading_of
from wsd_lib.cli.outputs import writing_output
from wsd_lib.corpus.layouts import read_corpus
from wsd_lib.corpus.sources import list_files
from wsd_lib.errors import InputError, WsdError
from wsd_lib.inventory import load_inventory
from wsd_lib.labellers.embeddings import WordVectors
from wsd_lib.labellers.gloss_model import GlossModel, trained_folder
from wsd_lib.settings import resolve_settings
from wsd_lib.store.corrections import lexicon_of
from wsd_lib.support.storage import open_path


def gloss_model(args: Namespace) -> None:
    """Train SGM or MGM, and write WordNet's sense vectors."""
    _require_torch()
    from wsd_lib.training.gloss_models import Trainer

    settings, wordnet = resolve_settings(args.config, args.model), load_inventory()
    lexicon = lexicon_of(settings)
    word_vectors = WordVectors(settings.labeller.vectors, lexicon)
    trainer = Trainer(wordnet, word_vectors, args.model == "mgm", args.epochs, args.seed)
    trainer.train(trained_folder(args.model, word_vectors))
    GlossModel(wordnet, lexicon, settings.labeller).prepare(range(len(wordnet.names)))
    loss = min(validation for _, validation in trainer.history)
    print(
        f"Trained {args.model} to a validation loss of {loss:.3f}. "
        f"Use it with --labeller {args.model}"
    )


def vectors(args: Namespace) -> None:
    """Train word vectors."""
    from wsd_lib.training.word_vectors import SUFFIXES, train_vectors

    if args.out.suffix not in SUFFIXES:
        raise InputError(
            f"Cannot write vectors to {args.out}. End its name in {', '.join(SUFFIXES)}."
        )
    files = list_files(map(open_path, args.corpus))

    def records() -> Iterator[str]:
        for file in files:
            with file.fetched() as path:
                yield from read_corpus(path, str(file), reading_of(args), Counter())

    with writing_output(args.out, args) as draft:
        words = train_vectors(
            records(), draft, args.method, args.size, args.epochs, args.min_count, args.seed
        )
    print(f"Wrote {words:,} vectors. To use them, put this in a --config file:")
    print(f"[labeller]\nvectors = '{args.out.resolve()}'")


def weights(args: Namespace) -> None:
    """Make the weights that ship with the product again, in another folder."""
    _require_torch()
    from wsd_lib.training.data import DataFolder
    from wsd_lib.training.shipped import make_weights
    from wsd_lib.training.shipped.job import Job

    make_weights(Job(DataFolder(args.data), args.out, args.work, run_command), args.only)
    print(f"Wrote {args.out}. To ship its files, copy them to wsd_lib/labellers/weights,")
    print("and those of its folder english to wsd_lib/text/english.")


def run_command(*words: object) -> None:
    """Run a command in this process, which is the one that has the new weights."""
    if main(list(map(str, words))):
        raise WsdError(f"`wsd {words[0]}` failed, as it says above. Finished steps are kept.")


def _require_torch() -> None:
    if find_spec("torch") is None:
        raise WsdError(
            "Training needs PyTorch. In the project's folder, run: pip install '.[torch]'"
        )
