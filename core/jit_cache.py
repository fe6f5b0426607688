"""numba's disk cache, keyed by every source file that a kernel is built from.

By itself numba watches only the kernel's own file, and misses an edit to an inlined helper or to
an imported constant.
"""

import hashlib
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile

_FROM_IMPORT = re.compile(r"^from ([\w.]+) import (\([^)]*|.*)", re.MULTILINE)


@cache
def _source(module: str) -> str:
    return Path(str(sys.modules[module].__file__)).read_text(encoding="utf-8")


@cache
def sources_digest(module: str) -> str:
    """Hash a module and all that it imports from its own top-level package, directly or not."""
    package, found, waiting = module.partition(".")[0], set(), [module]
    while waiting:
        name = waiting.pop()
        if name in found or name not in sys.modules or name.partition(".")[0] != package:
            continue
        found.add(name)
        for origin, members in _FROM_IMPORT.findall(_source(name)):
            waiting += [origin, *(f"{origin}.{member}" for member in re.findall(r"\w+", members))]
    return hashlib.sha256("\0".join(map(_source, sorted(found))).encode()).hexdigest()


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """A damaged file counts as missing, so it is written anew. Damaged machine code would crash."""

    def _load_index(self) -> Any:
        try:
            return super()._load_index()
        except Exception:  # unpickling can raise anything
            return {}

    def _save_data(self, name: str, data: Any) -> None:
        payload = self._dump(data)
        with self._open_for_write(self._data_path(name)) as file:
            file.write(hashlib.sha256(payload).digest() + payload)

    def _load_data(self, name: str) -> Any:
        stored = Path(self._data_path(name)).read_bytes()
        is_whole = hashlib.sha256(payload := stored[32:]).digest() == stored[:32]
        return pickle.loads(payload) if is_whole else None

    def save(self, key: Any, data: Any) -> None:
        with suppress(OSError):  # without a cache it is only slower
            super().save(key, (key, data))

    def load(self, key: Any) -> Any:
        stored = super().load(key)  # two processes may have given one file to two signatures
        return stored[1] if stored is not None and stored[0] == key else None


class KernelCache(FunctionCache):  # type: ignore[misc]
    def __init__(self, kernel: Callable[..., Any]) -> None:
        super().__init__(kernel)
        # numba drops an index whose stamp differs, and reuses its files.
        stamp = sources_digest(kernel.__module__)
        self._cache_file = _CheckedFiles(self._cache_path, self._impl.filename_base, stamp)
