"""The one way in which a command writes a file that the user named."""

import glob
import os
import shutil
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from wsd_lib.errors import InputError
from wsd_lib.store.store import OWN_NAMES, Store
from wsd_lib.support.files import replacing
from wsd_lib.support.storage import is_remote, local_path, open_path

# Any other argument that names a file is an input, so a new option is safe without being listed.
_OUTPUTS = ("out", "summary", "predictions")


@contextmanager
def writing_output(path: Path, args: Namespace) -> Iterator[Path]:
    """Yield a draft, whose name ends as `path` does. If all goes well, `path` gets its content."""
    check_output(path, args)
    if not path.exists() or (path.is_file() and path.stat().st_nlink == 1 and not is_stream(path)):
        with replacing(path) as draft:
            yield draft
        return
    # Renaming would replace a pipe or /dev/stdout itself, and part a file from its hard links.
    with TemporaryDirectory() as scratch:
        yield (draft := Path(scratch, path.name))
        with draft.open("rb") as content, path.open("ab" if is_stream(path) else "wb") as target:
            shutil.copyfileobj(content, target)


def is_stream(path: Path) -> bool:
    """Return whether this is a name such as /dev/stdout, whatever that leads to."""
    return path.absolute().parent in (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))


def check_output(path: Path, args: Namespace) -> None:
    """Refuse a folder, a store's file, and an input of this command or of a store that it names."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    place = path.resolve()
    # The store that `--out` names may not exist yet.
    coming = [local_path(out).resolve() for out in _values(args, "out") if not is_remote(out)]
    for spelled in (place, path.parent.resolve() / path.name):
        for folder in spelled.parents:
            is_own = spelled.relative_to(folder).parts[0] in OWN_NAMES
            if is_own and (folder in coming or (folder / "store.json").is_file()):
                raise InputError(f"{path} belongs to the store {folder}. Write to another file.")
    for corpus in _values(args, "corpus"):
        is_inside = not is_remote(corpus) and local_path(corpus).resolve() in place.parents
        if is_inside and not any(store in place.parents for store in coming):
            raise InputError(f"{path} is in the corpus {corpus}. Write to another folder.")
    if path.is_file() and (reader := _reader_of(path, args)):
        raise InputError(f"{path} is an input of {reader}. Write to another file.")


def check_sheet(path: Path, args: Namespace) -> None:
    """Like `check_output`, for CSV: under a workbook's name, a spreadsheet would not open it."""
    check_output(path, args)
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise InputError(f"{path} would be no workbook. Name a .csv file, which opens as one.")


def _reader_of(path: Path, args: Namespace) -> str | None:
    """Return what depends on this file, if anything does."""
    given = _values(args, *(name for name in vars(args) if name not in _OUTPUTS))
    files = [local_path(name) for name in given if not is_remote(name)]
    for pattern in _values(args, "corpus"):
        matches = glob.glob(str(local_path(pattern)), recursive=True, include_hidden=True)  # noqa: PTH207
        files += [found for match in map(Path, matches) for found in (match, *match.rglob("*"))]
    if getattr(args, "file", "") in (None, "-"):
        files.append(Path("/dev/stdin"))
    if any(_is_same(path, file) for file in files):
        return "this command"
    for location in _values(args, "store", "rules", "out"):
        if is_remote(location) and "conf" in args:
            continue  # only Spark has the settings to reach it
        with suppress(InputError, OSError):  # the command itself says what is wrong with its store
            store = Store(open_path(location.removesuffix("rules.parquet") or "."))
            if _was_mined_from(store, path):
                return f"the store {store.root}"
    return None


def _was_mined_from(store: Store, path: Path) -> bool:
    runs = store.runs().values()
    names = {n for r in runs for n in (*r.files, *r.option_files, *r.inventory.origins)}
    copies = {str(copy): copy for run in runs for copy in store.inventories.copies(run.inventory)}
    return any(_is_same(path, Path(name)) for name in names) or any(
        copy.size() == path.stat().st_size and copy.read_bytes() == path.read_bytes()
        for copy in copies.values()
    )


def _values(args: Namespace, *names: str) -> list[str]:
    values = [getattr(args, name, None) for name in names]
    listed = [one for value in values for one in (value if isinstance(value, list) else [value])]
    return [os.fspath(value) for value in listed if isinstance(value, str | Path)]


def _is_same(path: Path, other: Path) -> bool:
    with suppress(OSError, ValueError):  # most arguments are no file's name
        return path.samefile(other)
    return False
