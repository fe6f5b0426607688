"""The uniforms of the lights, with GL's clusters."""

import math
from functools import partial

import moderngl
import numpy as np

from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.draw_list.lighting.lights import Lighting
from fxreel.headless_gl.gl import clusters
from fxreel.headless_gl.gl.backend import GlBackend
from fxreel.headless_gl.gl.resources import Resources
from fxreel.headless_gl.pipeline.context import PassContext
from fxreel.headless_gl.pipeline.shading import Uniforms
from fxreel.headless_gl.pipeline.uniforms import light_uniforms


def _upload_clusters(lighting: Lighting, context: PassContext, resources: Resources) -> Uniforms:
    if Feature.LOCAL_LIGHTS not in lighting.features:
        return {}
    local, view = (
        lighting.table[lighting.directional :].T.astype(np.float64),
        context.draw_list.view,
    )
    entries, grid, slicing = clusters.clustered(local[:3], 1 / np.sqrt(local[3]), view)
    entries[math.prod(grid) + 1 :] += lighting.directional
    entries = np.pad(entries, (0, -len(entries) % clusters.ROW))
    size = clusters.ROW, len(entries) // clusters.ROW
    lists = resources.own(resources.gl.texture(size, 1, entries, dtype="i4"))
    lists.filter = moderngl.NEAREST, moderngl.NEAREST
    return {"clusters": lists, "cluster_grid": grid, "slicing": slicing}


def lit_uniforms(features: Feature, context: PassContext, backend: GlBackend) -> Uniforms:
    """For lighting.glsl, if the features include LIT."""
    lighting, view = context.draw_list.lighting, context.draw_list.view
    if Feature.LIT not in features or lighting is None:
        return {}
    upload = partial(_upload_clusters, lighting, context)
    lists = backend.cached(("clusters", view.is_mirrored), upload, lighting)
    return lists | backend.uploaded(light_uniforms(lighting, context))
