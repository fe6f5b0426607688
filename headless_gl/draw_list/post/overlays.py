"""2D sprites, drawn over the scene."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from fxreel.core.exact import Floats, sin_cos
from fxreel.effects.schema.looks.overlay import ScreenSprite
from fxreel.effects.values.forms import evaluate
from fxreel.headless_gl.draw_list.batch import Batch, Drawable, RenderSetup, SceneView
from fxreel.headless_gl.draw_list.blending import BLEND_MODES
from fxreel.headless_gl.draw_list.color import tint_at
from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.draw_list.textures.sets import TextureSet, TextureUse
from fxreel.headless_gl.draw_list.textures.shapes import WHITE
from fxreel.headless_gl.draw_list.view import Box


@dataclass(frozen=True, eq=False, kw_only=True)
class Overlay(Batch):
    pass_name = "overlay"

    box: Box
    center: tuple[float, ...]  # in pixels
    to_local: Floats  # 2x2, from pixels to -1..1 with y up
    textures: TextureSet
    texture: float
    mask_texture: float
    uv_rect: tuple[float, ...]
    color: tuple[float, ...]  # sRGB and alpha
    blend_mode: float
    intensity: float
    fisheye: float
    fill: float


class ScreenSprites(Drawable):
    is_reflected = False

    def __init__(self, sprite: ScreenSprite, linear: bool) -> None:
        self._sprite = sprite
        uses = [
            TextureUse(sprite.texture, texture_alpha=sprite.texture_alpha),
            *([TextureUse(sprite.mask, "mask")] if sprite.mask else []),
        ]
        self._textures = TextureSet(uses, linear)
        self._texture, self._mask, *_ = *map(self._textures.number, uses), WHITE
        rows, columns = (1, 1) if sprite.texture.computed else sprite.texture.pixels().shape[:2]
        self._aspect = columns / rows

    @classmethod
    def of(cls, setup: RenderSetup) -> Iterator[Self]:
        return (cls(sprite, setup.linear) for sprite in setup.effect.sprites.values())

    def batches(self, scene: SceneView) -> Iterator[Overlay]:
        sprite, time, size = self._sprite, scene.snapshot.time, np.array(scene.view.size)

        def now(name: str) -> Floats:
            return evaluate(getattr(sprite, name), time)[:, 0]

        half = now("height") * now("stretch") * (self._aspect, 1) * size[1] / 2
        if not sprite.is_visible_at(time) or abs(half).min() < 1e-3:
            return
        center = size / 2 + now("position") * (1, -1) * size[1]
        sine, cosine = sin_cos(now("angle").item())
        axes = np.array([[cosine, -sine], [-sine, -cosine]])  # rows, in pixels with y down
        extent = abs(axes * half[:, None]).sum(axis=0) + 2
        multiplies = Feature.MULTIPLY.when(sprite.blend == "multiply")
        yield Overlay(
            features=self._textures.features | Feature.MIXED_SOURCES | multiplies,
            order=sprite.order,
            box=scene.view.box(center - extent, center + extent),
            center=tuple(center),
            to_local=axes / half[:, None],
            textures=self._textures,
            texture=self._texture,
            mask_texture=self._mask,
            uv_rect=tuple(now("rect")),
            color=tuple(tint_at(sprite, time)[:, 0]),
            blend_mode=BLEND_MODES[sprite.blend],
            intensity=now("intensity").item(),
            fisheye=now("fisheye").item(),
            fill=now("fill").item(),
        )
