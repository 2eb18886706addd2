"""Pins and hashes, against a mirror on this machine."""

import hashlib
import io
import shutil
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import nltk
import numpy as np
import pytest
from helpers import write
from huggingface_hub import constants
from pyarrow import fs

from wsd_lib.errors import InputError, WsdError
from wsd_lib.inventory.wordnet import nltk_reader
from wsd_lib.labellers.contextual import adaptor
from wsd_lib.models import conda, nltk_data, pins
from wsd_lib.models.cache import cache_folder
from wsd_lib.models.encoder_layout import SOURCES, WEIGHTS
from wsd_lib.models.hub import fetched_encoder
from wsd_lib.models.spacy_models import spacy_model
from wsd_lib.settings import resolve_settings
from wsd_lib.support.files import digest
from wsd_lib.support.storage.remote import RemotePath

NAME, COMMIT = "maker/model", "c0" * 20


def sha256(content):
    return hashlib.sha256(content).hexdigest()


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """Stand in for Hugging Face and conda-forge, with an empty cache. `files` is by URL path."""
    files, requests, cuts = {}, [], []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append((self.path, self.headers["User-Agent"]))
            content = files.get(self.path, b"")
            self.send_response(200 if content else 404)
            headers = {"Content-Length": len(content), "ETag": sha256(content)}
            headers |= {"X-Repo-Commit": "f" * 40} if content else {"X-Error-Code": "EntryNotFound"}
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(files.get(self.path, b"")[: cuts.pop() if cuts else None])

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setenv("HF_TOKEN", "none")
        monkeypatch.setenv("CONDA_CHANNEL_ALIAS", url)
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        hashes = {file: sha256(f"pinned {file}".encode()) for file in SOURCES}
        monkeypatch.setitem(pins.ENCODERS, NAME, pins.Revision(COMMIT, hashes))
        yield SimpleNamespace(files=files, requests=requests, cuts=cuts, url=url)
        server.shutdown()


def publish(mirror, revision, state, name=NAME):
    for file in SOURCES:
        mirror.files[f"/{name}/resolve/{revision}/{file}"] = f"{state} {file}".encode()


def weights_of(name):
    return (fetched_encoder(name) / WEIGHTS).read_text()


def test_the_pinned_revision_is_fetched_once_although_main_has_moved(mirror):
    publish(mirror, COMMIT, "pinned"), publish(mirror, "main", "saved again")
    assert weights_of(NAME) == f"pinned {WEIGHTS}"
    for path, agent in mirror.requests:
        assert COMMIT in path and "torch" not in agent and "agent" not in agent
    mirror.files.clear()
    assert weights_of(NAME) == f"pinned {WEIGHTS}"


def test_a_mirror_of_main_alone_serves_if_its_bytes_are_the_pinned_ones(mirror):
    publish(mirror, "main", "saved again")
    with pytest.raises(WsdError, match="its hash differs"):
        fetched_encoder(NAME)
    publish(mirror, "main", "pinned")
    assert weights_of(NAME) == f"pinned {WEIGHTS}"


def test_a_model_with_no_pin_is_taken_as_it_is_if_it_is_complete(mirror):
    with pytest.raises(InputError, match=r"other/model has no config\.json"):
        fetched_encoder("other/model")
    publish(mirror, "main", "any", "other/model")
    assert weights_of("other/model") == f"any {WEIGHTS}"


@pytest.mark.parametrize("timeout", ["HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"])
def test_a_timeout_that_means_never_does_not_stop_the_download(timeout, mirror, monkeypatch):
    monkeypatch.setattr(constants, timeout, 10**9)
    publish(mirror, COMMIT, "pinned")
    assert weights_of(NAME) == f"pinned {WEIGHTS}"


def test_offline_the_model_comes_from_the_cache_of_hugging_face(mirror, tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(WsdError, match="Could not fetch the encoder"):
        fetched_encoder(NAME)
    (snapshot := tmp_path / "hub/models--maker--model/snapshots" / COMMIT).mkdir(parents=True)
    for file in SOURCES:
        (snapshot / file).write_text(f"pinned {file}")
    assert weights_of(NAME) == f"pinned {WEIGHTS}" and not mirror.requests


@pytest.mark.parametrize("preset", ["default", "accurate"])
def test_the_shipped_weights_belong_to_the_pinned_encoders(preset):
    pinned = pins.ENCODERS[resolve_settings(preset).labeller.encoder].files[WEIGHTS]
    origin = sha256(bytes.fromhex(pinned))[:24]  # what `digest` gives for a file with that hash
    file = adaptor.adaptor_file(SimpleNamespace(origin=origin))
    assert adaptor.layers_file(file).exists() == (preset == "default")
    assert all(np.isfinite(array).all() for array in adaptor.load_weights(file).values())


def package(mirror, files):
    """Publish an archive on the mirror's conda-forge, and return its pin."""
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:bz2") as archive:
        for name, content in files.items():
            (member := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(member, io.BytesIO(content))
    content = mirror.files["/conda-forge/noarch/data-1-0.tar.bz2"] = packed.getvalue()
    return pins.Package("noarch", "data-1-0.tar.bz2", len(content), sha256(content))


def test_a_spacy_pipeline_is_checked_and_then_kept(mirror, monkeypatch):
    def config():
        with spacy_model("en_core_web_xs") as folder:
            return (folder / "config.cfg").read_text()

    pin = package(mirror, {"site-packages/model/config.cfg": b"pinned"})
    right = dict(mirror.files)
    monkeypatch.setitem(pins.SPACY_MODELS, "en_core_web_xs", pin)
    package(mirror, {"site-packages/model/config.cfg": b"altered"})
    with pytest.raises(WsdError, match="its hash differs"):
        config()
    mirror.files.clear()
    with pytest.raises(WsdError, match="Could not fetch data-1-0 from conda-forge"):
        config()
    mirror.files.update(right)
    assert config() == "pinned"
    mirror.files.clear()
    assert config() == "pinned"


@pytest.mark.parametrize("setting", ["channel_alias: {}", "custom_channels:\n  conda-forge: {}/"])
def test_a_download_from_condas_own_mirror_is_tried_again(setting, mirror, tmp_path, monkeypatch):
    monkeypatch.setenv("CONDARC", str(write(tmp_path / "rc", setting.format(mirror.url))))
    monkeypatch.delenv("CONDA_CHANNEL_ALIAS")
    assert conda._channel().base_url.startswith(mirror.url)
    pin = package(mirror, {"data": b"pinned"})
    mirror.cuts += [10, 20]
    with conda.downloaded(pin, tmp_path) as archive:
        assert archive.stat().st_size == pin.size and len(mirror.requests) == 3


@pytest.mark.parametrize("form", ["zip", "shared folder"])
def test_wordnet_comes_from_nltk_data_in_the_forms_that_it_has(form, tmp_path, monkeypatch):
    own = shutil.copytree(nltk_data.nltk_package("wordnet"), tmp_path / "data/corpora/wordnet")
    if form == "zip":
        shutil.make_archive(own, "zip", own.parent, own.name)
        shutil.rmtree(own)
    for path in (tmp_path / "data").rglob("*"):
        path.chmod(0o775)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path / "data")])
    monkeypatch.setattr(nltk_data, "_fetch", None)
    assert nltk_reader.__wrapped__().synset("otter.n.02").lemma_names() == ["otter"]
    write(own.with_suffix(".zip") if form == "zip" else own / "index.noun", "changed")
    with pytest.raises(InputError, match="is damaged" if form == "zip" else "chmod -R go-w"):
        nltk_data.nltk_package("wordnet")


def test_a_remote_file_that_is_replaced_as_it_is_opened_comes_whole(tmp_path):
    table, local = write(tmp_path / "table", "old"), fs.LocalFileSystem()

    def open_then_replace(path):
        file = local.open_input_file(path)  # which notes the size, as a HEAD request does
        write(table, "new, and longer")
        return file

    system = SimpleNamespace(open_input_file=open_then_replace, get_file_info=local.get_file_info)
    assert RemotePath(system, "s3://", str(table)).read_bytes() == b"new, and longer\n"


@pytest.mark.parametrize(
    ("left_by_release", "at_nltk", "asked"),
    [
        ("pinned", "pinned", []),
        ("cut", "pinned", ["nltk"]),
        ("cut", "saved again", ["nltk", "conda"]),
    ],
)
def test_nltk_data_comes_from_the_first_source_that_has_the_pinned_bytes(
    left_by_release, at_nltk, asked, mirror, tmp_path, monkeypatch
):
    place, sources = "corpora/wordnet", []

    def download(name, folder, **_):
        sources.append("nltk")
        write(tmp_path / folder / place / "data", at_nltk)

    pin = package(mirror, {f"lib/nltk_data/{place}/data": b"pinned\n"})
    monkeypatch.setattr(nltk_data, "NLTK_ARCHIVE", pin)
    monkeypatch.setattr(nltk_data, "NLTK_FOLDERS", {place: digest(write(tmp_path / "x", "pinned"))})
    monkeypatch.setattr(nltk, "download", download)
    monkeypatch.setattr(nltk.data, "path", [str(cache_folder() / "nltk_data")])
    write(cache_folder() / "nltk_data" / place / "data", left_by_release)
    assert (nltk_data.nltk_package("wordnet") / "data").read_text() == "pinned\n"
    assert sources + ["conda"] * len(mirror.requests) == asked
