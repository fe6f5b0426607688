"""A fluid at one instant."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

from fxreel.core.exact import Floats
from fxreel.core.grids import Cells, Size
from fxreel.sim.hashing import digest

if TYPE_CHECKING:
    from fxreel.sim.grids.grid import Grid


class FluidSnapshot(Struct, frozen=True, eq=False, dict=True):
    size: Size  # of the whole box, in cells
    make_grid: Callable[[bool], "Grid | None"]  # None while it is empty; with True, for drawing
    detail_phases: tuple[float, float]  # each set of texture coordinates is new at a whole number

    @cached_property
    def grid(self) -> "Grid | None":
        """As it is drawn: between two steps, it is as sharp as at them."""
        return self.make_grid(True)

    def arrays(self) -> dict[str, Cells]:
        """Return each field of the whole box, indexed [x, y, z]."""
        whole = np.zeros((*self.size, 8), np.float32)
        if (grid := self.make_grid(False)) is not None:
            whole[..., :3] = grid.ambient
            whole[*map(slice, grid.region.low, grid.region.high)] = grid.values.transpose(
                2, 1, 0, 3
            )
        fields: dict[str, int | slice] = {"smoke": 4, "heat": 5, "fuel": 6, "velocity": slice(0, 3)}
        return {
            name: np.ascontiguousarray(whole[:, :, :, channel]) for name, channel in fields.items()
        }

    def occupied_points(self, stride: int = 3) -> Floats:
        """Return some of the places where there is enough smoke or heat to show."""
        if (grid := self.grid) is None:
            return np.zeros((3, 0))
        some, cell = grid.values[::stride, ::stride, ::stride], grid.domain.cell
        found = np.nonzero((some[..., 4] * cell > 0.005) | (some[..., 5] > 0.3))
        return grid.domain.to_world(
            np.array(found[::-1]) * stride + np.array(grid.region.low)[:, None]
        )

    @cached_property
    def hash(self) -> str:
        grid = self.make_grid(False)
        return digest(f"{self.size} {grid and grid.region}", [grid.values.T] if grid else [])
