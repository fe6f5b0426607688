"""Hands the lights to lighting.glsl."""

import math
from dataclasses import replace

import moderngl
import numpy as np

from fxreel.core.exact import Floats, column, normalize
from fxreel.effects import limits
from fxreel.effects.schema import lights
from fxreel.headless_gl import clusters
from fxreel.headless_gl.context import Resources
from fxreel.headless_gl.images import to_linear
from fxreel.headless_gl.shot import CLUSTERS_UNIT, LIGHTS_UNIT, Shot
from fxreel.headless_gl.view import View
from fxreel.sim.snapshot import LightState

FAINTEST = 0.001  # a light without a range ends where it has fallen to this

# With no light given: a key and a fill, as directions in view space, and some ambient light.
_RIG = (((0.45, -0.6, 0.66), (0.85, 0.82, 0.76)), ((-0.8, -0.1, 0.3), (0.14, 0.16, 0.2)))
_RIG_AMBIENT = 0.12


def _rows(state: LightState, view: View) -> Floats:
    """Return the 12 numbers of each light, as (12, n)."""
    light = state.description
    color = to_linear(state.color) * np.maximum(state.strength, 0)
    reach = getattr(light, "range", None) or np.sqrt(color.max(axis=0) / FAINTEST + 1e-12)
    scale, offset = 0.0, 1.0
    if isinstance(light, lights.SpotLight):
        outer, inner = (math.cos(math.radians(light.angle * s)) for s in (1, 1 - light.softness))
        scale = 1 / max(inner - outer, 1e-6)
        offset = -outer * scale
    place, axis = view.points(state.position), view.directions(state.direction)
    return np.array(np.broadcast_arrays(*place, 1 / np.square(reach), *color, scale, *axis, offset))


def _rig(view: View, camera: View) -> list[Floats]:
    """The rig stays with the real camera, also in a reflection."""
    axes = [view.directions(camera.axes.T @ normalize(column(direction))) for direction, _ in _RIG]
    return [column((0, 0, 0, 0, *_RIG[n][1], 0, *axis[:, 0], 1)) for n, axis in enumerate(axes)]


def with_lights(shot: Shot, camera: View, scratch: Resources) -> Shot:
    """Bind the lights, and return the shot with what its shaders must know of them."""
    view, ambient = shot.view, np.zeros(3)
    far: list[Floats] = []
    local = [np.zeros((12, 0))]
    for state in shot.snapshot.lights:
        rows, light = _rows(state, view), state.description
        if isinstance(light, lights.AmbientLight):
            ambient += rows[4:7, 0]
        elif isinstance(light, lights.DirectionalLight):
            far.insert(0 if light.shadow else len(far), rows)
        else:
            local.append(rows)
    if not shot.snapshot.lights:
        far, ambient = _rig(view, camera), ambient + _RIG_AMBIENT

    near = np.hstack(local)
    brightness = near[4:7].max(axis=0)
    shown = np.argsort(-brightness, kind="stable")[
        : min(np.count_nonzero(brightness), limits.LIGHTS)
    ]
    near = near[:, np.sort(shown)]
    table = np.ascontiguousarray(np.hstack([*far, near, np.zeros((12, 1))]).T, np.float32)
    scratch.own(scratch.context.texture((3, len(table)), 4, table, dtype="f4")).use(LIGHTS_UNIT)
    inputs = {"lights": LIGHTS_UNIT, "directional": len(far), "ambient": tuple(ambient)}
    features = set()

    if near.size:
        entries, slicing = clusters.clustered(near[:3], 1 / np.sqrt(near[3]), view)
        entries[math.prod(clusters.GRID) + 1 :] += len(far)
        entries = np.pad(entries, (0, -len(entries) % clusters.ROW))
        size = clusters.ROW, len(entries) // clusters.ROW
        lists = scratch.own(scratch.context.texture(size, 1, entries, dtype="i4"))
        lists.filter = moderngl.NEAREST, moderngl.NEAREST
        lists.use(CLUSTERS_UNIT)
        inputs |= {"clusters": CLUSTERS_UNIT, "grid": clusters.GRID, "slicing": slicing}
        features = {"LOCAL_LIGHTS", "SPOT_LIGHTS"} if near[7].any() else {"LOCAL_LIGHTS"}
    return replace(shot, features=shot.features | features, inputs=shot.inputs | inputs)
