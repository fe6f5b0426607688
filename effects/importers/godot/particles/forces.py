"""What moves a node's particles, and what they collide with."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from fxreel.effects.importers.godot.files.scene_tree import Node
from fxreel.effects.importers.godot.files.transforms import path_of, placement_of
from fxreel.effects.importers.godot.particles.parameters import Particles
from fxreel.effects.importers.placement import cleaned
from fxreel.effects.importers.sampled_curves import Varying, vector_text
from fxreel.effects.importers.translation import FRAME, without_defaults

COLLIDERS = "GPUParticlesCollisionBox3D", "GPUParticlesCollisionSphere3D"
ATTRACTORS = "GPUParticlesAttractorBox3D", "GPUParticlesAttractorSphere3D"
_MOST_ATTRACTORS = 32  # as in Godot


def swirl_size(particles: Particles) -> float:
    slider = min(max(particles.process.number("turbulence_noise_scale", 9), 0), 9.99)
    return float(1 / (4 - 4 * (slider / 10) ** 0.25))


def _turbulence(particles: Particles) -> dict[str, Any]:
    """Godot blends the velocity towards the noise's direction once a frame, by the influence."""
    process = particles.process
    particles.approximate("turbulence is approximated by our own noise")
    influence = particles.span("turbulence_influence", 0.1) * (
        particles.curve("turbulence_influence_over_life") or 1.0
    )
    frames = (particles.node.number("fixed_fps", 30) or 1 / FRAME) * particles.pace
    scrolling = np.linalg.norm(process.vector("turbulence_noise_speed", (0, 0, 0)))
    return {
        "type": "turbulence",
        "mode": "turn",
        "strength": influence.mapped(
            lambda each: -np.log(1 - each.clip(0, 0.99)) * frames
        ).over_life(),
        "size": particles.unit * swirl_size(particles),
        "frequency": float(scrolling + process.number("turbulence_noise_speed_random", 0.2)),
    }


def _pivot(particles: Particles) -> Any:
    """Return the centre of the orbital and radial velocities, unless it is the node's."""
    if not (pivot := particles.vector("velocity_pivot", (0, 0, 0))).any():
        return None
    node, project = particles.node, particles.project
    return particles.keyed(lambda: placement_of(node, project).matrix[:3] @ [*pivot, 1]).written()


def _orbits(particles: Particles) -> Iterator[dict[str, Any]]:
    pace, placement = particles.pace, particles.placement
    if particles.is_flat:
        mirror = np.sign(placement.scale[0]) if particles.is_local else 1
        if orbit := particles.parameter("orbit_velocity") * (-360 * particles.up * pace * mirror):
            yield {"type": "drift", "orbital": orbit.over_life(), "axis": [0, 0, 1]}
    elif particles.process.version > 3 and (curve := particles.curve("orbit_velocity_curve")):
        for axis, along in enumerate(np.eye(3)):
            own = curve.mapped(lambda each, n=axis: each[:, [n % each.shape[1]]])  # type: ignore[misc]
            if orbit := particles.span("orbit_velocity") * own * (360 * pace):
                about = {"axis": placement.turned(along), "position": _pivot(particles)}
                yield {"type": "drift", "orbital": orbit.over_life(), **about}
    else:
        particles.parameter("orbit_velocity")  # which does nothing here


def _drifts(particles: Particles) -> Iterator[dict[str, Any]]:
    yield from _orbits(particles)
    if radial := particles.parameter("radial_velocity") * (particles.unit * particles.pace):
        yield {"type": "drift", "radial": radial.over_life(), "position": _pivot(particles)}
    if curve := particles.curve("directional_velocity_curve"):
        basis = particles.placement.matrix[:3, :3] if particles.is_local else np.eye(3)
        factors = np.array([1, particles.up, not particles.is_flat]) * particles.pace
        turned = (curve * factors).mapped(lambda rows: rows @ basis.T)
        velocity = particles.span("directional_velocity", 1) * turned
        yield {"type": "drift", "velocity": velocity.over_life()}


def _attraction(particles: Particles, attractor: Node) -> dict[str, Any]:
    """It is strongest in the middle, and fades to nothing at its side."""
    placement, path = (
        placement_of(attractor, particles.project),
        path_of(attractor, particles.project),
    )
    away = f"(position - {path.position.expression()})"
    if attractor.type == "GPUParticlesAttractorSphere3D":
        radius = max(attractor.number("radius", 1) * abs(placement.scale[0]), 1e-6)
        distance = f"length({away}) / {radius:.6g}"
    else:
        half = np.maximum(abs(attractor.vector("size", (2, 2, 2)) * placement.scale) / 2, 1e-6)
        x, y, z = (
            f"abs(dot({away}, {vector_text(axis)}))" for axis in (placement.rotation / half).T
        )
        distance = f"max({x}, max({y}, {z}))"
    amount = f"pow(max(1 - {distance}, 1e-30), {max(attractor.number('attenuation', 1), 1e-6):.6g})"
    way = f"normalize({away} + 1e-12)"
    if directionality := attractor.number("directionality"):
        back = vector_text(placement.rotation[:, 2])
        way = f"normalize(mix({way}, {back}, {directionality:.6g}) + 1e-12)"
    strength = particles.keyed(lambda: -attractor.number("strength", 1) * particles.pace**2)
    field = f"{way} * {amount} * ({distance} < 1 ? 1 : 0)" + " * vec3(1, 1, 0)" * particles.is_flat
    return {"type": "field", "strength": strength.written(), "acceleration": {"expr": field}}


def _attractions(particles: Particles, every: list[Node]) -> list[dict[str, Any]]:
    if particles.is_cpu or particles.node.is_2d:
        return []
    layers = int(particles.node.number("layers", 1))
    layers *= particles.process.flag("attractor_interaction_enabled", default=True)
    nodes = [n for n in every if n.type in ATTRACTORS and layers & int(n.number("cull_mask", -1))]
    return [_attraction(particles, node) for node in nodes[:_MOST_ATTRACTORS] if node.is_visible()]


def forces(particles: Particles, every: list[Node]) -> dict[str, Any]:
    unit, gravity, placement = particles.unit, particles.gravity, particles.placement
    if particles.is_local:
        gravity = placement.matrix[:3, :3] @ gravity

    def pushing(kind: str, strength: Varying, **more: Any) -> list[dict[str, Any]]:
        scaled = (strength * (unit * particles.pace**2)).over_life()
        return [{"type": kind, "strength": scaled, **more}] if strength else []

    tangential, axis = particles.parameter("tangential_accel"), [0.0, 1.0, 0.0]
    if particles.is_flat:
        axis = [0, 0, particles.up * (np.sign(placement.scale[0]) if particles.is_local else 1)]
    elif gravity.any():
        axis = cleaned(-gravity / np.linalg.norm(gravity) * particles.up)
    elif particles.is_cpu:  # Godot crosses it with gravity
        tangential = Varying.of(0)
    found = pushing("thrust", particles.parameter("linear_accel"))
    found += pushing("radial", particles.parameter("radial_accel"))
    found += pushing("tangential", tangential, axis=axis)
    found += _attractions(particles, every)
    damping = particles.parameter("damping").clipped()
    if not particles.flag("damping_as_friction"):
        found += pushing("thrust", damping * -1)
    elif damping:
        strength = (damping * (0.05 / unit)).over_life()
        found.append({"type": "drag", "strength": strength, "quadratic": True})
    found += [_turbulence(particles)] if particles.process.flag("turbulence_enabled") else []
    found += (without_defaults({}, drift) for drift in _drifts(particles))
    if limit := particles.curve("velocity_limit_curve"):
        fastest = Varying.of(limit.mapped(abs) * (unit * particles.pace))
        found.append({"type": "speed_limit", "strength": fastest.over_life(), "temporary": True})
    return {"acceleration": cleaned(gravity * particles.pace**2), "forces": found}


def colliders(particles: Particles, every: list[Node]) -> list[dict[str, Any]]:
    process, mode = particles.process, particles.process.number("collision_mode")
    response = {
        "bounce": min(max(process.number("collision_bounce"), 0), 1),
        "friction": max(process.number("collision_friction"), 0),
    }
    found = []
    form: dict[str, Any]
    for node in (each for each in every if each.type in COLLIDERS) if mode else ():
        path = path_of(node, particles.project)
        if node.type == "GPUParticlesCollisionBox3D":
            size = np.maximum(abs(node.vector("size", (2, 2, 2)) * path.scale.first), 1e-6)
            form = {"type": "box", "size": size, "rotation": path.rotation.written()}
        else:
            radius = max(node.number("radius", 1) * abs(path.scale.first).max(), 1e-6)
            form = {"type": "sphere", "radius": radius}
        form["position"] = path.position.written()
        found.append(form | ({"die": True} if mode == 2 else response))
    if mode and not found:
        particles.warn("collides only with collision boxes and spheres, and the scene has none")
    return found
