"""Files that appear whole or not at all: they are written beside their place, then renamed."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path
from typing import BinaryIO

from fxreel.errors import InputError, MachineError

AnyPath = str | os.PathLike[str]

_LOCK = ".lock"
_WRONG_PLACE = {
    *(errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOENT, errno.ENOTDIR, errno.EISDIR),
    *(errno.EEXIST, errno.ENAMETOOLONG, errno.ELOOP, errno.EINVAL),
}


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failure to write into an error that says whose fault it is."""
    try:
        yield
    except OSError as error:
        reason = f"{path}: cannot be written ({error.strerror or error})"
        if error.errno in _WRONG_PLACE:
            raise InputError(f"{reason}; choose a folder that you may write to") from error
        raise MachineError(f"{reason}; free some space or choose another disk") from error


def check_replaceable(path: Path) -> None:
    """Refuse a place that holds a folder or a device, which a rename would destroy or fail on."""
    if os.path.exists(path) and not os.path.isfile(path):
        raise InputError(f"{path}: exists and is not a plain file; choose another name")


def same_file(first: Path, second: Path) -> bool:
    try:
        return os.path.samefile(first, second)
    except OSError:
        return os.path.realpath(first) == os.path.realpath(second)


def check_not_input(output: Path, inputs: Iterable[Path]) -> None:
    if any(same_file(output, path) for path in inputs):
        raise InputError(f"{output}: is an input, which the output would replace; write elsewhere")


def free_place(path: Path, content: bytes, claimed: dict[Path, bytes]) -> Path:
    """Return this or a numbered name, whichever is free or holds this very content."""

    def serves(place: Path) -> bool:
        if place in claimed:
            return claimed[place] == content
        return not os.path.lexists(place) or (place.is_file() and place.read_bytes() == content)

    numbered = (path.with_stem(f"{path.stem}_{number}") for number in count(2))
    return next(filter(serves, chain([path], numbered)))


def _try_to_lock(file: BinaryIO) -> bool:
    with suppress(ImportError, OSError):  # Windows and some network disks have no such locks
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True
    return False


def _sweep(folder: Path) -> None:
    """Remove the stages of processes that were killed: those whose lock was taken, and is free."""
    for lock in folder.glob(f".fxreel-*/{_LOCK}"):
        with suppress(OSError), lock.open("r+b") as file:
            if file.read(1) and _try_to_lock(file):
                shutil.rmtree(lock.parent)


class Stage:
    """A hidden folder inside `folder`, in which files are made before they are published."""

    def __init__(self, folder: Path) -> None:
        with writing(folder):
            self._created = [f for f in (folder, *folder.parents) if not f.exists()]
            folder.mkdir(parents=True, exist_ok=True)
            self.folder = Path(tempfile.mkdtemp(prefix=".fxreel-", dir=folder)).absolute()
            self._lock = (self.folder / _LOCK).open("wb", buffering=0)
            if _try_to_lock(self._lock):
                self._lock.write(b"in use")
        _sweep(folder)

    def publish(self, name: str, path: Path) -> None:
        with writing(path):
            os.replace(self.folder / name, path)
        self._created = []

    def close(self) -> None:
        """Remove what was not published, and the folders that were made for nothing."""
        self._lock.close()
        shutil.rmtree(self.folder, ignore_errors=True)
        for folder in self._created:
            with suppress(OSError):
                folder.rmdir()


def through_links(path: Path) -> Path:
    """Return where a write to `path` should land: a link stays a link."""
    return Path(os.path.realpath(path)) if os.path.islink(path) else path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a path to write to, which replaces `path` if all goes well."""
    check_replaceable(path)
    path = through_links(path)
    stage = Stage(path.parent)
    try:
        with writing(path):
            yield stage.folder / "file"
        stage.publish("file", path)
    finally:
        stage.close()
