"""Records particles' position history, for their trails."""

import math
from collections.abc import Callable

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from fxreel.core.exact import TIME_EPSILON, Floats, length
from fxreel.effects.schema.looks.material import Trail
from fxreel.sim.jumps import MARGIN
from fxreel.sim.particles.appearance import Appearance
from fxreel.sim.particles.arrays import Particles, TimeStep
from fxreel.sim.transforms import AnimatedTransform, Transform


class TrailPaths(Struct, frozen=True):
    """The trails at one instant. Points run from the head to the tail, and may coincide."""

    points: Floats  # (3, points, n)
    along: Floats  # (points, n): 0 at the particle, 1 at the end of a whole trail
    appearance: Appearance  # of each trail's particle; of a dead one, at its death
    across: Floats | None = (
        None  # of a `span`: from its first point to its second, which is `points`
    )
    travelled: Floats | None = None  # by each head since its birth

    def placed(self, space: Transform) -> "TrailPaths":
        def each(convert: Callable[[Floats], Floats], vectors: Floats) -> Floats:
            return convert(vectors.reshape(3, -1)).reshape(vectors.shape)

        return replace(
            self,
            points=each(space.to_world, self.points),
            appearance=self.appearance.placed(space),
            across=None if self.across is None else each(space.vector_to_world, self.across),
            travelled=None if self.travelled is None else self.travelled * space.size,
        )


class PathRecorder:
    """Every `stride` steps, writes each particle's position to the next slot of a ring buffer."""

    def __init__(self, trail: Trail, step_rate: float, loop_steps: int) -> None:
        self.length, self._step_rate = trail.length, step_rate
        self._measures = trail.tile_length is not None
        self._stride = max(round(trail.length * step_rate / trail.segments), 1)
        while loop_steps % self._stride:  # each period must record at the same steps
            self._stride -= 1
        self._slots = math.ceil(trail.length * step_rate / self._stride) + 2

    def begin(self, newborn: Particles) -> None:
        newborn.path = np.repeat(newborn.position[:, None], self._slots, axis=1)
        newborn.path_end = newborn.position.copy()
        newborn.travelled = np.zeros(len(newborn)) if self._measures else None

    def record(self, p: Particles, time_step: TimeStep) -> None:
        assert p.path is not None and p.path_end is not None
        before = None if p.travelled is None else p.path_end.copy()
        np.copyto(p.path_end, p.position, where=p.death > time_step.end + TIME_EPSILON)
        if len(dying := np.flatnonzero(time_step.contains(p.death))):
            p.path_end[:, dying] = p.motion_at(p.death[dying], time_step, dying)[0]
        if before is not None and p.travelled is not None:
            p.travelled += length(p.path_end - before)
        if time_step.index % self._stride == 0:
            p.path[:, time_step.index // self._stride % self._slots] = p.path_end

    def rewind(self, p: Particles, steps: int) -> None:
        """Rotate the ring buffer to match step indices that restart from 0."""
        assert p.path is not None
        p.path[:] = np.roll(p.path, -(steps // self._stride), axis=1)

    def paths(self, p: Particles, time: float, time_step: TimeStep) -> tuple[Floats, Floats]:
        """Return the `points` and `along` of TrailPaths, at a time within the last step."""
        assert p.path is not None and p.path_end is not None
        head = np.where(p.death > time + TIME_EPSILON, p.motion_at(time, time_step)[0], p.path_end)
        records = (time_step.index - 1) // self._stride - np.arange(self._slots - 1)
        points = np.concatenate([head[:, None], p.path[:, records % self._slots]], axis=1)
        if p.jump is not None:  # the recorded path has jumped already
            points[:, 1:] -= p.jump_ahead(time)[:, None]
        record_times = np.append(time, records * self._stride / self._step_rate)
        times = np.clip(
            record_times[:, None], p.birth, np.maximum(np.minimum(p.death, time), p.birth)
        )

        cut = time - self.length
        for index in np.flatnonzero(record_times < cut):  # trim the tail to exactly its length
            newer, older = times[index - 1], times[index]
            fraction = np.where(
                older < cut, (newer - cut) / np.maximum(newer - older, TIME_EPSILON), 1
            )
            points[:, index] += (points[:, index - 1] - points[:, index]) * (1 - fraction)
            times[index] = np.maximum(older, cut)
        return points, (time - times) / np.clip(time - p.birth, TIME_EPSILON, self.length)


def swept_paths(
    trail: Trail,
    ends: list[AnimatedTransform],
    appearance: Appearance,
    p: Particles,
    time: float,
    period: float | None,
) -> TrailPaths:
    """Return what the line between two points has swept. Both are known at any time, so a swing
    is an arc whatever the step rate."""
    jumps = [jump for end in ends for jump in end.jumps.within(time - trail.length, time)]
    pieces = trail.segments * trail.pieces_in_segment
    oldest = np.maximum(p.birth, max([time - trail.length, *(jump + MARGIN for jump in jumps)]))
    newest = np.maximum(np.minimum(p.death, time), oldest)
    times = newest + (oldest - newest) * (np.arange(pieces + 1) / pieces)[:, None]
    flat = times.ravel() % period if period else times.ravel()
    first, second = (
        np.broadcast_to(end.origin(flat), (3, times.size)).reshape(3, *times.shape) for end in ends
    )
    along = (time - times) / np.clip(time - p.birth, TIME_EPSILON, trail.length)
    return TrailPaths(second, along, appearance, second - first)
