"""The shadows of fluids and sprites, as an opacity shadow map (Kim and Neumann 2001): the light
that is left at each of a few slices along its way."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from fxreel.compiler.kernels import Kernel
from fxreel.core.exact import Floats, column, look_along, unrotate
from fxreel.core.grids import Cells
from fxreel.core.threads import parallel_rows
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.fluid import VolumeMaterial
from fxreel.effects.schema.looks.lights import DirectionalLight
from fxreel.headless_gl.draw_list.lighting import smoke
from fxreel.headless_gl.draw_list.lighting.shadows import texel_matrix
from fxreel.headless_gl.draw_list.view import View
from fxreel.sim.snapshot import Snapshot

if TYPE_CHECKING:
    from fxreel.sim.grids.grid import Grid

SLICES = 16
_MOST_TEXELS = 160  # along a side; at least half as many
_FAINTEST = 0.002  # alpha
_ADD_FLUID, _ADD_PUFFS = (
    Kernel("headless_gl/draw_list/lighting/smoke_shadows.comp", entry)
    for entry in ("add_fluid", "add_puffs")
)


class SmokeMap(Struct, frozen=True):
    # The slices lie one under the other. Red is the light before each, and green after it.
    texels: Cells
    view: View  # the light's

    def matrix_from(self, view: View) -> Floats:
        return texel_matrix(self.view, view)


class SmokeCasters(Struct, frozen=True, eq=False, dict=True):
    time: float
    direction: Floats  # of the light
    softness: float
    fluids: dict[str, tuple["Grid", VolumeMaterial]]
    puffs: Floats  # (5, n): position, radius and alpha

    def without(self, name: str) -> "SmokeCasters | None":
        fluids = {key: each for key, each in self.fluids.items() if key != name}
        if not (fluids or self.puffs.size):
            return None
        return replace(self, fluids=fluids) if name in self.fluids else self

    def _light_view(self) -> View:
        """As with meshes, texels have few possible sizes and lie on a fixed grid."""
        axes, radii = look_along(self.direction), self.puffs[3]
        centers = unrotate(axes, self.puffs[:3])
        corners = (unrotate(axes, smoke.corners_of(grid)) for grid, _ in self.fluids.values())
        points = np.hstack([*corners, centers - radii, centers + radii])
        low, high = points.min(axis=1), points.max(axis=1)
        extent = (high - low)[:2].max() + 1e-6
        texel = max(self.softness / 2, 2.0 ** math.frexp(extent / _MOST_TEXELS)[1])
        side = 2 * math.ceil(extent / texel / 2) + 8  # its border stays clear
        corner = np.append(np.rint((low + high)[:2] / 2 / texel) * texel, low[2])
        eye, depth = (axes[..., 0] * corner).sum(axis=1)[:, None], high[2] - low[2] + 1e-6
        return View(
            (side, side), (side / 2, side / 2), eye, axes[..., 0].T, 1 / texel, False, 0, depth
        )

    @cached_property
    def map(self) -> SmokeMap:
        view = self._light_view()
        side = view.size[0]
        passing = np.ones((SLICES + 1, side, side), np.float32)  # at the end of each slice
        shared: dict[str, Any] = {"side": side, "slices": SLICES, "passing": passing[1:]}
        for grid, material in self.fluids.values():
            add = _ADD_FLUID.bind(
                **shared,
                cells=grid.cells,
                size=grid.region.size,
                fades=smoke.fades_of(grid, material),
                to_cells=smoke.to_cells(grid, view),
                extent=(1 / view.focal, view.far / SLICES),
                extinction=smoke.density_of(material, self.time) * grid.domain.cell,
                opacity=smoke.opacity_of(material, self.time),
            )
            parallel_rows(lambda rows, add=add: add(*rows), side, 8)  # type: ignore[misc]
        if self.puffs.size:
            seen, (radii, alphas) = view.points(self.puffs[:3]), self.puffs[3:]
            rows = *view.projected(seen), seen[2] * (SLICES / view.far), radii * view.focal, alphas
            own = np.ones_like(passing[1:])
            table = np.ascontiguousarray(np.transpose(rows), np.float32)
            add = _ADD_PUFFS.bind(**shared | {"passing": own}, puffs=table)
            parallel_rows(lambda rows: add(*rows), side, 48)
            passing[1:] *= own.cumprod(axis=0)
        texels = np.zeros((SLICES * side, side, 4), np.float32)
        texels[..., 0], texels[..., 1] = (e.reshape(-1, side) for e in (passing[:-1], passing[1:]))
        return SmokeMap(texels, view)


def _puffs(effect: Effect, snapshot: Snapshot) -> Iterator[Floats]:
    yield np.zeros((5, 0))
    for name, particles in snapshot.emitters.items():
        if effect.emitters[name].material.cast_shadow and particles.alive:
            looks = particles.appearance
            rows = np.array(
                np.broadcast_arrays(*particles.position, looks.size / 2, looks.color[3])
            )
            yield rows[:, (rows[3] > 0) & (rows[4] > _FAINTEST)]


def smoke_casters(effect: Effect, snapshot: Snapshot) -> SmokeCasters | None:
    for state in snapshot.lights:
        if isinstance(light := state.description, DirectionalLight) and light.shadow:
            fluids = {
                name: (fluid.grid, material)
                for name, fluid in snapshot.fluids.items()
                if fluid.grid and (material := effect.fluids[name].material).cast_shadow
            }
            puffs, direction = np.hstack([*_puffs(effect, snapshot)]), column(state.direction)
            if fluids or puffs.size:
                return SmokeCasters(snapshot.time, direction, light.shadow.softness, fluids, puffs)
    return None
