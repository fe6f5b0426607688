"""Draws one 2D sprite."""

import moderngl
import numpy as np

from fxreel.core.exact import sin_cos
from fxreel.effects.schema.overlay import ScreenSprite
from fxreel.effects.schema.values import evaluate
from fxreel.headless_gl.actors import rgba_at
from fxreel.headless_gl.blending import MODES, blend_features, blend_function
from fxreel.headless_gl.context import Resources, fill
from fxreel.headless_gl.images import SOLID, Palette, Source


class OverlayPass:
    def __init__(self, resources: Resources, sprite: ScreenSprite, linear: bool) -> None:
        self._sprite = sprite
        sources = [Source(sprite.texture), *([Source(sprite.mask, "mask")] if sprite.mask else [])]
        self._palette = Palette(resources, sources, linear)
        self._sources = (*map(self._palette.number, sources), SOLID)[:2]
        self._features = self._palette.features - {"ONE_SOURCE"} | blend_features(
            [sprite.blend], linear
        )
        rows, columns = (1, 1) if sprite.texture.computed else sprite.texture.pixels().shape[:2]
        self._aspect = columns / rows

    def draw(self, time: float, target: moderngl.Framebuffer) -> None:
        sprite, size = self._sprite, np.array(target.size)

        def now(name: str) -> np.ndarray:
            return evaluate(getattr(sprite, name), time)[:, 0]

        half = now("height") * now("stretch") * (self._aspect, 1) * size[1] / 2
        if not sprite.shows_at(time) or abs(half).min() < 1e-3:
            return
        center = size / 2 + now("position") * (1, -1) * size[1]
        sine, cosine = sin_cos(now("angle").item())
        axes = np.array([[cosine, -sine], [-sine, -cosine]])  # rows, in pixels with y down
        reach = abs(axes * half[:, None]).sum(axis=0) + 2
        low, high = np.clip([center - reach, center + reach], 0, size).astype(int)
        fill(
            target,
            "overlay.frag",
            self._features,
            over=blend_function(self._features),
            box=(*low.tolist(), *(high - low).tolist()),
            **self._palette.bind(),
            center=tuple(center),
            to_local=tuple((axes / half[:, None]).T.ravel()),
            color=tuple(rgba_at(sprite, time)[:, 0]),
            rect=tuple(now("rect")),
            sources=self._sources,
            mode=MODES[sprite.blend],
            **{name: now(name).item() for name in ("intensity", "fisheye", "fill")},
        )
