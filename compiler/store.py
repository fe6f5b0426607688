"""Keeps compiled kernels in the cache. Runs may share it: an entry appears whole, or not at all."""

import hashlib
import os
from contextlib import suppress

from fxreel.compiler.jobs import Compiled
from fxreel.core import cache

MOST_BYTES = 64_000_000  # past this, the entries that were used longest ago go


def _seal(symbol: str, payload: bytes) -> bytes:
    return hashlib.sha256(symbol.encode() + payload).digest()


def fetch(symbol: str) -> Compiled | None:
    """A damaged entry would crash, so it counts as missing, and is then written anew."""
    entry = cache.folder("kernels") / symbol
    try:
        stored = entry.read_bytes()
    except OSError:
        return None
    with suppress(OSError):
        os.utime(entry)
    return Compiled.decoded(stored[32:]) if stored[:32] == _seal(symbol, stored[32:]) else None


def keep(symbol: str, compiled: Compiled) -> None:
    folder, payload = cache.folder("kernels"), compiled.encoded()
    cache.store(folder / symbol, _seal(symbol, payload) + payload)
    with suppress(OSError):  # as when another run prunes it too
        entries, total = [(each.stat(), each) for each in folder.iterdir() if each.is_file()], 0
        for status, entry in sorted(entries, key=lambda pair: -pair[0].st_mtime):
            if (total := total + status.st_size) > MOST_BYTES:
                entry.unlink()
