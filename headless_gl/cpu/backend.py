"""The registry of what the numba back end draws. Kernels are imported when a batch needs them."""

from collections.abc import Callable, Hashable
from typing import Any, ClassVar, TypeVar

from fxreel.core.discovery import import_modules
from fxreel.headless_gl.draw_list.textures.sets import TextureSet
from fxreel.headless_gl.pipeline.backend import Backend
from fxreel.headless_gl.pipeline.targets import HdrImage, aligned_zeros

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

    def while_needed(self, key: Hashable, make: Callable[[], Made], is_last_use: bool) -> Made:
        """As `cached`, for something large that several batches of one frame share."""
        made = self.cached(key, make)
        if is_last_use:
            del self._cache[key]
        return made

    def scratch(self, shape: tuple[int, ...], name: str = "") -> HdrImage:
        """Return an image for use within one batch. Its contents are undefined."""
        return self.cached((name, shape), lambda: aligned_zeros(shape))

    def levels(self, textures: TextureSet, *measures: str) -> Any:
        """Return the table of a batch's mip levels."""
        from fxreel.headless_gl.cpu.kernels.texels import level_table

        return self.cached(textures, lambda: level_table(textures.images, *measures)).rows

    def triangles(self, count: int) -> Any:
        """Return room for one batch's triangles. Fresh memory for each would cost page faults."""
        from fxreel.headless_gl.cpu.kernels.triangles import Triangles

        if len((room := self._cache.get(Triangles, Triangles.empty(0))).boxes) < count:
            room = self._cache[Triangles] = Triangles.empty(count + count // 2)
        return Triangles(*(array[:count] for array in room))
