"""Viewport gizmos: the selected object's position and path, its shape, and what it aims at."""

from collections.abc import Callable, Iterator
from functools import partial, singledispatch
from itertools import product

import numpy as np

from fxreel.core.exact import Floats, column, length, rotate, sin_cos
from fxreel.core.rng import Rng, derive, key_of
from fxreel.effects.files.document import SECTIONS
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.emitter import Emitter
from fxreel.effects.schema.fluid import Fluid
from fxreel.effects.schema.instance import Instance
from fxreel.effects.schema.looks.beam import Beam
from fxreel.effects.schema.looks.lights import PlacedLight
from fxreel.effects.schema.looks.mesh import SceneMesh
from fxreel.effects.schema.motion import shapes
from fxreel.effects.schema.placed import Place
from fxreel.effects.values.forms import varies
from fxreel.headless_gl.draw_list.view import View
from fxreel.sim import shapes as sampling
from fxreel.sim.scene.meshes import Scene
from fxreel.sim.transforms import AnimatedTransform, euler_matrix

SAMPLES, PATH_POINTS = 400, 200
_MARK = 0.04  # of the frame's height: the length of a line that has no length of its own


def _arc(radius: float, degrees: float) -> Floats:
    sine, cosine = sin_cos(np.linspace(0, degrees, 49))
    return np.stack([cosine * radius, 0 * sine, -sine * radius])


@singledispatch
def _outline(shape: shapes.Shape, mark: float) -> Iterator[Floats]:
    """Yield lines through points of (3, n). A shape with none is shown by samples."""
    yield from ()


@_outline.register
def _point(shape: shapes.Point, mark: float) -> Iterator[Floats]:
    yield np.zeros((3, 2))


@_outline.register
def _line(shape: shapes.Line, mark: float) -> Iterator[Floats]:
    yield column((shape.length, 0, 0)) * [-0.5, 0.5]


@_outline.register
def _box(shape: shapes.Box, mark: float) -> Iterator[Floats]:
    for axis, a, b in product(range(3), (-0.5, 0.5), (-0.5, 0.5)):
        yield np.roll([[-0.5, 0.5], [a, a], [b, b]], axis, axis=0) * column(shape.size)


@_outline.register
def _circle(shape: shapes.Circle, mark: float) -> Iterator[Floats]:
    yield _arc(shape.radius, shape.arc)


@_outline.register
def _sphere(shape: shapes.Sphere, mark: float) -> Iterator[Floats]:
    yield (equator := _arc(shape.radius, shape.arc))
    sine, cosine = sin_cos(np.linspace(0 if shape.hemisphere else -90, 90, 25))
    for spoke in equator.T[::12]:
        yield column(spoke) * cosine + column((0, shape.radius, 0)) * sine


@_outline.register
def _cone(shape: shapes.Cone, mark: float) -> Iterator[Floats]:
    (sine, cosine), cone_length = sin_cos(shape.angle), max(5 * mark, shape.radius)
    rim = _arc(shape.radius, shape.arc)
    mouth = (
        _arc(shape.radius + cone_length * float(sine), shape.arc)
        + column((0, cone_length, 0)) * cosine
    )
    yield from (rim, mouth)
    yield from np.stack([rim, mouth], axis=-1).swapaxes(0, 1)[::12]


def _shape_lines(shape: shapes.Shape, scene: Scene, time: float, mark: float) -> list[Floats]:
    if lines := list(_outline(shape, mark)):
        tilt, offset = euler_matrix(shape.rotation), column(shape.position)
        return [rotate(tilt, line * column(shape.scale)) + offset for line in lines]
    serial, none = np.arange(SAMPLES), np.zeros(SAMPLES)
    rng = Rng(0, "", derive(key_of("guide"), serial))
    sample = sampling.sample(
        shape, sampling.SampleContext(rng, none + time, serial, none, none, scene.source_of(shape))
    )
    ends = np.broadcast_arrays(sample.position, sample.position + sample.direction * mark / 5)
    return list(np.stack(ends, axis=-1).swapaxes(0, 1))


def _cross(origin: Floats, view: View) -> tuple[list[Floats], float]:
    """Return three short lines through a point, and their length."""
    mark = _MARK * view.size[1] / view.pixels_per_unit(view.points(origin)[2]).item()
    return [origin + column(axis) * [-mark / 2, mark / 2] for axis in np.eye(3)], mark


def _path(where: Callable[[Floats], Floats], effect: Effect) -> list[Floats]:
    points = where(np.linspace(0, effect.end_time, PATH_POINTS))
    return [points] if np.ptp(points, axis=1).any() else []


def _lines(effect: Effect, section: str, name: str, time: float, view: View) -> Iterator[Floats]:
    scene, thing = Scene(effect), getattr(effect, section, {}).get(name)
    places: list[Place] = []
    if isinstance(thing, Beam):
        places = [thing.source, thing.to]
        yield scene.beam(name).trunk(np.linspace(0, 1, 65), time)[0]
    elif isinstance(thing, Fluid):
        box = shapes.Box.model_construct(type="box", position=thing.position, size=thing.size)
        yield from _shape_lines(box, scene, time, 0)
        for source in thing.sources:
            placed = AnimatedTransform(
                source, source.rotation, source.scale, scene.attachment_transform(source.attach)
            )
            lines = (
                _shape_lines(source.shape, scene, time, max(thing.size) / 20)
                if source.shape
                else []
            )
            yield from map(placed.at(time).to_world, lines)
    elif isinstance(thing, Emitter):
        places = [seek.target for seek in thing.seeks] + [
            each.position for each in thing.colliders if varies(each)
        ]
    for place in places:
        yield from _cross(scene.locate(place, time), view)[0] + _path(
            partial(scene.locate, place), effect
        )
    if isinstance(thing, Emitter) and not thing.emit.parent:
        transform = scene.transform_of(name)
    elif isinstance(thing, SceneMesh | PlacedLight | Instance):
        transform = AnimatedTransform(
            thing, parent=scene.attachment_transform(getattr(thing, "attach", None))
        )
    else:
        return
    placement, origin = transform.at(time), transform.origin(time)
    cross, mark = _cross(origin, view)
    yield from cross + _path(transform.origin, effect)
    if isinstance(thing, Emitter):
        scale = length(placement.to_world(np.eye(3)) - origin).max()
        yield from map(
            placement.to_world, _shape_lines(thing.shape, scene, time, mark / max(scale, 1e-9))
        )
        for force in thing.gathers:
            on_mesh = scene.placement_of(force.target)
            for line in _shape_lines(force.target, scene, time, mark):
                yield line if on_mesh is None else on_mesh(time).to_world(line)


def guide_of(effect: Effect, key_path: tuple[str | int, ...], time: float, view: View) -> Floats:
    """Return segments as (n, ends, x and y), in fractions of the frame from its top left."""
    section, name = (*map(str, key_path), "", "")[:2]
    if not (lines := [*_lines(effect, section, name, time, view)] if section in SECTIONS else []):
        return np.zeros((0, 2, 2))
    ends = [np.hstack([line[:, part] for line in lines]) for part in (slice(-1), slice(1, None))]
    ahead = np.minimum(*(view.points(end)[2] for end in ends)) >= view.near
    fractions: Floats = np.stack([view.pixels(end[:, ahead]).T for end in ends], axis=1) / view.size
    return fractions
