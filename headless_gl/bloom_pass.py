"""Bloom, from a pyramid of blurs whose sizes are shares of the frame's height."""

from itertools import pairwise

import moderngl
import numpy as np

from fxreel.effects.schema.picture import Bloom
from fxreel.headless_gl.canvas import Light
from fxreel.headless_gl.context import Resources, fill

_HEIGHTS = (256, 128, 64, 32, 16, 8, 4)  # fixed, so the glow does not depend on the frame's size
_WIDEST = 8  # times the height


class BloomPass:
    def __init__(
        self, resources: Resources, bloom: Bloom, size: tuple[int, int], linear: bool
    ) -> None:
        self.threshold, self._features = bloom.threshold, ["LINEAR"] if linear else []
        aspect = min(size[0] / size[1], _WIDEST)
        self._levels = [resources.layer((max(round(h * aspect), 1), h)) for h in _HEIGHTS]
        self.size = self._levels[0][0].size
        # The first level is only gathered, not blurred, so it adds nothing itself.
        weights = [0.0]
        for _ in _HEIGHTS[1:]:
            weights.append(weights[-1] * (0.3 + 1.1 * bloom.radius) or 1.0)
        self._weights = [weight * bloom.strength / sum(weights) for weight in weights]

    def draw(self, scene: moderngl.Texture) -> moderngl.Texture:
        """Return the light to add to the scene."""
        glow, first = self._levels[0]
        scene.use(0)
        ratio = scene.width / glow.width, scene.height / glow.height
        fill(
            first,
            "bloom_gather.frag",
            self._features,
            scene=0,
            ratio=ratio,
            threshold=self.threshold,
        )
        self._blur_all()
        return glow

    def spread(self, gathered: Light) -> Light:
        """Do the same for a scene that is already averaged down to `size`."""
        glow, first = self._levels[0]
        glow.write(gathered)
        self._blur_all()
        return np.frombuffer(first.read(components=4, dtype="f4"), np.float32).reshape(
            gathered.shape
        )

    def _blur_all(self) -> None:
        for (larger, _), (_, smaller) in pairwise(self._levels):
            self._blur(larger, smaller, 1.0, 0.0)
        gain = self._weights[-1]
        for index in reversed(range(len(self._levels) - 1)):
            self._blur(
                self._levels[index + 1][0], self._levels[index][1], gain, self._weights[index]
            )
            gain = 1.0

    @staticmethod
    def _blur(
        source: moderngl.Texture, target: moderngl.Framebuffer, gain: float, kept: float
    ) -> None:
        source.use(0)
        fill(
            target,
            "bloom_blur.frag",
            ["FINE"] if target.height >= 128 else [],
            over=kept > 0,
            level=0,
            texel=(1 / target.width, 1 / target.height),
            reach=(1 / source.width, 1 / source.height),
            weights=(gain, kept),
        )
