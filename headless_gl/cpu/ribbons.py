"""Draws ribbons."""

import numpy as np

from fxreel.compiler.kernels import Kernel
from fxreel.core.threads import parallel_map
from fxreel.headless_gl.cpu.backend import CpuBackend, lit_uniforms, target_uniforms
from fxreel.headless_gl.cpu.binning import BIN_TRIANGLES
from fxreel.headless_gl.cpu.programs import kernel
from fxreel.headless_gl.cpu.triangles import Draw, in_chunks, set_up
from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.draw_list.ribbons.batches import Ribbons
from fxreel.headless_gl.pipeline.context import PassContext
from fxreel.headless_gl.pipeline.shading import Uniforms
from fxreel.headless_gl.pipeline.uniforms import attributes_of, light_features, ribbon_uniforms
from fxreel.headless_gl.pipeline.user_shaders import user_includes

_TILE = 128, 16
_CHUNK = 1 << 17  # triangles


@CpuBackend.plans(Ribbons)
def _kernels(batch: Ribbons, context: PassContext, backend: CpuBackend) -> tuple[Kernel, ...]:
    features, formats = (
        batch.features | context.draw_list.features,
        backend.atlas(batch.textures).switches,
    )
    both: Uniforms = {
        "shader": "ribbons/varyings.glsl",
        "perspective": float(batch.view.perspective),
        "user": user_includes(batch.shading, "triangles"),
    }
    read, lit = formats if batch.shading else (), features | light_features(features, context)
    return (
        kernel("triangles/ribbon_setup.comp", "set_up", features, *read, is_relaxed=False, **both),
        kernel("triangles/ribbons.comp", "draw_band", lit, *formats, **both),
        BIN_TRIANGLES,
    )


@CpuBackend.draws(Ribbons)
def draw_ribbons(batch: Ribbons, context: PassContext, backend: CpuBackend) -> None:
    vertex_stage, draw, _ = _kernels(batch, context, backend)
    lighting = context.draw_list.lighting if Feature.LIT in batch.features else None
    uniforms = backend.prepared(ribbon_uniforms(batch, context) | lit_uniforms(lighting, context))
    target = context.write("color")
    uniforms |= target_uniforms(target, target.host_pixels(writes=True), context.draw_list.features)
    arrays = attributes_of(batch, "vertices indices layer_transforms")
    arrays["motion"] = np.zeros(2, np.float32) if batch.motion is None else batch.motion
    for chunk in in_chunks(
        [Draw(vertex_stage, uniforms | arrays, len(batch.indices) // 3)], _CHUNK
    ):
        triangles = set_up(chunk, batch.view.size, _TILE, backend)
        draw_band = draw.bind(**uniforms, **triangles.uniforms, planes=triangles.planes[0])
        parallel_map(draw_band, triangles.bins.occupied_bands)
