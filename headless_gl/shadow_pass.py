"""The shadow map of a directional light. It is fitted to the casters and never to the camera, so
shadows hold still as the camera moves."""

import math
from collections.abc import Sequence
from dataclasses import replace

import moderngl
import numpy as np

from fxreel.core.exact import Floats, column, cross, normalize
from fxreel.effects.schema.lights import DirectionalLight
from fxreel.headless_gl.actors import Actor, Key, spheres_round
from fxreel.headless_gl.context import Resources
from fxreel.headless_gl.mesh_painter import MeshPainter
from fxreel.headless_gl.shot import SHADOW_UNIT, Shot
from fxreel.headless_gl.view import View
from fxreel.sim.snapshot import Snapshot

MOST_TEXELS = 2048  # along a side
_TEXELS_IN_PENUMBRA = 6  # each shaded sample reads about the square of this


def _ground(solids: list[Actor], floor: float) -> Actor | None:
    """Find a level sheet beneath all meshes. It shades nothing, and would spread the map thin."""
    heights = {actor.key: actor.world_vertices[1] for actor in solids if actor.key[0] == "meshes"}
    lowest_top = min([floor, *(each.max() for each in heights.values())])
    for actor in solids:
        own = heights.get(actor.key)
        if own is not None and np.ptp(own) < 1e-6 and own[0] <= lowest_top + 1e-6:
            return actor
    return None


class ShadowPass:
    def __init__(self, resources: Resources, painters: dict[Key, MeshPainter]) -> None:
        self._context, self._painters = resources.context, painters
        self._light_view: View | None = None
        self._softness = 0.0

    def draw(
        self, actors: Sequence[Actor], snapshot: Snapshot, floor: float, scratch: Resources
    ) -> None:
        """Make and bind the map. `floor` is the height of the camera or the water, if lower."""
        self._light_view = None
        solid = [a for a in actors if a.surface.blend == "opaque" and a.surface.cast_shadow]
        for state in snapshot.lights:
            light = state.description
            if not (isinstance(light, DirectionalLight) and light.shadow):
                continue
            ground = _ground(solid, floor)
            casters = [actor for actor in solid if actor is not ground]
            centers, radii = spheres_round(casters)
            # What has fallen through the ground must not stretch the map either.
            above = centers[1] + radii > (ground.world_vertices[1, 0] if ground else -np.inf)
            if above.any():
                self._softness = light.shadow.softness
                self._light_view = self._fitted(
                    centers[:, above], radii[above], normalize(state.direction)
                )
                self._render(casters, snapshot, self._light_view, scratch)

    def _fitted(self, centers: Floats, radii: Floats, ahead: Floats) -> View:
        right = normalize(cross(ahead, column((0, 1, 0))), column((1, 0, 0)))
        axes = np.hstack([right, cross(right, ahead), ahead]).T
        seen = (axes[..., None] * centers).sum(axis=1)
        low, high = (seen - radii).min(axis=1), (seen + radii).max(axis=1)
        extent = (high - low)[:2].max() * 1.05 + 2 * self._softness + 1e-6
        # Texels of few possible sizes, on a fixed grid, keep still shadows still as others move.
        texel = max(
            self._softness / _TEXELS_IN_PENUMBRA, 2 ** math.ceil(math.log2(extent / MOST_TEXELS))
        )
        side = 2 * math.ceil(extent / texel / 2) + 12
        depth = max(high[2] - low[2], side * texel) + 2 * texel
        corner = np.append(np.rint((low + high)[:2] / 2 / texel) * texel, low[2] - 2 * texel)
        eye = (axes * corner[:, None]).sum(axis=0)[:, None]
        return View(
            (side, side), (side / 2, side / 2), eye, axes, 1 / texel, False, 0.0, 1.01 * depth
        )

    def _render(
        self, casters: list[Actor], snapshot: Snapshot, view: View, scratch: Resources
    ) -> None:
        depths = scratch.own(self._context.depth_texture(view.size))
        depths.filter, depths.compare_func = (moderngl.NEAREST, moderngl.NEAREST), ""
        target = scratch.own(self._context.framebuffer(depth_attachment=depths))
        target.clear()
        target.use()
        self._context.enable_only(moderngl.DEPTH_TEST)
        self._context.depth_func = "<="
        shot = Shot(snapshot, view, target)
        for actor in casters:
            self._painters[actor.key].draw(actor, shot, {"SILHOUETTE"})
        depths.use(SHADOW_UNIT)

    def shading(self, shot: Shot) -> Shot:
        """Return the shot with what its shaders must know of the map."""
        if (light := self._light_view) is None:
            return shot
        half = light.size[0] / 2
        scale = column((light.focal, -light.focal, 1 / light.far))
        matrix = np.eye(4)
        matrix[:3, :3] = light.directions(shot.view.axes.T) * scale
        matrix[:3, 3:] = light.points(shot.view.eye) * scale + column((half, half, 0))
        radius = max(self._softness / 2 * light.focal, 1)
        inputs = {
            "shadow_map": SHADOW_UNIT,
            "to_shadow": tuple(matrix.T.ravel()),
            "penumbra": radius,
        }
        return replace(shot, features=shot.features | {"SHADOW"}, inputs=shot.inputs | inputs)
