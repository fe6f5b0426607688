"""The `gather` force: each particle's own point of a shape, and the spring that pulls it there."""

import numpy as np
from msgspec.structs import replace

from fxreel.core.exact import TIME_EPSILON, Floats, Indices, exp_neg
from fxreel.core.rng import Key, Rng, derive, key_of
from fxreel.effects.schema.emitter import Emitter
from fxreel.effects.schema.motion.forces import Gather
from fxreel.effects.schema.motion.shapes import BeamShape, Mesh
from fxreel.sim import shapes
from fxreel.sim.particles.arrays import Particles
from fxreel.sim.scene.meshes import Scene

# The rows of a particle's goal.
_PLACE, _COLOR, _DELAY, _SERIAL = slice(0, 3), slice(3, 8), 8, 9
_PROBES = 1024  # points, from which a target's two ends are found


class Target:
    """That of one force. It has no state, so copies of a simulation share it."""

    def __init__(self, force: Gather, slot: int, scene: Scene, rng: Rng) -> None:
        shape = force.target
        self.force, self._slot, self._source = force, slot, scene.source_of(shape)
        self._rng = Rng(rng.seed, f"{rng.emitter}\0gather {slot}", rng.keys)
        self._placement = scene.placement_of(shape)
        self._moves = isinstance(shape, BeamShape) or (
            isinstance(shape, Mesh) and bool(shape.mesh or shape.animation)
        )
        probes = np.arange(_PROBES)
        x = self._sample(derive(key_of("probe"), probes), probes, 0.0).position[0]
        self._left, self._width = x.min(), max(np.ptp(x), 1e-9)

    def __deepcopy__(self, _: object) -> "Target":
        return self

    def _sample(self, keys: Key, serial: Indices, time: Floats | float) -> shapes.Sample:
        none = np.zeros(len(keys))
        rng = self._rng.of(keys).evenly(serial)
        context = shapes.SampleContext(rng, time + none, serial, none, none, self._source)
        sample = shapes.sample(self.force.target, context)
        if self._placement is None:
            return sample
        return replace(sample, position=self._placement(time).to_world(sample.position))

    def goals(self, keys: Key, serial: Indices, time: Floats) -> Floats:
        sample, goals = self._sample(keys, serial, time), np.zeros((_SERIAL + 1, len(keys)))
        goals[_PLACE], goals[_SERIAL], stagger = sample.position, serial, self.force.stagger
        if sample.color is not None:
            goals[_COLOR] = np.vstack([sample.color, np.ones(len(keys))])
        across = np.clip((goals[0] - self._left) / self._width, 0, 1)
        goals[_DELAY] = across * stagger - min(stagger, 0)
        return goals

    def delay(self, p: Particles, time: Floats | float, period: float | None) -> Floats | float:
        """Return how much later each particle reads the force's keys. In a loop, they wrap."""
        assert p.goals is not None
        if not self.force.stagger:
            return 0.0
        delay: Floats = p.goals[self._slot, _DELAY]
        return delay if period is None else time - (time - delay) % period

    def pull(self, p: Particles, strength: Floats, dt: Floats, end: Floats | float) -> None:
        """The step's two roots are both exp(-strength * dt), so it never rings, however stiff."""
        assert p.goals is not None
        if not strength.any():
            return
        goals = p.goals[self._slot]
        place = goals[_PLACE]
        if self._moves:
            place = self._sample(p.key, goals[_SERIAL].astype(np.intp), end).position
        kept = exp_neg(np.maximum(strength, 0) * dt)
        lost = 1 - kept
        p.velocity *= kept * kept
        p.velocity += (place - p.position) * (lost * lost / np.maximum(dt, TIME_EPSILON))
        if p.dye is not None and self.force.use_target_color:
            p.dye += (goals[_COLOR] - p.dye) * (1 - np.sqrt(kept))  # about as fast as they arrive


def targets_of(emitter: Emitter, scene: Scene, rng: Rng) -> list[Target]:
    return [Target(force, slot, scene, rng) for slot, force in enumerate(emitter.gathers)]
