"""Draws meshes tile by tile, with 2x2 samples in each pixel.

Plain opaque triangles go through a visibility buffer, so only what shows is shaded. Blended and
alpha-tested ones are shaded forward, in order. A vector of samples is a run of four pixels.
"""

from typing import Any, NamedTuple

import numpy as np

from fxreel.headless_gl.cpu.kernels.binning import Bins
from fxreel.headless_gl.cpu.kernels.camera import FAR_AWAY, Camera
from fxreel.headless_gl.cpu.kernels.lighting import Lights, lights_in_box
from fxreel.headless_gl.cpu.kernels.memory import (
    alpha,
    load,
    load_floats,
    load_repeated,
    mean_of_samples,
    store,
    store_block,
    store_floats,
)
from fxreel.headless_gl.cpu.kernels.mesh_setup import HAS_BACK, HAS_FRONT, PER_SAMPLE
from fxreel.headless_gl.cpu.kernels.mesh_shading import MATERIAL, shade
from fxreel.headless_gl.cpu.kernels.simd import (
    absolute,
    all_lanes,
    any_lane,
    bits_of,
    floor,
    get_lane,
    lane_constant,
    lowest_bit,
    maximum,
    vec,
    where,
)
from fxreel.headless_gl.cpu.kernels.tracing import inline
from fxreel.headless_gl.cpu.kernels.triangles import (
    Triangles,
    is_inside,
    local_edges,
    nearness_of,
    plane_rows,
)

WIDTH, HEIGHT = 32, 16  # of a tile, in pixels
_PIXELS = WIDTH * HEIGHT
_QUEUE = 8 * _PIXELS + 32  # fragments; one triangle adds at most half of them
_PIXEL, _MASK, _TRIANGLE = 0, _QUEUE, 2 * _QUEUE  # the queue's three rows
_SAMPLE_MASKS = np.array([[mask >> n // 4 & 1 for n in range(16)] for mask in range(16)], "f4")

_samples = lane_constant(
    [n // 4 * 2 + n % 2 + 0.5 for n in range(16)], [n % 4 // 2 + 0.5 for n in range(16)]
)
_counting = lane_constant(list(range(16)))


class Scene(NamedTuple):
    triangles: Triangles
    info: Any  # each triangle's material and flags
    bins: Bins
    materials: Any
    instances: Any
    levels: Any
    lights: Lights
    light_boxes: Any
    is_blended: bool  # the depths are read, not written
    is_silhouette: bool
    facings: int  # 2 to draw back faces before front faces, else 1


class Tile(NamedTuple):
    """One thread's scratch memory."""

    nearness: Any
    visible: Any  # the triangle at each sample
    colors: Any
    queue: Any
    shaded: Any
    nearby: Any

    @classmethod
    def empty(cls, allocate: Any) -> "Tile":
        sizes = 4 * _PIXELS, 4 * _PIXELS, 16 * _PIXELS, 3 * _QUEUE, 64
        nearness, visible, colors, queue, shaded = (allocate((size,)) for size in sizes)
        return cls(nearness, visible, colors, queue, shaded, None)


@inline
def _enqueue(queue: Any, count: int, pixel: int, mask: int, triangle: int, flags: int) -> int:
    while mask:
        taken = mask & -mask if flags & PER_SAMPLE else mask
        at = np.uint64(count)
        queue[at], queue[at + np.uint64(_MASK)], queue[at + np.uint64(_TRIANGLE)] = (
            pixel,
            taken,
            triangle,
        )
        count, mask = count + 1, mask ^ taken
    return count


@inline
def _enqueue_run(queue: Any, count: int, pixel: int, masks: int, triangle: int, flags: int) -> int:
    if masks == 0xFFFF and not flags & PER_SAMPLE:
        store_floats(queue, _PIXEL + count, _counting(pixel))
        store_floats(queue, _MASK + count, vec(15.0))
        store_floats(queue, _TRIANGLE + count, vec(triangle))
        return count + 4
    for column in range(4):
        count = _enqueue(queue, count, pixel + column, masks >> 4 * column & 15, triangle, flags)
    return count


@inline
def _rasterize(
    camera: Camera, scene: Scene, tile: Tile, corner: Any, triangle: int, count: Any
) -> int:
    """Queue a triangle's fragments after `count` others; with None, write its visibility."""
    boxes, (left, top) = scene.triangles.boxes, corner
    edges = local_edges(scene.triangles.edges, triangle, left, top)
    value, across, down = plane_rows(scene.triangles.planes, triangle, 0)
    at_corner = value.xy + across.xy * (left - across.w) + down.xy * (top - down.w)
    nearest, queued = nearness_of(camera, camera.near), 0 if count is None else count
    first, last = (
        max(boxes[triangle, 0] - left, 0) >> 1 & -4,
        min((boxes[triangle, 2] - left + 1) >> 1, WIDTH),
    )
    for row in range(
        max(boxes[triangle, 1] - top, 0) >> 1, min((boxes[triangle, 3] - top + 1) >> 1, HEIGHT)
    ):
        for column in range(first, last, 4):
            local, pixel = _samples((2 * column, 2 * row)), row * WIDTH + column
            planes, before = (
                at_corner + across.xy * local.x + down.xy * local.y,
                load(tile.nearness, pixel),
            )
            nearness = planes.x  # a later triangle wins a tie, as with GL_LEQUAL
            passes = (nearness + absolute(nearness) * 1e-6 >= before) & (nearness <= nearest)
            passes = passes & (planes.y >= 0) & is_inside(edges, local)
            if count is None:
                store(tile.nearness, pixel, where(passes, nearness, before))
                store(tile.visible, pixel, where(passes, triangle, load(tile.visible, pixel)))
            elif any_lane(passes):
                queued = _enqueue_run(
                    tile.queue, queued, pixel, bits_of(passes), triangle, scene.info[triangle, 1]
                )
    return queued


@inline
def _queue_visible(scene: Scene, tile: Tile, first: int, last: int) -> int:
    """Queue the fragments of the triangles from `first` to `last` that show."""
    count = 0
    for pixel in range(0, _PIXELS, 4):
        visible = load(tile.visible, pixel)
        waiting = bits_of((visible >= first) & (visible <= last))
        while waiting:
            triangle = tile.visible[np.uint64(4 * pixel + lowest_bit(waiting))]
            masks = bits_of(visible == triangle)
            count = _enqueue_run(
                tile.queue, count, pixel, masks, int(triangle), scene.info[int(triangle), 1]
            )
            waiting ^= masks
    return count


@inline
def _shade_queue(
    camera: Camera, scene: Scene, tile: Tile, corner: Any, m: Any, count: int, facing: float
) -> None:
    queue, tests_depth = tile.queue, m[MATERIAL.is_forward] > 0 and not scene.is_blended
    for row in (_PIXEL, _MASK, _TRIANGLE):  # the last vector is filled with its last fragment
        store_floats(queue, row + count, vec(queue[row + count - 1]))
    for first in range(0, count, 16):
        index = load_floats(queue, _PIXEL + first)
        rows = floor(index * (1 / WIDTH))
        pixel = vec(index - rows * WIDTH, rows) * 2 + vec(corner[0] + 1, corner[1] + 1)
        triangle, masks = load_floats(queue, _TRIANGLE + first), load_floats(queue, _MASK + first)
        color, nearness = shade(camera, scene, m, tile.nearby, triangle, pixel, masks, facing)
        if not (any_lane(color.a > 0) or m[MATERIAL.coverage] == 0):
            continue
        store_block(tile.shaded, 0, 4, color)
        for lane in range(min(count - first, 16)):
            at, mask = (
                int(queue[np.uint64(first + lane)]),
                int(queue[np.uint64(_MASK + first + lane)]),
            )
            if tests_depth:  # such fragments are single samples
                sample, own = 4 * at + lowest_bit(mask), get_lane(nearness, lane)
                if get_lane(color.a, lane) == 0 or own + abs(own) * 1e-6 < tile.nearness[sample]:
                    continue
                tile.nearness[sample] = own
            source = load_repeated(tile.shaded, (lane & 3) * 4 + (lane >> 2)) * load(
                _SAMPLE_MASKS, 4 * mask
            )
            store(tile.colors, 4 * at, load(tile.colors, 4 * at) * (1 - alpha(source)) + source)


@inline
def _draw_tile(camera: Camera, scene: Scene, tile: Tile, corner: Any, begin: int, end: int) -> None:
    entries, info = scene.bins.entries, scene.info
    box = corner[0], corner[1], corner[0] + 2 * WIDTH, corner[1] + 2 * HEIGHT
    lights_in_box(scene.lights, scene.light_boxes, box, tile.nearby)
    for pixel in range(_PIXELS):
        store(tile.colors, 4 * pixel, vec(0.0))
    for pixel in range(0, _PIXELS, 4):
        store(tile.visible, pixel, vec(-1.0))
    for entry in range(begin, end):
        if not scene.materials[info[entries[entry], 0], MATERIAL.is_forward]:
            _rasterize(camera, scene, tile, corner, entries[entry], None)
    for turn in range(scene.facings):
        facing = 0.0 if scene.facings == 1 else 2.0 * turn - 1
        wanted, count, first = (
            HAS_BACK * (facing <= 0) + HAS_FRONT * (facing >= 0),
            0,
            entries[begin],
        )
        for entry in range(begin, end):
            triangle = entries[entry]
            m = scene.materials[info[triangle, 0]]
            is_last = entry + 1 == end or info[entries[entry + 1], 0] != info[triangle, 0]
            if m[MATERIAL.is_forward] and info[triangle, 1] & wanted:
                count = _rasterize(camera, scene, tile, corner, triangle, count)
            elif is_last and not m[MATERIAL.is_forward]:
                count, first = _queue_visible(scene, tile, first, triangle), triangle + 1
            if count and (is_last or count > 4 * _PIXELS):
                _shade_queue(camera, scene, tile, corner, m, count, facing)
                count = 0


@inline
def _draw_band(
    camera: Camera, scene: Scene, tile: Tile, band: int, below: Any, pixels: Any, depths: Any
) -> None:
    height, stride = pixels.shape[:2]
    top, columns, farthest = (
        band * HEIGHT,
        -(-camera.width // (2 * WIDTH)),
        nearness_of(camera, camera.far),
    )
    rows = min(HEIGHT, height - top)
    for column in range(columns):
        left, begin, end = (
            column * WIDTH,
            scene.bins.starts[band * columns + column],
            scene.bins.starts[band * columns + column + 1],
        )
        width, is_empty = min(WIDTH, stride - left), begin == end
        if is_empty and scene.is_blended:
            continue
        for pixel in range(0, _PIXELS, 4):
            store(tile.nearness, pixel, vec(farthest))
        for row in range(rows * scene.is_blended):
            for x in range(0, width, 4):
                hidden_from = nearness_of(
                    camera, load(depths, (top + row) * stride + left + x) * 1.0001
                )
                store(tile.nearness, row * WIDTH + x, maximum(hidden_from, farthest))
        if not is_empty:
            _draw_tile(camera, scene, tile, (2 * left, 2 * top), begin, end)
        for row in range(rows):
            for x in range(0, width, 4):
                at = (top + row) * stride + left + x
                color = vec(0.0) if is_empty else mean_of_samples(tile.colors, row * WIDTH + x)
                if not all_lanes(alpha(color) == 1):
                    color += load(below, at if len(below) > 1 else left + x) * (1 - alpha(color))
                store(pixels, at, color)
                if len(depths) and not scene.is_blended:
                    nearness = load(tile.nearness, row * WIDTH + x)
                    store(
                        depths,
                        at,
                        where(nearness > farthest, nearness_of(camera, nearness), FAR_AWAY),
                    )


def draw_band(
    camera: Camera, scene: Scene, tile: Tile, band: int, below: Any, pixels: Any, depths: Any
) -> None:
    """Set a row of tiles to the meshes over `below`, which may be one row that stands for all."""
    _draw_band(camera, scene, tile, band, below, pixels, depths)  # which counts no references
