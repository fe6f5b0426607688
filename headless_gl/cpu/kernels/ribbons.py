"""The counterpart of ribbon.vert and ribbon.frag."""

from typing import Any, NamedTuple

import numpy as np

from fxreel.core.simd.functions import (
    absolute,
    any_lane,
    limit,
    maximum,
    minimum,
    mix,
    saturate,
    sqrt,
    vec,
    where,
)
from fxreel.core.simd.memory import (
    blend_block,
    block_pixels,
    load_block,
    load_floats,
    multiply_block,
)
from fxreel.core.simd.tracing import f32x16, inline, unaliased, vec2, vec4
from fxreel.headless_gl.cpu.kernels.binning import Bins
from fxreel.headless_gl.cpu.kernels.camera import Camera, soft_visibility, unproject
from fxreel.headless_gl.cpu.kernels.sampling import quartic_falloff, ramp_color, sample_tiled
from fxreel.headless_gl.cpu.kernels.texels import LEVEL
from fxreel.headless_gl.cpu.kernels.triangles import (
    Triangles,
    is_inside,
    local_edges,
    nearness_of,
    plane_rows,
    set_up,
    store_planes,
    with_position,
)

TILE = 128, 16
# A vertex's attributes, after those of triangles.py.
ACROSS, ALONG, EROSION, COLOR, TO_ENDS, OVERLAP = 4, 6, 7, 8, 12, 14


class Material(NamedTuple):
    is_textured: bool
    sources: Any  # its texture, and then its layers'
    layer_count: int
    layer_transforms: Any
    layer_gain: float
    erosion_softness: float  # 0 without erosion
    ramp: tuple[float, float, float]
    soft: float
    multiplies: bool
    levels: Any


def set_up_ribbons(
    camera: Camera, positions: Any, attributes: Any, indices: Any, span: Any, out: Triangles
) -> None:
    for index in range(span[0], span[1]):
        i, j, k = indices[3 * index], indices[3 * index + 1], indices[3 * index + 2]
        a = positions[i, 0], positions[i, 1], positions[i, 2]
        b = positions[j, 0], positions[j, 1], positions[j, 2]
        c = positions[k, 0], positions[k, 1], positions[k, 2]
        shows, weights = set_up(camera, a, b, c, out, index, 0.0)
        if shows:
            p = with_position(camera, load_floats(attributes, 16 * i), a)
            q = with_position(camera, load_floats(attributes, 16 * j), b)
            r = with_position(camera, load_floats(attributes, 16 * k), c)
            store_planes(out, index, weights, p, q, r)


@inline
def _at(plane: Any, offset: vec2) -> vec4:
    return plane[0] + plane[1] * offset.x + plane[2] * offset.y


@inline
def _uv_rate(plane: Any, shape: vec4, w: Any, w_rate: vec2) -> vec2:
    """`shape` is the attributes from ACROSS on, over w, and `plane` is theirs."""
    inverse = 1 / maximum(shape.y, 1e-12)
    across, along = shape.x * inverse, shape.z * w
    u_rates = (vec(plane[1].x, plane[2].x) - vec(plane[1].y, plane[2].y) * across) * (0.5 * inverse)
    v_rates = vec(plane[1].z, plane[2].z) * w + w_rate * along
    dx, dy = vec(u_rates.x, v_rates.x), vec(u_rates.y, v_rates.y)
    return maximum(sqrt(dx * dx + dy * dy), 1e-6)


@inline
def _textured(material: Material, strip: int, band: f32x16, uv: vec2, rate: vec2) -> vec4:
    """Return its texture, or else the soft band, times its layers."""
    gain, transforms = material.layer_gain, material.layer_transforms
    base, layers = vec(band, band, band, band), vec(gain, gain, gain, gain)
    for index in range(0 if material.is_textured else 1, material.layer_count + 1):
        source, first = material.sources[index], 4 * index - 4
        if index:
            scale = vec(transforms[strip, first], transforms[strip, first + 1])
            at = uv * scale + vec(transforms[strip, first + 2], transforms[strip, first + 3])
        else:
            inset = 0.5 / max(
                material.levels[int(source), 0, LEVEL.width] if source >= 0 else 1.0, 64.0
            )
            at, scale = vec(limit(uv.x, inset, 1 - inset), uv.y), vec(1.0, 1.0)
        texel = sample_tiled(material.levels, source, at, rate * absolute(scale), None, None)
        base, layers = (base, layers * texel) if index else (texel, layers)
    return base * vec(layers.rgb * gain, layers.a) * (1 / maximum(layers.a, 1))


@inline
def _shaded(
    camera: Camera,
    material: Material,
    strip: Any,
    plane: Any,
    shape: vec4,
    overlap: vec2,
    w: Any,
    w_rate: vec2,
) -> vec4:
    across = shape.x / maximum(shape.y, 1e-12)
    band, weight, rate = quartic_falloff(across * across), vec(1.0), vec(1.0, 1.0)
    texel, (ramp, replaces, is_smooth) = vec(band, band, band, band), material.ramp
    if material.is_textured or material.layer_count or ramp >= 0:
        rate = _uv_rate(plane, shape, w, w_rate)
        texel = _textured(material, strip, band, vec(across * 0.5 + 0.5, 1 - shape.z * w), rate)
    if material.is_textured and not camera.aliased:
        weight = saturate((1 - absolute(across)) * 0.5 / rate.x)
    if any_lane(overlap.y > 0):
        if material.is_textured:
            covered = saturate((1 - absolute(overlap.x)) * 0.5 / rate.x)
        else:
            covered = minimum(quartic_falloff(overlap.x * overlap.x) / maximum(band, 1e-6), 1)
        weight *= 1 - covered * saturate(overlap.y)
    if material.erosion_softness:
        threshold = shape.w * w * (1 + material.erosion_softness)
        texel *= saturate((texel.a - threshold) * (1 / material.erosion_softness) + 1)
    if ramp >= 0:
        texel = ramp_color(material.levels, ramp, texel.r, 2 * rate.x, is_smooth > 0) * mix(
            texel.a, 1.0, replaces
        )
    return texel * weight


@unaliased
def _draw(
    camera: Camera,
    material: Material,
    indices: Any,
    triangles: Triangles,
    bins: Bins,
    band: int,
    pixels: Any,
    depths: Any,
) -> None:
    (width, height), stride, boxes = TILE, pixels.shape[1], triangles.boxes
    top, columns = band * height, -(-camera.width // width)
    nearest, farthest = nearness_of(camera, camera.near), nearness_of(camera, camera.far)
    for column in range(columns):
        left = column * width
        for entry in range(
            bins.starts[band * columns + column], bins.starts[band * columns + column + 1]
        ):
            index = bins.entries[entry]
            strip = np.int64(indices[3 * index]) % len(material.layer_transforms)
            edges, base = (
                local_edges(triangles.edges, index, left, top),
                plane_rows(triangles.planes, index, 0),
            )
            for y in range(max(boxes[index, 1] & -4, top), min(boxes[index, 3], top + height), 4):
                for x in range(
                    max(boxes[index, 0] & -4, left), min(boxes[index, 2], left + width), 4
                ):
                    pixel = block_pixels((x + 0.5, y + 0.5))
                    offset = pixel - vec(base[1].w, base[2].w)
                    nearness = _at(base, offset).x
                    inside = is_inside(edges, pixel - vec(left, top))
                    inside = inside & (nearness <= nearest) & (nearness >= farthest)
                    if not any_lane(inside):
                        continue
                    depth, rates = nearness_of(camera, nearness), vec(base[1].x, base[2].x)
                    w = depth if camera.perspective else vec(1.0)
                    plane = plane_rows(triangles.planes, index, ACROSS)
                    shape = _at(plane, offset)
                    ends = _at(plane_rows(triangles.planes, index, TO_ENDS), offset) * w
                    weight = saturate(minimum(ends.x, ends.y)) * w
                    if len(depths):
                        slope = (absolute(rates.x) + absolute(rates.y)) * w * w
                        scene = load_block(depths, y * stride + x, stride)
                        weight *= soft_visibility(
                            camera, scene, unproject(camera, pixel, depth), slope, material.soft
                        )
                    color = _at(plane_rows(triangles.planes, index, COLOR), offset) * weight
                    w_rate = rates * w * -camera.perspective
                    color *= _shaded(camera, material, strip, plane, shape, ends.zw, w, w_rate)
                    if material.multiplies:
                        multiply_block(pixels, y * stride + x, stride, where(inside, color, 0.0))
                    else:
                        blend_block(pixels, y * stride + x, stride, where(inside, color, 0.0))


def draw_band(
    camera: Camera,
    material: Material,
    indices: Any,
    triangles: Triangles,
    bins: Bins,
    band: int,
    pixels: Any,
    depths: Any,
) -> None:
    _draw(camera, material, indices, triangles, bins, band, pixels, depths)
