"""The images that an output can request for each frame, and their pixel formats."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

from msgspec import Struct
from numpy.typing import NDArray

from fxreel.core.pass_names import PASSES, PassImage

Frame = NDArray[Any]  # (rows, columns, RGBA), top row first
Dtype = Literal["uint8", "uint16", "float16", "float32"]


class ImageRequest(NamedTuple):
    """Integer colour is sRGB. `float16` is linear light before the tone map, and is always
    premultiplied. A `matte` is the alpha as an opaque grey. With `coverage`, colour is the
    picture over black, and added light has no alpha. A pass is `float32`, in its own units."""

    name: Literal["color", "matte"] | PassImage = "color"
    dtype: Dtype = "uint8"
    alpha: Literal["straight", "premultiplied", "opaque", "coverage"] = "straight"

    @property
    def is_pass(self) -> bool:
        return self.name not in ("color", "matte")

    @property
    def source(self) -> "ImageRequest":
        """The image that the renderer draws for it. The rest is left to the writers' thread."""
        name = "color" if self.name == "matte" else self.name
        return ImageRequest(
            name, self.dtype, "coverage" if self.alpha == "coverage" else "straight"
        )


COLOR = ImageRequest()


class Patched(Struct, frozen=True, eq=False):
    """A frame, as an earlier one and the dirty rectangle that differs from it.

    Frames share a `base`, which nothing may change. Each patch covers those before it on the same
    base, and begins and ends at an even pixel or at the frame's edge.
    """

    base: Frame
    left: int
    top: int
    patch: Frame

    def __call__(self) -> Frame:
        """Return the whole frame, as a new array."""
        frame, (height, width, _) = self.base.copy(), self.patch.shape
        frame[self.top : self.top + height, self.left : self.left + width] = self.patch
        return frame


Images = dict[ImageRequest, Frame]  # of one frame
PatchedImages = Mapping[ImageRequest, Frame | Patched]


def whole(image: Frame | Patched) -> Frame:
    return image() if isinstance(image, Patched) else image


def pass_requests(names: Iterable[str]) -> list[ImageRequest]:
    return [ImageRequest(image, "float32") for name in names for image in PASSES[name]]
