"""What one renderer keeps on the CPU side, its registry of batches, and screen passes."""

from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import Any, ClassVar, TypeVar

import numpy as np

from fxreel.compiler.kernels import Kernel
from fxreel.compiler.textures import R32F, RGBA8, RGBA16, Texture
from fxreel.core.discovery import import_modules
from fxreel.core.threads import parallel_rows
from fxreel.headless_gl.cpu.atlas import Atlas
from fxreel.headless_gl.cpu.programs import kernel
from fxreel.headless_gl.draw_list.batch import Batch
from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.draw_list.lighting.lights import Lighting
from fxreel.headless_gl.draw_list.textures.sets import TextureSet
from fxreel.headless_gl.pipeline.backend import Backend
from fxreel.headless_gl.pipeline.context import PassContext
from fxreel.headless_gl.pipeline.screen_passes import screen_passes
from fxreel.headless_gl.pipeline.shading import Blend, ScreenPass, Uniforms
from fxreel.headless_gl.pipeline.targets import PADDING, HdrImage, RenderTarget, aligned_zeros
from fxreel.headless_gl.pipeline.uniforms import light_uniforms

Made = TypeVar("Made")
Plan = TypeVar("Plan", bound=Callable[..., Iterable[Kernel]])
NOTHING = np.zeros(0, np.float32)
_FORMATS = {"uint8": RGBA8, "uint16": RGBA16}
_ROWS_A_TASK = 32


def _format_of(value: Any) -> int | None:
    if isinstance(value, RenderTarget):
        return R32F if value.format == "depth" else None
    return _FORMATS.get(value.dtype.name) if isinstance(value, np.ndarray) else None


def _as_texture(value: RenderTarget | HdrImage, is_footage: bool) -> Texture:
    if isinstance(value, RenderTarget):
        return Texture.of(value.host_pixels(), value.size)
    height, width, _ = value.shape
    if is_footage and width % PADDING:  # it is read a line at a time
        value = np.pad(value, ((0, 0), (0, -width % PADDING), (0, 0)))
    return Texture.of(value, (width, height))


def lit_uniforms(lighting: Lighting | None, context: PassContext) -> Uniforms:
    if lighting is None:
        return {}
    return light_uniforms(lighting, context) | {"light_count": len(lighting.table)}


def target_uniforms(target: RenderTarget, pixels: HdrImage, features: Feature) -> Uniforms:
    """For blending.glsl."""
    depths = {"depth_buffer": target.host_depths()} if Feature.DEPTH_BUFFER in features else {}
    return {"pixels": pixels, "pitch": pixels.shape[1]} | depths


class CpuBackend(Backend):
    implementations: ClassVar = {}
    _plans: ClassVar[dict[type[Batch], Callable[..., Iterable[Kernel]]]] = {}

    def __init__(self) -> None:
        import_modules(__name__.rpartition(".")[0])
        self._cache: dict[Hashable, Any] = {}
        self._scratch: dict[Hashable, HdrImage] = {}

    @classmethod
    def plans(cls, kind: type[Batch]) -> Callable[[Plan], Plan]:
        """Register `function(batch, context, backend)`, which names the kernels that draw it."""

        def register(function: Plan) -> Plan:
            cls._plans[kind] = function
            return function

        return register

    def kernels(self, batch: Batch, context: PassContext) -> Iterable[Kernel]:
        if type(batch) in self._plans:
            return self._plans[type(batch)](batch, context, self)
        return self.screen_kernels(batch, context)

    def screen_kernels(self, batch: Batch, context: PassContext) -> Iterable[Kernel]:
        return map(self.screen_kernel, screen_passes(batch, context))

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

    def scratch(self, name: Hashable, floats: int) -> HdrImage:
        """It holds until the name is asked for again. Fresh memory would cost page faults."""
        if len(self._scratch.get(name, NOTHING)) < floats:
            self._scratch[name] = aligned_zeros((floats + floats // 2,))
        return self._scratch.get(name, NOTHING)[:floats]

    def atlas(self, textures: TextureSet) -> Atlas:
        return self.cached(textures, partial(Atlas, textures))

    def prepared(self, uniforms: Uniforms) -> Uniforms:
        """Return a shader's uniforms as a kernel takes them."""
        images = (
            n for n, value in uniforms.items() if isinstance(value, RenderTarget | np.ndarray)
        )
        atlas = self.atlas(uniforms["textures"]).uniforms if "textures" in uniforms else {}
        return (
            uniforms
            | atlas
            | {name: _as_texture(uniforms[name], name == "plate") for name in images}
        )

    def screen_kernel(self, each: ScreenPass, *switches: str) -> Kernel:
        uniforms = each.uniforms
        formats = {f"{name}.format": _format_of(value) for name, value in uniforms.items()}
        constants: Uniforms = {name: value for name, value in formats.items() if value is not None}
        if "perspective" in uniforms:
            constants["perspective"] = uniforms["perspective"]
        return kernel(
            "screen.comp",
            "draw_shifted" if "TO_FRAME" in switches else "draw",
            each.features & ~Feature.DEPTH_BUFFER,
            *(str(switch.name) for switch in (*each.variant, each.blend)),
            *(self.atlas(uniforms["textures"]).switches if "textures" in uniforms else ()),
            *switches,
            shader=each.shader,
            user=each.user,
            **constants,
        )

    def draw_screen(self, passes: Iterable[ScreenPass]) -> None:
        for each in passes:
            self._draw_pass(each)

    def _draw_pass(self, each: ScreenPass) -> None:
        uniforms, target, initial = self.prepared(each.uniforms), each.target, None
        left, top, width, height = each.box or (0, 0, *target.size)
        if each.box is not None:
            pixels = target.host_pixels(writes=True)
        elif each.blend is Blend.REPLACE:
            pixels = target.overwritten_pixels()
        else:
            pixels, initial = target.unfilled_pixels()
        uniforms |= {"pixels": pixels, "pitch": pixels.shape[1], "columns": (left, left + width)}
        shade = self.screen_kernel(each).bind(**uniforms)

        def draw(rows: tuple[int, int]) -> None:
            if initial is not None:
                pixels[slice(*rows)] = initial[slice(*rows)]
            shade(top + rows[0], top + rows[1])

        parallel_rows(draw, height, max(_ROWS_A_TASK, 16_384 // max(width, 1)))
