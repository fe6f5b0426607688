"""Draws meshes tile by tile, with 2x2 samples in each pixel.

Plain opaque triangles go through a visibility buffer, so only what shows is shaded. Blended and
alpha-tested ones are shaded forward, in order. A vector of samples is a run of four pixels.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from fxreel.core.simd.functions import (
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
from fxreel.core.simd.memory import (
    add_pixel,
    alpha,
    load,
    load_floats,
    load_repeated,
    mean_of_samples,
    store,
    store_block,
    store_floats,
    transposed_lanes,
)
from fxreel.core.simd.tracing import Mask, f32x16, inline, unaliased, vec2, vec4
from fxreel.headless_gl.cpu.kernels.binning import Bins
from fxreel.headless_gl.cpu.kernels.camera import FAR_AWAY, Camera
from fxreel.headless_gl.cpu.kernels.lighting import Lights, lights_in_box
from fxreel.headless_gl.cpu.kernels.meshes.setup import HAS_BACK, HAS_FRONT, PER_SAMPLE
from fxreel.headless_gl.cpu.kernels.meshes.shading import MATERIAL, shade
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
_corner_samples = lane_constant([0.5, 2 * WIDTH - 0.5] * 8, [0.5] * 8 + [2 * HEIGHT - 0.5] * 8)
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
    keeps_samples: bool  # colour is blended for each sample; otherwise it is summed for each pixel
    facings: int  # 2 to draw back faces before front faces, else 1


class Tile(NamedTuple):
    """One thread's scratch memory."""

    nearness: Any
    visible: Any  # the triangle at each sample
    colors: Any  # of the samples or of the pixels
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
def _store_whole(queue: Any, count: int, pixel: int, triangle: int) -> None:
    """Write sixteen whole pixels in a row."""
    store_floats(queue, _PIXEL + count, _counting(pixel))
    store_floats(queue, _MASK + count, vec(15.0))
    store_floats(queue, _TRIANGLE + count, vec(triangle))


@inline
def _enqueue_run(queue: Any, count: int, pixel: int, masks: int, triangle: int, flags: int) -> int:
    if masks == 0xFFFF and not flags & PER_SAMPLE:
        _store_whole(queue, count, pixel, triangle)
        return count + 4
    for column in range(4):
        count = _enqueue(queue, count, pixel + column, masks >> 4 * column & 15, triangle, flags)
    return count


@inline
def _coverage(camera: Camera, edges: Any, planes: Any, local: vec2) -> tuple[Mask, f32x16]:
    """Return which samples of a tile a triangle covers within the view, and its nearness there."""
    values = planes[0] + planes[1] * local.x + planes[2] * local.y
    is_shown = (values.x <= nearness_of(camera, camera.near)) & (values.y >= 0)
    return is_shown & is_inside(edges, local), values.x


@inline
def _local_planes(scene: Scene, corner: Any, triangle: int) -> tuple[vec2, vec2, vec2]:
    """Return the planes of nearness and of clip distance, about a tile's corner."""
    value, across, down = plane_rows(scene.triangles.planes, triangle, 0)
    at_corner = value.xy + across.xy * (corner[0] - across.w) + down.xy * (corner[1] - down.w)
    return at_corner, across.xy, down.xy


@inline
def _rasterize(
    camera: Camera, scene: Scene, tile: Tile, corner: Any, triangle: int, count: Any
) -> int:
    """Queue a triangle's fragments after `count` others; with None, write its visibility."""
    boxes, (left, top) = scene.triangles.boxes, corner
    edges, planes = (
        local_edges(scene.triangles.edges, triangle, left, top),
        _local_planes(scene, corner, triangle),
    )
    wire = scene.materials[scene.info[triangle, 0], MATERIAL.wire_half_width]
    queued, flags = 0 if count is None else count, scene.info[triangle, 1]
    first, last = (
        max(boxes[triangle, 0] - left, 0) >> 1 & -4,
        min((boxes[triangle, 2] - left + 1) >> 1, WIDTH),
    )
    for row in range(
        max(boxes[triangle, 1] - top, 0) >> 1, min((boxes[triangle, 3] - top + 1) >> 1, HEIGHT)
    ):
        for column in range(first, last, 4):
            local, pixel = _samples((2 * column, 2 * row)), row * WIDTH + column
            (passes, nearness), before = (
                _coverage(camera, edges, planes, local),
                load(tile.nearness, pixel),
            )
            # A later triangle wins a tie, as with GL_LEQUAL.
            passes = passes & (nearness + absolute(nearness) * 1e-6 >= before)
            if count is None:
                store(tile.nearness, pixel, where(passes, nearness, before))
                store(tile.visible, pixel, where(passes, triangle, load(tile.visible, pixel)))
                continue
            if wire:  # an edge function is between 1 and 1.42 times the distance
                is_near = edges[0] * local.x + (edges[1] * local.y + edges[2]) < 2 * wire + 2
                passes = passes & (is_near.x | is_near.y | is_near.z)
            if any_lane(passes):
                queued = _enqueue_run(tile.queue, queued, pixel, bits_of(passes), triangle, flags)
    return queued


@inline
def _fills_tile(
    camera: Camera, scene: Scene, tile: Tile, corner: Any, triangle: int, keeps_depth: bool
) -> bool:
    """If a lone opaque triangle covers the whole tile, as a floor does, queue all its pixels."""
    edges, planes = (
        local_edges(scene.triangles.edges, triangle, *corner),
        _local_planes(scene, corner, triangle),
    )
    covers, nearness = _coverage(camera, edges, planes, _corner_samples((0, 0)))
    if scene.info[triangle, 1] & PER_SAMPLE or not all_lanes(
        covers & (nearness > nearness_of(camera, camera.far))
    ):
        return False
    for first in range(0, _PIXELS, 16):
        _store_whole(tile.queue, first, first, triangle)
    for pixel in range(0, _PIXELS * keeps_depth, 4):
        local = _samples((2 * (pixel % WIDTH), 2 * (pixel // WIDTH)))
        store(tile.nearness, pixel, _coverage(camera, edges, planes, local)[1])
    return True


@inline
def _queue_visible(scene: Scene, tile: Tile, first: int, last: int) -> int:
    """Queue the fragments of the triangles from `first` to `last` that show."""
    count = 0
    for pixel in range(0, _PIXELS, 4):
        visible = load(tile.visible, pixel)
        waiting = bits_of((visible >= first) & (visible <= last))
        while waiting:
            triangle = tile.visible[np.uint64(4 * pixel + lowest_bit(waiting))]
            masks, flags = (
                bits_of(visible == triangle),
                scene.info[np.uint64(np.int64(triangle)), 1],
            )
            count = _enqueue_run(tile.queue, count, pixel, masks, int(triangle), flags)
            waiting ^= masks
    return count


@inline
def _blend_samples(
    tile: Tile, first: int, count: int, color: vec4, nearness: f32x16, tests_depth: bool
) -> None:
    store_block(tile.shaded, 0, 4, color)
    for lane in range(count):
        at, mask = (
            int(tile.queue[np.uint64(first + lane)]),
            int(tile.queue[np.uint64(_MASK + first + lane)]),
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
def _add_to_pixels(
    tile: Tile, first: int, count: int, color: vec4, index: f32x16, masks: f32x16
) -> None:
    start = int(tile.queue[np.uint64(first)])
    if count == 16 and all_lanes((index == _counting(start)) & (masks == 15)):
        store_block(tile.shaded, 0, 4, transposed_lanes(color))
        for run in range(0, 16, 4):
            store(tile.colors, start + run, load(tile.colors, start + run) + load(tile.shaded, run))
        return
    halves = floor(masks * 0.5), floor(masks * 0.25), floor(masks * 0.125)
    store_block(
        tile.shaded,
        0,
        4,
        transposed_lanes(color * ((masks - halves[0] - halves[1] - halves[2]) * 0.25)),
    )
    for lane in range(count):
        add_pixel(tile.colors, int(tile.queue[np.uint64(first + lane)]), tile.shaded, lane)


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
        if scene.keeps_samples:
            _blend_samples(tile, first, min(count - first, 16), color, nearness, tests_depth)
        else:
            _add_to_pixels(tile, first, min(count - first, 16), color, index, masks)


@inline
def _draw_tile(
    camera: Camera, scene: Scene, tile: Tile, corner: Any, begin: int, end: int, keeps_depth: bool
) -> None:
    entries, info = scene.bins.entries, scene.info
    box = corner[0], corner[1], corner[0] + 2 * WIDTH, corner[1] + 2 * HEIGHT
    lights_in_box(scene.lights, scene.light_boxes, box, tile.nearby)
    for pixel in range(0, _PIXELS * (4 if scene.keeps_samples else 1), 4):
        store(tile.colors, pixel, vec(0.0))
    is_filled = (
        end - begin == 1 and not scene.materials[info[entries[begin], 0], MATERIAL.is_forward]
    )
    is_filled = is_filled and _fills_tile(camera, scene, tile, corner, entries[begin], keeps_depth)
    if not (is_filled or scene.is_blended):
        for pixel in range(0, _PIXELS, 4):
            store(tile.nearness, pixel, vec(nearness_of(camera, camera.far)))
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
                count = _PIXELS if is_filled else _queue_visible(scene, tile, first, triangle)
                first = triangle + 1
            if count and (is_last or count > 4 * _PIXELS):
                _shade_queue(camera, scene, tile, corner, m, count, facing)
                count = 0


@unaliased
def _draw_band(
    camera: Camera,
    scene: Scene,
    tile: Tile,
    band: int,
    below: Any,
    pixels: Any,
    depths: Any,
    samples: Any,
) -> None:
    stride, starts = pixels.shape[1], scene.bins.starts
    top, columns, farthest = (
        band * HEIGHT,
        -(-camera.width // (2 * WIDTH)),
        nearness_of(camera, camera.far),
    )
    rows, writes_depth = min(HEIGHT, len(pixels) - top), len(depths) > 0 and not scene.is_blended
    for column in range(columns):
        left, begin, end = (
            column * WIDTH,
            starts[band * columns + column],
            starts[band * columns + column + 1],
        )
        width, is_empty = min(WIDTH, stride - left), begin == end
        if is_empty and scene.is_blended:
            continue
        for pixel in range(0, _PIXELS * scene.is_blended, 4):
            hidden_from = vec(math.inf)
            if pixel // WIDTH < rows and pixel % WIDTH < width:
                depth = load(depths, (top + pixel // WIDTH) * stride + left + pixel % WIDTH)
                hidden_from = maximum(nearness_of(camera, depth * 1.0001), farthest)
            store(tile.nearness, pixel, hidden_from)
        if not is_empty:
            _draw_tile(camera, scene, tile, (2 * left, 2 * top), begin, end, writes_depth)
        for row in range(rows):
            for x in range(0, width, 4):
                at, pixel, color = (top + row) * stride + left + x, row * WIDTH + x, vec(0.0)
                if not is_empty:
                    color = (
                        mean_of_samples(tile.colors, pixel)
                        if scene.keeps_samples
                        else load(tile.colors, pixel)
                    )
                for each in range(4 * (len(samples) > 0 and not is_empty)):
                    store(
                        samples,
                        4 * (row * stride + left + x + each),
                        load(tile.colors, 4 * (pixel + each)),
                    )
                if scene.is_blended:
                    color += load(pixels, at) * (1 - alpha(color))
                elif not all_lanes(alpha(color) == 1):
                    color += load(below, at if len(below) > 1 else left + x) * (1 - alpha(color))
                store(pixels, at, color)
                if writes_depth:
                    nearness = vec(farthest) if is_empty else load(tile.nearness, pixel)
                    store(
                        depths,
                        at,
                        where(nearness > farthest, nearness_of(camera, nearness), FAR_AWAY),
                    )


def draw_band(
    camera: Camera,
    scene: Scene,
    tile: Tile,
    band: int,
    below: Any,
    pixels: Any,
    depths: Any,
    samples: Any,
) -> None:
    """Draw a row of tiles. Opaque meshes go over `below`, of which one row may stand for all.

    If `samples` has room, it gets the colours of the band's samples wherever a mesh is.
    """
    _draw_band(camera, scene, tile, band, below, pixels, depths, samples)
