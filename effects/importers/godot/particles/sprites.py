"""Particles as sprites: all those on a canvas, and plain billboards in space."""

import re
from typing import Any

import numpy as np

from fxreel.effects.importers.godot.files.project import Resource
from fxreel.effects.importers.godot.particles import process_shader
from fxreel.effects.importers.godot.particles.colors import colors_of
from fxreel.effects.importers.godot.particles.emission import trail_seconds
from fxreel.effects.importers.godot.particles.parameters import Particles
from fxreel.effects.importers.godot.resources import materials, primitives, standard_material
from fxreel.effects.importers.godot.resources.images import Picture, is_nearest, picture_of
from fxreel.effects.importers.placement import cleaned, euler_degrees
from fxreel.effects.importers.sampled_curves import Curve, Varying

_STAND_IN_PIXELS = 32
_FINEST = [64, 64]  # a grid whose frames are as good as a continuous phase
_NEEDS_A_SHADER = re.compile(r"uv1_(scale|offset|tri)|distance_fade_mode|.*no_depth_test|next_pass")


def _flipbook(particles: Particles, grid: list[int], loops: bool) -> dict[str, Any] | None:
    count, offset = grid[0] * grid[1], particles.parameter("anim_offset")
    if count == 1:
        return None
    if not offset.is_steady:
        return {"grid": grid, "frame": (particles.phase * count).over_life(), "loop": loops}
    played = particles.parameter("anim_speed") * Curve.through([0, 1], [0, count])
    book = {"grid": grid, "frame": played.over_life(), "loop": loops}
    return book | ({"start_frame": (offset * count).written()} if offset else {})


def _sheet(particles: Particles, material: Resource, is_on: bool) -> dict[str, Any] | None:
    grid = [min(side, 64) for side in standard_material.sheet_grid(material)]
    return _flipbook(particles, grid if is_on else [1, 1], material.flag("particles_anim_loop"))


def _sizes(particles: Particles) -> tuple[Varying, dict[str, Any], dict[str, Any]]:
    """Return the scale at birth, and the keys of `over_life` and `by_speed`."""

    def keys(curve: Curve | None, span: float = 1.0) -> dict[str, Any]:
        if curve is not None and curve.values.shape[1] > 1:
            return {"stretch": curve.mapped(lambda each: each[:, :2]).written(0, span)}
        return {"size": curve and curve.mapped(lambda each: each.clip(0)).written(0, span)}

    scale, curve = particles.scale
    return scale.mapped(abs), keys(curve), keys(*particles.scale_by_speed or [None])


def _texture(particles: Particles, picture: Picture | None, is_white: bool) -> str:
    if picture is None:
        return "square" if is_white else "soft_disc"
    return particles.project.assets.image(picture.name, picture.image)


def _ribbon_behind(particles: Particles, look: dict[str, Any]) -> dict[str, Any]:
    if not (seconds := trail_seconds(particles)):
        return {}
    particles.approximate("its trail is approximated by a ribbon behind the sprite")
    width = particles.curve("trail_size_modifier") or Curve.constant(1)
    is_chain = particles.trail_divisor > 1  # of whole sprites, and not of one stretched
    texture = None if look["flipbook"] or is_chain else look["texture"]
    trail = {
        "length": seconds,
        "width": width.mapped(abs).written(),
        "alpha": 1,
        "texture": texture,
    }
    return {"trail": trail}


def _canvas_material(
    particles: Particles, picture: Picture | None, is_white: bool
) -> dict[str, Any]:
    material = particles.canvas_material() or Resource("CanvasItemMaterial")
    is_driven = particles.process_shader is not None
    look, program = materials.on_canvas(
        particles,
        lambda shading: process_shader.woven(shading, particles),
        () if is_driven else (0, 1, 3, 4),
    )
    sheet = _sheet(
        particles, material, picture is not None and material.flag("particles_animation")
    )
    if program is not None and "fxr_custom[2]" in program.inputs:
        sheet = _flipbook(particles, _FINEST, True)
    particles.name_the_unread(material, materials.NO_LOOK, " of its material")
    texture = _texture(particles, picture, is_white)
    if program is not None and picture is not None:
        texture = picture.for_shader(particles.project.assets)
    return look | {
        "texture": texture,
        "flipbook": sheet,
        "filter": "nearest" if is_nearest(picture, particles) else None,
    }


def on_canvas(particles: Particles) -> dict[str, Any]:
    placement, texture = particles.placement, particles.node.resource("texture")
    picture = picture_of(texture, particles) if texture else None
    look = _canvas_material(particles, picture, texture is None)
    grid = look["flipbook"]["grid"] if look["flipbook"] else 1
    side = 1 if texture is None else _STAND_IN_PIXELS
    width, height = np.divide(
        picture.size if picture else (side, side), 1 if grid is _FINEST else grid
    )
    if particles.is_local:
        width, height = (width, height) * placement.scale[:2]
    scale, over_life, by_speed = _sizes(particles)
    turned = euler_degrees(placement.rotation)[2] * particles.is_local
    roll, rolling = particles.roll(np.sign(width), turned)
    if particles.flag("align_y"):  # Godot's y is the texture's bottom
        look["facing"], roll, rolling = "velocity", {"angle": 180}, {}
    colors = colors_of(particles, particles.modulation)
    return {
        "size": (scale * abs(width)).written(),
        "stretch": [np.sign(width), height / abs(width)],
        "color": colors.at_birth,
        **roll,
        "over_life": over_life | rolling | {"color": colors.over_life},
        "by_speed": by_speed | {"color": colors.over_time},
        "material": look | {"intensity": colors.intensity},
        **_ribbon_behind(particles, look),
    }


def is_plain_billboard(particles: Particles, mesh: Resource, material: Resource) -> bool:
    """Tell whether a sprite draws it as well as a mesh with a shader would, and faster."""
    if (
        mesh.type not in primitives.FLAT
        or materials.is_custom(material)
        or particles.process_shader
    ):
        return False
    return mesh.type == "PointMesh" or (
        standard_material.billboard_mode(material) in (1, 2, 3)
        and primitives.flat_axes(mesh)[0][2] == 1
        and standard_material.uses_alpha(material)
        and standard_material.blend_mode(material) != 2
        and not (standard_material.is_shaded(material) or standard_material.is_cut_out(material))
        and not any(map(_NEEDS_A_SHADER.match, material.values))
        and all(key.startswith("albedo_color") for key in material.tracks)
    )


def billboard(particles: Particles, mesh: Resource, material: Resource) -> dict[str, Any]:
    mode, texture = standard_material.billboard_mode(material), material.resource("albedo_texture")
    picture = picture_of(texture, particles) if texture else None
    colors = colors_of(
        particles,
        lambda: (
            material.vector("albedo_color", (1.0,) * 4)
            * (1, 1, 1, 1 - particles.node.number("transparency"))
        ),
        material.flag("vertex_color_use_as_albedo"),
        not material.flag("vertex_color_is_srgb"),
        standard_material.uses_alpha(material),
    )
    scale, over_life, by_speed = _sizes(particles)
    unit = particles.unit
    if mode and not standard_material.keeps_scale(material):
        scale, over_life, by_speed, unit = Varying.of(1), {}, {}, 1.0
    width, height = primitives.flat_size(mesh) * unit
    offset = mesh.vector("center_offset", (0, 0, 0))[:2] * unit
    pixels = max(material.number("point_size", 1, "params_point_size"), 1)
    fades = standard_material.fades_near_solids(material)
    look = {
        "texture": _texture(particles, picture, texture is None),
        "flipbook": _sheet(particles, material, picture is not None and mode == 3),
        "blend": materials.BLENDS[standard_material.blend_mode(material)].replace(
            "subtractive", "alpha"
        ),
        "intensity": colors.intensity,
        "filter": "nearest" if picture and standard_material.is_nearest(material) else None,
        "facing": "upright" if mode == 2 else None,
        "pixel_size": {"min": pixels, "max": pixels} if mesh.type == "PointMesh" else None,
        "pivot": [*cleaned(-offset / (width, height))] if offset.any() else None,
        "soft": abs(material.number("proximity_fade_distance", 1)) if fades else None,
        "order": standard_material.priority(material),
    }
    roll, rolling = particles.roll(-1)
    particles.name_the_unread(material, materials.NO_LOOK, " of its material")
    return {
        "size": (scale * abs(width)).written(),
        "stretch": [1, height / width],
        "color": colors.at_birth,
        **(roll if mode == 3 else {}),
        "over_life": over_life | (rolling if mode == 3 else {}) | {"color": colors.over_life},
        "by_speed": by_speed | {"color": colors.over_time},
        "material": look,
        **(_ribbon_behind(particles, look) if particles.trail_divisor > 1 else {}),
    }
