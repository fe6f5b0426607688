"""Bloom's prefilter, and the resolve to 8 bits."""

import numpy as np

from fxreel.core.jit import compiled
from fxreel.core.threads import parallel_rows
from fxreel.headless_gl.cpu.backend import CpuBackend
from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.draw_list.post import BloomPrefilter, Resolve
from fxreel.headless_gl.renderer.backend import PassContext

_RESOLVES = Feature.LINEAR | Feature.GRADE | Feature.BLOOM | Feature.FILMIC
_RESOLVES |= Feature.DITHER | Feature.TRANSPARENT


@CpuBackend.draws(BloomPrefilter, Feature.LINEAR)
def prefilter(batch: BloomPrefilter, context: PassContext, backend: CpuBackend) -> None:
    from fxreel.headless_gl.cpu.kernels import post

    scene, bloom = context.read("color"), context.write("bloom", batch.size)
    bloom.clear()
    pixels, glow = scene.host_pixels(), bloom.host_pixels(writes=True)
    kernel = compiled(post.bloom_prefilter)
    given = pixels.ravel(), pixels.shape[1], scene.size, batch.threshold, batch.size
    parallel_rows(lambda rows: kernel(*given, rows, glow), len(glow))


@CpuBackend.draws(Resolve, _RESOLVES)
def resolve(batch: Resolve, context: PassContext, backend: CpuBackend) -> None:
    from fxreel.headless_gl.cpu.kernels import post

    scene, features = context.read("color"), batch.features | context.draw_list.features
    glow, glow_size = np.zeros(0, np.float32), (0, 0)
    if Feature.BLOOM in features:
        bloom = context.read("bloom")
        tight, glow_size = bloom.host_pixels()[:, : bloom.size[0]], bloom.size
        glow = np.pad(tight, ((0, 1), (0, 1), (0, 0)), mode="edge").ravel()
    grade = post.Grade(
        linear=Feature.LINEAR in features,
        gain=batch.gain,
        vignette=batch.vignette,
        filmic=Feature.FILMIC in features,
        dither=Feature.DITHER in features,
        transparent=Feature.TRANSPARENT in features,
    )
    pixels, kernel = scene.host_pixels(), compiled(post.resolve)
    frame = np.empty(pixels.shape, np.uint8)
    given = pixels.ravel(), pixels.shape[1], scene.size, grade, glow, glow_size
    parallel_rows(lambda rows: kernel(*given, rows, frame.ravel()), len(frame))
    context.readbacks[batch.request] = lambda: np.ascontiguousarray(frame[:, : scene.size[0]])
