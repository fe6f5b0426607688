"""Draws a heap of large, soft sprites at half the resolution, where that changes no pixel by more
than a level or two. Filling pixels is what a software driver spends its time on."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import moderngl
import numpy as np

from fxreel.core.jit import compiled
from fxreel.core.threads import parallel_rows
from fxreel.effects.schema.material import Material
from fxreel.headless_gl.canvas import Canvas
from fxreel.headless_gl.context import Resources, fill
from fxreel.headless_gl.shot import Shot
from fxreel.headless_gl.sprites import Sprites

# The width in pixels from which a full-strength sprite is smooth enough. The error of enlarging
# grows with the shape's curvature: with the sprite's strength over its width squared.
_SMOOTH_FROM = {"soft_disc": 160.0, "glow": 480.0}
WORTH_IT_FROM = 4.0  # times that the sprites cover the frame
MOST = 100_000  # more sprites than this are not worth looking through


def smooth_from(material: Material, linear: bool) -> float:
    if (
        material.layers
        or material.erosion is not None
        or material.blend not in ("alpha", "additive")
    ):
        return math.inf
    names = (texture.name if texture.computed else "" for texture in material.textures)
    # In linear light, sRGB's steep foot magnifies an error at a sprite's dark rim.
    return max(_SMOOTH_FROM.get(name, math.inf) for name in names) * (1.5 if linear else 1)


class HalfSizeLayer:
    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._layer: Canvas | None = None

    @staticmethod
    def suits(sprites: Sprites, smooth: float, shot: Shot) -> bool:
        if (
            smooth == math.inf
            or {"TILTED", "LIT", "DEFOCUS", "SMEAR"} & sprites.features
            or {"OCCLUDED", "DISTORT"} & shot.features
            or not isinstance(shot.canvas, Canvas)
            or shot.canvas.with_depth
            or len(sprites) > MOST
        ):
            return False
        across, up = np.minimum(sprites.pixels.T, 1e9)
        if (across * up).sum(dtype=np.float64) < WORTH_IT_FROM * math.prod(shot.view.size):
            return False
        alpha, intensity = sprites.values["color"][3], sprites.values["look"][0]
        strength = np.maximum(alpha, 0.01) * np.maximum(intensity, 1)
        narrowest = np.minimum(across, up)
        return bool(((narrowest * narrowest >= strength * smooth * smooth) | (across == 0)).all())

    @contextmanager
    def laid_over(self, shot: Shot) -> Iterator[Shot]:
        """Give a shot of an empty layer to draw, then lay the result over the target."""
        small = shot.view.halved()
        layer = self._layer = self._layer or Canvas(self._resources, small.size)
        layer.begin(moderngl.Framebuffer.clear)
        yield replace(shot, view=small, canvas=layer)
        if layer.held_by == "cpu" and isinstance(shot.canvas, Canvas):
            from fxreel.headless_gl.splat.finishing import enlarge

            (drawn, _), kernel = layer.pixels(), compiled(enlarge)
            pixels = shot.canvas.filled_pixels()
            parallel_rows(
                lambda rows: kernel(
                    drawn.ravel(), drawn.shape[1], rows, pixels.ravel(), pixels.shape[1]
                ),
                len(pixels),
            )
            return
        layer.texture.use(0)
        scale = 0.5 / small.size[0], 0.5 / small.size[1]
        fill(shot.target, "enlarge.frag", over=True, layer=0, scale=scale)
