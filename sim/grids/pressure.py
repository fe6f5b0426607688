"""The pressure solve: conjugate gradients, preconditioned by multigrid (McAdams et al. 2010).

The work is fixed, so the result does not depend on a tolerance.
"""

import math
from dataclasses import dataclass

import numpy as np

from fxreel.core.grids import Cells, Size, ghosts, in_slabs, interior, padded_shape
from fxreel.core.jit import compiled
from fxreel.sim.grids import pressure_kernels as kernels

ITERATIONS = 4
_COARSEST_SWEEPS = 8  # pairs

Walls = tuple[tuple[bool, bool], ...]  # for x, y and z: whether the low and the high side is closed


def open_sides(
    fluid_fraction: Cells, size: Size, walls: Walls, finest: Size, factor: int = 1
) -> None:
    """Set the ghosts, so that the pressure is 0 where the finest grid ends."""
    for axis, side in np.ndindex(3, 2):
        beyond = finest[axis] / factor - size[axis] if side else 0
        fluid_fraction[ghosts(size, axis, side)] = (
            0 if walls[axis][side] else 1 / max(beyond + 0.5, 0.5)
        )


@dataclass(frozen=True)
class _Level:
    size: Size
    fluid_fraction: Cells
    rhs: Cells
    solution: Cells
    spare: Cells

    def relax(self, values: Cells, mode: int, out: Cells) -> None:
        in_slabs(
            compiled(kernels.relax), self.size, self.fluid_fraction, values, self.rhs, mode, out
        )


def _coarser(fine: _Level, walls: Walls, finest: Size, factor: int) -> _Level:
    x, y, z = (max(side // 2, 1) for side in fine.size)
    level = _Level((x, y, z), *np.zeros((4, *padded_shape((x, y, z))), np.float32))
    children = 2 ** sum(side > 1 for side in fine.size)
    in_slabs(
        compiled(kernels.restrict),
        level.size,
        fine.fluid_fraction,
        fine.size,
        np.float32(1 / children),
        level.fluid_fraction,
    )
    np.minimum(level.fluid_fraction, 1, out=level.fluid_fraction)
    open_sides(level.fluid_fraction, level.size, walls, finest, factor)
    return level


def _v_cycle(levels: list[_Level]) -> None:
    level, *below = levels
    level.relax(level.solution, kernels.FIRST_GUESS, level.spare)
    level.relax(level.spare, kernels.SMOOTH, level.solution)
    if below:
        coarse, children = below[0], 2 ** sum(side > 1 for side in level.size)
        level.relax(level.solution, kernels.RESIDUAL, level.spare)
        in_slabs(
            compiled(kernels.restrict),
            coarse.size,
            level.spare,
            level.size,
            np.float32(4 / children),
            coarse.rhs,
        )
        _v_cycle(below)
        in_slabs(
            compiled(kernels.prolong), level.size, coarse.solution, coarse.size, level.solution
        )
    for _ in range(1 if below else _COARSEST_SWEEPS):
        level.relax(level.solution, kernels.SMOOTH, level.spare)
        level.relax(level.spare, kernels.SMOOTH, level.solution)


def solve(size: Size, walls: Walls, fluid_fraction: Cells, inflow: Cells, scratch: Cells) -> Cells:
    """Return the pressure that cancels the inflow, which is used up. `scratch` is 4 grids of 0."""
    pressure, direction, preconditioned, spare = scratch
    levels, partial = (
        [_Level(size, fluid_fraction, inflow, preconditioned, spare)],
        np.zeros(size[2] + 1),
    )
    while max(levels[-1].size) > 4:
        levels.append(_coarser(levels[-1], walls, size, 1 << len(levels)))

    def inner(first: Cells, second: Cells) -> float:
        in_slabs(compiled(kernels.inner_products), size, first, second, partial)
        return math.fsum(partial) if np.isfinite(partial).all() else 0.0

    def combine(kept: float, out: Cells, weight: float, other: Cells) -> None:
        in_slabs(compiled(kernels.combine), size, kept, other, weight, out)

    if all(map(all, walls)):  # nothing can leave, so what expands must squeeze the rest
        fluid = int(np.count_nonzero(fluid_fraction[interior(size)]))
        combine(1.0, inflow, -inner(inflow, fluid_fraction) / max(fluid, 1), fluid_fraction)
    previous_rho = math.inf
    for _ in range(ITERATIONS):
        _v_cycle(levels)
        if (rho := inner(inflow, preconditioned)) <= 0:
            break
        combine(rho / previous_rho, direction, 1.0, preconditioned)
        levels[0].relax(direction, kernels.PRODUCT, spare)
        if (pAp := inner(direction, spare)) <= 0:
            break
        combine(1.0, pressure, rho / pAp, direction)
        combine(1.0, inflow, -rho / pAp, spare)
        previous_rho = rho
    solved: Cells = pressure
    return solved
