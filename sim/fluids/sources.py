"""What feeds a fluid, as balls that are splatted into its cells."""

import math
from collections.abc import Callable
from itertools import product

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from fxreel.core.exact import TIME_EPSILON, Floats, column, length, normalize
from fxreel.core.rng import Rng, derive, key_of
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.fluid import FluidSource
from fxreel.effects.schema.motion import shapes
from fxreel.effects.values.forms import Value, bounds, evaluate, varies
from fxreel.effects.values.scalars import UP
from fxreel.sim import shapes as sampling
from fxreel.sim.forces import turbulence
from fxreel.sim.grids.grid import Domain
from fxreel.sim.scene.meshes import Scene
from fxreel.sim.snapshot import EmitterSnapshot
from fxreel.sim.transforms import AnimatedTransform, Transform, euler_matrix

_FEWEST, _MOST = 4096, 1 << 20  # points that stand for a shape
_THINNEST = 0.8  # cells: the least radius of a ball that cannot fall between them
_MOST_COPIES = 12  # of a moving source, along its way in one step


class Balls(Struct, frozen=True):
    position: Floats  # in the world
    radius: Floats | float  # in cells
    weight: Floats | float
    direction: Floats
    velocity: Floats  # of what carries them


class Source:
    """It has no state, so copies of a simulation share it."""

    def __init__(
        self, effect: Effect, source: FluidSource, label: str, domain: Domain, scene: Scene
    ) -> None:
        self.source, self._effect, self._domain, self._scene = source, effect, domain, scene
        self._rng = Rng(effect.seed, label, derive(key_of("source"), 0))
        parent = scene.attachment_transform(source.attach)
        if source.shape is not None:
            parent = scene.placement_of(source.shape) or parent
        self._transform = AnimatedTransform(source, source.rotation, source.scale, parent)
        self._points: sampling.Sample | None = None

    def __deepcopy__(self, _: object) -> "Source":
        return self

    def _sampled(
        self, shape: shapes.Shape, count: int, begin: float, end: float
    ) -> sampling.Sample:
        serial, none = np.arange(count), np.zeros(count)
        rng = self._rng.of(derive(key_of("point"), serial))
        times = begin + (end - begin) * rng.uniform("time")
        context = sampling.SampleContext(
            rng.evenly(serial), times, serial, none, none, self._scene.source_of(shape)
        )
        sample = sampling.sample(shape, context)
        return sampling.Sample(
            *(np.broadcast_to(each, (3, count)) for each in (sample.position, sample.direction))
        )

    def _shape_points(self, shape: shapes.Shape, begin: float, end: float) -> sampling.Sample:
        """Return about one point for each cell that the shape touches."""
        if self._points is not None:
            return self._points
        changes = (
            varies(shape)
            or self._scene.source_of(shape)
            or getattr(shape, "mode", "") in ("loop", "ping_pong")
        )
        if changes and not isinstance(shape, shapes.Points):
            return self._sampled(shape, 8 * _FEWEST, begin, end)
        count, spacing = _FEWEST, 0.7 * self._domain.cell / bounds(self.source.scale)[1]
        while True:
            sample = self._sampled(shape, count, 0.0, 0.0)
            x, y, z = np.floor(sample.position / spacing).clip(-1e5, 1e5).astype(np.int64) + 100_000
            firsts = np.unique((z << 40) | (y << 20) | x, return_index=True)[1]
            if 5 * len(firsts) < count or count >= _MOST:
                self._points = sampling.Sample(
                    sample.position[:, firsts], sample.direction[:, firsts]
                )
                return self._points
            count *= 4

    def _solid(self, shape: shapes.Sphere | shapes.Box, placement: Transform) -> Balls:
        """One ball on each cell, weighted by how much of the cell is inside."""
        domain, is_box = self._domain, isinstance(shape, shapes.Box)
        frame = Transform(
            column(shape.position), euler_matrix(shape.rotation), column(shape.scale), placement
        )
        half = (
            column(shape.size) / 2 if isinstance(shape, shapes.Box) else column([shape.radius] * 3)
        )
        corners = domain.to_cells(frame.to_world(np.array([*product((-1, 1), repeat=3)]).T * half))
        low, high = (
            np.clip(ends, 0, domain.size).astype(int)
            for ends in (corners.min(axis=1), corners.max(axis=1) + 2)
        )
        world = domain.to_world(np.indices(high - low).reshape(3, -1) + column(low))
        local = frame.to_local(world)
        cells = (
            length(frame.to_world(np.eye(3)) - frame.to_world(np.zeros((3, 1))))[:, None]
            / domain.cell
        )
        half = np.maximum(half, (0.5 if is_box else _THINNEST) / cells)
        if is_box:
            x, y, z = np.clip((half - abs(local)) * cells + 0.5, 0, 1)
            weight, direction = x * y * z, column(UP) + 0 * local
        else:
            direction = normalize(local)
            weight = np.clip(
                (1 - length(local / half)) * length(direction * half * cells)
                + 0.5
                + ~direction.any(axis=0),
                0,
                1,
            )
        rows = np.flatnonzero(weight)
        return Balls(
            world[:, rows],
            0.5,
            weight[rows],
            frame.direction_to_world(direction[:, rows]),
            np.zeros((3, 1)),
        )

    def _of_shape(self, shape: shapes.Shape, begin: float, end: float) -> list[Balls]:
        transform, is_solid = self._transform, _is_solid(shape)
        points = None if is_solid else self._shape_points(shape, begin, end)

        def at(placement: Transform) -> Balls:
            if points is None:
                assert isinstance(shape, shapes.Sphere | shapes.Box)
                return self._solid(shape, placement)
            directions = placement.direction_to_world(points.direction)
            return Balls(
                placement.to_world(points.position), _THINNEST, 1.0, directions, np.zeros((3, 1))
            )

        before, last = transform.at(begin), at(after := transform.at(end))
        if transform.jumps.within(begin, end) or not last.position.size:
            return [last]
        moves = last.position - before.to_world(after.to_local(last.position))
        copies = min(math.ceil(length(moves).max() / self._domain.cell / 1.5 - 1e-6), _MOST_COPIES)
        earlier = (at(transform.at(begin + (end - begin) * n / copies)) for n in range(1, copies))
        carried = transform.velocity(np.array([(begin + end) / 2]))
        return [replace(balls, velocity=carried) for balls in (*earlier, last)]

    def _of_particles(
        self, particles: EmitterSnapshot, ahead: float, seconds: float
    ) -> list[Balls]:
        """They are known as they were `ahead` seconds before the step's end, and fly straight."""
        radius, velocity = (
            np.maximum(particles.appearance.size / 2 / self._domain.cell, _THINNEST),
            particles.velocity,
        )
        spans = length(velocity) * seconds / self._domain.cell / radius
        copies, alpha = (
            min(math.ceil(spans.max(initial=1)), _MOST_COPIES),
            particles.appearance.color[3],
        )
        return [
            Balls(
                particles.position + velocity * (ahead - seconds * n / copies),
                radius,
                alpha,
                normalize(velocity),
                velocity,
            )
            for n in range(copies)
        ]

    def rows(
        self, begin: float, end: float, particles: Callable[[str], tuple[EmitterSnapshot, float]]
    ) -> Floats:
        """Return the rows that `splat` takes, with places in the domain's cells."""
        source = self.source
        start = (
            -self._effect.prewarm
            if source.start is None and not self._effect.loop
            else source.start
        )
        has_begun = start is None or end > start + TIME_EPSILON
        if not has_begun or (source.stop is not None and begin >= source.stop - TIME_EPSILON):
            return np.zeros((0, 11))

        def now(value: Value) -> Floats:
            return evaluate(value, end if source.stop is None else min(end, source.stop))

        if source.shape is None:
            state, age = particles(str(source.emitter))
            parts = self._of_particles(state, age + end - begin, end - begin)
        else:
            parts = self._of_shape(source.shape, begin, end)
        amounts = np.maximum(
            np.vstack([now(source.smoke), now(source.heat), now(source.fuel)])
            * now(source.strength),
            0,
        )
        thrown, tables = self._transform.at(end).direction_to_world(now(source.velocity)), []
        for balls in parts:
            velocity = (
                thrown
                + balls.direction * now(source.speed)
                + balls.velocity * source.inherit_velocity
            )
            weight = balls.weight
            if (noise := source.noise) is not None and balls.position.size:
                pattern = int(key_of(self._rng.emitter) >> 1), noise.size, 2, 0.6, noise.frequency
                field = turbulence.field(self._effect.seed, *pattern, self._effect.period).at(
                    balls.position, end
                )
                weight = weight * (1 - noise.strength * np.clip(0.5 + field[0] + field[2], 0, 1))
                velocity = velocity + field * noise.speed
            place = self._domain.to_cells(balls.position)
            tables.append(
                np.array(np.broadcast_arrays(*place, balls.radius, weight, *amounts, *velocity))
            )
        table = np.hstack(tables)
        touches = (
            (table[:3] + table[3] > -1) & (table[:3] - table[3] < column(self._domain.size))
        ).all(axis=0)
        return np.ascontiguousarray(
            table[:, touches & (table[4] > 0) & (now(source.strength)[0] > 0)].T
        )


def _is_solid(shape: shapes.Shape) -> bool:
    """Tell whether its inside has a closed form."""
    if (
        shape.random_position
        or getattr(shape, "radius_thickness", 1) < 1
        or shape.random_direction
        or getattr(shape, "emit_from", "") != "volume"
    ):
        return False
    return isinstance(shape, shapes.Box) or (
        isinstance(shape, shapes.Sphere) and shape.arc == 360 and not shape.hemisphere
    )
