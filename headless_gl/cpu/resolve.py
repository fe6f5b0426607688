"""Resolves the HDR frame to an output's pixels."""

from collections.abc import Iterator

import numpy as np

from fxreel.compiler.kernels import Kernel
from fxreel.compiler.textures import Texture
from fxreel.core.threads import parallel_rows
from fxreel.headless_gl.cpu.backend import CpuBackend
from fxreel.headless_gl.draw_list.post.batches import Resolve
from fxreel.headless_gl.pipeline.bands import BAND
from fxreel.headless_gl.pipeline.context import PassContext
from fxreel.headless_gl.pipeline.screen_passes import resolve_pass, screen_passes
from fxreel.headless_gl.pipeline.targets import PADDING


@CpuBackend.plans(Resolve)
def _kernels(batch: Resolve, context: PassContext, backend: CpuBackend) -> Iterator[Kernel]:
    yield backend.screen_kernel(resolve_pass(batch, context), "TO_FRAME")
    yield from backend.screen_kernels(batch, context)


@CpuBackend.draws(Resolve)
def resolve(batch: Resolve, context: PassContext, backend: CpuBackend) -> None:
    backend.draw_screen(screen_passes(batch, context))
    each, kernel = resolve_pass(batch, context), next(_kernels(batch, context, backend))
    width, height = each.target.size
    frame = np.empty((height, pitch := width + -width % PADDING, 4), batch.request.dtype)
    bands, uniforms = each.target.waiting, each.uniforms
    if streams := bands and bands.is_whole and batch.is_only_one:
        uniforms = uniforms | {"scene": Texture.of(bands.pixels, each.target.size)}
    uniforms = backend.prepared(uniforms) | {"pitch": pitch, "columns": (0, width)}
    draw = kernel.bind(**uniforms, frame=frame.view(np.uint32))
    if bands and streams:
        bands.stream(lambda band, shift: draw(band * BAND, min(band * BAND + BAND, height), shift))
    else:
        parallel_rows(lambda rows: draw(*rows, 0), height)
    context.readbacks[batch.request] = lambda: np.ascontiguousarray(frame[:, :width])
