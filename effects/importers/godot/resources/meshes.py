"""Any mesh as our models, one for each material that draws it."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from fxreel.effects.files.paths import Embedded
from fxreel.effects.importers import meshes
from fxreel.effects.importers.godot.files.project import Resource
from fxreel.effects.importers.godot.files.scene_tree import MODEL, Subject
from fxreel.effects.importers.godot.resources.array_mesh import surfaces_in
from fxreel.effects.importers.godot.resources.geometry import Geometry
from fxreel.effects.importers.godot.resources.primitives import PRIMITIVES, primitive

_MOST_PASSES = 4
_DEFAULT = {"albedo_color": (0.8, 0.8, 0.8, 1), "roughness": 0.8, "metallic": 0.2}


class Surface(NamedTuple):
    model: Embedded
    material: Resource | None  # None leaves a model's file its own


def file_size(mesh: Resource) -> int:
    return os.path.getsize(mesh.path) if mesh.path else 0


def _geometries(mesh: Resource, subject: Subject) -> list[Geometry | None]:
    if mesh.type in PRIMITIVES:
        return [primitive(mesh)]
    if mesh.type != "ArrayMesh":
        if mesh.type != "Missing":
            subject.drop(f"its {mesh.type} is not read")
        return []
    if None in (found := [*surfaces_in(mesh)]):
        subject.drop("its mesh's points and lines are dropped")
    return found


def _from_file(path: Path, subject: Subject) -> list[Surface | None]:
    project = subject.project
    settings = Resource.of(
        "", scale=project.settings_in(path.with_name(f"{path.name}.import")).get("scale_mesh")
    )
    model = meshes.packed_model(path, project.document, settings.vector("scale", (1, 1, 1)))
    return [Surface(project.assets.file(path.name, ".fxm", model), None)] if model else []


def _own_surfaces(mesh: Resource, subject: Subject, is_mirrored: bool) -> list[Surface | None]:
    if mesh.path is not None:
        return _from_file(mesh.path, subject)
    surfaces: list[Surface | None] = []
    for each in _geometries(mesh, subject):
        if each is None:
            surfaces.append(None)
            continue
        data = (each.mirrored() if is_mirrored else each).packed()
        material = each.material or Resource.of("StandardMaterial3D", **_DEFAULT)
        surfaces.append(Surface(subject.project.assets.file(mesh.type, ".fxm", data), material))
    return surfaces


def _override(subject: Subject, index: int) -> Resource | None:
    """A model's own nodes are not told apart, so the first material that one is given counts."""
    keys = "material_override", f"surface_material_override/{index}", f"material/{index}"
    node = subject.node
    inner = [each for each in node.walk() if each.type == "Node3D"] if node.type == MODEL else []
    given = [
        *dict.fromkeys(
            filter(None, (each.resource(key) for each in (node, *inner) for key in keys))
        )
    ]
    if inner and len(given) > 1:
        subject.approximate("one of the materials that it is given draws the whole model")
    return given[0] if given else None


def surfaces_of(mesh: Resource, subject: Subject, is_mirrored: bool = False) -> Iterator[Surface]:
    """Yield each surface once for each of its materials' passes."""
    made, key = subject.project.made, (mesh.path or mesh, is_mirrored)
    if key not in made:
        made[key] = _own_surfaces(mesh, subject, is_mirrored)
    if is_mirrored and mesh.path is not None:
        subject.approximate("its model is not mirrored")
    for index, surface in enumerate(made[key]):
        if surface is None:
            continue
        yield (surface := surface._replace(material=_override(subject, index) or surface.material))
        for material in (surface.material, subject.node.resource("material_overlay")):
            for _ in range(_MOST_PASSES):
                if material is not None and material is not surface.material:
                    yield surface._replace(material=material)
                material = material and material.resource("next_pass")
