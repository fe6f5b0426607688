"""Bloom, from a pyramid of blurs whose sizes are fractions of the frame's height."""

from itertools import pairwise

import moderngl

from fxreel.headless_gl.draw_list.post import BloomBlur, BloomPrefilter
from fxreel.headless_gl.gl.backend import GlBackend
from fxreel.headless_gl.gl.draw import Blend, draw
from fxreel.headless_gl.gl.programs import NO_VARIANT, Variant, screen_shader
from fxreel.headless_gl.renderer.backend import PassContext

_PREFILTER, _BLUR = screen_shader("bloom_prefilter.frag"), screen_shader("bloom_blur.frag")

Level = tuple[moderngl.Texture, moderngl.Framebuffer]


@GlBackend.draws(BloomPrefilter)
def prefilter(batch: BloomPrefilter, context: PassContext, backend: GlBackend) -> None:
    scene, (width, height) = backend.texture(context.read("color")), batch.size
    ratio = scene.width / width, scene.height / height
    uniforms = {"scene": scene, "ratio": ratio, "threshold": batch.threshold}
    target = backend.framebuffer(context.write("bloom", batch.size))
    draw(target, _PREFILTER, uniforms, context.draw_list.features)


def _blur(source: Level, target: Level, gain: float, kept: float) -> None:
    (texture, _), (_, framebuffer) = source, target
    uniforms = {
        "source": texture,
        "source_texel": (1 / texture.width, 1 / texture.height),
        "target_texel": (1 / framebuffer.width, 1 / framebuffer.height),
        "weights": (gain, kept),
    }
    variant = Variant.FOUR_TAPS if framebuffer.height >= 128 else NO_VARIANT
    draw(framebuffer, _BLUR, uniforms, variant=variant, blend=Blend.OVER if kept else Blend.REPLACE)


@GlBackend.draws(BloomBlur)
def blur(batch: BloomBlur, context: PassContext, backend: GlBackend) -> None:
    bloom, smaller = context.write("bloom"), (backend.scratch(s, "bloom") for s in batch.sizes[1:])
    levels = [(backend.texture(bloom), backend.framebuffer(bloom))]
    levels += [(image.texture, image.framebuffer) for image in smaller]
    for larger, level in pairwise(levels):
        _blur(larger, level, 1.0, 0.0)
    gain = batch.weights[-1]
    for index in reversed(range(len(levels) - 1)):
        _blur(levels[index + 1], levels[index], gain, batch.weights[index])
        gain = 1.0
