"""Where the steps read and write."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec.structs import replace

from wsd_lib.labellers import calibration
from wsd_lib.labellers.calibration import Calibration
from wsd_lib.labellers.contextual import adaptor
from wsd_lib.support.files import replacing
from wsd_lib.training.data import DataFolder

# By preset: the name of its file of weights, and of its calibration.
ADAPTORS = {"default": "all-MiniLM-L6-v2-student", "accurate": "all-mpnet-base-v2"}
CALIBRATION = "calibration.json"


@dataclass(frozen=True)
class Job:
    """`out` gets the weights, and `work` keeps what a second run need not make again."""

    data: DataFolder
    out: Path
    work: Path
    wsd: Callable[..., None]  # runs another of the product's commands, in this process
    wordnet: str | Path = "wordnet"

    @property
    def english(self) -> Path:
        """The folder in `out` for the files that ship in text/english."""
        return self.out / "english"

    @contextmanager
    def running(self) -> Iterator[None]:
        """Have the product read its weights from `out`, which starts as a copy of its own."""
        installed = adaptor.WEIGHTS, calibration.FILE
        for folder in (self.out, self.work):
            folder.mkdir(parents=True, exist_ok=True)
        for file in adaptor.WEIGHTS.iterdir():
            if not (self.out / file.name).exists():
                with replacing(self.out / file.name) as draft:
                    shutil.copyfile(file, draft)
        _read_weights_from(self.out.resolve(), str(self.out.resolve() / CALIBRATION))
        try:
            yield
        finally:
            _read_weights_from(*installed)

    def update(self, name: str, **values: object) -> None:
        """Change some of one labeller's calibration."""
        file = self.out / CALIBRATION
        stored = msgspec.json.decode(file.read_bytes(), type=dict[str, Calibration])
        stored[name] = replace(stored[name], **values)
        lines = [f' "{key}": {msgspec.json.encode(own).decode()}' for key, own in stored.items()]
        with replacing(file) as draft:
            draft.write_text("{\n" + ",\n".join(lines) + "\n}\n")
        calibration.calibration_for.cache_clear()


def _read_weights_from(folder: Path, calibration_file: str) -> None:
    adaptor.WEIGHTS, calibration.FILE = folder, calibration_file
    calibration.calibration_for.cache_clear()
