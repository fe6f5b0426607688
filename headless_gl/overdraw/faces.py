"""The faces that an engine would draw for each part of an effect."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from fxreel.core.exact import Floats, column, cross, dot, length
from fxreel.effects.assets.models.primitives import CLOSED
from fxreel.effects.schema.effect import Effect
from fxreel.effects.values.forms import evaluate
from fxreel.headless_gl.draw_list.batch import Drawable, RenderSetup, SceneView
from fxreel.headless_gl.draw_list.builder import shown_parts
from fxreel.headless_gl.draw_list.features import NO_FEATURES, Feature
from fxreel.headless_gl.draw_list.instances.meshes import MeshInstancer, MeshInstances
from fxreel.headless_gl.draw_list.lighting.smoke import corners_of
from fxreel.headless_gl.draw_list.post.overlays import Overlay, ScreenSprites
from fxreel.headless_gl.draw_list.ribbons.batches import Ribbons
from fxreel.headless_gl.draw_list.ribbons.beams import Beams
from fxreel.headless_gl.draw_list.ribbons.links import Links
from fxreel.headless_gl.draw_list.ribbons.trails import Trails
from fxreel.headless_gl.draw_list.shutter import exposures
from fxreel.headless_gl.draw_list.sprites.columns import placement
from fxreel.headless_gl.draw_list.view import View
from fxreel.headless_gl.overdraw.counting import Faces, fragment_counts
from fxreel.sim.snapshot import Snapshot

_MOST_AT_ONCE = 500_000  # triangles


def _mesh_faces(instances: MeshInstances, view: View) -> Iterator[Faces]:
    """An engine culls back faces: those of one-sided parts, and of closed, opaque shapes."""
    surface, triangles = instances.surface, instances.surface.model.triangles
    is_closed = surface.shape in CLOSED or bool(getattr(surface.shape, "depth", 0))
    is_solid = is_closed and surface.blend == "opaque" and not surface.double_sided
    origins, axes = view.points(instances.origins), view.directions(instances.axes)
    is_mirrored = dot(cross(*instances.axes.swapaxes(0, 1)[:2]), instances.axes[:, 2]) < 0
    for submesh in instances.mesh.submeshes:
        part, features = submesh.part, submesh.features
        side = float(is_solid or Feature.ONE_SIDED in features) - 2 * (
            Feature.CULL_FRONT in features
        )
        points = instances.vertices[:, triangles[:, part.first : part.first + part.count], None]
        for sign, rows in ((1, np.flatnonzero(~is_mirrored)), (-1, np.flatnonzero(is_mirrored))):
            for first in range(0, len(rows), step := _MOST_AT_ONCE // part.count + 1):
                some = rows[first : first + step]
                turned = (axes[:, n, None, None][..., some] * points[n] for n in range(3))
                corners = sum(turned, origins[:, None, None, some]).reshape(3, 3, -1)
                yield Faces.between(corners[:, 0], corners[:, 1], corners[:, 2], side * sign)


def _box_faces(corners: Floats) -> Faces:
    """A fluid's rays start from the far faces of its box."""
    starts, firsts, seconds = np.array(
        [(0, 2, 4), (1, 5, 3), (0, 4, 1), (2, 3, 6), (0, 1, 2), (4, 6, 5)]
    ).T
    origins = corners[:, starts]
    return Faces(origins, corners[:, firsts] - origins, corners[:, seconds] - origins, True, -1)


def _water_faces(height: float, view: View) -> Faces:
    reach = 2 * (view.far + float(length(view.eye).item())) + max(view.size) / view.focal * view.far
    corner = column((view.eye[0, 0] - reach, height, view.eye[2, 0] - reach))
    sides = (view.directions(column(way) * 2 * reach) for way in ((1, 0, 0), (0, 0, 1)))
    return Faces(view.points(corner), next(sides), next(sides), True)


def _overlay_faces(overlay: Overlay, view: View) -> Faces:
    model = overlay.model[:3]
    across, up = view.directions(model[:, :1]), view.directions(model[:, 1:2])
    return Faces(view.points(model[:, 3:]) - (across + up) / 2, across, up, True)


class FaceFinder:
    """It ignores blur, supersampling, and what a shader does to vertices."""

    def __init__(self, effect: Effect) -> None:
        plain = {"supersample": 1, "motion_blur": 0.0, "antialias": False, "snap": False}
        changes = {
            "output": effect.output.model_copy(update=plain),
            "camera": effect.camera.model_copy(update={"depth_of_field": None}),
        }
        self._instancer = MeshInstancer(effect)
        effect = self._effect = shown_parts(effect.model_copy(update=changes), False)
        setup, self._exposure = RenderSetup(effect, True, ()), next(exposures(effect, 0, 1))
        self._drawables: list[tuple[str, Drawable]] = [
            *((f"emitters.{each.name}.trail", each) for each in Trails.of(setup)),
            *((f"emitters.{each.name}.links", each) for each in Links.of(setup)),
            *((f"beams.{name}", Beams({name: beam}, setup)) for name, beam in effect.beams.items()),
            *((f"sprites.{n}", ScreenSprites(each, setup)) for n, each in effect.sprites.items()),
        ]

    def view_at(self, time: float) -> View:
        return View.of(self._effect, time)

    def _sprites(self, name: str, snapshot: Snapshot, view: View) -> Faces:
        material, particles = self._effect.emitters[name].material, snapshot.emitters[name]
        output = self._effect.output.model_copy(update={"antialias": True})
        center, width, right, up = placement(material, particles, view, output)
        width = width * (center[2] >= view.near)
        across, up = right * width, up * width
        return Faces(center - (across + up) / 2, across, up, True)

    def faces(self, snapshot: Snapshot, view: View) -> Iterator[tuple[str, Faces]]:
        """Yield them with their part's key path."""
        effect = self._effect
        for name, emitter in effect.emitters.items():
            if emitter.has_sprites and snapshot.emitters[name].alive:
                yield f"emitters.{name}", self._sprites(name, snapshot, view)
        for instances in self._instancer.at(snapshot):
            section, name = instances.key
            if name in getattr(effect, section) and Feature.HOLDOUT not in instances.features:
                yield from ((f"{section}.{name}", each) for each in _mesh_faces(instances, view))
        scene = SceneView(snapshot, view, view, NO_FEATURES, self._exposure, [])
        for path, drawable in self._drawables:
            for batch in drawable.batches(scene):
                if isinstance(batch, Ribbons):
                    a, b, c = batch.attribute("position")[batch.indices.reshape(-1, 3).T]
                    yield path, Faces.between(a.T, b.T, c.T)
                elif isinstance(batch, Overlay):
                    yield path, _overlay_faces(batch, view)
        for name in effect.fluids:
            if (grid := snapshot.fluids[name].grid) is not None:
                yield f"fluids.{name}", _box_faces(view.points(corners_of(grid)))
        if effect.water:
            yield "water", _water_faces(evaluate(effect.water.height, snapshot.time).item(), view)

    def counts(self, snapshot: Snapshot) -> NDArray[np.int32]:
        """Return how many fragments each pixel has."""
        view = self.view_at(snapshot.time)
        return fragment_counts((faces for _, faces in self.faces(snapshot, view)), view)
