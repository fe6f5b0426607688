"""Draws sprites: they are binned into bands of rows, and each band is rasterised by one thread."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from fxreel.core.jit import compiled
from fxreel.core.threads import parallel_map
from fxreel.headless_gl.cpu import inputs
from fxreel.headless_gl.cpu.backend import CpuBackend
from fxreel.headless_gl.draw_list.attributes import columns
from fxreel.headless_gl.draw_list.features import (
    DATA_FEATURES,
    MATERIAL_FEATURES,
    STYLE_FEATURES,
    VIEW_FEATURES,
    Feature,
)
from fxreel.headless_gl.draw_list.sprites.batches import Sprites
from fxreel.headless_gl.pipeline.backend import PassContext
from fxreel.headless_gl.pipeline.targets import HdrImage

_LAYERED = DATA_FEATURES | Feature.FLIPBOOK_MOTION | Feature.SIX_WAY  # the larger kernel draws them
SUPPORTED = (
    (VIEW_FEATURES | MATERIAL_FEATURES | STYLE_FEATURES | Feature.MULTIPLY | Feature.DISTORTION)
    | (Feature.ROTATED | Feature.TILTED | Feature.FLIPBOOK | Feature.FLIPBOOK_BLEND)
    | (Feature.MOTION_BLUR | Feature.DEFOCUS | _LAYERED)
)
_CHUNK = 1 << 15  # sprites that are set up and binned together
_MEMORY = 16 << 20  # floats in all the chunks that wait to be drawn

DrawBand = Callable[[int, HdrImage], None]  # draws a chunk's sprites in one band
Rows = slice | np.ndarray


def _disc_chunk(every: list[Any], camera: Any, rows: Rows) -> DrawBand:
    from fxreel.headless_gl.cpu.kernels.sprites import discs
    from fxreel.headless_gl.cpu.kernels.sprites.bands import BAND

    slots = np.array([n for n, column in enumerate(every) if n < 4 or len(column) > 1])
    shared, kernel = np.array([column[0] for column in every]), compiled(discs.draw_discs)
    bands = discs.sorted_into_bands([every[slot] for slot in slots], camera, rows)

    def draw(band: int, pixels: HdrImage) -> None:
        if len(records := bands.of(band)):
            span = band * BAND, min((band + 1) * BAND, camera.height)
            kernel(records, slots, shared.copy(), span, pixels)

    return draw


def _sprite_chunk(
    every: list[Any],
    camera: Any,
    levels: Any,
    layer: int | None,
    lights: Any,
    depths: HdrImage,
    rows: Rows,
) -> DrawBand:
    from fxreel.headless_gl.cpu.kernels import binning
    from fxreel.headless_gl.cpu.kernels.sprites import bands as sprites
    from fxreel.headless_gl.cpu.kernels.sprites import setup as sprite_setup

    slots = np.array([n for n, column in enumerate(every) if len(column) > 1], np.int64)
    shared, count = np.array([column[0] for column in every]), len(every[2][rows])
    records = np.empty((count, len(slots)), np.float32)
    for index, slot in enumerate(slots):
        records[:, index] = every[slot][rows]
    varyings, boxes = (
        np.zeros((count, len(sprite_setup.VARYING)), np.float32),
        np.empty((count, 4), np.int32),
    )
    compiled(sprite_setup.set_up_sprites)(
        camera, records, slots, shared.copy(), levels, varyings, boxes
    )
    bins = binning.binned(boxes, (camera.width, camera.height), (1 << 16, sprites.BAND))
    chunk, kernel = (
        sprites.Chunk(records, slots, varyings, boxes, bins),
        compiled(sprites.draw_band),
    )

    def draw(band: int, pixels: HdrImage) -> None:
        if bins.starts[band] < bins.starts[band + 1]:
            nearby = np.empty(2 + (len(lights.table) if lights else 0), np.int64)
            kernel(
                camera, chunk, shared.copy(), band, levels, layer, lights, nearby, pixels, depths
            )

    return draw


def _chunk_groups(sprites: Sprites, floats_each: int) -> Iterator[list[Rows]]:
    order = sprites.indices
    count, size = (
        sprites.count if order is None else len(order),
        _CHUNK * (2 if floats_each < 16 else 1),
    )
    spans = [slice(first, first + size) for first in range(0, count, size)]
    together = max(_MEMORY // (size * floats_each), 2)
    for first in range(0, len(spans), together):
        yield [span if order is None else order[span] for span in spans[first : first + together]]


@CpuBackend.draws(Sprites, SUPPORTED)
def draw_sprites(sprites: Sprites, context: PassContext, backend: CpuBackend) -> None:
    from fxreel.headless_gl.cpu.kernels.camera import Camera
    from fxreel.headless_gl.cpu.kernels.sprites.bands import BAND

    values, features = sprites.columns, sprites.features | context.draw_list.features
    camera = Camera.of(sprites.view, inputs.is_linear(context), Feature.ALIASED in features)
    if Feature.DISTORTION not in features:
        rgb, rest = ("red", "green", "blue"), ("alpha", "intensity", "blend_mode")
        color = inputs.tinted(
            [values[n] for n in rgb],
            values[rest[0]],
            values[rest[1]],
            values[rest[2]],
            camera.linear,
        )
        values = values | dict(zip((*rgb, "alpha"), color, strict=True)) | columns(intensity=1)
    every = list(values.values())  # in the order of SLOT
    floats_each = sum(len(column) > 1 for column in every) + 4
    if features & ~Feature.LINEAR == Feature.SOFT_DISC:
        prepare = partial(_disc_chunk, every, camera)
    else:
        levels = backend.levels(sprites.textures, "radius")
        lights = inputs.lights_of(context) if Feature.LIT in features else None
        prepare = partial(
            _sprite_chunk,
            every,
            camera,
            levels,
            int(context.draw_list.layer or 0) if features & _LAYERED else None,
            lights,
            inputs.scene_depths(context),
        )
        floats_each += 20

    def draw_band(
        chunks: list[DrawBand], pixels: HdrImage, initial: HdrImage | None, band: int
    ) -> None:
        if initial is not None:
            pixels[band * BAND : (band + 1) * BAND] = initial[band * BAND : (band + 1) * BAND]
        for draw in chunks:
            draw(band, pixels)

    for group in _chunk_groups(sprites, floats_each):
        draw = partial(
            draw_band, parallel_map(prepare, group), *context.write("color").unfilled_pixels()
        )
        parallel_map(draw, range(-(-camera.height // BAND)))
