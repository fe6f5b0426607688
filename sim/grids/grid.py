"""The part of a fluid's box in which something is going on. Elsewhere the air is undisturbed."""

from typing import Self

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from fxreel.core.exact import Floats, Indices, column
from fxreel.core.grids import Cells, Size, ghosts, interior, padded_shape
from fxreel.effects.schema.fluid import SIDES, Fluid
from fxreel.sim.grids.pressure import Walls
from fxreel.sim.transforms import Transform

BLOCK = 8  # cells; a region begins at a multiple of this


def _size(sides: Indices) -> Size:
    x, y, z = map(int, sides)
    return x, y, z


class Domain(Struct, frozen=True):
    size: Size
    cell: float  # its side, in its effect's units
    corner: tuple[float, ...]
    walls: Walls
    space: Transform | None = None  # of its instance, once it has been simulated

    @classmethod
    def of(cls, fluid: Fluid, detail: float) -> Self:
        size, cell = fluid.cells(detail)
        corner = tuple(
            middle - side * cell / 2 for middle, side in zip(fluid.position, size, strict=True)
        )
        return cls(
            size,
            cell,
            corner,
            tuple((low in fluid.walls, high in fluid.walls) for low, high in SIDES),
        )

    def to_cells(self, world: Floats) -> Floats:
        """The first cell's centre is at 0."""
        world = world if self.space is None else self.space.to_local(world)
        return (world - column(self.corner)) / self.cell - 0.5

    def to_world(self, cells: Floats) -> Floats:
        points = (cells + 0.5) * self.cell + column(self.corner)
        return points if self.space is None else self.space.to_world(points)

    @property
    def scale(self) -> float:
        return 1.0 if self.space is None else self.space.size

    @property
    def world_cell(self) -> float:
        return self.cell * self.scale

    @property
    def axes(self) -> Floats:
        """Its own, as the columns of a matrix."""
        return np.eye(3) if self.space is None else self.space.direction_to_world(np.eye(3))


class Region(Struct, frozen=True):
    low: Size
    size: Size

    @classmethod
    def around(cls, low: Floats, high: Floats, domain: Domain) -> Self | None:
        """Return the whole blocks that hold these cells, as far as they lie in the domain."""
        first = (np.floor(low / BLOCK) * BLOCK).clip(0, domain.size).astype(np.intp)
        last = (np.floor(high / BLOCK) * BLOCK + BLOCK).clip(0, domain.size).astype(np.intp)
        return cls(_size(first), _size(last - first)) if (last > first).all() else None

    @property
    def high(self) -> Indices:
        return np.add(self.low, self.size)

    @property
    def halved(self) -> "Region":
        return Region(_size(np.array(self.low) // 2), _size((np.array(self.size) + 1) // 2))

    def union(self, other: "Region") -> "Region":
        low = np.minimum(self.low, other.low)
        return Region(_size(low), _size(np.maximum(self.high, other.high) - low))

    def walls(self, domain: Domain) -> Walls:
        return tuple(
            (low and self.low[axis] == 0, high and bool(self.high[axis] == domain.size[axis]))
            for axis, (low, high) in enumerate(domain.walls)
        )

    def overlap(self, other: "Region") -> tuple[slice, ...]:
        """Return the index, in this one's padded array, of what the other holds too."""
        first = np.maximum(self.low, other.low)
        last = np.maximum(np.minimum(self.high, other.high), first)
        return tuple(
            slice(a + 1, b + 1) for a, b in zip(first - self.low, last - self.low, strict=True)
        )[::-1]


def _moved(
    cells: Cells | None, old: Region | None, new: Region, velocity: tuple[float, ...]
) -> Cells:
    moved = np.zeros((*padded_shape(new.size), 8), np.float32)
    if any(velocity):
        moved[..., :3] = velocity
    if cells is not None and old is not None:
        moved[new.overlap(old)] = cells[old.overlap(new)]
    return moved


class Grid(Struct, frozen=True):
    """A fluid at one instant. Once a step has made them, its arrays never change."""

    domain: Domain
    region: Region
    cells: Cells  # velocity and expansion; smoke, heat, fuel and 0
    offsets: Cells  # for every second cell: two sets of advected texture coordinates
    ambient: tuple[float, ...]  # the air's velocity outside

    def __deepcopy__(self, _: object) -> Self:
        return self

    @classmethod
    def empty(cls, domain: Domain, region: Region, ambient: tuple[float, ...]) -> "Grid":
        cells, offsets = _moved(None, None, region, ambient), _moved(None, None, region.halved, ())
        return cls(domain, region, cells, offsets, ambient).with_ghosts()

    def within(self, region: Region) -> "Grid":
        if region == self.region:
            return self
        cells = _moved(self.cells, self.region, region, self.ambient)
        offsets = _moved(self.offsets, self.region.halved, region.halved, ())
        return replace(self, region=region, cells=cells, offsets=offsets).with_ghosts()

    def with_ghosts(self) -> Self:
        """Beyond an open side is undisturbed air. Along a wall, the flow slips."""
        size, walls = self.region.size, self.region.walls(self.domain)
        outside = np.array([*self.ambient, 0, 0, 0, 0, 0], np.float32)
        for axis, side in np.ndindex(3, 2):
            layer = self.cells[ghosts(size, axis, side)]
            layer[:] = self.cells[ghosts(size, axis, side, 1)] if walls[axis][side] else outside
            if walls[axis][side]:
                layer[..., axis] = 0
        return self

    @property
    def values(self) -> Cells:
        """The cells without their ghosts."""
        return self.cells[interior(self.region.size)]

    def to_array(self, world: Floats) -> Floats:
        """Return positions in `cells`, as the kernels count them."""
        return self.domain.to_cells(world) - column(self.region.low) + 1

    def velocity_at(self, world: Floats) -> Floats:
        at = np.clip(self.to_array(world), 0, column(self.region.size) + 0.999)
        (x, y, z), weights = (corner := np.floor(at)).astype(np.intp), at - corner
        total = np.zeros(world.shape)
        for offset in np.ndindex(2, 2, 2):
            a, b, c = (
                weight if far else 1 - weight for weight, far in zip(weights, offset, strict=True)
            )
            total += self.cells[z + offset[2], y + offset[1], x + offset[0], :3].T * (a * b * c)
        return total
