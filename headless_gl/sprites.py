"""Turns an emitter's particles into the vertex attributes of sprite.vert."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fxreel.core.exact import Floats, Indices, length
from fxreel.effects import textures
from fxreel.effects.schema.material import Flipbook, Layer, Material
from fxreel.headless_gl.blending import MODES
from fxreel.headless_gl.facing import sprite_axes
from fxreel.headless_gl.images import SOLID, Palette, Source
from fxreel.headless_gl.shot import Shot
from fxreel.headless_gl.view import View
from fxreel.sim.appearance import Appearance
from fxreel.sim.snapshot import EmitterSnapshot

Attribute = NDArray[np.float32]  # (n, components), or (1, components) if all sprites share it
Components = tuple[Floats, ...]  # each of length n, or 1 if all sprites share it


def pack(*components: ArrayLike) -> Attribute:
    shape = np.broadcast(*components).shape or (1,)
    packed = np.empty((*shape, len(components)), np.float32)
    for index, component in enumerate(components):
        packed[..., index] = component
    return packed


def _rows(*components: ArrayLike) -> Components:
    return tuple(np.atleast_1d(np.asarray(component, np.float64)) for component in components)


# What a sprite without a feature gives to a draw in which others have it.
_NEUTRAL = {
    "cells": _rows(0, 0, 0, 0),
    "grid": _rows(1, 1, 0),
    "layer_sources": _rows(SOLID, SOLID, SOLID, SOLID),
    "erosion": _rows(0, 1),
} | {f"layer_{index}": _rows(1, 1, 0, 0) for index in range(4)}


@dataclass(frozen=True)
class Sprites:
    values: dict[str, Components]  # by the names of sprite.vert's attributes
    features: set[str]  # what the shaders must be able to do
    view: View

    def __len__(self) -> int:
        return len(self.depth)

    @property
    def depth(self) -> Floats:
        return self.values["center"][2]

    @cached_property
    def attributes(self) -> dict[str, Attribute]:
        return {name: pack(*components) for name, components in self.values.items()}

    @cached_property
    def pixels(self) -> Attribute:
        """(n, 2): how long each axis appears, or 0 if it is out of range."""
        scale = self.view.pixels_per_unit(self.depth) * (self.depth >= self.view.near)
        width = self.values["center"][3] * scale
        axes = (self.values[name] for name in ("axis_x", "axis_y"))
        return pack(*(width * np.sqrt(x * x + y * y + z * z) for x, y, z in axes))

    def picked(self, rows: Indices) -> "Sprites":
        values = {
            name: tuple(row if len(row) < len(self) else row.take(rows) for row in components)
            for name, components in self.values.items()
        }
        return Sprites(values, self.features, self.view)

    @staticmethod
    def joined(parts: Sequence["Sprites"]) -> "Sprites":
        if len(parts) == 1:
            return parts[0]

        def join(name: str, *rows: Floats) -> Floats:
            if name != "center" and all(len(row) == 1 and row[0] == rows[0][0] for row in rows):
                return rows[0]
            return np.concatenate([*map(np.broadcast_to, rows, map(len, parts))])

        values = {
            name: tuple(map(partial(join, name), *(part.values[name] for part in parts)))
            for name in parts[0].values
        }
        return Sprites(values, set().union(*(part.features for part in parts)), parts[0].view)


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
    view, appearance = shot.view, particles.appearance
    center = view.points(particles.position)
    width = shown_width(material, appearance.size, center, view)
    across, up = sprite_axes(material, particles, view, center, width)

    bases = np.array([palette.number(source) for source in _base_sources(material)])
    base = bases[appearance.rng.below("material.texture", len(bases))] if len(bases) > 1 else bases
    intensity = np.maximum(appearance.now(material.intensity, "material.intensity")[0], 0)
    gain = np.prod([layer.gain for layer in material.layers])
    attributes = _NEUTRAL | {
        "center": _rows(*center, width),
        "color": _rows(*appearance.color),
        "axis_x": _rows(*across),
        "axis_y": _rows(*up),
        "look": _rows(intensity, MODES[material.blend], base, gain),
        "scene": _rows(material.soft, material.lit, material.distortion),
    }

    features = {"LIT"} if material.lit else set()
    if shot.sweep is not None:
        attributes["motion"] = _rows(*shot.sweep.motion(particles))
        features.add("SMEAR")
    if view.bokeh[0]:
        features |= {"DEFOCUS", "SMALL"}
    if material.facing != "camera" or (across[0] != 1).any() or (up[1] != 1).any():
        features.add("TURNED")
    if material.facing in ("upright", "fixed"):
        features.add("TILTED")
    if material.flipbook is not None:
        attributes |= _flipbook(material.flipbook, appearance)
        features |= (
            {"FLIPBOOK", "FLIPBOOK_BLEND"} if material.flipbook.interpolate else {"FLIPBOOK"}
        )
    if material.layers:
        attributes |= _layers(material, appearance, palette)
        features |= {f"LAYER_{index}" for index in range(len(material.layers))}
        if any(layer.texture.computed for layer in material.layers):
            features.add("COMPUTED_LAYER")
    if material.erosion is not None:
        amount = appearance.now(material.erosion, "material.erosion")[0]
        attributes["erosion"] = _rows(amount, material.erosion_softness)
        features.add("EROSION")

    return Sprites(attributes, features, view)


def shown_width(material: Material, size: Floats, center: Floats, view: View) -> Floats:
    """Return the width in world units that appears as large as the material asks."""
    if material.attenuation is None and material.pixel_size is None:
        return size
    scale = view.pixels_per_unit(center[2])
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


def _flipbook(flipbook: Flipbook, appearance: Appearance) -> dict[str, Components]:
    columns, rows = flipbook.grid
    frames = flipbook.frames or columns * rows
    playing = (
        appearance.life * flipbook.cycles * frames
        if flipbook.fps is None
        else appearance.age * flipbook.fps
    )
    frame = np.floor(playing + 1e-6)
    following = frame + 1
    if flipbook.fps is None:  # a life ends on the last frame; it does not fade back to the first
        following = np.minimum(following, np.ceil(flipbook.cycles * frames) - 1)
        frame = np.minimum(frame, following)
    start = appearance.rng.below("material.flipbook", frames) if flipbook.random_start else 0
    row, col = np.divmod((frame + start) % frames, columns)
    next_row, next_col = np.divmod((following + start) % frames, columns)
    share = np.clip(playing - frame, 0, 1) if flipbook.interpolate else 0
    return {"cells": _rows(col, row, next_col, next_row), "grid": _rows(columns, rows, share)}


def _layers(material: Material, appearance: Appearance, palette: Palette) -> dict[str, Components]:
    numbers = [palette.number(source) for source in _layer_sources(material)]
    attributes = {"layer_sources": _rows(*numbers, *[SOLID] * (4 - len(numbers)))}
    for index, layer in enumerate(material.layers):
        tiling, offset = layer_placing(layer, f"material.layers.{index}", appearance)
        attributes[f"layer_{index}"] = _rows(*tiling, *offset)
    return attributes


def layer_placing(layer: Layer, name: str, appearance: Appearance) -> tuple[Floats, Floats]:
    """Return a layer's tiling and offset for each particle."""
    offset = appearance.now(layer.offset, f"{name}.offset")
    offset = offset + appearance.at_birth(layer.scroll, f"{name}.scroll") * appearance.age
    if layer.random_offset:
        offset = offset + appearance.rng.uniforms(f"{name}.random_offset", 2)
    return appearance.now(layer.tiling, f"{name}.tiling"), offset % 1
