"""Starts each frame: with a colour, a gradient, a picture, or nothing."""

import moderngl
import numpy as np

from fxreel.effects.schema.picture import Background, GradientBackground, ImageBackground
from fxreel.effects.schema.values import evaluate
from fxreel.effects.textures import LONGEST_SIDE
from fxreel.headless_gl.context import Resources, fill
from fxreel.headless_gl.images import premultiplied, resized
from fxreel.headless_gl.shot import BACKGROUND_UNIT

_GRADIENT_TEXELS = 2048


class BackgroundPass:
    def __init__(
        self,
        resources: Resources,
        background: Background | None,
        size: tuple[int, int],
        linear: bool,
    ) -> None:
        self._resources = resources
        self._drawn: moderngl.Framebuffer | None = None
        self._color = (0.0, 0.0, 0.0, 0.0)
        self._picture: moderngl.Texture | None = None
        self._features: list[str] = []
        self._placing: tuple[float, ...] = (0, 0, 0, 0)
        extent = np.array(size, float)  # of the picture, in pixels
        if isinstance(background, GradientBackground):
            along = (np.arange(_GRADIENT_TEXELS) + 0.5) / _GRADIENT_TEXELS
            pixels = np.clip(evaluate(background.color, along), 0, 1).T[None].astype(np.float32)
            self._features = [background.runs.upper()]
        elif isinstance(background, ImageBackground):
            pixels = background.file.pixels()
            zoom = extent / pixels.shape[1::-1]
            if background.fit != "stretch":
                extent *= (zoom.max() if background.fit == "cover" else zoom.min()) / zoom
        else:
            if background is not None:
                red, green, blue, _ = premultiplied(np.array(background, np.float32), linear)
                self._color = red, green, blue, 1.0
            return

        width, height = np.minimum(pixels.shape[1::-1], LONGEST_SIDE).tolist()
        if isinstance(background, ImageBackground):  # scaled down once, it needs no mipmaps
            width, height = np.minimum((width, height), np.ceil(extent)).astype(int).tolist()
        texels = np.ascontiguousarray(resized(premultiplied(pixels, linear), (width, height)))
        self._picture = resources.own(
            resources.context.texture((width, height), 4, texels, dtype="f4")
        )
        self._picture.repeat_x = self._picture.repeat_y = False
        self._placing = (*(1 / extent), *(0.5 - size / extent / 2))

    def draw(self, target: moderngl.Framebuffer) -> None:
        if self._picture is None or target.depth_attachment is not None:
            self._draw(target, self._placing, self._features)
            return
        if self._drawn is None:  # copying takes less than half the time
            _, self._drawn = self._resources.layer(target.size)
            self._draw(self._drawn, self._placing, self._features)
        target.ctx.copy_framebuffer(target, self._drawn)

    def draw_mirrored(self, target: moderngl.Framebuffer, horizon: float) -> None:
        """Draw it upside down about the horizon's row, for a view that is `halved`."""
        across, down, left, top = self._placing
        placing = 2 * across, -2 * down, left - 2 * across, top + (2 * horizon + 2) * down
        self._draw(target, placing, [*self._features, "ENDLESS"])

    def _draw(
        self, target: moderngl.Framebuffer, placing: tuple[float, ...], features: list[str]
    ) -> None:
        if self._picture is None or target.depth_attachment is not None:
            target.depth_mask = True  # or the depth would not be cleared
            target.clear(*self._color)
        if self._picture is not None:
            self._picture.use(BACKGROUND_UNIT)  # it may be drawn in the midst of another pass
            fill(target, "background.frag", features, picture=BACKGROUND_UNIT, placing=placing)
