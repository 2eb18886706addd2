"""All that relies on how spaCy works inside. Check this file when spaCy's version changes."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

from wsd_lib.support.arrays import Floats
from wsd_lib.support.memo import memo
from wsd_lib.support.runtime import standing_in

FEATURES = ["NORM", "PREFIX", "SUFFIX", "SHAPE", "SPACY", "IS_SPACE"]
MAX_VOCABULARY = 150_000  # spaCy never forgets a word, so past this it is loaded anew
# spaCy would import these at once: PyTorch in seconds, and its own commands in a quarter of one.
_NEVER_USED = {"torch": None, "spacy.cli.info": SimpleNamespace(info=None)}


class Network(NamedTuple):
    """The parameters of a token encoder and its tagger."""

    tables: list[tuple[int, Floats]]  # a hash seed and embeddings for each of `FEATURES`
    maxouts: list[tuple[Floats, Floats]]  # weights and biases
    norms: list[tuple[Floats, Floats]]  # gains and biases
    output: tuple[Floats, Floats]


def has_known_architecture(nlp: Any) -> bool:
    """Return whether a pipeline is built like en_core_web_sm, whatever its weights."""
    if not {"tok2vec", "tagger", "parser"} <= set(nlp.pipe_names):
        return False
    config = nlp.config.interpolate()
    models = {name: config["components"][name]["model"] for name in ("tok2vec", "tagger", "parser")}
    embed, encode = (models["tok2vec"].get(part, {}) for part in ("embed", "encode"))
    return (
        config["nlp"]["tokenizer"]["@tokenizers"] == "spacy.Tokenizer.v1"
        and embed.get("@architectures") == "spacy.MultiHashEmbed.v2"
        and (list(embed["attrs"]), embed["include_static_vectors"]) == (FEATURES, False)
        and encode.get("@architectures") == "spacy.MaxoutWindowEncoder.v2"
        and (encode["depth"], encode["window_size"]) == (4, 1)
        and all(
            models[name].get("tok2vec", {}).get("@architectures") == "spacy.Tok2VecListener.v1"
            for name in ("tagger", "parser")
        )
        and {"NN", "VBZ"} <= set(nlp.pipe_labels["tagger"])
    )


def network_of(nlp: Any) -> Network:
    """Return the parameters of a pipeline that `has_known_architecture`."""
    layers = list(nlp.get_pipe("tok2vec").model.walk(order="dfs_pre"))
    tables, maxouts, norms = (
        [layer for layer in layers if layer.name == name]
        for name in ("hashembed", "maxout", "layernorm")
    )
    output = nlp.get_pipe("tagger").model.get_ref("softmax")
    return Network(
        [(table.attrs["seed"], table.get_param("E")) for table in tables],
        [(layer.get_param("W"), layer.get_param("b")) for layer in maxouts],
        [(layer.get_param("G"), layer.get_param("b")) for layer in norms],
        (output.get_param("W"), output.get_param("b")),
    )


def refine_tokenizer(nlp: Any, whole: Sequence[str], infix: str) -> None:
    """Have spaCy's own tokenizer keep these texts whole, and also split at this pattern."""
    tokenizer = nlp.tokenizer
    if getattr(tokenizer, "infix_finditer", None):
        pattern = tokenizer.infix_finditer.__self__.pattern
        tokenizer.infix_finditer = re.compile(f"{pattern}|{infix}").finditer
        for text in whole:
            tokenizer.add_special_case(text, [{"ORTH": text}])


class BareParser:
    """spaCy's tokenizer and dependency parser, for token vectors that are made elsewhere."""

    def __init__(
        self, folder: Path, unused: Sequence[str], multiply: Callable[[Floats, Floats], Floats]
    ) -> None:
        with standing_in(_NEVER_USED):
            import spacy
            from spacy.attrs import IDS

        # The stored tokenizer replaces whichever is made first, so spare making the language's.
        spacy.util.registry.tokenizers.register("wsd.Empty.v1", func=_empty_tokenizer)
        config = {"nlp": {"tokenizer": {"@tokenizers": "wsd.Empty.v1"}}}
        # Nor are the strings of its training text needed, since a string's number is its hash.
        nlp: Any = spacy.load(folder, exclude=[*unused, "strings"], config=config)
        self.tokenize, self.vocab, self._pipes = nlp.tokenizer, nlp.vocab, dict(nlp.pipeline)
        self.tokenize.max_cache_size = MAX_VOCABULARY
        self.string: Callable[[int], str] = memo(nlp.vocab.strings.__getitem__)  # by its hash
        self.attributes = [IDS[name] for name in ("ORTH", *FEATURES)]
        self.arcs = [IDS["HEAD"], IDS["DEP"]]
        # Each new word would otherwise get some twenty attributes that nothing reads.
        getters = nlp.vocab.lex_attr_getters
        nlp.vocab.lex_attr_getters = {n: getters[n] for n in self.attributes if n in getters}
        ops = _ops_with(multiply)
        for layer in (layer for pipe in self._pipes.values() for layer in pipe.model.walk()):
            layer.ops = ops
        self.hash_rows = ops.hash

    def parse(self, docs: Sequence[Any], vectors: Sequence[Floats]) -> None:
        """Give the documents their dependencies, from each one's token vectors."""
        for doc, own in zip(docs, vectors, strict=True):
            doc.tensor = own  # where a parser looks that listens to a missing encoder
        parser = self._pipes["parser"]
        parser.set_annotations(docs, parser.predict(docs))


def extension_key(name: str, start: int) -> tuple[str, str, int, None]:
    """Return where `doc.user_data` keeps a token's extension; `token._` costs ten times as much."""
    return "._.", name, start, None


def _ops_with(multiply: Callable[[Floats, Floats], Floats]) -> Any:
    """Return Thinc's operations, with the matrix product replaced.

    The parser's inner loop still calls BLIS, which adds up every row in the same order.
    """
    from thinc.api import NumpyOps

    def gemm(_: Any, x: Floats, y: Floats, out: Any = None, trans2: bool = False) -> Floats:
        product = multiply(x, y.T if trans2 else y)
        if out is not None:
            out[:] = product
        return product if out is None else out

    return type("SteadyOps", (NumpyOps,), {"gemm": gemm})()


def _empty_tokenizer() -> Any:
    from spacy.tokenizer import Tokenizer

    return lambda nlp: Tokenizer(nlp.vocab)
