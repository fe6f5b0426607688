"""Opens the back ends, and chooses one for each batch."""

import logging
import math
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from typing import TYPE_CHECKING

from fxreel.compiler.kernels import Kernel, compile_ahead
from fxreel.core.notes import note_once
from fxreel.effects import limits
from fxreel.effects.schema.effect import Effect
from fxreel.headless_gl.draw_list.batch import Batch, DrawList
from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.draw_list.volumes import VolumeSlab
from fxreel.headless_gl.gl.devices import NoOpenGL
from fxreel.headless_gl.gl.driver import describe_driver
from fxreel.headless_gl.pipeline import passes
from fxreel.headless_gl.pipeline.backend import Backend
from fxreel.headless_gl.pipeline.context import PassContext
from fxreel.headless_gl.pipeline.targets import DeviceImage, Format, RenderTarget, Size

if TYPE_CHECKING:
    from fxreel.headless_gl.cpu.backend import CpuBackend
    from fxreel.headless_gl.gl.backend import GlBackend

WORTH_COMPILING = 0.015  # seconds of llvmpipe's time in a batch, from which the CPU's kernels pay
LARGE_FRAME = 2_000_000  # pixels, from which bloom or footage alone does
_PASSES = {each.name: each for each in (*passes.VIEW_PASSES, *passes.POST_PASSES)}


def driver_for(effect: Effect) -> dict[str, object] | None:
    """Describe the OpenGL driver that may draw the effect, if any."""
    if effect.output.rasterizer == "splat":
        return None
    try:
        return describe_driver()
    except NoOpenGL as error:
        if effect.output.rasterizer == "gl":
            raise NoOpenGL(f"{error}; or give --rasterizer splat, which needs no driver") from error
        text = "OpenGL cannot be started, so the CPU draws everything; `fxreel doctor` says why"
        note_once(text, logging.WARNING)
        return None


def _is_heavy(batch: Batch) -> bool:
    return batch.software_seconds() >= WORTH_COMPILING


class Backends:
    def __init__(self, effect: Effect, has_layers: bool) -> None:
        self._gl: GlBackend | None = None
        self._rasterizer, self._planned = effect.output.rasterizer, set[object]()
        self.is_on_gpu, self.largest_side = False, limits.FRAME_SIDE
        if (driver := driver_for(effect)) is None:
            self._rasterizer = "splat"
            return
        self.is_on_gpu = not driver["is_software"]
        is_large = math.prod(effect.output.size) >= LARGE_FRAME
        if self._rasterizer == "auto" and self.is_on_gpu:
            self._rasterizer = "gl"
        elif self._rasterizer == "auto" and (
            has_layers or (is_large and (effect.post.bloom or effect.footage))
        ):
            self._rasterizer = "splat"  # those multiply the work
        if self._rasterizer != "splat":
            from fxreel.headless_gl.gl import backend, context

            self.largest_side = int(str(driver["max_frame_side"]))
            with context.current() as gl:
                self._gl = backend.GlBackend(gl)

    @cached_property
    def _cpu(self) -> "CpuBackend":
        from fxreel.headless_gl.cpu.backend import CpuBackend

        return CpuBackend()

    def current(self) -> AbstractContextManager[object]:
        """Targets may be used only within this."""
        return nullcontext() if self._gl is None else self._gl.current()

    def allocate(self, size: Size, format: Format) -> DeviceImage:
        assert self._gl is not None
        return self._gl.allocate(size, format)

    def release(self) -> None:
        if self._gl is not None:
            self._gl.release()

    def _takes_cpu(self, batch: Batch, draw_list: DrawList, has_source_there: bool) -> bool:
        if self._rasterizer == "splat" or isinstance(batch, VolumeSlab):
            return True
        if Feature.DEPTH_BUFFER in draw_list.features and batch.pass_name == "transparent":
            # Each back end has a depth buffer of its own, so one must draw all that uses it.
            return self._rasterizer == "auto" and any(map(_is_heavy, draw_list.batches))
        return self._rasterizer == "auto" and (has_source_there or _is_heavy(batch))

    def choose(self, batch: Batch, context: PassContext) -> Backend:
        """The choice rests on this frame alone, never on timing, the cache or the frames before."""
        source = batch.source and context.find_target(batch.source, None)
        is_there = isinstance(source, RenderTarget) and source.is_cpu_resident
        if self._gl is None:
            return self._cpu
        if not self._takes_cpu(batch, context.draw_list, is_there):
            return self._gl
        if isinstance(batch, VolumeSlab) and Feature.DEPTH_BUFFER in context.draw_list.features:
            context.write("color").device_image(writes=True)  # its depth is cleared only with that
        return self._cpu

    def _stand_in(self, name: str, size: Size | None) -> RenderTarget:
        format: Format = "depth" if name in passes.DEPTH_TEXTURES else "rgba"
        return RenderTarget(size or (1, 1), format, self.allocate)

    def _new_kernels(self, draw_list: DrawList) -> Iterator[Kernel]:
        has_color = False  # the CPU has it
        for batch in sorted(draw_list.batches, key=lambda each: [*_PASSES].index(each.pass_name)):
            if batch.offscreen is not None:
                yield from self._new_kernels(batch.offscreen[1])
            if not self._takes_cpu(batch, draw_list, has_color and batch.source is not None):
                continue
            has_color |= batch.source is not None
            key = (
                type(batch),
                batch.features,
                draw_list.features,
                batch.shading and batch.shading.program,
            )
            if key not in self._planned:
                self._planned.add(key)
                context = PassContext(_PASSES[batch.pass_name], draw_list, self._stand_in, {})
                yield from self._cpu.kernels(batch, context)

    def compile_ahead(self, draw_list: DrawList) -> None:
        """Have the kernels that a list is likely to need compiled side by side."""
        if kernels := list(self._new_kernels(draw_list)):
            compile_ahead(kernels)
