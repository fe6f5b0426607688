"""Averages a frame's pictures: over time, over the lens, and down to the frame's size."""

import moderngl

from fxreel.headless_gl.context import Resources, fill


class AveragePass:
    def __init__(self, resources: Resources, size: tuple[int, int], samples: int) -> None:
        self.picture, self._target = resources.layer(size)
        self._samples = samples

    def add(self, picture: moderngl.Texture, is_first: bool) -> None:
        picture.use(0)
        zoom = picture.width // self.picture.width
        over = False if is_first else (moderngl.ONE, moderngl.ONE)
        weight = 1 / (zoom * zoom * self._samples)
        fill(self._target, "average.frag", over=over, layer=0, zoom=zoom, weight=weight)
