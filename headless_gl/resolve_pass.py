"""Ends each frame: exposure, vignette, tone map, sRGB encoding, dither, and the read-back."""

from collections.abc import Callable
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from fxreel.core.exact import LN2, exp_neg
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.picture import Post
from fxreel.headless_gl.canvas import union
from fxreel.headless_gl.context import Box, Resources, current, fill, is_software

_GL_TYPES = {"uint8": "f1", "uint16": "nu2", "float16": "f2"}


Picture = Callable[[], NDArray[Any]]  # gives (rows, columns, RGBA), top row first


def gain_of(post: Post) -> float:
    return float(exp_neg(-post.exposure * LN2))


class ResolvePass:
    """Whole numbers are sRGB with straight alpha. `float16` is premultiplied linear light, before
    the tone map."""

    def __init__(self, resources: Resources, effect: Effect, dtype: str, transparent: bool) -> None:
        context, post, self._dtype = resources.context, effect.post, dtype
        pixels = resources.own(context.texture(effect.output.size, 4, dtype=_GL_TYPES[dtype]))
        self._target = resources.own(context.framebuffer(pixels))
        self._touched = (0, 0, *effect.output.size)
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
        self._gain, self._vignette = gain_of(post), post.vignette
        # A GPU copies into a buffer while the next frame is prepared; a software driver would only
        # copy twice.
        size = pixels.width * pixels.height * 4 * np.dtype(dtype).itemsize
        self._buffers = [
            resources.own(context.buffer(reserve=size))
            for _ in range(0 if is_software(context) else 2)
        ]

    def draw(
        self, scene: moderngl.Texture, bloom: moderngl.Texture | None, touched: Box
    ) -> Picture:
        """Return what fetches the frame. Call it before the frame after next is drawn.

        Outside `touched` the scene is the background, so the last frame's pixels mostly stay.
        """
        box, self._touched = union(touched, self._touched), touched
        scene.use(0)
        if bloom is not None:
            bloom.use(1)
        width, height = scene.size
        fill(
            self._target,
            "resolve.frag",
            self._features,
            box=box if all(box[2:]) else (0, 0, 1, 1),
            scene=0,
            bloom=1,
            texel=(1 / width, 1 / height),
            gain=self._gain,
            vignette=self._vignette,
        )
        frame = np.empty((height, width, 4), self._dtype)
        self._buffers.reverse()
        # Four components are three times as fast to read as three.
        into = self._buffers[0] if self._buffers else frame
        self._target.read_into(into, components=4, dtype=_GL_TYPES[self._dtype])

        def fetch() -> NDArray[Any]:
            if isinstance(into, moderngl.Buffer):
                with current():
                    into.read_into(frame)
            return frame

        return fetch
