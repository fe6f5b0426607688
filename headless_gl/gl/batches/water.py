"""Composites the opaque meshes' samples and the water over the background."""

from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.draw_list.meshes.water import WaterSurface
from fxreel.headless_gl.gl import uniforms as common
from fxreel.headless_gl.gl.backend import GlBackend
from fxreel.headless_gl.gl.draw import Blend, draw
from fxreel.headless_gl.gl.programs import screen_shader
from fxreel.headless_gl.pipeline.backend import PassContext

_SHADER = screen_shader("water.frag")
_PLAIN = "color", "extinction", "reflectivity", "roughness", "texture", "uv_scale", "drift", "waves"


def draw_water(
    water: WaterSurface, samples: common.Uniforms, context: PassContext, backend: GlBackend
) -> None:
    """`samples` are the uniforms of view.glsl and samples.glsl, and the samples' colours."""
    view = context.draw_list.view
    light_features, lights = common.lighting_inputs(Feature.LIT, context, backend)
    uniforms = samples | lights | common.texture_uniforms(water.textures, backend)
    uniforms |= {name: getattr(water, name) for name in _PLAIN}
    uniforms |= {"to_world": tuple(view.axes.ravel()), "eye": tuple(view.eye[:, 0])}
    uniforms["reflection"] = backend.texture(context.read("reflection"))
    features = water.features | light_features | context.draw_list.features
    draw(backend.framebuffer(context.write("color")), _SHADER, uniforms, features, blend=Blend.OVER)
