"""The counterparts of upsample.frag, distort.frag and accumulate.frag."""

from typing import Any

from fxreel.core.simd.functions import absolute, any_lane, limit, total, vec, where
from fxreel.core.simd.memory import (
    address_of,
    bilinear,
    blend_block,
    block_pixels,
    load,
    load_block,
    load_repeated,
    run_pixels,
    store,
    store_block,
)


def upsample(layer: Any, size: Any, rows: Any, pixels: Any) -> None:
    """Composite a layer of half the resolution, with a border of one pixel, over these rows."""
    stride = pixels.shape[1]
    for y in range(rows[0], rows[1], 4):
        for x in range(0, stride, 4):
            read = load_block(layer, y // 2 * layer.shape[1] + x // 2, layer.shape[1])
            if not any_lane(total(absolute(read)) > 0):
                continue
            at = limit(block_pixels((x, y)) * 0.5 + 0.75, 0, vec(size) - 1.001)
            blend_block(
                pixels, y * stride + x, stride, bilinear(address_of(layer), layer.shape[1], at)
            )


def displace(pixels: Any, size: Any, rows: Any, offsets: Any, displaced: Any, moved: Any) -> None:
    """Fill the blocks of `displaced` that have any offset, and mark them in `moved`."""
    stride = pixels.shape[1]
    for y in range(rows[0], rows[1], 4):
        for x in range(0, stride, 4):
            offset = load_block(offsets, y * stride + x, stride).xy
            moved[y // 4, x // 4] = any_lane(total(absolute(offset)) > 0)
            if moved[y // 4, x // 4]:
                at = limit(block_pixels((x, y)) + offset, 0, vec(size) - 1)
                store_block(
                    displaced, y * stride + x, stride, bilinear(address_of(pixels), stride, at)
                )


def copy_moved(displaced: Any, moved: Any, rows: Any, pixels: Any) -> None:
    stride = pixels.shape[1]
    for y in range(rows[0], rows[1]):
        for x in range(0, stride, 4):
            if moved[y // 4, x // 4]:
                store(pixels, y * stride + x, load(displaced, y * stride + x))


def accumulate(
    source: Any, supersample: int, weight: float, is_first: bool, size: Any, rows: Any, pixels: Any
) -> None:
    wide, stride = source.shape[1], pixels.shape[1]
    for y in range(rows[0], min(rows[1], size[1])):
        for x in range(0, stride, 4):
            run = load(source, y * wide + x) if supersample == 1 else vec(0.0)
            for column in range(min(4, size[0] - x) * (supersample > 1)):
                box, corner = vec(0.0), (y * wide + x + column) * supersample
                for down in range(supersample):
                    for across in range(supersample):
                        box += load_repeated(source, corner + down * wide + across)
                run = where(run_pixels(0.0) == column, box, run)
            before = vec(0.0) if is_first else load(pixels, y * stride + x)
            store(pixels, y * stride + x, before + run * weight)
