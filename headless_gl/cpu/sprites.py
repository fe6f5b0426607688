"""Draws sprites: they are binned into bands of rows, and each band is rasterised by one thread."""

from collections.abc import Sequence
from functools import partial
from itertools import chain

import numpy as np

from fxreel.compiler.binding import Bound
from fxreel.compiler.ir.nodes import LANES
from fxreel.compiler.kernels import Kernel
from fxreel.core.threads import parallel_map
from fxreel.headless_gl.cpu.backend import CpuBackend, lit_uniforms, target_uniforms
from fxreel.headless_gl.cpu.binning import BIN_SPRITES, binned
from fxreel.headless_gl.cpu.programs import kernel
from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.draw_list.sprites.batches import Sprites
from fxreel.headless_gl.pipeline.bands import BAND
from fxreel.headless_gl.pipeline.context import PassContext
from fxreel.headless_gl.pipeline.shading import Uniforms
from fxreel.headless_gl.pipeline.targets import HdrImage
from fxreel.headless_gl.pipeline.uniforms import light_features, occlusion_uniforms, view_uniforms
from fxreel.headless_gl.pipeline.user_shaders import user_includes, user_uniforms

_CHUNK = 1 << 15  # sprites that are set up and binned together
_MEMORY = 16 << 20  # floats in all the chunks that wait to be drawn
_CHUNKS = kernel("sprites/chunks.comp", "draw_band")


@CpuBackend.plans(Sprites)
def _kernels(sprites: Sprites, context: PassContext, backend: CpuBackend) -> tuple[Kernel, ...]:
    features = sprites.features | context.draw_list.features
    formats, lit = backend.atlas(sprites.textures).switches, light_features(features, context)
    both: Uniforms = {
        "perspective": float(sprites.view.perspective),
        "user": user_includes(sprites.shading, "quad"),
    }
    read = formats if sprites.shading else ()
    return (
        kernel("sprites/bands.comp", "draw_band", features | lit, "SUBPIXEL", *formats, **both),
        kernel("sprites/setup.comp", "set_up", features, "SUBPIXEL", *read, **both),
        BIN_SPRITES,
    )


def _columns(sprites: Sprites, set_up: Kernel, rows: slice, count: int) -> Uniforms:
    """Return those that the kernel reads, filled up to whole lanes."""
    columns, chosen = {}, rows if sprites.indices is None else sprites.indices[rows].astype(np.intp)
    for name in (slot[7:] for slot in set_up.loaded.slots if slot.startswith("column_")):
        values = sprites.columns[name]
        if len(values) == 1:
            column = np.full(LANES, values[0], np.float32)
        else:
            column = np.empty(count + -count % LANES, np.float32)
            with np.errstate(over="ignore"):
                column[:count] = values[chosen]
            column[count:] = column[0]
        columns[f"column_{name}"] = column
    return columns


def _joined(chunks: Sequence[Bound]) -> Bound:
    if len(chunks) == 1:
        return chunks[0]
    return _CHUNKS.bind(chunks=np.array([each.handle for each in chunks], np.uint64)).keeping(
        chunks
    )


@CpuBackend.draws(Sprites)
def draw_sprites(sprites: Sprites, context: PassContext, backend: CpuBackend) -> None:
    draw, set_up, _ = _kernels(sprites, context, backend)
    lighting = context.draw_list.lighting if Feature.LIT in sprites.features else None
    uniforms = backend.prepared(occlusion_uniforms(context) | lit_uniforms(lighting, context))
    uniforms |= backend.prepared(
        user_uniforms(sprites.shading, sprites.features, sprites.view, context)
    )
    atlas = backend.atlas(sprites.textures)
    if sprites.shading is None:
        uniforms |= atlas.sprite_uniforms
    else:
        uniforms |= atlas.mask_uniforms if sprites.shading.program.mask else atlas.uniforms
    uniforms |= view_uniforms(sprites.view)
    total = sprites.count if sprites.indices is None else len(sprites.indices)
    floats, target = set_up.loaded.slots["splats"].stride // 4, context.write("color")
    together = max(_MEMORY // (_CHUNK * floats), 2) * _CHUNK

    def prepare(start: int, room: HdrImage, first: int) -> tuple[Bound, list[int]]:
        count = min(_CHUNK, total - first)
        splats = room[first - start :][: count + -count % LANES]
        columns = _columns(sprites, set_up, slice(first, first + count), count)
        rows = np.empty((len(splats), 2), np.int32)
        set_up.bind(**uniforms, **columns, splats=splats, rows=rows)()
        bins = binned(BIN_SPRITES, rows[:count], target.size, (1 << 16, BAND))
        return draw.bind(**uniforms, **bins._asdict(), splats=splats), bins.occupied_bands

    for start in range(0, total, together):
        count = min(together, total - start)
        if target.waiting and target.waiting.floats + count * floats > _MEMORY:
            target.host_pixels()
        bands = target.bands()
        uniforms |= target_uniforms(target, bands.pixels, context.draw_list.features)
        held, bands.floats = bands.floats, bands.floats + (count // LANES + 1) * LANES * floats
        room = backend.scratch(("splats", target), bands.floats)[held:].reshape(-1, floats)
        chunks = parallel_map(partial(prepare, start, room), range(start, start + count, _CHUNK))
        draws, occupied = zip(*chunks, strict=True)
        bands.add(_joined(draws), chain(*occupied))
