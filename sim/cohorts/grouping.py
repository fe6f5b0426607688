"""Finds the emitters that may share a cohort."""

from collections.abc import Hashable
from typing import Any

from fxreel.core.exact import column
from fxreel.effects.analysis.workload import estimate_spawns
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.looks.material import Material
from fxreel.effects.schema.motion.forces import Gravity
from fxreel.effects.values.forms import Form
from fxreel.effects.values.sections import Section
from fxreel.sim.cohorts.cohort import STEPS_TOGETHER, Cohort, circles_its_emitter
from fxreel.sim.particle_system import ParticleSystem
from fxreel.sim.systems import Systems

FEWEST_MEMBERS = 4
_MOST_SPAWNS = 500  # of a member, within STEPS_TOGETHER


def _may_join(effect: Effect, name: str, system: ParticleSystem) -> bool:
    emitter = system.emitter
    return (
        system.is_independent
        and emitter.has_sprites
        and emitter.space == "world"
        and not (emitter.material.shader or emitter.gathers)
        and (system.transform.is_still or not circles_its_emitter(system))
        and estimate_spawns(effect, name, STEPS_TOGETHER / effect.step_rate) <= _MOST_SPAWNS
    )


def _settings(value: object) -> Hashable:
    """Return what is equal for settings that act alike."""
    if isinstance(value, Section):
        fields = value.model_values().values()
        # Only a shader reads when its material's instance started.
        private = None if isinstance(value, Material) else repr(value.private_values())
        return type(value), private, *map(_settings, fields)  # type: ignore[return-value]
    if isinstance(value, tuple | dict):
        return (*map(_settings, value.items() if isinstance(value, dict) else value),)
    return value


def _likeness(system: ParticleSystem) -> Hashable:
    """Return all that acts on an emitter's particles after their birth."""
    emitter, space = system.emitter, system.scene.space
    pulls: list[Any] = [each.direction for each in emitter.forces if isinstance(each, Gravity)]
    is_random = isinstance(emitter.acceleration, Form)
    pulls += [(1, 0, 0), (0, 1, 0), (0, 0, 1)] if is_random else [emitter.acceleration]
    return (
        _settings((emitter.forces, emitter.over_life, emitter.by_speed, emitter.material)),
        *((system.scene.upright(column(each)) + 0.0).tobytes() for each in pulls),
        *system.particles.columns(),
        bool(emitter.spin),
        space and space.rotation is None,
    )


def form_cohorts(effect: Effect, systems: Systems) -> list[Cohort]:
    """Their members are taken out of `systems`."""
    alike: dict[Hashable, dict[str, ParticleSystem]] = {}
    for (_, name), each in systems.items() if len(systems) >= FEWEST_MEMBERS else ():
        if isinstance(each, ParticleSystem) and _may_join(effect, name, each):
            alike.setdefault(_likeness(each), {})[name] = each
    groups = [each for each in alike.values() if len(each) >= FEWEST_MEMBERS]
    for name in (name for group in groups for name in group):
        del systems["emitters", name]
    return [Cohort(effect, [*group.values()]) for group in groups]
