"""Sets up and bins the triangles of several draws, a bounded number at a time."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from fxreel.compiler.ir.nodes import LANES
from fxreel.compiler.kernels import Kernel
from fxreel.core.threads import parallel_map
from fxreel.headless_gl.cpu.backend import CpuBackend
from fxreel.headless_gl.cpu.binning import BIN_TRIANGLES, Bins, binned
from fxreel.headless_gl.pipeline.shading import Uniforms
from fxreel.headless_gl.pipeline.targets import HdrImage, Size

_TASK = 4096  # triangles
_RASTER_FLOATS = 26  # as in raster.glsl


class Draw(Struct, frozen=True):
    """Triangles of one material."""

    set_up: Kernel
    uniforms: Uniforms
    count: int
    first: int = 0

    @property
    def records(self) -> int:
        return self.count + -self.count % LANES

    @property
    def plane_floats(self) -> int:
        slot = self.set_up.loaded.slots.get("planes")
        return slot.stride // 4 * self.records if slot else 0


class Triangles(NamedTuple):
    rasters: HdrImage
    bins: Bins
    planes: list[HdrImage]  # of each draw
    firsts: list[int]  # each draw's first raster

    @property
    def uniforms(self) -> Uniforms:
        return {"rasters": self.rasters} | self.bins._asdict()


def in_chunks(draws: Sequence[Draw], most: int) -> Iterator[list[Draw]]:
    """Each chunk has a part of every draw, perhaps an empty one."""
    starts = list(accumulate((draw.count for draw in draws), initial=0))
    for low in range(0, max(starts[-1], 1), most):
        yield [
            replace(draw, first=first, count=max(min(low + most - start, draw.count) - first, 0))
            for draw, start in zip(draws, starts, strict=False)
            for first in [max(low - start, 0)]
        ]


def set_up(draws: Sequence[Draw], size: Size, tile: Size, backend: CpuBackend) -> Triangles:
    """A triangle's material is the number of its draw."""
    firsts = list(accumulate((draw.records for draw in draws), initial=0))
    offsets = list(accumulate((draw.plane_floats for draw in draws), initial=0))
    rasters = backend.scratch("records", firsts[-1] * _RASTER_FLOATS).reshape(-1, _RASTER_FLOATS)
    room, planes, tasks = backend.scratch("planes", offsets[-1]), [], []
    for n, draw in enumerate(draws):
        planes.append(room[offsets[n] : offsets[n + 1]])
        kernel = draw.set_up.bind(
            **draw.uniforms,
            rasters=rasters[firsts[n] : firsts[n + 1]],
            planes=planes[-1],
            material=n,
            first_triangle=draw.first,
            triangle_count=draw.count,
        )
        ends = ((first, min(first + _TASK, draw.records)) for first in range(0, draw.count, _TASK))
        tasks += [(kernel, span) for span in ends]
    if firsts[-1] > _TASK:
        parallel_map(lambda task: task[0](*task[1]), tasks)
    else:
        for kernel, span in tasks:
            kernel(*span)
    return Triangles(rasters, binned(BIN_TRIANGLES, rasters, size, tile), planes, firsts)
