"""Timeline scrubbing: seeks to any time in an effect being edited, in as few steps as possible.

An emitter and its sub-emitters form a family, which is independent of all others; the fluids form
one with the emitters that feed or ride them. A family is
resimulated only if its motion was edited, and only from the spawn of the oldest particle that
matters. Particles are bit-identical to a full simulation's, except for `id` and `born`.
"""

import dataclasses
import math
from collections.abc import Callable, Iterator
from typing import Any

from msgspec.structs import replace

from fxreel.editor.rough_drafts import roughened, thinned
from fxreel.effects.analysis.identity import to_data
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.fluid import Fluid
from fxreel.effects.schema.motion.colliders import MeshCollider
from fxreel.effects.schema.motion.shapes import BeamShape, Mesh
from fxreel.effects.schema.placed import Anchor, Attachment
from fxreel.effects.values.sections import Section, parts_of
from fxreel.sim.scene.meshes import Scene
from fxreel.sim.simulation import Simulation
from fxreel.sim.snapshot import EmitterSnapshot, States, section_of

CHECKPOINT_SECONDS = 0.5  # at first; they thin out as they pass the budget
BUDGET = 400_000_000  # bytes in a family's checkpoints
_STEPS_AT_ONCE = 64

# Keys that the simulation step never reads. Omitting one here only makes editing it slower.
_RENDER_ONLY = {"material", "links", "light", "mesh", "angle", "spin", "stretch"}


def _motion_keys(effect: Effect, name: str) -> dict[str, Any]:
    """Return the keys of an emitter that decide its stored state, or that of its children."""
    emitter, render_only = effect.emitters[name], set(_RENDER_ONLY)
    children = [each for each in effect.emitters.values() if each.emit.parent == name]
    size_collides = emitter.on_touch != "none" or any(
        each.radius_scale for each in emitter.colliders
    )
    if not (size_collides or any(child.inherit_size for child in children)):
        render_only.add("size")
    if not any(child.inherit_color for child in children):
        render_only |= {"color", "alpha"}
    keys = {"over_life": {}, "by_speed": {}, "trail": None} | to_data(emitter)
    keys = {key: value for key, value in keys.items() if key not in render_only}
    for curves in ("over_life", "by_speed"):
        keys[curves] = {k: curve for k, curve in keys[curves].items() if k not in render_only}
    if trail := emitter.trail:
        sweep = trail.span and (to_data(trail.span), trail.pieces_in_segment)
        keys["trail"] = trail.length, trail.segments, trail.tile_length is None, sweep
    keys["has_heading"], keys["names"] = emitter.faces_velocity, sorted(emitter.names_read)
    return keys | {"followed": [*_followed(effect, emitter)]}


def _followed(effect: Effect, section: Section) -> Iterator[Any]:
    """Yield all that places the meshes, emitters and beams that a section names."""
    for _, part in parts_of(section):
        if isinstance(part, Attachment | Anchor | Mesh | MeshCollider) and part.mesh:
            yield to_data(effect.meshes[part.mesh])
        elif isinstance(part, Anchor):
            other = effect.emitters[str(part.emitter)]
            yield to_data(
                [
                    other.position,
                    other.orbit,
                    other.rotation,
                    other.scale,
                    other.forward,
                    other.anchor,
                ]
            )
            yield from _followed(effect, other.anchor) if other.anchor else ()
        elif isinstance(part, BeamShape):
            yield to_data(effect.beams[part.beam])
            yield from _followed(effect, effect.beams[part.beam])


def _history_seconds(family: Effect) -> float:
    """Return how many seconds of history can affect the current state."""
    if family.fluids:
        return math.inf
    for each in family.emitters.values():
        emit = each.emit
        counts = emit.pool or emit.per_distance or emit.min_alive or emit.max_alive is not None
        if counts or each.uses_spawn_order or each.on_touch != "none" or each.flocks:
            return math.inf
    return max(map(family.history_seconds, family.emitters)) + 3 / family.step_rate


def _families(effect: Effect) -> list[Effect]:
    roots: dict[str, str] = {}
    for name in effect.parents_first():
        parent = effect.emitters[name].emit.parent
        roots[name] = name if parent is None else roots[parent]
    fed = {source.emitter for fluid in effect.fluids.values() for source in fluid.sources}
    coupled = {roots[name] for name, each in effect.emitters.items() if each.fluids or name in fed}

    def family(chosen: set[str], fluids: dict[str, Fluid]) -> Effect:
        emitters = {name: each for name, each in effect.emitters.items() if roots[name] in chosen}
        return effect.model_copy(update={"emitters": emitters, "fluids": fluids})

    alone = [family({root}, {}) for root in dict.fromkeys(roots.values()) if root not in coupled]
    return [*alone, family(coupled, effect.fluids)] if effect.fluids else alone


def _fluid_keys(effect: Effect, family: Effect) -> list[Any]:
    """Return all that decides its fluids' states."""
    keys: list[Any] = [family.output.fluid_resolution] if family.fluids else []
    for name, fluid in family.fluids.items():
        keys += [name, to_data(fluid) | {"material": None}, *_followed(effect, fluid)]
        keys += (to_data(family.emitters[each.emitter]) for each in fluid.sources if each.emitter)
    return keys


class _FamilyCache:
    """One family's simulation and its checkpoints."""

    def __init__(self, family: Effect, start: float, scene: Scene) -> None:
        self._scene = scene
        self._family, self._start, self._history_seconds = family, start, _history_seconds(family)
        self._simulation = Simulation(family, start, scene)
        self._time = self._complete_from = start  # before that, its older particles are missing
        self._checkpoints: dict[float, tuple[Simulation, int]] = {}
        self._spacing = CHECKPOINT_SECONDS
        self._last: tuple[float, States] | None = None

    def _resume_for(self, time: float) -> None:
        saved = max((moment for moment in self._checkpoints if moment <= time), default=-math.inf)
        running = self._time if max(self._time, self._complete_from) <= time else -math.inf
        # When seeking backwards, start earlier, to leave checkpoints for the next step back.
        fresh = max(
            time - self._history_seconds - CHECKPOINT_SECONDS * (time < self._time), self._start
        )
        if running >= max(saved, fresh):
            return
        if saved >= fresh:
            self._simulation = self._checkpoints[saved][0].copy()
            self._time = self._complete_from = saved
        else:
            self._simulation, self._time = Simulation(self._family, fresh, self._scene), fresh
            self._complete_from = (
                fresh if fresh == self._start else min(fresh + self._history_seconds, time)
            )

    def _checkpoint(self) -> None:
        if any(0 <= self._time - moment < self._spacing for moment in self._checkpoints):
            return
        if (nbytes := 2_000_000 + self._simulation.nbytes) > BUDGET:  # so that few are kept
            return
        self._checkpoints[self._time] = self._simulation.copy(), nbytes
        while sum(nbytes for _, nbytes in self._checkpoints.values()) > BUDGET:
            self._checkpoints = dict(sorted(self._checkpoints.items())[::2])
            self._spacing *= 2

    def at(self, time: float, pause: Callable[[], None]) -> States:
        if self._last is not None and self._last[0] == time:
            return self._last[1]
        self._resume_for(time)
        stride = min(
            _STEPS_AT_ONCE / self._family.step_rate,
            CHECKPOINT_SECONDS / (8 if self._family.fluids else 2),
        )
        while (later := self._time + stride) < time:
            self._simulation.advance(later)
            self._time = later
            if later >= max(self._complete_from, 0):
                self._checkpoint()
            pause()
        states, self._time = self._simulation.states_at(time), time
        self._checkpoint()
        self._last = time, states
        return states


class Scrubber:
    """Assets are identified by name, so make a new Scrubber when an asset file changes."""

    def __init__(self) -> None:
        self._caches: dict[str, _FamilyCache] = {}
        self._stand_ins: dict[str, _FamilyCache] = {}

    def follow(self, effect: Effect, may_be_rough: bool = False) -> None:
        """Show this version of the effect from now on. With `may_be_rough`, a family whose motion
        was edited has a stand-in until `refine` is called."""
        self._effect, self.scene, earlier = effect, Scene(effect), self._caches
        clock = effect.seed, effect.step_rate, effect.prewarm, effect.period, to_data(effect.move)
        carriers = {name: [each, each.carrier] for name, each in effect.effects.items()}
        stand_ins, self._stand_ins = self._stand_ins, {}
        self._caches = {}
        for family in _families(effect):
            start = effect.start_time if effect.loop else family.start_time
            key = repr(
                (
                    clock,
                    to_data(carriers),
                    start,
                    {name: _motion_keys(effect, name) for name in family.emitters},
                    _fluid_keys(effect, family),
                )
            )
            self._caches[key] = earlier.get(key) or _FamilyCache(family, start, self.scene)
            if may_be_rough and key in stand_ins:
                self._stand_ins[key] = stand_ins[key]
            elif may_be_rough and earlier and key not in earlier:
                seconds = min(_history_seconds(family), effect.end_time - start)
                if rough := roughened(family, seconds):
                    self._stand_ins[key] = _FamilyCache(rough, start, self.scene)

    @property
    def is_rough(self) -> bool:
        return bool(self._stand_ins)

    def refine(self) -> None:
        self._stand_ins = {}

    def emitters_at(
        self, time: float, pause: Callable[[], None] = lambda: None
    ) -> dict[str, EmitterSnapshot]:
        """Return the particles alive at a time that is already wrapped.

        `pause` is called often. It may raise, and the steps so far are not lost.
        """
        emitters = {}
        for key, cache in (self._caches | self._stand_ins).items():
            for name, particles in section_of(cache.at(time, pause), "emitters").items():
                emitter, paths = self._effect.emitters[name], particles.paths
                emitter = thinned(emitter) if key in self._stand_ins else emitter
                emitters[name] = dataclasses.replace(
                    particles,
                    appearance=particles.appearance.with_emitter(emitter),
                    paths=paths
                    and replace(paths, appearance=paths.appearance.with_emitter(emitter)),
                )
        return emitters

    def states_at(self, time: float, pause: Callable[[], None]) -> States:
        """As `emitters_at`, with the fluids."""
        states = {
            key: each
            for cache in (self._caches | self._stand_ins).values()
            for key, each in cache.at(time, pause).items()
        }
        return states | {("emitters", name): each for name, each in self.emitters_at(time).items()}
