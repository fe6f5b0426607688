"""The uniforms of the GLSL files that several shaders include."""

import math
from functools import partial
from typing import Any

import moderngl
import numpy as np

from fxreel.headless_gl.draw_list.features import NO_FEATURES, Feature
from fxreel.headless_gl.draw_list.lighting.lights import Lighting
from fxreel.headless_gl.draw_list.textures.sets import TextureSet
from fxreel.headless_gl.draw_list.view import View
from fxreel.headless_gl.gl import clusters
from fxreel.headless_gl.gl.atlas import upload_atlas
from fxreel.headless_gl.gl.backend import GlBackend
from fxreel.headless_gl.gl.resources import Resources
from fxreel.headless_gl.pipeline.backend import PassContext

Uniforms = dict[str, Any]


def view_uniforms(view: View) -> Uniforms:
    """For view.glsl."""
    near, far = view.near, view.far
    to_clip = (far + near, -2 * far * near) if view.perspective else (2, -(far + near))
    return {
        "viewport": view.size,
        "principal_point": view.principal_point,
        "focal": view.focal,
        "lens": (view.lens_radius * view.focal, 1 / view.focus_depth),
        "perspective": float(view.perspective),
        "depth_to_clip": (to_clip[0] / (far - near), to_clip[1] / (far - near)),
        "clip_plane": view.clip_plane,
    }


def occlusion_uniforms(context: PassContext, backend: GlBackend) -> Uniforms:
    if Feature.OCCLUDED not in context.draw_list.features:
        return {}
    return {"scene_depth": backend.texture(context.read("depth"))}


def texture_uniforms(textures: TextureSet, backend: GlBackend) -> Uniforms:
    """For textures.glsl."""
    return backend.cached(textures, partial(upload_atlas, textures))


def _upload_lights(lighting: Lighting, view: View, resources: Resources) -> Uniforms:
    gl, table = resources.gl, np.pad(lighting.table, ((0, 1), (0, 0)))  # it may not be empty
    uniforms = {
        "lights": resources.own(gl.texture((3, len(table)), 4, table, dtype="f4")),
        "directional_count": lighting.directional,
        "ambient": lighting.ambient,
        "to_shadow": tuple(lighting.to_shadow.T.ravel()),
        "filter_radius": lighting.filter_radius,
    }
    if Feature.LOCAL_LIGHTS not in lighting.features:
        return uniforms
    local = lighting.table[lighting.directional :].T.astype(np.float64)
    entries, grid, slicing = clusters.clustered(local[:3], 1 / np.sqrt(local[3]), view)
    entries[math.prod(grid) + 1 :] += lighting.directional
    entries = np.pad(entries, (0, -len(entries) % clusters.ROW))
    size = clusters.ROW, len(entries) // clusters.ROW
    lists = resources.own(gl.texture(size, 1, entries, dtype="i4"))
    lists.filter = moderngl.NEAREST, moderngl.NEAREST
    return uniforms | {"clusters": lists, "cluster_grid": grid, "slicing": slicing}


def lighting_inputs(
    features: Feature, context: PassContext, backend: GlBackend
) -> tuple[Feature, Uniforms]:
    """For lighting.glsl, if the features include LIT."""
    lighting, view = context.draw_list.lighting, context.draw_list.view
    if Feature.LIT not in features or lighting is None:
        return NO_FEATURES, {}
    upload = partial(_upload_lights, lighting, view)
    uniforms = backend.cached(("lights", view.is_mirrored), upload, lighting)
    if Feature.SHADOW in lighting.features:
        maps = {
            name: backend.texture(context.read(name)) for name in ("shadow_map", "shadow_bounds")
        }
        uniforms = uniforms | maps
    return lighting.features, uniforms
