"""Composites what was drawn off screen: half-resolution sprites, and distortion."""

import numpy as np

from fxreel.core.jit import compiled
from fxreel.core.threads import parallel_rows
from fxreel.headless_gl.cpu.backend import CpuBackend
from fxreel.headless_gl.draw_list.features import VIEW_FEATURES, Feature
from fxreel.headless_gl.draw_list.sprites.half_resolution import Upsample
from fxreel.headless_gl.draw_list.sprites.runs import Distort
from fxreel.headless_gl.pipeline.backend import PassContext


@CpuBackend.draws(Upsample, Feature.LINEAR)
def upsample(batch: Upsample, context: PassContext, backend: CpuBackend) -> None:
    from fxreel.headless_gl.cpu.kernels.post import compositing

    layer, kernel = context.read("half_resolution"), compiled(compositing.upsample)
    small, (pixels, initial) = layer.host_pixels(), context.write("color").unfilled_pixels()

    def draw(rows: tuple[int, int]) -> None:
        if initial is not None:
            pixels[slice(*rows)] = initial[slice(*rows)]
        kernel(small, layer.size, rows, pixels)

    parallel_rows(draw, len(pixels), 16)


@CpuBackend.draws(Distort, VIEW_FEATURES & ~Feature.CLIPPED)
def distort(batch: Distort, context: PassContext, backend: CpuBackend) -> None:
    from fxreel.headless_gl.cpu.kernels.post import compositing

    color, offsets = context.write("color"), context.read("offsets").host_pixels()
    pixels = color.host_pixels(writes=True)
    displaced, moved = (
        backend.scratch(pixels.shape),
        np.empty((len(pixels) // 4, pixels.shape[1] // 4), bool),
    )
    displace, copy_moved = compiled(compositing.displace), compiled(compositing.copy_moved)
    parallel_rows(
        lambda rows: displace(pixels, color.size, rows, offsets, displaced, moved), len(pixels)
    )
    parallel_rows(lambda rows: copy_moved(displaced, moved, rows, pixels), len(pixels))
