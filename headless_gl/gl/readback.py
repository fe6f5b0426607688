"""The framebuffer that holds an output's finished pixels, and the ways to read them back."""

from collections.abc import Callable, Hashable

import numpy as np

from fxreel.core.images import Frame, Patched
from fxreel.headless_gl.draw_list.view import Box, box_union
from fxreel.headless_gl.gl.backend import GL_TYPES
from fxreel.headless_gl.gl.context import current
from fxreel.headless_gl.gl.resources import Resources
from fxreel.headless_gl.pipeline.targets import EMPTY_BOX, Size

_MOST_PATCHED = 1 / 3  # of a frame's pixels


class OutputImage:
    def __init__(self, size: Size, dtype: str, is_on_gpu: bool, resources: Resources) -> None:
        gl = resources.gl
        pixels = resources.own(gl.texture(size, 4, dtype=GL_TYPES[dtype]))
        self.framebuffer = resources.own(gl.framebuffer(pixels))
        # Of the scene that it last resolved.
        self.cleared_to: Hashable = None
        self.dirty = EMPTY_BOX
        # A GPU copies into a pixel buffer while the next frame is prepared; a software driver
        # would only copy twice.
        nbytes = size[0] * size[1] * 4 * np.dtype(dtype).itemsize
        self._buffers = [resources.own(gl.buffer(reserve=nbytes)) for _ in range(2 * is_on_gpu)]
        self._size, self._dtype = size, dtype
        self._base: Frame | None = None
        self._redrawn = EMPTY_BOX  # since the base was read

    def read_back(self, redrawn: Box | None) -> Callable[[], Frame]:
        """`redrawn` is the part that was drawn since the last call, if not all."""
        whole = 0, 0, *self._size
        if self._buffers:
            return self._through_buffer()
        if redrawn is None or not self._is_small(redrawn):
            self._base, frame = None, self._read(whole)
            return lambda: frame
        self._redrawn = box_union(self._redrawn, self._on_even_pixels(redrawn))
        if self._base is None or not self._is_small(self._redrawn):
            self._base, self._redrawn = self._read(whole), EMPTY_BOX
        return Patched(self._base, *self._redrawn[:2], self._read(self._redrawn))

    def _is_small(self, box: Box) -> bool:
        return box[2] * box[3] < _MOST_PATCHED * self._size[0] * self._size[1]

    def _on_even_pixels(self, box: Box) -> Box:
        if not all(box[2:]):
            return EMPTY_BOX
        left, top = box[0] & ~1, box[1] & ~1
        right, bottom = (min(box[n] + box[n + 2] + 1 & ~1, self._size[n]) for n in (0, 1))
        return left, top, right - left, bottom - top

    def _read(self, box: Box) -> Frame:
        # Four components are three times as fast to read as three.
        pixels = np.empty((box[3], box[2], 4), self._dtype)
        if pixels.size:
            self.framebuffer.read_into(pixels, box, components=4, dtype=GL_TYPES[self._dtype])
        return pixels

    def _through_buffer(self) -> Callable[[], Frame]:
        self._buffers.reverse()
        buffer, frame = self._buffers[0], np.empty((*self._size[::-1], 4), self._dtype)
        self.framebuffer.read_into(buffer, components=4, dtype=GL_TYPES[self._dtype])

        def fetch() -> Frame:
            with current():
                buffer.read_into(frame)
            return frame

        return fetch
