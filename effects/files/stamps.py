"""Records which files a load tries to read, found or not, so that they can be watched."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from fxreel.effects.files.letter_case import in_any_case

Stamp = tuple[int, ...]  # empty if there is no such file
Stamps = dict[Path, Stamp]

_noted: ContextVar[Stamps | None] = ContextVar("noted", default=None)


def stamp_of(path: Path) -> Stamp:
    """Return what changes when a file is written, or when another is renamed over it."""
    try:
        status = (path if path.exists() else in_any_case(path) or path).stat()
    except (OSError, ValueError):
        return ()
    return status.st_ino, status.st_mtime_ns, status.st_size


def note(path: Path) -> None:
    """Call this before reading, so that a save during the read counts as a change."""
    if (stamps := _noted.get()) is not None:
        stamps.setdefault(path, stamp_of(path))


@contextmanager
def recording() -> Iterator[Stamps]:
    token = _noted.set(stamps := Stamps())
    try:
        yield stamps
    finally:
        _noted.reset(token)


def current(stamps: Stamps) -> Stamps:
    return {path: stamp_of(path) for path in stamps}
