"""A batch's images, as kernels/platform/atlas.glsl reads them.

Most particle textures are grey, and many are white with alpha. Those take two numbers a texel,
since filtering mostly waits for the cache: grey and alpha, or one grey and the one below it.
"""

from functools import cached_property
from typing import Literal

import numpy as np
from msgspec.structs import replace

from fxreel.effects.assets.textures import Pixels
from fxreel.headless_gl.draw_list.textures.mipmaps import MipLevel
from fxreel.headless_gl.draw_list.textures.packing import (
    Corners,
    atlas_width,
    mip_rect,
    padded_chain,
    shelf_pack,
)
from fxreel.headless_gl.draw_list.textures.sets import TextureSet
from fxreel.headless_gl.pipeline.shading import Uniforms
from fxreel.headless_gl.pipeline.targets import aligned_zeros

PEAK_TILES = 32  # a side of a cell, in the table that says where it is empty
_REPACKED_BELOW = 1 << 22  # texels
# In the atlas's order: each format's switch, and each number's rows down and channel.
_FORMATS = {
    "GREY_LEVELS": ((0, 3), (1, 3)),
    "OPAQUE_GREY_LEVELS": ((0, 0), (1, 0)),
    "GREY_ALPHA_LEVELS": ((0, 0), (0, 3)),
    "RGBA_LEVELS": ((0, 0), (0, 1), (0, 2), (0, 3)),
}


def _format_of(texels: Pixels) -> str:
    red, green, blue, alpha = np.moveaxis(texels, 2, 0)
    if alpha.size >= _REPACKED_BELOW or not ((red == green).all() and (red == blue).all()):
        return "RGBA_LEVELS"
    if (red == alpha).all():
        return "GREY_LEVELS"
    return "OPAQUE_GREY_LEVELS" if (alpha == 1).all() else "GREY_ALPHA_LEVELS"


def _store(texels: Pixels, numbers: tuple[tuple[int, int], ...], place: Pixels) -> None:
    rows, columns, _ = texels.shape
    if len(numbers) == 4:
        place[:rows, :columns] = texels
        return
    for n, (down, channel) in enumerate(numbers):
        place[: rows - down, :columns, n] = texels[down:, :, channel]


def _peaks(level: MipLevel, may_repeat: bool) -> Pixels:
    """Return the largest value in each tile of each cell, or in any tile next to that. Before the
    cells comes one that holds the number of their columns."""
    width, height = level.cell_size
    red, green, blue, alpha = np.moveaxis(level.texels, 2, 0)
    largest = np.maximum(np.maximum(red, green), np.maximum(blue, alpha))
    peaks = largest.reshape(len(largest) // (height + 1), height + 1, -1, width + 1)[:, :-1, :, :-1]
    for axis, side in ((1, height), (3, width)):
        tiles = np.maximum.reduceat(peaks, np.arange(PEAK_TILES) * side // PEAK_TILES, axis)
        mode: Literal["wrap", "clip"] = "wrap" if may_repeat else "clip"
        near = (tiles.take(np.arange(PEAK_TILES) + n, axis, mode=mode) for n in (-1, 0, 1))
        peaks = np.maximum.reduce([*near])
    cells = peaks.transpose(0, 2, 1, 3).reshape(-1, PEAK_TILES**2)
    return np.vstack([np.full_like(cells[0], peaks.shape[2]), cells])


def _alpha_of(level: MipLevel) -> MipLevel:
    return replace(level, texels=level.texels[..., 3:].repeat(4, axis=2))


class Atlas:
    def __init__(self, textures: TextureSet) -> None:
        self._chains = textures.images
        self._formats = [_format_of(chain[0].texels) for chain in self._chains]
        self.switches = tuple(sorted({*self._formats}))

    @cached_property
    def _packed(self) -> tuple[Uniforms, Corners]:
        groups = {name: list[MipLevel]() for name in _FORMATS}
        for name, chain in zip(self._formats, self._chains, strict=True):
            groups[name] += chain
        # Rows that lie a power of two apart would share few lines of the cache.
        pitch = atlas_width([*(e for g in groups.values() for e in g)]) + 3 & -4 | 4
        corners, ends = Corners(), [0]
        for name, levels in groups.items():
            placed, end = shelf_pack(levels, 4 * pitch // len(_FORMATS[name]), ends[-1])
            corners, ends = corners | placed, [*ends, end]
        texels = aligned_zeros((ends[-1] + 2, pitch, 4))
        for name, levels in groups.items():
            own = texels.reshape(len(texels), -1, len(_FORMATS[name]))
            for level in levels:
                _store(level.texels, _FORMATS[name], own[corners[level][1] :, corners[level][0] :])
        return {"atlas": texels, "atlas_pitch": pitch, "atlas_rows": ends[1:4]}, corners

    def _uniforms(self, measure: str | None, is_mask: bool = False) -> Uniforms:
        """`measure` is the one of `radius` and `curvature` that the kernel reads. Of a mask, only
        alpha counts."""
        if not self._chains:
            return {}
        (uniforms, corners), rows = self._packed, []
        peaks = [np.zeros((0, PEAK_TILES**2), np.float32)]
        for chain in self._chains:
            has_peaks = measure == "radius" and min(chain[0].cell_size) > 2 * PEAK_TILES
            first = sum(map(len, peaks)) if has_peaks else -1
            shown = {level: _alpha_of(level) if is_mask else level for level in chain}
            peaks += [_peaks(shown[chain[0]], is_mask)] if has_peaks else []
            for level in padded_chain(chain):
                measured = getattr(shown[level], measure) if measure else 0
                rows.append((*mip_rect(level, corners), measured, measured, first, len(chain) - 1))
        table = np.vstack([*peaks, np.zeros_like(peaks[0], shape=PEAK_TILES**2)])  # never empty
        return uniforms | {"levels": np.array(rows, np.float32), "peaks": table}

    @cached_property
    def uniforms(self) -> Uniforms:
        return self._uniforms(None)

    @cached_property
    def sprite_uniforms(self) -> Uniforms:
        return self._uniforms("radius")

    @cached_property
    def mask_uniforms(self) -> Uniforms:
        return self._uniforms("radius", is_mask=True)

    @cached_property
    def mesh_uniforms(self) -> Uniforms:
        return self._uniforms("curvature")
