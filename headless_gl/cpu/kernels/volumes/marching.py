"""Marches rays through a lit volume, 4x4 pixels at a time, from front to back."""

from typing import Any, NamedTuple

from fxreel.core.simd.cells import sample
from fxreel.core.simd.functions import (
    absolute,
    any_lane,
    dot,
    exp2,
    floor,
    fract,
    length,
    limit,
    maximum,
    minimum,
    saturate,
    total,
    vec,
    where,
)
from fxreel.core.simd.memory import address_of, blend_block, block_pixels, gather_texels, load_block
from fxreel.core.simd.tracing import f32x16, inline, vec2, vec3, vec4, vec8
from fxreel.headless_gl.cpu.kernels.camera import Camera, linear_to_srgb, unproject
from fxreel.headless_gl.cpu.kernels.volumes.lighting import BRICK, LOG2_E, transformed

NOISE_SIDE = 32
_NOISE_TEXELS_A_CELL = 1.5
_OPAQUE = 0.003  # the transmittance at which a ray ends


class Volume(NamedTuple):
    lit: Any  # scattered light and smoke; heat
    size: tuple[int, int, int]
    low: tuple[float, ...]  # of its region
    clearance: Any  # for each brick: how many cells round it are surely empty
    bricks: tuple[int, int, int]
    offsets: Any
    half: tuple[int, int, int]
    noise: Any
    detail: tuple[float, float]  # the strength of each set of texture coordinates
    glow: Any
    glow_entries: float
    to_cells: tuple[tuple[float, ...], ...]
    cell: float
    step: float  # in depth
    glow_is_opacity: bool  # as in a pass, where fire has values to show


@inline
def _noise(v: Volume, at: vec3) -> vec4:
    wrapped = fract(at * (_NOISE_TEXELS_A_CELL / NOISE_SIDE)) * NOISE_SIDE
    return sample(v.noise, (NOISE_SIDE - 1, NOISE_SIDE - 1, NOISE_SIDE - 1), wrapped).lo


@inline
def _medium(v: Volume, at: vec3) -> vec8:
    """Noise displaces where the grid is read, and thickens or thins the smoke."""
    if not (v.detail[0] or v.detail[1]):
        return sample(v.lit, v.size, at)
    offsets, place = (
        sample(v.offsets, v.half, limit(at * 0.5 + 0.25, 1, vec(v.half))),
        at + vec(v.low),
    )
    noise = (
        _noise(v, place + offsets.xyz) * v.detail[0]
        + _noise(v, place + offsets.hi.xyz + 7.3) * v.detail[1]
    )
    found = sample(v.lit, v.size, at + noise.xyz)
    return vec(found.xyz, found.w * limit(1 + noise.w, 0.1, 1.9), found.hi)


@inline
def _span(v: Volume, origin: vec3, direction: vec3) -> vec2:
    """Return the depths between which each ray is inside the grid."""
    inverse = 1 / where(absolute(direction) > 1e-12, direction, 1e-12)
    low, high = (0.0 - origin) * inverse, (vec(v.size) + 1 - origin) * inverse
    enters, leaves = minimum(low, high), maximum(low, high)
    return vec(
        maximum(maximum(enters.x, enters.y), enters.z),
        minimum(minimum(leaves.x, leaves.y), leaves.z),
    )


@inline
def _clearance(v: Volume, at: vec3) -> f32x16:
    brick = floor(limit((at - 0.5) * (1 / BRICK), 0, vec(v.bricks) - 1))
    return gather_texels(
        address_of(v.clearance), v.bricks[0], vec(brick.x, brick.y + brick.z * v.bricks[1])
    ).x


@inline
def _marched(
    camera: Camera, v: Volume, pixel: vec2, depths: Any, scene: vec4, is_occluded: bool
) -> vec4:
    start, ahead = unproject(camera, pixel, vec(0.0)), unproject(camera, pixel, vec(1.0))
    origin = transformed(v.to_cells, start)
    direction = transformed(v.to_cells, ahead) - origin
    span, cells_a_step = _span(v, origin, direction), length(direction) * v.step
    first, last = maximum(span.x, depths[0]), minimum(span.y, depths[1])
    if is_occluded:
        last = minimum(last, maximum(maximum(scene.x, scene.y), maximum(scene.z, scene.w)) + v.step)
    # A phase for each pixel (R2) turns slices into a fine grain. All slabs share it.
    phase = fract(
        dot(pixel - vec(camera.width // 2, camera.height // 2), vec(0.7548777, 0.5698403))
    )
    number = -floor(phase - first * (1 / v.step))
    clip, stride = vec(camera.clip_plane), cells_a_step * v.cell
    height, climb = dot(clip, vec(start, 1.0)), dot(clip.xyz, ahead - start)
    color, passing = vec(0.0, 0.0, 0.0, 0.0), vec(1.0)
    for _ in range(8 * (v.size[0] + v.size[1] + v.size[2])):
        depth = (number + phase) * v.step
        is_active = (depth < last) & (passing > _OPAQUE)
        if not any_lane(is_active):
            break
        at = origin + direction * depth
        clear = _clearance(v, at)
        number += maximum(floor(clear / cells_a_step), 1)
        if not any_lane(is_active & (clear < 0)):
            continue
        medium = _medium(v, at)
        weight = where(is_active & (clear < 0) & (height + climb * depth >= 0), stride, 0.0)
        thickness = medium.w * weight
        entry = floor(limit(medium.hi.x * v.glow_entries + 0.5, 0, len(v.glow) - 1))
        glow = gather_texels(address_of(v.glow), 0, vec(entry, 0.0)).rgb
        if v.glow_is_opacity:
            thickness += maximum(maximum(glow.r, glow.g), glow.b) * (weight + thickness)
            glow *= 0.0
        kept = exp2(thickness * -LOG2_E)
        # Within the step, its own smoke hides part of what it sends on (Hillaire 2015).
        reaching = (
            where(thickness > 0.01, (1 - kept) / maximum(thickness, 0.01), 1 - 0.5 * thickness)
            * passing
        )
        if is_occluded:
            reaching *= total(saturate((scene - depth) * (1 / v.step) + 0.5)) * 0.25
        color += vec(medium.xyz * thickness + glow * (weight + thickness), thickness) * reaching
        passing *= kept
    return color


def march(
    camera: Camera, v: Volume, depths: Any, box: Any, rows: Any, scene_depths: Any, pixels: Any
) -> None:
    stride, is_occluded = pixels.shape[1], len(scene_depths) > 0
    for y in range(rows[0], rows[1], 4):
        for x in range(box[0] & -4, box[0] + box[2], 4):
            scene = (
                load_block(scene_depths, y * stride + x, stride)
                if is_occluded
                else vec(0.0, 0.0, 0.0, 0.0)
            )
            color = _marched(
                camera, v, block_pixels((x + 0.5, y + 0.5)), depths, scene, is_occluded
            )
            if not any_lane(total(absolute(color)) > 0):
                continue
            color = vec(minimum(color.rgb, 1e6), minimum(color.a, 1))
            if not camera.linear:  # smoke keeps its colour, and fire its light over black
                covered = (
                    saturate(maximum(color.a, maximum(maximum(color.r, color.g), color.b))) + 1e-9
                )
                color = vec(linear_to_srgb(color.rgb / covered) * covered, color.a)
            blend_block(pixels, y * stride + x, stride, color)
