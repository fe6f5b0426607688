"""Samples emitter shapes: a position and a direction for each spawn, in emitter space."""

import itertools
import math
from collections.abc import Callable
from functools import lru_cache, singledispatch
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

from fxreel.core.exact import Floats, Indices, column, cross, length, normalize, rotate, sin_cos
from fxreel.core.rng import EvenRng, Rng, derive
from fxreel.effects.assets.models.model import Model, face_normals
from fxreel.effects.assets.textures import Pixels, Texture
from fxreel.effects.schema.motion import shapes
from fxreel.effects.values.forms import evaluate
from fxreel.effects.values.scalars import UP
from fxreel.sim.hilbert import hilbert_order
from fxreel.sim.scene.animation import Rig
from fxreel.sim.scene.beams import BeamPath
from fxreel.sim.transforms import euler_matrix

if TYPE_CHECKING:
    from fxreel.effects.assets.lettering import Cells


class SampleContext(Struct, frozen=True):
    """The per-particle inputs of a shape sampler."""

    rng: Rng
    time: Floats
    serial: Indices  # how many the emitter spawned before this one
    index: Floats  # its index within its burst
    burst_size: Floats  # 0 outside a burst
    source: Rig | BeamPath | None  # what a mesh or a beam shape lies on

    def spread(self, otherwise: Floats, closed: bool) -> Floats:
        """Space each burst evenly over 0..1. An open path has a particle at both ends."""
        gaps = np.maximum(self.burst_size - (not closed), 1)
        return np.where(self.burst_size > 0, self.index / gaps, otherwise)


class Sample(Struct, frozen=True):
    position: Floats
    direction: Floats
    color: Floats | None = None


def _spread(direction: Floats, degrees: tuple[float, float], rng: Rng) -> Floats:
    yaw_sine, yaw_cosine = sin_cos(degrees[0] * (2 * rng.uniform("spread.yaw") - 1))
    rise, level = sin_cos(degrees[1] * (2 * rng.uniform("spread.pitch") - 1))
    level = level / np.maximum(np.sqrt(abs(level)), 1e-4)  # or they would crowd at the poles
    side = normalize(cross(column((0, 1, 0)), direction), column((0, 0, 1)))
    ahead = side * yaw_sine + direction * yaw_cosine
    return normalize(ahead * level + cross(side, direction) * rise, direction)


def sample(shape: shapes.Shape, context: SampleContext) -> Sample:
    """Sample a shape, with the settings that all shapes share."""
    local, rng, rotation = _sample(shape, context), context.rng, euler_matrix(shape.rotation)
    position = rotate(rotation, local.position * column(shape.scale)) + column(shape.position)
    direction = column(shape.direction) if shape.direction else rotate(rotation, local.direction)
    if shape.scatter:
        along = 1 - rng.uniform("scatter") * (1 - sin_cos(shape.scatter)[1])  # by solid angle
        aside = normalize(cross(direction, rng.direction("scatter.side")))
        aside = aside * np.sqrt(np.maximum(1 - along * along, 0)) * column(shape.scatter_scale)
        direction = normalize(direction * along + aside, direction)
    if any(shape.spread):
        direction = _spread(direction, shape.spread, rng)
    if shape.random_position:
        distance = shape.random_position * rng.ball_radius("random_position.distance")
        position = position + distance * rng.direction("random_position")
    if fraction := shape.random_direction:
        random_direction = rng.direction("random_direction")
        direction = normalize(
            direction * (1 - fraction) + random_direction * fraction, random_direction
        )
    return Sample(position, direction, local.color)


@singledispatch
def _sample(shape: shapes.Shape, context: SampleContext) -> Sample:
    raise NotImplementedError(type(shape).__name__)


@_sample.register
def _point(shape: shapes.Point, context: SampleContext) -> Sample:
    return Sample(np.zeros((3, 1)), context.rng.direction("shape"))


@_sample.register
def _line(shape: shapes.Line, context: SampleContext) -> Sample:
    fraction = context.rng.uniform("shape")
    if shape.mode == "spread":
        fraction = context.spread(fraction, closed=False)
    return Sample(column((shape.length, 0, 0)) * (fraction - 0.5), column(UP))


@_sample.register
def _box(shape: shapes.Box, context: SampleContext) -> Sample:
    inside = context.rng.uniforms("shape", 3) - 0.5
    if shape.emit_from == "volume":
        return Sample(inside * column(shape.size), column(UP))
    x, y, z = np.multiply(shape.size, shape.scale)
    on_faces = shape.emit_from == "face"
    weights = [y * z, x * z, x * y] if on_faces else [x, y, z]
    axis = context.rng.weighted("shape.axis", np.cumsum(weights))
    # A face pins the chosen coordinate to a side; an edge pins the other two.
    pinned = (np.arange(3)[:, None] == axis) == on_faces
    outwards = np.where(pinned, np.copysign(1.0, inside), 0.0)
    return Sample(np.where(pinned, outwards / 2, inside) * column(shape.size), normalize(outwards))


def _arc_direction(shape: shapes.Round, context: SampleContext, rng: Rng) -> Floats:
    """Return the unit vector in the xz plane towards each spawn's point on the arc."""
    if shape.mode in ("loop", "ping_pong"):
        passes = shape.own_time(context.time) * shape.arc_speed / (shape.arc or 360)
        fraction = passes % 1 if shape.mode == "loop" else 1 - abs(passes % 2 - 1)
    else:
        fraction = rng.uniform("shape.arc")
    if shape.mode == "spread":
        fraction = context.spread(fraction, closed=shape.arc == 360)
    sine, cosine = sin_cos(fraction * shape.arc)
    return np.stack([cosine, 0 * sine, -sine])


def _sample_uniformly(
    shape: shapes.Round, context: SampleContext, normals: Callable[[Rng], Floats]
) -> Floats:
    """Rejection-sample a unit sphere or circle, so that the points are uniform after scaling."""
    points = normals(context.rng)
    scale = column(shape.scale)
    if shape.mode != "random" or scale.min() == scale.max():
        return points
    # Scaling stretches the surface by |normal / scale|, so accept with that probability.
    least = scale.min() if isinstance(shape, shapes.Sphere) else scale[::2].min()
    rng, rows = context.rng, np.arange(len(context.rng))
    for attempt in range(32):
        rejected = rng.uniform("shape.keep") > length(points[:, rows] / scale) * least
        if not rejected.any():
            break
        rng, rows = rng.of(derive(rng.keys[rejected], attempt)), rows[rejected]
        points[:, rows] = normals(rng)
    return points


def _radius_in_shell(rng: Rng, inner: float) -> Floats:
    """Return the radius of a point that is uniform between `inner` and 1, by volume."""
    if not inner:
        return rng.ball_radius("shape.radius")
    hollow = inner * inner * inner
    cube, radius = hollow + (1 - hollow) * rng.uniform("shape.radius"), np.ones(len(rng))
    for _ in range(16):  # Newton's method, since a cube root is not the same on every CPU
        radius = (2 * radius + cube / (radius * radius)) / 3
    return radius


@_sample.register
def _sphere(shape: shapes.Sphere, context: SampleContext) -> Sample:
    def normals(rng: Rng) -> Floats:
        y = rng.uniform("shape") if shape.hemisphere else 2 * rng.uniform("shape") - 1
        return _arc_direction(shape, context, rng) * np.sqrt(1 - y * y) + column(UP) * y

    if shape.emit_from == "surface":
        outwards = _sample_uniformly(shape, context, normals)
        return Sample(outwards * shape.radius, normalize(outwards / column(shape.scale)))
    outwards = normals(context.rng)
    radius = shape.radius * _radius_in_shell(context.rng, 1 - shape.radius_thickness)
    return Sample(outwards * radius, normalize(outwards / column(shape.scale)))


def _disc(shape: shapes.Cone | shapes.Circle, context: SampleContext) -> tuple[Floats, Floats]:
    """Return the direction from the centre, and the squared radius on a unit disc."""
    if shape.emit_from == "edge":
        return _sample_uniformly(
            shape, context, lambda rng: _arc_direction(shape, context, rng)
        ), np.ones(1)
    hollow = (1 - shape.radius_thickness) * (1 - shape.radius_thickness)
    area = hollow + (1 - hollow) * context.rng.uniform("shape")
    return _arc_direction(shape, context, context.rng), area


@_sample.register
def _circle(shape: shapes.Circle, context: SampleContext) -> Sample:
    outwards, area = _disc(shape, context)
    position = outwards * (shape.radius * np.sqrt(area))
    if shape.height:
        position[1] += shape.height * (context.rng.uniform("shape.height") - 0.5)
    return Sample(position, normalize(outwards / column(shape.scale)))


@_sample.register
def _cone(shape: shapes.Cone, context: SampleContext) -> Sample:
    outwards, area = _disc(shape, context)
    y = 1 - area * (1 - sin_cos(shape.angle)[1])  # uniform over the solid angle
    direction = outwards * np.sqrt(np.maximum(1 - y * y, 0)) + column(UP) * y
    position = outwards * (shape.radius * np.sqrt(area))
    if shape.length:
        position = position + direction * (shape.length * context.rng.uniform("shape.length"))
    return Sample(position, direction)


@lru_cache(maxsize=8)
def _opaque(image: Texture, threshold: float, is_even: bool) -> tuple[Pixels, Indices]:
    pixels = image.pixels()
    opaque = np.flatnonzero(pixels[..., 3] >= threshold)
    if is_even:
        opaque = opaque[hilbert_order(np.array(np.divmod(opaque, pixels.shape[1]), float))]
    return pixels, opaque


@_sample.register
def _image(shape: shapes.Image, context: SampleContext) -> Sample:
    pixels, opaque = _opaque(shape.file, shape.threshold, isinstance(context.rng, EvenRng))
    height, width, _ = pixels.shape
    row, col = np.divmod(opaque[context.rng.integers("shape.pixel", len(opaque))], width)
    right, down = context.rng.uniforms("shape", 2)
    position = np.stack([col + right - width / 2, height / 2 - row - down, 0 * down])
    color = np.ascontiguousarray(pixels[row, col].T, np.float64)
    return Sample(position * (shape.width / width), column((0, 0, 1)), color)


@lru_cache(maxsize=8)
def _along_hilbert_curve(cells: "Cells") -> Indices:
    return hilbert_order(cells.corner)


@_sample.register
def _text(shape: shapes.Text, context: SampleContext) -> Sample:
    lettering, rng, is_filled = shape.lettering, context.rng, shape.emit_from == "surface"
    cells = lettering.surface if is_filled else lettering.edge
    share = rng.uniform("shape")
    if shape.write_on is not None:  # the pen is a fifth of a letter wide, and folds at the ends
        share = evaluate(shape.write_on, context.time)[0].clip(0, 1) + (share - 0.5) * (
            0.2 / len(shape.text)
        )
        share = 1 - abs(1 - abs(share))
    cell = np.searchsorted(cells.cumulative[:-1], share * cells.cumulative[-1], side="right")
    if is_filled and shape.write_on is None and isinstance(rng, EvenRng):
        cell = _along_hilbert_curve(cells)[cell]
    along = cells.along[:, cell]
    x, y = cells.corner[:, cell] + along * rng.uniforms("shape.cell", 2 if is_filled else 1)
    height = shape.fitted_height
    position = np.stack([x * height, y * height, (rng.uniform("shape.depth") - 0.5) * shape.depth])
    outwards = column((0, 0, 1)) if is_filled else np.stack([-along[1], along[0], 0 * x])
    return Sample(position, normalize(outwards / column(shape.scale), column((0, 0, 1))))


@_sample.register
def _points(shape: shapes.Points, context: SampleContext) -> Sample:
    (positions, colors), (middle, factor) = shape.arrays, shape.fit
    count, stride = positions.shape[1], 1
    if shape.mode == "spread":  # a stride with no common factor visits every point
        stride = next(n for n in itertools.count(int(count * 0.618)) if math.gcd(n, count) == 1)
    index = context.serial % count * stride % count
    if shape.mode == "random":
        index = context.rng.integers("shape.point", count)
    direction = context.rng.direction("shape")
    if shape.file is not None and shape.file.normals is not None:
        direction = normalize(shape.file.normals.take(index, axis=1), direction)
    return Sample(
        (positions.take(index, axis=1) - middle) * factor,
        direction,
        None if colors is None else colors.take(index, axis=1),
    )


@_sample.register
def _beam(shape: shapes.BeamShape, context: SampleContext) -> Sample:
    assert isinstance(context.source, BeamPath)
    position, tangent, _ = context.source.trunk(context.rng.uniform("shape"), context.time)
    outwards = cross(tangent, direction := context.rng.direction("shape.side"))
    return Sample(position, normalize(outwards, direction))


@lru_cache(maxsize=8)
def _area_cdf(model: Model, scale: tuple[float, float, float]) -> Floats:
    return np.cumsum(length(face_normals(model.rest_vertices * column(scale), model.triangles)))


@_sample.register
def _mesh(shape: shapes.Mesh, context: SampleContext) -> Sample:
    assert isinstance(context.source, Rig)
    model, rng = context.source.model, context.rng
    if shape.emit_from == "surface":
        corners = model.triangles[:, rng.weighted("shape.face", _area_cdf(model, shape.scale))]
        low, high = np.sort(rng.uniforms("shape", 2), axis=0)
        positions, _ = context.source.vertices(
            corners.ravel().astype(np.intp), np.tile(context.time, 3)
        )
        a, b, c = np.split(positions, 3, axis=1)
        position = a * low + b * (high - low) + c * (1 - high)
        normal = cross(b - a, c - a)
    else:
        count = model.vertices.shape[1]
        if shape.mode == "ping_pong":
            vertex = count - 1 - abs(context.serial % max(2 * count - 2, 1) - (count - 1))
        else:
            vertex = (
                context.serial % count if shape.mode == "loop" else rng.integers("shape", count)
            )
        position, normal = context.source.vertices(vertex, context.time)
    return Sample(position, normalize(normal / column(shape.scale), column(UP)))
