"""Ends each frame: exposure, vignette, tone map, sRGB encoding, dither, and the read-back."""

import moderngl
import numpy as np
from numpy.typing import NDArray

from fxreel.effects.schema.picture import Post
from fxreel.headless_gl.context import Resources, fill
from fxreel.sim.exact import LN2, decay


class ResolvePass:
    def __init__(
        self,
        resources: Resources,
        post: Post,
        size: tuple[int, int],
        linear: bool,
        transparent: bool,
    ) -> None:
        context = resources.context
        self._target = resources.own(context.framebuffer(resources.own(context.renderbuffer(size))))
        filmic = post.tonemap == "filmic"
        switches = {
            "LINEAR": linear,
            "GRADE": filmic or post.bloom or post.exposure or post.vignette,
            "BLOOM": post.bloom,
            "FILMIC": filmic,
            "DITHER": post.dither,
            "TRANSPARENT": transparent,
        }
        self._features = [name for name, on in switches.items() if on]
        self._gain, self._vignette = float(decay(-post.exposure * LN2)), post.vignette

    def draw(self, scene: moderngl.Texture, bloom: moderngl.Texture | None) -> NDArray[np.uint8]:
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
        frame = np.empty((height, width, 4), np.uint8)
        self._target.read_into(frame, components=4)  # three times as fast as reading RGB
        return frame
