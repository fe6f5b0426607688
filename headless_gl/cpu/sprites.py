"""Draws sprites: they are binned into bands of rows, and each band is rasterised by one thread."""

from functools import partial
from typing import Any

import numpy as np

from fxreel.core.jit import compiled
from fxreel.core.threads import parallel_map
from fxreel.headless_gl.cpu.backend import CpuBackend
from fxreel.headless_gl.draw_list.attributes import Columns, columns
from fxreel.headless_gl.draw_list.color import BLEND_MODES, srgb_to_linear
from fxreel.headless_gl.draw_list.features import TEXTURE_FEATURES, Feature, layer_features
from fxreel.headless_gl.draw_list.sprites import Sprites
from fxreel.headless_gl.renderer.backend import PassContext
from fxreel.headless_gl.renderer.targets import HdrImage

SUPPORTED = (
    Feature.LINEAR | Feature.OCCLUDED | TEXTURE_FEATURES | layer_features(4) | Feature.MULTIPLY
) | (Feature.ROTATED | Feature.FLIPBOOK | Feature.FLIPBOOK_BLEND | Feature.EROSION)
_CHUNK, _CHUNKS = 1 << 16, 16  # so many sprites, so many times, are binned at once


def _tinted(values: Columns, linear: bool) -> Columns:
    """Do what tint.glsl does: the colour becomes premultiplied light and coverage."""
    alpha, mode = values["alpha"], values["blend_mode"]
    weight = values["intensity"] * np.where(mode == BLEND_MODES["premultiplied"], 1, alpha)
    light = {
        name: (srgb_to_linear(values[name]) if linear else values[name]) * weight
        for name in ("red", "green", "blue")
    }
    covers = mode != BLEND_MODES["additive"]
    return values | light | columns(alpha=alpha * covers if covers.any() else 0, intensity=1)


def _kernel(sprites: Sprites, context: PassContext, backend: CpuBackend) -> tuple[Any, ...]:
    """Return the kernel, and the arguments that it takes after the usual ones."""
    from fxreel.headless_gl.cpu.kernels import mipmaps
    from fxreel.headless_gl.cpu.kernels import sprites as kernels

    features = sprites.features | context.draw_list.features
    if features & ~Feature.LINEAR == Feature.SOFT_DISC:
        return (compiled(kernels.draw_discs),)
    textures = sprites.textures
    images = backend.cached(textures, lambda: mipmaps.mipmaps_of(textures.texels))
    depths = np.zeros(0, np.float32)
    if Feature.OCCLUDED in features:
        depths = context.read("depth").host_pixels().ravel()
    return compiled(kernels.draw_sprites), depths, images


@CpuBackend.draws(Sprites, SUPPORTED)
def draw_sprites(sprites: Sprites, context: PassContext, backend: CpuBackend) -> None:
    from fxreel.headless_gl.cpu.kernels.binning import BAND, Bins, bin_sprites

    view, order = sprites.view, sprites.indices
    if order is not None and not len(order):
        return
    values = _tinted(sprites.columns, Feature.LINEAR in context.draw_list.features)
    every = list(values.values())  # in the order of SLOT
    slots = np.array([n for n, column in enumerate(every) if n < 4 or len(column) > 1])
    shared = np.array([column[0] for column in every])
    kernel, *rest = _kernel(sprites, context, backend)
    margin = 4.5 if rest else 0.5  # pixels, for anti-aliased edges and for widened thin sprites
    camera = (
        view.focal,
        *view.principal_point,
        view.perspective,
        view.near,
        view.far,
        margin,
        *view.size,
    )
    extent = np.maximum(*(abs(values[f"right_{a}"]) + abs(values[f"up_{a}"]) for a in "xy"))
    binned = partial(
        bin_sprites, [every[slot] for slot in slots], extent, tuple(map(float, camera))
    )

    pixels, initial = context.write("color").unfilled_pixels()
    flat, (height, width, _) = pixels.ravel(), pixels.shape

    def draw_band(chunks: list[Bins], initial: HdrImage | None, band: int) -> None:
        rows, record = (band * BAND, min((band + 1) * BAND, height)), shared.copy()
        if initial is not None:
            pixels[slice(*rows)] = initial[slice(*rows)]
        for chunk in chunks:
            if len(records := chunk.of(band)):
                kernel(records, slots, record, rows, flat, width, *rest)

    count = sprites.count if order is None else len(order)
    for first in range(0, count, _CHUNK * _CHUNKS):
        spans = [slice(n, n + _CHUNK) for n in range(first, count, _CHUNK)[:_CHUNKS]]
        chunks = parallel_map(binned, spans if order is None else [order[span] for span in spans])
        parallel_map(partial(draw_band, chunks, initial), range(-(-height // BAND)))
        initial = None
