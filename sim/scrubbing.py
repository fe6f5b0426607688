"""Shows any instant of an effect that is being edited, with as few steps as that can take.

An emitter and its sub-emitters are a family, which no other affects. A family is simulated again
only if its motion was edited, and then only from when the oldest particle that matters was born.
Particles are the same as in a whole simulation, bit for bit, but for `id` and `born`.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from fxreel.effects.identity import plain
from fxreel.effects.schema.effect import Effect
from fxreel.sim.scene import Scene
from fxreel.sim.simulation import Simulation
from fxreel.sim.snapshot import EmitterSnapshot, section_of

CHECKPOINT_SECONDS = 0.5  # at first; they thin out as they pass the budget
BUDGET = 400_000_000  # bytes in a family's checkpoints
_STEPS_AT_ONCE = 64

# Keys that no step reads. One that is missing here only makes editing it slower.
_ONLY_SHOWN = {"material", "light", "mesh", "angle", "spin", "stretch"}


def _motion(effect: Effect, name: str) -> dict[str, Any]:
    """Return the keys of an emitter that decide its stored state, or that of its children."""
    emitter, shown = effect.emitters[name], set(_ONLY_SHOWN)
    children = [each for each in effect.emitters.values() if each.emit.parent == name]
    is_ball = emitter.on_touch != "none" or any(each.radius_scale for each in emitter.colliders)
    if not (is_ball or any(child.inherit_size for child in children)):
        shown.add("size")
    if not any(child.inherit_color for child in children):
        shown |= {"color", "alpha"}
    keys = {"over_life": {}, "by_speed": {}, "trail": None} | plain(emitter)
    keys = {key: value for key, value in keys.items() if key not in shown}
    for curves in ("over_life", "by_speed"):
        keys[curves] = {k: curve for k, curve in keys[curves].items() if k not in shown}
    keys["trail"] = emitter.trail and (emitter.trail.length, emitter.trail.segments)
    return keys | {"carrier": emitter.anchor and plain(effect.meshes[emitter.anchor.mesh])}


def _memory(family: Effect) -> float:
    """Return for how many seconds the past matters."""
    for each in family.emitters.values():
        counts = each.emit.pool or each.emit.per_distance or each.emit.max_alive is not None
        if counts or each.counts_births or each.on_touch != "none":
            return math.inf
    return max(map(family.reach, family.emitters)) + 3 / family.step_rate


def _families(effect: Effect) -> list[Effect]:
    roots: dict[str, str] = {}
    for name in effect.parents_first():
        parent = effect.emitters[name].emit.parent
        roots[name] = name if parent is None else roots[parent]
    members = (
        {name: emitter for name, emitter in effect.emitters.items() if roots[name] == root}
        for root in dict.fromkeys(roots.values())
    )
    return [effect.model_copy(update={"emitters": emitters}) for emitters in members]


class _Track:
    """One family through time."""

    def __init__(self, family: Effect, start: float) -> None:
        self._family, self._start, self._memory = family, start, _memory(family)
        self._simulation = Simulation(family, start)
        self._time = self._whole_from = start  # before that, its older particles are missing
        self._checkpoints: dict[float, tuple[Simulation, int]] = {}
        self._spacing = CHECKPOINT_SECONDS
        self._last: tuple[float, dict[str, EmitterSnapshot]] | None = None

    def _resume_for(self, time: float) -> None:
        saved = max((moment for moment in self._checkpoints if moment <= time), default=-math.inf)
        running = self._time if max(self._time, self._whole_from) <= time else -math.inf
        # The lead leaves checkpoints for stepping back.
        fresh = max(time - self._memory - CHECKPOINT_SECONDS * (time < self._time), self._start)
        if running >= max(saved, fresh):
            return
        if saved >= fresh:
            self._simulation = self._checkpoints[saved][0].copy()
            self._time = self._whole_from = saved
        else:
            self._simulation, self._time = Simulation(self._family, fresh), fresh
            self._whole_from = fresh if fresh == self._start else min(fresh + self._memory, time)

    def _remember(self) -> None:
        if any(0 <= self._time - moment < self._spacing for moment in self._checkpoints):
            return
        if (weight := 2_000_000 + self._simulation.nbytes) > BUDGET:  # so that few are kept
            return
        self._checkpoints[self._time] = self._simulation.copy(), weight
        while sum(weight for _, weight in self._checkpoints.values()) > BUDGET:
            self._checkpoints = dict(sorted(self._checkpoints.items())[::2])
            self._spacing *= 2

    def at(self, time: float, pause: Callable[[], None]) -> dict[str, EmitterSnapshot]:
        if self._last is not None and self._last[0] == time:
            return self._last[1]
        self._resume_for(time)
        stride = min(_STEPS_AT_ONCE / self._family.step_rate, CHECKPOINT_SECONDS / 2)
        while (later := self._time + stride) < time:
            self._simulation.advance(later)
            self._time = later
            if later >= max(self._whole_from, 0):
                self._remember()
            pause()
        emitters, self._time = section_of(self._simulation.states_at(time), "emitters"), time
        self._remember()
        self._last = time, emitters
        return emitters


class Scrubber:
    """It knows assets by their names, so make a new one when a file has changed."""

    def __init__(self) -> None:
        self._tracks: dict[str, _Track] = {}

    def follow(self, effect: Effect) -> None:
        """Show this version of the effect from now on."""
        self._effect, self.scene, earlier = effect, Scene(effect), self._tracks
        clock = effect.seed, effect.step_rate, effect.prewarm, effect.period
        self._tracks = {}
        for family in _families(effect):
            start = effect.start_time if effect.loop else family.start_time
            key = repr((clock, start, {name: _motion(effect, name) for name in family.emitters}))
            self._tracks[key] = earlier.get(key) or _Track(family, start)

    def emitters_at(
        self, time: float, pause: Callable[[], None] = lambda: None
    ) -> dict[str, EmitterSnapshot]:
        """Return the particles alive at a time that is already `wrapped`.

        `pause` is called often. It may raise, and the steps so far are not lost.
        """
        emitters = {}
        for track in self._tracks.values():
            for name, particles in track.at(time, pause).items():
                emitter, paths = self._effect.emitters[name], particles.paths
                emitters[name] = replace(
                    particles,
                    appearance=particles.appearance.restyled(emitter),
                    paths=paths and replace(paths, appearance=paths.appearance.restyled(emitter)),
                )
        return emitters
