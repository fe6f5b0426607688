"""Render targets that either back end can use. Pixels move only when the other side needs them."""

import math
from collections.abc import Callable, Hashable
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from fxreel.core.threads import parallel_rows
from fxreel.headless_gl.draw_list.view import Box, box_union
from fxreel.headless_gl.pipeline.bands import Bands

Size = tuple[int, int]
Format = Literal["rgba", "rgba_and_depth", "depth"]
# (rows, columns, 4), or (rows, columns) of depth. Both sides are multiples of PADDING.
HdrImage = NDArray[np.float32]
PADDING = 16
EMPTY_BOX: Box = (0, 0, 0, 0)
TRANSPARENT = (0.0, 0.0, 0.0, 0.0)


def aligned_zeros(shape: tuple[int, ...]) -> HdrImage:
    """Return an image that starts at a cache line."""
    spare = np.zeros(math.prod(shape) + 16, np.float32)
    return spare[-spare.ctypes.data % 64 // 4 :][: math.prod(shape)].reshape(shape)


class DeviceImage(Protocol):
    """A target's storage on the GL side."""

    def clear(self, color: tuple[float, ...], box: Box) -> None: ...

    def copy_from(self, source: "DeviceImage") -> None: ...

    def upload(self, pixels: HdrImage, box: Box) -> None: ...

    def download(self, pixels: HdrImage, box: Box) -> None: ...

    def release(self) -> None: ...


class RenderTarget:
    """Storage on each side is allocated on first use, and `clear` is deferred until then."""

    def __init__(
        self, size: Size, format: Format, allocate: Callable[[Size, Format], DeviceImage]
    ) -> None:
        self.size, self.format, self._allocate = size, format, allocate
        self._shape = tuple(side + -side % PADDING for side in reversed(size))
        self._image: DeviceImage | None = None
        self._pixels: HdrImage | None = None
        # The GL side holds this colour, and no depth, everywhere outside this box.
        self._cleared_on_device: tuple[tuple[float, ...], Box] | None = None
        self.content_key: Hashable = None  # of the batch that it holds, if it can be kept
        self.clear()

    def clear(self, source: "tuple[float, ...] | RenderTarget" = TRANSPARENT) -> None:
        """Start again from a colour, or from a copy of another target."""
        self._pending: tuple[float, ...] | RenderTarget | None = source
        if isinstance(source, RenderTarget) and source._pending is not None:
            self._pending = source._pending
        # It differs from what it was cleared to only inside the `dirty` box.
        self.cleared_to = source.content_key if isinstance(source, RenderTarget) else source
        self.dirty = EMPTY_BOX
        # The CPU side holds all of it, but perhaps for a patch.
        self.is_cpu_resident: bool = isinstance(source, RenderTarget) and source.is_cpu_resident
        self._on_device = EMPTY_BOX  # the part that is up to date on the GL side
        self._is_on_host = False
        self._stale_on_host = EMPTY_BOX  # what GL has drawn since
        self._as_source: HdrImage | None = None
        self._depths: HdrImage | None = None
        self.waiting: Bands | None = None

    def device_image(self, box: Box | None = None, writes: bool = False) -> DeviceImage:
        """Return the GL side, up to date within `box`. Callers must not touch anything outside."""
        image = self._image = self._image or self._allocate(self.size, self.format)
        whole = 0, 0, *self.size
        box = box or whole
        if self._pending is not None and self._on_device != whole:
            if isinstance(self._pending, RenderTarget):
                image.copy_from(self._pending.device_image())
                self._cleared_on_device = None
            else:
                color, drawn = self._cleared_on_device or (None, whole)
                image.clear(self._pending, drawn if color == self._pending else whole)
                self._cleared_on_device = self._pending, EMPTY_BOX
            self._on_device = whole
        elif box_union(self._on_device, box) != self._on_device:
            image.upload(self.host_pixels(), box)
            self._on_device, self._cleared_on_device = box, None
        if writes:
            if self._cleared_on_device is not None:
                color, drawn = self._cleared_on_device
                self._cleared_on_device = color, box_union(drawn, box)
            self._stale_on_host = box_union(self._stale_on_host, box) if self._is_on_host else whole
            self.is_cpu_resident &= box != whole
            self._written(box)
        return image

    def host_pixels(self, writes: bool = False) -> HdrImage:
        """Return the CPU side, up to date."""
        pixels, initial = self.unfilled_pixels(writes)
        if initial is not None:
            parallel_rows(
                lambda rows: np.copyto(pixels[slice(*rows)], initial[slice(*rows)]), len(pixels)
            )
        return pixels

    def host_depths(self) -> HdrImage:
        """Return the CPU side's own depth buffer, in view space."""
        if self._depths is None:
            self._depths = np.full(self._shape, np.inf, np.float32)
        return self._depths

    def overwritten_pixels(self) -> HdrImage:
        """Return the CPU side to a caller that sets every pixel."""
        self._is_on_host, self._stale_on_host = True, EMPTY_BOX
        return self.unfilled_pixels()[0]

    def bands(self) -> Bands:
        """Return the CPU side to a caller whose drawing can wait until the pixels are asked for."""
        self.waiting = self.waiting or Bands(*self.unfilled_pixels())
        return self.waiting

    def unfilled_pixels(self, writes: bool = True) -> tuple[HdrImage, HdrImage | None]:
        """As `host_pixels`, but if a clear is pending, also return what the caller must copy in.

        A kernel can then fill each band while it is in the cache.
        """
        if (waiting := self.waiting) is not None:
            self.waiting = None
            waiting.finish()
        if self._pixels is None:
            self._pixels = aligned_zeros(
                self._shape if self.format == "depth" else (*self._shape, 4)
            )
        initial = None
        if all(self._stale_on_host[2:]):
            assert self._image is not None
            self._image.download(self._pixels, self._stale_on_host)
        elif isinstance(self._pending, RenderTarget) and not self._is_on_host:
            initial = self._pending._source_pixels()
        elif self._pending is not None and not self._is_on_host:
            row = np.tile(np.array(self._pending, np.float32), (self._pixels.shape[1], 1))
            initial = np.broadcast_to(row, self._pixels.shape)
        self._is_on_host, self._stale_on_host = True, EMPTY_BOX
        if writes:
            self.is_cpu_resident, self._on_device = True, EMPTY_BOX
            self._written((0, 0, *self.size))
        return self._pixels, initial

    def _source_pixels(self) -> HdrImage:
        if self._as_source is None:
            pixels = self.host_pixels()
            is_plain = (
                pixels[: self.size[1]] == pixels[0]
            ).all()  # then one row serves, and stays in the cache
            self._as_source = np.broadcast_to(pixels[0], pixels.shape) if is_plain else pixels
        return self._as_source

    def _written(self, box: Box) -> None:
        self._pending = self._as_source = self.content_key = None
        self.dirty = box_union(self.dirty, box)

    def release(self) -> None:
        if self._image is not None:
            self._image.release()
