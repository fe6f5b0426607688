"""The meshes that a system draws or emits from."""

from typing import Any

import numpy as np

from fxreel.effects.importers.meshes import packed_model
from fxreel.effects.importers.unity.fields import Fields
from fxreel.effects.importers.unity.images import meta_of
from fxreel.effects.importers.unity.system import System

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


def model_of(system: System, reference: Fields) -> dict[str, Any] | None:
    """Return `shape` or `file`, and `scale`. Unity mirrors a file's x, so it is turned round y."""
    if is_built_in(reference):
        shape, size = _BUILT_IN.get(reference.file_id, _BUILT_IN[10207])
        return {"shape": shape, "scale": np.array(size, float)}
    project, guid = system.project, reference.text("guid")
    path = project.guids.path_of(guid) if guid else None
    if path is None or (data := packed_model(path, project.document)) is None:
        return None
    factor = meta_of(path, project)["ModelImporter"]["meshes"].number("globalScale", 1)
    return {
        "file": system.assets.file(path.name, ".fxm", data),
        "scale": np.full(3, max(factor, 1e-6)),
    }
