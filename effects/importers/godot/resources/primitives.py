"""Godot's primitive meshes, with its own grids and uvs, since shaders depend on them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from msgspec.structs import replace

from fxreel.core.exact import Floats
from fxreel.effects.importers.godot.files.project import Resource
from fxreel.effects.importers.godot.resources.curves import curve_of
from fxreel.effects.importers.godot.resources.geometry import Geometry, joined, patch

FLAT = "QuadMesh", "PlaneMesh", "PointMesh"
_MOST_STEPS = 512
# Of each face of a box, in the order of its 3x2 atlas: its normal, and the ways of u and of v.
_FACES = "+z+x-y", "+x-z-y", "-z-x-y", "-x+z-y", "+y-x-z", "-y+x-z"
_PLANES = "+x-z-y", "+y+x+z", "+z+x-y"


def _steps(across: float, down: float) -> tuple[Floats, Floats]:
    u, v = (np.linspace(0, 1, int(min(max(n, 1), _MOST_STEPS)) + 1) for n in (across, down))
    return u[None], v[:, None]


def _axes(code: str) -> list[Floats]:
    return [np.eye(3)["xyz".index(code[n + 1])] * float(f"{code[n]}1") for n in (0, 2, 4)]


def _unit(mesh: Resource) -> float:
    """Godot 3's were twice as large."""
    return 1.0 if mesh.version > 3 else 2.0


def flat_size(mesh: Resource) -> Floats:
    default = {"PlaneMesh": (2, 2), "PointMesh": (0.05, 0.05)}.get(mesh.type, (1, 1))
    size = mesh.vector("size", default)
    return np.where(abs(size) < 1e-6, 1e-6, size)


def flat_axes(mesh: Resource) -> list[Floats]:
    """Return the normal, and the ways of u and of v."""
    return _axes(_PLANES[int(mesh.number("orientation", 1 if mesh.type == "PlaneMesh" else 2)) % 3])


def _flat(mesh: Resource) -> Geometry:
    u, v = _steps(mesh.number("subdivide_width") + 1, mesh.number("subdivide_depth") + 1)
    (normal, right, down), (width, height) = flat_axes(mesh), flat_size(mesh)
    points = [a * (u - 0.5) + b * (v - 0.5) for a, b in zip(right, down, strict=True)]
    flat = patch(points, normal, (u, v)).scaled(abs(right) * width + abs(down) * height + normal)
    return replace(flat, points=flat.points + mesh.vector("center_offset", (0, 0, 0)))


def _box(mesh: Resource) -> Geometry:
    counts = np.array([mesh.number(f"subdivide_{way}") + 1 for way in ("width", "height", "depth")])
    faces = []
    for index, (normal, right, down) in enumerate(map(_axes, _FACES)):
        u, v = _steps(counts @ abs(right), counts @ abs(down))
        points = [
            n / 2 + a * (u - 0.5) + b * (v - 0.5) for n, a, b in np.transpose([normal, right, down])
        ]
        faces.append(patch(points, normal, ((index % 3 + u) / 3, (index // 3 + v) / 2)))
    return joined(*faces).scaled(mesh.vector("size", (_unit(mesh),) * 3))


def _prism(mesh: Resource) -> Geometry:
    """A box whose top is pinched to a ridge."""
    box, (width, height, _) = _box(mesh), mesh.vector("size", (_unit(mesh),) * 3)
    x, y, z = box.points.T
    ridge, rise = (mesh.number("left_to_right", 0.5) - 0.5) * width, y / (height or 1) + 0.5
    normals = box.normals.copy()
    normals[:, 1] += normals[:, 0] * (normals[:, 0] * width / 2 - ridge) / (height or 1)
    return replace(box, points=np.column_stack([x + (ridge - x) * rise, y, z]), normals=normals)


def _lathe(
    u: Floats, radius: Any, y: Any, outwards: Any, up: Any, v: Any, start: float = 0
) -> Geometry:
    """Turn a profile and its normals about y, from +z towards +x."""
    sine, cosine = np.sin(2 * np.pi * (u + start)), np.cos(2 * np.pi * (u + start))
    return patch(
        (radius * sine, y, radius * cosine), (outwards * sine, up, outwards * cosine), (u, v)
    )


def _tube(mesh: Resource, u: Floats, v: Floats, radii: Floats, height: float) -> Geometry:
    slope = (radii[-1, 0] - radii[0, 0]) / (height or 1)
    parts = [_lathe(u, radii, height * (0.5 - v), 1.0, slope, v / 2)]
    sine, cosine, out = np.sin(2 * np.pi * u), np.cos(2 * np.pi * u), np.array([[0.0], [1.0]])
    for key, radius, up in (("cap_top", radii[0, 0], 1), ("cap_bottom", radii[-1, 0], -1)):
        if mesh.flag(key, default=True) and radius > 0:
            points = radius * out * sine, up * height / 2, radius * out * cosine
            uvs = 0.5 + (out * sine - up) / 4, 0.75 + up * out * cosine / 4
            parts.append(patch(points, (0, up, 0), uvs))
    return joined(*parts)


def _cylinder(mesh: Resource) -> Geometry:
    u, v = _steps(mesh.number("radial_segments", 64), mesh.number("rings", 4) + 1)
    top, bottom = (mesh.number(f"{end}_radius", _unit(mesh) / 2) for end in ("top", "bottom"))
    return _tube(mesh, u, v, top + (bottom - top) * v, mesh.number("height", 2))


def _sphere(mesh: Resource) -> Geometry:
    u, v = _steps(mesh.number("radial_segments", 64), mesh.number("rings", 32) + 1)
    radius, half = mesh.number("radius", _unit(mesh) / 2), mesh.number("height", _unit(mesh)) / 2
    out, up = np.sin(np.pi * v), np.cos(np.pi * v)
    if mesh.flag("is_hemisphere"):
        flat = up < 0
        return _lathe(
            u, radius * out, 2 * half * up * ~flat, 2 * half * out * ~flat, radius * up, v
        )
    return _lathe(u, radius * out, half * up, half * out, radius * up, v)


def _capsule(mesh: Resource) -> Geometry:
    u, v = _steps(mesh.number("radial_segments", 64), mesh.number("rings", 8) + 1)
    radius = mesh.number("radius", _unit(mesh) / 2)
    middle = (
        mesh.number("height", 2) - 2 * radius if mesh.version > 3 else mesh.number("mid_height", 1)
    )
    tilt = np.pi / 2 * np.vstack([v, v**0, 1 + v])
    y = radius * np.cos(tilt) + middle * np.vstack([v**0 / 2, 0.5 - v, -(v**0) / 2])
    way = np.vstack([v, 1 + v, 2 + v]) / 3
    solid = _lathe(u, radius * np.sin(tilt), y, np.sin(tilt), np.cos(tilt), way, 0.5)
    if mesh.version > 3:
        return solid
    points, normals = (each[:, [0, 2, 1]] * (1, -1, 1) for each in (solid.points, solid.normals))
    return replace(solid, points=points, normals=normals)  # it lay along z


def _torus(mesh: Resource) -> Geometry:
    u, v = _steps(mesh.number("rings", 64), mesh.number("ring_segments", 32))
    inner, outer = sorted([mesh.number("inner_radius", 0.5), mesh.number("outer_radius", 1)])
    out, up, thick = -np.cos(2 * np.pi * v), np.sin(2 * np.pi * v), (outer - inner) / 2
    return _lathe(u, inner + thick * (1 + out), thick * up, out, up, v, 0.5)


def _trail_profile(mesh: Resource, steps_key: str) -> tuple[Floats, Floats, float]:
    """Return the steps along it, the width at each, and its length."""
    sections, curve = mesh.number("sections", 5), curve_of(mesh.resource("curve"))
    _, v = _steps(1, sections * mesh.number(steps_key, 3))
    return v, curve.at(v[:, 0]) if curve else v**0, sections * mesh.number("section_length", 0.2)


def _tube_trail(mesh: Resource) -> Geometry:
    v, widths, length = _trail_profile(mesh, "section_rings")
    u, _ = _steps(mesh.number("radial_steps", 8), 1)
    return _tube(mesh, u, v, widths * mesh.number("radius", 0.5), length)


def _ribbon_trail(mesh: Resource) -> Geometry:
    (v, widths, length), (u, _) = _trail_profile(mesh, "section_segments"), _steps(1, 1)
    aside, y = (u - 0.5) * widths * mesh.number("size", 1), length * (0.5 - v)
    flat = patch((aside, y, 0), (0, 0, 1), (u, v))
    return (
        joined(flat, patch((0, y, aside), (1, 0, 0), (u, v))) if mesh.number("shape", 1) else flat
    )


PRIMITIVES: dict[str, Callable[[Resource], Geometry]] = {
    **dict.fromkeys(FLAT, _flat),
    "BoxMesh": _box,
    "CubeMesh": _box,
    "PrismMesh": _prism,
    "CylinderMesh": _cylinder,
    "SphereMesh": _sphere,
    "CapsuleMesh": _capsule,
    "TorusMesh": _torus,
    "TubeTrailMesh": _tube_trail,
    "RibbonTrailMesh": _ribbon_trail,
}


def primitive(mesh: Resource) -> Geometry:
    made = replace(PRIMITIVES[mesh.type](mesh), material=mesh.resource("material"))
    if not mesh.flag("flip_faces"):
        return made
    return replace(made, normals=-made.normals, triangles=made.triangles[:, ::-1])
