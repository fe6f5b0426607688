"""Where a node's particles are born, and how they leave."""

import math
from typing import Any

import numpy as np

from fxreel.core.exact import Floats, column, look_along
from fxreel.effects.importers.godot.particles.emission_points import emission_points
from fxreel.effects.importers.godot.particles.forces import swirl_size
from fxreel.effects.importers.godot.particles.parameters import Particles
from fxreel.effects.importers.placement import cleaned, euler_degrees, turn
from fxreel.effects.importers.sampled_curves import vector_text
from fxreel.effects.importers.translation import range_or_constant

_SHAPES_3 = "point", "sphere_surface", "box", "points", "directed_points", "ring"
_SHAPES_4 = "point", "sphere", *_SHAPES_3[1:]
_FLATTENED = 1e-4  # of z
_SPECK = 1e-3  # a radius too small to see


def _ring(particles: Particles) -> dict[str, Any]:
    process = particles.process
    radius = abs(process.number("emission_ring_radius", 1))
    hollow = process.number("emission_ring_inner_radius") / (radius or 1)
    axis = process.vector("emission_ring_axis", (0, 0, 1)) * (1, particles.up, 1)
    return {
        "type": "circle",
        "radius": radius,
        "radius_thickness": min(max(1 - hollow, 0), 1) if hollow else None,
        "height": abs(process.number("emission_ring_height", 1)) or None,
        "rotation": euler_degrees(
            look_along(column(axis if axis.any() else (0, 0, 1)))[..., 0] @ turn(x=90)
        ),
    }


def _tapered_ring(particles: Particles) -> str:
    """Return an expression for a point of a ring whose `emission_ring_cone_angle` makes a cone."""
    process = particles.process
    radius, height = (
        max(process.number("emission_ring_radius", 1), 1e-3),
        process.number("emission_ring_height", 1),
    )
    inner, slope = (
        process.number("emission_ring_inner_radius"),
        math.tan(math.radians(90 - process.number("emission_ring_cone_angle"))),
    )
    top = max(radius - slope * height, 0)
    rise = f"pow(rand(0), {max(min(radius, top) / max(radius, top), 0.5):.6g})"
    rise = rise if radius < top else f"(1 - {rise})"
    out = f"sqrt(mix({inner * inner:.6g}, {radius * radius:.6g}, rand(1)))"
    out += f" * mix(1, {top / radius:.6g}, {rise})"
    axes = (
        turn(*_ring(particles)["rotation"])
        * process.vector("emission_shape_scale", (1, 1, 1))[:, None]
    )
    x, y, z = map(vector_text, (axes * np.array([1, 1, not particles.is_flat])[:, None]).T)
    spoke = f"({x} * cos(TAU * rand(2)) + {z} * sin(TAU * rand(2)))"
    return f"{spoke} * {out} + {y} * {height:.6g} * ({rise} - 0.5)"


def _shape(particles: Particles, kind: str) -> dict[str, Any]:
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
    if cloud := "points" in kind and emission_points(particles, kind != "points"):
        return {"type": "points", "file": cloud, "mode": "random"}
    if particles.parameter("radial_velocity"):  # from the very centre, it takes any direction
        return {"type": "sphere", "radius": _SPECK, "emit_from": "surface"}
    return {"type": "point"}


def _launch(particles: Particles, scale: Floats, is_directed: bool) -> tuple[Any, Any, float]:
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
    pitch = spread * (1 - min(max(flatness, 0), 1))
    return None, keys | {"spread": [spread, pitch] if spread else None}, gain


def _displacement(particles: Particles) -> str | None:
    """Return an expression for the turbulence's first push. Its noise is no unit vector: the
    strength scales it, to a tenth by default."""
    process = particles.process
    distance = particles.span("turbulence_initial_displacement")
    if not (distance and process.flag("turbulence_enabled")):
        return None
    low, high = (
        each.mean.item() * process.number("turbulence_noise_strength", 1) / 10
        for each in (distance.low, distance.high)
    )
    place = f"position / {swirl_size(particles):.6g} + 0.2 * time"
    noises = ", ".join(f"noise({place} + {shift})" for shift in (11.3, 47.7, 83.1))
    flattening = " * vec3(1, 1, 0)" * particles.is_flat
    return f"normalize(vec3({noises}) + 1e-9) * mix({low:.6g}, {high:.6g}, rand(3)){flattening}"


def birth(particles: Particles, is_child: bool) -> dict[str, Any]:
    """A sub-emitter's particles start where their parent is, whatever its shape."""
    process, path = particles.process, particles.path
    scale = np.ones(3) if is_child else particles.placement.scale
    kinds = _SHAPES_4 if process.version > 3 else _SHAPES_3
    kind = dict(enumerate(kinds)).get(int(process.number("emission_shape")), "point")
    is_tapered = kind == "ring" and process.number("emission_ring_cone_angle", 90) != 90
    shape = _shape(particles, "point" if is_child or is_tapered else kind)
    heading, launch, gain = _launch(particles, scale, kind == "directed_points" and "file" in shape)
    speed = (particles.parameter("initial_velocity") * (gain * particles.pace)).held_at(0)
    leaving = {
        "heading": heading,
        "speed": speed.written(),
        "inherit_velocity": process.number("inherit_velocity_ratio"),
    }
    if is_child:
        return {"shape": shape | launch} | leaving
    offset = particles.vector("emission_shape_offset", (0, 0, 0)) * np.sign(scale)
    stretched = np.maximum(abs(process.vector("emission_shape_scale", (1, 1, 1))), _FLATTENED)
    if is_tapered:
        stretched = np.ones(3)
    depth = _FLATTENED if particles.is_flat and shape["type"] != "point" else 1
    terms = [
        *filter(None, (_tapered_ring(particles) if is_tapered else None, _displacement(particles)))
    ]
    return {
        "position": path.position.written(),
        "rotation": path.rotation.written(),
        "scale": path.scale.mapped(lambda each: abs(each) * stretched * (1, 1, depth)).written(),
        "shape": shape | launch | {"position": offset / stretched},
        "offset": {"expr": " + ".join(terms)} if terms else None,
    } | leaving
