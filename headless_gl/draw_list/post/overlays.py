"""2D sprites, drawn over the scene."""

from collections.abc import Iterator
from typing import Self

import numpy as np
from msgspec.structs import replace

from fxreel.core.exact import Floats, product, sin_cos
from fxreel.effects.schema.looks.overlay import ScreenSprite
from fxreel.effects.values.forms import evaluate
from fxreel.headless_gl.draw_list.batch import Batch, Drawable, RenderSetup, SceneView
from fxreel.headless_gl.draw_list.blending import BLEND_MODES
from fxreel.headless_gl.draw_list.color import tint_at
from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.draw_list.shading import ShaderMaterial
from fxreel.headless_gl.draw_list.textures.sets import TextureSet, TextureUse
from fxreel.headless_gl.draw_list.textures.shapes import WHITE
from fxreel.headless_gl.draw_list.view import Box, View


class Overlay(Batch, frozen=True, eq=False, kw_only=True):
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
    view: View  # these two are for a user's shader
    half_size: float = 0.5  # of its quad

    def software_seconds(self) -> float:
        return self.box[2] * self.box[3] * self.shading.pixel_seconds if self.shading else 0.0

    @property
    def model(self) -> Floats:
        """The 4x4 matrix that puts its quad before the camera, where it shows."""
        view, ((a, b), (c, d)) = self.view, self.to_local
        depth = min(max(1.0, 2 * view.near), (view.near + view.far) / 2)
        halves = np.array([[d, -b], [-c, a]]) / (a * d - b * c)
        pixels = np.column_stack(
            [halves / self.half_size, (0, 0), np.subtract(self.center, view.principal_point)]
        )
        seen = np.vstack(
            [pixels * [[1], [-1]] / view.pixels_per_unit(np.array(depth)), (0, 0, -1, depth)]
        )
        world = product(view.axes.T, seen) + view.eye * (0, 0, 0, 1)
        return np.vstack([world, (0, 0, 0, 1)])


class ScreenSprites(Drawable):
    is_reflected = False

    def __init__(self, sprite: ScreenSprite, setup: RenderSetup) -> None:
        self._sprite, self._shader = sprite, None
        uses = [
            TextureUse(sprite.texture, texture_alpha=sprite.texture_alpha),
            *([TextureUse(sprite.mask, "mask")] if sprite.mask else []),
        ]
        self._textures = TextureSet(uses, setup.linear)
        self._texture, self._mask, *_ = *map(self._textures.number, uses), WHITE
        self._features = self._textures.features | Feature.MIXED_SOURCES
        if sprite.shader is not None:
            repeats = "rect" in sprite.model_fields_set
            self._shader = ShaderMaterial(sprite, setup.effect, sprite.texture, repeats)
            self._textures, self._features = (
                self._shader.textures,
                self._shader.features & ~Feature.LIT,
            )
        rows, columns = (1, 1) if sprite.texture.computed else sprite.texture.pixels().shape[:2]
        self._aspect = columns / rows

    @classmethod
    def of(cls, setup: RenderSetup) -> Iterator[Self]:
        return (cls(sprite, setup) for sprite in setup.effect.sprites.values())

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
        if Feature.DISPLACED in self._features:
            extent = size + abs(center)
        multiplies = Feature.MULTIPLY.when(sprite.blend == "multiply")
        yield Overlay(
            features=self._features | multiplies,
            shading=self._shader.at(time) if self._shader else None,
            view=scene.view,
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


def post_overlay(shader: ShaderMaterial, blend: str, view: View, time: float) -> Overlay:
    """Return the quad that runs a shader over the whole view."""
    (width, height), shading = view.size, shader.at(time)
    features = (
        Feature.POST_SHADER | Feature.SCREEN_TEXTURE | Feature.MULTIPLY.when(blend == "multiply")
    )
    return Overlay(
        features=shader.features & ~Feature.LIT | features,
        shading=replace(shading, values=shading.values | {"fxr_texture": (0, 0, width, height)}),
        view=view,
        half_size=1.0 if shader.program.is_spatial else 0.5,  # as a quad in clip space
        box=(0, 0, width, height),
        center=(width / 2, height / 2),
        to_local=np.diag([2 / width, -2 / height]),
        textures=shader.textures,
        texture=WHITE,
        mask_texture=WHITE,
        uv_rect=(0, 0, 1, 1),
        color=(1, 1, 1, 1),
        blend_mode=BLEND_MODES[blend],
        intensity=1.0,
        fisheye=0.0,
        fill=1.0,
    )
