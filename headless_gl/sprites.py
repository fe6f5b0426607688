"""Turns an emitter's particles into the vertex attributes of sprite.vert."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fxreel.effects import textures
from fxreel.effects.schema.material import Flipbook, Layer, Material
from fxreel.headless_gl.blending import MODES
from fxreel.headless_gl.facing import sprite_axes
from fxreel.headless_gl.images import SOLID, Palette, Source
from fxreel.headless_gl.shot import Shot
from fxreel.headless_gl.view import View
from fxreel.sim.appearance import Look
from fxreel.sim.exact import Floats, Rows, length
from fxreel.sim.snapshot import EmitterSnapshot

Attribute = NDArray[np.float32]  # (n, components), or (1, components) if all sprites share it


def pack(*components: ArrayLike) -> Attribute:
    shape = np.broadcast_shapes((1,), *map(np.shape, components))
    packed = np.empty((*shape, len(components)), np.float32)
    for index, component in enumerate(components):
        packed[..., index] = component
    return packed


# What a sprite without a feature gives to a draw in which others have it.
_NEUTRAL = {
    "cells": pack(0, 0, 0, 0),
    "grid": pack(1, 1, 0),
    "layer_sources": pack(SOLID, SOLID, SOLID, SOLID),
    "erosion": pack(0, 1),
} | {f"layer_{index}": pack(1, 1, 0, 0) for index in range(4)}


@dataclass(frozen=True)
class Sprites:
    attributes: dict[str, Attribute]
    features: set[str]  # what the shaders must be able to do
    pixels: Attribute  # (n, 2): how long each axis appears, or 0 if it is out of range

    def __len__(self) -> int:
        return len(self.pixels)

    def reordered(self, rows: Rows) -> "Sprites":
        attributes = self.attributes.items()
        moved = {name: a.take(rows, axis=0) for name, a in attributes if len(a) == len(self)}
        return Sprites(self.attributes | moved, self.features, self.pixels.take(rows, axis=0))

    @staticmethod
    def joined(parts: Sequence["Sprites"]) -> "Sprites":
        if len(parts) == 1:
            return parts[0]

        def join(name: str) -> Attribute:
            arrays = [part.attributes[name] for part in parts]
            if all(array is arrays[0] for array in arrays):
                return arrays[0]
            sized = zip(arrays, map(len, parts), strict=True)
            return np.concatenate([a if len(a) == n else a.repeat(n, axis=0) for a, n in sized])

        return Sprites(
            {name: join(name) for name in parts[0].attributes},
            set().union(*(part.features for part in parts)),
            np.concatenate([part.pixels for part in parts]),
        )


def _color_source(texture: textures.Texture, material: Material) -> Source:
    is_file = texture is not textures.BUILT_IN.get(texture.name)
    return Source(
        texture, "premultiplied" if material.blend == "premultiplied" and is_file else "straight"
    )


def _base_sources(material: Material) -> list[Source]:
    if material.layers:
        return [Source(material.mask or textures.BUILT_IN["square"], "mask")]
    return [_color_source(texture, material) for texture in material.textures]


def _layer_sources(material: Material) -> list[Source]:
    return [_color_source(layer.texture, material) for layer in material.layers]


def sources_of(material: Material) -> list[Source]:
    return _base_sources(material) + _layer_sources(material)


def sprites_of(
    material: Material, particles: EmitterSnapshot, shot: Shot, palette: Palette
) -> Sprites:
    view, look = shot.view, particles.look
    center = view.points(particles.position)
    scale = view.pixels_per_unit(center[2])
    width = shown_width(material, look.size, center, scale, view)
    across, up = sprite_axes(material, particles, view, center, width)

    bases = np.array([palette.number(source) for source in _base_sources(material)])
    base = bases[look.dice.below("material.texture", len(bases))] if len(bases) > 1 else bases
    intensity = np.maximum(look.now(material.intensity, "material.intensity")[0], 0)
    gain = np.prod([layer.gain for layer in material.layers])
    attributes = _NEUTRAL | {
        "center": pack(*center, width),
        "color": pack(*look.color),
        "axis_x": pack(*across),
        "axis_y": pack(*up),
        "look": pack(intensity, MODES[material.blend], base, gain),
        "scene": pack(material.soft, material.lit, material.distortion),
    }

    features = {"LIT"} if material.lit else set()
    if shot.sweep is not None:
        attributes["motion"] = pack(*shot.sweep.motion(particles))
        features.add("SMEAR")
    if view.bokeh[0]:
        features |= {"DEFOCUS", "SMALL"}
    if material.facing != "camera" or (across[0] != 1).any() or (up[1] != 1).any():
        features.add("TURNED")
    if material.facing in ("upright", "fixed"):
        features.add("TILTED")
    if material.flipbook is not None:
        attributes |= _flipbook(material.flipbook, look)
        features |= {"FLIPBOOK", "FLIPBOOK_BLEND"} if material.flipbook.blend else {"FLIPBOOK"}
    if material.layers:
        attributes |= _layers(material, look, palette)
        features |= {f"LAYER_{index}" for index in range(len(material.layers))}
    if material.erosion is not None:
        amount = look.over_life(material.erosion, "material.erosion")[0]
        attributes["erosion"] = pack(amount, material.erosion_softness)
        features.add("EROSION")

    pixels = width * scale * (center[2] >= view.near)
    return Sprites(attributes, features, pack(pixels * length(across), pixels * length(up)))


def shown_width(
    material: Material, size: Floats, center: Floats, scale: Floats, view: View
) -> Floats:
    """Return the width in world units that appears as large as the material asks."""
    if material.attenuation is None and material.pixel_size is None:
        return size
    if material.attenuation is None:
        pixels = size * scale
    else:
        (a, b, c), d = material.attenuation, length(center)
        pixels = (
            view.frame_height * view.zoom * size / np.sqrt(np.maximum(a + b * d + c * d * d, 1e-18))
        )
    if material.pixel_size is not None:
        pixels = (
            np.clip(pixels / view.zoom, material.pixel_size.min, material.pixel_size.max)
            * view.zoom
        )
    return pixels / scale


def _flipbook(flipbook: Flipbook, look: Look) -> dict[str, Attribute]:
    columns, rows = flipbook.grid
    frames = flipbook.frames or columns * rows
    playing = (
        look.life * flipbook.cycles * frames if flipbook.fps is None else look.age * flipbook.fps
    )
    frame = np.floor(playing + 1e-6)
    following = frame + 1
    if flipbook.fps is None:  # a life ends on the last frame; it does not fade back to the first
        following = np.minimum(following, np.ceil(flipbook.cycles * frames) - 1)
        frame = np.minimum(frame, following)
    start = look.dice.below("material.flipbook", frames) if flipbook.random_start else 0
    row, col = np.divmod((frame + start) % frames, columns)
    next_row, next_col = np.divmod((following + start) % frames, columns)
    share = np.clip(playing - frame, 0, 1) if flipbook.blend else 0
    return {"cells": pack(col, row, next_col, next_row), "grid": pack(columns, rows, share)}


def _layers(material: Material, look: Look, palette: Palette) -> dict[str, Attribute]:
    numbers = [palette.number(source) for source in _layer_sources(material)]
    attributes = {"layer_sources": pack(*numbers, *[SOLID] * (4 - len(numbers)))}
    for index, layer in enumerate(material.layers):
        tiling, offset = layer_placing(layer, f"material.layers.{index}", look)
        attributes[f"layer_{index}"] = pack(*tiling, *offset)
    return attributes


def layer_placing(layer: Layer, name: str, look: Look) -> tuple[Floats, Floats]:
    """Return a layer's tiling and offset for each particle."""
    offset = look.now(layer.offset, f"{name}.offset")
    offset = offset + look.at_birth(layer.scroll, f"{name}.scroll") * look.age
    if layer.random_offset:
        offset = offset + look.dice.uniforms(f"{name}.random_offset", 2)
    return look.now(layer.tiling, f"{name}.tiling"), offset % 1
