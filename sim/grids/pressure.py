"""The pressure solve: conjugate gradients, preconditioned by multigrid (McAdams et al. 2010).

The work is fixed, so the result does not depend on a tolerance.
"""

import math
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec import Struct

from fxreel.compiler.kernels import Kernel
from fxreel.core.grids import Cells, Size, ghosts, in_slabs, interior, padded_shape

if TYPE_CHECKING:
    from fxreel.compiler.binding import Bound

KERNELS = {
    entry: Kernel("sim/grids/pressure.comp", entry)
    for entry in ("relax", "restrict", "prolong", "inner_products", "combine")
}
_SMOOTH, _RESIDUAL, _PRODUCT, _FIRST_GUESS = range(4)  # the modes of `relax`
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


class _Level(Struct, frozen=True, dict=True):
    size: Size
    fluid_fraction: Cells
    rhs: Cells
    solution: Cells
    spare: Cells

    def bind(self, entry: str, **uniforms: Any) -> "Bound":
        given = {"size": self.size, "fluid_fraction": self.fluid_fraction, "rhs": self.rhs}
        return KERNELS[entry].bind(**given, **uniforms)

    @cached_property
    def _relaxations(self) -> tuple["Bound", "Bound"]:
        return (
            self.bind("relax", values=self.solution, result=self.spare),
            self.bind("relax", values=self.spare, result=self.solution),
        )

    def relax(self, *modes: int) -> None:
        """The first goes from the solution to the spare grid, and a second back."""
        for kernel, mode in zip(self._relaxations, modes, strict=False):
            in_slabs(kernel, self.size, mode)

    def restrict(self, values: Cells, gain: float, coarse: Size, sums: Cells) -> None:
        weight = gain / 2 ** sum(side > 1 for side in self.size)
        kernel = self.bind("restrict", coarse_size=coarse, values=values, weight=weight, sums=sums)
        in_slabs(kernel, coarse)


def _coarser(fine: _Level, walls: Walls, finest: Size, factor: int) -> _Level:
    x, y, z = (max(side // 2, 1) for side in fine.size)
    level = _Level((x, y, z), *np.zeros((4, *padded_shape((x, y, z))), np.float32))
    fine.restrict(fine.fluid_fraction, 1, level.size, level.fluid_fraction)
    np.minimum(level.fluid_fraction, 1, out=level.fluid_fraction)
    open_sides(level.fluid_fraction, level.size, walls, finest, factor)
    return level


def _v_cycle(levels: list[_Level]) -> None:
    level, *below = levels
    level.relax(_FIRST_GUESS, _SMOOTH)
    if below:
        coarse = below[0]
        level.relax(_RESIDUAL)
        level.restrict(level.spare, 4, coarse.size, coarse.rhs)
        _v_cycle(below)
        arrays = {"values": coarse.solution, "sums": level.solution}
        in_slabs(level.bind("prolong", coarse_size=coarse.size, **arrays), level.size)
    for _ in range(1 if below else _COARSEST_SWEEPS):
        level.relax(_SMOOTH, _SMOOTH)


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
        in_slabs(levels[0].bind("inner_products", first=first, second=second, sums=partial), size)
        return math.fsum(partial) if np.isfinite(partial).all() else 0.0

    def combine(kept: float, out: Cells, weight: float, other: Cells) -> None:
        in_slabs(levels[0].bind("combine", weights=(kept, weight), other=other, values=out), size)

    if all(map(all, walls)):  # nothing can leave, so what expands must squeeze the rest
        fluid = int(np.count_nonzero(fluid_fraction[interior(size)]))
        combine(1.0, inflow, -inner(inflow, fluid_fraction) / max(fluid, 1), fluid_fraction)
    previous_rho = math.inf
    for _ in range(ITERATIONS):
        _v_cycle(levels)
        if (rho := inner(inflow, preconditioned)) <= 0:
            break
        combine(rho / previous_rho, direction, 1.0, preconditioned)
        in_slabs(levels[0].bind("relax", values=direction, result=spare), size, _PRODUCT)
        if (pAp := inner(direction, spare)) <= 0:
            break
        combine(1.0, pressure, rho / pAp, direction)
        combine(1.0, inflow, -rho / pAp, spare)
        previous_rho = rho
    solved: Cells = pressure
    return solved
