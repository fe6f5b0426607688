"""Particles in space, as the meshes of their node's draw passes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from msgspec.structs import replace

from fxreel.effects.importers.godot.files.project import Resource
from fxreel.effects.importers.godot.particles import process_shader, sprites
from fxreel.effects.importers.godot.particles.colors import Colors, colors_of
from fxreel.effects.importers.godot.particles.emission import trail_seconds
from fxreel.effects.importers.godot.particles.parameters import Particles
from fxreel.effects.importers.godot.resources import materials, standard_material
from fxreel.effects.importers.godot.resources.curves import curve_of
from fxreel.effects.importers.godot.resources.materials import Shading
from fxreel.effects.importers.godot.resources.meshes import Surface, surfaces_of
from fxreel.effects.importers.sampled_curves import Curve, Varying

_ALIGNMENTS = {1: "camera", 2: "path", 3: "velocity"}


def _colors(particles: Particles, material: Resource | None) -> Colors:
    if material is None or materials.is_custom(material):
        return colors_of(particles, is_used=material is not None, is_linear=True)
    is_used = material.flag("vertex_color_use_as_albedo")
    return colors_of(
        particles, is_used=is_used, is_linear=True, has_alpha=standard_material.uses_alpha(material)
    )


def _brightened(shading: Shading, factor: float) -> Shading:
    """Our colours end at 1, so the shader gets the rest."""
    if factor <= 1:
        return shading
    return replace(shading, code=shading.code.around("vertex", f"COLOR.rgb *= {factor:.6f};"))


def _with_colors(emitter: dict[str, Any], colors: Colors) -> dict[str, Any]:
    return emitter | {
        "color": colors.at_birth,
        "over_life": emitter["over_life"] | {"color": colors.over_life},
        "by_speed": {"color": colors.over_time},
    }


def _trail(particles: Particles, mesh: Resource, material: Resource) -> dict[str, Any]:
    particles.approximate("its trail is a ribbon that faces the camera")
    colors, (scale, curve) = _colors(particles, material), particles.scale
    keys = materials.shaded(material, particles, lambda s: _brightened(s, colors.intensity), True)
    width = (
        2 * mesh.number("radius", 0.5) if mesh.type == "TubeTrailMesh" else mesh.number("size", 1)
    )
    profile = curve_of(mesh.resource("curve")) or Curve.constant(1)
    emitter = {
        "size": (scale.mapped(abs) * abs(width * particles.unit)).written(),
        "over_life": {"size": curve and curve.mapped(lambda each: abs(each[:, :1])).written()},
        "material": {"visible": False, "order": keys.pop("order")},
        "trail": {
            "length": trail_seconds(particles),
            "width": profile.mapped(abs).written(),
            "alpha": 1,
            **keys,
        },
    }
    return _with_colors(emitter, colors)


def _orientation(particles: Particles) -> dict[str, Any]:
    """Turning about an axis replaces the node's rotation, which it is otherwise born with."""
    facing = _ALIGNMENTS.get(int(particles.node.number("transform_align")))
    is_aligned = particles.flag("align_y") and not particles.flag("rotate_y")
    keys: dict[str, Any] = {"facing": facing or ("path" if is_aligned else None)}
    if facing == "velocity":
        return keys
    if (particles.is_flat or particles.flag("rotate_y")) and not is_aligned:
        return keys | {"angle_axis": [0, 0, -1] if particles.is_flat else [0, 1, 0]}
    return keys | {"rotation": None if particles.is_local else particles.path.rotation.written()}


def _stretch(particles: Particles, curve: Curve | None) -> tuple[Any, Any]:
    """Return `over_life.size` and `mesh.stretch`."""
    if (by_speed := particles.scale_by_speed) is not None:
        factors = (
            (curve or Curve.constant(1)).expression("life"),
            by_speed[0].expression(f"speed / {by_speed[1]:.6g}"),
        )
        return None, {"expr": f"vec3(1) * {' * '.join(factors)}"}
    if curve is not None and (curve.values.shape[1] > 1 or curve.values.min() < 0):
        return None, Varying.of(curve * np.ones(3)).over_life()
    return curve and curve.written(), None


def _instanced(particles: Particles, surface: Surface) -> dict[str, Any]:
    colors, mesh = (
        _colors(particles, surface.material),
        {"file": surface.model, **_orientation(particles)},
    )
    roll, rolling = particles.roll(1)
    phase = particles.phase
    if surface.material is not None:
        mesh |= materials.shaded(
            surface.material,
            particles,
            lambda shading: process_shader.woven(_brightened(shading, colors.intensity), particles),
        )
        mesh["phase"] = phase.over_life() if phase else None
    elif "angle_axis" not in mesh:
        roll = rolling = {}
    if particles.trail_divisor > 1 or particles.node.resource("draw_skin"):
        particles.drop("a mesh's trail is dropped")
    scale, curve = particles.scale
    size, mesh["stretch"] = _stretch(particles, curve)
    if particles.is_local:
        mesh["scale"] = abs(particles.placement.scale) / particles.unit
    emitter = {
        "size": (scale.mapped(abs) * particles.unit).written(),
        **roll,
        "over_life": {"size": size} | rolling,
        "mesh": mesh,
    }
    return _with_colors(emitter, colors)


def _pass(particles: Particles, mesh: Resource) -> Iterator[dict[str, Any]]:
    for surface in surfaces_of(mesh, particles):
        material = surface.material
        if material and "Trail" in mesh.type and particles.node.flag("trail_enabled"):
            yield _trail(particles, mesh, material)
        elif material and sprites.is_plain_billboard(particles, mesh, material):
            yield sprites.billboard(particles, mesh, material)
        else:
            yield _instanced(particles, surface)


def looks(particles: Particles) -> list[dict[str, Any]]:
    """Return an emitter's appearance for each surface that draws the particles."""
    node = particles.node
    count = int(min(node.number("draw_passes", 1), 4))
    meshes = [node.resource("mesh"), *(node.resource(f"draw_pass_{n + 1}") for n in range(count))]
    found = [look for mesh in filter(None, meshes) for look in _pass(particles, mesh)]
    if not found:
        particles.approximate("has no mesh to draw; a point stands in")
        found = [
            sprites.billboard(particles, Resource("PointMesh"), Resource("StandardMaterial3D"))
        ]
    return found
