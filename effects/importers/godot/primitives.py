"""Godot's primitive meshes, as the nearest of our shapes and its size."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fxreel.effects.importers.godot.project import Resource

FLAT = "QuadMesh", "PlaneMesh", "PointMesh", "RibbonTrailMesh"

Solid = tuple[str, Any]


def _trail_length(mesh: Resource) -> float:
    return mesh.number("sections", 5) * mesh.number("section_length", 0.2)


def flat_size(mesh: Resource) -> np.ndarray:
    if mesh.type == "RibbonTrailMesh":
        size = np.array([mesh.number("size", 1), _trail_length(mesh)])
    else:
        default = {"PlaneMesh": (2, 2), "PointMesh": (0.05, 0.05)}.get(mesh.type, (1, 1))
        size = mesh.vector("size", default)
    return np.where(abs(size) < 1e-6, 1e-6, size)


def _default_size(mesh: Resource) -> float:
    return 1.0 if mesh.version > 3 else 2.0


def _width(mesh: Resource) -> float:
    return 2 * mesh.number("radius", _default_size(mesh) / 2)


def _box(mesh: Resource) -> Solid:
    return "cube", mesh.vector("size", (_default_size(mesh),) * 3)


def _torus(mesh: Resource) -> Solid:
    inner, outer = mesh.number("inner_radius", 0.5), mesh.number("outer_radius", 1)
    return "torus", (2 * outer, 5 * (outer - inner), 2 * outer)


def _cylinder(mesh: Resource) -> Solid:
    radius = _default_size(mesh) / 2
    top, bottom = mesh.number("top_radius", radius), mesh.number("bottom_radius", radius)
    shape, width = ("cone", 2 * bottom) if top < bottom / 3 else ("cylinder", top + bottom)
    return shape, (width, mesh.number("height", 2), width)


def _sphere(mesh: Resource) -> Solid:
    return "sphere", (_width(mesh), mesh.number("height", _default_size(mesh)), _width(mesh))


def _capsule(mesh: Resource) -> Solid:
    width = _width(mesh)
    if mesh.version < 4:  # it lay along z
        return "sphere", (width, width, width + mesh.number("mid_height", 1))
    return "sphere", (width, mesh.number("height", 2), width)


_SOLIDS: dict[str, Callable[[Resource], Solid]] = {
    "BoxMesh": _box,
    "CubeMesh": _box,
    "PrismMesh": lambda mesh: ("cone", _box(mesh)[1]),
    "TorusMesh": _torus,
    "CylinderMesh": _cylinder,
    "SphereMesh": _sphere,
    "CapsuleMesh": _capsule,
    "TubeTrailMesh": lambda mesh: ("cylinder", (_width(mesh), _trail_length(mesh), _width(mesh))),
}


def solid(mesh: Resource) -> Solid | None:
    return _SOLIDS[mesh.type](mesh) if mesh.type in _SOLIDS else None
