"""What each view starts from: a colour, a gradient, an image, or nothing."""

from collections.abc import Iterator
from functools import singledispatch
from typing import Literal, Self

import numpy as np
from msgspec.structs import replace

from fxreel.effects.assets.textures import MAX_SIDE, Pixels
from fxreel.effects.schema.shot.background import Backdrop, GradientBackground, ImageBackground
from fxreel.effects.values.forms import evaluate
from fxreel.headless_gl.draw_list.batch import Batch, Drawable, RenderSetup, SceneView
from fxreel.headless_gl.draw_list.textures.mipmaps import resized
from fxreel.headless_gl.draw_list.textures.sets import premultiplied

_GRADIENT_TEXELS = 2048


class Background(Batch, frozen=True, eq=False, kw_only=True):
    """Its `content_key` is how the renderer and both back ends know that it has not changed."""

    pass_name = "background"
    source = None

    color: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0)  # if it has no texels
    texels: Pixels | None = None
    uv_transform: tuple[float, ...] = (0, 0, 0, 0)  # uv = pixel * xy + zw
    mapping: Literal["right", "down", "outwards"] = "right"
    extends: bool = False  # past its edges, where there would be black


class Clear(Batch, frozen=True, eq=False, kw_only=True):
    """Starts the colour target as a copy of another."""

    pass_name = "clear"
    source = None

    start: str = "background"


@singledispatch
def background_at(color: object, time: float, size: tuple[int, int], linear: bool) -> Background:
    if color is None:
        return Background()
    return Background(color=(*premultiplied(np.array(color, np.float32), linear)[:3].tolist(), 1.0))


@background_at.register
def _gradient(
    gradient: GradientBackground, time: float, size: tuple[int, int], linear: bool
) -> Background:
    along = (np.arange(_GRADIENT_TEXELS) + 0.5) / _GRADIENT_TEXELS
    colors = np.broadcast_to(np.clip(evaluate(gradient.color, along), 0, 1), (4, len(along)))
    texels = premultiplied(np.ascontiguousarray(colors.T[None], np.float32), linear)
    return Background(
        texels=texels, uv_transform=(1 / size[0], 1 / size[1], 0, 0), mapping=gradient.runs
    )


@background_at.register
def _image(image: ImageBackground, time: float, size: tuple[int, int], linear: bool) -> Background:
    animation, extent = image.file.animation, np.array(size, float)  # as it shows, in pixels
    pixels = animation.frame(animation.number_at(time)) if animation else image.file.pixels()
    if image.fit != "stretch":
        zoom = extent / pixels.shape[1::-1]
        extent *= (zoom.max() if image.fit == "cover" else zoom.min()) / zoom
    # Scaled down once, it needs no mipmaps.
    fitted = np.minimum(np.minimum(pixels.shape[1::-1], MAX_SIDE), np.ceil(extent))
    texels = resized(premultiplied(pixels, linear), (int(fitted[0]), int(fitted[1])))
    uv_transform = *(1 / extent), *(0.5 - size / extent / 2)
    return Background(texels=np.ascontiguousarray(texels), uv_transform=uv_transform)


def is_animated(setup: RenderSetup) -> bool:
    """Tell whether the background differs from frame to frame. Nothing else may assume it."""
    background = setup.effect.background
    return not setup.transparent and isinstance(background, Backdrop) and background.is_animated


class Backgrounds(Drawable):
    is_content = False

    def __init__(self, setup: RenderSetup) -> None:
        self._setup, self._is_animated = setup, is_animated(setup) and not setup.footage
        self._described = None if setup.transparent or setup.footage else setup.effect.background
        self._latest: Background | None = None

    @classmethod
    def of(cls, setup: RenderSetup) -> Iterator[Self]:
        yield cls(setup)

    def batches(self, scene: SceneView) -> Iterator[Batch]:
        yield Clear()
        described, time = self._described, scene.exposure.frame_time if self._is_animated else 0.0
        if self._latest is None or self._latest.content_key != time:
            background = background_at(described, time, scene.camera.size, self._setup.linear)
            self._latest = replace(background, content_key=time)
        if not scene.view.is_mirrored:
            yield self._latest
            return
        # Upside down about the horizon, for a view that is `halved`.
        (across, down, left, top), horizon = self._latest.uv_transform, scene.camera.horizon()
        flipped = 2 * across, -2 * down, left - 2 * across, top + (2 * horizon + 2) * down
        yield replace(self._latest, uv_transform=flipped, extends=True, content_key=(time, flipped))
