"""Runs of sprites: additive emitters, or several emitters that are sorted together."""

from collections.abc import Sequence
from functools import cached_property
from itertools import repeat
from operator import is_, itemgetter
from typing import Self

import numpy as np
from msgspec import field
from msgspec.structs import replace
from numpy.typing import NDArray

from fxreel.core.exact import Floats, Indices
from fxreel.headless_gl.draw_list.attributes import SPRITE_ATTRIBUTES, Columns, Packed, pack
from fxreel.headless_gl.draw_list.batch import Batch
from fxreel.headless_gl.draw_list.blending import BLEND_MODES
from fxreel.headless_gl.draw_list.data_layers import DataLayer
from fxreel.headless_gl.draw_list.features import Feature, layer_features
from fxreel.headless_gl.draw_list.textures.sets import TextureSet
from fxreel.headless_gl.draw_list.view import Box, View

# What llvmpipe takes, roughly.
_SECONDS_A_SPRITE, _SECONDS_A_PIXEL, _SECONDS_A_TEXTURED_PIXEL = 0.5e-6, 4e-9, 12e-9
_MEASURED_BELOW = 50_000  # sprites; more are costly whatever their size
_BOXED_BELOW = 2000  # sprites
_FURTHER_READS = layer_features(4) | Feature.RAMP  # of a texture, one for each


class Sprites(Batch, frozen=True, eq=False, kw_only=True, dict=True):
    pass_name = "transparent"

    columns: Columns
    textures: TextureSet
    view: View  # through the centre of the lens, since sprites defocus themselves
    indices: NDArray[np.uint32] | None = None  # which to draw, in order; None is all, in any order
    layers: dict[DataLayer, Columns] = field(default_factory=dict)  # in place of `columns`

    @property
    def count(self) -> int:
        """Of the sprites in `columns`."""
        return len(self.columns["z"])

    @cached_property
    def pixel_sizes(self) -> Packed:
        """(n, 2): how long each axis appears, or 0 if it is behind the near plane."""
        values, view = self.columns, self.view
        width = values["width"] * (view.pixels_per_unit(values["z"]) * (values["z"] >= view.near))
        axes = ([values[f"{axis}_{each}"] for each in "xyz"] for axis in ("right", "up"))
        return pack(*(width * np.sqrt(x * x + y * y + z * z) for x, y, z in axes))

    @cached_property
    def _area(self) -> float:
        across, up = np.minimum(self.pixel_sizes.T, max(self.view.size))
        return float((across * up).sum(dtype=float))

    @cached_property
    def reach(self) -> Packed:
        """How many pixels each spans at most, with its blur."""
        values, longest = self.columns, np.maximum(*self.pixel_sizes.T)
        if Feature.DEFOCUS in self.features:
            longest = longest + 4 * self.view.blur_radii(values["z"]).astype(np.float32)
        if Feature.MOTION_BLUR in self.features:
            longest = longest + abs(pack(values["motion_x"], values["motion_y"])).max(axis=1)
        reach: Packed = longest
        return reach

    @property
    def box(self) -> Box:
        """Outside it they draw nothing."""
        if self.count >= _BOXED_BELOW or Feature.TILTED in self.features:
            return 0, 0, *self.view.size
        centers = self.view.projected(np.array([self.columns[axis] for axis in "xyz"]))
        low, high = centers - self.reach - 4, centers + self.reach + 4
        return self.view.box(low.min(axis=1), high.max(axis=1))

    def part_depths(self) -> Floats:
        return self.columns["z"][self.indices]

    def split(self, depth: float) -> tuple[Self, Self]:
        assert self.indices is not None
        behind = np.count_nonzero(self.part_depths() >= depth)
        first, second = np.split(self.indices, [behind])
        return replace(self, indices=first), replace(self, indices=second)

    def on_plate(self) -> Self | None:
        if Feature.MULTIPLY not in self.features or Feature.DEPTH_ONLY in self.features:
            return None
        assert self.indices is not None
        multiplies = np.broadcast_to(
            self.columns["blend_mode"] == BLEND_MODES["multiply"], self.count
        )
        return replace(self, indices=self.indices[multiplies[self.indices]])

    def in_layer(self, layer: DataLayer) -> Self:
        return replace(self, columns=self.layers[layer], features=self.features & ~Feature.MULTIPLY)

    def reordered(self, rows: Indices) -> Self:
        return replace(self, columns=taken(self.columns, rows))

    def software_seconds(self) -> float:
        area = self._area if self.count < _MEASURED_BELOW else 0.0
        rate = _SECONDS_A_TEXTURED_PIXEL if Feature.IMAGES in self.features else _SECONDS_A_PIXEL
        reads = 1 + len(self.features & _FURTHER_READS)
        rate += self.shading.pixel_seconds if self.shading else 0.0
        return float(self.count * _SECONDS_A_SPRITE + area * rate * reads)


def taken(values: Columns, rows: Indices) -> Columns:
    count = len(values["z"])
    return {name: each if len(each) < count else each.take(rows) for name, each in values.items()}


def concatenated(parts: Sequence[Columns]) -> Columns:
    """Join several emitters' sprites. A value that all of them share stays a single one."""
    counts = [len(part["z"]) for part in parts]

    def join(name: str, columns: Sequence[Floats]) -> Floats:
        first = columns[0]
        if name in SPRITE_ATTRIBUTES["center"] and [*map(len, columns)] == counts:
            return np.concatenate(columns)
        if len(first) == 1 and name != "width" and all(map(is_, columns, repeat(first))):
            return first
        joined, lengths = np.concatenate(columns), [*map(len, columns)]
        if len(joined) == len(columns) and name != "width" and (joined == first).all():
            return first
        return joined.repeat(np.repeat(np.floor_divide(counts, lengths), lengths))

    if len(parts) == 1:
        return parts[0]
    by_name = zip(*map(itemgetter(*parts[0]), parts), strict=True)
    return {name: join(name, each) for name, each in zip(parts[0], by_name, strict=True)}
