"""The meshes that a system draws or emits from."""

from pathlib import Path
from typing import Any

import numpy as np

from fxreel.effects import limits
from fxreel.effects.assets.models import packed
from fxreel.effects.assets.models.builder import Builder, Piece
from fxreel.effects.files.stamps import note
from fxreel.effects.files.text import read_bytes
from fxreel.effects.importers.meshes import packed_model
from fxreel.effects.importers.unity.fields import Fields
from fxreel.effects.importers.unity.images import meta_of
from fxreel.effects.importers.unity.mesh_assets import packed_mesh
from fxreel.effects.importers.unity.system import System
from fxreel.errors import FxreelError, InputError

QUAD = 10210
_BUILT_IN = {
    10202: ("cube", (1, 1, 1)),
    10206: ("cylinder", (1, 2, 1)),
    10207: ("sphere", (1, 1, 1)),
    10208: ("sphere", (1, 2, 1)),  # a capsule
    10209: ("plane", (10, 1, 10)),
}


def is_built_in(reference: Fields) -> bool:
    return reference.text("guid").startswith("0" * 16)


def quad(system: System) -> dict[str, Any]:
    """As a model's file would have it, so it is turned round too."""
    builder, uvs = Builder(), np.array([[0.0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]])
    points = np.pad(uvs - 0.5, ((0, 0), (0, 1))) * (-1, 1, 1)
    builder.add(Piece(points, np.arange(6), builder.material(), None, uvs))
    return {
        "file": system.assets.file("quad", ".fxm", packed.pack(builder.finish())),
        "scale": np.ones(3),
    }


def _of_fbx(system: System, path: Path, file_id: int) -> bytes | None:
    """Unity takes one mesh, without its node's transform and its materials."""
    from fxreel.effects.assets.models import fbx

    importer = meta_of(path, system.project)["ModelImporter"]
    table = importer.items("internalIDToNameTable")
    names = [each.text("second") for each in table if each["first"].text("43") == str(file_id)]
    name = importer["fileIDToRecycleName"].text(str(file_id)) or next(iter(names), "")
    note(path)
    system.project.document.files.append(path)
    try:
        data = read_bytes(path, limits.MODEL_BYTES)
        model = fbx.read_mesh(data, name, bool(importer["meshes"].number("useFileScale", 1)))
    except (FxreelError, ValueError) as error:
        system.drop(f"{path}: {error}")
        return None
    if model.node_names[1:]:
        system.approximate(f"takes the first mesh of {path.name}, which has several")
    return packed.pack(model) if len(model.corners) else None


def _packed(system: System, reference: Fields, path: Path | None) -> bytes | None:
    if path is None:
        own = system.component.referred(reference)
        return packed_mesh(own.fields) if own and own.kind == "Mesh" else None
    if path.suffix.lower() == ".fbx":
        return _of_fbx(system, path, reference.file_id)
    if path.suffix.lower() not in (".mesh", ".asset"):
        return packed_model(path, system.project.document)
    try:
        meshes = [each for each in system.project.records(path).values() if each.kind == "Mesh"]
    except InputError as error:
        system.drop(str(error))
        return None
    return packed_mesh(Fields(meshes[0].fields)) if meshes else None


def model_of(system: System, reference: Fields) -> dict[str, Any] | None:
    """Return `shape` or `file`, and `scale`. Unity mirrors a file's x, so it is turned round y."""
    if is_built_in(reference):
        shape, size = _BUILT_IN.get(reference.file_id, _BUILT_IN[10207])
        return {"shape": shape, "scale": np.array(size, float)}
    project, guid = system.project, reference.text("guid")
    path, key = project.guids.path_of(guid) if guid else None, (guid, reference.file_id)
    if key not in project.models or not guid:
        project.models[key] = _packed(system, reference, path)
    if (data := project.models[key]) is None:
        return None
    factor = (
        meta_of(path, project)["ModelImporter"]["meshes"].number("globalScale", 1) if path else 1
    )
    return {
        "file": system.assets.file(path.name if path else "mesh", ".fxm", data),
        "scale": np.full(3, max(factor, 1e-6)),
    }
