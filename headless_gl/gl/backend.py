"""The GL objects of one renderer, and its registry of batch implementations."""

from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import Any, ClassVar, TypeVar

import moderngl
import numpy as np

from fxreel.core.discovery import import_modules
from fxreel.headless_gl.draw_list.textures.sets import TextureSet
from fxreel.headless_gl.draw_list.view import Box
from fxreel.headless_gl.gl import context
from fxreel.headless_gl.gl.atlas import upload_atlas
from fxreel.headless_gl.gl.draw import draw
from fxreel.headless_gl.gl.image import GlImage
from fxreel.headless_gl.gl.programs import screen_shader
from fxreel.headless_gl.gl.resources import Resources
from fxreel.headless_gl.pipeline.backend import Backend
from fxreel.headless_gl.pipeline.shading import ScreenPass, Uniforms
from fxreel.headless_gl.pipeline.targets import Format, RenderTarget, Size

Made = TypeVar("Made")
GL_TYPES = {"uint8": "f1", "uint16": "nu2", "float16": "f2", "float32": "f4"}


class GlBackend(Backend):
    implementations: ClassVar = {}
    current = staticmethod(context.current)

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

    def _with_texels(self, name: str, texels: np.ndarray) -> moderngl.Texture:
        size, dtype = (texels.shape[1], len(texels)), GL_TYPES[texels.dtype.name]
        if (kept := self._cache.get(name)) and (kept[2].size, kept[2].dtype) != (size, dtype):
            self._cache.pop(name)[1].release()
        texture = self.cached(name, lambda made: made.own(self.gl.texture(size, 4, dtype=dtype)))
        texture.repeat_x = texture.repeat_y = False
        texture.write(texels)
        return texture

    def uploaded(self, uniforms: Uniforms) -> Uniforms:
        """Return a shader's uniforms as a program takes them."""
        found = Uniforms()
        for name, value in uniforms.items():
            if isinstance(value, TextureSet):
                found |= self.cached(value, partial(upload_atlas, value))
            elif isinstance(value, RenderTarget):
                found[name] = self.texture(value)
            else:
                found[name] = (
                    self._with_texels(name, value) if isinstance(value, np.ndarray) else value
                )
        return found

    def await_drawing(self) -> None:
        """Call it where a software driver would have to wait anyway."""
        if not self.is_on_gpu:
            context.await_drawing()

    def draw_screen(self, passes: Iterable[ScreenPass]) -> None:
        for each in passes:
            self.await_drawing()
            uniforms, shader = (
                self.uploaded(each.uniforms),
                screen_shader(each.shader).with_user(each.user),
            )
            target, switches = (
                self.framebuffer(each.target, each.box),
                (each.features, each.variant),
            )
            draw(target, shader, uniforms, *switches, blend=each.blend, scissor=each.box)

    def scratch(self, size: Size) -> GlImage:
        """Return an image for use within one batch. Its contents are undefined."""
        return self.cached(size, lambda resources: resources.own(GlImage(self.gl, size)))

    def release(self) -> None:
        while self._cache:
            self._cache.popitem()[1][1].release()
