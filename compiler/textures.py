"""What a kernel takes for a `sampler2D`; see lowering/samplers.glsl."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

R32F, RGBA8, RGBA16 = 1, 2, 3  # for the constant `format`; by default, a texel is four floats


class Texture(NamedTuple):
    """The kernel's constant `NAME.format` says what a texel is."""

    floats: NDArray[Any]
    size: tuple[int, int]
    pitch: int

    @property
    def words(self) -> NDArray[np.uint32]:
        return self.floats.reshape(-1).view(np.uint32)

    @classmethod
    def of(cls, texels: NDArray[Any], size: tuple[int, int]) -> "Texture":
        """`size` is the part of the rows and columns that is the image."""
        if texels.shape[1] == 1:  # a filter reads two columns
            texels = texels.repeat(2, axis=1)
        return cls(np.ascontiguousarray(texels), size, texels.shape[1])
