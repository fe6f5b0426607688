"""Moves a cohort's particles, each with the strengths and the place of its own emitter."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fxreel.core.exact import Floats, Indices, column
from fxreel.core.rng import Rng
from fxreel.effects.values.scalars import ORIGIN
from fxreel.sim.forces.motion import Motion
from fxreel.sim.particle_system import ParticleSystem
from fxreel.sim.particles.arrays import Particles
from fxreel.sim.scene.meshes import Scene
from fxreel.sim.transforms import Transform


def member_of(p: Particles) -> Indices:
    assert p.member is not None
    return p.member


def _stacked(transforms: list[Any]) -> Transform:
    """Return them as one, with a column for each."""
    turns = None if transforms[0].rotation is None else np.dstack([e.rotation for e in transforms])
    scales = np.hstack([np.broadcast_to(each.scale, (3, 1)) for each in transforms])
    return Transform(np.hstack([each.origin for each in transforms]), turns, scales)


def _taken(stacked: Transform | None, p: Particles) -> Transform | None:
    if stacked is None:
        return None
    columns = member_of(p)
    turns = None if stacked.rotation is None else stacked.rotation.take(columns, axis=2)
    return Transform(
        stacked.origin.take(columns, axis=1), turns, stacked.scale.take(columns, axis=1)
    )


def _pull(system: ParticleSystem) -> Floats:
    given = system.emitter.acceleration
    pull = system.scene.upright(column(given if isinstance(given, tuple) else ORIGIN))
    return np.where(pull == 0, -0.0, pull)  # adding that changes no bit, not even a zero's sign


class CohortMotion(Motion):
    def __init__(self, members: Sequence[ParticleSystem], rng: Rng, period: float | None) -> None:
        first = members[0]
        super().__init__(first.emitter, first.transform, rng, period, first.scene, {})
        self._is_ballistic = False  # that kernel treats all particles alike
        self._strengths = [
            None
            if own is None
            else np.array([e.emitter.forces[n].strength for e in members], float)
            for n, own in enumerate(self._strengths)
        ]
        self._pulls = np.hstack([*map(_pull, members)])
        self._is_pulled = bool(self._pulls.any())
        self._spaces = first.scene.space and _stacked([each.scene.space for each in members])
        self._frames = None
        if first.emitter.space == "local":
            self._frames = _stacked([each.transform.at(0.0) for each in members])

    def spaces_of(self, p: Particles) -> Transform | None:
        """Return the way to the world from each one's instance."""
        return _taken(self._spaces, p)

    def frames_of(self, p: Particles) -> Transform | None:
        """Return the transform of each one's emitter, if they are in its local space."""
        return _taken(self._frames, p)

    def _strengths_of(self, p: Particles) -> list[Floats | None]:
        return [None if each is None else each[member_of(p)] for each in self._strengths]

    def _scene_of(self, p: Particles) -> Scene:
        is_turned = self._spaces is not None and self._spaces.rotation is not None
        spaces = self.spaces_of(p) if is_turned else None
        return self._scene if spaces is None else self._scene.in_space(spaces)

    def _transforms_of(self, p: Particles, *times: Floats | float) -> list[Transform]:
        frames = self.frames_of(p)
        assert frames is not None
        return [frames] * len(times)

    def _accelerate(self, p: Particles, dt: Floats) -> None:
        if p.acceleration is not None:
            super()._accelerate(p, dt)
        elif self._is_pulled:
            p.velocity += self._pulls.take(member_of(p), axis=1) * dt
