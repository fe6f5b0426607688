"""Finds where a user's vertex shader puts a mesh, so that a shadow map or a camera can fit it."""

from functools import lru_cache

import numpy as np
from msgspec.structs import replace

from fxreel.core.exact import length, product
from fxreel.headless_gl.cpu.atlas import Atlas
from fxreel.headless_gl.cpu.materials import Material, draws_of
from fxreel.headless_gl.draw_list.instances.meshes import MeshInstances
from fxreel.headless_gl.draw_list.view import View

_atlas = lru_cache(8)(Atlas)


def measured(instances: MeshInstances, view: View) -> MeshInstances:
    """Return them with bounding spheres round what the shader makes of each."""
    boxes = np.empty((len(submeshes := instances.mesh.submeshes), 2, instances.count, 3), "f4")
    for submesh, (lows, highs) in zip(submeshes, boxes, strict=True):
        material = Material(
            instances, submesh, view, view, submesh.features, False, _atlas(submesh.textures)
        )
        [draw] = draws_of([material], is_depth_only=True)
        replace(draw.set_up, entry="measure").bind(**draw.uniforms, lows=lows, highs=highs)()
    low, high = boxes[:, 0].min(axis=0).T.astype(float), boxes[:, 1].max(axis=0).T.astype(float)
    centers = product(view.axes.T, (low + high) / 2) + view.eye
    return replace(instances, displaced_spheres=(centers, length((high - low).clip(0)) / 2))
