"""Chooses the back end for each batch."""

import math
from functools import cached_property

from fxreel.effects.schema.effect import Effect
from fxreel.headless_gl.draw_list.batch import Batch
from fxreel.headless_gl.gl.backend import GlBackend
from fxreel.headless_gl.pipeline.backend import Backend, PassContext

WORTH_COMPILING = 0.015  # seconds of llvmpipe's time in a batch, from which loading numba pays
LARGE_FRAME = 2_000_000  # pixels, from which bloom or footage alone does


class Backends:
    def __init__(self, effect: Effect, gl: GlBackend, has_layers: bool) -> None:
        self._gl, self._rasterizer = gl, effect.output.rasterizer
        if self._rasterizer == "auto" and gl.is_on_gpu:
            self._rasterizer = "gl"
        is_large = (effect.post.bloom or effect.footage) and math.prod(
            effect.output.size
        ) >= LARGE_FRAME
        if self._rasterizer == "auto" and (is_large or has_layers):  # those multiply the work
            self._rasterizer = "splat"

    @cached_property
    def _cpu(self) -> Backend:
        from fxreel.headless_gl.cpu.backend import CpuBackend

        return CpuBackend()

    def choose(self, batch: Batch, context: PassContext) -> Backend:
        """The choice rests on this frame alone, never on timing or on the frames before it."""
        if type(batch) not in self._gl.implementations:  # volumes
            return self._cpu
        prefers_cpu = self._rasterizer == "splat" or (
            self._rasterizer == "auto"
            and (
                (
                    batch.source is not None
                    and context.find_target(batch.source, None).is_cpu_resident
                )
                or batch.software_seconds() >= WORTH_COMPILING
            )
        )
        return self._cpu if prefers_cpu and self._cpu.supports(batch, context) else self._gl
