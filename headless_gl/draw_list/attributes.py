"""The attributes of a sprite. The shader's inputs and both back ends' layouts come from here."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

# Each vertex attribute's components, with the value that a sprite without the feature has.
# Positions and axes are in view space. A texture of -1 is plain white.
SPRITE_ATTRIBUTES: dict[str, dict[str, float]] = {
    "center": {"x": 0, "y": 0, "z": 0, "width": 0},
    "right": {"right_x": 1, "right_y": 0, "right_z": 0},  # for a width of 1
    "up": {"up_x": 0, "up_y": 1, "up_z": 0},
    "color": {"red": 1, "green": 1, "blue": 1, "alpha": 1},  # sRGB
    "material": {"intensity": 1, "blend_mode": 0, "texture": -1, "layer_gain": 1},
    "scene": {"soft": 0, "lit": 0, "distortion": 0, "emission_scale": 0},
    "fades": {"frame_blend": 0, "is_cell": 0, "erosion_amount": 0, "erosion_softness": 1},
    "cells": {"column": 0, "row": 0, "next_column": 0, "next_row": 0},
    # Its texture or -1; whether its alpha replaces the texture's; whether steps are smoothed.
    "gradient_map": {"ramp": -1, "ramp_replaces": 0, "ramp_smoothing": 0},
    "layer_textures": {f"layer_{n}_texture": -1 for n in range(4)},
    **{
        f"layer_{n}": {
            f"layer_{n}_{name}": default
            for name, default in (("scale_u", 1), ("scale_v", 1), ("shift_u", 0), ("shift_v", 0))
        }
        for n in range(4)
    },
    # Pixels during one sample of motion blur; and a flipbook's other sheets.
    "motion": {"motion_x": 0, "motion_y": 0, "vector_texture": -1, "six_way_texture": -1},
    # In a pass: pixels moved, and the growth and turn of an offset; or the light that arrives.
    "data": {"data_x": 0, "data_y": 0, "data_z": 0, "data_w": 0},
}

DEFAULTS = {
    name: np.full(1, float(default))
    for components in SPRITE_ATTRIBUTES.values()
    for name, default in components.items()
}

# By component: each of length n, or 1 if all sprites share it.
Columns = dict[str, NDArray[np.float64]]
Packed = NDArray[np.float32]  # (n, components), or (1, components)


def columns(**values: ArrayLike) -> Columns:
    return {name: np.atleast_1d(np.asarray(value, np.float64)) for name, value in values.items()}


def attribute(name: str, *components: ArrayLike) -> Columns:
    """Return the columns of one whole attribute."""
    return columns(**dict(zip(SPRITE_ATTRIBUTES[name], components, strict=True)))


def pack(*components: ArrayLike) -> Packed:
    """Interleave columns, as a vertex buffer holds them."""
    shape = np.broadcast(*components).shape or (1,)
    packed = np.empty((*shape, len(components)), np.float32)
    for index, component in enumerate(components):
        packed[..., index] = component
    return packed
