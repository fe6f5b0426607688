"""One step of a fluid: advect and burn, add the sources, apply forces, and project."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from fxreel.compiler.kernels import compile_ahead
from fxreel.core.exact import Floats, Indices, column, exp_neg
from fxreel.core.grids import Cells, Size, ghosts, in_slabs, interior, padded_shape
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.motion.forces import Wind
from fxreel.effects.schema.placed import Placed
from fxreel.effects.values.forms import evaluate
from fxreel.sim.fluids.kernels import FLOW, Chemistry
from fxreel.sim.fluids.obstacles import Obstacles
from fxreel.sim.fluids.sources import Source
from fxreel.sim.forces import forces
from fxreel.sim.grids import pressure
from fxreel.sim.grids.grid import Domain, Grid, Region
from fxreel.sim.scene.meshes import Scene
from fxreel.sim.snapshot import EmitterSnapshot
from fxreel.sim.transforms import AnimatedTransform

MOST_CELLS_A_STEP = 24.0
MARGIN = 6  # cells of clear air round the matter, beyond what it can reach in a step
ACTIVE_SPEED = 0.5  # cells a step; air that moves faster is simulated even where it is clear
DETAIL_SECONDS = 0.7  # after which a set of texture coordinates has been stretched too far
_NO_PUSHES = np.zeros((0, 0, 0, 8), np.float32)

Particles = Callable[[str], tuple[EmitterSnapshot, float]]  # an emitter's, and their age


class Step(Struct, frozen=True):
    """Both grids cover the same region."""

    before: Grid
    after: Grid
    next_region: Region | None  # by the next step
    has_matter: bool


class Solver:
    """It has no state, so copies of a simulation share it."""

    def __init__(self, effect: Effect, name: str, scene: Scene) -> None:
        fluid = self._fluid = effect.fluids[name]
        self._effect, self._scene, self.domain = (
            effect,
            scene,
            Domain.of(fluid, effect.output.fluid_resolution),
        )
        # The flow keeps its character only if it crosses as many cells in a step (the CFL number).
        period, rate = effect.period, fluid.step_rate * effect.output.fluid_resolution
        self.rate = max(round(period * rate), 1) / period if period else rate
        self._detail_period = (
            period / max(round(period / DETAIL_SECONDS), 1) if period else DETAIL_SECONDS
        )
        self._scale = 1 / (self.rate * self.domain.cell)
        self._fastest = MOST_CELLS_A_STEP / self._scale
        self._sources = [
            Source(effect, each, f"fluids.{name}.{n}", self.domain, scene)
            for n, each in enumerate(fluid.sources)
        ]
        self._obstacles = Obstacles(fluid.colliders, self.domain, scene)

    def _chemistry(self, time: float) -> Chemistry:
        fluid, burn = self._fluid, self._fluid.combustion
        losses = (
            max(evaluate(each, time).item(), 0) for each in (fluid.dissipation, fluid.cooling)
        )
        smoke, heat, fuel = exp_neg(np.array([*losses, burn.rate]) / self.rate).tolist()
        yields = burn.heat, burn.smoke, burn.expansion
        return Chemistry(smoke, heat, 1 - fuel, burn.ignition, *yields, fluid.thresholds)

    def __deepcopy__(self, _: object) -> "Solver":
        return self

    def detail_phases(self, time: float) -> tuple[float, float]:
        """Return how often each set of texture coordinates has started again, with fractions."""
        return time / self._detail_period + 1e-9, time / self._detail_period + 0.5 + 1e-9

    def _ambient(self, time: float) -> tuple[float, ...]:
        winds = [
            evaluate(f.velocity, time)[:, 0] for f in self._fluid.forces if isinstance(f, Wind)
        ]
        wind = winds[-1] if winds else np.zeros(3)
        return tuple(wind.clip(-self._fastest, self._fastest).tolist())

    def _run(self, entry: str, size: Size, **uniforms: Any) -> None:
        in_slabs(FLOW[entry].bind(size=size, scale=self._scale, **uniforms), size)

    def _region(self, last: Step | None, rows: list[Floats]) -> Region | None:
        """It grows at once, and shrinks only when that saves much."""
        region = last.next_region if last else None
        for table in filter(len, rows):
            reach = table[:, 3:4] + MARGIN
            fed = Region.around(
                (table[:, :3] - reach).min(axis=0), (table[:, :3] + reach).max(axis=0), self.domain
            )
            region = fed if region is None else region.union(fed or region)
        if region is None or last is None:
            return region
        kept = region.union(last.after.region)
        return kept if math.prod(kept.size) < 1.5 * math.prod(region.size) else region

    def step(
        self, last: Step | None, begin: float, end: float, particles: Particles
    ) -> Step | None:
        rows = [source.rows(begin, end, particles) for source in self._sources]
        if (region := self._region(last, rows)) is None:
            return None
        if last is None:
            compile_ahead([*FLOW.values(), *pressure.KERNELS.values()])
        ambient = self._ambient(end)
        before = last.after.within(region) if last else Grid.empty(self.domain, region, ambient)
        room = np.empty_like(before.cells)
        after = self.advected(replace(before, ambient=ambient), room, begin, end)
        for source, table in zip(self._sources, rows, strict=True):
            table[:, :3] -= np.subtract(region.low, 1)
            balls, grip = np.ascontiguousarray(table), source.source.sets_velocity
            FLOW["splat"].bind(size=region.size, cells=after.cells, balls=balls, grip=grip)()
        planes = room.reshape(8, *room.shape[:3])
        self._accelerate(after.with_ghosts(), planes, (begin + end) / 2)
        self.project(after, planes, *self._obstacles.at(region, begin, end))
        return self.with_active_region(before, after)

    def advected(self, grid: Grid, room: Cells, begin: float, end: float) -> Grid:
        size, cells = grid.region.size, np.empty_like(room)
        self._run("advect", size, cells=grid.cells, advected=room)
        self._run(
            "correct_and_react",
            size,
            cells=grid.cells,
            advected=replace(grid, cells=room).with_ghosts().cells,
            chemistry=self._chemistry((begin + end) / 2),
            fastest=self._fastest,
            result=cells,
        )
        phases = zip(self.detail_phases(begin), self.detail_phases(end), strict=True)
        first, second = (float(math.floor(was) == math.floor(now)) for was, now in phases)
        return replace(
            grid, cells=cells, offsets=self._carried_offsets(grid, self._scale, (first, second))
        )

    def _carried_offsets(self, grid: Grid, scale: float, kept: tuple[float, float]) -> Cells:
        result, halved = np.zeros_like(grid.offsets), grid.region.halved.size
        kernel = FLOW["advect_offsets"].bind(
            size=grid.region.size,
            halved=halved,
            offsets=grid.offsets,
            cells=grid.cells,
            scale=scale,
            kept=kept,
            result=result,
        )
        in_slabs(kernel, halved)
        return result

    def _pushes(self, grid: Grid, time: float) -> Cells:
        """Run the forces on every second cell, as if those were particles."""
        if not self._fluid.forces:
            return _NO_PUSHES
        last = np.add(grid.region.size, 1)
        x, y, z = (np.minimum(np.arange(0, end + 2, 2), end) for end in last)
        nodes = np.array(np.meshgrid(z, y, x, indexing="ij"))[::-1].reshape(3, -1)
        position = self.domain.to_world(nodes + column(grid.region.low) - 1)
        velocity = np.ascontiguousarray(
            grid.cells[np.ix_(z, y, x)].reshape(-1, 8)[:, :3].T, np.float64
        )
        pushes, seconds = (
            np.zeros((len(z), len(y), len(x), 8), np.float32),
            np.array([1 / self.rate]),
        )
        centre = AnimatedTransform(Placed.model_construct(position=self._fluid.position))
        for force in self._fluid.forces:
            step = forces.Step(
                centre,
                self._effect.seed,
                position,
                velocity.copy(),
                seconds,
                time,
                time,
                self._effect.period,
                self._scene,
            )
            forces.apply(force, step, evaluate(force.strength, time)[0])
            first = 0 if force.moves_air else 4
            pushes.reshape(-1, 8)[:, first : first + 3] += (
                (step.velocity - velocity).clip(-self._fastest, self._fastest).T
            )
        return pushes

    def _accelerate(self, grid: Grid, planes: Cells, time: float) -> None:
        fluid, size = self._fluid, grid.region.size
        confinement = 0.5 * max(evaluate(fluid.vorticity, time).item(), 0) / self.rate
        if confinement:
            self._run("curl", size, cells=grid.cells, planes=planes)
            for axis, side in np.ndindex(3, 2):
                planes[3][ghosts(size, axis, side)] = planes[3][ghosts(size, axis, side, 1)]
        pushes, lift = self._pushes(grid, time), evaluate(fluid.buoyancy, time).item() / self.rate
        self._run(
            "accelerate",
            size,
            planes=planes,
            confinement=min(confinement, 1.0),
            lift=lift,
            pushes=pushes,
            lattice=[side - 2 for side in pushes.shape[2::-1]],
            thick=4 / max(fluid.size),
            cells=grid.cells,
        )

    def project(self, grid: Grid, planes: Cells, solid: Indices, velocities: Floats) -> None:
        """Make the flow free of divergence. `planes` is room for six grids."""
        size, walls, cells = grid.region.size, grid.region.walls(self.domain), grid.cells
        planes[:6] = 0
        fluid_fraction, inflow = planes[:2]
        fluid_fraction[interior(size)] = 1
        pressure.open_sides(fluid_fraction, size, walls, size)
        if len(solid):
            fluid_fraction.ravel()[solid], cells.reshape(-1, 8)[solid] = 0, 0
            cells.reshape(-1, 8)[solid, :3] = velocities.clip(-self._fastest, self._fastest).T
        given = {"cells": grid.with_ghosts().cells, "fluid_fraction": fluid_fraction}
        self._run("negative_divergence", size, **given, inflow=inflow)
        solved = pressure.solve(size, walls, fluid_fraction, inflow, planes[2:6])
        self._run("project", size, **given, pressure=solved)
        grid.with_ghosts()

    def with_active_region(self, before: Grid, after: Grid) -> Step:
        region, found = after.region, np.zeros((after.region.size[2] + 1, 6))
        self._run(
            "active_bounds",
            region.size,
            cells=after.cells,
            thresholds=self._fluid.thresholds,
            ambient=after.ambient,
            least_speed=ACTIVE_SPEED / self._scale,
            found=found,
        )
        if not len(live := np.flatnonzero(found[1:, 0] < 1e8) + 1):
            return Step(before, after, None, False)
        margin = MARGIN + min(found[:, 4].max() * self._scale, MOST_CELLS_A_STEP)
        low, high = (
            np.append(found[live, :2].min(axis=0), live[0]),
            np.append(found[live, 2:4].max(axis=0), live[-1]),
        )
        first = np.subtract(region.low, 1)
        return Step(
            before,
            after,
            Region.around(first + low - margin, first + high + margin, self.domain),
            bool(found[:, 5].any()),
        )

    def between(self, step: Step, fraction: float, is_sharp: bool = False) -> Grid:
        before, after, cells = step.before, step.after, np.empty_like(step.after.cells)
        ends = {"before": before.cells, "after": after.cells}
        self._run(
            "between", after.region.size, **ends, fraction=fraction, is_sharp=is_sharp, cells=cells
        )
        offsets = self._carried_offsets(after, self._scale * (fraction - 1), (1.0, 1.0))
        return replace(after, cells=cells, offsets=offsets).with_ghosts()

    def blended(self, own: Step | None, other: Step | None, share: float) -> Step | None:
        """Move one run's state a share of the way to another's."""
        if share >= 1 or own is other is None:
            return other
        given = [step for step in (own, other) if step is not None]
        region, ambient = (
            given[0].after.region.union(given[-1].after.region),
            given[0].after.ambient,
        )
        mine, theirs = (
            step.after.within(region) if step else Grid.empty(self.domain, region, ambient)
            for step in (own, other)
        )
        arrays = {}
        for name, size in (("cells", region.size), ("offsets", region.halved.size)):
            ours, target = (getattr(grid, name)[interior(size)] for grid in (mine, theirs))
            arrays[name] = np.zeros((*padded_shape(size), 8), np.float32)
            arrays[name][interior(size)] = ours + (target - ours) * np.float32(share)
        after = replace(mine, cells=arrays["cells"], offsets=arrays["offsets"]).with_ghosts()
        return self.with_active_region(own.before.within(region) if own else mine, after)
