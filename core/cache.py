"""The folder that keeps what is slow to work out. Without it, fxreel is only slower."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path


def folder(kind: str) -> Path:
    base = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(os.environ.get("FXREEL_CACHE") or Path(base, "fxreel")) / kind


def store(entry: Path, data: bytes) -> None:
    with suppress(OSError):
        entry.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=entry.parent) as scratch:
            Path(scratch, entry.name).write_bytes(data)
            Path(scratch, entry.name).replace(entry)
