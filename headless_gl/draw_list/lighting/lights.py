"""The lights of one view, as the tables that shading reads."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from fxreel.core.exact import Floats, column, normalize, product, sin_cos
from fxreel.core.grids import Cells
from fxreel.effects import limits
from fxreel.effects.schema.looks import lights
from fxreel.headless_gl.draw_list.color import srgb_to_linear
from fxreel.headless_gl.draw_list.features import NO_FEATURES, Feature
from fxreel.headless_gl.draw_list.lighting.shadows import ShadowMap
from fxreel.headless_gl.draw_list.lighting.smoke_shadows import SmokeCasters
from fxreel.headless_gl.draw_list.view import View
from fxreel.sim.snapshot import LightState, Snapshot

FAINTEST = 0.001  # a light without a range ends where it has fallen to this

# With no light given: a key and a fill, as directions in view space, and some ambient light.
_RIG = (((0.45, -0.6, 0.66), (0.85, 0.82, 0.76)), ((-0.8, -0.1, 0.3), (0.14, 0.16, 0.2)))
_RIG_AMBIENT = 0.12


class Lighting(Struct, frozen=True, eq=False):
    """In view space."""

    features: Feature
    # A row for each light: position and 1 / range^2; colour and cone scale; axis and cone offset.
    table: NDArray[np.float32]
    directional: int  # how many rows, at the front; the first casts the shadow
    ambient: tuple[float, ...]
    to_shadow: Floats  # 4x4, to the shadow map's texels and depth
    filter_radius: float
    smoke: tuple[Cells, Floats] | None = None  # its shadow map, and the matrix to that


def suns(directions: Floats, colors: Floats) -> Lighting:
    """Return directional lights alone. Each row is one's way, or its colour."""
    table = np.zeros((len(colors), 12), np.float32)
    table[:, 4:7], table[:, 8:11], table[:, 11] = colors, directions, 1
    return Lighting(NO_FEATURES, table, len(table), (0.0, 0.0, 0.0), np.eye(4), 0.0)


DARK = suns(np.zeros((0, 3)), np.zeros((0, 3)))


def _rows(state: LightState, view: View) -> Floats:
    """Return the 12 numbers of each light, as (12, n)."""
    light = state.description
    color = srgb_to_linear(state.color) * np.maximum(state.strength, 0)
    radius = getattr(light, "range", None) or np.sqrt(color.max(axis=0) / FAINTEST + 1e-12)
    scale, offset = 0.0, 1.0
    if isinstance(light, lights.SpotLight):
        outer, inner = sin_cos([light.angle, light.angle * (1 - light.softness)])[1].tolist()
        scale = 1 / max(inner - outer, 1e-6)
        offset = -outer * scale
    position, axis = view.points(state.position), view.directions(state.direction)
    rows = *position, 1 / np.square(radius), *color, scale, *axis, offset
    return np.array(np.broadcast_arrays(*rows))


def _rig(view: View, camera: View) -> list[Floats]:
    """The rig stays with the real camera, also in a reflection."""
    axes = [
        view.directions(product(camera.axes.T, normalize(column(direction))))
        for direction, _ in _RIG
    ]
    return [column((0, 0, 0, 0, *_RIG[n][1], 0, *axis[:, 0], 1)) for n, axis in enumerate(axes)]


def _brightest(local: Floats) -> Floats:
    brightness = local[4:7].max(axis=0)
    count = min(np.count_nonzero(brightness), limits.LIGHTS)
    return local[:, np.sort(np.argsort(-brightness, kind="stable")[:count])]


def lighting_of(
    snapshot: Snapshot,
    view: View,
    camera: View,
    shadow_map: ShadowMap | None,
    smoke: SmokeCasters | None,
    fires: Sequence[tuple[Floats, Floats]] = (),
) -> Lighting:
    ambient, directional, locals_ = np.zeros(3), list[Floats](), [np.zeros((12, 0))]
    for state in snapshot.lights:
        rows, light = _rows(state, view), state.description
        if isinstance(light, lights.AmbientLight):
            ambient += rows[4:7, 0]
        elif isinstance(light, lights.DirectionalLight):
            directional.insert(0 if light.shadow else len(directional), rows)
        else:
            locals_.append(rows)
    for position, color in fires:
        reach = color.max(axis=0, initial=0) / FAINTEST + 1e-12  # squared
        locals_.append(
            np.array(np.broadcast_arrays(*view.points(position), 1 / reach, *color, 0, 0, 0, 0, 1))
        )
    if not snapshot.lights:
        directional, ambient = _rig(view, camera), ambient + _RIG_AMBIENT

    local = _brightest(np.hstack(locals_))
    return Lighting(
        Feature.LOCAL_LIGHTS.when(local.size)
        | Feature.SPOT_LIGHTS.when(local[7].any())
        | Feature.SHADOW.when(shadow_map)
        | Feature.SMOKE_SHADOW.when(smoke),
        np.ascontiguousarray(np.hstack([*directional, local]).T, np.float32),
        len(directional),
        tuple(ambient),
        shadow_map.matrix_from(view) if shadow_map else np.eye(4),
        shadow_map.filter_radius if shadow_map else 0.0,
        (smoke.map.texels, smoke.map.matrix_from(view)) if smoke else None,
    )
