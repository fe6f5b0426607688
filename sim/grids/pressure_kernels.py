"""The passes of multigrid, over grids of one float for each cell.

`fluid_fraction` is 1 in fluid and 0 in a solid. In a ghost cell it is 0 at a wall, and else the
weight of a pressure of 0 beyond.
"""

from typing import Any

from fxreel.core.simd.cells import index_of, row_positions
from fxreel.core.simd.functions import lane_sum, maximum, minimum, vec, where
from fxreel.core.simd.memory import load_floats, store_floats
from fxreel.core.simd.tracing import f32x16, inline

SMOOTH, RESIDUAL, PRODUCT, FIRST_GUESS = range(4)
_DAMPING = 6 / 7


@inline
def _face(fluid_fraction: Any, values: Any, index: int, own: f32x16) -> Any:
    other = load_floats(fluid_fraction, index)
    weight = minimum(own, other) * maximum(other, 1)
    return vec(weight, weight * load_floats(values, index))


def relax(
    size: Any, slab: Any, fluid_fraction: Any, values: Any, rhs: Any, mode: int, out: Any
) -> None:
    """Write a damped Jacobi step, the residual, the Laplacian, or that step from 0."""
    row, plane = out.shape[2], out.shape[1] * out.shape[2]
    for z in range(slab[0], slab[1]):
        for y in range(1, size[1] + 1):
            for x in range(1, size[0] + 1, 16):
                index = index_of(out, x, y, z)
                own, value, right = (
                    load_floats(fluid_fraction, index),
                    load_floats(values, index),
                    load_floats(rhs, index),
                )
                sums = _face(fluid_fraction, values, index - 1, own) + _face(
                    fluid_fraction, values, index + 1, own
                )
                sums += _face(fluid_fraction, values, index - row, own) + _face(
                    fluid_fraction, values, index + row, own
                )
                sums += _face(fluid_fraction, values, index - plane, own) + _face(
                    fluid_fraction, values, index + plane, own
                )
                result = sums.x * value - sums.y
                if mode == RESIDUAL:
                    result = right - result
                elif mode != PRODUCT:
                    step = _DAMPING / maximum(sums.x, 1e-3)
                    result = (
                        right * step if mode == FIRST_GUESS else value + (right - result) * step
                    )
                is_fluid = (sums.x > 0) & (row_positions((x, y, z)).x <= size[0])
                store_floats(out, index, where(is_fluid, result, 0.0))


def restrict(coarse: Any, slab: Any, values: Any, size: Any, weight: float, out: Any) -> None:
    """Sum each cell's children. Along an odd side, the last has three."""
    pairs = min(coarse[0], size[0] // 2)
    for z in range(slab[0], slab[1]):
        for y in range(1, coarse[1] + 1):
            line = out[z, y, 1:]
            line[: coarse[0]] = 0
            for k in range(2 * z - 1, size[2] + 1 if z == coarse[2] else 2 * z + 1):
                for j in range(2 * y - 1, size[1] + 1 if y == coarse[1] else 2 * y + 1):
                    fine = values[k, j, 1:]
                    for x in range(pairs):
                        line[x] += (fine[2 * x] + fine[2 * x + 1]) * weight
                    if size[0] % 2:
                        line[coarse[0] - 1] += fine[size[0] - 1] * weight


def prolong(size: Any, slab: Any, values: Any, coarse: Any, out: Any) -> None:
    for z in range(slab[0], slab[1]):
        for y in range(1, size[1] + 1):
            line, parents = (
                out[z, y, 1:],
                values[min((z + 1) // 2, coarse[2]), min((y + 1) // 2, coarse[1]), 1:],
            )
            for x in range(size[0] // 2):
                line[2 * x] += parents[x]
                line[2 * x + 1] += parents[x]
            if size[0] % 2:
                line[size[0] - 1] += parents[coarse[0] - 1]


def inner_products(size: Any, slab: Any, first: Any, second: Any, out: Any) -> None:
    """Write one for each z, so that the threads do not decide the order of the sum."""
    for z in range(slab[0], slab[1]):
        total = vec(0.0)
        for y in range(1, size[1] + 1):
            for x in range(1, size[0] + 1, 16):
                index = index_of(first, x, y, z)
                total += load_floats(first, index) * load_floats(second, index)
        out[z] = lane_sum(total)


def combine(size: Any, slab: Any, kept: float, other: Any, weight: float, out: Any) -> None:
    for z in range(slab[0], slab[1]):
        for y in range(1, size[1] + 1):
            for x in range(1, size[0] + 1, 16):
                index = index_of(out, x, y, z)
                store_floats(
                    out, index, load_floats(out, index) * kept + load_floats(other, index) * weight
                )
