"""Nodes that are drawn in space: meshes, models, simple CSG shapes, sprites and decals."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from msgspec.structs import replace

from fxreel.effects.importers.godot.files.project import Resource
from fxreel.effects.importers.godot.files.scene_tree import MODEL, Node, Subject
from fxreel.effects.importers.godot.files.transforms import placement_of
from fxreel.effects.importers.godot.nodes.placing import placed
from fxreel.effects.importers.godot.nodes.sprite_frames import shown_part
from fxreel.effects.importers.godot.resources import materials
from fxreel.effects.importers.godot.resources.materials import Shading
from fxreel.effects.importers.godot.resources.meshes import surfaces_of
from fxreel.effects.importers.godot.resources.primitives import primitive
from fxreel.effects.importers.godot.resources.shader_code import Code

Meshes = Iterator[dict[str, Any]]

_DECAL = """shader_type spatial;
render_mode {modes};

uniform sampler2D texture_albedo : source_color, repeat_disable, hint_default_transparent;
uniform sampler2D texture_emission : source_color, repeat_disable, hint_default_black;
uniform sampler2D depth : hint_depth_texture;
uniform vec4 modulate : source_color = vec4(1.0);
uniform float emission_energy = 1.0, albedo_mix = 1.0;

void fragment() {{
    {place}
    vec4 albedo = texture(texture_albedo, uv) * modulate;
    ALBEDO = albedo.rgb;
    EMISSION = texture(texture_emission, uv).rgb * modulate.rgb * emission_energy;
    ALPHA = albedo.a * albedo_mix;
}}
"""
_PROJECTED = """vec3 clip = vec3(SCREEN_UV * 2.0 - 1.0, texture(depth, SCREEN_UV).r);
    vec4 solid = INV_PROJECTION_MATRIX * vec4(clip, 1.0);
    vec3 inside = (inverse(VIEW_MATRIX * MODEL_MATRIX) * (solid / solid.w)).xyz;
    if (any(greaterThan(abs(inside), vec3(0.5)))) discard;
    NORMAL = normalize((VIEW_MATRIX * MODEL_MATRIX[1]).xyz);
    vec2 uv = inside.xz + 0.5;"""


def _csg(node: Node) -> Resource:
    """Return the primitive that a CSG node is by itself."""
    kind, radius = (
        node.type[3:].removesuffix("3D"),
        node.number("radius", 0.5 if node.version > 3 else 1),
    )
    old_size = [node.number(side, 2) for side in ("width", "height", "depth")]
    shapes: dict[str, dict[str, Any]] = {
        "Box": {"size": node.vector("size", (1, 1, 1) if node.version > 3 else (*old_size,))},
        "Sphere": {"radius": radius, "height": 2 * radius},
        "Cylinder": {
            "top_radius": radius * (not node.flag("cone")),
            "bottom_radius": radius,
            "height": node.number("height", 2),
            "radial_segments": node.number("sides", 8),
        },
        "Torus": {
            key: node.number(key, n / 2)
            for n, key in enumerate(("inner_radius", "outer_radius"), 1)
        },
    }
    return Resource.of(f"{kind}Mesh", material=node.resource("material"), **shapes[kind])


def mesh_of(node: Node) -> Resource | None:
    if node.type == MODEL:
        return Resource(MODEL, path=node.path)
    return _csg(node) if node.type in _CSG_SHAPES else node.resource("mesh")


def _mesh_instance(subject: Subject, _: bool) -> Meshes:
    node = subject.node
    if node.type.startswith("CSG") and node.number("operation"):
        subject.drop("its CSG operation is dropped")
        return
    is_mirrored = bool(placement_of(node, subject.project).scale[0] < 0)
    for surface in surfaces_of(mesh, subject, is_mirrored) if (mesh := mesh_of(node)) else ():
        keys = {
            "file": surface.model,
            "cast_shadow": None if node.number("cast_shadow", 1) else False,
        }
        keys |= materials.shaded(surface.material, subject) if surface.material else {}
        yield from placed(subject, keys)


def _sprite(subject: Subject, _: bool) -> Meshes:
    node, assets = subject.node, subject.project.assets
    if (part := shown_part(subject)) is None:
        return
    pixel = node.number("pixel_size", 0.01)
    middle = node.vector("offset", (0, 0)) + part.size / 2 * (
        not node.flag("centered", default=True)
    )
    axis = int(node.number("axis", 2)) % 3
    offset = np.insert(middle * pixel, axis, 0)
    quad = Resource.of("QuadMesh", size=part.size * pixel, center_offset=offset, orientation=axis)
    material = node.resource("material_override")
    own = Resource.of(
        "StandardMaterial3D",
        albedo_texture=Resource("Texture2D"),
        transparency=2 if node.number("alpha_cut") == 1 else node.flag("transparent", default=True),
        shading_mode=node.flag("shaded"),
        cull_mode=2 * node.flag("double_sided", default=True),
        billboard_mode=node.number("billboard"),
        billboard_keep_scale=True,
        no_depth_test=node.flag("no_depth_test"),
        texture_filter=node.number("texture_filter", 3),
        render_priority=node.number("render_priority"),
    )
    values = {
        "albedo_texture": part.picture.for_shader(assets),
        "albedo_color": subject.keyed(lambda: node.vector("modulate", (1.0,) * 4)).written(),
    }
    keys = materials.shaded(
        material or own,
        subject,
        lambda s: s if material else replace(s, values={**s.values, **values}),
    )
    file = assets.file("sprite", ".fxm", primitive(quad).packed())
    yield from placed(subject, {"file": file, **keys, **part.keys})


def _decal(subject: Subject, has_solids: bool) -> Meshes:
    """Without anything to lie on, it lies in the middle of its box."""
    text = _DECAL.format(modes="cull_front, depth_test_disabled", place=_PROJECTED)
    if not has_solids:
        subject.approximate("has nothing to be projected on, and is drawn flat")
        text = _DECAL.format(modes="cull_disabled", place="vec2 uv = UV;")
    keys = Shading(Code("decal", text), {"": subject.node}).compiled(subject)[0]
    size = abs(subject.node.vector("size", (2, 2, 2)))
    yield from placed(
        subject, {"shape": "cube" if has_solids else "plane", "order": -200, **keys}, size
    )


_CSG_SHAPES = {
    f"CSG{kind}{space}" for kind in ("Box", "Sphere", "Cylinder", "Torus") for space in ("", "3D")
}
# Each takes a node, and whether the scene has meshes.
SOLIDS: dict[str, Callable[[Subject, bool], Meshes]] = {
    **dict.fromkeys(
        (MODEL, "MeshInstance3D", "MeshInstance", "CSGMesh3D", "CSGMesh", *_CSG_SHAPES),
        _mesh_instance,
    ),
    "Sprite3D": _sprite,
    "AnimatedSprite3D": _sprite,
    "Decal": _decal,
}
