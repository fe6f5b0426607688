"""Remembers where particles have been, for their trails."""

import math
from dataclasses import dataclass

import numpy as np

from fxreel.core.exact import TIME_EPSILON, Floats
from fxreel.effects.schema.material import Trail
from fxreel.sim.appearance import Appearance
from fxreel.sim.particles import Particles, TimeStep


@dataclass(frozen=True)
class TrailPaths:
    """The trails at one instant. Points run from the head to the tail, and may coincide."""

    points: Floats  # (3, points, n)
    along: Floats  # (points, n): 0 at the particle, 1 at the end of a whole trail
    appearance: Appearance  # of each trail's particle; of a dead one, at its death


class PathRecorder:
    """Every `stride` steps it writes each particle's place into the next slot of a ring."""

    def __init__(self, trail: Trail, step_rate: float, loop_steps: int) -> None:
        self.length, self._step_rate = trail.length, step_rate
        self._stride = max(round(trail.length * step_rate / trail.segments), 1)
        while loop_steps % self._stride:  # each period must record at the same steps
            self._stride -= 1
        self._slots = math.ceil(trail.length * step_rate / self._stride) + 2

    def begin(self, newborn: Particles) -> None:
        newborn.path = np.repeat(newborn.position[:, None], self._slots, axis=1)
        newborn.path_end = newborn.position.copy()

    def record(self, p: Particles, window: TimeStep) -> None:
        assert p.path is not None and p.path_end is not None
        np.copyto(p.path_end, p.position, where=p.death > window.end + TIME_EPSILON)
        if len(dying := np.flatnonzero(window.holds(p.death))):
            p.path_end[:, dying] = p.motion_at(p.death[dying], window, dying)[0]
        if window.index % self._stride == 0:
            p.path[:, window.index // self._stride % self._slots] = p.path_end

    def rewind(self, p: Particles, steps: int) -> None:
        """Turn the ring to suit steps that are counted from 0 again."""
        assert p.path is not None
        p.path[:] = np.roll(p.path, -(steps // self._stride), axis=1)

    def paths(self, p: Particles, time: float, window: TimeStep) -> tuple[Floats, Floats]:
        """Return the `points` and `along` of TrailPaths, at a time within the last step."""
        assert p.path is not None and p.path_end is not None
        head = np.where(p.death > time + TIME_EPSILON, p.motion_at(time, window)[0], p.path_end)
        marks = (window.index - 1) // self._stride - np.arange(self._slots - 1)
        points = np.concatenate([head[:, None], p.path[:, marks % self._slots]], axis=1)
        moments = np.append(time, marks * self._stride / self._step_rate)
        times = np.clip(moments[:, None], p.birth, np.maximum(np.minimum(p.death, time), p.birth))

        cut = time - self.length
        for index in np.flatnonzero(moments < cut):  # draw the tail back to exactly its length
            newer, older = times[index - 1], times[index]
            share = np.where(
                older < cut, (newer - cut) / np.maximum(newer - older, TIME_EPSILON), 1
            )
            points[:, index] += (points[:, index - 1] - points[:, index]) * (1 - share)
            times[index] = np.maximum(older, cut)
        return points, (time - times) / np.clip(time - p.birth, TIME_EPSILON, self.length)
