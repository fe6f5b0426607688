"""A texture with the framebuffer that draws to it."""

from typing import Any

import moderngl
import numpy as np

from fxreel.headless_gl.draw_list.view import Box
from fxreel.headless_gl.gl.context import is_software
from fxreel.headless_gl.gl.draw import draw
from fxreel.headless_gl.gl.programs import screen_shader
from fxreel.headless_gl.gl.resources import Resources
from fxreel.headless_gl.pipeline.targets import DeviceImage, Format, HdrImage, Size

COPY = screen_shader("post/copy.frag")
_WRITTEN_BELOW = 100_000  # pixels


class GlImage(Resources):
    def __init__(self, gl: moderngl.Context, size: Size, format: Format = "rgba") -> None:
        super().__init__(gl)
        self.size, self._is_depth = size, format == "depth"
        self._is_writable = format == "rgba" and is_software(gl)
        if self._is_depth:
            self.texture = self.own(gl.depth_texture(size))
            self.texture.filter, self.texture.compare_func = (moderngl.NEAREST,) * 2, ""
            self.framebuffer = self.own(gl.framebuffer(depth_attachment=self.texture))
            return
        # Half floats are no faster on llvmpipe, and lose faint sprites that are added to bright.
        self.texture = self.own(gl.texture(size, 4, dtype="f4"))
        self.texture.repeat_x = self.texture.repeat_y = False
        depth = self.own(gl.depth_renderbuffer(size)) if format == "rgba_and_depth" else None
        self.framebuffer = self.own(gl.framebuffer(self.texture, depth))

    def clear(self, color: tuple[Any, ...] = (0.0, 0.0, 0.0, 0.0), box: Box | None = None) -> None:
        if box is not None and not all(box[2:]):
            return
        if box is not None and box[2] * box[3] < _WRITTEN_BELOW and self._is_writable:
            # A software driver clears a part by drawing, with a shader that it must compile first.
            self.texture.write(np.array(color, np.float32).tobytes() * (box[2] * box[3]), box)
        else:
            self.framebuffer.clear(color=color, viewport=box)

    def copy_from(self, source: DeviceImage) -> None:
        assert isinstance(source, GlImage)
        if self.framebuffer.depth_attachment is None:
            self.gl.copy_framebuffer(self.framebuffer, source.framebuffer)
        else:  # a blit would also want to copy the depth
            self.clear()
            draw(self.framebuffer, COPY, {"source": source.texture})

    def upload(self, pixels: HdrImage, box: Box) -> None:
        left, top, width, height = box
        self.texture.write(
            np.ascontiguousarray(pixels[top : top + height, left : left + width]), box
        )

    def download(self, pixels: HdrImage, box: Box) -> None:
        left, top, width, height = box
        part = pixels[top : top + height, left : left + width]
        tight = part if part.flags.c_contiguous else np.empty(part.shape, np.float32)
        components, attachment = (1, -1) if self._is_depth else (4, 0)
        self.framebuffer.read_into(tight, box, components, attachment, dtype="f4")
        if tight is not part:
            part[:] = tight
