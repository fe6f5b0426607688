"""The shadow map of a directional light. It is fitted to the casters and never to the camera, so
shadows do not shimmer as the camera moves."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from msgspec import Struct

from fxreel.core.exact import Floats, column, cross, normalize
from fxreel.effects.schema.looks.lights import DirectionalLight
from fxreel.headless_gl.draw_list.instances.meshes import (
    MeshInstances,
    bounding_spheres,
)
from fxreel.headless_gl.draw_list.view import View
from fxreel.sim.snapshot import Snapshot

MAX_TEXELS = 2048  # along a side
_TEXELS_IN_PENUMBRA = 6  # percentage-closer filtering reads about the square of this


class ShadowMap(Struct, frozen=True, eq=False, kw_only=True):
    meshes: list[MeshInstances]  # that cast into it
    view: View  # the light's
    filter_radius: float  # in texels

    def matrix_from(self, view: View) -> Floats:
        return texel_matrix(self.view, view)


def texel_matrix(light: View, view: View) -> Floats:
    """Return the 4x4 matrix from a view's space to a light's texels, and its depth up to 1."""
    half, scale = light.size[0] / 2, column((light.focal, -light.focal, 1 / light.far))
    matrix = np.eye(4)
    matrix[:3, :3] = light.directions(view.axes.T) * scale
    matrix[:3, 3:] = light.points(view.eye) * scale + column((half, half, 0))
    return matrix


def _ground(solids: list[MeshInstances], floor: float) -> MeshInstances | None:
    """Find a level plane beneath all meshes. It shadows nothing, and would waste the map."""
    heights = {
        each: each.height_range
        for each in solids
        if each.key[0] == "meshes" and not each.is_displaced
    }
    lowest_top = min([floor, *(top for _, top in heights.values())])
    level = (
        m for m, (low, top) in heights.items() if top - low < 1e-6 and low <= lowest_top + 1e-6
    )
    return next(level, None)


def _light_view(centers: Floats, radii: Floats, ahead: Floats, softness: float) -> View:
    right = normalize(cross(ahead, column((0, 1, 0))), column((1, 0, 0)))
    axes = np.hstack([right, cross(right, ahead), ahead]).T
    seen = (axes[..., None] * centers).sum(axis=1)
    low, high = (seen - radii).min(axis=1), (seen + radii).max(axis=1)
    extent = (high - low)[:2].max() * 1.05 + 2 * softness + 1e-6
    # Texels of few possible sizes, on a fixed grid, keep still shadows still as others move.
    texel = max(softness / _TEXELS_IN_PENUMBRA, 2.0 ** math.frexp(extent / MAX_TEXELS)[1])
    side = 2 * math.ceil(extent / texel / 2) + 12
    depth = max(high[2] - low[2], side * texel) + 2 * texel
    corner = np.append(np.rint((low + high)[:2] / 2 / texel) * texel, low[2] - 2 * texel)
    eye = (axes * corner[:, None]).sum(axis=0)[:, None]
    return View((side, side), (side / 2, side / 2), eye, axes, 1 / texel, False, 0.0, 1.01 * depth)


def fitted_shadow_map(
    meshes: Sequence[MeshInstances],
    snapshot: Snapshot,
    floor: float,
    measure: Callable[[MeshInstances], MeshInstances],
) -> ShadowMap | None:
    """`floor` is the height of the camera or the water, whichever is lower."""
    for state in snapshot.lights:
        light = state.description
        if not (isinstance(light, DirectionalLight) and light.shadow):
            continue
        solid = [m for m in meshes if m.surface.blend == "opaque" and m.surface.cast_shadow]
        ground, softness = _ground(solid, floor), light.shadow.softness
        casters = [each for each in solid if each is not ground]
        centers, radii = bounding_spheres([measure(e) if e.is_displaced else e for e in casters])
        # What has fallen through the ground must not stretch the map either.
        above = centers[1] + radii > (ground.world_vertices[1, 0] if ground else -np.inf)
        if above.any():
            view = _light_view(
                centers[:, above], radii[above], normalize(state.direction), softness
            )
            return ShadowMap(
                meshes=casters,
                view=view,
                filter_radius=max(softness / 2 * view.focal, 1),
            )
    return None
