"""Atomic file writes: write to a temporary folder beside the target, then rename."""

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
_BAD_PATH_ERRNOS = {
    *(errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOENT, errno.ENOTDIR, errno.EISDIR),
    *(errno.EEXIST, errno.ENAMETOOLONG, errno.ELOOP, errno.EINVAL),
}


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn an OSError into an InputError for a bad path, or else a MachineError."""
    try:
        yield
    except OSError as error:
        reason = f"{path}: cannot be written ({error.strerror or error})"
        if error.errno in _BAD_PATH_ERRNOS:
            raise InputError(f"{reason}; choose a folder that you may write to") from error
        raise MachineError(f"{reason}; free some space or choose another disk") from error


def check_replaceable(path: Path) -> None:
    """Refuse a path that is a folder or a device, which a rename would destroy or fail on."""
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


def unused_path(path: Path, content: bytes, claimed: dict[Path, bytes]) -> Path:
    """Return this or a numbered name, whichever is free or holds this very content."""

    def is_usable(candidate: Path) -> bool:
        if candidate in claimed:
            return claimed[candidate] == content
        return not os.path.lexists(candidate) or (
            candidate.is_file() and candidate.read_bytes() == content
        )

    numbered = (path.with_stem(f"{path.stem}_{number}") for number in count(2))
    return next(filter(is_usable, chain([path], numbered)))


def _try_to_lock(file: BinaryIO) -> bool:
    with suppress(ImportError, OSError):  # Windows and some network disks have no such locks
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True
    return False


def _remove_abandoned(folder: Path) -> None:
    """Remove the staging folders of killed processes: those whose lock was taken and is now
    free."""
    for lock in folder.glob(f".fxreel-*/{_LOCK}"):
        with suppress(OSError), lock.open("r+b") as file:
            if file.read(1) and _try_to_lock(file):
                shutil.rmtree(lock.parent)


class StagingDir:
    """A hidden folder inside `folder`, in which files are made before they are published."""

    def __init__(self, folder: Path) -> None:
        with writing(folder):
            self._created = [f for f in (folder, *folder.parents) if not f.exists()]
            folder.mkdir(parents=True, exist_ok=True)
            self.folder = Path(tempfile.mkdtemp(prefix=".fxreel-", dir=folder)).absolute()
            self._lock = (self.folder / _LOCK).open("wb", buffering=0)
            if _try_to_lock(self._lock):
                self._lock.write(b"in use")
        _remove_abandoned(folder)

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


def resolve_symlink(path: Path) -> Path:
    """Return where a write to `path` should land: a link stays a link."""
    return Path(os.path.realpath(path)) if os.path.islink(path) else path


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Give a path to write to, which replaces `path` if all goes well."""
    check_replaceable(path)
    path = resolve_symlink(path)
    staging = StagingDir(path.parent)
    try:
        with writing(path):
            yield staging.folder / "file"
        staging.publish("file", path)
    finally:
        staging.close()
