"""The folder that keeps what is slow to work out. Without it, fxreel is only slower."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

MOST_BYTES = 64_000_000  # in a folder of sealed entries; past it, those used longest ago go
MOST_ENTRIES = 2000


def folder(kind: str) -> Path:
    usual = os.environ.get("LOCALAPPDATA") if os.name == "nt" else None
    base = os.environ.get("XDG_CACHE_HOME") or usual or os.path.expanduser("~/.cache")
    return Path(os.environ.get("FXREEL_CACHE") or Path(base, "fxreel")) / kind


def store(entry: Path, data: bytes) -> None:
    import tempfile

    with suppress(OSError):
        entry.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=entry.parent) as scratch:
            Path(scratch, entry.name).write_bytes(data)
            Path(scratch, entry.name).replace(entry)


def _seal(name: str, data: bytes | memoryview) -> bytes:
    digest = hashlib.sha256(name.encode())
    digest.update(data)
    return digest.digest()


def fetch_sealed(kind: str, name: str) -> bytes | None:
    """An entry that is damaged counts as missing, and so is written anew."""
    entry = folder(kind) / name
    try:
        stored = entry.read_bytes()
    except OSError:
        return None
    with suppress(OSError):
        os.utime(entry)
    return stored[32:] if stored[:32] == _seal(name, memoryview(stored)[32:]) else None


def store_sealed(kind: str, name: str, data: bytes, most_bytes: int = 0) -> None:
    """Runs may share the folder: an entry appears whole, or not at all."""
    store(folder(kind) / name, _seal(name, data) + data)
    with suppress(OSError):  # as when another run prunes it too
        entries = [(each.stat(), each) for each in folder(kind).iterdir() if each.is_file()]
        total = 0
        for n, (status, entry) in enumerate(sorted(entries, key=lambda pair: -pair[0].st_mtime)):
            if (total := total + status.st_size) > (most_bytes or MOST_BYTES) or n >= MOST_ENTRIES:
                entry.unlink()


def kept(kind: str, name: str, make: Callable[[], bytes]) -> bytes:
    """Return the sealed entry, which is made if it is missing."""
    if (data := fetch_sealed(kind, name)) is None:
        store_sealed(kind, name, data := make())
    return data
