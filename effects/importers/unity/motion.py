"""The modules that move particles."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from fxreel.effects.importers.placement import cleaned
from fxreel.effects.importers.sampled_curves import Varying
from fxreel.effects.importers.translation import FRAME
from fxreel.effects.importers.unity.fields import Fields
from fxreel.effects.importers.unity.shapes import launch_axis
from fxreel.effects.importers.unity.system import System

_GRAVITY = 9.81
_DAMPENING_RATE = 30  # Unity takes `dampen` as the fraction for one frame at this rate

Force = dict[str, Any]


def _by_axis(
    system: System, module: Fields | None, factor: float
) -> tuple[np.ndarray, list[tuple[Varying, list[float]]]]:
    """Return the sum of the components that are constant, and the others with their axes."""
    total, others = np.zeros(3), []
    for index, name in enumerate("xyz") if module else ():
        assert module is not None
        is_in_world = bool(module.number("inWorldSpace"))
        value = module.curve(name) * (factor * (1 if is_in_world else system.proportions[index]))
        axis = system.axis(index, is_in_world)
        if value.is_steady and not value.is_random:
            total += np.multiply(axis, value.mean)
        else:
            others.append((value, axis))
    return total, others


def _drifts(system: System) -> Iterator[Force]:
    if (module := system.module("Velocity")) is None:
        return
    steady, others = _by_axis(system, module, system.unit * system.pace)
    if steady.any():
        yield {"type": "drift", "velocity": cleaned(steady)}
    for value, axis in others:
        yield {"type": "drift", "strength": value.over_life(), "velocity": axis}
    for index, name in enumerate("XYZ"):
        if orbital := module.curve(f"orbital{name}") * math.degrees(system.pace):
            axis = [-each + 0.0 for each in system.axis(index, False)]  # left-handed
            yield {"type": "drift", "orbital": orbital.over_life(), "axis": axis}
        if module.curve(f"orbitalOffset{name}"):
            system.drop("its orbital offset is dropped")
    if radial := module.curve("radial") * (system.unit * system.pace):
        yield {"type": "drift", "radial": radial.over_life()}


def _noise(system: System) -> Iterator[Force]:
    if (module := system.module("Noise")) is None:
        return
    system.approximate("noise is approximated by our own, and acts only on the position")
    frequency = max(module.number("frequency", 0.5), 1e-3)
    gain = system.unit * system.pace * (1 if module.number("damping", 1) else frequency)
    strength = module.curve("strength", 1) * (gain * module.curve("positionAmount", 1).mean)
    yield {
        "type": "turbulence",
        "mode": "drift",
        "strength": strength.over_life(),
        "size": system.unit / frequency,
        "octaves": int(min(max(module.number("octaves", 1), 1), 8)),
        "gain": min(max(module.number("octaveMultiplier", 0.5), 0), 1),
        "frequency": abs(module.curve("scrollSpeed").mean) * system.pace / 2,
    }


def _limits(system: System) -> Iterator[Force]:
    if (module := system.module("ClampVelocity")) is None:
        return
    limit, dampen = module.curve("magnitude", 1), module.number("dampen")
    if module.number("separateAxis"):
        system.approximate("the highest of its speed limits holds along all axes")
        limit = max((module.curve(axis, 1) for axis in "xyz"), key=lambda each: each.mean)
    if dampen > 1e-6:
        strength = (limit.clipped() * (system.unit * system.pace)).over_life()
        grip = -math.log(1 - dampen) * _DAMPENING_RATE * system.pace if dampen < 1 else None
        yield {"type": "speed_limit", "strength": strength} | ({"grip": grip} if grip else {})
    if drag := module.curve("drag").clipped():
        is_quadratic = bool(module.number("multiplyDragByParticleVelocity", 1))
        radius = system.main.curve("startSize", 1).mean / 2
        area = math.pi * radius * radius if module.number("multiplyDragByParticleSize", 1) else 1
        strength = (drag * area * (1 / system.unit if is_quadratic else system.pace)).over_life()
        yield {"type": "drag", "strength": strength, "quadratic": is_quadratic}


def _restless(value: Varying, index: int) -> dict[str, str]:
    """A new random blend in each of the engine's frames."""
    share = f"fract(9973 * sin(floor(age / {FRAME:.8f}) * 12.9898 + 311 * rand({4 + index})))"
    return {
        "expr": f"mix({value.low.expression('life')}, {value.high.expression('life')}, {share})"
    }


def _launch_scale(system: System) -> float:
    """Return how an uneven scale changes the speed, along the way that its shape emits."""
    if np.allclose(system.proportions, 1, rtol=0.01):
        return 1.0
    if (ahead := launch_axis(system)) is None:
        system.approximate("its uneven scale changes its speeds alike in all directions")
        return 1.0
    return float(np.linalg.norm(ahead * system.proportions))


def forces(system: System) -> dict[str, Any]:
    factor = system.unit * system.pace**2
    acceleration, varying = _by_axis(system, system.module("Force"), factor)
    is_restless = system.fields["ForceModule"].number("randomizePerFrame")
    found = [
        {
            "type": "gravity",
            "strength": _restless(v, n) if is_restless else v.over_life(),
            "direction": axis,
        }
        for n, (v, axis) in enumerate(varying)
    ]
    gravity = system.main.curve("gravityModifier") * (_GRAVITY * factor)
    if gravity.is_steady and not gravity.is_random:
        acceleration[1] -= gravity.mean
    else:
        found.append({"type": "gravity", "strength": system.over_duration(gravity)})
    inherited = system.module("InheritVelocity")
    share = (
        inherited.curve("m_Curve").held_at(0) if inherited else system.main.curve("inheritVelocity")
    )
    return {
        "speed": system.over_duration(
            system.main.curve("startSpeed", 5) * (system.unit * system.pace * _launch_scale(system))
        ),
        "inherit_velocity": share.written() if system.is_child or not system.is_local else 0,
        "acceleration": cleaned(acceleration),
        "forces": [*found, *_drifts(system), *_noise(system), *_limits(system)],
    }


def speed_over_life(system: System) -> Any:
    module = system.module("Velocity")
    return module and module.curve("speedModifier", 1).clipped().written()


def colliders(system: System) -> list[dict[str, Any]]:
    if (module := system.module("Collision")) is None:
        return []
    references = module.items("m_Planes") or [module[f"plane{index}"] for index in range(6)]
    planes = filter(None, map(system.component.referred, references))

    def share(new: str, old: str, default: float) -> float:
        return min(max(module.curve(new, module.number(old, default)).mean, 0), 1)

    bounce, dampen = share("m_Bounce", "bounce", 1), share("m_Dampen", "dampen", 0)
    response = {"bounce": bounce * (1 - dampen), "friction": dampen}
    loss = share("m_EnergyLossOnCollision", "energyLossOnCollision", 0)
    if 0 < loss < 1:
        system.drop("the lifetime that a collision costs is dropped")
    found = [
        {
            "type": "plane",
            "position": plane.placement.position,
            "normal": plane.placement.turned((0, 1, 0)),
        }
        | ({"die": True} if loss == 1 else response)
        for plane in planes
        if not module.number("type")
    ]
    if not found:
        system.drop("collides only with planes, and has none")
    return found
