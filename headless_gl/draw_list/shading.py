"""A user's shader, with its textures and the values of its uniforms."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from msgspec import Struct

from fxreel.compiler.gdshader.programs import Program, Uniform, uniform_name
from fxreel.core.color import decode_srgb_exactly
from fxreel.core.exact import Floats
from fxreel.effects.assets.textures import BUILT_IN, Texture
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.shading import Ramp, Shaded
from fxreel.effects.values.forms import evaluate
from fxreel.headless_gl.draw_list.features import Feature, union
from fxreel.headless_gl.draw_list.textures.ramps import RAMP_TEXELS, row_texture
from fxreel.headless_gl.draw_list.textures.sets import TextureSet, TextureUse
from fxreel.headless_gl.draw_list.textures.shapes import SHAPE_TEXELS
from fxreel.sim.particles.appearance import Appearance

_SECONDS_AN_OPERATION = 1.2e-10  # of llvmpipe's, for one fragment
_UNSET = {
    "hint_default_black": (0, 0, 0, 1),
    "hint_default_transparent": (0, 0, 0, 0),
    "hint_normal": (0.5, 0.5, 1, 1),
    "hint_roughness_normal": (0.5, 0.5, 1, 1),
    "hint_anisotropy": (1, 0.5, 1, 1),
}
_USES = {
    "screen": Feature.SCREEN_TEXTURE,
    "blurred_screen": Feature.BLURRED_SCREEN,
    "displacement": Feature.DISPLACED,
}


class Shading(Struct, frozen=True, eq=False):
    """At one instant."""

    program: Program
    textures: TextureSet
    values: dict[str, Any]  # by the names of its uniforms, without their `u_`

    @property
    def pixel_seconds(self) -> float:
        """Estimate what llvmpipe takes for it."""
        return self.program.operations * _SECONDS_AN_OPERATION


def instance_custom(appearance: Appearance, phase: Floats | float = 0.0) -> Floats:
    """Return each particle's angle, life, flipbook phase and number. A float holds 24 bits."""
    rows = np.radians(appearance.angle), appearance.life, phase, appearance.serial % 2**24
    return np.array(np.broadcast_arrays(*rows), np.float64)


@lru_cache(64)
def _size_of(texture: Texture) -> tuple[int, ...]:
    return (SHAPE_TEXELS, SHAPE_TEXELS) if texture.computed else texture.pixels().shape[1::-1]


def _texture_of(value: Texture | Ramp | None, uniform: Uniform) -> Texture:
    if isinstance(value, Ramp):
        colors = evaluate(value.ramp, np.arange(RAMP_TEXELS) / (RAMP_TEXELS - 1))
        if len(colors) == 1:
            colors = np.array(np.broadcast_arrays(*colors.repeat(3, axis=0), 1.0))
        return row_texture(np.broadcast_to(colors.T, (RAMP_TEXELS, 4)).astype("f4").tobytes())
    if value is None and (hint := next((each for each in uniform.hints if each in _UNSET), None)):
        return row_texture(np.array(_UNSET[hint], "f4").tobytes())
    return value or BUILT_IN["square"]


def _elements(uniform: Uniform, given: Any) -> list[Any]:
    """Those that are not given are None."""
    if not uniform.length:
        return [given]
    return [*(given or ()), *[None] * uniform.length][: uniform.length]


class ShaderMaterial:
    """`texture` is a canvas_item's TEXTURE."""

    def __init__(
        self,
        shaded: Shaded,
        effect: Effect,
        texture: Texture | None,
        repeats: bool = False,
        is_nearest: bool = False,
    ) -> None:
        assert shaded.program is not None
        program = self.program = shaded.program
        self._given, self._own_time = shaded.uniforms, shaded.own_time
        samplers = dict(self._samplers())
        if not program.is_spatial:
            is_nearest |= getattr(shaded, "filter", None) == "nearest"
            use = TextureUse(texture or BUILT_IN["square"], "raw", is_nearest=is_nearest)
            samplers[None] = use, repeats
        self.textures = TextureSet((use for use, _ in samplers.values()), linear=False)
        self._values: dict[str, Any] = {}
        for key, (use, is_repeated) in samplers.items():
            numbers = self.textures.number(use), float(is_repeated), *_size_of(use.texture)
            if key is None:
                self._values["fxr_texture"] = numbers
            else:
                names = (uniform_name(key[0], 4 * key[1] + n) for n in range(4))
                self._values |= dict(zip(names, numbers, strict=True))
        own, has_shapes = (
            self.textures.features,
            any(u.texture.computed for u, _ in samplers.values()),
        )
        self.features = (
            own & ~(Feature.IMAGES | Feature.MIXED_SOURCES)
            | Feature.USER_SHADER
            | union(feature for word, feature in _USES.items() if word in program.uses)
            | Feature.SQUARE_EDGES
            | Feature.USER_IMAGES.when(self.textures.images)
            | Feature.MIXED_SOURCES.when(has_shapes)
            | Feature.LIT.when(shaded.is_lit_by_shader)
            | Feature.SCREEN_DEPTH.when("depth" in program.uses and effect.has_solids)
            | Feature.NO_DEPTH_TEST.when("depth_test_disabled" in program.modes)
            | Feature.PREMULTIPLIED.when(
                "blend_premul_alpha" in program.modes
                or getattr(shaded, "blend", None) == "premultiplied"
            )
        )

    def _samplers(self) -> Iterator[tuple[tuple[int, int] | None, tuple[TextureUse, bool]]]:
        """Yield each image's uniform and element, its use, and whether it repeats."""
        is_spatial = self.program.is_spatial
        for index, uniform in enumerate(self.program.uniforms):
            if not uniform.is_sampler or uniform.reads:
                continue
            hints = uniform.hints
            repeats = "repeat_enable" in hints or (is_spatial and "repeat_disable" not in hints)
            for n, value in enumerate(_elements(uniform, self._given.get(uniform.name))):
                is_color = is_spatial and "source_color" in hints
                use = TextureUse(_texture_of(value, uniform), "raw_linear" if is_color else "raw")
                yield (index, n), (use, repeats and not isinstance(value, Ramp))

    @property
    def is_still(self) -> bool:
        """Whether nothing but its uniforms can change its picture or its shadow."""
        return not {"u_fxr_time", "fxr_custom", "u_fxr_main_camera"} & self.program.names

    def _numbers(self, uniform: Uniform, time: float) -> list[Any]:
        rows = np.array(uniform.default, np.float64).reshape(-1, uniform.size)
        for row, value in zip(rows, _elements(uniform, self._given.get(uniform.name)), strict=True):
            if value is not None:
                row[:] = evaluate(value, time)[: uniform.size, 0]
        if "source_color" in uniform.hints and self.program.is_spatial:
            rows[:, :3] = decode_srgb_exactly(rows[:, :3])
        if uniform.kind == "float":
            return [*rows.ravel().clip(-3e38, 3e38).tolist()]
        whole = np.rint(rows.ravel()).clip(0 if uniform.kind == "uint" else None, 2**32 - 1)
        return [*whole.astype(bool if uniform.kind == "bool" else int).tolist()]

    def at(self, time: float, later: float | None = None) -> Shading:
        """`later` is the next frame's time, if motion vectors are drawn."""
        values = self._values | {
            "fxr_time": float(self._own_time(time)),
            "fxr_later_time": float(self._own_time(time if later is None else later)),
        }
        for index, uniform in enumerate(self.program.uniforms):
            if uniform.is_sampler:
                continue
            now = self._numbers(uniform, time)
            for is_later, numbers in enumerate(
                (now, now if later is None else self._numbers(uniform, later))
            ):
                values |= {uniform_name(index, n, bool(is_later)): e for n, e in enumerate(numbers)}
        return Shading(self.program, self.textures, values)
