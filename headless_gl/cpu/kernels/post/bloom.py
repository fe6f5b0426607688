"""The counterparts of bloom_prefilter.frag and bloom_blur.frag."""

import math
from typing import Any

import numpy as np

from fxreel.core.simd.functions import floor, limit, maximum, minimum, vec
from fxreel.core.simd.memory import (
    address_of,
    bilinear,
    block_pixels,
    gather_texels,
    line_pixels,
    load,
    load_block,
    store,
    store_block,
)
from fxreel.headless_gl.cpu.kernels.camera import srgb_to_linear


def prefilter(
    pixels: Any, size: Any, decodes: bool, threshold: float, glow_size: Any, rows: Any, glow: Any
) -> None:
    across, down, stride = size[0] / glow_size[0], size[1] / glow_size[1], pixels.shape[1]
    sums, line = np.empty((stride, 4), np.float32), np.empty((glow.shape[1] + 16, 4), np.float32)
    for row in range(rows[0], min(rows[1], glow_size[1])):
        top, bottom = row * down, min((row + 1) * down, size[1])
        for y in range(int(top), math.ceil(bottom)):
            weight = vec((min(y + 1, bottom) - max(y, top)) / (across * down))
            for x in range(0, stride, 4):
                light = load(pixels, y * stride + x)
                light = (srgb_to_linear(light) if decodes else light) * weight
                store(sums, x, light if y == int(top) else load(sums, x) + light)
        for first in range(0, glow_size[0], 16):
            left, mean = line_pixels(first) * across, vec(0.0, 0.0, 0.0)
            right = minimum(left + across, size[0])
            for step in range(math.ceil(across) + 1):
                column = floor(left) + step
                overlap = maximum(minimum(column + 1, right) - maximum(column, left), 0)
                mean += (
                    gather_texels(address_of(sums), 0, vec(minimum(column, size[0] - 1), 0.0)).rgb
                    * overlap
                )
            peak = maximum(maximum(mean.r, mean.g), mean.b)
            store_block(
                line,
                first,
                4,
                vec(mean * (maximum(peak - threshold, 0) / maximum(peak, 1e-9)), 0.0),
            )
        for x in range(0, glow.shape[1], 4):
            store(glow, row * glow.shape[1] + x, load(line, x))


def blur(
    source: Any, source_size: Any, taps: Any, kept: float, size: Any, rows: Any, target: Any
) -> None:
    """`taps` are offsets in the source's texels, each with its weight."""
    stride, scale = target.shape[1], vec(source_size[0] / size[0], source_size[1] / size[1])
    for y in range(rows[0], rows[1], 4):
        for x in range(0, stride, 4):
            center, light = block_pixels((x + 0.5, y + 0.5)) * scale - 0.5, vec(0.0, 0.0, 0.0)
            if kept:
                light = load_block(target, y * stride + x, stride).rgb * kept
            for tap in range(len(taps)):
                at = limit(center + vec(taps[tap, 0], taps[tap, 1]), 0, vec(source_size) - 1)
                light += bilinear(address_of(source), source.shape[1], at).rgb * taps[tap, 2]
            store_block(target, y * stride + x, stride, vec(light, 0.0))
