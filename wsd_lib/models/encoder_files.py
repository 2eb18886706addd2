"""Transformer encoders from Hugging Face, as a folder with an ONNX graph and a tokenizer."""

import shutil
from pathlib import Path

from wsd_lib.models.cache import cached, slug
from wsd_lib.models.encoder_layout import IDENTITY, MODEL, ORIGIN, SOURCES, TOKENIZER, WEIGHTS
from wsd_lib.models.hub import fetched_encoder, incomplete
from wsd_lib.models.sessions import has_gpu
from wsd_lib.support.files import digest, stamp


def encoder_folder(name: str, layers: Path | None = None) -> Path:
    """Return the prepared form of a model on Hugging Face, or of a local copy of one.

    A student's `layers` replace the model's own. It is int8 unless there is a GPU, where ONNX
    Runtime has no fast int8 products.
    """
    quantised = not has_gpu()
    source = stamp(Path(name)) if Path(name).is_dir() else slug(name)
    entry = f"encoders/{source}-{'int8' if quantised else 'float'}"
    entry += f"-{digest(layers)}" if layers else ""
    return cached(entry, lambda folder: _prepare(name, folder, quantised, layers))


def published_folder(name: str) -> Path:
    """Return the folder with a model's files as they were published."""
    source = Path(name) if Path(name).is_dir() else fetched_encoder(name)
    if missing := [file for file in SOURCES if not (source / file).is_file()]:
        raise incomplete(name, missing)
    return source


def _prepare(name: str, folder: Path, quantised: bool, layers: Path | None) -> None:
    from wsd_lib.models.transformer_graph import write_graph

    folder.mkdir()
    source = published_folder(name)
    shutil.copy(source / TOKENIZER, folder)
    write_graph(source, folder / MODEL, quantised, layers)
    (folder / ORIGIN).write_text(digest(source / WEIGHTS))
    (folder / IDENTITY).write_text(digest(folder / MODEL, folder / TOKENIZER))
