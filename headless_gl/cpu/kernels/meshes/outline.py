"""The counterpart of outline_rows.frag and outline.frag."""

from typing import Any

from fxreel.core.simd.functions import (
    any_lane,
    get_lane,
    maximum,
    minimum,
    saturate,
    sqrt,
    vec,
    where,
)
from fxreel.core.simd.memory import (
    alpha,
    load,
    load_floats,
    load_repeated,
    run_pixels,
    store,
    store_floats,
)
from fxreel.core.simd.tracing import f32x16, inline


def search_rows(coverage: Any, radius: int, rows: Any, distances: Any, amounts: Any) -> None:
    """`coverage` has a border of `radius` texels, and so have the results above and below."""
    wide, narrow = coverage.shape[1], distances.shape[1]
    for y in range(rows[0], rows[1]):
        for x in range(0, narrow, 16):
            nearest, covered = vec(1e4), vec(0.0)
            for right in range(2 * radius + 1):
                amount, distance = load_floats(coverage, y * wide + x + right), abs(right - radius)
                is_nearer = (amount > 0) & (distance - amount < nearest - covered)
                nearest, covered = (
                    where(is_nearer, distance, nearest),
                    where(is_nearer, amount, covered),
                )
            store_floats(distances, y * narrow + x, nearest)
            store_floats(amounts, y * narrow + x, covered)


def draw_outline(
    coverage: Any,
    distances: Any,
    amounts: Any,
    radius: int,
    width: float,
    colors: Any,
    box: Any,
    rows: Any,
    pixels: Any,
) -> None:
    """`colors` are the outline's and the highlight's, premultiplied. `rows` are the box's."""
    wide, narrow, stride = coverage.shape[1], distances.shape[1], pixels.shape[1]
    for y in range(rows[0], rows[1]):
        for x in range(0, box[2], 16):
            nearest = vec(1e4)
            for down in range(2 * radius + 1):
                across, amount = (
                    load_floats(distances, (y + down) * narrow + x),
                    load_floats(amounts, (y + down) * narrow + x),
                )
                distance = sqrt(across * across + (down - radius) ** 2) + 1 - amount
                nearest = where(amount > 0, minimum(distance, nearest), nearest)
            inside = load_floats(coverage, (y + radius) * wide + x + radius)
            line = maximum(saturate(width + 1 - nearest) - inside, 0)
            if not any_lane(line + inside > 0):
                continue
            for first in range(0, min(16, box[2] - x), 4):
                color = load_repeated(colors, 0) * _spread_run(line, first)
                color += load_repeated(colors, 1) * _spread_run(inside, first)
                at = (box[1] + y) * stride + box[0] + x + first
                store(pixels, at, load(pixels, at) * (1 - alpha(color)) + color)


@inline
def _spread_run(values: f32x16, first: int) -> f32x16:
    """Return a run whose pixels have four successive lanes' values."""
    column = run_pixels(0.0)
    pair = where(column < 1, get_lane(values, first), get_lane(values, first + 1))
    return where(
        column < 2,
        pair,
        where(column < 3, get_lane(values, first + 2), get_lane(values, first + 3)),
    )
