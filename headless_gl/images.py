"""Textures on the GL side: the images of one draw in one array, and numbers for the shaders."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

import moderngl
import numpy as np

from fxreel.effects.textures import BUILT_IN, COMPUTED, LONGEST_SIDE, Pixels, Texture
from fxreel.headless_gl.context import Resources

MOST_TEXELS = 32 << 20  # in one array: 512 MB

# Sources below zero are computed. The shader relies on `square` being next to the images.
SHAPES = {name: -1.0 - n for n, name in enumerate(sorted(COMPUTED, key=lambda s: s != "square"))}
SOLID = SHAPES["square"]

_ENCODED = np.arange(65536) / 65535
_LINEAR = np.where(_ENCODED < 0.04045, _ENCODED / 12.92, ((_ENCODED + 0.055) / 1.055) ** 2.4)


@dataclass(frozen=True)
class Source:
    """A texture and what its texels mean: `straight`, `premultiplied` or `solid`, or a `mask`."""

    texture: Texture
    meaning: str = "straight"


def to_linear(encoded: Any) -> Pixels:
    """Decode sRGB values in 0..1."""
    light: Pixels = _LINEAR[np.rint(np.multiply(encoded, 65535)).astype(np.uint16)]
    return light.astype(np.float32)


def premultiplied(pixels: Pixels, linear: bool, meaning: str = "straight") -> Pixels:
    """Return texels in the working space. Premultiplied, they filter without dark fringes."""
    color, alpha = pixels[..., :3], pixels[..., 3:]
    if meaning == "mask":
        return np.repeat(alpha * color.mean(axis=-1, keepdims=True), 4, axis=-1)
    weight = alpha = np.ones_like(alpha) if meaning == "solid" else alpha
    if meaning == "premultiplied":
        weight = np.maximum(alpha, color.max(axis=-1, keepdims=True))
        color = color / np.maximum(weight, np.float32(1e-9))
    return np.concatenate([(to_linear(color) if linear else color) * weight, alpha], axis=-1)


def _texels(source: Source, linear: bool) -> Pixels:
    pixels = source.texture.pixels()
    if not (linear and source.texture.is_render and source.meaning != "mask"):
        return premultiplied(pixels, linear, source.meaning)
    over_black = premultiplied(pixels, False, source.meaning)
    over_black[..., :3] = to_linear(over_black[..., :3])
    return over_black


_built_in_texels = cache(_texels)  # they are few, and the editor needs them after every edit


def resized(texels: Pixels, size: tuple[int, int]) -> Pixels:
    if texels.shape[1::-1] == size:
        return texels
    from PIL import Image

    channels = (Image.fromarray(texels[..., channel]) for channel in range(4))
    return np.dstack([np.asarray(c.resize(size, Image.Resampling.BILINEAR)) for c in channels])


class Palette:
    """The textures that one draw may use."""

    def __init__(self, resources: Resources, sources: Iterable[Source], linear: bool) -> None:
        distinct = list(dict.fromkeys(sources))
        images = [source for source in distinct if not source.texture.computed]
        shapes = {source.texture.name for source in distinct if source.texture.computed}
        self._layers = {source: float(layer) for layer, source in enumerate(images)}
        self._samplers: list[moderngl.Sampler] = []
        self._size = (1, 1)
        self.texels: Pixels = np.zeros((1, 1, 1, 4), np.float32)  # (images, rows, columns, 4)

        self.features = {f"{name.upper()} ({SHAPES[name]})" for name in shapes | {"square"}}
        if images or "square" in shapes:
            self.features.add("CORNERED")
        if images:
            self.features.add("IMAGES")
            self._upload(resources, images, linear)
        elif len(shapes) == 1:
            self.features.add("ONE_SOURCE")

    def _upload(self, resources: Resources, images: list[Source], linear: bool) -> None:
        layers = [
            (_built_in_texels if image.texture in BUILT_IN.values() else _texels)(image, linear)
            for image in images
        ]
        width, height = (min(max(a.shape[axis] for a in layers), LONGEST_SIDE) for axis in (1, 0))
        while width * height * len(layers) > MOST_TEXELS:
            width, height = (width + 1) // 2, (height + 1) // 2
        self._size = width, height
        self.texels = np.stack([resized(layer, self._size) for layer in layers], dtype=np.float32)
        context = resources.context
        array: Any = resources.own(
            context.texture_array((*self._size, len(layers)), 4, self.texels, dtype="f4")
        )
        array.build_mipmaps()
        for repeat in (False, True):
            sampler = context.sampler(
                repeat_x=repeat,
                repeat_y=repeat,
                filter=(moderngl.LINEAR_MIPMAP_LINEAR, moderngl.LINEAR),
                texture=array,
            )
            self._samplers.append(resources.own(sampler))

    def is_only(self, shape: str) -> bool:
        return {"ONE_SOURCE", f"{shape.upper()} ({SHAPES[shape]})"} <= self.features

    def number(self, source: Source) -> float:
        """Return what the shaders call this texture."""
        return SHAPES[source.texture.name] if source.texture.computed else self._layers[source]

    def bind(self) -> dict[str, Any]:
        """Bind the images and return the uniforms that go with them."""
        # A sampler overrides whatever is bound beside it, so these units are kept for sprites.
        for unit, sampler in enumerate(self._samplers, 2):
            sampler.use(unit)
        return {"clamped": 2, "tiled": 3, "image_size": self._size}
