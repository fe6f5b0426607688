"""When and where a Godot node's particles are born, and how they move."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from fxreel.core.exact import column, look_along
from fxreel.effects import limits
from fxreel.effects.importers.godot import images
from fxreel.effects.importers.godot.parameters import Particles
from fxreel.effects.importers.godot.scene_tree import Node
from fxreel.effects.importers.image_io import Assets
from fxreel.effects.importers.placement import Placement, cleaned, euler_degrees, turn
from fxreel.effects.importers.sampled_curves import Varying
from fxreel.effects.importers.translation import FRAME, range_or_constant

_SHAPES_3 = "point", "sphere_surface", "box", "points", "directed_points", "ring"
_SHAPES_4 = "point", "sphere", *_SHAPES_3[1:]
_FLATTENED = 1e-4  # of z


def amount(particles: Particles) -> int:
    node = particles.node
    count = node.number("amount", 8) * (node.number("amount_ratio", 1) or 1)
    return max(round(count / particles.trail_divisor), 1)


def _window(particles: Particles) -> float:
    """Return the seconds at the start of each cycle in which particles are born."""
    return particles.lifetime * (1 - min(max(particles.node.number("explosiveness"), 0), 1))


def trail_seconds(particles: Particles) -> float:
    """Return how much of its path a particle's trail shows, or 0."""
    if particles.node.flag("trail_enabled"):
        return max(particles.node.number("trail_lifetime", 0.3) / particles.pace, 0.01)
    return _window(particles) / amount(particles) * (1 - 1 / particles.trail_divisor)


def emission(particles: Particles) -> dict[str, Any]:
    """Particle i of n is born i / n of the way through a window at the start of each cycle."""
    node, count, cycle = particles.node, amount(particles), particles.lifetime
    window = _window(particles)
    start, repeats = -node.number("preprocess") / particles.pace, not node.flag("one_shot")
    if not node.flag("emitting", default=True) and repeats:
        particles.warn("is not emitting until a script or an animation says so; it is played")
    if not repeats and start < -0.9 * (cycle + window):
        particles.warn("its preprocess would leave nothing to see, and is dropped")
        start = 0.0
    start = max(start, -(2 * cycle + -start % cycle))  # earlier cycles leave no trace
    again = {"interval": cycle} if repeats else {}
    if count == 1 or window < 0.002:
        return {"bursts": [{"time": start, "count": count, **again}]}
    rate, first = count / window, {"time": start, "count": 1}
    if repeats and window == cycle:
        return {"rate": rate, "start": start, "bursts": [first]}
    if not repeats:
        stop = start + (count - 0.5) / rate
        return {"rate": rate, "start": start, "stop": stop, "bursts": [first]}
    # A little over, so that rounding never loses a cycle's last particle.
    keys = [[start, rate * (1 + 1e-5)], [start + (count - 1) / rate, 0], [start + cycle, 0]]
    pulsed = {"keys": keys, "ease": "step", "loop": True}
    return {"rate": pulsed, "start": start, "bursts": [first | again]}


def lifetime(particles: Particles) -> Any:
    shortest = particles.lifetime * (1 - particles.process.number("lifetime_randomness"))
    return range_or_constant(max(shortest, limits.MIN_LIFETIME), particles.lifetime)


def _ring(particles: Particles) -> dict[str, Any]:
    process = particles.process
    radius = abs(process.number("emission_ring_radius", 1))
    hollow = process.number("emission_ring_inner_radius") / (radius or 1)
    if process.number("emission_ring_cone_angle", 90) != 90:
        particles.warn("the ring's cone angle is dropped")
    axis = process.vector("emission_ring_axis", (0, 0, 1)) * (1, particles.up, 1)
    return {
        "type": "circle",
        "radius": radius,
        "radius_thickness": min(max(1 - hollow, 0), 1) if hollow else None,
        "height": abs(process.number("emission_ring_height", 1)) or None,
        "rotation": euler_degrees(look_along(column(axis))[..., 0] @ turn(x=90)),
    }


def _shape(particles: Particles, kind: str, assets: Assets) -> dict[str, Any]:
    process, is_on_canvas = particles.process, particles.is_cpu and particles.node.is_2d
    radius = abs(process.number("emission_sphere_radius", 1))
    if kind == "sphere_surface":
        return {"type": "sphere", "radius": radius, "emit_from": "surface"}
    if kind == "sphere":  # Godot's is uniform along the radius, and so denser in the middle
        disc = {"angle": 90, "emit_from": "edge", "rotation": [90, 0, 0]}
        return {"type": "cone", "length": radius} | (disc if is_on_canvas else {"angle": 180})
    if kind == "box":
        half = process.vector("emission_box_extents", (1, 1, 1), "emission_rect_extents")
        return {"type": "box", "size": abs(2 * half)}
    if kind == "ring":
        return _ring(particles)
    cloud = "points" in kind and images.emission_points(particles, kind != "points", assets)
    return {"type": "points", "file": cloud, "mode": "random"} if cloud else {"type": "point"}


def _cone_like(spread: float, flatness: float) -> float:
    """Godot spreads by two angles. Return the cone whose particles go as far ahead on average."""
    angles = np.radians(spread) * np.linspace(-1, 1, 101)
    rise = np.cos(angles * (1 - flatness))
    level = np.copysign(np.sqrt(abs(rise)), rise)
    ahead = np.cos(angles).mean() * (level / np.sqrt(level * level + 1 - rise * rise)).mean()
    return round(math.degrees(math.acos(min(max(2 * ahead - 1, -1), 1))), 1)


def _launch(particles: Particles, scale: np.ndarray, is_directed: bool) -> tuple[Any, Any, float]:
    """Return the emitter's `heading`, the shape's keys, and by what the node scales the speed."""
    process, direction = particles.process, particles.vector("direction", (1, 0, 0))
    spread, flatness = min(abs(process.number("spread", 45)), 180), process.number("flatness")
    if not direction.any():
        direction = np.array([1.0, 0, 0] if particles.is_flat else [0.0, 0, 1])
    gain = float(np.linalg.norm(direction * scale) / np.linalg.norm(direction))
    direction = direction * scale / np.linalg.norm(direction * scale)
    if particles.is_flat and not is_directed:
        middle = math.degrees(math.atan2(direction[1], direction[0]))
        return range_or_constant(middle - spread, middle + spread), {}, gain
    keys = {"direction": None if is_directed else cleaned(direction)}
    if spread and particles.is_flat:
        return None, keys | {"scatter": spread, "scatter_scale": [1, 1, 0]}, gain
    squeezed = None
    if spread and flatness:
        side = np.cross([0, 1, 0], direction) if abs(direction[1]) < 0.9999 else np.eye(3)[2]
        normal = np.cross(side / np.linalg.norm(side), direction)
        squeezed = 1 - min(max(flatness, 0), 1) * normal * normal
    scatter = {"scatter": _cone_like(spread, flatness) or None, "scatter_scale": squeezed}
    return None, keys | scatter if scatter["scatter"] else keys, gain


def size_factor(particles: Particles, placement: Placement) -> float:
    """By how much the node scales all that happens in its own space."""
    scale = abs(placement.scale[: 2 if particles.node.is_2d else 3])
    return float(scale.prod() ** (1 / len(scale))) if particles.is_local else 1.0


def birth(particles: Particles, placement: Placement, assets: Assets) -> dict[str, Any]:
    process, scale = particles.process, placement.scale
    kinds = _SHAPES_4 if process.version > 3 else _SHAPES_3
    kind = dict(enumerate(kinds)).get(int(process.number("emission_shape")), "point")
    shape = _shape(particles, kind, assets)
    heading, launch, gain = _launch(particles, scale, kind == "directed_points" and "file" in shape)
    offset = particles.vector("emission_shape_offset", (0, 0, 0)) * np.sign(scale)
    stretched = np.maximum(abs(process.vector("emission_shape_scale", (1, 1, 1))), _FLATTENED)
    depth = _FLATTENED if particles.is_flat and shape["type"] != "point" else 1
    return {
        "position": placement.position,
        "rotation": euler_degrees(placement.rotation),
        "scale": abs(scale) * stretched * (1, 1, depth),
        "shape": shape | launch | {"position": offset / stretched},
        "heading": heading,
        "speed": (particles.parameter("initial_velocity") * (gain * particles.pace))
        .held_at(0)
        .written(),
        "inherit_velocity": process.number("inherit_velocity_ratio"),
    }


def _turbulence(particles: Particles, unit: float) -> dict[str, Any]:
    """Godot blends the velocity towards the noise's direction once a frame, by the influence."""
    process = particles.process
    particles.warn("turbulence is approximated by our own noise")
    influence = particles.span("turbulence_influence", 0.1) * (
        particles.curve("turbulence_influence_over_life") or 1.0
    )
    frames = (particles.node.number("fixed_fps", 30) or 1 / FRAME) * particles.pace
    slider = min(max(process.number("turbulence_noise_scale", 9), 0), 9.99)
    scrolling = np.linalg.norm(process.vector("turbulence_noise_speed", (0, 0, 0)))
    return {
        "type": "turbulence",
        "mode": "turn",
        "strength": influence.mapped(
            lambda each: -np.log(1 - each.clip(0, 0.99)) * frames
        ).over_life(),
        "size": unit / (4 - 4 * (slider / 10) ** 0.25),
        "frequency": float(scrolling + process.number("turbulence_noise_speed_random", 0.2)),
    }


def _drifts(particles: Particles, placement: Placement, unit: float) -> Iterator[dict[str, Any]]:
    pace, mirror = particles.pace, np.sign(placement.scale[0]) if particles.is_local else 1
    if particles.is_flat:
        if orbit := particles.parameter("orbit_velocity") * (-360 * particles.up * pace * mirror):
            yield {"type": "drift", "orbital": orbit.over_life(), "axis": [0, 0, 1]}
    elif particles.process.version > 3 and (curve := particles.curve("orbit_velocity_curve")):
        for axis, along in enumerate(np.eye(3)):
            own = curve.mapped(lambda each, n=axis: each[:, [n % each.shape[1]]])  # type: ignore[misc]
            if orbit := particles.span("orbit_velocity") * own * (360 * pace * (-1) ** axis):
                turned = placement.turned(along)
                yield {"type": "drift", "orbital": orbit.over_life(), "axis": turned}
    else:
        particles.parameter("orbit_velocity")  # which does nothing here
    if radial := particles.parameter("radial_velocity") * (unit * pace):
        yield {"type": "drift", "radial": radial.over_life()}
    if curve := particles.curve("directional_velocity_curve"):
        factors = np.array([1, particles.up, not particles.is_flat]) * unit * pace
        velocity = particles.span("directional_velocity", 1) * (curve * factors)
        yield {"type": "drift", "velocity": velocity.over_life()}


def forces(particles: Particles, placement: Placement) -> dict[str, Any]:
    unit, gravity = size_factor(particles, placement), particles.gravity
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
    damping = particles.parameter("damping").clipped()
    if not particles.flag("damping_as_friction"):
        found += pushing("thrust", damping * -1)
    elif damping:
        strength = (damping * (0.05 / unit)).over_life()
        found.append({"type": "drag", "strength": strength, "quadratic": True})
    found += [_turbulence(particles, unit)] if particles.process.flag("turbulence_enabled") else []
    found += _drifts(particles, placement, unit)
    if limit := particles.curve("velocity_limit_curve"):
        fastest = Varying.of(limit.mapped(abs) * (unit * particles.pace))
        found.append({"type": "speed_limit", "strength": fastest.over_life()})
    return {"acceleration": cleaned(gravity * particles.pace**2), "forces": found}


def colliders(particles: Particles, nodes: list[Node]) -> list[dict[str, Any]]:
    process, mode = particles.process, particles.process.number("collision_mode")
    response = {
        "bounce": min(max(process.number("collision_bounce"), 0), 1),
        "friction": max(process.number("collision_friction"), 0),
    }
    found = []
    form: dict[str, Any]
    for node in nodes if mode else ():
        placement = node.placement
        if node.type == "GPUParticlesCollisionBox3D":
            size = np.maximum(abs(node.vector("size", (2, 2, 2)) * placement.scale), 1e-6)
            form = {"type": "box", "size": size, "rotation": euler_degrees(placement.rotation)}
        else:
            radius = max(node.number("radius", 1) * abs(placement.scale).max(), 1e-6)
            form = {"type": "sphere", "radius": radius}
        found.append(
            form | {"position": placement.position} | ({"die": True} if mode == 2 else response)
        )
    if mode and not found:
        particles.warn("collides only with collision boxes and spheres, and the scene has none")
    return found
