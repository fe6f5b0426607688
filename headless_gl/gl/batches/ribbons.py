"""Draws ribbons."""

import numpy as np

from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.draw_list.ribbons.batches import RIBBON_ATTRIBUTES, Ribbons
from fxreel.headless_gl.gl.backend import GlBackend
from fxreel.headless_gl.gl.draw import Geometry, draw
from fxreel.headless_gl.gl.programs import Shader
from fxreel.headless_gl.gl.resources import Resources
from fxreel.headless_gl.gl.uniforms import lit_uniforms
from fxreel.headless_gl.pipeline.context import PassContext
from fxreel.headless_gl.pipeline.shading import Blend
from fxreel.headless_gl.pipeline.uniforms import light_features, ribbon_uniforms
from fxreel.headless_gl.pipeline.user_shaders import user_includes

_SHADER = Shader(("ribbons/ribbon.vert", "ribbons/ribbon.frag"))
_LAYOUT = " ".join(f"{components}f" for components in RIBBON_ATTRIBUTES.values())


@GlBackend.draws(Ribbons)
def draw_ribbons(batch: Ribbons, context: PassContext, backend: GlBackend) -> None:
    uniforms = backend.uploaded(ribbon_uniforms(batch, context))
    uniforms |= lit_uniforms(batch.features, context, backend)
    with Resources(backend.gl) as scratch:
        vertices, indices = (
            scratch.own(backend.gl.buffer(a)) for a in (batch.vertices, batch.indices)
        )
        buffers = {tuple(RIBBON_ATTRIBUTES): (vertices, _LAYOUT)}
        if batch.features & (Feature.LAYER_0 | Feature.USER_SHADER):
            repeats = len(batch.vertices) // len(batch.layer_transforms)
            layers = backend.gl.buffer(np.tile(batch.layer_transforms, (repeats, 1)))
            buffers["layers",] = scratch.own(layers), "16f"
        if batch.motion is not None:
            buffers["motion",] = scratch.own(backend.gl.buffer(batch.motion)), "2f"
        draw(
            backend.framebuffer(context.write("color")),
            _SHADER.with_user(user_includes(batch.shading, "triangles")),
            uniforms,
            batch.features | context.draw_list.features | light_features(batch.features, context),
            geometry=Geometry(count=len(batch.indices), buffers=buffers, indices=indices),
            blend=Blend.for_transparent(batch.features),
            depth="test",
        )
