"""numba's disk cache, keyed by every source file that a kernel is built from.

By itself numba watches only the kernel's own file, and misses an edit to an inlined helper or to
an imported constant.
"""

import hashlib
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache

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


class KernelCache(FunctionCache):  # type: ignore[misc]
    def __init__(self, kernel: Callable[..., Any]) -> None:
        super().__init__(kernel)
        # numba drops an index whose stamp differs, and reuses its files.
        self._cache_file._source_stamp = sources_digest(kernel.__module__)
