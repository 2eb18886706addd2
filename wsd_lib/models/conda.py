"""Fetching pinned packages from conda-forge, with no conda installed."""

import asyncio
import os
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import rattler
import yaml
from rattler.networking import RetryMiddleware
from rattler.package_streaming import download_to_writer
from tqdm.utils import CallbackIOWrapper

from wsd_lib.errors import WsdError
from wsd_lib.models.cache import cache_folder
from wsd_lib.models.pins import Package, sha256
from wsd_lib.support.files import remove
from wsd_lib.support.progress import bar, log

CHANNEL = "conda-forge"
ATTEMPTS = 3


@contextmanager
def downloaded(package: Package, beside: Path) -> Iterator[Path]:
    """Yield a package's checked archive, in a new folder in `beside` that is deleted afterwards."""
    with TemporaryDirectory(dir=beside, prefix=".draft-") as scratch:
        archive = Path(scratch, package.file)
        _fetch(package.name, lambda: _download(package, archive))
        yield archive


def install(spec: str, prefix: Path) -> None:
    """Install `spec` and what it depends on into `prefix`. rattler checks each archive's hash."""
    with TemporaryDirectory(dir=prefix.parent, prefix=".draft-") as scratch:
        _fetch(spec.partition("[")[0], lambda: _install(spec, prefix, Path(scratch)))
    remove(prefix / "share" / "man")


def this_platform() -> str:
    """Return conda's name for this machine's system and processor."""
    return str(rattler.Subdir.current())


def _channel() -> rattler.Channel:
    """Return conda-forge, at the mirror that conda's own settings name."""
    mirror = os.environ.get("CONDA_CHANNEL_ALIAS")
    for file in (os.environ.get("CONDARC", ""), Path.home() / ".condarc", "/etc/conda/.condarc"):
        with suppress(OSError, yaml.YAMLError, AttributeError):
            settings = yaml.safe_load(Path(file).read_bytes())
            custom = (settings.get("custom_channels") or {}).get(CHANNEL)
            mirror = mirror or custom or settings.get("channel_alias")
    return rattler.Channel(f"{mirror.rstrip('/')}/{CHANNEL}" if mirror else CHANNEL)


def _fetch(name: str, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
    log.info("Fetching %s from %s", name, CHANNEL)
    # rattler repeats a request that fails, but not a download that breaks off.
    for _ in range(ATTEMPTS):
        # On a thread of its own, because a notebook's thread already runs an event loop.
        with ThreadPoolExecutor(1) as pool:
            if (error := pool.submit(asyncio.run, work()).exception()) is None:
                return
    raise WsdError(
        f"Could not fetch {name} from {CHANNEL}: {error}. Check the network and the mirror, or "
        f"run `wsd fetch` on another machine and copy its cache to {cache_folder()}."
    ) from error


async def _download(package: Package, archive: Path) -> None:
    url = f"{_channel().base_url}{package.platform}/{package.file}"
    with archive.open("wb") as file, bar("Downloading", package.size, "B") as progress:
        writer = CallbackIOWrapper(progress.update, file, "write")
        await download_to_writer(rattler.Client([RetryMiddleware()]), url, writer)
    if sha256(archive) != package.sha256:
        raise ValueError("it is damaged or altered: its hash differs")


async def _install(spec: str, prefix: Path, scratch: Path) -> None:
    records = await rattler.solve(
        [_channel()],
        [spec],
        gateway=rattler.Gateway(scratch / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=scratch / "packages")
