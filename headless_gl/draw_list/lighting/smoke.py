"""How thick a fluid's smoke is drawn, and where its grid lies."""

from typing import TYPE_CHECKING

import numpy as np

from fxreel.core.exact import Floats, column, product
from fxreel.core.grids import Cells
from fxreel.effects.schema.fluid import VolumeMaterial
from fxreel.effects.values.forms import evaluate
from fxreel.headless_gl.draw_list.view import View

if TYPE_CHECKING:
    from fxreel.sim.grids.grid import Grid


def density_of(material: VolumeMaterial, time: float) -> float:
    alpha = evaluate(material.color, time)[3].clip(0, 1).item()
    return float(max(evaluate(material.density, time).item(), 0) * alpha)


def opacity_of(material: VolumeMaterial, time: float) -> float:
    return float(evaluate(material.opacity, time).clip(0, 1).item())


def corners_of(grid: "Grid") -> Floats:
    """In the world."""
    cells = np.array([*np.ndindex(2, 2, 2)]).T * column(grid.region.size) + column(grid.region.low)
    return grid.domain.to_world(cells - 0.5)


def to_cells(grid: "Grid", view: View) -> Floats:
    """Return the 3x4 matrix from a view's space to positions in the grid's array."""
    axes = product(grid.domain.axes.T, view.axes.T)
    return np.hstack([axes / grid.domain.world_cell, grid.to_array(view.eye)])


def fades_of(grid: "Grid", material: VolumeMaterial) -> Cells:
    """Return, for x, y and z, what the cells at each index are multiplied by."""
    fades = np.zeros((3, max(grid.cells.shape)), np.float32)
    for axis, (side, walls) in enumerate(zip(grid.domain.size, grid.domain.walls, strict=True)):
        share = (np.arange(count := grid.region.size[axis]) + grid.region.low[axis] + 0.5) / side
        fades[axis, 1 : count + 1] = 1
        for is_wall, distance in zip(
            walls, (share * (2 if axis == 1 else 1), 1 - share), strict=True
        ):
            t = np.minimum(distance / max(material.fade_edges, 1e-9), 1)
            fades[axis, 1 : count + 1] *= 1 if is_wall else t * t * (3 - 2 * t)
    return fades
