"""The GL objects of one renderer, and its registry of batch implementations."""

from collections.abc import Callable, Hashable
from typing import Any, ClassVar, TypeVar

import moderngl

from fxreel.core.discovery import import_modules
from fxreel.headless_gl.draw_list.view import Box
from fxreel.headless_gl.gl import context
from fxreel.headless_gl.gl.image import GlImage
from fxreel.headless_gl.gl.resources import Resources
from fxreel.headless_gl.pipeline.backend import Backend
from fxreel.headless_gl.pipeline.targets import Format, RenderTarget, Size

Made = TypeVar("Made")


class GlBackend(Backend):
    implementations: ClassVar = {}

    def __init__(self, gl: moderngl.Context) -> None:
        import_modules(f"{__package__}.batches")
        self.gl, self.is_on_gpu = gl, not context.is_software(gl)
        self._cache: dict[Hashable, tuple[object, Resources, Any]] = {}

    def allocate(self, size: Size, format: Format) -> GlImage:
        return GlImage(self.gl, size, format)

    def framebuffer(self, target: RenderTarget, box: Box | None = None) -> moderngl.Framebuffer:
        """Return the framebuffer and mark `box` dirty. Callers must not draw outside it."""
        image = target.device_image(box, writes=True)
        assert isinstance(image, GlImage)
        return image.framebuffer

    def texture(self, target: RenderTarget, box: Box | None = None) -> moderngl.Texture:
        image = target.device_image(box)
        assert isinstance(image, GlImage)
        return image.texture

    def cached(
        self, key: Hashable, make: Callable[[Resources], Made], source: object = None
    ) -> Made:
        """Return what `make` made for this key; anew, if `source` is another object."""
        if key in self._cache and self._cache[key][0] is not source:
            self._cache.pop(key)[1].release()
        if key not in self._cache:
            resources = Resources(self.gl)
            try:
                self._cache[key] = source, resources, make(resources)
            except BaseException:
                resources.release()
                raise
        made: Made = self._cache[key][2]
        return made

    def scratch(self, size: Size, name: str = "") -> GlImage:
        """Return an image for use within one batch. Its contents are undefined."""
        return self.cached((name, size), lambda resources: resources.own(GlImage(self.gl, size)))

    def release(self) -> None:
        while self._cache:
            self._cache.popitem()[1][1].release()
