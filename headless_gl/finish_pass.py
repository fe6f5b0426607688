"""Ends an 8-bit frame in compiled code. On a software driver that takes a third of GL's time."""

import math

import numpy as np
from numpy.typing import NDArray

from fxreel.core.jit import compiled
from fxreel.core.threads import parallel_rows
from fxreel.effects.schema.effect import Effect
from fxreel.headless_gl.bloom_pass import BloomPass
from fxreel.headless_gl.canvas import Canvas, Light
from fxreel.headless_gl.resolve_pass import gain_of


def is_large(effect: Effect) -> bool:
    """Tell whether the frame repays loading numba, whatever is in it: 1080p with bloom does."""
    return effect.post.bloom is not None and math.prod(effect.output.size) >= 2_000_000


class FinishPass:
    def __init__(
        self, effect: Effect, transparent: bool, bloom: BloomPass | None, always: bool
    ) -> None:
        post, linear, self._size = effect.post, effect.blending == "linear", effect.output.size
        filmic, self._bloom = post.tonemap == "filmic", bloom
        self._appearance = linear, gain_of(post), post.vignette, filmic, post.dither, transparent
        self._is_covered = linear or not (filmic or bloom or post.exposure or post.vignette)
        self._always = always

    def suits(self, canvas: Canvas) -> bool:
        return self._is_covered and (self._always or canvas.held_by == "cpu")

    def _glow(self, pixels: Light) -> Light:
        from fxreel.headless_gl.splat import finishing

        if self._bloom is None:
            return np.zeros((0, 0, 4), np.float32)
        gather, gathered = (
            compiled(finishing.gather),
            np.zeros((*self._bloom.size[::-1], 4), np.float32),
        )
        given = pixels.ravel(), pixels.shape[1], self._size, self._bloom.threshold
        parallel_rows(lambda rows: gather(*given, rows, gathered), len(gathered))
        return np.pad(self._bloom.spread(gathered), ((0, 1), (0, 1), (0, 0)), mode="edge")

    def draw(self, canvas: Canvas) -> NDArray[np.uint8]:
        from fxreel.headless_gl.splat import finishing

        pixels = canvas.filled_pixels()
        resolve, glow, frame = (
            compiled(finishing.resolve),
            self._glow(pixels),
            np.empty(pixels.shape, np.uint8),
        )
        given = (
            pixels.ravel(),
            pixels.shape[1],
            self._size,
            self._appearance,
            glow.ravel(),
            (glow.shape[1] - 1, len(glow) - 1),
        )
        parallel_rows(lambda rows: resolve(*given, rows, frame.ravel()), len(frame))
        return np.ascontiguousarray(frame[:, : self._size[0]])
