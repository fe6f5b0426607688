"""A picture that GL and compiled code can both draw on. It moves between them when it must."""

import math
from collections.abc import Callable
from typing import Literal

import moderngl
import numpy as np
from numpy.typing import NDArray

from fxreel.core.threads import parallel_rows
from fxreel.headless_gl.context import Box, Resources

# (rows, columns, 4). The columns are a multiple of four, as the kernels take four at a time.
Light = NDArray[np.float32]
NOWHERE: Box = (0, 0, 0, 0)


def union(a: Box, b: Box) -> Box:
    if not (all(a[2:]) and all(b[2:])):
        return a if all(a[2:]) else b
    left, top = min(a[0], b[0]), min(a[1], b[1])
    return left, top, max(a[0] + a[2], b[0] + b[2]) - left, max(a[1] + a[3], b[1] + b[3]) - top


def _room(size: tuple[int, int]) -> Light:
    """Return an empty picture that starts at a line of the CPU's cache."""
    shape = size[1], size[0] + -size[0] % 4, 4
    spare = np.empty(math.prod(shape) + 16, np.float32)
    return spare[-spare.ctypes.data % 64 // 4 :][: math.prod(shape)].reshape(shape)


def downloaded(framebuffer: moderngl.Framebuffer, into: Light | None = None) -> Light:
    pixels, (width, height) = _room(framebuffer.size) if into is None else into, framebuffer.size
    if width % 4:
        exact = np.frombuffer(framebuffer.read(components=4, dtype="f4"), np.float32)
        pixels[:, :width], pixels[:, width:] = exact.reshape(height, width, 4), 0
    else:
        framebuffer.read_into(pixels, components=4, dtype="f4")
    return pixels


class Canvas:
    def __init__(
        self, resources: Resources, size: tuple[int, int], with_depth: bool = False
    ) -> None:
        self._texture, self._framebuffer = resources.layer(size)
        if with_depth:
            depth = resources.own(resources.context.depth_renderbuffer(size))
            self._framebuffer = resources.own(resources.context.framebuffer(self._texture, depth))
        self.with_depth, self._whole = with_depth, (0, 0, *size)
        self._pixels: Light | None = None
        self._blank: Light | None = None
        self.begin(moderngl.Framebuffer.clear)

    def begin(self, prime: Callable[[moderngl.Framebuffer], None]) -> None:
        """Start a picture with what `prime` draws, which `pixels` takes to be always the same."""
        self._prime, self.touched = prime, NOWHERE
        self.held_by: Literal["nobody", "gl", "cpu"] = "nobody"

    @property
    def framebuffer(self) -> moderngl.Framebuffer:
        return self.framebuffer_within(self._whole)

    def framebuffer_within(self, box: Box) -> moderngl.Framebuffer:
        """Return the framebuffer to one who promises to draw only within this box."""
        if self.held_by == "nobody":
            self._prime(self._framebuffer)
        elif self.held_by == "cpu":
            self._upload()
        self.held_by, self.touched = "gl", union(self.touched, box)
        return self._framebuffer

    @property
    def texture(self) -> moderngl.Texture:
        self.framebuffer_within(NOWHERE)
        return self._texture

    def pixels(self) -> tuple[Light, Light | None]:
        """Return the pixels to draw on and, if nothing is drawn yet, what to fill them from."""
        if self._pixels is None:
            self._pixels = _room(self._texture.size)
        is_new = self.held_by == "nobody"
        if is_new and self._blank is None:
            blank = downloaded(self.framebuffer)
            is_plain = (blank == blank[0]).all()  # then one row serves, and stays in the cache
            self._blank = np.broadcast_to(blank[0].copy(), blank.shape) if is_plain else blank
        elif self.held_by == "gl":
            self._download()
        self.held_by, self.touched = "cpu", self._whole
        return self._pixels, self._blank if is_new else None

    def filled_pixels(self) -> Light:
        pixels, blank = self.pixels()
        if blank is not None:
            parallel_rows(
                lambda rows: np.copyto(pixels[slice(*rows)], blank[slice(*rows)]), len(pixels)
            )
        return pixels

    def _upload(self) -> None:
        assert self._pixels is not None
        self._texture.write(np.ascontiguousarray(self._pixels[:, : self._texture.width]))

    def _download(self) -> None:
        downloaded(self._framebuffer, self._pixels)
