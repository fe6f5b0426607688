"""Ends each frame: exposure, vignette, tone map, sRGB encoding, dither, and the read-back."""

from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from fxreel.effects.schema.effect import Effect
from fxreel.headless_gl.context import Resources, fill
from fxreel.sim.exact import LN2, decay

_GL_TYPES = {"uint8": "f1", "uint16": "nu2", "float16": "f2"}


class ResolvePass:
    """Whole numbers are sRGB with straight alpha. `float16` is premultiplied linear light, before
    the tone map."""

    def __init__(self, resources: Resources, effect: Effect, dtype: str, transparent: bool) -> None:
        context, post, self._dtype = resources.context, effect.post, dtype
        pixels = resources.own(context.texture(effect.output.size, 4, dtype=_GL_TYPES[dtype]))
        self._target = resources.own(context.framebuffer(pixels))
        filmic, is_light = post.tonemap == "filmic", dtype == "float16"
        switches = {
            "LINEAR": effect.blending == "linear",
            "GRADE": filmic or post.bloom or post.exposure or post.vignette or is_light,
            "BLOOM": post.bloom,
            "FILMIC": filmic,
            "DITHER": post.dither and dtype == "uint8",
            "TRANSPARENT": transparent,
        }
        self._features = [name for name, on in switches.items() if on]
        self._features += [] if is_light else [f"LEVELS {np.iinfo(dtype).max}.0"]
        self._gain, self._vignette = float(decay(-post.exposure * LN2)), post.vignette

    def draw(self, scene: moderngl.Texture, bloom: moderngl.Texture | None) -> NDArray[Any]:
        """Return the frame as (rows, columns, RGBA), top row first."""
        scene.use(0)
        if bloom is not None:
            bloom.use(1)
        width, height = scene.size
        fill(
            self._target,
            "resolve.frag",
            self._features,
            scene=0,
            bloom=1,
            texel=(1 / width, 1 / height),
            gain=self._gain,
            vignette=self._vignette,
        )
        frame = np.empty((height, width, 4), self._dtype)
        # Three times as fast as reading RGB.
        self._target.read_into(frame, components=4, dtype=_GL_TYPES[self._dtype])
        return frame
