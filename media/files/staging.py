"""Atomic file writes: write to a temporary folder beside the target, then rename."""

import errno
import os
import re
import shutil
import sys
import time
from collections.abc import Hashable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import chain, count
from pathlib import Path
from typing import BinaryIO, Literal

from fxreel.errors import InputError, MachineError
from fxreel.media.files.ownership import Kind, check_ours

AnyPath = str | os.PathLike[str]

_LOCK = ".lock"
_BAD_PATH_ERRNOS = {
    *(errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOENT, errno.ENOTDIR, errno.EISDIR),
    *(errno.EEXIST, errno.ELOOP, errno.EINVAL),
}
_MAX_PATH = 248  # characters of a folder on Windows, unless long paths are switched on
_IN_USE = 5, 32  # what Windows says of a file that is open: access denied, or a sharing violation
# Windows takes these for devices or streams, or drops their end.
_RESERVED = re.compile(r'(?i)(con|prn|aux|nul|(com|lpt)\d) *(\..*)?|.*[<>:"|?*].*|.*[^.][. ]+')


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn an OSError into an InputError for a bad path, or else a MachineError."""
    try:
        yield
    except OSError as error:
        reason = f"{path}: cannot be written ({error.strerror or error})"
        if getattr(error, "winerror", None) in _IN_USE:
            raise InputError(f"{reason}; close the program that has it open") from error
        if error.errno == errno.ENAMETOOLONG or (
            sys.platform == "win32" and len(os.path.abspath(path)) >= _MAX_PATH
        ):
            raise InputError(f"{reason}; the path is too long, so choose a shorter one") from error
        if error.errno in _BAD_PATH_ERRNOS:
            raise InputError(f"{reason}; choose a folder that you may write to") from error
        raise MachineError(f"{reason}; free some space or choose another disk") from error


def _standard_stream(path: Path) -> int | None:
    """Return the descriptor of stdout or stderr, if the path is where it goes."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(os.stat(path), os.fstat(descriptor)):
                return descriptor
    return None


def is_stream(path: Path) -> bool:
    """Tell whether a path is to be written to, since replacing it would destroy it."""
    with suppress(OSError):
        is_special = path.is_char_device() or path.is_fifo()
        return is_special or (_standard_stream(path) is not None and not path.is_dir())
    return False


def check_replaceable(path: Path) -> None:
    for name in path.parts[bool(path.anchor) :] if sys.platform == "win32" else ():
        if _RESERVED.fullmatch(name):
            raise InputError(f'{path}: Windows allows no file named "{name}"; choose another name')
    if not os.path.exists(path):
        return
    if not os.path.isfile(path):
        raise InputError(f"{path}: exists and is not a plain file; choose another name")
    if not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK)):
        raise InputError(f"{path}: is read-only; make it writable, or choose another name")


def identity(path: Path) -> Hashable:
    """It is equal for all paths to one file, or to one that is not there yet."""
    try:
        status = os.stat(real := os.path.realpath(path))
    except OSError:
        return os.path.normcase(real)
    return status.st_dev, status.st_ino


def same_file(first: Path, second: Path) -> bool:
    return identity(first) == identity(second)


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
    with suppress(OSError):  # some network disks have no locks
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True
    return False


def _remove_abandoned(folder: Path) -> None:
    """Remove the staging folders of killed processes: those whose lock was taken and is now
    free."""
    for lock in folder.glob(f".fxreel-*/{_LOCK}"):
        with suppress(OSError):
            with lock.open("r+b") as file:
                is_abandoned = lock.stat().st_size and _try_to_lock(file)
            if is_abandoned:
                shutil.rmtree(lock.parent)


def _of_any_length(folder: Path) -> Path:
    """Windows limits a path to 260 characters, unless it is written like this. So whatever name
    fits has room for the hidden folder beside it."""
    whole = os.path.abspath(folder)
    if sys.platform != "win32" or whole.startswith(("\\\\?\\", "\\\\.\\")):
        return folder.absolute()
    return Path(rf"\\?\UNC{whole[1:]}" if whole.startswith("\\\\") else rf"\\?\{whole}")


class StagingDir:
    """A hidden folder inside `folder`, in which files are made before they are published."""

    def __init__(self, folder: Path) -> None:
        self.folder = _of_any_length(folder) / f".fxreel-{os.urandom(6).hex()}"
        with ExitStack() as undo, writing(folder):
            for missing in reversed([f for f in (folder, *folder.parents) if not f.exists()]):
                undo.callback(_remove_if_empty, missing)
            folder.mkdir(parents=True, exist_ok=True)
            # On Windows, files would keep the permissions of a private folder.
            self.folder.mkdir(0o777 if sys.platform == "win32" else 0o700)
            undo.callback(shutil.rmtree, self.folder, ignore_errors=True)
            lock = undo.enter_context((self.folder / _LOCK).open("wb", buffering=0))
            if _try_to_lock(lock):
                lock.write(b"in use")
            self._undo = undo.pop_all()
        _remove_abandoned(folder)

    @classmethod
    def for_file(cls, path: Path) -> "StagingDir":
        if is_stream(path):
            import tempfile

            return cls(Path(tempfile.gettempdir()))
        check_replaceable(path)
        return cls(resolve_symlink(path).parent)

    def publish(self, name: str, path: Path) -> None:
        """Replace a file, keeping its permissions. A link at `path` is replaced too."""
        with writing(path):
            if path.is_file() and not path.is_symlink():
                shutil.copymode(path, self.folder / name)
            for _ in range(10 if sys.platform == "win32" else 0):  # a virus scanner soon lets go
                with suppress(PermissionError):
                    return os.replace(self.folder / name, path)
                time.sleep(0.05)
            return os.replace(self.folder / name, path)

    def deliver(self, name: str, path: Path) -> None:
        """Publish to a path that the user named: through a link, or into a stream."""
        if not is_stream(path):
            self.publish(name, resolve_symlink(path))
            return
        descriptor = _standard_stream(path)  # opened anew, a log would have another position
        with (
            writing(path),
            open(path if descriptor is None else os.dup(descriptor), "wb") as stream,
            (self.folder / name).open("rb") as draft,
        ):
            shutil.copyfileobj(draft, stream)

    def close(self) -> None:
        """Remove what was not published, and the folders that were made for nothing."""
        self._undo.close()


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def resolve_symlink(path: Path) -> Path:
    """Return where a write to `path` should land: a link stays a link."""
    return Path(os.path.realpath(path)) if os.path.islink(path) else path


@contextmanager
def atomic_write(path: Path, replacing: Kind | Literal["anything", "nothing"]) -> Iterator[Path]:
    """Give a path to write to, which becomes `path` if all goes well.

    `replacing` says what may be there now. Under a name that fxreel chose among the user's
    files, that is never "anything".
    """
    if replacing == "nothing" and os.path.lexists(path):
        raise InputError(f"{path}: already exists; choose another name or remove it")
    if replacing not in ("anything", "nothing"):
        check_ours(path, replacing)
    with closing(StagingDir.for_file(path)) as staging:
        with writing(path):
            yield staging.folder / "file"
        staging.deliver("file", path)
