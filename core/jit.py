"""Compiles a kernel with numba on first use, so that small effects never import it."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from threading import Lock
from typing import Any

JIT_MIN_PARTICLES = 8192  # particles; below this, loading numba costs more than it saves

_compiling = Lock()


@cache
def _compile(kernel: Callable[..., Any], *helpers: Callable[..., Any]) -> Any:
    import numba
    from numba.extending import register_jitable

    from fxreel.core.jit_cache import KernelCache

    for helper in helpers:
        register_jitable(inline="always", error_model="numpy")(helper)
    # No fastmath: a kernel must give the same bits as its numpy counterpart.
    dispatcher = numba.njit(nogil=True, error_model="numpy")(kernel)
    with suppress(RuntimeError):  # there is no folder that the cache may write to
        dispatcher._cache = KernelCache(kernel)
    return dispatcher


def compiled(kernel: Callable[..., Any], *helpers: Callable[..., Any]) -> Any:
    """Return the compiled kernel. `helpers` are the plain functions that it calls."""
    with _compiling:
        return _compile(kernel, *helpers)
