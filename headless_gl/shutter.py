"""Motion blur and depth of field: which pictures a frame is the average of."""

import math
from dataclasses import dataclass

import numpy as np

from fxreel.core.exact import sin_cos
from fxreel.effects.schema.effect import Effect
from fxreel.headless_gl.actors import surfaces_of
from fxreel.headless_gl.shot import Sweep
from fxreel.headless_gl.view import View


@dataclass(frozen=True)
class Shutter:
    effect: Effect
    seconds: float  # for which it is open, centred on the frame's time
    samples: int

    @classmethod
    def of(cls, effect: Effect) -> "Shutter":
        output = effect.output
        # Sprites and trails work out their own defocus; solid things are seen from many places.
        moves_eye = effect.camera.depth_of_field and (effect.water or surfaces_of(effect))
        samples = output.samples if output.motion_blur or moves_eye else 1
        return cls(effect, output.motion_blur / 360 / output.fps, samples)

    def times(self, time: float) -> list[float]:
        """Return the rising instants of a frame's samples."""
        earliest = -math.inf if self.effect.loop else self.effect.start_time
        shares = ((index + 0.5) / self.samples - 0.5 for index in range(self.samples))
        return [max(time + share * self.seconds, earliest) for share in shares]

    def pupil(self, index: int) -> tuple[float, float]:
        """Return a sample's place on the lens: opposite pairs, along a sunflower's spiral."""
        pairs, (pair, is_opposite) = self.samples // 2, divmod(index, 2)
        if pair >= pairs or self.effect.camera.depth_of_field is None:
            return 0.0, 0.0
        # Neighbours in time lie far apart on the lens, or defocus would grow along a streak.
        ring = int(np.argsort(np.arange(pairs) * 0.7548776662 % 1, kind="stable")[pair])
        sine, cosine = sin_cos((ring * 68.754 + 180 * is_opposite) % 360)
        radius = math.sqrt((ring + 0.5) / pairs)
        return float(radius * cosine), float(radius * sine)

    def sweep(self, time: float) -> Sweep | None:
        """Return the stretch of time that the sample at this instant stands for."""
        if not self.seconds or (time <= self.effect.start_time and not self.effect.loop):
            return None
        step = self.seconds / self.samples
        return Sweep(step, *(View.of(self.effect, time + side * step / 2) for side in (-1, 1)))
