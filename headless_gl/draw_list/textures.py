"""The textures of one batch: its images in one array, and a number for each texture."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from fxreel.effects.textures import BUILT_IN, COMPUTED, MAX_SIDE, Pixels, Texture
from fxreel.headless_gl.draw_list.color import srgb_to_linear
from fxreel.headless_gl.draw_list.features import Feature, union

MAX_TEXELS = 32 << 20  # in one array: 512 MB

# Numbers below zero are procedural shapes. The shaders rely on `square` being next to the images.
SHAPES = {name: -1.0 - n for n, name in enumerate(sorted(COMPUTED, key=lambda s: s != "square"))}
WHITE = SHAPES["square"]

AlphaMode = Literal["straight", "premultiplied", "opaque", "mask"]


@dataclass(frozen=True)
class TextureUse:
    """A texture, and how its texels are to be read."""

    texture: Texture
    alpha_mode: AlphaMode = "straight"


def premultiplied(pixels: Pixels, linear: bool, alpha_mode: AlphaMode = "straight") -> Pixels:
    """Return texels in the working space. Premultiplied, they filter without dark fringes."""
    color, alpha = pixels[..., :3], pixels[..., 3:]
    if alpha_mode == "mask":
        return np.repeat(alpha * color.mean(axis=-1, keepdims=True), 4, axis=-1)
    weight = alpha = np.ones_like(alpha) if alpha_mode == "opaque" else alpha
    if alpha_mode == "premultiplied":
        weight = np.maximum(alpha, color.max(axis=-1, keepdims=True))
        color = color / np.maximum(weight, np.float32(1e-9))
    return np.concatenate([(srgb_to_linear(color) if linear else color) * weight, alpha], axis=-1)


def _texels(use: TextureUse, linear: bool) -> Pixels:
    pixels = use.texture.pixels()
    if not (linear and use.texture.is_render and use.alpha_mode != "mask"):
        return premultiplied(pixels, linear, use.alpha_mode)
    over_black = premultiplied(pixels, False, use.alpha_mode)
    over_black[..., :3] = srgb_to_linear(over_black[..., :3])
    return over_black


_built_in_texels = cache(_texels)  # they are few, and the editor needs them after every edit


def resized(texels: Pixels, size: tuple[int, int]) -> Pixels:
    if texels.shape[1::-1] == size:
        return texels
    from PIL import Image

    channels = (Image.fromarray(texels[..., channel]) for channel in range(4))
    return np.dstack([np.asarray(c.resize(size, Image.Resampling.BILINEAR)) for c in channels])


class TextureSet:
    def __init__(self, uses: Iterable[TextureUse], linear: bool) -> None:
        distinct = list(dict.fromkeys(uses))
        images = [use for use in distinct if not use.texture.computed]
        shapes = {use.texture.name for use in distinct if use.texture.computed}
        self._numbers = {use: float(number) for number, use in enumerate(images)}
        self.features = (
            union(Feature[name.upper()] for name in shapes - {"square"})
            | Feature.IMAGES.when(images)
            | Feature.SQUARE_EDGES.when(images or "square" in shapes)
            | Feature.MIXED_SOURCES.when(images or len(shapes) != 1)
        )
        layers = [
            (_built_in_texels if image.texture in BUILT_IN.values() else _texels)(image, linear)
            for image in images
        ] or [np.zeros((1, 1, 4), np.float32)]
        width, height = (min(max(a.shape[axis] for a in layers), MAX_SIDE) for axis in (1, 0))
        while width * height * len(layers) > MAX_TEXELS:
            width, height = (width + 1) // 2, (height + 1) // 2
        self.size = width, height
        self.texels = np.stack([resized(layer, self.size) for layer in layers], dtype=np.float32)

    def number(self, use: TextureUse) -> float:
        """Return what shaders and kernels call this texture."""
        return SHAPES[use.texture.name] if use.texture.computed else self._numbers[use]
