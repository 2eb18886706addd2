"""Fetching encoders from Hugging Face, or from the mirror that `HF_ENDPOINT` names."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from wsd_lib.errors import InputError, WsdError
from wsd_lib.models.cache import kept, slug
from wsd_lib.models.encoder_layout import SOURCES
from wsd_lib.models.pins import ENCODERS, sha256
from wsd_lib.support.progress import log

MAIN = "main"
LONGEST_WAIT = 24 * 3600  # seconds; a timeout of 25 days overflows in the hub's HTTP library


def fetched_encoder(name: str) -> Path:
    """Return a folder with a model's `SOURCES`. One with no pin stays as it was first fetched."""
    revision = ENCODERS[name].revision if name in ENCODERS else MAIN
    return kept(f"downloads/{slug(name)}-{revision[:12]}", lambda folder: _fetch(name, folder))


def incomplete(name: str, missing: list[str]) -> InputError:
    """Return the error for a model that lacks some of its `SOURCES`."""
    return InputError(
        f"The encoder {name} has no {' or '.join(missing)}. Name a Hugging Face model that "
        "has, such as sentence-transformers/all-MiniLM-L12-v2."
    )


def _fetch(name: str, folder: Path) -> None:
    from huggingface_hub import constants

    constants.HF_HUB_DISABLE_TELEMETRY = True  # in case the program imported it before us
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, LONGEST_WAIT)
    constants.HF_HUB_DOWNLOAD_TIMEOUT = min(constants.HF_HUB_DOWNLOAD_TIMEOUT, LONGEST_WAIT)
    log.info("Fetching the encoder %s from Hugging Face", name)
    pin = ENCODERS.get(name)
    folder.mkdir()
    with TemporaryDirectory(dir=folder) as scratch:
        for file in SOURCES:
            # A mirror may serve the main branch alone, and the hash tells whether that will do.
            for copy in _copies(name, file, [pin.revision, MAIN] if pin else [MAIN], scratch):
                if pin is None or sha256(copy) == pin.files[file]:
                    shutil.copyfile(copy, folder / file)
                    break
            else:
                raise WsdError(
                    f"The {file} that was fetched for the encoder {name} is not the one that this "
                    "release was made with: its hash differs. Try again, or check HF_ENDPOINT."
                )


def _copies(name: str, file: str, revisions: list[str], scratch: str) -> Iterator[Path]:
    """Yield the file as each revision has it: from Hugging Face's own cache, then downloaded."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

    for revision in revisions:
        if isinstance(found := try_to_load_from_cache(name, file, revision=revision), str):
            yield Path(found)
    for revision in revisions:
        try:
            yield Path(hf_hub_download(name, file, revision=revision, local_dir=scratch))
        except Exception as error:  # the hub's client passes on those of its HTTP library
            if revision != MAIN:
                continue
            if isinstance(error, EntryNotFoundError) and not isinstance(
                error, LocalEntryNotFoundError
            ):
                raise incomplete(name, [file]) from None
            cause = str(error).partition("\n")[0]
            raise WsdError(
                f"Could not fetch the encoder {name}: {cause} Check the name and the network, or "
                "set labeller.encoder to a folder that holds the model."
            ) from error
