"""Samples the shapes: a place and a direction for each birth, in the emitter's frame."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, singledispatch

import numpy as np

from fxreel.core.exact import Floats, Indices, column, cross, length, normalize, rotate, sin_cos
from fxreel.core.rng import Rng, derive
from fxreel.effects.models.model import Model, face_normals
from fxreel.effects.schema import shapes
from fxreel.effects.schema.scalars import UP
from fxreel.effects.textures import Pixels, Texture
from fxreel.sim.animation import Rig
from fxreel.sim.transforms import turn


@dataclass(frozen=True)
class Draw:
    """What a shape may know about the births."""

    rng: Rng
    time: Floats
    serial: Indices  # how many the emitter bore before this one
    index: Floats  # its place in its burst
    burst_size: Floats  # 0 outside a burst
    rig: Rig | None  # of a mesh shape

    def spread(self, otherwise: Floats, closed: bool) -> Floats:
        """Space each burst evenly over 0..1. An open path has a particle at both ends."""
        gaps = np.maximum(self.burst_size - (not closed), 1)
        return np.where(self.burst_size > 0, self.index / gaps, otherwise)


@dataclass(frozen=True)
class Sample:
    position: Floats
    direction: Floats
    color: Floats | None = None


def sample(shape: shapes.Shape, draw: Draw) -> Sample:
    """Sample a shape, with the settings that all shapes share."""
    plain, rng, rotation = _sample(shape, draw), draw.rng, turn(shape.rotation)
    position = rotate(rotation, plain.position * column(shape.scale)) + column(shape.position)
    direction = rotate(rotation, plain.direction)
    if shape.random_position:
        reach = shape.random_position * rng.ball_radius("random_position.distance")
        position = position + reach * rng.direction("random_position")
    if share := shape.random_direction:
        anywhere = rng.direction("random_direction")
        direction = normalize(direction * (1 - share) + anywhere * share, anywhere)
    return Sample(position, direction, plain.color)


@singledispatch
def _sample(shape: shapes.Shape, draw: Draw) -> Sample:
    raise NotImplementedError(type(shape).__name__)


@_sample.register
def _point(shape: shapes.Point, draw: Draw) -> Sample:
    return Sample(np.zeros((3, 1)), draw.rng.direction("shape"))


@_sample.register
def _line(shape: shapes.Line, draw: Draw) -> Sample:
    share = draw.rng.uniform("shape")
    if shape.mode == "spread":
        share = draw.spread(share, closed=False)
    return Sample(column((shape.length, 0, 0)) * (share - 0.5), column(UP))


@_sample.register
def _box(shape: shapes.Box, draw: Draw) -> Sample:
    inside = draw.rng.uniforms("shape", 3) - 0.5
    if shape.emit_from == "volume":
        return Sample(inside * column(shape.size), column(UP))
    x, y, z = np.multiply(shape.size, shape.scale)
    on_faces = shape.emit_from == "face"
    weights = [y * z, x * z, x * y] if on_faces else [x, y, z]
    axis = draw.rng.weighted("shape.axis", np.cumsum(weights))
    # A face pins the chosen coordinate to a side; an edge pins the other two.
    pinned = (np.arange(3)[:, None] == axis) == on_faces
    outwards = np.where(pinned, np.copysign(1.0, inside), 0.0)
    return Sample(np.where(pinned, outwards / 2, inside) * column(shape.size), normalize(outwards))


def _around(shape: shapes.Round, draw: Draw, rng: Rng) -> Floats:
    """Return the unit vector in the xz plane towards each birth's place on the arc."""
    if shape.mode in ("loop", "ping_pong"):
        passes = draw.time * shape.arc_speed / (shape.arc or 360)
        share = passes % 1 if shape.mode == "loop" else 1 - abs(passes % 2 - 1)
    else:
        share = rng.uniform("shape.arc")
    if shape.mode == "spread":
        share = draw.spread(share, closed=shape.arc == 360)
    sine, cosine = sin_cos(share * shape.arc)
    return np.stack([cosine, 0 * sine, -sine])


def _evenly(shape: shapes.Round, draw: Draw, normals: Callable[[Rng], Floats]) -> Floats:
    """Draw points of a unit sphere or circle that lie evenly once the shape is scaled."""
    points = normals(draw.rng)
    scale = column(shape.scale)
    if shape.mode != "random" or scale.min() == scale.max():
        return points
    # Scaling spreads the surface by |normal / scale|, so keep each point with that chance.
    least = scale.min() if isinstance(shape, shapes.Sphere) else scale[::2].min()
    rng, rows = draw.rng, np.arange(len(draw.rng))
    for attempt in range(32):
        again = rng.uniform("shape.keep") > length(points[:, rows] / scale) * least
        if not again.any():
            break
        rng, rows = rng.of(derive(rng.keys[again], attempt)), rows[again]
        points[:, rows] = normals(rng)
    return points


@_sample.register
def _sphere(shape: shapes.Sphere, draw: Draw) -> Sample:
    def normals(rng: Rng) -> Floats:
        y = rng.uniform("shape") if shape.hemisphere else 2 * rng.uniform("shape") - 1
        return _around(shape, draw, rng) * np.sqrt(1 - y * y) + column(UP) * y

    if shape.emit_from == "surface":
        outwards = _evenly(shape, draw, normals)
        return Sample(outwards * shape.radius, normalize(outwards / column(shape.scale)))
    outwards = normals(draw.rng)
    radius = shape.radius * draw.rng.ball_radius("shape.radius")
    return Sample(outwards * radius, normalize(outwards / column(shape.scale)))


def _disc(shape: shapes.Cone | shapes.Circle, draw: Draw) -> tuple[Floats, Floats]:
    """Return the direction from the centre, and the share of the disc's area that lies nearer."""
    if shape.emit_from == "edge":
        return _evenly(shape, draw, lambda rng: _around(shape, draw, rng)), np.ones(1)
    return _around(shape, draw, draw.rng), draw.rng.uniform("shape")


@_sample.register
def _circle(shape: shapes.Circle, draw: Draw) -> Sample:
    outwards, area = _disc(shape, draw)
    return Sample(
        outwards * (shape.radius * np.sqrt(area)), normalize(outwards / column(shape.scale))
    )


@_sample.register
def _cone(shape: shapes.Cone, draw: Draw) -> Sample:
    outwards, area = _disc(shape, draw)
    y = 1 - area * (1 - sin_cos(shape.angle)[1])  # uniform over the solid angle
    direction = outwards * np.sqrt(np.maximum(1 - y * y, 0)) + column(UP) * y
    return Sample(outwards * (shape.radius * np.sqrt(area)), direction)


@lru_cache(maxsize=8)
def _opaque(image: Texture, threshold: float) -> tuple[Pixels, Indices]:
    pixels = image.pixels()
    return pixels, np.flatnonzero(pixels[..., 3] >= threshold)


@_sample.register
def _image(shape: shapes.Image, draw: Draw) -> Sample:
    pixels, opaque = _opaque(shape.file, shape.threshold)
    height, width, _ = pixels.shape
    row, col = np.divmod(opaque[draw.rng.below("shape.pixel", len(opaque))], width)
    right, down = draw.rng.uniforms("shape", 2)
    position = np.stack([col + right - width / 2, height / 2 - row - down, 0 * down])
    color = np.ascontiguousarray(pixels[row, col].T, np.float64)
    return Sample(position * (shape.width / width), column((0, 0, 1)), color)


@lru_cache(maxsize=8)
def _running_area(model: Model, scale: tuple[float, float, float]) -> Floats:
    return np.cumsum(length(face_normals(model.rest_vertices * column(scale), model.triangles)))


@_sample.register
def _mesh(shape: shapes.Mesh, draw: Draw) -> Sample:
    assert draw.rig is not None
    model, rng = draw.rig.model, draw.rng
    if shape.emit_from == "surface":
        corners = model.triangles[:, rng.weighted("shape.face", _running_area(model, shape.scale))]
        low, high = np.sort(rng.uniforms("shape", 2), axis=0)
        places, _ = draw.rig.vertices(corners.ravel().astype(np.intp), np.tile(draw.time, 3))
        a, b, c = np.split(places, 3, axis=1)
        position = a * low + b * (high - low) + c * (1 - high)
        normal = cross(b - a, c - a)
    else:
        count = model.vertices.shape[1]
        if shape.mode == "ping_pong":
            vertex = count - 1 - abs(draw.serial % max(2 * count - 2, 1) - (count - 1))
        else:
            vertex = draw.serial % count if shape.mode == "loop" else rng.below("shape", count)
        position, normal = draw.rig.vertices(vertex, draw.time)
    return Sample(position, normalize(normal / column(shape.scale), column(UP)))
