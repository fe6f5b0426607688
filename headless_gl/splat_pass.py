"""Draws heavy runs of sprites with compiled code, several times as fast as a software driver."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fxreel.core.jit import compiled
from fxreel.core.threads import parallel_map
from fxreel.headless_gl.blending import MODES
from fxreel.headless_gl.canvas import Canvas, Light
from fxreel.headless_gl.images import Palette, to_linear
from fxreel.headless_gl.shot import Shot
from fxreel.headless_gl.sprites import Components, Sprites

# What llvmpipe takes, roughly. Below WORTH_IT, loading numba would cost more than it saves.
_SECONDS_A_SPRITE, _SECONDS_A_PIXEL, _SECONDS_A_TEXTURED_PIXEL = 0.5e-6, 4e-9, 12e-9
WORTH_IT = 0.015  # seconds a frame
_UNCOVERED = {"TILTED", "LIT", "DEFOCUS", "SMEAR", "DISTORT", "CLIPPED"}
_CHUNK, _CHUNKS = 1 << 16, 16  # so many sprites, so many times, are sorted into bands at once


class SplatPass:
    def __init__(self, palette: Palette, linear: bool, rasterizer: str) -> None:
        self._palette, self._linear = palette, linear
        self._rasterizer = rasterizer
        self._images: tuple[Any, ...] | None = None

    def suits(self, sprites: Sprites, shot: Shot, zoom: float) -> bool:
        """The answer rests on this frame alone, never on timing or on the frames before it."""
        canvas, features = shot.canvas, sprites.features | shot.features
        if self._rasterizer == "gl" or features & _UNCOVERED:
            return False
        if not isinstance(canvas, Canvas) or canvas.with_depth or "COMPUTED_LAYER" in features:
            return False
        seconds = len(sprites) * _SECONDS_A_SPRITE
        if self._rasterizer == "splat" or canvas.held_by == "cpu" or seconds >= WORTH_IT:
            return True
        area = np.minimum(sprites.pixels * zoom, max(shot.view.size)).prod(axis=1).sum(dtype=float)
        textured = "IMAGES" in self._palette.features
        return bool(
            seconds + area * (_SECONDS_A_TEXTURED_PIXEL if textured else _SECONDS_A_PIXEL)
            >= WORTH_IT
        )

    def _tinted(self, values: dict[str, Components]) -> dict[str, Components]:
        """Do what tint.glsl does."""
        (*color, alpha), (intensity, mode, *rest) = values["color"], values["look"]
        weight = intensity * np.where(mode == MODES["premultiplied"], 1, alpha)
        light = [(to_linear(channel) if self._linear else channel) * weight for channel in color]
        cover = (
            alpha * (mode != MODES["additive"])
            if (mode != MODES["additive"]).any()
            else np.zeros(1)
        )
        appearance = np.zeros(1), (mode == MODES["multiply"]) * 1.0, *rest
        return values | {"color": (*light, cover), "look": appearance}

    def _painter(self, sprites: Sprites, shot: Shot) -> tuple[Any, ...]:
        """Return the kernel, and the arguments that it takes after the usual ones."""
        from fxreel.headless_gl.splat import mipmaps, painting

        is_plain = (sprites.values["look"][1] != MODES["multiply"]).all() and shot.depths is None
        if is_plain and self._palette.is_only("soft_disc") and not sprites.features:
            return (compiled(painting.draw_discs),)
        self._images = self._images or mipmaps.mipmaps_of(self._palette.texels)
        depths = shot.depths().ravel() if shot.depths else np.zeros(0, np.float32)
        return compiled(painting.draw_sprites), depths, self._images

    def draw(self, sprites: Sprites, order: NDArray[np.uint32] | None, shot: Shot) -> None:
        from fxreel.headless_gl.splat import painting
        from fxreel.headless_gl.splat.bands import BAND, Banded, banded

        view, values = shot.view, self._tinted(sprites.values)
        columns = [column for name in painting.ATTRIBUTES.split() for column in values[name]]
        slots = np.array([n for n, column in enumerate(columns) if n < 4 or len(column) > 1])
        shared = np.array([column[0] for column in columns])
        kernel, *rest = self._painter(sprites, shot)
        margin = (
            4.5 if rest else 0.5
        )  # pixels, for smoothed edges and for thin ones that are widened
        lens = view.focal, *view.middle, view.perspective, view.near, view.far, margin, *view.size
        (ax, ay, _), (bx, by, _) = values["axis_x"], values["axis_y"]
        extent = np.maximum(abs(ax) + abs(bx), abs(ay) + abs(by))
        sort = partial(banded, [columns[slot] for slot in slots], extent, tuple(map(float, lens)))

        assert isinstance(shot.canvas, Canvas)
        pixels, blank = shot.canvas.pixels()
        flat, (height, width, _) = pixels.ravel(), pixels.shape

        def paint(chunks: list[Banded], start: Light | None, band: int) -> None:
            rows, own = (band * BAND, min((band + 1) * BAND, height)), shared.copy()
            if start is not None:
                pixels[slice(*rows)] = start[slice(*rows)]
            for chunk in chunks:
                if len(records := chunk.of(band)):
                    kernel(records, slots, own, rows, flat, width, *rest)

        count = len(sprites) if order is None else len(order)
        for first in range(0, count, _CHUNK * _CHUNKS):
            spans = [slice(n, n + _CHUNK) for n in range(first, count, _CHUNK)[:_CHUNKS]]
            chunks = parallel_map(sort, spans if order is None else [order[span] for span in spans])
            parallel_map(partial(paint, chunks, blank), range(-(-height // BAND)))
            blank = None
