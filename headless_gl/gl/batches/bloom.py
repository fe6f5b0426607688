"""Bloom, from a pyramid of blurs whose sizes are fractions of the frame's height."""

from fxreel.headless_gl.draw_list.post.batches import BloomBlur, BloomPrefilter
from fxreel.headless_gl.gl.backend import GlBackend
from fxreel.headless_gl.gl.draw import Blend, draw
from fxreel.headless_gl.gl.programs import NO_VARIANT, Variant, screen_shader
from fxreel.headless_gl.pipeline.backend import PassContext

_PREFILTER, _BLUR = screen_shader("bloom_prefilter.frag"), screen_shader("bloom_blur.frag")


@GlBackend.draws(BloomPrefilter)
def prefilter(batch: BloomPrefilter, context: PassContext, backend: GlBackend) -> None:
    scene, (width, height) = backend.texture(context.read("color")), batch.size
    ratio = scene.width / width, scene.height / height
    uniforms = {"scene": scene, "ratio": ratio, "threshold": batch.threshold}
    target = backend.framebuffer(context.write("bloom", batch.size))
    draw(target, _PREFILTER, uniforms, context.draw_list.features)


@GlBackend.draws(BloomBlur)
def blur(batch: BloomBlur, context: PassContext, backend: GlBackend) -> None:
    bloom, smaller = context.write("bloom"), (backend.scratch(s, "bloom") for s in batch.sizes[1:])
    levels = [(backend.texture(bloom), backend.framebuffer(bloom))]
    levels += [(image.texture, image.framebuffer) for image in smaller]
    for step in batch.steps:
        (source, _), (_, target) = levels[step.source], levels[step.target]
        uniforms = {
            "source": source,
            "source_texel": (1 / source.width, 1 / source.height),
            "target_texel": (1 / target.width, 1 / target.height),
            "weights": (step.gain, step.kept),
        }
        variant = Variant.FOUR_TAPS if step.has_four_taps else NO_VARIANT
        draw(
            target,
            _BLUR,
            uniforms,
            variant=variant,
            blend=Blend.OVER if step.kept else Blend.REPLACE,
        )
