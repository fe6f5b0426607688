"""Motion blur and depth of field by accumulation: the samples that a frame is the average of."""

import math
from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from fxreel.core.exact import Floats, sin_cos
from fxreel.effects.schema.effect import Effect
from fxreel.headless_gl.draw_list.view import View
from fxreel.sim.jumps import MARGIN, Jumps
from fxreel.sim.snapshot import EmitterSnapshot


class MotionInterval(Struct, frozen=True):
    """The part of the shutter's time that one sample stands for."""

    seconds: float
    before: View
    after: View

    def pixels_moved(self, particles: EmitterSnapshot) -> Floats:
        position, half = particles.position, particles.velocity * (self.seconds / 2)
        moved = self.after.pixels(position + half) - self.before.pixels(position - half)
        return moved.clip(-max(self.after.size), max(self.after.size))


class Exposure(Struct, frozen=True):
    """One sample of a frame. Its times are the effect's."""

    effect: Effect
    index: int
    time: float
    seconds: float  # 0 without motion blur
    lens_point: tuple[float, float]  # in radii
    cuts: Jumps  # of the camera
    frame_time: float
    output_time: float  # of the sample, before any retime

    def motion(self, time: float) -> MotionInterval | None:
        """`time` is the sample's on the effect's clock, which wraps in a loop."""
        effect = self.effect
        if not self.seconds or (time <= effect.start_time and not effect.loop):
            return None
        ends = self.cuts.unbroken(time - self.seconds / 2, time + self.seconds / 2, time)
        return MotionInterval(self.seconds, *(View.of(effect, end) for end in ends))


def sample_count(effect: Effect) -> int:
    # Sprites and trails work out their own defocus; meshes are seen from many points on the lens.
    samples_lens = effect.camera.depth_of_field and (effect.has_solids or effect.fluids)
    return effect.output.samples if effect.output.motion_blur or samples_lens else 1


def _lens_point(index: int, samples: int) -> tuple[float, float]:
    """Return opposite pairs along Vogel's spiral."""
    pairs, (pair, is_opposite) = samples // 2, divmod(index, 2)
    if pair >= pairs:
        return 0.0, 0.0
    # Neighbours in time lie far apart on the lens, or defocus would grow along a streak.
    ring = int(np.argsort(np.arange(pairs) * 0.7548776662 % 1, kind="stable")[pair])
    sine, cosine = sin_cos((ring * 68.754 + 180 * is_opposite) % 360)
    radius = math.sqrt((ring + 0.5) / pairs)
    return float(radius * cosine), float(radius * sine)


def exposures(effect: Effect, time: float, samples: int) -> Iterator[Exposure]:
    """Yield a frame's samples in time order. The shutter is centred on the frame's time, and
    stays on its side of a cut."""
    seconds = effect.output.motion_blur / 360 / effect.output.fps
    earliest = -math.inf if effect.loop else effect.start_time
    cuts = Jumps(effect.camera) if seconds else Jumps()
    for index in range(samples):
        opened = max(time + ((index + 0.5) / samples - 0.5) * seconds, earliest)
        share = seconds / samples
        if effect.output.retime is not None:
            share = effect.effect_time(opened + share / 2) - effect.effect_time(opened - share / 2)
        point = _lens_point(index, samples) if effect.camera.depth_of_field else (0.0, 0.0)
        instant, frame_time = effect.effect_time(opened), effect.effect_time(time)
        for cut in cuts.within(min(instant, frame_time), max(instant, frame_time)):
            instant = (
                max(instant, cut + MARGIN) if cut <= frame_time else min(instant, cut - MARGIN)
            )
        yield Exposure(effect, index, instant, share, point, cuts, frame_time, opened)
