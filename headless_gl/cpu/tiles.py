"""Draws meshes with kernels/triangles/tiles.comp."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from threading import get_ident

import numpy as np
from msgspec import Struct, field

from fxreel.compiler.binding import Bound
from fxreel.compiler.kernels import Kernel
from fxreel.core.threads import parallel_map
from fxreel.headless_gl.cpu.backend import NOTHING, CpuBackend, lit_uniforms
from fxreel.headless_gl.cpu.binning import BIN_TRIANGLES
from fxreel.headless_gl.cpu.materials import Material, draws_of
from fxreel.headless_gl.cpu.programs import kernel
from fxreel.headless_gl.cpu.triangles import Triangles, in_chunks, set_up
from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.draw_list.view import View
from fxreel.headless_gl.pipeline.bands import BAND, Bands
from fxreel.headless_gl.pipeline.context import PassContext
from fxreel.headless_gl.pipeline.shading import Uniforms
from fxreel.headless_gl.pipeline.targets import HdrImage
from fxreel.headless_gl.pipeline.uniforms import view_uniforms
from fxreel.headless_gl.pipeline.user_shaders import user_uniforms

FAR_AWAY = 1e30  # the depth where no mesh is
MOST_TRIANGLES = 1 << 21  # at a time; with more, all samples are kept from one chunk to the next
_TILE = 64, 2 * BAND  # in samples
_MATERIAL = np.dtype([("shade", "u8", (2, 2)), ("wire_half_width", "f4"), ("is_forward", "i4")])

# Given the uniforms of mesh_samples.glsl, it returns what finishes a band.
Finisher = Callable[[Uniforms], Callable[[int], None]]


class Images(Struct, frozen=True):
    """Each is padded as a target's pixels are. One that is not wanted is empty."""

    shape: tuple[int, ...]
    pixels: HdrImage = field(default_factory=NOTHING.view)
    below: HdrImage = field(default_factory=NOTHING.view)  # one row may stand for all
    depths: HdrImage = field(default_factory=NOTHING.view)
    bands: Bands | None = None  # those of `pixels`, if their drawing may wait


def _tile_kernel(view: View) -> Kernel:
    return kernel("triangles/tiles.comp", "draw_band", perspective=float(view.perspective))


def tile_kernels(materials: Sequence[Material], view: View) -> Iterator[Kernel]:
    for material in materials:
        yield from (material.fragment_kernel(), material.vertex_kernel())
    yield from (_tile_kernel(view), BIN_TRIANGLES)


def _bound_materials(
    materials: Sequence[Material],
    triangles: Triangles,
    shared: Uniforms,
    context: PassContext,
    backend: CpuBackend,
) -> tuple[np.ndarray, list[Bound]]:
    """Return their table, and the kernels that it points to."""
    table, kernels = np.zeros(len(materials), _MATERIAL), []
    for n, material in enumerate(materials):
        shading = material.instances.shading
        uniforms = {
            **shared,
            **material.instances.material_values(material.submesh, material.view),
            **backend.prepared(user_uniforms(shading, material.features, material.view, context)),
            **material.atlas.mesh_uniforms,
            "planes": triangles.planes[n],
            "first_record": triangles.firsts[n],
            "writes_depth": material.is_forward and not shared["is_blended"],
        }
        facings = (-1, 1) if material.is_two_sided else (0,)
        own = [material.fragment_kernel().bind(**uniforms, facing=each) for each in facings]
        is_forward = material.is_forward or shared["is_blended"]
        table[n] = (own[0].handle, own[-1].handle), uniforms["wire_half_width"], is_forward
        kernels += own
    return table, kernels


def draw_tiles(
    materials: Sequence[Material],
    view: View,
    images: Images,
    context: PassContext,
    backend: CpuBackend,
    *,
    is_blended: bool = False,
    finisher: Finisher | None = None,
    white: float = 0.0,
) -> None:
    """Blended meshes only test the depths, and opaque ones write them. With a `finisher`, the
    pixels get only what is below, and it gets the samples."""
    chunks, (rows, pitch, _) = list(in_chunks(draws_of(materials), MOST_TRIANGLES)), images.shape
    resumes, is_lit = len(chunks) > 1, any(Feature.LIT in each.features for each in materials)
    # Only these need each sample's colour. Of the others, a pixel's sum is enough.
    is_ordered = any(
        each.is_two_sided
        or each.is_silhouette
        or (each.is_forward and bool(each.features & (Feature.OPAQUE | Feature.DATA)))
        for each in materials
    )
    shared = {
        **view_uniforms(view),
        **backend.prepared(lit_uniforms(context.draw_list.lighting if is_lit else None, context)),
        "is_blended": is_blended,
        "keeps_samples": is_ordered or resumes or finisher is not None or white > 0,
        "white": white,
        "facings": 1 + any(each.is_two_sided for each in materials),
        "resumes": resumes,
        "composites": finisher is None,
        "pitch": pitch,
        "below": images.below[0]
        if images.below.strides[0] == 0 and len(images.below)
        else images.below,
        "below_pitch": pitch if images.below.strides[0] else 0,
        "depths": images.depths,
        "samples": NOTHING,
        "sample_rows": -1 if resumes else BAND - 1,
    }
    if resumes:
        shared["samples"] = np.zeros((rows, pitch, 4, 4), np.float32)
    if resumes and not is_blended:
        shared["depths"] = images.depths if len(images.depths) else np.empty(images.shape, "f4")
        shared["depths"][:] = FAR_AWAY
    for chunk in chunks:
        triangles, is_last = set_up(chunk, view.size, _TILE, backend), chunk is chunks[-1]
        table, shaders = _bound_materials(materials, triangles, shared, context, backend)
        uniforms = shared | triangles.uniforms | {"materials": table}
        uniforms["pixels"] = images.pixels if is_last else NOTHING
        if images.bands and not resumes:
            images.bands.replace(_tile_kernel(view).bind(**uniforms).keeping(shaders))
            return
        is_sparse = is_blended and not resumes
        bands = triangles.bins.occupied_bands if is_sparse else range(rows // BAND)
        _draw_bands(_tile_kernel(view), uniforms, bands, finisher if is_last else None, backend)


def _draw_bands(
    kernel: Kernel,
    uniforms: Uniforms,
    bands: Sequence[int],
    finisher: Finisher | None,
    backend: CpuBackend,
) -> None:
    if finisher is None:
        draw = kernel.bind(**uniforms)
        parallel_map(lambda band: draw(band, 0), bands)
        return

    @cache
    def steps(thread: int) -> tuple[Bound, Callable[[int], None]]:
        samples = uniforms["samples"]
        if not len(samples):
            samples = backend.scratch(("samples", thread), BAND * uniforms["pitch"] * 16)
        own = {"samples": samples, "sample_rows": uniforms["sample_rows"]}
        return kernel.bind(**uniforms | own), finisher(own)

    def draw_and_finish(band: int) -> None:
        draw, finish = steps(get_ident())
        draw(band, 0)
        finish(band)

    parallel_map(draw_and_finish, bands)
