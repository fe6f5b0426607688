"""Finds the emitters that may share a cohort."""

from collections.abc import Callable, Hashable, Iterable

from fxreel.effects.analysis.workload import estimate_spawns
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.looks.material import Material
from fxreel.effects.schema.motion.forces import Force, Spiral
from fxreel.effects.values.forms import Form
from fxreel.effects.values.sections import Section
from fxreel.sim.cohorts.cohort import STEPS_TOGETHER, Cohort, circles_its_emitter
from fxreel.sim.cohorts.curves import shared_over_life
from fxreel.sim.cohorts.snapshots import Sharing
from fxreel.sim.particle_system import ParticleSystem
from fxreel.sim.systems import Systems

FEWEST_MEMBERS = 4
_MOST_SPAWNS = 500  # of a member, within STEPS_TOGETHER


def _may_join(effect: Effect, name: str, system: ParticleSystem) -> bool:
    emitter = system.emitter
    return (
        system.is_independent
        and emitter.has_sprites
        and not (emitter.material.shader or emitter.gathers)
        and (
            system.transform.is_still
            or not (emitter.space == "local" or circles_its_emitter(system))
        )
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


def _but_for_its_strength(force: Force) -> Force:
    """Each member may have a number of its own, but in a spiral, which integrates it."""
    is_shared = isinstance(force.strength, Form) or isinstance(force, Spiral)
    return force if is_shared else force.model_copy(update={"strength": None})


def _motion(system: ParticleSystem) -> Hashable:
    """Return what must be equal for particles to take their steps together."""
    emitter, space = system.emitter, system.scene.space
    return (
        _settings((*map(_but_for_its_strength, emitter.forces), emitter.over_life.speed)),
        *system.particles.columns(),
        space and space.rotation is None,
        system.transform.at(0.0).rotation is None if emitter.space == "local" else None,
    )


def _looks(system: ParticleSystem) -> Hashable:
    """Return what must be equal too for them to get their sizes and colours together."""
    emitter = system.emitter
    return _settings((shared_over_life(emitter), emitter.by_speed)), bool(emitter.spin)


_ALIKE_IN: dict[Sharing, Callable[[ParticleSystem], Hashable]] = {
    Sharing.MATERIAL: lambda system: (_looks(system), _settings(system.emitter.material)),
    Sharing.LOOKS: _looks,
    Sharing.MOTION: lambda _: None,
}


def _grouped(
    systems: Iterable[ParticleSystem], key: Callable[[ParticleSystem], Hashable]
) -> list[list[ParticleSystem]]:
    groups: dict[Hashable, list[ParticleSystem]] = {}
    for each in systems:
        groups.setdefault(key(each), []).append(each)
    return [group for group in groups.values() if len(group) >= FEWEST_MEMBERS]


def form_cohorts(effect: Effect, systems: Systems) -> list[Cohort]:
    """Their members are taken out of `systems`."""
    candidates = (
        each
        for (_, name), each in (systems.items() if len(systems) >= FEWEST_MEMBERS else ())
        if isinstance(each, ParticleSystem) and _may_join(effect, name, each)
    )
    cohorts = []
    for rest in _grouped(candidates, _motion):
        for sharing, key in _ALIKE_IN.items():
            groups = _grouped(rest, key)
            cohorts += [Cohort(effect, group, sharing) for group in groups]
            joined = {each for group in groups for each in group}
            rest = [each for each in rest if each not in joined]
            for each in joined:
                del systems["emitters", each.rng.emitter]
    return cohorts
