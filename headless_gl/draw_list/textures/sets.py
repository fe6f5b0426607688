"""The textures of one batch: a mip chain for each image, and a number for each texture."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from fxreel.effects.assets.textures import BUILT_IN, Pixels, Texture
from fxreel.headless_gl.draw_list.color import srgb_to_linear
from fxreel.headless_gl.draw_list.features import Feature, union
from fxreel.headless_gl.draw_list.textures.mipmaps import MipLevel, mip_chain, resized
from fxreel.headless_gl.draw_list.textures.shapes import SHAPES

MAX_TEXELS = 36 << 20  # in the largest levels of one batch's images; past it, those are dropped

AlphaMode = Literal[
    "straight",
    "premultiplied",
    "opaque",
    "mask",
    "brightness",
    "running_sum",
    "vectors",
    "lightmaps",
    "raw",  # as it is, for normal maps and users' shaders
    "raw_linear",
]


class TextureUse(Struct, frozen=True):
    """A texture, and how its texels are to be read."""

    texture: Texture
    alpha_mode: AlphaMode = "straight"
    grid: tuple[int, int] = (1, 1)  # of a flipbook
    texture_alpha: str = "auto"
    is_nearest: bool = False
    scale: tuple[float, float] = (1.0, 1.0)  # of vectors
    coverage: Texture | None = None  # of lightmaps: the texture whose alpha they share


def premultiplied(pixels: Pixels, linear: bool, alpha_mode: AlphaMode = "straight") -> Pixels:
    """Return texels in the working space. Premultiplied, they filter without dark fringes."""
    color, alpha = pixels[..., :3], pixels[..., 3:]
    if alpha_mode == "mask":
        return np.repeat(alpha * color.mean(axis=-1, keepdims=True), 4, axis=-1)
    if alpha_mode == "brightness":  # a ramp's input, which is the same in either space
        return np.concatenate([*[alpha * color.mean(axis=-1, keepdims=True)] * 3, alpha], axis=-1)
    if alpha_mode == "running_sum":
        sums = premultiplied(pixels, linear).cumsum(axis=1, dtype=np.float64)
        return np.pad(sums, ((0, 0), (1, 0), (0, 0))).astype(np.float32)
    weight = alpha = np.ones_like(alpha) if alpha_mode == "opaque" else alpha
    if alpha_mode == "premultiplied":
        weight = np.maximum(alpha, color.max(axis=-1, keepdims=True))
        color = color / np.maximum(weight, np.float32(1e-9))
    return np.concatenate([(srgb_to_linear(color) if linear else color) * weight, alpha], axis=-1)


def _raw(pixels: Pixels, use: TextureUse) -> Pixels:
    if use.texture in BUILT_IN.values() and use.texture.name.startswith("noise"):
        return pixels[..., 3:].repeat(4, axis=-1)  # shaders look for noise in red
    if use.alpha_mode == "raw":
        return pixels
    return np.concatenate([srgb_to_linear(pixels[..., :3].clip(0, 1)), pixels[..., 3:]], axis=-1)


def _texels(use: TextureUse, linear: bool) -> Pixels:
    pixels = use.texture.pixels()
    if use.alpha_mode == "vectors":  # in a cell's uv, which has v down
        return (2 * pixels - 1) * np.array([use.scale[0], -use.scale[1], 0, 0], np.float32)
    if use.alpha_mode in ("raw", "raw_linear"):
        return _raw(pixels, use)
    if use.coverage is not None:
        alpha = use.coverage.pixels()[..., 3:]
        pixels = resized(pixels, (alpha.shape[1], alpha.shape[0]))
        return np.concatenate([pixels[..., :3] * alpha, pixels[..., 3:]], axis=-1)
    is_srgb = use.texture.is_render if use.texture_alpha == "auto" else use.texture_alpha == "srgb"
    if not (linear and is_srgb and use.alpha_mode not in ("mask", "brightness")):
        return premultiplied(pixels, linear, use.alpha_mode)
    over_black = premultiplied(pixels, False, use.alpha_mode)
    over_black[..., :3] = srgb_to_linear(over_black[..., :3])
    return over_black


def _mip_chain(use: TextureUse, linear: bool) -> list[MipLevel]:
    chain = mip_chain(_texels(use, linear), use.grid)
    return [replace(chain[0], is_nearest=True)] if use.is_nearest else chain


_built_in_chain = lru_cache(64)(_mip_chain)  # the editor needs them after every edit


class TextureSet:
    def __init__(self, uses: Iterable[TextureUse], linear: bool) -> None:
        distinct = list(dict.fromkeys(uses))
        images = [use for use in distinct if not use.texture.computed]
        shapes = {use.texture.name for use in distinct if use.texture.computed}
        self._numbers = {use: float(number) for number, use in enumerate(images)}
        self.features = (
            union(Feature[name.upper()] for name in shapes - {"square"})
            | Feature.IMAGES.when(images)
            | Feature.NEAREST.when(any(use.is_nearest for use in images))
            | Feature.SQUARE_EDGES.when(images or "square" in shapes)
            | Feature.MIXED_SOURCES.when(images or len(shapes) != 1)
        )
        self.images = [
            (_built_in_chain if use.texture in BUILT_IN.values() else _mip_chain)(use, linear)
            for use in images
        ]
        while (
            sum(sizes := [chain[0].texels.size // 4 * (len(chain) > 1) for chain in self.images])
            > MAX_TEXELS
        ):
            largest = sizes.index(max(sizes))
            self.images[largest] = self.images[largest][1:]

    def number(self, use: TextureUse) -> float:
        """Return what shaders and kernels call this texture."""
        return SHAPES[use.texture.name] if use.texture.computed else self._numbers[use]
