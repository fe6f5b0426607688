"""Composites half-resolution sprites."""

from fxreel.core.jit import compiled
from fxreel.core.threads import parallel_rows
from fxreel.headless_gl.cpu.backend import CpuBackend
from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.draw_list.half_resolution import Upsample
from fxreel.headless_gl.renderer.backend import PassContext


@CpuBackend.draws(Upsample, Feature.LINEAR)
def upsample(batch: Upsample, context: PassContext, backend: CpuBackend) -> None:
    from fxreel.headless_gl.cpu.kernels import post

    layer = context.read("half_resolution").host_pixels()
    pixels, kernel = context.write("color").host_pixels(writes=True), compiled(post.upsample)
    parallel_rows(
        lambda rows: kernel(layer.ravel(), layer.shape[1], rows, pixels.ravel(), pixels.shape[1]),
        len(pixels),
    )
