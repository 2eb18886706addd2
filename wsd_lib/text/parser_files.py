"""The parts of a spaCy pipeline that the product runs, prepared once in the cache."""

from pathlib import Path

import msgspec

from wsd_lib.errors import InputError
from wsd_lib.models.cache import cached
from wsd_lib.models.spacy_models import VERSION, spacy_model
from wsd_lib.support.files import digest, stamp
from wsd_lib.text import guessed_labels
from wsd_lib.text.english.function_words import WHOLE_TOKENS
from wsd_lib.text.english.word_lists import SOURCE, has_word_lists, write_word_lists

PIPELINE, GRAPH, LEXICON, ABOUT = "pipeline", "tagger.onnx", "lexicon.msgpack", "about.json"
INFIX = r"(?<=[A-Za-z])[(){}+](?=[A-Za-z])"  # Network(CNN), ASR+LLM

_NOT_NEEDED = frozenset(["ner", "lemmatizer", "senter", "wsd"])


class About(msgspec.Struct):
    """What a prepared folder holds."""

    identity: str
    unused: list[str]  # the components that were left out
    tables: list[tuple[int, int]] = []  # as `write_graph` returns them, if there is a graph
    tags: list[str] = []  # of the graph's outputs
    guesses: bool = False  # whether the graph also guesses labels

    @classmethod
    def of(cls, folder: Path) -> "About":
        """Read it from the folder."""
        return msgspec.json.decode((folder / ABOUT).read_bytes(), type=cls)


def parser_folder(name: str) -> Path:
    """Return the prepared form of a spaCy pipeline, given by name or as a folder."""
    entry = stamp(Path(name)) if Path(name).is_dir() else f"{name}-{VERSION}"
    entry += f"-{digest(guessed_labels.FILE)}"
    return cached(f"parsers/{entry}", lambda folder: _prepare(name, folder))


def _prepare(name: str, folder: Path) -> None:
    import spacy

    from wsd_lib.text.spacy_internals import has_known_architecture, refine_tokenizer
    from wsd_lib.text.tagger_graph import write_graph

    with spacy_model(name) as source:
        nlp = spacy.load(source, exclude=["wsd"])
        identity = digest(*sorted(source.glob("*/model")), *source.glob("*/patterns"))
    if not any(
        {"token.tag", "token.pos"} & {*nlp.get_pipe_meta(n).assigns} for n in nlp.pipe_names
    ):
        raise InputError(
            f"text.parser is {name}, which gives no parts of speech. "
            "Name a pipeline with a tagger or a morphologizer."
        )
    folder.mkdir()
    if has_word_lists(nlp):
        write_word_lists(nlp, folder / LEXICON)
    else:
        (folder / LEXICON).write_bytes((parser_folder(SOURCE) / LEXICON).read_bytes())
    about = About(identity, sorted(_NOT_NEEDED))
    if has_known_architecture(nlp):
        about.unused = sorted(set(nlp.component_names) - {"parser"})
        guesser = guessed_labels.layers_for(identity)
        about.tables = write_graph(nlp, folder / GRAPH, guesser)
        about.tags, about.guesses = nlp.pipe_labels["tagger"], bool(guesser)
    (folder / ABOUT).write_bytes(msgspec.json.encode(about))
    refine_tokenizer(nlp, WHOLE_TOKENS, INFIX)
    nlp.to_disk(folder / PIPELINE, exclude=about.unused)
