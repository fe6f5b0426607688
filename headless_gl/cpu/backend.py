"""The registry of what the numba back end draws. Kernels are imported when a batch needs them."""

from collections.abc import Callable, Hashable
from typing import Any, ClassVar, TypeVar

from fxreel.core.discovery import import_modules
from fxreel.headless_gl.renderer.backend import Backend

Made = TypeVar("Made")


class CpuBackend(Backend):
    implementations: ClassVar = {}

    def __init__(self) -> None:
        import_modules(__name__.rpartition(".")[0])
        self._cache: dict[Hashable, Any] = {}

    def cached(self, key: Hashable, make: Callable[[], Made]) -> Made:
        if key not in self._cache:
            self._cache[key] = make()
        made: Made = self._cache[key]
        return made
