"""`camera: auto`: moves the camera until what the effect shows is in the frame."""

import logging
import math
from collections.abc import Iterator
from time import monotonic

import numpy as np
from numpy.typing import ArrayLike

from fxreel.core.exact import Floats, column, cross, dot, length, normalize, rotate_about
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.looks.material import Material
from fxreel.effects.schema.shot.camera import Camera
from fxreel.effects.values.forms import evaluate
from fxreel.framing.brightness import Brightness
from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.draw_list.instances.meshes import MeshInstancer
from fxreel.headless_gl.draw_list.view import View
from fxreel.headless_gl.renderer.renderer import measured
from fxreel.sim.simulation import Simulation
from fxreel.sim.snapshot import EmitterSnapshot, Snapshot

FILL = 0.92  # of the frame's width or height
FAINTEST = 0.01  # alpha
BACKDROP_RATIO = 2.5  # a mesh so many times as large as all the particles is a floor or a hill
_OUTERMOST = 20_000  # spheres that are kept
_REPORT_EVERY = 2.0  # seconds
_LOG = logging.getLogger("fxreel")


def _as_spheres(centers: Floats, radii: ArrayLike, shown: ArrayLike = True) -> Floats:
    """Return those that show as (x, y, z and radius, n)."""
    *rows, kept = np.broadcast_arrays(*centers, radii, shown)
    return np.array([row[kept.astype(bool)] for row in rows])


def _sprite_spheres(material: Material, particles: EmitterSnapshot) -> Iterator[Floats]:
    appearance, position = particles.appearance, particles.position
    (wide, tall), shown = abs(appearance.stretch), appearance.color[3] > FAINTEST
    is_round = all(each.computed and each.name != "square" for each in material.textures)
    radii = (
        appearance.size / 2 * (np.maximum(wide, tall) if is_round else np.sqrt(wide**2 + tall**2))
    )
    if material.facing == "fixed":  # flat: the corners of an octagon round it
        normal = normalize(
            appearance.at_birth(material.normal, "material.normal"), column((0, 0, 1))
        )
        spoke = normalize(cross(column((0, 1, 0)), normal), column((1, 0, 0))) * radii * 1.083
        for turn in range(0, 360, 45):
            yield _as_spheres(position + rotate_about(normal, turn, spoke), 0, shown)
        return
    yield _as_spheres(position, radii, shown)
    if material.streak:
        yield _as_spheres(position - particles.velocity * material.streak, radii, shown)


def _bounding_spheres(
    effect: Effect, instancer: MeshInstancer, snapshot: Snapshot
) -> Iterator[tuple[str | None, Floats]]:
    """Yield spheres round what shows, each with the name of its mesh, or None for particles."""
    for instances in instancer.at(snapshot):
        if Feature.HOLDOUT in instances.features:
            continue
        if instances.is_displaced:
            spheres = measured(instances, View.of(effect, snapshot.time)).bounding_spheres
            yield instances.key[1] if instances.key[0] == "meshes" else None, _as_spheres(*spheres)
        elif instances.key[0] == "meshes":
            yield instances.key[1], _as_spheres(instances.world_vertices, 0)
        else:
            yield None, _as_spheres(*instances.bounding_spheres)
    for fluid in snapshot.fluids.values():
        yield (
            None,
            _as_spheres(
                fluid.occupied_points(), 3 * fluid.grid.domain.world_cell if fluid.grid else 0
            ),
        )
    for name, beam in snapshot.beams.items():
        yield None, _as_spheres(beam.points, beam.now(effect.beams[name].width, "width").item() / 2)
    for name, particles in snapshot.emitters.items():
        emitter = effect.emitters[name]
        if (paths := particles.paths) is not None:
            yield None, _as_spheres(paths.points, paths.appearance.size / 2)
            if paths.across is not None:
                yield None, _as_spheres(paths.points - paths.across, 0)
        if emitter.has_sprites and particles.alive:
            yield from ((None, spheres) for spheres in _sprite_spheres(emitter.material, particles))


def _box(spheres: Floats) -> tuple[Floats, Floats]:
    low, high = (spheres[:3] - spheres[3]).min(axis=1), (spheres[:3] + spheres[3]).max(axis=1)
    return (low + high)[:, None] / 2, np.maximum(high - low, 1e-6)[:, None] / 2


def _outermost(spheres: Floats) -> Floats:
    if spheres.shape[1] <= 2 * _OUTERMOST:
        return spheres
    middle, half = _box(spheres)
    outwards = (abs(spheres[:3] - middle) + spheres[3]) / half
    kept = np.zeros(spheres.shape[1], bool)
    for distance in (dot(outwards, outwards), *outwards):
        kept |= distance > np.partition(distance, -_OUTERMOST // 4)[-_OUTERMOST // 4]
        kept[[distance.argmax()]] = True
    kept[spheres.argmax(axis=1)] = kept[spheres.argmin(axis=1)] = True
    return spheres[:, kept]


def _extent(effect: Effect, brightness: Brightness) -> tuple[Floats, Floats]:
    """Return spheres round all that is to be framed, and round the meshes among that."""
    simulation, instancer, none = Simulation(effect), MeshInstancer(effect), np.zeros((4, 0))
    bounds: dict[str | None, Floats] = {}
    count = min(math.ceil(effect.duration * 30), 3000)  # not by frames: the fps must not matter
    reported = monotonic()
    for index in range(count + 1):
        if monotonic() - reported >= _REPORT_EVERY:
            reported = monotonic()
            _LOG.info(
                "%s: camera: auto has seen %d%% of the clip", effect.name, 100 * index / count
            )
        snapshot = simulation.at(effect.effect_time(effect.duration * index / count))
        if index % (1 + count // 200) == 0:
            brightness.add(effect, snapshot)
        for name, spheres in _bounding_spheres(effect, instancer, snapshot):
            if spheres.size:
                bounds[name] = _outermost(np.hstack([bounds.get(name, none), spheres]))
    spans = {name: length(_box(spheres)[1]).item() for name, spheres in bounds.items()}
    largest = BACKDROP_RATIO * spans.get(None, math.inf)
    kept = {name: each for name, each in bounds.items() if spans[name] <= largest}
    meshes = (each for name, each in kept.items() if name is not None)
    return np.hstack([none, *kept.values()]), np.hstack([none, *meshes])


def framed(effect: Effect, from_all_sides: bool = False) -> Effect:
    camera = effect.camera
    spheres, meshes = _extent(effect, brightness := Brightness())
    if not spheres.size:
        return effect
    still = camera.model_copy(update={"orbit": None, "shake": None})
    view = View.of(effect.model_copy(update={"camera": still}), 0)
    changes, height = _holding(spheres, camera, view, from_all_sides)
    if not camera.frame_all and (core := brightness.core(view, height)) is not None:
        changes, _ = _holding(np.hstack([core, meshes]), camera, view, from_all_sides)
    effect = effect.model_copy(update={"camera": camera.model_copy(update=changes)})
    if not camera.tight:
        return effect
    from fxreel.framing.tight import tightened

    return tightened(effect, from_all_sides)


def _holding(
    spheres: Floats, camera: Camera, view: View, from_all_sides: bool
) -> tuple[dict[str, object], float]:
    """Return the changes to the camera that frame these, and the frame's height where they are."""
    middle, radii = _box(spheres)[0], spheres[3]
    points, up = spheres[:3] - middle, normalize(evaluate(camera.up, 0))
    turns = range(0, 360, 10) if from_all_sides or camera.orbit else [0]
    seen = np.hstack([view.directions(rotate_about(up, turn, points)) for turn in turns])
    radii = np.tile(radii, len(turns))

    # Each edge of the frame is a plane, which is pushed in until it touches a sphere.
    slopes = FILL * np.array(view.size)[:, None] / (2 * view.focal)
    lean = slopes * view.perspective
    margin = radii * np.sqrt(1 + lean * lean) - lean * seen[2]
    ends = np.array([(side * seen[:2] + margin).max(axis=1) for side in (1, -1)])
    ends = ends if len(turns) == 1 else ends.max(axis=0, keepdims=True).repeat(2, axis=0)
    needed = max(float((ends.sum(axis=0) / 2 / slopes[:, 0]).max()), 1e-3)
    back = max(needed * view.perspective, float((radii - seen[2]).max()) + 2 * camera.near)
    aside = (view.axes[:2].T * (ends[0] - ends[1]) / 2).sum(axis=1)
    target = middle[:, 0] + aside
    changes: dict[str, object] = {
        "look_at": tuple(target.tolist()),
        "position": tuple((target - view.axes[2] * back).tolist()),
        "far": max(camera.far, 2 * (back + float(length(points).max()))),
    }
    if not view.perspective:
        changes["ortho_height"] = needed * view.size[1] / view.focal
    return changes, (back if view.perspective else needed) * view.size[1] / view.focal
