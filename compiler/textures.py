"""What a kernel takes for a `sampler2D`; see lowering/samplers.glsl."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

R32F, RGBA8, RGBA16 = 1, 2, 3  # for the constant `format`; by default, a texel is four floats


class Texture(NamedTuple):
    """The constants `NAME.format`, `.repeats`, `.is_nearest` and `.has_mipmaps` describe it."""

    floats: NDArray[Any]
    size: tuple[int, int]
    pitch: int
    levels: NDArray[np.int32] | None = None

    @property
    def words(self) -> NDArray[np.uint32]:
        return self.floats.reshape(-1).view(np.uint32)

    @classmethod
    def of(cls, texels: NDArray[Any], size: tuple[int, int] | None = None) -> "Texture":
        """`size` is the part of the rows and columns that is the image."""
        size = size or (texels.shape[1], len(texels))
        if texels.shape[1] == 1:  # a filter reads two columns
            texels = texels.repeat(2, axis=1)
        return cls(np.ascontiguousarray(texels), size, texels.shape[1])

    @classmethod
    def with_mipmaps(cls, levels: Sequence[NDArray[Any]]) -> "Texture":
        sizes = np.array([level.shape[1::-1] for level in levels])
        counts = sizes.prod(axis=1)
        table = np.column_stack([counts.cumsum() - counts, sizes]).astype(np.int32)
        width, height = sizes[0].tolist()
        return cls(np.concatenate([*map(np.ravel, levels)]), (width, height), width, table)
